//! Uses vectors at query time: to add the project's words that are near the question's words, and
//! to measure how close each record is to the question.

use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::vocabulary::{NearWord, Vocabulary};
use super::{Meaning, records, space_of};
use crate::link::NodeKey;
use crate::model::vectors::{Endpoint, Model, Script, VectorError, WordModel, vector};
use crate::search::postings::Reader;
use crate::search::question::{Question, terms_of};
use crate::search::score::rarity;
use crate::search::{Result, SearchError};
use crate::util::text;
use crate::util::words;

/// A word also matches this many of the nearest words in its own script, and this many in each
/// other script.
const NEAR_WORDS: usize = 12;
const NEAR_FOREIGN_WORDS: usize = 16;
const MIN_COSINE: f32 = 0.35;
/// A near word's weight is this factor times its cosine squared. In another script, where cosines
/// are lower, the cosine is not squared.
const NEAR_WEIGHT: f32 = 0.9;
/// How much a lone character counts beside a word.
const LONE_WEIGHT: f32 = 0.2;
/// How much two lone characters count as a word, which they may not be.
const GUESSED_WEIGHT: f32 = 0.6;
/// With an endpoint, this many of the closest records are candidates even if they share no word
/// with the question.
const CLOSEST_RECORDS: usize = 200;

const NO_VECTORS: &str =
    "searched by words alone: `percept index` adds vectors for search by meaning";

/// A question's vector.
pub struct QuestionVector<'a> {
    meaning: &'a Meaning,
    space: String,
    vector: Vec<i8>,
    /// The cosine of a record that has nothing to do with the question.
    unrelated: f32,
    /// The closest records, which a search by words may not have found.
    pub closest: Vec<NodeKey>,
}

impl Meaning {
    /// Embeds the question and expands it with near words. Returns `None` if it has to be answered
    /// by words alone.
    pub(in crate::search) fn read(
        &self,
        question: &mut Question,
        reader: &Reader<'_>,
    ) -> Option<QuestionVector<'_>> {
        let mut attempt = || {
            // Until `index` has made vectors, an answer does not depend on the user's cache.
            if !self.store.is_used()? {
                return Ok(None);
            }
            let model = self.provider.open()?;
            let question_vector = QuestionVector {
                meaning: self,
                space: space_of(&model),
                vector: Vec::new(),
                unrelated: 0.0,
                closest: Vec::new(),
            };
            match model.as_ref() {
                Model::Words(model) => question_vector.by_words(model, question, reader),
                Model::Texts(endpoint) => question_vector.by_text(endpoint, &question.text),
            }
        };
        match attempt() {
            Ok(Some(question_vector)) => {
                return Some(question_vector)
                    .filter(|question_vector| !question_vector.vector.is_empty());
            }
            Ok(None) | Err(SearchError::Vectors(VectorError::NotDownloaded)) => {
                self.note(NO_VECTORS.into())
            }
            Err(error) => self.note(format!("searched by words alone: {error}")),
        }
        None
    }
}

impl QuestionVector<'_> {
    fn by_words(
        mut self,
        model: &WordModel,
        question: &mut Question,
        reader: &Reader<'_>,
    ) -> Result<Option<Self>> {
        let Some(vocabulary) = Vocabulary::open(&self.meaning.vocabulary_file(), &self.space)
        else {
            return Ok(None);
        };
        if !model.is_warm()? {
            return Ok(None);
        }
        let mut texts = Vec::new();
        for run in words::runs(&question.text) {
            texts.extend(records::words_of(&run, model)?);
        }
        texts.truncate(Question::MAX_WORDS);
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let known = texts.iter().zip(model.words(&texts, &|_, _| {})?);
        let known: Vec<_> = known.filter_map(|(text, word)| Some((*text, word?))).collect();
        let vectors: Vec<_> =
            known.iter().map(|(_, word)| vector::quantise(&word.vector)).collect();
        let (near, mut sum) = (vocabulary.near(&vectors, MIN_COSINE)?, Vec::new());
        if !question.has_match(reader)? {
            self.warn_of_guess(&near);
        }
        for ((text, word), near) in known.iter().zip(near) {
            let own = words::stem(text);
            question.expand(&own, near_terms(text, &near));
            // A word that the project lacks is rare, but it should not outweigh all the others.
            let in_project = rarity(
                reader.count(reader.fields.body, &own)? as usize + 3,
                reader.live_docs as usize,
            );
            vector::add(&mut sum, &word.vector, length_weight(text) * word.rarity * in_project);
        }
        for (text, word) in known.iter().unique_by(|(text, _)| words::stem(text)) {
            let is_guessed = text.starts_with(words::is_unspaced) && model.segment(text)?.len() > 1;
            let factor = if is_guessed { GUESSED_WEIGHT } else { everyday_weight(word.rarity) };
            if text.chars().nth(1).is_some() {
                terms_of(text, 1.0).iter().for_each(|(own, _)| question.scale(own, factor));
            }
        }
        self.vector = vector::quantise(&sum);
        Ok(Some(self))
    }

    /// Tells the user which near words were searched for. Some word is always the nearest, so
    /// getting results does not show that the project has what was asked for.
    fn warn_of_guess(&self, near: &[Vec<NearWord>]) {
        let nearest =
            near.iter().filter_map(|near| near.iter().max_by(|a, b| a.cosine.total_cmp(&b.cosine)));
        let nearest: Vec<&str> = nearest.map(|near| near.word.as_str()).collect();
        if !nearest.is_empty() {
            self.meaning.note(format!(
                "nothing has these words; the nearest in meaning: {}",
                text::some_of(&nearest, 5)
            ));
        }
    }

    fn by_text(mut self, endpoint: &Endpoint, text: &str) -> Result<Option<Self>> {
        if self.meaning.store.slices(&self.space)?.is_empty() {
            return Ok(None);
        }
        self.vector = endpoint.embed_without_retry(text)?;
        // The heap keeps the closest records, with the farthest of them on top.
        let (mut kept, mut sum, mut count) = (BinaryHeap::new(), 0, 0);
        self.meaning.store.each_vector(&self.space, &mut |version, ordinal, other| {
            let Some(cosine) = vector::cosine(&self.vector, other) else { return };
            let millionths = (cosine * 1e6) as i64;
            (sum, count) = (sum + millionths, count + 1);
            kept.push((-millionths, (version, ordinal)));
            if kept.len() > CLOSEST_RECORDS {
                kept.pop();
            }
        })?;
        // Some models put all texts close together, so closeness is measured from the mean.
        let mean = sum / i64::max(count, 1);
        self.unrelated = mean as f32 / 1e6;
        self.closest =
            kept.into_iter().filter(|(distance, _)| -distance > mean).map(|(_, key)| key).collect();
        Ok(Some(self))
    }

    /// Tells the user if most of the candidates lack the vector that they should have.
    pub fn note_missing(&self, has_vector: Vec<bool>) {
        let embedded = has_vector.iter().filter(|has_vector| **has_vector).count();
        if embedded * 2 < has_vector.len() && self.meaning.notes().is_none() {
            self.meaning
                .note("many of these files have no vectors yet: `percept index` adds them".into());
        }
    }

    /// Scores each record from 0, for an unrelated one, to 1, for the closest of `records`. A
    /// record with no vector gets `None`.
    pub fn closeness(&self, records: &[NodeKey]) -> Vec<Option<f32>> {
        let vectors = self.meaning.store.get(&self.space, records).unwrap_or_else(|error| {
            self.meaning.note(format!("searched by words alone: {error}"));
            vec![None; records.len()]
        });
        let above = |other: Option<Vec<i8>>| {
            Some((vector::cosine(&self.vector, &other?)? - self.unrelated).max(0.0))
        };
        let cosines: Vec<Option<f32>> = vectors.into_iter().map(above).collect();
        let best = cosines.iter().flatten().copied().fold(f32::MIN_POSITIVE, f32::max);
        cosines.into_iter().map(|cosine| Some(cosine? / best)).collect()
    }
}

/// The index's terms for the nearest words of each script, with their weights.
fn near_terms(word: &str, near: &[NearWord]) -> Vec<(String, f32)> {
    let mut terms = Vec::new();
    for same_script in near.chunk_by(|a, b| Script::of(&a.word) == Script::of(&b.word)) {
        let is_foreign = Script::of(&same_script[0].word) != Script::of(word);
        let (max, power) = if is_foreign { (NEAR_FOREIGN_WORDS, 1) } else { (NEAR_WORDS, 2) };
        let mut stems = FxHashSet::from_iter([words::stem(word)]);
        for near in
            same_script.iter().filter(|near| stems.insert(words::stem(&near.word))).take(max)
        {
            terms.extend(terms_of(
                &near.word,
                NEAR_WEIGHT
                    * near.cosine.powi(power)
                    * length_weight(word)
                    * length_weight(&near.word),
            ));
        }
    }
    terms
}

/// Lowers everyday words. One such as `without` may be rare in code, and still says little.
fn everyday_weight(rarity: f32) -> f32 {
    0.3 + 0.7 * ((rarity - 0.2) / 0.4).clamp(0.0, 1.0)
}

fn length_weight(word: &str) -> f32 {
    if word.chars().nth(1).is_some() { 1.0 } else { LONE_WEIGHT }
}
