// The small pieces that all views are made of.

import { changed, recordAddress } from "./address.js";
import { Refusal } from "./api.js";
import { h } from "./dom.js";
import { t } from "./words.js";

/** The kinds of record that go together, in colours and in filters. */
export const GROUPS = {
  Code: ["type", "function", "field", "event", "namespace"],
  Tables: ["table", "column", "row", "entry"],
  Documents: ["section"],
  Levels: ["level", "layer", "object", "component"],
  Assets: ["asset"],
  Files: ["file", "folder"],
};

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

/**
 * @param {Hit} hit
 * @param {Child[]} more
 */
export function entry(hit, ...more) {
  const says = hit.summary !== "Folder" && hit.summary;
  return h(
    "li",
    {},
    h(
      "a",
      { class: "entry", href: recordAddress(hit.id) },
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
  return texts.map((text) => h("p", "note", text));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function panel(title, ...children) {
  return h("section", "panel", h("h2", {}, title), children);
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
    h("a", { class: "button", href: to >= 0 && to < total && changed({ offset: to || null }) }, label);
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
      "pager",
      step(t("Previous"), offset > 0 ? Math.max(offset - size, 0) : -1),
      h("input", {
        type: "number",
        min: 1,
        max: last,
        value: Math.floor(offset / size) + 1,
        "aria-label": t("Page"),
        change: jump,
      }),
      step(t("Next"), offset + size),
      h("span", "faint", t("{0}–{1} of {2}", Math.min(offset + 1, total), Math.min(offset + size, total), total)),
    )
  );
}

/** @param {unknown} error */
export function failure(error) {
  const fault =
    error instanceof Refusal ? error.fault : { message: String(error), hint: null, candidates: [], span: undefined };
  const { span } = fault;
  return h(
    "div",
    { class: "failure", role: "alert" },
    h("p", {}, span ? fault.message.split("\n")[0] : fault.message),
    span && h("pre", {}, span.before, h("mark", "wrong", span.wrong || " "), span.after),
    fault.hint && h("p", "faint", fault.hint),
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
