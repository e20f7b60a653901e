//! Tells the value of a field in code: its default, and what levels and assets save over that.

use indexmap::IndexMap;
use itertools::Itertools;

use super::MIN_WORTH;
use super::draft::Drafts;
use super::explanation::place;
use super::landing::Landing;
use super::topic::Topic;
use crate::link::{Linker, Node};
use crate::record::{Kind, LinkKind};
use crate::util::text::one_line;

const MAX_CONSTANTS: usize = 8;
const MAX_SAVED: usize = 6;
const MAX_ASSIGNMENTS: usize = 4;
const MAX_VALUE_CHARS: usize = 100;

/// The levels and assets that save a value for a field, each with that value.
pub fn savers(field: &Node, linker: &Linker<'_>) -> Vec<(Node, String)> {
    let links = linker.saved_values_of(field).into_iter();
    let saved = links
        .filter_map(|(holder, link)| Some((holder.clone(), linker.saved_for(&holder, &link)?)));
    // A reference to another object of the level is wiring, and no value.
    saved.filter(|(_, value)| !value.starts_with("= (")).collect()
}

/// The field that a property only passes on, or else the field itself.
pub fn backing(field: &Node, linker: &Linker<'_>) -> Node {
    let links = if field.form() == "property" { linker.own_links(field) } else { Vec::new() };
    let inner = links.into_iter().map(|link| link.target).filter(|own| own.kind == Kind::Field);
    let only = inner.unique_by(Node::key).exactly_one().ok();
    only.filter(|own| own.version() == field.version()).unwrap_or_else(|| field.clone())
}

/// Drafts a field with its values, if it has any.
pub fn tell(field: &Node, worth: f32, landing: &Landing<'_>, drafts: &mut Drafts) {
    let linker = landing.linker;
    let (saved, default) = (savers(field, linker), field.fields.text("value"));
    let fit = |holder: &Node| {
        landing.strength(&[&holder.path, holder.at.as_deref().unwrap_or_default()].join(" "))
    };
    let mut groups: IndexMap<&str, Vec<&Node>> = IndexMap::new();
    for (holder, value) in saved.iter().sorted_by(|a, b| fit(&b.0).total_cmp(&fit(&a.0))) {
        groups.entry(value).or_default().push(holder);
    }
    let note = |(value, holders): (&&str, &Vec<&Node>)| {
        let at = place(holders[0], holders[0].line.filter(|_| !holders[0].is_file()), linker);
        let more = (holders.len() > 1).then(|| format!(" and {} more", holders.len() - 1));
        let object = linker.graph.lineage(holders[0]).find(|own| own.kind == Kind::Object);
        let on = object.map(|object| format!(" on {}", object.name)).unwrap_or_default();
        format!("{value}{on} in {at}{}", more.unwrap_or_default())
    };
    let mut notes: Vec<String> = groups.iter().take(MAX_SAVED).map(note).collect();
    notes.extend(
        (groups.len() > MAX_SAVED)
            .then(|| format!("and {} other values", groups.len() - MAX_SAVED)),
    );
    if default.is_none() && worth * drafts.weight() > 0.4 {
        notes.extend(assignments(field, linker));
    }
    if notes.is_empty() && default.is_none() {
        return;
    }
    let word = if notes.is_empty() { "" } else { "by default " };
    let draft = drafts.add(field, worth);
    draft.remark(
        default
            .map(|value| format!("{word}= {}", one_line(value, MAX_VALUE_CHARS)))
            .unwrap_or_default(),
    );
    // A default that something overrides must not be told alone.
    draft.notes =
        notes.into_iter().zip(0..).map(|(note, rank)| (note, 0.85_f32.powi(rank))).collect();
}

/// The lines that give a field a number, as a constructor does.
fn assignments(field: &Node, linker: &Linker<'_>) -> Vec<String> {
    let mut found = Vec::new();
    for usage in linker.used_by(field).certain.iter().filter(|usage| usage.node.is_code()) {
        let lines = linker.graph.lines(usage.node.version());
        for link in usage.links.iter().filter(|link| link.kind == LinkKind::Writes) {
            let text = link.line.map_or("", |line| lines.get(line));
            let value = text.split_once(" = ").map(|(_, value)| value.trim_end_matches([';', ' ']));
            found.extend(value.filter(|value| has_figure(value)).map(|value| {
                format!(
                    "= {} at {}",
                    one_line(value, MAX_VALUE_CHARS),
                    place(&usage.node, link.line, linker)
                )
            }));
        }
    }
    found.truncate(MAX_ASSIGNMENTS);
    found
}

/// Drafts the constants and settings that the told lines read. They count more where the question
/// leans towards values, by `value_weight`.
pub fn add_constants(landing: &Landing<'_>, value_weight: f32, drafts: &mut Drafts) {
    let (linker, mut read) = (landing.linker, Vec::new());
    for draft in drafts.all.values().filter(|draft| draft.node.kind == Kind::Function) {
        let factor =
            if draft.topic == Topic::Rule { 0.9 } else { 0.5 } + 0.8 * value_weight.powi(2);
        for mention in
            linker.mentions_of(&draft.node).iter().filter(|mention| mention.kind == LinkKind::Uses)
        {
            let shares = mention.lines.iter().filter_map(|line| draft.lines.get(line));
            let worth = draft.worth * shares.copied().fold(0.0, f32::max) * factor;
            let target =
                (worth >= MIN_WORTH).then(|| linker.target_of(&draft.node, mention)).flatten();
            let field = target
                .filter(|target| target.kind == Kind::Field)
                .map(|field| backing(&field, linker));
            read.extend(field.filter(is_setting).map(|field| {
                let worth = worth * (0.8 + 0.4 * landing.strength(&field.name));
                (field, worth)
            }));
        }
    }
    drafts.begin(Topic::Values, 1.0);
    let read =
        read.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).unique_by(|(field, _)| field.key());
    read.take(MAX_CONSTANTS).for_each(|(field, worth)| tell(&field, worth, landing, drafts));
}

/// Whether a record is a field that holds a number which somebody chose.
pub fn is_setting(field: &Node) -> bool {
    let is_number = |type_: &str| {
        ["int", "float", "double", "number", "long"]
            .iter()
            .any(|name| type_.to_lowercase().starts_with(name))
    };
    field.kind == Kind::Field
        && field.form() != "enum member"
        && field.fields.text("value").map_or_else(
            || field.fields.text("type").is_some_and(is_number),
            |value| has_figure(value) || field.fields.has("attributes") && value.starts_with('0'),
        )
}

fn has_figure(value: &str) -> bool {
    let mut words = value.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.contains(|c| ('1'..='9').contains(&c))
    })
}
