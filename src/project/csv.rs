//! Writes the results of a statement, or any rows, as CSV, for a spreadsheet.

use indexmap::IndexSet;

use crate::answer::{Answer, Hit};
use crate::edit::is_formula;
use crate::record::{Fields, Kind, Value};
use crate::util::error::{Error, Result};

/// Returns the selected columns, or else every field that a result has.
pub fn table(answer: &Answer) -> Result<String> {
    let part = match answer.parts.as_slice() {
        [part] => part.as_ref().map_err(Error::clone)?,
        _ => {
            let error = Error::new(
                "bad-argument",
                "a CSV file holds one table, and this query gives several",
            );
            return Err(error.hint("give one statement, with a handle that names one record"));
        }
    };
    let is_selected = !part.columns.is_empty();
    let fields = |hit: &Hit| {
        if is_selected || hit.kind == Kind::Row { hit.fields.clone() } else { unselected(hit) }
    };
    let rows: Vec<Fields> = part.results.iter().map(fields).collect();
    let names = rows.iter().flat_map(|row| row.iter().map(|(name, _)| name));
    let names: IndexSet<&str> = part.columns.iter().map(String::as_str).chain(names).collect();
    let mut lines = vec![names.iter().map(|name| as_text(name)).collect::<Vec<_>>()];
    for row in &rows {
        let cell = |name: &&str| {
            let values: Vec<&Value> =
                row.iter().filter(|(own, _)| own == name).map(|(_, value)| value).collect();
            match values.as_slice() {
                [only] if only.as_number().is_some() => only.typed().to_string(),
                _ => {
                    as_text(&values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
                }
            }
        };
        lines.push(names.iter().map(cell).collect());
    }
    write(lines)
}

/// Returns rows of texts. A text that is a number stays one.
pub fn texts_as_csv(rows: impl Iterator<Item = Vec<String>>) -> Result<String> {
    let cell = |text: String| if text.parse::<i64>().is_ok() { text } else { as_text(&text) };
    write(rows.map(|row| row.into_iter().map(cell).collect()))
}

fn write(rows: impl IntoIterator<Item = Vec<String>>) -> Result<String> {
    let failed = |cause: &dyn std::error::Error| Error::new("io", cause.to_string());
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(|cause| failed(&cause))?;
    }
    let bytes = writer.into_inner().map_err(|cause| failed(&cause))?;
    let text = String::from_utf8(bytes).map_err(|cause| failed(&cause))?;
    // Excel reads a file with no byte order mark in the system's own encoding.
    Ok(if text.is_ascii() { text } else { format!("\u{feff}{text}") })
}

/// The id of a record that is no row, and its saved values or else its fields.
fn unselected(hit: &Hit) -> Fields {
    let own = hit.fields.map("properties").unwrap_or(&hit.fields).iter();
    [("record.id", hit.id.as_str().into())]
        .into_iter()
        .chain(own.map(|(name, value)| (name, value.clone())))
        .collect()
}

/// Keeps a spreadsheet from running a text as a formula.
fn as_text(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.to_owned() }
}
