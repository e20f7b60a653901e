// Turns the names in a text into links to the records that they mean.

import { recordAddress } from "./address.js";
import { h } from "./dom.js";
import { nameOf } from "./parts.js";

/**
 * @param {Hit[]} used The records that the text is known to name.
 * @returns {(text: string) => Child}
 */
export function linker(used) {
  /** @type {Map<string, Hit>} */
  const named = new Map(used.toReversed().flatMap((hit) => spellings(hit).map((name) => [name, hit])));
  const names = [...named.keys()].sort((a, b) => b.length - a.length);
  const escaped = names.map((name) => name.replace(/[^\p{L}\p{N}_ -]/gu, "\\$&"));
  const pattern = new RegExp(`(?<!\\w(?=\\w))(${escaped.join("|")})(?!(?<=\\w)\\w)`);
  const link = (/** @type {string} */ name, hit = /** @type {Hit} */ (named.get(name))) =>
    h("a", { href: recordAddress(hit.id), title: nameOf(hit) }, name);
  return (text) => (named.size > 0 ? text.split(pattern).map((piece, at) => (at % 2 ? link(piece) : piece)) : text);
}

/** @param {Hit} hit */
function spellings({ id, kind, name, title, label, path }) {
  const words = title?.replaceAll("_", " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
  const all = [name, label.replace(/\(\)$/, ""), id === path && path, kind === "level" ? words : title];
  return /** @type {string[]} */ (all.filter((own) => own && own.length > 1 && !/^\d\d$/.test(own)));
}
