//! Checks a batch of edits to tables and assets, and writes all of them or none.
//!
//! Files are first copied and moved, in order. Then the saved values of assets are edited, and then
//! the rows of sheets.

mod assets;
mod relocation;
mod report;
mod tables;
mod update;
mod verification;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{AskOptions, Audience, Project};
use crate::edit::{CellChange, Changeset, Edit, needs_force, refused};
use crate::link::{Linker, Node, NodeKey};
use crate::sync::{content_hash, extract_unsaved};
use crate::util::error::Result;
use crate::util::list::extend_new;
use crate::util::secrets::Replacer;
use crate::util::text::some_of;
use assets::AssetBatch;

pub use report::EditReport;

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

/// The new contents of one file.
struct EditedFile {
    path: String,
    /// It is `None` for a new file.
    old: Option<Vec<u8>>,
    new: Vec<u8>,
    cells: Vec<CellChange>,
    notes: Vec<String>,
    /// The secrets in either version, if they are known already.
    secrets: Option<Vec<String>>,
    /// If it is still to be checked that nothing else changed, the records that may.
    touched: Option<FxHashSet<NodeKey>>,
}

impl Project {
    /// Checks edits, and writes all of them or none. Every edit refers to rows as they are
    /// before the first edit.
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
        let (mut after, mut report) = (changes.clone(), EditReport::default());
        let seeing = |changes: &Changeset| AskOptions {
            audience,
            no_sync: true,
            ..self.with_pending(changes)
        };
        self.with_linker(&AskOptions { no_sync: false, ..seeing(changes) }, |_| Ok(()))?;
        let (mut edits, mut moves, mut new_file) = (edits.to_vec(), Vec::new(), String::new());
        let mut mended_cells = Vec::new();
        for edit in &mut edits {
            match edit {
                Edit::Update { handle, .. } if handle == Edit::NEW_FILE => {
                    handle.clone_from(&new_file)
                }
                Edit::Copy { .. } | Edit::Move { .. } => {
                    let done = self.with_linker(&seeing(&after), |linker| {
                        self.relocate(edit, &after, linker)
                    })?;
                    for (path, old) in done.removed {
                        after.remove(&path, old);
                    }
                    self.stage(done.files, audience, &mut after, &mut report)?;
                    mended_cells.extend(done.cell_edits);
                    moves.extend(done.moved);
                    new_file = done.path;
                }
                _ => {}
            }
        }
        let (relocated, is_relocated) = (after.clone(), !new_file.is_empty());
        let (files, mut of_tables, notes) = self.with_linker(&seeing(&relocated), |linker| {
            let (mut batch, mut others) =
                (AssetBatch::new(self, linker, &relocated, force), Vec::new());
            for edit in
                edits.iter().filter(|edit| !matches!(edit, Edit::Copy { .. } | Edit::Move { .. }))
            {
                match assets::request::of(edit, self, linker, &mut batch.notes)? {
                    Some(requests) => requests.into_iter().try_for_each(|own| batch.add(own))?,
                    None => others.push(edit.clone()),
                }
            }
            let notes = std::mem::take(&mut batch.notes);
            Ok((batch.finish()?, others, notes))
        })?;
        report.notes.extend(notes);
        let touched: Vec<_> = files
            .iter()
            .filter_map(|file| Some((file.path.clone(), file.touched.clone()?)))
            .collect();
        self.stage(files, audience, &mut after, &mut report)?;
        of_tables.extend(mended_cells);
        if !of_tables.is_empty() {
            let (files, referrals) =
                self.edit_tables(&of_tables, force, &seeing(&after), &after, &mut report.notes)?;
            self.stage(files, audience, &mut after, &mut report)?;
            if !referrals.is_empty() {
                self.check_referrals(&referrals, force, &seeing(&after))?;
            }
        }
        if is_relocated || !touched.is_empty() {
            let states = [&*changes, &relocated, &after];
            report.notes.extend(self.verify(states, &touched, &moves, force, audience)?);
        }
        *changes = after;
        Ok(report)
    }

    /// Adds edited files to the pending changes, and to the report with their secrets masked.
    fn stage(
        &self,
        files: Vec<EditedFile>,
        audience: Audience,
        changes: &mut Changeset,
        report: &mut EditReport,
    ) -> Result<()> {
        for mut file in files {
            if audience == Audience::Model {
                self.check_no_secrets(&file.path, file.old.as_ref().unwrap_or(&file.new))?;
            }
            let secrets = file.secrets.unwrap_or_else(|| {
                let secrets_in =
                    |bytes: &Vec<u8>| extract_unsaved(&self.extractors, &file.path, bytes).secrets;
                file.old.par_iter().chain([&file.new]).flat_map_iter(secrets_in).collect()
            });
            if let Some(secrets) = Replacer::new(&secrets) {
                let cells = file.cells.iter_mut();
                let texts = cells.flat_map(|CellChange { row, old, new, .. }| [row, old, new]);
                texts.chain(&mut file.notes).for_each(|text| secrets.mask(text));
            }
            changes.put(&file.path, file.old, file.new, &report::lines(&file.cells));
            report.notes.extend(file.notes);
            // A file's changes stay together, although a copy's come in two goes.
            let end = report
                .results
                .iter()
                .rposition(|cell| cell.path == file.path)
                .map_or(report.results.len(), |last| last + 1);
            report.results.splice(end..end, file.cells);
        }
        Ok(())
    }

    /// Reads the file of `node`, unless it has changed since it was indexed.
    fn bytes_as_indexed(&self, node: &Node, changes: &Changeset) -> Result<Vec<u8>> {
        let bytes = self.bytes_at(&self.place_of(&node.path)?, changes)?;
        let is_as_indexed =
            |bytes: &Vec<u8>| content_hash(bytes.len() as u64, bytes) == node.file().content;
        bytes.filter(is_as_indexed).ok_or_else(|| {
            refused(format!("{} has changed since it was indexed", node.path)).hint("try again")
        })
    }
}

/// Refuses to edit an export, and notes the exports that an edit of a table makes stale.
fn check_is_no_export(
    table: &Node,
    force: bool,
    linker: &Linker<'_>,
    notes: &mut Vec<String>,
) -> Result<()> {
    if let Some(source) = linker.sources_of(table).first().filter(|_| !force) {
        let cause = format!(
            "{} is exported from {}, so the next export would undo this edit",
            table.path, source.path
        );
        return Err(
            needs_force(cause).hint("edit that table, or this file all the same with --force")
        );
    }
    let exports: Vec<String> =
        linker.exports_of(table).iter().map(|export| export.path.clone()).collect();
    let note = (!exports.is_empty()).then(|| {
        format!("{} has to be exported again, to {}", table.table_name(), some_of(&exports, 3))
    });
    extend_new(notes, note);
    Ok(())
}
