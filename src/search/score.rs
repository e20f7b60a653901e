//! Scores how well each record, and each file as a whole, matches a question's concepts. Both use
//! BM25F.

use rustc_hash::FxHashMap;
use tantivy::Term;
use tantivy::schema::Field;

use super::Result;
use super::cover::Terms;
use super::index::{Doc, Fields, RankFeatures};
use super::postings::Reader;
use super::question::{Concept, Question};
use crate::link::NodeKey;

/// BM25's `k1`: how soon more of one term stops counting.
const SATURATION: f32 = 1.6;
/// BM25's `b` for files, and the size at which it makes no difference.
const FILE_LENGTH_EFFECT: f32 = 0.5;
const DEFAULT_FILE_BYTES: f32 = 8000.0;
/// How many times a word in a record's name counts for the record's file.
const FILE_NAME_WEIGHT: f32 = 4.0;
/// How much the further terms for one concept count beside the best.
const FURTHER_SHARE: f32 = 0.25;
/// An alternative term is skipped if more records than this have it. Such a term says little and
/// costs the most.
const MAX_ALTERNATIVE_MATCHES: u32 = 20_000;

/// Takes the place of a concept's number for a record that matched by its whole name or its vector.
const ENTERED: u32 = u32::MAX;

/// The BM25F parameters of one field. The usual length is fixed, so that a record's score does not
/// change when other records do.
struct FieldRule {
    weight: f32,
    length_effect: f32,
    usual_length: f32,
}

/// A record that matches.
pub struct Match<'a> {
    pub features: RankFeatures,
    /// The record's own score.
    pub score: f32,
    /// The weight of a match between the record's whole name and the question, or 0.
    pub naming: f32,
    /// The index of the record's file in the document table.
    pub file_place: usize,
    /// The scores of the record's file.
    pub file: &'a FileMatch,
}

/// The scoring state of one document. Every document has one, so it is kept small.
#[derive(Clone, Copy, Default)]
struct Entry {
    score: Sum,
    /// The weighted count of the term at hand.
    count: f32,
}

/// The scores of one file.
#[derive(Clone, Default)]
pub struct FileMatch {
    /// How well the file matches as a whole.
    pub score: Sum,
    /// How well the file's name and folders match.
    pub path_score: Sum,
    count: f32,
    in_path: f32,
}

/// A sum over concepts, in which only the best term of each concept counts in full.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    /// The sum so far.
    pub total: f32,
    /// The number of the concept that was added last, counted from 1, or 0 if there was none.
    concept: u32,
    best: f32,
}

/// Accumulates the scores of all records and files for one question.
pub struct Scorer<'a> {
    reader: &'a Reader<'a>,
    records: Vec<Entry>,
    /// The documents that have a score or were admitted, each listed once.
    entered: Vec<Doc>,
    files: Vec<FileMatch>,
    namings: FxHashMap<Doc, f32>,
    /// The terms that were scored.
    pub terms: Terms,
}

impl<'a> Scorer<'a> {
    /// Starts with no matches.
    pub fn new(reader: &'a Reader<'a>) -> Scorer<'a> {
        Scorer {
            reader,
            records: vec![Entry::default(); reader.doc_table.doc_count()],
            files: vec![FileMatch::default(); reader.doc_table.files.len()],
            entered: Vec::new(),
            namings: FxHashMap::default(),
            terms: Terms::default(),
        }
    }

    /// Scores a question. If it `is_known_name`, the parts of that name count only as alternatives
    /// to it.
    pub fn score(&mut self, question: &Question, is_known_name: bool) -> Result<()> {
        question
            .concepts
            .iter()
            .zip(1..)
            .try_for_each(|(concept, number)| self.score_concept(number, concept, is_known_name))?;
        for (name, weight) in &question.names {
            self.reader.each_match(self.reader.fields.whole_name, name, |doc, _, _| {
                self.enter(doc).concept = ENTERED;
                let naming = self.namings.entry(doc).or_default();
                *naming = naming.max(*weight);
            })?;
        }
        Ok(())
    }

    /// Adds records to the matches whether or not they have any of the question's terms.
    pub fn admit(&mut self, records: &[NodeKey]) -> Result<()> {
        let mut records = records.to_vec();
        records.sort_unstable();
        records.chunk_by(|a, b| a.0 == b.0).try_for_each(|of_file| {
            let version = of_file[0].0;
            self.reader.each_posting(
                &Term::from_field_i64(self.reader.fields.version, version.0),
                |doc, _, _| {
                    if of_file.contains(&(version, self.reader.doc_table.features(doc).ordinal)) {
                        self.enter(doc).concept = ENTERED;
                    }
                },
            )
        })
    }

    /// Returns every record that was scored or admitted.
    pub fn matches(&self) -> impl Iterator<Item = Match<'_>> + Clone {
        self.entered.iter().map(|&doc| {
            let entry = &self.records[doc as usize];
            let (features, file_place) =
                (self.reader.doc_table.features(doc), self.reader.doc_table.file(doc));
            let naming = if entry.score.concept == ENTERED {
                self.namings.get(&doc).copied().unwrap_or(0.0)
            } else {
                0.0
            };
            Match {
                features,
                score: entry.score.total,
                naming,
                file_place,
                file: &self.files[file_place],
            }
        })
    }

    /// Lists a document among the matches. The caller must then set the sum's concept, which marks
    /// it as listed.
    fn enter(&mut self, doc: Doc) -> &mut Sum {
        let score = &mut self.records[doc as usize].score;
        if score.concept == 0 {
            self.entered.push(doc);
        }
        score
    }

    fn score_concept(&mut self, number: u32, concept: &Concept, is_known_name: bool) -> Result<()> {
        let mut terms: Vec<_> = concept.terms.iter().filter(|(_, weight)| *weight > 0.0).collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.terms.begin(concept.terms[0].clone());
        let (mut max_records, mut max_files) = (0, 0);
        let (mut records, mut files) = (Vec::new(), Vec::new());
        for (term, weight) in terms {
            let is_alternative = *term != concept.terms[0].0 || is_known_name && *weight < 1.0;
            if is_alternative
                && self.reader.live_docs > MAX_ALTERNATIVE_MATCHES.into()
                && self.reader.count(self.reader.fields.body, term)? > MAX_ALTERNATIVE_MATCHES
            {
                continue;
            }
            self.count(term, &mut records, &mut files)?;
            // A rare synonym of a common word gets the common word's rarity, since it says no more.
            (max_records, max_files) = (records.len().max(max_records), files.len().max(max_files));
            let record_weight = weight * rarity(max_records, self.reader.live_docs as usize);
            let file_weight = weight * rarity(max_files, self.reader.file_count);
            if !records.is_empty() {
                self.terms.add(term, number, record_weight, *weight);
            }
            for doc in records.drain(..) {
                let count = std::mem::take(&mut self.records[doc as usize].count);
                self.enter(doc).add(number, record_weight * count / (SATURATION + count));
            }
            for place in files.drain(..) {
                let (file, bytes) = (&mut self.files[place], self.reader.doc_table.files[place].1);
                let expected = SATURATION
                    * (1.0 - FILE_LENGTH_EFFECT + FILE_LENGTH_EFFECT * bytes / DEFAULT_FILE_BYTES);
                file.score.add(number, file_weight * file.count / (expected + file.count));
                file.path_score.add(number, record_weight * file.in_path);
                (file.count, file.in_path) = (0.0, 0.0);
            }
        }
        Ok(())
    }

    /// Sets the counts of the records and files that have a term, and adds them to `records` and
    /// `files`.
    fn count(&mut self, term: &str, records: &mut Vec<Doc>, files: &mut Vec<usize>) -> Result<()> {
        let Reader { fields, doc_table, .. } = *self.reader;
        for (field, rule) in rules(fields) {
            let is_of_path = field == fields.name || field == fields.context;
            self.reader.each_match(field, term, |doc, count, length| {
                let place = doc_table.file(doc);
                let (record, file) = (&mut self.records[doc as usize], &mut self.files[place]);
                if record.count == 0.0 {
                    records.push(doc);
                }
                if file.count == 0.0 {
                    files.push(place);
                }
                let relative_length = length as f32 / rule.usual_length;
                record.count += rule.weight * count as f32
                    / (1.0 - rule.length_effect + rule.length_effect * relative_length.max(0.3));
                // Documents come in no fixed order, so only values that add up exactly in any order
                // are used here.
                file.count += match field {
                    _ if field == fields.context => 1.0 / 1024.0,
                    _ if field == fields.name => count as f32 * FILE_NAME_WEIGHT,
                    _ => count as f32 * rule.weight,
                };
                if is_of_path && doc_table.features(doc).ordinal == 0 {
                    file.in_path = if field == fields.name {
                        1.0 / (length as f32).sqrt()
                    } else {
                        file.in_path.max(0.3)
                    };
                }
            })?;
        }
        Ok(())
    }
}

fn rules(fields: Fields) -> [(Field, FieldRule); 6] {
    [
        (fields.name, FieldRule { weight: 2.5, length_effect: 0.5, usual_length: 3.0 }),
        (fields.name_pairs, FieldRule { weight: 2.0, length_effect: 0.0, usual_length: 1.0 }),
        (fields.context, FieldRule { weight: 1.0, length_effect: 0.3, usual_length: 5.0 }),
        (fields.about, FieldRule { weight: 1.0, length_effect: 0.6, usual_length: 20.0 }),
        (fields.summary, FieldRule { weight: 2.0, length_effect: 0.3, usual_length: 30.0 }),
        (fields.body, FieldRule { weight: 1.0, length_effect: 0.4, usual_length: 80.0 }),
    ]
}

/// Returns BM25's inverse document frequency of a term that `matching` of `all` documents have.
pub fn rarity(matching: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(matching) as f32 + 0.5) / (matching as f32 + 0.5)).ln()
}

impl Sum {
    fn add(&mut self, concept: u32, score: f32) {
        let best = if self.concept == concept { self.best } else { 0.0 };
        self.total += (score - best).max(0.0) + FURTHER_SHARE * score.min(best);
        (self.concept, self.best) = (concept, score.max(best));
    }
}
