//! Foreign keys.
//!
//! A cell is not stored as a mention: any number might be a key, and a workbook has millions. A
//! column is judged once, and its cells are then read from its rows.

mod infer;
mod referral;
mod schema;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::graph::Cache;
use super::{Link, Linker, Node, NodeKey};
use crate::record::naming::{self, ids_in, is_id_like, is_no_reference, listed_numbers};
use crate::record::{Certainty, Key, Kind, LinkKind, Target, Value, path};
use crate::util::list::retain_best;

pub use referral::Referral;

/// Where a column's ids lead.
pub struct Reference {
    /// Several where one table is spread over files.
    pub tables: Vec<Node>,
    pub certainty: Certainty,
    pub reason: Option<&'static str>,
    /// The column of the other table that is meant, where that is not its key.
    pub column: Option<String>,
}

impl Reference {
    /// The link from a column, or from its cell in a row, to a table or row.
    fn link(&self, from: &Node, column: &Node, target: &Node) -> Link {
        Link {
            line: from.line,
            reason: self.reason.map(String::from),
            via: Some(column.name.clone()),
            ..Link::new(target, LinkKind::Refers, self.certainty)
        }
    }
}

type RowsByValue = rustc_hash::FxHashMap<String, Vec<NodeKey>>;

/// What one request has worked out about tables.
#[derive(Default)]
pub struct Caches {
    columns: Cache<NodeKey, Rc<[Node]>>,
    references: Cache<NodeKey, Option<Rc<Reference>>>,
    schema: Cache<(), Rc<schema::Schema>>,
    earlier_tables: Cache<NodeKey, usize>,
    by_value: Cache<(NodeKey, String), Rc<RowsByValue>>,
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

    /// The rows of a table that have exactly this key.
    pub(super) fn rows_with_key(&self, table: &Node, key: &str) -> Vec<Node> {
        let mut rows = self.graph.answering_in(&Key::name(key), table.version());
        rows.retain(|row| {
            row.kind == Kind::Row && row.name == key && row.parent_ordinal == Some(table.ordinal())
        });
        rows
    }

    /// `1001_5` is a key, or else five of 1001.
    fn rows_with_id(&self, table: &Node, id: &str) -> Vec<Node> {
        let rows = self.rows_with_key(table, id);
        before_amount(id)
            .filter(|_| rows.is_empty())
            .map_or(rows, |id| self.rows_with_key(table, id))
    }

    /// The rows that an id of a referring column means.
    pub fn referred_rows(&self, reference: &Reference, id: &str) -> Vec<Node> {
        let in_table = |table: &Node| match reference.column.as_ref().filter(|name| {
            table.fields.text("key").is_none_or(|key| !key.eq_ignore_ascii_case(name))
        }) {
            Some(name) => {
                let places = self.tables.by_value.get_or((table.key(), name.clone()), || {
                    let mut places = RowsByValue::default();
                    self.rows(table).for_each(|row| {
                        for value in
                            row.fields.get(name).map_or(&[][..], |cell| cell.typed().items())
                        {
                            places.entry(value.typed().to_string()).or_default().push(row.key());
                        }
                    });
                    Rc::new(places)
                });
                places
                    .get(id)
                    .into_iter()
                    .flatten()
                    .filter_map(|key| self.graph.node(*key))
                    .collect()
            }
            None => self.rows_with_id(table, id),
        };
        reference
            .tables
            .iter()
            .map(in_table)
            .find(|rows: &Vec<Node>| !rows.is_empty())
            .unwrap_or_default()
    }

    /// The ids to follow from a row's cells of one column. Unlike [`ids_of`] they include what
    /// looks like "none" or an amount but is a key of the other table, so that its row is not
    /// called unused.
    fn linked_ids(&self, row: &Node, column: &Node, reference: &Reference) -> Vec<String> {
        let of_cell = |value: &Value| {
            let ids = ids_in(value);
            if matches!(value.typed(), Value::Int(_)) {
                return ids;
            }
            let numbers = listed_numbers(value);
            let are_all_keys = numbers.len() > ids.len()
                && (reference.certainty == Certainty::Declared || is_id_like(&column.name))
                && numbers.iter().all(|number| !self.referred_rows(reference, number).is_empty());
            if are_all_keys { numbers } else { ids }
        };
        row.fields
            .iter()
            .filter(|(name, _)| *name == column.name)
            .flat_map(|(_, value)| of_cell(value))
            .collect()
    }

    /// Where a column's ids lead: as its header or a schema declares, or else as is inferred.
    pub fn reference(&self, column: &Node) -> Option<Rc<Reference>> {
        self.tables.references.get_or(column.key(), || {
            let reference = match column.fields.text("references") {
                // The settings can say that a column refers to nothing.
                Some("") => None,
                Some(written) => Some(self.declared_reference(written, "", column)),
                None => self.schema_reference(column).or_else(|| self.inferred_reference(column)),
            };
            reference.map(Rc::new)
        })
    }

    /// `Item`, `Item.id`, `item.TbItem`, `name@item.TbItem`, or several with commas. It may lead to
    /// no table.
    fn declared_reference(&self, written: &str, module: &str, column: &Node) -> Reference {
        let mut reference = Reference {
            tables: Vec::new(),
            certainty: Certainty::Declared,
            reason: None,
            column: None,
        };
        for part in written.split(',') {
            let (field, name) =
                part.split_once('@').map_or((None, part), |(field, name)| (Some(field), name));
            let (before, last) = name.rsplit_once('.').unwrap_or(("", name));
            let mut tables = self.schema().tables_of(name, module);
            let mut field = field.map(String::from);
            if tables.is_empty() {
                let holders = if before.is_empty() {
                    Vec::new()
                } else {
                    self.tables_named(before.rsplit('.').next().unwrap_or(before))
                };
                let named = holders
                    .iter()
                    .flat_map(|table| self.columns(table).to_vec())
                    .find(|own| own.name.eq_ignore_ascii_case(last));
                tables = closest(
                    if named.is_some() { holders } else { self.tables_named(last) },
                    column,
                );
                field = field.or(named.map(|own| own.name.clone()));
            }
            reference.column = field.or_else(|| self.schema().index_of(name, module));
            reference.tables.extend(tables);
        }
        reference
    }

    /// The links from a row's cells, or from a column to its table.
    pub(super) fn table_links_from(&self, node: &Node) -> Vec<Link> {
        match (node.kind, self.graph.parent(node)) {
            (Kind::Column, _) => self
                .reference(node)
                .iter()
                .flat_map(|reference| {
                    reference.tables.iter().map(|table| reference.link(node, node, table))
                })
                .collect(),
            (Kind::Row, Some(table)) => {
                let mut links = Vec::new();
                for column in self.columns(&table).iter() {
                    let Some(reference) = self.reference(column) else { continue };
                    links.extend(
                        self.linked_ids(node, column, &reference)
                            .iter()
                            .flat_map(|id| self.referred_rows(&reference, id))
                            .map(|row| reference.link(node, column, &row)),
                    );
                }
                links
            }
            _ => Vec::new(),
        }
    }

    /// Gives `found` each row with a cell that refers to a row of `table`, or only to the row
    /// `only_key`.
    pub(super) fn table_links_to(
        &self,
        table: &Node,
        only_key: Option<&str>,
        mut found: impl FnMut(&Node, Link),
    ) {
        let titles =
            [Some(table.name.as_str()), Some(path::stem(&table.path)), table.title.as_deref()];
        let subjects: BTreeSet<String> = titles
            .into_iter()
            .flatten()
            .map(naming::table_subject)
            .chain([String::new()])
            .collect();
        let mut columns: BTreeSet<NodeKey> = self.schema().referring_columns().collect();
        for version in
            subjects.iter().flat_map(|subject| self.graph.mentioning(&Key::table(subject)))
        {
            let mentions = self.graph.mentions(version);
            let naming_it = mentions.iter().filter(|mention| {
 matches!(&mention.target, Target::Table(subject) if subjects.contains(subject))
});
            columns.extend(naming_it.map(|mention| (version, mention.from)));
        }
        for column in columns.into_iter().filter_map(|key| self.graph.node(key)) {
            let Some((reference, holder)) = self
                .reference(&column)
                .filter(|reference| reference.tables.contains(table))
                .zip(self.graph.parent(&column))
            else {
                continue;
            };
            for row in self.rows(&holder) {
                let ids = self.linked_ids(&row, &column, &reference).into_iter().filter(|id| {
                    reference.column.is_some()
                        || only_key.is_none_or(|key| key == id || before_amount(id) == Some(key))
                });
                for target in ids.flat_map(|id| self.referred_rows(&reference, &id)) {
                    found(&row, reference.link(&row, &column, &target));
                }
            }
        }
    }
}

/// The ids in a row's cells of one column, without those that mean "none".
pub fn ids_of(row: &Node, column: &Node) -> Vec<String> {
    let cells = row.fields.iter().filter(|(name, _)| *name == column.name);
    cells.flat_map(|(_, value)| ids_in(value)).filter(|id| !is_no_reference(id)).collect()
}

fn before_amount(id: &str) -> Option<&str> {
    id.split_once('_')
        .filter(|_| id.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_'))
        .map(|(id, _)| id)
}

/// Of copies in several places, such as a workbook and its export, those nearest to `from`.
fn closest(mut tables: Vec<Node>, from: &Node) -> Vec<Node> {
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
