//! Foreign keys.
//!
//! A cell is not stored as a mention: any number might be a key, and a workbook has millions. A
//! column is judged once, and its cells are then read from its rows.

mod beans;
mod cells;
mod derived;
mod exports;
mod infer;
mod keys;
mod parts;
mod reference;
mod referral;
mod schema;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::graph::Cache;
use super::{Link, Linker, Node, NodeKey};
use crate::record::naming::{self, first_key_part};
use crate::record::{Key, Kind, Target, Value, path};
use crate::util::list::{HashIndex, retain_best};
use keys::before_amount;

pub use cells::{Likeness, likeness};
pub use exports::Export;
pub use reference::Reference;
pub use referral::Referral;

/// What one request has worked out about tables.
#[derive(Default)]
pub struct Caches {
    columns: Cache<NodeKey, Rc<[Node]>>,
    references: Cache<NodeKey, Rc<[Reference]>>,
    schema: Cache<(), Rc<schema::Schema>>,
    sources: Cache<NodeKey, Rc<[Node]>>,
    exports: Cache<NodeKey, Rc<[Node]>>,
    earlier_tables: Cache<NodeKey, usize>,
    referring: Cache<NodeKey, Rc<[Node]>>,
    /// For each reference of a column, its rows by the ids in their cells.
    by_id: Cache<(NodeKey, usize), Rc<HashIndex>>,
    by_value: Cache<(NodeKey, String), Rc<keys::RowsByValue>>,
}

impl Linker<'_> {
    /// The columns of a table, whose records follow the table's own.
    pub fn columns(&self, table: &Node) -> Rc<[Node]> {
        self.tables.columns.get_or(table.key(), || {
            let next = (table.ordinal() + 1..table.file().record_count())
                .map_while(|ordinal| self.graph.node((table.version(), ordinal)));
            next.take_while(|node| node.kind == Kind::Column && table.kind == Kind::Table).collect()
        })
    }

    /// The rows of a table, whose records follow its columns.
    pub fn rows<'s>(&'s self, table: &Node) -> impl Iterator<Item = Node> + use<'s> {
        self.rows_from(table, 0)
    }

    /// The rows of a table, without the first `skipped`.
    pub fn rows_from<'s>(
        &'s self,
        table: &Node,
        skipped: usize,
    ) -> impl Iterator<Item = Node> + use<'s> {
        let (own, first) =
            (table.ordinal(), table.ordinal() + 1 + self.columns(table).len() as u32);
        let count = table.fields.get("rows").and_then(Value::as_number).unwrap_or(0.0) as u32;
        // Where no commented-out row stands between them, a row's place follows from its number.
        let is_dense = || {
            self.graph
                .node((table.version(), first + count))
                .is_none_or(|next| next.parent_ordinal != Some(own))
        };
        let jumped = if skipped > 0 && is_dense() {
            skipped.min(count.saturating_sub(1) as usize)
        } else {
            0
        };
        self.graph
            .scan_from(table.version(), first + jumped as u32)
            .take_while(move |node| node.parent_ordinal == Some(own))
            .filter(|node| node.kind == Kind::Row)
            .skip(skipped - jumped)
    }

    /// How many tables come before this one in its file.
    pub fn tables_before(&self, table: &Node) -> usize {
        let earlier = || self.graph.scan(table.version()).take(table.ordinal() as usize);
        self.tables
            .earlier_tables
            .get_or(table.key(), || earlier().filter(|node| node.kind == Kind::Table).count())
    }

    /// The tables that a handle or a declaration names: by sheet name, else by file stem, else by
    /// subject.
    pub fn tables_named(&self, name: &str) -> Vec<Node> {
        let mut tables = self.graph.answering(&Key::table(&naming::table_subject(name)));
        tables.retain(|table| table.kind == Kind::Table);
        let is_named = |text: &str| text.to_lowercase() == name.to_lowercase();
        if tables.iter().any(|table| is_named(&table.name) || is_named(path::stem(&table.path))) {
            tables.retain(|table| is_named(&table.name) || is_named(path::stem(&table.path)));
        }
        tables
    }

    /// The tables that a handle means, given the records that it names. A file stands for the
    /// tables in it.
    pub fn tables_meant(&self, handle: &str, found: &[Node]) -> Vec<Node> {
        let is_table = |node: &Node| node.kind == Kind::Table;
        let mut tables: Vec<Node> = found.iter().filter(|node| is_table(node)).cloned().collect();
        if tables.is_empty() {
            let files =
                found.iter().filter(|node| node.kind == Kind::File && node.file().has(Kind::Table));
            let inside = files.flat_map(|file| self.graph.scan(file.version()).filter(is_table));
            tables = inside.chain(self.tables_named(handle)).collect();
            tables.sort_by_key(Node::key);
            tables.dedup();
        }
        self.drop_exports(&mut tables);
        // A table in a document is meant only where the game has none of that name.
        retain_best(&mut tables, |table| !table.file().format.is_document());
        tables
    }

    /// The links from a row's cells, or from a column to its table.
    pub(super) fn table_links_from(&self, node: &Node) -> Vec<Link> {
        let mut links = Vec::new();
        match (node.kind, self.graph.parent(node)) {
            (Kind::Column, _) => {
                for reference in self.references(node).iter() {
                    links.extend(
                        reference.tables.iter().map(|table| reference.link(node, node, table)),
                    );
                }
            }
            (Kind::Row, Some(table)) => {
                for column in self.columns(&table).iter() {
                    for reference in self.references(column).iter() {
                        let ids = self.linked_ids(node, column, reference);
                        let rows = ids.iter().flat_map(|id| self.referred_rows(reference, id));
                        links.extend(rows.map(|row| reference.link(node, column, &row)));
                    }
                }
            }
            _ => {}
        }
        links
    }

    /// Gives `found` each row with a cell that refers to a row of `table`. With `only`, most cells
    /// that refer to other rows are passed over.
    pub(super) fn table_links_to(
        &self,
        table: &Node,
        only: Option<&Node>,
        mut found: impl FnMut(&Node, Link),
    ) {
        for column in self.columns_referring_to(table).iter() {
            let Some(holder) = self.graph.parent(column) else { continue };
            let references = self.references(column);
            for (place, reference) in
                references.iter().enumerate().filter(|(_, own)| own.tables.contains(table))
            {
                let mut follow = |row: Node, is_wanted: &dyn Fn(&String) -> bool| {
                    let ids = self.linked_ids(&row, column, reference);
                    let wanted = ids.iter().filter(|id| is_wanted(id));
                    for target in wanted.flat_map(|id| self.referred_rows(reference, id)) {
                        found(&row, reference.link(&row, column, &target));
                    }
                };
                let Some(only) = only else {
                    self.rows(&holder).for_each(|row| follow(row, &|_| true));
                    continue;
                };
                let by_id = self.tables.by_id.get_or((column.key(), place), || {
                    let entries = self.rows(&holder).flat_map(|row| {
                        let ids = self.linked_ids(&row, column, reference);
                        let keys = ids.iter().flat_map(|id| meanings(id).map(String::from));
                        keys.map(|key| (key, row.ordinal())).collect::<Vec<_>>()
                    });
                    Rc::new(entries.collect())
                });
                let cell = reference.column.as_ref().and_then(|name| only.fields.get(name));
                let mut keys = Vec::from_iter(
                    cell.into_iter().flat_map(|cell| cell.typed().items()).map(naming::id_text),
                );
                keys.extend([&self.key_of(only), &only.name].map(|key| first_key_part(key).into()));
                let ordinals: BTreeSet<_> = keys.iter().flat_map(|key| by_id.get(key)).collect();
                for row in
                    ordinals.into_iter().filter_map(|own| self.graph.node((holder.version(), own)))
                {
                    follow(row, &|id| meanings(id).any(|id| keys.iter().any(|key| key == id)));
                }
            }
        }
    }

    /// The columns that do refer to a table.
    fn columns_referring_to(&self, table: &Node) -> Rc<[Node]> {
        self.tables.referring.get_or(table.key(), || {
            let refers = |column: &Node| {
                self.references(column).iter().any(|own| own.tables.contains(table))
            };
            self.referring_columns(table).into_iter().filter(refers).collect()
        })
    }

    /// The columns that may refer to a table.
    pub fn referring_columns(&self, table: &Node) -> Vec<Node> {
        let mut subjects = BTreeSet::from([String::new()]);
        for part in self.with_other_parts(vec![table.clone()]) {
            let names =
                [Some(part.name.as_str()), Some(path::stem(&part.path)), part.title.as_deref()];
            subjects.extend(names.into_iter().flatten().flat_map(naming::table_subjects));
        }
        let mut columns: BTreeSet<NodeKey> = self.schema().typed_columns().collect();
        let versions: BTreeSet<_> = subjects
            .iter()
            .flat_map(|subject| self.graph.mentioning(&Key::table(subject)))
            .collect();
        for version in versions {
            for mention in self.graph.mentions(version).iter() {
                if matches!(&mention.target, Target::Table(subject) if subjects.contains(subject)) {
                    columns.insert((version, mention.from));
                }
            }
        }
        columns.into_iter().filter_map(|key| self.graph.node(key)).collect()
    }
}

/// The keys, or their first parts, that an id may stand for.
fn meanings(id: &str) -> impl Iterator<Item = &str> {
    [id, first_key_part(id)].into_iter().chain(before_amount(id))
}
