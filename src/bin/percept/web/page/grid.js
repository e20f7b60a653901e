// A table as a grid, and one row as a card.

import { changed, recordAddress } from "./address.js";
import { get } from "./api.js";
import { clip, h, withArrowKeys } from "./dom.js";
import { link, nameOf, pager, wholeNumber } from "./parts.js";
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
  const key = Math.max(
    grid.columns.findIndex((column) => column.fields.key),
    0,
  );
  const head = grid.columns.map((column) => {
    const isSorted = column.name === sort;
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
      h("a", { href: next }, column.name),
      h("div", "faint", clip(description(column), 30)),
    );
  });
  const rows = grid.rows.map((row) =>
    h(
      "tr",
      {},
      row.cells.map((cell, at) => {
        const text = clip(cell.text, 90);
        if (at === key) return h("th", { scope: "row" }, h("a", { href: recordAddress(row.id) }, text || "—"));
        return h(
          "td",
          { class: /^-?[\d.,]+$/.test(text) && !cell.links ? "amount" : "", title: text !== cell.text && cell.text },
          linked(text, cell.links ?? []),
        );
      }),
    ),
  );
  const table = h("table", "cells", h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
  return [
    withArrowKeys(h("div", { class: "grid", "data-keeps": "grid" }, table), "tbody th a"),
    pager(offset, PAGE, grid.total),
  ];
}

/** @param {string} id */
export async function rowView(id) {
  /** @type {Grid} */
  const grid = await get("rows", { handle: id });
  const rows = grid.rows[0].cells.map((cell, at) =>
    h(
      "tr",
      {},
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
  return h("div", "grid", h("table", "cells card", h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)));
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
    return target ? one(piece, target) : piece.replace(/^,$/, ", ");
  });
  return [pieces, [...left].map((target) => [" → ", link(target)])];
}
