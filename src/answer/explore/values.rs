//! Chooses the values that a question asks for: rows, assets and objects, and the fields of code.

use itertools::Itertools;

use super::draft::Drafts;
use super::landing::{Candidate, Landing};
use super::{field, holder};
use crate::link::{Node, Part};
use crate::record::{Kind, Value, path};

/// The search ranks fields low, since few questions are after one.
const FIELD_GAIN: f32 = 1.4;
/// The factors for an engine's own component, and for a holder with no number that is asked for.
const BUILT_IN_SHARE: f32 = 0.3;
const NUMBERLESS_SHARE: f32 = 0.6;
const CANDIDATES: usize = 30;
const MAX_TOLD: usize = 8;
const MAX_FIELDS: usize = 8;
/// The rows of a table that matches as a whole.
const MAX_ROWS: usize = 4;
/// A level with more records is no one thing, such as an enemy.
const MAX_PREFAB_RECORDS: u32 = 150;
/// How many of the settings beside a field that matches are told with it.
const MAX_NEIGHBOURS: usize = 10;
const HOLDERS: [Kind; 8] = [
    Kind::Row,
    Kind::Entry,
    Kind::Asset,
    Kind::Level,
    Kind::Object,
    Kind::Component,
    Kind::Table,
    Kind::Column,
];

/// Drafts the holders of values and the fields that match best.
pub fn trace(landing: &Landing<'_>, drafts: &mut Drafts) {
    let (linker, is_asked) = (landing.linker, drafts.weight() > 0.5);
    let mut found: Vec<(Node, f32)> = Vec::new();
    let matches = landing.ranked(&HOLDERS).filter(|(node, _)| node.file().unread.is_none());
    for (node, score) in matches.take(if is_asked { CANDIDATES } else { CANDIDATES / 3 }) {
        found.extend(holders_in(&node, landing).into_iter().map(|holder| (holder, score)));
    }
    let is_field = |(node, _): &(Node, f32)| node.is_code() && node.form() != "enum member";
    for (field, score) in
        landing.ranked(&[Kind::Field]).filter(is_field).take(if is_asked { MAX_FIELDS } else { 0 })
    {
        let (field, score) = (field::backing(&field, linker), score * FIELD_GAIN);
        let savers = field::savers(&field, linker);
        let has_value = field::is_setting(&field) || !savers.is_empty();
        found.extend(savers.into_iter().take(CANDIDATES).map(|(holder, _)| (holder, score * 0.7)));
        found.push((field, if has_value { score } else { score * 0.4 }));
    }
    let candidate = |(node, score): (Node, f32)| {
        let factor = if holder::is_built_in(&node, linker) { BUILT_IN_SHARE } else { 1.0 };
        let factor = factor * if names_a_number(&node, landing) { 1.0 } else { NUMBERLESS_SHARE };
        Candidate { score: (score * factor).powf(0.5), cover: holder::cover(&node, landing), node }
    };
    let found =
        found.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).unique_by(|(node, _)| node.key());
    for (rank, (node, fit)) in
        landing.choose(found.map(candidate).collect(), 0.0, MAX_TOLD).iter().enumerate()
    {
        let worth = fit.powf(1.5) * 0.92_f32.powi(rank as i32);
        if node.kind != Kind::Field {
            holder::tell(node, worth, 0.5, landing, drafts);
            continue;
        }
        field::tell(node, worth, landing, drafts);
        // A script that is named after the thing is its table of settings.
        if rank < 2 && landing.strength(path::stem(&node.path)) > 0.5 {
            let neighbours = linker.graph.parent(node).map(|parent| linker.graph.children(&parent));
            let settings = neighbours
                .into_iter()
                .flatten()
                .filter(|own| field::is_setting(own) && own.fields.has("value"));
            settings
                .take(MAX_NEIGHBOURS)
                .for_each(|own| field::tell(&own, worth * 0.4, landing, drafts));
        }
    }
}

/// Whether a record has a number that the question names.
fn names_a_number(node: &Node, landing: &Landing<'_>) -> bool {
    let is_named =
        |(name, value): (&str, &Value)| value.as_number().is_some() && landing.strength(name) > 0.2;
    matches!(node.kind, Kind::Field | Kind::Row)
        || holder::values_of(node, landing.linker).iter().any(is_named)
}

/// The records that have the values of a match.
pub fn holders_in(node: &Node, landing: &Landing<'_>) -> Vec<Node> {
    let linker = landing.linker;
    let mut holders = match node.kind {
        Kind::Table | Kind::Column => {
            let table = if node.kind == Kind::Table {
                Some(node.clone())
            } else {
                linker.graph.parent(node)
            };
            let matching = landing.ranked(&[Kind::Row]).take(CANDIDATES).map(|(row, _)| row);
            let matching =
                matching.filter(|row| row.parent.as_ref() == table.as_ref().map(|table| &table.id));
            let first = table.iter().flat_map(|table| linker.rows(table));
            matching.chain(first).unique_by(Node::key).take(MAX_ROWS).collect()
        }
        Kind::Level | Kind::Object if node.file().record_count() <= MAX_PREFAB_RECORDS => {
            let mut inside = vec![node.clone()];
            push_scripted(&linker.part(node), landing, &mut inside);
            inside
        }
        Kind::Object => {
            let components =
                linker.graph.children(node).into_iter().filter(|own| own.kind == Kind::Component);
            [node.clone()]
                .into_iter()
                .chain(components.filter(|own| !holder::is_built_in(own, linker)))
                .collect()
        }
        _ => vec![node.clone()],
    };
    holders.retain(|holder| {
        holder::values_of(holder, linker).iter().any(|(name, _)| name != "m_Layer")
    });
    holders
}

fn push_scripted(part: &Part, landing: &Landing<'_>, found: &mut Vec<Node>) {
    for child in &part.children {
        let record = &child.layers[0];
        if found.len() < CANDIDATES && !holder::is_built_in(record, landing.linker) {
            found.push(record.clone());
        }
        push_scripted(child, landing, found);
    }
}
