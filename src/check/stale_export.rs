//! The check `stale-export`.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Check, Finder, problem};
use crate::link::{Export, Likeness, Linker, Node, likeness};
use crate::record::{Code, Problem, Value};
use crate::util::text::{counted, one_line, some_of};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "stale-export",
        "A table differs from a file that it is exported to. It is a warning where the exporter may have made the difference.",
    )
    .hint("export the table again; if the file is no export of it, set `exports` under [[tables]] in percept.toml"),
    finders: &[Finder::Table(find)],
};

/// So many differing rows of one export are listed.
const MAX_ROWS: usize = 100;
/// With more differing rows than this, an export is told as one problem.
const MAX_UNFOLDED: usize = 10;

/// A cell that is not the same in the export.
struct Difference {
    row: Node,
    /// The index of its column among those of the pair.
    column: usize,
    likeness: Likeness,
    words: String,
}

/// How the cells of one column compare.
#[derive(Clone, Default)]
struct Tally {
    same: usize,
    blank: usize,
    different: usize,
    /// For each number that differs, the export's divided by the table's.
    ratios: Vec<f64>,
}

impl Tally {
    fn may_be_scaled(&self) -> bool {
        let is_first = |ratio: &f64| (ratio / self.ratios[0] - 1.0).abs() < 1e-3;
        self.same == 0 && self.ratios.len() > 1 && self.ratios.iter().all(is_first)
    }
}

fn find(table: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let exports = linker.exports_of(table);
    let pairs = exports
        .iter()
        .filter_map(|export| linker.export(linker.sources_of(export).to_vec(), export));
    pairs.flat_map(|export| compare(table, &export, linker)).collect()
}

fn compare(table: &Node, export: &Export, linker: &Linker<'_>) -> Vec<Problem> {
    let (mut tallies, mut differences) = (vec![Tally::default(); export.columns.len()], Vec::new());
    let (mut exported, mut extra, file) = (FxHashSet::default(), Vec::new(), &export.table.path);
    for row in linker.rows(&export.table) {
        let sources = linker.source_rows(export, &row);
        exported.extend(sources.iter().map(Node::key));
        extra.extend(export.key_of(&row).filter(|_| sources.is_empty()));
        // Rows that share a key are alternatives, of which an export has any.
        let [source] = sources.as_slice() else { continue };
        for (index, column) in export.columns.iter().enumerate() {
            let [ours, theirs] = export.cells(column, source, &row);
            let (likeness, tally) = (likeness(&ours, &theirs), &mut tallies[index]);
            match likeness {
                Likeness::Same => tally.same += 1,
                Likeness::BothBlank => tally.blank += usize::from(ours.is_empty()),
                Likeness::Converted => {}
                _ => {
                    tally.different += usize::from(likeness != Likeness::Filled);
                    let [own, exported] =
                        [&ours, &theirs].map(|values| values.first()?.as_number());
                    tally.ratios.extend(exported.zip(own).map(|(exported, own)| exported / own));
                    let words = format!(
                        "{} is {} here and {} there",
                        column.0,
                        shown(&ours),
                        shown(&theirs)
                    );
                    differences.push(Difference {
                        row: source.clone(),
                        column: index,
                        likeness,
                        words,
                    });
                }
            }
        }
    }
    differences.retain(|own| {
        own.row.parent.as_ref() == Some(&table.id) && is_telling(own, &tallies[own.column])
    });
    let rows: Vec<_> = differences.chunk_by(|a, b| a.row == b.row).collect();
    let cause = (rows.len() > MAX_UNFOLDED)
        .then(|| format!("{file} is not up to date with {}", table.path));
    let report = |is_sure: bool, node: &Node, words: String| Problem {
        cause: cause.clone(),
        ..problem(
            CHECK.code.if_sure(is_sure),
            node,
            node.line,
            format!("{} {words}", linker.label(node)),
        )
    };
    let of_row = |cells: &&[Difference]| {
        // Where every number of a column differs by one factor, the exporter may have changed its
        // unit.
        let is_sure = cells.iter().any(|cell| !tallies[cell.column].may_be_scaled());
        let words: Vec<&str> = cells.iter().map(|cell| cell.words.as_str()).collect();
        report(is_sure, &cells[0].row, format!("differs from {file}: {}", some_of(&words, 4)))
    };
    let mut problems: Vec<Problem> = rows.iter().take(MAX_ROWS).map(of_row).collect();
    let more = rows.len().saturating_sub(MAX_ROWS);
    problems
        .extend((more > 0).then(|| {
            report(false, table, format!("has {more} more rows that differ from {file}"))
        }));
    if exported.is_empty() {
        return problems;
    }
    // An exporter may leave out rows that are marked, but it does not stop before the end.
    let untagged = linker.rows(table).filter(|row| !row.fields.has("(tag)"));
    let marks: Vec<(String, bool)> =
        untagged.map(|row| (linker.key_of(&row), exported.contains(&row.key()))).collect();
    let missing: Vec<&String> = marks
        .iter()
        .filter(|(key, is_there)| !is_there && !key.starts_with("row "))
        .map(|(key, _)| key)
        .collect();
    if !missing.is_empty() {
        let are_last = marks.iter().rev().take(missing.len()).all(|(_, is_there)| !is_there);
        let words = format!(
            "has {} that {file} lacks: {}",
            counted(missing.len(), "row"),
            some_of(&missing, 5)
        );
        problems.push(report(are_last, table, words));
    }
    if !extra.is_empty() && export.sources[0] == *table && !linker.has_other_inputs(table) {
        let words = format!(
            "lacks {} that {file} has: {}",
            counted(extra.len(), "row"),
            some_of(&extra, 5)
        );
        problems.push(report(false, table, words));
    }
    problems
}

/// Whether a difference is one that the exporter does not make throughout its column.
fn is_telling(difference: &Difference, tally: &Tally) -> bool {
    match difference.likeness {
        Likeness::OtherNumber => true,
        // If other empty cells are exported as empty, the column has no default.
        Likeness::Filled => tally.blank > 0,
        _ => tally.same >= tally.different,
    }
}

fn shown(values: &[&Value]) -> String {
    let text = one_line(&values.iter().join(", "), 40);
    if text.is_empty() { "empty".into() } else { text }
}
