// Fetches and decodes the images of a level's art, and tints them.

import { bytes, once } from "../api.js";

/** @typedef {HTMLCanvasElement | ImageBitmap} Pixels */

/** @type {WeakMap<Pixels, Map<string, HTMLCanvasElement>>} */
const tints = new WeakMap();

/**
 * @param {ArtImage} image
 * @returns {Promise<Pixels | null>} Null for one that is missing, or of a format that browsers lack.
 */
export async function load({ path, size, clear }) {
  const pixels = size && (await once(decode, path, { width: size[0], height: size[1] }).catch(() => null));
  return pixels && clear ? withoutColour(pixels, clear) : (pixels ?? null);
}

/**
 * @param {string} path
 * @param {Settings} size
 * @returns {Promise<Pixels>}
 */
async function decode(path, { width, height }) {
  const blob = await bytes("image", { path });
  if (!/\.svg$/i.test(path)) return createImageBitmap(blob, { colorSpaceConversion: "none" });
  const pen = penOf(Number(width), Number(height));
  pen.drawImage(await svgImage(await blob.text()), 0, 0, Number(width), Number(height));
  return pen.canvas;
}

/**
 * As an image, an SVG file runs no script and loads nothing.
 * @param {string} text
 */
export async function svgImage(text) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  return image;
}

/**
 * @param {number} width
 * @param {number} height
 */
export function penOf(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: Math.max(width, 1),
    height: Math.max(height, 1),
  });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * @param {Pixels} pixels
 * @param {Colour} colour
 */
function withoutColour(pixels, colour) {
  const pen = penOf(pixels.width, pixels.height);
  pen.drawImage(pixels, 0, 0);
  const all = pen.getImageData(0, 0, pixels.width, pixels.height);
  const [red, green, blue] = colour.map((share) => Math.round(share * 255));
  for (let at = 0; at < all.data.length; at += 4)
    if (all.data[at] === red && all.data[at + 1] === green && all.data[at + 2] === blue) all.data[at + 3] = 0;
  pen.putImageData(all, 0, 0);
  return pen.canvas;
}

/**
 * A part of an image, multiplied by a colour.
 * @param {Pixels} pixels
 * @param {Rectangle} from
 * @param {string} colour
 */
export function tinted(pixels, [left, top, width, height], colour) {
  const known = tints.get(pixels) ?? new Map();
  const key = [left, top, width, height, colour].join();
  if (!known.has(key)) {
    const pen = penOf(Math.min(width, pixels.width), Math.min(height, pixels.height));
    pen.drawImage(pixels, -left, -top);
    Object.assign(pen, { globalCompositeOperation: "multiply", fillStyle: colour });
    pen.fillRect(0, 0, width, height);
    // Multiplying has made every pixel opaque.
    pen.globalCompositeOperation = "destination-in";
    pen.drawImage(pixels, -left, -top);
    tints.set(pixels, known.set(key, pen.canvas));
  }
  return /** @type {HTMLCanvasElement} */ (known.get(key));
}
