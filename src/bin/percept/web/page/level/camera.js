// Lets a canvas be moved and zoomed with a pointer, a wheel and keys.

/** @typedef {{x: number, y: number, scale: number}} Camera Its centre, and pixels for each unit. */

/**
 * Takes the level to the pixels of a canvas.
 * @param {Camera} camera
 * @param {HTMLElement} canvas
 * @returns {Matrix}
 */
export function viewOf({ x, y, scale }, canvas) {
  return [scale, 0, 0, scale, canvas.clientWidth / 2 - x * scale, canvas.clientHeight / 2 - y * scale];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {{onMove: () => void, onFit: () => void, onPoint: (at: Point) => void, onClick: (at: Point) => void}} handlers
 * @returns {(factor: number) => void} Zooms.
 */
export function steer(canvas, camera, { onMove, onFit, onPoint, onClick }) {
  /** @type {(event: MouseEvent) => Point} */
  const pointAt = ({ offsetX, offsetY }) => [
    camera.x + (offsetX - canvas.clientWidth / 2) / camera.scale,
    camera.y + (offsetY - canvas.clientHeight / 2) / camera.scale,
  ];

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
    onMove();
  }

  /**
   * @param {number} across In pixels.
   * @param {number} down
   */
  function move(across, down) {
    Object.assign(camera, { x: camera.x + across / camera.scale, y: camera.y + down / camera.scale });
    onMove();
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => move(-60, 0),
    ArrowRight: () => move(60, 0),
    ArrowUp: () => move(0, -60),
    ArrowDown: () => move(0, 60),
    "+": () => zoom(1.4),
    "=": () => zoom(1.4),
    "-": () => zoom(1 / 1.4),
    0: onFit,
  };
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  let dragged = 0;
  canvas.addEventListener("pointerdown", (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return onPoint(pointAt(event));
    dragged += Math.hypot(event.movementX, event.movementY);
    move(-event.movementX, -event.movementY);
  });
  canvas.addEventListener("click", (event) => dragged < 5 && onClick(pointAt(event)));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointAt(event));
  });
  return zoom;
}
