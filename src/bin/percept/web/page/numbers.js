// The numbers in a statement's results, and the rows behind a group.

import { address, recordAddress } from "./address.js";

const FIGURES = ["count", "sum", "min", "median", "mean", "max", "outliers", "of"];
export const GROUPING = /\|\s*(?:group\s*\((.*?)\)\s*(?:\||$)|stats)/s;

/**
 * The numbers that a result has, by name.
 * @param {Hit} hit
 * @returns {Record<string, number>}
 */
export function numbersOf({ fields }) {
  const all = Object.entries({ ...fields.properties, ...fields });
  return Object.fromEntries(all.filter(([, value]) => typeof value === "number"));
}

/**
 * The address of a result, or of the rows of a group.
 * @param {Hit} hit
 * @param {string} dsl
 */
export function rowsOf(hit, dsl) {
  const grouping = GROUPING.exec(dsl);
  if (!grouping) return recordAddress(hit.id);
  const keys = Object.entries(hit.fields).filter(([name]) => !FIGURES.includes(name));
  const tests = keys.map(([name, value]) => `${/\s/.test(name) ? `\`${name}\`` : name} = ${JSON.stringify(value)}`);
  // A key that is calculated has its name only after a step that gives it.
  const named = grouping[1]?.includes("=") && `select(${grouping[1]})`;
  const where = tests.length > 0 ? `where(${tests.join(" and ")})` : grouping[1] && `where(${grouping[1]} = null)`;
  return address("search", { q: [dsl.slice(0, grouping.index).trim(), named, where].filter(Boolean).join(" | ") });
}
