//! Finds what a document's text may name: classes, files, rows by id, and rows and levels by their
//! title.

use super::builder::Builder;
use super::value_mentions::is_path;
use crate::record::naming::is_distinctive;
use crate::record::{LinkKind, Naming, Ordinal, Target};
use crate::util::words::{self, Run};

/// Only this much of a section is searched. A longer section is a dump of data.
const MAX_BYTES: usize = 100_000;

/// Notes each name in `text` as a mention of the record `from`.
pub fn mention(text: &str, from: Ordinal, builder: &mut Builder) {
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    let mut note = |target: Target| builder.mention(from, LinkKind::Mentions, target, None);
    let name = |text: &str, naming: Naming| Target::Name {
        text: text.to_owned(),
        naming,
        via: String::new(),
    };
    let is_token = |c: char| c.is_ascii_alphanumeric() || "_./-:".contains(c);
    for (index, stretch) in text.split('`').enumerate() {
        let is_code = index % 2 == 1 && !stretch.contains('\n');
        for token in stretch
            .split(|c: char| !is_token(c))
            .map(|token| token.trim_end_matches(['.', ':', '-', '/']))
            .filter(|token| token.len() >= 3)
        {
            let is_identifier = !token.contains(['/', '-'])
                && (is_code || token.split(['.', ':']).any(|part| words::parts(part).len() > 1));
            if is_path(token) {
                note(name(token, Naming::Written));
            } else if is_identifier && token.starts_with(|c: char| !c.is_ascii_digit()) {
                note(name(&token.replace("::", "."), Naming::Written));
            } else if is_distinctive(token) {
                note(name(token, Naming::Id));
            }
        }
    }
    let runs: Vec<Run<'_>> = words::runs(text).collect();
    for (index, run) in runs.iter().enumerate() {
        match run {
            Run::Unspaced(run) => {
                words::pairs(run).for_each(|pair| note(Target::Title(pair.to_owned())))
            }
            Run::Word(word) if word.starts_with(char::is_uppercase) => {
                note(Target::Title(word.to_lowercase()));
                if let Some(Run::Word(next)) = runs.get(index + 1) {
                    note(Target::Title(format!("{word} {next}").to_lowercase()));
                }
            }
            Run::Word(_) => {}
        }
    }
}
