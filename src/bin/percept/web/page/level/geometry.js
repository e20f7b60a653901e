// Transforms and rectangles in a level's plane.

/**
 * @param {Matrix} matrix
 * @param {number[]} point
 * @returns {Point}
 */
export function apply([a, b, c, d, e, f], [x, y]) {
  return [a * x + c * y + e, b * x + d * y + f];
}

/**
 * The transform that applies `inner` first.
 * @param {Matrix} outer
 * @param {Matrix} inner
 * @returns {Matrix}
 */
export function times([a, b, c, d, e, f], [g, h, i, j, k, l]) {
  return [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
}

/**
 * @param {Rectangle} rectangle
 * @returns {Point[]}
 */
export function cornersOf([left, top, width, height]) {
  return [
    [left, top],
    [left + width, top],
    [left + width, top + height],
    [left, top + height],
  ];
}

/**
 * @param {Point[]} points At least one.
 * @returns {Rectangle}
 */
export function boundsOf(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points)
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  return [left, top, right - left, bottom - top];
}

/**
 * @param {Rectangle} rectangle
 * @returns {Point}
 */
export function centreOf([left, top, width, height]) {
  return [left + width / 2, top + height / 2];
}

/**
 * Adds a shape to the pen's path.
 * @param {CanvasRenderingContext2D} pen
 * @param {Outline} shape
 * @param {Matrix} matrix
 */
export function trace(pen, { points, is_closed }, matrix) {
  points.forEach((point, at) => (at ? pen.lineTo(...apply(matrix, point)) : pen.moveTo(...apply(matrix, point))));
  if (is_closed) pen.lineTo(...apply(matrix, points[0]));
}
