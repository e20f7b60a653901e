//! Parses a question into weighted concepts, each of which several terms may match.

use super::intent::Intent;
use crate::util::words::{self, Run};

/// The weights, relative to a plain word, of two joined words and of one part of an identifier.
const JOINED_WEIGHT: f32 = 0.5;
const PART_WEIGHT: f32 = 0.6;
/// The weights of terms from text with no spaces, where most characters and many pairs are not
/// words.
const CHARACTER_WEIGHT: f32 = 0.2;
const PAIR_WEIGHT: f32 = 0.5;

/// A parsed search query.
pub struct Question {
    /// The query as it was typed, without surrounding spaces.
    pub text: String,
    pub concepts: Vec<Concept>,
    /// Folded whole names that a record may have, each with the weight of such a match.
    pub names: Vec<(String, f32)>,
    /// The question is nothing but a name.
    pub is_name: bool,
    /// The kinds of result that the question asks for.
    pub intents: Vec<Intent>,
}

/// One word of the question, with the terms that may match it.
pub struct Concept {
    /// The question's own term, then its translations and near words, each with its weight.
    pub terms: Vec<(String, f32)>,
}

impl Question {
    /// Further words are ignored, since each term costs a pass over its postings and a user may
    /// paste a whole page.
    pub const MAX_WORDS: usize = 48;

    /// Parses a question, without looking at the index.
    pub fn read(text: &str) -> Question {
        let text = text.trim();
        let runs: Vec<Run<'_>> = words::runs(text).take(Question::MAX_WORDS).collect();
        let is_filler = |run: &Run<'_>| matches!(run, Run::Word(word) if words::is_filler(word));
        let keeps_filler = runs.iter().all(is_filler);
        let is_name = !text.contains(' ') && runs.len() <= 3;
        let mut question = Question {
            text: text.to_owned(),
            concepts: Vec::new(),
            names: Vec::new(),
            is_name,
            intents: Intent::all_in(text),
        };
        let mut previous: Option<String> = None;
        for (index, run) in runs.iter().enumerate() {
            match run {
                Run::Word(word) => {
                    let whole = words::fold(word);
                    // `hit box` may be written `hitbox` or `HitBox`.
                    if let Some(joined) =
                        previous.replace(whole.clone()).map(|previous| previous + &whole)
                    {
                        question.add(words::stem(&joined), JOINED_WEIGHT);
                    }
                    if keeps_filler || !is_filler(run) {
                        question.add_word(word, whole, index);
                    }
                }
                Run::Unspaced(run) => question.add_unspaced(run),
            }
        }
        question.names.push((words::fold(text), 1.0));
        if let (true, Some(Run::Word(last))) = (is_name, runs.last()) {
            question.names.push((words::fold(last), 0.9));
        }
        question
    }

    fn add_word(&mut self, word: &str, whole: String, index: usize) {
        let parts = words::parts(word);
        let is_compound = parts.first() != Some(&whole);
        for part in &parts {
            self.add(words::stem(part), if is_compound { PART_WEIGHT } else { 1.0 });
        }
        if is_compound {
            self.add(words::stem(&whole), 1.0);
        }
        // Inside a sentence, only a compound or capitalised word is taken for a name.
        if parts.len() > 1 || index > 0 && word.starts_with(char::is_uppercase) {
            self.names.push((whole, if parts.len() > 1 { 0.5 } else { 0.25 }));
        }
    }

    fn add_unspaced(&mut self, run: &str) {
        let is_alone = run.chars().nth(1).is_none();
        for character in words::characters(run)
            .filter(|character| is_alone || !words::is_filler(character))
            .take(Question::MAX_WORDS)
        {
            self.add(character.to_owned(), if is_alone { 1.0 } else { CHARACTER_WEIGHT });
        }
        for pair in
            words::pairs(run).filter(|pair| !words::is_filler(pair)).take(Question::MAX_WORDS)
        {
            self.add(pair.to_owned(), PAIR_WEIGHT);
        }
    }

    fn add(&mut self, term: String, weight: f32) {
        self.expand(&term.clone(), [(term, weight)]);
    }

    /// Adds alternative terms for `own`, one of the question's own terms.
    pub fn expand(&mut self, own: &str, terms: impl IntoIterator<Item = (String, f32)>) {
        let place =
            self.concepts.iter().position(|concept| concept.own() == own).unwrap_or_else(|| {
                self.concepts.push(Concept { terms: vec![(own.to_owned(), 0.0)] });
                self.concepts.len() - 1
            });
        for (term, weight) in terms {
            // A word that the question has itself must not count twice.
            if term != own
                && self
                    .concepts
                    .iter()
                    .any(|concept| concept.own() == term && concept.terms[0].1 >= weight)
            {
                continue;
            }
            let known = &mut self.concepts[place].terms;
            match known.iter_mut().find(|(known, _)| *known == term) {
                Some((_, known)) => *known = known.max(weight),
                None => known.push((term, weight)),
            }
        }
    }

    /// Multiplies the weights of one of the question's own terms and of its alternatives.
    pub fn scale(&mut self, own: &str, factor: f32) {
        let concepts = self.concepts.iter_mut().filter(|concept| concept.own() == own);
        concepts.flat_map(|concept| &mut concept.terms).for_each(|(_, weight)| *weight *= factor);
    }

    /// Whether the question is one name of several words, such as `takeDamage`.
    pub fn is_identifier(&self) -> bool {
        self.is_name && self.text.is_ascii() && words::parts(&self.text).len() > 1
    }

    /// Returns the question's own terms with their weights, without alternatives.
    pub fn own_terms(&self) -> Vec<(String, f32)> {
        self.concepts.iter().map(|concept| concept.terms[0].clone()).collect()
    }
}

/// Returns the terms that the index has for a word, which share the word's weight.
pub fn terms_of(word: &str, weight: f32) -> Vec<(String, f32)> {
    if word.starts_with(words::is_unspaced) && word.chars().count() > 2 {
        words::pairs(word).map(|pair| (pair.to_owned(), weight / 2.0)).collect()
    } else {
        vec![(words::stem(word), weight)]
    }
}

impl Concept {
    fn own(&self) -> &str {
        &self.terms[0].0
    }
}
