// Keeps the keyboard's place when the page is replaced.

import { actionOf, keyOf, roleOf } from "./controls.js";

const CONTROLS = "main :is(a[href], button, input:not([type=hidden]), select, textarea, summary, [tabindex]):not(.toasts *)";
const controls = () => [...document.querySelectorAll(CONTROLS)];
// An item's id is any part of the address that holds a digit. Some are hashes.
const kindOf = (control) => `${actionOf(control).replace(/\?.*|\w*\d\w*/g, "")} ${roleOf(control)}`;

// Controls that are alike in everything, such as two summaries, are told apart by their order.
function keysOf(all) {
  const counts = new Map();
  return new Map(all.map((control) => {
    const key = keyOf(control);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return [control, `${key}${counts.get(key)}`];
  }));
}

// Returns a function that focuses the same control in a new page or, if its item has gone, that of the next item.
export function placeOf(control) {
  const all = controls();
  const at = all.indexOf(control);
  if (at < 0) return null;
  const keys = keysOf(all);
  const list = control.closest("ul, ol, table, section, main");
  const others = [...all.slice(at + 1), ...all.slice(0, at).reverse()];
  const alike = others.filter((other) => list.contains(other) && kindOf(other) === kindOf(control));
  const isTwin = (other) => other.form && actionOf(other) === actionOf(control) && roleOf(other) === roleOf(control);
  const leadsOn = list.tagName !== "MAIN" && list.querySelector("[data-focus-next]:is(input, button)");
  const { selectionStart, selectionEnd } = control;

  return () => {
    const now = new Map([...keysOf(controls())].map(([each, key]) => [key, each]));
    const again = (old) => now.get(keys.get(old));
    // A button whose address names its item is the same one when its hidden fields have changed.
    const twin = control.form && !others.some(isTwin) && controls().find(isTwin);
    const same = again(control) ?? document.getElementById(control.id);
    const next = document.querySelector("[data-focus-next]");
    for (const target of [same, twin, leadsOn && next, ...alike.map(again), next, ...others.map(again), document.querySelector("main")]) {
      if (target) target.focus({ preventScroll: true });
      if (document.activeElement !== target) continue;
      if (target === same && typeof selectionStart === "number") target.setSelectionRange(selectionStart, selectionEnd);
      return;
    }
  };
}
