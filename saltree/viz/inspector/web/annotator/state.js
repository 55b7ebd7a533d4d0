import { NO_VALUE, categoryColor } from "../base/palette.js";
import { uniqueName } from "../notebook/link.js";
import { MarkHistory, MarkingState } from "../notebook/marking.js";

/** The state of the annotator. Each of its marks also names its `object` and that one's `class`. */
export class AnnotatorState extends MarkingState {
  view = "photo";
  tool = "inside";
  isHidden = false;
  /** The names of all pictures, of those with marks, and of the one that is shown. */
  names = [];
  labelled = [];
  picture = "";
  /** The object in hand. It has no marks while it is new, and will then be of `newClass`. */
  active = uniqueName();
  /** What Python made of its `marks`: the objects' `names`, and `pixels` that number them from 1. */
  objects = null;
  #histories = new Map();

  constructor(model, classes) {
    super(model);
    Object.assign(this, { classes, newClass: classes[0] });
  }

  get markHistory() {
    if (!this.#histories.has(this.picture))
      this.#histories.set(this.picture, new MarkHistory(this));
    return this.#histories.get(this.picture);
  }

  get history() {
    return this.markHistory;
  }

  get showsProposals() {
    return this.tool === "proposals";
  }

  get shownMarks() {
    return this.marks.filter(({ object }) => object === this.active);
  }

  /** The class of each object, in the order in which they were made. */
  get classOf() {
    return new Map(this.marks.map((mark) => [mark.object, mark.class]));
  }

  get activeClass() {
    return this.classOf.get(this.active) ?? this.newClass;
  }

  colorOf(name) {
    return this.classes.includes(name) ? categoryColor(this.classes.indexOf(name)) : NO_VALUE;
  }

  startObject(newClass = this.activeClass) {
    this.set({ active: uniqueName(), newClass, ...(!this.showsProposals && this.#markingTool) });
  }

  /** Add a mark to the object in hand. A second box or a mask starts another. */
  add(mark) {
    const hasOutline = this.shownMarks.some(({ box, mask }) => box || mask);
    if (mark.mask || (mark.box && hasOutline)) this.startObject();
    this.editMarks([...this.marks, { object: this.active, class: this.activeClass, ...mark }]);
  }

  removeObject(name) {
    this.editMarks(this.marks.filter(({ object }) => object !== name));
  }

  setClass(name, newClass) {
    this.set({ newClass });
    const changed = (mark) => (mark.object === name ? { ...mark, class: newClass } : mark);
    this.editMarks(this.marks.map(changed));
  }

  /** A new object starts with a box, or else inside. */
  get #markingTool() {
    return { tool: this.tool === "box" ? "box" : "inside" };
  }
}
