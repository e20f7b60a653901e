// The small pieces that all views are made of.

import { changed, recordAddress } from "./address.js";
import { Refusal } from "./api.js";
import { h } from "./dom.js";
import { said, t } from "./words.js";

/** The kinds of record that go together, in colours and in filters. */
export const GROUPS = {
  Code: ["type", "function", "field", "event", "namespace"],
  Tables: ["table", "column", "row", "entry"],
  Documents: ["section"],
  Levels: ["level", "layer", "object", "component"],
  Assets: ["asset"],
  Files: ["file", "folder"],
};

/** The kinds whose summary, unless a model wrote it, is Percept's own sentence and nobody's prose. */
const DESCRIBED = ["level", "layer", "asset", "table"];
const LIST_STEP = 200;

/** @param {string} kind */
export function groupOf(kind) {
  return (Object.entries(GROUPS).find(([, kinds]) => kinds.includes(kind))?.[0] ?? "Files").toLowerCase();
}

/** @param {string} kind */
export function badge(kind) {
  return h("span", `badge ${groupOf(kind)}`, t(kind));
}

/** @param {Named} record */
export function nameOf(record) {
  return record.kind === "row" && record.title ? `${record.label} ${record.title}` : record.label;
}

/** @param {Named} record */
export function link(record) {
  return h("a", { href: recordAddress(record.id), title: record.id }, nameOf(record));
}

/** @param {string} id */
export function idLink(id) {
  return h(
    "a",
    { href: recordAddress(id), title: id },
    id.includes("#") ? id.slice(id.lastIndexOf("#") + 1) : id.split("/").pop(),
  );
}

/** @param {Hit} hit */
export function summaryOf({ kind, summary, summary_source, fields }) {
  const isOurs = DESCRIBED.includes(kind) || (kind === "file" && (fields.unread || /^\d/.test(summary)));
  return isOurs && summary_source !== "llm" ? said(summary) : summary;
}

/**
 * @param {Hit} hit
 * @param {Child[]} more
 */
export function entry(hit, ...more) {
  return entryAt(recordAddress(hit.id), hit, more);
}

/**
 * @param {string} href
 * @param {Hit} hit
 * @param {Child} more
 */
export function entryAt(href, hit, more) {
  const says = hit.summary !== "Folder" && summaryOf(hit);
  return h(
    "li",
    {},
    h(
      "a",
      { class: "entry", href },
      badge(hit.kind),
      h("span", "name", nameOf(hit)),
      h("span", "place", hit.path, hit.line && `:${hit.line}`),
      says && h("span", "summary", says, hit.summary_outdated && ` (${t("outdated")})`),
      more,
    ),
  );
}

/** @param {string[]} texts */
export function notes(texts) {
  return texts.map((text) => h("p", "note", said(text)));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function panel(title, ...children) {
  return h("section", "panel", h("h2", {}, title), children);
}

/**
 * Adds the elements for some items to a holder, and returns the button that adds the next ones.
 * @template T
 * @param {HTMLElement} holder
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} make
 */
export function inSteps(holder, items, make, first = LIST_STEP) {
  /** @param {number} count */
  const add = (count) => {
    holder.append(...items.slice(holder.childElementCount, holder.childElementCount + count).map((own) => make(own)));
    more.textContent = `${t("Show more")} (${items.length - holder.childElementCount})`;
    more.hidden = holder.childElementCount === items.length;
  };
  const more = h("button", { class: "button", click: () => add(5 * LIST_STEP) });
  add(first);
  return !more.hidden && more;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} make
 * @param {number} [first] How many are shown at first.
 */
export function longList(items, make, first) {
  const list = h("ul", "entries");
  return [list, inSteps(list, items, make, first)];
}

/**
 * Links to the pages around the present one, where there are any.
 * @param {number} offset
 * @param {number} size
 * @param {number} total
 */
export function pager(offset, size, total) {
  /**
   * @param {string} label
   * @param {number} to
   */
  const step = (label, to) =>
    h(
      "a",
      { class: "button", "data-keeps": label, href: to >= 0 && to < total && changed({ offset: to || null }) },
      t(label),
    );
  const last = Math.ceil(total / size);
  /** @param {{target: HTMLInputElement}} event */
  const jump = (event) =>
    (location.hash = changed({
      offset: (Math.min(Math.max(Math.floor(+event.target.value), 1), last) - 1) * size || null,
    }));
  return (
    (total > size || offset > 0) &&
    h(
      "nav",
      { class: "pager", "aria-label": t("Page") },
      step("Previous", offset > 0 ? Math.max(offset - size, 0) : -1),
      h("input", {
        type: "number",
        min: 1,
        max: last,
        value: Math.floor(offset / size) + 1,
        "aria-label": t("Page"),
        change: jump,
      }),
      step("Next", offset + size),
      h("span", "faint", t("{0}–{1} of {2}", Math.min(offset + 1, total), Math.min(offset + size, total), total)),
    )
  );
}

/** @param {unknown} error */
export function failure(error) {
  const fault =
    error instanceof Refusal
      ? error.fault
      : { code: "", message: String(error), hint: null, candidates: [], span: undefined };
  const { span } = fault;
  return h(
    "div",
    { class: "failure", role: "alert" },
    h("p", {}, said(span ? fault.message.split("\n")[0] : fault.message, fault.code)),
    span && h("pre", {}, span.before, h("mark", "wrong", span.wrong || " "), span.after),
    fault.hint && h("p", "faint", said(fault.hint)),
    h(
      "ul",
      {},
      fault.candidates.map((id) => h("li", {}, h("a", { href: recordAddress(id) }, id))),
    ),
  );
}

/** @param {string | undefined} written */
export function wholeNumber(written) {
  return Math.max(Number.parseInt(written ?? "") || 0, 0);
}
