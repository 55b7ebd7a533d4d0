import { describe, interpret, rowsOf } from "./address.js";
import { setUpControls } from "./controls.js";
import { setUpCutting } from "./cutting.js";
import { setUpDetails } from "./details.js";
import { onButton } from "./dom.js";
import { setUpDownloads } from "./downloads.js";
import { setUpExplanation } from "./explanation.js";
import { followKeys } from "./keys.js";
import { setUpLegends } from "./legend.js";
import { Model, NONE } from "./model.js";
import { PictureView } from "./picture.js";
import { State } from "./state.js";
import { TreeView } from "./tree.js";
import { unpackAll } from "./unpack.js";

/** Bring the elements of body.html to life. `root` is the document, or a widget's shadow root. */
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
