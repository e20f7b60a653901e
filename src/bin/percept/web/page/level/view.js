// A level: its hierarchy, its picture, and the values of the object that is chosen.

import { changed, replace } from "../address.js";
import { get, once } from "../api.js";
import { fill, h } from "../dom.js";
import { failure, notes } from "../parts.js";
import { valueTable } from "../values.js";
import { t } from "../words.js";
import { hierarchy } from "./hierarchy.js";
import { inspect } from "./inspector.js";
import { picture } from "./picture.js";
import { finder } from "./projection.js";

/**
 * @param {Hit} hit A level, or something in one.
 * @param {Record<string, string>} settings
 */
export async function levelView(hit, settings) {
  /** @type {LevelPlan} */
  const plan = await get("level", { handle: hit.id, art: true });
  const [find, inspector] = [finder(plan), h("aside", { class: "inspector", "data-keeps": "inspector", tabindex: 0 })];
  if (hit.kind === "component" && find(hit.id) < 0) throw new Error("it is in no object");
  let [chosen, problems] = [-1, /** @type {Problem[]} */ ([])];
  const describe = async () => {
    const [index, own] = [chosen, problems.filter((problem) => find(problem.id) === chosen)];
    const made = plan.results[index]
      ? await inspect(plan.results[index], own, settings).catch(failure)
      : [h("p", "faint", t("Click an object to see its values.")), valueTable(hit, [])];
    if (chosen === index) fill(inspector, made);
  };
  /** @param {number} index */
  const show = (index) => {
    chosen = index;
    drawing.select(index);
    list.select(index);
    return describe();
  };
  /** @param {number} index */
  const choose = (index) => {
    replace(changed({ object: plan.results[index]?.key ?? plan.results[index]?.id }));
    return show(index);
  };
  const drawing = picture(plan, choose);
  const list = hierarchy(plan.level.id, plan.results, choose);
  await show(find(settings.object ?? hit.id));
  // A check can take long, and the picture does not wait for it.
  once(get, "check", { limit: 0 }).then((/** @type {Problems} */ report) => {
    problems = report.results.filter((problem) => problem.path === hit.path && problem.severity !== "note");
    const tones = problems.toReversed().map(({ id, severity }) => [find(id), severity === "error" ? "red" : "amber"]);
    drawing.show({ problems: new Map(/** @type {[number, string][]} */ (tones)) });
    if (chosen >= 0 && problems.some((problem) => find(problem.id) === chosen)) describe();
  }, String);
  return [planNotes(plan), h("div", "level", list.element, drawing.element, inspector)];
}

/** @param {LevelPlan} plan */
export function planNotes({ total, results, art }) {
  const cut = total > results.length ? [t("Only the first {0} of {1} objects are shown.", results.length, total)] : [];
  return notes([...cut, ...art.notes]);
}
