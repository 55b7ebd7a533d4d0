import { rowsOf } from "./base/address.js";
import { isSame } from "./base/history.js";
import { unpackRaster } from "./base/unpack.js";
import { mount, reload } from "./inspector.js";
import { inspectorKeys } from "./inspector_keys.js";
import { attachHost, leaveHost } from "./notebook/host.js";
import { Link } from "./notebook/link.js";
import { MarkingState, sendEdits, setUpMarking } from "./notebook/marking.js";
import { followKeys } from "./views/keys.js";

/** The start of the inspector in a notebook. widget.py is its other end. */

class LiveState extends MarkingState {
  /** The raster that Python has selected, and the marks that it did that for. */
  selection = null;
  answered = [];

  get views() {
    return [...super.views, "selection"];
  }

  get history() {
    return this.view === "selection" ? this.markHistory : super.history;
  }

  get shownMarks() {
    return this.view === "selection" ? this.marks : [];
  }

  /** The same rule as in Inspector.mask. */
  get maskIsSelection() {
    return this.marks.length > 0 && (this.view === "selection" || !this.chosen.length);
  }

  get hasMask() {
    if (!this.maskIsSelection) return super.hasMask;
    return Boolean(this.selection) && isSame(this.answered, this.marks);
  }
}

/** A tool and the view Selection go together. */
function followTools(state) {
  let former = state.view;
  state.watch(["view"], () => {
    const isSelecting = state.view === "selection";
    if (!isSelecting) former = state.view;
    if (isSelecting === (state.tool === "choose"))
      state.set({ tool: isSelecting ? "inside" : "choose" });
  });
  state.watch(["tool"], () => {
    const before = state.views.includes(former) ? former : "cut";
    state.set({ view: state.tool === "choose" ? before : "selection" });
  });
}

function connect(python, { find, state }, data) {
  const choice = () => [state.chosen.map((row) => state.model.ids[row]), state.tool !== "choose"];
  let [selection, told, asked] = [null, choice(), null];
  let isReloading = false;

  const link = new Link(python, find("progress"), async () => {
    if (data !== python.get("data")) {
      isReloading = true; // which renumbers the choice, and is no news to Python
      await reload(state, (data = python.get("data")));
      isReloading = false;
    }
    if (selection !== python.get("selection")) {
      const { marks = [], pixels } = (selection = python.get("selection"));
      state.set({ selection: pixels ? await unpackRaster(pixels) : null, answered: marks });
    }
    if (!link.isIdle) return;
    showMarks(python.get("marks"));
    const [nodes, isSelecting] = (told = [python.get("nodes"), python.get("is_selecting")]);
    if (!isSame(told, choice())) {
      const tool = isSelecting ? (state.tool === "choose" ? "inside" : state.tool) : "choose";
      state.set({ chosen: rowsOf(state.model, nodes), pixel: null, tool });
    }
    if (isSame(state.answered, state.marks)) return selection.problem;
    if (asked !== state.marks) link.call("answer", "Selecting…");
    asked = state.marks;
  });

  const showMarks = sendEdits(state, link);
  state.watch(["chosen", "tool"], () => {
    if (isReloading || isSame(told, choice())) return;
    link.forgive();
    link.call("choose", "", ...(told = choice()));
  });
  link.update();
  return link;
}

async function render({ model: python, el }) {
  const root = attachHost(el, python.get("markup"));
  const data = python.get("data");
  const inspector = await mount(root, data, LiveState);
  const { find, state, picture } = inspector;
  find("marking").hidden = false;
  followTools(state);
  const add = (mark) => state.editMarks([...state.marks, mark]);
  // Each Esc takes one step back: from the tool, the choice, and the widget.
  const escape = ({ key }) => {
    if (key !== "Escape") return null;
    if (state.tool !== "choose") return () => state.set({ tool: "choose" });
    return state.chosen.length ? null : () => leaveHost(root);
  };
  followKeys(root, state, [setUpMarking(find, picture, add), escape, ...inspectorKeys(inspector)]);
  const link = connect(python, inspector, data);
  root.host.inspector = { ...inspector, link };
  root.host.dataset.ready = "";
  return () => link.close();
}

export default { render };
