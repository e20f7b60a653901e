//! Finds what the game itself has to say about a claim: its tables, saved values, constants and
//! code.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::landing::{Candidate, Landing};
use super::{field, holder};
use crate::link::{Fact, Linker, Node, numbers_in};
use crate::record::naming::words_of;
use crate::record::{Format, Kind, RecordId, path};
use crate::search::{SearchError, SearchIndex};
use crate::util::text::{is_listed, one_line};

/// So many matches of each sort are weighed.
const MAX_CANDIDATES: usize = 30;
/// A record that fits less than this share of the best one gets no turn before its rank.
const MIN_FIT: f32 = 0.25;
/// How much more a record counts that has one of the claim's numbers beside one of its words.
const NUMBER_GAIN: f32 = 1.4;
/// What a record keeps of its score if it probably matches by chance.
const CHANCE_SHARE: f32 = 0.5;
/// A file with one of these words in its name is not what the player gets.
const TRIAL_WORDS: &str = "test tests debug copy old backup";
const MAX_VALUE_CHARS: usize = 200;
const MAX_DETAIL_CHARS: usize = 1500;

/// A fact may be declared, saved or carried out, so the best of each sort gets a turn.
const SORTS: [&[Kind]; 5] = [
    &[Kind::Field, Kind::Event],
    &[Kind::Function],
    &[Kind::Type],
    &[Kind::Table, Kind::Column, Kind::Row],
    &[Kind::Entry, Kind::Asset, Kind::Object, Kind::Component, Kind::Level],
];

/// One place in the game that bears on a claim.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The record.
    pub id: RecordId,
    /// Its name with its owner.
    pub label: String,
    /// Its file.
    pub path: String,
    /// The line that is quoted, in a text file.
    pub line: Option<u32>,
    /// The values or the line of code that matter.
    pub value: String,
    /// More of the record, for a model to judge by.
    #[serde(skip)]
    pub(crate) detail: String,
}

impl Evidence {
    /// The value that a claim was matched with exactly.
    pub(crate) fn of_fact(fact: &Fact, linker: &Linker<'_>) -> Evidence {
        Evidence::of(
            &fact.record,
            format!("{} = {}", fact.field, fact.value),
            String::new(),
            linker,
        )
    }

    fn of(node: &Node, value: String, detail: String, linker: &Linker<'_>) -> Evidence {
        let detail = detail[..detail.floor_char_boundary(MAX_DETAIL_CHARS)].to_owned();
        Evidence {
            id: node.id.clone(),
            label: linker.label(node),
            path: node.path.clone(),
            line: node.line,
            value: one_line(&value, MAX_VALUE_CHARS),
            detail,
        }
    }
}

/// Returns up to `most` records that bear on a claim, best first. No document is among them.
pub fn evidence(
    claim: &str,
    most: usize,
    index: &SearchIndex,
    linker: &Linker<'_>,
) -> Result<Vec<Evidence>, SearchError> {
    let (landing, numbers) = (Landing::new(claim, index, linker)?, numbers_in(claim));
    let is_of_game = |(node, _): &(Node, f32)| {
        // The game reads an export, which may be outdated. One stands for all of them.
        let is_further_export = |table: Node| {
            let first = |source: &Node| linker.exports_of(source).first() == Some(&table);
            linker.sources_of(&table).first().is_some_and(|source| !first(source))
        };
        !node.file().format.is_document()
            && node.file().format != Format::Gettext
            && !holder::is_built_in(node, linker)
            && !linker.graph.lineage(node).any(is_further_export)
    };
    let found = SORTS.into_iter().flat_map(|kinds| {
        landing.ranked(kinds).take(MAX_CANDIDATES * 10).filter(is_of_game).take(MAX_CANDIDATES)
    });
    let candidate = |(node, score): (Node, f32)| {
        let has_number =
            || best_piece(&node, &landing, &numbers).is_some_and(|piece| piece.has_number);
        // An engine's settings have so many names that some always match.
        let is_settings = node.kind == Kind::Asset
            && linker.effective(&node).is_some_and(|own| !own.fields.has("script"));
        // A small number in a claim is an amount, and not the row with that key.
        let is_amount = node.name.parse().is_ok_and(|key| key < 1000.0 && numbers.contains(&key));
        // An enum's member names a thing, and does not hold an amount of it.
        let is_label = node.form() == "enum member" && !numbers.is_empty();
        let is_trial =
            words_of(path::stem(&node.path)).iter().any(|word| is_listed(TRIAL_WORDS, word));
        let share = match () {
            () if is_settings || is_amount || is_label || is_trial => CHANCE_SHARE,
            () if has_number() => NUMBER_GAIN,
            () => 1.0,
        };
        Candidate { score: score * share, cover: (*landing.cover(&node)).clone(), node }
    };
    let chosen = landing.choose(found.map(candidate).collect(), 0.5, usize::MAX);
    // Copies of a file, a declaration and its definition, and a class and its member say the same.
    let described = in_turns(chosen).map(|node| describe(&node, &landing, &numbers));
    let distinct = described.unique_by(|own| (own.path.clone(), own.line, own.value.clone()));
    Ok(distinct.unique_by(|own| (own.label.clone(), own.value.clone())).take(most).collect())
}

/// Orders records so that each sort and each file has its first turn before any has a second.
fn in_turns(chosen: Vec<(Node, f32)>) -> impl Iterator<Item = Node> {
    let (mut of_sort, mut of_file) = ([0; SORTS.len()], FxHashMap::default());
    let with_turn = |(node, fit): (Node, f32)| {
        let sort = SORTS.iter().position(|kinds| kinds.contains(&node.kind)).unwrap_or(0);
        let in_file: &mut usize = of_file.entry(node.version()).or_default();
        let turn = of_sort[sort].max(*in_file);
        (of_sort[sort], *in_file) = (of_sort[sort] + 1, *in_file + 1);
        ((fit < MIN_FIT, turn), node)
    };
    chosen.into_iter().map(with_turn).sorted_by_key(|(turn, _)| *turn).map(|(_, node)| node)
}

/// A line of code, or one value with its name.
struct Piece {
    line: Option<u32>,
    text: String,
    has_number: bool,
}

fn pieces(node: &Node, linker: &Linker<'_>) -> Vec<(Option<u32>, String)> {
    match &node.span {
        Some(span) if node.is_code() => {
            let lines = linker.graph.lines(node.version());
            lines
                .around(span)
                .take(400)
                .map(|number| (Some(number), lines.get(number).trim().to_owned()))
                .filter(|(_, text)| !text.is_empty() && !is_commented_out(text))
                .collect()
        }
        _ => {
            let columns =
                linker.graph.parent(node).map(|table| linker.columns(&table)).unwrap_or_default();
            let meaning = |name: &str| {
                let description = columns
                    .iter()
                    .find(|column| column.name == name)?
                    .fields
                    .text("description")?;
                Some(format!(" ({})", one_line(description, 30))).filter(|_| description != name)
            };
            let values = holder::values_of(node, linker);
            values
                .iter()
                .map(|(name, value)| {
                    (
                        None,
                        one_line(
                            &format!("{name}{} = {value}", meaning(name).unwrap_or_default()),
                            160,
                        ),
                    )
                })
                .collect()
        }
    }
}

fn is_commented_out(line: &str) -> bool {
    line.starts_with("//") && line.ends_with([';', '{', '}'])
}

/// The piece that has most of the claim's words. One with a number wins if the claim has one.
fn best_piece(node: &Node, landing: &Landing<'_>, numbers: &[f64]) -> Option<Piece> {
    let weighed = pieces(node, landing.linker).into_iter().rev().map(|(line, text)| {
        let own = numbers_in(&text);
        let (strength, is_same) =
            (landing.strength(&text), own.iter().any(|own| *own > 1.0 && numbers.contains(own)));
        let bonus = if is_same {
            0.6
        } else if strength > 0.0 && !own.is_empty() && !numbers.is_empty() {
            0.3
        } else {
            0.0
        };
        (strength + bonus, Piece { line, text, has_number: is_same && strength > 0.0 })
    });
    weighed
        .filter(|(weight, _)| *weight > 0.0)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, piece)| piece)
}

fn describe(node: &Node, landing: &Landing<'_>, numbers: &[f64]) -> Evidence {
    let linker = landing.linker;
    let (all, best) = (pieces(node, linker), best_piece(node, landing, numbers));
    let line = best.as_ref().and_then(|piece| piece.line);
    // A long function is shown from a little before the line that matters.
    let skipped = all
        .iter()
        .position(|(own, _)| own.is_some() && *own == line)
        .unwrap_or(0)
        .saturating_sub(15);
    let mut detail = all.iter().skip(skipped).map(|(_, text)| text).join("\n");
    let mut value = best.map_or_else(|| node.best_summary().0.to_owned(), |piece| piece.text);
    match node.kind {
        Kind::Field => {
            let savers = field::savers(node, linker);
            let saved = savers
                .iter()
                .unique_by(|(_, value)| value)
                .take(8)
                .map(|(holder, value)| format!("{value} in {}", holder.path))
                .join(", ");
            if !saved.is_empty() {
                value += &format!("  saved {saved}");
                detail = format!("Saved values, which overrule the code's: {saved}\n{detail}");
            }
        }
        // The piece that matches may be only the row's name.
        Kind::Row | Kind::Entry => {
            let others = all.iter().map(|(_, text)| text).filter(|text| **text != value);
            let numeric = others.filter(|text| text.ends_with(|c: char| c.is_ascii_digit()));
            let whole = [&value].into_iter().chain(numeric).join(", ");
            value = whole;
        }
        Kind::Table => {
            value.clone_from(&node.summary);
            let rows = linker.rows(node).take(30).map(|row| {
                [&row.name, row.title.as_deref().unwrap_or_default(), &row.summary].join(" ")
            });
            detail = format!("{value}\n{}", rows.format("\n"));
        }
        _ => {}
    }
    Evidence { line: line.or(node.line), ..Evidence::of(node, value, detail, linker) }
}
