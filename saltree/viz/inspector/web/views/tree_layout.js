/** Where the nodes lie along the tree's width, in slots. A tip takes one, and a fold a few. */
export function layOutTree({ rows, root, parent, children, inOrder }, folded) {
  const size = new Float64Array(rows.length);
  const full = new Float64Array(rows.length);
  for (const row of rows) {
    full[row] ||= 1;
    size[row] ||= 1;
    if (folded.has(row)) size[row] = Math.min(size[row], 1 + Math.log2(full[row]));
    if (row === root) continue;
    full[parent[row]] += full[row];
    size[parent[row]] += size[row];
  }
  // Below a fold, the nodes share its slots.
  const start = new Float64Array(rows.length);
  for (const row of inOrder) {
    const squeeze = size[row] / children[row].reduce((sum, child) => sum + size[child], 0);
    let free = start[row];
    for (const child of children[row]) {
      start[child] = free;
      free += size[child] *= squeeze;
    }
  }
  return { start, size, slots: size[root] };
}
