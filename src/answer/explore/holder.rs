//! Tells the values of a row, an asset or an object, as the game has them.

use itertools::Itertools;

use super::draft::Drafts;
use super::landing::Landing;
use crate::link::{Linker, Node};
use crate::record::{Fields, Kind, Value, path};
use crate::search::Cover;
use crate::util::text::one_line;

const MAX_VALUE_CHARS: usize = 170;
/// A holder with more values has most words by chance, and each of its values counts for less.
const FEW_VALUES: f32 = 14.0;

/// What a holder has of the question, in its place, its values and their names.
pub fn cover(node: &Node, landing: &Landing<'_>) -> Cover {
    let mut cover = Cover::clone(&landing.cover(node));
    cover.merge(
        &landing.terms.cover(&[&node.path, node.at.as_deref().unwrap_or_default()].join(" ")),
        0.9,
    );
    if node.kind != Kind::Field {
        let values = values_of(node, landing.linker);
        let text = values
            .iter()
            .map(|(name, value)| {
                format!(
                    "{name} {} {}",
                    meaning(node, name, landing.linker),
                    one_line(&value.to_string(), 300)
                )
            })
            .join(" ");
        let damping = (2.0 * FEW_VALUES / values.iter().count() as f32).powf(0.3).min(1.0);
        cover.merge(&landing.terms.cover(&text), 0.8 * damping);
    }
    cover
}

/// The values that a designer can set.
pub fn values_of(node: &Node, linker: &Linker<'_>) -> Fields {
    if !node.kind.is_placed() {
        return node
            .fields
            .iter()
            .filter(|(name, _)| *name != "form")
            .map(|(name, value)| (name, value.clone()))
            .collect();
    }
    let effective = linker.effective(node);
    effective
        .as_ref()
        .map_or(&node.fields, |own| &own.fields)
        .map("properties")
        .cloned()
        .unwrap_or_default()
}

/// Whether a record is an engine's own object or component, most of whose values are defaults.
pub fn is_built_in(node: &Node, linker: &Linker<'_>) -> bool {
    matches!(node.kind, Kind::Component | Kind::Object)
        && !node.engine().is_level_editor()
        && linker.effective(node).is_some_and(|own| !own.fields.has("script"))
}

/// The description of a row's column.
fn meaning(row: &Node, name: &str, linker: &Linker<'_>) -> String {
    let table = linker.graph.parent(row).filter(|_| row.kind == Kind::Row);
    let columns = table.map(|table| linker.columns(&table)).unwrap_or_default();
    let description = columns
        .iter()
        .find(|column| column.name == name)
        .and_then(|column| column.fields.text("description"));
    one_line(description.filter(|text| !text.eq_ignore_ascii_case(name)).unwrap_or_default(), 24)
}

/// Drafts a holder with its values. A number that the question does not name gets the share `usual`.
pub fn tell(node: &Node, worth: f32, usual: f32, landing: &Landing<'_>, drafts: &mut Drafts) {
    let linker = landing.linker;
    let (values, effective) = (values_of(node, linker), linker.effective(node));
    let links = if node.kind == Kind::Row { linker.cell_links(node) } else { Vec::new() };
    let damping = (FEW_VALUES / values.iter().count() as f32).sqrt().min(1.0);

    let (usual, mut told) = (if is_built_in(node, linker) { 0.0 } else { usual }, Vec::new());
    for (name, value) in values.iter() {
        let (meaning, mut text) =
            (meaning(node, name, linker), one_line(&short(value).to_string(), MAX_VALUE_CHARS));
        let strength =
            landing.strength(&[name, &meaning].join(" ")) + 0.5 * landing.strength(&text);
        let plainness = match value.as_number() {
            Some(0.0) => 0.5,
            Some(_) => 1.1,
            None if text.contains(|c: char| c.is_ascii_digit()) => 0.85,
            None => 0.7,
        };
        let share = (usual * plainness * damping + 0.6 * strength).min(1.0)
            * (80.0 / text.len() as f32).powf(0.3).min(1.0);
        for link in links.iter().filter(|link| link.via.as_deref() == Some(name)).take(3) {
            text += &format!(
                " → {} {}",
                link.target.label(),
                link.target.title.as_deref().unwrap_or_default()
            );
        }
        let mark = if effective.as_ref().is_some_and(|own| own.overrides(name)) { "*" } else { "" };
        let meaning = if strength > 0.0 && !meaning.is_empty() {
            format!(" {meaning}")
        } else {
            String::new()
        };
        told.push((format!("{mark}{name}{meaning}"), text.trim_end().to_owned(), share));
    }
    let has_marks = told.iter().any(|(name, ..)| name.starts_with('*'));
    let source = effective.as_ref().and_then(|own| own.fields.text("source")).filter(|_| has_marks);
    let draft = drafts.add(node, worth);
    draft.remark(
        source
            .map(|source| format!("(* overrides {})", path::file_name(source)))
            .unwrap_or_default(),
    );
    if draft.values.is_empty() {
        draft.values = told;
    }
}

/// A value with the names of files in place of their paths.
fn short(value: &Value) -> Value {
    match value {
        Value::Text(text)
            if text.matches('/').count() > 1
                && !text.starts_with("http")
                && !text.contains(['<', '\n'])
                && text.matches(' ').count() < 4 =>
        {
            path::file_name(text).into()
        }
        Value::List(items) => Value::List(items.iter().map(short).collect()),
        Value::Map(fields) => {
            Fields::from_iter(fields.iter().map(|(name, value)| (name, short(value)))).into()
        }
        other => other.clone(),
    }
}
