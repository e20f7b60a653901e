//! Turns the records of one file into documents for the search index.

use std::collections::BTreeMap;
use std::fmt::Write;

use rayon::prelude::*;
use tantivy::schema::{Field, OwnedValue};

use super::text::{self, RecordText};
use super::{Fields, RankFeatures};
use crate::record::{FileVersion, Kind, Record, path};
use crate::search::Result;
use crate::store::Snapshot;
use crate::util::words::{self, Run, push_terms};

/// Separates the two words of a translation pair in the `gloss` field.
pub const GLOSS_MARK: char = '=';

/// A longer text is indexed in passages of about this size, so that one relevant paragraph is not
/// drowned.
const PASSAGE_BYTES: usize = 2500;

/// A longer name is a sentence.
const MAX_NAME_BYTES: usize = 64;

/// One document of the index, as the values of its fields.
pub type Document = BTreeMap<Field, OwnedValue>;

/// Calls `add` with the documents of each slice of a file, from several threads.
pub fn for_each(
    snapshot: &dyn Snapshot,
    (version, summary_stamp): (FileVersion, i64),
    fields: Fields,
    add: impl Fn(Vec<Document>) -> Result<()> + Sync,
) -> Result<()> {
    let Some(file) = snapshot.file(version)? else { return Ok(()) };
    let source = snapshot.source(version)?;
    let of_file = RankFeatures::of_file(&file, source.len());
    text::slices(&file).into_par_iter().try_for_each(|slice| {
        let mut documents = Vec::with_capacity(slice.len());
        text::each_text(snapshot, &file, &source, slice, |text| {
            let features = of_file.for_record(text.ordinal, text.record).pack();
            documents.extend(texts_of(&text, fields).map(|mut document| {
                document.insert(fields.version, version.0.into());
                document.insert(fields.summary_stamp, summary_stamp.into());
                document.insert(fields.features, features.into());
                document
            }));
            Ok(())
        })?;
        add(documents)
    })
}

/// The text fields of a record's documents, of which there is one for each passage.
fn texts_of(text: &RecordText<'_>, fields: Fields) -> impl Iterator<Item = Document> {
    let passages = if text.is_repeat { Vec::new() } else { passages(text) };
    passages.into_iter().enumerate().map(move |(index, body)| {
        let once = |make: &dyn Fn() -> String| if index == 0 { make() } else { String::new() };
        let texts = [
            (fields.name, terms(&text.name)),
            (fields.name_pairs, pairs(&text.name)),
            (fields.context, terms(&text.context)),
            (fields.about, once(&|| terms(&text.about))),
            (fields.summary, once(&|| terms(&text.summary))),
            (fields.body, body),
            (fields.whole_name, once(&|| whole_names(text.record, text.ordinal == 0))),
            (fields.gloss, once(&|| gloss(text.record))),
        ];
        let mut document = Document::new();
        let texts = texts.into_iter().filter(|(_, text)| !text.is_empty());
        document.extend(texts.map(|(field, text)| (field, text.into())));
        document
    })
}

fn terms(texts: &[impl AsRef<str>]) -> String {
    let mut terms = String::new();
    texts.iter().for_each(|text| push_terms(text.as_ref(), &mut terms));
    terms
}

/// Joins neighbouring words, so that `drawbridge` finds `DrawBridgeWinch`. A name of two words is a
/// term already.
fn pairs(names: &[&str]) -> String {
    let mut terms = String::new();
    for name in names.iter().filter(|name| name.is_ascii() && name.len() <= MAX_NAME_BYTES) {
        let parts: Vec<&str> = name.split([' ', '-', '.']).flat_map(words::written_parts).collect();
        for pair in parts.windows(2).filter(|_| parts.len() > 2 || name.contains([' ', '-', '.'])) {
            if !pair.iter().any(|part| part.starts_with(char::is_numeric)) {
                let mut joined = pair.concat();
                joined.make_ascii_lowercase();
                push_terms(&joined, &mut terms);
            }
        }
    }
    terms
}

/// The terms of a record's body. There is always at least one passage.
fn passages(text: &RecordText<'_>) -> Vec<String> {
    let (mut passages, mut passage, mut bytes) = (Vec::new(), String::new(), 0);
    for line in text.body_lines() {
        if bytes > PASSAGE_BYTES {
            passages.push(std::mem::take(&mut passage));
            bytes = 0;
        }
        bytes += line.trim_ascii().len();
        push_terms(line, &mut passage);
    }
    passages.push(passage);
    passages
}

fn whole_names(record: &Record, is_file: bool) -> String {
    let whole = words::fold(&record.name);
    let other = if is_file { Some(path::stem(&record.path)) } else { record.title.as_deref() };
    other.map_or(whole.clone(), |other| format!("{whole} {}", words::fold(other)))
}

/// Extracts translation pairs. A short Chinese description of an English name is in effect a
/// dictionary entry, such as `伤害` above `Damage`.
fn gloss(record: &Record) -> String {
    let mut pairs = String::new();
    if record.summary.is_ascii()
        || record.summary.chars().count() > 20
        || !record.name.is_ascii()
        || matches!(record.kind, Kind::Section | Kind::Row)
    {
        return pairs;
    }
    let english: Vec<String> =
        words::parts(&record.name).iter().map(|part| words::stem(part)).collect();
    for run in words::runs(&record.summary).filter(|_| english.len() <= 4) {
        let Run::Unspaced(run) = run else { continue };
        for (native, english) in words::pairs(run)
            .flat_map(|native| english.iter().map(move |english| (native, english)))
        {
            write!(pairs, "{native}{GLOSS_MARK}{english} {english}{GLOSS_MARK}{native} ")
                .expect("a string takes any text");
        }
    }
    pairs
}
