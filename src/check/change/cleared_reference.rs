//! The check `cleared-reference`.

use super::{Change, EditedObject};
use crate::check::problem;
use crate::link::{Node, property_steps};
use crate::record::{Code, Fields, LinkKind, Problem, Value};

/// The code, severity and explanation.
pub const CODE: Code = Code::error(
    "cleared-reference",
    "In a review, a reference that was set is now null. It is a warning for a property of the \
    engine's own.",
)
.hint("set it again; if it is meant to be empty, make sure that the code expects that");

/// Looks at the changed properties of every changed object.
pub fn find(change: &Change<'_>) -> Vec<Problem> {
    change.objects.iter().flat_map(|object| in_object(object, change)).collect()
}

fn in_object(object: &EditedObject, change: &Change<'_>) -> Vec<Problem> {
    let EditedObject { place, label, names, layers: [before, after] } = object;
    if names.is_empty() {
        return Vec::new();
    }
    let (was, is) = (change.old.effective_of(before), change.new.effective_of(after));
    let none = Fields::default();
    let [old, new] = [&was, &is].map(|side| side.fields.map("properties").unwrap_or(&none));
    let script = change.new.script_of(after);
    let mut problems = Vec::new();
    for name in names {
        let is_field =
            script.as_ref().is_some_and(|script| change.new.saved_field(script, name).is_some());
        // Godot does not save a null.
        let now = new
            .get(name)
            .or((is_field && place.engine().leaves_out_nulls()).then_some(&Value::Null));
        let Some((from, to)) = old.get(name).zip(now) else { continue };
        each_cleared(name.clone(), from, to, &mut |path, target, now| {
            // The engine keeps caches deep in its own properties, such as the tiles of a tile map.
            let is_set_by_hand = is_field || !path.trim_end_matches(".target").contains('.');
            if is_set_by_hand && was_reference(before, &path, change) {
                let target = target
                    .strip_prefix('(')
                    .and_then(|rest| rest.strip_suffix(')'))
                    .unwrap_or(target);
                let now = if matches!(now, Value::List(_)) {
                    "a list with nothing in it"
                } else {
                    "null"
                };
                let message = format!("{label}.{path} was {target}, and is now {now}");
                problems.push(problem(CODE.if_sure(is_field), place, place.line, message));
            }
        });
    }
    problems
}

/// Visits each text that has become null, with its path. In a list of another length, an item that
/// is gone was taken out on purpose.
fn each_cleared(
    path: String,
    from: &Value,
    to: &Value,
    visit: &mut dyn FnMut(String, &str, &Value),
) {
    match (from, to) {
        // A field that was made a list has lost its one reference too.
        (Value::Text(target), to)
            if !target.is_empty() && to.items().iter().all(Value::is_empty) =>
        {
            visit(path, target, to)
        }
        (Value::List(old), Value::List(new)) if old.len() == new.len() => {
            let count = |items: &[Value], wanted: &Value| {
                items.iter().filter(|item| *item == wanted).count()
            };
            for (at, (from, to)) in
                old.iter().zip(new).enumerate().filter(|(_, (from, to))| from != to)
            {
                if count(new, from) < count(old, from) {
                    each_cleared(format!("{path}[{at}]"), from, to, visit);
                }
            }
        }
        (Value::Map(old), Value::Map(new)) => {
            for (name, from) in old.iter() {
                new.get(name)
                    .into_iter()
                    .for_each(|to| each_cleared(format!("{path}.{name}"), from, to, visit));
            }
        }
        _ => {}
    }
}

/// Whether the property at `path` led to something that was there.
fn was_reference(layers: &[Node], path: &str, change: &Change<'_>) -> bool {
    let names = |path: &str| {
        let steps = property_steps(path).into_iter();
        steps.filter(|step| !step.ends_with(']') && *step != "target").collect::<Vec<_>>().join(".")
    };
    layers.iter().any(|layer| {
        change.old.mentions_of(layer).iter().any(|mention| {
            mention.kind == LinkKind::Refers
                && mention.target.address().is_some()
                && mention.target.via().is_some_and(|via| names(via) == names(path))
                && change.old.target_of(layer, mention).is_some()
        })
    })
}
