//! Turns the records of one file into documents for the search index.

use std::fmt::Write;
use std::ops::Range;

use tantivy::schema::Field;
use tantivy::schema::document::{ReferenceValue, ReferenceValueLeaf, Value as IndexValue};

use super::{Fields, Traits};
use crate::record::{FileVersion, Kind, Record, Value, path};
use crate::search::Result;
use crate::store::Snapshot;
use crate::words::{self, Run, push_terms};

/// Stands between the two words of a gloss.
pub const GLOSS_MARK: char = '=';

/// A longer text is indexed in passages of about this size, so that one relevant paragraph is not drowned.
const PASSAGE_BYTES: usize = 2500;
/// A longer line is data, not words.
const LONGEST_LINE_BYTES: usize = 8000;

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
    add: impl Fn(Document) -> Result<()>,
) -> Result<()> {
    let Some(file) = snapshot.file(version)? else { return Ok(()) };
    let records = snapshot.records(version, 0..u32::MAX)?.decode_all()?;
    let source = snapshot.source(version)?;
    let file_traits = Traits::of_file(&file, source.len());
    let file_terms = words::terms(path::stem(&file.path));
    for (ordinal, (record, own_text)) in records.iter().zip(own_texts(&records)).enumerate() {
        let is_findable = record.kind != Kind::Namespace;
        let name = words::terms(if ordinal == 0 {
            path::stem(&file.path)
        } else if is_findable {
            &record.name
        } else {
            ""
        });
        let context = match ordinal {
            0 => words::terms(&format!("{} {}", path::folder(&file.path), path::extension(&file.path))),
            _ if is_findable => {
                words::terms(record.fields.text("owner").or(record.at.as_deref()).unwrap_or_default()) + &file_terms
            }
            _ => String::new(),
        };
        let about = if is_findable { about(record) } else { String::new() };
        let traits = file_traits.for_record(ordinal as u32, record).pack();
        for (index, body) in passages(record, &own_text, &source).into_iter().enumerate() {
            let once = |text: String| if index == 0 { text } else { String::new() };
            let texts = [
                (fields.name, name.clone()),
                (fields.context, context.clone()),
                (fields.about, once(about.clone())),
                (fields.body, body),
                (fields.whole_name, once(whole_names(record, ordinal == 0))),
                (fields.gloss, once(gloss(record))),
            ];
            add(Document {
                texts,
                numbers: [(fields.version, Leaf::Signed(version.0)), (fields.traits, Leaf::Unsigned(traits))],
            })?;
        }
    }
    Ok(())
}

fn about(record: &Record) -> String {
    let mut terms = String::new();
    for text in ["doc", "signature"].into_iter().filter_map(|field| record.fields.text(field)) {
        push_terms(text, &mut terms);
    }
    terms
}

fn whole_names(record: &Record, is_file: bool) -> String {
    let whole = words::fold(&record.name);
    if is_file { format!("{whole} {}", words::fold(path::stem(&record.path))) } else { whole }
}

/// A short Chinese description of an English name is a dictionary entry: `伤害` above `Damage`.
fn gloss(record: &Record) -> String {
    let mut pairs = String::new();
    if record.summary.is_ascii()
        || record.summary.chars().count() > 20
        || !record.name.is_ascii()
        || record.kind == Kind::Section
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
        record.fields.iter().for_each(|(_, value)| each_text(value, &mut add));
    }
    passages
}

fn each_text(value: &Value, add: &mut impl FnMut(&str)) {
    match value {
        Value::Text(text) => add(text),
        Value::Int(number) => add(&number.to_string()),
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
