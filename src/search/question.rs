//! Reads a question as weighted terms.

use super::Result;
use super::index::{Fields, GLOSS_MARK};
use super::postings::Reader;
use crate::words::{self, Run};

/// A pasted page is no question, and each term costs a pass over its postings.
const MOST_WORDS: usize = 48;

/// How much terms count beside a plain word: two words joined, part of an identifier, one character of a run.
const JOINED_WEIGHT: f32 = 0.5;
const PART_WEIGHT: f32 = 0.6;
const CHARACTER_WEIGHT: f32 = 0.3;

const FILLER: &str = "a about after all an and any are as at be before by can do does for from has have how i if in into \
    is it its me my of on or should so some that the their them then there these they this to up was we what when \
    where which while who why will with";
const UNSPACED_FILLER: &str = "的了是在和与或吗呢么怎什哪里个这那有要用把被时候如何";

pub struct Question {
    pub terms: Vec<QueryTerm>,
    /// Whole names that a record may have, folded, each with how much such a match says.
    pub names: Vec<(String, f32)>,
    /// The question is nothing but a name.
    pub is_name: bool,
    pub mentions_tests: bool,
}

pub struct QueryTerm {
    pub text: String,
    pub weight: f32,
}

impl Question {
    pub fn read(text: &str) -> Question {
        let runs: Vec<Run<'_>> = words::runs(text).take(MOST_WORDS).collect();
        let is_filler = |run: &Run<'_>| matches!(run, Run::Word(word) if FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word)));
        let keeps_filler = runs.iter().all(is_filler);
        let is_name = !text.trim().contains(' ') && runs.len() <= 3;
        let mut question = Question { terms: Vec::new(), names: Vec::new(), is_name, mentions_tests: false };
        let mut previous: Option<String> = None;
        for (index, run) in runs.iter().enumerate() {
            match run {
                Run::Word(word) => {
                    let whole = words::fold(word);
                    // `hit box` may be written `hitbox` or `HitBox`.
                    if let Some(joined) = previous.replace(whole.clone()).map(|previous| previous + &whole) {
                        question.add(words::stem(&joined), JOINED_WEIGHT);
                    }
                    if keeps_filler || !is_filler(run) {
                        question.add_word(word, whole, index);
                    }
                }
                Run::Unspaced(run) => question.add_unspaced(run),
            }
        }
        question.names.push((words::fold(text.trim()), 1.0));
        if let (true, Some(Run::Word(last))) = (is_name, runs.last()) {
            question.names.push((words::fold(last), 0.9));
        }
        question.mentions_tests =
            question.terms.iter().any(|term| ["test", "exampl", "sampl", "benchmark"].contains(&term.text.as_str()));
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
        let is_filler = |term: &str| term.chars().all(|character| UNSPACED_FILLER.contains(character));
        let is_alone = run.chars().nth(1).is_none();
        for character in words::characters(run).filter(|character| is_alone || !is_filler(character)).take(MOST_WORDS) {
            self.add(character.to_owned(), if is_alone { 1.0 } else { CHARACTER_WEIGHT });
        }
        for pair in words::pairs(run).filter(|pair| !is_filler(pair)).take(MOST_WORDS) {
            self.add(pair.to_owned(), 1.0);
        }
    }

    fn add(&mut self, text: String, weight: f32) {
        match self.terms.iter_mut().find(|term| term.text == text) {
            Some(term) => term.weight = term.weight.max(weight),
            None => self.terms.push(QueryTerm { text, weight }),
        }
    }

    /// Adds what the project's own bilingual comments and headers give as a term's translation.
    pub fn widen_by_glossary(&mut self, reader: &Reader<'_>, fields: Fields) -> Result<()> {
        let own: Vec<(String, f32)> = self.terms.iter().map(|term| (term.text.clone(), term.weight)).collect();
        for (term, weight) in own {
            let prefix = format!("{term}{GLOSS_MARK}");
            let mut translations = Vec::new();
            for pair in reader.terms(fields.gloss, &prefix, |_| true)? {
                translations.push((reader.count(fields.gloss, &pair)?, pair[prefix.len()..].to_owned()));
            }
            translations.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
            let total: u32 = translations.iter().map(|(count, _)| count).sum();
            for (count, translation) in translations.into_iter().take(2).filter(|(count, _)| *count > 0) {
                // A word's share of the pairs says how sure its translation is, and one pair alone says little.
                let share = count as f32 / (total + 1) as f32;
                self.add(translation, weight * (share * 1.5).min(0.8));
            }
        }
        Ok(())
    }
}
