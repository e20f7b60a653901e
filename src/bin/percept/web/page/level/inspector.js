// The values of the object that is chosen in a level.

import { recordAddress } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { problemItem } from "../reports.js";
import { valueTable } from "../values.js";
import { t } from "../words.js";

/**
 * @param {Thing} thing
 * @param {Problem[]} problems Its own.
 * @param {{id?: string, field?: string}} marked The record and the property that the address names.
 */
export async function inspect(thing, problems, marked) {
  /** @type {LevelObject} */
  const object = await get("object", { key: thing.key ?? thing.id });
  const { type, source } = object.record.fields;
  const values = (/** @type {LevelObject} */ { record, leads }) =>
    valueTable(record, leads, record.id === marked.id ? marked.field : undefined);
  return [
    h("h2", {}, thing.name),
    h(
      "p",
      "faint",
      [type, !thing.active && t("inactive")].filter(Boolean).map((word) => `${word} · `),
      h("a", { href: recordAddress(thing.id) }, t(thing.key ? "Open it in its source" : "Open its page")),
      source && !thing.key && [" · ", h("a", { href: recordAddress(source) }, source.split("/").pop())],
    ),
    problems.length > 0 && h("ul", "entries", problems.map(problemItem)),
    values(object),
    object.components.map((component) => {
      const { id, name, fields, overridden } = component.record;
      const open = Boolean(fields.script || overridden || id === marked.id);
      return h("details", { open }, h("summary", {}, name, overridden && " *"), values(component));
    }),
  ];
}
