/** Turning the mouse, the wheel and fingers into a view's clicks, drags, pans and zooms. */

const LEAST_DRAG = 4;

export function followGestures(view) {
  const { element, camera } = view;
  const touching = new Map();
  let [start, hasMoved] = [null, false];
  const pointOf = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  element.addEventListener("pointerdown", (event) => {
    if (event.button > 2 || (event.button === 2 && view.state.tool === "choose")) return;
    element.focus({ preventScroll: true }); // a notebook keeps the right button from doing so
    view.hover(pointOf(event));
    element.setPointerCapture(event.pointerId);
    touching.set(event.pointerId, pointOf(event));
    [start, hasMoved] = [pointOf(event), touching.size > 1];
    // The middle button and two fingers pan, whatever the tool.
    if (event.button === 1 || touching.size > 1) view.pen?.cancel();
    else view.pen?.press(start, event.button === 2 || event.shiftKey);
  });

  element.addEventListener("pointermove", (event) => {
    const [point, before] = [pointOf(event), touching.get(event.pointerId)];
    view.hover(point);
    if (!before || !(hasMoved ||= apart(point, start) > LEAST_DRAG)) return;
    touching.set(event.pointerId, point);
    const other = [...touching.values()].find((each) => each !== point);
    const shift = point.map((at, axis) => (at - before[axis]) / touching.size);
    if (other) camera.move(apart(point, other) / (apart(before, other) || 1), shift, other);
    else if (!view.pen?.drag(point)) camera.move(1, shift);
  });

  element.addEventListener("pointerup", (event) => {
    if (!touching.delete(event.pointerId) || view.pen?.release()) return;
    if (!hasMoved && event.button === 0 && !view.pen?.isLifted)
      view.click(start, event.shiftKey || event.ctrlKey || event.metaKey);
  });
  element.addEventListener("pointercancel", (event) => {
    touching.delete(event.pointerId);
    view.pen?.cancel();
  });
  // A finger leaves as soon as it has tapped, and its readout stays.
  element.addEventListener(
    "pointerleave",
    ({ pointerType }) => pointerType === "touch" || view.hover(null),
  );

  element.addEventListener(
    "wheel",
    (event) => {
      // Where the wheel has a page to scroll, it zooms only a view that the user has clicked.
      const isAlone =
        element.getRootNode() === document &&
        window === top &&
        document.body.scrollHeight <= innerHeight;
      if (!isAlone && !event.ctrlKey && !element.matches(":focus")) return;
      event.preventDefault();
      const unit = event.deltaMode ? 30 : 1;
      const turn = Math.max(-120, Math.min(120, event.deltaY * unit * (event.ctrlKey ? 4 : 1)));
      camera.move(Math.exp(-turn / 300), [-event.deltaX * unit, 0], pointOf(event));
    },
    { passive: false },
  );
}
