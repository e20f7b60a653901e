//! Has a language model propose and judge thoughts.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::search::{Thinker, Tree};
use crate::agent::commands::{list, text};
use crate::agent::model_view;
use crate::agent::requests::Requests;
use crate::model::llm::Chat;
use crate::model::prompts::{Prompts, integer, object};
use crate::project::{AskOptions, Project, Request};
use crate::util::error::Result;

const MAX_QUERIES: usize = 4;
const RESULT_TOKENS: usize = 1500;
const THOUGHT_CHARS: usize = 1500;
const PROPOSAL_TOKENS: u64 = 2000;
const JUDGEMENT_TOKENS: u64 = 300;
/// So many votes are cast on each set of thoughts.
const VOTES: usize = 3;

/// How thoughts are judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Judge {
    /// Each gets a score of its own.
    #[default]
    Value,
    /// They are compared, and each scores its share of the votes.
    Vote,
}

pub struct ModelThinker<'a> {
    pub project: &'a Project,
    pub requests: Requests,
    pub prompts: Prompts,
    pub judge: Judge,
    /// The most thoughts that follow one.
    pub proposals: usize,
    /// Whether the thoughts are plans for a run.
    pub is_planning: bool,
}

#[derive(Deserialize)]
struct Proposal {
    queries: Vec<String>,
    steps: Vec<Proposed>,
}

#[derive(Deserialize)]
struct Proposed {
    step: String,
    is_answer: bool,
}

#[derive(Deserialize)]
struct Judgement {
    #[serde(alias = "best")]
    score: usize,
}

impl ModelThinker<'_> {
    /// A request about the path to a thought.
    fn chat(
        &self,
        name: &str,
        tree: &Tree,
        id: usize,
        mut context: Json,
        reply: Json,
        tokens: u64,
    ) -> Result<Chat> {
        let path = tree.path(id);
        context["problem"] = json!(path[0].thought);
        context["facts"] = path.iter().map(|own| &own.facts).join("").into();
        context["steps"] = path[1..].iter().map(|own| own.thought.as_str()).collect();
        context["is_planning"] = self.is_planning.into();
        self.prompts.chat(name, &context, reply, tokens)
    }

    fn vote(&mut self, tree: &mut Tree, thoughts: &[usize]) -> Result<()> {
        let steps =
            |id: &usize| tree.path(*id)[1..].iter().map(|own| own.thought.clone()).collect_vec();
        let reply = json!({ "analysis": text(600), "best": integer(1, thoughts.len()) });
        // Each vote sees the choices in another order, since models favour the first.
        let shift = |vote: usize| vote * thoughts.len() / VOTES;
        let ballot = |vote: usize| {
            let choices = thoughts
                .iter()
                .cycle()
                .skip(shift(vote))
                .take(thoughts.len())
                .map(steps)
                .collect_vec();
            let shared = tree.0[thoughts[0]]
                .parent
                .filter(|parent| thoughts.iter().all(|id| tree.0[*id].parent == Some(*parent)));
            self.chat(
                "think-vote",
                tree,
                shared.unwrap_or(0),
                json!({ "choices": choices }),
                reply.clone(),
                JUDGEMENT_TOKENS,
            )
        };
        let ballots: Vec<Chat> = (0..VOTES).map(ballot).try_collect()?;
        let votes = self.requests.ask_all::<Judgement>(&ballots)?.into_iter().enumerate();
        let winners = votes
            .filter_map(|(vote, cast)| {
                Some((cast?.score.checked_sub(1)? + shift(vote)) % thoughts.len())
            })
            .collect_vec();
        for (index, id) in thoughts.iter().enumerate().filter(|_| !winners.is_empty()) {
            tree.0[*id].score = Some(
                winners.iter().filter(|winner| **winner == index).count() as f64
                    / winners.len() as f64,
            );
        }
        Ok(())
    }
}

impl Thinker for ModelThinker<'_> {
    fn propose(&mut self, tree: &mut Tree, parents: &[usize], is_last: bool) -> Result<()> {
        let step =
            object(json!({ "step": text(THOUGHT_CHARS), "is_answer": { "type": "boolean" } }));
        let reply =
            json!({ "queries": list(text(500), MAX_QUERIES), "steps": list(step, self.proposals) });
        let mut waiting = parents.to_vec();
        for may_query in [true, false] {
            let context =
                json!({ "most": self.proposals, "is_last": is_last, "may_query": may_query });
            let chats: Vec<Chat> = waiting
                .iter()
                .map(|id| {
                    self.chat(
                        "think-propose",
                        tree,
                        *id,
                        context.clone(),
                        reply.clone(),
                        PROPOSAL_TOKENS,
                    )
                })
                .try_collect()?;
            let replies = self.requests.ask_all::<Proposal>(&chats)?;
            for (id, Proposal { queries, steps }) in std::mem::take(&mut waiting)
                .into_iter()
                .zip(replies)
                .filter_map(|(id, reply)| Some((id, reply?)))
            {
                if may_query && steps.is_empty() && !queries.is_empty() {
                    let request = Request::query(
                        queries
                            .iter()
                            .map(|own| {
                                format!(
                                    "<{}>\n",
                                    own.trim().trim_start_matches('<').trim_end_matches('>')
                                )
                            })
                            .join(""),
                    );
                    tree.0[id].facts += &model_view::or_mistake(model_view::view(
                        self.project,
                        &request,
                        &AskOptions::default(),
                        RESULT_TOKENS,
                    ))?;
                    waiting.push(id);
                }
                for Proposed { step, is_answer } in steps
                    .into_iter()
                    .filter(|own| !own.step.trim().is_empty())
                    .unique_by(|own| own.step.clone())
                {
                    tree.add(Some(id), step, is_answer || is_last);
                }
            }
        }
        Ok(())
    }

    fn judge(&mut self, tree: &mut Tree, thoughts: &[usize]) -> Result<()> {
        match (self.judge, thoughts) {
            (Judge::Vote, []) => {}
            (Judge::Vote, [only]) => tree.0[*only].score = Some(1.0),
            (Judge::Vote, _) => self.vote(tree, thoughts)?,
            (Judge::Value, _) => {
                let reply = json!({ "analysis": text(600), "score": integer(0, 10) });
                let chat = |id: &usize| {
                    self.chat(
                        "think-value",
                        tree,
                        *id,
                        json!({ "is_answer": tree.0[*id].is_answer }),
                        reply.clone(),
                        JUDGEMENT_TOKENS,
                    )
                };
                let chats: Vec<Chat> = thoughts.iter().map(chat).try_collect()?;
                for (id, judgement) in
                    thoughts.iter().zip(self.requests.ask_all::<Judgement>(&chats)?)
                {
                    tree.0[*id].score = judgement.map(|own| own.score as f64 / 10.0);
                }
            }
        }
        Ok(())
    }
}
