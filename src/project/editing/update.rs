//! Works out which rows an update changes, and the new text of their cells.

use rustc_hash::FxHashMap;

use crate::edit::{Edit, EditTarget, FileEditor, needs_force, refused};
use crate::link::{Linker, Node, NodeKey};
use crate::query::{self, Item, Outcome, Page, value_of};
use crate::record::Value;
use crate::util::error::Result;

/// The parts of an [`crate::Edit::Update`].
pub struct Update<'a> {
    pub condition: Option<&'a str>,
    pub values: &'a [(String, String)],
    pub structures: &'a [(String, String)],
    pub reverts: &'a [String],
    pub expressions: &'a [(String, String)],
    pub round: bool,
}

/// A row, and each column with its new text.
pub type RowValues = (Node, Vec<(String, String)>);

impl Update<'_> {
    /// The handle and the parts of an edit that sets values.
    pub fn of(edit: &Edit) -> Option<(&str, Update<'_>)> {
        match edit {
            Edit::Update { handle, condition, values, structures, reverts, expressions, round } => {
                Some((
                    handle,
                    Update {
                        condition: condition.as_deref(),
                        values,
                        structures,
                        reverts,
                        expressions,
                        round: *round,
                    },
                ))
            }
            Edit::Set { row, values } => Some((
                row,
                Update {
                    condition: None,
                    values,
                    structures: &[],
                    reverts: &[],
                    expressions: &[],
                    round: false,
                },
            )),
            _ => None,
        }
    }

    /// Runs the steps of a statement on some records.
    pub fn run(
        statement: &query::Statement,
        rows: &[Node],
        linker: &Linker<'_>,
    ) -> Result<Outcome> {
        let items = rows.iter().cloned().map(Item::of).collect();
        Ok(query::run_on(items, statement, linker, Page { offset: 0, limit: Some(0) })?)
    }

    /// The records that meet the condition.
    pub fn filter(
        &self,
        rows: Vec<Node>,
        linker: &Linker<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Node>> {
        let Some(condition) = self.condition else { return Ok(rows) };
        let outcome = Update::run(&query::parse_condition(condition)?, &rows, linker)?;
        notes.extend(outcome.notes);
        notes.extend(outcome.items.is_empty().then(|| format!("no row meets `{condition}`")));
        Ok(outcome.items.into_iter().map(|item| item.node).collect())
    }

    /// Whether the edit says that it is meant for many rows. A plain value needs a row or a
    /// condition, so that a forgotten key does not overwrite a column.
    pub fn takes_table(&self) -> bool {
        self.condition.is_some()
            || self.reverts.is_empty()
                && self.values.iter().chain(self.structures).all(|(name, _)| {
                    operator_of(name).is_some_and(|(name, _)| !name.ends_with("[]"))
                })
    }

    /// Returns the rows that change. `table` says where their table is.
    pub fn resolve(
        &self,
        rows: Vec<Node>,
        table: &EditTarget,
        editor: &FileEditor<'_>,
        linker: &Linker<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<RowValues>> {
        if let Some((name, _)) = self.structures.first() {
            return Err(refused(format!("`{name}` is one cell, so write it as a text")));
        } else if !self.reverts.is_empty() {
            return Err(refused("a row of a sheet has no overrides to take back"));
        }
        let rows = self.filter(rows, linker, notes)?;
        let (mut plain, mut calculations) = (Vec::new(), Vec::new());
        for (name, text) in self.values {
            // A column's own name may end in a sign.
            match operator_of(name).filter(|_| editor.column_name(table, name).is_err()) {
                Some((name, operator)) => {
                    let column = editor.column_name(table, name)?;
                    calculations.push((name, query::parse_value(text, Some((&column, operator)))?));
                }
                None => plain.push((name.clone(), text.clone())),
            }
        }
        for (name, text) in self.expressions {
            calculations.push((name, query::parse_value(text, None)?));
        }
        let mut calculated: FxHashMap<NodeKey, Vec<(String, String)>> = FxHashMap::default();
        for (name, statement) in calculations {
            let (outcome, needs_integers) =
                (Update::run(&statement, &rows, linker)?, editor.holds_integers(table, name)?);
            notes.extend(
                outcome.notes.iter().map(|note| format!("{note}; their {name} stays as it is")),
            );
            for row in &rows {
                let Some(value) = value_of(row, &outcome.columns[0], linker) else { continue };
                let text = match value.typed() {
                    Value::Float(number) if self.round => Value::number(number.round()).to_string(),
                    Value::Float(number) if needs_integers => {
                        let cause = format!(
                            "{}.{name} would be {number}, in a column of whole numbers",
                            linker.label(row)
                        );
                        return Err(
                            needs_force(cause).hint("--round rounds each value to the nearest")
                        );
                    }
                    _ => value.to_string(),
                };
                calculated.entry(row.key()).or_default().push((name.to_owned(), text));
            }
        }
        let with_values = |row: Node| {
            let values =
                [plain.clone(), calculated.remove(&row.key()).unwrap_or_default()].concat();
            (!values.is_empty()).then_some((row, values))
        };
        Ok(rows.into_iter().filter_map(with_values).collect())
    }
}

/// Splits `hp*` into the column's name and the operator.
pub fn operator_of(name: &str) -> Option<(&str, char)> {
    let name = name.trim_end();
    Some((name.strip_suffix(['+', '-', '*', '/'])?.trim_end(), name.chars().last()?))
}
