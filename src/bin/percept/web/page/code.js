// Source text with line numbers and colours. One pattern serves every language, as they differ little in this.

import { h } from "./dom.js";
import { t } from "./words.js";

const LINES_AT_ONCE = 1500;
const MAX_LINE = 2000;
const KEYWORDS = new Set(
  `abstract and as async await bool break case catch class class_name const constexpr continue def default
  defer do double elif else elseif end enum export extends extern false False final finally float fn for foreach from func function
  if impl implements import in inline int interface internal is lambda let local match mod mut namespace new nil None not null
  nullptr or out override package partial pass private protected pub public readonly ref return sealed self signal static string
  struct super switch template then this throw trait true True try type typedef typename uniform unsigned use using var virtual
  void when while with yield`.split(/\s+/),
);

/** @type {Record<string, string>} */
const COMMENTS = {
  python: String.raw`#.*|"""[^]*?"""`,
  gdscript: String.raw`#.*|"""[^]*?"""`,
  lua: String.raw`--\[\[[^]*?(?:\]\]|$)|--.*`,
  luau: String.raw`--\[\[[^]*?(?:\]\]|$)|--.*`,
};

/**
 * @param {string} text
 * @param {string | undefined} language
 * @param {number} firstLine
 * @param {number} markedLine
 */
export function listing(text, language, firstLine, markedLine) {
  const lines = text.split("\n");
  const body = h("tbody");
  const more = h("button", { class: "button", click: () => add(LINES_AT_ONCE) }, t("Show more"));
  /** @param {number} count */
  const add = (count) => {
    const from = body.childElementCount;
    const some = lines
      .slice(from, from + count)
      .map((line) => (line.length > MAX_LINE ? line.slice(0, MAX_LINE) + "…" : line));
    for (const [at, pieces] of coloured(some.join("\n"), language).entries()) {
      const number = firstLine + from + at;
      body.append(
        h("tr", number === markedLine ? "marked" : "", h("td", { "data-line": number }), h("td", {}, pieces)),
      );
    }
    more.hidden = body.childElementCount >= lines.length;
  };
  add(Math.max(LINES_AT_ONCE, Math.min(markedLine - firstLine + 100, 20 * LINES_AT_ONCE)));
  return h("div", { class: "code", tabindex: 0 }, h("table", {}, body), more);
}

/**
 * @param {string} text
 * @param {string | undefined} language
 * @returns {Child[][]} The pieces of each line.
 */
function coloured(text, language) {
  if (!language) return text.split("\n").map((line) => [line]);
  const comment = COMMENTS[language] ?? String.raw`//.*|/\*[^]*?(?:\*/|$)`;
  const string = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])${language === "rust" ? "" : "*"}'`;
  const tokens = new RegExp(
    String.raw`(${comment})|(${string})|(\b\d[\w.]*)|([@#]?[A-Za-z_]\w*)(?=(\()?)|[^\w"'/#@-]+|[^]`,
    "g",
  );
  /** @type {Child[][]} */
  const lines = [[]];
  for (const [token, isComment, isString, isNumber, word, isCalled] of text.matchAll(tokens)) {
    const ofWord =
      word &&
      (KEYWORDS.has(word) || /^[@#]/.test(word)
        ? "keyword"
        : isCalled
          ? "call"
          : /^[A-Z]\w*[a-z]/.test(word)
            ? "class"
            : "");
    const sort = isComment ? "comment" : isString ? "string" : isNumber ? "number" : ofWord;
    for (const [at, piece] of token.split("\n").entries()) {
      if (at > 0) lines.push([]);
      lines[lines.length - 1].push(sort ? h("span", sort, piece) : piece);
    }
  }
  return lines;
}
