// Picks out what touches the box or arrow that is pointed at or focused. Without this script they are still links.

export default function (viewport) {
  const nodes = new Map([...viewport.querySelectorAll(".node")].map((node) => [node.dataset.name, node]));
  const edges = [...viewport.querySelectorAll(".edge")];

  function trace(target) {
    const chosen = target?.closest(".node, .edge");
    for (const element of viewport.querySelectorAll(".traced")) element.classList.remove("traced");
    viewport.classList.toggle("tracing", Boolean(chosen));
    if (!chosen) return;
    chosen.classList.add("traced");
    for (const edge of edges.filter((each) => each === chosen || [each.dataset.from, each.dataset.to].includes(chosen.dataset.name))) {
      for (const element of [edge, nodes.get(edge.dataset.from), nodes.get(edge.dataset.to)]) element.classList.add("traced");
    }
  }

  for (const type of ["pointerover", "focusin"]) viewport.addEventListener(type, (event) => trace(event.target));
  for (const type of ["pointerleave", "focusout"]) viewport.addEventListener(type, () => trace());
}
