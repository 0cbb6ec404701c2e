// A double click, or a key that is held or pressed twice, must not act on whatever takes the first item's place.

const PAUSE_MS = 600;
let pointer = null; // Where the last gesture clicked, or null if it was a key.
let firstTarget = null;
let keyIsHeld = false;
let movedOn = true; // Whether the reader has done anything else since the last action.
let changedAt = -Infinity;

addEventListener("keydown", ({ key, repeat }) => {
  pointer = null;
  keyIsHeld = repeat;
  movedOn ||= key !== "Enter" && key !== " ";
}, true);

for (const type of ["input", "pointerdown", "focusin"]) addEventListener(type, () => { movedOn = true; }, true);

// The system's own double-click time can be longer than our pause.
addEventListener("click", (event) => {
  if (event.detail > 1 && !firstTarget?.isConnected) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.detail) [pointer, firstTarget] = [{ x: event.clientX, y: event.clientY }, event.target];
}, true);

export const isRepeat = () => !movedOn && (keyIsHeld || performance.now() - changedAt < PAUSE_MS);

// Call it when an action's result has been shown, and the focus put back.
export function pause() {
  [movedOn, changedAt] = [false, performance.now()];
  if (!pointer) return;
  const shield = Object.assign(document.createElement("div"), { className: "shield" });
  Object.assign(shield.style, { left: `${pointer.x}px`, top: `${pointer.y}px` });
  shield.addEventListener("mousedown", (event) => event.preventDefault());
  document.documentElement.append(shield);
  setTimeout(() => shield.remove(), PAUSE_MS);
}
