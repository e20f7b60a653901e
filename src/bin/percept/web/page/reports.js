// The first page, the problems and the change feed.

import { address, recordAddress } from "./address.js";
import { get, query } from "./api.js";
import { h } from "./dom.js";
import { GROUPS, entry, idLink, notes, pager, panel, wholeNumber } from "./parts.js";
import { isChinese, t } from "./words.js";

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
  const item = (/** @type {Problem} */ problem) =>
    h(
      "li",
      {},
      h(
        "a",
        { class: "entry", href: recordAddress(problem.path, { line: problem.line }) },
        h("span", `badge ${problem.severity}`, t(problem.severity)),
        h("span", "said", problem.message),
        h("span", "summary", problem.path, problem.line && `:${problem.line}`),
      ),
    );
  return [
    h("h1", {}, t("Problems")),
    report.total === 0 && h("p", "faint", t("Nothing is broken, as far as Percept can tell.")),
    h("ul", "entries", report.results.map(item)),
    pager(offset, PAGE, report.total),
    notes(report.notes),
  ];
}

/** @param {Record<string, string>} settings */
export async function changesView(settings) {
  const offset = wholeNumber(settings.offset);
  /** @type {Changes} */
  const report = await get("changes", { limit: PAGE, offset });
  return [h("h1", {}, t("Changes")), feed(report.results), pager(offset, PAGE, report.total), notes(report.notes)];
}

/** @param {Change[]} changes */
function feed(changes) {
  const time = new Intl.DateTimeFormat(isChinese ? "zh" : "en-GB", { dateStyle: "medium", timeStyle: "short" });
  const item = (/** @type {Change} */ change) =>
    h(
      "li",
      "entry",
      h("span", `badge ${change.change}`, t(change.change)),
      h("a", { class: "said", href: change.change !== "removed" && recordAddress(change.id) }, change.text),
      h(
        "span",
        "summary",
        change.path,
        " · ",
        time.format(new Date(change.time)),
        change.used_by.length > 0 && [
          " · ",
          t("Used by"),
          " ",
          change.used_by.map((id, at) => [at > 0 && ", ", idLink(id)]),
          (change.user_count ?? 0) > change.used_by.length && ", …",
        ],
      ),
    );
  return changes.length > 0
    ? h("ul", "entries changes", changes.map(item))
    : h("p", "faint", t("Nothing has changed yet. Save a file, and it appears here."));
}
