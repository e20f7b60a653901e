// The frame of the page: shows the view at the address, and again whenever the project changes.

import { address, current } from "./address.js";
import { Refusal, get, listen } from "./api.js";
import { atlasView } from "./atlas.js";
import { fill, h } from "./dom.js";
import { failure } from "./parts.js";
import { recordView } from "./record.js";
import { changesView, homeView, problemsView } from "./reports.js";
import { searchBox, searchView } from "./search.js";
import { refreshTree, tree } from "./tree.js";
import { isChinese, t } from "./words.js";

/** @type {Map<string, (settings: Record<string, string>) => Promise<Child>>} */
const VIEWS = new Map(
  Object.entries({
    "": homeView,
    search: searchView,
    record: recordView,
    levels: atlasView,
    problems: problemsView,
    changes: changesView,
  }),
);

const main = h("main", { tabindex: -1 });
const state = h("span", { class: "state", role: "status" });
const problemCount = h("span", "count");
const tabs = [
  ["levels", "Levels"],
  ["problems", "Problems"],
  ["changes", "Changes"],
].map(([view, name]) => h("a", { href: address(view) }, t(name), view === "problems" && problemCount));
let [turn, revision, isRefreshing, isBehind] = [0, -1, false, false];

/** @param {boolean} staysPut Whether this is the same view again, so that nothing is to scroll. */
async function render(staysPut = false) {
  const [own, { view, settings }] = [++turn, current()];
  document.title = "Percept";
  main.ariaBusy = String(!staysPut);
  const made = await (VIEWS.get(view)?.(settings) ?? Promise.reject(t("There is no such page."))).catch(explain);
  if (own !== turn) return;
  const scrolled = [main, ...main.querySelectorAll("[data-keeps]")].map((part) => ({
    name: part.getAttribute("data-keeps"),
    top: part.scrollTop,
    left: part.scrollLeft,
  }));
  const [height, hadFocus] = [main.scrollHeight, main.contains(document.activeElement)];
  const focused = staysPut && document.activeElement?.getAttribute("data-keeps");
  const page = h("div", `view ${view}`, made);
  // The links come a moment later, and the page must not jump meanwhile.
  if (staysPut && main.scrollTop > 0) page.style.minHeight = `${height - 60}px`;
  fill(main, page);
  main.ariaBusy = "false";
  for (const { name, top, left } of scrolled)
    (name ? main.querySelector(`[data-keeps=${name}]`) : main)?.scrollTo(
      staysPut || name ? left : 0,
      staysPut ? top : 0,
    );
  if (!staysPut) main.querySelector(".marked")?.scrollIntoView({ block: "center" });
  const again = focused && main.querySelector(`[data-keeps=${focused}]`);
  if (hadFocus) (again instanceof HTMLElement ? again : main).focus({ preventScroll: true });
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
async function refresh(isFirst = false) {
  if (isRefreshing) return void (isBehind = true);
  [isRefreshing, isBehind] = [true, false];
  await Promise.all([(!isFirst || main.querySelector(".failure")) && render(true), refreshTree()]);
  /** @type {Problems | null} */
  const report = await get("check", { limit: 1 }).catch(() => null);
  fill(problemCount, report && report.total > 0 && report.total);
  problemCount.classList.toggle("error", Boolean(report?.errors));
  isRefreshing = false;
  if (isBehind) refresh();
}

/** @param {Activity | null} activity */
function onActivity(activity) {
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
        : (trouble ?? t(ready ? "Up to date" : "Starting")),
  );
  if (activity?.ready && activity.revision !== revision) {
    refresh(revision === -1);
    revision = activity.revision;
  }
}

/**
 * @param {"theme" | "language"} name
 * @param {string} value
 */
function choose(name, value) {
  localStorage.setItem(name, value);
  location.reload();
}

const theme = localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
document.documentElement.dataset.theme = theme;
document.documentElement.lang = isChinese ? "zh-Hans" : "en";
fill(
  document.body,
  h(
    "header",
    "top",
    h("a", { class: "brand", href: address("") }, h("img", { src: "page/icon.svg", alt: "" }), "Percept"),
    searchBox(render),
    h("nav", "tabs", tabs),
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
  ),
  tree,
  main,
);
addEventListener("hashchange", () => render());
render();
listen(onActivity);
