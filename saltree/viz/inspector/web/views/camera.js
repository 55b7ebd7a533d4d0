import { WHOLE } from "../base/state.js";

/** Which part of a drawing is in view. A field of the state holds that, in the form of WHOLE. */
export class Camera {
  /**
   * `measure` gives the size of the `box`, that of the `whole` drawing in it, the `margin` between
   * them, the `mostZoom`, and whether the drawing `zoomsDown` as well as across.
   */
  constructor(measure, state, field) {
    Object.assign(this, { measure, state, field });
  }

  get zoom() {
    return this.state[this.field][0];
  }

  get frame() {
    return this.frameOf(this.state[this.field]);
  }

  /** Where the drawing lies in its box. It never leaves a gap that it could fill. */
  frameOf([zoom, ...middle]) {
    const { box, whole, margin, zoomsDown } = this.measure();
    const size = [whole[0] * zoom, whole[1] * (zoomsDown ? zoom : 1)];
    const [left, top] = size.map((side, axis) => {
      const slack = Math.max(0, (side - box[axis]) / 2 + margin);
      const shift = Math.max(-slack, Math.min(slack, (0.5 - middle[axis]) * side));
      return (box[axis] - side) / 2 + shift;
    });
    const snap = (at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const [width, height] = size.map((side) => snap(Math.max(side, 1)));
    return { left: snap(left), top: snap(top), width, height };
  }

  /** Zoom by a factor about a point of the box, and then move by [dx, dy]. */
  move(factor, shift = [0, 0], about = null) {
    const { box, mostZoom } = this.measure();
    const before = this.frame;
    const point = about ?? box.map((side) => side / 2);
    const held = [(point[0] - before.left) / before.width, (point[1] - before.top) / before.height];
    const zoom = Math.max(1, Math.min(Math.max(mostZoom, 2), this.zoom * factor));
    const { width, height } = this.frameOf([zoom, 0.5, 0.5]);
    const middle = [width, height].map(
      (side, axis) => held[axis] + (box[axis] / 2 - point[axis] - shift[axis]) / side,
    );
    this.state.set({ [this.field]: zoom > 1 ? [zoom, ...middle] : WHOLE });
  }

  /** Pan just so far that a point of the box comes into view. */
  reveal(point) {
    const { box } = this.measure();
    const shift = point.map((at, axis) => Math.max(24, Math.min(box[axis] - 24, at)) - at);
    const isInView = point.every((at, axis) => at >= 0 && at <= box[axis]);
    if (!isInView) this.move(1, shift);
  }
}
