//! One part of a level, said in a sentence.

use itertools::Itertools;

use super::controls::text_of;
use super::named_targets;
use crate::link::{Effective, Linker, Part};
use crate::record::{Kind, Value, path};
use crate::util::text::{counted, one_line, some_of};

/// `Door is an Area2D from door.tscn that runs Door, at (304, 432), tagged doors.`
///
/// A sentence that `stands_alone` also tells of the components and of the most telling values.
pub fn of(part: &Part, effective: &Effective, stands_alone: bool, linker: &Linker<'_>) -> String {
    format!("{} is {}.", effective.name, clauses(part, effective, stands_alone, true, linker))
}

/// What follows "is" in the sentence. Copies are compared without their place.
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
    opening.extend(
        (part.record().kind == Kind::Layer
            && part.record().form() != type_
            && !type_.ends_with("Layer"))
        .then_some(" layer"),
    );
    opening.extend(fields.text("source").map(|source| format!(" from {}", short(source))));
    opening.extend(fields.text("base").map(|base| format!(" of {base}")));
    opening.extend(
        fields
            .text("script")
            .filter(|script| path::stem(script) != type_ || !stands_alone)
            .map(|script| format!(" that runs {}", short(script))),
    );
    let components: Vec<&Part> = part
        .children
        .iter()
        .filter(|child| {
            child.record().kind == Kind::Component
                && child.record().form() != "override"
                && stands_alone
        })
        .collect();
    let mut names: Vec<String> = components
        .iter()
        .map(|component| linker.name_of(&component.layers))
        .filter(|name| name != "CanvasRenderer")
        .collect();
    names.dedup();
    opening.extend((!names.is_empty()).then(|| format!(" with {}", some_of(&names, 5))));

    let mut clauses = vec![opening];
    let mark = |name: &str| {
        if !stands_alone && effective.overrides(name) { "*" } else { "" }
    };
    let numbers = |value: &Value, between: &str| {
        let axes = value
            .as_map()
            .map(|axes| axes.iter().map(|(_, number)| number).collect())
            .unwrap_or_else(|| vec![value]);
        let rounded = |number: &Value| {
            number
                .as_number()
                .filter(|_| stands_alone)
                .map_or(number.clone(), |exact| ((exact * 100.0).round() / 100.0).into())
        };
        axes.into_iter().map(|number| rounded(number).to_string()).join(between)
    };
    let is_at_origin = |position: &&Value| {
        stands_alone
            && position
                .as_map()
                .is_some_and(|axes| axes.iter().all(|(_, axis)| axis.as_number() == Some(0.0)))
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
    if !stands_alone {
        clauses.extend(
            fields
                .get("rotation")
                .map(|rotation| format!("{}turned {}", mark("rotation"), angle(rotation))),
        );
        clauses.extend(
            fields
                .get("scale")
                .map(|scale| format!("{}scaled ({})", mark("scale"), numbers(scale, ", "))),
        );
    }
    clauses.extend(fields.get("tiles").map(|tiles| {
        tiles.as_number().map_or(format!("tiles {tiles}"), |count| counted(count as usize, "tile"))
    }));
    clauses.extend(
        ["shape", "image", "world"]
            .into_iter()
            .filter_map(|name| Some(format!("{name} {}", fields.text(name)?))),
    );
    let tags: Vec<String> = fields.list("tags").iter().map(Value::to_string).collect();
    clauses.extend((!tags.is_empty()).then(|| format!("tagged {}", tags.join(" and "))));
    if stands_alone {
        clauses.extend(text_of(part).map(|text| format!("saying \"{}\"", one_line(&text, 60))));
        let named: Vec<_> = [part]
            .into_iter()
            .chain(components)
            .flat_map(|own| named_targets(own, linker))
            .take(3)
            .collect();
        // Where designers chose every property, those say what sort of thing it is.
        let is_custom = part.record().kind == Kind::Object
            && (part.record().engine().is_level_editor()
                || part.record().file().format.engine().is_none());
        let values = fields
            .map("properties")
            .filter(|_| is_custom)
            .into_iter()
            .flat_map(|properties| properties.iter());
        let values = values.filter(|(name, value)| {
            (1..=24).contains(&value.to_string().len())
                && !value.items().is_empty()
                && !named.iter().any(|(via, ..)| via == name)
        });
        clauses.extend(values.take(2).map(|(name, value)| format!("{name}={value}")));
        let named = named.into_iter();
        clauses.extend(named.map(|(via, target, is_level)| {
            if is_level {
                format!("leading to {}", path::file_name(&target[3..]))
            } else {
                format!("{via} {target}")
            }
        }));
    }
    clauses.extend(effective.is_inactive().then(|| format!("{}inactive at first", mark("active"))));
    clauses.join(", ")
}

/// `90°`, or of a quaternion `90° about y`.
fn angle(rotation: &Value) -> String {
    let parts: Vec<f64> = rotation
        .as_map()
        .iter()
        .flat_map(|axes| axes.iter())
        .filter_map(|(_, part)| part.as_number())
        .collect();
    let [x, y, z, w] = parts[..] else { return format!("{rotation}°") };
    let (sine, rounded) = (x.hypot(y).hypot(z).max(f64::MIN_POSITIVE), |number: f64| {
        Value::from((number * 100.0).round() / 100.0)
    });
    let (degrees, axis) =
        ((2.0 * (sine / w).atan()).to_degrees(), [x, y, z].map(|part| part / sine));
    match axis.iter().position(|part| part.abs() > 0.9999) {
        Some(own) => {
            format!("{}° about {}", rounded(degrees * axis[own].signum()), ["x", "y", "z"][own])
        }
        None => {
            format!(
                "{}° about ({}, {}, {})",
                rounded(degrees),
                rounded(axis[0]),
                rounded(axis[1]),
                rounded(axis[2])
            )
        }
    }
}
