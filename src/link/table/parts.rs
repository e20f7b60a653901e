//! Tells the parts of one table, which is split over sheets or files, from copies and namesakes.

use itertools::Itertools;

use crate::link::{Linker, Node};
use crate::record::naming::table_subject;
use crate::record::{Format, Kind, path};
use crate::util::list::retain_best;

/// So many keys show whether two tables share their keys.
const SAMPLE_KEYS: usize = 10;

impl Linker<'_> {
    /// Adds the sheets of the same workbooks that continue these tables.
    pub(super) fn with_other_parts(&self, mut tables: Vec<Node>) -> Vec<Node> {
        let sheets = tables.iter().filter(|table| table.file().format == Format::Workbook);
        let books =
            sheets.unique_by(|sheet| sheet.version()).map(|sheet| self.graph.file_of(sheet));
        let others = books.flat_map(|book| self.graph.children(&book)).collect();
        self.add_parts(&mut tables, others);
        tables
    }

    /// Adds those of `others` that continue one of `tables`.
    pub(super) fn add_parts(&self, tables: &mut Vec<Node>, others: Vec<Node>) {
        for other in others.into_iter().filter(|other| other.kind == Kind::Table) {
            if !tables.contains(&other) && tables.iter().any(|table| self.are_parts(table, &other))
            {
                tables.push(other);
            }
        }
    }

    /// Drops the tables that answer to `subject` only without their number, as `Item_2` does to
    /// `item`, unless they are parts of one table. `Level1` and `Level2` may each have a row 1.
    pub(super) fn retain_whole_or_parts(&self, tables: &mut Vec<Node>, subject: &str) {
        let is_numbered = |table: &Node| {
            let names =
                [Some(table.name.as_str()), Some(path::stem(&table.path)), table.title.as_deref()];
            names.into_iter().flatten().all(|name| table_subject(name) != subject)
        };
        let all = tables.clone();
        tables.retain(|table| {
            !is_numbered(table) || all.iter().any(|other| self.are_parts(table, other))
        });
    }

    /// Whether two tables have the same columns, and keys of their own.
    pub fn are_parts(&self, one: &Node, other: &Node) -> bool {
        let names = |table: &Node| {
            let columns = self.columns(table);
            columns.iter().map(|column| column.name.to_lowercase()).collect::<Vec<_>>()
        };
        let is_apart = || {
            let keys: Vec<String> =
                self.rows(one).take(SAMPLE_KEYS).map(|row| row.name.clone()).collect();
            keys.iter().filter(|key| !self.rows_with_key(other, key).is_empty()).count() * 2
                < keys.len().max(1)
        };
        one != other && one.fields.has("key") && names(one) == names(other) && is_apart()
    }
}

/// Of copies in several places, such as a workbook and its export, those nearest to `from`.
pub fn closest(mut tables: Vec<Node>, from: &Node) -> Vec<Node> {
    let closeness = |table: &Node| {
        (
            table.file().format == from.file().format,
            path::shared_depth(&table.path, &from.path)
                .min(path::folder(&from.path).split('/').count()),
        )
    };
    retain_best(&mut tables, closeness);
    tables
}
