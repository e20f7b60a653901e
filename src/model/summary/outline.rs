//! What the records of one file hold, apart from where they stand.

use std::ops::Range;

use super::short_digest;
use crate::record::{FileEntry, Format, Kind, Record, path};
use crate::store::{self, PAGE_RECORDS, Snapshot};

const PAGES_AT_ONCE: u32 = 64;

pub struct Outline {
    pub source: String,
    /// One for each record, in their order.
    pub places: Vec<Place>,
}

pub struct Place {
    pub parent: Option<usize>,
    /// Its text, unless its values say it better.
    pub span: Option<Range<usize>>,
    /// A hash of it and of everything in it. While that holds, so does its summary.
    pub basis: i64,
}

impl Outline {
    /// Shows each record to `visit`, with whether it has text. A large table is never in memory
    /// whole.
    pub fn read(
        snapshot: &dyn Snapshot,
        file: &FileEntry,
        mut visit: impl FnMut(Record, bool),
    ) -> store::Result<Outline> {
        let source = snapshot.source(file.version)?;
        // The text of a data file or scene is in its records already.
        let is_data = file.format != Format::Word
            && file
                .kinds
                .iter()
                .any(|(kind, _)| matches!(kind, Kind::Table | Kind::Entry) || kind.is_placed());
        let count = file.record_count();
        let mut places = Vec::with_capacity(count as usize);
        for page in (0..count.div_ceil(PAGE_RECORDS)).step_by(PAGES_AT_ONCE as usize) {
            for record in
                snapshot.records(file.version, page..page + PAGES_AT_ONCE)?.decode_all()?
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
                let name = if is_named_by_place(&record) { "" } else { &record.name };
                let basis = short_digest(&[name.as_bytes(), content.as_bytes()]);
                let parent = record
                    .parent_ordinal
                    .filter(|parent| *parent < count)
                    .map(|parent| parent as usize);
                visit(record, span.is_some());
                places.push(Place { parent, span, basis });
            }
        }
        let mut outline = Outline { source, places };
        let own: Vec<i64> = outline.places.iter().map(|place| place.basis).collect();
        for (index, basis) in own.into_iter().enumerate() {
            for above in outline.ancestors(index).collect::<Vec<_>>() {
                outline.places[above].basis = outline.places[above].basis.wrapping_add(basis);
            }
        }
        Ok(outline)
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.places[index].parent, |above| self.places[*above].parent)
            .take(self.places.len())
    }
}

/// Whether its name may come from its file's name or its row's number, and so change while it does
/// not.
pub fn is_named_by_place(record: &Record) -> bool {
    match record.kind {
        Kind::Table | Kind::Row => true,
        Kind::Entry => record.name == path::stem(&record.path) || record.name.starts_with("row "),
        _ => record.parent_ordinal.is_none(),
    }
}
