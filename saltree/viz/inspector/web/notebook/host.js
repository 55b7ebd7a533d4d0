import { element } from "../base/dom.js";

/** A widget's place in a notebook: its own styles, and its share of the keys. */

export function attachHost(el, markup) {
  const host = element("div");
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = markup;
  el.append(host);

  // The notebook keeps its shortcuts, but to it a stray X or D would cut or delete the cell.
  root.addEventListener("keydown", (event) => {
    const runsCell = event.key === "Enter" && (event.shiftKey || event.altKey);
    if (!event.ctrlKey && !event.metaKey && !runsCell) event.stopPropagation();
  });
  // After a click on a button, Space and Enter belong to the picture again.
  root.addEventListener("click", ({ target, detail }) => {
    if (detail && target.closest(".bar button, #sides button") && !target.closest("#tree-panel"))
      root.getElementById("picture").focus({ preventScroll: true });
  });
  return root;
}

/** Give the keys back to the notebook. */
export function leaveHost({ host, activeElement }) {
  activeElement?.blur();
  (host.closest(".jp-Cell") ?? host.closest("[tabindex]"))?.focus({ preventScroll: true });
}
