//! Reads CSV and other delimited text. The separator is whichever makes the most rows equally wide.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use crate::extract::builder::Builder;
use crate::extract::limits::check_size;
use crate::extract::lines::Lines;
use crate::extract::table::grid::{Dialect, Sheet};
use crate::extract::unreadable;
use crate::record::code::UNCLOSED_QUOTE;
use crate::record::{Unread, path};

/// The separators in order of preference. Commas also occur inside numbers and lists, so they are
/// the weakest evidence.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_ROWS: usize = 100;

/// Reads delimited text as one sheet, and reports an unclosed quote to `builder`.
pub fn delimited(text: &str, builder: &mut Builder) -> Result<Sheet, Unread> {
    let text = text.trim_end_matches(['\u{1A}', '\0']);
    let lines = Lines::of(text);
    let (stated, skipped) =
        stated_separator(text).map_or((None, 0), |(separator, length)| (Some(separator), length));
    let body = &text[skipped..];
    let separator = stated.unwrap_or_else(|| guess_separator(body));
    let has_quoting = separator != b'\t' || quotes_are_regular(body);
    if has_quoting && let Some(at) = unclosed_quote(body, separator) {
        let message = "a quote opens here and never closes, so the rest of the file is one cell; \
                       it may be cut off"
            .into();
        builder.problem(UNCLOSED_QUOTE, Some(lines.at(skipped + at)), message);
    }
    let mut sheet = Sheet {
        name: path::stem(builder.path()).to_owned(),
        dialect: Some(Dialect { separator, has_quoting, skipped_bytes: skipped }),
        ..Sheet::default()
    };
    let mut reader = reader(separator).quoting(has_quoting).from_reader(body.as_bytes());
    let (mut record, mut cells, mut lines_within_cells) =
        (StringRecord::new(), 0, u32::from(skipped > 0));
    while reader.read_record(&mut record).map_err(|error| unreadable(error.to_string()))? {
        // The reader passes over blank lines, which still count as rows.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let line = lines.at(text.len() - body[start..].trim_start_matches(['\r', '\n']).len());
        let row = (line - 1).saturating_sub(lines_within_cells);
        for (column, field) in
            record.iter().map(tidy).enumerate().filter(|(_, field)| !field.is_empty())
        {
            sheet.push(
                row,
                column as u32,
                if field.contains('\r') {
                    field.replace("\r\n", "\n").into()
                } else {
                    field.into()
                },
            );
            cells += 1;
        }
        if let Some(last) = sheet.rows.last_mut().filter(|last| last.index == row) {
            last.line.get_or_insert(line);
        }
        lines_within_cells +=
            memchr::memchr_iter(b'\n', record.as_slice().as_bytes()).count() as u32;
        check_size(sheet.rows.len(), cells)?;
    }
    Ok(sheet)
}

fn reader(separator: u8) -> ReaderBuilder {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    reader
}

/// Strips the spaces around a field, and the `="…"` or quotes that keep Excel from reading it as a
/// number.
fn tidy(field: &str) -> &str {
    let trimmed = field
        .trim_matches(|c: char| c.is_whitespace() || ['\u{feff}', '\u{200B}', '\0'].contains(&c));
    let unwrap = |opening: &str| {
        trimmed.strip_prefix(opening)?.strip_suffix('"').filter(|inner| !inner.contains('"'))
    };
    unwrap("=\"").or_else(|| unwrap("\"").filter(|_| field.starts_with(' '))).unwrap_or(trimmed)
}

/// Reads Excel's optional first line, such as `sep=;`, and returns the separator and the line's
/// length.
fn stated_separator(text: &str) -> Option<(u8, usize)> {
    let line = text.split_inclusive('\n').next()?;
    let rest = line
        .trim_start_matches('"')
        .get(..5)
        .filter(|start| start[..start.floor_char_boundary(4)].eq_ignore_ascii_case("sep="))?;
    Some((rest.as_bytes()[4], line.len()))
        .filter(|(separator, _)| separator.is_ascii_punctuation() || *separator == b'\t')
}

/// Samples the first rows. Returns the commonest width above one, how many rows have it, and how
/// many rows were read.
fn commonest_width(text: &str, separator: u8) -> (usize, usize, usize) {
    let sample = &text.as_bytes()[..text.len().min(256 * 1024)];
    let reader = reader(separator).from_reader(sample);
    let mut widths: BTreeMap<usize, usize> = BTreeMap::new();
    reader
        .into_byte_records()
        .take(SAMPLE_ROWS)
        .flatten()
        .for_each(|record| *widths.entry(record.len()).or_default() += 1);
    let (width, count) = widths
        .range(2..)
        .max_by_key(|(_, count)| **count)
        .map_or((1, 0), |(width, count)| (*width, *count));
    (width, count, widths.values().sum())
}

fn guess_separator(text: &str) -> u8 {
    let evidence = |separator: &u8| {
        let (width, count, _) = commonest_width(text, *separator);
        // Where commas make far more columns, the other sign is more likely inside one cell.
        (count, if *separator == b',' { width / 2 } else { width })
    };
    SEPARATORS
        .into_iter()
        .rev()
        .max_by_key(evidence)
        .filter(|best| evidence(best).0 > 0)
        .unwrap_or(b',')
}

/// Whether a text of no known format is a table with tabs.
pub fn is_tab_separated(text: &str) -> bool {
    let (width, count, rows) = commonest_width(text, b'\t');
    let is_filled =
        |line: &&str| line.split('\t').filter(|cell| !cell.trim().is_empty()).count() >= 2;
    let filled = text.lines().take(SAMPLE_ROWS).filter(is_filled).count();
    width >= 2 && count >= 2 && count * 10 >= rows * 6 && filled * 10 >= rows * 6
}

/// Whether quotes enclose cells in the usual way. Tab-separated files are often written with no
/// quoting at all, and a cell may then begin with a quote.
fn quotes_are_regular(text: &str) -> bool {
    unclosed_quote(text, b'\t').is_none()
        && !text.split(['\t', '\n']).any(|cell| {
            cell.starts_with('"')
                && cell.matches('"').count() % 2 == 0
                && !cell.trim_end().ends_with('"')
        })
}

fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut opened, mut closed_at) = (None, None);
    for at in memchr::memchr_iter(b'"', bytes) {
        let starts_cell = at == 0 || [separator, b'\n'].contains(&bytes[at - 1]);
        (opened, closed_at) = match (opened, closed_at) {
            (Some(start), _) => (None, Some((start, at))),
            // A doubled quote is one quote inside the cell.
            (None, Some((start, closed))) if closed + 1 == at => (Some(start), None),
            _ => (starts_cell.then_some(at), None),
        };
    }
    opened
}
