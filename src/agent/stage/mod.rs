//! Gives each line of a dialogue an animation, by the emotion and gesture that a model finds in
//! the line.

mod report;
mod tags;

use std::collections::BTreeMap;

use super::Agent;
use crate::config::StageTables;
use crate::edit::Edit;
use crate::project::EditOptions;
use crate::project::dialogue::{Line, Script};
use crate::util::error::Result;

pub use report::{Candidate, StageReport, StagedLine};

/// A line that a designer has staged counts a little less than the action's own description.
const EXAMPLE_WEIGHT: f32 = 0.9;
/// A match by meaning that scores less than this is no better than a guess.
const MIN_SCORE_BY_MEANING: f32 = 0.2;
/// The same threshold for a match by words alone.
const MIN_SCORE_BY_WORDS: f32 = 0.12;
const MAX_RUNNERS_UP: usize = 2;

/// How to stage a dialogue.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StageOptions {
    /// The tables and columns to use. A name given here overrules `[stage]` in `percept.toml`.
    pub tables: StageTables,
    /// A line whose best action scores less is left empty. By default 0.2, or 0.12 if there is no
    /// embedding model.
    pub min_score: Option<f32>,
    /// Write the chosen actions to the table.
    pub apply: bool,
}

impl Agent<'_> {
    /// Chooses an action for each line that has none. A line that has an action is never changed.
    pub fn stage(&self, options: &StageOptions) -> Result<StageReport> {
        let project = self.project;
        let script = Script::read(project, &options.tables)?;
        let Script { lines, actions, sensitivity } = &script;
        let open: Vec<usize> = (0..lines.len()).filter(|at| lines[*at].action.is_empty()).collect();
        let mut report = StageReport::default();
        if open.is_empty() {
            return Ok(report);
        }
        let (tags, picks): (Vec<String>, Vec<Option<String>>) =
            tags::of(project, &script, &mut report.notes)?
                .into_iter()
                .map(|tag| (tag.text, tag.action))
                .unzip();
        // An action is matched by its description, and by the tags of the lines that play it
        // already. Each of those texts comes with the action's index and a weight.
        let described =
            actions.iter().zip(0..).map(|(action, at)| (&action.description, (at, 1.0)));
        let examples = lines.iter().zip(&tags).filter_map(|(line, tag)| {
            let at = actions.iter().position(|action| action.key == line.action)?;
            Some((tag, (at, EXAMPLE_WEIGHT)))
        });
        let (texts, targets): (Vec<_>, Vec<_>) = described.chain(examples).unzip();
        let questions: Vec<&str> = open.iter().map(|at| tags[*at].as_str()).collect();
        let likeness = project.vectors.likeness(*sensitivity, &questions, &texts);
        let default_min_score = if likeness.is_by_meaning {
            MIN_SCORE_BY_MEANING
        } else {
            report.notes.push(
                "matched by words alone: `percept index` gets the model for matching by meaning"
                    .into(),
            );
            MIN_SCORE_BY_WORDS
        };

        let ranked = open.iter().zip(likeness.scores).map(|(&index, scores)| {
            let mut best = vec![0.0_f32; actions.len()];
            for (&(action, weight), score) in targets.iter().zip(scores) {
                best[action] = best[action].max(weight * score);
            }
            // The model's own choice comes before any match of words.
            let picked =
                actions.iter().position(|action| Some(&action.key) == picks[index].as_ref());
            picked.into_iter().for_each(|action| best[action] = 1.0);
            let mut candidates: Vec<Candidate> = actions
                .iter()
                .zip(best)
                .filter(|(action, score)| *score > 0.0 && action.suits(&lines[index].speaker))
                .map(|(action, score)| Candidate { action: action.key.clone(), score })
                .collect();
            candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
            (index, candidates)
        });
        let min_score = options.min_score.unwrap_or(default_min_score);
        report.results = choose(&script, ranked.collect(), &tags, min_score);
        if options.apply {
            // The model takes a while, and a designer may have filled a cell meanwhile.
            let now = Script::read(project, &options.tables)?.lines;
            let edits = open.iter().zip(&report.results).filter_map(|(at, staged)| {
                let Line { id, action_cell, text, .. } = &lines[*at];
                now.iter().find(|line| {
                    (&line.id, &line.action_cell, &line.text) == (id, action_cell, text)
                        && line.action.is_empty()
                })?;
                let values = vec![(action_cell.clone(), staged.action.clone()?)];
                Some(Edit::Set { row: id.clone(), values })
            });
            let options = EditOptions { apply: true, force: false };
            report.notes.extend(project.edit(&Vec::from_iter(edits), options)?.notes);
            report.applied = true;
        }
        Ok(report)
    }
}

/// Picks an action for each line, so that no neighbouring lines play the same action.
///
/// `lines` has each line's index and its candidates, best first. The lines with the best scores
/// choose first, so that a weak match cannot take an action away from a strong match.
fn choose(
    script: &Script,
    mut lines: Vec<(usize, Vec<Candidate>)>,
    tags: &[String],
    min_score: f32,
) -> Vec<StagedLine> {
    let best_score = |ranked: &[Candidate]| ranked.first().map_or(0.0, |best| best.score);
    lines.sort_by(|a, b| best_score(&b.1).total_cmp(&best_score(&a.1)));
    let mut played: Vec<String> = script.lines.iter().map(|line| line.action.clone()).collect();
    let mut staged = BTreeMap::new();
    for (index, mut runners_up) in lines {
        let chosen = runners_up.iter().position(|Candidate { action, score }| {
            *score >= min_score && script.neighbours(index).all(|other| played[other] != *action)
        });
        let (action, score) =
            chosen.map(|at| runners_up.remove(at)).map(|best| (best.action, best.score)).unzip();
        played[index] = action.clone().unwrap_or_default();
        runners_up.truncate(MAX_RUNNERS_UP);
        let Line { id, label, speaker, text, .. } = script.lines[index].clone();
        let tag = tags[index].clone();
        staged
            .insert(index, StagedLine { id, label, speaker, text, tag, action, score, runners_up });
    }
    staged.into_values().collect()
}
