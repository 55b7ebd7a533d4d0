/** The inclusion tree, with a line at the cut. */
class TreeView extends View {
  place(row) {
    return this.points[row];
  }

  layOut() {
    const { clientWidth, clientHeight } = this.element;
    const { rows, x, y, share } = this.model;
    const least = rows.length > 1000 ? 1.2 : 2.5;
    this.points = rows.map((row) => [
      18 + x[row] * (clientWidth - 36),
      clientHeight - 20 - y[row] * (clientHeight - 44),
    ]);
    this.radii = share.map((part) => least + 9 * Math.sqrt(Math.max(0, Math.min(part, 1))));
  }

  rowAt(x, y) {
    let [nearest, least] = [NONE, 20];
    this.points?.forEach(([px, py], row) => {
      const distance = Math.hypot(px - x, py - y);
      if (distance < least) [nearest, least] = [row, distance];
    });
    return nearest;
  }

  /** The edges from these rows to their parents. */
  branches(rows) {
    const path = new Path2D();
    for (const row of rows) {
      if (row === this.model.root) continue;
      const [[x, y], [upX, upY]] = [this.place(row), this.place(this.model.parent[row])];
      path.moveTo(x, y);
      if (this.model.structure === "tree") path.lineTo(x, upY);
      path.lineTo(upX, upY);
    }
    return path;
  }

  drawCut({ step, palette, kinds }) {
    const { rows, birth, death, structure } = this.model;
    const context = this.begin(this.base);
    this.layOut();
    context.lineCap = "butt";
    context.lineJoin = "miter";
    const below = (row) => death[row] <= step;
    stroke(context, this.branches(rows.filter(below)), "#394354", 1);
    stroke(context, this.branches(rows.filter((row) => !below(row))), "#8592a8", 1);

    // In a merge tree the cut passes between the last merge that is done and the next.
    const height = (at) => this.place(birth.indexOf(at))[1];
    const next = this.model.steps.findLast((other) => other > step) ?? step;
    const level = structure === "tree" ? (height(step) + height(next)) / 2 : height(step);
    context.setLineDash([5, 5]);
    stroke(context, new Path2D(`M 0 ${level} H ${this.element.clientWidth}`), "#e8ecf290", 1);
    context.setLineDash([]);

    for (const row of rows) {
      const [[x, y], radius] = [this.place(row), this.radii[row]];
      const color = `rgb(${palette.colors[row]})`;
      if (radius < 2.5) {
        // Thousands of discs are slow to draw, and at this size look like squares anyway.
        context.fillStyle = color;
        context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        continue;
      }
      const inCut = this.model.stands(row, step);
      disc(context, x, y, radius + (inCut ? 1.2 : 0.6), inCut ? "#e8ecf2" : "#667289");
      disc(context, x, y, radius, color);
    }
    drawOwnEdges(context, this.model, kinds, (row) => this.place(row), { unit: 1, arch: 0.25 });
  }

  drawFocus({ chosen, pointed }) {
    const context = this.begin(this.top);
    for (const [row, color] of [[chosen, ACCENT], [pointed, POINTER]]) {
      if (row === NONE) continue;
      stroke(context, this.branches(this.model.descendants(row).slice(1)), `${color}90`, 1);
      stroke(context, this.branches(this.model.path(row)), color, 2);
      const ring = new Path2D();
      ring.arc(...this.place(row), this.radii[row] + 4, 0, 2 * Math.PI);
      stroke(context, ring, color, 2.5);
    }
  }
}
