// The marking form: the rubric adds up to the grade, and the keyboard leads from one field to the next.

const fieldOf = (criterion) => criterion.querySelector("input[type=number], input:checked");
const firstFieldOf = (criterion) => fieldOf(criterion) ?? criterion.querySelector("input");
const isBlank = (form) => ![...form.querySelectorAll("input[type=number], input[type=radio]:checked, textarea")].some((field) => field.value);

// The points that the rubric comes to, or null while a criterion is open.
function total(criteria, maximum) {
  let earned = 0, possible = 0;
  for (const criterion of criteria) {
    const field = fieldOf(criterion);
    if (!field?.value || !field.validity.valid) return null;
    const [low, high, weight] = ["low", "high", "weight"].map((name) => Number(criterion.dataset[name]));
    earned += weight * (field.value - low) / (high - low);
    possible += weight;
  }
  return Number((maximum * earned / possible).toFixed(2));
}

export default function start(form) {
  const criteria = [...form.querySelectorAll(".criterion")];
  const { points } = form.elements;
  const hint = form.querySelector("[data-total]");
  const unfilled = hint?.textContent;
  let sum = null;

  function addUp(fillIn) {
    const before = sum;
    sum = total(criteria, Number(points.max));
    hint.textContent = sum === null ? unfilled : `The rubric adds up to ${sum}.`;
    if (fillIn && (sum !== null || (before !== null && Number(points.value) === before))) points.value = sum ?? "";
  }

  if (criteria.length) addUp(false);
  form.addEventListener("input", ({ target }) => { if (target.closest(".criterion")) addUp(true); });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const at = criteria.indexOf(event.target.closest(".criterion"));
    const submits = event.ctrlKey || event.metaKey;
    if (!submits && at < 0) return;
    event.preventDefault();
    if (!submits) (criteria[at + 1] ? firstFieldOf(criteria[at + 1]) : points).focus();
    // Pressed twice, it reaches the next, blank form, whose error would take the place of the Undo.
    else if (!isBlank(form)) form.requestSubmit(form.querySelector("button.primary"));
  });

  // On a phone, the keyboard would cover the work.
  if (document.activeElement.matches("body, main") && matchMedia("(pointer: fine)").matches) {
    (criteria.length ? firstFieldOf(criteria[0]) : points ?? form.elements.reply).focus({ preventScroll: true });
  }
}
