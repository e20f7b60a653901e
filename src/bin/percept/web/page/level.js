// A level: its hierarchy, its picture, and the values of the object that is chosen.

import { changed, recordAddress } from "./address.js";
import { get, query, source } from "./api.js";
import { fill, h } from "./dom.js";
import { hierarchy } from "./hierarchy.js";
import { failure, notes } from "./parts.js";
import { picture } from "./picture.js";
import { valueTable } from "./values.js";
import { t } from "./words.js";

/**
 * @param {Hit} hit A level, or something in one.
 * @param {Record<string, string>} settings
 */
export async function levelView(hit, settings) {
  /** @type {LevelPlan} */
  const plan = await get("level", { handle: hit.id });
  const inspector = h("aside", "inspector");
  let chosen = -1;
  /** @param {number} index */
  const show = async (index) => {
    chosen = index;
    drawing.select(index);
    list.select(index);
    const made = await inspect(plan.results[index] ?? null, hit).catch(failure);
    if (chosen === index) fill(inspector, made);
  };
  /** @param {number} index */
  const choose = (index) => {
    history.replaceState(null, "", changed({ object: plan.results[index]?.id }));
    return show(index);
  };
  const drawing = picture(plan, choose);
  const list = hierarchy(plan.level.id, plan.results, choose);
  await show(plan.results.findIndex((thing) => thing.id === (settings.object ?? hit.id)));
  return [
    notes(
      plan.total > plan.results.length
        ? [t("Only the first {0} of {1} objects are shown.", plan.results.length, plan.total)]
        : [],
    ),
    h("div", "level", list.element, drawing.element, inspector),
  ];
}

/**
 * @param {Thing | null} thing
 * @param {Hit} level
 */
async function inspect(thing, level) {
  if (!thing) return [h("p", "faint", t("Click an object to see its values.")), valueTable(level, [])];
  /** @type {[Answer, Answer]} */
  const [shown, uses] = await Promise.all([
    get("show", { handle: thing.id, view: "outline" }),
    query(`${source(thing.id)} | uses`, { limit: 300, view: "brief" }),
  ]);
  const [hit] = shown.results;
  const components = (hit.members ?? []).filter((member) => member.kind === "component");
  return [
    h("h2", {}, thing.name),
    h(
      "p",
      "faint",
      [hit.fields.type, !thing.active && t("inactive")].filter(Boolean).join(" · "),
      " · ",
      h("a", { href: recordAddress(thing.id) }, t("Open its page")),
    ),
    // An object with members gets no links here, since its members' links would be mistaken for its own.
    valueTable(hit, hit.members?.length ? uses.results.map((other) => ({ ...other, links: [] })) : uses.results),
    components.map((component) =>
      h(
        "details",
        { open: Boolean(component.fields.script) },
        h("summary", {}, component.name),
        valueTable(component, uses.results),
      ),
    ),
  ];
}
