// Zoom, drag, search and tracing for the map. Without this script it still scrolls, and its boxes are still links.

const READABLE = 0.85;
const LEGIBLE = 0.6;
const LARGEST = 2;
const DRAG_PIXELS = 4;
// By address, so that the view stays where it was when an answer redraws the page.
const views = new Map();

const folded = (text) => text.normalize("NFKC").toLowerCase().trim();

export default function (viewer) {
  const viewport = viewer.querySelector(".viewport");
  const svg = viewport.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const nodes = new Map([...svg.querySelectorAll(".node")].map((node) => [node.dataset.name, node]));
  const edges = [...svg.querySelectorAll(".edge")];
  const address = location.href;
  const fitting = Math.min(1, (viewport.offsetWidth - 4) / width, (viewport.offsetHeight - 2) / height);
  let scale = 1;

  const remember = () => viewport.isConnected && views.set(address, { scale, left: viewport.scrollLeft, top: viewport.scrollTop });

  // The point (x, y) of the window stays over the same point of the map.
  function zoom(to, { x, y } = middle(viewport)) {
    const before = svg.getBoundingClientRect();
    const [across, down] = [(x - before.x) / scale, (y - before.y) / scale];
    scale = Math.min(Math.max(to, Math.min(fitting, 0.5)), LARGEST);
    svg.setAttribute("width", width * scale);
    svg.setAttribute("height", height * scale);
    const after = svg.getBoundingClientRect();
    viewport.scrollBy(after.x + across * scale - x, after.y + down * scale - y);
    remember();
  }

  function reveal(node) {
    const [from, to] = [middle(viewport), middle(node)];
    viewport.scrollBy(to.x - from.x, to.y - from.y);
  }

  function trace(name) {
    for (const element of svg.querySelectorAll(".traced")) element.classList.remove("traced");
    viewport.classList.toggle("tracing", Boolean(name));
    nodes.get(name)?.classList.add("traced");
    for (const edge of edges.filter(({ dataset }) => name === dataset.from || name === dataset.to)) {
      for (const element of [edge, nodes.get(edge.dataset.from), nodes.get(edge.dataset.to)]) element.classList.add("traced");
    }
  }

  function search(text) {
    const matches = (node) => Boolean(text) && folded(`${node.dataset.name}|${node.dataset.aliases}`).includes(text);
    const found = [...nodes.values()].filter((node) => node.classList.toggle("match", matches(node)));
    if (!found.length) return;
    zoom(Math.max(scale, READABLE));
    reveal(found.find((node) => folded(node.dataset.name) === text) ?? found[0]);
  }

  const earlier = views.get(address);
  const centre = svg.querySelector(".centre");
  // A map that would be too small to read whole opens at the concept in question.
  zoom(earlier?.scale ?? (fitting >= LEGIBLE ? fitting : READABLE));
  if (earlier) viewport.scrollTo(earlier.left, earlier.top);
  if (centre && !(earlier && holds(viewport, centre))) reveal(centre);

  viewport.addEventListener("scroll", remember);
  viewer.querySelector("#find").addEventListener("input", (event) => search(folded(event.target.value)));
  svg.addEventListener("pointerover", (event) => trace(event.target.closest(".node")?.dataset.name));
  svg.addEventListener("pointerleave", () => trace());
  for (const button of viewer.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoom(button.dataset.zoom === "fit" ? fitting : scale * button.dataset.zoom));
  }
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(scale * Math.exp(-event.deltaY / 400), event);
  });
  // An arrow's evidence is on the page of the concept that it points to.
  svg.addEventListener("click", ({ target }) => {
    nodes.get(target.dataset.to)?.querySelector("a").dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  });
  dragToScroll(svg, viewport);
}

function middle(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

function holds(outer, inner) {
  const [{ left, right, top, bottom }, { x, y }] = [outer.getBoundingClientRect(), middle(inner)];
  return left < x && x < right && top < y && y < bottom;
}

// For a mouse only: a finger scrolls by itself. Capturing the pointer keeps a drag from ending in a click on a box.
function dragToScroll(svg, viewport) {
  let start;
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("pointerdown", ({ x, y, pointerType }) => {
    start = pointerType === "mouse" && { x, y, left: viewport.scrollLeft, top: viewport.scrollTop };
  });
  svg.addEventListener("pointerup", () => { start = null; });
  svg.addEventListener("pointermove", ({ x, y, buttons, pointerId }) => {
    if (!start || buttons !== 1 || Math.hypot(x - start.x, y - start.y) < DRAG_PIXELS) return;
    svg.setPointerCapture(pointerId);
    viewport.scrollTo(start.left + start.x - x, start.top + start.y - y);
  });
}
