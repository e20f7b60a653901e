//! Measures how much of a question a text has.

use rustc_hash::FxHashMap;

use crate::util::words;

/// A term of less weight is only a guess at what a word of the question means.
const MIN_SURE_WEIGHT: f32 = 0.6;
/// A concept of less weight is an everyday word, and one of less than the second a lone character.
const MIN_TELLING_WEIGHT: f32 = 0.9;
const MIN_WORD_WEIGHT: f32 = 0.3;

/// The terms of a question that the project has.
#[derive(Default)]
pub struct Terms {
    /// For each term, the index of its concept and its weight in the ranking.
    weights: FxHashMap<String, (usize, f32)>,
    concepts: Vec<Concept>,
}

struct Concept {
    /// The question's own term, and its weight.
    own: (String, f32),
    /// The highest weight of any of its terms.
    best: f32,
    /// The project has the word itself, or a synonym or translation of it.
    is_known: bool,
}

/// For each concept of a question, the weight of its best term in some text.
#[derive(Clone, Default)]
pub struct Cover(Vec<f32>);

impl Terms {
    /// Starts the next concept.
    pub(super) fn begin(&mut self, own: (String, f32)) {
        self.concepts.push(Concept { own, best: 0.0, is_known: false });
    }

    /// Adds a term of the concept `number`, which is counted from 1.
    pub(super) fn add(&mut self, term: &str, number: u32, weight: f32, sureness: f32) {
        let concept = &mut self.concepts[number as usize - 1];
        concept.best = concept.best.max(weight);
        concept.is_known |= sureness >= MIN_SURE_WEIGHT * concept.own.1;
        let known = self.weights.entry(term.into()).or_default();
        if weight > known.1 {
            *known = (number as usize - 1, weight);
        }
    }

    /// Returns what a text has of the question.
    pub fn cover(&self, text: &str) -> Cover {
        let (mut terms, mut cover) = (String::new(), vec![0.0_f32; self.concepts.len()]);
        words::push_terms(text, &mut terms);
        for (concept, weight) in terms.split(' ').filter_map(|term| self.weights.get(term)) {
            cover[*concept] = cover[*concept].max(*weight);
        }
        Cover(cover)
    }

    /// Returns the most that any text could have.
    pub fn whole(&self) -> Cover {
        Cover(self.concepts.iter().map(|concept| concept.best).collect())
    }

    /// Whether the project lacks one of the question's words, and any synonym of it. There is no
    /// answer for an everyday word.
    pub fn lacks(&self, word: &str) -> Option<bool> {
        let stem = words::stem(&words::fold(word));
        let concept = self.concepts.iter().find(|concept| concept.own.0 == stem)?;
        (concept.is_known || concept.own.1 >= MIN_TELLING_WEIGHT).then_some(!concept.is_known)
    }

    /// Whether the project has any whole word of the question, or a synonym of one.
    pub fn has_any_word(&self) -> bool {
        self.concepts.iter().any(|concept| concept.is_known && concept.own.1 >= MIN_WORD_WEIGHT)
    }
}

impl Cover {
    /// The sum of the weights.
    pub fn total(&self) -> f32 {
        self.0.iter().sum()
    }

    /// The weight of the rarest concept that the text has.
    pub fn peak(&self) -> f32 {
        self.0.iter().copied().fold(0.0, f32::max)
    }

    /// How much this has beyond what is `known`.
    pub fn gain(&self, known: &Cover) -> f32 {
        let known = known.0.iter().chain(std::iter::repeat(&0.0));
        self.0.iter().zip(known).map(|(own, known)| (own - known).max(0.0)).sum()
    }

    /// Multiplies the weights.
    pub fn times(self, factor: f32) -> Cover {
        Cover(self.0.into_iter().map(|weight| weight * factor).collect())
    }

    /// Takes in another cover, whose weights count `factor` times.
    pub fn merge(&mut self, other: &Cover, factor: f32) {
        self.0.resize(self.0.len().max(other.0.len()), 0.0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = own.max(other * factor));
    }
}
