//! The check `bad-enum-value`.

use super::{Check, Finder, problem_of};
use crate::link::{Linker, Node, Saved};
use crate::record::{Code, Problem};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "bad-enum-value",
        "An object saves a number that is no member of its field's enum.",
    )
    .hint("choose a member in the editor, or give the enum a member with that number"),
    finders: &[Finder::Values(find)],
};

fn find(holder: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    linker.visit_saved(holder, &mut |saved| match saved {
        // A field that was never set has 0, and -1 is the usual way to say "none" or "all".
        Saved::Number { field, enum_, number, members: [] }
            if ![0, -1].contains(&number) && is_outside(number, field, enum_, linker) =>
        {
            let words =
                format!("saves {} = {number}, which is no member of {}", field.name, enum_.name);
            let cause = format!("{} has no member {number}", enum_.name);
            problems.push(problem_of(CHECK.code, holder, &words, cause, linker));
        }
        _ => {}
    });
    problems
}

/// Whether all members of an enum are known, and a number is not made of their bits either.
fn is_outside(number: i64, field: &Node, enum_: &Node, linker: &Linker<'_>) -> bool {
    let members = linker.enum_members(enum_);
    let bits = members.iter().filter(|(own, _)| own.count_ones() == 1);
    let attributes = field.fields.list("attributes").iter().map(ToString::to_string);
    let is_mask = attributes
        .map(|text| text.to_lowercase())
        .any(|text| text.contains("flag") || text.contains("mask"));
    let is_made_of_bits = bits.clone().filter(|(_, own)| own.fields.has("value")).count() > 2
        && number & !bits.fold(0, |all, (own, _)| all | own) == 0
        && members.iter().filter(|(own, _)| own.count_ones() > 1).count() * 2 < members.len();
    members.len() == linker.graph.children(enum_).len()
        && enum_.file().problems.is_empty()
        && !is_mask
        && !is_made_of_bits
}
