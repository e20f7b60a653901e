// The numbers of a statement's results as bars or points, each of which leads to its row.

import { address, changed } from "./address.js";
import { query } from "./api.js";
import { clip, h, svg } from "./dom.js";
import { GROUPING, numbersOf, rowsOf } from "./numbers.js";
import { nameOf, notes } from "./parts.js";
import { showInBox } from "./search.js";
import { t } from "./words.js";

const MAX_POINTS = 5000;
const MAX_BARS = 60;
const [WIDTH, HEIGHT, BAR, EDGE] = [860, 460, 24, 40];

/** @typedef {{name: string, href: string, x: number, y: number}} Dot */

/** @param {Record<string, string>} settings */
export async function chartView(settings) {
  const { q = "" } = settings;
  showInBox(q);
  const answer = await query(q, { limit: MAX_POINTS });
  const names = [...new Set(answer.results.flatMap((hit) => Object.keys(numbersOf(hit))))];
  const y = [settings.y, GROUPING.test(q) && "mean", names.at(-1)].find((own) => own && names.includes(own)) || "";
  const x = names.includes(settings.x) ? settings.x : "";
  const dots = answer.results
    .map((hit, at) => ({
      name: nameOf(hit),
      href: rowsOf(hit, q),
      x: x ? numbersOf(hit)[x] : at + 1,
      y: numbersOf(hit)[y],
    }))
    .filter((dot) => dot.x !== undefined && dot.y !== undefined);
  const left = answer.total - dots.length;
  return [
    h("h1", {}, t("Chart")),
    h(
      "div",
      "filters",
      choice("y", t("Value"), names, y),
      choice("x", t("Against"), ["", ...names], x),
      h("a", { class: "button", href: address("search", { q }) }, t("List")),
    ),
    dots.length === 0
      ? h("p", "faint", t("These results have no numbers."))
      : x || dots.length > MAX_BARS
        ? points(dots, x, y)
        : bars(dots, y),
    notes([
      ...(left > 0 && dots.length > 0 ? [t("{0} of {1} results are not drawn.", left, answer.total)] : []),
      ...answer.notes,
    ]),
  ];
}

/**
 * @param {"x" | "y"} axis
 * @param {string} label
 * @param {string[]} names
 * @param {string} chosen
 */
function choice(axis, label, names, chosen) {
  const change = (/** @type {{target: HTMLSelectElement}} */ event) =>
    (location.hash = changed({ [axis]: event.target.value }));
  const options = names.map((name) =>
    h("option", { value: name, selected: name === chosen }, name || t("Each result")),
  );
  return h("label", {}, label, " ", h("select", { change, "data-keeps": axis }, options));
}

/**
 * Round numbers that cover some values, and the place of a value between two pixels.
 * @param {number[]} values
 * @param {number} start
 * @param {number} end
 */
function axisOf(values, start, end) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const count = Math.max(Math.ceil(most / step) - first, 1);
  return {
    ticks: Array.from({ length: count + 1 }, (_, at) => +((first + at) * step).toPrecision(12)),
    place: (/** @type {number} */ value) => start + ((value / step - first) / count) * (end - start),
  };
}

/**
 * @param {Dot[]} dots
 * @param {string} name
 */
function bars(dots, name) {
  const [height, { ticks, place }] = [
    dots.length * BAR + EDGE,
    axisOf([0, ...dots.map(({ y }) => y)], 200, WIDTH - 60),
  ];
  const bar = (/** @type {Dot} */ dot, /** @type {number} */ at) =>
    svg(
      "a",
      { href: dot.href },
      svg("title", {}, `${dot.name}: ${name} ${dot.y}`),
      svg("text", { x: 192, y: (at + 0.5) * BAR, class: "end" }, clip(dot.name, 26)),
      svg("rect", {
        x: place(Math.min(dot.y, 0)),
        y: at * BAR + 3,
        width: Math.abs(place(dot.y) - place(0)),
        height: BAR - 6,
      }),
      svg("text", { x: place(Math.max(dot.y, 0)) + 5, y: (at + 0.5) * BAR }, +dot.y.toPrecision(6)),
    );
  return frame(height, across(ticks, place, height), dots.map(bar), name);
}

/**
 * @param {Dot[]} dots
 * @param {string} x
 * @param {string} y
 */
function points(dots, x, y) {
  const wide = axisOf(
    dots.map((dot) => dot.x),
    70,
    WIDTH - 30,
  );
  const high = axisOf(
    dots.map((dot) => dot.y),
    HEIGHT - EDGE,
    30,
  );
  const rule = (/** @type {number} */ tick) => [
    svg("path", { d: `M70 ${high.place(tick)}H${WIDTH - 30}` }),
    svg("text", { x: 62, y: high.place(tick), class: "end" }, tick),
  ];
  const point = (/** @type {Dot} */ dot) =>
    svg(
      "a",
      { href: dot.href },
      svg("title", {}, `${dot.name}: ${x && `${x} ${dot.x}, `}${y} ${dot.y}`),
      svg("circle", { cx: wide.place(dot.x), cy: high.place(dot.y), r: dots.length > 500 ? 3 : 5 }),
    );
  const rules = [across(wide.ticks, wide.place, HEIGHT), high.ticks.map(rule), svg("text", { x: 4, y: 10 }, y)];
  return frame(HEIGHT, rules, dots.map(point), x || t("Each result"));
}

/**
 * @param {number[]} ticks
 * @param {(value: number) => number} place
 * @param {number} height
 */
function across(ticks, place, height) {
  return ticks.map((tick) => [
    svg("path", { d: `M${place(tick)} 0V${height - EDGE}` }),
    svg("text", { x: place(tick), y: height - EDGE + 12, class: "middle" }, tick),
  ]);
}

/**
 * @param {number} height
 * @param {Child} rules
 * @param {Child} marks
 * @param {string} title Of the axis along the bottom.
 */
function frame(height, rules, marks, title) {
  const name = svg("text", { x: WIDTH / 2, y: height - 8, class: "middle" }, title);
  return h("div", "plot", svg("svg", { viewBox: `0 0 ${WIDTH} ${height}` }, rules, marks, name));
}
