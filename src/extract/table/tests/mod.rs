mod delimited;
mod headers;
mod keys;
mod layouts;
mod remarks;
mod values;
mod workbooks;

use std::fmt::Write;

use expect_test::Expect;

use crate::extract::testing::extract;
use crate::record::{Extraction, Kind, Value};

/// Tables, columns and rows, with each row's values as JSON has them.
fn print(extraction: &Extraction) -> String {
    let mut out = String::new();
    for record in &extraction.records[1..] {
        let (name, title) = (
            &record.name,
            record.title.as_ref().map(|title| format!(" “{title}”")).unwrap_or_default(),
        );
        let text = |field: &str| record.fields.text(field).unwrap_or_default();
        match record.kind {
            Kind::Table => {
                writeln!(out, "table {name}{title} by {:?}: {}", text("key"), text("layout"))
            }
            Kind::Column if record.fields.iter().all(|(name, _)| name == "key") => Ok(()),
            Kind::Column => {
                writeln!(out, "  column {name} {}", Value::Map(record.fields.clone()))
            }
            Kind::Section => writeln!(out, "prose {name}: {:?}", extraction.source.trim()),
            kind => {
                let values = serde_json::Value::Object(record.fields.to_json());
                writeln!(
                    out,
                    "  {kind} {name}{title} at {} {values}",
                    record.at.as_deref().unwrap_or_default()
                )
            }
        }
        .unwrap();
    }
    extraction
        .problems
        .iter()
        .for_each(|problem| writeln!(out, "! {}: {}", problem.code, problem.message).unwrap());
    out
}

#[track_caller]
fn check(path: &str, bytes: impl AsRef<[u8]>, expected: Expect) {
    expected.assert_eq(&print(&extract(path, bytes)));
}
