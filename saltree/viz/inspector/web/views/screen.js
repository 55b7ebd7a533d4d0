import { BESIDE, onScreen } from "../base/raster.js";

/**
 * The picture's rasters at the pixels of the screen. Drawing works on these, so that lines stay
 * thin at any zoom, and the time does not depend on the number of regions.
 */
export class Screen {
  #samples = new WeakMap();
  #cracks = new WeakMap();

  constructor(shape, frame, width, height) {
    Object.assign(this, { shape, frame, width, height });
    this.hair = Math.max(1, Math.round(devicePixelRatio));
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  sample(raster) {
    if (!this.#samples.has(raster))
      this.#samples.set(raster, onScreen(raster, this.shape, this.frame, this));
    return this.#samples.get(raster);
  }

  /** Where a raster changes: a flat list of the pixel, and its neighbor to the left or above. */
  cracks(raster) {
    if (!this.#cracks.has(raster)) {
      const [values, width, found] = [this.sample(raster), this.width, []];
      for (let start = width; start < values.length; start += width) {
        for (let at = start + 1; at < start + width; at++) {
          if (values[at] !== values[at - 1]) found.push(at, at - 1);
          if (values[at] !== values[at - width]) found.push(at, at - width);
        }
      }
      this.#cracks.set(raster, Int32Array.from(found));
    }
    return this.#cracks.get(raster);
  }

  /** The cracks between values of different groups. What is beside the picture is in group -1. */
  borders(raster, groups) {
    const [values, cracks, found] = [this.sample(raster), this.cracks(raster), []];
    const table = new Int32Array(groups.length + 1).fill(-1);
    table.set(groups, -BESIDE);
    for (let k = 0; k < cracks.length; k += 2) {
      const isBorder = table[values[cracks[k]] - BESIDE] !== table[values[cracks[k + 1]] - BESIDE];
      if (isBorder) found.push(cracks[k], cracks[k + 1]);
    }
    return Int32Array.from(found);
  }

  clear() {
    this.pixels.fill(0);
  }

  /** Give each pixel the packed color of its value in a raster. */
  fill(raster, colors) {
    const [values, pixels, table] = [
      this.sample(raster),
      this.pixels,
      new Uint32Array(colors.length + 1),
    ];
    table.set(colors, -BESIDE);
    for (let at = 0; at < values.length; at++) pixels[at] = table[values[at] - BESIDE];
  }

  /** Draw cracks in the packed color that `colorOf` gives for their two values, unless it is 0. */
  trace(raster, colorOf, thickness = 1, cracks = this.cracks(raster)) {
    const values = this.sample(raster);
    const { width, height, pixels } = this;
    const size = Math.max(1, Math.floor(thickness * this.hair));
    for (let k = 0; k < cracks.length; k += 2) {
      const color = colorOf(values[cracks[k]], values[cracks[k + 1]]);
      if (!color) continue;
      const left = (cracks[k] % width) - (size >> 1);
      const top = Math.floor(cracks[k] / width) - (size >> 1);
      for (let y = Math.max(top, 0); y < Math.min(top + size, height); y++) {
        for (let x = Math.max(left, 0); x < Math.min(left + size, width); x++)
          pixels[y * width + x] = color;
      }
    }
  }
}

export function packed([red, green, blue], alpha = 1) {
  return (red | (green << 8) | (blue << 16) | (Math.round(255 * alpha) << 24)) >>> 0;
}
