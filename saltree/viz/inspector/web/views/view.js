import { NONE } from "../base/model.js";
import { Camera } from "./camera.js";
import { followGestures } from "./gestures.js";

/** A window that moves to another screen changes its density. A closed widget's view may go. */
function followDensity(reference) {
  const changed = () => {
    reference.deref()?.invalidate();
    followDensity(reference);
  };
  const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  density.addEventListener("change", changed, { once: true });
}

/**
 * A box of stacked canvases that can be zoomed, and pointed into. A subclass gives `measure`,
 * `rowAt`, `read` and `focusPoint`. Its `layers` are, for each canvas, the fields that it shows
 * and its drawing.
 */
export class View {
  /** Where the pointer rests, in the box. */
  pointer = null;

  /** What turns gestures into marks, in a widget. */
  pen = null;

  /** `zoom` names the field of the state that holds the camera's. */
  constructor(element, state, zoom) {
    Object.assign(this, { element, state });
    this.canvases = [...element.querySelectorAll("canvas")];
    this.readout = element.querySelector(".readout");
    this.camera = new Camera(() => this.measure(), state, zoom);
    this.drawings = this.layers().map(([names, draw], k) => {
      const drawing = () =>
        element.clientWidth &&
        element.clientHeight &&
        draw.call(this, this.begin(this.canvases[k]));
      state.paint(names, drawing);
      return drawing;
    });
    // What lies under a resting pointer changes with the cut.
    state.watch(
      ["view", "cut", "color", "layer", "folded", "depth"],
      () => this.pointer && this.hover(this.pointer),
    );
    state.watch([zoom], () => this.invalidate());
    followGestures(this);
    new ResizeObserver(() => this.invalidate()).observe(element);
    followDensity(new WeakRef(this));
  }

  get box() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  get canvasSize() {
    return this.box.map((side) => Math.round(side * devicePixelRatio));
  }

  invalidate() {
    this.element.classList.toggle("captive", this.camera.zoom > 1 || this.state.tool !== "choose");
    for (const drawing of this.drawings) this.state.redraw(drawing);
    if (this.pointer) this.hover(this.pointer);
  }

  /** Clear a canvas, and return its context in CSS pixels. */
  begin(canvas) {
    const [width, height] = this.canvasSize;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
  }

  /** Zoom "in" or "out", or "fit" the whole. What the user works on stays in its place. */
  zoom(how) {
    const point = this.focusPoint();
    const isInView = point?.every((at, axis) => at >= 0 && at <= this.box[axis]);
    this.camera.move({ in: 1.6, out: 1 / 1.6, fit: 0 }[how], [0, 0], isInView ? point : null);
  }

  hover(point) {
    this.pointer = point;
    const row = point ? this.rowAt(point) : NONE;
    const parts = point
      ? [row === NONE ? "" : `node ${this.state.model.ids[row]}`, ...this.read(point, row)]
      : [];
    this.readout.textContent = parts.filter(Boolean).join(" · ");
    // The readout keeps out of the pointer's way.
    this.readout.style.inset = point && point[1] < 48 ? "auto auto 8px 8px" : "";
    this.state.set({ pointed: row });
  }

  click(point, adds) {
    if (adds) this.state.toggle(this.rowAt(point));
    else this.state.choose([this.rowAt(point)]);
  }
}
