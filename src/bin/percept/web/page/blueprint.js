// A Blueprint's events and functions, as steps that branch.

import { recordAddress } from "./address.js";
import { query, source } from "./api.js";
import { h } from "./dom.js";
import { linker } from "./names.js";

/**
 * @param {Hit} hit A Blueprint, or one of its graphs, events or functions.
 * @returns {Promise<Child>} False if it has no steps.
 */
export async function stepsView(hit) {
  const dsl = `${source(hit.id)} ${hit.kind === "function" ? "" : "| descendants | where(kind = 'function')"}`;
  const [found, used] = await Promise.all([
    query(dsl, { view: "full", limit: 0 }),
    query(`${source(hit.id)} | uses`, { limit: 0, view: "brief" }),
  ]);
  const holders = new Set(found.results.map((own) => own.parent));
  const withLinks = linker([...used.results, ...found.results]);
  const graphs = found.results.filter((own) => own.source && !holders.has(own.id));
  return graphs.map(({ id, source = "" }) => {
    const lines = source.split("\n").filter((line) => line.trim());
    const title = h("h2", {}, h("a", { href: recordAddress(id) }, lines[0].replace(/:$/, "")));
    return h("section", "steps", title, nested(lines.slice(1), withLinks));
  });
}

/**
 * Puts the lines that are indented below a step into a list of their own.
 * @param {string[]} lines
 * @param {(text: string) => Child} withLinks
 */
function nested(lines, withLinks) {
  const open = [{ indent: -1, list: h("ol") }];
  for (const line of lines) {
    const [text, indent] = [line.trim(), line.search(/\S/)];
    while (open[open.length - 1].indent >= indent) open.pop();
    const sort = text.startsWith("#") ? "comment" : text.endsWith(":") ? "branch" : "";
    const list = h("ol");
    open[open.length - 1].list.append(h("li", {}, h("div", `step ${sort}`, withLinks(text)), list));
    open.push({ indent, list });
  }
  return open[0].list;
}
