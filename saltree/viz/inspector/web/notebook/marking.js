import { enable, onButton, showPressed } from "../base/dom.js";
import { History, isSame } from "../base/history.js";
import { State } from "../base/state.js";
import { clickAtCursor } from "../views/cursor.js";
import { Pen } from "./pen.js";

/** What both widgets share: the marks with their history, the tools, and the keys of those. */

/** Its steps add and remove marks, so they go with those that another widget has made since. */
export class MarkHistory extends History {
  outcome(from, to) {
    if (super.outcome(from, to)) return to;
    const isIn = (marks) => (mark) => marks.some((each) => isSame(each, mark));
    const [was, stays] = [isIn(from.marks), isIn(to.marks)];
    const kept = this.state.marks.filter((mark) => stays(mark) || !was(mark));
    const added = to.marks.filter((mark) => !was(mark) && !isIn(kept)(mark));
    return { marks: [...kept, ...added] };
  }
}

export class MarkingState extends State {
  marks = [];
  #history = new MarkHistory(this);

  get markHistory() {
    return this.#history;
  }

  /** The marks of the object in hand. */
  get shownMarks() {
    return this.marks;
  }

  /** Make a change that the user can undo. */
  editMarks(marks) {
    this.markHistory.change({ marks });
  }
}

/** Put a pen on the picture, and return the keymap of the bar's buttons and of the pen. */
export function setUpMarking(find, picture, add) {
  const { state, element } = picture;
  const pen = (picture.pen = new Pen(picture, add));
  onButton(find("tools"), (tool) => state.set({ tool }));
  onButton(find("clear"), () => state.editMarks([]));
  state.watch(["marks"], () => enable(find("clear"), state.marks.length > 0));
  state.watch(["tool"], () => {
    showPressed(find("tools"), state.tool);
    pen.cancel();
    picture.invalidate();
  });
  // The right button marks the other side.
  element.addEventListener("contextmenu", (event) => {
    if (state.tool === "choose") return;
    event.preventDefault();
    event.stopPropagation();
  });

  const lift = (isLifted) => element.classList.toggle("panning", (pen.isLifted = isLifted));
  element.addEventListener("keyup", ({ key }) => key === " " && lift(false));
  element.addEventListener("blur", () => lift(false));
  return ({ key, altKey }) => {
    if (altKey) return null;
    const name = key.toLowerCase();
    const button = [...find("frame").querySelectorAll("[data-key]")].find(
      ({ dataset }) => dataset.key === name,
    );
    if (button) return () => button.click();
    if (name === "escape" && pen.draft) return () => pen.cancel();
    if (state.tool === "choose") return null;
    if (name === " ") return () => lift(true);
    if (name === "s") return () => clickAtCursor(picture, true);
  };
}

/**
 * Tell Python each change of the marks, as the lists before and after it. Return a function that
 * shows Python's marks, without telling them back.
 */
export function sendEdits(state, link, ...more) {
  let known = state.marks;
  state.watch(["marks"], () => {
    const before = known;
    if (isSame(before, (known = state.marks))) return;
    link.forgive();
    link.call("edit", "Sending the marks…", before, known, ...more.map((name) => state[name]));
  });
  return (marks, changes = {}) => {
    known = isSame(marks, state.marks) ? state.marks : marks;
    state.set({ ...changes, marks: known });
  };
}
