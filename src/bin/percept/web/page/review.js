// What a change between two git revisions did and broke, on its grids and pictures.

import { address } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { cellsOf } from "./grid.js";
import { picture } from "./level/picture.js";
import { finder } from "./level/projection.js";
import { planNotes } from "./level/view.js";
import { failure, link, longList, notes, pager, panel, wholeNumber } from "./parts.js";
import { changeItem, problemItem } from "./reports.js";
import { t } from "./words.js";

const PAGE = 1000;
/** @type {Record<string, string>} */
const TONES = { added: "green", removed: "red", moved: "violet", renamed: "violet" };

/** @param {Record<string, string>} settings */
export async function reviewView({ base = "", head = "", offset }) {
  const boxes = [
    h("input", { type: "text", value: base, placeholder: "HEAD" }),
    h("input", { type: "text", value: head, placeholder: t("the working tree") }),
  ];
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = address("review", { base: boxes[0].value.trim(), head: boxes[1].value.trim() });
  };
  const labels = [t("From"), t("To")].map((name, at) => h("label", {}, name, " ", boxes[at]));
  const range = /^(.*?)\.\.\.?(.*)$/.exec(base);
  const ends = range ? [range[1] || "HEAD", range[2] || "HEAD"] : [base || "HEAD", head];
  const paging = { limit: PAGE, offset: wholeNumber(offset) };
  const asked = get("review", { base, head, views: true, ...paging });
  return [
    h("h1", {}, t("Review")),
    h("form", { class: "filters", submit }, labels, h("button", "button", t("Compare"))),
    await asked.then((review) => [report(review, ends), pager(paging.offset, PAGE, review.total)], failure),
  ];
}

/**
 * @param {Review} review
 * @param {string[]} ends The old and the new revision. An empty one is the working tree.
 */
function report({ results, problems, fixed, grids = [], levels = [], ...review }, ends) {
  const changes = new Map(results.map((change) => [change.id, change]));
  const inGrids = new Set(grids.flatMap((grid) => grid.rows.map((row) => row.id)));
  const levelOf = (/** @type {Change} */ { id }) =>
    levels.find((level) => id.startsWith(level + (level.includes("#") ? "/" : "#")));
  const byLevel = Map.groupBy(
    results.filter((change) => !inGrids.has(change.id)),
    levelOf,
  );
  return [
    notes(review.notes),
    review.total === 0 && h("p", "faint", t("Nothing differs.")),
    problems.length > 0 && panel(t("Broke"), longList(problems, problemItem)),
    fixed.length > 0 && panel(t("Mended"), longList(fixed, problemItem)),
    grids.map((grid) => h("section", "panel", h("h2", {}, link(grid.table)), cellsOf(grid, { changes }))),
    levels.map((level, at) => levelPanel(level, byLevel.get(level) ?? [], ends, at < 2)),
    byLevel.has(undefined) && panel(t("Changes"), longList(byLevel.get(undefined) ?? [], changeItem)),
  ];
}

/**
 * A level is fetched when its panel opens, since that reads a revision from git.
 * @param {string} level
 * @param {Change[]} changes
 * @param {string[]} ends
 * @param {boolean} open
 */
function levelPanel(level, changes, ends, open) {
  const body = h("div");
  /** @param {number} end */
  const show = async (end) => {
    const tab = (/** @type {string} */ name, /** @type {number} */ at) =>
      h("button", { class: "button", "aria-current": at === end && "true", click: () => show(at) }, t(name));
    if (!body.hasChildNodes()) fill(body, h("p", { class: "faint", "aria-busy": "true" }, t("Reading"), " …"));
    const made = await get("level", { handle: level, art: true, at: ends[end] }).then(
      (plan) => marked(plan, changes),
      (error) => [failure(error), longList(changes, changeItem)],
    );
    fill(body, h("div", "filters", ["Before", "After"].map(tab)), made);
  };
  const toggle = () => body.hasChildNodes() || show(1);
  return h("details", { class: "panel", open, toggle }, h("summary", {}, `${level} (${changes.length})`), body);
}

/**
 * @param {LevelPlan} plan
 * @param {Change[]} changes
 */
function marked(plan, changes) {
  const [find, ids] = [finder(plan), new Set(plan.results.map((thing) => thing.id))];
  // An object that only the other revision has must not be taken for the one around it.
  const thingOf = (/** @type {Change} */ { id, kind }) => (kind === "component" || ids.has(id) ? find(id) : -1);
  const list = h("aside", { class: "inspector", tabindex: 0 });
  const item = (/** @type {Change} */ change) => {
    const own = changeItem(change);
    for (const name of ["pointerenter", "focusin"]) own.addEventListener(name, () => drawing.select(thingOf(change)));
    return own;
  };
  const choose = (/** @type {number} */ index) => {
    const own = changes.filter((change) => index >= 0 && thingOf(change) === index);
    drawing.select(index);
    fill(list, longList(own.length > 0 ? own : changes, item));
  };
  const drawing = picture(plan, choose);
  drawing.show({ changes: new Map(changes.map((change) => [thingOf(change), TONES[change.change] ?? "amber"])) });
  choose(-1);
  return [planNotes(plan), h("div", "level beside", drawing.element, list)];
}
