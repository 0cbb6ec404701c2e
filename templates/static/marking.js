// The marking form: the rubric adds up to the grade, and the keyboard leads from one field to the next.

const fieldOf = (criterion) => criterion.querySelector("input[inputmode=decimal], input:checked");
const firstFieldOf = (criterion) => fieldOf(criterion) ?? criterion.querySelector("input");
const isBlank = (form) => ![...form.querySelectorAll("input[inputmode=decimal], input[type=radio]:checked, textarea")].some((field) => field.value);
const numberIn = (field) => field?.value.trim() ? Number(field.value.replace(",", ".")) : NaN;
const written = (value) => value.toLocaleString(document.documentElement.lang, { useGrouping: false });

// The points that the rubric comes to, or null while a criterion is open.
function total(criteria, maximum) {
  let earned = 0, possible = 0;
  for (const criterion of criteria) {
    const given = numberIn(fieldOf(criterion));
    const [low, high, weight] = ["low", "high", "weight"].map((name) => Number(criterion.dataset[name]));
    if (!(given >= low && given <= high)) return null;
    earned += weight * (given - low) / (high - low);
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
    sum = total(criteria, Number(points.dataset.max));
    hint.textContent = sum === null ? unfilled : hint.dataset.total.replace("{}", written(sum));
    if (fillIn && (sum !== null || (before !== null && numberIn(points) === before))) points.value = sum === null ? "" : written(sum);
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
