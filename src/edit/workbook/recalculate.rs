//! Brings the results of formulas up to date after an edit.
//!
//! The engine is not Excel. So its result for a cell is written only if, from the workbook as it
//! was before the edit, it gets the result that the file had for that cell.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::results;
use crate::edit::plan::SheetPlan;
use crate::edit::{needs_force, refused};
use crate::extract::sheets::{
    Book, CellId, Dependents, Scalar, calculate, cell_name, read_book, references,
};
use crate::util::error::Result;
use crate::util::text::{one_line, some_of};

/// A workbook after its formulas were recalculated.
#[derive(Default)]
pub struct Recalculated {
    pub bytes: Vec<u8>,
    /// Each formula whose result is another now, with the cell that it was in, unless it is new.
    pub changed: Vec<(CellId, Option<CellId>)>,
    /// The cells that had a formula before the edit.
    pub former_formulas: BTreeSet<CellId>,
    pub notes: Vec<String>,
}

/// A workbook before and after an edit.
struct Versions<'a> {
    old: Book,
    new: Book,
    /// The plan of each edited sheet.
    plans: &'a BTreeMap<usize, SheetPlan>,
    /// For each formula that was there before the edit, its old cell by its new one.
    former: FxHashMap<CellId, CellId>,
}

/// Recalculates what depends on the cells that `plans` changed between `old` and `new`. A result
/// that cannot be trusted refuses the edit, or with `force` is dropped.
pub fn recalculate(
    old: &[u8],
    new: Vec<u8>,
    plans: &BTreeMap<usize, SheetPlan>,
    force: bool,
) -> Result<Recalculated> {
    let read = |bytes: &[u8]| read_book(bytes).map_err(|unread| refused(unread.detail));
    let versions = Versions::of(read(old)?, read(&new)?, plans);
    let Versions { old, new: book, former, .. } = &versions;
    let dependents = Dependents::of(book);
    let mut affected = dependents.spread(versions.changed_cells());
    affected.extend(book.formulas().map(|(cell, _)| cell).filter(|_| old.is_uncalculated));
    affected.retain(|cell| book.formula(*cell).is_some());
    let witnesses: BTreeMap<CellId, CellId> =
        affected.iter().filter_map(|cell| Some((*cell, versions.witness(*cell)?))).collect();
    // A formula with no saved result is calculated for the sake of those that read it.
    let run = |book: &Book, cells: BTreeSet<CellId>| {
        let unknown = book
            .formulas()
            .map(|(cell, _)| cell)
            .filter(|cell| book.value(*cell).is_none() && !affected.is_empty());
        calculate(book, &cells.into_iter().chain(unknown).collect())
    };
    let runs = run(old, witnesses.values().copied().collect())
        .and_then(|before| Ok((before, run(book, affected.clone())?)));
    let ((before, after), limit) =
        runs.map_or_else(|limit| (Default::default(), Some(limit)), |runs| (runs, None));
    let is_reproduced = |witness: &CellId| {
        old.is_uncalculated
            || old
                .value(*witness)
                .zip(before.get(witness))
                .is_some_and(|(saved, own)| saved.agrees_with(own))
    };
    let is_trusted =
        |cell: &CellId| after.contains_key(cell) && witnesses.get(cell).is_some_and(is_reproduced);
    let doubted: Vec<CellId> = affected.iter().copied().filter(|cell| !is_trusted(cell)).collect();
    let untrusted = dependents.spread(doubted.iter().copied());
    let has_result = |cell: &&CellId| {
        affected.contains(cell) && book.value(**cell).is_some() && !old.is_uncalculated
    };
    let stale: Vec<&CellId> = doubted
        .iter()
        .filter(has_result)
        .chain(untrusted.iter().filter(has_result))
        .unique()
        .collect();
    if let Some(&&first) = stale.first().filter(|_| !force) {
        let own = former.get(&first).and_then(|cell| before.get(cell));
        return Err(needs_force(versions.refusal(first, own, limit, stale.len() - 1))
            .hint("make the edit in a spreadsheet program, or use --force to leave such cells with no result"));
    }
    let (mut results, mut changed) = (BTreeMap::new(), Vec::new());
    for cell in &affected {
        let (result, was) =
            (after.get(cell).filter(|_| !untrusted.contains(cell)), former.get(cell));
        let earlier =
            was.and_then(|was| if old.is_uncalculated { before.get(was) } else { old.value(*was) });
        let is_same = earlier
            .zip(result)
            .map_or(earlier == result, |(earlier, result)| earlier.agrees_with(result));
        changed.extend((!is_same).then_some((*cell, was.copied())));
        results.extend((!is_same || old.is_uncalculated).then(|| (*cell, result.cloned())));
    }
    let blank: Vec<String> =
        untrusted.intersection(&affected).map(|cell| versions.address(*cell)).collect();
    let mut notes = versions.ranges_that_miss_new_rows();
    notes.extend((!blank.is_empty()).then(|| {
        format!("{} cannot be calculated, and will have no result until the workbook is opened and saved", some_of(&blank, 5))
    }));
    let bytes = if results.is_empty() { new } else { results::write(&new, book, &results)? };
    Ok(Recalculated {
        bytes,
        changed,
        former_formulas: old.formulas().map(|(cell, _)| cell).collect(),
        notes,
    })
}

impl Versions<'_> {
    fn of(old: Book, new: Book, plans: &BTreeMap<usize, SheetPlan>) -> Versions<'_> {
        let moved = |(cell @ (sheet, (row, column)), _): (CellId, _)| {
            let row = plans.get(&sheet).map_or(Some(row), |plan| plan.moves.row(row))?;
            Some(((sheet, (row, column)), cell))
        };
        let former = old.formulas().filter_map(moved).collect();
        Versions { old, new, plans, former }
    }

    /// The cells that were written, and the formulas that notice that rows moved.
    fn changed_cells(&self) -> Vec<CellId> {
        let written = self.plans.iter().flat_map(|(sheet, plan)| {
            let is_filled = |at| self.new.formula((*sheet, at)).is_some();
            plan.writes
                .iter()
                .filter(move |(at, write)| write.value.is_some() || is_filled(**at))
                .map(|(at, _)| (*sheet, *at))
        });
        let moves = |sheet: usize| {
            self.plans.get(&sheet).map(|plan| &plan.moves).filter(|moves| !moves.is_empty())
        };
        let any_moves = self.plans.keys().any(|sheet| moves(*sheet).is_some());
        let notices = |was: CellId| {
            self.old.formula(was).is_some_and(|formula| {
                let reads = self.old.reads(was.0, formula);
                let counts_rows = formula.plain.contains("ROW(");
                counts_rows && moves(was.0).is_some()
                    || reads.iter().any(|(sheet, area)| {
                        moves(*sheet).is_some_and(|moves| {
                            counts_rows || area.is_range() && moves.touches(area.rows())
                        })
                    })
            })
        };
        written
            .chain(
                self.former
                    .iter()
                    .filter(|(_, was)| any_moves && notices(**was))
                    .map(|(cell, _)| *cell),
            )
            .collect()
    }

    /// The old cell whose saved result shows whether the engine gets a formula right: the formula's
    /// own, or for a new row the one that it was copied from.
    fn witness(&self, cell @ (sheet, at): CellId) -> Option<CellId> {
        let copied =
            || self.former.get(&(sheet, self.plans.get(&sheet)?.writes.get(&at)?.template?));
        self.former.get(&cell).or_else(copied).copied()
    }

    fn address(&self, (sheet, at): CellId) -> String {
        format!("{}!{}", self.new.sheets[sheet].name, cell_name(at))
    }

    /// Says why the result of a cell cannot be renewed. `own` is what the engine got before the edit.
    fn refusal(
        &self,
        cell: CellId,
        own: Option<&Scalar>,
        limit: Option<String>,
        others: usize,
    ) -> String {
        let shown = |value: &Scalar| match value {
            Scalar::Number(number) => number.to_string(),
            Scalar::Flag(flag) => flag.to_string(),
            Scalar::Text(text) | Scalar::Error(text) => format!("`{}`", one_line(text, 40)),
        };
        let cause = match (own, self.new.value(cell)) {
            (Some(own), Some(saved)) if !own.agrees_with(saved) => {
                format!(
                    "before the edit it gives {} where the file has {}",
                    shown(own),
                    shown(saved)
                )
            }
            _ => limit.unwrap_or("Percept cannot calculate it".into()),
        };
        let formula = one_line(self.new.formula(cell).map_or("", |formula| &formula.text), 80);
        let others =
            if others > 0 { format!(", and so would {others} more") } else { String::new() };
        format!(
            "{} (={formula}) would keep an outdated result{others}: {cause}",
            self.address(cell)
        )
    }

    /// Names the formulas with a range that ends just above new rows.
    fn ranges_that_miss_new_rows(&self) -> Vec<String> {
        let mut readers: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let has_growth = self.plans.values().any(|plan| !plan.growths.is_empty());
        for (cell @ (own, (row, _)), formula) in self.new.formulas().filter(|_| has_growth) {
            for reference in references(&formula.plain) {
                let sheet = reference.sheet.map_or(Some(own), |name| self.new.sheet_named(&name));
                let Some((sheet, plan)) = sheet.and_then(|sheet| self.plans.get_key_value(&sheet))
                else {
                    continue;
                };
                let (area, (top, bottom), (left, right)) =
                    (reference.area, reference.area.rows(), reference.area.columns());
                let is_running =
                    *sheet == own && row >= bottom && !area.has_fixed_bottom() && row <= bottom + 1;
                let misses = plan.growths.iter().any(|growth| {
                    growth.last_row == bottom
                        && left <= growth.columns.1
                        && growth.columns.0 <= right
                });
                if misses && top < bottom && !is_running {
                    let range = format!("{}!{area}", self.new.sheets[*sheet].name);
                    readers.entry(range).or_default().push(self.address(cell));
                }
            }
        }
        let note = |(range, mut cells): (String, Vec<String>)| {
            cells.dedup();
            format!(
                "{range} ends above the new row, so the formulas in {} will miss it",
                some_of(&cells, 3)
            )
        };
        readers.into_iter().map(note).collect()
    }
}
