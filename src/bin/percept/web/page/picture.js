// A level on a canvas that can be moved, zoomed and clicked.

import { fill, h } from "./dom.js";
import { paint } from "./paint.js";
import { extentOf, shapesOf, sidesOf } from "./projection.js";
import { t } from "./words.js";

/** @typedef {import("./projection.js").Side} Side */
/** @typedef {{side: Side, x: number, y: number, scale: number}} Camera Its centre, and pixels for each unit. */

const MARGIN = 36;
const REACH = 9;

/** @type {Map<string, Camera>} So that a save does not move the picture. */
const cameras = new Map();

/**
 * @param {LevelPlan} plan
 * @param {(index: number) => void} onChoose
 */
export function picture(plan, onChoose) {
  const sides = sidesOf(plan);
  if (sides.length === 0)
    return { element: h("div", "picture empty faint", t("Nothing here has a place to be drawn at.")), select() {} };
  const remembered = cameras.get(plan.level.id);
  const camera = remembered && sides.includes(remembered.side) ? remembered : { side: sides[0], x: 0, y: 0, scale: 0 };
  cameras.set(plan.level.id, camera);
  let [shapes, chosen, frame] = [shapesOf(plan, camera.side), -1, 0];
  const label = t("The level. Drag or use the arrow keys to move, and scroll or press + and − to zoom.");
  const canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": label, keydown });
  const tabs = h("span");

  function redraw() {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      if (!canvas.clientWidth) return;
      if (!camera.scale) begin();
      paint(canvas, camera, shapes, plan.size, chosen);
    });
  }

  function fit() {
    const [left, top, width, height] = extentOf(plan, shapes);
    const scale = Math.min((canvas.clientWidth - 2 * MARGIN) / width, (canvas.clientHeight - 2 * MARGIN) / height);
    Object.assign(camera, {
      x: left + width / 2,
      y: top + height / 2,
      scale: Number.isFinite(scale) && scale > 0 ? scale : 1,
    });
    redraw();
  }

  /** The whole of a side-scroller is a thin strip, so such a level opens at its start, or at what is chosen. */
  function begin() {
    fit();
    const [left, , width, height] = extentOf(plan, shapes);
    if (!plan.size || width < 4 * height) return;
    camera.scale = Math.max(camera.scale, canvas.clientHeight / 2 / height);
    const wanted = shapes.find((shape) => shape.index === chosen && !shape.thing.tiles);
    camera.x = wanted ? wanted.bounds[0] : left + (canvas.clientWidth / 2 - MARGIN) / camera.scale;
  }

  /** @param {Side} side */
  function turnTo(side) {
    if (side !== camera.side) Object.assign(camera, { side, scale: 0 });
    shapes = shapesOf(plan, side);
    fill(
      tabs,
      sides.length > 1 &&
        sides.map((other) =>
          h(
            "button",
            { class: "button", "aria-current": other === side && "true", click: () => turnTo(other) },
            t(other),
          ),
        ),
    );
    redraw();
  }

  /** @param {{offsetX: number, offsetY: number}} pixel */
  function pointAt({ offsetX, offsetY }) {
    return [
      camera.x + (offsetX - canvas.clientWidth / 2) / camera.scale,
      camera.y + (offsetY - canvas.clientHeight / 2) / camera.scale,
    ];
  }

  /**
   * @param {number} factor
   * @param {number[]} fixed The point that stays where it is.
   */
  function zoom(factor, [x, y] = [camera.x, camera.y]) {
    const scale = Math.min(Math.max(camera.scale * factor, 1e-5), 1e5);
    Object.assign(camera, {
      x: x + ((camera.x - x) * camera.scale) / scale,
      y: y + ((camera.y - y) * camera.scale) / scale,
      scale,
    });
    redraw();
  }

  /**
   * @param {number} across In pixels.
   * @param {number} down
   */
  function move(across, down) {
    Object.assign(camera, { x: camera.x + across / camera.scale, y: camera.y + down / camera.scale });
    redraw();
  }

  /**
   * The smallest thing under the pointer, which could never be clicked if a larger one were chosen first.
   * @param {MouseEvent} event
   */
  function thingAt(event) {
    const [x, y] = pointAt(event);
    let [best, least] = [-1, Infinity];
    for (const {
      index,
      thing,
      bounds: [left, top, width, height],
    } of shapes) {
      const distance =
        Math.hypot(Math.max(left - x, 0, x - left - width), Math.max(top - y, 0, y - top - height)) * camera.scale;
      const cost = width * height * camera.scale ** 2 + distance + (thing.active ? 0 : 1e9);
      if (!thing.tiles && distance <= (Math.min(width, height) * camera.scale < REACH ? REACH : 0) && cost < least)
        [best, least] = [index, cost];
    }
    return best;
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => move(-60, 0),
      ArrowRight: () => move(60, 0),
      ArrowUp: () => move(0, -60),
      ArrowDown: () => move(0, 60),
      "+": () => zoom(1.4),
      "=": () => zoom(1.4),
      "-": () => zoom(1 / 1.4),
      0: fit,
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  let dragged = 0;
  canvas.addEventListener("pointerdown", (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) {
      dragged += Math.hypot(event.movementX, event.movementY);
      return move(-event.movementX, -event.movementY);
    }
    const thing = plan.results[thingAt(event)];
    [canvas.title, canvas.style.cursor] = thing ? [`${thing.name} (${thing.type})`, "pointer"] : ["", ""];
  });
  canvas.addEventListener("click", (event) => dragged < 5 && onChoose(thingAt(event)));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointAt(event));
  });
  new ResizeObserver(redraw).observe(canvas);
  turnTo(camera.side);
  const tools = h(
    "div",
    "tools",
    tabs,
    h("button", { class: "button", "aria-label": t("Zoom out"), click: () => zoom(1 / 1.5) }, "−"),
    h("button", { class: "button", "aria-label": t("Zoom in"), click: () => zoom(1.5) }, "+"),
    h("button", { class: "button", click: fit }, t("Fit")),
  );
  return {
    element: h("div", "picture", canvas, tools),
    /** @param {number} index */
    select(index) {
      chosen = index;
      const has = (/** @type {Side} */ side) =>
        (side === camera.side ? shapes : shapesOf(plan, side)).some((shape) => shape.index === index);
      turnTo([camera.side, ...sides].find(has) ?? camera.side);
      const [left, top, width, height] = shapes.find((shape) => shape.index === index && !shape.thing.tiles)
        ?.bounds ?? [camera.x, camera.y, 0, 0];
      const [x, y] = [left + width / 2, top + height / 2];
      const isOutOfSight =
        (Math.abs(x - camera.x) - width / 2) * camera.scale * 2 > canvas.clientWidth ||
        (Math.abs(y - camera.y) - height / 2) * camera.scale * 2 > canvas.clientHeight;
      if (canvas.clientWidth && isOutOfSight) Object.assign(camera, { x, y });
    },
  };
}
