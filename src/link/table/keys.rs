//! Finds rows by their keys. A schema in another file may give a table another key than its own
//! header suggests.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::link::{Linker, Node, NodeKey};
use crate::record::code::DUPLICATE_KEY;
use crate::record::naming::{composite_key, id_text};
use crate::record::{FileEntry, Key, Kind, Problem};

pub type RowsByValue = FxHashMap<String, Vec<NodeKey>>;

impl Linker<'_> {
    /// The names of the columns that identify a table's rows.
    pub fn key_columns(&self, table: &Node) -> Vec<String> {
        self.overruling_key(table).unwrap_or_else(|| self.own_key_columns(table))
    }

    /// The key that a schema gives a table, if that is not the one which its header suggests.
    pub fn overruling_key(&self, table: &Node) -> Option<Vec<String>> {
        self.schema().key_of(table).filter(|declared| *declared != self.own_key_columns(table))
    }

    fn own_key_columns(&self, table: &Node) -> Vec<String> {
        let Some(key) = table.fields.text("key") else { return Vec::new() };
        let is_one =
            !key.contains('+') || self.columns(table).iter().any(|column| column.name == key);
        if is_one { vec![key.to_owned()] } else { key.split('+').map(String::from).collect() }
    }

    /// A row's key, as a handle has it.
    pub fn key_of(&self, row: &Node) -> String {
        let table = self.graph.parent(row);
        if table.as_ref().is_some_and(|table| table.fields.has("locale")) {
            return self.shared_key(row).unwrap_or_else(|| row.name.clone());
        }
        let columns = table.and_then(|table| self.overruling_key(&table));
        let columns =
            columns.filter(|columns| columns.first().is_some_and(|first| row.fields.has(first)));
        columns.map_or_else(|| row.name.clone(), |columns| key_in(row, &columns))
    }

    /// The rows of a table that have this key, or whose key has it as its first part.
    pub(in crate::link) fn rows_with_key(&self, table: &Node, key: &str) -> Vec<Node> {
        if let Some(columns) = self.overruling_key(table).filter(|columns| !columns.is_empty()) {
            return self.rows_with_values(table, &columns, key);
        }
        if table.fields.has("locale") {
            return self
                .rows(table)
                .filter(|row| row.name == key || self.key_of(row) == key)
                .collect();
        }
        let mut rows = self.graph.answering_in(&Key::name(key), table.version());
        rows.retain(|row| row.has_key(key) && row.parent_ordinal == Some(table.ordinal()));
        rows
    }

    /// `1001_5` is a key, or else five of 1001.
    pub(super) fn rows_with_id(&self, table: &Node, id: &str) -> Vec<Node> {
        let rows = self.rows_with_key(table, id);
        before_amount(id)
            .filter(|_| rows.is_empty())
            .map_or(rows, |id| self.rows_with_key(table, id))
    }

    /// The rows that have `key` in the first of some columns, or in all of them together.
    pub(super) fn rows_with_values(
        &self,
        table: &Node,
        columns: &[String],
        key: &str,
    ) -> Vec<Node> {
        let places = self.tables.by_value.get_or((table.key(), columns.join("+")), || {
            let mut places = RowsByValue::default();
            for row in self.rows(table) {
                let firsts =
                    row.fields.get(&columns[0]).map_or(&[][..], |cell| cell.typed().items());
                let whole = (columns.len() > 1).then(|| key_in(&row, columns));
                for key in firsts.iter().map(id_text).chain(whole) {
                    places.entry(key).or_default().push(row.key());
                }
            }
            Rc::new(places)
        });
        places.get(key).into_iter().flatten().filter_map(|key| self.graph.node(*key)).collect()
    }

    /// The problems that were found when a file was read, without the duplicates of a key that a
    /// schema overrules.
    pub fn problems_of(&self, file: &FileEntry) -> Vec<Problem> {
        let mut problems = file.problems.clone();
        if problems.iter().any(|problem| problem.code == DUPLICATE_KEY.name) {
            let tables = self.graph.scan(file.version).filter(|node| node.kind == Kind::Table);
            for table in tables.filter(|table| self.overruling_key(table).is_some()) {
                problems.retain(|problem| {
                    let rest = problem.message.strip_prefix(table.table_name());
                    problem.code != DUPLICATE_KEY.name
                        || !rest
                            .is_some_and(|rest| rest.starts_with('[') || rest.starts_with(" has "))
                });
            }
        }
        problems
    }
}

fn key_in(row: &Node, columns: &[String]) -> String {
    composite_key(columns.iter().map(|column| row.fields.get(column).map(id_text)))
}

/// The id of a text such as `1001_5`.
pub fn before_amount(id: &str) -> Option<&str> {
    id.split_once('_')
        .filter(|_| id.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_'))
        .map(|(id, _)| id)
}
