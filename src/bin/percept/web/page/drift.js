// The claims of the design documents, each beside what the game has.

import { changed, recordAddress } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { failure, notes, pager, wholeNumber } from "./parts.js";
import { said, t } from "./words.js";

/** As many as the server gives at once. */
const PAGE = 20;

/** @param {Record<string, string>} settings */
export async function driftView({ handle, claim = "", offset: written }) {
  const offset = wholeNumber(written);
  const label = t("Check a sentence of your own");
  const change = (/** @type {{target: HTMLInputElement}} */ event) =>
    (location.hash = changed({ claim: event.target.value, offset: null }));
  const report = (/** @type {Drift} */ { total, results, notes: said }) => [
    total === 0 && h("p", "faint", t("No document states a number or names a feature.")),
    h("ul", "claims", results.map(item)),
    pager(offset, PAGE, total),
    notes(said),
  ];
  return [
    h("h1", {}, t("Drift"), handle && h("span", "faint", ` ${handle}`)),
    h("input", { type: "text", class: "wide", value: claim, placeholder: label, "aria-label": label, change }),
    await get("drift", { handle, claim, offset }).then(report, failure),
  ];
}

/** @param {Claim} claim */
function item({ says, path, at, line, verdict, reason, evidence }) {
  const piece = (/** @type {Claim["evidence"][0]} */ own) =>
    h(
      "li",
      {},
      h("a", { href: recordAddress(own.id, { line: own.line }) }, own.label),
      " ",
      h("code", {}, own.value),
      " ",
      h("span", "faint", own.path.split("/").pop(), own.line && `:${own.line}`),
    );
  const href = path && recordAddress(path, line ? { line } : { says });
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("span", `badge ${verdict}`, t(verdict)),
      h("blockquote", {}, says),
      href && h("a", { href }, path, at && ` › ${at}`),
      reason && h("p", "faint", said(reason)),
    ),
    evidence.length > 0 ? h("ul", {}, evidence.map(piece)) : h("p", "faint", t("Nothing in the code or data fits it.")),
  );
}
