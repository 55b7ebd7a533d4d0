/** Images whose cells tile the input as those of saltree's Grid do. */

/** The value that stands for the screen's pixels beside the picture. */
export const BESIDE = -1;

export function cellOf(pixel, side, cells) {
  return Math.ceil(((pixel + 1) * cells) / side) - 1;
}

export function rasterAt(raster, [height, width], [row, column]) {
  return raster.values[
    cellOf(row, height, raster.height) * raster.width + cellOf(column, width, raster.width)
  ];
}

/** The input pixel in the middle of the cell that holds this one. */
export function middleOfCell(raster, shape, pixel) {
  return [raster.height, raster.width].map((cells, axis) => {
    const cell = cellOf(pixel[axis], shape[axis], cells);
    const edge = (k) => Math.floor((k * shape[axis]) / cells);
    return Math.floor((edge(cell) + edge(cell + 1)) / 2);
  });
}

/** The raster's value at each pixel of a canvas, on which the input covers `frame`. */
export function onScreen(raster, shape, frame, { width, height }) {
  const cellsAlong = (count, start, length, side, cells) =>
    Int32Array.from({ length: count }, (_, k) => {
      const pixel = Math.floor(((k + 0.5 - start) / length) * side);
      return pixel < 0 || pixel >= side ? BESIDE : cellOf(pixel, side, cells);
    });
  const rows = cellsAlong(height, frame.top, frame.height, shape[0], raster.height);
  const columns = cellsAlong(width, frame.left, frame.width, shape[1], raster.width);
  const screen = new Int32Array(width * height).fill(BESIDE);
  const { values } = raster;
  for (let y = 0, at = 0; y < height; y++, at += width) {
    if (rows[y] === BESIDE) continue;
    if (rows[y] === rows[y - 1]) screen.copyWithin(at, at - width, at);
    else {
      const start = rows[y] * raster.width;
      for (let x = 0; x < width; x++)
        if (columns[x] !== BESIDE) screen[at + x] = values[start + columns[x]];
    }
  }
  return screen;
}
