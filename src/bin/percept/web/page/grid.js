// A table as a grid, and one row as a card.

import { changed, recordAddress } from "./address.js";
import { get } from "./api.js";
import { asOneStop, clip, h } from "./dom.js";
import { link, nameOf, pager, wholeNumber } from "./parts.js";
import { valueText } from "./values.js";
import { t } from "./words.js";

const PAGE = 100;

/**
 * @param {string} id
 * @param {Record<string, string>} settings
 */
export async function gridView(id, { sort, descending, offset: written }) {
  const offset = wholeNumber(written);
  /** @type {Grid} */
  const grid = await get("rows", { handle: id, sort, descending: Boolean(descending), offset, limit: PAGE });
  const pages = pager(offset, PAGE, grid.total);
  const cells = cellsOf(grid, { order: { sort, descending } });
  cells.dataset.keeps = "grid";
  cells.addEventListener("keydown", (event) => {
    const name = { PageDown: "Next", PageUp: "Previous" }[event.key];
    const button = name && pages && pages.querySelector(`[data-keeps=${name}][href]`);
    if (!(button instanceof HTMLElement)) return;
    event.preventDefault();
    button.click();
  });
  return [pages, cells];
}

/**
 * @param {Grid} grid
 * @param {{order?: Record<string, string>, changes?: Map<string, Change>}} options With an order, a column can be
 * sorted by. Changes are by the id of their row.
 */
export function cellsOf(grid, { order, changes }) {
  const key = Math.max(
    grid.columns.findIndex((column) => column.fields.key),
    0,
  );
  const head = grid.columns.map((column) => {
    const [isSorted, descending] = [column.name === order?.sort, order?.descending];
    const next = changed({
      sort: isSorted && descending ? null : column.name,
      descending: isSorted && !descending,
      offset: null,
    });
    return h(
      "th",
      {
        scope: "col",
        "aria-sort": isSorted && (descending ? "descending" : "ascending"),
        title: [column.fields.type, column.fields.note].filter(Boolean).join("\n"),
      },
      order ? h("a", { href: next }, column.name) : column.name,
      h("div", "faint", clip(description(column), 30)),
    );
  });
  const rows = grid.rows.map((row) => {
    const change = changes?.get(row.id);
    const cells = row.cells.map((cell, at) => {
      const [text, edit] = [clip(cell.text, 90), change?.fields.find(({ name }) => name === grid.columns[at].name)];
      const old = edit && change?.change !== "added" && [h("del", {}, clip(valueText(edit.from), 60)), " → "];
      if (at === key) return h("th", { scope: "row" }, old, h("a", { href: recordAddress(row.id) }, text || "—"));
      const sorts = [/^-?[\d.,]+$/.test(text) && !cell.links && "amount", old && "edited"];
      const attributes = { class: sorts.filter(Boolean).join(" "), title: text !== cell.text && cell.text };
      return h("td", attributes, old, linked(text, cell.links ?? []));
    });
    return h("tr", change?.change === "added" ? "added" : "", cells);
  });
  const table = h("table", "cells", h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
  return asOneStop(h("div", { class: "grid", role: "group", "aria-label": t("Table"), keydown: moveFocus }, table));
}

/**
 * Moves to the next link of the row, or to the nearest one of the next row.
 * @param {KeyboardEvent} event
 */
function moveFocus(event) {
  const [grid, from] = /** @type {HTMLElement[]} */ ([event.currentTarget, event.target]);
  const [across, down] = [{ ArrowLeft: -1, ArrowRight: 1 }[event.key], { ArrowUp: -1, ArrowDown: 1 }[event.key]];
  const [rows, row] = [[...grid.querySelectorAll("tr")], from.closest("tr")];
  if (!down && !(across && row)) return;
  const links = [...(rows[(row ? rows.indexOf(row) : 0) + (down ?? 0)]?.querySelectorAll("a") ?? [])];
  const column = (/** @type {Element} */ own) => own.closest("td")?.cellIndex ?? own.closest("th")?.cellIndex ?? 0;
  const next = across
    ? links[links.findIndex((own) => own === from) + across]
    : (links.findLast((own) => column(own) <= column(from)) ?? links[0]);
  if (next) event.preventDefault();
  next?.focus();
}

/**
 * @param {string} id
 * @param {string | undefined} marked The column to point out.
 */
export async function rowView(id, marked) {
  /** @type {Grid} */
  const grid = await get("rows", { handle: id });
  const rows = grid.rows[0].cells.map((cell, at) =>
    h(
      "tr",
      grid.columns[at].name === marked ? "marked" : "",
      h("th", { scope: "row" }, grid.columns[at].name, " ", h("span", "faint", description(grid.columns[at]))),
      h("td", "written", cell.text),
      h(
        "td",
        {},
        cell.links?.map((target) => h("div", {}, link(target))),
      ),
    ),
  );
  const head = ["Column", "Value", "Leads to"].map((name) => h("th", { scope: "col" }, t(name)));
  const table = h("table", "cells card", h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
  return h("div", { class: "grid", tabindex: 0 }, table);
}

/** @param {Hit} column */
function description(column) {
  const text = String(column.fields.description ?? "");
  return text.toLowerCase() === column.name.toLowerCase() ? "" : text;
}

/**
 * A key is followed by the name of the row that it stands for.
 * @param {string} text
 * @param {Named[]} targets
 */
function linked(text, targets) {
  /**
   * @param {string} written
   * @param {Named} target
   */
  const one = (written, target) =>
    h(
      "a",
      { href: recordAddress(target.id), title: nameOf(target) },
      written,
      target.kind === "row" && target.title && h("span", "faint", ` ${target.title}`),
    );
  if (targets.length === 1 && !/[,;|]/.test(text)) return one(text, targets[0]);
  const left = new Set(targets);
  const pieces = text.split(/([,;|:\s]+)/).map((piece) => {
    const target = targets.find((found) => found.label.endsWith(`[${piece}]`));
    if (target) left.delete(target);
    return target ? one(piece, target) : piece;
  });
  return [pieces, [...left].map((target) => [" → ", link(target)])];
}
