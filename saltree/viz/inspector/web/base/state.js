import { NONE } from "./model.js";

const OPENING_REGIONS = 30;
// These views show pixels, which belong to leaves, whatever cut and color the others had.
const OF_PIXELS = ["map", "errors", "selection"];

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
  /** For a live inspector: what a click does, the marks so far, and the raster that they select. */
  isLive = false;
  tool = "choose";
  marks = [];
  selection = null;

  constructor(model) {
    this.model = model;
    this.view = model.map ? "map" : "cut";
    this.cut = model.structure === "tree" ? model.cutOf(OPENING_REGIONS) : model.finest;
    this.color = (model.column("saliency") ?? model.columns[0]).name;
    this.layer = model.channels[0]?.name;
  }

  get views() {
    const { map, truth, channels } = this.model;
    const offered = {
      map,
      cut: 1,
      contours: 1,
      photo: 1,
      layer: channels.length,
      errors: map && truth,
      selection: this.isLive,
    };
    return Object.keys(offered).filter((view) => offered[view]);
  }

  get showsPixels() {
    return OF_PIXELS.includes(this.view);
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
    const view = this.showsPixels || "color" in changes ? "cut" : this.view;
    this.set({ view, cut: this.shownCut, color: this.column.name, ...changes });
  }

  choose(rows, pixel = null) {
    this.set({ chosen: rows.filter((row) => row !== NONE), isKept: false, pixel });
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
