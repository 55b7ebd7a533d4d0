import { element, entry, refill } from "../base/dom.js";
import { counted, format, valueAt } from "../base/format.js";
import { NONE } from "../base/model.js";

/** The chosen nodes, the attributes and edges of the current one, and the user's other nodes. */

const [LONGEST_INLINE, MOST_BUTTONS] = [4, 16];

const listed = (attributes) =>
  attributes.map(([name, value]) => `${name} ${format(value)}`).join(" · ");

function attributeEntry({ name, length, columns }, row, opened) {
  if (length <= LONGEST_INLINE)
    return entry(name, columns.map((column) => valueAt(column, row)).join(", "));
  const size =
    columns.length < length ? `first ${columns.length} of ${length} values` : `${length} values`;
  const summary = element("summary", {}, ...entry(name, size).children);
  const values = element(
    "dl",
    {},
    ...columns.map((column, k) => entry(`[${k}]`, valueAt(column, row))),
  );
  const ontoggle = ({ target }) => opened[target.open ? "add" : "delete"](name);
  return element("details", { open: opened.has(name), ontoggle }, summary, values);
}

function edgeEntries({ kinds, others, ids }, isListed) {
  const nameOf = (end) => ids[end] ?? others[end - ids.length][0];
  return kinds.flatMap(({ name, color, edges }) =>
    edges
      .filter(([a, b]) => isListed(a, b))
      .map(([a, b, attributes]) => {
        const line = entry(`${name}: ${nameOf(a)} – ${nameOf(b)}`, listed(attributes));
        line.firstChild.style.color = color;
        return line;
      }),
  );
}

function choiceButtons(state) {
  const { model, chosen, current } = state;
  const button = (row) => {
    const onclick = () => state.choose([...chosen.filter((each) => each !== row), row]);
    return element("button", { onclick, ariaPressed: String(row === current) }, model.ids[row]);
  };
  const more = chosen.length > MOST_BUTTONS ? [element("span", { className: "quiet" }, "…")] : [];
  return chosen.length > 1 || state.isKept
    ? [...more, ...chosen.slice(-MOST_BUTTONS).map(button)]
    : [];
}

export function setUpDetails(find, state) {
  const opened = new Set();
  state.watch(["chosen", "isKept"], () => {
    const { model, chosen, current } = state;
    find("node").hidden = current === NONE;
    if (current === NONE) return;
    const known = model.attributes.filter(({ columns }) =>
      columns.some(({ values }) => values[current] !== null),
    );
    const among = chosen.length > 1 ? `, one of ${counted(chosen.length, "chosen node")}` : "";
    find("chosen").textContent = `Node ${model.ids[current]}${among}`;
    refill(find("choice"), choiceButtons(state));
    refill(
      find("attributes"),
      known.map((attribute) => attributeEntry(attribute, current, opened)),
    );
    find("own-edges").replaceChildren(
      ...edgeEntries(model, (a, b) => a === current || b === current),
    );
  });
  state.watch([], () => {
    const { model } = state;
    find("others").hidden = !model.others.length;
    find("other-nodes").replaceChildren(
      ...model.others.map(([name, attributes]) => entry(name, listed(attributes))),
    );
    // No region can be chosen to show these.
    find("other-edges").replaceChildren(
      ...edgeEntries(model, (a, b) => a > model.root && b > model.root),
    );
  });
}
