//! The paper's retrieval function.

use std::time::SystemTime;

use serde::Serialize;

use super::Memory;

/// For each hour since a memory was last recalled.
const DECAY: f64 = 0.995;

/// How much each score counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Weights {
    pub recency: f64,
    pub importance: f64,
    pub relevance: f64,
}

/// Each of the three is scaled to run from 0 to 1 over the memories that were looked at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Scores {
    pub recency: f64,
    pub importance: f64,
    pub relevance: f64,
    /// Their weighted sum.
    pub total: f64,
}

impl Default for Weights {
    fn default() -> Weights {
        Weights { recency: 1.0, importance: 1.0, relevance: 1.0 }
    }
}

/// Gives each memory its scores, and puts the best first.
pub fn rank(memories: &mut [Memory], relevance: &[f32], weights: Weights, now: SystemTime) {
    let hours = |memory: &Memory| {
        now.duration_since(memory.accessed).unwrap_or_default().as_secs_f64() / 3600.0
    };
    // By whole hours, as the paper's clock runs. Else scaling would blow the seconds between two notes up to a full point.
    let recency = scaled(memories.iter().map(|memory| DECAY.powf(hours(memory).floor())).collect());
    let importance = scaled(memories.iter().map(|memory| memory.importance.into()).collect());
    let relevance = scaled(relevance.iter().copied().map(f64::from).collect());
    for (index, memory) in memories.iter_mut().enumerate() {
        let (recency, importance, relevance) =
            (recency[index], importance[index], relevance[index]);
        let total = weights.recency * recency
            + weights.importance * importance
            + weights.relevance * relevance;
        memory.scores = Some(Scores { recency, importance, relevance, total });
    }
    let order = |memory: &Memory| {
        memory.scores.map_or((0.0, 0.0), |scores| (scores.total, scores.relevance))
    };
    memories.sort_by(|a, b| {
        order(b)
            .partial_cmp(&order(a))
            .unwrap_or(std::cmp::Ordering::Equal)
            .then(b.created.cmp(&a.created))
    });
}

/// Values that are all alike tell nothing, and stand in the middle.
fn scaled(values: Vec<f64>) -> Vec<f64> {
    let (least, most) = values
        .iter()
        .fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(*value), most.max(*value)));
    values
        .into_iter()
        .map(|value| if most > least { (value - least) / (most - least) } else { 0.5 })
        .collect()
}
