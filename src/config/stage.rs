//! Where a project keeps its dialogue and its animations.

use schemars::JsonSchema;
use serde::Deserialize;

/// The tables and columns that `stage` works on. Those left out are looked for under their usual names.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StageTables {
    /// The table of dialogue lines.
    pub lines: Option<String>,
    /// Its column with what is said.
    pub text: Option<String>,
    /// Its column with who says it.
    pub speaker: Option<String>,
    /// Its column that groups lines into scenes.
    pub scene: Option<String>,
    /// Its column that takes the key of an action.
    pub action: Option<String>,
    /// The table of actions.
    pub actions: Option<String>,
    /// Its column that says what an action looks like.
    pub description: Option<String>,
    /// Its column that lists who can play an action. An empty cell means anyone.
    pub performers: Option<String>,
}
