// Builds elements. A string always becomes a text node, so nothing from a project can become markup.

/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string is the class. A function listens to the event of that name.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes | string} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child || child === 0) fragment.append(child instanceof Node ? child : String(child));
  };
  add(children);
  element.replaceChildren(fragment);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | string} attributes
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/**
 * Lets the arrow keys move between the links and buttons that `selector` finds.
 * @param {HTMLElement} holder
 * @param {string} selector
 */
export function withArrowKeys(holder, selector) {
  holder.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const items = /** @type {HTMLElement[]} */ ([...holder.querySelectorAll(selector)]).filter((item) =>
      item.checkVisibility(),
    );
    items[items.findIndex((item) => item.contains(document.activeElement)) + step]?.focus();
    event.preventDefault();
  });
  return holder;
}

/**
 * Makes the Tab key stop at an element, and pass all the links and buttons in it. The arrow keys reach those.
 * @param {HTMLElement} holder
 */
export function asOneStop(holder) {
  holder.tabIndex = 0;
  for (const item of holder.querySelectorAll("a, button")) item.setAttribute("tabindex", "-1");
  return holder;
}

/**
 * @param {string} text
 * @param {number} most
 */
export function clip(text, most) {
  let width = 0;
  const fitting = [...text].filter((character) => (width += character > "\u2e7f" ? 2 : 1) <= most).join("");
  return fitting === text ? text : fitting + "…";
}
