//! Orders the matches of a question by general rules: names over text, definitions over uses, the
//! studio's own files over others, and a spread of files over many hits in one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Directory, Traits};
use super::intent::Intent;
use super::meaning::Sense;
use super::postings::Reader;
use super::question::Question;
use super::score::{Match, Tally};
use super::{Result, SearchIndex};
use crate::link::{Graph, NodeKey};
use crate::record::{FileVersion, Kind, Origin, path};
use crate::util::words;

/// So many of the best are fetched, to weigh how much each is referred to and to order ties by id.
const FETCHED: usize = 60;
/// A match with less than this share of the best one's score is not an answer.
const WEAKEST_SHARE: f32 = 0.2;

/// Where only the first results are wanted, at least so many are put in order, and as many files
/// besides.
const MIN_ORDERED: usize = 1000;

/// So many of the best matches are weighed by their vectors.
const RESCORED: usize = 200;

/// How much a file's match, and that of its name and folders, count beside a record's own.
const FILE_WEIGHT: f32 = 0.4;
const PATH_WEIGHT: f32 = 0.8;
/// How much the closeness in meaning of a record, and that of its file, count.
const CLOSENESS_WEIGHT: f32 = 0.35;
const FILE_CLOSENESS_WEIGHT: f32 = 0.3;
/// What is left of a score for each better hit in the same file.
const REPEAT_SHARE: f32 = 0.55;

/// Which records may be results.
#[derive(Default)]
pub struct Scope {
    /// Empty for any.
    pub kinds: Vec<Kind>,
    pub files: Option<FxHashSet<FileVersion>>,
    /// How many results will be looked at, if not all.
    pub wanted: Option<usize>,
}

pub struct Ranking {
    /// Best first.
    pub keys: Vec<NodeKey>,
    /// About how many more there are, where not all were wanted.
    pub beyond: usize,
}

#[derive(Clone, Copy)]
struct Ranked {
    key: NodeKey,
    file_place: u32,
    score: f32,
    /// What its traits multiplied its score by.
    prior: f32,
    /// Its whole name is the question, so it need not make way for other files.
    is_named: bool,
}

impl SearchIndex {
    /// The records that answer a question.
    pub fn search(&self, text: &str, scope: &Scope, graph: &Graph<'_>) -> Result<Ranking> {
        let reader = Reader::new(&self.terms)?;
        let mut question = Question::read(text);
        let mut sense = None;
        // Whoever types an identifier that exists wants that, and need not wait for a model.
        let is_known_name = question.is_identifier()
            && reader.count(reader.fields.whole_name, &words::fold(&question.text))? > 0;
        if !is_known_name {
            question.widen_by_words(&reader)?;
            sense = self.meaning.as_ref().and_then(|meaning| meaning.read(&mut question, &reader));
        }
        let mut tally = Tally::new(&reader);
        tally.score(&question, is_known_name)?;
        tally.admit(sense.as_ref().map_or(&[], |sense| &sense.closest))?;
        let is_in_scope = |found: &Match<'_>| {
            (scope.kinds.is_empty() || scope.kinds.contains(&found.traits.kind))
                && scope
                    .files
                    .as_ref()
                    .is_none_or(|files| files.contains(&reader.directory.files[found.file_place].0))
        };
        let mut ranked = combine(tally.matches().filter(is_in_scope), reader.directory, &question);
        // What only its vector found has no score yet.
        let may_cut = sense.as_ref().is_none_or(|sense| sense.closest.is_empty());
        let unordered = scope
            .wanted
            .filter(|_| may_cut)
            .map(|wanted| set_aside(&mut ranked, wanted, reader.directory))
            .unwrap_or_default();
        sort(&mut ranked);
        // A long record is indexed in passages, and counts by its best.
        let mut seen = FxHashSet::default();
        ranked.retain(|found| seen.insert(found.key));
        sense.iter().for_each(|sense| add_closeness(&mut ranked, sense));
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
            // Of several parts or namesakes, the one in the file of that name is the main one.
            if found.is_named && words::fold(path::stem(&node.path)) == words::fold(&node.name) {
                found.score *= 1.15;
            }
        }
        best.sort_by(|(a, x), (b, y)| y.score.total_cmp(&x.score).then_with(|| a.id.cmp(&b.id)));
        let keys =
            best.into_iter().map(|(_, found)| found).chain(rest).map(|found| found.key).collect();
        Ok(Ranking {
            keys,
            beyond: unordered
                .iter()
                .filter(|found| found.score >= weakest && found.key.1 != 0)
                .count(),
        })
    }
}

/// One score for each record, from its own, its file's and its traits.
fn combine<'a>(
    matches: impl Iterator<Item = Match<'a>> + Clone,
    directory: &Directory,
    question: &Question,
) -> Vec<Ranked> {
    let highest = |(record, file, count): (f32, f32, usize), found: Match<'_>| {
        (record.max(found.score), file.max(found.file.score.total), count + 1)
    };
    let (best_record, best_file, count) =
        matches.clone().fold((f32::MIN_POSITIVE, f32::MIN_POSITIVE, 0), highest);
    let mut ranked: Vec<Ranked> = Vec::with_capacity(count);
    ranked.extend(matches.map(|found| {
        let (file, own) = (found.file, found.score / best_record);
        let of_file = FILE_WEIGHT * file.score.total / best_file
            + PATH_WEIGHT * file.path_score.total / best_record;
        let naming =
            found.naming * if question.is_name { 2.0 } else { 1.0 } * naming_share(found.traits);
        let prior = prior(found.traits, &question.intents);
        Ranked {
            key: (directory.files[found.file_place].0, found.traits.ordinal),
            file_place: found.file_place as u32,
            // A record shares in its file's score only as far as it matches by itself.
            score: (own + of_file * own.powf(0.3) + naming) * prior,
            prior,
            is_named: question.is_name && found.naming > 0.8,
        }
    }));
    ranked
}

/// Gives the weaker matches, which are not worth sorting. The best of each file stay, or one large
/// table could fill the list.
fn set_aside(ranked: &mut Vec<Ranked>, wanted: usize, directory: &Directory) -> Vec<Ranked> {
    let kept = wanted.saturating_mul(4).max(MIN_ORDERED);
    if ranked.len() / 2 <= kept {
        return Vec::new();
    }
    ranked.select_nth_unstable_by(kept, order);
    let best = ranked[..kept].to_vec();
    let mut rest = std::mem::replace(ranked, best);
    let mut firsts: Vec<Option<usize>> = vec![None; directory.files.len()];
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
    // From the end, so that no place moves before its turn.
    for place in (0..kept).chain(firsts).rev() {
        rest.swap_remove(place);
    }
    rest
}

/// Raises the best matches, and the records that only their vectors found, by how close they are in
/// meaning.
fn add_closeness(ranked: &mut [Ranked], sense: &Sense<'_>) {
    let best = ranked.first().map_or(0.0, |best| best.score).max(f32::MIN_POSITIVE);
    let closest: FxHashSet<&NodeKey> = sense.closest.iter().collect();
    let chosen = ranked
        .iter_mut()
        .enumerate()
        .filter(|(place, found)| *place < RESCORED || closest.contains(&found.key));
    let chosen: Vec<&mut Ranked> = chosen.map(|(_, found)| found).collect();
    let of_records = sense.closeness(&chosen.iter().map(|found| found.key).collect::<Vec<_>>());
    let of_files =
        sense.closeness(&chosen.iter().map(|found| (found.key.0, 0)).collect::<Vec<_>>());
    for ((found, own), of_file) in chosen.into_iter().zip(of_records).zip(of_files) {
        // A file that changed since it was embedded is taken to be as close in meaning as it is in
        // words.
        let gain = |closeness: Option<f32>| closeness.unwrap_or(found.score / best).powi(2);
        found.score +=
            found.prior * (CLOSENESS_WEIGHT * gain(own) + FILE_CLOSENESS_WEIGHT * gain(of_file));
    }
    sort(ranked);
}

/// Many fields share a name with the one type or function that is meant by it.
fn naming_share(traits: Traits) -> f32 {
    match traits.kind {
        _ if traits.is_echo => 0.6,
        Kind::Type => 1.0,
        Kind::Field | Kind::Folder | Kind::Namespace | Kind::File => 0.6,
        kind if kind.is_placed() => 0.6,
        _ => 0.85,
    }
}

fn prior(traits: Traits, intents: &[Intent]) -> f32 {
    let of_kind = match traits.kind {
        _ if traits.is_media => 0.6,
        Kind::File => 0.95,
        Kind::Row | Kind::Object | Kind::Asset => 0.9,
        Kind::Column | Kind::Entry => 0.7,
        Kind::Field => 0.6,
        Kind::Folder | Kind::Namespace | Kind::Layer | Kind::Component => 0.5,
        _ => 1.0,
    };
    let factors = [
        (!traits.is_media && intents.iter().any(|intent| intent.is_met_by(traits.kind)), 1.4),
        (traits.origin != Origin::Own, 0.5),
        (traits.is_test && !intents.contains(&Intent::Tests), 0.6),
        (traits.is_echo, 0.8),
        (traits.is_raw, 0.7),
    ];
    factors
        .into_iter()
        .filter(|(applies, _)| *applies)
        .fold(of_kind, |prior, (_, factor)| prior * factor)
}

/// Each further hit in a file counts for less.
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
