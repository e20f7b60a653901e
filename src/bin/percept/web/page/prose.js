// A document's text, which the index keeps as Markdown, beside its outline.

import { recordAddress } from "./address.js";
import { query, source } from "./api.js";
import { h } from "./dom.js";
import { t } from "./words.js";

const MAX_LINES = 10_000;

/** @param {Hit} hit A document or one of its sections. */
export async function documentView(hit) {
  const sections = await query(`${source(hit.path)} | descendants | where(kind = 'section') | select(name)`, {
    limit: 2000,
  });
  /**
   * @param {string} parent
   * @returns {Child}
   */
  const outline = (parent) =>
    h(
      "ul",
      {},
      sections.results
        .filter((section) => section.parent === parent)
        .map((section) =>
          h(
            "li",
            {},
            h("a", { href: recordAddress(section.id), "aria-current": section.id === hit.id && "page" }, section.name),
            outline(section.id),
          ),
        ),
    );
  return h(
    "div",
    "document",
    h("article", "prose", blocks(hit.source ?? "")),
    sections.total > 1 &&
      h("nav", { class: "outline", "aria-label": t("Outline") }, h("h2", {}, t("Outline")), outline(hit.path)),
  );
}

/** @param {string} text */
function blocks(text) {
  const lines = text.split("\n");
  /** @type {HTMLElement[]} */
  const made = [];
  /** @type {HTMLElement | null} */
  let fence = null;
  for (const line of lines.slice(0, MAX_LINES)) {
    const heading = /^(#{1,6}) +(.*)/.exec(line);
    if (/^\s*(```|~~~)/.test(line)) {
      fence = fence ? null : h("pre");
      if (fence) made.push(fence);
    } else if (fence) {
      fence.append(line + "\n");
    } else if (heading) {
      made.push(h(heading[1].length === 1 ? "h2" : heading[1].length === 2 ? "h3" : "h4", {}, inline(heading[2])));
    } else if (line.startsWith("|")) {
      if (made.at(-1)?.tagName !== "TABLE") made.push(h("table", "cells"));
      const cells = line.replace(/^\||\|\s*$/g, "").split("|");
      if (!/^[|:\s-]+$/.test(line))
        made.at(-1)?.append(
          h(
            "tr",
            {},
            cells.map((cell) => h("td", {}, inline(cell.trim()))),
          ),
        );
    } else if (line.trim()) {
      made.push(h("p", /^\s*([-*•]|\d+[.)]) /.test(line) ? "item" : "", inline(line.replace(/^\s*[-*] /, "• "))));
    }
  }
  return [made, lines.length > MAX_LINES && h("p", "faint", "…")];
}

/**
 * A link is shown as plain text, because its target comes from the document and cannot be trusted.
 * @param {string} text
 */
function inline(text) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*|~~[^~]+~~|!?\[[^[\]]*\]\([^()]*\))/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (piece.startsWith("`")) return h("code", {}, piece.slice(1, -1));
    if (piece.endsWith(")"))
      return h(
        "span",
        { title: piece.slice(piece.indexOf("](") + 2, -1) },
        piece.slice(piece.indexOf("[") + 1, piece.indexOf("](")),
      );
    return h(piece.startsWith("*") ? "strong" : "s", {}, piece.slice(2, -2));
  });
}
