//! Extracts source code with tree-sitter. What each language looks like is data in `extractors/`.
//!
//! There are four steps. `prepare` blanks the text that would derail the parser, `tree` flattens
//! the parse tree, `walk` applies the language's rules in one pass, and `records` turns what they
//! found into records. `repair` parses a file again where an error has cost more than its line.

mod comments;
mod definition;
mod grammar;
mod language;
mod ownership;
mod prepare;
mod records;
mod repair;
mod rules;
mod selector;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use std::ops::Range;

use super::builder::Builder;
use super::limits::Density;
use super::lines::Lines;
use super::unread::unreadable;
use crate::record::code::PARTLY_PARSED;
use crate::record::{Kind, Unread};
use crate::util::text::spaces_for;
use definition::Definition;

pub use language::{Language, Languages};
#[cfg(test)]
pub use rules::RulesFile;

/// Extracts a source file.
pub(super) fn extract(
    language: &Language,
    source: &str,
    builder: &mut Builder,
) -> Result<(), Unread> {
    extract_as(language, source, None, builder)
}

/// Extracts a source file without the data in `hole`, which another reader takes.
pub(super) fn extract_around(
    language: &Language,
    source: &str,
    hole: Range<usize>,
    builder: &mut Builder,
) -> Result<(), Unread> {
    let around = [&source[..hole.start], &spaces_for(&source[hole.clone()]), &source[hole.end..]];
    extract_as(language, &around.concat(), None, builder)
}

/// Extracts the script at `span` of `source` as a class called `name`, which is private to this
/// file.
pub(super) fn extract_embedded(
    language: &Language,
    source: &str,
    (name, span): (&str, Range<usize>),
    builder: &mut Builder,
) -> Result<(), Unread> {
    let before = spaces_for(&source[..span.start]);
    let mut class =
        Definition::new(Kind::Type, "class", name.to_owned(), definition::FILE, span.clone());
    class.signature = format!("class {name}");
    class.symbol.file_private = true;
    extract_as(language, &(before + &source[span]), Some(class), builder)
}

/// If `class` is given, it holds everything in the source, in place of any class that the source
/// declares for the whole file.
fn extract_as(
    language: &Language,
    source: &str,
    class: Option<Definition>,
    builder: &mut Builder,
) -> Result<(), Unread> {
    Density::CODE.check(source)?;
    let rules = language.rules().map_err(|error| unreadable(error.to_string()))?;
    let prepared = prepare::prepare(source, language, rules);
    let tree = repair::parse(&prepared, language, rules).ok_or_else(|| {
        unreadable(format!("the {} parser makes no headway in it", language.manifest.title))
    })?;
    let lines = Lines::of(source);
    if let Some(byte) = tree.first_error_byte {
        let message =
            "a part did not parse, so definitions or uses near it may be missing".to_owned();
        builder.problem(PARTLY_PARSED, lines.at(byte), message);
    }
    let findings = walk::walk(&tree, source, &prepared, language, rules, builder.path(), class);
    records::write(findings, source, &lines, language, builder);
    Ok(())
}
