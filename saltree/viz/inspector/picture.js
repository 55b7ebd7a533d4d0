/** The photo, with the regions of the cut over it. */
class PictureView extends View {
  constructor(element, model, photo) {
    super(element, model);
    this.photo = photo;
    this.tint = new OffscreenCanvas(model.width, model.height);
    this.shapes = new Map();
  }

  /** Where the picture lies in the box. */
  get frame() {
    const { clientWidth, clientHeight } = this.element;
    const { width, height } = this.model;
    const scale = Math.min((clientWidth - 20) / width, (clientHeight - 20) / height);
    return { scale, left: (clientWidth - scale * width) / 2, top: (clientHeight - scale * height) / 2 };
  }

  /** Like View.begin, but in the picture's pixels. */
  begin(canvas) {
    const context = super.begin(canvas);
    const { scale, left, top } = this.frame;
    context.translate(left, top);
    context.scale(scale, scale);
    return context;
  }

  rowAt(x, y) {
    const { scale, left, top } = this.frame;
    const [column, row] = [Math.floor((x - left) / scale), Math.floor((y - top) / scale)];
    const inside = column >= 0 && column < this.model.width;
    return (inside ? this.labels?.[row * this.model.width + column] : NONE) ?? NONE;
  }

  /** The pixel sides at which labels change, joined into straight runs. */
  outline(labels) {
    const { width, height } = this.model;
    const path = new Path2D();
    const tops = new Int32Array(width + 1).fill(NONE);
    const at = (x, y) => (x < 0 || y < 0 || x >= width || y >= height ? NONE : labels[y * width + x]);
    for (let y = 0; y <= height; y++) {
      let left = NONE;
      for (let x = 0; x <= width; x++) {
        const label = at(x, y);
        if (label !== at(x, y - 1)) {
          if (left === NONE) left = x;
        } else if (left !== NONE) {
          path.moveTo(left, y);
          path.lineTo(x, y);
          left = NONE;
        }
        if (label !== at(x - 1, y)) {
          if (tops[x] === NONE) tops[x] = y;
        } else if (tops[x] !== NONE) {
          path.moveTo(x, tops[x]);
          path.lineTo(x, y);
          tops[x] = NONE;
        }
      }
    }
    return path;
  }

  drawCut({ step, palette, opacity, outlines, adjacency, kinds }) {
    const { width, height } = this.model;
    const context = this.begin(this.base);
    const hair = 1 / this.frame.scale;
    this.labels = this.model.labels(step);
    const tint = new ImageData(width, height);
    const pixels = new Uint32Array(tint.data.buffer);
    const pack = (red, green, blue, alpha) => red | (green << 8) | (blue << 16) | (alpha << 24);
    const packed = palette.colors.map((color) => pack(...color, 255 * opacity));
    const [outside, line] = [pack(0, 0, 0, 210), pack(255, 255, 255, 110)];
    // Many outlines are slow as a path, so then they are drawn into the pixels.
    const isCrowded = this.model.members(step).length > 300;
    for (let pixel = 0, { labels } = this; pixel < labels.length; pixel++) {
      const row = labels[pixel];
      const onEdge = (pixel % width && row !== labels[pixel - 1]) || (pixel >= width && row !== labels[pixel - width]);
      pixels[pixel] = outlines && isCrowded && onEdge ? line : row === NONE ? outside : packed[row];
    }
    this.tint.getContext("2d").putImageData(tint, 0, 0);
    context.drawImage(this.photo, 0, 0);
    context.drawImage(this.tint, 0, 0);
    context.lineCap = "butt";
    if (outlines && !isCrowded) stroke(context, this.outline(this.labels), "#ffffff70", hair);
    if (adjacency) this.drawEdges(context, step, hair);
    const inCut = (row) => this.model.stands(row, step) && this.place(row);
    drawOwnEdges(context, this.model, kinds, inCut, { unit: hair, arch: 0 });
  }

  place(row) {
    const { position, width, height } = this.model;
    return [position[row][0] * width, position[row][1] * height];
  }

  drawEdges(context, step, hair) {
    const byWeight = [0, 1, 2, 3].map(() => new Path2D());
    for (const [a, b, weight] of this.model.adjacent(step)) {
      const path = byWeight[Math.max(0, Math.min(3, Math.round(3 * weight)))];
      path.moveTo(...this.place(a));
      path.lineTo(...this.place(b));
    }
    byWeight.forEach((path, k) => stroke(context, path, k ? "#7dffb0" : "#7dffb080", (k + 0.8) * hair));
    for (const row of this.model.members(step)) disc(context, ...this.place(row), 2.5 * hair, "#7dffb0");
  }

  /** The outline and the wash of one region. The latest two are kept. */
  shape(row) {
    if (!this.shapes.has(row)) {
      const { width, height, birth } = this.model;
      const labels = this.model.labels(birth[row]);
      const wash = new ImageData(width, height);
      const pixels = new Uint32Array(wash.data.buffer);
      for (let pixel = 0; pixel < labels.length; pixel++) {
        if (labels[pixel] === row) pixels[pixel] = 0xffffffff;
        else labels[pixel] = NONE;
      }
      const canvas = new OffscreenCanvas(width, height);
      canvas.getContext("2d").putImageData(wash, 0, 0);
      this.shapes.set(row, { path: this.outline(labels), canvas });
    }
    return this.shapes.get(row);
  }

  drawFocus({ chosen, pointed }) {
    const context = this.begin(this.top);
    const hair = 1 / this.frame.scale;
    for (const row of this.shapes.keys()) if (row !== chosen && row !== pointed) this.shapes.delete(row);
    for (const [row, color, wash] of [[chosen, ACCENT, 0], [pointed, POINTER, 0.3]]) {
      if (row === NONE) continue;
      const { path, canvas } = this.shape(row);
      context.globalAlpha = wash;
      context.drawImage(canvas, 0, 0);
      context.globalAlpha = 1;
      stroke(context, path, "#101318", 4.5 * hair);
      stroke(context, path, color, 2.5 * hair);
    }
  }
}
