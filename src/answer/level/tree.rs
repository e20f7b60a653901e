//! A level as nested sentences, with copies folded.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Line, sentence};
use crate::link::{Linker, Node, Part};
use crate::record::{Kind, Value};
use crate::util::text::without_numbers;

/// Fewer copies than this are told one by one.
const MIN_FOLDED: usize = 3;
/// A tree stops here, whatever the budget.
const MAX_LINES: usize = 20_000;

/// Describes what is in `whole`, the part of `subject`. Of other instances it shows only what the
/// subject's file adds to them.
pub fn of(whole: &Part, subject: &Node, linker: &Linker<'_>) -> Vec<Line> {
    let mut lines = Vec::new();
    let root = whole.objects().exactly_one().ok();
    let opened = root.filter(|_| subject.is_file() && subject.form() != "map").unwrap_or(whole);
    let files: Vec<_> = opened.layers.iter().map(Node::version).collect();
    let is_shown = |part: &Part| {
        part.layers
            .iter()
            .any(|layer| files.contains(&layer.version()) && layer.kind != Kind::Component)
    };
    add(whole, 0, &is_shown, linker, &mut lines);
    lines
}

fn is_object(part: &Part) -> bool {
    part.record().kind != Kind::Component
}

fn holds(part: &Part, test: &dyn Fn(&Part) -> bool) -> bool {
    test(part) || part.children.iter().any(|child| holds(child, test))
}

type Member<'a> = (&'a Part, String, Option<Value>);

fn add(
    holder: &Part,
    depth: usize,
    is_shown: &dyn Fn(&Part) -> bool,
    linker: &Linker<'_>,
    lines: &mut Vec<Line>,
) {
    let mut groups: IndexMap<(String, String), Vec<Member<'_>>> = IndexMap::new();
    for part in holder.children.iter().filter(|child| is_object(child) && holds(child, is_shown)) {
        let effective = linker.effective_of(&part.layers);
        let sort = sentence::clauses(part, &effective, true, false, linker);
        groups.entry((without_numbers(&effective.name), sort)).or_default().push((
            part,
            effective.name,
            effective.fields.get("position").cloned(),
        ));
    }
    for ((_, sort), copies) in groups {
        let is_folded = copies.len() >= MIN_FOLDED && copies[0].0.record().kind == Kind::Object;
        for (part, name, _) in &copies[..if is_folded { 1 } else { copies.len() }] {
            if lines.len() >= MAX_LINES {
                return;
            }
            let text = match is_folded {
                true => format!(
                    "{} ×{} are each {sort}{}.",
                    span(name, &copies[copies.len() - 1].1),
                    copies.len(),
                    bounds(copies.iter().map(|(.., at)| at))
                ),
                false => sentence::of(part, &linker.effective_of(&part.layers), true, linker),
            };
            lines.push(Line { depth, text });
            add(part, depth + 1, is_shown, linker, lines);
        }
    }
}

/// `Enemy_01…40`.
fn span(first: &str, last: &str) -> String {
    let stem = without_numbers(last);
    match last.strip_prefix(&stem).unwrap_or(last).trim_start_matches([' ', '_', '-', '.']) {
        _ if first == last => first.to_owned(),
        ending => format!("{first}…{ending}"),
    }
}

/// `, between (0, 16) and (96, 48)`.
fn bounds<'a>(positions: impl Iterator<Item = &'a Option<Value>>) -> String {
    let points: Vec<Vec<f64>> = positions
        .flatten()
        .filter_map(Value::as_map)
        .map(|axes| axes.iter().filter_map(|(_, axis)| axis.as_number()).collect())
        .collect();
    let corner = |pick: fn(f64, f64) -> f64| {
        let axes = (0..3).filter_map(|axis| {
            points.iter().filter_map(|point| point.get(axis).copied()).reduce(pick)
        });
        axes.map(|number| Value::from((number * 10.0).round() / 10.0).to_string()).join(", ")
    };
    let (min, max) = (corner(f64::min), corner(f64::max));
    if min == max { String::new() } else { format!(", between ({min}) and ({max})") }
}
