//! What a model is shown of the project.

use crate::error::Result;
use crate::secrets::{is_secret_path, withheld};
use crate::{AskOptions, Project, Request, TextOptions};

const MAP_TOKENS: usize = 500;

/// As any front end has it, but for what seems secret.
pub fn view(project: &Project, request: &Request, options: &AskOptions, budget: usize) -> Result<String> {
    let mut answer = project.ask(request, options)?;
    for part in answer.parts.iter_mut().flatten() {
        let count = part.results.len();
        part.results.retain(|hit| !is_secret_path(&hit.path));
        part.possible.retain(|hit| !is_secret_path(&hit.path));
        part.total -= count - part.results.len();
        part.repeats = part.repeats.min(part.total);
        part.notes.extend((part.results.len() < count).then(|| "files named like those with keys are withheld".into()));
    }
    Ok(withheld(&project.render(&answer, TextOptions { budget, colour: false })?))
}

pub fn map(project: &Project) -> Result<String> {
    view(project, &Request::map(), &AskOptions::default(), MAP_TOKENS)
}

/// A mistake of the model's becomes text for it to correct itself from. Any other failure ends the work.
pub fn or_mistake(outcome: Result<String>) -> Result<String> {
    const MISTAKES: [&str; 8] = [
        "bad-argument",
        "bad-query",
        "no-match",
        "refused-path",
        "refused-edit",
        "not-approved",
        "tool",
        "too-much-work",
    ];
    match outcome {
        Err(error) if MISTAKES.contains(&error.code) => Ok(withheld(&format!("error: {error}\n"))),
        other => other,
    }
}
