// The project's folders and files, fetched as they are opened.

import { recordAddress } from "./address.js";
import { query, source } from "./api.js";
import { asOneStop, fill, h, withArrowKeys } from "./dom.js";
import { groupOf } from "./parts.js";
import { t } from "./words.js";

const PAGE = 300;

/** The folders that are open, each with how many of its entries are listed. */
const open = new Map([[".", PAGE]]);
/** @type {Map<string, Promise<Answer>>} */
const listings = new Map();
let shownPath = "";
let turn = 0;

const list = h("div");
const folders = h("datalist", { id: "folders" });
export const tree = withArrowKeys(h("nav", { class: "tree", "aria-label": t("Project") }, list, folders), "a, button");

/**
 * Opens the folders down to a file, and marks it.
 * @param {string} path
 */
export async function reveal(path) {
  if (path === shownPath) return;
  shownPath = path;
  for (const { index } of path.matchAll(/\//g)) open.set(path.slice(0, index), open.get(path.slice(0, index)) ?? PAGE);
  await draw();
  list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

export function refreshTree() {
  listings.clear();
  return draw();
}

async function draw() {
  const own = ++turn;
  /** @type {string[]} */
  const paths = [];
  const branch = await branchOf(".", paths);
  if (own !== turn) return;
  const focused = list.contains(document.activeElement) && document.activeElement?.getAttribute("title");
  fill(list, branch);
  asOneStop(tree);
  fill(
    folders,
    paths.map((value) => h("option", { value })),
  );
  [...list.querySelectorAll("button, a")]
    .filter((item) => item instanceof HTMLElement)
    .find((item) => item.title === focused)
    ?.focus();
}

/**
 * @param {string} folder
 * @param {string[]} paths Gets the folders that are listed.
 * @returns {Promise<Child>}
 */
async function branchOf(folder, paths) {
  const limit = open.get(folder) ?? PAGE;
  const dsl = `${source(folder)} | children | where(not name ~ '*.meta' and not name ~ '*.import' and not name ~ '*.uid') | select(name)`;
  const listing = listings.get(folder) ?? query(dsl, { limit });
  listings.set(folder, listing);
  // A folder that has just gone is not listed the next time.
  const answer = await listing.catch(() => null);
  const hits = (answer?.results ?? []).toSorted(
    (a, b) =>
      +(b.kind === "folder") - +(a.kind === "folder") || a.name.localeCompare(b.name, undefined, { numeric: true }),
  );
  const more = () => {
    open.set(folder, limit + 10 * PAGE);
    listings.delete(folder);
    draw();
  };
  return h(
    "ul",
    {},
    await Promise.all(hits.map((hit) => (hit.kind === "folder" ? folderItem(hit, paths) : fileItem(hit)))),
    answer && answer.total > limit && h("li", {}, h("button", { class: "faint", click: more }, t("Show more"))),
  );
}

/**
 * @param {Hit} hit
 * @param {string[]} paths
 */
async function folderItem(hit, paths) {
  paths.push(hit.path);
  const isOpen = open.has(hit.path);
  const toggle = () => {
    if (!open.delete(hit.path)) open.set(hit.path, PAGE);
    draw();
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => event.key === (isOpen ? "ArrowLeft" : "ArrowRight") && toggle();
  return h(
    "li",
    {},
    h("button", { title: hit.path, "aria-expanded": String(isOpen), click: toggle, keydown }, hit.name),
    isOpen && (await branchOf(hit.path, paths)),
  );
}

/** @param {Hit} hit */
function fileItem(hit) {
  const group = /\.(xls[xmb]?|ods|[ct]sv)$/i.test(hit.name)
    ? "tables"
    : /\.(docx|md|pdf)$/i.test(hit.name)
      ? "documents"
      : groupOf(hit.kind);
  const attributes = { href: recordAddress(hit.id), title: hit.path, "aria-current": hit.path === shownPath && "page" };
  return h("li", {}, h("a", attributes, h("span", `dot ${group}`), hit.name));
}
