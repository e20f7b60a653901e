//! Has a model tag each line with the emotion and gesture that it is spoken with. Tags are cached,
//! so that none is paid for twice.

use serde_json::{Map, Value, json};

use crate::model::llm::LlmError;
use crate::model::prompts::object;
use crate::project::dialogue::{Line, Script};
use crate::project::{Project, ReplyCache, Sensitivity, text_schema};
use crate::util::error::Result;
use crate::util::text::{counted, one_line};

const LINES_PER_REQUEST: usize = 12;
/// How many earlier lines of the scene a request includes as context.
const CONTEXT_LINES: usize = 3;
const TOKENS_PER_LINE: u64 = 90;
/// More actions than this are not listed for the model, and are only matched by their descriptions.
const MAX_LISTED_ACTIONS: usize = 200;

/// What a model said about a line.
pub struct Tag {
    /// The emotion and the gesture.
    pub text: String,
    /// The key of the action that it chose, if it chose one.
    pub action: Option<String>,
}

impl Tag {
    /// Reads a tag as it is cached, with its action on a second line.
    fn from_cached(cached: String) -> Tag {
        let (text, action) = cached.split_once('\n').unwrap_or((&cached, ""));
        Tag { text: text.into(), action: (!action.is_empty()).then(|| action.into()) }
    }
}

/// Returns a tag for each line of the script. A line that cannot be tagged gets its own text as
/// its tag, and a note says why.
pub fn of(project: &Project, script: &Script, notes: &mut Vec<String>) -> Result<Vec<Tag>> {
    let own_words = |line: &Line| Tag { text: line.text.clone(), action: None };
    let lines = &script.lines;
    let is_public = script.sensitivity == Sensitivity::Public;
    let Some(client) = project.llm.client()?.filter(|_| is_public) else {
        let cause = if is_public { "no language model is set" } else { "the tables are private" };
        notes.push(format!("{cause}, so each line's own words stand in for its tag"));
        return Ok(lines.iter().map(own_words).collect());
    };
    let prompts = project.llm.prompts()?;
    let cache = ReplyCache::of_tags(project)?;
    let listed = script.actions.iter().filter(|_| script.actions.len() <= MAX_LISTED_ACTIONS);
    let actions: Vec<Value> = listed.map(|action| json!({ "key": action.key, "looks": action.description, "who": action.performers })).collect();
    let hash = |line: &Line| {
        let context =
            json!({ "actions": actions, "scene": line.scene, "lines": [describe(line, None)] });
        Ok(ReplyCache::hash(client.model(), &prompts.render("stage-tags", &context)?))
    };
    let hashes = lines.iter().map(hash).collect::<Result<Vec<String>>>()?;
    let mut tags = cache.get(&hashes)?;
    let missing: Vec<usize> = (0..lines.len()).filter(|index| tags[*index].is_none()).collect();
    let passages = missing.chunk_by(|a, b| a + 1 == *b && lines[*a].scene == lines[*b].scene);
    let mut failure = None;
    let mut spent = 0;
    for batch in passages.flat_map(|passage| passage.chunks(LINES_PER_REQUEST)) {
        if spent > project.llm.config.max_tokens {
            failure = Some("`max_tokens` of your config is spent, and another run goes on".into());
            break;
        }
        let first = batch[0];
        let scene = &lines[first].scene;
        let label = |index: usize| format!("l{}", index - first + 1);
        let listed: Vec<_> = lines[first.saturating_sub(CONTEXT_LINES)..first]
            .iter()
            .filter(|line| line.scene == *scene)
            .map(|line| describe(line, None))
            .chain(batch.iter().map(|&index| describe(&lines[index], Some(label(index)))))
            .collect();
        let context = json!({ "actions": actions, "scene": scene, "lines": listed });
        // The reply has no field for the line's text, so the model cannot alter the text.
        let action = json!({ "type": "string", "maxLength": 200 });
        let schema = object(
            json!({ "emotion": text_schema(80), "gesture": text_schema(80), "action": action }),
        );
        let reply: Map<_, _> = batch.iter().map(|&index| (label(index), schema.clone())).collect();
        let reply_tokens = TOKENS_PER_LINE * batch.len() as u64;
        let filled =
            client.json(prompts.chat("stage-tags", &context, reply.into(), reply_tokens)?);
        let mut new = Vec::new();
        for &index in batch {
            let Some(reply) = filled.properties.get(&label(index)) else { continue };
            let parts = ["emotion", "gesture"].map(|part| reply[part].as_str().unwrap_or_default());
            let action = one_line(reply["action"].as_str().unwrap_or_default(), 200);
            let tag = format!("{}\n{action}", one_line(&parts.join(", "), 200));
            new.push((hashes[index].clone(), tag.clone()));
            tags[index] = Some(tag);
        }
        cache.put(new)?;
        spent += client.take_usage().tokens();
        match filled.failure {
            Some(error @ LlmError::Unavailable(_)) => return Err(error.into()),
            other => failure = failure.or(other.map(|error| error.to_string())),
        }
    }
    if let Some(failure) = failure {
        let untagged = counted(tags.iter().filter(|tag| tag.is_none()).count(), "line");
        notes.push(format!("for {untagged} the line's own words stand in for its tag: {failure}"));
    }
    Ok(tags
        .into_iter()
        .zip(lines)
        .map(|(tag, line)| tag.map_or_else(|| own_words(line), Tag::from_cached))
        .collect())
}

/// Returns a line as the prompt shows it. Only the lines that are to be tagged have a label.
fn describe(line: &Line, label: Option<String>) -> Value {
    json!({ "label": label, "speaker": line.speaker, "text": line.text })
}
