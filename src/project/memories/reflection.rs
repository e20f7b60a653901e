//! What a language model adds to memories: a rating of their importance, and insights drawn from
//! them. The constants are those of Park et al., "Generative Agents" (2023).

use std::slice;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Memories, RecallOptions, stream, texts};
use crate::memory::{Memory, MemoryStore};
use crate::model::llm::{Chat, Client};
use crate::model::prompts::{Prompts, integer, object};
use crate::project::{Audience, text_schema};
use crate::util::error::{Error, Result};

/// A reflection is due when the importance of a stream's new memories sums to more than this.
const IMPORTANCE_THRESHOLD: u32 = 150;
/// How many of the latest memories the model sees when it thinks of questions.
const LATEST_MEMORIES: usize = 100;
const MAX_QUESTIONS: usize = 3;
const MAX_INSIGHTS: usize = 5;

#[derive(Deserialize)]
struct Rating {
    importance: u8,
}

/// The reply to [`questions_chat`].
#[derive(Deserialize)]
pub struct Questions {
    pub questions: Vec<String>,
}

/// The reply to [`insights_chat`].
#[derive(Deserialize)]
pub struct Insights {
    insights: Vec<Insight>,
}

#[derive(Deserialize)]
struct Insight {
    text: String,
    /// The memories that the insight rests on, numbered from 1 as in the prompt.
    evidence: Vec<usize>,
    importance: u8,
}

impl Memories<'_> {
    /// Draws insights from an agent's stream, or from the shared stream, even if no reflection is
    /// due. Returns the insights, which are stored as memories.
    pub fn reflect(&self, agent: Option<&str>) -> Result<Vec<Memory>> {
        let client = self.project.llm.required_client()?;
        self.reflect_on(stream(agent), &self.store_to_write()?, &client)
    }

    /// Rates a memory that was just stored, and reflects if that is due. Returns the insights.
    pub(super) fn rate_and_reflect(
        &self,
        memory: &mut Memory,
        needs_rating: bool,
        store: &MemoryStore,
    ) -> Result<Vec<Memory>> {
        let llm = &self.project.llm;
        let Some(client) = llm.client()? else { return Ok(Vec::new()) };
        if needs_rating && !self.public(slice::from_ref(memory))?.is_empty() {
            let context = json!({ "text": memory.text });
            let reply = json!({ "importance": integer(1, 10) });
            let Rating { importance } =
                client.ask_for(llm.prompts()?.chat("memory-importance", &context, reply, 30)?)?;
            memory.importance = importance;
            store.update(slice::from_ref(memory), |memory| memory.importance = importance)?;
        }
        let mut new = store.all()?;
        new.retain(|other| other.stream == memory.stream && !other.reflected);
        let sum: u32 = new.iter().map(|other| u32::from(other.importance)).sum();
        if !is_reflection_due(sum) {
            return Ok(Vec::new());
        }
        self.reflect_on(&memory.stream, store, &client)
    }

    /// Asks the model for questions about the latest memories, recalls the memories that answer
    /// them, and asks for insights from those.
    fn reflect_on(
        &self,
        stream: &str,
        store: &MemoryStore,
        client: &Client,
    ) -> Result<Vec<Memory>> {
        let prompts = self.project.llm.prompts()?;
        let mut own = store.all()?;
        own.retain(|memory| memory.stream == stream);
        let public = self.public(&own)?;
        if public.is_empty() {
            let message = format!("the stream `{stream}` has no memories to reflect on");
            return Err(Error::new("no-match", message));
        }
        let Questions { questions } = client.ask_for(questions_chat(&prompts, None, &public)?)?;

        let options = RecallOptions {
            agent: Some(stream.into()),
            audience: Audience::Model,
            ..RecallOptions::default()
        };
        let mut evidence: Vec<Memory> = Vec::new();
        for question in &questions {
            let mut recalled = self.recall(question, &options)?;
            recalled.retain(|memory| evidence.iter().all(|known| known.id != memory.id));
            evidence.extend(recalled);
        }
        let insights: Insights =
            client.ask_for(insights_chat(&prompts, None, &questions, &evidence)?)?;
        let insights = insights.into_memories(&evidence, stream);
        store.put(&insights)?;
        own.retain(|memory| !memory.reflected);
        store.update(&own, |memory| memory.reflected = true)?;
        Ok(insights)
    }
}

/// Whether memories of this much importance in all call for a reflection.
pub fn is_reflection_due(unreflected: u32) -> bool {
    unreflected > IMPORTANCE_THRESHOLD
}

/// Asks for the questions that the latest of a stream's memories raise. `owner` is who "I" is
/// in them.
pub fn questions_chat(prompts: &Prompts, owner: Option<&str>, memories: &[Memory]) -> Result<Chat> {
    let latest = &memories[memories.len().saturating_sub(LATEST_MEMORIES)..];
    let context = json!({ "owner": owner, "memories": texts(latest), "count": MAX_QUESTIONS });
    let reply = json!({ "questions": list_schema(text_schema(300), MAX_QUESTIONS) });
    prompts.chat("memory-questions", &context, reply, 400)
}

/// Asks for the insights that follow from the memories that were recalled for some questions.
pub fn insights_chat(
    prompts: &Prompts,
    owner: Option<&str>,
    questions: &[String],
    evidence: &[Memory],
) -> Result<Chat> {
    let context = json!({ "owner": owner, "questions": questions, "memories": texts(evidence), "count": MAX_INSIGHTS });
    let insight = object(json!({
        "text": text_schema(500),
        "evidence": list_schema(integer(1, evidence.len().max(1)), 10),
        "importance": integer(1, 10),
    }));
    let reply = json!({ "insights": list_schema(insight, MAX_INSIGHTS) });
    prompts.chat("memory-insights", &context, reply, 1200)
}

impl Insights {
    /// Makes a memory of each insight that rests on some of the `evidence`.
    pub fn into_memories(self, evidence: &[Memory], stream: &str) -> Vec<Memory> {
        let to_memory = |Insight { text, evidence: mut cited, importance }| {
            cited.sort_unstable();
            cited.dedup();
            let ids = cited.iter().filter_map(|number| Some(evidence.get(number - 1)?.id.clone()));
            // An insight counts as reflected on, or else one reflection would set off the next.
            Memory {
                evidence: ids.collect(),
                reflected: true,
                ..Memory::new(&text, importance, stream)
            }
        };
        let insights = self.insights.into_iter().map(to_memory);
        insights.filter(|insight| !insight.evidence.is_empty()).collect()
    }
}

/// Returns the JSON Schema of a list that has from 1 to `max` items.
fn list_schema(item: Json, max: usize) -> Json {
    json!({ "type": "array", "items": item, "minItems": 1, "maxItems": max })
}
