import { setUpLists } from "./annotator/lists.js";
import { ObjectsView } from "./annotator/picture.js";
import { AnnotatorState } from "./annotator/state.js";
import { setUpTurning } from "./annotator/turning.js";
import { enable, onButton } from "./base/dom.js";
import { isSame } from "./base/history.js";
import { Model, NONE } from "./base/model.js";
import { WHOLE } from "./base/state.js";
import { unpackAll, unpackRaster } from "./base/unpack.js";
import { attachHost, leaveHost } from "./notebook/host.js";
import { Link, uniqueName } from "./notebook/link.js";
import { sendEdits, setUpMarking } from "./notebook/marking.js";
import { setUpUndo } from "./panels/undo.js";
import { followKeys, pictureKeys } from "./views/keys.js";

/** The start of the annotator. saltree/annotator/widget.py is its other end. */

const modelOf = async (data) => new Model(await unpackAll(data));

function connect(python, find, state, data) {
  let [objects, asked] = [null, null];

  const link = new Link(python, find("progress"), async () => {
    // The traits may change while these are unpacked, and must be shown together.
    const now = Object.fromEntries(
      ["data", "picture", "marks", "objects", "labelled"].map((name) => [name, python.get(name)]),
    );
    const changes = { labelled: now.labelled };
    if (now.objects !== objects)
      changes.objects = { ...now.objects, pixels: await unpackRaster(now.objects.pixels) };
    if (now.data !== data) changes.model = await modelOf(now.data);
    ({ data, objects } = now);
    if (now.picture === state.picture) state.set(changes);
    else {
      const fresh = { zoom: WHOLE, cursor: null, showsCursor: false, proposal: NONE, depth: 0 };
      state.startObject();
      showMarks(now.marks, { ...changes, ...fresh, picture: now.picture });
    }
    if (!link.isIdle || python.get("picture") !== state.picture) return;
    showMarks(python.get("marks"));
    if (isSame(state.objects.marks, state.marks)) return;
    if (asked !== state.marks) link.call("answer", "Selecting…");
    asked = state.marks;
  });

  const showMarks = sendEdits(state, link, "picture");
  link.update();
  return link;
}

function setUpFilling(button, state, link) {
  onButton(button, async () => {
    const { picture } = state;
    link.forgive();
    enable(button, false);
    const found = await link.call("fill", "Filling in…", picture);
    enable(button, true);
    if (!found || state.picture !== picture) return;
    if (!found.length)
      link.complain("Nothing more here is like the objects that you labelled last.");
    state.editMarks([...state.marks, ...found.map((mark) => ({ object: uniqueName(), ...mark }))]);
  });
}

async function render({ model: python, el }) {
  const root = attachHost(el, python.get("markup"));
  const find = (id) => root.getElementById(id);
  const data = python.get("data");
  const state = new AnnotatorState(await modelOf(data), python.get("classes"));
  state.names = python.get("names");
  const picture = new ObjectsView(find("picture"), state, "zoom");
  const link = connect(python, find, state, data);

  // Another widget may have marked this picture in the meantime.
  picture.element.addEventListener("focus", () => link.call("answer", ""));
  setUpUndo(find, state);
  setUpFilling(find("fill"), state, link);
  onButton(find("picture-zoom"), (how) => picture.zoom(how));
  onButton(find("peek"), () => state.set({ isHidden: !state.isHidden }));
  state.watch(["isHidden"], () => (find("peek").ariaPressed = String(state.isHidden)));
  state.watch([], () => {
    picture.pen?.cancel();
    picture.invalidate();
  });
  followKeys(root, state, [
    setUpMarking(find, picture, (mark) => state.add(mark)),
    pictureKeys(picture),
    setUpTurning(find, state, link),
    setUpLists(find, state),
    ({ key }) => key === "Escape" && (() => leaveHost(root)),
  ]);
  root.host.inspector = { find, state, picture, link };
  root.host.dataset.ready = "";
  return () => link.close();
}

export default { render };
