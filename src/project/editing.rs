//! Edits the rows of tables, with what the twin knows of their keys and links.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{AskOptions, Audience, Project};
use crate::edit::{CellChange, Changeset, Edit, FileEditor, Spot, needs_force, refused};
use crate::link::{Linker, Node, Referral, Usage};
use crate::record::{Kind, path};
use crate::sync::content_hash;
use crate::util::error::Result;
use crate::util::text::{counted, one_line, some_of};

/// How to edit.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EditOptions {
    /// Write the files. Otherwise the edits are only checked and listed.
    pub apply: bool,
    /// Do what is likely a mistake: delete a row that is referred to, overwrite a formula, go against an inferred type
    /// or link, or put text that a spreadsheet would run into a text file.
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
    /// The cells, file by file.
    pub results: Vec<CellChange>,
}

/// What is known before the files are made anew.
#[derive(Default)]
struct Gathered<'a> {
    editors: BTreeMap<String, FileEditor<'a>>,
    /// Rows that lose their key.
    lost: Vec<Node>,
    /// Each row with a column that is set, or with none where all of it goes.
    touched: Vec<(Node, Option<String>)>,
    referrals: Vec<Referral>,
}

impl Project {
    /// Checks edits to tables, and writes all of them or none. Each speaks of the tables as they are before any.
    pub fn edit(&self, edits: &[Edit], options: EditOptions) -> Result<EditReport> {
        let (mut changes, recovered) = (Changeset::default(), self.recover_edit());
        let mut report = self.stage_edits(edits, options.force, Audience::User, &mut changes)?;
        report.notes.extend(recovered);
        if options.apply {
            self.write_files(&changes)?;
            report.applied = true;
        }
        Ok(report)
    }

    /// After an error `changes` are as they were.
    pub(crate) fn stage_edits(
        &self,
        edits: &[Edit],
        force: bool,
        audience: Audience,
        changes: &mut Changeset,
    ) -> Result<EditReport> {
        let (editors, referrals, lost) =
            self.look(&AskOptions { audience, ..self.seeing(changes) }, |linker| {
                let mut gathered = Gathered::default();
                edits.iter().try_for_each(|edit| {
                    self.gather(edit, linker, changes, force, &mut gathered)
                })?;
                gathered.lost.retain(|_| !force);
                check_unused(&gathered.lost, &gathered.touched, linker)?;
                Ok((gathered.editors, gathered.referrals, (gathered.lost, gathered.touched)))
            })?;
        if audience == Audience::Model && !lost.0.is_empty() {
            let private = |_| {
                needs_force("a private file refers to a row that would lose its key".to_owned())
            };
            self.look(&self.seeing(changes), |linker| {
                check_unused(&lost.0, &lost.1, linker).map_err(private)
            })?;
        }
        let (mut report, mut after) = (EditReport::default(), changes.clone());
        for (file, editor) in editors {
            let mut edited = editor.finish()?;
            if audience == Audience::Model {
                self.check_no_secrets(&file, &edited.old)?;
            }
            for secrets in [&edited.old, &edited.new]
                .into_iter()
                .filter_map(|bytes| self.secrets_of(&file, bytes))
            {
                let texts = edited
                    .cells
                    .iter_mut()
                    .flat_map(|cell| [&mut cell.row, &mut cell.old, &mut cell.new]);
                texts.chain(&mut edited.notes).for_each(|text| secrets.mask(text));
            }
            after.put(&file, Some(edited.old), edited.new, &lines(&edited.cells));
            report.notes.extend(edited.notes);
            report.results.extend(edited.cells);
        }
        if !referrals.is_empty() {
            self.look(&AskOptions { no_sync: true, audience, ..self.seeing(&after) }, |linker| {
                let binding = referrals.iter().filter(|referral| referral.is_declared || !force);
                match binding
                    .filter_map(|referral| Some((referral, linker.dangling(referral)?)))
                    .next()
                {
                    Some((referral, fault)) if referral.is_declared => Err(refused(fault)),
                    Some((_, fault)) => Err(needs_force(fault + " (the link is inferred)")),
                    None => Ok(()),
                }
            })?;
        }
        *changes = after;
        Ok(report)
    }

    fn gather<'a>(
        &'a self,
        edit: &Edit,
        linker: &Linker<'_>,
        changes: &Changeset,
        force: bool,
        gathered: &mut Gathered<'a>,
    ) -> Result<()> {
        let (node, values) = match edit {
            Edit::Set { row, values } => {
                (self.only_match(row, Some(Kind::Row), linker)?, values.as_slice())
            }
            Edit::Add { table, values } => {
                (self.only_match(table, Some(Kind::Table), linker)?, values.as_slice())
            }
            Edit::Delete { row } => (self.only_match(row, Some(Kind::Row), linker)?, [].as_slice()),
        };
        let table = if node.kind == Kind::Table {
            node.clone()
        } else {
            linker.graph.parent(&node).unwrap_or_else(|| node.clone())
        };
        let editor = match gathered.editors.entry(node.path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.editor(&node, changes, force)?),
        };
        let spot = spot(&node, &table, linker);
        let columns = match edit {
            Edit::Set { .. } => editor.set(&spot, values)?,
            Edit::Add { .. } => editor.add(&spot, values)?,
            Edit::Delete { .. } => {
                gathered.lost.push(node.clone());
                gathered.touched.push((node, None));
                return editor.delete(&spot);
            }
        };
        for (column, (_, text)) in columns.into_iter().zip(values) {
            if node.kind == Kind::Row
                && spot.key.as_ref() == Some(&column)
                && node.name != text.trim()
            {
                gathered.lost.push(node.clone());
            }
            gathered.referrals.extend(linker.referral(&table, &column, text));
            gathered.touched.push((node.clone(), Some(column)));
        }
        Ok(())
    }

    /// For each of these records, its cells row by row, which the index does not keep apart.
    pub(crate) fn cells_by_row(
        &self,
        rows: &[Node],
        table: &Node,
        linker: &Linker<'_>,
    ) -> Result<Vec<Vec<FxHashMap<String, String>>>> {
        let editor = self.editor(table, &Changeset::default(), false)?;
        rows.iter().map(|row| editor.cells_by_row(&spot(row, table, linker))).collect()
    }

    fn editor(&self, node: &Node, changes: &Changeset, force: bool) -> Result<FileEditor<'_>> {
        let changed =
            || refused(format!("{} has changed since it was indexed", node.path)).hint("try again");
        let bytes = self.bytes_at(&self.place_of(&node.path)?, changes)?.ok_or_else(changed)?;
        let is_as_indexed = content_hash(bytes.len() as u64, &bytes) == node.file().content;
        let editor = FileEditor::open(&node.path, bytes, &self.extractors, force)?;
        if is_as_indexed { Ok(editor) } else { Err(changed()) }
    }
}

fn spot(node: &Node, table: &Node, linker: &Linker<'_>) -> Spot {
    let following = (node.ordinal() + 1..node.file().record_count())
        .map_while(|ordinal| linker.graph.node((node.version(), ordinal)));
    let next = following
        .take_while(|next| next.parent_ordinal == Some(table.ordinal()))
        .find(|next| next.kind == Kind::Row);
    Spot {
        table: linker.tables_before(table),
        table_name: table.table_name().to_owned(),
        key: table.fields.text("key").map(String::from),
        label: node.label(),
        at: node.at.clone(),
        next_at: next.and_then(|next| next.at.clone()),
    }
}

/// Refuses to take a key from a row that is, or may be, in use. A use that the same edits take away does not count.
fn check_unused(
    rows: &[Node],
    touched: &[(Node, Option<String>)],
    linker: &Linker<'_>,
) -> Result<()> {
    for row in rows {
        let mut users = linker.used_by(row).certain;
        users.retain(|user| {
            let goes = |via: &Option<String>| {
                touched
                    .iter()
                    .any(|(node, column)| *node == user.node && (column.is_none() || column == via))
            };
            !user.links.iter().all(|link| goes(&link.via))
        });
        let name = |user: &Usage| {
            format!("{} ({})", linker.label(&user.node), path::file_name(&user.node.path))
        };
        let names: Vec<String> = users.iter().map(name).collect();
        if !names.is_empty() {
            return Err(needs_force(format!(
                "{} is referred to by {}",
                row.label(),
                some_of(&names, 5)
            )));
        }
    }
    let hiding: Vec<String> =
        linker.unsearchable_files().into_iter().map(|file| file.path).collect();
    for (row, users) in rows.iter().zip(linker.named_in_unparsed(rows)) {
        let files: Vec<&str> = users.iter().map(|user| user.node.path.as_str()).collect();
        if !files.is_empty() {
            let message = format!(
                "{} is possibly used: its key stands in {}",
                row.label(),
                some_of(&files, 5)
            );
            return Err(needs_force(message));
        } else if !hiding.is_empty() {
            let message = format!(
                "{} is possibly used by {}, which cannot be read",
                row.label(),
                some_of(&hiding, 3)
            );
            return Err(needs_force(message));
        }
    }
    Ok(())
}

impl EditReport {
    pub(crate) fn describe_cells(&self) -> String {
        let files = self
            .results
            .chunk_by(|a, b| a.path == b.path)
            .map(|cells| format!("{}\n{}", cells[0].path, lines(cells)));
        files.chain(self.notes.iter().map(|note| format!("! {note}\n"))).collect()
    }

    /// A line for each cell, under its file.
    pub fn describe(&self) -> String {
        let count = counted(self.results.len(), "cell");
        let end = match self.applied {
            _ if self.results.is_empty() => "Nothing would change.\n".to_owned(),
            true => format!("Wrote {count}. `percept edit --undo` takes that back.\n"),
            false => format!("{count} would change. Nothing is written without --apply.\n"),
        };
        crate::printable(&(self.describe_cells() + &end))
    }
}

fn lines(cells: &[CellChange]) -> String {
    let shown = |text: &str| if text.is_empty() { "(empty)".into() } else { one_line(text, 200) };
    let line = |CellChange { at, row, column, change, old, new, .. }: &CellChange| match *change {
        "added" => format!("  {at}  + {row}.{column} {}\n", shown(new)),
        "removed" => format!("  {at}  - {row}.{column} {}\n", shown(old)),
        _ => format!("  {at}  {row}.{column} {} → {}\n", shown(old), shown(new)),
    };
    cells.iter().map(line).collect()
}
