import { rowsOf } from "./base/address.js";
import { element } from "./base/dom.js";
import { unpackRaster } from "./base/unpack.js";
import { mount, reload } from "./inspector.js";
import { setUpMarking } from "./notebook/marks.js";

/** The start of the inspector in a notebook, and its link to widget.py. */

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function link(python, { find, state }) {
  const chosenIds = () => state.chosen.map((row) => state.model.ids[row]);
  const receive = {
    data: () => reload(state, python.get("data")),
    nodes: () =>
      isSame(python.get("nodes"), chosenIds()) ||
      state.choose(rowsOf(state.model, python.get("nodes"))),
    marks: () =>
      isSame(python.get("marks"), state.marks) || state.set({ marks: python.get("marks") }),
    async selection() {
      const { marks = [], pixels, problem } = python.get("selection");
      state.set({ selection: pixels ? await unpackRaster(pixels) : null });
      if (isSame(marks, state.marks)) find("progress").textContent = problem ?? "";
    },
  };
  // Unpacking takes a while, and a later change must not overtake an earlier one.
  let queue = Promise.resolve();
  for (const [name, take] of Object.entries(receive)) {
    python.on(`change:${name}`, () => (queue = queue.then(take).catch(reportError)));
  }
  for (const name of ["nodes", "marks", "selection"]) receive[name]();

  const send = (name, value) => {
    if (isSame(python.get(name), value)) return false;
    python.set(name, value);
    python.save_changes();
    return true;
  };
  let { model, chosen, marks } = state;
  state.watch(["chosen", "marks"], () => {
    if (state.marks !== marks && send("marks", state.marks))
      find("progress").textContent = "Selecting…";
    // A new model renumbers the choice. To send that would undo what Python has chosen since.
    if (state.chosen !== chosen && state.model === model) send("nodes", chosenIds());
    ({ model, chosen, marks } = state);
  });
}

async function render({ model: python, el }) {
  const host = element("div");
  // JupyterLab would take keys such as A and the arrows for its cells.
  host.dataset.lmSuppressShortcuts = "true";
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = python.get("markup");
  el.append(host);
  const inspector = await mount(root, python.get("data"), true);
  setUpMarking(inspector.find, inspector.state, inspector.picture);
  link(python, inspector);
  host.inspector = inspector;
  host.dataset.ready = "";
}

export default { render };
