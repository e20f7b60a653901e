// The frame of the page: shows the view at the address, and again whenever the project changes.

import { address, current } from "./address.js";
import { Refusal, get, listen, once } from "./api.js";
import { atlasView } from "./atlas.js";
import { chartView } from "./chart.js";
import { fill, h } from "./dom.js";
import { driftView } from "./drift.js";
import { exploreView } from "./explore.js";
import { failure } from "./parts.js";
import { recordView } from "./record.js";
import { changesView, homeView, problemsView } from "./reports.js";
import { reviewView } from "./review.js";
import { runView, runsView } from "./runs.js";
import { swap } from "./scroll.js";
import { searchBox, searchView } from "./search.js";
import { townView } from "./town.js";
import { refreshTree, tree } from "./tree.js";
import { isChinese, said, t } from "./words.js";

/** @type {Map<string, (settings: Record<string, string>) => Promise<Child>>} */
const VIEWS = new Map(
  Object.entries({
    "": homeView,
    search: searchView,
    record: recordView,
    levels: atlasView,
    problems: problemsView,
    changes: changesView,
    explore: exploreView,
    chart: chartView,
    review: reviewView,
    drift: driftView,
    runs: runsView,
    run: runView,
    town: townView,
  }),
);

const main = h("main", { tabindex: -1 });
const state = h("span", { class: "state", role: "status" });
const offline = h(
  "p",
  { class: "offline", role: "alert", hidden: true },
  t("The server does not answer. The page goes on once it is back."),
);
const problemCount = h("span", "count");
const tabs = [
  ["levels", "Levels"],
  ["problems", "Problems"],
  ["changes", "Changes"],
  ["review", "Review"],
  ["drift", "Drift"],
  ["runs", "Runs"],
].map(([view, name]) => h("a", { href: address(view) }, t(name), view === "problems" && problemCount));
let [turn, isFirst, isRefreshing, isBehind, told] = [0, true, false, false, ""];

/** @param {boolean} staysPut Whether this is the same view again, so that it is not dimmed meanwhile. */
async function render(staysPut = false) {
  const [own, { view, settings }] = [++turn, current()];
  document.title = "Percept";
  main.ariaBusy = String(!staysPut);
  const made = await (VIEWS.get(view)?.(settings) ?? Promise.reject(t("There is no such page."))).catch(explain);
  if (own !== turn) return;
  swap(main, h("div", `view ${view}-view`, made));
  main.ariaBusy = "false";
  for (const tab of tabs) tab.ariaCurrent = tab.hash === address(view) ? "page" : null;
}

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof Refusal) || error.fault.code !== "bad-token") return failure(error);
  const token = h("input", { type: "password", "aria-label": t("This server needs its token"), autofocus: true });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.value.trim());
    location.reload();
  };
  return h(
    "form",
    { submit },
    h("h1", {}, t("This server needs its token")),
    token,
    " ",
    h("button", "button", t("Open")),
  );
}

/** Any number of saves that arrive while this runs cause just one more run. */
async function refresh() {
  if (isRefreshing) return void (isBehind = true);
  [isRefreshing, isBehind] = [true, false];
  await Promise.all([(!isFirst || main.querySelector(".failure")) && render(true), refreshTree()]);
  isFirst = isRefreshing = false;
  if (isBehind) return refresh();
  /** @type {Problems | null} */
  const report = await once(get, "check", { limit: 0 }).catch(() => null);
  fill(problemCount, report && report.total > 0 && report.total);
  problemCount.classList.toggle("error", Boolean(report?.errors));
}

/**
 * @param {Activity | null} activity
 * @param {boolean} isNews Whether the project has changed.
 */
function onActivity(activity, isNews) {
  if (isNews) refresh();
  // A screen reader would read the state out each time that it is written.
  if (told === (told = JSON.stringify(activity))) return;
  offline.hidden = Boolean(activity || main.querySelector("input[type=password]"));
  const { ready, stage, done, total, trouble } = activity ?? {};
  const sort = !activity || trouble ? "trouble" : stage || !ready ? "busy" : "fresh";
  state.className = `state ${sort}`;
  state.title = trouble ?? "";
  fill(
    state,
    !activity
      ? t("Not connected")
      : stage
        ? [t(stage), " ", h("progress", { value: done, max: total })]
        : ((trouble && said(trouble)) ?? t(ready ? "Up to date" : "Starting")),
  );
}

/**
 * @param {"theme" | "language"} name
 * @param {string} value
 */
function choose(name, value) {
  localStorage.setItem(name, value);
  location.reload();
}

/** @param {boolean} isOpen Whether a narrow window shows the project's files in place of the view. */
function showTree(isOpen) {
  document.body.classList.toggle("browsing", isOpen);
  treeButton.ariaExpanded = String(isOpen);
}

const treeButton = h(
  "button",
  {
    class: "button narrow",
    "aria-label": t("Project"),
    "aria-expanded": "false",
    click: () => showTree(!document.body.classList.contains("browsing")),
  },
  "☰",
);
const theme = localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
document.documentElement.dataset.theme = theme;
document.documentElement.lang = isChinese ? "zh-Hans" : "en";
fill(
  document.body,
  h(
    "header",
    "top",
    treeButton,
    h("a", { class: "brand", href: address("") }, h("img", { src: "page/icon.svg", alt: "" }), "Percept"),
    searchBox(render),
    h("nav", { class: "tabs", "aria-label": t("Views") }, tabs),
    state,
    h(
      "button",
      { class: "button", click: () => choose("language", isChinese ? "en" : "zh") },
      isChinese ? "EN" : "中文",
    ),
    h(
      "button",
      {
        class: "button",
        title: t("Light or dark"),
        "aria-label": t("Light or dark"),
        click: () => choose("theme", theme === "dark" ? "light" : "dark"),
      },
      "◐",
    ),
    offline,
  ),
  tree,
  main,
);
addEventListener("hashchange", () => {
  showTree(false);
  render();
});
render();
listen(onActivity);
