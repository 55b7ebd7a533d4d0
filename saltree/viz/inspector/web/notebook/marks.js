import { enable, onButton, showPressed } from "../base/dom.js";
import { circle, polyline, rimmed, segment } from "../views/shapes.js";

/** The clicks, strokes and box from which Python selects an object. */

const MARK_COLORS = { inside: "#5ee68a", outside: "#ff6b6b", box: "#ffffff" };

export function addMark(state, mark) {
  if (mark.tool === "box" && mark.pixels.length < 2) return;
  state.set({ marks: [...state.marks, mark] });
}

function shapeOf(tool, points) {
  const [[x, y], [toX, toY]] = [points[0], points.at(-1)];
  if (tool === "box") return new Path2D(`M ${x} ${y} H ${toX} V ${toY} H ${x} Z`);
  if (points.length > 1) return polyline(points);
  // A ring and a cross differ even for those who confuse green and red.
  if (tool === "inside") return circle([x, y], 3.5);
  return segment(x - 4, y - 4, x + 4, y + 4, segment(x - 4, y + 4, x + 4, y - 4));
}

export function drawMarks(context, marks, place) {
  const box = marks.findLast(({ tool }) => tool === "box");
  for (const { tool, pixels } of marks.filter((mark) => mark.tool !== "box" || mark === box)) {
    rimmed(context, shapeOf(tool, pixels.map(place)), MARK_COLORS[tool], tool === "box" ? 1.5 : 3);
  }
}

export function setUpMarking(find, state, picture) {
  find("marking").hidden = false;
  onButton(find("tools"), (tool) =>
    state.set(tool === "choose" ? { tool } : { tool, view: "selection" }),
  );
  onButton(find("undo"), () => state.set({ marks: state.marks.slice(0, -1) }));
  onButton(find("clear"), () => state.set({ marks: [] }));
  state.watch(["view"], () => {
    if (state.view !== "selection") state.set({ tool: "choose" });
    else if (state.tool === "choose") state.set({ tool: "inside" });
  });
  state.watch(["tool"], () => {
    showPressed(find("tools"), state.tool);
    picture.cancel();
    picture.invalidate();
  });
  state.watch(["marks"], () =>
    ["undo", "clear"].forEach((id) => enable(find(id), state.marks.length > 0)),
  );
}
