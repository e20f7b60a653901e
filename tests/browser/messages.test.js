// Keeps the Chinese messages in step with the Rust source. Run `node --test tests/browser/messages.test.js`.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CODES, MESSAGES } from "../../src/bin/percept/web/page/messages.js";

const PLACEHOLDER = /\{#?\d+\}/g;
// Comments, raw strings and characters are matched only so that a quote in one starts no string.
const RUST_TOKEN = /\/\/.*|\br(#*)"[^]*?"\1|'(?:\\.|[^'\\])'|"((?:\\[^]|[^"\\])*)"/g;
const MAX_FILES = 2;

const root = join(import.meta.dirname, "../../src");
const sources = readdirSync(root, { recursive: true })
  .filter((path) => path.endsWith(".rs"))
  .map((path) => readFileSync(join(root, path), "utf8"));
const stringsByFile = sources.map((source) =>
  [...source.matchAll(RUST_TOKEN)].map((token) =>
    (token[2] ?? "").replace(/\\\r?\n\s*/g, "").replace(/\\(["\\])/g, "$1"),
  ),
);
const allStrings = stringsByFile.flat().join("\n");
const fragmentsByFile = stringsByFile.map(
  (strings) => new Set(strings.flatMap((text) => text.split(/\{[^{}]*\}/)).map((text) => text.trim())),
);

/**
 * Whether `format!` can put `text` together from whole strings, or from their parts between arguments. They come from
 * two files at most, since the single words of all files would spell nearly anything.
 */
function isComposed(text, files = new Set()) {
  if (text === "") return true;
  const choices = files.size < MAX_FILES ? fragmentsByFile : [...files];
  const splitsAt = (at) =>
    choices.some((file) => file.has(text.slice(0, at)) && isComposed(text.slice(at).trim(), new Set([...files, file])));
  return Array.from(text, (_, at) => at + 1).some(splitsAt);
}

test("the fixed text of each template is in the source", () => {
  const pieces = Object.keys(MESSAGES).flatMap((english) => english.split(PLACEHOLDER).map((piece) => piece.trim()));
  const phrases = pieces.filter((piece) => piece.match(/[a-z']+/gi)?.length >= 3);
  const lost = phrases.filter((phrase) => !allStrings.includes(phrase) && !isComposed(phrase));
  assert.deepEqual(lost, []);
});

test("placeholders are numbered in order, and both languages have the same", () => {
  for (const [english, chinese] of Object.entries(MESSAGES)) {
    const expected = (english.match(PLACEHOLDER) ?? []).map((_, at) => `{${at}}`);
    assert.deepEqual(english.replaceAll("{#", "{").match(PLACEHOLDER) ?? [], expected, english);
    assert.deepEqual((chinese.match(PLACEHOLDER) ?? []).sort(), expected, english);
  }
});

test("every problem code has a title", () => {
  const codes = [...sources.join("\n").matchAll(/\bCode::(?:error|warning|note)\(\s*"([^"]+)"/g)];
  assert.notEqual(codes.length, 0);
  const untitled = codes.map(([, code]) => code).filter((code) => !Object.hasOwn(CODES, code));
  assert.deepEqual(untitled, []);
});
