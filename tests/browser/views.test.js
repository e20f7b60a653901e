// The views of `explore`, `review`, Blueprints, charts, `drift`, runs and towns.
// With TEST_SCREENSHOTS=FOLDER, the last test saves a picture of every view in each theme, language and width.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { serveModel } from "./model.js";
import { heading, openStudio, repository } from "./studio.js";

const FILES = {
  "Content/BP_Door.uasset": fs.readFileSync(path.join(repository, "tests/fixtures/unreal/BP_Door.uasset")),
  "Shop.csv": "id,name,price\n1,Rope,5\n2,Lamp,8\n3,Map,2\n",
  "design/Prices.md": "# Prices\n\n| name | price |\n|---|---|\n| Rope | 5 |\n| Lamp | 9 |\n",
};

/** Commits the project, and then changes a cell, adds a row and moves an object. */
async function change({ git, replace, page }) {
  for (const words of ["init -q", "add -A", "commit -qm first"]) await git(...words.split(" "));
  replace("Shop.csv", "3,Map,2\n", "3,Map,4\n4,Bell,1\n");
  replace("levels/crypt.tmx", /(name="Chest"[^>]* x=")\d+/, "$148");
  await page.locator("main").getByText("Chest moved").waitFor();
}

async function record({ percept }) {
  await percept("run", "chart the costs");
  await percept("team", "--team", "feature", "weigh Fireball");
  await percept("think", "how to weaken Fireball");
  await percept("town", "run", "village.tmx", "--residents", "Residents", "--until", "13:00", "--no-model");
}

test("a question in the search box is answered with lines that lead to the code", async (t) => {
  const { page, faults } = await openStudio(t, {});
  await page.locator("#box").fill("how much damage does burn deal?");
  await page.keyboard.press("Enter");
  await heading(page, "how much damage does burn deal?");
  await page.locator(".facts .lines a", { hasText: "take_damage" }).first().click();
  await page.locator(".code .marked", { hasText: "take_damage" }).waitFor();
  assert.deepEqual(faults, []);
});

test("a review marks changed cells in their grid and changed objects on their level", async (t) => {
  const studio = await openStudio(t, FILES);
  const { page, visit, git, faults } = studio;
  await change(studio);
  await git("commit", "-qam", "second");
  await git("rm", "-q", "Shop.csv", "levels/crypt.tmx");
  await visit("review?base=HEAD~1&head=HEAD");
  assert.deepEqual(await page.locator("td.edited").allTextContents(), ["2 → 4"]);
  assert.deepEqual(await page.locator("tr.added").allTextContents(), ["4Bell1"]);
  await page.locator(".level").getByText("Chest moved").waitFor();
  const before = page.waitForResponse(/level\?.*at=HEAD(~|%7E)1/);
  await page.getByRole("button", { name: "Before" }).click();
  const chest = (await (await before).json()).results.find((thing) => thing.name === "Chest");
  assert.notEqual(chest.at[0], 48);
  await visit("review?base=nowhere");
  await page.getByRole("alert").getByText("nowhere").waitFor();
  assert.deepEqual(faults, []);
});

test("a Blueprint has its steps", async (t) => {
  const { page, visit } = await openStudio(t, FILES);
  await visit("record?id=Content/BP_Door.uasset");
  const steps = ['Bolt("State.Shut")', "Linger(1.5)", "broadcast OnOpened(Trigger)"];
  assert.deepEqual(await page.locator(".steps .step").allTextContents(), steps);
});

test("the bars and points of a chart lead to their rows", async (t) => {
  const { page, visit, faults } = await openStudio(t, {});
  await visit("search?q=rows(Cards)+|+group(cost)+|+stats(damage)");
  await page.getByRole("link", { name: "Chart" }).click();
  await page.locator(".plot a", { hasText: "1: mean 4.25" }).locator("rect").click();
  await page.getByText("4 results").waitFor();
  await visit("chart?q=rows(Cards)&x=cost&y=damage");
  await page.locator(".plot a", { hasText: "Fireball" }).locator("circle").click();
  await heading(page, "Cards[1004] Fireball");
  assert.deepEqual(faults, []);
});

test("a claim stands beside its evidence, and the page asks no model", async (t) => {
  const { page, visit } = await openStudio(t, FILES, { env: await serveModel(t) });
  await visit("drift");
  await page.getByText("only `percept drift` asks it").waitFor();
  const claim = page.locator(".claims > li", { has: page.locator(".differs") });
  await claim.getByText("price = 8").waitFor();
  await claim.getByRole("link", { name: "design/Prices.md" }).click();
  await page.locator(".prose .marked", { hasText: "Lamp" }).waitFor();
});

test("a run, a team, a tree of thoughts and a town are played back", async (t) => {
  const studio = await openStudio(t, {}, { env: await serveModel(t) });
  const { page, visit, faults } = studio;
  await record(studio);
  for (const [title, ...selectors] of [
    ["chart the costs", "img[alt=Chart]", "text=A chart will show it.", "text=Changes that are not written"],
    ["weigh Fireball", ".turns >> text=Fireball is too cheap."],
    ["how to weaken", ".step[aria-current] >> text=Raise its cost", "text=Lower its damage"],
    ["A town's day", "canvas[aria-busy=false]"],
  ]) {
    await visit("runs");
    await page.getByRole("link", { name: title }).click();
    for (const selector of selectors) await page.locator("main").locator(selector).first().waitFor();
  }
  const early = await page.locator(".inspector li").count();
  await page.getByLabel("Time").fill("400");
  await page.reload();
  await page.locator("output", { hasText: "12:40" }).waitFor();
  assert.ok((await page.locator(".inspector li").count()) > early);
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator("output", { hasText: "13:00" }).waitFor();
  assert.deepEqual(faults, []);
});

test("no view has a serious fault of accessibility, or is wider than a phone", async (t) => {
  const studio = await openStudio(
    t,
    { ...FILES, "bad.gd": 'var a = preload("res://gone.tscn")\n' },
    { env: await serveModel(t) },
  );
  const { page, url, visit } = studio;
  await change(studio);
  await record(studio);
  const runs = (await (await page.request.get(`${url}/api/runs`)).json()).results;
  const records = [
    "Cards.xlsx",
    "Cards[1004]",
    "Combat.docx",
    "Unit.take_damage",
    "crypt.tmx%23Chest",
    "BP_Door.uasset",
  ];
  const views = [
    ...["", "levels", "problems", "changes", "review", "drift", "runs", "town?time=200"],
    ...["search?q=burn+damage+per+turn", "explore?q=how+much+damage+does+burn+deal", "chart?q=rows(Cards)&y=damage"],
    ...records.map((id) => `record?id=${id}`),
    ...runs.filter((run) => run.command !== "town").map((run) => `run?id=${run.id}`),
  ];
  const found = [];
  for (const [theme, language, width] of [
    ["light", "en", 1400],
    ["dark", "zh", 1400],
    ["dark", "en", 400],
    ["light", "zh", 400],
  ]) {
    await page.evaluate((settings) => Object.assign(localStorage, settings), { theme, language });
    await page.setViewportSize({ width, height: 800 });
    await page.reload();
    await page.locator(".state.fresh").waitFor();
    await page.evaluate(axe.source);
    for (const [at, view] of views.entries()) {
      await visit(view);
      const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      found.push(...serious.map(({ id, nodes }) => `${theme} ${width} ${view}: ${id} in ${nodes[0].html}`));
      const isWide = (main) => [main, document.body].some((own) => own.scrollWidth > own.clientWidth);
      if (await page.locator("main").evaluate(isWide)) found.push(`${width} ${view}: too wide`);
      if (await page.locator(".failure").count()) found.push(`${view}: failed`);
      const folder = process.env.TEST_SCREENSHOTS;
      if (folder) await page.screenshot({ path: path.join(folder, `${theme}-${language}-${at}.png`) });
    }
  }
  assert.deepEqual(found, []);
});
