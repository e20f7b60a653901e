//! Orders the matches of a question. Names rank above text, definitions above uses, and the
//! studio's own files above others. Hits in many files are preferred to many hits in one file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cover::Terms;
use super::index::DocTable;
use super::meaning::QuestionVector;
use super::postings::Reader;
use super::prior::{naming_share, prior};
use super::question::Question;
use super::ranked::Ranked;
use super::score::{Match, Scorer};
use super::translations::fold_translations;
use super::{Result, SearchIndex};
use crate::link::{Graph, NodeKey};
use crate::record::{FileVersion, Kind, path};
use crate::util::words;

/// This many of the best matches are fetched, to weigh how often each is referred to and to order
/// ties by id.
const FETCHED: usize = 60;
/// A match with less than this share of the best one's score is not an answer.
const WEAKEST_SHARE: f32 = 0.2;

/// When only the first results are wanted, at least this many matches are sorted, and the best
/// matches of as many further files.
const MIN_ORDERED: usize = 1000;

/// This many of the best matches are rescored by their vectors.
const RESCORED: usize = 200;

/// How much a file's match, and that of its name and folders, count beside a record's own.
const FILE_WEIGHT: f32 = 1.0;
const PATH_WEIGHT: f32 = 1.1;
/// How much it counts that other records of the file match well, and how many of them count.
const NEIGHBOURS_WEIGHT: f32 = 0.2;
const MAX_NEIGHBOURS: f32 = 4.0;
/// How much the closeness in meaning of a record, and that of its file, count.
const CLOSENESS_WEIGHT: f32 = 0.35;
const FILE_CLOSENESS_WEIGHT: f32 = 0.3;
/// A score is multiplied by this factor for each better hit in the same file.
const REPEAT_SHARE: f32 = 0.55;

/// Which records may be results.
#[derive(Default)]
pub struct Scope {
    /// The kinds to keep. An empty list keeps all kinds.
    pub kinds: Vec<Kind>,
    /// The files to keep, or `None` for all files.
    pub files: Option<FxHashSet<FileVersion>>,
    /// How many results will be looked at, if not all.
    pub wanted: Option<usize>,
}

/// The result of a search.
pub struct Ranking {
    /// The matching records, best first.
    pub keys: Vec<NodeKey>,
    /// About how many more records match, when not all results were wanted.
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
        let is_in_scope = |found: &Match<'_>| {
            (scope.kinds.is_empty() || scope.kinds.contains(&found.features.kind))
                && scope
                    .files
                    .as_ref()
                    .is_none_or(|files| files.contains(&reader.doc_table.files[found.file_place].0))
        };
        let mut ranked = combine(scorer.matches().filter(is_in_scope), reader.doc_table, &question);
        fold_translations(&mut ranked, graph);
        // A record that only its vector found has no score yet, so it must not be cut.
        let may_cut = question_vector
            .as_ref()
            .is_none_or(|question_vector| question_vector.closest.is_empty());
        let unordered = scope
            .wanted
            .filter(|_| may_cut)
            .map(|wanted| set_aside(&mut ranked, wanted, reader.doc_table))
            .unwrap_or_default();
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
        let mut files = FxHashSet::default();
        // A file adds nothing once something in it has been listed.
        ranked.retain(|found| files.insert(found.key.0) || found.key.1 != 0 || found.is_named);
        let weakest = ranked.first().map_or(0.0, |best| best.score * WEAKEST_SHARE);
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
        Ok(Ranking {
            keys,
            terms,
            beyond: unordered
                .iter()
                .filter(|found| found.score >= weakest && found.key.1 != 0)
                .count(),
        })
    }
}

/// Computes one score for each record from its own score, its file's score and its features.
fn combine<'a>(
    matches: impl Iterator<Item = Match<'a>> + Clone,
    doc_table: &DocTable,
    question: &Question,
) -> Vec<Ranked> {
    let highest = |(record, file, count): (f32, f32, usize), found: Match<'_>| {
        (record.max(found.score), file.max(found.file.score.total), count + 1)
    };
    let (best_record, best_file, count) =
        matches.clone().fold((f32::MIN_POSITIVE, f32::MIN_POSITIVE, 0), highest);
    // The sums are of whole numbers, since the records come in no fixed order.
    let strength = |found: &Match<'_>| ((found.score / best_record).powi(4) * 1024.0) as u64;
    let mut in_file = vec![0; doc_table.files.len()];
    matches.clone().for_each(|found| in_file[found.file_place] += strength(&found));
    let mut ranked: Vec<Ranked> = Vec::with_capacity(count);
    ranked.extend(matches.map(|found| {
        let (file, own) = (found.file, found.score / best_record);
        let of_file = FILE_WEIGHT * file.score.total / best_file
            + PATH_WEIGHT * file.path_score.total / best_record;
        let neighbours = (in_file[found.file_place] - strength(&found)) as f32 / 1024.0;
        let of_neighbours = NEIGHBOURS_WEIGHT * neighbours.min(MAX_NEIGHBOURS).ln_1p();
        let naming =
            found.naming * if question.is_name { 3.0 } else { 1.0 } * naming_share(found.features);
        let prior = prior(found.features, question);
        Ranked {
            key: (doc_table.files[found.file_place].0, found.features.ordinal),
            kind: found.features.kind,
            origin: found.features.origin,
            file_place: found.file_place as u32,
            // A record shares in its file's score only as far as it matches by itself.
            score: (own + (of_file + of_neighbours) * own.powf(0.6) + naming) * prior,
            prior,
            is_localized: found.features.is_localized,
            is_quoted: found.naming > 0.8,
            is_named: question.is_name && found.naming > 0.8,
        }
    }));
    ranked
}

/// Removes and returns the weaker matches, which are not worth sorting. The best match of each file
/// stays, or one large table could fill the list.
fn set_aside(ranked: &mut Vec<Ranked>, wanted: usize, doc_table: &DocTable) -> Vec<Ranked> {
    let kept = wanted.saturating_mul(4).max(MIN_ORDERED);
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
