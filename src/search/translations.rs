//! Keeps the translations of one text from flooding the results.

use std::cmp::Reverse;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::locale::{self, Localized};
use super::ranked::Ranked;
use crate::link::Graph;
use crate::record::{FileEntry, FileVersion, Format};

/// The factor for a translated text, unless the question is its key.
const TRANSLATION_SHARE: f32 = 0.75;

/// The factor for a match by the [`Localized::distance`] of its language.
const LANGUAGE_WEIGHTS: [f32; 3] = [1.0, 0.9, LOWEST_LANGUAGE_WEIGHT];
/// The factor for a language that the text is unlikely to have been written in.
pub const LOWEST_LANGUAGE_WEIGHT: f32 = 0.8;

/// Of the files that are translations of each other, keeps the matches of one: the source, unless
/// another language answers the question clearly better.
pub fn fold_translations(ranked: &mut Vec<Ranked>, graph: &Graph<'_>) {
    if !ranked.iter().any(|found| found.is_localized) {
        return;
    }
    let mut best: FxHashMap<FileVersion, (f32, bool)> = FxHashMap::default();
    for found in ranked.iter() {
        let (score, _) = best.entry(found.key.0).or_insert((0.0, found.is_localized));
        *score = score.max(found.score);
    }
    let localized = best.iter().filter(|(_, (_, is_localized))| *is_localized);
    let files: Vec<_> = localized.filter_map(|(version, _)| graph.file(*version)).collect();
    let (mut dropped, mut lowered) = (FxHashSet::default(), FxHashSet::default());
    for (family, members) in locale::families(files.iter().map(Rc::as_ref)) {
        let weigh = |(file, language): &&(&FileEntry, Localized)| {
            best[&file.version].0 * LANGUAGE_WEIGHTS[language.distance()]
        };
        let by_path = members.iter().sorted_by_key(|(file, _)| Reverse(&file.path));
        let Some(chosen) = by_path.max_by(|a, b| weigh(a).total_cmp(&weigh(b))) else { continue };
        if members.len() == 1 && chosen.0.format != Format::Gettext {
            continue;
        }
        let source = graph.at_path(&family).and_then(|source| best.get(&source.version()));
        dropped.extend(members.iter().map(|(file, _)| file.version));
        if source.is_none_or(|(score, _)| *score < weigh(&chosen)) {
            dropped.remove(&chosen.0.version);
            lowered.extend((!chosen.0.format.is_document()).then_some(chosen.0.version));
        }
    }
    ranked.retain(|found| !dropped.contains(&found.key.0));
    for found in
        ranked.iter_mut().filter(|found| lowered.contains(&found.key.0) && !found.is_quoted)
    {
        found.score *= TRANSLATION_SHARE;
        found.prior *= TRANSLATION_SHARE;
    }
}
