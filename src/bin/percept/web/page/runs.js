// What `run`, `team`, `think` and `town run` have recorded.

import { address } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { svgImage } from "./level/images.js";
import { longList, panel } from "./parts.js";
import { problemItem } from "./reports.js";
import { t, timeOf } from "./words.js";

/** @type {Record<string, string>} */
const ENDINGS = {
  finished: "Finished",
  out_of_steps: "Out of steps",
  out_of_tokens: "Out of tokens",
  in_circles: "Went in circles",
  waiting: "Waiting for a reply",
  dead_end: "Found only dead ends",
};

/** @param {string | null} ending */
const endingOf = (ending) => t(ENDINGS[ending?.replaceAll("-", "_") ?? ""] ?? "Not finished");

export async function runsView() {
  /** @type {{results: Recorded[]}} */
  const { results } = await get("runs");
  const item = (/** @type {Recorded} */ { id, command, title, started, ending }) =>
    h(
      "li",
      {},
      h(
        "a",
        { class: "entry", href: command === "town" ? address("town", { run: id }) : address("run", { id }) },
        h("span", "badge code", command),
        h("span", "said", title || t("A town's day")),
        h("span", "summary", [id, timeOf(started), command !== "town" && endingOf(ending)].filter(Boolean).join(" · ")),
      ),
    );
  return [
    h("h1", {}, t("Runs")),
    results.length === 0 && h("p", "faint", t("What percept run, team, think and town run do is recorded here.")),
    longList(results, item),
  ];
}

/** @param {Record<string, string>} settings */
export async function runView({ id }) {
  /** @type {{run: Run} | {think: Thinking}} */
  const recording = await get("run", { id });
  const { ending, requests, tokens } = "run" in recording ? recording.run : recording.think;
  return [
    h("h1", {}, "run" in recording ? recording.run.goal : recording.think.nodes[0].thought),
    h("p", "faint", endingOf(ending), " · ", t("Requests: {0}, tokens: {1}", requests, tokens)),
    "run" in recording ? await work(recording.run) : thoughts(recording.think),
  ];
}

/** @param {Run} run */
async function work({ report, plan, steps, messages = [], diff, problems, applied, pictures }) {
  const task = (/** @type {Run["plan"][0]} */ own) =>
    h("li", "written", "    ".repeat(own.depth - 1), own.is_done ? "✓ " : "○ ", own.task);
  const line = (/** @type {string} */ text) =>
    h("div", /^\+/.test(text) ? "string" : /^-/.test(text) ? "gone" : "", text || " ");
  const charts = (await Promise.all(pictures.map(svgImage))).map((image) => Object.assign(image, { alt: t("Chart") }));
  const turns =
    messages.length > 0
      ? messages.map(({ speaker, action, text }) => turn(speaker, action ? "" : text, action, text))
      : steps.map(({ thoughts, action, result }, at) => turn(String(at + 1), thoughts, action, result));
  return [
    report && h("p", "written", report),
    charts,
    problems.length > 0 && panel(t("Broke"), longList(problems, problemItem)),
    plan.length > 1 && panel(t("Plan"), h("ul", {}, plan.slice(1).map(task))),
    panel(t(messages.length > 0 ? "Conversation" : "Steps"), h("ul", "turns", turns)),
    diff &&
      panel(
        t(applied ? "Changes that were written" : "Changes that are not written"),
        h("pre", { tabindex: 0 }, diff.split("\n").map(line)),
      ),
  ];
}

/**
 * @param {string} who
 * @param {string} words
 * @param {string | undefined} action
 * @param {string} result
 */
function turn(who, words, action, result) {
  const call = action && h("details", {}, h("summary", {}, h("code", {}, action)), h("pre", { tabindex: 0 }, result));
  return h("li", {}, h("strong", {}, who), h("div", {}, words && h("div", "written", words), call));
}

/** @param {Thinking} thinking */
function thoughts({ answer, path, nodes }) {
  const children = Map.groupBy(nodes, (node) => node.parent);
  /** @type {(parent: number) => Child} */
  const branch = (parent) =>
    h(
      "ol",
      {},
      children.get(parent)?.map(({ id, score, thought }) => {
        const words = [score !== null && h("span", "chip", score.toFixed(2)), thought];
        return h("li", {}, h("div", { class: "step", "aria-current": path.includes(id) && "true" }, words), branch(id));
      }),
    );
  return [answer && panel(t("Answer"), h("p", "written", answer)), h("section", "steps thoughts", branch(0))];
}
