//! Finds the values that a change cut off from their field. Unlike the plain check `lost-value`, it
//! need not know the script's bases, since it knows that the field was there.

use super::Change;
use crate::check::{lost_value, run};
use crate::link::{Node, Saved};
use crate::record::{Key, Kind, Problem, Severity};

/// Looks at the fields that the classes of the changed files have lost.
pub fn find(change: &Change<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    // A script with no class name is a class all the same.
    let scripts = change.both_versions(Kind::File).into_iter().filter(|(old, _)| old.is_code());
    let is_field = |own: &Node| own.kind == Kind::Field || own.form() == "object";
    for (old, new) in change.both_versions(Kind::Type).into_iter().chain(scripts) {
        let mut gained = change.new.members(&new);
        gained.retain(|own| is_field(own) && change.old.saved_field(&old, &own.name).is_none());
        for field in change.old.members(&old).iter().filter(|own| is_field(own)) {
            if change.new.saved_field(&new, &field.name).is_none() {
                let heir =
                    gained.iter().find(|own| own.fields.get("type") == field.fields.get("type"));
                problems.extend(of_field(field, heir, change));
            }
        }
    }
    run::first_of_each(problems)
}

/// `heir` is the new field of the same type that the lost one was probably renamed to.
fn of_field(field: &Node, heir: Option<&Node>, change: &Change<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    if change.new.graph.mentioning(&Key::property(&field.name)).is_empty() {
        return problems;
    }
    for (was, _) in change.old.saved_values_of(field) {
        let Some(holder) = change.successor(&was) else { continue };
        change.new.visit_saved(&holder, &mut |saved| {
            let Saved::Unclaimed { class, name, value } = saved else { return };
            if name == field.name {
                let mut problem = lost_value::lost(&holder, class, (name, value), change.new);
                if let Some(heir) = heir {
                    problem.severity = Severity::Error;
                    problem.message += &format!("; it seems to be {} now", heir.name);
                }
                problems.push(problem);
            }
        });
    }
    problems
}
