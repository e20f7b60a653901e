//! The check `lost-value`.

use super::{Check, Finder, problem_of};
use crate::link::{Linker, Node, Saved};
use crate::record::{Code, Problem, Value};
use crate::util::text::one_line;

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::warning(
        "lost-value",
        "An object saves a value under a name that no field of its script has, so the game never \
        reads it. In a review it is an error where the field was renamed.",
    )
    .hint(
        "if the field was renamed, set the values again; if it was deleted, save these files again",
    ),
    finders: &[Finder::Values(find)],
};

fn find(holder: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    linker.visit_saved(holder, &mut |saved| match saved {
        Saved::Unclaimed { class, name, value } if linker.drops_value(holder, class, name) => {
            problems.push(lost(holder, class, (name, value), linker))
        }
        _ => {}
    });
    problems
}

/// The problem of one value that no field of `class` takes.
pub fn lost(
    holder: &Node,
    class: &Node,
    (name, value): (&str, &Value),
    linker: &Linker<'_>,
) -> Problem {
    let mut value = value.clone();
    linker.name_value(holder, name, &mut value);
    let shown = Some(one_line(&value.to_string(), 40)).filter(|shown| !shown.is_empty());
    let shown = shown.map(|shown| format!(" = {shown}")).unwrap_or_default();
    let words = format!("saves {name}{shown}, and {} has no such field", class.name);
    let hint = holder.engine().rename_remedy().map(|remedy| {
        format!(
            "if the field was renamed, give it {remedy}; if it was deleted, save these files again"
        )
    });
    let cause = format!("{} has no field {name}", class.name);
    Problem { hint, ..problem_of(CHECK.code, holder, &words, cause, linker) }
}
