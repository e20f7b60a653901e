//! Finds the ids in a model's prose, and tells those that it made up.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::link::Linker;
use crate::util::error::Result;
use crate::{AskOptions, Project};

const MOST: usize = 200;

/// A path in backticks, which may have spaces; a bare path with a folder or a `#`; or `Table[key]`.
static CITED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) https?://\S+
        | `(?<quoted> [^`\s("'=][^`\n("'=]*/[^`\n("'=]*\.[A-Za-z]\w* (?:\#[^`\n]+)? )`
        | (?<path> (?:res://)? (?: [@\w.-]+ / )* [\w.-]+ \. [A-Za-z][A-Za-z0-9]* \# (?:[\w./%~:-]|\(\)|\[\w+\])+
                 | (?:res://)? (?: [@\w.-]+ / )+ [\w.-]+ \. [A-Za-z][A-Za-z0-9]* )
        | (?<table> [A-Za-z_][A-Za-z0-9_]* | [\w&&[^\x00-\x7F]]+ ) \[ (?<key> [\w .-]+ ) \]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// A record that a model named.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Citation {
    /// As the model wrote it.
    pub handle: String,
    /// The record that it means.
    pub id: Option<String>,
    /// The index has no such record.
    pub invented: bool,
}

pub fn check(project: &Project, text: &str, options: &AskOptions) -> Result<Vec<Citation>> {
    if !CITED.is_match(text) {
        return Ok(Vec::new());
    }
    project.look(options, |linker| {
        let mut citations: Vec<Citation> = Vec::new();
        for found in CITED.captures_iter(text).take(MOST) {
            let citation = match (found.name("quoted").or(found.name("path")), found.name("table"))
            {
                (Some(path), _) => {
                    resolve(path.as_str().trim_end_matches(['.', ':', '/', '-']), linker)
                }
                (_, Some(table)) => {
                    let citation = resolve(&found[0], linker);
                    // `hand[0]` is code.
                    let is_row = !citation.invented
                        || !linker.tables_named(table.as_str()).is_empty()
                            && !table.as_str().starts_with(char::is_lowercase)
                        || found["key"].parse::<u64>().is_ok_and(|key| key >= 100);
                    if is_row { citation } else { continue }
                }
                _ => continue,
            };
            citations.extend((!citations.contains(&citation)).then_some(citation));
        }
        Ok(citations)
    })
}

/// Chinese prose runs into an id with no space, at either end, and a line's number may follow it.
fn resolve(written: &str, linker: &Linker<'_>) -> Citation {
    let without_line = written
        .rsplit_once(':')
        .filter(|(_, lines)| lines.starts_with(char::is_numeric))
        .map_or(written, |(rest, _)| rest);
    let is_wide = |character: char| !character.is_ascii();
    let starts = std::iter::successors(Some(without_line), |rest| rest.strip_prefix(is_wide));
    let mut tries = starts.take(30).flat_map(|start| {
        std::iter::successors(Some(start), |rest| rest.strip_suffix(is_wide)).take(30)
    });
    let found = tries.find_map(|handle| {
        Some((handle, linker.find(handle).into_iter().next().filter(|_| !handle.ends_with('#'))?))
    });
    match found {
        Some((handle, node)) => {
            Citation { handle: handle.into(), id: Some(node.id.to_string()), invented: false }
        }
        None => Citation { handle: without_line.into(), id: None, invented: true },
    }
}

pub fn warnings(citations: &[Citation]) -> String {
    let invented = citations.iter().filter(|citation| citation.invented);
    invented
        .map(|citation| format!("! Not in the index, so perhaps invented: {}\n", citation.handle))
        .collect()
}
