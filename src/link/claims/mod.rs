//! The claims of design documents: their sentences and table cells that the game could contradict.

mod exact;
mod numbers;

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{Linker, Node};
use crate::record::{FileEntry, Kind, Origin, path};
use crate::util::text::{one_line, sentences, split_number};

pub use exact::Fact;
pub use numbers::numbers_in;

/// The extensions of the files that may be design documents.
pub const DESIGN_EXTENSIONS: &str = "md markdown docx docm doc odt wps pdf";
/// Documents with these words in their name are about the project or its past, and not about the
/// game as it is.
const NOT_DESIGN: &str =
    "licen copying change history release contribut conduct credit notice security 更新 日志";
const MAX_CHARS: usize = 400;

/// Matches the name of a feature: in quotes, in bold, as code, or with a capital in mid-sentence.
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"`[^`]+`|\*\*[^*]+\*\*|[“‘「【《"][^”’」】》"]{1,30}[”’」】》"]|[a-z,] '?[A-Z][A-Za-z]+"#,
    )
    .expect("the pattern is valid")
});

/// Something that a document says about the game.
pub struct Claim {
    pub says: String,
    /// The section or row that says it.
    pub holder: Node,
    pub line: Option<u32>,
    /// The value that the claim is about, if there is no doubt which that is.
    pub exact: Option<Fact>,
}

/// Whether a file is one of the studio's own documents about its game.
pub fn is_design_document(file: &FileEntry) -> bool {
    let name = path::stem(&file.path).to_lowercase();
    file.format.is_document()
        && file.origin == Origin::Own
        && !NOT_DESIGN.split(' ').any(|word| name.contains(word))
}

impl Linker<'_> {
    /// The claims in a document, or in one of its sections or tables, in order.
    pub fn claims_in(&self, part: &Node) -> Vec<Claim> {
        let records = [vec![part.clone()], self.graph.descendants(part)].concat();
        let mut claims = self.claims_in_prose(part, &records);
        claims.extend(
            records
                .iter()
                .filter(|node| node.kind == Kind::Table)
                .flat_map(|table| self.claims_in_table(table)),
        );
        claims.sort_by_key(|claim| (claim.holder.ordinal(), claim.line));
        claims
    }

    fn claims_in_prose(&self, part: &Node, records: &[Node]) -> Vec<Claim> {
        let source = self.graph.source(part);
        let sections: Vec<(u32, &Node)> = records
            .iter()
            .filter(|node| node.kind == Kind::Section)
            .filter_map(|node| Some((node.span.as_ref()?.start, node)))
            .sorted_by_key(|(start, _)| *start)
            .collect();
        let end = records.iter().filter_map(|node| node.span.as_ref()).map(|span| span.end).max();
        let wanted = if part.is_file() {
            0..u32::MAX
        } else {
            sections.first().map_or(0..0, |(start, _)| *start..end.unwrap_or(0))
        };
        let (mut claims, mut next, mut is_code) = (Vec::new(), 0, false);
        for (text, number) in source.split_inclusive('\n').zip(1..) {
            let start = next;
            next = start + text.len() as u32;
            let text = text.trim();
            is_code ^= text.starts_with("```");
            if is_code || text.starts_with(['#', '|', '<', '!']) || !wanted.contains(&start) {
                continue;
            }
            let before = sections.partition_point(|(own, _)| *own <= start).checked_sub(1);
            let holder = before.map_or(part, |index| sections[index].1);
            let text = text.trim_start_matches(['-', '+', '>', '•', ' ']).trim_start_matches("* ");
            let (item, rest) = split_number(text);
            let text = if item.ends_with(|c: char| c.is_ascii_digit()) { text } else { rest };
            for sentence in
                sentences(text).into_iter().map(str::trim).filter(|sentence| is_checkable(sentence))
            {
                let line = part.file().encoding.is_some().then_some(number);
                claims.push(Claim {
                    says: one_line(sentence, MAX_CHARS),
                    holder: holder.clone(),
                    line,
                    exact: self.fact_of_sentence(sentence),
                });
            }
        }
        claims
    }
}

/// Whether a sentence states a number or names a feature.
fn is_checkable(sentence: &str) -> bool {
    let is_statement =
        sentence.len() >= 10 && !sentence.ends_with(['?', '？']) && !sentence.contains("://");
    // A caption or a label names a thing, and says nothing of it.
    let is_whole = !sentence.is_ascii() && !sentence.contains(' ')
        || sentence.ends_with(['.', '。', '!', '！']);
    is_statement && (!numbers_in(sentence).is_empty() || is_whole && FEATURE.is_match(sentence))
}
