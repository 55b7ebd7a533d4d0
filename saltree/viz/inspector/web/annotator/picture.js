import { NONE } from "../base/model.js";
import { WHITE } from "../base/palette.js";
import { rasterAt } from "../base/raster.js";
import { PictureView } from "../views/picture.js";
import { readProposal, traceProposals } from "../views/proposals.js";
import { packed } from "../views/screen.js";

/** The photo with its objects, each in the color of its class. */
export class ObjectsView extends PictureView {
  layers() {
    const [photo, , [names, drawFocus]] = super.layers();
    return [
      photo,
      [["objects", "marks", "active", "tool", "isHidden"], this.drawObjects],
      [[...names, "active"], drawFocus],
    ];
  }

  /** The name of the object at a point, if there is one. */
  objectAt(point) {
    const { objects, model } = this.state;
    const pixel = this.pixelAt(point);
    return pixel && objects?.names[rasterAt(objects.pixels, model.shape, pixel) - 1];
  }

  rowAt() {
    return NONE;
  }

  read(point) {
    const { state } = this;
    const pixel = this.pixelAt(point);
    if (pixel && state.showsProposals) return [readProposal(state, pixel)];
    return [state.classOf.get(this.objectAt(point))];
  }

  click(point) {
    const { state } = this;
    const [{ mask } = {}, object] = [state.model.proposals[state.proposal], this.objectAt(point)];
    const isAccepted = state.marks.some((mark) => mark.mask?.counts === mask?.counts);
    if (mask && !isAccepted) state.add({ mask });
    else if (object && state.tool === "choose") state.set({ active: object });
  }

  drawObjects(context) {
    const { state, screen } = this;
    const { objects, classOf, active } = state;
    if (!objects || state.isHidden) return;
    // An object that has been removed goes at once, before Python answers.
    const colors = [
      null,
      ...objects.names.map((name) => classOf.has(name) && state.colorOf(classOf.get(name))),
    ];
    const inHand = objects.names.indexOf(active) + 1;
    screen.fill(
      objects.pixels,
      colors.map((color) => (color ? packed(color, 0.42) : 0)),
    );
    if (state.showsProposals) traceProposals(screen, state.model, 1, () => WHITE);
    const lineOf = (a, b) => (colors[a] || colors[b] ? packed(colors[a] || colors[b]) : 0);
    screen.trace(objects.pixels, lineOf, 2);
    if (colors[inHand])
      screen.trace(objects.pixels, (a, b) => (a === inHand || b === inHand ? packed(WHITE) : 0), 2);
    context.putImageData(screen.image, 0, 0);
  }
}
