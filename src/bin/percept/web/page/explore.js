// The answer to a question: its facts by topic, each leading to its record.

import { address, recordAddress } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { notes, panel } from "./parts.js";
import { showInBox } from "./search.js";
import { t } from "./words.js";

/** @type {Record<string, string>} */
const TOPICS = {
  flow: "What runs",
  rule: "Code",
  values: "Values",
  listeners: "Events",
  design: "Documents",
  recipe: "To add one like this",
};

/** @param {Record<string, string>} settings */
export async function exploreView({ q = "" }) {
  showInBox(q);
  /** @type {Answer} */
  const { explanation } = await get("explore", { q });
  const { doubt, caveat, sections = [] } = explanation ?? {};
  return [
    h("h1", {}, q),
    notes(doubt ? [doubt] : []),
    sections.map(({ topic, facts }) =>
      panel(t(TOPICS[topic]), h(topic === "flow" ? "ol" : "ul", "facts", facts.map(fact))),
    ),
    notes(caveat ? [caveat] : []),
    h("p", {}, h("a", { class: "button", href: address("search", { q }) }, t("Search for these words"))),
  ];
}

/** @param {Fact} own */
function fact({ id, label, remark, place, from, lines, values }) {
  const line = (/** @type {Detail} */ { number, depth, text }) =>
    h("a", { href: recordAddress(id, { line: number }), "data-line": number ?? "" }, " ".repeat(2 * depth), text);
  return h(
    "li",
    {},
    from && h("span", "faint", t("(after {0})", from), " "),
    h("a", { class: "name", href: recordAddress(id) }, label || place),
    ` ${remark} `,
    label && h("span", "faint", place),
    lines.length > 0 && h("div", "lines", lines.map(line)),
    h(
      "div",
      {},
      values.map(({ name, text }) => h("span", "chip", h("span", "faint", name), ` ${text}`)),
    ),
  );
}
