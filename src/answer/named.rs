//! A record by its name alone.

use schemars::JsonSchema;
use serde::Serialize;

use crate::link::{Linker, Node};
use crate::record::{Kind, RecordId};

/// Enough of a record to name it and link to it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Named {
    id: RecordId,
    kind: Kind,
    label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
}

impl Named {
    /// Names a record as answers do.
    pub fn of(node: &Node, linker: &Linker<'_>) -> Named {
        Named {
            id: node.id.clone(),
            kind: node.kind,
            label: linker.label(node),
            title: node.title.clone(),
        }
    }
}
