// The one box, for words and for the query language, and the results under it.

import { address, changed, current, recordAddress, replace } from "./address.js";
import { Refusal, get, query } from "./api.js";
import { numbersOf, rowsOf } from "./numbers.js";
import { fill, h, withArrowKeys } from "./dom.js";
import { GROUPS, entryAt, notes, pager, wholeNumber } from "./parts.js";
import { t } from "./words.js";
import { valueText } from "./values.js";

const PAGE = 30;
const TYPING_PAUSE_MS = 90;

const input = h("input", { type: "search", id: "box", autocomplete: "off", spellcheck: "false", role: "searchbox" });
// This element lies under the search box and holds the same text. Only its underline is visible.
const mirror = h("div", { class: "mirror", "aria-hidden": "true" });

/** @param {() => Promise<void>} render Shows the view at the present address. */
export function searchBox(render) {
  input.placeholder = input.ariaLabel = t("Search by name or meaning, or write a query");
  let timer = 0;
  let shown = Promise.resolve();
  const search = () => {
    timer = 0;
    const { view, settings } = current();
    const isSearching = view === "search";
    const to = address("search", { ...(isSearching ? settings : {}), q: input.value, offset: null });
    if (isSearching) replace(to);
    else history.pushState(null, "", to);
    shown = render();
  };
  /** @param {Event} event */
  const onInput = (event) => {
    fill(mirror);
    clearTimeout(timer);
    // While an input method composes a Chinese word, the box holds Latin letters that should not be searched for.
    if (!(event instanceof InputEvent && event.isComposing)) timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  input.addEventListener("input", onInput);
  input.addEventListener("compositionend", onInput);
  input.addEventListener("scroll", () => (mirror.scrollLeft = input.scrollLeft));
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter" && /[?？]\s*$/.test(input.value)) {
      clearTimeout(timer);
      return void (location.hash = address("explore", { q: input.value }));
    }
    if (timer || current().view !== "search") {
      clearTimeout(timer);
      search();
    }
    await shown;
    const first = /** @type {HTMLElement | null} */ (document.querySelector(".results a"));
    first?.focus();
    if (event.key === "Enter") first?.click();
  });
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement;
    if ((!isTyping && ["/", "Escape"].includes(event.key)) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
  return h("div", "box", mirror, input, h("kbd", {}, "/"));
}

/** @param {string} text */
export function showInBox(text) {
  if (document.activeElement !== input) input.value = text;
}

/**
 * Runs a text as a statement, unless it is none. `by_nam(Card)` is a misspelt one, and `play(card)` a name.
 * @param {string} text
 * @param {Settings} paging
 */
async function asStatement(text, paging) {
  if (!/^\s*<?\s*([\p{L}_]+\s*[(（]|(all|changed)\s*\|)|[)）"']\s*\|/u.test(text)) return;
  const isSure = /\||[(（]\s*["'“‘]/.test(text);
  return query(text, paging).catch((error) => {
    const isFarOff =
      error instanceof Refusal && error.fault.span?.before === "" && error.fault.hint?.startsWith("use one of");
    return isFarOff && !isSure ? undefined : underline(error);
  });
}

/** @param {Record<string, string>} settings */
export async function searchView({ q = "", kind = "", in: folder = "", offset: written }) {
  showInBox(q);
  const offset = wholeNumber(written);
  if (!q.trim()) return [filters(kind, folder)];
  const paging = { limit: PAGE, offset };
  const stated = await asStatement(q, paging);
  /** @type {[Answer, boolean]} */
  const [answer, isQuery] = [stated ?? (await get("search", { q, kind, in: folder, ...paging })), Boolean(stated)];
  const hasNumbers = isQuery && answer.results.some((hit) => Object.keys(numbersOf(hit)).length > 0);
  const selects = isQuery && /\|\s*(select|group|stats)\s*[(（]/.test(q);
  /** @param {Hit} hit */
  const selected = (hit) =>
    Object.entries(hit.fields).map(([name, value]) =>
      h("span", "chip", h("span", "faint", name), ` ${valueText(value)}`),
    );
  const list = h(
    "ul",
    "results entries",
    answer.results.map((hit) =>
      entryAt(
        rowsOf(hit, isQuery ? q : ""),
        selects ? { ...hit, summary: "" } : hit,
        selects && h("span", "summary", selected(hit)),
      ),
    ),
    answer.candidates?.map((id) => h("li", {}, h("a", { class: "entry", href: recordAddress(id) }, id))),
  );
  list.addEventListener(
    "keydown",
    (event) =>
      event.key === "ArrowUp" &&
      list.firstElementChild?.contains(document.activeElement) &&
      setTimeout(() => input.focus()),
  );
  return [
    !isQuery && filters(kind, folder),
    !isQuery &&
      /\S\s+\S+\s+\S|[?？]|[\u2e80-\u9fff]{4}/.test(q) &&
      h("a", { class: "button", href: address("explore", { q }) }, t("Answer it as a question")),
    hasNumbers && h("a", { class: "button", href: address("chart", { q }) }, t("Chart")),
    h(
      "p",
      { class: "faint", role: "status" },
      t(["Nothing found.", "1 result"][answer.total] ?? "{0} results", answer.total),
    ),
    withArrowKeys(list, "a"),
    answer.results.length > 0 && pager(offset, PAGE, answer.total),
    notes(answer.notes),
  ];
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function underline(error) {
  const span = error instanceof Refusal && error.fault.span;
  const start = span ? input.value.indexOf(span.before + span.wrong + span.after) : -1;
  if (span && start >= 0) {
    fill(mirror, input.value.slice(0, start), span.before, h("mark", "wrong", span.wrong || "\u00a0"), span.after);
    mirror.scrollLeft = input.scrollLeft;
  }
  throw error;
}

/**
 * @param {string} kind
 * @param {string} folder
 */
function filters(kind, folder) {
  const choices = [["All", ""], ...Object.entries(GROUPS).map(([name, kinds]) => [name, kinds.join(",")])];
  /** @param {{target: HTMLInputElement}} event */
  const narrow = (event) => (location.hash = changed({ in: event.target.value, offset: null }));
  return h(
    "div",
    "filters",
    choices.map(([name, kinds]) =>
      h(
        "a",
        { class: "button", href: changed({ kind: kinds, offset: null }), "aria-current": kinds === kind && "true" },
        t(name),
      ),
    ),
    h("input", {
      type: "text",
      value: folder,
      placeholder: t("In folder"),
      "aria-label": t("In folder"),
      list: "folders",
      change: narrow,
    }),
  );
}
