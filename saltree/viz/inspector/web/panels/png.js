import { cellOf } from "../base/raster.js";

/** Writing a gray PNG. A canvas could give only RGBA, and only up to some size. */

function crc(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}

const bigEndian = (number) => Uint8Array.of(number >>> 24, number >>> 16, number >>> 8, number);

function chunk(name, data) {
  const body = new Uint8Array(4 + data.length);
  body.set(new TextEncoder().encode(name));
  body.set(data, 4);
  return new Blob([bigEndian(data.length), body, bigEndian(crc(body))]);
}

/** A PNG of the input's shape, which is white where a raster's value passes a test. */
export async function maskPng(raster, [height, width], test) {
  const columns = Int32Array.from({ length: width }, (_, column) =>
    cellOf(column, width, raster.width),
  );
  const lines = Array.from({ length: raster.height }, (_, y) => {
    const line = new Uint8Array(1 + width); // its first byte says that it is not filtered
    columns.forEach(
      (x, column) => (line[1 + column] = test(raster.values[y * raster.width + x]) ? 255 : 0),
    );
    return line;
  });
  const all = new Blob(
    Array.from({ length: height }, (_, row) => lines[cellOf(row, height, raster.height)]),
  );
  const deflated = await new Response(
    all.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const header = [...bigEndian(width), ...bigEndian(height), 8, 0, 0, 0, 0];
  const signature = Uint8Array.of(137, 80, 78, 71, 13, 10, 26, 10);
  const chunks = [
    chunk("IHDR", header),
    chunk("IDAT", new Uint8Array(deflated)),
    chunk("IEND", []),
  ];
  return new Blob([signature, ...chunks], { type: "image/png" });
}
