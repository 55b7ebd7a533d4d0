/** Drawing on a canvas. */

export const RIM = "#101318";

export function stroke(context, path, color, width, dashes = []) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.setLineDash(dashes);
  context.stroke(path);
}

export function circle([x, y], radius, path = new Path2D()) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

export function polyline([first, ...rest], path = new Path2D()) {
  path.moveTo(...first);
  for (const point of rest) path.lineTo(...point);
  return path;
}

export function segment(x, y, toX, toY, path = new Path2D()) {
  path.moveTo(x, y);
  path.lineTo(toX, toY);
  return path;
}

/** A disc, or a square where that is too small to tell and much quicker. */
export function dot(context, [x, y], radius, color) {
  context.fillStyle = color;
  if (radius < 2.6)
    context.fillRect(x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius);
  else context.fill(circle([x, y], radius));
}

export function fill(context, path, color) {
  context.fillStyle = color;
  context.fill(path);
}

/** A line with a dark rim, which shows on any picture. */
export function rimmed(context, path, color, width) {
  context.lineCap = context.lineJoin = "round";
  stroke(context, path, RIM, width + 2.5);
  stroke(context, path, color, width);
}
