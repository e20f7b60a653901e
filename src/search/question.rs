//! Reads a question as weighted concepts, each of which any of several terms may stand for.

use super::intent::Intent;
use crate::util::words::{self, Run};

/// How much terms count beside a plain word: two words joined, and part of an identifier.
const JOINED_WEIGHT: f32 = 0.5;
const PART_WEIGHT: f32 = 0.6;
/// The same for a run with no spaces, where most characters and many pairs are no words.
const CHARACTER_WEIGHT: f32 = 0.2;
const PAIR_WEIGHT: f32 = 0.5;

pub struct Question {
    pub text: String,
    pub concepts: Vec<Concept>,
    /// Whole names that a record may have, folded, each with how much such a match says.
    pub names: Vec<(String, f32)>,
    /// The question is nothing but a name.
    pub is_name: bool,
    pub intents: Vec<Intent>,
}

pub struct Concept {
    /// The question's own term, then its translations and near words, each with its weight.
    pub terms: Vec<(String, f32)>,
}

impl Question {
    /// A pasted page is no question, and each term costs a pass over its postings.
    pub const MAX_WORDS: usize = 48;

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
        // Inside a sentence, only what is written like a name is taken for one.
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
        self.widen(&term.clone(), [(term, weight)]);
    }

    /// Lets further terms stand for one of the question's own.
    pub fn widen(&mut self, own: &str, terms: impl IntoIterator<Item = (String, f32)>) {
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

    /// Whether it is one name of several words, as `takeDamage` is.
    pub fn is_identifier(&self) -> bool {
        self.is_name && self.text.is_ascii() && words::parts(&self.text).len() > 1
    }

    pub fn own_terms(&self) -> Vec<(String, f32)> {
        self.concepts.iter().map(|concept| concept.terms[0].clone()).collect()
    }
}

/// The terms under which the index has a word, which share its weight.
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
