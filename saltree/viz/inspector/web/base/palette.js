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

function ofCategories({ values }) {
  const names = [...new Set(values)].filter((name) => name !== null);
  names.sort(new Intl.Collator("en", { numeric: true }).compare);
  const known = new Map(names.map((name, k) => [name, CATEGORIES[k] ?? spreadColor(k)]));
  const keys = names.map((name) => [known.get(name), name === "" ? '""' : name]);
  if (values.includes(null)) keys.unshift([NO_VALUE, format(null)]);
  return { colors: values.map((name) => known.get(name) ?? NO_VALUE), keys };
}

/** Steps of the golden angle around the hues keep any number of colors apart. */
function spreadColor(k) {
  return [0, 2.1, 4.2].map((phase) =>
    Math.round(130 + 20 * (k % 3) + 85 * Math.cos(2.39996 * k + phase)),
  );
}

const latestPalettes = new WeakMap();

/** The colors of the nodes. Beside the map they are on its scale. */
export function nodePalette({ model, column, showsPixels }) {
  const range = (showsPixels && model.map?.range) || column.range;
  if (!latestPalettes.has(column) || latestPalettes.get(column).range !== range) {
    const palette =
      range === undefined ? ofCategories(column) : ofNumbers({ ...column, range }, model.colors);
    latestPalettes.set(column, { ...palette, range });
  }
  return latestPalettes.get(column);
}
