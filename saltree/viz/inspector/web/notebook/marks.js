import { circle, polyline, rimmed, segment } from "../views/shapes.js";

/** Marks, in the form that saltree.select takes: a point or a line with a label, or a box. */

const [INSIDE, OUTSIDE, BOX] = ["#5ee68a", "#ff6b6b", "#ffffff"];
const HIT_WIDTH = 20;

export function markOf(tool, pixels) {
  if (tool !== "box") {
    const label = tool === "inside";
    return pixels.length > 1 ? { line: pixels, label } : { point: pixels[0], label };
  }
  const [rows, columns] = [0, 1].map((axis) => [pixels[0][axis], pixels.at(-1)[axis]]);
  const [top, left] = [Math.min(...rows), Math.min(...columns)];
  return { box: [top, left, Math.max(...rows) + 1, Math.max(...columns) + 1] };
}

function shapeOf({ point, line, box, label }, place) {
  if (line) return polyline(line.map(place));
  if (box) {
    const [[x, y], [toX, toY]] = [place(box), place([box[2] - 1, box[3] - 1])];
    return new Path2D(`M ${x} ${y} H ${toX} V ${toY} H ${x} Z`);
  }
  // A ring and a cross differ even for those who confuse green and red.
  const [x, y] = place(point);
  if (label) return circle([x, y], 3.5);
  return segment(x - 4, y - 4, x + 4, y + 4, segment(x - 4, y + 4, x + 4, y - 4));
}

/** The marks that are drawn. Only the newest box counts. */
function visible(marks) {
  const newest = marks.findLast(({ box }) => box);
  return marks.filter((mark) => mark.point || mark.line || mark === newest);
}

export function drawMarks(context, marks, place) {
  for (const mark of visible(marks)) {
    const color = mark.box ? BOX : mark.label ? INSIDE : OUTSIDE;
    rimmed(context, shapeOf(mark, place), color, mark.box ? 1.5 : 3);
  }
}

/** The newest mark whose drawing is near a point. */
export function markAt(marks, [x, y], place) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  Object.assign(context, { lineWidth: HIT_WIDTH, lineCap: "round", lineJoin: "round" });
  return visible(marks).findLast((mark) => {
    const shape = shapeOf(mark, place);
    return (
      context.isPointInStroke(shape, x, y) || (mark.point && context.isPointInPath(shape, x, y))
    );
  });
}
