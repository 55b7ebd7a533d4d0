import { format } from "./format.js";

/**
 * Colors, as [red, green, blue]. A palette has those of its values, and what a legend says of
 * them: a `ramp` with its two `ends`, and `keys` of [color, text].
 */

export const ACCENT = [79, 216, 255];
export const WHITE = [255, 255, 255];
export const GROUND = [16, 19, 24];
export const NO_VALUE = [104, 112, 126];
export const GRAYS = Array.from({ length: 255 }, (_, k) => [k, k, k]);

const CATEGORIES = [
  [78, 156, 240],
  [255, 167, 38],
  [102, 204, 120],
  [240, 90, 90],
  [176, 132, 245],
  [240, 224, 90],
  [245, 130, 200],
  [60, 205, 190],
  [186, 140, 100],
  [215, 222, 235],
];

export function css(color, alpha = 1) {
  return `rgb(${color.join(" ")} / ${alpha})`;
}

export function mix(from, to, share) {
  return from.map((value, k) => value + (to[k] - value) * Math.max(0, Math.min(1, share)));
}

export function ofNumbers({ values, range, extraDigits }, ramp) {
  const [low, high] = range ?? [0, 0];
  const shade = (share) => ramp[Math.round((ramp.length - 1) * Math.max(0, Math.min(1, share)))];
  const colorOf = (value) => shade(high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.6);
  const colors = values.map((value) => (typeof value === "number" ? colorOf(value) : NO_VALUE));
  const lacking = new Set(
    values.filter((value) => typeof value !== "number").map((value) => format(value)),
  );
  const keys = lacking.size ? [[NO_VALUE, [...lacking].join(", ")]] : [];
  // Arithmetic on the larger end leaves such a remainder where it should leave 0.
  const shownEnd = (end) =>
    format(Math.abs(end) < Number.EPSILON * (high / 2 - low / 2) ? 0 : end, extraDigits);
  if (high > low) return { colors, keys, ramp, ends: range.map(shownEnd) };
  return { colors, keys: range ? [[colorOf(low), format(low, extraDigits)], ...keys] : keys };
}

function ofCategories({ values }, shown) {
  const names = [...new Set(values)].filter((name) => name !== null);
  names.sort(new Intl.Collator("en", { numeric: true }).compare);
  const known = new Map(names.map((name, k) => [name, categoryColor(k)]));
  const present = new Set(shown);
  const keys = names
    .filter((name) => present.has(name))
    .map((name) => [known.get(name), name === "" ? '""' : name]);
  if (present.has(null)) keys.unshift([NO_VALUE, format(null)]);
  return { colors: values.map((name) => known.get(name) ?? NO_VALUE), keys };
}

/** After the first ten, steps of the golden angle around the hues keep any number apart. */
export function categoryColor(k) {
  const wave = (phase) => Math.round(130 + 20 * (k % 3) + 85 * Math.cos(2.39996 * k + phase));
  return CATEGORIES[k] ?? [0, 2.1, 4.2].map(wave);
}

function rangeOf(values) {
  const numbers = values.filter((value) => typeof value === "number");
  return numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : null;
}

function ofCut(model, column, cut, mapRange) {
  const shown = model.members(cut).map((row) => column.values[row]);
  if (!("range" in column)) return ofCategories(column, shown);
  return ofNumbers(
    { ...column, range: mapRange || (rangeOf(shown) ?? column.range) },
    model.colors,
  );
}

const latestPalettes = new WeakMap();

/** The colors of the nodes, on the scale of the cut that is shown, or else on that of the map. */
export function nodePalette({ model, column, showsPixels, shownCut }) {
  const mapRange = showsPixels && model.map?.range;
  const key = `${shownCut} ${mapRange}`;
  if (latestPalettes.get(column)?.key !== key)
    latestPalettes.set(column, { ...ofCut(model, column, shownCut, mapRange), key });
  return latestPalettes.get(column);
}
