import { NONE } from "./base/model.js";
import { stepCut } from "./panels/cutting.js";
import { clickAtCursor, hideCursorOnLeaving, moveCursor } from "./views/cursor.js";

/** The keyboard. */

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": "in", "=": "in", "-": "out", 0: "fit" };
const PAN = 80;

/** The node that an arrow leads to. Left and right end in the cut, wherever they start. */
function neighbor({ model, current, shownCut }, [across, down]) {
  const members = model.members(shownCut);
  if (current === NONE) return members[0];
  if (down < 0) return current === model.root ? current : model.parent[current];
  if (down > 0)
    return (
      model.children[current].toSorted((a, b) => model.share[b] - model.share[a])[0] ?? current
    );
  const related = new Set([...model.path(current), ...model.below(current)]);
  const [first, last] = [
    members.findIndex((row) => related.has(row)),
    members.findLastIndex((row) => related.has(row)),
  ];
  return members.at(((across > 0 ? last : Math.max(first, 0)) + across) % members.length);
}

/** What a key does, or nothing if it is not ours. */
function actionOf({ key, shiftKey, altKey, target }, state, picture, tree) {
  const view = target.closest("#tree-panel") ? tree : picture;
  const [arrow, zoom] = [ARROWS[key], ZOOMS[key]];
  if (arrow && shiftKey) {
    if (view === tree) return () => tree.camera.move(1, [-PAN * arrow[0], 0]);
    return () => (picture.element.focus(), moveCursor(picture, arrow, altKey));
  }
  if (key === "[" || key === "]") return () => stepCut(state, key === "]" ? 1 : -1);
  if (altKey) return null;
  if (arrow) return () => state.moveTo(neighbor(state, arrow));
  if (zoom) return () => view.zoom(zoom);
  const { views } = state;
  return {
    enter: target === picture.element && (() => clickAtCursor(picture, shiftKey)),
    " ": () => state.set({ isKept: !state.isKept }),
    delete: () => state.choose(state.chosen.slice(0, -1)),
    backspace: () => state.choose(state.chosen.slice(0, -1)),
    escape: () => (picture.draft ? picture.cancel() : state.choose([])),
    a: () => state.set({ adjacency: !state.adjacency }),
    f: () => state.toggleFolds(state.chosen),
    v: () =>
      state.set({
        view: views.at((views.indexOf(state.view) + (shiftKey ? -1 : 1)) % views.length),
      }),
  }[key.toLowerCase()];
}

/** Whether a control needs this key for itself. One that was reached by the mouse needs few. */
function isOwnKey({ key, target }, wasClicked) {
  if (target.matches("#count")) return !/^[[\]afv]$/i.test(key);
  if (wasClicked) return false;
  if (target.matches("select")) return key !== "[" && key !== "]";
  if (target.matches("[type=range]")) return key in ARROWS;
  return key === " " && target.matches("button, input, summary");
}

export function followKeys(root, state, picture, tree) {
  let wasClicked = false;
  root.addEventListener("pointerdown", () => (wasClicked = true), true);
  root.addEventListener("keydown", (event) => {
    wasClicked &&= event.key !== "Tab";
    const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr types the brackets
    const action =
      !isShortcut && !isOwnKey(event, wasClicked) && actionOf(event, state, picture, tree);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  hideCursorOnLeaving(picture);
}
