//! Reads each column's name, type and description from a header.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::header::Header;
use super::roles::Role;
use super::shape::is_comment_mark;
use crate::extract::table::grid::{Row, Sheet, text_of};
use crate::extract::table::model::{Column, Table};
use crate::record::declared::{is_flag, split_name};
use crate::util::text::one_line;

struct Reader<'a> {
    rows: &'a [Row],
    header: &'a Header,
    sheet: &'a Sheet,
}

/// Returns a table with columns and no rows yet, and the sheet position of each column.
pub fn read(
    rows: &[Row],
    body: &[Row],
    header: &Header,
    sheet: &Sheet,
    notes: &mut FxHashMap<(u32, u32), String>,
) -> (Table, Vec<u32>) {
    let reader = Reader { rows, header, sheet };
    let described = rows
        .iter()
        .zip(&header.roles)
        .filter(|(_, role)| **role != Role::Title)
        .map(|(row, _)| row);
    let mut used: BTreeSet<u32> = BTreeSet::new();
    let mut previous: Option<&Row> = None;
    for row in described.chain(body) {
        // Most rows fill the same columns as the one before.
        if previous.replace(row).is_none_or(|previous| !previous.columns().eq(row.columns())) {
            used.extend(row.columns().filter(|column| Some(*column) != header.marker));
        }
    }
    let places: Vec<u32> = used.into_iter().collect();
    let mut columns: Vec<Column> =
        places.iter().map(|place| reader.column(*place, notes)).collect();
    if let ([key, value], None) = (columns.as_mut_slice(), header.first_names()) {
        (key.name, key.is_unnamed, value.name, value.is_unnamed) =
            ("key".into(), false, "value".into(), false);
    }
    let titles = || {
        reader
            .with_role(Role::Title)
            .flat_map(|row| &row.cells)
            .filter(|(column, value)| Some(*column) != header.marker || text_of(value).len() > 2)
    };
    let title = titles()
        .next()
        .map(|(_, value)| text_of(value).trim_start_matches(['#', '/', ' ']).to_owned())
        .filter(|title| !title.is_empty());
    let mut remarks: Vec<String> = titles()
        .map(|(_, value)| value.to_string())
        .filter(|text| Some(text) != title.as_ref() || text.len() > 100)
        .collect();
    let markers: BTreeSet<String> =
        rows.iter().filter_map(|row| row.text(header.marker?)).map(String::from).collect();
    remarks.retain(|remark| !markers.contains(remark));
    let first = header.first_names().map(|row| &rows[row]).or(body.first()).or(rows.first());
    let table = Table {
        name: sheet.name.clone(),
        title,
        at: first.map(|row| sheet.address(row.index, places.first().copied().unwrap_or(0))),
        line: first.and_then(|row| row.line),
        layout: reader.describe(body, &markers),
        remarks,
        columns,
        ..Table::default()
    };
    (table, places)
}

impl Reader<'_> {
    fn with_role(&self, role: Role) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .zip(&self.header.roles)
            .filter(move |(_, own)| **own == role)
            .map(|(row, _)| row)
    }

    /// Returns a cell's text or that of the merged cell that covers it, and true in the second
    /// case.
    fn cell(&self, row: &Row, column: u32) -> Option<(String, bool)> {
        let own = row.text(column).map(|text| (text.into_owned(), false));
        own.or_else(|| {
            let merge = self.sheet.merges.iter().find(|merge| {
                *merge.rows.start() == row.index && merge.columns.contains(&column)
            })?;
            row.text(*merge.columns.start()).map(|text| (text.into_owned(), true))
        })
    }

    /// Returns a column's names from the top level down, and whether the column is one part of a
    /// larger value. Without merges, an upper name extends to the right as far as the lower names
    /// go.
    fn names(&self, column: u32) -> (Vec<String>, bool) {
        let levels: Vec<&Row> = self.with_role(Role::Names).collect();
        let (mut names, mut is_part) = (Vec::new(), false);
        for (level, row) in levels.iter().enumerate() {
            let has_lower =
                |column: u32| levels[level + 1..].iter().any(|lower| lower.get(column).is_some());
            let reaching = || {
                let (start, name) = row
                    .cells
                    .iter()
                    .rfind(|(start, _)| *start < column && Some(*start) != self.header.marker)?;
                let is_unbroken = levels[..level]
                    .iter()
                    .all(|upper| !upper.columns().any(|own| own > *start && own <= column));
                (has_lower(column) && has_lower(*start) && is_unbroken)
                    .then(|| (name.to_string(), true))
            };
            if let Some((name, is_covered)) = self.cell(row, column).or_else(reaching) {
                is_part |= is_covered
                    || self.sheet.merges.iter().any(|merge| {
                        *merge.rows.start() == row.index
                            && *merge.columns.start() == column
                            && *merge.columns.end() > column
                    });
                names.push(name);
            }
        }
        let is_part = is_part || names.len() > 1;
        (names, is_part)
    }

    fn column(&self, place: u32, notes: &mut FxHashMap<(u32, u32), String>) -> Column {
        let text = |row: &Row, role: Role| {
            let (text, _) = self.cell(row, place).filter(|_| self.header.labels != Some(place))?;
            let label = self
                .header
                .labels
                .filter(|_| role == Role::Flags)
                .and_then(|labels| row.text(labels));
            Some(label.map_or(text.clone(), |label| format!("{label} is {text}")))
        };
        let texts = |role: Role| self.with_role(role).filter_map(move |row| text(row, role));
        let (written, is_part) = self.names(place);
        let plain: Vec<(&str, &str)> = written
            .iter()
            .map(|name| {
                split_name(if is_comment_mark(name) && name.len() > 1 {
                    name.trim_start_matches(['#', '/', ' '])
                } else {
                    name
                })
            })
            .collect();
        let (mut types, mut descriptions) = (texts(Role::Types), texts(Role::Descriptions));
        let type_ = types
            .next()
            .or_else(|| plain.last().map(|(_, type_)| (*type_).to_owned()))
            .unwrap_or_default();
        let description = descriptions.next().unwrap_or_default();
        let names: Vec<String> = plain.iter().map(|(name, _)| one_line(name, 120)).collect();
        let decorated = written
            .iter()
            .zip(&names)
            .filter(|(written, name)| written != name)
            .map(|(written, _)| written.clone());
        let in_title = self
            .with_role(Role::Title)
            .filter_map(|row| row.text(place))
            .filter(|text| is_flag(text) && text.len() < 12)
            .map(String::from);
        let flags = decorated
            .chain(types)
            .chain(descriptions)
            .chain(texts(Role::Flags))
            .chain(in_title)
            .collect();
        let note: Vec<String> =
            self.rows.iter().filter_map(|row| notes.remove(&(row.index, place))).collect();
        let letter = self.sheet.column_name(place);
        let name = [names.join("."), one_line(&description, 40), letter.clone()]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default();
        let at = self.with_role(Role::Names).next().map(|row| self.sheet.address(row.index, place));
        Column {
            name,
            own_name: names.last().filter(|_| names.len() > 1).cloned(),
            is_unnamed: names.is_empty(),
            is_part,
            type_,
            description,
            flags,
            note: note.join("\n"),
            at,
            letter,
        }
    }

    /// Describes the layout as `status` shows it:
    /// `names in row 1, types in row 2, data from row 3`.
    fn describe(&self, body: &[Row], markers: &BTreeSet<String>) -> String {
        let (row, column) =
            if self.sheet.is_transposed { ("column", "row") } else { ("row", "column") };
        let mut parts: Vec<String> = self
            .rows
            .iter()
            .zip(&self.header.roles)
            .map(|(own, role)| {
                format!("{} in {row} {}", role.word(), self.sheet.row_name(own.index))
            })
            .collect();
        parts.extend(self.header.first_names().is_none().then(|| "no names".into()));
        parts.extend(
            body.first()
                .map(|first| format!("data from {row} {}", self.sheet.row_name(first.index))),
        );
        let listed = markers.iter().cloned().join(" ");
        parts.extend(self.header.marker.map(|marker| {
            format!("markers ({listed}) in {column} {}", self.sheet.column_name(marker))
        }));
        parts.extend(
            self.sheet
                .dialect
                .map(|dialect| format!("separated by {:?}", char::from(dialect.separator))),
        );
        parts.join(", ")
    }
}
