//! A stable text of a file, for tools that compare lines.
//!
//! It has no line numbers, cell addresses or file names, so that only what was edited differs.

use itertools::Itertools;

use super::version::Version;
use super::{fields, wiring};
use crate::record::{Extraction, FileEntry, Format, Kind, Value};

/// Returns the text of a file that has one, and otherwise a line for each row, object and value.
pub fn stable_text(file: &FileEntry, extraction: &Extraction) -> String {
    if let Some(unread) = &file.unread {
        return format!("Not read: {} ({:016x})\n", unread.detail, file.content);
    }
    if !extraction.source.is_empty()
        && !matches!(
            file.format,
            Format::Workbook | Format::Csv | Format::Level(..) | Format::InHouse
        )
    {
        return extraction.source.lines().flat_map(|line| [line, "\n"]).collect();
    }
    let (version, mut lines) = (Version::extracted(file, extraction), Vec::new());
    for (at, record) in extraction.records.iter().enumerate() {
        let values = fields::values(record)
            .into_iter()
            .map(|(name, value)| format!("{name} = {}", on_one_line(value)));
        match record.kind {
            Kind::Row | Kind::Entry if version.slot(at).is_empty() || record.kind == Kind::Row => {
                lines.push(values.format(" | ").to_string())
            }
            Kind::Column => lines
                .push([format!("column {}", record.name)].into_iter().chain(values).join(" | ")),
            _ => {
                let name =
                    if record.kind.is_placed() { record.label() } else { record.name.clone() };
                lines.extend((at > 0).then(|| format!("{} {name}", record.kind)));
                let text = version.own_text(at).filter(|text| at > 0 && !text.trim().is_empty());
                let wires = wiring::of(&version, at)
                    .into_iter()
                    .map(|(name, target)| format!("{name} = {target}"));
                let digests = fields::digests(record).into_iter().flat_map(|all| all.iter());
                let digests =
                    digests.map(|(name, digest)| format!("{name} has the digest {digest}"));
                let own: Vec<String> = match text {
                    Some(text) => text.trim().lines().map(String::from).collect(),
                    None => wires.chain(values).chain(digests).collect(),
                };
                lines.extend(own.iter().map(|line| format!("  {line}")));
            }
        }
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn on_one_line(value: &Value) -> String {
    value.to_string().replace('\r', "").replace('\n', "\\n")
}
