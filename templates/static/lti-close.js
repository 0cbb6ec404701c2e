// Tells the LMS that dynamic registration is over.

export default function closeOnClick(button) {
  button.addEventListener("click", () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*"));
}
