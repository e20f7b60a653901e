//! Weighs alternatives, after Tree of Thoughts (Yao et al. 2023, arXiv:2305.10601).

mod model;
mod search;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::requests::Requests;
use super::{Agent, AgentOptions, Ending, model_view};
use crate::model::llm::Usage;
use crate::project::RunStore;
use crate::util::error::{Error, Result};
use crate::util::text::{counted, one_line, printable};
use model::ModelThinker;
use search::{Bounds, Tree};

pub use model::Judge;
pub use search::Thought;

const MAX_REQUESTS: usize = 200;
const MAX_TOKENS: u64 = 400_000;
const FACT_TOKENS: usize = 1500;
/// The most levels, and the most thoughts that follow one.
const MAX_SIZE: usize = 50;

/// The order in which a tree is searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Search {
    /// Level by level, keeping the best few of each.
    #[default]
    Bfs,
    /// The best thought first, going back from a dead end.
    Dfs,
}

/// How to search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ThinkOptions {
    /// The order of the search.
    pub search: Search,
    /// How thoughts are judged.
    pub judge: Judge,
    /// How many thoughts of a level are kept, or in a depth-first search are tried after each one.
    pub breadth: usize,
    /// The most steps from the problem to an answer.
    pub depth: usize,
    /// The most thoughts that are proposed after each one.
    pub proposals: usize,
    /// A thought whose value is below this share is a dead end.
    pub min_score: f64,
}

impl Default for ThinkOptions {
    fn default() -> ThinkOptions {
        ThinkOptions {
            search: Search::Bfs,
            judge: Judge::Value,
            breadth: 2,
            depth: 3,
            proposals: 3,
            min_score: 0.3,
        }
    }
}

/// A search and its outcome. It serializes to what `think --json` prints.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThinkReport {
    /// The last thought of the chosen path.
    pub answer: Option<String>,
    /// Why the search stopped.
    pub ending: Ending,
    /// How often the model was asked.
    pub requests: u64,
    /// How many tokens it read and wrote.
    pub tokens: u64,
    /// The ids of the thoughts that lead to the answer.
    pub path: Vec<usize>,
    /// The problem and all thoughts, each after its parent.
    pub nodes: Vec<Thought>,
}

/// A search as it is stored.
#[derive(Serialize, Deserialize)]
pub struct StoredTree {
    #[serde(rename = "_id")]
    pub id: String,
    pub started: bson::DateTime,
    pub report: ThinkReport,
}

impl<'a> Agent<'a> {
    /// Has the language model search a tree of thoughts for an answer, and records the tree.
    pub fn think(
        &self,
        problem: &str,
        think: &ThinkOptions,
        options: &AgentOptions,
    ) -> Result<ThinkReport> {
        if problem.trim().is_empty() {
            return Err(Error::new("bad-argument", "there is no problem"));
        } else if [think.breadth, think.depth, think.proposals]
            .iter()
            .any(|size| !(1..=MAX_SIZE).contains(size))
        {
            return Err(Error::new(
                "bad-argument",
                format!("the breadth, depth and proposals are each from 1 to {MAX_SIZE}"),
            ));
        }
        let started = bson::DateTime::now();
        let (mut tree, mut thinker) =
            self.thinker(problem.trim(), think.judge, think.proposals, options)?;
        // A share of the votes says nothing of whether a thought is any good.
        let min_score = if think.judge == Judge::Vote { 0.0 } else { think.min_score };
        let bounds = Bounds { breadth: think.breadth, depth: think.depth, min_score };
        let answer = match think.search {
            Search::Bfs => tree.breadth_first(bounds, &mut thinker)?,
            Search::Dfs => tree.depth_first(bounds, &mut thinker)?,
        };
        let Requests { usage, stopped, .. } = thinker.requests;
        let report = ThinkReport {
            answer: answer.map(|id| tree.0[id].thought.clone()),
            ending: stopped.unwrap_or(if answer.is_some() {
                Ending::Finished
            } else {
                Ending::DeadEnd
            }),
            requests: usage.requests,
            tokens: usage.tokens(),
            path: answer.iter().flat_map(|id| tree.path(*id)).map(|own| own.id).collect(),
            nodes: tree.0,
        };
        let stored = StoredTree { id: RunStore::new_id(), started, report };
        RunStore(self.project).put_tree(&stored)?;
        Ok(stored.report)
    }

    /// Up to `count` plans for a goal, the one with most votes first, and what they cost.
    pub(super) fn plans(
        &self,
        goal: &str,
        count: usize,
        options: &AgentOptions,
    ) -> Result<(Vec<String>, Usage)> {
        let (mut tree, mut thinker) =
            self.thinker(goal, Judge::Vote, count.min(MAX_SIZE), options)?;
        thinker.is_planning = true;
        let ranked = tree.expand(&[0], true, 0.0, &mut thinker)?;
        Ok((
            ranked.into_iter().map(|id| tree.0[id].thought.clone()).collect(),
            thinker.requests.usage,
        ))
    }

    fn thinker(
        &self,
        problem: &str,
        judge: Judge,
        proposals: usize,
        options: &AgentOptions,
    ) -> Result<(Tree, ModelThinker<'a>)> {
        let project = self.project;
        let requests = Requests::new(
            project,
            project.llm.required_client()?,
            options.max_steps.unwrap_or(MAX_REQUESTS) as u64,
            options.max_tokens.unwrap_or(MAX_TOKENS),
        );
        let mut tree = Tree::of(problem);
        tree.0[0].facts = model_view::facts(project, problem, FACT_TOKENS)?;
        Ok((
            tree,
            ModelThinker {
                project,
                requests,
                prompts: project.llm.prompts()?,
                judge,
                proposals,
                is_planning: false,
            },
        ))
    }
}

impl ThinkReport {
    /// Returns the tree, with the chosen path marked, and then the answer.
    pub fn describe(&self) -> String {
        let children = self.nodes.iter().into_group_map_by(|own| own.parent);
        let (mut text, mut waiting) = (String::new(), vec![(&self.nodes[0], 0)]);
        while let Some((own, depth)) = waiting.pop() {
            let (mark, score) = (
                if self.path.contains(&own.id) { "→" } else { "·" },
                own.score.map(|score| format!("{score:.2} ")).unwrap_or_default(),
            );
            text +=
                &format!("{}{mark} {score}{}\n", "  ".repeat(depth), one_line(&own.thought, 110));
            waiting.extend(
                children
                    .get(&Some(own.id))
                    .into_iter()
                    .flatten()
                    .rev()
                    .map(|child| (*child, depth + 1)),
            );
        }
        let answer = self.answer.as_deref().unwrap_or("No answer.");
        printable(&format!(
            "{text}\n{answer}\nIt {}, after {} and {} tokens.\n",
            self.ending.describe(),
            counted(self.requests as usize, "request"),
            self.tokens
        ))
    }
}
