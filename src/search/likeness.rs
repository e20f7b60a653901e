//! Compares short texts that are in no index: memories, tool documents and the tags of dialogue
//! lines.

use rustc_hash::FxHashMap;

use crate::model::vectors::{Model, Result, vector};
use crate::util::words;

/// The weight of shared words in a score by meaning. A model knows no ids and none of a studio's
/// own names, so shared words have to count too.
const WORDS_SHARE: f32 = 0.1;
/// The mean vector of a few texts mostly reflects those texts, so it is computed as if there were
/// this many more texts with a zero vector.
const BLANK_TEXTS: usize = 6;

/// The similarity of each of some questions to each of some texts.
pub struct Similarity {
    /// For each question, a score from 0 to 1 for each text.
    pub scores: Vec<Vec<f32>>,
    /// Whether a model was used, and not only shared words.
    pub is_by_meaning: bool,
}

type Bag = FxHashMap<String, f32>;

impl Similarity {
    /// Scores by the cosine similarity of terms, each weighted by its rarity among the texts.
    pub fn by_words(questions: &[&str], texts: &[&str]) -> Similarity {
        let [mut questions, mut texts]: [Vec<Bag>; 2] =
            [questions, texts].map(|all| all.iter().map(|text| bag(text)).collect());
        let mut having: FxHashMap<String, f32> = FxHashMap::default();
        texts
            .iter()
            .flat_map(Bag::keys)
            .for_each(|term| *having.entry(term.clone()).or_default() += 1.0);
        let count = texts.len() as f32;
        for bag in questions.iter_mut().chain(&mut texts) {
            for (term, weight) in bag.iter_mut() {
                *weight =
                    weight.sqrt() * (1.0 + count / having.get(term).copied().unwrap_or(1.0)).ln();
            }
            let length = bag
                .values()
                .map(|weight| weight * weight)
                .sum::<f32>()
                .sqrt()
                .max(f32::MIN_POSITIVE);
            bag.values_mut().for_each(|weight| *weight /= length);
        }
        let cosine = |a: &Bag, b: &Bag| {
            a.iter()
                .filter_map(|(term, weight)| Some(weight * b.get(term)?))
                .fold(0.0, |sum, part| sum + part)
        };
        let scores = questions
            .iter()
            .map(|question| texts.iter().map(|text| cosine(question, text)).collect())
            .collect();
        Similarity { scores, is_by_meaning: false }
    }

    /// Scores mostly by the cosine similarity of the model's vectors, and partly by shared words.
    pub fn by_meaning(model: &Model, questions: &[&str], texts: &[&str]) -> Result<Similarity> {
        let all = [questions, texts].concat();
        let vectors = match model {
            Model::Words(model) => model.sentences(&all)?,
            Model::Texts(endpoint) => endpoint.embed_with_few_retries(&all)?,
        };
        let mut vectors: Vec<_> = vectors.iter().map(|bytes| vector::direction(bytes)).collect();
        // The mean vector is subtracted, because what all texts have in common tells none of them
        // apart.
        let mut mean = Vec::new();
        for text in vectors[questions.len()..].iter().filter(|text| !text.is_empty()) {
            vector::add(&mut mean, text, 1.0 / (texts.len() + BLANK_TEXTS) as f32);
        }
        vectors
            .iter_mut()
            .flat_map(|own| own.iter_mut().zip(&mean))
            .for_each(|(part, mean)| *part -= mean);
        let vectors: Vec<Vec<i8>> = vectors.iter().map(|own| vector::quantise(own)).collect();
        let (asked, offered) = vectors.split_at(questions.len());
        let mut scores = Similarity::by_words(questions, texts).scores;
        for (question, scores) in asked.iter().zip(&mut scores) {
            for (text, score) in offered.iter().zip(scores) {
                let cosine = vector::cosine(question, text).filter(|_| !text.is_empty());
                *score = cosine.map_or(*score, |cosine| {
                    cosine.max(0.0) * (1.0 - WORDS_SHARE) + *score * WORDS_SHARE
                });
            }
        }
        Ok(Similarity { scores, is_by_meaning: true })
    }

    /// Returns the indexes of the texts that have anything in common with the first question, the
    /// most similar first.
    pub fn best(&self) -> Vec<usize> {
        let scores = &self.scores[0];
        let mut order: Vec<usize> =
            (0..scores.len()).filter(|index| scores[*index] > 0.0).collect();
        order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        order
    }
}

fn bag(text: &str) -> Bag {
    let (mut terms, mut bag) = (String::new(), Bag::default());
    words::push_terms(text, &mut terms);
    terms
        .split_whitespace()
        .filter(|term| !words::is_filler(term))
        .for_each(|term| *bag.entry(term.to_owned()).or_default() += 1.0);
    bag
}
