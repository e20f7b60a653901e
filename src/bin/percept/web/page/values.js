// The fields of an object, component, asset or entry, with links where they lead somewhere.

import { h } from "./dom.js";
import { inSteps, link } from "./parts.js";
import { t } from "./words.js";

const UNTOLD = ["form", "id", "properties", "type"];
const MAX_ITEMS = 100;

/**
 * @param {unknown} value
 * @returns {string}
 */
export function valueText(value) {
  if (value === null) return "—";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  return Object.entries(value)
    .map(([name, inner]) => `${name} ${valueText(inner)}`)
    .join(", ");
}

/**
 * @param {Hit} hit
 * @param {Lead[]} leads What its values name.
 * @param {string} [marked] The property to point out.
 */
export function valueTable(hit, leads, marked = "") {
  const [isData, fields] = [hit.kind === "entry", asWritten(hit.fields, hit.written)];
  const own = Object.entries(fields).filter(
    ([name, value]) => isData || (!UNTOLD.includes(name) && !(name === "active" && value)),
  );
  const byPath = new Map(leads.map(([, target]) => [target.id.split("#")[0], target]));
  const rows = [...own, ...Object.entries((!isData && fields.properties) || {})].map(([name, value]) => {
    const isIn = (/** @type {string} */ via) => via === name || via.split(/[.[]/)[0] === name;
    const [isOverridden, text] = [hit.overridden?.includes(name), valueText(value)];
    const others = leads.filter(([via, target]) => isIn(via) && !text.includes(target.id.split("#")[0]));
    const more = h("div");
    return h(
      "tr",
      [isOverridden && "overridden", marked && isIn(marked) && "marked"].filter(Boolean).join(" "),
      h("th", { scope: "row" }, name, isOverridden && h("span", { title: t("overridden") }, " *")),
      h(
        "td",
        {},
        shown(value, byPath),
        more,
        inSteps(more, others, ([, target]) => h("div", {}, "→ ", link(target)), 6),
      ),
    );
  });
  return rows.length > 0 && h("table", "values", h("tbody", {}, rows));
}

/**
 * @param {unknown} value
 * @param {Map<string, Named>} byPath
 * @returns {Child}
 */
function shown(value, byPath) {
  const named = typeof value === "string" && byPath.get(value);
  if (named) return link({ ...named, label: value.split("/").pop() ?? value });
  const text = valueText(value);
  if (value === null || typeof value !== "object" || (text.length < 60 && !text.includes("/"))) return text;
  const body = h("tbody");
  const row = (/** @type {[string, unknown]} */ [name, inner]) =>
    h("tr", {}, h("th", { scope: "row" }, name), h("td", {}, shown(inner, byPath)));
  return [h("table", "values inner", body), inSteps(body, Object.entries(value), row, MAX_ITEMS)];
}

/**
 * An enum's member is shown by its name, and not by the number that is saved.
 * @param {any} value
 * @param {any} written
 * @returns {any}
 */
function asWritten(value, written) {
  if (!value || !written || typeof written !== "object") return written ?? value;
  if (Array.isArray(value)) return value.map((item, at) => asWritten(item, written[at]));
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      name,
      asWritten(inner, Object.hasOwn(written, name) ? written[name] : null),
    ]),
  );
}
