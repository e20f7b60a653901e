//! Edits the rows of sheets, and checks the edits against the keys and links in the index.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::update::Update;
use super::{EditedFile, check_is_no_export};
use crate::Project;
use crate::edit::{Changeset, Edit, EditTarget, FileEditor, needs_force, refused};
use crate::link::{Linker, Node, NodeKey, Referral};
use crate::project::{AskOptions, Audience};
use crate::record::naming::{first_key_part, id_text};
use crate::record::{EXPORT, FORMULA, Kind, path};
use crate::util::error::Result;
use crate::util::text::some_of;

/// A batch of edits that has been resolved to cells, before any file's new bytes are made.
#[derive(Default)]
struct EditBatch<'a> {
    /// An editor for each file that is edited, by path.
    editors: BTreeMap<String, FileEditor<'a>>,
    /// The rows that are deleted or get another key.
    lost_keys: Vec<Node>,
    /// Each edited row with the column that is set, or with `None` if the row is deleted.
    touched: FxHashSet<(NodeKey, Option<String>)>,
    /// The new values that refer to other rows.
    referrals: Vec<Referral>,
    /// What was left out of an update, and what has to be exported again.
    notes: Vec<String>,
}

impl Project {
    /// Checks edits to sheets as they are with the pending changes, and returns the new files with
    /// the new values that refer to other rows.
    pub(super) fn edit_tables(
        &self,
        edits: &[Edit],
        force: bool,
        options: &AskOptions,
        changes: &Changeset,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<EditedFile>, Vec<Referral>)> {
        let batch = self.with_linker(options, |linker| {
            let mut batch = EditBatch::default();
            for edit in edits {
                batch.add(edit, self, linker, changes, force)?;
            }
            if force {
                batch.lost_keys.clear();
            }
            batch.check_keys_unused(linker)?;
            Ok(batch)
        })?;
        if options.audience == Audience::Model && !batch.lost_keys.is_empty() {
            // The check above did not see private files, and this error must not name them.
            self.with_linker(
                &AskOptions { audience: Audience::User, ..options.clone() },
                |linker| {
                    batch.check_keys_unused(linker).map_err(|_| {
                        needs_force(
                            "a private file refers to a row that would lose its key".to_owned(),
                        )
                    })
                },
            )?;
        }
        notes.extend(batch.notes);
        let finish = |(path, editor): (String, FileEditor<'_>)| {
            let own = editor.finish()?;
            Ok(EditedFile {
                path,
                old: Some(own.old),
                new: own.new,
                cells: own.cells,
                notes: own.notes,
                secrets: own.secrets,
                touched: None,
            })
        };
        Ok((batch.editors.into_iter().map(finish).collect::<Result<_>>()?, batch.referrals))
    }

    /// Refuses new values that refer to rows which are not there afterwards.
    pub(super) fn check_referrals(
        &self,
        referrals: &[Referral],
        force: bool,
        after: &AskOptions,
    ) -> Result<()> {
        self.with_linker(after, |linker| {
            referrals.iter().try_for_each(|referral| match linker.dangling(referral) {
                Some(fault) if referral.is_declared => Err(refused(fault)),
                Some(fault) if !force => Err(needs_force(fault + " (the link is inferred)")),
                _ => Ok(()),
            })
        })
    }

    /// Returns the cells of each record, row by row. A record can span several rows of its sheet,
    /// which the index does not keep apart, so this reads the file.
    pub(in crate::project) fn cells_by_row(
        &self,
        rows: &[Node],
        table: &Node,
        linker: &Linker<'_>,
    ) -> Result<Vec<Vec<FxHashMap<String, String>>>> {
        let editor = self.file_editor(table, &Changeset::default(), false)?;
        rows.iter().map(|row| editor.cells_by_row(&spot(row, table, linker))).collect()
    }

    fn file_editor(&self, node: &Node, changes: &Changeset, force: bool) -> Result<FileEditor<'_>> {
        FileEditor::open(&node.path, self.bytes_as_indexed(node, changes)?, &self.extractors, force)
    }
}

impl<'a> EditBatch<'a> {
    /// Finds the row or table that `edit` names, and passes the edit to its file's editor.
    fn add(
        &mut self,
        edit: &Edit,
        project: &'a Project,
        linker: &Linker<'_>,
        changes: &Changeset,
        force: bool,
    ) -> Result<()> {
        let only = |handle: &str, kind| project.only_match(handle, Some(kind), linker);
        let (node, update) = match edit {
            Edit::Set { row, .. } | Edit::Delete { row } => (only(row, Kind::Row)?, None),
            Edit::Add { table, .. } => (only(table, Kind::Table)?, None),
            Edit::Copy { .. } | Edit::Move { .. } => return Ok(()),
            Edit::Update { .. } => {
                let Some((handle, update)) = Update::of(edit) else { return Ok(()) };
                let node =
                    only(handle, Kind::Row).or_else(|error| match only(handle, Kind::Table) {
                        Err(no_table) if no_table.code == "no-match" => Err(error),
                        _ if !update.takes_table() => {
                            Err(error.hint("name one as Table[key], or many with --where"))
                        }
                        table => table,
                    })?;
                (node, Some(update))
            }
        };
        let is_row = node.kind == Kind::Row;
        let table = linker.graph.parent(&node).filter(|_| is_row).unwrap_or(node.clone());
        check_is_no_export(&table, force, linker, &mut self.notes)?;
        let editor = match self.editors.entry(node.path.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(project.file_editor(&node, changes, force)?),
        };
        let changed = match (edit, update) {
            (_, Some(update)) => {
                let rows = if is_row { vec![node] } else { linker.rows(&table).collect() };
                update.resolve(
                    rows,
                    &spot(&table, &table, linker),
                    editor,
                    linker,
                    &mut self.notes,
                )?
            }
            (Edit::Set { values, .. } | Edit::Add { values, .. }, _) => {
                vec![(node, values.clone())]
            }
            _ => {
                self.lost_keys.push(node.clone());
                self.touched.insert((node.key(), None));
                return editor.delete(&spot(&node, &table, linker));
            }
        };
        for (node, values) in changed {
            let (spot, is_row) = (spot(&node, &table, linker), node.kind == Kind::Row);
            let columns =
                if is_row { editor.set(&spot, &values)? } else { editor.add(&spot, &values)? };
            for (column, (_, text)) in columns.into_iter().zip(&values) {
                if is_row
                    && spot.key.contains(&column)
                    && node.fields.get(&column).is_none_or(|old| id_text(old) != text.trim())
                {
                    self.lost_keys.push(node.clone());
                }
                self.referrals.extend(linker.referrals(&table, &column, text));
                self.touched.insert((node.key(), Some(column)));
            }
        }
        Ok(())
    }

    /// Refuses to take its key from a row that is, or may be, in use. A use that the same batch
    /// removes does not count.
    fn check_keys_unused(&self, linker: &Linker<'_>) -> Result<()> {
        let rows = &self.lost_keys;
        let refuse = |row: &Node, reason| Err(needs_force(format!("{} is {reason}", row.label())));
        // A use of an id alone is content with any row that has the id in its key.
        let lost: FxHashSet<NodeKey> = rows.iter().map(Node::key).collect();
        let is_lost = |row: &Node| lost.contains(&row.key());
        let is_replaced = |row: &Node, user: &Node| {
            let is_sibling = |other: &Node| {
                other.parent == row.parent
                    && first_key_part(&other.name) == first_key_part(&row.name)
            };
            linker
                .cell_links(user)
                .iter()
                .any(|link| is_sibling(&link.target) && !is_lost(&link.target))
        };
        for row in rows {
            let mut names = Vec::new();
            for user in linker.used_by(row).certain {
                // A formula reads a cell and not a key, and the editor refuses to take that cell
                // away. An export follows its table.
                let mut links = user
                    .links
                    .iter()
                    .filter(|link| !matches!(link.via.as_deref(), Some(FORMULA | EXPORT)));
                let is_removed = links.all(|link| {
                    [None, link.via.clone()]
                        .into_iter()
                        .any(|column| self.touched.contains(&(user.node.key(), column)))
                });
                if !is_removed && !is_replaced(row, &user.node) {
                    let file = path::file_name(&user.node.path);
                    names.push(format!("{} ({file})", linker.label(&user.node)));
                }
            }
            if !names.is_empty() {
                return refuse(row, format!("referred to by {}", some_of(&names, 5)));
            }
        }
        let unreadable: Vec<_> =
            linker.unsearchable_files().into_iter().map(|file| file.path).collect();
        for (row, users) in rows.iter().zip(linker.named_in_unparsed(rows)) {
            let files: Vec<_> = users.iter().map(|user| &user.node.path).collect();
            if !files.is_empty() {
                let files = some_of(&files, 5);
                return refuse(row, format!("possibly used: its key stands in {files}"));
            } else if !unreadable.is_empty() {
                let files = some_of(&unreadable, 3);
                return refuse(row, format!("possibly used by {files}, which cannot be read"));
            }
        }
        Ok(())
    }
}

/// Says where `node`, which is `table` or one of its rows, lies in its file.
fn spot(node: &Node, table: &Node, linker: &Linker<'_>) -> EditTarget {
    let next_row = (node.ordinal() + 1..node.file().record_count())
        .map_while(|ordinal| linker.graph.node((node.version(), ordinal)))
        .take_while(|next| next.parent_ordinal == Some(table.ordinal()))
        .find(|next| next.kind == Kind::Row);
    EditTarget {
        table: linker.tables_before(table),
        table_name: table.table_name().to_owned(),
        key: linker.key_columns(table),
        label: linker.label(node),
        at: node.at.clone(),
        next_at: next_row.and_then(|next| next.at.clone()),
    }
}
