//! The duplicate keys that only a Luban schema shows. The others are found when their file is read.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Check, Finder, problem};
use crate::link::{Linker, Node};
use crate::record::Problem;
use crate::record::code::DUPLICATE_KEY;

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check { code: DUPLICATE_KEY, finders: &[Finder::Column(find)] };

/// Further duplicates of one table say nothing new.
const MAX_PER_TABLE: usize = 50;

/// Looks at all sheets of a table, when it is given an indexed column of the first.
fn find(column: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    let Some(table) = linker.graph.parent(column) else { return problems };
    let (sheets, key) = (linker.declared_parts(&table), linker.key_columns(&table));
    let is_key = key.first() == Some(&column.name);
    if sheets.first() != Some(&table)
        || !is_key && !linker.further_indexes(&table).contains(&column.name)
    {
        return problems;
    }
    let mut seen: FxHashMap<_, Node> = FxHashMap::default();
    for sheet in &sheets {
        let is_checked = is_key && linker.overruling_key(sheet).is_none();
        for row in linker.rows(sheet).filter(|row| row.fields.has(&column.name)) {
            let tag = row.fields.text("(tag)").map(String::from);
            let (value, name) = match row.fields.get(&column.name) {
                Some(value) if !is_key => {
                    (value.to_string(), format!("{} {value}", column.label()))
                }
                _ => (linker.key_of(&row), linker.label(&row)),
            };
            match seen.entry((value, tag)) {
                Entry::Vacant(place) => drop(place.insert(row)),
                Entry::Occupied(first) if is_checked && first.get().parent == row.parent => {}
                Entry::Occupied(first) => {
                    let message = format!("{name} is there twice: in {}", first.get().place());
                    let twice = problem(CHECK.code, &row, row.line, message + " and here");
                    problems.push(Problem { field: Some(column.name.clone()), ..twice });
                }
            }
        }
    }
    problems.truncate(MAX_PER_TABLE);
    problems
}
