//! How well each record, and each file as a whole, matches a question's terms: BM25F on both levels.

use rustc_hash::FxHashMap;

use super::Result;
use super::index::{Fields, Traits};
use super::postings::{Doc, Reader};
use super::question::Question;
use crate::record::FileVersion;

/// BM25's `k1`: how soon more of one term stops counting.
const SATURATION: f32 = 1.6;
/// BM25's `b` for files, and the size at which it makes no difference.
const FILE_LENGTH_EFFECT: f32 = 0.5;
const USUAL_FILE_BYTES: f32 = 8000.0;

/// How one field counts. The usual length is fixed, so that a record's score does not move when others change.
struct FieldRule {
    weight: f32,
    length_effect: f32,
    usual_length: f32,
}

pub struct Scores {
    pub records: Vec<Match>,
    pub files: Vec<FileMatch>,
}

pub struct Match {
    pub version: FileVersion,
    pub traits: Traits,
    pub score: f32,
    /// How much it says that the record's whole name is in the question.
    pub naming: f32,
    /// Its place in [`Scores::files`].
    pub file: usize,
    /// The weighted count of the term at hand.
    count: f32,
}

#[derive(Default)]
pub struct FileMatch {
    pub score: f32,
    /// The share of the question that the file's name and folders hold.
    pub path_score: f32,
    bytes: f32,
    count: f32,
    in_path: f32,
}

/// Finds a document's or file's entry, making it on first sight.
struct Tally<'a> {
    reader: &'a Reader<'a>,
    scores: Scores,
    record_places: Vec<u32>,
    file_places: FxHashMap<FileVersion, usize>,
}

pub fn score(reader: &Reader<'_>, fields: Fields, question: &Question, file_count: usize) -> Result<Scores> {
    let rules = [
        (fields.name, FieldRule { weight: 4.0, length_effect: 0.5, usual_length: 3.0 }),
        (fields.context, FieldRule { weight: 1.0, length_effect: 0.3, usual_length: 5.0 }),
        (fields.about, FieldRule { weight: 1.0, length_effect: 0.6, usual_length: 20.0 }),
        (fields.body, FieldRule { weight: 1.0, length_effect: 0.4, usual_length: 80.0 }),
    ];
    let mut tally = Tally {
        reader,
        scores: Scores { records: Vec::new(), files: Vec::new() },
        record_places: vec![u32::MAX; reader.doc_limit],
        file_places: FxHashMap::default(),
    };
    for term in &question.terms {
        let (mut records, mut files) = (Vec::new(), Vec::new());
        for (field, rule) in &rules {
            reader.each_match(*field, &term.text, |doc, count, length| {
                let place = tally.place(doc);
                let record = &mut tally.scores.records[place];
                let file = &mut tally.scores.files[record.file];
                records.extend((record.count == 0.0).then_some(place));
                files.extend((file.count == 0.0).then_some(record.file));
                let relative_length = length as f32 / rule.usual_length;
                record.count += rule.weight * count as f32
                    / (1.0 - rule.length_effect + rule.length_effect * relative_length.max(0.3));
                // Whole numbers add up alike in any order, and documents come in no fixed one.
                file.count += if *field == fields.context { 1.0 / 1024.0 } else { count as f32 * rule.weight.round() };
                if record.traits.ordinal == 0 && *field == fields.name {
                    file.in_path = 1.0 / (length as f32).sqrt();
                } else if record.traits.ordinal == 0 && *field == fields.context {
                    file.in_path = file.in_path.max(0.3);
                }
            })?;
        }
        let (record_weight, file_weight) = (
            term.weight * rarity(records.len(), reader.live_docs as usize),
            term.weight * rarity(files.len(), file_count),
        );
        for place in records {
            let record = &mut tally.scores.records[place];
            record.score += record_weight * record.count / (SATURATION + record.count);
            record.count = 0.0;
        }
        for place in files {
            let file = &mut tally.scores.files[place];
            let expected = SATURATION * (1.0 - FILE_LENGTH_EFFECT + FILE_LENGTH_EFFECT * file.bytes / USUAL_FILE_BYTES);
            file.score += file_weight * file.count / (expected + file.count);
            file.path_score += record_weight * file.in_path;
            (file.count, file.in_path) = (0.0, 0.0);
        }
    }
    for (name, weight) in &question.names {
        reader.each_match(fields.whole_name, name, |doc, _, _| {
            let place = tally.place(doc);
            let naming = &mut tally.scores.records[place].naming;
            *naming = naming.max(*weight);
        })?;
    }
    Ok(tally.scores)
}

fn rarity(matching: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(matching) as f32 + 0.5) / (matching as f32 + 0.5)).ln()
}

impl Tally<'_> {
    fn place(&mut self, doc: Doc) -> usize {
        let place = &mut self.record_places[doc as usize];
        if *place == u32::MAX {
            let (version, traits) = self.reader.describe(doc);
            let files = &mut self.scores.files;
            let file = *self.file_places.entry(version).or_insert_with(|| {
                files.push(FileMatch { bytes: traits.file_bytes(), ..FileMatch::default() });
                files.len() - 1
            });
            *place = self.scores.records.len() as u32;
            self.scores.records.push(Match { version, traits, score: 0.0, naming: 0.0, file, count: 0.0 });
        }
        *place as usize
    }
}
