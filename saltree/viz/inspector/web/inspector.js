import { describe, interpret } from "./base/address.js";
import { onButton } from "./base/dom.js";
import { History } from "./base/history.js";
import { Model, NONE } from "./base/model.js";
import { State } from "./base/state.js";
import { unpackAll } from "./base/unpack.js";
import { setUpControls } from "./panels/controls.js";
import { setUpCutting } from "./panels/cutting.js";
import { setUpDetails } from "./panels/details.js";
import { setUpDownloads } from "./panels/downloads.js";
import { setUpExplanation } from "./panels/explanation.js";
import { setUpLegends } from "./panels/legend.js";
import { setUpUndo } from "./panels/undo.js";
import { PictureView } from "./views/picture.js";
import { TreeView } from "./views/tree.js";

/** Bring the elements of inspector.html to life. `root` is the document, or a widget's shadow root. */
export async function mount(root, data, StateClass = State) {
  const find = (id) => root.getElementById(id);
  const state = new StateClass(new Model(await unpackAll(data)));
  setUpControls(find, state);
  setUpCutting(find, state);
  setUpExplanation(find, state);
  setUpDetails(find, state);
  setUpLegends(find, state);
  const [picture, tree] = [
    new PictureView(find("picture"), state, "zoom"),
    new TreeView(find("tree"), state, "treeZoom"),
  ];
  onButton(find("picture-zoom"), (how) => picture.zoom(how));
  onButton(find("tree-zoom"), (how) => tree.zoom(how));
  setUpDownloads(find, state, picture, tree);
  setUpUndo(find, state);
  return { find, state, picture, tree };
}

/** Show other data, and keep all that the user has set and that it still has. */
export async function reload(state, data) {
  const model = new Model(await unpackAll(data));
  const kept = interpret(describe(state), new state.constructor(model));
  const forgotten = { pointed: NONE, proposal: NONE, trail: NONE, choices: new History(state) };
  state.set({ ...kept, ...forgotten, model });
}
