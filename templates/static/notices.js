// The notices at the foot of the window. One with an error or an Undo stays until the next action, or until it is dismissed.

let anchor = 0;
let typed = false;

const area = () => document.querySelector(".toasts");
export const notices = () => [...document.querySelectorAll(".toast")].filter((each) => getComputedStyle(each).visibility !== "hidden");

export function actedOn(element) {
  if (!element.closest(".toast")) anchor = element.getBoundingClientRect().top - 24;
  typed = false;
}

// In a frame that the LMS has stretched to fit the page, the window's foot is out of sight.
// There the notices go above what was pressed, since the next item is below it.
export function placeNotices(atTop = false) {
  if (!area() || innerHeight <= screen.availHeight) return;
  const top = Math.max(12, atTop ? 0 : anchor - area().offsetHeight);
  Object.assign(area().style, { inset: `${top}px 12px auto`, justifyItems: "end" });
}

const notice = (text, kind, role) => Object.assign(document.createElement("div"), { className: `toast ${kind}`, role, textContent: text });

export function showError(text) {
  area()?.replaceChildren(notice(text, "error", "alert"));
  placeNotices();
}

export function showUnsaved(drafts) {
  if (!drafts.length) return;
  const quoted = drafts.filter(({ values }) => typeof values[0] === "string").map(({ label, values }) => `${label && `${label}: `}“${values}”`);
  const text = drafts[0].left ? "What you entered before is not saved. It will be there when you go back."
    : `What you entered is not saved, and its place has left this page. ${quoted.join(" ")}`;
  area()?.append(notice(text, "unsaved", "status"));
}

document.addEventListener("input", () => { typed = true; });

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") area()?.replaceChildren();
  const undo = [...document.querySelectorAll(".toast form")].at(-1);
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key.toLowerCase() === "z";
  // After typing, the keys belong to the field.
  if (!undo || !isUndo || event.repeat || (typed && event.target.matches("input, textarea"))) return;
  event.preventDefault();
  undo.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest("form") && getSelection().isCollapsed) target.closest(".toast")?.remove();
});
