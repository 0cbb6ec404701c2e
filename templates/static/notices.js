// The notices, usually at the foot of the window. One with an error or an Undo stays until the next action, or until it is dismissed.

import { words } from "./words.js";

let anchor = 0;
let typed = false;

const area = () => document.querySelector(".toasts");
export const notices = () => [...document.querySelectorAll(".toast")].filter((each) => getComputedStyle(each).visibility !== "hidden");

export function actedOn(element) {
  if (!element.closest(".toast")) anchor = element.getBoundingClientRect().top - 24;
  typed = false;
}

// How many of these boxes the notices cover.
function covered(boxes) {
  const own = notices().map((each) => each.getBoundingClientRect());
  return boxes.filter(({ left, right, top, bottom }) => own.some((box) => left < box.right && right > box.left && top < box.bottom && bottom > box.top)).length;
}

// The notices keep clear of the item with the focus, which is the next to be read, and then of other controls.
// In a frame that the LMS has stretched to fit the page, the window's edges are out of sight, so they go above what was pressed.
export function placeNotices(atTop = false) {
  if (!area()?.children.length) return;
  const isStretched = innerHeight > screen.availHeight && document.documentElement.scrollHeight < innerHeight + 200;
  const fromTop = (pixels) => `${Math.max(12, pixels)}px 12px auto`;
  const above = atTop ? [0] : [1, 2, 3, 4].map((steps) => anchor - steps * area().offsetHeight);
  const insets = isStretched ? above.map(fromTop) : ["auto 12px 12px", fromTop(0)];
  const places = insets.flatMap((inset) => ["center", "end", "start"].map((justifyItems) => ({ inset, justifyItems })));
  const boxesOf = (elements) => [...elements].filter((each) => each && !area().contains(each)).map((each) => each.getBoundingClientRect());
  const next = boxesOf(["li, tr", "form"].map((item) => document.activeElement.closest(item)));
  const controls = boxesOf(document.querySelectorAll("button, input, select, textarea, summary, nav a"));
  const costs = places.map((place) => Object.assign(area().style, place) && covered(next) * controls.length + covered(controls));
  Object.assign(area().style, places[costs.indexOf(Math.min(...costs))]);
}

const notice = (text, kind, role) => Object.assign(document.createElement("div"), { className: `toast ${kind}`, role, textContent: text });

export function showError(text) {
  area()?.replaceChildren(notice(text, "error", "alert"));
  placeNotices();
}

export function showUnsaved(drafts) {
  if (!drafts.length) return;
  const quoted = drafts.filter(({ values }) => typeof values[0] === "string").map(({ label, values }) => `${label && `${label}: `}“${values}”`);
  const text = words(drafts[0].left ? "draftLeft" : "draftLost", { typed: quoted.join(" ") });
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
