import { valueAt } from "../base/format.js";
import { NONE } from "../base/model.js";
import { ACCENT, NO_VALUE, WHITE, css, mix, nodePalette } from "../base/palette.js";
import { drawOwnEdges } from "./edges.js";
import { circle, dot, fill, polyline, rimmed, segment, stroke } from "./shapes.js";
import { layOutTree } from "./tree_layout.js";
import { View } from "./view.js";

const TREE_MARGIN = 16;
/** In pixels: the narrowest subtree that is drawn open, the widest slot, and the lowest branch. */
const [NARROWEST, WIDEST_SLOT, LOWEST] = [6, 36, 9];
const REACH = 20;
const [FAINT, PLAIN, STRONG] = ["#3d485a", "#6f7c92", "#e8ecf2"];

/** The inclusion tree, with a line at the cut. Subtrees that are folded or too narrow are wedges. */
export class TreeView extends View {
  constructor(element, state, zoom) {
    super(element, state, zoom);
    element.addEventListener("dblclick", () => state.toggleFolds([state.current]));
    state.watch(["chosen"], () => this.revealCurrent());
  }

  layers() {
    return [
      [["view", "cut", "color", "kind", "folded"], this.drawTree],
      [["chosen", "pointed", "folded"], this.drawFocus],
    ];
  }

  get layout() {
    const { model, folded } = this.state;
    if (this.latest?.model !== model || this.latest.folded !== folded)
      this.latest = { model, folded, ...layOutTree(model, folded) };
    return this.latest;
  }

  measure() {
    const { box } = this;
    const whole = box.map((side) => Math.max(1, side - 2 * TREE_MARGIN));
    return {
      box,
      whole,
      margin: TREE_MARGIN,
      zoomsDown: false,
      mostZoom: (WIDEST_SLOT * this.layout.slots) / whole[0],
    };
  }

  /** How the tree lies in the box just now, and the rows that show. */
  get scene() {
    const { model, folded } = this.state;
    const { start, size, slots } = this.layout;
    const { left, top, width, height } = this.camera.frame;
    const [slot, floor, right] = [width / slots, top + height, this.box[0]];
    const level = (share) => floor - (share > 0 ? LOWEST + share * (height - LOWEST) : 0);
    const span = (row) => [left + start[row] * slot, left + (start[row] + size[row]) * slot];
    const place = (row) => [left + (start[row] + size[row] / 2) * slot, level(model.heights[row])];
    const narrowest = slot < 1 ? 2 * NARROWEST : NARROWEST;
    const isWedge = (row) =>
      model.children[row].length > 0 && (folded.has(row) || size[row] * slot < narrowest);
    const least = Math.max(1.6, Math.min(4, slot / 2.4));
    const radius = (row) => least + 6 * Math.sqrt(Math.max(0, Math.min(1, model.share[row])));
    const shownFrom = (first) => {
      const rows = [first];
      for (const row of rows) {
        const isInView = span(row)[1] > -REACH && span(row)[0] < right + REACH;
        if (isInView && !isWedge(row)) for (const child of model.children[row]) rows.push(child);
      }
      return rows;
    };
    return { floor, level, span, place, radius, isWedge, shownFrom };
  }

  focusPoint() {
    return this.state.current === NONE ? null : this.scene.place(this.state.current);
  }

  rowAt([x, y]) {
    const { place, shownFrom } = this.scene;
    let [nearest, least] = [NONE, REACH];
    for (const row of shownFrom(this.state.model.root)) {
      const [atX, atY] = place(row);
      const distance = Math.hypot(atX - x, atY - y);
      if (distance < least) [nearest, least] = [row, distance];
    }
    return nearest;
  }

  read(_, row) {
    const { column } = this.state;
    return row === NONE ? [] : [`${column.name} ${valueAt(column, row)}`];
  }

  revealCurrent() {
    const { model, current, folded } = this.state;
    if (current === NONE) return;
    const above = new Set(model.path(current).slice(1));
    const kept = [...folded].filter((row) => !above.has(row));
    if (kept.length < folded.size) this.state.set({ folded: new Set(kept) });
    if (this.camera.zoom > 1) this.camera.reveal(this.focusPoint());
  }

  /** The edges from these rows to their parents. */
  branches(rows, place) {
    const { root, parent, structure } = this.state.model;
    const path = new Path2D();
    for (const row of rows.filter((each) => each !== root)) {
      const [from, to] = [place(row), place(parent[row])];
      polyline(structure === "tree" ? [from, [from[0], to[1]], to] : [from, to], path);
    }
    return path;
  }

  cutLine({ level, span, place }) {
    const { model, shownCut } = this.state;
    if (shownCut === model.given) {
      const over = (row) => span(row).map((x) => [x, place(row)[1] - LOWEST / 2]);
      return polyline(model.members(shownCut).flatMap(over));
    }
    // In a merge tree the cut passes between the last merge that is done and the next.
    const heightOf = (cut) => level(model.heights[model.birth.indexOf(model.steps[cut])]);
    const next = model.structure === "tree" ? Math.max(0, shownCut - 1) : shownCut;
    const y = (heightOf(shownCut) + heightOf(next)) / 2;
    return segment(0, y, this.box[0], y);
  }

  drawTree(context) {
    const { state, scene } = this;
    const { model, shownCut } = state;
    const rows = scene.shownFrom(model.root);
    const owner = model.lowest((row) => model.stands(row, shownCut));
    const isBelow = (row) => owner[row] !== NONE && owner[row] !== row;
    const [below, above] = [rows.filter(isBelow), rows.filter((row) => !isBelow(row))];
    stroke(context, this.branches(below, scene.place), FAINT, 1);
    stroke(context, this.branches(above, scene.place), PLAIN, 1);

    stroke(context, this.cutLine(scene), `${STRONG}90`, 1, [5, 5]);
    this.drawNodes(context, rows, scene);
    drawOwnEdges(context, state, scene.place, 0.25);
  }

  drawNodes(context, rows, { floor, span, place, radius, isWedge }) {
    const { model, shownCut, folded, showsPixels } = this.state;
    const { colors } = nodePalette(this.state);
    for (const row of rows.filter(isWedge)) {
      const corners = span(row).map((x) => [x, floor]);
      const wedge = polyline([place(row), ...corners, place(row)]);
      // With some gray in it, even the darkest color shows.
      fill(context, wedge, css(mix(colors[row], NO_VALUE, 0.35)));
      if (folded.has(row)) stroke(context, wedge, STRONG, 1);
    }
    for (const row of rows) {
      const isInCut = !showsPixels && model.stands(row, shownCut);
      dot(context, place(row), radius(row) + 0.8, isInCut ? STRONG : PLAIN);
      dot(context, place(row), radius(row), css(colors[row]));
    }
  }

  drawFocus(context) {
    const { model, chosen, current, pointed } = this.state;
    const { place, radius, shownFrom } = this.scene;
    for (const [rows, main, color] of [
      [[pointed], pointed, WHITE],
      [chosen, current, ACCENT],
    ]) {
      if (main === NONE) continue;
      stroke(
        context,
        this.branches(
          rows.flatMap((row) => shownFrom(row).slice(1)),
          place,
        ),
        css(color, 0.55),
        1,
      );
      stroke(context, this.branches(model.path(main), place), css(color), 1.5);
      for (const row of rows)
        rimmed(context, circle(place(row), radius(row) + 3.5), css(color), row === main ? 2 : 1);
    }
  }
}
