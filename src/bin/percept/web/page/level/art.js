// Paints a level's tiles, sprites and texts, and their collision shapes.

import { apply, boundsOf, cornersOf, times, trace } from "./geometry.js";
import { tinted } from "./images.js";

/** @typedef {(import("./images.js").Pixels | null | undefined)[]} Images Undefined while one is on its way. */

const MISSING = "#d633c0";
/** A piece of at most this many pixels across is taken for pixel art, which is enlarged without smoothing. */
const MAX_PIXEL_ART = 64;

/** @param {Colour} colour */
export function css([red, green, blue]) {
  return `rgb(${[red, green, blue].map((share) => Math.round(share * 255))})`;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Art} art
 * @param {Mark[]} marks
 * @param {Images} images
 * @param {Matrix} view Takes the level to the canvas's pixels.
 * @returns {number} How many pieces were in sight.
 */
export function paintArt(pen, art, marks, images, view) {
  let count = 0;
  for (const mark of marks) {
    const [matrix, colour] = [times(view, mark.matrix), mark.colour && css(mark.colour)];
    pen.globalAlpha = Math.min(Math.max(mark.colour?.[3] ?? 1, 0), 1);
    pen.fillStyle = colour ?? "#fff";
    forEachStamp(mark, (index, x, y) => {
      const piece = art.pieces[index];
      const place = snapped(times(times(matrix, [1, 0, 0, 1, x, y]), piece.to));
      if (!isInSight(place, pen.canvas)) return;
      count++;
      pen.setTransform(place[0], place[1], place[2], place[3], place[4], place[5]);
      const pixels = piece.image === undefined ? undefined : images[piece.image];
      if (pixels) paintPiece(pen, pixels, piece.from, place, colour === "rgb(255,255,255)" ? undefined : colour);
      else if (pixels === null) paintMissing(pen, place);
      else if (piece.image === undefined) pen.fillRect(0, 0, 1, 1);
    });
    if (mark.fill) {
      pen.resetTransform();
      pen.beginPath();
      trace(pen, mark.fill, matrix);
      pen.fill();
    }
    if (mark.text) paintText(pen, mark.text, matrix);
  }
  pen.resetTransform();
  pen.globalAlpha = 1;
  return count;
}

/**
 * @param {Mark} mark
 * @param {(piece: number, x: number, y: number) => void} visit
 */
function forEachStamp({ stamps = [] }, visit) {
  for (let at = 0; at < stamps.length; at += 3) visit(stamps[at], stamps[at + 1], stamps[at + 2]);
}

/**
 * Moves the edges of an upright piece to whole pixels, so that no seam shows between tiles.
 * @param {Matrix} place
 * @returns {Matrix}
 */
function snapped(place) {
  const [a, b, c, d, e, f] = place;
  if ((b !== 0 || c !== 0) && (a !== 0 || d !== 0)) return place;
  // The bias keeps two neighbours from rounding their shared edge apart.
  const round = (/** @type {number} */ number) => Math.round(number + 1e-4);
  const [x, y] = [round(e), round(f)];
  return [round(e + a) - x, round(f + b) - y, round(e + c) - x, round(f + d) - y, x, y];
}

/**
 * @param {Matrix} place
 * @param {{width: number, height: number}} canvas
 */
function isInSight([a, b, c, d, e, f], { width, height }) {
  const [across, down] = [Math.abs(a) + Math.abs(c), Math.abs(b) + Math.abs(d)];
  return a * d !== b * c && e + across > 0 && e - across < width && f + down > 0 && f - down < height;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {import("./images.js").Pixels} pixels
 * @param {Rectangle} from
 * @param {Matrix} place
 * @param {string | undefined} colour
 */
function paintPiece(pen, pixels, from, place, colour) {
  const zoom = Math.hypot(place[0], place[1]) / from[2];
  pen.imageSmoothingEnabled = zoom < 1 || (zoom > 1 && zoom < 3 && from[2] > MAX_PIXEL_ART);
  if (colour) pen.drawImage(tinted(pixels, from, colour), 0, 0, 1, 1);
  else pen.drawImage(pixels, from[0], from[1], from[2], from[3], 0, 0, 1, 1);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Matrix} place
 */
function paintMissing(pen, place) {
  pen.beginPath();
  pen.rect(0, 0, 1, 1);
  pen.lineTo(1, 1);
  pen.moveTo(1, 0);
  pen.lineTo(0, 1);
  pen.resetTransform();
  Object.assign(pen, { strokeStyle: MISSING, lineWidth: Math.min(Math.hypot(place[0], place[1]) / 16, 1.5) });
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {NonNullable<Mark["text"]>} text
 * @param {Matrix} matrix
 */
function paintText(pen, { words, bounds: [left, top, width, height], size, align: [across, down] }, matrix) {
  pen.setTransform(...matrix);
  const textAlign = ["left", "center", "right"][Math.round(across * 2)] ?? "left";
  Object.assign(pen, { font: `${size}px system-ui, sans-serif`, textAlign, textBaseline: "middle" });
  // A box that holds only one line is mostly one that grows with its text.
  const room = height >= 2 * size ? width : Infinity;
  const lines = words.split("\n").flatMap((line) => wrapped(pen, line, room));
  const first = top + (height - lines.length * size * 1.2) * down + size * 0.6;
  lines.forEach((line, at) => pen.fillText(line, left + width * across, first + at * size * 1.2));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} line
 * @param {number} width
 */
function wrapped(pen, line, width) {
  const lines = [""];
  for (const word of line.match(/[\u2e80-\uffff]|[^\s\u2e80-\uffff]*\s*/g) ?? []) {
    if (lines.at(-1) && pen.measureText((lines.at(-1) + word).trimEnd()).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/**
 * Adds the collision shapes of a mark to the pen's path.
 * @param {CanvasRenderingContext2D} pen
 * @param {Art} art
 * @param {Mark} mark
 * @param {Matrix} view
 */
export function traceSolids(pen, art, mark, view) {
  const matrix = times(view, mark.matrix);
  for (const shape of mark.solid ?? []) trace(pen, shape, matrix);
  forEachStamp(mark, (piece, x, y) => {
    for (const shape of art.pieces[piece].solid ?? []) trace(pen, shape, times(matrix, [1, 0, 0, 1, x, y]));
  });
}

/**
 * The rectangle around the pieces of a mark, if it has any.
 * @param {Art} art
 * @param {Mark} mark
 */
export function extentOfMark(art, mark) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  forEachStamp(mark, (piece, x, y) => {
    const [a, b, c, d, e, f] = art.pieces[piece].to;
    left = Math.min(left, x + e + Math.min(a, 0) + Math.min(c, 0));
    right = Math.max(right, x + e + Math.max(a, 0) + Math.max(c, 0));
    top = Math.min(top, y + f + Math.min(b, 0) + Math.min(d, 0));
    bottom = Math.max(bottom, y + f + Math.max(b, 0) + Math.max(d, 0));
  });
  if (left <= right)
    return boundsOf(cornersOf([left, top, right - left, bottom - top]).map((own) => apply(mark.matrix, own)));
}
