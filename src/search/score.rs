//! Scores how well each record, and each file as a whole, matches a question's concepts. Both use
//! BM25F.

use tantivy::Term;
use tantivy::schema::Field;

use super::Result;
use super::cover::Terms;
use super::index::Fields;
use super::postings::Reader;
use super::question::{Concept, Question};
use super::tally::{self, DocValues, Match, SATURATION, Sum, TermCounts};
use crate::link::NodeKey;

/// BM25's `b` for files, and the size at which it makes no difference.
const FILE_LENGTH_EFFECT: f32 = 0.5;
const DEFAULT_FILE_BYTES: f32 = 8000.0;
/// How many times a word in a record's name counts for the record's file.
const FILE_NAME_WEIGHT: f32 = 4.0;
/// An alternative term is skipped if more records than this have it. Such a term says little and
/// costs the most.
const MAX_ALTERNATIVE_MATCHES: u32 = 20_000;

/// The BM25F parameters of one field. The usual length is fixed, so that a record's score does not
/// change when other records do.
struct FieldRule {
    weight: f32,
    length_effect: f32,
    usual_length: f32,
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

/// Accumulates the scores of all records and files for one question.
pub struct Scorer<'a> {
    reader: &'a Reader<'a>,
    counts: Vec<TermCounts>,
    /// A bit for each document that has the term at hand.
    seen: Vec<u64>,
    /// The scores of each file in the document table.
    pub files: Vec<FileMatch>,
    /// The documents that matched by their whole name, or with 0 by their vector.
    namings: DocValues,
    /// The terms that were scored.
    pub terms: Terms,
}

impl<'a> Scorer<'a> {
    /// Starts with no matches.
    pub fn new(reader: &'a Reader<'a>) -> Scorer<'a> {
        Scorer {
            reader,
            counts: Vec::new(),
            seen: vec![0; reader.doc_table.doc_count().div_ceil(64)],
            files: vec![FileMatch::default(); reader.doc_table.files.len()],
            namings: Vec::new(),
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
                self.namings.push((doc, *weight));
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
                        self.namings.push((doc, 0.0));
                    }
                },
            )
        })
    }

    /// Returns every document that was scored or admitted, in order.
    pub fn take_matches(&mut self) -> Vec<Match> {
        self.namings.sort_unstable_by_key(|(doc, _)| *doc);
        let (counts, doc_table) = (std::mem::take(&mut self.counts), self.reader.doc_table);
        tally::add_up(&counts, &self.namings, doc_table.doc_count(), |doc| doc_table.file(doc))
    }

    fn score_concept(&mut self, number: u32, concept: &Concept, is_known_name: bool) -> Result<()> {
        let mut terms: Vec<_> = concept.terms.iter().filter(|(_, weight)| *weight > 0.0).collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.terms.begin(concept.terms[0].clone());
        let (mut max_records, mut max_files) = (0, 0);
        let mut files = Vec::new();
        for (term, weight) in terms {
            let is_alternative = *term != concept.terms[0].0 || is_known_name && *weight < 1.0;
            if is_alternative
                && self.reader.live_docs > MAX_ALTERNATIVE_MATCHES.into()
                && self.reader.count(self.reader.fields.body, term)? > MAX_ALTERNATIVE_MATCHES
            {
                continue;
            }
            let (fields, records) = self.count(term, &mut files)?;
            // A rare synonym of a common word gets the common word's rarity, since it says no more.
            (max_records, max_files) = (records.max(max_records), files.len().max(max_files));
            let record_weight = weight * rarity(max_records, self.reader.live_docs as usize);
            let file_weight = weight * rarity(max_files, self.reader.file_count);
            if records > 0 {
                self.terms.add(term, number, record_weight, *weight);
                self.counts.push(TermCounts { concept: number, weight: record_weight, fields });
            }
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

    /// Returns a term's counts in each field, and how many records have it. Sets the counts of the
    /// files that have it, and adds them to `files`.
    fn count(&mut self, term: &str, files: &mut Vec<usize>) -> Result<(Vec<DocValues>, usize)> {
        let Reader { fields, doc_table, .. } = *self.reader;
        let (mut by_field, mut records) = (Vec::new(), 0);
        for (field, rule) in rules(fields) {
            let is_of_path = field == fields.name || field == fields.context;
            // Documents come in no fixed order, so a file gets only values that add up exactly in
            // any order.
            let (for_file, for_each_in_file) = match field {
                _ if field == fields.context => (1.0 / 1024.0, 0.0),
                _ if field == fields.name => (0.0, FILE_NAME_WEIGHT),
                _ => (0.0, rule.weight),
            };
            let (mut counts, seen, all_files) =
                (Vec::new(), &mut self.seen[..], &mut self.files[..]);
            self.reader.each_match(field, term, |doc, count, length| {
                let place = doc_table.file(doc);
                let (bits, file) = (&mut seen[doc as usize / 64], &mut all_files[place]);
                records += (!*bits >> (doc % 64) & 1) as usize;
                *bits |= 1 << (doc % 64);
                if file.count == 0.0 {
                    files.push(place);
                }
                let relative_length = length as f32 / rule.usual_length;
                let own = rule.weight * count as f32
                    / (1.0 - rule.length_effect + rule.length_effect * relative_length.max(0.3));
                counts.push((doc, own));
                file.count += for_file + for_each_in_file * count as f32;
                if is_of_path && doc_table.is_file(doc) {
                    file.in_path = if field == fields.name {
                        1.0 / (length as f32).sqrt()
                    } else {
                        file.in_path.max(0.3)
                    };
                }
            })?;
            by_field.extend(Some(counts).filter(|counts| !counts.is_empty()));
        }
        if records > 0 {
            self.seen.fill(0);
        }
        Ok((by_field, records))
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
