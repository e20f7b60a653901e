// The same HTTP API that agents use.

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
  return fetch(`api/${path}`, { ...request, headers });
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
 * @param {string} dsl
 * @param {Settings} settings
 * @returns {Promise<Answer>}
 */
export async function query(dsl, settings = {}) {
  return read(await send("query", { method: "POST", body: JSON.stringify({ dsl, ...settings }) }));
}

/** @type {Map<string, Promise<any>>} */
const remembered = new Map();
const MAX_REMEMBERED = 50;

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
 * Follows the server's events for ever. An EventSource could not send the token.
 * @param {(activity: Activity | null) => void} onActivity Gets null while the server is away.
 */
export async function listen(onActivity) {
  // A browser has six connections to a server for all its tabs, so a hidden tab closes its stream.
  let stream = new AbortController();
  document.addEventListener("visibilitychange", () => document.hidden && stream.abort());
  for (;;) {
    while (document.hidden)
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    stream = new AbortController();
    try {
      const reader = /** @type {ReadableStream} */ ((await send("events", { signal: stream.signal })).body)
        .pipeThrough(new TextDecoderStream())
        .getReader();
      for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
        const events = (rest + chunk.value).split("\n\n");
        rest = events.pop() ?? "";
        for (const event of events) {
          const status = /^event: status\ndata: (.*)$/s.exec(event);
          if (!status) continue;
          remembered.clear();
          onActivity(JSON.parse(status[1]));
        }
      }
    } catch {
      // The code below reports the lost connection and connects again.
    }
    if (stream.signal.aborted) continue;
    remembered.clear();
    onActivity(null);
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}
