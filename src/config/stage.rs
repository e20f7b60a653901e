//! Where a project keeps its dialogue and its animations.

use schemars::JsonSchema;
use serde::Deserialize;

/// The tables and columns that `stage` works on. Any that is left out is looked for under its usual
/// names.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StageTables {
    /// The table of dialogue lines.
    pub lines: Option<String>,
    /// The column of that table that holds what is said.
    pub text: Option<String>,
    /// The column of that table that holds who says it.
    pub speaker: Option<String>,
    /// The column of that table that groups lines into scenes.
    pub scene: Option<String>,
    /// The column of that table that takes the key of an action.
    pub action: Option<String>,
    /// The table of actions.
    pub actions: Option<String>,
    /// The column of the actions that says what an action looks like.
    pub description: Option<String>,
    /// The column of the actions that lists who can play an action. An empty cell means anyone.
    pub performers: Option<String>,
}
