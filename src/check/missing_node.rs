//! The check `missing-node`.

use super::{Check, Fault, Finder, Site};
use crate::record::{Code, Naming, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-node",
        "A dialogue jumps to a node, knot or label that no script has.",
    )
    .hint("correct the name, or add the node"),
    finders: &[Finder::Mention(find)],
};

fn find(site: &Site<'_>) -> Option<Fault> {
    let Target::Name { text, naming: Naming::Jump, .. } = site.unresolved()? else { return None };
    Fault::sure(format!("jumps to {text}, which no script has"))
}
