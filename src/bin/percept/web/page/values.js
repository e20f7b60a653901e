// The fields of an object, component, asset or entry, with links where they lead somewhere.

import { h } from "./dom.js";
import { link } from "./parts.js";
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
 * @param {Hit[]} used What it uses.
 */
export function valueTable(hit, used) {
  const [isData, fields] = [hit.kind === "entry", asWritten(hit.fields, hit.written)];
  const own = Object.entries(fields).filter(
    ([name, value]) => isData || (!UNTOLD.includes(name) && !(name === "active" && value)),
  );
  const rows = [...own, ...Object.entries((!isData && fields.properties) || {})].map(([name, value]) => {
    const leads = used.filter((other) => other.links?.some((found) => found.via === name));
    const isOverridden = hit.overridden?.includes(name);
    return h(
      "tr",
      isOverridden ? "overridden" : "",
      h("th", { scope: "row" }, name, isOverridden && h("span", { title: t("overridden") }, " *")),
      h(
        "td",
        {},
        shown(value, used),
        leads
          .filter((other) => !valueText(value).includes(other.path))
          .slice(0, 6)
          .map((other) => h("div", {}, "→ ", link(other))),
      ),
    );
  });
  return rows.length > 0 && h("table", "values", h("tbody", {}, rows));
}

/**
 * @param {unknown} value
 * @param {Hit[]} used
 * @returns {Child}
 */
function shown(value, used) {
  const named = typeof value === "string" && used.find((other) => other.path === value);
  if (named) return link({ ...named, label: value.split("/").pop() ?? value });
  const text = valueText(value);
  if (value === null || typeof value !== "object" || (text.length < 60 && !text.includes("/"))) return text;
  const items = Object.entries(value);
  return h(
    "table",
    "values inner",
    h(
      "tbody",
      {},
      items
        .slice(0, MAX_ITEMS)
        .map(([name, inner]) => h("tr", {}, h("th", { scope: "row" }, name), h("td", {}, shown(inner, used)))),
      items.length > MAX_ITEMS && h("tr", {}, h("td", {}, "…")),
    ),
  );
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
