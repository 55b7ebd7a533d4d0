/** A cursor on the picture, with which the keyboard does all that a pointer does. */

const [STRIDE, FINE_STRIDE] = [12, 1];

function cursorOf(picture) {
  return (
    picture.cursor ??
    picture.state.pixel ??
    picture.nearestPixel(picture.box.map((side) => side / 2))
  );
}

function placeCursor(picture, pixel) {
  picture.cursor = pixel;
  picture.state.redraw(picture.drawings[2]);
  if (pixel) picture.camera.reveal(picture.pointOf(pixel));
  picture.hover(pixel && picture.pointOf(pixel));
}

/** Move by a stride on the screen, or by one pixel of the input if that is more. */
export function moveCursor(picture, direction, isFine) {
  const { shape } = picture.state.model;
  const stride = Math.ceil(
    ((isFine ? FINE_STRIDE : STRIDE) * shape[1]) / picture.camera.frame.width,
  );
  const moved = cursorOf(picture).map((at, axis) =>
    Math.max(0, Math.min(shape[axis] - 1, at + stride * direction[1 - axis])),
  );
  placeCursor(picture, moved);
  picture.drag(picture.pointOf(moved));
}

/** Click at the cursor. With a tool, a box or a held stroke goes on until the next click. */
export function clickAtCursor(picture, isHeld) {
  placeCursor(picture, cursorOf(picture));
  const [point, { tool }] = [picture.pointOf(picture.cursor), picture.state];
  if (tool === "choose") return picture.click(point, isHeld);
  if (picture.release()) return;
  picture.press(point);
  if (tool !== "box" && !isHeld) picture.release();
}

export function hideCursorOnLeaving(picture) {
  for (const name of ["blur", "pointerdown"]) {
    picture.element.addEventListener(name, () => picture.cursor && placeCursor(picture, null));
  }
}
