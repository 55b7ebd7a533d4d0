import { isSame } from "./history.js";
import { WHOLE } from "./state.js";

/** The state in the graph's own names, for the page's address and for a graph that has changed. */

/** The address names these only where they differ from this. */
const USUAL = {
  opacity: 0.8,
  outlines: true,
  adjacency: false,
  kind: "all",
  zoom: WHOLE,
  treeZoom: WHOLE,
};

function describeCut({ model, cut }) {
  if (cut === model.given) return { cut: "given" };
  return model.structure === "tree" ? { cut: model.counts[cut] } : { level: model.finest - cut };
}

export function describe(state, hasCut = true) {
  const { model, view, color, layer, chosen, pixel, folded } = state;
  const ids = (rows) => [...rows].map((row) => model.ids[row]).join();
  const short = (value) => (Array.isArray(value) ? value.map((at) => +at.toFixed(5)) : value);
  const unusual = Object.keys(USUAL).filter((name) => !isSame(state[name], USUAL[name]));
  const fields = {
    view,
    ...(hasCut && { ...describeCut(state), color }),
    layer: view === "layer" ? layer : "",
    node: ids(chosen),
    pixel: pixel?.join() ?? "",
    folded: ids(folded),
    ...Object.fromEntries(unusual.map((name) => [name, short(state[name])])),
  };
  return Object.entries(fields)
    .filter(([, value]) => value !== "")
    .map(
      ([name, value]) =>
        `${name}=${encodeURIComponent(String(value).toWellFormed()).replaceAll("%2C", ",")}`,
    )
    .join("&");
}

export function rowsOf(model, ids) {
  return [...new Set(ids)].filter((id) => model.rowOf.has(id)).map((id) => model.rowOf.get(id));
}

function interpretOverlays(fields, model) {
  const decimals = (name) => fields.get(name)?.split(",").map(parseFloat) ?? [];
  const pose = (numbers) =>
    numbers.length === 3 && numbers.every(isFinite) && numbers[0] > 1 ? numbers : WHOLE;
  const [[opacity], kind] = [decimals("opacity"), fields.get("kind")];
  return {
    opacity: opacity >= 0 && opacity <= 1 ? opacity : USUAL.opacity,
    outlines: fields.get("outlines") !== "false",
    adjacency: fields.get("adjacency") === "true",
    kind: ["none", ...Object.keys(model.kinds)].includes(kind) ? kind : USUAL.kind,
    zoom: pose(decimals("zoom")),
    treeZoom: pose(decimals("treeZoom")),
  };
}

/** Return the fields that a description sets. What the graph lacks stays as in `state`. */
export function interpret(text, state) {
  const { model } = state;
  const fields = new URLSearchParams(text);
  const numbers = (name) =>
    /^\d+(,\d+)*$/.test(fields.get(name)) ? fields.get(name).split(",").map(Number) : [];
  const among = (name, known) =>
    known.includes(fields.get(name)) ? fields.get(name) : state[name];
  const names = (columns) => columns.map(({ name }) => name);
  const [[count], [level], pixel] = ["cut", "level", "pixel"].map(numbers);
  const chosen = rowsOf(model, numbers("node"));
  const isPixel =
    model.map && pixel.length === 2 && pixel.every((at, axis) => at < model.shape[axis]);
  // A cut or color that is asked for without a view needs one that shows it.
  const needsCut =
    state.showsPixels &&
    !fields.has("view") &&
    ["cut", "level", "color"].some((name) => fields.has(name));
  const cut = count ? model.cutOf(count) : level <= model.finest ? model.finest - level : state.cut;
  return {
    ...interpretOverlays(fields, model),
    folded: new Set(rowsOf(model, numbers("folded"))),
    view: needsCut ? "cut" : among("view", state.views),
    cut: fields.get("cut") === "given" ? (model.given ?? cut) : cut,
    color: among("color", names(model.columns)),
    layer: among("layer", names(model.channels)),
    chosen,
    pixel: isPixel ? model.knownPixel(pixel) : null,
  };
}

export function followAddress(state) {
  // A view of pixels shows neither the cut nor the color that the other views have.
  const shown = () => describe(state, !state.showsPixels);
  let written = shown();
  let timer;
  const write = () => {
    // Browsers refuse an address that changes with every frame.
    clearTimeout(timer);
    if (shown() === written) return;
    timer = setTimeout(() => history.replaceState(null, "", `#${(written = shown())}`), 100);
  };
  const read = () => {
    written = location.hash.slice(1);
    state.set(interpret(written, state));
    write();
  };
  if (location.hash) read();
  addEventListener("hashchange", read);
  state.watch(
    ["view", "cut", "color", "layer", "chosen", "pixel", "folded", ...Object.keys(USUAL)],
    write,
  );
}
