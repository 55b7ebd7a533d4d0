/** A cursor on the picture, with which the keyboard does all that a pointer does. */

const [STRIDE, FINE_STRIDE] = [12, 1];

/** The cursor goes on from where it was last, or where the picture was last clicked. */
function cursorOf(picture) {
  const middle = picture.box.map((side) => side / 2);
  return picture.state.cursor ?? picture.state.pixel ?? picture.nearestPixel(middle);
}

function placeCursor(picture, cursor) {
  picture.element.focus({ preventScroll: true });
  picture.state.set({ cursor, showsCursor: true });
  picture.camera.reveal(picture.pointOf(cursor));
  picture.hover(picture.pointOf(cursor));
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
  picture.pen?.drag(picture.pointOf(moved));
}

/** Click at the cursor. With a pen, a box or a held stroke goes on until the next click. */
export function clickAtCursor(picture, isHeld) {
  placeCursor(picture, cursorOf(picture));
  const { pen, state } = picture;
  const point = picture.pointOf(state.cursor);
  if (pen?.release()) return;
  if (!pen?.press(point)) picture.click(point, isHeld || state.isKept);
  else if (state.tool !== "box" && !isHeld) pen.release();
}

export function hideCursorOnLeaving(picture) {
  const { element, state } = picture;
  element.addEventListener("pointerdown", () =>
    state.set({ cursor: picture.nearestPixel(picture.pointer), showsCursor: false }),
  );
  element.addEventListener("blur", () => {
    if (state.showsCursor) picture.hover(null);
    state.set({ showsCursor: false });
  });
}
