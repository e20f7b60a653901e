//! The check `shifted-enum`.

use indexmap::IndexSet;

use super::Change;
use crate::check::{problem_of, run};
use crate::link::{Linker, Node, Saved};
use crate::record::{Code, Kind, Problem};

/// The code, severity and explanation.
pub const CODE: Code = Code::error(
    "shifted-enum",
    "In a review, a saved number stands for another member of its enum than it did.",
)
.hint("give the members their old numbers, as in `Block = 1`, and new members new ones");

/// Looks at what is saved for the enums of the changed files.
pub fn find(change: &Change<'_>) -> Vec<Problem> {
    let enums =
        change.both_versions(Kind::Type).into_iter().filter(|(old, _)| old.form() == "enum");
    let problems = enums.flat_map(|(old, new)| in_enum(&old, &new, change));
    run::first_of_each(problems)
}

fn in_enum(old: &Node, new: &Node, change: &Change<'_>) -> Vec<Problem> {
    let (before, after) = (change.old.enum_members(old), change.new.enum_members(new));
    let has = |members: &[(i64, Node)], name: &str| members.iter().any(|(_, own)| own.name == name);
    // A number whose old name is gone and whose new name is new has only been renamed.
    let meaning_now = |(number, member): &(i64, Node)| {
        let mut now = after.iter().filter(|(own, _)| own == number).map(|(_, own)| &own.name);
        let first = now.clone().next().filter(|_| now.all(|name| *name != member.name))?;
        (has(&after, &member.name) || has(&before, first)).then(|| first.clone())
    };
    let shifted: Vec<_> =
        before.iter().filter_map(|own| Some((own.0, &own.1, meaning_now(own)?))).collect();
    let members: Vec<Node> = shifted.iter().map(|(_, member, _)| (*member).clone()).collect();
    let near = change.old.saved_values_near(&members);
    let users = near
        .iter()
        .flat_map(|links| links.iter())
        .filter(|(_, link)| members.contains(&link.target));
    let holders: IndexSet<_> = users.map(|(holder, _)| holder.key()).collect();
    let mut problems = Vec::new();
    for was in holders.into_iter().filter_map(|key| change.old.graph.node(key)) {
        let Some(is) = change.successor(&was) else { continue };
        // A number that the change has set anew is taken to be right.
        let kept = numbers(&was, old, change.old).into_iter().zip(numbers(&is, new, change.new));
        for ((field, number), _) in kept.filter(|(before, after)| before == after) {
            let Some((_, member, now)) = shifted.iter().find(|own| own.0 == number) else {
                continue;
            };
            let words = format!("saved {field} = {}, which now means {now}", member.name);
            let cause = format!("{} {number} was {}, and is now {now}", new.name, member.name);
            let mut problem = problem_of(CODE, &is, &words, cause, change.new);
            problem.message += &format!(" since {} changed in {}", new.name, new.place());
            problems.push(problem);
        }
    }
    problems
}

/// The numbers that a record saves for an enum, each with the name of its field.
fn numbers(holder: &Node, wanted: &Node, linker: &Linker<'_>) -> Vec<(String, i64)> {
    let mut numbers = Vec::new();
    linker.visit_saved(holder, &mut |saved| match saved {
        Saved::Number { field, enum_, number, .. } if enum_ == wanted => {
            numbers.push((field.name.clone(), number))
        }
        _ => {}
    });
    numbers
}
