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
    if (event.button > 1) return;
    element.setPointerCapture(event.pointerId);
    touching.set(event.pointerId, pointOf(event));
    [start, hasMoved] = [pointOf(event), touching.size > 1];
    // The middle button and two fingers pan, whatever the tool.
    if (event.button === 0 && touching.size === 1) view.press(start);
    else view.cancel();
  });

  element.addEventListener("pointermove", (event) => {
    const [point, before] = [pointOf(event), touching.get(event.pointerId)];
    view.hover(point);
    if (!before || !(hasMoved ||= apart(point, start) > LEAST_DRAG)) return;
    touching.set(event.pointerId, point);
    const other = [...touching.values()].find((each) => each !== point);
    const shift = point.map((at, axis) => (at - before[axis]) / touching.size);
    if (other) camera.move(apart(point, other) / (apart(before, other) || 1), shift, other);
    else if (!view.drag(point)) camera.move(1, shift);
  });

  element.addEventListener("pointerup", (event) => {
    if (!touching.delete(event.pointerId) || view.release()) return;
    if (!hasMoved && event.button === 0)
      view.click(start, event.shiftKey || event.ctrlKey || event.metaKey);
  });
  element.addEventListener("pointercancel", (event) => {
    touching.delete(event.pointerId);
    view.cancel();
  });
  element.addEventListener("pointerleave", () => view.hover(null));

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
