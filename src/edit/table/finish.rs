//! Turns the gathered edits into a plan for each sheet, and produces the new file.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{CellChange, FileEditor, TableEdits, results, verify};
use crate::edit::cell::Cell;
use crate::edit::plan::{Growth, Position, SheetPlan, Write};
use crate::edit::workbook::{self, Recalculated, Spliced};
use crate::edit::{Text, delimited, needs_force, refused};
use crate::extract::sheets::{CellId, LocatedTable, Sheet, TableFile, TableRow};
use crate::record::naming::composite_key;
use crate::util::error::{Error, Result};
use crate::util::text::{one_line, some_of};

/// The result of editing one file.
pub struct Edited {
    /// The file's contents before the edits.
    pub old: Vec<u8>,
    /// The file's contents after the edits.
    pub new: Vec<u8>,
    /// The cells that changed.
    pub cells: Vec<CellChange>,
    /// Side effects and gaps that the user should know of.
    pub notes: Vec<String>,
    /// The secrets in either version, if they could be told without reading the file again.
    pub secrets: Option<Vec<String>>,
}

/// A file's new contents, notes on them, and its sheets if it is a workbook without formulas.
type NewFile = (Vec<u8>, Vec<String>, Option<Vec<Sheet>>);

/// Adds the edits of one table to its sheet's plan.
struct Planner<'a> {
    path: &'a str,
    sheet: &'a Sheet,
    located: &'a LocatedTable,
    edits: &'a TableEdits,
}

impl FileEditor<'_> {
    /// Applies the edits in memory, and checks that the new file reads back as intended.
    pub fn finish(self) -> Result<Edited> {
        let planners = self.tables.iter().map(|(index, edits)| {
            let located = &self.book.tables[*index];
            Planner { path: &self.path, sheet: &self.book.sheets[located.sheet], located, edits }
        });
        let (mut plans, mut cells) = (BTreeMap::<usize, SheetPlan>::new(), Vec::new());

        for planner in planners.clone() {
            verify::keys(planner.located, planner.edits)?;
            planner.move_rows(plans.entry(planner.located.sheet).or_default())?;
        }
        for planner in planners.clone() {
            cells.extend(planner.write_cells(plans.entry(planner.located.sheet).or_default())?);
        }
        let in_file =
            |error: Error| Error { message: format!("{}: {}", self.path, error.message), ..error };
        let (new, notes, new_sheets) = match (self.book.dialect(), plans.get(&0)) {
            _ if cells.is_empty() => (self.bytes.clone(), Vec::new(), None),
            (Some(dialect), Some(plan)) => {
                cells.iter().filter(|_| !self.force).try_for_each(check_no_formula)?;
                let text = Text::decode_table(&self.bytes, self.extractors.encoding_of(&self.path));
                let new = text.map_err(refused).and_then(|text| {
                    let new =
                        text.encode(&delimited::edit(&text, dialect, plan)?).map_err(refused)?;
                    self.read_back(&new, &plans, &BTreeSet::new())?;
                    Ok(new)
                });
                (new.map_err(in_file)?, Vec::new(), None)
            }
            _ => self.edit_workbook(&plans, &mut cells).map_err(in_file)?,
        };
        // A column that a new row gets by formula is no gap.
        let gaps = planners.filter_map(|planner| planner.gaps(&cells));
        let notes = gaps.chain(notes).collect();
        let TableFile { sheets, tables } = self.book;
        drop(tables);
        let secrets = new_sheets.map(|new_sheets| {
            let secrets_in = |sheets| self.extractors.secrets_in_sheets(&self.path, sheets);
            [sheets, new_sheets].into_par_iter().flat_map_iter(secrets_in).collect()
        });
        Ok(Edited { old: self.bytes, new, cells, notes, secrets })
    }

    /// Edits a workbook, and adds the recalculated cells to `cells`.
    fn edit_workbook(
        &self,
        plans: &BTreeMap<usize, SheetPlan>,
        cells: &mut Vec<CellChange>,
    ) -> Result<NewFile> {
        let named: Vec<_> = plans
            .iter()
            .map(|(sheet, plan)| (self.book.sheets[*sheet].name.as_str(), plan))
            .collect();
        let Spliced { bytes, notes, has_formulas, validations } =
            workbook::edit(&self.bytes, &named, self.force)?;
        let outcome = if has_formulas {
            workbook::recalculate(&self.bytes, bytes, plans, self.force)?
        } else {
            Recalculated { bytes, ..Recalculated::default() }
        };
        let reread = self.read_back(&outcome.bytes, plans, &outcome.former_formulas)?;
        if !self.force {
            validations.check(&named, &outcome.bytes, &reread.sheets)?;
        }
        cells.extend(results::changes(&self.path, &self.book, &reread, &outcome.changed));
        Ok((
            outcome.bytes,
            [notes, outcome.notes].concat(),
            (!has_formulas).then_some(reread.sheets),
        ))
    }

    /// Reads the edited file, and checks that only the planned cells and the results of `formulas`
    /// have changed.
    fn read_back(
        &self,
        new: &[u8],
        plans: &BTreeMap<usize, SheetPlan>,
        formulas: &BTreeSet<CellId>,
    ) -> Result<TableFile> {
        let reread = self.extractors.book(&self.path, new);
        let reread =
            reread.map_err(|cause| refused(format!("the edit would spoil it: {cause}")))?;
        verify::outcome(&self.book, &reread, plans, formulas, &self.tables, self.force)?;
        Ok(reread)
    }
}

/// Refuses text that would run as a formula. A text file cannot mark a cell as plain text without
/// changing what the game reads.
fn check_no_formula(CellChange { row, column, new, .. }: &CellChange) -> Result<()> {
    if !delimited::is_formula(new) {
        return Ok(());
    }
    let (shown, sign) = (one_line(new, 60), new.trim_start().chars().next().unwrap_or_default());
    let cause = format!(
        "{row}.{column}: `{shown}` begins with {sign}, so a spreadsheet would run it as a formula"
    );
    Err(needs_force(cause).hint("reword it, or write it exactly as it is with --force"))
}

impl Planner<'_> {
    /// Returns the sheet row, or on a transposed sheet the column, that new rows follow. New rows
    /// go before a row of totals.
    fn last_line(&self) -> u32 {
        let last = self.located.table.rows.iter().rposition(|row| !row.is_total);
        let last = last.map_or(self.located.table.header_end, |row| self.located.line_of(row));
        // The last row's cells may be merged downward into empty rows.
        let reaching = self.sheet.merges.iter().filter_map(|merge| {
            let (lines, places) = self.located.orient(&merge.rows, &merge.columns);
            let (left, right) = self.column_range();
            (lines.contains(&last) && (left..=right).contains(places.start()))
                .then_some(*lines.end())
        });
        reaching.max().unwrap_or(last)
    }

    /// Returns the sheet positions of the table's first and last column.
    fn column_range(&self) -> (u32, u32) {
        (self.located.place_of(0), self.located.place_of(self.located.table.columns.len() - 1))
    }

    /// Returns a note on the numeric columns that a new row leaves empty. A game that reads a
    /// number from every row may fail on an empty cell.
    fn gaps(&self, changes: &[CellChange]) -> Option<String> {
        let table = &self.located.table;
        let is_gap = |column: &usize| {
            let is_number = |row: &_| {
                TableRow::get(row, *column).is_some_and(|value| value.as_number().is_some())
            };
            self.edits.added.iter().any(|cells| !cells.contains_key(column))
                && !changes.iter().any(|cell| {
                    cell.change == "recalculated"
                        && cell.old.is_empty()
                        && cell.column == table.columns[*column].name
                })
                && table.live_rows().next().is_some()
                && table.live_rows().all(is_number)
        };
        let names: Vec<&str> = (0..table.columns.len())
            .filter(is_gap)
            .map(|column| table.columns[column].name.as_str())
            .collect();
        (!names.is_empty()).then(|| {
            format!(
                "no value is given for {}, where every other row of {} has a number",
                some_of(&names, 10),
                self.edits.name
            )
        })
    }

    fn move_rows(&self, plan: &mut SheetPlan) -> Result<()> {
        plan.moves.removed.extend(self.edits.removed.keys().map(|row| self.located.line_of(*row)));
        plan.moves.removed.sort_unstable();
        let (count, last, (left, right)) =
            (self.edits.added.len() as u32, self.last_line(), self.column_range());
        // One empty row has to stay between the table and whatever follows it.
        let is_in_the_way = |(row, column): Position| {
            let (line, place) = self.located.orient(row, column);
            (last + 1..=last + count + 1).contains(&line)
                && (left.saturating_sub(1)..=right + 1).contains(&place)
        };
        // An empty merge counts too, since an Excel table must not grow over one.
        let has_merge_below = || {
            self.sheet.merges.iter().any(|merge| {
                (last + 1..=last + count).contains(merge.rows.start())
                    && *merge.columns.start() <= right
                    && left <= *merge.columns.end()
            })
        };
        let has_cell_below = || self.sheet.cells().any(|(position, _)| is_in_the_way(position));
        if count > 0 && (has_cell_below() || !self.located.is_transposed && has_merge_below()) {
            if self.located.is_transposed {
                return Err(refused(format!(
                    "{} is transposed, and has no room for another column",
                    self.edits.name
                )));
            }
            let inserted = plan.moves.inserted.entry(last).or_default();
            *inserted = count.max(*inserted);
        }
        Ok(())
    }

    fn write_cells(&self, plan: &mut SheetPlan) -> Result<Vec<CellChange>> {
        let Planner { located, edits, .. } = self;
        let (rows, mut changes) = (&located.table.rows, Vec::new());
        let stays = |row: &usize| !edits.removed.contains_key(row) && !rows[*row].is_commented_out;
        let moved = |plan: &SheetPlan, (row, column): Position| (plan.moves.start(row), column);
        let place = |row: usize, column: usize| located.position(located.line_of(row), column);
        let old = |row: usize, column: usize| {
            rows[row].get(column).map(ToString::to_string).unwrap_or_default()
        };
        for (&(row, column), (cell, label)) in
            edits.set.iter().filter(|((row, column), (cell, _))| old(*row, *column) != cell.text())
        {
            if edits.removed.contains_key(&row) {
                return Err(refused(format!("{label} is both changed and deleted")));
            }
            let position = place(row, column);
            self.check_uncovered(position)?;
            let nearest = (0..=row)
                .rev()
                .chain(row..rows.len())
                .filter(stays)
                .find(|other| rows[*other].get(column).is_some());
            let template = nearest.map(|other| moved(plan, place(other, column)));
            changes.push(self.change(
                moved(plan, position),
                label,
                column,
                "edited",
                [&old(row, column), cell.text()],
            ));
            plan.writes.insert(
                moved(plan, position),
                Write { value: Some(cell.clone()), template, is_in_new_row: false },
            );
        }
        let (last, above) = (self.last_line(), (0..rows.len()).rfind(stays));
        let first = if located.is_transposed { last + 1 } else { plan.moves.below(last) };
        for (line, cells) in (first..).zip(&edits.added) {
            let key = match &edits.key[..] {
                [] => format!("row {}", line + 1),
                key => {
                    composite_key(key.iter().map(|column| Some(cells[column].text().to_owned())))
                }
            };
            for column in 0..located.table.columns.len() {
                let (position, value) =
                    (located.position(line, column), cells.get(&column).cloned());
                if let Some(cell) = value.as_ref().filter(|cell| **cell != Cell::Empty) {
                    if plan.moves.is_empty() {
                        self.check_uncovered(position)?;
                    }
                    changes.push(self.change(
                        position,
                        &format!("{}[{key}]", edits.name),
                        column,
                        "added",
                        ["", cell.text()],
                    ));
                }
                let template = above.map(|above| moved(plan, place(above, column)));
                plan.writes.insert(position, Write { value, template, is_in_new_row: true });
            }
        }
        if !edits.added.is_empty() && !located.is_transposed && first > 0 {
            plan.growths.push(Growth {
                last_row: first - 1,
                count: edits.added.len() as u32,
                columns: self.column_range(),
            });
        }
        for (row, label) in &edits.removed {
            for (column, value) in &rows[*row].cells {
                let (column, old) = (*column as usize, value.to_string());
                changes.push(self.change(
                    place(*row, column),
                    label,
                    column,
                    "removed",
                    [&old, ""],
                ));
            }
        }
        Ok(changes)
    }

    fn check_uncovered(&self, (row, column): Position) -> Result<()> {
        let covering = self
            .sheet
            .merges
            .iter()
            .find(|merge| merge.rows.contains(&row) && merge.columns.contains(&column));
        match covering.map(|merge| (*merge.rows.start(), *merge.columns.start())) {
            Some(first) if first != (row, column) => {
                let [own, first] =
                    [(row, column), first].map(|(row, column)| self.sheet.address(row, column));
                Err(refused(format!("{own} is merged into {first}, and has no value of its own")))
            }
            _ => Ok(()),
        }
    }

    fn change(
        &self,
        at: Position,
        row: &str,
        column: usize,
        change: &'static str,
        [old, new]: [&str; 2],
    ) -> CellChange {
        let (at, column) =
            (self.sheet.address(at.0, at.1), self.located.table.columns[column].name.clone());
        CellChange {
            path: self.path.into(),
            at,
            row: row.into(),
            column,
            change,
            old: old.into(),
            new: new.into(),
        }
    }
}
