//! What a model is shown of the project.

use crate::util::error::Result;
use crate::util::secrets::mask_plain;
use crate::{AskOptions, Project, Request, TextOptions};

const MAP_TOKENS: usize = 500;

/// The answer that any front end gives, for a project without its private files.
pub fn view(
    project: &Project,
    request: &Request,
    options: &AskOptions,
    budget: usize,
) -> Result<String> {
    project.render(
        &project.ask(request, &options.clone().for_model())?,
        TextOptions { budget, colour: false },
    )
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
        Err(error) if MISTAKES.contains(&error.code) => {
            Ok(mask_plain(&format!("error: {error}\n")))
        }
        other => other,
    }
}
