// The main paths through the web page, in Chromium and in Firefox. Run `cargo build`, `npm ci` and `node --test` on it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { clickOnPicture, heading, openStudio } from "./studio.js";

const BOSSES = { "data/Bosses.csv": "id,name,script\n1,Warden,res://src/units/enemy.gd\n2,Lich,\n" };

test("from a search to a row, its script, a scene and an object, which follows a save", async (t) => {
  const { page, faults, replace } = await openStudio(t, BOSSES);
  await page.getByText("Up to date").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("Warden");
  await page.locator(".results").getByText("Bosses[1] Warden").waitFor();
  await page.keyboard.press("Enter");
  await heading(page, "Bosses[1] Warden");
  await page.locator(".card").getByRole("link", { name: "enemy.gd" }).click();
  await page.locator("div.code .keyword", { hasText: "class_name" }).waitFor();
  await page.locator(".used-by").getByRole("link", { name: "Battle/Enemy" }).click();
  await page.locator(".inspector").getByRole("heading", { name: "Enemy" }).waitFor();
  await clickOnPicture(page, "Hero");
  await page.locator(".inspector").getByRole("heading", { name: "Hero" }).waitFor();
  await page.reload();
  await page.locator(".inspector").getByRole("heading", { name: "Hero" }).waitFor();

  replace("scenes/battle.tscn", /position = Vector2\(\d+/, "position = Vector2(123");
  await page.locator(".inspector").getByText("x 123").waitFor();
  await page.getByRole("link", { name: "Changes" }).click();
  await page.getByText(/Hero moved .* → \(123/).waitFor();
  await page.getByRole("link", { name: "Problems" }).click();
  await page.getByText("Nothing is broken").waitFor();
  replace("scenes/menu.tscn", "_on_play_pressed", "_on_gone");
  await page.locator("main").getByText("_on_gone").waitFor();
  assert.deepEqual(faults, []);
});

test("a wrong statement is underlined, and a record is copied as a prompt", async (t) => {
  const { page, url, faults } = await openStudio(t, {});
  await page.getByText("Up to date").waitFor();
  await page.locator("#box").fill('get("卡") | used_bye');
  assert.equal(await page.locator(".mirror .wrong").textContent(), "used_bye");
  await page.locator("#box").fill('all() | where(kind = "row") | sort(damage desc) | select(damage) | limit(1)');
  await page.locator(".results").getByText("Fireball").click();
  await page.getByRole("button", { name: /Copy as prompt \d+ tokens/ }).click();
  await page.getByText("Copied").waitFor();
  const prompt = await (await page.request.get(`${url}/api/show?handle=Cards[1004]&format=text`)).text();
  await page.evaluate(() => document.body.appendChild(document.createElement("textarea")).focus());
  await page.keyboard.press("Control+V");
  assert.equal(await page.locator("textarea").inputValue(), prompt);
  assert.deepEqual(faults, []);
});

test("markup in a cell, a name or a heading is shown and never run", async (t) => {
  const markup = "<img src=x onerror=console.error(1)>";
  const { page, url, faults } = await openStudio(t, {
    "odd.csv": `id,${markup}\n1,${markup}\n2,b\n`,
    "odd.md": `# ${markup}\n[a](javascript:alert(1)) <script>console.error(2)</script>\n## Other\n`,
    "it's odd.tmx": `<map orientation="orthogonal"><objectgroup><object id="1" x="0" y="0" name="${markup.replace("<", "&lt;")}"/></objectgroup></map>`,
  });
  await page.getByText("Up to date").waitFor();
  for (const view of [
    "record?id=odd.csv",
    "record?id=odd.md",
    "record?id=it's+odd.tmx",
    "search?q=onerror",
    `record?id=${markup}`,
  ]) {
    await page.goto("about:blank");
    await page.goto(`${url}/#/${view}`);
    await page.locator("main").getByText(markup).locator("visible=true").first().waitFor();
    assert.equal(await page.locator("main img, main script, main a[href]:not([href^='#/'])").count(), 0);
  }
  assert.deepEqual(faults, []);
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = "<b>a</b>")),
    /TrustedHTML|blocked by CSP/,
  );
});

test("a long table is sorted and paged, and a large level lists only what is in sight", async (t) => {
  const numbers = [...Array(3000).keys()];
  const objects = numbers.map(
    (n) => `<object id="${n + 1}" name="Rock${n}" x="${(n % 60) * 8}" y="${Math.floor(n / 60) * 8}"/>`,
  );
  const { page, url, faults } = await openStudio(t, {
    "Loot.csv": "id,weight,CardId\n" + numbers.map((n) => `${n + 1},${n * 2},1004\n`).join(""),
    "field.tmx": `<map orientation="orthogonal"><objectgroup name="Rocks">${objects.join("")}</objectgroup></map>`,
  });
  await page.getByText("Up to date").waitFor();
  await page.locator(".tree").getByRole("link", { name: "Loot.csv" }).click();
  await page.locator("thead").getByRole("link", { name: "weight" }).click();
  await page.locator("[aria-sort=ascending] a").click();
  await page.getByRole("cell", { name: "5998" }).waitFor();
  await page.getByRole("link", { name: "Next" }).click();
  await page.getByText("101–200 of 3,000").waitFor();
  await page.locator("tbody").getByRole("link", { name: "1004 Fireball" }).first().click();
  await heading(page, "Cards[1004] Fireball");

  await page.goto(`${url}/#/record?id=field.tmx`);
  await page.getByLabel("Filter").fill("rock2999");
  await page.getByRole("treeitem", { name: "Rock2999" }).click();
  await page.locator(".inspector").getByText("x 472, y 392").waitFor();
  await page.getByLabel("Filter").fill("");
  assert.ok((await page.getByRole("treeitem").count()) <= 50);
  assert.deepEqual(faults, []);
});

test("a server with a token asks for it, in Chinese for a Chinese browser", async (t) => {
  const { page, faults } = await openStudio(t, {}, { env: { PERCEPT_TOKEN: "open-sesame" }, locale: "zh-CN" });
  await page.getByLabel("此服务器需要令牌").fill("open-sesame");
  await page.keyboard.press("Enter");
  await page.getByText("已是最新").waitFor();
  await page.getByRole("link", { name: "关卡", exact: true }).click();
  await page.locator(".atlas").getByText("crypt", { exact: true }).click();
  await clickOnPicture(page, "Chest");
  await page.locator(".inspector").getByRole("link", { name: "Cards[1004] Fireball" }).waitFor();
  assert.deepEqual(faults, []);
});
