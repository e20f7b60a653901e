//! Finds the record ids in a model's prose, and tells which of them the model made up.

use std::iter::successors;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::{AskOptions, Project};
use crate::link::Linker;
use crate::util::error::Result;

const MAX_CITATIONS: usize = 200;

/// Matches a path in backticks, which may have spaces; a bare path with a folder or a `#`; or
/// `Table[key]`.
static CITED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) https?://\S+
        | `(?<quoted> [^`\s("'=][^`\n("'=]*/[^`\n("'=]*\.[A-Za-z]\w* (?:\#[^`\n]+)? )`
        | (?<path> (?:res://)? (?: [@\w.-]+ / )* [\w.-]+ \. [A-Za-z][A-Za-z0-9]*
                   \# (?:[\w./%~:-]|\(\)|\[\w+\])+
                 | (?:res://)? (?: [@\w.-]+ / )+ [\w.-]+ \. [A-Za-z][A-Za-z0-9]* )
        | (?<table> [A-Za-z_][A-Za-z0-9_]* | [\w&&[^\x00-\x7F]]+ ) \[ (?<key> [\w .-]+ ) \]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// A record that a model named.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Citation {
    /// The handle as the model wrote it.
    pub handle: String,
    /// The id of the record that the handle names, if there is one.
    pub id: Option<String>,
    /// Whether the index has no such record.
    pub invented: bool,
}

/// Returns the records that `text` cites, each once, in the project as `options` see it.
pub fn check(project: &Project, text: Option<&str>, options: &AskOptions) -> Result<Vec<Citation>> {
    let Some(text) = text.filter(|text| CITED.is_match(text)) else { return Ok(Vec::new()) };
    project.with_linker(options, |linker| {
        let mut citations = Vec::new();
        for found in CITED.captures_iter(text).take(MAX_CITATIONS) {
            let citation = if let Some(path) = found.name("quoted").or(found.name("path")) {
                resolve(path.as_str().trim_end_matches(['.', ':', '/', '-']), linker)
            } else if let Some(table) = found.name("table").map(|table| table.as_str()) {
                let citation = resolve(&found[0], linker);
                // `hand[0]` is code, so an unknown row needs a table's name or a large key.
                let is_row = !citation.invented
                    || !linker.tables_named(table).is_empty()
                        && !table.starts_with(char::is_lowercase)
                    || found["key"].parse::<u64>().is_ok_and(|key| key >= 100);
                if is_row { citation } else { continue }
            } else {
                continue;
            };
            // A file that is there but not indexed, such as a chart, is neither a record nor made up.
            let is_other_file =
                citation.invented && project.root().join(&citation.handle).is_file();
            if !is_other_file && !citations.contains(&citation) {
                citations.push(citation);
            }
        }
        Ok(citations)
    })
}

/// Looks up a handle. A line number may follow it, and Chinese prose may run into it at either end
/// with no space, so it is also tried without those characters.
fn resolve(written: &str, linker: &Linker<'_>) -> Citation {
    let without_line = written
        .rsplit_once(':')
        .filter(|(_, lines)| lines.starts_with(char::is_numeric))
        .map_or(written, |(rest, _)| rest);
    let is_wide = |character: char| !character.is_ascii();
    let starts = successors(Some(without_line), |rest| rest.strip_prefix(is_wide));
    let found = starts
        .take(30)
        .flat_map(|start| successors(Some(start), |rest| rest.strip_suffix(is_wide)).take(30))
        .filter(|handle| !handle.ends_with('#'))
        .find_map(|handle| Some((handle, linker.find(handle).first()?.id.to_string())));
    let (handle, id) = found.unzip();
    Citation { handle: handle.unwrap_or(without_line).into(), invented: id.is_none(), id }
}

/// Returns a line of warning for each citation that is not in the index.
pub fn warnings(citations: &[Citation]) -> String {
    citations
        .iter()
        .filter(|citation| citation.invented)
        .map(|citation| format!("! Not in the index, so perhaps invented: {}\n", citation.handle))
        .collect()
}
