// Puts a question's items in order with buttons. The form sends them in the order in which they stand.

export default function (list) {
  list.addEventListener("click", (event) => {
    const button = event.target.closest("[data-move]");
    if (!button) return;
    const item = button.parentElement;
    // The neighbour moves, so that the pressed button keeps the focus.
    if (button.dataset.move === "1") item.before(item.nextElementSibling ?? "");
    else item.after(item.previousElementSibling ?? "");
    const status = list.nextElementSibling;
    const place = status.dataset.place.replace("#", [...list.children].indexOf(item) + 1);
    status.textContent = `${item.querySelector("span").textContent}: ${place}`;
  });
}
