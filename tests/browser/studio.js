// A copy of the sample project, `percept serve` on it, and a browser that keeps what goes wrong.
// With TEST_BROWSER=firefox, the browser is Firefox.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { promisify } from "node:util";
import { chromium, firefox } from "playwright-core";

export const repository = path.join(import.meta.dirname, "../..");
export const isFirefox = process.env.TEST_BROWSER === "firefox";
/** Chromium finds the test's own server under this name, and treats it as it would another machine. */
export const OTHER_HOST = "studio.test";
const percept = process.env.PERCEPT ?? path.join(repository, "target/debug/percept");

function findProgram(variable, names) {
  const candidates = process.env.PATH.split(path.delimiter).flatMap((folder) =>
    names.map((name) => path.join(folder, name)),
  );
  const found = process.env[variable] ?? candidates.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`there is no ${names[0]} on the path; name one in ${variable}`);
  return found;
}

function launch() {
  if (isFirefox)
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: findProgram("FIREFOX", ["firefox", "firefox-esr"]),
    });
  const executablePath = findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: [`--host-resolver-rules=MAP ${OTHER_HOST} 127.0.0.1`] });
}

/** `files` are added to the sample project. With `folder`, that project is served in its place. */
export async function openStudio(test, files, { folder, env: more, ...browsing } = {}) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "percept-"));
  const at = (name) => path.join(folder ?? path.join(scratch, "game"), name);
  const filter = (file) => !file.includes(".percept");
  if (!folder) fs.cpSync(path.join(repository, "sample-project"), at(""), { recursive: true, filter });
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const env = {
    PATH: process.env.PATH,
    PERCEPT_EMBED: "off",
    PERCEPT_CONFIG: path.join(scratch, "config.toml"),
    PERCEPT_INDEX_DIR: path.join(scratch, "index"),
    ...more,
  };
  let server;
  const start = async (port) => {
    server = spawn(percept, ["-C", at(""), "serve", "--listen", port], { env });
    return /http\S+/.exec((await once(readline.createInterface(server.stderr), "line"))[0])[0];
  };
  const stop = () => server.kill() && once(server, "exit");
  const [url, browser] = await Promise.all([start("0"), launch()]);
  test.after(async () => {
    await browser.close();
    await stop();
    fs.rmSync(scratch, { recursive: true });
  });
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, locale: "en", ...browsing });
  context.setDefaultTimeout(Number(process.env.TEST_TIMEOUT_MS ?? 90_000));
  const [page, faults] = [await context.newPage(), []];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on(
    "request",
    (request) => /^data:/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()),
  );
  await page.goto(url);
  if (!env.PERCEPT_TOKEN) await page.locator(".state.fresh").waitFor();
  const run = (program, ...words) => promisify(execFile)(program, words, { cwd: at(""), env });
  return {
    page,
    url,
    faults,
    at,
    write,
    stop,
    restart: () => start(new URL(url).port),
    replace: (name, old, text) => write(name, fs.readFileSync(at(name), "utf8").replace(old, text)),
    percept: (...words) => run(percept, ...words),
    git: (...words) => run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", ...words),
    /** Shows a view, and waits until it is whole. */
    visit: async (view) => {
      await page.evaluate((hash) => {
        document.querySelector("main").replaceChildren();
        if (location.hash === (location.hash = hash)) dispatchEvent(new Event("hashchange"));
      }, `#/${view}`);
      await page.locator("main > *").waitFor();
      await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
    },
  };
}

export const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();

/** Finds it as a person would, by the name that shows under the pointer. */
export async function clickOnPicture(page, name) {
  await page.locator("canvas[aria-busy=false]").waitFor();
  let place;
  for (let tries = 0; !place && tries < 50; tries++)
    place = await page.locator("canvas").evaluate(async (canvas, wanted) => {
      await new Promise(requestAnimationFrame);
      const box = canvas.getBoundingClientRect();
      for (let y = Math.ceil(box.top) + 40; y < box.bottom; y += 6) {
        for (let x = Math.ceil(box.left); x < box.right; x += 6) {
          canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: y }));
          if (canvas.title.startsWith(`${wanted} (`)) return [x, y];
        }
      }
    }, name);
  await page.mouse.click(...place);
}

/** How many pixels of the picture have a colour, once it is painted. */
export function countPixels(page, colour) {
  return page.locator("canvas").evaluate(async (canvas, wanted) => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let at = 0; at < data.length; at += 4)
      count += data[at + 3] > 100 && wanted.every((channel, index) => Math.abs(data[at + index] - channel) < 8);
    return count;
  }, colour);
}
