// A quiz opens in another tab. When the student comes back from it, their list is brought up to date.

let leftForQuiz = false;
let form;

document.addEventListener("click", (event) => { leftForQuiz ||= Boolean(event.target.closest("[data-attempt]")); });

document.addEventListener("visibilitychange", () => {
  if (leftForQuiz && !document.hidden && form.isConnected) form.requestSubmit();
});

export default function (updateForm) {
  form = updateForm;
}
