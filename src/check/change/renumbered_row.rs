//! The check `renumbered-row`.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Change;
use crate::check::problem;
use crate::link::{Link, Linker, Node, NodeKey};
use crate::record::{Code, Kind, LinkKind, Problem, Value};

/// The code, severity and explanation.
pub const CODE: Code = Code::error(
    "renumbered-row",
    "In a review, a row has another key, and something still has the old one. It is a warning for \
    code and documents.",
)
.hint("give the row its old key, or write the new key here too");

/// Looks at the tables of the changed files.
pub fn find(change: &Change<'_>) -> Vec<Problem> {
    change
        .both_versions(Kind::Table)
        .iter()
        .flat_map(|(old, new)| in_table(old, new, change))
        .collect()
}

fn in_table(old: &Node, new: &Node, change: &Change<'_>) -> Vec<Problem> {
    let after = by_content(new, change.new);
    let renumbered: FxHashMap<NodeKey, &Node> = by_content(old, change.old)
        .into_iter()
        .filter_map(|(content, was)| {
            let (was, is) = (was?, after.get(&content)?.as_ref()?);
            (change.old.key_of(&was) != change.new.key_of(is)).then(|| (was.key(), is))
        })
        .collect();
    if renumbered.is_empty() {
        return Vec::new();
    }
    let mut problems = Vec::new();
    for usage in change.old.used_by(old).certain {
        for link in &usage.links {
            let Some(now) = renumbered.get(&link.target.key()) else { continue };
            let Some(user) = change
                .successor(&usage.node)
                .filter(|user| keeps_key(&usage.node, user, link, change))
            else {
                continue;
            };
            let title = now.title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
            let cause = format!(
                "{}{title} is now {}",
                change.old.label(&link.target),
                change.new.label(now)
            );
            let via = link.via.as_ref().map(|via| format!(".{via}")).unwrap_or_default();
            let message = format!("{}{via} has the old key: {cause}", change.new.label(&user));
            let is_data = link.kind == LinkKind::Refers && !user.is_code();
            let line = if user.version() == usage.node.version() { link.line } else { None };
            problems.push(Problem {
                cause: Some(cause),
                ..problem(CODE.if_sure(is_data), &user, line.or(user.line), message)
            });
        }
    }
    problems
}

/// The rows by a hash of their cells apart from the key. Rows that are alike cannot be told apart,
/// and give `None`.
fn by_content(table: &Node, linker: &Linker<'_>) -> FxHashMap<u64, Option<Node>> {
    let (key, mut rows) = (linker.key_columns(table), FxHashMap::default());
    for row in linker.rows(table).filter(|_| !key.is_empty()) {
        let cells: Vec<_> =
            row.fields.iter().filter(|(name, _)| !key.iter().any(|own| own == name)).collect();
        // Rows of a few bare numbers are alike by chance.
        if cells.len() > 3 || cells.iter().any(|(_, value)| matches!(value, Value::Text(_))) {
            rows.entry(FxBuildHasher.hash_one(cells))
                .and_modify(|only| *only = None)
                .or_insert(Some(row.clone()));
        }
    }
    rows
}

/// Whether the value or the mention that made a link is as it was.
fn keeps_key(was: &Node, is: &Node, link: &Link, change: &Change<'_>) -> bool {
    let value = |node: &'_ Node| {
        let via = link.via.as_deref()?;
        node.fields.map("properties").unwrap_or(&node.fields).get(via).cloned()
    };
    value(was).map_or_else(
        || {
            let now = change.new.mentions_of(is);
            let leads_to_row =
                |mention: &_| change.old.target_of(was, mention).as_ref() == Some(&link.target);
            change
                .old
                .mentions_of(was)
                .into_iter()
                .filter(leads_to_row)
                .any(|old| now.iter().any(|new| new.target == old.target))
        },
        |before| Some(before) == value(is),
    )
}
