import { element, enable, onButton } from "../base/dom.js";
import { nodesCsv, termsCsv } from "./csv.js";
import { currentSum } from "./explanation.js";
import { maskPng } from "./png.js";

/** What can be taken out of the page. */

function maskFile({ model, chosen, selection, maskIsSelection }) {
  if (maskIsSelection) return maskPng(selection, model.shape, Boolean);
  const isIn = model.covers(chosen);
  return maskPng(model.atoms, model.shape, (atom) => isIn[atom]);
}

/** A view's canvases as one PNG, cut to a frame within its box. */
function viewFile(view, { left, top, width, height }) {
  view.state.flush();
  const [right, bottom] = [
    Math.min(left + width, view.box[0]),
    Math.min(top + height, view.box[1]),
  ];
  const [x, y, toX, toY] = [Math.max(left, 0), Math.max(top, 0), right, bottom].map((at) =>
    Math.round(at * devicePixelRatio),
  );
  const canvas = new OffscreenCanvas(Math.max(1, toX - x), Math.max(1, toY - y));
  const context = canvas.getContext("2d");
  context.fillStyle = getComputedStyle(view.element.parentElement).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const layer of view.canvases) context.drawImage(layer, -x, -y);
  return canvas.convertToBlob();
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function setUpDownloads(find, state, picture, tree) {
  const files = {
    mask: () => maskFile(state),
    picture: () => viewFile(picture, picture.camera.frame),
    tree: () => viewFile(tree, { left: 0, top: 0, width: Infinity, height: Infinity }),
    nodes: () => nodesCsv(state),
    terms: () => termsCsv(state),
  };
  onButton(find("downloads"), async (kind) => {
    const blob = await files[kind]();
    const stem = state.model.title
      .replace(/\.\w+$/, "")
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60);
    save(blob, `${stem || "saltree"}-${kind}.${blob.type.split("/")[1]}`);
  });
  const button = (kind) => find("downloads").querySelector(`[value=${kind}]`);
  state.watch(["view", "chosen", "pixel", "marks", "selection", "answered"], () => {
    enable(button("mask"), state.hasMask);
    enable(button("terms"), Boolean(currentSum(state)));
  });
}
