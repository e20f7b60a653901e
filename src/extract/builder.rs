//! Collects what an extractor finds, and gives each record its id and its keys.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use crate::record::{
    Extraction, Fields, Format, Key, Kind, LinkKind, Mention, Ordinal, Problem, Record, RecordId,
    Severity, Target, path,
};
use crate::util::decode::Decoded;

/// The file's own record.
pub const FILE: Ordinal = 0;

pub struct Builder {
    path: String,
    extraction: Extraction,
    /// By the hash of an id, which in a large level takes far less room than the id.
    repeats: FxHashMap<u64, u32>,
    mention_places: FxHashMap<(Ordinal, LinkKind, Target), usize>,
    field_names: FxHashSet<Arc<str>>,
}

impl Builder {
    pub fn new(file_path: &str, kind: Kind) -> Builder {
        let name = path::file_name(file_path);
        let mut record = blank_record(RecordId::of_path(file_path), kind, name, file_path);
        record.parent = match path::folder(file_path) {
            _ if file_path == path::ROOT => None,
            "" => Some(RecordId::of_path(path::ROOT)),
            folder => Some(RecordId::of_path(folder)),
        };
        let keys = vec![(Key::name(name), FILE), (Key::file(file_path), FILE)];
        Builder {
            path: file_path.to_owned(),
            extraction: Extraction { records: vec![record], keys, ..Extraction::default() },
            repeats: FxHashMap::default(),
            mention_places: FxHashMap::default(),
            field_names: FxHashSet::default(),
        }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn file(&mut self) -> &mut Record {
        self.record(FILE)
    }

    pub fn record(&mut self, ordinal: Ordinal) -> &mut Record {
        &mut self.extraction.records[ordinal as usize]
    }

    /// A list that grows is copied, and for a moment held twice.
    pub fn expect(&mut self, records: usize) {
        self.extraction.records.reserve(records);
        self.extraction.keys.reserve(records);
        self.extraction.mentions.reserve(records);
        self.repeats.reserve(records);
    }

    pub fn next_ordinal(&self) -> Ordinal {
        self.extraction.records.len() as Ordinal
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<Ordinal> {
        self.extraction
            .records
            .iter()
            .position(|record| record.kind == kind && record.name == name)
            .map(|at| at as Ordinal)
    }

    pub fn add(&mut self, parent: Ordinal, kind: Kind, name: &str) -> Ordinal {
        self.add_qualified(parent, &[], kind, name)
    }

    /// Adds a record whose id has further names between its parent's and its own.
    pub fn add_qualified(
        &mut self,
        parent: Ordinal,
        qualifiers: &[String],
        kind: Kind,
        name: &str,
    ) -> Ordinal {
        let parent_id = &self.extraction.records[parent as usize].id;
        let qualified = qualifiers.iter().fold(None, |id: Option<RecordId>, qualifier| {
            Some(id.as_ref().unwrap_or(parent_id).child(&self.path, qualifier, false))
        });
        let id =
            qualified.as_ref().unwrap_or(parent_id).child(&self.path, name, kind == Kind::Function);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(id.as_str());
        let repeat = *self.repeats.entry(hash).and_modify(|count| *count += 1).or_insert(1);
        let ordinal = self.extraction.records.len() as Ordinal;
        self.extraction.records.push(blank_record(id.repeated(repeat), kind, name, &self.path));
        self.set_parent(ordinal, parent);
        self.answer(Key::name(name), ordinal);
        ordinal
    }

    pub fn set_parent(&mut self, ordinal: Ordinal, parent: Ordinal) {
        let parent_id = self.record(parent).id.clone();
        let record = self.record(ordinal);
        (record.parent, record.parent_ordinal) = (Some(parent_id), Some(parent));
    }

    /// Sets the record's span, and its lines to those of the span.
    pub fn cover(&mut self, ordinal: Ordinal, span: Range<usize>, lines: &Lines) -> &mut Record {
        let record = self.record(ordinal);
        record.line = Some(lines.at(span.start));
        record.end_line = Some(lines.at(span.end.saturating_sub(1).max(span.start)));
        record.span = Some(span.start as u32..span.end as u32);
        record
    }

    /// Gives a record text that the file does not hold as such, as a PDF's page has.
    pub fn give_text(&mut self, ordinal: Ordinal, text: &str) {
        let start = self.extraction.source.len() as u32;
        self.extraction.source.extend([text, "\n\n"]);
        self.record(ordinal).span = Some(start..start + text.len() as u32);
    }

    /// For a file whose text was laid out here, so that its line numbers would mean nothing to anyone.
    pub fn forget_lines(&mut self) {
        self.extraction
            .records
            .iter_mut()
            .for_each(|record| (record.line, record.end_line) = (None, None));
        self.extraction.mentions.iter_mut().for_each(|mention| mention.lines.clear());
    }

    /// Gives a record its fields. A level repeats a few names a million times, so they are held once.
    pub fn set_fields(&mut self, ordinal: Ordinal, mut fields: Fields) {
        fields.share_names(&mut self.field_names);
        self.record(ordinal).fields = fields;
    }

    /// For a file that nobody looks for by its name.
    pub fn forget_keys(&mut self) {
        self.extraction.keys.clear();
    }

    /// As [`Builder::mention`], where the caller knows that the record has not said so before.
    pub fn mention_once(
        &mut self,
        from: Ordinal,
        kind: LinkKind,
        target: Target,
        line: Option<u32>,
    ) {
        self.extraction.mentions.push(Mention {
            from,
            kind,
            target,
            lines: line.into_iter().collect(),
        });
    }

    pub fn answer(&mut self, key: Key, ordinal: Ordinal) {
        self.extraction.keys.push((key, ordinal));
    }

    pub fn mention(&mut self, from: Ordinal, kind: LinkKind, target: Target, line: Option<u32>) {
        let mentions = &mut self.extraction.mentions;
        let place =
            *self.mention_places.entry((from, kind, target)).or_insert_with_key(|(.., target)| {
                mentions.push(Mention { from, kind, target: target.clone(), lines: Vec::new() });
                mentions.len() - 1
            });
        let lines = &mut mentions[place].lines;
        lines.extend(line.filter(|line| lines.last() != Some(line)));
    }

    /// Whether the record under way has just pointed somewhere by this property.
    pub fn has_pointed(&self, from: Ordinal, via: &str) -> bool {
        let own =
            self.extraction.mentions.iter().rev().take(100).filter(|mention| mention.from == from);
        own.filter(|mention| mention.target.address().is_some())
            .any(|mention| mention.target.via() == Some(via))
    }

    pub fn problem(&mut self, severity: Severity, code: &str, line: Option<u32>, message: String) {
        self.extraction.problems.push(Problem {
            path: self.path.clone(),
            line,
            severity,
            code: code.into(),
            message,
        });
    }

    /// Records how the file's text was decoded, and notes any bytes that were not valid.
    pub fn set_encoding(&mut self, decoded: &Decoded) {
        let name = decoded.encoding.name();
        self.extraction.encoding = Some((name, decoded.source));
        if decoded.encoding != encoding_rs::UTF_8 {
            self.file().fields.push("encoding", name);
        }
        if decoded.is_lossy {
            let message = format!("some bytes are not valid {name} and were replaced");
            self.problem(Severity::Note, "bad-encoding", None, message);
        }
    }

    /// `source` is the file's whole text, where it has one.
    pub fn finish(mut self, format: Format, source: String) -> Extraction {
        if !source.is_empty() {
            self.file().span = Some(0..source.len() as u32);
            self.extraction.source = source;
        }
        Extraction { format, ..self.extraction }
    }
}

fn blank_record(id: RecordId, kind: Kind, name: &str, path: &str) -> Record {
    Record {
        id,
        kind,
        name: name.to_owned(),
        title: None,
        path: path.to_owned(),
        line: None,
        end_line: None,
        at: None,
        parent: None,
        parent_ordinal: None,
        summary: String::new(),
        model_summary: None,
        fields: Fields::default(),
        span: None,
        symbol: None,
    }
}
