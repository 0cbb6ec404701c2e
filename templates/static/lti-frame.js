// Asks the LMS to fit its frame to the page, so that there is one scroll bar. An LMS that can't do so ignores this.

const SMALLEST = 480;

if (parent !== window) {
  new ResizeObserver(() => {
    const height = Math.max(SMALLEST, Math.ceil(document.documentElement.getBoundingClientRect().height));
    parent.postMessage({ subject: "lti.frameResize", height }, "*");
  }).observe(document.documentElement);
  // The LMS's page stays scrolled to wherever the link to this one was.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") document.querySelector(".masthead").scrollIntoView({ block: "nearest" });
}
