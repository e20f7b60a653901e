// The map of which level leads to which.

import { recordAddress } from "./address.js";
import { get } from "./api.js";
import { h, svg } from "./dom.js";
import { arrowHead, graphNode } from "./links.js";
import { link, panel } from "./parts.js";
import { t } from "./words.js";

const [WIDTH, COLUMN, ROW] = [156, 216, 38];

/** So that a save does not change it. */
let zoom = 1;

export async function atlasView() {
  /** @type {LevelMap} */
  const { levels, routes } = await get("levels");
  const places = layOut(routes);
  const alone = levels.filter((level) => !places.has(level.id));
  return [
    h("h1", {}, t("Which level leads to which")),
    levels.length === 0 && h("p", "faint", t("There are no levels.")),
    routes.length > 0 && [
      h("p", "faint", t("A dashed arrow is inferred from a name. Click an arrow to see what makes it.")),
      framed(draw(places, routes)),
    ],
    alone.length > 0 &&
      panel(
        t("No way in or out is known"),
        h(
          "p",
          "chips",
          alone.map((level) => h("span", "chip", link(level))),
        ),
      ),
  ];
}

/**
 * Puts the map under a box that finds a level, and buttons that zoom.
 * @param {SVGElement} map
 */
function framed(map) {
  const [width, height] = ["width", "height"].map((name) => Number(map.getAttribute(name)));
  const port = h("div", { class: "atlas", "data-keeps": "atlas" }, map);
  /** @param {number} to */
  const zoomTo = (to) => {
    const factor = Math.min(Math.max(to, 0.05), 3) / zoom;
    const [left, top] = [port.scrollLeft + port.clientWidth / 2, port.scrollTop + port.clientHeight / 2];
    map.style.width = `${width * (zoom *= factor)}px`;
    port.scrollTo(left * factor - port.clientWidth / 2, top * factor - port.clientHeight / 2);
  };
  /** @param {{target: HTMLInputElement}} event */
  const input = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const node of map.querySelectorAll(".node"))
      node.classList.toggle("subject", Boolean(wanted) && node.textContent.toLowerCase().includes(wanted));
    map.classList.toggle("searched", Boolean(wanted));
    map.querySelector(".subject")?.scrollIntoView({ block: "center", inline: "center" });
  };
  port.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(zoom * Math.exp(-event.deltaY * 0.003));
  });
  map.setAttribute("viewBox", `0 0 ${width} ${height}`);
  zoomTo(zoom);
  const fit = () => zoomTo(Math.min(port.clientWidth / width, (innerHeight * 0.7) / height, 1));
  const tools = [
    h("input", { type: "search", placeholder: t("Find a level"), "aria-label": t("Find a level"), input }),
    h("button", { class: "button", "aria-label": t("Zoom out"), click: () => zoomTo(zoom / 1.4) }, "−"),
    h("button", { class: "button", "aria-label": t("Zoom in"), click: () => zoomTo(zoom * 1.4) }, "+"),
    h("button", { class: "button", click: fit }, t("Fit")),
  ];
  return [h("div", "filters", tools), port];
}

/** @typedef {Map<string, {record: Named, x: number, y: number}>} Places */

/**
 * Lays out each group of connected levels as a tree of shortest routes. The root is a level that nothing leads to,
 * or else the level with the most routes.
 * @param {Route[]} routes
 * @returns {Places}
 */
function layOut(routes) {
  /** @type {Map<string, {record: Named, near: Set<string>, isEntered: boolean}>} */
  const nodes = new Map();
  for (const { from, to } of routes) {
    for (const [record, other] of [
      [from, to],
      [to, from],
    ]) {
      const node = nodes.get(record.id) ?? { record, near: new Set(), isEntered: false };
      nodes.set(record.id, { ...node, near: node.near.add(other.id), isEntered: node.isEntered || record === to });
    }
  }
  /** @type {Places} */
  const places = new Map();
  let rows = 0;
  const worth = (/** @type {{near: Set<string>, isEntered: boolean}} */ node) =>
    node.near.size + (node.isEntered ? 0 : 2);
  for (const { record: root } of [...nodes.values()].sort((a, b) => worth(b) - worth(a))) {
    if (places.has(root.id)) continue;
    const branches = new Map([[root.id, /** @type {string[]} */ ([])]]);
    for (const [id, own] of branches) {
      own.push(...[...(nodes.get(id)?.near ?? [])].filter((other) => !branches.has(other)));
      for (const other of own) branches.set(other, []);
    }
    /** @type {(id: string, depth: number) => number} */
    const place = (id, depth) => {
      const below = (branches.get(id) ?? []).map((other) => place(other, depth + 1));
      const y = below[0] ?? ++rows * ROW - ROW / 3;
      places.set(id, { record: nodes.get(id)?.record ?? root, x: 10 + depth * COLUMN, y });
      return y;
    };
    place(root.id, 0);
    rows += 0.5;
  }
  return places;
}

/**
 * @param {Places} places
 * @param {Route[]} routes
 */
function draw(places, routes) {
  const all = [...places.values()];
  const edges = routes.map(({ from, to, through, certainty }) => {
    const [start, end] = [from, to].map(({ id }) => places.get(id) ?? all[0]);
    const [leaves, enters] = [start.x <= end.x ? 1 : -1, start.x < end.x ? -1 : 1];
    const [x, toX] = [start.x + (leaves > 0 ? WIDTH : 0), end.x + (enters > 0 ? WIDTH : 0)];
    const d = `M${x} ${start.y}C${x + leaves * 38} ${start.y} ${toX + enters * 38} ${end.y} ${toX} ${end.y}`;
    const edge = svg(
      "a",
      { class: "route", href: recordAddress(through.id) },
      svg("title", {}, `${from.label} → ${to.label}: ${through.label}`),
      svg("path", { d, class: "reach" }),
      svg("path", { d, class: `edge ${certainty}`, "marker-end": "url(#arrow)" }),
    );
    return { edge, ends: [from.id, to.id] };
  });
  const boxes = all.map(({ record, x, y }) => {
    const box = graphNode(record, { x, y, width: WIDTH, text: record.title ?? record.label });
    for (const name of ["pointerenter", "pointerleave", "focus", "blur"]) {
      box.addEventListener(name, () =>
        edges.forEach(({ edge, ends }) =>
          edge.classList.toggle("lit", ["pointerenter", "focus"].includes(name) && ends.includes(record.id)),
        ),
      );
    }
    return box;
  });
  const [width, height] = [Math.max(...all.map(({ x }) => x)) + WIDTH + 50, Math.max(...all.map(({ y }) => y)) + ROW];
  return svg(
    "svg",
    { class: "graph", width, height },
    arrowHead(),
    edges.map(({ edge }) => edge),
    boxes,
  );
}
