import { clickAtCursor, hideCursorOnLeaving, moveCursor } from "./cursor.js";

/** The keyboard. A keymap takes a key's event, and returns what the key does if it knows it. */

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
export const ZOOMS = { "+": "in", "=": "in", "-": "out", 0: "fit" };

/** The keys that the picture has wherever it is shown. */
export function pictureKeys(picture) {
  const { state } = picture;
  hideCursorOnLeaving(picture);
  return ({ key, shiftKey, altKey, target }) => {
    if (ARROWS[key] && shiftKey) return () => moveCursor(picture, ARROWS[key], altKey);
    if (ZOOMS[key] && !altKey) return () => picture.zoom(ZOOMS[key]);
    const runsCell = picture.pen && (shiftKey || altKey); // only a notebook has a pen
    if (key === "Enter" && target === picture.element && !runsCell)
      return () => clickAtCursor(picture, shiftKey);
    if (state.showsProposals && (key === "[" || key === "]"))
      return () => state.set({ depth: state.depth + (key === "]" ? 1 : -1) });
  };
}

/** Whether the control that has the focus needs this key for itself. */
function isOwnKey({ key, target }) {
  const moves = key in ARROWS || key === " ";
  if (target.matches("#count")) return !/^[[\]afv]$/i.test(key);
  if (target.matches("select")) return !["[", "]", "Escape"].includes(key);
  if (target.matches("input, #details")) return moves;
  return key === " " && target.matches("button, summary");
}

function actionOf(event, state, keymaps) {
  const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr types the brackets
  const way = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
  if (isOwnKey(event) && !(isShortcut && event.target.matches("select"))) return null;
  if (way && !event.altKey) return () => state.history.go(way);
  return isShortcut ? null : keymaps.map((keymap) => keymap(event)).find(Boolean);
}

/** Give each key to the first of the keymaps that knows it. */
export function followKeys(root, state, keymaps) {
  root.addEventListener("keydown", (event) => {
    const action = actionOf(event, state, keymaps);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}
