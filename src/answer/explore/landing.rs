//! Where a question lands: how well each record matches it, and what each has of its words.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::link::{Cache, Linker, Node, NodeKey};
use crate::record::{Kind, Origin, path};
use crate::search::{Cover, Ranked, Scope, SearchError, SearchIndex, Terms};
use crate::util::words::{self, Run};

/// A longer text has most words by chance.
const SHORT_TEXT_BYTES: f32 = 1000.0;
/// How much a word counts again where no earlier pick has it.
const NOVELTY_GAIN: f32 = 0.7;
/// A word in a record's text counts for this much of one in its name.
const TEXT_SHARE: f32 = 0.55;
/// Only this much of a record's text is looked through.
const MAX_TEXT_BYTES: usize = 6000;
/// A question is about the game, so what the studio did not write counts even less than in a search.
const FOREIGN_SHARE: f32 = 0.45;

/// The matches of a question.
pub struct Landing<'a> {
    pub linker: &'a Linker<'a>,
    pub terms: Terms,
    /// The most that any record could have of the question.
    pub whole: Cover,
    ranked: Vec<Ranked>,
    scores: FxHashMap<NodeKey, f32>,
    covers: Cache<NodeKey, Rc<Cover>>,
}

impl<'a> Landing<'a> {
    /// Searches for some words.
    pub fn new(
        words: &str,
        index: &SearchIndex,
        linker: &'a Linker<'a>,
    ) -> Result<Landing<'a>, SearchError> {
        let graph = &linker.graph;
        let visible = || graph.listing().iter().map(|(_, version)| *version).collect();
        let files = (!graph.hidden.is_empty()).then(visible);
        let scope = Scope { kinds: Vec::new(), files, wanted: Some(0) };
        let matches = index.matches(&path::composed(words), &scope, graph)?;
        let (mut ranked, terms) = (matches.ranked, matches.terms);
        for found in ranked.iter_mut().filter(|found| found.origin != Origin::Own) {
            found.score *= FOREIGN_SHARE;
        }
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = ranked.first().map_or(0.0, |best| best.score).max(f32::MIN_POSITIVE);
        ranked.iter_mut().for_each(|found| found.score /= best);
        let scores = ranked.iter().map(|found| (found.key, found.score)).collect();
        Ok(Landing {
            linker,
            whole: terms.whole(),
            terms,
            ranked,
            scores,
            covers: Cache::default(),
        })
    }

    /// The matches of some kinds, best first, each with its score from 0 to 1.
    pub fn ranked<'s>(&'s self, kinds: &'s [Kind]) -> impl Iterator<Item = (Node, f32)> + 's {
        let found = self.ranked.iter().filter(|found| kinds.contains(&found.kind));
        found.filter_map(|found| Some((self.linker.graph.node(found.key)?, found.score)))
    }

    /// A record's score, which is 0 if it does not match.
    pub fn score(&self, node: &Node) -> f32 {
        self.scores.get(&node.key()).copied().unwrap_or(0.0)
    }

    /// What a record has of the question in its names, and to a lesser degree in its text.
    pub fn cover(&self, node: &Node) -> Rc<Cover> {
        self.covers.get_or(node.key(), || {
            let title = node.title.as_deref().unwrap_or_default();
            let mut cover = self.terms.cover(&[&node.name, title].join(" "));
            let around = [&node.label(), path::stem(&node.path), node.best_summary().0].join(" ");
            cover.merge(&self.terms.cover(&around), 0.8);
            if let Some(span) = node.span.as_ref().filter(|_| self.score(node) > 0.0) {
                let source = self.linker.graph.source(node);
                let text = source.get(span.start as usize..span.end as usize).unwrap_or_default();
                let share = TEXT_SHARE * (SHORT_TEXT_BYTES / text.len() as f32).powf(0.3).min(1.0);
                cover.merge(
                    &self.terms.cover(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]),
                    share,
                );
            }
            if node.file().origin != Origin::Own {
                cover = cover.times(FOREIGN_SHARE);
            }
            Rc::new(cover)
        })
    }

    /// Picks the candidates that fit best, each with its fit from 0 to 1. Words that the earlier
    /// picks lack count extra, so that each part of a question gets an answer. A candidate with no
    /// word at all keeps `base` of its score.
    pub fn choose(
        &self,
        mut candidates: Vec<Candidate>,
        base: f32,
        most: usize,
    ) -> Vec<(Node, f32)> {
        let fullest =
            candidates.iter().map(|own| own.cover.total()).fold(f32::MIN_POSITIVE, f32::max);
        let (mut chosen, mut known): (Vec<(Node, f32)>, _) = (Vec::new(), Cover::default());
        while chosen.len() < most {
            let novelty = if chosen.is_empty() { 0.0 } else { NOVELTY_GAIN };
            let fit = |own: &Candidate| {
                own.score
                    * (base
                        + (1.0 - base) * own.cover.total() / fullest
                        + novelty * own.cover.gain(&known) / fullest)
            };
            let Some(best) = candidates.iter().position_min_by(|a, b| fit(b).total_cmp(&fit(a)))
            else {
                break;
            };
            let (fit, best) = (fit(&candidates[best]), candidates.remove(best));
            known.merge(&best.cover, 1.0);
            chosen.push((best.node, fit));
        }
        let first = chosen.first().map_or(0.0, |(_, fit)| *fit).max(f32::MIN_POSITIVE);
        chosen.into_iter().map(|(node, fit)| (node, (fit / first).min(1.0))).collect()
    }

    /// The name of the table that a question in Chinese lands on. Code calls the thing by that name.
    pub fn name_in_code(&self, subject: &str) -> Option<String> {
        let names_its_table = |row: &Node| {
            let table = self.linker.graph.parent(row);
            let mut rows = table.iter().flat_map(|table| self.linker.rows(table)).take(20);
            rows.all(|row| self.strength(row.title.as_deref().unwrap_or_default()) > 0.3)
        };
        let rows = self
            .ranked(&[Kind::Row])
            .take(5)
            .filter(|(_, score)| *score > 0.7 && !subject.is_ascii());
        let mut names = rows
            .filter(|(row, _)| names_its_table(row))
            .map(|(row, _)| row.table_name().to_owned());
        names.find(|name| name.is_ascii() && self.strength(name) < 0.5)
    }

    /// How much of the question a weight is, from 0 to 1.
    pub fn share(&self, weight: f32) -> f32 {
        weight / self.whole.total().max(f32::MIN_POSITIVE)
    }

    /// How well a short text matches, where 1 is as much as the question's rarest word.
    pub fn strength(&self, text: &str) -> f32 {
        (self.terms.cover(text).total() / self.whole.peak().max(f32::MIN_POSITIVE)).min(1.5)
    }

    /// Says why the answer may be beside the point.
    pub fn doubt(&self, subject: &str) -> Option<Doubt> {
        let spaced = words::runs(subject).filter_map(|run| match run {
            Run::Word(word) if word.len() > 2 => Some((word, self.terms.lacks(word)?)),
            Run::Word(_) | Run::Unspaced(_) => None,
        });
        let (mut lacking, known): (Vec<_>, Vec<_>) = spaced.unique().partition(|(_, lacks)| *lacks);
        let is_grave = !self.terms.has_any_word() || lacking.len() >= known.len().max(1);
        // A question has many words that no file needs, but the things that it names should be found.
        let is_name = |word: &str| {
            let is_noun = ["the ", "The "]
                .iter()
                .any(|article| subject.contains(&format!("{article}{word}")));
            is_noun
                || !subject.starts_with(word)
                    && word.contains(|c: char| c.is_uppercase() || c == '_')
        };
        lacking.retain(|(word, _)| is_grave || is_name(word));
        let lacking = lacking.iter().map(|(word, _)| format!("`{word}`")).join(" or ");
        let text = match (is_grave, lacking.is_empty()) {
            _ if self.ranked.is_empty() => "Nothing in the project fits the question.".into(),
            (true, true) => "Nothing fits well. These are the nearest facts.".into(),
            (true, false) => format!(
                "Nothing fits well, since no file says {lacking}. These are the nearest facts."
            ),
            (false, false) => format!("No file says {lacking}."),
            (false, true) => return None,
        };
        Some(Doubt { text, is_grave })
    }
}

/// A reason to mistrust an answer.
pub struct Doubt {
    pub text: String,
    /// Most of the question found nothing.
    pub is_grave: bool,
}

/// A record that may be told.
pub struct Candidate {
    pub node: Node,
    pub score: f32,
    pub cover: Cover,
}
