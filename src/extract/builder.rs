//! Collects what an extractor finds, and gives each record its id and its keys.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use arcstr::ArcStr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use crate::record::Code;
use crate::record::code::BAD_ENCODING;
use crate::record::{
    Address, Extraction, Fields, Format, Key, Kind, LinkKind, Mention, Ordinal, Record, RecordId,
    Target, path,
};
use crate::util::decode::Decoded;

/// The ordinal of the file's own record, which always comes first.
pub const FILE: Ordinal = 0;

/// The extraction of one file while it is being built.
#[derive(Default)]
pub struct Builder {
    path: String,
    extraction: Extraction,
    /// How often each id has been used. The key is the id's hash, which in a large level takes far
    /// less memory than the id.
    repeats: FxHashMap<u64, u32>,
    /// Where each mention is in the extraction, so that a repeated mention only adds a line.
    mention_places: FxHashMap<(Ordinal, LinkKind, Target), usize>,
    field_names: FxHashSet<ArcStr>,
}

impl Builder {
    /// Starts an extraction with the record of the file itself.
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
            ..Builder::default()
        }
    }

    /// The file's path in the project.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The file's own record.
    pub fn file(&mut self) -> &mut Record {
        self.record(FILE)
    }

    /// A record that has been added.
    pub fn record(&mut self, ordinal: Ordinal) -> &mut Record {
        &mut self.extraction.records[ordinal as usize]
    }

    /// Makes room for more records at once. A list that grows is copied, and so is briefly in
    /// memory twice.
    pub fn reserve(&mut self, records: usize) {
        self.extraction.records.reserve(records);
        self.extraction.keys.reserve(records);
        self.extraction.mentions.reserve(records);
        self.repeats.reserve(records);
    }

    /// The ordinal that the next record will get.
    pub fn next_ordinal(&self) -> Ordinal {
        self.extraction.records.len() as Ordinal
    }

    /// The first record of this kind and name.
    pub fn find(&self, kind: Kind, name: &str) -> Option<Ordinal> {
        self.extraction
            .records
            .iter()
            .position(|record| record.kind == kind && record.name == name)
            .map(|at| at as Ordinal)
    }

    /// Adds a record under `parent`, with its name as a key.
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
        let ordinal = self.next_ordinal();
        self.extraction.records.push(blank_record(id.repeated(repeat), kind, name, &self.path));
        self.set_parent(ordinal, parent);
        self.add_key(Key::name(name), ordinal);
        ordinal
    }

    /// Puts a record under another parent. Its id stays the same.
    pub fn set_parent(&mut self, ordinal: Ordinal, parent: Ordinal) {
        let parent_id = self.record(parent).id.clone();
        let record = self.record(ordinal);
        record.parent = Some(parent_id);
        record.parent_ordinal = Some(parent);
    }

    /// Sets the record's span, and its lines to those of the span.
    pub fn cover(&mut self, ordinal: Ordinal, span: Range<usize>, lines: &Lines) -> &mut Record {
        let record = self.record(ordinal);
        record.line = Some(lines.at(span.start));
        record.end_line = Some(lines.at(span.end.saturating_sub(1).max(span.start)));
        record.span = Some(span.start as u32..span.end as u32);
        record
    }

    /// Gives a record text that is not in the file's bytes as such, like that of a PDF's page.
    pub fn give_text(&mut self, ordinal: Ordinal, text: &str) {
        let start = self.extraction.source.len() as u32;
        self.extraction.source.extend([text, "\n\n"]);
        self.record(ordinal).span = Some(start..start + text.len() as u32);
    }

    /// Drops all line numbers. This is for text that an extractor laid out, whose lines no editor
    /// would show.
    pub fn forget_lines(&mut self) {
        for record in &mut self.extraction.records {
            record.line = None;
            record.end_line = None;
        }
        self.extraction.mentions.iter_mut().for_each(|mention| mention.lines.clear());
    }

    /// Gives a record its fields. Their names are interned, because a level can repeat a few names
    /// a million times.
    pub fn set_fields(&mut self, ordinal: Ordinal, mut fields: Fields) {
        fields.share_names(&mut self.field_names);
        self.record(ordinal).fields = fields;
    }

    /// Drops all keys so far. This is for a file that nobody looks up by its name.
    pub fn forget_keys(&mut self) {
        self.extraction.keys.clear();
    }

    /// As [`Builder::mention`], but faster. The caller must know that the mention is not a repeat.
    pub fn mention_once(&mut self, from: Ordinal, kind: LinkKind, target: Target, line: u32) {
        self.extraction.mentions.push(Mention { from, kind, target, lines: vec![line] });
    }

    /// Lets mentions find a record by `key`.
    pub fn add_key(&mut self, key: Key, ordinal: Ordinal) {
        self.extraction.keys.push((key, ordinal));
    }

    /// Notes that the record `from` refers to `target`. A repeat only adds its line to the first
    /// mention.
    pub fn mention(
        &mut self,
        from: Ordinal,
        kind: LinkKind,
        target: Target,
        line: impl Into<Option<u32>>,
    ) {
        let mentions = &mut self.extraction.mentions;
        let place =
            *self.mention_places.entry((from, kind, target)).or_insert_with_key(|(.., target)| {
                mentions.push(Mention { from, kind, target: target.clone(), lines: Vec::new() });
                mentions.len() - 1
            });
        let lines = &mut mentions[place].lines;
        lines.extend(line.into().filter(|line| lines.last() != Some(line)));
    }

    /// Mentions a file, or a record in one, by its address. `via` is the property that holds
    /// it.
    pub fn link(
        &mut self,
        from: Ordinal,
        kind: LinkKind,
        to: impl Into<Address>,
        via: &str,
        line: impl Into<Option<u32>>,
    ) {
        self.mention(from, kind, Target::place(to, via), line);
    }

    /// Whether one of the latest mentions gives an address in the property `via` of the record
    /// `from`.
    pub fn has_address_in(&self, from: Ordinal, via: &str) -> bool {
        let own =
            self.extraction.mentions.iter().rev().take(100).filter(|mention| mention.from == from);
        own.filter(|mention| mention.target.address().is_some())
            .any(|mention| mention.target.via() == Some(via))
    }

    /// Notes a problem in the file.
    pub fn problem(&mut self, code: Code, line: impl Into<Option<u32>>, message: String) {
        self.extraction.problems.push(code.problem(&self.path, line.into(), message));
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
            self.problem(BAD_ENCODING, None, message);
        }
    }

    /// Notes the hash of all cells of a table's file.
    pub fn set_cells(&mut self, hash: i64) {
        self.extraction.cells = Some(hash);
    }

    /// Ends the extraction. `source` is the file's whole text, or is empty if that is not kept.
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
