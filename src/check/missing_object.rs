//! The check `missing-object`.

use super::{Check, Fault, Finder, Site};
use crate::record::{Code, Start};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error("missing-object", "A property refers to an entity that is in no level.")
        .hint("point it at something that is there, or clear it"),
    finders: &[Finder::Mention(find)],
};

fn find(site: &Site<'_>) -> Option<Fault> {
    let Start::Id(id) = &site.unresolved()?.address()?.start else { return None };
    Fault::undefined(true, format!("refers to the entity {id}, which is in no level"), id)
}
