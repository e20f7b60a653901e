//! The check `dangling-key`.

use super::{Check, Fault, Finder, Site, problem};
use crate::link::{Linker, Node, Reference};
use crate::record::naming::is_id_like;
use crate::record::{Certainty, Code, Kind, Naming, Problem, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "dangling-key",
        "A cell names a row that is not there. It is a warning where the link is only inferred.",
    ),
    finders: &[Finder::Column(find), Finder::Mention(in_string_table)],
};

/// Further dangling keys of one column are counted, not listed.
const MAX_PER_COLUMN: usize = 20;

fn find(column: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let references = linker.references(column);
    references.iter().flat_map(|reference| of_reference(reference, column, linker)).collect()
}

fn of_reference(reference: &Reference, column: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    let Some(table) = linker.graph.parent(column) else { return problems };
    let Some(target) = reference.tables.first().map(|target| target.table_name()) else {
        return problems;
    };
    let (name, is_declared) = (&column.name, reference.certainty == Certainty::Declared);
    let code = CHECK.code.if_sure(is_declared);
    let remark = if is_declared { "" } else { " (the link is inferred)" };
    let (mut dangling, mut all) = (0, 0);
    for row in linker.rows(&table) {
        for id in reference.ids(&row, column) {
            all += 1;
            if linker.referred_rows(reference, &id).is_empty()
                && !linker.may_be_elsewhere(&reference.tables, &id)
            {
                dangling += 1;
                if dangling <= MAX_PER_COLUMN {
                    let label = linker.label(&row);
                    let message =
                        format!("{label}.{name} names {target}[{id}], which has no row{remark}");
                    problems.push(problem(code, &row, row.line, message));
                }
            }
        }
    }
    if dangling > MAX_PER_COLUMN {
        let more = dangling - MAX_PER_COLUMN;
        let message = format!("{}.{name} has {more} more keys with no row", table.table_name());
        problems.push(problem(code, column, None, message));
    }
    // A column that is merely called like a table, and mostly misses it, holds something else.
    let is_coincidence =
        !is_declared && dangling * 2 > all && !is_id_like(name) && !is_id_like(&column.summary);
    if is_coincidence { Vec::new() } else { problems }
}

/// A localised string of Unity's whose table is there, and lacks its entry.
fn in_string_table(site: &Site<'_>) -> Option<Fault> {
    let Target::Name { text, naming: Naming::StringTable, .. } = site.unresolved()? else {
        return None;
    };
    let (collection, entry) = text.split_once('/').filter(|_| site.from.kind != Kind::Row)?;
    let table = site.linker.string_table(&site.from, collection)?;
    Fault::sure(format!(
        "names the entry {entry}, which the string table {} does not have",
        table.name
    ))
}
