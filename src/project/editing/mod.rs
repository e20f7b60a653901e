//! Edits the rows of tables, and checks the edits against the keys and links in the index.

mod update;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{AskOptions, Audience, Project};
use crate::edit::{CellChange, Changeset, Edit, EditTarget, FileEditor, needs_force, refused};
use crate::link::{Linker, Node, Referral};
use crate::record::naming::{first_key_part, id_text};
use crate::record::{EXPORT, FORMULA, Kind, path};
use crate::sync::content_hash;
use crate::util::error::Result;
use crate::util::list::extend_new;
use crate::util::text::{counted, one_line, printable, some_of};
use update::Update;

/// Text lists so many recalculated cells of a file.
const MAX_RECALCULATED: usize = 100;

/// How to edit.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EditOptions {
    /// Write the files. Otherwise the edits are only checked and listed.
    pub apply: bool,
    /// Allow what is likely a mistake: deleting a row that is referred to, overwriting a formula,
    /// dropping a result that cannot be recalculated, going against an inferred type, a link or a
    /// drop-down list, or putting text that a spreadsheet would run as a
    /// formula into a text file.
    pub force: bool,
}

/// What an edit changes. It serializes to what `edit --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct EditReport {
    /// Whether the files were written.
    pub applied: bool,
    /// What else the reader should know.
    pub notes: Vec<String>,
    /// The changed cells, file by file.
    pub results: Vec<CellChange>,
}

/// A batch of edits that has been resolved to cells, before any file's new bytes are made.
#[derive(Default)]
struct EditBatch<'a> {
    /// An editor for each file that is edited, by path.
    editors: BTreeMap<String, FileEditor<'a>>,
    /// The rows that are deleted or get another key.
    lost_keys: Vec<Node>,
    /// Each edited row with the column that is set, or with `None` if the row is deleted.
    touched: Vec<(Node, Option<String>)>,
    /// The new values that refer to other rows.
    referrals: Vec<Referral>,
    /// What was left out of an update, and what has to be exported again.
    notes: Vec<String>,
}

impl Project {
    /// Checks edits to tables, and writes all of them or none. Every edit refers to the tables as
    /// they are before the first edit.
    pub fn edit(&self, edits: &[Edit], options: EditOptions) -> Result<EditReport> {
        let recovered = self.recover_edit();
        let mut changes = Changeset::default();
        let mut report = self.add_edits(edits, options.force, Audience::User, &mut changes)?;
        report.notes.extend(recovered);
        if options.apply {
            self.write_files(&changes)?;
            report.applied = true;
        }
        Ok(report)
    }

    /// Checks edits, and adds them to the pending `changes`. An error leaves `changes` as it was.
    pub(crate) fn add_edits(
        &self,
        edits: &[Edit],
        force: bool,
        audience: Audience,
        changes: &mut Changeset,
    ) -> Result<EditReport> {
        let before = self.with_pending(changes);
        let batch = self.with_linker(&AskOptions { audience, ..before.clone() }, |linker| {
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
        if audience == Audience::Model && !batch.lost_keys.is_empty() {
            // The check above did not see private files, and this error must not name them.
            self.with_linker(&before, |linker| {
                batch.check_keys_unused(linker).map_err(|_| {
                    needs_force("a private file refers to a row that would lose its key".to_owned())
                })
            })?;
        }
        let mut report = EditReport { notes: batch.notes, ..EditReport::default() };
        let mut after = changes.clone();
        for (file, editor) in batch.editors {
            let mut edited = editor.finish()?;
            if audience == Audience::Model {
                self.check_no_secrets(&file, &edited.old)?;
            }
            for bytes in [&edited.old, &edited.new] {
                let Some(secrets) = self.secrets_of(&file, bytes) else { continue };
                let cells = edited.cells.iter_mut();
                let texts = cells.flat_map(|CellChange { row, old, new, .. }| [row, old, new]);
                texts.chain(&mut edited.notes).for_each(|text| secrets.mask(text));
            }
            after.put(&file, Some(edited.old), edited.new, &lines(&edited.cells));
            report.notes.extend(edited.notes);
            report.results.extend(edited.cells);
        }
        if !batch.referrals.is_empty() {
            let options = AskOptions { no_sync: true, audience, ..self.with_pending(&after) };
            self.with_linker(&options, |linker| {
                batch.referrals.iter().try_for_each(|referral| match linker.dangling(referral) {
                    Some(fault) if referral.is_declared => Err(refused(fault)),
                    Some(fault) if !force => Err(needs_force(fault + " (the link is inferred)")),
                    _ => Ok(()),
                })
            })?;
        }
        *changes = after;
        Ok(report)
    }

    /// Returns the cells of each record, row by row. A record can span several rows of its sheet,
    /// which the index does not keep apart, so this reads the file.
    pub(super) fn cells_by_row(
        &self,
        rows: &[Node],
        table: &Node,
        linker: &Linker<'_>,
    ) -> Result<Vec<Vec<FxHashMap<String, String>>>> {
        let editor = self.file_editor(table, &Changeset::default(), false)?;
        rows.iter().map(|row| editor.cells_by_row(&spot(row, table, linker))).collect()
    }

    /// Opens the file of `node` for editing, unless it has changed since it was indexed.
    fn file_editor(&self, node: &Node, changes: &Changeset, force: bool) -> Result<FileEditor<'_>> {
        let changed =
            || refused(format!("{} has changed since it was indexed", node.path)).hint("try again");
        let bytes = self.bytes_at(&self.place_of(&node.path)?, changes)?.ok_or_else(changed)?;
        let is_as_indexed = content_hash(bytes.len() as u64, &bytes) == node.file().content;
        let editor = FileEditor::open(&node.path, bytes, &self.extractors, force)?;
        if is_as_indexed { Ok(editor) } else { Err(changed()) }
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
            Edit::Update { handle, condition, values, expressions, round } => {
                let update =
                    Update { condition: condition.as_deref(), values, expressions, round: *round };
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
        if let Some(source) = linker.sources_of(&table).first().filter(|_| !force) {
            let cause = format!(
                "{} is exported from {}, so the next export would undo this edit",
                table.path, source.path
            );
            return Err(
                needs_force(cause).hint("edit that table, or this file all the same with --force")
            );
        }
        let exports: Vec<String> =
            linker.exports_of(&table).iter().map(|export| export.path.clone()).collect();
        let note = (!exports.is_empty()).then(|| {
            format!("{} has to be exported again, to {}", table.table_name(), some_of(&exports, 3))
        });
        extend_new(&mut self.notes, note);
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
                self.touched.push((node.clone(), None));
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
                self.touched.push((node.clone(), Some(column)));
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
        let is_lost = |row: &Node| rows.contains(row);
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
                    self.touched.iter().any(|(node, column)| {
                        *node == user.node && (column.is_none() || *column == link.via)
                    })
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

impl EditReport {
    /// Returns a line for each cell under its file's path, followed by the notes.
    pub(crate) fn describe_cells(&self) -> String {
        self.results
            .chunk_by(|a, b| a.path == b.path)
            .map(|cells| format!("{}\n{}", cells[0].path, lines(cells)))
            .chain(self.notes.iter().map(|note| format!("! {note}\n")))
            .collect()
    }

    /// Returns a line for each cell under its file's path, and says whether they were written.
    pub fn describe(&self) -> String {
        let count = counted(self.results.len(), "cell");
        let end = match self.applied {
            _ if self.results.is_empty() => "Nothing would change.\n".to_owned(),
            true => format!("Wrote {count}. `percept edit --undo` takes that back.\n"),
            false => format!("{count} would change. Nothing is written without --apply.\n"),
        };
        printable(&(self.describe_cells() + &end))
    }
}

fn lines(cells: &[CellChange]) -> String {
    let shown = |text: &str| if text.is_empty() { "(empty)".into() } else { one_line(text, 200) };
    let line = |CellChange { at, row, column, change, old, new, .. }: &CellChange| match *change {
        "added" => format!("  {at}  + {row}.{column} {}\n", shown(new)),
        "removed" => format!("  {at}  - {row}.{column} {}\n", shown(old)),
        "recalculated" if row.is_empty() => format!("  {at}  = {} → {}\n", shown(old), shown(new)),
        "recalculated" => format!("  {at}  = {row}.{column} {} → {}\n", shown(old), shown(new)),
        _ => format!("  {at}  {row}.{column} {} → {}\n", shown(old), shown(new)),
    };
    let typed = cells.iter().take_while(|cell| cell.change != "recalculated").count();
    let (listed, rest) = cells.split_at(cells.len().min(typed + MAX_RECALCULATED));
    let more = (!rest.is_empty())
        .then(|| format!("  … {} more are recalculated; --json lists them\n", rest.len()));
    listed.iter().map(line).chain(more).collect()
}
