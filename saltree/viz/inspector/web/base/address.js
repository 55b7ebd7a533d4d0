/** The state in the graph's own names, for the page's address and for a graph that has changed. */

export function describe({ model, view, cut, color, layer, chosen, pixel }, hasCut = true) {
  const ofCut =
    model.structure === "tree" ? { cut: model.counts[cut] } : { level: model.finest - cut };
  const fields = {
    view,
    ...(hasCut && { ...ofCut, color }),
    layer: view === "layer" ? layer : "",
    node: chosen.map((row) => model.ids[row]).join(),
    pixel: pixel?.join() ?? "",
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
  return {
    view: needsCut ? "cut" : among("view", state.views),
    cut: count ? model.cutOf(count) : level <= model.finest ? model.finest - level : state.cut,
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
  state.watch(["view", "cut", "color", "layer", "chosen", "pixel"], write);
}
