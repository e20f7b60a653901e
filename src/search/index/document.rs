//! Turns the records of one file into documents for the search index.

use std::fmt::Write;
use std::ops::Range;

use rayon::prelude::*;
use tantivy::schema::Field;
use tantivy::schema::document::{ReferenceValue, ReferenceValueLeaf, Value as IndexValue};

use super::{Fields, Traits};
use crate::record::{FileEntry, FileVersion, Kind, Record, Value, path};
use crate::search::Result;
use crate::store::{PAGE_RECORDS, Snapshot};
use crate::words::{self, Run, push_terms};

/// Stands between the two words of a gloss.
pub const GLOSS_MARK: char = '=';

/// A longer text is indexed in passages of about this size, so that one relevant paragraph is not drowned.
const PASSAGE_BYTES: usize = 2500;
/// A longer line is data, not words.
const LONGEST_LINE_BYTES: usize = 8000;

const PAGES_AT_ONCE: u32 = 64;

pub struct Document {
    texts: [(Field, String); 6],
    numbers: [(Field, Leaf<'static>); 2],
}

#[derive(Clone, Copy, Debug)]
pub enum Leaf<'a> {
    Text(&'a str),
    Signed(i64),
    Unsigned(u64),
}

pub fn for_each(
    snapshot: &dyn Snapshot,
    version: FileVersion,
    fields: Fields,
    add: impl Fn(Document) -> Result<()> + Sync,
) -> Result<()> {
    let Some(file) = snapshot.file(version)?.filter(|file| file.format != FileEntry::SIDECAR) else { return Ok(()) };
    let source = snapshot.source(version)?;
    let holds_values = file.kinds.iter().any(|(kind, _)| matches!(kind, Kind::Table | Kind::Entry) || kind.is_placed());
    let maker = Maker {
        fields,
        version,
        traits: Traits::of_file(&file, source.len()),
        file_terms: words::terms(path::stem(&file.path)),
        source: &source,
    };
    // Nested spans have to be seen together. Rows have none, and a large table is read a piece at a time.
    let pages = file.record_count().div_ceil(PAGE_RECORDS);
    let step = if holds_values { PAGES_AT_ONCE } else { pages };
    (0..pages).into_par_iter().step_by(step as usize).try_for_each(|page| {
        let mut records = snapshot.records(version, page..page + step)?.decode_all()?;
        // The text of a data file is in its entries and rows already.
        records
            .iter_mut()
            .filter(|record| holds_values && record.parent_ordinal.is_none())
            .for_each(|record| record.span = None);
        let numbered = records.iter().zip(own_texts(&records)).zip(page * PAGE_RECORDS..);
        numbered
            .flat_map(|((record, own_text), ordinal)| maker.documents(ordinal, record, &own_text))
            .try_for_each(&add)
    })
}

/// What the documents of one file have in common.
struct Maker<'a> {
    fields: Fields,
    version: FileVersion,
    traits: Traits,
    file_terms: String,
    source: &'a str,
}

impl Maker<'_> {
    fn documents(&self, ordinal: u32, record: &Record, own_text: &[Range<usize>]) -> Vec<Document> {
        let (name, context) = match record.kind {
            _ if ordinal == 0 => (
                words::terms(path::stem(&record.path)),
                words::terms(&[path::folder(&record.path), path::extension(&record.path)].join(" ")),
            ),
            Kind::Namespace => Default::default(),
            _ => {
                let above = record.parent.as_ref().and_then(|parent| parent.as_str().get(record.path.len()..));
                let around = if record.fields.get("language").is_some() { record.fields.text("owner") } else { above };
                let title = record.title.as_deref().filter(|_| record.kind != Kind::Section).unwrap_or_default();
                (
                    words::terms(&[&record.name, title].join(" ")),
                    words::terms(around.unwrap_or_default()) + &self.file_terms,
                )
            }
        };
        let (fields, traits) = (self.fields, self.traits.for_record(ordinal, record).pack());
        let document = |(index, body): (usize, String)| {
            let once = |make: &dyn Fn() -> String| if index == 0 { make() } else { String::new() };
            let texts = [
                (fields.name, name.clone()),
                (fields.context, context.clone()),
                (fields.about, once(&|| about(record))),
                (fields.body, body),
                (fields.whole_name, once(&|| whole_names(record, ordinal == 0))),
                (fields.gloss, once(&|| gloss(record))),
            ];
            Document {
                texts,
                numbers: [(fields.version, Leaf::Signed(self.version.0)), (fields.traits, Leaf::Unsigned(traits))],
            }
        };
        passages(record, own_text, self.source).into_iter().enumerate().map(document).collect()
    }
}

fn about(record: &Record) -> String {
    let mut terms = String::new();
    match record.kind {
        Kind::Namespace | Kind::Row | Kind::Section => {}
        Kind::Table | Kind::Column | Kind::Entry => push_terms(&record.summary, &mut terms),
        _ => ["doc", "signature"]
            .into_iter()
            .filter_map(|field| record.fields.text(field))
            .for_each(|text| push_terms(text, &mut terms)),
    }
    terms
}

fn whole_names(record: &Record, is_file: bool) -> String {
    let whole = words::fold(&record.name);
    let other = if is_file { Some(path::stem(&record.path)) } else { record.title.as_deref() };
    other.map_or(whole.clone(), |other| format!("{whole} {}", words::fold(other)))
}

/// A short Chinese description of an English name is a dictionary entry: `伤害` above `Damage`.
fn gloss(record: &Record) -> String {
    let mut pairs = String::new();
    if record.summary.is_ascii()
        || record.summary.chars().count() > 20
        || !record.name.is_ascii()
        || matches!(record.kind, Kind::Section | Kind::Row)
    {
        return pairs;
    }
    let english: Vec<String> = words::parts(&record.name).iter().map(|part| words::stem(part)).collect();
    for run in words::runs(&record.summary).filter(|_| english.len() <= 4) {
        let Run::Unspaced(run) = run else { continue };
        for (native, english) in
            words::pairs(run).flat_map(|native| english.iter().map(move |english| (native, english)))
        {
            write!(pairs, "{native}{GLOSS_MARK}{english} {english}{GLOSS_MARK}{native} ")
                .expect("a string takes any text");
        }
    }
    pairs
}

/// For each record, the stretches of text that lie in it and in no record inside it.
fn own_texts(records: &[Record]) -> Vec<Vec<Range<usize>>> {
    let covering = records.iter().enumerate().filter(|(_, record)| record.kind != Kind::Namespace);
    let mut spans: Vec<(Range<usize>, usize)> = covering
        .filter_map(|(index, record)| record.span.as_ref().map(|span| (span.start as usize..span.end as usize, index)))
        .collect();
    spans.sort_by_key(|(span, index)| (span.start, std::cmp::Reverse(span.end), *index));
    let mut own = vec![Vec::new(); records.len()];
    let (mut open, mut at): (Vec<(usize, usize)>, usize) = (Vec::new(), 0);
    for (span, index) in spans.into_iter().chain([(usize::MAX..usize::MAX, 0)]) {
        while let Some(&(end, holder)) = open.last() {
            let until = end.min(span.start);
            if at < until {
                own[holder].push(at..until);
                at = until;
            }
            if end > span.start {
                break;
            }
            open.pop();
        }
        at = at.max(span.start);
        open.push((span.end, index));
    }
    own
}

/// The terms of a record's own text, or else of its values. There is always at least one passage.
fn passages(record: &Record, own_text: &[Range<usize>], source: &str) -> Vec<String> {
    let mut passages = vec![String::new()];
    let mut bytes = 0;
    let mut add = |text: &str| {
        for line in text.lines() {
            if bytes > PASSAGE_BYTES {
                passages.push(String::new());
                bytes = 0;
            }
            let is_prose = || line.bytes().filter(|byte| *byte == b' ' || !byte.is_ascii()).count() * 20 > line.len();
            let line = if line.len() <= LONGEST_LINE_BYTES || is_prose() {
                line
            } else {
                &line[..line.floor_char_boundary(200)]
            };
            bytes += line.trim_ascii().len();
            passages.last_mut().into_iter().for_each(|passage| push_terms(line, passage));
        }
    };
    own_text.iter().for_each(|span| add(source.get(span.clone()).unwrap_or_default()));
    if record.span.is_none() && record.kind != Kind::File {
        for (name, value) in record.fields.iter().filter(|(name, _)| match record.kind {
            Kind::Row => true,
            kind if kind.is_placed() => ["type", "tags", "properties"].contains(name),
            _ => !["layout", "rows", "form"].contains(name),
        }) {
            // The names in a row are its columns', which are records of their own.
            add(if record.kind == Kind::Entry { name } else { "" });
            each_text(value, &mut add);
        }
    }
    passages
}

fn each_text(value: &Value, add: &mut impl FnMut(&str)) {
    match value {
        Value::Text(text) => add(text),
        // Small numbers are amounts, which nobody searches for.
        Value::Int(number) if number.unsigned_abs() >= 100 => add(&number.to_string()),
        Value::Written(written) => each_text(&written.1, add),
        Value::List(items) => items.iter().for_each(|item| each_text(item, add)),
        Value::Map(fields) => fields.iter().for_each(|(_, inner)| each_text(inner, add)),
        _ => {}
    }
}

impl tantivy::Document for Document {
    type Value<'a> = Leaf<'a>;
    type FieldsValuesIter<'a> = Box<dyn Iterator<Item = (Field, Leaf<'a>)> + 'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        let texts =
            self.texts.iter().filter(|(_, text)| !text.is_empty()).map(|(field, text)| (*field, Leaf::Text(text)));
        Box::new(texts.chain(self.numbers))
    }
}

impl<'a> IndexValue<'a> for Leaf<'a> {
    type ArrayIter = std::iter::Empty<Self>;
    type ObjectIter = std::iter::Empty<(&'a str, Self)>;

    fn as_value(&self) -> ReferenceValue<'a, Self> {
        ReferenceValue::Leaf(match *self {
            Leaf::Text(text) => ReferenceValueLeaf::Str(text),
            Leaf::Signed(number) => ReferenceValueLeaf::I64(number),
            Leaf::Unsigned(number) => ReferenceValueLeaf::U64(number),
        })
    }
}
