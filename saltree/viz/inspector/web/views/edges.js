import { circle, fill, polyline, stroke } from "./shapes.js";

/** Drawing adjacency, and the user's own edges. Nodes that are no regions follow the root's row. */

const ADJACENCY = "#7dffb0";

export function drawAdjacency(context, { model, shownCut }, place) {
  const byWeight = [0, 1, 2, 3].map(() => new Path2D());
  for (const [a, b, weight] of model.adjacent(shownCut)) {
    polyline([place(a), place(b)], byWeight[Math.max(0, Math.min(3, Math.round(3 * weight)))]);
  }
  byWeight.forEach((path, k) =>
    stroke(context, path, k ? ADJACENCY : `${ADJACENCY}80`, 0.8 + 0.7 * k),
  );
  for (const row of model.members(shownCut)) fill(context, circle(place(row), 2.5), ADJACENCY);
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
    stroke(context, rings, color, 2);
    stroke(context, lines, color, 1.5, [6, 4]);
  }
}
