// Needs the embedding model in the folder that PERCEPT_TEST_CACHE names. `.ci/vectors` puts it there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openStudio } from "./studio.js";

test("the search box finds by meaning, in a language that the project does not use", async (t) => {
  assert.ok(process.env.PERCEPT_TEST_CACHE, "PERCEPT_TEST_CACHE is not set");
  const env = { PERCEPT_EMBED: undefined, PERCEPT_CACHE_DIR: process.env.PERCEPT_TEST_CACHE };
  const { page, percept } = await openStudio(t, {}, { env });
  await percept("index");
  await page.locator("#box").fill("огненный шар");
  await page.locator(".results li:nth-child(-n+5)").getByText("Cards[1004] Fireball").waitFor();
});
