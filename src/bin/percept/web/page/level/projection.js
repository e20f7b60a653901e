// Lays a level's things out in a plane, with y growing downward.

import { extentOfMark } from "./art.js";
import { apply, boundsOf, cornersOf } from "./geometry.js";

/** @typedef {"From above" | "From the front" | "Interface"} Side */
/**
 * @typedef {object} Shape
 * @property {number} index
 * @property {Thing} thing
 * @property {Rectangle} bounds A point has no width or height.
 * @property {Outline} [outline] Where it is no upright rectangle.
 * @property {boolean} hasArt
 * @property {boolean} isLayer
 * @property {boolean} isMarked Whether it needs a mark to be seen among the art.
 */
/** @typedef {{art: Art, marks: Mark[], shapes: Shape[], shapeOf: Map<number, Shape>, bounds?: Rectangle, extent: Rectangle}} Scene */

/** How many pixels from a small shape a click may be. */
const REACH = 9;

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
    sides.push([
      plan.axes === "y-up" ? "From the front" : "From above",
      spread([0, 1]) + (plan.size || plan.art.marks.some((mark) => !isOnScreen(plan, mark)) ? 1 : 0),
    ]);
  }
  // A level is flat if much of it is tiles and sprites, although they stand at several depths.
  const flat = sides.find(([side]) => side !== "Interface" && marksOf(plan, side).some((mark) => mark.stamps));
  if (flat && countStamps(marksOf(plan, flat[0])) > points.length / 5) flat[1] = Infinity;
  return sides
    .filter(([, worth]) => worth > 0)
    .sort((a, b) => b[1] - a[1])
    .map(([side]) => side);
}

/** @param {Mark[]} marks */
function countStamps(marks) {
  return marks.reduce((sum, mark) => sum + (mark.stamps?.length ?? 0) / 3, 0);
}

/**
 * @param {LevelPlan} plan
 * @param {Mark} mark
 */
function isOnScreen(plan, mark) {
  return Boolean(plan.results[mark.thing ?? -1]?.on_screen);
}

/**
 * The art of the world is flat, and is seen only from one side.
 * @param {LevelPlan} plan
 * @param {Side} side
 */
function marksOf(plan, side) {
  const isFlat = plan.axes === "y-up" ? side === "From the front" : !plan.results.some((thing) => thing.at?.[2]);
  return plan.art.marks.filter((mark) =>
    side === "Interface" ? isOnScreen(plan, mark) : isFlat && !isOnScreen(plan, mark),
  );
}

/**
 * @param {LevelPlan} plan
 * @param {Side} side
 * @returns {Scene}
 */
export function sceneOf(plan, side) {
  const [{ art }, marks] = [plan, marksOf(plan, side)];
  const [byThing, hasDepth] = [Map.groupBy(marks, (mark) => mark.thing), plan.results.some((thing) => thing.at?.[2])];
  /** @param {[number, number, number]} point */
  const down = ([, y, z]) => {
    if (side === "From the front") return plan.axes === "z-up" ? -z : -y;
    return plan.axes === "y-up" ? -z : plan.axes === "y-down-if-flat" && hasDepth ? z : y;
  };
  const [hasArt, holders] = [marks.some((mark) => mark.stamps), new Set(plan.results.map((thing) => thing.parent))];
  const shapes = plan.results.flatMap((thing, index) => {
    if (Boolean(thing.on_screen) !== (side === "Interface")) return [];
    const own = byThing.get(index) ?? [];
    const { matrix, outline: edge } = own.find((mark) => mark.outline) ?? {};
    const outline =
      matrix && edge ? { ...edge, points: edge.points.map((point) => apply(matrix, point)) } : thing.outline;
    const corners =
      outline?.points ??
      [...own.map((mark) => extentOfMark(art, mark)), !own.length && extentOfTiles(thing)].flatMap((box) =>
        box ? cornersOf(box) : [],
      );
    /** @type {Rectangle | undefined} */
    const bounds =
      corners.length > 0 ? boundsOf(corners) : (thing.bounds ?? (thing.at && [thing.at[0], down(thing.at), 0, 0]));
    if (!bounds || (thing.kind !== "object" && !thing.bounds && corners.length === 0)) return [];
    const isLayer = thing.kind === "layer" ? !thing.bounds : !outline && corners.length > 0;
    // Among art, a mere holder or a part of an instance would only clutter the picture.
    const isClutter = thing.on_screen
      ? plan.results[thing.parent ?? -1]?.on_screen
      : thing.key || holders.has(index) || (own.length > 0 && !outline);
    const isMarked = !hasArt || !isClutter;
    return [{ index, thing, bounds, outline, isLayer, isMarked, hasArt: own.some((mark) => mark.stamps ?? mark.text) }];
  });
  /** @type {Rectangle | undefined} */
  const bounds = art.bounds ?? (plan.size && marks.length === 0 ? [0, 0, ...plan.size] : undefined);
  // The outermost controls stand for the screen.
  const isScreen = (/** @type {Shape} */ { thing }) => thing.on_screen && !plan.results[thing.parent ?? -1]?.on_screen;
  // Objects that only hold a script stand anywhere, so they count only while there is little art.
  const isSparse = countStamps(marks) < 10;
  const telling = shapes.filter(
    (shape) => (shape.hasArt || isScreen(shape) || (isSparse && shape.isMarked)) && (shape.thing.active || !hasArt),
  );
  const all =
    hasArt && bounds
      ? [bounds]
      : [...(telling.length > 0 ? telling : shapes).map((shape) => shape.bounds), ...(bounds ? [bounds] : [])];
  const extent = boundsOf(all.length > 0 ? all.flatMap(cornersOf) : [[0, 0]]);
  return { art, marks, shapes, shapeOf: new Map(shapes.map((shape) => [shape.index, shape])), bounds, extent };
}

/** @param {Thing} layer */
function extentOfTiles({ tiles, at = [0, 0, 0] }) {
  if (!tiles) return;
  /** @type {Matrix} */
  const matrix = [tiles.cell[0], 0, 0, tiles.cell[1], at[0], at[1]];
  return boundsOf(tiles.runs.flatMap(([y, x, length]) => [apply(matrix, [x, y]), apply(matrix, [x + length, y + 1])]));
}

/**
 * The smallest shape at a point, which could never be clicked if a larger one were chosen first.
 * @param {Scene} scene
 * @param {Point} point
 * @param {number} scale
 */
export function shapeAt({ shapes }, [x, y], scale) {
  let [best, least] = [/** @type {Shape | undefined} */ (undefined), Infinity];
  for (const shape of shapes) {
    const [left, top, width, height] = shape.bounds;
    const distance =
      Math.hypot(Math.max(left - x, 0, x - left - width), Math.max(top - y, 0, y - top - height)) * scale;
    const cost =
      width * height * scale ** 2 +
      distance +
      (shape.thing.active ? 0 : 1e9) +
      (shape.isMarked || shape.hasArt ? 0 : 1e8);
    if (!shape.isLayer && distance <= (Math.min(width, height) * scale < REACH ? REACH : 0) && cost < least)
      [best, least] = [shape, cost];
  }
  return best;
}

/**
 * @param {LevelPlan} plan
 * @returns {(id: string | undefined) => number} The index of the thing that has a key, or that is or holds a record.
 */
export function finder(plan) {
  const indexes = new Map(plan.results.map((thing, index) => [thing.key ?? thing.id, index]));
  return (id = "") => {
    while (!indexes.has(id) && /#.*\//.test(id)) id = id.slice(0, id.lastIndexOf("/"));
    return indexes.get(id) ?? -1;
  };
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
