import { element, swatch } from "../base/dom.js";
import { css, nodePalette } from "../base/palette.js";
import { ADJACENCY, WEIGHT_WIDTHS } from "../views/edges.js";
import { VIEWS } from "../views/overlays.js";

/** What the colors of the nodes and of the view mean. */

/** Their list scrolls. A text attribute may have a category for each of 20,000 nodes. */
const MOST_KEYS = 500;

export function setUpLegends(find, state) {
  state.watch(["view", "cut", "color"], () => {
    const note =
      state.showsPixels && state.model.map ? "The map, at each pixel" : "On the scale of this cut";
    showLegend(find("legend"), { ...nodePalette(state), note });
  });
  state.watch(["adjacency"], () => (find("weights").hidden = !state.adjacency));
  find("weights").replaceChildren(...WEIGHT_WIDTHS.map(weightKey));
  state.watch(["view", "cut", "layer"], () => {
    const legend = VIEWS[state.view].legend?.(state);
    find("viewing").hidden = !legend;
    if (legend) showLegend(find("view-legend"), legend);
  });
}

function weightKey(width, k) {
  const key = swatch(ADJACENCY, ["weight 0", "⅓", "⅔", "1"][k]);
  key.firstChild.style.height = `${width}px`;
  return key;
}

function showLegend(box, { caption, ramp, ends, keys, note }) {
  const parts = caption ? [element("p", { className: "quiet" }, caption)] : [];
  if (ramp) {
    const bar = element("div", { className: "ramp" });
    bar.style.background = `linear-gradient(to right, ${ramp.map((color) => css(color))})`;
    parts.push(
      bar,
      element("div", { className: "ends" }, ...ends.map((end) => element("span", {}, end))),
    );
  }
  if (keys.length) {
    const items = keys.slice(0, MOST_KEYS).map(([color, text]) => swatch(css(color), text));
    if (keys.length > MOST_KEYS)
      items.push(element("li", { className: "quiet" }, `and ${keys.length - MOST_KEYS} more`));
    parts.push(element("ul", { className: "swatches" }, ...items));
  }
  if (note) parts.push(element("p", { className: "quiet" }, note));
  box.replaceChildren(...parts);
}
