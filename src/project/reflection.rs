//! What a model adds to memories: their importance, and insights drawn from them.

use serde::Deserialize;
use serde_json::json;

use super::memories::stream;
use super::{Audience, Memories, RecallOptions};
use crate::memory::{Memory, Streams};
use crate::model::llm::Client;
use crate::model::prompts::object;
use crate::util::error::{Error, Result};

/// The paper's numbers.
const THRESHOLD: u32 = 150;
const LATEST: usize = 100;
const QUESTIONS: usize = 3;
const INSIGHTS: usize = 5;

#[derive(Deserialize)]
struct Rating {
    importance: u8,
}

#[derive(Deserialize)]
struct Questions {
    questions: Vec<String>,
}

#[derive(Deserialize)]
struct Insights {
    insights: Vec<Insight>,
}

#[derive(Deserialize)]
struct Insight {
    text: String,
    evidence: Vec<usize>,
    importance: u8,
}

impl Memories<'_> {
    /// Draws insights from one stream now, whatever its new memories sum to. By default the stream is the shared one.
    pub fn reflect(&self, agent: Option<&str>) -> Result<Vec<Memory>> {
        let client = self.project.needed_client()?;
        self.reflect_on(stream(agent), &Streams(self.project.kept_to_write()?), &client)
    }

    /// Rates a memory that was just kept, and reflects if that is due.
    pub(super) fn think_over(
        &self,
        memory: &mut Memory,
        needs_rating: bool,
        streams: &Streams,
    ) -> Result<Vec<Memory>> {
        let Some(client) = self.project.client()? else { return Ok(Vec::new()) };
        let mut to_rate = Vec::from_iter(needs_rating.then(|| memory.clone()));
        self.project.drop_private_memories(&mut to_rate)?;
        if !to_rate.is_empty() {
            let (context, reply) =
                (json!({ "text": memory.text }), json!({ "importance": importance_schema() }));
            let Rating { importance } = client.ask_for(self.project.prompts()?.chat(
                "memory-importance",
                &context,
                reply,
                30,
            )?)?;
            memory.importance = importance;
            streams.amend(std::slice::from_ref(memory), |memory| memory.importance = importance)?;
        }
        let new = streams
            .all()?
            .into_iter()
            .filter(|other| other.stream == memory.stream && !other.reflected);
        let is_due = new.map(|other| u32::from(other.importance)).sum::<u32>() > THRESHOLD;
        if is_due { self.reflect_on(&memory.stream, streams, &client) } else { Ok(Vec::new()) }
    }

    fn reflect_on(&self, stream: &str, streams: &Streams, client: &Client) -> Result<Vec<Memory>> {
        let (prompts, mut own) = (self.project.prompts()?, streams.all()?);
        own.retain(|memory| memory.stream == stream);
        let unreflected: Vec<Memory> =
            own.iter().filter(|memory| !memory.reflected).cloned().collect();
        self.project.drop_private_memories(&mut own)?;
        if own.is_empty() {
            return Err(Error::new(
                "no-match",
                format!("the stream `{stream}` has no memories to reflect on"),
            ));
        }
        let texts = |memories: &[Memory]| {
            memories.iter().map(|memory| memory.text.clone()).collect::<Vec<_>>()
        };
        let context = json!({ "memories": texts(&own[own.len().saturating_sub(LATEST)..]), "count": QUESTIONS });
        let question = json!({ "type": "string", "minLength": 1, "maxLength": 300 });
        let reply = json!({ "questions": { "type": "array", "items": question, "minItems": 1, "maxItems": QUESTIONS } });
        let Questions { questions } =
            client.ask_for(prompts.chat("memory-questions", &context, reply, 400)?)?;

        let (mut evidence, options) = (
            Vec::<Memory>::new(),
            RecallOptions {
                agent: Some(stream.into()),
                audience: Audience::Model,
                ..RecallOptions::default()
            },
        );
        for question in &questions {
            let mut recalled = self.recall(question, &options)?;
            recalled.retain(|memory| evidence.iter().all(|known| known.id != memory.id));
            evidence.extend(recalled);
        }
        let context =
            json!({ "questions": questions, "memories": texts(&evidence), "count": INSIGHTS });
        let number = json!({ "type": "integer", "minimum": 1, "maximum": evidence.len().max(1) });
        let insight = object(json!({
            "text": { "type": "string", "minLength": 1, "maxLength": 500 },
            "evidence": { "type": "array", "items": number, "minItems": 1, "maxItems": 10 },
            "importance": importance_schema(),
        }));
        let reply = json!({ "insights": { "type": "array", "items": insight, "minItems": 1, "maxItems": INSIGHTS } });
        let Insights { insights } =
            client.ask_for(prompts.chat("memory-insights", &context, reply, 1200)?)?;

        let kept = |mut insight: Insight| {
            insight.evidence.sort_unstable();
            insight.evidence.dedup();
            let cited = insight
                .evidence
                .iter()
                .filter_map(|number| Some(evidence.get(number - 1)?.id.clone()));
            // Only what is observed counts towards the next reflection, or one would set off another.
            Memory {
                evidence: cited.collect(),
                reflected: true,
                ..Memory::new(&insight.text, insight.importance, stream)
            }
        };
        let insights: Vec<Memory> =
            insights.into_iter().map(kept).filter(|insight| !insight.evidence.is_empty()).collect();
        streams.put(&insights)?;
        streams.amend(&unreflected, |memory| memory.reflected = true)?;
        Ok(insights)
    }
}

fn importance_schema() -> serde_json::Value {
    json!({ "type": "integer", "minimum": 1, "maximum": 10 })
}
