import { counted, fixed, format, valueAt } from "../base/format.js";
import { NONE } from "../base/model.js";
import {
  GRAYS,
  GROUND,
  NO_VALUE,
  WHITE,
  categoryColor,
  mix,
  nodePalette,
  ofNumbers,
} from "../base/palette.js";
import { BESIDE, rasterAt } from "../base/raster.js";
import { readProposal, traceProposals } from "./proposals.js";
import { packed } from "./screen.js";

/**
 * The views of the picture. Each has a way to `draw` over the photo. It may have a `legend` of its
 * own and `read` out a pixel. Under one that `isGray` the photo is, so that it tints no colors.
 */

const VEILED = packed(GROUND, 0.9);
const MISSED = [64, 156, 255];
const FALSE = [255, 82, 82];
export const SELECTED = [255, 214, 64];
const UNKNOWN = [90, 31, 60];

/** Outline the cut, in the packed color that `colorOf` gives for the region on one side. */
function traceCut(screen, { model, shownCut }, colorOf) {
  const owners = model.owners(shownCut);
  const known = new Uint32Array(model.rows.length + 1);
  const lineOf = (a, b) =>
    a === BESIDE || b === BESIDE ? 0 : (known[owners[a] + 1] ||= colorOf(owners[a]));
  screen.trace(model.atoms, lineOf, 0.7, screen.borders(model.atoms, owners));
}

const mapPalette = ({ map, colors }) => ofNumbers(map, colors);
const readMap = ({ model }, pixel) => `map ${fixed(model.map.values[model.atomAt(pixel)])}`;

const MAP = {
  isGray: true,
  read: readMap,
  draw(screen, { model, opacity }) {
    const isInside = (atom) => model.atomRows[0][atom] !== NONE;
    screen.fill(
      model.atoms,
      mapPalette(model).colors.map((color, atom) =>
        isInside(atom) ? packed(color, opacity) : VEILED,
      ),
    );
  },
};

const CUT = {
  isGray: true,
  read: ({ column }, _, row) => (row === NONE ? "" : `${column.name} ${valueAt(column, row)}`),
  draw(screen, state) {
    const { model, cut, opacity } = state;
    const { colors } = nodePalette(state);
    const tintOf = (row) => (row === NONE ? VEILED : packed(colors[row], opacity));
    screen.fill(model.atoms, model.owners(cut).map(tintOf));
    // A line is dark on a bright region, and light on any other.
    const line = (color = GROUND) =>
      packed(mix(color, opacity * color[1] > 120 ? GROUND : WHITE, 1 - 0.7 * opacity));
    if (state.outlines) traceCut(screen, state, (row) => line(colors[row]));
  },
};

const CONTOURS = {
  isGray: true,
  legend: ({ model, cut }) => ({
    caption: "When a boundary is merged",
    ramp: GRAYS.slice(60),
    ends: ["early", "late"],
    keys: [[SELECTED, `the cut of ${counted(model.counts[cut], "region")}`]],
  }),
  draw(screen, { model, cut, opacity }) {
    const owners = model.owners(cut);
    const shades = (color) =>
      Uint32Array.from(GRAYS, (_, k) => packed(mix(GROUND, color, 0.25 + k / 340)));
    const [fine, inCut] = [shades(WHITE), shades(SELECTED)];
    const colorOf = (a, b) =>
      (owners[a] === owners[b] ? fine : inCut)[Math.round(254 * model.contour(a, b))];
    screen.fill(model.atoms, new Uint32Array(owners.length).fill(packed([0, 0, 0], opacity)));
    screen.trace(model.atoms, (a, b) => (a === BESIDE || b === BESIDE ? 0 : colorOf(a, b)));
  },
};

const PHOTO = { isOpaque: true, draw: (screen) => screen.clear() };

const levelValue = ({ range: [low, high] }, level) => low + ((high - low) * (level - 1)) / 254;

function layerPalette(channel) {
  const values = channel.range ? GRAYS.map((_, k) => levelValue(channel, k + 1)) : [];
  return ofNumbers({ ...channel, values }, GRAYS);
}

const LAYER = {
  isOpaque: true,
  legend({ channel }) {
    const palette = layerPalette(channel);
    return {
      ...palette,
      keys: [...palette.keys, ...(channel.hasUnknown ? [[UNKNOWN, "unknown"]] : [])],
    };
  },
  read({ model, channel }, pixel) {
    const level = rasterAt(channel.levels, model.shape, pixel);
    return `${channel.name} ${level ? `≈ ${format(levelValue(channel, level), channel.extraDigits)}` : "unknown"}`;
  },
  draw(screen, state) {
    const { channel } = state;
    screen.fill(
      channel.levels,
      [UNKNOWN, ...layerPalette(channel).colors].map((color) => packed(color)),
    );
    if (state.outlines) traceCut(screen, state, () => packed(SELECTED));
  },
};

const ERRORS = {
  isGray: true,
  legend: ({ model }) => ({
    caption: "The map minus the true mask",
    ramp: [MISSED, GROUND, FALSE],
    ends: ["-1 missed", "false 1"],
    keys: [[WHITE, "true outline"], ...(model.truth.hasIgnored ? [[NO_VALUE, "ignored"]] : [])],
  }),
  read(state, pixel) {
    const truth = rasterAt(state.model.truth.pixels, state.model.shape, pixel);
    return `${readMap(state, pixel)} · ${["background", "object", "ignored"][truth]}`;
  },
  draw(screen, { model, opacity }) {
    const shade = (color, error) => packed(mix(GROUND, color, error), opacity);
    const byTruth = [
      (value) => shade(FALSE, value),
      (value) => shade(MISSED, 1 - value),
      () => packed(NO_VALUE, opacity),
    ];
    const colors = byTruth.map((colorOf) => Uint32Array.from(model.map.values, colorOf));
    const [atoms, truth] = [screen.sample(model.atoms), screen.sample(model.truth.pixels)];
    const { pixels } = screen;
    for (let at = 0; at < atoms.length; at++)
      pixels[at] = atoms[at] === BESIDE ? 0 : colors[truth[at]][atoms[at]];
    const isOutline = (a, b) => a !== BESIDE && b !== BESIDE && (a === 1 || b === 1);
    screen.trace(model.truth.pixels, (a, b) => (isOutline(a, b) ? packed(WHITE) : 0));
  },
};

const LABELS = {
  legend: ({ model }) => ({ keys: model.labels.names.map((name, k) => [categoryColor(k), name]) }),
  read: ({ model: { labels, shape } }, pixel) =>
    labels.names[rasterAt(labels.pixels, shape, pixel) - 1] ?? "no label",
  draw(screen, { model: { labels }, opacity }) {
    const tints = labels.names.map((_, k) => packed(categoryColor(k), 0.75 * opacity));
    screen.fill(labels.pixels, [0, ...tints]);
    screen.trace(labels.pixels, (a, b) => (a === BESIDE || b === BESIDE ? 0 : packed(WHITE)));
  },
};

const PROPOSALS = {
  isGray: true,
  legend: ({ model }) => ({
    caption: "Proposals and their scores",
    keys: model.proposals.map(({ score }, k) => [categoryColor(k), `${k + 1}: ${format(score)}`]),
  }),
  read: readProposal,
  draw(screen, { model, opacity }) {
    const tintOf = (_, atom) => {
      const rank = model.proposalCovers.findIndex((isIn) => isIn[atom]);
      return rank < 0 ? packed(GROUND, 0.6 * opacity) : packed(categoryColor(rank), 0.4 * opacity);
    };
    screen.fill(model.atoms, model.atomRows[0].map(tintOf));
    traceProposals(screen, model, 2, categoryColor);
  },
};

const SELECTION = {
  legend: () => ({
    caption:
      "Click or drag inside an object, or drag a box around it. The right button marks what is outside, and Space pans.",
    keys: [[SELECTED, "the selection"]],
  }),
  draw(screen, { selection, opacity }) {
    if (selection) screen.fill(selection, [packed(GROUND, 0.8 * opacity), 0]);
    else screen.clear();
  },
};

export const VIEWS = {
  map: MAP,
  cut: CUT,
  contours: CONTOURS,
  photo: PHOTO,
  layer: LAYER,
  errors: ERRORS,
  labels: LABELS,
  proposals: PROPOSALS,
  selection: SELECTION,
};
