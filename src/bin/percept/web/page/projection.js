// Lays a level's things out in a plane, with y growing downward.

/** @typedef {"From above" | "From the front" | "Interface"} Side */
/** @typedef {{index: number, thing: Thing, bounds: Rectangle}} Shape A point has no width or height. */

/**
 * The directions from which the level can be viewed, the most informative first.
 * @param {LevelPlan} plan
 * @returns {Side[]}
 */
export function sidesOf(plan) {
  const points = plan.results.flatMap((thing) => (thing.at ? [thing.at] : []));
  const spread = (/** @type {number[]} */ axes) =>
    new Set(points.map((point) => axes.map((axis) => point[axis]).join())).size;
  const isSolid = plan.axes === "z-up" || (plan.axes !== "y-down" && spread([2]) > 1);
  /** @type {[Side, number][]} */
  const sides = [["Interface", plan.results.filter((thing) => thing.on_screen).length / 2]];
  if (isSolid) {
    const [flat, upright] = plan.axes === "z-up" ? [1, 2] : [2, 1];
    sides.push(
      ["From above", spread([0, flat]) + spread([flat]) / 100],
      ["From the front", spread([0, upright]) + spread([upright]) / 100],
    );
  } else {
    sides.push([plan.axes === "y-up" ? "From the front" : "From above", spread([0, 1]) + (plan.size ? 1 : 0)]);
  }
  return sides
    .filter(([, worth]) => worth > 0)
    .sort((a, b) => b[1] - a[1])
    .map(([side]) => side);
}

/**
 * @param {LevelPlan} plan
 * @param {Side} side
 * @returns {Shape[]}
 */
export function shapesOf(plan, side) {
  const hasDepth = plan.results.some((thing) => thing.at?.[2]);
  /** @param {[number, number, number]} point */
  const down = ([, y, z]) => {
    if (side === "From the front") return plan.axes === "z-up" ? -z : -y;
    return plan.axes === "y-up" ? -z : plan.axes === "y-down-if-flat" && hasDepth ? z : y;
  };
  return plan.results.flatMap((thing, index) => {
    /** @type {Rectangle | undefined} */
    const bounds = thing.bounds ?? (thing.at && [thing.at[0], down(thing.at), 0, 0]);
    const isDrawn =
      Boolean(thing.on_screen) === (side === "Interface") && (thing.kind === "object" || thing.bounds || thing.tiles);
    return bounds && isDrawn ? [{ index, thing, bounds }] : [];
  });
}

/**
 * The rectangle around the level, or else around all that is in it.
 * @param {LevelPlan} plan
 * @param {Shape[]} shapes
 * @returns {Rectangle}
 */
export function extentOf(plan, shapes) {
  /** @type {Rectangle[]} */
  const all = shapes.flatMap(
    ({ thing: { tiles }, bounds }) =>
      tiles?.runs.map(
        ([row, column, length]) =>
          /** @type {Rectangle} */ ([
            bounds[0] + column * tiles.cell[0],
            bounds[1] + row * tiles.cell[1],
            length * tiles.cell[0],
            tiles.cell[1],
          ]),
      ) ?? [bounds],
  );
  if (plan.size) all.push([0, 0, ...plan.size]);
  const [left, top] = [0, 1].map((axis) => all.reduce((least, box) => Math.min(least, box[axis]), Infinity));
  const [right, bottom] = [0, 1].map((axis) =>
    all.reduce((most, box) => Math.max(most, box[axis] + box[axis + 2]), -Infinity),
  );
  return all.length > 0 ? [left, top, right - left, bottom - top] : [0, 0, 1, 1];
}

/**
 * The filled cells of a layer, and the line around them, with a cell as the unit.
 * @param {Tiles} tiles
 */
export function pathsOf({ runs }) {
  const [area, edge] = [new Path2D(), new Path2D()];
  /** Where filling starts or stops along the line above each row. Two at one place cancel out. */
  const turns = new Map();
  for (const [row, column, length] of runs) {
    area.rect(column, row, length, 1);
    for (const x of [column, column + length]) {
      edge.moveTo(x, row);
      edge.lineTo(x, row + 1);
      for (const y of [row, row + 1]) {
        const places = turns.get(y) ?? turns.set(y, new Set()).get(y);
        if (!places.delete(x)) places.add(x);
      }
    }
  }
  for (const [y, places] of turns) {
    [...places].sort((a, b) => a - b).forEach((x, at) => (at % 2 ? edge.lineTo(x, y) : edge.moveTo(x, y)));
  }
  return { area, edge };
}
