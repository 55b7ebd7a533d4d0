/** Reading what images.py wrote. */

async function inflate(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

export async function unpack(text) {
  return (await inflate(text)).json();
}

export async function unpackRaster({ shape: [height, width], size, changes }) {
  const Values = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[size];
  const values = new Values(await (await inflate(changes)).arrayBuffer());
  for (let pixel = width; pixel < values.length; pixel++) values[pixel] ^= values[pixel - width];
  return { height, width, values };
}

/** Unpack all of data.py's data, into the fields of a Model. */
export async function unpackAll({ title, graph, photo, atoms, layers = [], truth, labels }) {
  const image = Object.assign(new Image(), { src: photo });
  await image.decode();
  const channel = async (column) => ({ ...column, levels: await unpackRaster(column.levels) });
  const layer = async (each) => ({
    ...each,
    columns: await Promise.all(each.columns.map(channel)),
  });
  return {
    ...(await unpack(graph)),
    title,
    photo: image,
    atoms: await unpackRaster(atoms),
    layers: await Promise.all(layers.map(layer)),
    labels: labels && { ...labels, pixels: await unpackRaster(labels.pixels) },
    truth: truth && { ...truth, pixels: await unpackRaster(truth.pixels) },
  };
}
