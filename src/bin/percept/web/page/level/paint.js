// Paints a level's picture: its art, the overlays on it, and what is pointed out.

import { clip } from "../dom.js";
import { css, paintArt, traceSolids } from "./art.js";
import { apply, centreOf, trace } from "./geometry.js";
import { pathsOf } from "./projection.js";

/** @typedef {import("./projection.js").Shape} Shape */
/** @typedef {import("./projection.js").Scene} Scene */
/** @typedef {{ink: string, paper: string, font: string, tone: (name: string) => string}} Theme */
/** @typedef {{at: Point, name: string, says?: string, isChosen: boolean}} Pin Someone who stands in the level. */

const MAX_LABELS = 150;
const LABEL_HEIGHT = 14;

/** @type {WeakMap<Tiles, {area: Path2D, edge: Path2D}>} */
const layers = new WeakMap();

/**
 * Paints all that stays the same while things are chosen.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {Matrix} view Takes the level to CSS pixels.
 * @param {{marks: Mark[], images: import("./art.js").Images, overlays: Set<string>, theme: Theme}} look
 * @returns {number} How many pieces and shapes were in sight.
 */
export function paintScene(pen, scene, view, { marks, images, overlays, theme }) {
  const [ratio, { art, bounds }] = [devicePixelRatio, scene];
  const inPixels = (/** @type {Rectangle} */ own) => boxOf(own, view);
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  if (bounds) {
    Object.assign(pen, { globalAlpha: 1, fillStyle: art.background ? css(art.background) : theme.paper });
    pen.fillRect(...inPixels(bounds));
    Object.assign(pen, { globalAlpha: 0.3, strokeStyle: theme.ink, lineWidth: 1 });
    pen.strokeRect(...inPixels(bounds));
  }
  const device = /** @type {Matrix} */ (view.map((number) => number * ratio));
  const pieces = overlays.has("Art") ? paintArt(pen, art, marks, images, device) : 0;
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  const isBare = (/** @type {Shape} */ shape) => !shape.hasArt || !overlays.has("Art");
  const bare = scene.shapes.filter((shape) => shape.thing.tiles && isBare(shape));
  pen.fillStyle = pen.strokeStyle = theme.ink;
  for (const { thing } of bare) paintTiles(pen, thing, view, (thing.active ? 1 : 0.4) / Math.sqrt(bare.length));
  if (overlays.has("Collision")) {
    pen.beginPath();
    for (const mark of marks) traceSolids(pen, art, mark, view);
    Object.assign(pen, { globalAlpha: 1, strokeStyle: "#00c8f0", lineWidth: 1 });
    pen.stroke();
  }
  const [width, height] = [pen.canvas.width / ratio, pen.canvas.height / ratio];
  const inSight = (overlays.has("Objects") ? scene.shapes : [])
    .filter((shape) => !shape.isLayer && isBare(shape) && (shape.isMarked || !overlays.has("Art")))
    .map((shape) => ({ shape, box: inPixels(shape.bounds) }))
    .filter(({ box }) => box[0] < width && box[1] < height && box[0] + box[2] > 0 && box[1] + box[3] > 0);
  for (const { shape, box } of inSight) paintObject(pen, shape, box, view, inSight.length > 2000 ? 1.5 : 4);
  if (overlays.has("Links")) paintLinks(pen, scene, view, theme);
  // With many shapes in view, labels would only hide the shapes or the art.
  paintLabels(
    pen,
    inSight.length > (pieces > 0 ? 40 : 1500) ? [] : inSight.filter(({ shape }) => shape.thing.active),
    theme,
  );
  return pieces + inSight.length;
}

/**
 * @param {Rectangle} bounds
 * @param {Matrix} view
 * @returns {Rectangle}
 */
function boxOf(bounds, view) {
  return [...apply(view, bounds), bounds[2] * view[0], bounds[3] * view[0]];
}

/**
 * Frames things, each in the colour of its tone, and names them.
 * @param {CanvasRenderingContext2D} pen
 * @param {[Shape, string][]} toned
 * @param {Matrix} view
 * @param {Theme} theme
 */
export function paintFrames(pen, toned, view, theme) {
  const placed = toned.map(([shape, tone]) => ({ shape, tone, box: boxOf(shape.bounds, view) }));
  for (const { shape, tone, box } of placed) {
    const room = box[2] > 0 ? 3 : 9;
    pen.beginPath();
    if (shape.outline && shape.outline.points.length > 1) trace(pen, shape.outline, view);
    else pen.rect(box[0] - room, box[1] - room, box[2] + 2 * room, box[3] + 2 * room);
    // The pale line under the frame sets it off from any art.
    for (const [strokeStyle, lineWidth] of [
      [theme.paper, 5],
      [theme.tone(tone), 2.5],
    ])
      Object.assign(pen, { globalAlpha: 1, lineJoin: "round", strokeStyle, lineWidth }).stroke();
  }
  paintLabels(pen, placed.toReversed(), theme);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Pin[]} pins
 * @param {Matrix} view
 * @param {Theme} theme
 */
export function paintPins(pen, pins, view, theme) {
  Object.assign(pen, { globalAlpha: 1, font: `12px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  for (const { at, name, says, isChosen } of pins.toSorted((a, b) => +a.isChosen - +b.isChosen)) {
    const [x, y] = apply(view, at);
    pen.beginPath();
    pen.arc(x, y, isChosen ? 8 : 6, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colourOf(name), strokeStyle: theme.paper, lineWidth: 2 });
    pen.fill();
    pen.stroke();
    if (!isChosen && !says && pins.length > 50) continue;
    const text = clip(says ? `${name}: ${says}` : name, 60);
    const width = pen.measureText(text).width + 10;
    pen.fillStyle = theme.paper;
    pen.fillRect(x - width / 2, y - 28, width, 18);
    pen.fillStyle = isChosen ? theme.tone("accent") : theme.ink;
    pen.fillText(text, x, y - 19);
  }
}

/** @param {string} name */
function colourOf(name) {
  const hue = [...name].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 360, 7);
  return `oklch(0.63 0.16 ${hue})`;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Thing} layer
 * @param {Matrix} view
 * @param {number} strength
 */
function paintTiles(pen, { tiles, at = [0, 0, 0] }, view, strength) {
  if (!tiles) return;
  const { area, edge } = layers.get(tiles) ?? pathsOf(tiles);
  layers.set(tiles, { area, edge });
  pen.save();
  pen.transform(tiles.cell[0] * view[0], 0, 0, tiles.cell[1] * view[0], ...apply(view, at));
  pen.globalAlpha = 0.08 * strength;
  pen.fill(area);
  [pen.globalAlpha, pen.lineWidth] = [0.4 * strength, 1 / (tiles.cell[0] * view[0])];
  pen.stroke(edge);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Shape} shape
 * @param {Rectangle} box
 * @param {Matrix} view
 * @param {number} radius
 */
function paintObject(pen, { thing, outline }, box, view, radius) {
  const [strength, isPoint] = [thing.active ? 1 : 0.25, Math.max(box[2], box[3]) < radius];
  pen.fillStyle = pen.strokeStyle = colourOf(thing.type);
  pen.beginPath();
  if (isPoint) pen.arc(box[0], box[1], radius, 0, 2 * Math.PI);
  else if (outline) trace(pen, outline, view);
  else pen.rect(...box);
  pen.globalAlpha = strength * (isPoint ? 1 : box[2] * box[3] > 20_000 ? 0.03 : 0.25);
  if (isPoint || outline?.is_closed !== false) pen.fill();
  [pen.globalAlpha, pen.lineWidth] = [strength, 1];
  if (!isPoint) pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {Matrix} view
 * @param {Theme} theme
 */
function paintLinks(pen, { art, shapeOf }, view, theme) {
  pen.beginPath();
  for (const ends of art.links) {
    const [from, to] = ends.map((index) => shapeOf.get(index)).map((own) => own && apply(view, centreOf(own.bounds)));
    if (!from || !to) continue;
    const angle = Math.atan2(from[1] - to[1], from[0] - to[0]);
    const barb = (/** @type {number} */ turn) => apply([9, 0, 0, 9, ...to], [Math.cos(turn), Math.sin(turn)]);
    trace(pen, { points: [from, to, barb(angle + 0.4), to, barb(angle - 0.4)], is_closed: false }, [1, 0, 0, 1, 0, 0]);
  }
  Object.assign(pen, { globalAlpha: 0.7, strokeStyle: theme.paper, lineWidth: 3.5 }).stroke();
  Object.assign(pen, { globalAlpha: 1, strokeStyle: theme.tone("violet"), lineWidth: 1.5 }).stroke();
}

/**
 * Paints as many labels as fit without overlapping. Earlier shapes have priority.
 * @param {CanvasRenderingContext2D} pen
 * @param {{shape: Shape, box: Rectangle}[]} placed
 * @param {Theme} theme
 */
function paintLabels(pen, placed, { ink, paper, font }) {
  Object.assign(pen, { globalAlpha: 1, font: `11px ${font}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { lineJoin: "round", lineWidth: 3, strokeStyle: paper, fillStyle: ink });
  /** @type {number[][]} */
  const taken = [];
  for (const {
    shape,
    box: [left, top, width, height],
  } of placed) {
    // An editor's name for an object that has none says nothing.
    if (/^object \d*$/.test(shape.thing.name)) continue;
    const text = clip(shape.thing.name, 24);
    const [x, half] = [left + width / 2, pen.measureText(text).width / 2 + 3];
    const isInside = !shape.hasArt && width > 2 * half && height > LABEL_HEIGHT;
    const y = isInside ? top + Math.min(height / 2, LABEL_HEIGHT) : top + height + 11;
    if (
      taken.some(
        ([otherX, otherY, otherHalf]) => Math.abs(x - otherX) < half + otherHalf && Math.abs(y - otherY) < LABEL_HEIGHT,
      )
    )
      continue;
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    if (taken.push([x, y, half]) === MAX_LABELS) return;
  }
}
