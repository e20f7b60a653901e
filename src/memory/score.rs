//! Ranks memories by recency, importance and relevance, as the retrieval function of the paper
//! does.

use std::cmp::Ordering;
use std::time::SystemTime;

use serde::Serialize;

use super::Memory;

/// The factor by which a memory's recency falls in each hour since it was last recalled.
const DECAY: f64 = 0.995;

/// How much each of the three scores counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// The weight of [`Scores::recency`].
    pub recency: f64,
    /// The weight of [`Scores::importance`].
    pub importance: f64,
    /// The weight of [`Scores::relevance`].
    pub relevance: f64,
}

/// A memory's scores. Each of the three is scaled to run from 0 to 1 over the memories that were
/// ranked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// How recently the memory was added or recalled.
    pub recency: f64,
    /// How important the memory was rated.
    pub importance: f64,
    /// How similar the memory's text is to the query.
    pub relevance: f64,
    /// The weighted sum of the three scores.
    pub total: f64,
}

impl Default for Weights {
    fn default() -> Weights {
        Weights { recency: 1.0, importance: 1.0, relevance: 1.0 }
    }
}

/// Sets the scores of each memory, and sorts the best first. `relevance` has a value for each
/// memory.
pub fn rank(memories: &mut [Memory], relevance: &[f32], weights: Weights, now: SystemTime) {
    let hours = |memory: &Memory| {
        now.duration_since(memory.accessed).unwrap_or_default().as_secs_f64() / 3600.0
    };
    // Time counts in whole hours, as in the paper. Otherwise scaling would turn the seconds between
    // two memories into a full point.
    let recency = scaled(memories.iter().map(|memory| DECAY.powf(hours(memory).floor())).collect());
    let importance = scaled(memories.iter().map(|memory| memory.importance.into()).collect());
    let relevance = scaled(relevance.iter().copied().map(f64::from).collect());
    for (memory, ((recency, importance), relevance)) in
        memories.iter_mut().zip(recency.into_iter().zip(importance).zip(relevance))
    {
        let total = weights.recency * recency
            + weights.importance * importance
            + weights.relevance * relevance;
        memory.scores = Some(Scores { recency, importance, relevance, total });
    }
    let key = |memory: &Memory| {
        memory.scores.map_or((0.0, 0.0), |scores| (scores.total, scores.relevance))
    };
    memories.sort_by(|a, b| {
        key(b).partial_cmp(&key(a)).unwrap_or(Ordering::Equal).then(b.created.cmp(&a.created))
    });
}

/// Scales values to run from 0 to 1. Values that are all equal become 0.5.
fn scaled(values: Vec<f64>) -> Vec<f64> {
    let (min, max) = values
        .iter()
        .fold((f64::MAX, f64::MIN), |(min, max), value| (min.min(*value), max.max(*value)));
    values
        .into_iter()
        .map(|value| if max > min { (value - min) / (max - min) } else { 0.5 })
        .collect()
}
