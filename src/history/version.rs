//! One version of a file, arranged for comparing its records with those of another.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fields;
use crate::record::{Extraction, FileEntry, FileVersion, Kind, Mention, Ordinal, Record};
use crate::store::{PAGE_RECORDS, Result, Snapshot};

const PAGES_AT_ONCE: u32 = 32;

/// The records of a file, with their nesting, text and mentions.
pub struct Version<'a> {
    pub version: FileVersion,
    pub records: Vec<Cow<'a, Record>>,
    /// A borrowed record's own `parent_ordinal` is that of the other version.
    parents: Vec<Option<Ordinal>>,
    children: FxHashMap<usize, Vec<usize>>,
    pub source: Cow<'a, str>,
    /// Only levels and assets have theirs.
    mentions: FxHashMap<Ordinal, Vec<Mention>>,
}

impl<'a> Version<'a> {
    /// A version that has just been extracted.
    pub fn extracted(file: &FileEntry, extraction: &'a Extraction) -> Version<'a> {
        let records = extraction.records.iter().map(Cow::Borrowed).collect();
        let parents = extraction.records.iter().map(|record| record.parent_ordinal).collect();
        let mentions = file.format.engine().map(|_| extraction.mentions.clone());
        Version::new(file, records, parents, extraction.source.as_str().into(), mentions)
    }

    /// A version in the store. Most rows of a large table are unchanged, so those that `other` has
    /// too are borrowed from it.
    pub fn stored(
        snapshot: &dyn Snapshot,
        file: &FileEntry,
        other: &'a Extraction,
    ) -> Result<Version<'a>> {
        let rows = other.records.iter().filter(|record| record.kind == Kind::Row);
        let rows: FxHashMap<_, _> = rows.map(|row| (&row.id, row)).collect();
        let (mut records, mut parents) = (Vec::new(), Vec::new());
        for page in (0..file.record_count().div_ceil(PAGE_RECORDS)).step_by(PAGES_AT_ONCE as usize)
        {
            for record in
                snapshot.records(file.version, page..page + PAGES_AT_ONCE)?.decode_all()?
            {
                parents.push(record.parent_ordinal);
                let same = rows
                    .get(&record.id)
                    .filter(|row| row.fields == record.fields && row.span == record.span);
                records.push(same.map_or(Cow::Owned(record), |row| Cow::Borrowed(*row)));
            }
        }
        let mentions = file.format.engine().map(|_| snapshot.mentions(file.version)).transpose()?;
        Ok(Version::new(file, records, parents, snapshot.source(file.version)?.into(), mentions))
    }

    fn new(
        file: &FileEntry,
        records: Vec<Cow<'a, Record>>,
        parents: Vec<Option<Ordinal>>,
        source: Cow<'a, str>,
        all_mentions: Option<Vec<Mention>>,
    ) -> Version<'a> {
        let mut children: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (at, parent) in parents.iter().enumerate() {
            parent.iter().for_each(|parent| children.entry(*parent as usize).or_default().push(at));
        }
        let mut mentions: FxHashMap<Ordinal, Vec<Mention>> = FxHashMap::default();
        for mention in all_mentions.into_iter().flatten() {
            mentions.entry(mention.from).or_default().push(mention);
        }
        Version { version: file.version, records, parents, children, source, mentions }
    }

    /// The index of a record's parent.
    pub fn parent(&self, at: usize) -> Option<usize> {
        self.parents[at].map(|parent| parent as usize)
    }

    /// The indexes of a record's children.
    pub fn children(&self, at: usize) -> &[usize] {
        self.children.get(&at).map_or(&[], Vec::as_slice)
    }

    /// What a part of a level mentions.
    pub fn mentions(&self, at: usize) -> &[Mention] {
        self.mentions.get(&(at as Ordinal)).map_or(&[], Vec::as_slice)
    }

    /// The id that its engine gave a record.
    pub fn own_id(&self, at: usize) -> Option<String> {
        let record = &self.records[at];
        record
            .fields
            .get("id")
            .filter(|_| record.kind.is_placed() && at > 0)
            .map(ToString::to_string)
    }

    /// What a record is known by among its siblings, without the counter that tells namesakes apart.
    /// It is empty for a row that has only its position.
    pub fn slot(&self, at: usize) -> &str {
        let record = &self.records[at];
        if record.kind == Kind::Component && record.form() == "override" {
            return record.fields.text("under").unwrap_or_default();
        }
        if matches!(record.kind, Kind::Row | Kind::Entry)
            && is_number(record.name.strip_prefix("row "))
        {
            return "";
        }
        let id = record.id.as_str();
        let above = record.parent.as_ref().and_then(|parent| id.strip_prefix(parent.as_str()));
        let own = above.or(id.strip_prefix(&record.path)).unwrap_or(id);
        own.rsplit_once('~')
            .filter(|(_, counter)| is_number(Some(counter)))
            .map_or(own, |(name, _)| name)
    }

    fn text(&self, span: Range<u32>) -> &str {
        self.source.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    fn whole_text(&self, at: usize) -> &str {
        let record = &self.records[at];
        let has_text = !record.kind.is_placed() && record.kind != Kind::Row;
        record.span.clone().filter(|_| has_text).map_or("", |span| self.text(span).trim())
    }

    /// Returns a record's text without the text of its children, or `None` for a record that is
    /// fully described by its fields.
    pub fn own_text(&self, at: usize) -> Option<String> {
        let record = &self.records[at];
        let is_text = matches!(record.kind, Kind::Section | Kind::Function)
            || record.symbol.is_some()
            || record.is_code();
        let span = record.span.clone().filter(|_| is_text)?;
        let inner = self.children(at).iter().filter_map(|child| self.records[*child].span.clone());
        let mut inner: Vec<_> = inner.collect();
        inner.sort_by_key(|span| span.start);
        let (mut text, mut from) = (String::new(), span.start);
        for inner in inner {
            text.push_str(self.text(from..inner.start.min(span.end)));
            from = from.max(inner.end);
        }
        Some(text + self.text(from..span.end))
    }

    /// A hash of a record's values and text.
    pub fn content(&self, at: usize) -> u64 {
        FxBuildHasher.hash_one((fields::values(&self.records[at]), self.whole_text(at)))
    }

    /// A record's values and text, without its name.
    pub fn text_without_name(&self, at: usize) -> String {
        let record = &self.records[at];
        let values =
            fields::values(record).into_iter().map(|(name, value)| format!("{name}={value}\n"));
        without_name(&(values.collect::<String>() + self.whole_text(at)), &record.name)
    }

    /// A hash of everything about a record except its name, by which a rename is recognised. It is
    /// `None` if the record has too little content to be recognised by.
    pub fn content_without_name(&self, at: usize) -> Option<u64> {
        let all = self.text_without_name(at);
        let letters = all.chars().filter(|character| character.is_alphanumeric()).count();
        (letters > 20).then(|| FxBuildHasher.hash_one(all))
    }
}

fn is_number(text: Option<&str>) -> bool {
    text.is_some_and(|text| text.parse::<u32>().is_ok())
}

/// Removes `name` from `text` where it is a whole word, so removing `heal` leaves `health` alone.
fn without_name(text: &str, name: &str) -> String {
    let is_of_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (mut rest, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(name) {
        if !text[..at].ends_with(is_of_word) && !text[at + name.len()..].starts_with(is_of_word) {
            rest.push_str(&text[from..at]);
            from = at + name.len();
        }
    }
    rest + &text[from..]
}
