//! The texts that a record is found by. Terms and vectors are both made from these.

use std::borrow::Cow;
use std::ops::Range;

use crate::record::{Fields, FileEntry, Format, Kind, Ordinal, Record, Value, path};
use crate::search::Result;
use crate::store::{PAGE_RECORDS, Snapshot};
use crate::util::words;

/// A longer line is data, not words.
const MAX_LINE_BYTES: usize = 8000;
const RECORDS_PER_SLICE: Ordinal = 64 * PAGE_RECORDS;

/// The searchable texts of one record.
pub struct RecordText<'a> {
    pub ordinal: Ordinal,
    pub record: &'a Record,
    /// The record is a part of a table in a document. It has no texts, since its section has them.
    pub is_repeat: bool,
    /// The record's name and title.
    pub name: [&'a str; 2],
    /// The names around the record: its owner and file, or a file's folders and extension.
    pub context: [&'a str; 2],
    /// The record's comment and signature.
    pub about: [&'a str; 2],
    /// The summary, keywords and other texts that a model wrote.
    pub summary: Vec<Cow<'a, str>>,
    /// The record's own text without that of the records inside it, or else its values.
    body: Vec<Cow<'a, str>>,
}

/// Splits a file's records into the ranges that are read together. Records with nested spans have
/// to be read at once. Rows have no spans, so a large table is read a piece at a time.
pub fn slices(file: &FileEntry) -> Vec<Range<Ordinal>> {
    let count = if file.format == Format::Sidecar { 0 } else { file.record_count() };
    let step = if holds_values(file) { RECORDS_PER_SLICE } else { count.max(1) };
    (0..count).step_by(step as usize).map(|first| first..count.min(first + step)).collect()
}

/// Visits the records of one of a file's [`slices`] in order.
pub fn each_text(
    snapshot: &dyn Snapshot,
    file: &FileEntry,
    source: &str,
    slice: Range<Ordinal>,
    mut visit: impl FnMut(RecordText<'_>) -> Result<()>,
) -> Result<()> {
    let pages = slice.start / PAGE_RECORDS..slice.end.div_ceil(PAGE_RECORDS);
    let mut records = snapshot.records(file.version, pages)?.decode_all()?;
    if holds_values(file) {
        // The text of a data file is in its entries and rows already.
        records
            .iter_mut()
            .filter(|record| record.parent_ordinal.is_none())
            .for_each(|record| record.span = None);
    }
    let mut numbered = records.iter().zip(own_texts(&records)).zip(slice);
    numbered.try_for_each(|((record, own_text), ordinal)| {
        let is_repeat = file.format.is_document() && ordinal > 0 && record.kind != Kind::Section;
        visit(if is_repeat {
            RecordText::repeat(ordinal, record)
        } else {
            RecordText::of(ordinal, record, &own_text, source)
        })
    })
}

/// Whether a file's content is in the values of its records, as that of a table or a level is.
pub fn holds_values(file: &FileEntry) -> bool {
    let is_value = |kind: Kind| matches!(kind, Kind::Table | Kind::Entry) || kind.is_placed();
    !file.format.is_document() && file.kinds.iter().any(|(kind, _)| is_value(*kind))
}

impl<'a> RecordText<'a> {
    fn of(
        ordinal: Ordinal,
        record: &'a Record,
        own_text: &[Range<usize>],
        source: &'a str,
    ) -> RecordText<'a> {
        let file = record.path.as_str();
        let (name, context) = match record.kind {
            _ if ordinal == 0 => {
                ([path::stem(file), ""], [path::folder(file), path::extension(file)])
            }
            Kind::Namespace => Default::default(),
            _ => {
                let above =
                    record.parent.as_ref().and_then(|parent| parent.as_str().get(file.len()..));
                let around = if record.is_code() { record.fields.text("owner") } else { above };
                let title = record
                    .title
                    .as_deref()
                    .filter(|_| record.kind != Kind::Section)
                    .unwrap_or_default();
                ([record.name.as_str(), title], [around.unwrap_or_default(), path::stem(file)])
            }
        };
        let about = match record.kind {
            Kind::Namespace | Kind::Row | Kind::Section => Default::default(),
            Kind::Table | Kind::Column | Kind::Entry => [record.summary.as_str(), ""],
            _ => ["doc", "signature"].map(|field| record.fields.text(field).unwrap_or_default()),
        };
        let mut summary = Vec::new();
        if let Some(written) = &record.model_summary {
            summary.push(written.text.as_str().into());
            written.fields.iter().for_each(|(_, value)| push_texts(value, &mut summary));
        }
        let mut body: Vec<_> =
            own_text.iter().filter_map(|span| source.get(span.clone())).map(Cow::from).collect();
        if record.span.is_none() && record.kind != Kind::File {
            push_values(record, &mut body);
        }
        RecordText { ordinal, record, is_repeat: false, name, context, about, summary, body }
    }

    fn repeat(ordinal: Ordinal, record: &'a Record) -> RecordText<'a> {
        let (name, context, about, summary, body) = Default::default();
        RecordText { ordinal, record, is_repeat: true, name, context, about, summary, body }
    }

    /// Returns the lines of the body. A very long line that is not prose is cut to its beginning.
    pub fn body_lines(&self) -> impl Iterator<Item = &str> {
        self.body.iter().flat_map(|text| text.lines()).map(|line| {
            let is_prose = || {
                line.bytes().filter(|byte| *byte == b' ' || !byte.is_ascii()).count() * 20
                    > line.len()
            };
            if line.len() <= MAX_LINE_BYTES || is_prose() {
                line
            } else {
                &line[..line.floor_char_boundary(200)]
            }
        })
    }
}

fn push_values<'a>(record: &'a Record, texts: &mut Vec<Cow<'a, str>>) {
    for (name, value) in record.fields.iter().filter(|(name, _)| match record.kind {
        Kind::Row => true,
        kind if kind.is_placed() => ["type", "tags", "properties"].contains(name),
        _ => !["layout", "rows", "form"].contains(name),
    }) {
        // A row's field names are its column names, and the columns are records of their own.
        texts.extend((record.kind == Kind::Entry).then_some(name.into()));
        push_texts(value, texts);
        // A data asset is like a row whose columns have no records, so its property names are
        // indexed, and so are a script's. Those of other objects come from the engine.
        if let Value::Map(properties) = value
            && (record.kind == Kind::Asset && !is_media(record) || record.fields.has("script"))
        {
            push_names(properties, texts);
        }
    }
}

/// Whether a record is a picture, sound or mesh, and not data that a designer fills in.
pub fn is_media(record: &Record) -> bool {
    const MEDIA: [&str; 12] = [
        "anim", "audio", "font", "image", "material", "mesh", "particle", "shader", "skelet",
        "sound", "sprite", "texture",
    ];
    let names_media = |name: &str| {
        words::parts(name).iter().any(|part| MEDIA.iter().any(|media| part.starts_with(media)))
    };
    let is_scripted = || record.fields.has("script");
    record.kind == Kind::Asset
        && (!record.fields.has("properties")
            || !is_scripted() && record.fields.text("type").is_some_and(names_media))
}

fn push_names<'a>(fields: &'a Fields, texts: &mut Vec<Cow<'a, str>>) {
    for (name, value) in fields.iter() {
        texts.push(name.into());
        // The items of a list all have the same names.
        let inner = if let Value::List(items) = value { items.first() } else { Some(value) };
        if let Some(Value::Map(inner)) = inner {
            push_names(inner, texts);
        }
    }
}

fn push_texts<'a>(value: &'a Value, texts: &mut Vec<Cow<'a, str>>) {
    match value {
        Value::Text(text) => texts.push(text.into()),
        // Small numbers are amounts, which nobody searches for.
        Value::Int(number) if number.unsigned_abs() >= 100 => texts.push(number.to_string().into()),
        Value::Written(written) => push_texts(&written.1, texts),
        Value::List(items) => items.iter().for_each(|item| push_texts(item, texts)),
        Value::Map(fields) => fields.iter().for_each(|(_, inner)| push_texts(inner, texts)),
        _ => {}
    }
}

/// For each record, the stretches of text that lie in it and in no record inside it.
fn own_texts(records: &[Record]) -> Vec<Vec<Range<usize>>> {
    let covering = records.iter().enumerate().filter(|(_, record)| record.kind != Kind::Namespace);
    let mut spans: Vec<(Range<usize>, usize)> = covering
        .filter_map(|(index, record)| {
            record.span.as_ref().map(|span| (span.start as usize..span.end as usize, index))
        })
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
