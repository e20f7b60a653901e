//! Gives each line of a dialogue an animation, by the emotion and gesture that a model hears in it.

mod report;
mod script;
mod tags;

use std::collections::BTreeMap;

use super::Agent;
use crate::util::error::Result;
use crate::{Edit, EditOptions, StageTables};
use script::{Line, Script};

pub use report::{Candidate, StageReport, StagedLine};

/// A line that a designer staged counts a little less than what an action says of itself.
const EXAMPLE_WEIGHT: f32 = 0.9;
/// Below these, by meaning and by words alone, nothing is better than a guess.
const MIN_BY_MEANING: f32 = 0.2;
const MIN_BY_WORDS: f32 = 0.12;
const RUNNERS_UP: usize = 2;

/// How to stage.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StageOptions {
    /// What is named here overrules `[stage]` in `percept.toml`.
    pub tables: StageTables,
    /// A line whose best action scores less is left empty. By default 0.2, and 0.12 where there are no vectors.
    pub min_score: Option<f32>,
    /// Write the choices.
    pub apply: bool,
}

impl Agent<'_> {
    /// Chooses an action for each line that has none. A line that has one is never changed.
    pub fn stage(&self, options: &StageOptions) -> Result<StageReport> {
        let script = Script::read(self.project, &options.tables)?;
        let open: Vec<usize> = (0..script.lines.len())
            .filter(|index| script.lines[*index].action.is_empty())
            .collect();
        let mut report = StageReport::default();
        if open.is_empty() {
            return Ok(report);
        }
        let tags = tags::of(self.project, &script, &mut report.notes)?;
        // Each text stands for an action, with a weight.
        let described = script
            .actions
            .iter()
            .enumerate()
            .map(|(index, action)| (action.description.as_str(), index, 1.0));
        let example = |(line, tag): (&Line, _)| {
            Some((
                tag,
                script.actions.iter().position(|action| action.key == line.action)?,
                EXAMPLE_WEIGHT,
            ))
        };
        let known: Vec<(&str, usize, f32)> = described
            .chain(script.lines.iter().zip(tags.iter().map(String::as_str)).filter_map(example))
            .collect();
        let asked: Vec<&str> = open.iter().map(|index| tags[*index].as_str()).collect();
        let likeness = self.project.likeness_within(
            script.reach,
            &asked,
            &known.iter().map(|(text, ..)| *text).collect::<Vec<_>>(),
        );
        let by_words =
            "matched by words alone: `percept index` gets the model for matching by meaning";
        report.notes.extend((!likeness.is_by_meaning).then(|| by_words.into()));
        let least = options.min_score.unwrap_or(if likeness.is_by_meaning {
            MIN_BY_MEANING
        } else {
            MIN_BY_WORDS
        });

        let ranked = |(&index, scores): (&usize, &Vec<f32>)| {
            let mut best = vec![0.0_f32; script.actions.len()];
            known.iter().zip(scores).for_each(|((_, action, weight), score)| {
                best[*action] = best[*action].max(weight * score)
            });
            let playable = script.actions.iter().zip(best).filter(|(action, score)| {
                *score > 0.0 && action.suits(&script.lines[index].speaker)
            });
            let mut ranked: Vec<Candidate> = playable
                .map(|(action, score)| Candidate { action: action.key.clone(), score })
                .collect();
            ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
            (index, ranked)
        };
        report.results =
            choose(&script, open.iter().zip(&likeness.scores).map(ranked).collect(), &tags, least);
        if options.apply {
            // A model takes its time, and a designer may have filled a cell meanwhile.
            let now = Script::read(self.project, &options.tables)?;
            let is_open = |line: &Line| {
                let is_same = |other: &Line| {
                    (&other.id, &other.action_cell, &other.text)
                        == (&line.id, &line.action_cell, &line.text)
                };
                now.lines.iter().any(|other| is_same(other) && other.action.is_empty())
            };
            let edit = |(line, staged): (&Line, &StagedLine)| {
                Some(Edit::Set {
                    row: line.id.clone(),
                    values: vec![(line.action_cell.clone(), staged.action.clone()?)],
                })
            };
            let staged = open.iter().map(|index| &script.lines[*index]).zip(&report.results);
            let edits: Vec<Edit> =
                staged.filter(|(line, _)| is_open(line)).filter_map(edit).collect();
            report.notes.extend(
                self.project.edit(&edits, EditOptions { apply: true, force: false })?.notes,
            );
            report.applied = true;
        }
        Ok(report)
    }
}

/// Each line comes with its actions, the best first. The surest lines choose first, so a weak one takes nothing from them.
fn choose(
    script: &Script,
    mut lines: Vec<(usize, Vec<Candidate>)>,
    tags: &[String],
    least: f32,
) -> Vec<StagedLine> {
    let sureness = |ranked: &[Candidate]| ranked.first().map_or(0.0, |best| best.score);
    lines.sort_by(|a, b| sureness(&b.1).total_cmp(&sureness(&a.1)));
    let mut played: Vec<String> = script.lines.iter().map(|line| line.action.clone()).collect();
    let mut staged = BTreeMap::new();
    for (index, mut ranked) in lines {
        let is_fresh = |candidate: &Candidate| {
            script.neighbours(index).all(|other| played[other] != candidate.action)
        };
        let chosen = ranked
            .iter()
            .position(|candidate| candidate.score >= least && is_fresh(candidate))
            .map(|at| ranked.remove(at));
        played[index] = chosen.as_ref().map(|chosen| chosen.action.clone()).unwrap_or_default();
        ranked.truncate(RUNNERS_UP);
        staged.insert(index, StagedLine::of(&script.lines[index], &tags[index], chosen, ranked));
    }
    staged.into_values().collect()
}
