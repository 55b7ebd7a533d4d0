import { describe, interpret, rowsOf } from "./base/address.js";
import { onButton } from "./base/dom.js";
import { Model, NONE } from "./base/model.js";
import { State } from "./base/state.js";
import { unpackAll } from "./base/unpack.js";
import { followKeys } from "./keys.js";
import { setUpControls } from "./panels/controls.js";
import { setUpCutting } from "./panels/cutting.js";
import { setUpDetails } from "./panels/details.js";
import { setUpDownloads } from "./panels/downloads.js";
import { setUpExplanation } from "./panels/explanation.js";
import { setUpLegends } from "./panels/legend.js";
import { PictureView } from "./views/picture.js";
import { TreeView } from "./views/tree.js";

/** Bring the elements of inspector.html to life. `root` is the document, or a widget's shadow root. */
export async function mount(root, data, isLive = false) {
  const find = (id) => root.getElementById(id);
  const state = Object.assign(new State(new Model(await unpackAll(data))), { isLive });
  setUpControls(find, state);
  setUpCutting(find, state);
  setUpExplanation(find, state);
  setUpDetails(find, state);
  setUpLegends(find, state);
  const [picture, tree] = [
    new PictureView(find("picture"), state),
    new TreeView(find("tree"), state),
  ];
  onButton(find("picture-zoom"), (how) => picture.zoom(how));
  onButton(find("tree-zoom"), (how) => tree.zoom(how));
  setUpDownloads(find, state, picture, tree);
  followKeys(root, state, picture, tree);
  return { find, state, picture, tree };
}

/** Show other data, and keep all that the user has set and that it still has. */
export async function reload(state, data) {
  const model = new Model(await unpackAll(data));
  const opening = Object.assign(new State(model), { isLive: state.isLive });
  const folded = new Set(
    rowsOf(
      model,
      [...state.folded].map((row) => state.model.ids[row]),
    ),
  );
  const kind = model.kinds[state.kind] || state.kind === "none" ? state.kind : "all";
  state.set({ ...interpret(describe(state), opening), model, folded, kind, pointed: NONE });
}
