// Carries a chosen file to the page that confirms it, so that the server need keep nothing in between.

const chosen = new Map();

export default function start(input) {
  input.form.addEventListener("submit", () => chosen.set(input.name, input.files[0]));
  const file = chosen.get(input.name);
  if (!file || file.name !== input.dataset.again || input.files.length) return;
  const transfer = new DataTransfer();
  transfer.items.add(file);
  input.files = transfer.files;
}
