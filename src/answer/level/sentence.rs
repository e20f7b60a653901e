//! One part of a level, said in a sentence.

use super::controls::text_of;
use super::named_targets;
use crate::link::{Effective, Linker, Part};
use crate::phrase::{counted, one_line, some_of};
use crate::record::{Kind, Value, path};

/// `Door is an Area2D from door.tscn that runs Door, at (304, 432), tagged doors.`
///
/// A sentence that `stands_alone` also tells of the components and of the most telling values.
pub fn of(part: &Part, effective: &Effective, stands_alone: bool, linker: &Linker<'_>) -> String {
    format!("{} is {}.", effective.name, clauses(part, effective, stands_alone, true, linker))
}

pub fn clauses(
    part: &Part,
    effective: &Effective,
    stands_alone: bool,
    with_place: bool,
    linker: &Linker<'_>,
) -> String {
    let fields = &effective.fields;
    let type_ = fields.text("type").unwrap_or(part.record().kind.as_str());
    let article = if type_.starts_with(|c: char| "aeioAEIO".contains(c)) { "an" } else { "a" };
    let short = |file: &str| if stands_alone { path::file_name(file) } else { file }.to_owned();
    let mut opening = format!("{article} {type_}");
    opening.extend(fields.text("source").map(|source| format!(" from {}", short(source))));
    opening.extend(fields.text("base").map(|base| format!(" of {base}")));
    opening.extend(
        fields
            .text("script")
            .filter(|script| path::stem(script) != type_ || !stands_alone)
            .map(|script| format!(" that runs {}", short(script))),
    );
    let components: Vec<&Part> =
        part.children.iter().filter(|child| child.record().kind == Kind::Component && stands_alone).collect();
    let mut names: Vec<String> = components
        .iter()
        .map(|component| linker.name_of(&component.layers))
        .filter(|name| name != "CanvasRenderer")
        .collect();
    names.dedup();
    opening.extend((!names.is_empty()).then(|| format!(" with {}", some_of(&names, 5))));

    let mut clauses = vec![opening];
    let mark = |name: &str| if !stands_alone && effective.overridden.iter().any(|own| own == name) { "*" } else { "" };
    let numbers = |value: &Value, between: &str| {
        let axes =
            value.as_map().map(|axes| axes.iter().map(|(_, number)| number).collect()).unwrap_or_else(|| vec![value]);
        let rounded = |number: &Value| {
            number
                .as_number()
                .filter(|_| stands_alone)
                .map_or(number.clone(), |exact| ((exact * 100.0).round() / 100.0).into())
        };
        axes.into_iter().map(|number| rounded(number).to_string()).collect::<Vec<_>>().join(between)
    };
    let is_at_origin = |position: &&Value| {
        stands_alone && position.as_map().is_some_and(|axes| axes.iter().all(|(_, axis)| axis.as_number() == Some(0.0)))
    };
    if with_place {
        clauses.extend(
            fields
                .get("position")
                .filter(|position| !is_at_origin(position))
                .map(|at| format!("{}at ({})", mark("position"), numbers(at, ", "))),
        );
        clauses.extend(
            fields
                .get("size")
                .filter(|size| !is_at_origin(size))
                .map(|size| format!("{}size {}", mark("size"), numbers(size, "×"))),
        );
    }
    for (name, word) in [("rotation", "turned"), ("scale", "scaled")].into_iter().filter(|_| !stands_alone) {
        clauses.extend(fields.get(name).map(|value| format!("{}{word} ({})", mark(name), numbers(value, ", "))));
    }
    clauses.extend(
        fields
            .get("tiles")
            .map(|tiles| tiles.as_number().map_or(format!("tiles {tiles}"), |count| counted(count as usize, "tile"))),
    );
    clauses.extend(
        ["shape", "image", "world"].into_iter().filter_map(|name| Some(format!("{name} {}", fields.text(name)?))),
    );
    let tags: Vec<String> = fields.list("tags").iter().map(Value::to_string).collect();
    clauses.extend((!tags.is_empty()).then(|| format!("tagged {}", tags.join(" and "))));
    if stands_alone {
        clauses.extend(text_of(part).map(|text| format!("saying \"{}\"", one_line(&text, 60))));
        let named = [part].into_iter().chain(components).flat_map(|own| named_targets(own, linker)).take(3);
        clauses.extend(named.map(|(via, target, is_level)| {
            if is_level { format!("leading to {}", path::file_name(&target[3..])) } else { format!("{via} {target}") }
        }));
    }
    clauses.extend(
        (fields.get("active") == Some(&Value::Bool(false))).then(|| format!("{}inactive at first", mark("active"))),
    );
    clauses.join(", ")
}
