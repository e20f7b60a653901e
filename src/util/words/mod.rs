//! Cuts text into search terms, in the same way for records and for questions.
//!
//! `takeDamage` gives `take`, `damag` and `takedamage`. Numbers stay terms. Chinese, Japanese and
//! Korean have no spaces to cut at, so they give each character and each pair.

mod filler;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, TextAnalyzer};
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub use filler::is_filler;

/// A longer word is a hash or encoded data, and gives no term.
const MAX_WORD_BYTES: usize = 64;
const MAX_CACHED_WORDS: usize = 100_000;

/// A stretch of text with no space or punctuation in it.
pub enum Run<'a> {
    /// A word or an identifier.
    Word(&'a str),
    /// Chinese, Japanese or Korean characters, which may be several words.
    Unspaced(&'a str),
}

struct Tokenizer {
    stemmer: TextAnalyzer,
    /// The terms of words seen before. Code repeats its words, and stemming is the costly part.
    known: FxHashMap<Box<str>, Box<str>>,
}

thread_local! {
    static TOKENIZER: RefCell<Tokenizer> = RefCell::new(Tokenizer {
        stemmer: TextAnalyzer::builder(RawTokenizer::default())
            .filter(Stemmer::new(Language::English))
            .build(),
        known: FxHashMap::default(),
    });
}

/// Appends the terms of `text`, each followed by a space.
pub fn push_terms(text: &str, terms: &mut String) {
    // macOS writes an accent in a file name as a character of its own, after its letter.
    let composed = (!text.is_ascii() && !is_nfc(text)).then(|| text.nfc().collect::<String>());
    TOKENIZER.with_borrow_mut(|tokenizer| {
        for run in runs(composed.as_deref().unwrap_or(text)) {
            match run {
                Run::Word(word) if word.len() > MAX_WORD_BYTES => {}
                Run::Word(word) => tokenizer.push_word(word, terms),
                Run::Unspaced(run) => {
                    characters(run).chain(pairs(run)).for_each(|term| terms.extend([term, " "]))
                }
            }
        }
    });
}

/// The English stem of a word in lower case.
pub fn stem(lowercase: &str) -> String {
    TOKENIZER.with_borrow_mut(|tokenizer| tokenizer.stem(lowercase))
}

/// Normalises a name for comparing it whole, so that `take_damage` equals `TakeDamage`.
pub fn fold(name: &str) -> String {
    let mut folded = lowercase(name);
    folded.retain(|character| !matches!(character, '_' | '-' | ' '));
    if folded.is_ascii() { folded } else { folded.nfc().collect() }
}

/// Whether a character is Chinese, Japanese or Korean.
pub fn is_unspaced(character: char) -> bool {
    matches!(
        u32::from(character),
        0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x20000..=0x323AF
    )
}

/// Splits a text into runs, dropping the spaces and punctuation between them.
pub fn runs(mut text: &str) -> impl Iterator<Item = Run<'_>> {
    let is_word = |c: char| {
        if c.is_ascii() {
            c.is_ascii_alphanumeric() || c == '_'
        } else {
            c.is_alphanumeric() && !is_unspaced(c)
        }
    };
    std::iter::from_fn(move || {
        text = &text[text.find(|c| is_word(c) || is_unspaced(c))?..];
        let is_spaced = text.starts_with(is_word);
        let end =
            if is_spaced { text.find(|c| !is_word(c)) } else { text.find(|c| !is_unspaced(c)) };
        let (run, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(if is_spaced { Run::Word(run) } else { Run::Unspaced(run) })
    })
}

/// Each character of a run, as a string.
pub fn characters(run: &str) -> impl Iterator<Item = &str> {
    run.split_inclusive(|_| true)
}

/// Each pair of neighbouring characters in a run.
pub fn pairs(run: &str) -> impl Iterator<Item = &str> {
    run.char_indices()
        .zip(run.char_indices().skip(1))
        .map(|((start, _), (at, last))| &run[start..at + last.len_utf8()])
}

/// The words of an identifier in lower case: `m_HPBar2` gives `hp`, `bar` and `2`. A lone letter is
/// taken for a prefix and dropped.
pub fn parts(word: &str) -> Vec<String> {
    written_parts(word).map(lowercase).collect()
}

/// The [`parts`] of an identifier as they are written.
pub fn written_parts(word: &str) -> impl Iterator<Item = &str> {
    let pieces = word.split('_').flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (part, after) = rest.split_at(first_part_bytes(rest));
            rest = after;
            Some(part).filter(|part| !part.is_empty())
        })
    });
    pieces.filter(|part| part.chars().nth(1).is_some() || part.starts_with(char::is_numeric))
}

fn first_part_bytes(word: &str) -> usize {
    let starts_word = |(before, (at, letter)): &(char, (usize, char))| {
        let ends_acronym = || {
            let mut after = word[*at..].chars().skip(1);
            // The `s` of `NPCs` is a plural, not the start of a word.
            after.next().is_some_and(|next| {
                next.is_lowercase() && (next != 's' || after.next().is_some_and(char::is_lowercase))
            })
        };
        letter.is_uppercase() && (before.is_lowercase() || before.is_uppercase() && ends_acronym())
            || letter.is_numeric() != before.is_numeric()
    };
    let mut neighbours = word.chars().zip(word.char_indices().skip(1));
    neighbours.find(starts_word).map_or(word.len(), |(_, (at, _))| at)
}

/// Unlike `str::to_lowercase`, this gives a letter one form wherever it stands.
fn lowercase(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    }
}

impl Tokenizer {
    fn push_word(&mut self, word: &str, terms: &mut String) {
        if let Some(known) = self.known.get(word) {
            return terms.push_str(known);
        }
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            return terms.extend([word, " "]);
        }
        let start = terms.len();
        let whole = fold(word);
        let mut is_one_part = false;
        for part in written_parts(word) {
            if part.len() < word.len() {
                // A new identifier is mostly made of known words.
                self.push_word(part, terms);
            } else {
                terms.extend([self.stem(&lowercase(part)).as_str(), " "]);
            }
            is_one_part |= lowercase(part) == whole;
        }
        if whole.len() > 1 && !is_one_part {
            terms.extend([self.stem(&whole).as_str(), " "]);
        }
        if self.known.len() >= MAX_CACHED_WORDS {
            self.known.clear();
        }
        self.known.insert(word.into(), terms[start..].into());
    }

    fn stem(&mut self, lowercase: &str) -> String {
        self.stemmer
            .token_stream(lowercase)
            .next()
            .map_or_else(String::new, |token| token.text.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = String::new();
        push_terms(text, &mut terms);
        terms
    }

    #[test]
    fn identifiers_give_their_words_and_themselves() {
        assert_eq!(
            terms("m_HPBar2 takeDamage(10023)"),
            "hp bar 2 mhpbar2 take damag takedamag 10023 "
        );
        assert_eq!(terms("BP_Hero NPCs"), "bp hero bphero npcs ");
        assert_eq!(terms("_Über NPCsTalk ASsets x"), "über npcs talk npcstalk sset asset ");
    }

    #[test]
    fn chinese_gives_characters_and_pairs() {
        assert_eq!(terms("提升暴击x"), "提 升 暴 击 提升 升暴 暴击 ");
    }
}
