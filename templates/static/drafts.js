// What has been typed or chosen and not yet saved. It is held in this tab's memory alone, and outlives any change of page in place.

import { actionOf, isChoice, isPost, keyOf } from "./controls.js";

// By key: the drafts whose field is not on the page that is shown.
const parked = new Map();

const fields = () => [...document.querySelectorAll("main form :is(input:not([type=hidden]), select, textarea)")];
const chosen = (select) => [...select.selectedOptions].map((option) => option.value);
const seenOf = (field) => field.form.querySelector("input[name=seen]");

function valueOf(field) {
  if (field.type === "file") return [...field.files];
  return field.options ? chosen(field) : [isChoice(field) ? field.checked : field.value];
}

function isEdited(field) {
  if (field.type === "file") return field.files.length > 0;
  if (isChoice(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const given = [...field.options].filter((option) => option.defaultSelected).map((option) => option.value);
  return !same(chosen(field), given.length || field.multiple ? given : [...field.options].slice(0, 1).map((option) => option.value));
}

const same = (values, others) => values.length === others?.length && values.every((value, index) => value === others[index]);

function fill(field, values) {
  if (field.type === "file") {
    const transfer = new DataTransfer();
    for (const file of values) transfer.items.add(file);
    field.files = transfer.files;
  } else if (field.options) for (const option of field.options) option.selected = values.includes(option.value);
  else field[isChoice(field) ? "checked" : "value"] = values[0];
}

// What a form holds as it is sent.
export const contentOf = (form) => new Map(fields().filter((field) => field.form === form).map((field) => [keyOf(field), valueOf(field)]));

export const hasUnsaved = () => [...parked.values()].some(({ left }) => left) || fields().some((field) => isPost(field.form) && isEdited(field));

// Call it before the page is replaced. The function that it returns fills in the new page, and gives the drafts that found no field.
export function keepDrafts({ sent, refused, sameAddress }) {
  const drafts = fields().filter(isEdited).map((field) => ({
    key: keyOf(field), id: field.id, action: actionOf(field), values: valueOf(field), saves: isPost(field.form), seen: seenOf(field)?.value,
    label: (field.ariaLabel ?? field.labels[0]?.firstElementChild?.textContent ?? "").trim(), left: !sameAddress,
  })).filter(({ key, values }) => refused || !same(values, sent?.get(key)));

  return () => {
    const byKey = new Map(fields().map((field) => [keyOf(field), field]));
    const lost = [];
    for (const draft of [...parked.values(), ...drafts]) {
      const wasParked = parked.get(draft.key) === draft;
      const namesake = sameAddress && !wasParked && document.getElementById(draft.id);
      const field = byKey.get(draft.key) ?? (namesake && actionOf(namesake) === draft.action && namesake);
      if (field) {
        parked.delete(draft.key);
        fill(field, draft.values);
        // The draft hides whatever a colleague has saved there since, so saving it must be refused once.
        if (draft.seen && seenOf(field) && !(refused && sent?.has(draft.key))) seenOf(field).value = draft.seen;
      } else if (draft.saves && !wasParked) {
        parked.set(draft.key, draft);
        lost.push(draft);
      }
    }
    return lost;
  };
}

addEventListener("beforeunload", (event) => { if (hasUnsaved()) event.preventDefault(); });
