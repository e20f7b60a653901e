// A document's text beside its outline.

import { address, recordAddress } from "./address.js";
import { query, source } from "./api.js";
import { h } from "./dom.js";
import { linker } from "./names.js";
import { inSteps, wholeNumber } from "./parts.js";
import { t } from "./words.js";

const BLOCKS_AT_FIRST = 3000;

/** @typedef {(text: string) => Child} Inline */

/**
 * @param {Hit} hit A document or one of its sections.
 * @param {Record<string, string>} settings
 */
export async function documentView(hit, settings) {
  const [sections, used] = await Promise.all([
    query(`${source(hit.path)} | descendants | where(kind = 'section') | select(name)`, { limit: 0 }),
    query(`${source(hit.id)} | uses`, { limit: 0, view: "brief" }),
  ]);
  const inside = Map.groupBy(sections.results, (section) => section.parent);
  /**
   * @param {string} parent
   * @returns {Child}
   */
  const outline = (parent) =>
    h(
      "ul",
      {},
      (inside.get(parent) ?? []).map((section) =>
        h(
          "li",
          {},
          h("a", { href: recordAddress(section.id), "aria-current": section.id === hit.id && "page" }, section.name),
          outline(section.id),
        ),
      ),
    );
  const [lines, withLinks] = [(hit.source ?? "").split("\n"), linker(used.results)];
  const isMarkdown = /\.(md|markdown|mdx)$/i.test(hit.path);
  const titles = new Set(sections.results.map(({ name }) => name.replace(/…$/, "")));
  const made = isMarkdown
    ? markdown(lines, (text) => inline(text, withLinks, used.results))
    : asWritten(lines, titles, withLinks);
  const first = hit.kind === "section" ? (hit.line ?? 1) : 1;
  const wanted = settings.line
    ? wholeNumber(settings.line) - first
    : lines.findIndex((line) => settings.says && line.includes(settings.says));
  const blocks = [...new Set(made.filter((block) => block !== undefined))];
  made[wanted]?.classList.add("marked");
  const article = h("article", "prose");
  const more = inSteps(article, blocks, (block) => block, Math.max(BLOCKS_AT_FIRST, wanted + 1));
  const drift = h("a", { class: "button", href: address("drift", { handle: hit.id }) }, t("Check against the game"));
  const open = matchMedia("(width >= 720px)").matches;
  return h(
    "div",
    "document",
    h("div", "text", article, more),
    h(
      "div",
      "outline",
      sections.total > 1 && h("details", { open }, h("summary", {}, t("Outline")), outline(hit.path)),
      h("p", {}, drift),
    ),
  );
}

/**
 * @param {string} marks
 * @param {Child} words
 */
function heading(marks, words) {
  return h(marks.length === 1 ? "h2" : marks.length === 2 ? "h3" : "h4", {}, words);
}

/**
 * Adds a row to the table that the last line made, or to a new one.
 * @param {HTMLElement | undefined} last
 * @param {string[]} cells
 * @param {Inline} inline
 */
function withRow(last, cells, inline) {
  const table = last?.tagName === "TABLE" ? last : h("table", "cells");
  if (cells.length > 0)
    table.append(
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, inline(cell.trim()))),
      ),
    );
  return table;
}

/**
 * A Word or PDF file has no markup but the marks that the index gives its headings and the rows of its tables.
 * @param {string[]} lines
 * @param {Set<string>} titles Of its sections, of which a long one is cut.
 * @param {Inline} inline
 * @returns {(HTMLElement | undefined)[]} The block that each line is in.
 */
function asWritten(lines, titles, inline) {
  /** @type {HTMLElement | undefined} */
  let last;
  return lines.map((line) => {
    const [, marks, title] = /^(#{1,6}) (.*)/.exec(line) ?? [];
    const plain = title?.replace(/\s+/g, " ").trim();
    if (
      marks &&
      (titles.has(plain) ||
        (plain.length > 100 && [...titles].some((own) => own.length > 100 && plain.startsWith(own))))
    )
      return (last = heading(marks, title));
    if (/^\| .* \|$/.test(line)) return (last = withRow(last, line.slice(1, -1).split(/(?<= )\|(?= )/), inline));
    return (last = line.trim() ? h("p", "written", inline(line)) : undefined);
  });
}

/**
 * @param {string[]} lines
 * @param {Inline} inline
 * @returns {(HTMLElement | undefined)[]} The block that each line is in.
 */
function markdown(lines, inline) {
  let [last, isFenced] = [/** @type {HTMLElement | undefined} */ (undefined), false];
  return lines.map((line) => {
    const [, marks, title] = /^(#{1,6}) +(.*)/.exec(line) ?? [];
    if (/^\s*(```|~~~)/.test(line)) [isFenced, last] = [!isFenced, isFenced ? undefined : h("pre", { tabindex: 0 })];
    else if (isFenced) last?.append(line + "\n");
    else if (marks) last = heading(marks, inline(title));
    else if (line.startsWith("|"))
      last = withRow(last, /^[|:\s-]+$/.test(line) ? [] : line.replace(/^\||\|\s*$/g, "").split("|"), inline);
    else if (!line.trim()) last = undefined;
    else last = h("p", /^\s*([-*•]|\d+[.)]) /.test(line) ? "item" : "", inline(line.replace(/^\s*[-*] /, "• ")));
    return last;
  });
}

/**
 * A link leads only to a file of the project, because any other target in a document cannot be trusted.
 * @param {string} text
 * @param {Inline} withLinks
 * @param {Hit[]} used
 */
function inline(text, withLinks, used) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*|~~[^~]+~~|!?\[[^[\]]*\]\([^()]*\))/).map((piece, at) => {
    if (at % 2 === 0) return withLinks(piece);
    if (piece.startsWith("`")) return h("code", {}, withLinks(piece.slice(1, -1)));
    if (!piece.endsWith(")")) return h(piece.startsWith("*") ? "strong" : "s", {}, withLinks(piece.slice(2, -2)));
    const [words, title] = piece.slice(piece.indexOf("[") + 1, -1).split("](");
    const file = `/${title.replace(/^[./]+|#.*/g, "").replaceAll("%20", " ")}`;
    const target = used.find(({ path }) => `/${path}`.endsWith(file));
    return h("a", { title, href: target && recordAddress(target.id) }, words);
  });
}
