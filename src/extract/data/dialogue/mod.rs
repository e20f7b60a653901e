//! Extracts Yarn and Ink scripts. Each node, knot and stitch becomes a section, which is linked to
//! the sections that it jumps to and the functions that it runs.

mod ink;
mod yarn;

use rustc_hash::FxHashSet;

use super::Syntax;
use crate::extract::builder::{Builder, FILE};
use crate::extract::text::{Heading, add_sections, plain};
use crate::record::code::DUPLICATE_KEY;
use crate::record::{Key, LinkKind, Naming, Ordinal, Target, Value};

/// What has been found in a script. Sections follow the file's own record in the order of their
/// headings, so the number of headings so far is the ordinal of the current one.
#[derive(Default)]
struct Script {
    headings: Vec<Heading>,
    mentions: Vec<(Ordinal, LinkKind, Target, u32)>,
    /// The labels and variables that a jump may name in place of a section.
    aliases: Vec<(Ordinal, String)>,
    /// The condition under which a node of a group is run.
    conditions: Vec<(Ordinal, String)>,
    /// The line that is being read.
    line: u32,
}

/// Extracts a script whose `syntax` is Yarn or Ink.
pub fn extract(syntax: Syntax, source: &str, builder: &mut Builder) {
    let script = if syntax == Syntax::Yarn { yarn::read(source) } else { ink::read(source) };
    if script.headings.is_empty() {
        plain(source, builder);
    } else {
        add_sections(source, &script.headings, builder);
    }
    for (from, kind, target, line) in script.mentions {
        builder.mention(from, kind, target, line);
    }
    for names in script.aliases.chunk_by(|a, b| a.0 == b.0) {
        names.iter().for_each(|(ordinal, name)| builder.add_key(Key::name(name), *ordinal));
        let list = names.iter().map(|(_, name)| Value::from(name.as_str()));
        match builder.record(names[0].0).fields.slot("aliases") {
            Value::List(known) => known.extend(list),
            slot => *slot = Value::List(list.collect()),
        }
    }
    for (ordinal, condition) in script.conditions {
        builder.record(ordinal).fields.push("when", condition);
    }
    if syntax == Syntax::Yarn {
        report_repeated_titles(script.headings.len(), builder);
    }
}

/// Yarn refuses two nodes with one title, unless each has a condition.
fn report_repeated_titles(count: usize, builder: &mut Builder) {
    let mut seen = FxHashSet::default();
    for ordinal in (FILE + 1..).take(count) {
        let node = builder.record(ordinal);
        if !node.fields.has("when") && !seen.insert(node.name.clone()) {
            let (line, message) = (node.line, format!("the node {} is there twice", node.name));
            builder.problem(DUPLICATE_KEY, line, message);
        }
    }
}

impl Script {
    fn section(&self) -> Ordinal {
        FILE + self.headings.len() as Ordinal
    }

    fn mention(&mut self, kind: LinkKind, name: &str, naming: Naming) {
        if !name.is_empty() {
            self.mentions.push((self.section(), kind, Target::name(name, naming, ""), self.line));
        }
    }

    /// Notes each `name(` in an expression as a call.
    fn mention_calls(&mut self, expression: &str) {
        for code in expression.split('"').step_by(2) {
            for (at, _) in code.match_indices('(') {
                let before = code[..at].trim_end();
                let name = before.rsplit(|c: char| !is_in_name(c)).next().unwrap_or_default();
                if !["and", "or", "not", "if", "elseif", "return"].contains(&name) {
                    self.mention(LinkKind::Calls, name, Naming::Command);
                }
            }
        }
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_.".contains(character)
}

/// The name that a text begins with.
fn name_at(text: &str) -> &str {
    text.trim_start()
        .split(|c: char| !is_in_name(c))
        .next()
        .unwrap_or_default()
        .trim_end_matches('.')
}

/// What stands between each `opening` and the next `closing`, or the end of the line.
fn enclosed<'a>(
    line: &'a str,
    opening: &'a str,
    closing: &'a str,
) -> impl Iterator<Item = &'a str> {
    line.split(opening).skip(1).filter_map(move |rest| rest.split(closing).next())
}
