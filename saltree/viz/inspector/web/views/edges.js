import { RIM, circle, fill, polyline, stroke } from "./shapes.js";

/** Drawing adjacency, and the user's own edges. Nodes that are no regions follow the root's row. */

export const ADJACENCY = "#7dffb0";
/** The widths of the lines, for weights from 0 to 1. */
export const WEIGHT_WIDTHS = [1, 1.8, 2.7, 3.8];

export function drawAdjacency(context, { model, shownCut }, place) {
  const byWeight = WEIGHT_WIDTHS.map(() => new Path2D());
  for (const [a, b, weight] of model.adjacent(shownCut)) {
    polyline([place(a), place(b)], byWeight[Math.max(0, Math.min(3, Math.round(3 * weight)))]);
  }
  const dots = new Path2D();
  for (const row of model.members(shownCut)) circle(place(row), 2.5, dots);
  // All dark rims lie under all lines, which then show on any color.
  byWeight.forEach((path, k) => stroke(context, path, RIM, WEIGHT_WIDTHS[k] + 2));
  stroke(context, dots, RIM, 2);
  byWeight.forEach((path, k) => stroke(context, path, ADJACENCY, WEIGHT_WIDTHS[k]));
  fill(context, dots, ADJACENCY);
}

export function shownKinds({ model, kind }) {
  return model.kinds.filter((_, k) => kind === "all" || kind === String(k));
}

/** Dash each edge whose ends both have a place, and ring a region whose edge leads to no other. */
export function drawOwnEdges(context, state, place, arch) {
  for (const { color, edges } of shownKinds(state)) {
    const [lines, rings] = [new Path2D(), new Path2D()];
    for (const edge of edges) {
      const ends = [...new Set(edge.slice(0, 2))]
        .filter((row) => row <= state.model.root)
        .map(place);
      if (!ends.length || !ends.every(Boolean)) continue;
      const [[x, y], [toX, toY]] = [ends[0], ends.at(-1)];
      if (ends.length === 1) circle([x, y], 7, rings);
      else {
        lines.moveTo(x, y);
        lines.quadraticCurveTo(
          (x + toX) / 2,
          (y + toY) / 2 - Math.min(150, arch * Math.abs(toX - x)),
          toX,
          toY,
        );
      }
    }
    stroke(context, rings, RIM, 4);
    stroke(context, lines, RIM, 3.5, [6, 4]);
    stroke(context, rings, color, 2);
    stroke(context, lines, color, 1.5, [6, 4]);
  }
}
