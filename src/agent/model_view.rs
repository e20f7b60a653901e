//! Renders query results and errors as the text that a model is shown.

use crate::answer::view::TextOptions;
use crate::project::{AskOptions, Project, Request};
use crate::util::error::Result;
use crate::util::secrets::mask_plain;
use crate::util::text::is_listed;

const MAP_TOKENS: usize = 500;

/// Answers a request as text within `budget` tokens, as if the project had no private files.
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

/// Returns a short overview of the project's main records.
pub fn map(project: &Project) -> Result<String> {
    view(project, &Request::map(), &AskOptions::default(), MAP_TOKENS)
}

/// Returns what `explore` finds for a question or a goal.
pub fn facts(project: &Project, question: &str, budget: usize) -> Result<String> {
    or_mistake(view(project, &Request::explore(question), &AskOptions::default(), budget))
}

/// Turns an error that the model caused into text from which it can correct itself. Any other error
/// is passed on, and ends the session.
pub fn or_mistake(outcome: Result<String>) -> Result<String> {
    const MISTAKES: &str = "\
        bad-argument bad-query no-match refused-path refused-edit not-approved tool \
        too-much-work";
    match outcome {
        Err(error) if is_listed(MISTAKES, error.code) => {
            Ok(mask_plain(&format!("error: {error}\n")))
        }
        other => other,
    }
}
