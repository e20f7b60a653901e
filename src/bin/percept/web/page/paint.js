// Paints one frame of a level's picture.

import { clip } from "./dom.js";
import { pathsOf } from "./projection.js";

/** @typedef {import("./projection.js").Shape} Shape */
/** @typedef {import("./picture.js").Camera} Camera */

const MAX_LABELS = 150;
const LABEL_HEIGHT = 14;

/** @type {WeakMap<Tiles, {area: Path2D, edge: Path2D}>} */
const layers = new WeakMap();

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Shape[]} shapes
 * @param {[number, number] | undefined} size Of the level.
 * @param {number} chosen
 */
export function paint(canvas, { x, y, scale }, shapes, size, chosen) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { color: ink, backgroundColor: paper, outlineColor: accent, fontFamily } = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  /** @type {(bounds: Rectangle) => Rectangle} */
  const inPixels = ([left, top, across, down]) => [
    (left - x) * scale + width / 2,
    (top - y) * scale + height / 2,
    across * scale,
    down * scale,
  ];
  pen.fillStyle = pen.strokeStyle = ink;
  pen.globalAlpha = 0.3;
  if (size) pen.strokeRect(...inPixels([0, 0, ...size]));
  const layerCount = shapes.filter((shape) => shape.thing.tiles).length;
  /** @type {{shape: Shape, box: Rectangle}[]} */
  const inSight = [];
  for (const shape of shapes) {
    const box = inPixels(shape.bounds);
    const { tiles, active } = shape.thing;
    pen.fillStyle = pen.strokeStyle = shape.index === chosen ? accent : ink;
    if (tiles)
      paintTiles(pen, tiles, box, scale, shape.index === chosen ? 2.5 : (active ? 1 : 0.4) / Math.sqrt(layerCount));
    else if (box[0] < width && box[1] < height && box[0] + box[2] > 0 && box[1] + box[3] > 0)
      inSight.push({ shape, box });
  }
  for (const { shape, box } of inSight) paintObject(pen, shape.thing, box, inSight.length > 2000 ? 1.5 : 4);
  const marked = inSight.filter(({ shape }) => shape.index === chosen);
  Object.assign(pen, { globalAlpha: 1, strokeStyle: accent, lineWidth: 2.5 });
  for (const { box } of marked) {
    const room = box[2] > 0 ? 3 : 9;
    pen.strokeRect(box[0] - room, box[1] - room, box[2] + 2 * room, box[3] + 2 * room);
  }
  Object.assign(pen, {
    font: `11px ${fontFamily}`,
    textAlign: "center",
    textBaseline: "middle",
    lineJoin: "round",
    lineWidth: 3,
    strokeStyle: paper,
    fillStyle: ink,
  });
  // With many shapes in view, labels would only hide the shapes.
  paintLabels(pen, [...marked, ...(inSight.length > 1500 ? [] : inSight.filter(({ shape }) => shape.thing.active))]);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Tiles} tiles
 * @param {Rectangle} origin
 * @param {number} scale
 * @param {number} strength
 */
function paintTiles(pen, tiles, [left, top], scale, strength) {
  const { area, edge } = layers.get(tiles) ?? pathsOf(tiles);
  layers.set(tiles, { area, edge });
  pen.save();
  pen.transform(tiles.cell[0] * scale, 0, 0, tiles.cell[1] * scale, left, top);
  pen.globalAlpha = 0.08 * strength;
  pen.fill(area);
  [pen.globalAlpha, pen.lineWidth] = [0.4 * strength, 1 / (tiles.cell[0] * scale)];
  pen.stroke(edge);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Thing} thing
 * @param {Rectangle} box
 * @param {number} radius
 */
function paintObject(pen, thing, box, radius) {
  const hue = [...thing.type].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 360, 7);
  const [strength, isPoint] = [thing.active ? 1 : 0.25, Math.max(box[2], box[3]) < radius];
  pen.fillStyle = pen.strokeStyle = `oklch(0.63 0.16 ${hue})`;
  pen.beginPath();
  if (isPoint) pen.arc(box[0], box[1], radius, 0, 2 * Math.PI);
  else pen.rect(...box);
  pen.globalAlpha = strength * (isPoint ? 1 : box[2] * box[3] > 20_000 ? 0.03 : 0.25);
  pen.fill();
  pen.globalAlpha = strength;
  if (!isPoint) pen.stroke();
}

/**
 * Paints as many labels as fit without overlapping. Earlier shapes have priority.
 * @param {CanvasRenderingContext2D} pen
 * @param {{shape: Shape, box: Rectangle}[]} placed
 */
function paintLabels(pen, placed) {
  /** @type {number[][]} */
  const taken = [];
  for (const {
    shape,
    box: [left, top, width, height],
  } of placed) {
    const text = clip(shape.thing.name, 24);
    const [x, half] = [left + width / 2, pen.measureText(text).width / 2 + 3];
    const y = width > 2 * half && height > LABEL_HEIGHT ? top + Math.min(height / 2, LABEL_HEIGHT) : top + height + 11;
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
