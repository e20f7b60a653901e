// A record's page: what it is, its content in the form that suits it, and its links.

import { address, changed, recordAddress } from "./address.js";
import { get, once, query, source } from "./api.js";
import { stepsView } from "./blueprint.js";
import { listing } from "./code.js";
import { fill, h } from "./dom.js";
import { gridView, rowView } from "./grid.js";
import { levelView } from "./level/view.js";
import { linksView } from "./links.js";
import { badge, entry, failure, idLink, longList, nameOf, notes, panel, summaryOf, wholeNumber } from "./parts.js";
import { documentView } from "./prose.js";
import { reveal } from "./tree.js";
import { valueTable } from "./values.js";
import { said, t } from "./words.js";

const PROSE = /\.(md|markdown|mdx|docx|docm|pdf)$/i;
const LINKS_LISTED = 25;

/** @param {Record<string, string>} settings */
export async function recordView(settings) {
  /** @type {Answer} */
  const found = await get("show", { handle: settings.id ?? "", view: "brief" });
  if (found.results.length !== 1)
    return [
      notes(found.notes),
      longList(found.results, entry),
      longList(found.candidates ?? [], (id) => h("li", {}, h("a", { class: "entry", href: recordAddress(id) }, id))),
    ];
  const [hit] = found.results;
  document.title = `${nameOf(hit)} · Percept`;
  reveal(hit.path);
  const body = await content(hit, settings).catch(failure);
  // These can take longer, and the content does not wait for them.
  const links = h("div", "links");
  if (hit.kind !== "folder") {
    const ask = (/** @type {string} */ step) =>
      once(query, `${source(hit.id)} | ${step}`, { limit: LINKS_LISTED, view: "brief" });
    Promise.all([ask("used_by"), ask("uses")])
      .then(([users, used]) => linksView(hit, users, used), failure)
      .then((made) => fill(links, made));
  }
  return [heading(hit), notes(found.notes), body, links];
}

/** @param {Hit} hit */
function heading(hit) {
  const names = hit.path.split("/");
  const trail = names.map((name, at) => [
    at > 0 && " / ",
    h("a", { href: recordAddress(names.slice(0, at + 1).join("/")) }, name),
  ]);
  const holder = hit.parent?.includes("#") && [" › ", idLink(hit.parent)];
  const repeats = hit.summary_source !== "llm" && ["row", "table", "section", "folder"].includes(hit.kind);
  const [button, prompt] = asPrompt(hit);
  return h(
    "header",
    "record",
    h("nav", { class: "trail", "aria-label": t("Path") }, trail, holder),
    h(
      "div",
      "title",
      h("h1", {}, nameOf(hit)),
      badge(hit.kind),
      hit.origin && h("span", "badge files", t(hit.origin)),
      button,
    ),
    !repeats && h("p", "lead", summaryOf(hit), hit.summary_outdated && h("span", "faint", ` (${t("outdated")})`)),
    prompt,
  );
}

/** @param {Hit} hit */
function asPrompt(hit) {
  const [size, text] = [h("span", "faint"), h("pre", { tabindex: 0 })];
  const details = h(
    "details",
    { class: "prompt", hidden: true, open: true },
    h("summary", {}, t("What an agent gets")),
    text,
  );
  const loaded = once(get, "show", { handle: hit.id, format: "text" }).then(
    (/** @type {string} */ prompt) => {
      const tokens = [...prompt].reduce((sum, character) => sum + (character < "\u0080" ? 1 / 3.5 : 1), 0);
      fill(size, t("{0} tokens", Math.ceil(tokens)));
      fill(text, prompt);
      return true;
    },
    () => false,
  );
  const label = h("span", { "aria-live": "polite" }, t("Copy as prompt"));
  const copy = async () => {
    if (!(await loaded)) return fill(label, t("Could not copy"));
    details.hidden = false;
    const isCopied = await navigator.clipboard?.writeText(text.textContent).then(
      () => true,
      () => false,
    );
    // A page that came over plain HTTP from another machine can only copy its selection.
    if (!isCopied) getSelection()?.selectAllChildren(text);
    fill(label, t(isCopied || document.execCommand("copy") ? "Copied" : "Could not copy. The text is selected below."));
  };
  return [h("button", { class: "button copy", click: copy }, label, " ", size), details];
}

/**
 * @param {Hit} hit
 * @param {Record<string, string>} settings
 * @returns {Promise<Child>}
 */
async function content(hit, settings) {
  if (hit.kind === "row") return rowView(hit.id, settings.field);
  if (hit.kind === "table" || hit.kind === "column") return gridView(hit.id, settings);
  if (hit.fields.unread && hit.kind !== "asset") return h("p", "note", said(String(hit.fields.unread)));
  const steps =
    /\.u(asset|map)$/i.test(hit.path) && ["asset", "level", "function"].includes(hit.kind) && (await stepsView(hit));
  if (steps && hit.kind === "function") return steps;
  if (!["level", "layer", "object", "component"].includes(hit.kind)) return [steps, await rest(hit, settings)];
  return [await levelView(hit, settings).catch(() => rest(hit, settings)), steps];
}

/**
 * @param {Hit} brief
 * @param {Record<string, string>} settings
 */
async function rest(brief, settings) {
  /** @type {Hit} */
  const outlined = (await once(get, "show", { handle: brief.id, view: "outline", limit: 0 })).results[0];
  const members = (outlined.members ?? []).filter((member) => !member.path.endsWith(".meta"));
  const tables = members.filter((member) => member.kind === "table");
  if (
    tables.length > 0 &&
    !PROSE.test(brief.path) &&
    members.every((member) => ["table", "section"].includes(member.kind))
  ) {
    const chosen = tables.find((table) => table.name === settings.sheet) ?? tables[0];
    const tab = (/** @type {Hit} */ sheet) => {
      const href =
        sheet.kind === "table"
          ? changed({ sheet: sheet.name, sort: null, descending: null, offset: null })
          : recordAddress(sheet.id);
      return h("a", { class: "button", href, "aria-current": sheet === chosen && "true" }, sheet.name);
    };
    return [members.length > 1 && h("div", "filters", members.map(tab)), await gridView(chosen.id, settings)];
  }
  /** @type {Hit} */
  const hit = (await get("show", { handle: brief.id })).results[0];
  if (hit.source && (hit.kind === "section" || (hit.kind === "file" && members[0]?.kind === "section")))
    return documentView(hit, settings);
  const hasValues = ["asset", "component", "entry", "object", "layer"].includes(hit.kind);
  const used = hasValues ? (await query(`${source(hit.id)} | uses`, { limit: 0, view: "brief" })).results : [];
  const leads = used.flatMap((other) => other.links?.map(({ via }) => /** @type {Lead} */ ([via ?? "", other])) ?? []);
  const hasLevels = members.some((member) => member.kind === "level");
  return [
    hit.kind === "folder" &&
      h("p", {}, h("a", { class: "button", href: address("search", { in: hit.path }) }, t("In folder"), "…")),
    hasValues && valueTable(hit, leads, settings.field),
    !hasValues &&
      !hasLevels &&
      [hit, ...(hit.twins ?? [])].map(
        (part) =>
          part.source && [
            part !== hit && h("p", "faint", part.path),
            listing(
              part.source,
              part.fields.language,
              part.end_line ? part.end_line - part.source.split("\n").length + 1 : 1,
              wholeNumber(settings.line),
            ),
          ],
      ),
    members.length > 0 &&
      panel(
        t(hit.fields.language ? "Members" : "Contents"),
        h("div", "compact", longList(members, entry)),
        outlined.more_members &&
          h("a", { class: "button", href: address("search", { q: `${source(hit.id)} | children` }) }, t("Show all")),
      ),
  ];
}
