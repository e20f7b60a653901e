//! Overwrites with spaces the text that would derail a grammar. Every other byte keeps its offset
//! and its line.

mod conditionals;
mod macros;
mod mask;

use std::borrow::Cow;
use std::ops::Range;

use super::language::Language;
use super::rules::Rules;

pub use mask::mask;

/// A source text that is ready for the parser.
#[derive(Default)]
pub struct Prepared<'a> {
    /// The text to parse.
    pub text: Cow<'a, str>,
    /// What the parser reads in place of `text`, if some of that is disguised as plain letters.
    pub disguised: Option<Vec<u8>>,
    /// The spans of the macros that describe the definition after them, in order.
    pub attributes: Vec<Range<usize>>,
    /// The spans of the names in blanked macro calls. They still count as uses.
    pub blanked_names: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

/// Two copies of a source, which are blanked together.
struct Buffers {
    /// The text for the parser.
    text: Vec<u8>,
    /// The text that is searched for macros and directives. Comments and the insides of strings are
    /// spaces here.
    code: Vec<u8>,
}

/// Applies the steps that the language's rules list under `prepare`.
pub fn prepare<'a>(source: &'a str, language: &Language, rules: &Rules) -> Prepared<'a> {
    let mut prepared = blanked(source, language, rules);
    let text = &*prepared.text;
    for groups in rules.prepare.disguise.iter().flat_map(|pattern| pattern.0.captures_iter(text)) {
        if let Some(found) = groups.iter().skip(1).flatten().next() {
            prepared.disguised.get_or_insert_with(|| text.into())[found.range()].fill(b'x');
        }
    }
    prepared
}

fn blanked<'a>(source: &'a str, language: &Language, rules: &Rules) -> Prepared<'a> {
    let steps = &rules.prepare;
    let mut prepared = Prepared { text: source.into(), ..Prepared::default() };
    let has_conditionals = steps.conditionals && source.contains("endif");
    if !(steps.comments
        || has_conditionals
        || steps.macros
        || steps.blank.is_some()
        || steps.embedded.is_some())
    {
        return prepared;
    }
    let (code, comments) = mask(source.as_bytes(), &language.manifest.comments);
    let mut buffers = Buffers { text: source.as_bytes().to_vec(), code };
    if let Some(embedded) = &steps.embedded {
        let mut end = 0;
        for program in embedded.0.captures_iter(source).filter_map(|groups| groups.get(1)) {
            buffers.blank(end..program.start());
            end = program.end();
        }
        buffers.blank(end..source.len());
    }
    if steps.comments {
        comments.iter().for_each(|comment| buffers.blank(comment.clone()));
    }
    for groups in steps.blank.iter().flat_map(|pattern| pattern.0.captures_iter(source)) {
        buffers.blank(groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).range());
    }
    if has_conditionals {
        conditionals::flatten(&mut buffers);
    }
    if steps.macros {
        macros::blank(&mut buffers, steps, &mut prepared);
    }
    let text = String::from_utf8(buffers.text).map_or(Cow::Borrowed(source), Cow::Owned);
    Prepared { text, comments, ..prepared }
}

impl Prepared<'_> {
    /// Whether a byte is in a comment. Comments are only known if the language has some step of
    /// preparation.
    pub fn is_in_comment(&self, byte: usize) -> bool {
        self.comments
            .get(self.comments.partition_point(|comment| comment.end <= byte))
            .is_some_and(|c| c.contains(&byte))
    }
}

impl Buffers {
    fn blank(&mut self, span: Range<usize>) {
        blank(&mut self.text[span.clone()]);
        blank(&mut self.code[span]);
    }

    /// The end of the line that holds `at`. Lines that are joined by a backslash count as one.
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

/// Overwrites all but line ends with spaces.
pub fn blank(bytes: &mut [u8]) {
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
