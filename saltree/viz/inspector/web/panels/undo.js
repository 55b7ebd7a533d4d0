import { enable, onButton } from "../base/dom.js";

/** The buttons Undo and Redo, for what the view shows: the choice, or the marks. */
export function setUpUndo(find, state) {
  onButton(find("history"), (way) => state.history.go(way));
  state.watch(["view", "chosen", "pixel", "marks"], () => {
    for (const button of find("history").children) enable(button, state.history.can(button.value));
  });
}
