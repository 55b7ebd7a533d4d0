import { currentSum, factorsOf, isRegion } from "./explanation.js";

/** The page's rows as CSV. */

const NOT_FINITE = { nan: NaN, inf: Infinity, "-inf": -Infinity };

/** As in saltree's other tables, text is quoted, and an apostrophe keeps a formula from running. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${/^\s*[=+\-@]/.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function csv(rows) {
  // The byte order mark tells spreadsheets that this is UTF-8.
  return new Blob(["\ufeff", ...rows.map((row) => `${row.map(cell).join()}\r\n`)], {
    type: "text/csv",
  });
}

export function nodesCsv({ model, chosen, shownCut }) {
  const { columns, ids } = model;
  const valueOf = (column, row) =>
    "range" in column ? (NOT_FINITE[column.values[row]] ?? column.values[row]) : column.values[row];
  const rows = chosen.length ? chosen : model.members(shownCut).sort((a, b) => a - b);
  return csv([
    ["node", ...columns.map(({ name }) => (name === "node" ? "node (attribute)" : name))],
    ...rows.map((row) => [ids[row], ...columns.map((column) => valueOf(column, row))]),
  ]);
}

/** The lines with every fold opened, so that the contributions add up to the total once. */
export function termsCsv(state) {
  const { model } = state;
  const { total, lines } = currentSum(state);
  const columns = [...factorsOf(model), ["score", model.explanation.scores]];
  const blank = Array(columns.length + 2).fill(null);
  const flattened = (group) => (line) => {
    const [amount, subject, more] = line;
    if (isRegion(line))
      return [
        [
          group,
          model.ids[subject],
          ...columns.map(([, { values }]) => values[subject]),
          more,
          amount,
        ],
      ];
    return more.length
      ? more.flatMap(flattened(subject))
      : [[subject === "the rest" ? group : subject, ...blank, amount]];
  };
  const titles = ["term", "node", ...columns.map(([name]) => name), "weight", "contribution"];
  return csv([titles, ...lines.flatMap(flattened("region")), ["total", ...blank, total]]);
}
