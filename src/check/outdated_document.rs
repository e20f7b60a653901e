//! The check `outdated-document`.

use super::{Check, Finder, problem};
use crate::link::{Claim, Linker, Node};
use crate::record::{Code, Problem};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::warning(
        "outdated-document",
        "A design document gives a row or an asset another number than it has.",
    )
    .hint("correct whichever is wrong; `percept drift` goes through the document's other claims"),
    finders: &[Finder::Document(find)],
};

fn find(document: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let differing = |Claim { says, holder, line, exact }: Claim| {
        let fact = exact.filter(|fact| !fact.agrees)?;
        let message = format!(
            "it says “{says}”, and {} is {} in {}",
            fact.name(linker),
            fact.value,
            fact.record.place()
        );
        let gist = Some(format!("{says}: {}", fact.value));
        Some(Problem { gist, ..problem(CHECK.code, &holder, line, message) })
    };
    linker.claims_in(document).into_iter().filter_map(differing).collect()
}
