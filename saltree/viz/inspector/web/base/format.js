/** Values as text. */

export function format(value, extraDigits = 0) {
  if (typeof value !== "number") return value ?? "no value";
  const size = Math.abs(value);
  const digits = Math.min(17, 3 + extraDigits);
  if (Number.isInteger(value) && size < 1e15) return String(value);
  if (size < 1e-3 || size >= 1e15) return value.toExponential(digits - 1);
  return size < 10 ** digits ? value.toPrecision(digits) : value.toFixed(0);
}

/** A saliency or a part of one. All have the same decimals, so that they can be seen to add up. */
export function fixed(value) {
  return value.toFixed(4).replace(/^-(?=[0.]+$)/, "");
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function valueAt({ values, extraDigits }, row) {
  return format(values[row], extraDigits);
}
