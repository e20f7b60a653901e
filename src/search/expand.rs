//! Expands a question with no model, using the built-in lexicon, the project's own translations and
//! other spellings.

use pinyin::ToPinyin;

use super::index::GLOSS_MARK;
use super::names::near_spellings;
use super::postings::Reader;
use super::question::{Question, terms_of};
use super::{Result, lexicon};
use crate::util::words;

/// How much a synonym and a translation count beside the question's own word.
const SYNONYM_WEIGHT: f32 = 0.8;
const TRANSLATION_WEIGHT: f32 = 1.0;
const GLOSS_WEIGHT: f32 = 0.8;
const PINYIN_WEIGHT: f32 = 0.75;
/// The weight of a longer word that begins with the question's word, as `configuration` does with
/// `config`.
const LONGER_WEIGHT: f32 = 0.3;
/// The weight of a name that is one typo away from the question. A name that begins with the
/// question gets half.
const NEAR_NAME_WEIGHT: f32 = 0.7;
const MAX_ALTERNATIVES: usize = 20;

impl Question {
    /// Adds synonyms, translations, longer words and near spellings as alternative terms.
    pub fn expand_by_words(&mut self, reader: &Reader<'_>) -> Result<()> {
        let (own, fields) = (self.own_terms(), reader.fields);
        self.expand_by_lexicon(&own);
        for (term, weight) in &own {
            self.expand_by_glossary(term, *weight, reader)?;
            self.expand(term, in_pinyin(term).map(|spelt| (words::stem(&spelt), PINYIN_WEIGHT)));
            if term.len() >= 4
                && term.starts_with(|letter: char| letter.is_ascii_alphabetic())
                && *weight >= 1.0
            {
                let longer =
                    reader.terms(fields.name, term, |longer| longer.len() <= term.len() + 6)?;
                let longer = reader.live(fields.name, longer, MAX_ALTERNATIVES)?;
                self.expand(term, longer.into_iter().map(|longer| (longer, LONGER_WEIGHT)));
            }
        }
        self.expand_by_spelling(reader)
    }

    /// Whether any record has any of the question's terms or names.
    pub fn has_match(&self, reader: &Reader<'_>) -> Result<bool> {
        let fields = reader.fields;
        let terms = self.concepts.iter().flat_map(|concept| &concept.terms);
        let texts = [fields.name, fields.about, fields.summary, fields.body];
        let in_texts = terms.flat_map(|(term, _)| texts.map(|field| (field, term)));
        for (field, term) in
            in_texts.chain(self.names.iter().map(|(name, _)| (fields.whole_name, name)))
        {
            if reader.count(field, term)? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn expand_by_lexicon(&mut self, own: &[(String, f32)]) {
        let long: Vec<&str> = lexicon::long_words_in(&self.text).collect();
        // A user who asks for an identifier wants its words more than their synonyms.
        let weight = if self.is_identifier() { 0.4 } else { 1.0 };
        for term in own.iter().map(|(term, _)| term.as_str()).chain(long) {
            for word in lexicon::groups_with(term).flat_map(|group| group.split(' ')) {
                let share = match word {
                    // A pair of characters or words that the lexicon lists is a real word, so it
                    // counts in full.
                    _ if words::stem(word) == term => 1.0,
                    _ if word.is_ascii() == term.is_ascii() => SYNONYM_WEIGHT,
                    _ => TRANSLATION_WEIGHT,
                };
                self.expand(term, terms_of(word, weight * share));
            }
        }
    }

    /// Adds what the project's own bilingual comments and headers give as a term's translation.
    fn expand_by_glossary(&mut self, term: &str, weight: f32, reader: &Reader<'_>) -> Result<()> {
        let prefix = format!("{term}{GLOSS_MARK}");
        let mut translations = Vec::new();
        for pair in reader.terms(reader.fields.gloss, &prefix, |_| true)? {
            translations
                .push((reader.count(reader.fields.gloss, &pair)?, pair[prefix.len()..].to_owned()));
        }
        translations.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        let total: u32 = translations.iter().map(|(count, _)| count).sum();
        // A word's share of the pairs says how sure its translation is, and one pair alone says
        // little.
        let weigh =
            |count: u32| weight * (count as f32 / (total + 1) as f32 * 1.5).min(GLOSS_WEIGHT);
        let best = translations.into_iter().take(2).filter(|(count, _)| *count > 0);
        self.expand(term, best.map(|(count, translation)| (translation, weigh(count))));
        Ok(())
    }

    /// Treats an identifier that no record is named as a typo, or as the start of a name.
    fn expand_by_spelling(&mut self, reader: &Reader<'_>) -> Result<()> {
        let (whole, fields) = (words::fold(&self.text), reader.fields);
        if !self.is_name || !whole.is_ascii() || reader.count(fields.whole_name, &whole)? > 0 {
            return Ok(());
        }
        let is_written = reader.count(fields.body, &words::stem(&whole))? > 0;
        let typos = if is_written { Vec::new() } else { near_spellings(reader, &whole)? };
        for name in typos {
            let weight = NEAR_NAME_WEIGHT / strsim::osa_distance(&name, &whole).max(1) as f32;
            self.names.push((name, weight));
        }
        if self.is_identifier() {
            let longer = reader.live(
                fields.whole_name,
                reader.terms(fields.whole_name, &whole, |_| true)?,
                MAX_ALTERNATIVES,
            )?;
            self.names.extend(longer.into_iter().map(|name| (name, NEAR_NAME_WEIGHT / 2.0)));
        }
        Ok(())
    }
}

/// Spells a Chinese word of two characters as an identifier would: `通关` as `tongguan`.
fn in_pinyin(term: &str) -> Option<String> {
    let syllables = term.to_pinyin().map(|syllable| Some(syllable?.plain().replace('ü', "v")));
    syllables.collect::<Option<String>>().filter(|_| term.chars().count() == 2)
}
