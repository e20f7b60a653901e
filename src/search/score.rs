//! Scores how well each record, and each file as a whole, matches a question's concepts. Both use
//! BM25F.

use std::hint::select_unpredictable;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tantivy::Term;
use tantivy::schema::Field;

use super::Result;
use super::cover::Terms;
use super::index::{Doc, Fields};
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

/// A document that matches.
#[derive(Clone, Copy)]
pub struct Match {
    pub doc: Doc,
    /// The document's own score.
    pub score: f32,
    /// The weight of a match between the record's whole name and the question, or 0.
    pub naming: f32,
    /// The index of the record's file in the document table.
    pub file_place: u32,
}

/// The scoring state of every document. It is all zeroes between questions.
#[derive(Default)]
struct Tallies {
    sums: Vec<Sum>,
    /// The weighted counts of the term at hand.
    counts: Vec<f32>,
    /// A bit for each document that has a score or was admitted.
    entered: Vec<u64>,
}

/// Making the tallies of a large index would take longer than a search for a name does.
static SPARE_TALLIES: Mutex<Option<Tallies>> = Mutex::new(None);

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
    tallies: Tallies,
    /// The scores of each file in the document table.
    pub files: Vec<FileMatch>,
    namings: FxHashMap<Doc, f32>,
    /// The terms that were scored.
    pub terms: Terms,
}

impl<'a> Scorer<'a> {
    /// Starts with no matches.
    pub fn new(reader: &'a Reader<'a>) -> Scorer<'a> {
        let (mut tallies, count) =
            (SPARE_TALLIES.lock().take().unwrap_or_default(), reader.doc_table.doc_count());
        tallies.sums.resize(count, Sum::default());
        tallies.counts.resize(count, 0.0);
        tallies.entered.resize(count.div_ceil(64), 0);
        Scorer {
            reader,
            tallies,
            files: vec![FileMatch::default(); reader.doc_table.files.len()],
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

    /// Returns every document that was scored or admitted, in order, and ends the scoring.
    pub fn take_matches(&mut self) -> Vec<Match> {
        let mut tallies = std::mem::take(&mut self.tallies);
        let count: u32 = tallies.entered.iter().map(|bits| bits.count_ones()).sum();
        let mut matches = Vec::with_capacity(count as usize);
        for (first, bits) in (0..).step_by(64).zip(&mut tallies.entered) {
            while *bits != 0 {
                let doc: Doc = first + bits.trailing_zeros();
                *bits &= *bits - 1;
                let sum = std::mem::take(&mut tallies.sums[doc as usize]);
                let naming = if sum.concept == ENTERED { self.namings.get(&doc) } else { None };
                let file_place = self.reader.doc_table.file(doc) as u32;
                matches.push(Match {
                    doc,
                    score: sum.total,
                    naming: *naming.unwrap_or(&0.0),
                    file_place,
                });
            }
        }
        *SPARE_TALLIES.lock() = Some(tallies);
        matches
    }

    #[inline(always)]
    fn enter(&mut self, doc: Doc) -> &mut Sum {
        self.tallies.entered[doc as usize / 64] |= 1 << (doc % 64);
        &mut self.tallies.sums[doc as usize]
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
            for &doc in &records {
                let count = std::mem::take(&mut self.tallies.counts[doc as usize]);
                self.enter(doc).add(number, record_weight * count / (SATURATION + count));
            }
            records.clear();
            for place in files.drain(..) {
                let (file, bytes) =
                    (&mut self.files[place], self.reader.doc_table.files[place].bytes);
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
            // Documents come in no fixed order, so a file gets only values that add up exactly in
            // any order.
            let (for_file, for_each_in_file) = match field {
                _ if field == fields.context => (1.0 / 1024.0, 0.0),
                _ if field == fields.name => (0.0, FILE_NAME_WEIGHT),
                _ => (0.0, rule.weight),
            };
            let (counts, all_files) = (&mut self.tallies.counts[..], &mut self.files[..]);
            self.reader.each_match(field, term, |doc, count, length| {
                let place = doc_table.file(doc);
                let (own, file) = (&mut counts[doc as usize], &mut all_files[place]);
                push_if(records, doc, *own == 0.0);
                push_if(files, place, file.count == 0.0);
                let relative_length = length as f32 / rule.usual_length;
                *own += rule.weight * count as f32
                    / (1.0 - rule.length_effect + rule.length_effect * relative_length.max(0.3));
                file.count += for_file + for_each_in_file * count as f32;
                if is_of_path && doc_table.is_file(doc) {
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

/// Appends an item without a branch, which would be guessed wrongly half of the time.
#[inline(always)]
fn push_if<T>(list: &mut Vec<T>, item: T, is_wanted: bool) {
    let length = list.len() + usize::from(is_wanted);
    list.push(item);
    list.truncate(length);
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
    #[inline(always)]
    fn add(&mut self, concept: u32, score: f32) {
        // A branch here would keep the processor from fetching the next documents' sums meanwhile.
        let best =
            f32::from_bits(select_unpredictable(self.concept == concept, self.best.to_bits(), 0));
        self.total += (score - best).max(0.0) + FURTHER_SHARE * score.min(best);
        (self.concept, self.best) = (concept, score.max(best));
    }
}
