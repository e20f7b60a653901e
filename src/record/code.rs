//! The kinds of problem that show in one file alone, and are found when the file is read. Each has
//! the explanation that the manual gives.

use super::Code;

pub const BAD_ENCODING: Code =
    Code::note("bad-encoding", "Some bytes of a file are not valid in its encoding.");
pub const PARTLY_PARSED: Code = Code::note(
    "partly-parsed",
    "A part of a file could not be parsed, so some of its links may be missing.",
);
pub const NO_TEXT: Code = Code::note("no-text", "A PDF has no text that can be read.");
pub const DUPLICATE_KEY: Code = Code::error(
    "duplicate-key",
    "Two rows have the same key and the same tag. It is a warning unless the header names the \
    key.",
)
.hint("give one of the rows another key, or delete it");
pub const BAD_VALUE: Code = Code::error("bad-value", "A cell is not of its column's type.")
    .hint("correct the cell, or the column's type");
pub const UNREADABLE: Code = Code::error("unreadable", "A file is cut off, damaged or encrypted.")
    .hint("restore the file from version control, or save it again");
pub const UNCLOSED_QUOTE: Code =
    Code::error("unclosed-quote", "A quote in a CSV file is never closed.")
        .hint("close the quote, or double it if it is part of the text");
pub const MERGE_CONFLICT: Code = Code::error(
    "merge-conflict",
    "A file has the markers of an unfinished merge. It is a warning in a `.meta` file.",
)
.hint("finish the merge, and take the markers out");
pub const NO_SCRIPT: Code =
    Code::error("missing-script", "A script component names no script at all.")
        .hint("give the component its script, or remove it");
pub const NO_SUCH_OBJECT: Code = Code::warning(
    "missing-object",
    "A level refers to one of its own objects, which is not there.",
)
.hint("point it at an object that is there, or clear it");
pub const READER: Code = Code::error(
    "reader",
    "An [in-house reader](levels.md#in-house-formats) reported it, with its own severity.",
)
.hint("correct the file in the tool that wrote it");
pub const AMBIGUOUS_DATE: Code =
    Code::warning("ambiguous-date", "A date could have its day or its month first.")
        .hint("write it as 2025-03-04, or set `dates` in a [[tables]] rule");
pub const AMBIGUOUS_NUMBER: Code = Code::warning(
    "ambiguous-number",
    "A number's separator could mark its thousands or its decimals.",
)
.hint("write it with no thousands separator, or set `decimal` in a [[tables]] rule");
pub const DOUBTFUL_HEADER: Code = Code::warning(
    "doubtful-header",
    "A row was read as a part of the header, but may be data. The message gives the settings that \
    settle it.",
)
.hint("add a [[tables]] rule to percept.toml");
pub const UNCALCULATED: Code = Code::warning("uncalculated", "A formula has no saved result.")
    .hint("open the workbook and save it");
pub const ERROR_VALUE: Code =
    Code::warning("error-value", "A formula's result is an error such as `#REF!`.")
        .hint("correct the formula, or the cells that it reads");
pub const MAYBE_ROUNDED: Code =
    Code::warning("maybe-rounded", "A number cell has more digits than a spreadsheet keeps.")
        .hint("format the column as text, and enter the number again");
pub const TOO_LARGE: Code =
    Code::warning("too-large", "A file was not read, because it is past the size limit.")
        .hint("split the file, or exclude it in percept.toml");
pub const UNSUPPORTED: Code = Code::warning(
    "unsupported",
    "A file was not read, because it is in a version or form that Percept does not know.",
)
.hint("save it in a form that is read, or exclude it in percept.toml");
pub const BAD_SYNTAX: Code = Code::warning(
    "bad-syntax",
    "A file is not valid in its format, so it was read only in part or as text.",
)
.hint("correct the syntax, or restore the file from version control");

/// The codes that `check` reports. Notes are shown by `status` alone.
pub const ALL: [Code; 16] = [
    BAD_VALUE,
    UNREADABLE,
    UNCLOSED_QUOTE,
    MERGE_CONFLICT,
    NO_SCRIPT,
    NO_SUCH_OBJECT,
    READER,
    AMBIGUOUS_DATE,
    AMBIGUOUS_NUMBER,
    DOUBTFUL_HEADER,
    UNCALCULATED,
    ERROR_VALUE,
    MAYBE_ROUNDED,
    TOO_LARGE,
    UNSUPPORTED,
    BAD_SYNTAX,
];
