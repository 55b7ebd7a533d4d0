/** The user's own edges, and the nodes that are no regions. Their rows follow the root's. */

const listed = (attributes) => attributes.map(([name, value]) => `${name} ${format(value)}`).join(" · ");

function colored(made, color) {
  made.style.color = color;
  return made;
}

function setUpAdditions(model) {
  const { kinds, others, root } = model;
  byId("own").hidden = !kinds.length;
  for (const { name, edges } of kinds) byId("kind").append(element("option", `${name} (${edges.length})`));
  byId("others").hidden = !others.length;
  for (const [name, attributes] of others) byId("other-nodes").append(entry(name, listed(attributes)));
  // No region can be chosen to show these.
  listEdges(model, byId("other-edges"), (a, b) => a > root && b > root);
}

/** Return the kinds that the menu selects, and show their key. Its first entries are none and all. */
function selectKinds({ kinds }) {
  const index = byId("kind").selectedIndex;
  const selected = index === 1 ? kinds : kinds.filter((_, k) => k === index - 2);
  byId("key").replaceChildren(...selected.slice(0, 8).map(({ name, color }) => colored(element("span", name), color)));
  return selected;
}

function listEdges({ kinds, others, ids }, list, isListed) {
  const nameOf = (end) => ids[end] ?? others[end - ids.length][0];
  list.replaceChildren();
  for (const { name, color, edges } of kinds) {
    for (const [a, b, attributes] of edges.filter(([a, b]) => isListed(a, b))) {
      const line = entry(`${name}: ${nameOf(a)} – ${nameOf(b)}`, listed(attributes));
      colored(line.firstChild, color);
      list.append(line);
    }
  }
}

/** Dash each edge whose ends both have a place, and ring a region whose edge leads to no other. */
function drawOwnEdges(context, { root }, kinds, place, { unit, arch }) {
  for (const { color, edges } of kinds) {
    const [lines, rings] = [new Path2D(), new Path2D()];
    for (const edge of edges) {
      const ends = [...new Set(edge.slice(0, 2))].filter((row) => row <= root).map(place);
      if (!ends.length || !ends.every(Boolean)) continue;
      const [[x, y], [toX, toY]] = [ends[0], ends.at(-1)];
      if (ends.length === 1) {
        rings.moveTo(x + 7 * unit, y);
        rings.arc(x, y, 7 * unit, 0, 2 * Math.PI);
      } else {
        lines.moveTo(x, y);
        lines.quadraticCurveTo((x + toX) / 2, (y + toY) / 2 - arch * Math.abs(toX - x), toX, toY);
      }
    }
    stroke(context, rings, color, 2 * unit);
    context.setLineDash([6 * unit, 4 * unit]);
    stroke(context, lines, color, 1.5 * unit);
    context.setLineDash([]);
  }
}
