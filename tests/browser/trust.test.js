// The page shows what the project has, loses nothing, and leads on from everywhere.

import assert from "node:assert/strict";
import { test } from "node:test";
import { docx, unityScene } from "./files.js";
import { OTHER_HOST, heading, openStudio } from "./studio.js";

const count = (length, make) => Array.from({ length }, (_, at) => make(at)).join("");
const LOOT = { "Loot.csv": "id,CardId\n" + count(300, (at) => `${at + 1},1004\n`) };

test("an instance shows the scene's values and its components, and its twin is another object", async (t) => {
  const { page, visit, faults } = await openStudio(t, unityScene());
  await visit("record?id=Assets/Den.unity");
  await page.getByRole("treeitem", { name: "Wolf1" }).click();
  await page.locator(".inspector details .overridden", { hasText: /health \*77/ }).waitFor();
  await page.getByRole("treeitem", { name: "Wolf0" }).click();
  await page.locator(".inspector details tr:not(.overridden)", { hasText: "health10" }).waitFor();
  await page.getByRole("treeitem", { name: "Tail" }).last().click();
  await page.reload();
  await page.locator(".inspector").getByText("SpriteRenderer").waitFor();
  assert.equal(await page.getByRole("treeitem").last().getAttribute("aria-selected"), "true");
  assert.deepEqual(faults, []);
});

test("a Word document and a cell are shown as they are written", async (t) => {
  const lines = ["* 2 times 3 is 2*3, and **this** is not bold", "1. a_b_c [x](y) `z`", "# of enemies: 3", "| alone"];
  const { page, visit } = await openStudio(t, { "Notes.docx": docx(lines), "Shop.csv": 'id,price\n1,"1,200"\n2,5\n' });
  await visit("record?id=Notes.docx");
  assert.deepEqual(await page.locator(".prose > *").allTextContents(), lines);
  await visit("record?id=Shop.csv");
  assert.equal(await page.locator("tbody td").first().textContent(), "1,200");
});

test("eight tabs work at once", async (t) => {
  const { page, url, write } = await openStudio(t, {});
  const tabs = [];
  while (tabs.length < 7) {
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(`${url}/#/changes`);
    await tabs.at(-1).getByText("Nothing has changed yet").waitFor();
  }
  write("New.md", "# New");
  for (const tab of tabs) await tab.locator("main").getByText("New.md added").waitFor();
});

test("a misspelt statement gets its error, and a name with brackets is searched for", async (t) => {
  const { page, visit } = await openStudio(t, {});
  for (const [typed, wrong] of [
    ["by_nam(Card)", "by_nam"],
    ["rows(Cards) | wher(cost > 1)", "wher"],
    ["all | cont", "cont"],
  ]) {
    await visit(`search?q=${encodeURIComponent(typed)}`);
    assert.equal(await page.locator(".failure .wrong").textContent(), wrong);
  }
  await visit("search?q=take_damage(amount)");
  await page.locator(".results").getByText("Unit.take_damage()").waitFor();
});

test("a long list is whole, or has a way on", async (t) => {
  const { page, visit } = await openStudio(t, {
    "big.gd": count(450, (at) => `func step_${at}():\n\tpass\n`),
    "names.json": JSON.stringify({ pool: { names: Array.from({ length: 250 }, (_, at) => `name ${at}`) } }),
  });
  await visit("record?id=big.gd");
  await page.getByRole("button", { name: "Show more (250)" }).click();
  await page.locator(".compact").getByText("step_449").first().waitFor();
  await visit("record?id=names.json%23pool");
  await page.getByRole("button", { name: "Show more (150)" }).click();
  await page.locator(".values").getByText("name 249").waitFor();
});

test("the page says that the server is away, and goes on when it is back", async (t) => {
  const { page, visit, stop, restart, write } = await openStudio(t, {});
  await stop();
  await page.getByRole("alert").getByText("The page goes on once it is back").waitFor();
  write("New.md", "# New\nWritten meanwhile.");
  await visit("record?id=New.md");
  await restart();
  await page.locator(".prose").getByText("Written meanwhile.").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a save keeps the hierarchy's filter, and Back the scroll position", async (t) => {
  const { page, visit, replace } = await openStudio(t, {
    "Long.md": count(200, (at) => `Line ${at}.\n\n`) + "## End\n## Last",
  });
  await visit("record?id=levels/crypt.tmx");
  await page.getByLabel("Filter").pressSequentially("che");
  replace("levels/crypt.tmx", 'name="Chest"', 'name="Chest2"');
  await page.getByRole("treeitem", { name: "Chest2" }).waitFor();
  await page.keyboard.type("st");
  assert.equal(await page.getByLabel("Filter").inputValue(), "chest");

  await visit("record?id=Long.md");
  await page.locator("main").evaluate((main) => main.scrollTo(0, 2000));
  await page.getByRole("link", { name: "Levels", exact: true }).click();
  await heading(page, "Which level");
  await page.goBack();
  await heading(page, "Long.md");
  assert.equal(await page.locator("main").evaluate((main) => main.scrollTop), 2000);
});

test("a copy that failed does not say Copied", async (t) => {
  const { page, visit } = await openStudio(t, {}, { permissions: ["clipboard-write"] });
  await page.route(/format=text/, (route) => route.abort());
  await visit("record?id=Cards[1004]");
  await page.getByRole("button", { name: "Copy as prompt" }).click();
  await page.getByText("Could not copy").waitFor();
});

test("a prompt is copied over plain HTTP", async (t) => {
  const { page, url } = await openStudio(t, {}, { env: { PERCEPT_TOKEN: "open-sesame" } });
  await page.goto(`http://${OTHER_HOST}:${new URL(url).port}/#/record?id=Cards[1004]`);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await page.getByLabel("This server needs its token").fill("open-sesame");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: /Copy as prompt \d+ tokens/ }).click();
  await page.getByText("Copied").waitFor();
  await page.locator("#box").press("Control+V");
  assert.match(await page.locator("#box").inputValue(), /^Cards\[1004\] Fireball/);
});

test("what an input method is composing is not searched for", async (t) => {
  const { page } = await openStudio(t, {});
  const [keyboard, asked] = [await page.context().newCDPSession(page), []];
  page.on(
    "request",
    (request) => request.url().includes("/search") && asked.push(new URL(request.url()).searchParams.get("q")),
  );
  await page.clock.install();
  await page.locator("#box").focus();
  await keyboard.send("Input.imeSetComposition", { text: "guanqia", selectionStart: 7, selectionEnd: 7 });
  await page.clock.runFor(1000);
  await keyboard.send("Input.insertText", { text: "关卡" });
  await page.locator(".results").getByText("关卡设计.docx").first().waitFor();
  assert.deepEqual(asked, ["关卡"]);
});

test("a problem leads to its cell, its line or its object", async (t) => {
  const { page, visit, replace } = await openStudio(t, {
    "Loot.csv": "id,CardId\n" + count(20, (at) => `${at + 1},${at === 7 ? 9999 : 1001 + (at % 4)}\n`),
    "bad.gd": 'extends Node\n\nfunc go():\n\tpreload("res://gone.tscn")\n',
  });
  replace("scenes/menu.tscn", "_on_play_pressed", "_on_gone");
  for (const [problem, selector, text] of [
    ["_on_gone", "[aria-selected=true]", "Play"],
    ["9999", ".card .marked", "CardId"],
    ["gone.tscn", ".code .marked", "preload"],
  ]) {
    await visit("problems");
    await page.locator("main a", { hasText: problem }).click();
    await page.locator(selector, { hasText: text }).waitFor();
  }
});

test("the map of levels zooms, finds a level, and leads to what makes an arrow", async (t) => {
  const { page, visit } = await openStudio(t, {});
  await visit("levels");
  const { width } = await page.locator(".atlas svg").boundingBox();
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await page.locator(".atlas svg").boundingBox()).width > width);
  await page.getByLabel("Find a level").fill("cry");
  assert.deepEqual(await page.locator(".atlas .subject text").allTextContents(), ["crypt"]);
  const arrow = page.locator(".atlas .route", { hasText: "→ crypt" }).first();
  const middle = await arrow.locator(".edge").evaluate((edge) => {
    const { x, y } = edge.getPointAtLength(edge.getTotalLength() / 2).matrixTransform(edge.getScreenCTM());
    return [x, y];
  });
  await page.mouse.click(...middle);
  await page.locator("[aria-selected=true]").waitFor();
});

test("names in a document are links, and the changes have a choice of time", async (t) => {
  const { page, visit } = await openStudio(t, {});
  await visit("record?id=design/Combat.docx");
  await page.locator(".prose").getByRole("link", { name: "Battle.end_turn" }).waitFor();
  await page.locator(".prose").getByRole("link", { name: "Fireball" }).click();
  await heading(page, "Cards[1004] Fireball");
  await visit("changes");
  const asked = page.waitForRequest(/changes\?since=1h/);
  await page.getByRole("link", { name: "Last hour" }).click();
  await asked;
  await page.getByText("Nothing changed in that time.").waitFor();
});

test("a narrow window has the project's tree and a document's outline", async (t) => {
  const { page } = await openStudio(t, {}, { viewport: { width: 400, height: 800 } });
  await page.getByRole("button", { name: "Project" }).click();
  await page.locator(".tree").getByText("design").click();
  await page.locator(".tree").getByText("Combat.docx").click();
  await page.getByText("Outline").click();
  await page.locator(".outline").getByRole("link", { name: "Weak" }).click();
  await heading(page, "Weak");
});

test("a table is paged and walked with few keys", async (t) => {
  const { page, visit } = await openStudio(t, LOOT);
  await visit("record?id=Loot.csv");
  await page.locator("#box").focus();
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (let tabs = 0; (await focused()) !== "Next"; tabs++) {
    assert.ok(tabs < 20);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await page.getByText("101–200 of 300").waitFor();
  for (const key of ["Tab", "PageDown"]) await page.keyboard.press(key);
  await page.getByText("201–300 of 300").waitFor();
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await focused(), "202");
  await page.keyboard.press("ArrowRight");
  assert.equal(await focused(), "1004 Fireball");
});

test("the Chinese page has the server's messages in Chinese", async (t) => {
  const files = { "bad.gd": 'var a = preload("res://gone.tscn")\n' };
  const { page, visit } = await openStudio(t, files, { locale: "zh-CN" });
  for (const [view, selector] of [
    ["problems", ".said"],
    ["search?q=all()+|+cont", ".failure p"],
    ["record?id=nothing-at-all", ".failure p"],
    ["record?id=levels/crypt.tmx", ".lead"],
  ]) {
    await visit(view);
    const text = await page.locator(`main ${selector}`).first().textContent();
    assert.match(text, /[\u4e00-\u9fff]/);
    assert.doesNotMatch(text, /\b(is|no|not|of|the)\b/);
  }
});
