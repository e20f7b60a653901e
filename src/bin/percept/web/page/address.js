// Every view has an address: `#/VIEW?SETTINGS`.

import { encoded } from "./api.js";

/**
 * @param {string} view
 * @param {Settings} settings
 */
export function address(view, settings = {}) {
  const given = encoded(settings).replaceAll("%2F", "/");
  return `#/${view}${given && "?"}${given}`;
}

/**
 * @param {string} id
 * @param {Settings} settings
 */
export function recordAddress(id, settings = {}) {
  return address("record", { id, ...settings });
}

export function current() {
  const [, view, settings] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, settings: Object.fromEntries(new URLSearchParams(settings)) };
}

/**
 * The present address with some settings changed.
 * @param {Settings} changes
 */
export function changed(changes) {
  const { view, settings } = current();
  return address(view, { ...settings, ...changes });
}

/**
 * Changes the address without showing anything new.
 * @param {string} to
 */
export function replace(to) {
  history.replaceState(history.state, "", to);
}
