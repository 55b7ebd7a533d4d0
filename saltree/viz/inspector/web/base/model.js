import { middleOfCell, rasterAt } from "./raster.js";

export const NONE = -1;

/**
 * The hierarchy. Nodes are named by their rows, and a parent's row follows its children's.
 * A cut is named by its place in `steps`, from the coarsest. One that was `given` by its nodes
 * comes after those. Pixels belong to atoms, which no region divides.
 */
export class Model {
  #contours = new Map();
  attributes = [];

  constructor(fields) {
    Object.assign(this, fields);
    this.rows = this.ids.map((_, row) => row);
    this.rowOf = new Map(this.ids.map((id, row) => [id, row]));
    this.root = this.rows.length - 1;
    this.finest = this.steps.length - 1;
    this.isNested = this.structure !== "pyramid";
    this.children = this.rows.map(() => []);
    for (const row of this.rows.slice(0, -1).reverse()) this.children[this.parent[row]].push(row);
    this.columns = this.attributes.flatMap(({ columns }) => columns);
    this.channels = this.layers.flatMap(({ columns }) => columns);
    this.inOrder = this.below(this.root);
    this.proposalCovers = this.proposals.map(({ rows }) => this.covers(rows));
    if (this.givenCut) {
      this.given = this.counts.push(this.givenCut.rows.length) - 1;
      this.givenRows = new Set(this.givenCut.rows);
    }
  }

  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  stands(row, cut) {
    if (cut === this.given) return this.givenRows.has(row);
    return this.birth[row] <= this.steps[cut] && this.steps[cut] < this.death[row];
  }

  /** The regions of a cut, from left to right in the tree. */
  members(cut) {
    return this.inOrder.filter((row) => this.stands(row, cut));
  }

  /** The cut whose number of regions is nearest to this one. */
  cutOf(count) {
    const error = (cut) => Math.abs(this.counts[cut] - count);
    return this.steps.reduce((best, _, cut) => (error(cut) < error(best) ? cut : best), 0);
  }

  /** A row and its ancestors. */
  path(row) {
    const rows = [];
    for (; row !== NONE; row = this.parent[row]) rows.push(row);
    return rows;
  }

  /** A row and its descendants, each before its children, from left to right. */
  below(row) {
    const rows = [];
    for (const stack = [row]; stack.length;) {
      rows.push(stack.pop());
      for (const child of this.children[rows.at(-1)].toReversed()) stack.push(child);
    }
    return rows;
  }

  /** For each row, the lowest of itself and its ancestors that passes a test. */
  lowest(test) {
    const found = new Int32Array(this.rows.length);
    for (let row = this.root; row >= 0; row--)
      found[row] = test(row) ? row : (found[this.parent[row]] ?? NONE);
    return found;
  }

  /** For each atom, a region that holds it and passes a test. */
  holders(test) {
    if (this.isNested) {
      const found = this.lowest(test);
      return new Int32Array(this.atomRows[0]).map((leaf) => (leaf === NONE ? NONE : found[leaf]));
    }
    const above = test(this.root) ? this.root : NONE;
    return Int32Array.from(
      this.atomRows[0],
      (_, atom) => this.atomRows.find((rows) => test(rows[atom]))?.[atom] ?? above,
    );
  }

  /** For each atom, 1 if any of these regions holds it, or else 0. */
  covers(rows) {
    const isGiven = new Uint8Array(this.rows.length);
    for (const row of rows) isGiven[row] = 1;
    return this.holders((row) => isGiven[row]).map((holder) => holder !== NONE);
  }

  /** For each atom, its region in a cut. */
  owners(cut) {
    if (this.latest?.cut !== cut)
      this.latest = { cut, owners: this.holders((row) => this.stands(row, cut)) };
    return this.latest.owners;
  }

  /** How long the boundary between two atoms lasts, in 0-1. */
  contour(a, b) {
    const { atomRows, parent, heights } = this;
    if (!this.isNested)
      return atomRows.filter((rows) => rows[a] !== rows[b]).length / atomRows.length;
    const pair = a * atomRows[0].length + b;
    if (!this.#contours.has(pair)) {
      let [first, second] = [atomRows[0][a], atomRows[0][b]].map((row) =>
        row === NONE ? this.root : row,
      );
      while (first !== second) {
        if (first < second) first = parent[first];
        else second = parent[second];
      }
      this.#contours.set(pair, heights[first]);
    }
    return this.#contours.get(pair);
  }

  atomAt(pixel) {
    return rasterAt(this.atoms, this.shape, pixel);
  }

  /** The pixel of the input, here or nearby, whose regions the page knows exactly. */
  knownPixel(pixel) {
    return this.isSampled ? middleOfCell(this.atoms, this.shape, pixel) : pixel;
  }

  /** The adjacency edges of a cut, as [row, row, weight]. */
  adjacent(cut) {
    if (cut === this.given) return this.givenCut.edges;
    const [first, second, weights] = this.edges;
    const stands = (row) => this.stands(row, cut);
    const owner = this.edgesOfLeavesOnly ? this.lowest(stands) : this.rows;
    return weights
      .map((weight, edge) => [owner[first[edge]], owner[second[edge]], weight])
      .filter(([a, b]) => a !== b && stands(a) && stands(b));
  }
}
