// Hands a signed message on to the LMS. Going back to this page must not add the link a second time.

export default function send(form) {
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") history.back();
  else form.submit();
}
