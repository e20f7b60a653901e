//! Pairs a table with the files that it is exported to, by their names, columns, keys and cells.

use std::rc::Rc;

use globset::GlobBuilder;
use itertools::Itertools;

use super::cells::{Likeness, likeness};
use crate::link::{Linker, Node};
use crate::record::naming::{composite_key, id_text, table_subject};
use crate::record::{Fields, Format, Key, Kind, Value, path};
use crate::util::list::retain_best;

/// So many rows of an export show whether it is one.
const SAMPLE_ROWS: usize = 50;
/// The files that are taken for an export by their name alone, since their rows are not read.
const OPAQUE_EXPORTS: &str = "bytes bin dat pb lua";

/// A table and one of its exports, with what is needed to compare their rows.
pub struct Export {
    /// The table, or all its parts.
    pub sources: Vec<Node>,
    pub table: Node,
    /// The names of the key's columns in the export. It is empty if rows cannot be matched.
    key: Vec<String>,
    /// Each column that both have, by its name in the source and in the export.
    pub columns: Vec<(String, String)>,
}

impl Export {
    /// The key of a row of the export, as its source has it.
    pub fn key_of(&self, row: &Node) -> Option<String> {
        let has_key = self.key.first().is_some_and(|first| row.fields.has(first));
        has_key.then(|| {
            composite_key(self.key.iter().map(|column| row.fields.get(column).map(id_text)))
        })
    }

    /// The values of one of [`Export::columns`] in a row and in its export.
    pub fn cells<'n>(
        &self,
        (own, exported): &(String, String),
        source: &'n Node,
        row: &'n Node,
    ) -> [Vec<&'n Value>; 2] {
        [values_at(&source.fields, own), values_at(&row.fields, exported)]
    }
}

/// The values that have a name, which may be a path through nested values.
fn values_at<'f>(fields: &'f Fields, name: &str) -> Vec<&'f Value> {
    let own: Vec<&Value> =
        fields.iter().filter(|(own, _)| *own == name).map(|(_, value)| value).collect();
    match name.split_once('.').filter(|_| own.is_empty()) {
        Some((outer, inner)) => {
            let holders =
                fields.get(outer).into_iter().flat_map(Value::items).filter_map(Value::as_map);
            holders.flat_map(|holder| values_at(holder, inner)).collect()
        }
        None => own,
    }
}

/// A name without what exporters change: letter case and signs.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Designers edit the formats of higher rank, and tools write the others.
fn rank(node: &Node) -> u8 {
    match node.file().format {
        Format::Workbook => 4,
        Format::Csv if path::has_extension(&node.path, "csv tsv") => 3,
        Format::Csv => 2,
        _ => u8::from(!node.file().format.is_document() && node.file().format.engine().is_none()),
    }
}

impl Linker<'_> {
    /// The tables that a table is exported to, and the files whose rows are not read.
    pub fn exports_of(&self, table: &Node) -> Rc<[Node]> {
        self.tables.exports.get_or(table.key(), || {
            let mut found: Vec<Node> = Vec::new();
            if table.fields.has("exports") {
                let (listing, is_named) = (self.graph.listing(), configured(table));
                let files =
                    listing.iter().filter(|(path, _)| is_named(path) && *path != table.path);
                found.extend(files.filter_map(|(_, version)| self.graph.node((*version, 0))));
            } else if rank(table) > 1 {
                for name in self.export_names(table) {
                    found.extend(self.graph.answering(&Key::table(&table_subject(&name))));
                    let files = self.graph.answering(&Key::file(&name)).into_iter();
                    found.extend(files.filter(|file| {
                        is_opaque(file) && plain_name(path::stem(&file.path)) == plain_name(&name)
                    }));
                }
            }
            let inside = |node: Node| match node.is_file() && node.file().has(Kind::Table) {
                true => self
                    .graph
                    .scan(node.version())
                    .filter(|inner| inner.kind == Kind::Table)
                    .collect(),
                false => vec![node],
            };
            let found = found.into_iter().flat_map(inside).unique_by(Node::key);
            let exports = found.filter(|other| {
                other.version() != table.version()
                    && (other.is_file() || self.sources_of(other).contains(table))
            });
            exports.sorted_by(|a, b| a.path.cmp(&b.path)).collect()
        })
    }

    /// The table that a table is exported from, with its other parts.
    pub fn sources_of(&self, export: &Node) -> Rc<[Node]> {
        self.tables.sources.get_or(export.key(), || {
            if export.kind != Kind::Table || !(1..4).contains(&rank(export)) {
                return Rc::default();
            }
            let mut named = self.graph.answering(&Key::exporting());
            named.retain(|table| table.path != export.path && configured(table)(&export.path));
            let is_configured = !named.is_empty();
            if !is_configured && !export.fields.has("exports") {
                let stem = path::stem(&export.path);
                named = self.schema().sheets_named(|name| plain_name(name) == plain_name(stem));
                let subjects = [stem, export.table_name()].map(table_subject);
                named.extend(
                    subjects
                        .iter()
                        .dedup()
                        .flat_map(|subject| self.graph.answering(&Key::table(subject))),
                );
                named.retain(|table| {
                    table.kind == Kind::Table
                        && !table.fields.has("exports")
                        && rank(table) > rank(export)
                });
            }
            let scored = named.into_iter().unique_by(Node::key).filter_map(|table| {
                let pair = self.export(self.parts_of(&table), export)?;
                let agreement = self.agreement(&pair, is_configured)?;
                Some((
                    (rank(&table), agreement, path::shared_depth(&table.path, &export.path)),
                    pair.sources,
                ))
            });
            let mut scored: Vec<_> = scored.collect();
            retain_best(&mut scored, |(score, _)| *score);
            scored.into_iter().next().map(|(_, sources)| sources.into()).unwrap_or_default()
        })
    }

    /// Pairs the columns of a table and its export, if most of the export's are the table's.
    pub fn export(&self, sources: Vec<Node>, table: &Node) -> Option<Export> {
        let (own, exported) = (self.columns(sources.first()?), self.columns(table));
        let in_export = |name: &str| {
            let whole = exported.iter().find(|column| plain_name(&column.name) == plain_name(name));
            whole.map(|column| column.name.clone()).or_else(|| {
                let (outer, inner) = name.split_once('.')?;
                let outer =
                    exported.iter().find(|column| plain_name(&column.name) == plain_name(outer))?;
                Some(format!("{}.{inner}", outer.name))
            })
        };
        let columns: Vec<(String, String)> = own
            .iter()
            .filter_map(|column| Some((column.name.clone(), in_export(&column.name)?)))
            .collect();
        let shared = columns.iter().map(|(_, name)| name.split('.').next()).unique().count();
        // A map's own keys stand in for a key column that it leaves out.
        let key = match self.key_columns(&sources[0]).as_slice() {
            [only] if table.fields.text("key") == Some("(key)") => {
                Some(vec![in_export(only).unwrap_or("(key)".into())])
            }
            key => key.iter().map(|name| in_export(name)).collect(),
        };
        let tops = exported
            .iter()
            .map(|column| column.name.split('.').next())
            .filter(|name| *name != Some("(key)"))
            .unique()
            .count();
        (shared > 0 && shared * 2 > tops).then(|| Export {
            sources,
            table: table.clone(),
            key: key.unwrap_or_default(),
            columns,
        })
    }

    /// The rows of the source that a row of an export has the key of.
    pub fn source_rows(&self, export: &Export, row: &Node) -> Vec<Node> {
        let Some(key) = export.key_of(row) else { return Vec::new() };
        let rows = export.sources.iter().flat_map(|source| self.rows_with_key(source, &key));
        rows.filter(|source| self.key_of(source) == key).collect()
    }

    /// Whether a table has records besides its rows, so that its export may have more.
    pub fn has_other_inputs(&self, table: &Node) -> bool {
        self.schema().has_other_inputs(table)
    }

    /// The percentage of an export's first cells that agree with the source, or `None` if the two
    /// are only namesakes, as a table and its translation are.
    fn agreement(&self, export: &Export, is_configured: bool) -> Option<usize> {
        let (mut rows, mut found, mut same, mut texts, mut numbers) = (0, 0, 0, 0, 0);
        let by_position = || export.sources.iter().flat_map(|source| self.rows(source));
        let mut by_position = export.key.is_empty().then(by_position).into_iter().flatten();
        for row in self.rows(&export.table).take(SAMPLE_ROWS) {
            rows += 1;
            let Some(source) =
                by_position.next().or_else(|| self.source_rows(export, &row).into_iter().next())
            else {
                continue;
            };
            found += 1;
            for column in export.columns.iter().filter(|(_, name)| !export.key.contains(name)) {
                let [ours, theirs] = export.cells(column, &source, &row);
                match likeness(&ours, &theirs) {
                    Likeness::Same => same += 1,
                    Likeness::Other => texts += 1,
                    Likeness::OtherNumber => numbers += 1,
                    _ => {}
                }
            }
        }
        // A long time without an export changes most numbers, but not what the columns are.
        let is_alike = found * 2 >= rows
            && found > 0
            && same >= texts
            && (same > 0 || numbers == 0 || export.columns.len() > 2);
        let share = 100 * (same + found) / (same + texts + numbers + rows).max(1);
        (is_alike || is_configured && (found > 0 || rows == 0)).then_some(share)
    }

    /// A table with the sheets that continue it, in the order of their records.
    fn parts_of(&self, table: &Node) -> Vec<Node> {
        let mut parts = self.declared_parts(table);
        if parts.is_empty() {
            parts = self.with_other_parts(vec![table.clone()]);
            self.add_parts(
                &mut parts,
                self.tables_named(table.table_name())
                    .into_iter()
                    .filter(|other| rank(other) == rank(table))
                    .collect(),
            );
        }
        parts
    }

    /// The names that the exports of a table may have.
    fn export_names(&self, table: &Node) -> Vec<String> {
        // Luban writes the table `item.TbItem` to `item_tbitem`.
        let declared =
            self.schema().names_of(table).map(|(name, _)| name.replace('.', "_").to_lowercase());
        let is_first = self.tables_before(table) == 0;
        let stem = is_first.then(|| path::stem(&table.path).to_owned());
        [Some(table.table_name().to_owned()), stem, declared]
            .into_iter()
            .flatten()
            .unique()
            .collect()
    }

    /// Drops the tables, columns and rows of exports whose source is among the records too.
    pub(in crate::link) fn drop_exports(&self, found: &mut Vec<Node>) {
        let table_of = |node: &Node| match node.kind {
            Kind::Table => Some(node.clone()),
            Kind::Row | Kind::Column => self.graph.parent(node),
            _ => None,
        };
        let tables: Vec<Node> = found.iter().filter_map(table_of).unique_by(Node::key).collect();
        // A bare word may name rows of very many tables, and then no choice is being made.
        if tables.iter().map(rank).all_equal() || tables.len() > SAMPLE_ROWS {
            return;
        }
        found.retain(|node| {
            table_of(node).is_none_or(|table| {
                !self.sources_of(&table).iter().any(|source| tables.contains(source))
            })
        });
    }
}

fn is_opaque(file: &Node) -> bool {
    file.is_file()
        && path::has_extension(&file.path, OPAQUE_EXPORTS)
        && !file.file().has(Kind::Function)
        && !file.file().has(Kind::Table)
}

/// A test of whether the settings name a path as an export of the table.
fn configured(table: &Node) -> impl Fn(&str) -> bool + use<> {
    let compile = |glob: &Value| {
        let glob = glob.as_text()?.replace("{name}", &globset::escape(table.table_name()));
        let glob = if glob.contains('/') { glob } else { format!("**/{glob}") };
        Some(
            GlobBuilder::new(&glob)
                .case_insensitive(true)
                .literal_separator(true)
                .build()
                .ok()?
                .compile_matcher(),
        )
    };
    let globs: Vec<_> = table.fields.list("exports").iter().filter_map(compile).collect();
    move |path| globs.iter().any(|glob| glob.is_match(path))
}
