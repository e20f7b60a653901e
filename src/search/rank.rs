//! Orders the matches of a question. Names rank above text, definitions above uses, and the
//! studio's own files above others. Hits in many files are preferred to many hits in one file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::combine::{Scope, WEAKEST_SHARE, combine};
use super::cover::Terms;
use super::index::DocTable;
use super::meaning::QuestionVector;
use super::postings::Reader;
use super::question::Question;
use super::ranked::Ranked;
use super::score::Scorer;
use super::translations::fold_translations;
use super::{Result, SearchIndex};
use crate::link::{Graph, NodeKey};
use crate::record::{FileVersion, path};
use crate::util::words;

/// This many of the best matches are fetched, to weigh how often each is referred to and to order
/// ties by id.
const FETCHED: usize = 60;

/// When only the first results are wanted, at least this many matches are sorted, and the best
/// matches of as many further files.
const MIN_ORDERED: usize = 1000;

/// This many of the best matches are rescored by their vectors.
const RESCORED: usize = 200;

/// How much the closeness in meaning of a record, and that of its file, count.
const CLOSENESS_WEIGHT: f32 = 0.35;
const FILE_CLOSENESS_WEIGHT: f32 = 0.3;
/// A score is multiplied by this factor for each better hit in the same file.
const REPEAT_SHARE: f32 = 0.55;

/// The result of a search.
pub struct Ranking {
    /// The matching records, best first.
    pub keys: Vec<NodeKey>,
    /// How many more records match, when not all results were wanted.
    pub beyond: usize,
    /// What the records were found by.
    pub terms: Terms,
}

/// The scored matches of a question.
pub struct Matches {
    /// The best matches, best first.
    pub ranked: Vec<Ranked>,
    unordered: Vec<Ranked>,
    /// What the records were found by.
    pub terms: Terms,
}

impl SearchIndex {
    /// Scores the records that match a question. Unlike a search, it keeps the weak matches, and
    /// does not lower further matches in a file.
    pub fn matches(&self, text: &str, scope: &Scope, graph: &Graph<'_>) -> Result<Matches> {
        let reader = Reader::new(&self.terms)?;
        let mut question = Question::read(text);
        let mut question_vector = None;
        // A user who types an existing identifier wants that record, and need not wait for a model.
        let is_known_name = question.is_identifier()
            && reader.count(reader.fields.whole_name, &words::fold(&question.text))? > 0;
        if !is_known_name {
            question.expand_by_words(&reader)?;
            question_vector =
                self.meaning.as_ref().and_then(|meaning| meaning.read(&mut question, &reader));
        }
        let mut scorer = Scorer::new(&reader);
        scorer.score(&question, is_known_name)?;
        scorer.admit(
            question_vector.as_ref().map_or(&[], |question_vector| &question_vector.closest),
        )?;
        // A record that only its vector found has no score yet, so it must not be cut.
        let may_cut = question_vector
            .as_ref()
            .is_none_or(|question_vector| question_vector.closest.is_empty());
        let kept = scope.wanted.filter(|_| may_cut);
        let kept = kept.map(|wanted| wanted.saturating_mul(4).max(MIN_ORDERED));
        let (matches, doc_table) = (scorer.take_matches(), reader.doc_table);
        let mut ranked = combine(matches, &scorer.files, (&question, scope), kept, doc_table);
        fold_translations(&mut ranked, graph);
        let unordered =
            kept.map(|kept| set_aside(&mut ranked, kept, doc_table)).unwrap_or_default();
        sort(&mut ranked);
        // A long record is indexed in passages, and its best passage counts.
        let mut seen = FxHashSet::default();
        ranked.retain(|found| seen.insert(found.key));
        question_vector
            .iter()
            .for_each(|question_vector| add_closeness(&mut ranked, question_vector));
        Ok(Matches { ranked, unordered, terms: scorer.terms })
    }

    /// Finds and ranks the records that answer a question.
    pub fn search(&self, text: &str, scope: &Scope, graph: &Graph<'_>) -> Result<Ranking> {
        let Matches { mut ranked, unordered, terms } = self.matches(text, scope, graph)?;
        let weakest = ranked.first().map_or(0.0, |best| best.score * WEAKEST_SHARE);
        let beyond = count_further(&ranked, unordered, weakest);
        let mut files = FxHashSet::default();
        ranked.retain(|found| files.insert(found.key.0) || is_listed_later(found));
        ranked.retain(|found| found.score >= weakest);
        spread(&mut ranked);

        let rest = ranked.split_off(ranked.len().min(FETCHED));
        let mut best: Vec<_> =
            ranked.into_iter().filter_map(|found| Some((graph.node(found.key)?, found))).collect();
        for (node, found) in &mut best {
            let is_spelt_so = found.is_named && text.trim().ends_with(&node.name);
            found.score *=
                1.0 + 0.02 * graph.popularity(node).ln_1p() + if is_spelt_so { 0.2 } else { 0.0 };
            // Among records of the same name, the one in the file of that name is the main one.
            if found.is_named && words::fold(path::stem(&node.path)) == words::fold(&node.name) {
                found.score *= 1.15;
            }
        }
        best.sort_by(|(a, x), (b, y)| y.score.total_cmp(&x.score).then_with(|| a.id.cmp(&b.id)));
        let keys =
            best.into_iter().map(|(_, found)| found).chain(rest).map(|found| found.key).collect();
        Ok(Ranking { keys, terms, beyond })
    }
}

/// Whether a match is listed after a better one in its file. The file itself then adds nothing.
fn is_listed_later(found: &Ranked) -> bool {
    found.key.1 != 0 || found.is_named
}

/// Counts the answers that the matches which were set aside add to the ordered ones.
fn count_further(ordered: &[Ranked], mut further: Vec<Ranked>, weakest: f32) -> usize {
    further.retain(|found| found.score >= weakest);
    let mut best_in_file: FxHashMap<u32, &Ranked> = FxHashMap::default();
    for found in ordered.iter().chain(&further).filter(|_| !further.is_empty()) {
        let best = best_in_file.entry(found.file_place).or_insert(found);
        if order(found, best).is_lt() {
            *best = found;
        }
    }
    let mut seen: FxHashSet<NodeKey> = ordered.iter().map(|found| found.key).collect();
    seen.reserve(further.len());
    let is_listed = |found: &&Ranked| {
        is_listed_later(found) || best_in_file[&found.file_place].key == found.key
    };
    further.iter().filter(is_listed).filter(|found| seen.insert(found.key)).count()
}

/// Removes and returns the weaker matches, which are not worth sorting. The best match of each file
/// stays, or one large table could fill the list.
fn set_aside(ranked: &mut Vec<Ranked>, kept: usize, doc_table: &DocTable) -> Vec<Ranked> {
    if ranked.len() / 2 <= kept {
        return Vec::new();
    }
    ranked.select_nth_unstable_by(kept, order);
    let best = ranked[..kept].to_vec();
    let mut rest = std::mem::replace(ranked, best);
    let mut firsts: Vec<Option<usize>> = vec![None; doc_table.files.len()];
    for (place, found) in rest.iter().enumerate().skip(kept) {
        let first = &mut firsts[found.file_place as usize];
        if first.is_none_or(|first| order(found, &rest[first]).is_lt()) {
            *first = Some(place);
        }
    }
    let mut firsts: Vec<usize> = firsts.into_iter().flatten().collect();
    if firsts.len() > kept {
        firsts.select_nth_unstable_by(kept, |a, b| order(&rest[*a], &rest[*b]));
        firsts.truncate(kept);
    }
    ranked.extend(firsts.iter().map(|place| rest[*place]));
    firsts.sort_unstable();
    // Removing from the end keeps the remaining indexes valid.
    for place in (0..kept).chain(firsts).rev() {
        rest.swap_remove(place);
    }
    rest
}

/// Raises the best matches, and the records that only their vectors found, by how close they are in
/// meaning.
fn add_closeness(ranked: &mut [Ranked], question_vector: &QuestionVector<'_>) {
    let best = ranked.first().map_or(0.0, |best| best.score).max(f32::MIN_POSITIVE);
    let closest: FxHashSet<&NodeKey> = question_vector.closest.iter().collect();
    let chosen = ranked
        .iter_mut()
        .enumerate()
        .filter(|(place, found)| *place < RESCORED || closest.contains(&found.key));
    let chosen: Vec<&mut Ranked> = chosen.map(|(_, found)| found).collect();
    let of_records =
        question_vector.closeness(&chosen.iter().map(|found| found.key).collect::<Vec<_>>());
    let of_files =
        question_vector.closeness(&chosen.iter().map(|found| (found.key.0, 0)).collect::<Vec<_>>());
    // Most translations are never embedded.
    let expected = chosen.iter().zip(&of_records).filter(|(found, _)| !found.is_localized);
    question_vector.note_missing(expected.map(|(_, closeness)| closeness.is_some()).collect());
    for ((found, own), of_file) in chosen.into_iter().zip(of_records).zip(of_files) {
        // A file that changed since it was embedded is taken to be as close in meaning as it is in
        // words.
        let gain = |closeness: Option<f32>| closeness.unwrap_or(found.score / best).powi(2);
        found.score +=
            found.prior * (CLOSENESS_WEIGHT * gain(own) + FILE_CLOSENESS_WEIGHT * gain(of_file));
    }
    sort(ranked);
}

/// Lowers each further hit in a file, so that more files appear among the first results.
fn spread(ranked: &mut [Ranked]) {
    let mut hits: FxHashMap<FileVersion, i32> = FxHashMap::default();
    for found in ranked.iter_mut() {
        let earlier = hits.entry(found.key.0).or_default();
        found.score *= if found.is_named { 0.9_f32 } else { REPEAT_SHARE }.powi((*earlier).min(12));
        *earlier += 1;
    }
    sort(ranked);
}

/// Versions are hashes of path and content, so this order is the same on every machine and store.
fn order(a: &Ranked, b: &Ranked) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then_with(|| a.key.cmp(&b.key))
}

fn sort(ranked: &mut [Ranked]) {
    ranked.sort_unstable_by(order);
}
