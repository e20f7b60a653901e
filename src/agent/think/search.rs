//! Searches a tree of thoughts, breadth first with a beam or depth first with backtracking.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::util::error::Result;

/// One step of reasoning.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thought {
    /// Its position among the nodes. The problem itself is 0.
    pub id: usize,
    /// The thought that it goes on from.
    pub parent: Option<usize>,
    /// The step, in the model's words.
    pub thought: String,
    /// How promising the path up to here is, from 0 to 1, if it was judged.
    pub score: Option<f64>,
    /// Whether it is a whole answer.
    pub is_answer: bool,
    /// The results of the queries that were run to go on from it.
    #[serde(skip)]
    pub(super) facts: String,
}

/// The thoughts so far, each after its parent.
pub struct Tree(pub Vec<Thought>);

/// Proposes and judges thoughts. Once it can do no more, it adds none and scores none.
pub trait Thinker {
    /// Adds the thoughts that may follow each of `parents`. With `is_last` they have to be answers.
    fn propose(&mut self, tree: &mut Tree, parents: &[usize], is_last: bool) -> Result<()>;

    /// Gives each of some thoughts its score.
    fn judge(&mut self, tree: &mut Tree, thoughts: &[usize]) -> Result<()>;
}

/// The shape of a search.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// How many thoughts of a level are kept, or how many that follow one thought are tried.
    pub breadth: usize,
    pub depth: usize,
    /// A thought that scores less is a dead end.
    pub min_score: f64,
}

impl Tree {
    pub fn of(problem: &str) -> Tree {
        let mut tree = Tree(Vec::new());
        tree.add(None, problem.into(), false);
        tree
    }

    pub fn add(&mut self, parent: Option<usize>, thought: String, is_answer: bool) {
        self.0.push(Thought {
            id: self.0.len(),
            parent,
            thought,
            score: None,
            is_answer,
            facts: String::new(),
        });
    }

    /// The thoughts from the problem to `id`.
    pub fn path(&self, id: usize) -> Vec<&Thought> {
        let mut path = std::iter::successors(Some(&self.0[id]), |own| Some(&self.0[own.parent?]))
            .collect_vec();
        path.reverse();
        path
    }

    /// Has the thoughts after `parents` proposed and judged, and returns those that are worth
    /// keeping, the best first.
    pub fn expand(
        &mut self,
        parents: &[usize],
        is_last: bool,
        min_score: f64,
        thinker: &mut dyn Thinker,
    ) -> Result<Vec<usize>> {
        let first = self.0.len();
        thinker.propose(self, parents, is_last)?;
        let new = (first..self.0.len()).collect_vec();
        thinker.judge(self, &new)?;
        let scored = new
            .into_iter()
            .filter_map(|id| Some((id, self.0[id].score.filter(|score| *score >= min_score)?)));
        Ok(scored.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(id, _)| id).collect())
    }

    /// Returns the best answer of the first level whose best thought is one, or else of all levels.
    pub fn breadth_first(
        &mut self,
        bounds: Bounds,
        thinker: &mut dyn Thinker,
    ) -> Result<Option<usize>> {
        let (mut beam, mut answers) = (vec![0], Vec::new());
        for depth in 1..=bounds.depth {
            let ranked = self.expand(&beam, depth == bounds.depth, bounds.min_score, thinker)?;
            answers.extend(ranked.iter().filter(|id| self.0[**id].is_answer));
            beam = ranked
                .iter()
                .copied()
                .filter(|id| !self.0[*id].is_answer)
                .take(bounds.breadth)
                .collect();
            if beam.is_empty() || beam[0] != ranked[0] {
                break;
            }
        }
        Ok(answers.into_iter().rev().max_by(|a: &usize, b| {
            self.0[*a].score.partial_cmp(&self.0[*b].score).expect("scores are numbers")
        }))
    }

    /// Returns the first answer that is good enough, trying the best thought first at each step.
    pub fn depth_first(
        &mut self,
        bounds: Bounds,
        thinker: &mut dyn Thinker,
    ) -> Result<Option<usize>> {
        let mut waiting = vec![(0, 0)];
        while let Some((id, depth)) = waiting.pop() {
            if self.0[id].is_answer {
                return Ok(Some(id));
            } else if depth < bounds.depth {
                let ranked =
                    self.expand(&[id], depth + 1 == bounds.depth, bounds.min_score, thinker)?;
                waiting.extend(
                    ranked.into_iter().take(bounds.breadth).rev().map(|next| (next, depth + 1)),
                );
            }
        }
        Ok(None)
    }
}
