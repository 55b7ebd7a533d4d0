import { drawMarks, markAt, markOf } from "./marks.js";

/** In pixels of the screen: a narrower box is a slip, and a nearer click is the same one again. */
const [LEAST_BOX, LEAST_STEP] = [6, 4];
const DOUBLE_CLICK = 600; // milliseconds

/** Turns presses and drags on the picture into marks, for the tool in hand. */
export class Pen {
  /** The tool and the points of the mark that is being drawn. */
  draft = null;
  /** While Space is held, a drag pans. */
  isLifted = false;
  #latestClick = null;

  /** `add` takes a finished mark. */
  constructor(picture, add) {
    Object.assign(this, { picture, add, state: picture.state });
  }

  /** Start a mark, and tell whether the tool makes one. `isOpposite` swaps inside and outside. */
  press(point, isOpposite = false) {
    const held = this.state.tool;
    if (this.isLifted || !["inside", "outside", "box", "erase"].includes(held)) return false;
    const opposite = held === "outside" ? "inside" : "outside";
    this.#setDraft({ tool: isOpposite ? opposite : held, places: [this.#placeOf(point)] });
    return true;
  }

  drag(point) {
    if (!this.draft) return false;
    this.#setDraft({ ...this.draft, places: [...this.draft.places, this.#placeOf(point)] });
    return true;
  }

  release() {
    const { draft, state } = this;
    if (!draft) return false;
    this.cancel();
    const place = (pixel) => this.picture.pointOf(pixel);
    if (draft.tool === "erase") {
      const hit = markAt(state.shownMarks, place(draft.places.at(-1).pixel), place);
      state.editMarks(state.marks.filter((mark) => mark !== hit));
    } else {
      const mark = markOfDraft(draft);
      if (mark && !this.#isSlip(mark, place)) this.add(mark);
    }
    return true;
  }

  cancel() {
    this.#setDraft(null);
  }

  draw(context, place) {
    const drafted = this.draft && this.draft.tool !== "erase" && markOfDraft(this.draft);
    drawMarks(context, this.state.shownMarks, place);
    if (drafted) drawMarks(context, [drafted], place);
  }

  #placeOf(point) {
    const { picture } = this;
    return { pixel: picture.nearestPixel(point), isBeside: !picture.pixelAt(point) };
  }

  #isSlip({ box, point, label }, place) {
    if (box) {
      const [from, to] = [place(box), place([box[2] - 1, box[3] - 1])];
      return to.some((at, axis) => at - from[axis] < LEAST_BOX);
    }
    const before = this.#latestClick;
    this.#latestClick = point && { at: place(point), time: performance.now(), label };
    if (!point || before?.label !== label || !this.state.shownMarks.length) return false;
    const { at, time } = this.#latestClick;
    const step = Math.hypot(at[0] - before.at[0], at[1] - before.at[1]);
    return step < LEAST_STEP && time - before.time < DOUBLE_CLICK;
  }

  #setDraft(draft) {
    this.draft = draft;
    this.state.redraw(this.picture.drawings.at(-1));
  }
}

/** A stroke runs from where it enters the picture to where it leaves it. */
function markOfDraft({ tool, places }) {
  const pixels = places.map(({ pixel }) => pixel);
  if (tool === "box") return markOf(tool, pixels);
  const first = places.findIndex(({ isBeside }) => !isBeside);
  const last = places.findLastIndex(({ isBeside }) => !isBeside);
  return first < 0 ? null : markOf(tool, pixels.slice(Math.max(0, first - 1), last + 2));
}
