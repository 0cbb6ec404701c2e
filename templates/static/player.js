// A round's page: the focus, the keys, and showing the next question, which came with the last one's feedback.

import { pause } from "./repeats.js";

// A second press of Enter that comes sooner than this was meant for the question, not for its feedback.
const READING_MS = 350;

export default function (player) {
  const find = (selector) => player.querySelector(selector);
  const [done, asked, next] = [find("#done"), find("#asked"), find("#next")];
  const arrivedAt = performance.now();

  function focus(element, alsoShown) {
    element.focus({ preventScroll: true });
    for (const each of [alsoShown, element]) each?.scrollIntoView({ block: "nearest" });
  }

  function ask() {
    focus(asked.querySelector("h2"), player.firstElementChild);
  }

  next?.addEventListener("click", (event) => {
    if (!asked || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.replaceState(null, "", next.href);
    // The link goes, so that the rest of a double click is ignored. The section stays, for a report that is half written.
    next.remove();
    find("#note")?.remove();
    [done.hidden, asked.hidden] = [true, false];
    ask();
    pause();
  });

  player.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest(".report")) return;
    if (key === "Enter" && target.id === "verdict") {
      if (!event.repeat && performance.now() - arrivedAt > READING_MS) next.click();
    } else if (asked && !asked.hidden && !target.matches("input[type=text], select")) {
      const groups = asked.querySelectorAll(".hosted .options");
      const option = groups.length === 1 && /^[1-9]$/.test(key) && groups[0].querySelectorAll("label input")[key - 1];
      const typed = key.length === 1 && key !== " " && target.tagName === "H2" && !groups.length && find("#answer input[type=text]");
      if (option) option.click();
      // The focus moves before the character arrives, so typing can begin without a Tab.
      (option || typed || null)?.focus();
    }
  });

  if (find("[data-refused]")) focus(find("[data-refused] input") ?? find("[data-refused]"), find("#answer .onward"));
  else if (find("#note")) focus(find("#note"));
  else if (done) focus(find("#verdict") ?? next, done.querySelector(".onward"));
  else if (asked) ask();
  else focus(find("#outcome"), player.firstElementChild);
}
