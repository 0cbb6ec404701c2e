// In the LMS's frame, the browser's own Print command would print the LMS's page around it.

export default function start(button) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
