// Carries the chosen file to the page that confirms it, so that the server need keep nothing in between.

let chosen = null;

export default function start(input) {
  input.form.addEventListener("submit", () => { chosen = input.files[0]; });
  if (chosen?.name !== input.dataset.again || !chosen || input.files.length) return;
  const transfer = new DataTransfer();
  transfer.items.add(chosen);
  input.files = transfer.files;
}
