// The same HTTP API that agents use.

import { t } from "./words.js";

const POLL_MS = 400;
const PATIENCE_MS = 5000;

export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.message);
    this.fault = fault;
  }
}

/** @param {Settings} settings */
export function encoded(settings) {
  const given = Object.entries(settings).filter(([, value]) => value || value === 0);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
function send(path, request = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { prefer: "status=200", ...(token ? { authorization: `Bearer ${token}` } : {}) };
  return fetch(`api/${path}`, { ...request, headers }).catch(() => {
    throw new Refusal({ code: "offline", message: t("The server does not answer."), hint: null, candidates: [] });
  });
}

/** @param {Response} response */
async function read(response) {
  if (!response.headers.get("content-type")?.includes("json")) return response.text();
  const body = await response.json();
  if (body.error) throw new Refusal(body.error);
  return body;
}

/**
 * @param {string} route
 * @param {Settings} settings
 * @returns {Promise<any>}
 */
export async function get(route, settings = {}) {
  return read(await send(`${route}?${encoded(settings)}`));
}

/**
 * @param {string} route
 * @param {Settings} settings
 */
export async function bytes(route, settings) {
  const response = await send(`${route}?${encoded(settings)}`);
  if (response.headers.get("content-type")?.includes("json")) await read(response);
  return response.blob();
}

/**
 * @param {string} dsl
 * @param {Settings} settings
 * @returns {Promise<Answer>}
 */
export async function query(dsl, settings = {}) {
  return read(await send("query", { method: "POST", body: JSON.stringify({ dsl, ...settings }) }));
}

/** @type {Map<string, Promise<any>>} */
const remembered = new Map();
const MAX_REMEMBERED = 500;

/**
 * Caches an answer until the project changes, so that turning a table's page does not fetch its links again.
 * @template T
 * @param {(what: string, settings: Settings) => Promise<T>} ask
 * @param {string} what
 * @param {Settings} settings
 * @returns {Promise<T>}
 */
export function once(ask, what, settings) {
  const key = JSON.stringify([what, settings]);
  const answer = remembered.get(key) ?? ask(what, settings);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(key, answer);
  answer.catch(() => remembered.delete(key));
  return answer;
}

/**
 * The statement that gets one record.
 * @param {string} id
 */
export function source(id) {
  return `get('${id.replace(/['\\]/g, "\\$&")}')`;
}

/**
 * Asks for ever what the server is doing. A stream of events would hold one of the six connections that a browser has
 * for all its tabs.
 * @param {(activity: Activity | null, isNews: boolean) => void} onActivity Gets null while the server is away.
 */
export async function listen(onActivity) {
  for (let revision = -1; ;) {
    const asked = send("activity", { signal: AbortSignal.timeout(PATIENCE_MS) });
    /** @type {Activity | null} */
    const activity = await asked.then(read).catch(() => null);
    // A server that has started again may have the same revision with other contents.
    const next = !activity ? -2 : activity.ready ? activity.revision : revision;
    if (next !== revision && revision !== -1) remembered.clear();
    onActivity(activity, next !== revision && next >= 0);
    revision = next;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    while (document.hidden)
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
