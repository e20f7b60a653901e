//! Finds the references that lead nowhere. This is the one place that resolves a whole project.

use rustc_hash::FxHashSet;

use super::named::OTHER_CASE;
use super::table::ids_of;
use super::{Disk, Linker, Node, Resolution};
use crate::record::naming::is_id_like;
use crate::record::{Certainty, FileEntry, Kind, Naming, Problem, Severity, Target};

/// Further dangling keys of one column are counted, not listed.
const MAX_PER_COLUMN: usize = 20;

impl Linker<'_> {
    pub fn check(&self, disk: &dyn Disk) -> Vec<Problem> {
        let (mut problems, mut missing) = (Vec::new(), Vec::new());
        for file in self.graph.listing().iter().filter_map(|(_, version)| self.graph.file(*version))
        {
            problems.extend(
                file.problems.iter().filter(|problem| problem.severity != Severity::Note).cloned(),
            );
            let has = |wanted: Kind| file.kinds.iter().any(|(kind, _)| *kind == wanted);
            if has(Kind::Column) {
                self.graph
                    .scan(file.version)
                    .filter(|node| node.kind == Kind::Column)
                    .for_each(|column| problems.extend(self.check_column(&column)));
            }
            if has(Kind::Row) || has(Kind::Entry) || has(Kind::Object) {
                problems.extend(self.check_paths(&file, disk));
            }
            missing.extend(self.check_addresses(&file, disk));
        }
        let sought: Vec<&str> =
            missing.iter().map(|(_, sought)| sought.as_deref().unwrap_or_default()).collect();
        let places = self.defined_in_unparsed(&sought);
        for ((mut problem, _), place) in missing.into_iter().zip(places) {
            if let Some(place) = place {
                problem.severity = Severity::Warning;
                problem.message +=
                    &format!("; it is possible that {place} has it, which is not fully understood");
            }
            problems.push(problem);
        }
        problems
    }

    fn check_column(&self, column: &Node) -> Vec<Problem> {
        let Some((reference, table)) = self.reference(column).zip(self.graph.parent(column)) else {
            return Vec::new();
        };
        let Some(target) = reference.tables.first() else {
            // The table may be in a file that is ignored or could not be read.
            let message = format!(
                "{}.{} refers to `{}`, and no table of that name is indexed",
                table.table_name(),
                column.name,
                column.fields.text("references").unwrap_or_default()
            );
            return vec![problem(column, column.line, Severity::Warning, "missing-table", message)];
        };
        let is_declared = reference.certainty == Certainty::Declared;
        let severity = if is_declared { Severity::Error } else { Severity::Warning };
        let (mut problems, mut dangling, mut all) = (Vec::new(), 0, 0);
        for row in self.rows(&table) {
            for id in ids_of(&row, column) {
                all += 1;
                if self.referred_rows(&reference, &id).is_empty() {
                    dangling += 1;
                    let remark = if is_declared { "" } else { " (the link is inferred)" };
                    let message = || {
                        format!(
                            "{}.{} names {}[{id}], which has no row{remark}",
                            row.label(),
                            column.name,
                            target.table_name()
                        )
                    };
                    problems.extend(
                        (dangling <= MAX_PER_COLUMN)
                            .then(|| problem(&row, row.line, severity, "dangling-key", message())),
                    );
                }
            }
        }
        if dangling > MAX_PER_COLUMN {
            let message = format!(
                "{}.{} has {} more keys with no row",
                table.table_name(),
                column.name,
                dangling - MAX_PER_COLUMN
            );
            problems.push(problem(column, None, severity, "dangling-key", message));
        }
        // A column that is merely called like a table, and mostly misses it, holds something else.
        let is_coincidence = !is_declared
            && dangling * 2 > all
            && !is_id_like(&column.name)
            && !is_id_like(&column.summary);
        if is_coincidence { Vec::new() } else { problems }
    }

    fn check_paths(&self, file: &FileEntry, disk: &dyn Disk) -> Vec<Problem> {
        let (mut problems, mut found) = (Vec::new(), FxHashSet::default());
        let mentions = self.graph.mentions(file.version);
        for mention in mentions.iter() {
            let Target::Name { text, naming: Naming::Value, via } = &mention.target else {
                continue;
            };
            let Some(from) =
                text.contains('/').then(|| self.graph.node((file.version, mention.from))).flatten()
            else {
                continue;
            };
            let (code, fault) = match self.resolve(&from, mention) {
                Resolution::Missing(path) if !disk.has(&path) => {
                    ("missing-file", "which is not there".to_owned())
                }
                Resolution::Found { targets, reason: Some(OTHER_CASE), .. } => (
                    "letter-case",
                    format!(
                        "which is spelt {} and is not found where case counts",
                        targets[0].path
                    ),
                ),
                Resolution::Found { .. } => {
                    found.insert(via);
                    continue;
                }
                _ => continue,
            };
            let message = format!("{}.{via} names {text}, {fault}", from.label());
            problems.push((
                via,
                problem(&from, mention.lines.first().copied(), Severity::Warning, code, message),
            ));
        }
        // A data file may list outputs, or paths from another root. Only a neighbour that is found shows otherwise.
        let is_sheet = matches!(file.format.to_string().as_str(), "workbook" | "csv");
        problems.retain(|(via, problem)| {
            is_sheet || found.contains(via) || problem.code == "letter-case"
        });
        problems.into_iter().map(|(_, problem)| problem).collect()
    }
}

fn problem(
    node: &Node,
    line: Option<u32>,
    severity: Severity,
    code: &str,
    message: String,
) -> Problem {
    let place = node
        .at
        .as_ref()
        .filter(|_| line.is_none())
        .map(|at| format!(", at {at}"))
        .unwrap_or_default();
    Problem {
        path: node.path.clone(),
        line,
        severity,
        code: code.to_owned(),
        message: message + &place,
    }
}
