import { element, refill } from "../base/dom.js";
import { fixed, format, valueAt } from "../base/format.js";
import { NONE } from "../base/model.js";

/** The table of why a pixel or node has its saliency. Its lines and their sums come from explanations.py. */

/** So that next to nothing does not fill a bar. */
const LEAST_SPAN = 0.1;

/** The total and the lines for what is chosen, if it has any. */
export function currentSum({ model, pixel, current }) {
  const { nodes, atoms } = model.explanation;
  if (!pixel) return nodes?.[current];
  const atom = model.atomAt(pixel);
  return atoms ? atoms[atom] : nodes?.[model.atomRows[0][atom]];
}

export const isRegion = ([, subject]) => typeof subject === "number";

/** The factors of the score that are single numbers, as [short name, column]. */
export function factorsOf(model) {
  const { scores, factors } = model.explanation;
  return factors
    .map((name) => [name.slice(scores.name.length + 1), model.column(name)])
    .filter(([, column]) => column);
}

/** Return a function that draws amounts as bars, all on one scale and from one zero. */
function barsFor({ total, lines }) {
  const amounts = (some) =>
    some.flatMap((line) => [line[0], ...(isRegion(line) ? [] : amounts(line[2]))]);
  const all = [0, total, ...amounts(lines)];
  const [low, span] = [Math.min(...all), Math.max(LEAST_SPAN, Math.max(...all) - Math.min(...all))];
  const width = `${Math.max(...all.map((amount) => fixed(amount).length))}ch`;
  return (amount) => {
    const bar = element("i", { className: amount < 0 ? "negative" : "" });
    bar.style.left = `${(100 * (Math.min(amount, 0) - low)) / span}%`;
    bar.style.width = `${(100 * Math.abs(amount)) / span}%`;
    const track = element("div", { className: "track" }, bar);
    const number = element("span", {}, fixed(amount));
    number.style.width = width;
    return element("td", {}, element("div", { className: "amount" }, track, number));
  };
}

function regionLine([amount, row, weight], state, amountCell) {
  const { model } = state;
  const button = element("button", { onclick: () => state.moveTo(row) }, `node ${model.ids[row]}`);
  const cells = [button, valueAt(model.explanation.scores, row), format(weight)].map((cell) =>
    element("td", {}, cell),
  );
  const body = element("tbody", {}, element("tr", {}, ...cells, amountCell(amount)));
  const factors = factorsOf(model).map(([name, column]) =>
    element("span", {}, `${name} ${valueAt(column, row)}`),
  );
  if (factors.length)
    body.append(element("tr", {}, element("td", { className: "factors", colSpan: 4 }, ...factors)));
  body.dataset.row = row;
  return [body];
}

/** A line that is no region, followed by those that it folds. */
function labeledLine([amount, label, lines], state, amountCell, opened) {
  const inner = lines.flatMap((line) =>
    (isRegion(line) ? regionLine : labeledLine)(line, state, amountCell),
  );
  const kind = label.replace(/^\d+ /, "");
  const name = inner.length ? element("button", {}, label) : label;
  if (inner.length) {
    const show = () => {
      name.ariaExpanded = String(opened.has(kind));
      for (const body of inner)
        Object.assign(body, { className: "inner", hidden: !opened.has(kind) });
    };
    name.onclick = () => (opened.delete(kind) || opened.add(kind), show());
    show();
  }
  return [
    element(
      "tbody",
      {},
      element("tr", {}, element("td", { colSpan: 3 }, name), amountCell(amount)),
    ),
    ...inner,
  ];
}

function tableOf(sum, state, opened) {
  const amountCell = barsFor(sum);
  const titles = ["term", "score", "weight", "contribution"].map((title) =>
    element("th", { scope: "col" }, title),
  );
  return [
    element("thead", {}, element("tr", {}, ...titles)),
    ...sum.lines.flatMap((line) =>
      (isRegion(line) ? regionLine : labeledLine)(line, state, amountCell, opened),
    ),
    element(
      "tfoot",
      {},
      element("tr", {}, element("td", { colSpan: 3 }, "total"), amountCell(sum.total)),
    ),
  ];
}

function headingOf({ model, pixel, current }, sum) {
  const { problem, scores } = model.explanation;
  if (problem) return ["No explanation", `${problem[0].toUpperCase()}${problem.slice(1)}.`];
  if (!sum) return ["Explanation", "Click the picture or the tree. Shift adds to the choice."];
  const note = `The score is ${scores.name}.`;
  if (pixel)
    return [
      `Why the map is ${fixed(sum.total)}`,
      `At row ${pixel[0]}, column ${pixel[1]}. ${note}`,
    ];
  return [
    `Why node ${model.ids[current]} has ${fixed(sum.total)}`,
    `The region's own saliency. ${note}`,
  ];
}

export function setUpExplanation(find, state) {
  const table = find("explanation");
  const opened = new Set();
  table.addEventListener("pointerover", ({ target }) =>
    state.set({ pointed: Number(target.closest("tbody")?.dataset.row ?? NONE) }),
  );
  table.addEventListener("pointerleave", () => state.set({ pointed: NONE }));
  state.watch(["chosen", "pixel"], () => {
    const sum = currentSum(state);
    [find("why").textContent, find("where").textContent] = headingOf(state, sum);
    refill(table, sum ? tableOf(sum, state, opened) : []);
  });
}
