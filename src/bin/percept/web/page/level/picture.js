// A level on a canvas that can be moved, zoomed and clicked.

import { fill, h } from "../dom.js";
import { t } from "../words.js";
import { steer, viewOf } from "./camera.js";
import { centreOf } from "./geometry.js";
import { load, penOf } from "./images.js";
import { paintFrames, paintPins, paintScene } from "./paint.js";
import { sceneOf, shapeAt, sidesOf } from "./projection.js";

/** @typedef {import("./projection.js").Side} Side */
/** @typedef {import("./projection.js").Shape} Shape */

const MARGIN = 36;
const OVERLAYS = ["Art", "Objects", "Collision", "Links", "Problems"];
/** A picture of more pieces than this is only shifted while it moves, and is painted again once it rests. */
const MAX_LIVE_PIECES = 2000;
const REST_MS = 150;

/** @type {Map<string, import("./camera.js").Camera & {side: Side, width?: number}>} So that a save does not move the picture. */
const cameras = new Map();
const overlays = new Set((localStorage.getItem("overlays") ?? "Art Objects Problems").split(" "));

/**
 * @param {LevelPlan} plan
 * @param {(index: number, at: Point) => void} onChoose Gets -1 for a click on nothing.
 */
export function picture(plan, onChoose) {
  const sides = sidesOf(plan);
  const remembered = cameras.get(plan.level.id);
  const camera =
    remembered && sides.includes(remembered.side)
      ? remembered
      : { side: sides[0] ?? "From above", x: 0, y: 0, scale: 0 };
  cameras.set(plan.level.id, camera);
  let [scene, chosen, frame, timer] = [sceneOf(plan, camera.side), -1, 0, 0];
  /** @type {{view: Matrix, canvas: HTMLCanvasElement, pieces: number} | undefined} The scene as it was last painted. */
  let still;
  const shown = { changes: new Map(), problems: new Map(), pins: /** @type {import("./paint.js").Pin[]} */ ([]) };
  /** @type {import("./art.js").Images} */
  const images = [];
  const label = t("The level. Drag or use the arrow keys to move, and scroll or press + and − to zoom.");
  const canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": label, "aria-busy": "true" });
  const [tabs, missing] = [h("span"), h("details", { class: "missing", hidden: true })];

  function redraw() {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      if (!canvas.clientWidth) return;
      if (!camera.scale || Math.abs(canvas.clientWidth - (camera.width ?? 0)) > MARGIN) begin();
      paint();
    });
  }

  function repaint() {
    still = undefined;
    redraw();
  }

  function paint() {
    const [view, ratio, style] = [viewOf(camera, canvas), devicePixelRatio, getComputedStyle(canvas)];
    const theme = { ink: style.color, paper: style.caretColor, font: style.fontFamily, tone };
    [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
    const hasMoved = still?.view.join() !== view.join();
    clearTimeout(timer);
    if (!still || (hasMoved && still.pieces <= MAX_LIVE_PIECES)) {
      const pen = penOf(canvas.width, canvas.height);
      const marks = scene.marks.filter((mark) => mark.thing === undefined || isShown(mark.thing));
      still = { view, canvas: pen.canvas, pieces: paintScene(pen, scene, view, { marks, images, overlays, theme }) };
    } else if (hasMoved) timer = setTimeout(repaint, REST_MS);
    const [pen, zoom] = [/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), view[0] / still.view[0]];
    const [x, y] = [4, 5].map((at) => (view[at] - (still?.view[at] ?? 0) * zoom) * ratio);
    pen.drawImage(still.canvas, x, y, still.canvas.width * zoom, still.canvas.height * zoom);
    pen.scale(ratio, ratio);
    const toned = [...shown.changes, ...(overlays.has("Problems") ? shown.problems : []), [chosen, "accent"]];
    const framed = toned.map(([index, name]) => [scene.shapeOf.get(index), name]).filter(([shape]) => shape);
    paintFrames(pen, /** @type {[Shape, string][]} */ (framed), view, theme);
    paintPins(pen, shown.pins, view, theme);
  }

  /** @param {string} name One of the style sheet's colours. */
  function tone(name) {
    canvas.style.outlineColor = `var(--${name})`;
    const colour = getComputedStyle(canvas).outlineColor;
    canvas.style.outlineColor = "";
    return colour;
  }

  /**
   * What starts inactive is painted only while it, or something around it, is chosen.
   * @param {number | undefined} index
   * @returns {boolean}
   */
  function isShown(index) {
    const thing = index === undefined ? undefined : plan.results[index];
    const isHidden = (/** @type {number | undefined} */ own) => own !== undefined && !plan.results[own].active;
    return Boolean(thing && (thing.active || index === chosen || (isHidden(thing.parent) && isShown(thing.parent))));
  }

  function fit() {
    const [, , width, height] = scene.extent;
    const scale = Math.min((canvas.clientWidth - MARGIN) / width, (canvas.clientHeight - 2 * MARGIN) / height);
    [camera.x, camera.y] = centreOf(scene.extent);
    camera.scale = Number.isFinite(scale) && scale > 0 ? scale : 1;
    repaint();
  }

  /** The whole of a side-scroller is a thin strip, so such a level opens at its start, or at what is chosen. */
  function begin() {
    camera.width = canvas.clientWidth;
    fit();
    const [left, , width, height] = scene.extent;
    if (!scene.bounds || width < 4 * height) return;
    camera.scale = Math.max(camera.scale, canvas.clientHeight / 2 / height);
    const wanted = scene.shapeOf.get(chosen);
    camera.x = wanted?.isLayer === false ? wanted.bounds[0] : left + (canvas.clientWidth / 2 - MARGIN) / camera.scale;
  }

  /** @param {Side} side */
  function turnTo(side) {
    if (side !== camera.side) [camera.side, camera.scale, scene] = [side, 0, sceneOf(plan, side)];
    const tab = (/** @type {Side} */ other) =>
      h("button", { class: "button", "aria-current": other === side && "true", click: () => turnTo(other) }, t(other));
    fill(tabs, sides.length > 1 && sides.map(tab));
    repaint();
  }

  /**
   * As in an editor, the first click on an instance chooses all of it, and the next one the part.
   * @param {Point} at
   */
  function thingAt(at) {
    const part = shapeAt(scene, at, camera.scale)?.index ?? -1;
    /** @type {(index: number) => number} */
    const whole = (index) => (plan.results[index]?.key ? whole(plan.results[index].parent ?? -1) : index);
    return whole(part) === whole(chosen) ? part : whole(part);
  }

  /** @param {string} name */
  function toggle(name) {
    const click = (/** @type {{target: HTMLElement}} */ { target }) => {
      if (!overlays.delete(name)) overlays.add(name);
      target.ariaPressed = String(overlays.has(name));
      localStorage.setItem("overlays", [...overlays].join(" "));
      repaint();
    };
    return h("button", { class: "button", "aria-pressed": String(overlays.has(name)), click }, t(name));
  }

  async function loadImages() {
    await Promise.all(plan.art.images.map(async (image, at) => (images[at] = await load(image))));
    const paths = plan.art.images.filter((_, at) => !images[at]).map(({ path }) => h("div", {}, path));
    fill(missing, h("summary", {}, t("Images that cannot be shown: {0}", paths.length)), paths);
    [missing.hidden, canvas.ariaBusy] = [paths.length === 0, "false"];
    repaint();
  }

  const zoom = steer(canvas, camera, {
    onMove: redraw,
    onFit: fit,
    onClick: (at) => onChoose(thingAt(at), at),
    onPoint: (at) => {
      const thing = plan.results[thingAt(at)];
      [canvas.title, canvas.style.cursor] = thing ? [`${thing.name} (${thing.type})`, "pointer"] : ["", ""];
    },
  });
  new ResizeObserver(repaint).observe(canvas);
  turnTo(camera.side);
  loadImages();
  const tools = h(
    "div",
    "tools",
    tabs,
    h("button", { class: "button", "aria-label": t("Zoom out"), click: () => zoom(1 / 1.5) }, "−"),
    h("button", { class: "button", "aria-label": t("Zoom in"), click: () => zoom(1.5) }, "+"),
    h("button", { class: "button", click: fit }, t("Fit")),
  );
  return {
    element:
      sides.length > 0
        ? h("div", "picture", canvas, h("div", "tools overlays", OVERLAYS.map(toggle), missing), tools)
        : h("div", "picture empty faint", t("Nothing here has a place to be drawn at.")),
    /** @param {Partial<typeof shown>} more Things by their index, each with the name of a colour, and residents. */
    show(more) {
      Object.assign(shown, more);
      redraw();
    },
    /** @param {number} index */
    select(index) {
      const changesArt = [chosen, index].some((own) => plan.results[own]?.active === false);
      chosen = index;
      const side = scene.shapeOf.has(index) ? undefined : sideWith(plan, sides, index);
      if (side) turnTo(side);
      const shape = scene.shapeOf.get(index);
      if (shape && !shape.isLayer && canvas.clientWidth) {
        const [[x, y], [, , width, height]] = [centreOf(shape.bounds), shape.bounds];
        const isOutOfSight =
          (Math.abs(x - camera.x) - width / 2) * camera.scale * 2 > canvas.clientWidth ||
          (Math.abs(y - camera.y) - height / 2) * camera.scale * 2 > canvas.clientHeight;
        if (isOutOfSight) Object.assign(camera, { x, y });
      }
      (changesArt ? repaint : redraw)();
    },
  };
}

/**
 * @param {LevelPlan} plan
 * @param {Side[]} sides
 * @param {number} index
 */
function sideWith(plan, sides, index) {
  const thing = plan.results[index];
  return thing?.on_screen ? "Interface" : thing?.at && sides.find((side) => side !== "Interface");
}
