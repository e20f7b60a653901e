// A copy of the sample project, `percept serve` on it, and a browser that keeps what goes wrong.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { chromium } from "playwright-core";

const repository = path.join(import.meta.dirname, "../..");

function findBrowser() {
  const candidates = process.env.PATH.split(path.delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  if (!found) throw new Error("there is no Chromium on the path; name one in CHROMIUM");
  return found;
}

export async function openStudio(test, files, { token = "", locale = "en" } = {}) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "percept-"));
  const at = (name) => path.join(scratch, "game", name);
  fs.cpSync(path.join(repository, "sample-project"), at(""), {
    recursive: true,
    filter: (file) => !file.includes(".percept"),
  });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(at(name), text);
  const env = {
    PERCEPT_EMBED: "off",
    PERCEPT_CONFIG: path.join(scratch, "config.toml"),
    PERCEPT_INDEX_DIR: path.join(scratch, "index"),
    PERCEPT_TOKEN: token,
  };
  const percept = process.env.PERCEPT ?? path.join(repository, "target/debug/percept");
  const server = spawn(percept, ["-C", at(""), "serve", "--listen", "0"], { env });
  const url = /http\S+/.exec((await once(readline.createInterface(server.stderr), "line"))[0])[0];
  const browser = await chromium.launch({ executablePath: findBrowser() });
  test.after(async () => {
    await browser.close();
    server.kill();
    await once(server, "exit");
    fs.rmSync(scratch, { recursive: true });
  });
  const page = await browser.newPage({
    viewport: { width: 1400, height: 900 },
    locale,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const faults = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.setDefaultTimeout(90_000);
  await page.goto(url);
  const replace = (name, old, text) => fs.writeFileSync(at(name), fs.readFileSync(at(name), "utf8").replace(old, text));
  return { page, url, faults, replace };
}

/** Finds it as a person would, by the name that shows under the pointer. */
export async function clickOnPicture(page, name) {
  const place = await page.waitForFunction((wanted) => {
    const canvas = document.querySelector("canvas");
    const box = canvas?.getBoundingClientRect() ?? { top: 0, bottom: 0 };
    for (let y = Math.ceil(box.top); y < box.bottom; y += 6) {
      for (let x = Math.ceil(box.left); x < box.right; x += 6) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: y }));
        if (canvas.title.startsWith(`${wanted} (`)) return [x, y];
      }
    }
  }, name);
  await page.mouse.click(...(await place.jsonValue()));
}
