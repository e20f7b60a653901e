// Remembers how far each view was scrolled, for the Back button and for a view that is shown again.

/** @type {Map<number, {name: string, top: number, left: number}[]>} By the number of an entry of the history. */
const positions = new Map();
let shown = 0;

/**
 * Replaces what `main` shows, and keeps the focus on the part of the same name.
 * @param {HTMLElement} main
 * @param {HTMLElement} page
 */
export function swap(main, page) {
  /** @type {(name: string | undefined) => HTMLElement | null} */
  const named = (name) => (name ? main.querySelector(`[data-keeps=${name}]`) : null);
  const parts = /** @type {HTMLElement[]} */ ([main, ...main.querySelectorAll("[data-keeps]")]);
  const old = parts.map((part) => ({ name: part.dataset.keeps ?? "", top: part.scrollTop, left: part.scrollLeft }));
  positions.set(shown, old);
  const focused = document.activeElement?.closest("main, [data-keeps]");
  const hadFocus = focused instanceof HTMLElement && main.contains(focused);
  if (!history.state) history.replaceState(Math.random(), "");
  const known = positions.get((shown = history.state));
  // The links come a moment later, and the page must be long enough meanwhile.
  if (known?.[0].top) page.style.minHeight = `${known[0].top + main.clientHeight}px`;
  main.replaceChildren(page);
  // A table's next page shows the same columns.
  for (const { name, top, left } of known ?? old) (name ? named(name) : main)?.scrollTo(left, known ? top : 0);
  if (!known) main.querySelector(".marked")?.scrollIntoView({ block: "center", inline: "nearest" });
  if (hadFocus) (named(focused.dataset.keeps) ?? main).focus({ preventScroll: true });
}
