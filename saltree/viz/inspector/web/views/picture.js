import { NONE } from "../base/model.js";
import { ACCENT, GROUND, WHITE, css } from "../base/palette.js";
import { drawAdjacency, drawOwnEdges } from "./edges.js";
import { SELECTED, VIEWS } from "./overlays.js";
import { proposalAt } from "./proposals.js";
import { Screen, packed } from "./screen.js";
import { circle, rimmed, segment } from "./shapes.js";
import { View } from "./view.js";

const PICTURE_MARGIN = 8;
const LARGEST_CELL = 40;

/** The photo, a view over it, and on top what is chosen, pointed at and marked. */
export class PictureView extends View {
  layers() {
    return [
      [["view", "opacity"], this.drawPhoto],
      [
        ["view", "cut", "color", "layer", "opacity", "outlines", "adjacency", "kind", "selection"],
        this.drawView,
      ],
      [
        [
          "view",
          "chosen",
          "pixel",
          "pointed",
          "proposal",
          "marks",
          "selection",
          "cursor",
          "showsCursor",
        ],
        this.drawFocus,
      ],
    ];
  }

  measure() {
    const { box } = this;
    const {
      shape: [height, width],
      atoms,
    } = this.state.model;
    const scale = Math.max(
      1e-6,
      Math.min((box[0] - 2 * PICTURE_MARGIN) / width, (box[1] - 2 * PICTURE_MARGIN) / height),
    );
    const mostZoom = (LARGEST_CELL * atoms.width) / (scale * width);
    return {
      box,
      whole: [scale * width, scale * height],
      margin: PICTURE_MARGIN,
      zoomsDown: true,
      mostZoom,
    };
  }

  get screen() {
    const [width, height] = this.canvasSize;
    const frame = Object.fromEntries(
      Object.entries(this.camera.frame).map(([name, at]) => [name, at * devicePixelRatio]),
    );
    const key = JSON.stringify([frame, width, height, this.state.model.shape]);
    if (this.latest?.key !== key)
      this.latest = { key, screen: new Screen(this.state.model.shape, frame, width, height) };
    return this.latest.screen;
  }

  /** The pixel of the input that is nearest to a point of the box. */
  nearestPixel([x, y]) {
    const { left, top, width, height } = this.camera.frame;
    const { shape } = this.state.model;
    return [(y - top) / height, (x - left) / width].map((at, axis) =>
      Math.max(0, Math.min(shape[axis] - 1, Math.floor(at * shape[axis]))),
    );
  }

  pixelAt([x, y]) {
    const { left, top, width, height } = this.camera.frame;
    const isInside = x >= left && x < left + width && y >= top && y < top + height;
    return isInside ? this.state.model.knownPixel(this.nearestPixel([x, y])) : null;
  }

  /** Return a function from [x, y] in 0-1 to the box. */
  get projection() {
    const { left, top, width, height } = this.camera.frame;
    return ([x, y]) => [left + x * width, top + y * height];
  }

  pointOf([row, column], project = this.projection) {
    const [height, width] = this.state.model.shape;
    return project([(column + 0.5) / width, (row + 0.5) / height]);
  }

  focusPoint() {
    const { model, current, pixel, cursor, showsCursor, tool } = this.state;
    const spot = showsCursor || tool !== "choose" ? cursor : pixel;
    if (spot) return this.pointOf(spot);
    return current === NONE ? null : this.projection(model.position[current]);
  }

  rowAt(point) {
    const { model, shownCut, showsProposals, tool } = this.state;
    const pixel = this.pixelAt(point);
    if (!pixel || tool !== "choose") return NONE;
    if (showsProposals) return model.proposals[proposalAt(this.state, pixel)]?.rows[0] ?? NONE;
    return model.owners(shownCut)[model.atomAt(pixel)];
  }

  hover(point) {
    const { state } = this;
    const pixel = point && state.showsProposals && this.pixelAt(point);
    state.set({ proposal: pixel ? proposalAt(state, pixel) : NONE });
    super.hover(point);
  }

  read(point, row) {
    const pixel = this.pixelAt(point);
    return pixel
      ? [
          VIEWS[this.state.view].read?.(this.state, pixel, row),
          `row ${pixel[0]}, column ${pixel[1]}`,
        ]
      : [];
  }

  click(point, adds) {
    const { state } = this;
    const row = this.rowAt(point);
    const pixel = row !== NONE && state.showsPixels && state.model.map ? this.pixelAt(point) : null;
    const { rows = [row] } = state.model.proposals[state.proposal] ?? {};
    if (!adds) state.choose(rows, pixel);
    else for (const each of rows) state.toggle(each, pixel);
  }

  drawPhoto(context) {
    const { left, top, width, height } = this.camera.frame;
    const { model, view, opacity } = this.state;
    context.imageSmoothingQuality = "high";
    context.drawImage(model.photo, left, top, width, height);
    if (!VIEWS[view].isGray) return;
    context.globalCompositeOperation = "saturation";
    context.fillStyle = css([128, 128, 128], Math.min(1, 2 * opacity));
    context.fillRect(left, top, width, height);
  }

  drawView(context) {
    const { state, screen, projection } = this;
    VIEWS[state.view].draw(screen, state);
    context.putImageData(screen.image, 0, 0);
    const place = (row) => projection(state.model.position[row]);
    if (state.tool !== "choose") return;
    if (state.adjacency) drawAdjacency(context, state, place);
    drawOwnEdges(context, state, (row) => state.model.stands(row, state.shownCut) && place(row), 0);
  }

  drawFocus(context) {
    const { state, screen, projection } = this;
    const { model, chosen, pointed, pixel } = state;
    const cover = (rows) => model.covers(rows).map((isIn) => (isIn ? 0 : NONE));
    const outline = (groups, color, thickness) => {
      const [rim, line, cracks] = [
        packed(GROUND),
        packed(color),
        screen.borders(model.atoms, groups),
      ];
      screen.trace(model.atoms, () => rim, thickness + 2, cracks);
      screen.trace(model.atoms, () => line, thickness, cracks);
    };
    const [under, wash] = [
      cover(model.proposals[state.proposal]?.rows ?? [pointed]),
      packed(WHITE, 0.15),
    ];
    const washes = under.map((group) => (group === NONE ? 0 : wash));
    screen.fill(model.atoms, washes);
    outline(under, WHITE, 1);
    // The choice is drawn last, so that the pointer never hides it.
    if (!state.maskIsSelection) outline(cover(chosen), ACCENT, 2);
    if (state.maskIsSelection && state.selection)
      screen.trace(state.selection, (a, b) => (a === 1 || b === 1 ? packed(SELECTED) : 0), 2);
    context.putImageData(screen.image, 0, 0);

    const place = (each) => this.pointOf(each, projection);
    if (pixel && state.tool === "choose") rimmed(context, circle(place(pixel), 4), css(WHITE), 1.5);
    this.pen?.draw(context, place);
    if (state.showsCursor) {
      const [x, y] = place(state.cursor);
      rimmed(context, segment(x - 9, y, x + 9, y, segment(x, y - 9, x, y + 9)), css(WHITE), 1.5);
    }
  }
}
