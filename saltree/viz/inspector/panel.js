const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function format(value) {
  if (Array.isArray(value)) return value.map(format).join(", ");
  if (typeof value !== "number") return String(value ?? "");
  if (Number.isInteger(value)) return String(value);
  const size = Math.abs(value);
  if (size < 1e-3) return value.toExponential(1);
  return size < 100 ? value.toPrecision(3) : value.toFixed(1);
}

const entry = (name, value) => element("div", element("dt", name), element("dd", format(value)));

function showAttributes(model, row) {
  const known = row === NONE ? [] : [...model.attributes].filter(([, values]) => values[row] !== null);
  byId("chosen").textContent = row === NONE ? "Click a region or a node" : `Node ${model.ids[row]}`;
  byId("attributes").replaceChildren(...known.map(([name, values]) => entry(name, values[row])));
}

function showExplanation(model, row) {
  const { problem, scores, nodes } = model.explanation;
  const table = byId("explanation");
  table.replaceChildren();
  if (problem || row === NONE) {
    byId("why").textContent = problem ? `No explanation: ${problem}` : "Explanation";
    return;
  }
  const [elsewhere, offset, runs] = nodes[row];
  const weights = runs.flatMap(([weight, count]) => Array(count).fill(weight));
  const value = (name, of) => model.attributes.get(name)[of];
  const factors = model.explanation.factors.filter((name) => typeof model.attributes.get(name)?.[row] === "number");
  const path = model.path(row);
  const parts = path.map((of, k) => weights[k] * value(scores, of));
  const largest = Math.max(...parts.map(Math.abs), 1e-9);
  const line = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, format(cell))));

  byId("why").textContent = `Why its saliency is ${format(value("saliency", row))}`;
  const titles = factors.map((name) => name.slice(scores.length + 1));
  table.append(line("th", ["path to the root", ...titles, scores, "weight", "contribution"]));
  path.forEach((of, k) => {
    const cells = [...factors, scores].map((name) => value(name, of));
    const tr = line("td", [model.ids[of], ...cells, weights[k], parts[k]]);
    const bar = `${(100 * Math.abs(parts[k])) / largest}%`;
    tr.lastChild.style.background = `linear-gradient(to right, ${ACCENT}50 ${bar}, transparent ${bar})`;
    tr.dataset.row = of;
    table.append(tr);
  });
  const gap = Array(factors.length + 2).fill("");
  if (elsewhere) table.append(line("td", ["other regions", ...gap, elsewhere]));
  table.append(line("td", ["shift to 0–1", ...gap, offset]));
}
