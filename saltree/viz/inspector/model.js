"use strict";

const NONE = -1;

/** The hierarchy. Nodes are named by their rows, and a parent's row follows its children's. */
class Model {
  constructor(data) {
    Object.assign(this, data);
    [this.width, this.height] = data.size;
    this.rows = data.ids.map((_, row) => row);
    this.root = this.rows.length - 1;
    this.nested = data.structure !== "pyramid";
    this.attributes = new Map(data.attributes);
    this.layers = data.layers.map((runs) => this.expand(...runs));
    this.steps = [...new Set(data.birth)].sort((a, b) => b - a);
    this.children = this.rows.map(() => []);
    for (const row of this.rows.slice(0, -1)) this.children[this.parent[row]].push(row);
  }

  expand(values, lengths) {
    const labels = new Int32Array(this.width * this.height);
    let start = 0;
    values.forEach((value, run) => labels.fill(value, start, (start += lengths[run])));
    return labels;
  }

  stands(row, step) {
    return this.birth[row] <= step && step < this.death[row];
  }

  /** The regions of the partition at a step, from left to right in the tree. */
  members(step) {
    return this.rows.filter((row) => this.stands(row, step)).sort((a, b) => this.x[a] - this.x[b]);
  }

  /** For each row, the region that holds it at a step. */
  owners(step) {
    const owner = new Int32Array(this.rows.length).fill(NONE);
    for (let row = this.root; row >= 0; row--) {
      owner[row] = this.stands(row, step) ? row : (owner[this.parent[row]] ?? NONE);
    }
    return owner;
  }

  /** The region at each pixel of the partition at a step. */
  labels(step) {
    const owner = this.owners(step);
    const layer = this.layers[this.nested ? 0 : Math.min(step, this.layers.length - 1)];
    const labels = new Int32Array(layer.length);
    for (let pixel = 0; pixel < layer.length; pixel++) {
      labels[pixel] = layer[pixel] === NONE ? NONE : owner[layer[pixel]];
    }
    return labels;
  }

  /** The adjacency edges at a step, as [row, row, weight]. */
  adjacent(step) {
    const [first, second, weights] = this.edges;
    const owner = this.edgesOfLeavesOnly ? this.owners(step) : this.rows;
    return weights
      .map((weight, edge) => [owner[first[edge]], owner[second[edge]], weight])
      .filter(([a, b]) => a !== b && this.stands(a, step) && this.stands(b, step));
  }

  path(row) {
    const rows = [];
    for (; row !== NONE; row = this.parent[row]) rows.push(row);
    return rows;
  }

  descendants(row) {
    const rows = [row];
    for (const each of rows) rows.push(...this.children[each]);
    return rows;
  }

  /** Everything that can color the nodes: numbers, and each entry of a short vector. */
  columns() {
    const columns = [];
    const add = (name, values) => {
      if (values.some(Number.isFinite)) columns.push({ name, values });
    };
    for (const [name, values] of this.attributes) {
      add(name, values);
      values.find(Array.isArray)?.forEach((_, k) => add(`${name}[${k}]`, values.map((v) => v?.[k])));
    }
    return columns;
  }

  /** The color of each row for a column, and the values at the two ends of the scale. */
  palette({ values }) {
    const finite = values.filter(Number.isFinite);
    const [low, high] = [Math.min(...finite), Math.max(...finite)];
    const shade = (value) => this.colors[Math.round((255 * (value - low)) / (high - low || 1))];
    return { low, high, colors: values.map((v) => (Number.isFinite(v) ? shade(v) : [90, 90, 90])) };
  }
}

/** A box with two canvases: one for the cut, and one above it for what the user points at. */
class View {
  constructor(element, model) {
    this.element = element;
    this.model = model;
    [this.base, this.top] = element.querySelectorAll("canvas");
  }

  /** Clear a canvas, and return its context in CSS pixels. */
  begin(canvas) {
    const ratio = devicePixelRatio;
    canvas.width = Math.round(this.element.clientWidth * ratio);
    canvas.height = Math.round(this.element.clientHeight * ratio);
    const context = canvas.getContext("2d");
    context.scale(ratio, ratio);
    context.lineCap = context.lineJoin = "round";
    return context;
  }
}

const ACCENT = "#4fd8ff";
const POINTER = "#ffffff";

function stroke(context, path, color, width) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke(path);
}

function disc(context, x, y, radius, color) {
  context.fillStyle = color;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}
