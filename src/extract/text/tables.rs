//! Makes records of the tables in a document, below the sections that hold them.

use rustc_hash::FxHashMap;

use super::Sections;
use crate::extract::builder::{Builder, FILE};
use crate::extract::table::{self, Sheet};
use crate::record::path;

/// Adds each table, which comes after its offset in the text. A table is named after its section.
pub fn add_tables(tables: Vec<(usize, Sheet)>, sections: &Sections, builder: &mut Builder) {
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    // A single row or column is layout, and not data.
    let is_grid =
        |sheet: &Sheet| sheet.rows.len() > 1 && sheet.rows.iter().any(|row| row.cells.len() > 1);
    for (offset, sheet) in tables.into_iter().filter(|(_, sheet)| is_grid(sheet)) {
        let parent = sections.at(offset);
        let stem = path::stem(builder.path()).to_owned();
        let section = builder.record(parent);
        let is_untitled =
            parent == FILE || section.name == "Text" || section.name.starts_with("Part ");
        let name =
            if is_untitled { stem } else { section.title.clone().unwrap_or(section.name.clone()) };
        let name = match counts.entry(parent).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name} {count}"),
        };
        table::in_document(Sheet { name, ..sheet }, parent, builder);
    }
}
