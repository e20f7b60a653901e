// The objects of a level as a list that folds. Only the rows in sight exist, so it can be of any length.

import { fill, h } from "../dom.js";
import { t } from "../words.js";

const ROW_HEIGHT = 24;
const ROWS_IN_SIGHT = 50;
/** A longer list starts folded. */
const MAX_UNFOLDED = 60;

/** The filter and the unfolded objects of the level that was last shown, which outlast a save. */
let last = { level: "", filter: "", open: /** @type {string[]} */ ([]) };

/**
 * @param {string} level
 * @param {Thing[]} things Each comes before what is in it.
 * @param {(index: number) => void} onChoose
 */
export function hierarchy(level, things, onChoose) {
  const holders = new Set(things.map((thing) => thing.parent));
  /** @type {number[]} */
  const depths = [];
  for (const { parent } of things) depths.push(parent === undefined ? 0 : depths[parent] + 1);
  const roots = depths.filter((depth) => depth === 0).length;
  const open = new Set(
    [...things.keys()].filter((index) => things.length <= MAX_UNFOLDED || (roots === 1 && index === 0)),
  );
  if (last.level === level) {
    const ids = new Set(last.open);
    things.forEach((thing, index) => ids.has(thing.key ?? thing.id) && open.add(index));
  }
  let [rows, chosen] = [/** @type {number[]} */ ([]), -1];
  const sheet = h("div", { class: "sheet", role: "none" });
  const port = h("div", {
    class: "port",
    tabindex: 0,
    role: "tree",
    "aria-label": t("Hierarchy"),
    "data-keeps": "hierarchy",
    scroll: draw,
    keydown,
  });
  const filter = h("input", {
    type: "search",
    placeholder: t("Filter"),
    "aria-label": t("Filter"),
    "data-keeps": "filter",
    input: list,
  });
  filter.value = last.level === level ? last.filter : "";
  port.append(sheet);

  function list() {
    last = { level, filter: filter.value, open: [...open].map((index) => things[index].key ?? things[index].id) };
    const wanted = filter.value.toLowerCase();
    /** @type {Set<number | undefined>} */
    const showing = new Set([undefined]);
    rows = [...things.keys()].filter((index) => {
      const { name, type, parent } = things[index];
      if (wanted) return `${name}\n${type}`.toLowerCase().includes(wanted);
      if (showing.has(parent) && open.has(index)) showing.add(index);
      return showing.has(parent);
    });
    sheet.style.height = `${rows.length * ROW_HEIGHT}px`;
    draw();
  }

  function draw() {
    const first = Math.floor(port.scrollTop / ROW_HEIGHT);
    fill(
      sheet,
      rows.slice(first, first + ROWS_IN_SIGHT).map((index, at) => {
        const thing = things[index];
        const fold = (/** @type {Event} */ event) => {
          event.stopPropagation();
          toggle(index);
        };
        const attributes = {
          role: "treeitem",
          class: thing.active ? "" : "inactive",
          "aria-selected": String(index === chosen),
          "aria-expanded": holders.has(index) && String(open.has(index)),
        };
        const row = h(
          "div",
          { ...attributes, title: thing.name, click: () => onChoose(index) },
          h("span", { class: "fold", click: fold }),
          thing.name,
          thing.type && thing.type !== thing.name && h("span", "faint", ` · ${thing.type}`),
        );
        Object.assign(row.style, {
          top: `${(first + at) * ROW_HEIGHT}px`,
          paddingLeft: `${filter.value ? 0 : Math.min(depths[index], 12) * 12}px`,
        });
        return row;
      }),
    );
  }

  /** @param {number} index */
  function toggle(index) {
    if (!open.delete(index)) open.add(index);
    list();
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && rows[rows.indexOf(chosen) + step];
    if (next !== undefined) onChoose(next);
    if (event.key === (open.has(chosen) ? "ArrowLeft" : "ArrowRight")) toggle(chosen);
    if (event.key.startsWith("Arrow")) event.preventDefault();
  }

  function scrollToChosen() {
    const top = rows.indexOf(chosen) * ROW_HEIGHT;
    if (top >= 0 && (top < port.scrollTop || top + ROW_HEIGHT > port.scrollTop + port.clientHeight))
      port.scrollTop = top - port.clientHeight / 2;
  }

  new ResizeObserver(scrollToChosen).observe(port);
  return {
    element: h("div", "hierarchy", filter, port),
    /** @param {number} index */
    select(index) {
      chosen = index;
      for (let above = things[index]?.parent; above !== undefined; above = things[above].parent) open.add(above);
      list();
      scrollToChosen();
    },
  };
}
