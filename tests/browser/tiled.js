// Compares the page's art for a Tiled map with what Tiled's own `tmxrasterizer` draws.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** A pixel matches if no channel is further off than this, of 255. */
const TOLERANCE = 4;

/** The share of pixels that match, among those that either picture paints. */
export async function likeness({ page, url, at }, map) {
  const plan = await (await page.request.get(`${url}/api/level`, { params: { handle: map, art: true } })).json();
  // Tiled draws the outlines of plain objects in a style of its own, so layers of nothing else are left out.
  const painted = new Set(plan.art.marks.filter((mark) => mark.stamps).map((mark) => plan.results[mark.thing].parent));
  const isPlain = (_, index) =>
    !painted.has(index) && plan.results.some((own) => own.parent === index && own.kind === "object");
  const hidden = plan.results.filter(isPlain).flatMap(({ name }) => ["--hide-layer", name]);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "percept-"));
  const env = { ...process.env, QT_QPA_PLATFORM: "offscreen" };
  execFileSync("tmxrasterizer", [...hidden, at(map), path.join(folder, "map.png")], { env, stdio: "pipe" });
  const theirs = fs.readFileSync(path.join(folder, "map.png"), "base64");
  fs.rmSync(folder, { recursive: true });
  return page.evaluate(compare, { text: JSON.stringify(plan), theirs, tolerance: TOLERANCE });
}

async function compare({ text, theirs, tolerance }) {
  const [{ paintArt }, { load }] = await Promise.all([import("/page/level/art.js"), import("/page/level/images.js")]);
  const { art, results } = JSON.parse(text);
  const marks = art.marks.filter((mark) => mark.stamps && results[mark.thing].active);
  const [images, image] = [await Promise.all(art.images.map(load)), new Image()];
  image.src = `data:image/png;base64,${theirs}`;
  await image.decode();
  const { width, height } = image;
  const pixels = (paint) => {
    const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    paint(pen);
    return pen.getImageData(0, 0, width, height).data;
  };
  const [x, y] = origin();
  const wanted = pixels((pen) => pen.drawImage(image, 0, 0));
  const got = pixels((pen) => paintArt(pen, art, marks, images, [1, 0, 0, 1, -x, -y]));
  let [same, all] = [0, 0];
  for (let at = 0; at < got.length; at += 4) {
    if (got[at + 3] === 0 && wanted[at + 3] === 0) continue;
    const shown = (data, channel) => (channel === 3 ? data[at + 3] : (data[at + channel] * data[at + 3]) / 255);
    same += [0, 1, 2, 3].every((channel) => Math.abs(shown(got, channel) - shown(wanted, channel)) <= tolerance);
    all++;
  }
  return same / all;

  /** Tiled's picture begins at the map's corner, moved out by the offsets of its layers. An infinite map has none. */
  function origin() {
    const offsets = results.filter((thing) => thing.kind === "layer").map((thing) => thing.at ?? [0, 0]);
    if (art.bounds)
      return [0, 1].map((axis) => art.bounds[axis] + Math.floor(Math.min(0, ...offsets.map((own) => own[axis]))));
    const corner = (data) => {
      let [left, top] = [Infinity, Infinity];
      for (let at = 0; at < width * height; at++)
        if (data[4 * at + 3]) [left, top] = [Math.min(left, at % width), Math.min(top, Math.floor(at / width))];
      return [left, top];
    };
    const places = marks.flatMap(({ stamps, matrix }) =>
      stamps.flatMap((piece, at) =>
        at % 3 ? [] : [[stamps[at + 1] + matrix[4], stamps[at + 2] + matrix[5] - art.pieces[piece].from[3]]],
      ),
    );
    const start = [0, 1].map(
      (axis) => Math.floor(places.reduce((least, own) => Math.min(least, own[axis]), Infinity)) - 64,
    );
    const ours = corner(pixels((pen) => paintArt(pen, art, marks, images, [1, 0, 0, 1, -start[0], -start[1]])));
    return corner(pixels((pen) => pen.drawImage(image, 0, 0))).map((own, axis) => start[axis] + ours[axis] - own);
  }
}
