//! How well each record, and each file as a whole, matches a question's concepts: BM25F on both levels.

use rustc_hash::FxHashMap;
use tantivy::Term;
use tantivy::schema::Field;

use super::Result;
use super::index::{Fields, Traits};
use super::postings::{Doc, Reader};
use super::question::{Concept, Question};
use crate::link::NodeKey;
use crate::record::FileVersion;

/// BM25's `k1`: how soon more of one term stops counting.
const SATURATION: f32 = 1.6;
/// BM25's `b` for files, and the size at which it makes no difference.
const FILE_LENGTH_EFFECT: f32 = 0.5;
const USUAL_FILE_BYTES: f32 = 8000.0;
/// How much the further terms for one concept count beside the best.
const FURTHER_SHARE: f32 = 0.4;

/// How one field counts. The usual length is fixed, so that a record's score does not move when others change.
struct FieldRule {
    weight: f32,
    length_effect: f32,
    usual_length: f32,
}

#[derive(Default)]
pub struct Scores {
    pub records: Vec<Match>,
    pub files: Vec<FileMatch>,
}

pub struct Match {
    pub version: FileVersion,
    pub traits: Traits,
    pub score: Sum,
    /// How much it says that the record's whole name is in the question.
    pub naming: f32,
    /// Its place in [`Scores::files`].
    pub file: usize,
    /// The weighted count of the term at hand.
    count: f32,
}

#[derive(Default)]
pub struct FileMatch {
    pub score: Sum,
    /// The share of the question that the file's name and folders hold.
    pub path_score: Sum,
    bytes: f32,
    count: f32,
    in_path: f32,
}

/// A sum over concepts, in which a concept counts in full only by its best term.
#[derive(Default)]
pub struct Sum {
    pub total: f32,
    concept: usize,
    best: f32,
}

/// Finds a document's or file's entry, making it on first sight.
pub struct Tally<'a> {
    reader: &'a Reader<'a>,
    fields: Fields,
    file_count: usize,
    pub scores: Scores,
    record_places: Vec<u32>,
    file_places: FxHashMap<FileVersion, usize>,
}

impl<'a> Tally<'a> {
    pub fn new(reader: &'a Reader<'a>, fields: Fields, file_count: usize) -> Tally<'a> {
        let record_places = vec![u32::MAX; reader.doc_limit];
        Tally {
            reader,
            fields,
            file_count,
            scores: Scores::default(),
            record_places,
            file_places: FxHashMap::default(),
        }
    }

    pub fn score(&mut self, question: &Question) -> Result<()> {
        question.concepts.iter().enumerate().try_for_each(|(number, concept)| self.score_concept(number, concept))?;
        for (name, weight) in &question.names {
            self.reader.each_match(self.fields.whole_name, name, |doc, _, _| {
                let place = self.place(doc);
                let naming = &mut self.scores.records[place].naming;
                *naming = naming.max(*weight);
            })?;
        }
        Ok(())
    }

    /// Enters records whether or not they match.
    pub fn admit(&mut self, records: &[NodeKey]) -> Result<()> {
        let mut records = records.to_vec();
        records.sort_unstable();
        records.chunk_by(|a, b| a.0 == b.0).try_for_each(|of_file| {
            let version = of_file[0].0;
            self.reader.each_posting(&Term::from_field_i64(self.fields.version, version.0), |doc, _, _| {
                if of_file.contains(&(version, self.reader.describe(doc).1.ordinal)) {
                    self.place(doc);
                }
            })
        })
    }

    fn score_concept(&mut self, number: usize, concept: &Concept) -> Result<()> {
        let mut terms: Vec<_> = concept.terms.iter().filter(|(_, weight)| *weight > 0.0).collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut most_records, mut most_files) = (0, 0);
        for (term, weight) in terms {
            let (records, files) = self.count(term)?;
            // A rare word for a common thing says no more than the common word does.
            (most_records, most_files) = (records.len().max(most_records), files.len().max(most_files));
            let record_weight = weight * rarity(most_records, self.reader.live_docs as usize);
            let file_weight = weight * rarity(most_files, self.file_count);
            for place in records {
                let record = &mut self.scores.records[place];
                record.score.add(number, record_weight * record.count / (SATURATION + record.count));
                record.count = 0.0;
            }
            for place in files {
                let file = &mut self.scores.files[place];
                let expected =
                    SATURATION * (1.0 - FILE_LENGTH_EFFECT + FILE_LENGTH_EFFECT * file.bytes / USUAL_FILE_BYTES);
                file.score.add(number, file_weight * file.count / (expected + file.count));
                file.path_score.add(number, record_weight * file.in_path);
                (file.count, file.in_path) = (0.0, 0.0);
            }
        }
        Ok(())
    }

    /// Sets the counts of the records and files that have a term, and gives their places.
    fn count(&mut self, term: &str) -> Result<(Vec<usize>, Vec<usize>)> {
        let (fields, mut records, mut files) = (self.fields, Vec::new(), Vec::new());
        for (field, rule) in rules(fields) {
            self.reader.each_match(field, term, |doc, count, length| {
                let place = self.place(doc);
                let record = &mut self.scores.records[place];
                let file = &mut self.scores.files[record.file];
                records.extend((record.count == 0.0).then_some(place));
                files.extend((file.count == 0.0).then_some(record.file));
                let relative_length = length as f32 / rule.usual_length;
                record.count += rule.weight * count as f32
                    / (1.0 - rule.length_effect + rule.length_effect * relative_length.max(0.3));
                // Whole numbers add up alike in any order, and documents come in no fixed one.
                file.count += if field == fields.context { 1.0 / 1024.0 } else { count as f32 * rule.weight };
                if record.traits.ordinal == 0 && field == fields.name {
                    file.in_path = 1.0 / (length as f32).sqrt();
                } else if record.traits.ordinal == 0 && field == fields.context {
                    file.in_path = file.in_path.max(0.3);
                }
            })?;
        }
        Ok((records, files))
    }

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
            self.scores.records.push(Match { version, traits, score: Sum::default(), naming: 0.0, file, count: 0.0 });
        }
        *place as usize
    }
}

fn rules(fields: Fields) -> [(Field, FieldRule); 5] {
    [
        (fields.name, FieldRule { weight: 4.0, length_effect: 0.5, usual_length: 3.0 }),
        (fields.context, FieldRule { weight: 1.0, length_effect: 0.3, usual_length: 5.0 }),
        (fields.about, FieldRule { weight: 1.0, length_effect: 0.6, usual_length: 20.0 }),
        (fields.summary, FieldRule { weight: 2.0, length_effect: 0.3, usual_length: 30.0 }),
        (fields.body, FieldRule { weight: 1.0, length_effect: 0.4, usual_length: 80.0 }),
    ]
}

pub fn rarity(matching: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(matching) as f32 + 0.5) / (matching as f32 + 0.5)).ln()
}

impl Sum {
    fn add(&mut self, concept: usize, score: f32) {
        let best = if self.concept == concept { self.best } else { 0.0 };
        self.total += (score - best).max(0.0) + FURTHER_SHARE * score.min(best);
        (self.concept, self.best) = (concept, score.max(best));
    }
}
