// A level's art on the page. The comparison with Tiled needs its `tmxrasterizer` on the path.

import assert from "node:assert/strict";
import { test } from "node:test";
import { png, unityScene } from "./files.js";
import { clickOnPicture, countPixels, openStudio } from "./studio.js";
import { likeness } from "./tiled.js";

/** No two pixels of a tile are alike, so any wrong flip or shift shows. */
const SHEET = png(37, 53, (x, y) =>
  x === 5 ? [255, 0, 255, 255] : [x * 6, y * 4, (x * y * 7) % 256, y % 9 ? 255 : 0],
);
const TILESET = `<tileset firstgid="1" name="t" tilewidth="16" tileheight="24" margin="1" spacing="3" tilecount="4" columns="2">
  <image source="sheet.png" width="37" height="53" trans="ff00ff"/>`;
const cells = (flags) =>
  Array.from({ length: 36 }, (_, at) => (at % 7 ? (at % 4) + 1 + flags[at % flags.length] * 2 ** 28 : 0)).join();
const layer = (more = "", flags = [0, 2, 4, 6, 8, 10, 12, 14, 0]) =>
  `<layer name="a" width="6" height="6" ${more}><data encoding="csv">${cells(flags)}</data></layer>`;
const map = (attributes, body, tileset = "") =>
  `<map version="1.8" width="6" height="6" tilewidth="16" tileheight="12" ${attributes}>${TILESET}${tileset}</tileset>${body}</map>`;
const objects = `<objectgroup name="o">
  <object id="1" gid="2" x="36" y="48" width="16" height="24" rotation="90"/>
  <object id="2" gid="${3 + 2 ** 31}" x="30" y="42" width="16" height="24"/>
  <object id="3" gid="4" x="60" y="36"/></objectgroup>`;
const ORTHOGONAL = 'orientation="orthogonal"';
const MAPS = {
  "flips.tmx": map(`${ORTHOGONAL} renderorder="left-up"`, layer(), '<tileoffset x="2" y="-3"/>'),
  "groups.tmx": map(
    ORTHOGONAL,
    `${layer()}<group offsetx="5" opacity="0.5" tintcolor="#80ff40">${layer('offsety="-7"')}</group>${layer('visible="0"')}`,
  ),
  "objects.tmx": map(ORTHOGONAL, `<imagelayer name="i" offsetx="9"><image source="sheet.png"/></imagelayer>${objects}`),
  "centred.tmx": map(ORTHOGONAL, objects).replace('name="t"', 'name="t" objectalignment="center"'),
  "isometric.tmx": map('orientation="isometric"', layer() + objects),
  "staggered.tmx": map('orientation="staggered" staggeraxis="y" staggerindex="even"', layer()),
  "hexagons.tmx": map(
    'orientation="hexagonal" hexsidelength="6" staggeraxis="x" staggerindex="odd"',
    layer("", [0, 4, 8, 3]),
  ),
  "infinite.tmx": map(
    `${ORTHOGONAL} infinite="1"`,
    `<layer name="a" width="6" height="6"><data encoding="csv"><chunk x="-10" y="-9" width="6" height="6">${cells([0, 8])}</chunk></data></layer>`,
  ),
};

test("Tiled maps of every orientation look as they do in Tiled", async (t) => {
  const studio = await openStudio(t, { ...MAPS, "sheet.png": SHEET });
  for (const name of [...Object.keys(MAPS), "village/village.tmx", "levels/crypt.tmx"]) {
    const share = await likeness(studio, name);
    assert.ok(share >= 0.99, `${name} matches in ${share}`);
  }
});

test("a sprite is painted and clicked, its overlays are switched, and a missing one is marked", async (t) => {
  const { page, visit, write, faults } = await openStudio(t, unityScene());
  await visit("record?id=Assets/Den.unity");
  assert.ok((await countPixels(page, [200, 0, 0])) > 10_000);
  await clickOnPicture(page, "Wolf1");
  await clickOnPicture(page, "Tail");
  await page.locator(".inspector summary", { hasText: "SpriteRenderer" }).click();
  await page.locator(".inspector").getByRole("link", { name: "Wolf.png" }).waitFor();
  await page.getByRole("button", { name: "Art" }).click();
  assert.equal(await countPixels(page, [200, 0, 0]), 0);
  await page.getByRole("button", { name: "Art" }).click();

  write("Assets/Wolf.png", "version https://git-lfs.github.com/spec/v1\n");
  await page.getByText("Images that cannot be shown: 1").waitFor();
  assert.ok((await countPixels(page, [0xd6, 0x33, 0xc0])) > 100);
  await visit("record?id=village/village.tmx");
  assert.equal(await countPixels(page, [0, 200, 240]), 0);
  await page.getByRole("button", { name: "Collision" }).click();
  assert.ok((await countPixels(page, [0, 200, 240])) > 100);
  assert.deepEqual(faults, []);
});

test("an SVG image is painted, and its script does not run", async (t) => {
  const { page, visit, faults } = await openStudio(t, {
    "icon.svg": `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8" onload="console.error('ran')"><rect width="8" height="8" fill="#00c800"/></svg>`,
    "icon.tscn":
      '[gd_scene format=3]\n[ext_resource type="Texture2D" path="res://icon.svg" id="1"]\n[node name="Icon" type="Sprite2D"]\ntexture = ExtResource("1")\n',
  });
  await visit("record?id=icon.tscn");
  assert.ok((await countPixels(page, [0, 200, 0])) > 10_000);
  assert.deepEqual(faults, []);
});
