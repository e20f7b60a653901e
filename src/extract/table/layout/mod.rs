//! Finds the tables on a sheet and reads their headers, by shape alone.
//!
//! No cell is dropped. A cell that belongs to no column or row is kept as a remark, or as prose.

mod blocks;
mod columns;
mod conditions;
mod doubts;
mod header;
mod length;
mod likeness;
mod orientation;
mod roles;
mod shape;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::grid::{Row, STRUCK_OUT, Sheet};
use super::model::{Table, TableRow};
use super::numbers::is_numeric;
use crate::config::TableRule;
use crate::record::naming::names_step;
use conditions::Conditions;
use header::Header;

/// Something that was found on a sheet.
pub enum Found {
    Table(Box<Table>),
    /// The cells outside all tables as lines of text, with the address of the first.
    Prose {
        at: String,
        text: String,
    },
}

/// Finds a sheet's tables, followed by any prose. `rule` overrides what is detected.
pub fn find(mut sheet: Sheet, rule: &TableRule) -> Vec<Found> {
    if rule.transposed.unwrap_or_else(|| !rule.fixes_rows() && orientation::is_transposed(&sheet)) {
        sheet = sheet.transposed();
    }
    let rows = std::mem::take(&mut sheet.rows);
    let mut notes: FxHashMap<(u32, u32), String> = FxHashMap::default();
    for (position, note) in std::mem::take(&mut sheet.notes) {
        notes.entry(position).and_modify(|all| all.extend(["\n", &note])).or_insert(note);
    }
    let (mut tables, mut prose): (Vec<Table>, Vec<Row>) = Default::default();
    for block in
        if rule.fixes_rows() || rule.prose == Some(true) { vec![rows] } else { blocks::split(rows) }
    {
        match header::read(&block, &sheet, rule).filter(|_| rule.prose != Some(true)) {
            Some(header) => tables.push(table(block, &header, &sheet, rule, &mut notes)),
            None => prose.extend(block),
        }
    }
    if tables.len() > 1 {
        // With several tables on a sheet, each is named after its own heading.
        tables.iter_mut().for_each(|table| {
            table.name =
                table.title.take_if(|title| title.len() <= 60).unwrap_or_else(|| sheet.name.clone())
        });
    }
    let mut text_boxes = std::mem::take(&mut sheet.text_boxes);
    tables.first_mut().into_iter().for_each(|table| table.remarks.append(&mut text_boxes));
    let mut found: Vec<Found> =
        tables.into_iter().map(|table| Found::Table(Box::new(table))).collect();
    let mut lines: Vec<(u32, u32, String)> =
        prose.iter().map(|row| (row.index, row.cells[0].0, row.texts().join(" | "))).collect();
    lines.extend(
        notes.into_iter().map(|((row, column), note)| (row, column, format!("[note] {note}"))),
    );
    lines.extend(text_boxes.into_iter().map(|text| (0, 0, text)));
    lines.sort_by_key(|(row, column, _)| (*row, *column));
    if let Some((row, column, _)) = lines.first() {
        let text: Vec<String> = lines
            .iter()
            .map(|(row, column, text)| format!("{}: {text}", sheet.cell_name(*row, *column)))
            .collect();
        found.push(Found::Prose { at: sheet.address(*row, *column), text: text.join("\n") });
    }
    found
}

fn table(
    mut rows: Vec<Row>,
    header: &Header,
    sheet: &Sheet,
    rule: &TableRule,
    notes: &mut FxHashMap<(u32, u32), String>,
) -> Table {
    let is_settled = rule.fixes_rows() || rule.transposed.is_some() && rows.len() == header.length;
    let doubt = doubts::find(&rows, header, sheet).filter(|_| !is_settled);
    let mut body = rows.split_off(header.length);
    let names = header.first_names().map(|row| &rows[row]);
    let steps = names
        .into_iter()
        .flat_map(|names| &names.cells)
        .filter(|(_, name)| names_step(&name.to_string()));
    let step = steps.map(|(column, _)| *column).next().filter(|_| header.marker.is_none());
    fill_merged_cells(&mut body, sheet, step);
    let (mut table, places) = columns::read(&rows, &body, header, sheet, notes);
    table.header_end = rows.last().map_or(0, |row| row.index);
    let is_repeated_header = |row: &Row| names.is_some_and(|names| names.cells == row.cells);
    // If the first column holds numbers, a lone word in it is a heading between the rows.
    let numbered = places.first().filter(|first| {
        body.iter()
            .filter_map(|row| row.get(**first))
            .take(20)
            .filter(|value| is_numeric(value))
            .count()
            * 2
            > body.len().min(20)
    });
    // In a list of names and values, `total` is one more name.
    let total = body
        .last()
        .filter(|row| body.len() > 1 && places.len() > 2 && shape::is_total(row))
        .map(|row| row.index);
    // The rows in doubt are kept as entries, so that a search still finds them.
    let doubted = doubt.as_ref().map_or(&[][..], |(first, _)| &rows[*first..]);
    table.doubt = doubt.map(|(_, doubt)| doubt);
    // An exporter that skips the columns called `Comment…` skips such rows too.
    let skips_comments = table.columns.first().is_some_and(|first| !first.type_.is_empty())
        && table
            .columns
            .iter()
            .any(|column| column.name.starts_with("Comment") && column.type_.is_empty());
    let mut conditions = Conditions::default();
    for mut row in doubted.iter().cloned().chain(body).filter(|row| !is_repeated_header(row)) {
        let (first_column, first) = &row.cells[0];
        let is_heading = row.cells.len() == 1
            && Some(first_column) == numbered
            && !is_numeric(first)
            && places.len() > 2;
        let is_marked = (Some(*first_column) == header.marker
            || Some(first_column) == places.first())
            && first.as_text().is_some_and(|text| {
                shape::is_comment_mark(text) || skips_comments && text == "Comment"
            });
        let condition = conditions.of_row(first.as_text().filter(|_| is_marked));
        let tag = header
            .marker
            .filter(|marker| marker == first_column)
            .map(|_| row.cells.remove(0).1.to_string())
            .or(condition);
        let at = sheet.address(row.index, row.columns().next().unwrap_or(0));
        let mut row_notes = Vec::new();
        for (column, _) in &mut row.cells {
            let place = places.partition_point(|own| own < column) as u32;
            row_notes.extend(notes.remove(&(row.index, *column)).map(|note| (place, note)));
            *column = place;
        }
        if row_notes.len() > 1
            && row_notes.len() == row.cells.len()
            && row_notes.iter().all(|(_, note)| note == STRUCK_OUT)
        {
            row_notes = vec![(row_notes[0].0, format!("the whole row is {STRUCK_OUT}"))];
        }
        let is_doubted = doubted.last().is_some_and(|last| row.index <= last.index);
        let is_commented_out = is_marked
            || is_heading
            || is_doubted
            || row.cells.is_empty()
            || Some(row.index) == total;
        table.rows.push(TableRow {
            cells: row.cells,
            number: sheet.row_name(row.index),
            at: Some(at),
            line: row.line,
            tag,
            is_commented_out,
            is_total: Some(row.index) == total,
            notes: row_notes,
        });
    }
    table
}

/// Copies a cell that is merged downward into each of its rows. A row that only continues the
/// record above, as under a merged id, is left alone, unless it has a level in the column `step`.
fn fill_merged_cells(body: &mut [Row], sheet: &Sheet, step: Option<u32>) {
    for merge in sheet.merges.iter().filter(|merge| merge.rows.start() < merge.rows.end()) {
        let Ok(top) = body.binary_search_by_key(merge.rows.start(), |row| row.index) else {
            continue;
        };
        let column = *merge.columns.start();
        let Some(value) = body[top].get(column).cloned() else { continue };
        let leading: Vec<u32> = body[top].columns().take(2).collect();
        let is_id = leading[0] == column && is_numeric(&value);
        for row in body[top + 1..].iter_mut().take_while(|row| merge.rows.contains(&row.index)) {
            let stands_alone = step.is_some_and(|step| step != column && row.get(step).is_some())
                || !is_id
                    && leading.iter().any(|own| *own != column && row.get(*own).is_some())
                    && (leading[0] == column || row.get(leading[0]).is_some());
            if let (Err(place), true) =
                (row.cells.binary_search_by_key(&column, |(own, _)| *own), stands_alone)
            {
                row.cells.insert(place, (column, value.clone()));
            }
        }
    }
}
