//! Gives each match one score, from its own score, its file's score and its features.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::DocTable;
use super::prior::{max_prior, naming_share, prior};
use super::question::Question;
use super::ranked::Ranked;
use super::score::FileMatch;
use super::tally::Match;
use super::translations::LOWEST_LANGUAGE_WEIGHT;
use crate::record::{FileVersion, Kind};

/// A match with less than this share of the best one's score is not an answer.
pub const WEAKEST_SHARE: f32 = 0.2;

/// How much a file's match, and that of its name and folders, count beside a record's own.
const FILE_WEIGHT: f32 = 1.0;
const PATH_WEIGHT: f32 = 1.1;
/// How much it counts that other records of the file match well, and how many of them count.
const NEIGHBOURS_WEIGHT: f32 = 0.2;
const MAX_NEIGHBOURS: f32 = 4.0;
/// How many times a whole name counts where the question is a name.
const NAME_FACTOR: f32 = 3.0;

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

/// What the scores of one question's matches are measured against.
struct Scale<'a> {
    question: &'a Question,
    doc_table: &'a DocTable,
    best_record: f32,
    most_of_neighbours: f32,
    /// By file: what its own match adds to its records', and the sum of their strengths.
    files: Vec<(f32, u32)>,
}

/// Scores the matches that are in scope. With `kept`, it leaves out those that can be neither an
/// answer nor among that many best.
pub fn combine(
    mut matches: Vec<Match>,
    files: &[FileMatch],
    (question, scope): (&Question, &Scope),
    kept: Option<usize>,
    doc_table: &DocTable,
) -> Vec<Ranked> {
    if !scope.kinds.is_empty() {
        matches.retain(|found| scope.kinds.contains(&doc_table.features(found.doc).kind));
    }
    if let Some(files) = &scope.files {
        matches.retain(|found| files.contains(&doc_table.files[found.file_place as usize].version));
    }
    let mut tops: Vec<Option<Match>> = vec![None; files.len()];
    for found in &matches {
        let top = &mut tops[found.file_place as usize];
        if top.is_none_or(|top| top.score < found.score) {
            *top = Some(*found);
        }
    }
    let scale = Scale::of(&matches, &tops, files, question, doc_table);
    let floor = kept.and_then(|kept| scale.floor(&tops, kept)).unwrap_or(0.0);
    // A somewhat weaker match may still win against its translation.
    let floor = floor * LOWEST_LANGUAGE_WEIGHT / max_prior(question);
    let mut ranked = Vec::new();
    for found in &matches {
        let place = found.file_place as usize;
        // Whether a file is one of several translations is judged among all files that match.
        let stands_for_file = || {
            doc_table.files[place].is_localized
                && tops[place].is_some_and(|top| top.score == found.score)
        };
        if scale.ceiling(found) >= floor || stands_for_file() {
            ranked.push(scale.ranked(found));
        }
    }
    ranked
}

impl<'a> Scale<'a> {
    fn of(
        matches: &[Match],
        tops: &[Option<Match>],
        files: &[FileMatch],
        question: &'a Question,
        doc_table: &'a DocTable,
    ) -> Scale<'a> {
        let highest = |score: &dyn Fn(&Match) -> f32| {
            tops.iter().flatten().map(score).fold(f32::MIN_POSITIVE, f32::max)
        };
        let best_record = highest(&|top| top.score);
        let best_file = highest(&|top| files[top.file_place as usize].score.total);
        let of_file = |file: &FileMatch| {
            FILE_WEIGHT * file.score.total / best_file
                + PATH_WEIGHT * file.path_score.total / best_record
        };
        let mut files: Vec<(f32, u32)> = files.iter().map(|file| (of_file(file), 0)).collect();
        for found in matches {
            let (_, sum) = &mut files[found.file_place as usize];
            *sum = sum.saturating_add(strength(found.score / best_record));
        }
        let most_of_neighbours = NEIGHBOURS_WEIGHT * MAX_NEIGHBOURS.ln_1p();
        Scale { question, doc_table, best_record, most_of_neighbours, files }
    }

    /// A score below which a match is neither an answer nor among the `kept` best. It is judged by
    /// the top match of each file.
    fn floor(&self, tops: &[Option<Match>], kept: usize) -> Option<f32> {
        let tops = tops.iter().zip(&self.doc_table.files).filter(|(_, file)| !file.is_localized);
        let tops = tops.filter_map(|(top, _)| top.as_ref()).map(|top| (self.ceiling(top), top));
        let mut tops: Vec<(f32, &Match)> = tops.collect();
        let last = Some(kept).filter(|kept| *kept < tops.len())?;
        let (likeliest, ..) = tops.select_nth_unstable_by(last, |a, b| b.0.total_cmp(&a.0));
        let scores = likeliest.iter().map(|(_, top)| self.ranked(top).score);
        let (lowest, best) = scores.minmax().into_option()?;
        Some(lowest.min(best * WEAKEST_SHARE))
    }

    /// At least the score of a match before its prior, and far quicker to compute.
    #[inline(always)]
    fn ceiling(&self, found: &Match) -> f32 {
        let (own, (of_file, strengths)) =
            (found.score / self.best_record, self.files[found.file_place as usize]);
        let of_neighbours =
            (NEIGHBOURS_WEIGHT / 1024.0 * strengths as f32).min(self.most_of_neighbours);
        own + (of_file + of_neighbours) * own.sqrt() + found.naming * NAME_FACTOR
    }

    fn ranked(&self, found: &Match) -> Ranked {
        let Scale { question, doc_table, .. } = self;
        let (features, own) = (doc_table.features(found.doc), found.score / self.best_record);
        let (of_file, strengths) = self.files[found.file_place as usize];
        let neighbours = (strengths - strength(own)) as f32 / 1024.0;
        let of_neighbours = NEIGHBOURS_WEIGHT * neighbours.min(MAX_NEIGHBOURS).ln_1p();
        let naming = found.naming
            * if question.is_name { NAME_FACTOR } else { 1.0 }
            * naming_share(features);
        let prior = prior(features, question);
        Ranked {
            key: (doc_table.files[found.file_place as usize].version, features.ordinal),
            kind: features.kind,
            origin: features.origin,
            file_place: found.file_place,
            // A record shares in its file's score only as far as it matches by itself.
            score: (own + (of_file + of_neighbours) * own.powf(0.6) + naming) * prior,
            prior,
            is_localized: features.is_localized,
            is_quoted: found.naming > 0.8,
            is_named: question.is_name && found.naming > 0.8,
        }
    }
}

/// How much a match counts for its neighbours. It is a whole number, so that sums are the same in
/// any order.
#[inline(always)]
fn strength(own: f32) -> u32 {
    (own.powi(4) * 1024.0) as u32
}
