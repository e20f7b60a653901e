// The first page, the problems and the change feed.

import { address, changed, recordAddress } from "./address.js";
import { get, query } from "./api.js";
import { h } from "./dom.js";
import { GROUPS, entry, idLink, notes, pager, panel, wholeNumber } from "./parts.js";
import { isChinese, said, t, timeOf } from "./words.js";

const PAGE = 100;

export async function homeView() {
  /** @type {[Status, Answer, Changes]} */
  const [status, landmarks, changes] = await Promise.all([
    get("status"),
    query("all() | view('map')", { limit: 12 }),
    get("changes", { limit: 8 }),
  ]);
  const tiles = /** @type {const} */ ([
    ["Code", "type"],
    ["Tables", "table"],
    ["Documents", "section"],
    ["Levels", "level"],
    ["Assets", "asset"],
  ]).map(
    ([group, kind]) =>
      status.kinds[kind] > 0 &&
      h(
        "a",
        {
          class: `tile ${group.toLowerCase()}`,
          href: address("search", { q: `all() | where(kind = "${kind}")` }),
          title: GROUPS[group].map((one) => t(one)).join(", "),
        },
        h("strong", {}, status.kinds[kind].toLocaleString("en")),
        isChinese ? t(kind) : `${kind}${status.kinds[kind] > 1 ? "s" : ""}`,
      ),
  );
  return [
    h("h1", {}, status.workspace?.name ?? status.root.split(/[/\\]/).pop()),
    h("p", "faint", t("{0} files, {1} records", status.files, status.records)),
    notes(status.notes),
    h("div", "tiles", tiles),
    h(
      "div",
      "columns",
      panel(
        t("Most referenced"),
        h(
          "ul",
          "entries compact",
          landmarks.results.map((hit) => entry(hit)),
        ),
      ),
      panel(t("Latest changes"), feed(changes.results)),
    ),
  ];
}

/** @param {Record<string, string>} settings */
export async function problemsView(settings) {
  const offset = wholeNumber(settings.offset);
  /** @type {Problems} */
  const report = await get("check", { limit: PAGE, offset });
  return [
    h("h1", {}, t("Problems")),
    report.total === 0 && h("p", "faint", t("Nothing is broken, as far as Percept can tell.")),
    h("ul", "entries", report.results.map(problemItem)),
    pager(offset, PAGE, report.total),
    notes(report.notes),
  ];
}

/**
 * A problem, which leads to its cell, line or object.
 * @param {Problem} problem
 */
export function problemItem({ id, path, line, at, field, severity, code, message, hint }) {
  return h(
    "li",
    {},
    h(
      "a",
      {
        class: "entry",
        href: recordAddress(id ?? (line ? `${path}:${line}` : path), { line, field }),
        title: hint && said(hint),
      },
      h("span", `badge ${severity}`, t(severity)),
      h("span", "said", said(message, code)),
      h("span", "summary", path, line ? `:${line}` : at && ` ${at}`),
    ),
  );
}

/** @param {Record<string, string>} settings */
export async function changesView({ since = "", offset: written }) {
  const offset = wholeNumber(written);
  /** @type {Changes} */
  const report = await get("changes", { since, limit: PAGE, offset });
  const spans = Object.entries({ All: "", "Last hour": "1h", "Last day": "24h", "Last week": "7d" }).map(
    ([name, span]) =>
      h(
        "a",
        { class: "button", href: changed({ since: span, offset: null }), "aria-current": span === since && "true" },
        t(name),
      ),
  );
  return [
    h("h1", {}, t("Changes")),
    h("div", "filters", spans),
    since && report.total === 0 ? h("p", "faint", t("Nothing changed in that time.")) : feed(report.results),
    pager(offset, PAGE, report.total),
    notes(report.notes),
  ];
}

/** @param {Change[]} changes */
function feed(changes) {
  return changes.length > 0
    ? h(
        "ul",
        "entries",
        changes.map((change) => changeItem(change, timeOf(change.time))),
      )
    : h("p", "faint", t("Nothing has changed yet. Save a file, and it appears here."));
}

/**
 * @param {Change} change
 * @param {string} [time]
 */
export function changeItem(change, time) {
  return h(
    "li",
    "entry",
    h("span", `badge ${change.change}`, t(change.change)),
    h("a", { class: "said", href: change.change !== "removed" && recordAddress(change.id) }, said(change.text)),
    h(
      "span",
      "summary",
      change.path,
      time && ` · ${time}`,
      change.used_by.length > 0 && [
        " · ",
        t("Used by"),
        " ",
        change.used_by.map((id, at) => [at > 0 && ", ", idLink(id)]),
        (change.user_count ?? 0) > change.used_by.length && ", …",
      ],
    ),
  );
}
