import { History } from "./history.js";
import { NONE } from "./model.js";

/** A camera at rest: its zoom, and the point in the middle, in 0-1 on each axis. */
export const WHOLE = [1, 0.5, 0.5];
const OPENING_REGIONS = 30;
// These views show pixels, which belong to leaves, whatever cut and color the others had.
const OF_PIXELS = ["map", "errors", "labels", "selection"];

/** All that the user has set. The parts of the page watch the fields that they show. */
export class State {
  #watchers = [];
  #painters = [];
  #stale = new Set();

  opacity = 0.8;
  outlines = true;
  adjacency = false;
  kind = "all";
  /** The chosen rows. The last is the current one, which the arrow keys move unless it is kept. */
  chosen = [];
  isKept = false;
  /** The pixel [row, column] that is explained in the place of the current node. */
  pixel = null;
  pointed = NONE;
  folded = new Set();
  /** The lowest row that the user has come up from, to which ↓ leads back. */
  trail = NONE;
  choices = new History(this);
  zoom = WHOLE;
  treeZoom = WHOLE;
  /** The pixel of the keyboard's cursor. */
  cursor = null;
  showsCursor = false;
  /** The rank of the proposal that is pointed at, and how many were skipped in front of it. */
  proposal = NONE;
  depth = 0;
  /** What a click on the picture does. Only a widget has other tools. */
  tool = "choose";

  constructor(model) {
    this.model = model;
    this.view = model.opening;
    this.cut =
      model.given ?? (model.structure === "tree" ? model.cutOf(OPENING_REGIONS) : model.finest);
    this.color = (model.column("saliency") ?? model.columns[0])?.name;
    this.layer = model.channels[0]?.name;
  }

  get views() {
    const { map, truth, channels, labels, proposals } = this.model;
    const offered = {
      map,
      cut: 1,
      contours: 1,
      photo: 1,
      layer: channels.length,
      errors: map && truth,
      labels,
      proposals: proposals.length,
    };
    return Object.keys(offered).filter((view) => offered[view]);
  }

  get showsPixels() {
    return OF_PIXELS.includes(this.view);
  }

  get showsProposals() {
    return this.view === "proposals";
  }

  /** What Undo and Redo act on. */
  get history() {
    return this.choices;
  }

  get hasMask() {
    return this.chosen.length > 0;
  }

  get shownCut() {
    return this.showsPixels ? this.model.finest : this.cut;
  }

  get column() {
    return (
      (this.showsPixels && this.model.map && this.model.column("saliency")) ||
      this.model.column(this.color)
    );
  }

  get channel() {
    return this.model.channels.find(({ name }) => name === this.layer);
  }

  get current() {
    return this.chosen.at(-1) ?? NONE;
  }

  set(changes) {
    const changed = Object.keys(changes).filter((name) => this[name] !== changes[name]);
    Object.assign(this, changes);
    const concerns = ({ names }) =>
      changed.some((name) => name === "model" || names.includes(name));
    for (const { show } of this.#watchers.filter(concerns)) show();
    for (const { draw } of this.#painters.filter(concerns)) this.redraw(draw);
  }

  /** Call `show` now, and whenever the model or one of these fields changes. */
  watch(names, show) {
    this.#watchers.push({ names, show });
    show();
  }

  /** Like `watch`, but once a frame at most. */
  paint(names, draw) {
    this.#painters.push({ names, draw });
    this.redraw(draw);
  }

  redraw(draw) {
    if (!this.#stale.size) requestAnimationFrame(() => this.flush());
    this.#stale.add(draw);
  }

  flush() {
    // A Set's loop also meets what is added on the way.
    for (const draw of this.#stale) {
      this.#stale.delete(draw);
      draw();
    }
  }

  /** Change the cut or its color, and leave a view of pixels, which would not show that. */
  setCut(changes) {
    const view = this.showsPixels || this.showsProposals || "color" in changes ? "cut" : this.view;
    this.set({ view, cut: this.shownCut, color: this.column.name, ...changes });
  }

  choose(rows, pixel = null) {
    const [chosen, from] = [rows.filter((row) => row !== NONE), this.current];
    const [trail] = [this.trail, from].filter((row) => this.model.path(row).includes(from));
    this.set({ isKept: false, trail: trail ?? NONE });
    this.choices.change({ chosen, pixel });
  }

  /** Add a row to the choice, or take it out. */
  toggle(row, pixel = null) {
    const others = this.chosen.filter((each) => each !== row);
    if (others.length < this.chosen.length) this.choose(others);
    else if (row !== NONE) this.choose([...others, row], pixel);
  }

  /** Make a row the current one. The other chosen rows stay. */
  moveTo(row) {
    const others = this.isKept ? this.chosen : this.chosen.slice(0, -1);
    this.choose([...others.filter((each) => each !== row), row]);
    this.isKept = others.includes(row);
  }

  /** Fold these subtrees, or unfold them if all are folded. */
  toggleFolds(rows) {
    const inner = rows.filter((row) => this.model.children[row]?.length);
    const folded = new Set(this.folded);
    const action = inner.every((row) => folded.has(row)) ? "delete" : "add";
    for (const row of inner) folded[action](row);
    this.set({ folded });
  }
}
