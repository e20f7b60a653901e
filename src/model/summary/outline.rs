//! The nesting and content hashes of one file's records, which do not depend on paths or line
//! numbers.

use std::ops::Range;

use super::short_digest;
use crate::record::{FileEntry, Kind, Record, path};
use crate::store::{self, PAGE_RECORDS, Snapshot};

const PAGES_PER_READ: u32 = 64;

/// A file's text, and the structure of its records.
pub struct Outline {
    pub source: String,
    /// One entry for each record, in order.
    pub places: Vec<OutlineEntry>,
}

/// The position and content hash of one record.
pub struct OutlineEntry {
    /// The index of the enclosing record.
    pub parent: Option<usize>,
    /// The record's span in the source, or `None` if its values describe it better.
    pub span: Option<Range<usize>>,
    /// A hash of the record and everything inside it. A summary stays current while this hash is
    /// unchanged.
    pub content_hash: i64,
}

impl Outline {
    /// Reads a file, and calls `visit` with each record and whether it has text. A large table is
    /// never in memory as a whole.
    pub fn read(
        snapshot: &dyn Snapshot,
        file: &FileEntry,
        mut visit: impl FnMut(Record, bool),
    ) -> store::Result<Outline> {
        let source = snapshot.source(file.version)?;
        // The text of a data file or scene is in its records already.
        let is_data = !file.format.is_document()
            && file
                .kinds
                .iter()
                .any(|(kind, _)| matches!(kind, Kind::Table | Kind::Entry) || kind.is_placed());
        let count = file.record_count();
        let mut places = Vec::with_capacity(count as usize);
        for page in (0..count.div_ceil(PAGE_RECORDS)).step_by(PAGES_PER_READ as usize) {
            for record in
                snapshot.records(file.version, page..page + PAGES_PER_READ)?.decode_all()?
            {
                let has_text = !(record.kind.is_placed() || is_data && places.is_empty());
                let span = record.span.as_ref().map(|span| span.start as usize..span.end as usize);
                let span = span.filter(|span| has_text && source.get(span.clone()).is_some());
                let content = match &span {
                    Some(span) => source[span.clone()].replace('\r', ""),
                    None => record
                        .fields
                        .iter()
                        .map(|(name, value)| format!("{name}: {value}\n"))
                        .collect(),
                };
                let name = if is_named_by_location(&record) { "" } else { &record.name };
                let content_hash = short_digest(&[name.as_bytes(), content.as_bytes()]);
                let parent = record
                    .parent_ordinal
                    .filter(|parent| *parent < count)
                    .map(|parent| parent as usize);
                visit(record, span.is_some());
                places.push(OutlineEntry { parent, span, content_hash });
            }
        }
        let mut outline = Outline { source, places };
        let own: Vec<i64> = outline.places.iter().map(|place| place.content_hash).collect();
        for (index, content_hash) in own.into_iter().enumerate() {
            for above in outline.ancestors(index).collect::<Vec<_>>() {
                outline.places[above].content_hash =
                    outline.places[above].content_hash.wrapping_add(content_hash);
            }
        }
        Ok(outline)
    }

    /// Returns the records that enclose a record, innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.places[index].parent, |above| self.places[*above].parent)
            .take(self.places.len())
    }
}

/// Whether a record's name may come from its file's name or its row's number, and so may change
/// while its content does not.
pub fn is_named_by_location(record: &Record) -> bool {
    match record.kind {
        Kind::Table | Kind::Row => true,
        Kind::Entry => record.name == path::stem(&record.path) || record.name.starts_with("row "),
        _ => record.parent_ordinal.is_none(),
    }
}
