//! Has a model say with which emotion and gesture each line is spoken. No tag is paid for twice.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::script::{Line, Script};
use crate::Project;
use crate::model::llm::LlmError;
use crate::model::prompts::object;
use crate::project::Reach;
use crate::store::kept::{self, Change, STAGE_TAGS};
use crate::util::error::Result;
use crate::util::text::{counted, one_line};

const LINES_AT_ONCE: usize = 12;
/// So many earlier lines of the scene are shown with them.
const LINES_BEFORE: usize = 3;
const TOKENS_PER_LINE: u64 = 90;

#[derive(Serialize, Deserialize)]
struct Tag {
    #[serde(rename = "_id")]
    id: String,
    tag: String,
}

/// One for each line. Where there is none to be had, the line's own words stand in, and a note says so.
pub fn of(
    project: &Project,
    Script { lines, reach, .. }: &Script,
    notes: &mut Vec<String>,
) -> Result<Vec<String>> {
    let Some(client) = project.client()?.filter(|_| *reach == Reach::Anywhere) else {
        let cause = if *reach == Reach::Anywhere {
            "no language model is set"
        } else {
            "the tables are private"
        };
        notes.push(format!("{cause}, so each line's own words stand in for its tag"));
        return Ok(lines.iter().map(|line| line.text.clone()).collect());
    };
    let (prompts, kept) = (project.prompts()?, project.kept_to_write()?);
    let shown = |line: &Line, label: Option<String>| json!({ "label": label, "speaker": line.speaker, "text": line.text });
    let id = |line: &Line| {
        let alone = prompts
            .render("stage-tags", &json!({ "scene": line.scene, "lines": [shown(line, None)] }))?;
        Ok(blake3::hash(format!("{}\n{alone}", client.model()).as_bytes()).to_hex()[..32]
            .to_owned())
    };
    let ids = lines.iter().map(id).collect::<Result<Vec<String>>>()?;
    let known = kept::get_as::<Tag>(
        kept.as_ref(),
        STAGE_TAGS,
        &ids.iter().map(String::as_str).collect::<Vec<_>>(),
    )?;
    let mut tags: Vec<Option<String>> = known.into_iter().map(|known| Some(known?.tag)).collect();
    let missing: Vec<usize> = (0..lines.len()).filter(|index| tags[*index].is_none()).collect();
    let runs = missing.chunk_by(|a, b| a + 1 == *b && lines[*a].scene == lines[*b].scene);
    let (mut failure, mut spent) = (None, 0);
    for batch in runs.flat_map(|run| run.chunks(LINES_AT_ONCE)) {
        if spent > project.user_config.llm.max_tokens {
            failure = Some("`max_tokens` of your config is spent, and another run goes on".into());
            break;
        }
        let (first, label) = (batch[0], |index: usize| format!("l{}", index - batch[0] + 1));
        let before = lines[first.saturating_sub(LINES_BEFORE)..first]
            .iter()
            .filter(|line| line.scene == lines[first].scene);
        let listed = before
            .map(|line| shown(line, None))
            .chain(batch.iter().map(|index| shown(&lines[*index], Some(label(*index)))));
        let context = json!({ "scene": lines[first].scene, "lines": listed.collect::<Vec<_>>() });
        // The reply has no place for the line, so it cannot alter it.
        let words = json!({ "type": "string", "minLength": 1, "maxLength": 80 });
        let reply: Map<String, Json> = batch
            .iter()
            .map(|index| (label(*index), object(json!({ "emotion": words, "gesture": words }))))
            .collect();
        let filled = client.json(prompts.chat(
            "stage-tags",
            &context,
            reply.into(),
            TOKENS_PER_LINE * batch.len() as u64,
        )?);
        let mut changes = Vec::new();
        for (index, reply) in
            batch.iter().filter_map(|index| Some((*index, filled.properties.get(&label(*index))?)))
        {
            let tag = one_line(
                &["emotion", "gesture"]
                    .map(|part| reply[part].as_str().unwrap_or_default())
                    .join(", "),
                200,
            );
            changes
                .push(Change::put(STAGE_TAGS, &Tag { id: ids[index].clone(), tag: tag.clone() })?);
            tags[index] = Some(tag);
        }
        kept.write(&changes)?;
        spent += client.take_usage().tokens();
        match filled.failure {
            Some(error @ LlmError::Unavailable(_)) => return Err(error.into()),
            other => failure = failure.or(other.map(|error| error.to_string())),
        }
    }
    let untagged = counted(tags.iter().filter(|tag| tag.is_none()).count(), "line");
    notes.extend(failure.map(|failure| {
        format!("for {untagged} the line's own words stand in for its tag: {failure}")
    }));
    Ok(tags
        .into_iter()
        .zip(lines)
        .map(|(tag, line)| tag.unwrap_or_else(|| line.text.clone()))
        .collect())
}
