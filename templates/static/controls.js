// Recognises a field or a button again, once the page has been replaced.

const CHOICES = ["checkbox", "radio"];
export const isChoice = (control) => CHOICES.includes(control.type);
export const actionOf = (control) => control.form?.getAttribute("action") ?? control.getAttribute("href") ?? "";
export const isPost = (form) => form?.getAttribute("method") === "post";

// What a form is about: its hidden fields, less those that change while it is about the same item, and less lists.
function itemOf(form) {
  const hidden = [...form?.querySelectorAll("input[type=hidden]") ?? []].filter(({ name }) => name !== "csrf_token" && name !== "seen");
  return hidden.filter(({ name }) => form.elements[name] instanceof Element).map(({ name, value }) => [name, value]);
}

// What a control does, whichever item it does it to.
export function roleOf(control) {
  const value = isChoice(control) || control.tagName === "BUTTON" ? control.value : "";
  return JSON.stringify([control.tagName, control.name, value]);
}

export const keyOf = (control) => JSON.stringify([actionOf(control), control.id, roleOf(control), itemOf(control.form)]);
