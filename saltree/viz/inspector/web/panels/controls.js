import {
  element,
  enable,
  entry,
  onButton,
  showPressed,
  showSelected,
  swatch,
} from "../base/dom.js";
import { counted, format } from "../base/format.js";
import { shownKinds } from "../views/edges.js";
import { VIEWS } from "../views/overlays.js";

/** The header, and the controls of what the picture and the tree show. */

export function setUpControls(find, state) {
  setUpHeader(find, state);
  setUpViews(find, state);
  setUpOverlays(find, state);
  setUpKinds(find, state);
  setUpFolds(find, state);
  state.watch([], () => showTruth(find, state));
}

function setUpHeader(find, state) {
  const fact = ([name, value]) =>
    element("li", {}, element("span", { className: "quiet" }, name), ` ${value}`);
  state.watch([], () => {
    const { facts, shape } = state.model;
    const aspect = shape[1] / shape[0];
    find("facts").replaceChildren(...facts.map(fact));
    find("frame").style.setProperty("--aspect", aspect);
    find("frame").className = aspect > 2.6 ? "wide" : aspect < 0.9 ? "tall" : "";
  });
}

/** A menu's entries for attributes or layers. A vector's columns are a group. */
function optionsOf(groups) {
  return groups.map(({ name, length, columns }) => {
    const options = columns.map((column) => element("option", { value: column.name }, column.name));
    const label =
      columns.length < length ? `${name}: the first ${columns.length} of ${length}` : name;
    return length > 1 ? element("optgroup", { label }, ...options) : (options[0] ?? "");
  });
}

function setUpViews(find, state) {
  onButton(find("views"), (view) => state.set({ view }));
  find("color").addEventListener("input", ({ target }) => state.setCut({ color: target.value }));
  find("layer").addEventListener("input", ({ target }) => state.set({ layer: target.value }));
  state.watch([], () => {
    for (const button of find("views").children)
      button.hidden = !state.views.includes(button.value);
    find("color").replaceChildren(...optionsOf(state.model.attributes));
    find("layer").replaceChildren(...optionsOf(state.model.layers));
  });
  state.watch(["view", "color", "layer"], () => {
    find("frame").dataset.view = state.view;
    showPressed(find("views"), state.view);
    showSelected(find("color"), state.column.name);
    showSelected(find("layer"), state.layer);
    find("layer-field").hidden = state.view !== "layer";
  });
}

function setUpOverlays(find, state) {
  const [opacity, outlines, adjacency] = ["opacity", "outlines", "adjacency"].map(find);
  const canOutline = () => ["cut", "layer"].includes(state.view);
  opacity.addEventListener("input", () => state.set({ opacity: opacity.value / 100 }));
  adjacency.addEventListener("input", () => state.set({ adjacency: adjacency.checked }));
  outlines.addEventListener("input", () =>
    state.setCut({ outlines: outlines.checked, ...(!canOutline() && { view: "cut" }) }),
  );
  state.watch(["view", "opacity", "outlines", "adjacency"], () => {
    opacity.value = 100 * state.opacity;
    opacity.disabled = Boolean(VIEWS[state.view].isOpaque);
    outlines.checked = state.outlines && canOutline();
    adjacency.checked = state.adjacency;
  });
}

function setUpKinds(find, state) {
  const menu = find("kind");
  menu.addEventListener("input", () => state.set({ kind: menu.value }));
  state.watch([], () => {
    const { kinds } = state.model;
    const each = kinds.map(({ name, edges }, k) => [
      k,
      `${name} (${counted(edges.length, "edge")})`,
    ]);
    menu.replaceChildren(
      ...[["none", "none"], ["all", "all kinds"], ...each].map(([value, text]) =>
        element("option", { value }, text),
      ),
    );
    find("own").hidden = !kinds.length;
  });
  state.watch(["kind"], () => {
    showSelected(menu, state.kind);
    find("key").replaceChildren(...shownKinds(state).map(({ name, color }) => swatch(color, name)));
  });
}

function setUpFolds(find, state) {
  onButton(find("fold"), () => state.toggleFolds(state.chosen));
  onButton(find("unfold"), () => state.set({ folded: new Set() }));
  state.watch(["chosen", "folded"], () => {
    const inner = state.chosen.filter((row) => state.model.children[row].length);
    enable(find("fold"), inner.length > 0);
    enable(find("unfold"), state.folded.size > 0);
    find("fold").ariaPressed = String(
      inner.length > 0 && inner.every((row) => state.folded.has(row)),
    );
  });
}

function showTruth(find, state) {
  const { truth } = state.model;
  find("truth").hidden = !truth;
  if (!truth) return;
  const best = ([name, rows, iou]) =>
    entry(element("button", { onclick: () => state.choose(rows) }, name), `IoU ${iou.toFixed(3)}`);
  find("scores").replaceChildren(
    ...truth.scores.map(([name, value]) => entry(name, format(value))),
    ...truth.best.map(best),
  );
}
