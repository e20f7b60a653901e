// What uses a record and what it uses, as lists and as a small graph.

import { address, recordAddress } from "./address.js";
import { source } from "./api.js";
import { clip, h, svg } from "./dom.js";
import { badge, groupOf, nameOf, notes, panel } from "./parts.js";
import { said, t } from "./words.js";

const MAX_DRAWN = 8;
const [NODE_WIDTH, NODE_HEIGHT, GAP] = [220, 28, 70];

/**
 * @param {Hit} hit
 * @param {Answer} users
 * @param {Answer} used
 */
export function linksView(hit, users, used) {
  return [
    users.total + used.total > 0 &&
      panel(t("Links"), graph(hit, users.results.slice(0, MAX_DRAWN), used.results.slice(0, MAX_DRAWN))),
    h(
      "div",
      "columns",
      list("Used by", users, `${source(hit.id)} | used_by`),
      list("Uses", used, `${source(hit.id)} | uses`),
    ),
    notes([...new Set([...users.notes, ...used.notes])]),
  ];
}

/**
 * One box of a graph, which is a link.
 * @param {Named} record
 * @param {{x: number, y: number, width: number, text?: string, isSubject?: boolean}} place
 */
export function graphNode(record, { x, y, width, text = nameOf(record), isSubject = false }) {
  return svg(
    "a",
    { class: `node ${groupOf(record.kind)}${isSubject ? " subject" : ""}`, href: recordAddress(record.id) },
    svg("title", {}, record.id),
    svg("rect", { x, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 6 }),
    svg("text", { x: x + width / 2, y }, clip(text, width / 7.2)),
  );
}

export function arrowHead() {
  const marker = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 8,
    markerHeight: 8,
    markerUnits: "userSpaceOnUse",
    orient: "auto-start-reverse",
  };
  return svg("marker", marker, svg("path", { d: "M0 0 8 4 0 8z" }));
}

/**
 * @param {Hit} hit
 * @param {Hit[]} users
 * @param {Hit[]} used
 */
function graph(hit, users, used) {
  const [step, pitch] = [NODE_WIDTH + GAP, NODE_HEIGHT + 8];
  const [width, height] = [3 * step - GAP + 2, Math.max(users.length, used.length) * pitch];
  const side = (/** @type {Hit[]} */ others, /** @type {0 | 2} */ column) =>
    others.map((other, at) => {
      const y = height / 2 + (at - (others.length - 1) / 2) * pitch;
      const [x, from, to] = column ? [step + NODE_WIDTH, height / 2, y] : [NODE_WIDTH, y, height / 2];
      const d = `M${x} ${from}C${x + GAP / 2} ${from} ${x + GAP / 2 - 8} ${to} ${x + GAP} ${to}`;
      return [
        svg("path", { d, class: `edge ${other.links?.[0].certainty}`, "marker-end": "url(#arrow)" }),
        graphNode(other, { x: column * step + 1, y, width: NODE_WIDTH }),
      ];
    });
  return svg(
    "svg",
    { class: "graph small", viewBox: `0 0 ${width} ${height}`, width, height },
    arrowHead(),
    side(users, 0),
    side(used, 2),
    graphNode(hit, { x: step + 1, y: height / 2, width: NODE_WIDTH, isSubject: true }),
  );
}

/**
 * @param {"Used by" | "Uses"} title
 * @param {Answer} answer
 * @param {string} dsl
 */
function list(title, answer, dsl) {
  /** @param {Hit} other */
  const item = (other) => {
    const links = other.links ?? [];
    const how = [...new Set(links.map((found) => [t(found.kind), found.via].filter(Boolean).join(" ")))]
      .slice(0, 3)
      .join(", ");
    const line = title === "Used by" ? links[0]?.line : null;
    return h(
      "li",
      {},
      h(
        "a",
        { class: "entry", href: recordAddress(other.id, { line }) },
        badge(other.kind),
        h("span", "name", nameOf(other)),
        h(
          "span",
          "summary",
          how,
          links[0]?.certainty === "inferred" &&
            h("span", { title: said(links[0].reason ?? "") }, ` (${t("inferred")})`),
          " · ",
          other.path.split("/").pop(),
        ),
      ),
    );
  };
  const section = panel(
    `${t(title)} (${answer.total})`,
    answer.total === 0 && h("p", "faint", t("Nothing known.")),
    h("ul", "entries", answer.results.map(item)),
    answer.total > answer.results.length &&
      h("a", { class: "button", href: address("search", { q: dsl }) }, t("Show all")),
    answer.possible &&
      h(
        "details",
        {},
        h("summary", "faint", `${t("Only the name matches")} (${answer.possible.length})`),
        h("ul", "entries", answer.possible.map(item)),
      ),
  );
  section.classList.add(title === "Uses" ? "uses" : "used-by");
  return section;
}
