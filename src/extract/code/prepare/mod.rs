//! Overwrites with spaces what would derail a grammar. Every other byte keeps its offset and its line.

mod conditionals;
mod macros;
mod mask;

use std::borrow::Cow;
use std::ops::Range;

use super::language::Language;
use super::rules::Rules;

pub struct Prepared<'a> {
    pub text: Cow<'a, str>,
    /// Macros that describe the definition after them, in order.
    pub attributes: Vec<Range<usize>>,
    /// The names in blanked macro calls, which are still uses.
    pub blanked_names: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

/// The text for the parser, beside a copy in which only code is left.
struct Canvas {
    text: Vec<u8>,
    /// Comments and the insides of strings are spaces here.
    code: Vec<u8>,
}

pub fn prepare<'a>(source: &'a str, language: &Language, rules: &Rules) -> Prepared<'a> {
    let steps = &rules.prepare;
    let mut prepared = Prepared {
        text: source.into(),
        attributes: Vec::new(),
        blanked_names: Vec::new(),
        comments: Vec::new(),
    };
    let has_conditionals = steps.conditionals && source.contains("endif");
    if !(steps.comments
        || has_conditionals
        || steps.macros
        || steps.blank.is_some()
        || steps.embedded.is_some())
    {
        return prepared;
    }
    let (code, comments) = mask::mask(source.as_bytes(), &language.manifest.comments);
    let mut canvas = Canvas { text: source.as_bytes().to_vec(), code };
    if let Some(embedded) = &steps.embedded {
        let mut end = 0;
        for program in embedded.0.captures_iter(source).filter_map(|groups| groups.get(1)) {
            canvas.blank(end..program.start());
            end = program.end();
        }
        canvas.blank(end..source.len());
    }
    if steps.comments {
        comments.iter().for_each(|comment| canvas.blank(comment.clone()));
    }
    for groups in steps.blank.iter().flat_map(|pattern| pattern.0.captures_iter(source)) {
        canvas.blank(groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).range());
    }
    if has_conditionals {
        conditionals::flatten(&mut canvas);
    }
    if steps.macros {
        macros::blank(&mut canvas, steps, &mut prepared);
    }
    let text = String::from_utf8(canvas.text).map_or(Cow::Borrowed(source), Cow::Owned);
    Prepared { text, comments, ..prepared }
}

impl Prepared<'_> {
    pub fn is_in_comment(&self, byte: usize) -> bool {
        self.comments
            .get(self.comments.partition_point(|comment| comment.end <= byte))
            .is_some_and(|c| c.contains(&byte))
    }
}

impl Canvas {
    fn blank(&mut self, span: Range<usize>) {
        blank(&mut self.text[span.clone()]);
        blank(&mut self.code[span]);
    }

    /// The end of the line that holds `at`, lines joined by a backslash counting as one.
    fn line_end(&self, mut at: usize) -> usize {
        while let Some(length) = memchr::memchr(b'\n', &self.code[at..]) {
            if !self.code[at..at + length].trim_ascii_end().ends_with(b"\\") {
                return at + length;
            }
            at += length + 1;
        }
        self.code.len()
    }
}

fn blank(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = if *byte == b'\n' { b'\n' } else { b' ' };
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The word at the start of `bytes`.
fn word(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().position(|byte| !is_word_byte(*byte)).unwrap_or(bytes.len())]
}
