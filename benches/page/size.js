// Times the page on a large table and a large scene, each beside one of a tenth of the size.
// PERCEPT=target/release/percept node benches/page/size.js

import { unityScene } from "../../tests/browser/files.js";
import { openStudio } from "../../tests/browser/studio.js";

const FRAMES = 120;

function table(rows) {
  const row = (at) => [at + 1, `Item ${at}`, ...Array.from({ length: 10 }, (_, column) => (at * 31 + column) % 997)];
  return `id,name,${[..."abcdefghij"]}\n${Array.from({ length: rows }, (_, at) => row(at)).join("\n")}\n`;
}

/** The 95th percentile of the time between frames, while `selector` is moved in each. */
function frameTime(page, selector, key) {
  return page.locator(selector).evaluate(
    async (element, [key, count]) => {
      const times = [];
      for (let last = performance.now(); times.length < count; last = performance.now()) {
        if (key) element.dispatchEvent(new KeyboardEvent("keydown", { key: key[Math.floor(times.length / 10) % 2] }));
        else element.scrollBy(0, 20);
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - last);
      }
      return times.sort((a, b) => a - b)[Math.floor(count * 0.95)];
    },
    [key, FRAMES],
  );
}

const ARROWS = ["ArrowLeft", "ArrowRight"];
console.log("| Input | Opens in | A frame, 95th percentile |\n|---|---|---|");
for (const [name, files, view, selector, key] of [
  ["A table of 10,000 rows", { "Big.csv": table(10_000) }, "record?id=Big.csv&sort=a", ".grid"],
  ["A table of 100,000 rows", { "Big.csv": table(100_000) }, "record?id=Big.csv&sort=a", ".grid"],
  ["A scene of 2,000 objects", unityScene(1000), "record?id=Assets/Den.unity", "canvas", ARROWS],
  ["A scene of 20,000 objects", unityScene(10_000), "record?id=Assets/Den.unity", "canvas", ARROWS],
]) {
  let close;
  const { page, visit } = await openStudio({ after: (own) => (close = own) }, files);
  try {
    const start = performance.now();
    await visit(view);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    const [opening, frame] = [performance.now() - start, await frameTime(page, selector, key)];
    console.log(`| ${name} | ${(opening / 1000).toFixed(2)} s | ${frame.toFixed(0)} ms |`);
  } finally {
    await close();
  }
}
