//! The checks of `percept check`, a file for each. This is the one place that resolves a whole
//! project. The faults that show in one file alone are found when it is read, and only listed here.

mod bad_enum_value;
mod baseline;
pub(crate) mod change;
mod dangling_key;
mod duplicate_id;
mod duplicate_key;
mod letter_case;
mod lost_value;
mod missing_action;
mod missing_child;
mod missing_file;
mod missing_level;
mod missing_method;
mod missing_node;
mod missing_object;
mod missing_script;
mod missing_signal;
mod missing_table;
mod outdated_document;
mod policy;
mod run;
mod site;
mod stale_export;
pub(crate) mod unmatched_rule;
pub(crate) mod unused;

use crate::link::{Linker, Node};
use crate::record::{Code, Problem, code};
use site::{Fault, Site};

pub(crate) use baseline::Baseline;
pub use policy::Strictness;
pub(crate) use policy::{Policy, by_cause};
pub(crate) use run::all;

/// Every check of a file but `unused`. Where several would find a fault in one mention, the first counts.
const CHECKS: [&Check; 18] = [
    &duplicate_key::CHECK,
    &dangling_key::CHECK,
    &missing_table::CHECK,
    &letter_case::CHECK,
    &missing_script::CHECK,
    &missing_level::CHECK,
    &missing_file::CHECK,
    &missing_object::CHECK,
    &missing_method::CHECK,
    &missing_signal::CHECK,
    &missing_child::CHECK,
    &missing_action::CHECK,
    &missing_node::CHECK,
    &duplicate_id::CHECK,
    &lost_value::CHECK,
    &bad_enum_value::CHECK,
    &stale_export::CHECK,
    &outdated_document::CHECK,
];

/// Every kind of problem that is reported. A name may come twice, with another meaning.
pub(crate) fn codes() -> impl Iterator<Item = Code> {
    let own = CHECKS.iter().map(|check| check.code).chain([unmatched_rule::CODE, unused::CODE]);
    own.chain(change::CODES).chain(code::ALL)
}

/// One kind of fault, and how to find it.
struct Check {
    code: Code,
    finders: &'static [Finder],
}

/// What a check looks at.
enum Finder {
    /// Each table.
    Table(fn(&Node, &Linker<'_>) -> Vec<Problem>),
    /// The record of each design document.
    Document(fn(&Node, &Linker<'_>) -> Vec<Problem>),
    /// Each column of each table.
    Column(fn(&Node, &Linker<'_>) -> Vec<Problem>),
    /// The record of each file that has an engine's id.
    Identified(fn(&Node, &Linker<'_>) -> Vec<Problem>),
    /// Each object, component or asset that saves values.
    Values(fn(&Node, &Linker<'_>) -> Vec<Problem>),
    /// Each mention that an engine follows.
    Mention(fn(&Site<'_>) -> Option<Fault>),
    /// Each value of a row, entry or object that looks like a path. It gives the end of a sentence.
    Path(fn(&Site<'_>) -> Option<String>),
}

/// What a check found.
#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    /// The assets that would be problems, except that a file which was not understood may use them.
    pub possible: Vec<Problem>,
    /// What the answer cannot vouch for.
    pub notes: Vec<String>,
}

/// A problem with a record. One without a line names the record's cell.
fn problem(code: Code, node: &Node, line: Option<u32>, mut message: String) -> Problem {
    let at = node.at.clone().filter(|_| line.is_none() && !node.kind.is_placed());
    message.extend(at.as_ref().map(|at| format!(", at {at}")));
    Problem { id: Some(node.id.clone()), at, ..code.problem(&node.path, line, message) }
}

/// A problem whose message is a record's name followed by `words`. It stays the same problem when
/// the record is renamed.
fn problem_of(code: Code, node: &Node, words: &str, cause: String, linker: &Linker<'_>) -> Problem {
    let message = format!("{} {words}", linker.label(node));
    Problem {
        gist: Some(cause.clone()),
        cause: Some(cause),
        ..problem(code, node, node.line, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `UPDATE_EXPECT=1` rewrites the table.
    #[test]
    fn the_manual_lists_every_code() {
        let mut table = "| Code | Severity | Means |\n|---|---|---|\n".to_owned();
        for Code { name, severity, explanation, hint } in codes() {
            assert!(!hint.is_empty(), "{name} has no hint");
            table += &format!("| `{name}` | {severity:?} | {explanation} |\n");
        }
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/check.md");
        let manual = std::fs::read_to_string(file).unwrap().replace('\r', "");
        let (before, rest) = manual.split_at(manual.find("| Code | Severity |").unwrap());
        let after = &rest[rest.find("\n\n").unwrap() + 1..];
        expect_test::expect_file![file].assert_eq(&[before, &table, after].concat());
    }
}
