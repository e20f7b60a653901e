//! Matches a claim with the one value that it is about. Only names that are equal count, since a
//! wrong verdict costs more than none.

use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;

use super::Claim;
use crate::link::{Linker, Node};
use crate::record::{Key, Kind, Origin, Value};
use crate::util::list::retain_best;
use crate::util::text::{is_listed, one_line};

/// A longer sentence says more than that one thing has one value.
const MAX_PIECES: usize = 16;
/// The words that may join a name, a column and a number. Any other word may qualify the claim.
const LINKING_WORDS: &str = "\
    the a an s has have is are of its deals does points point base \
    的 为 是 有 点 值 拥 具 造 成";

/// Matches a number, a word, or one character of a script with no spaces.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"-?[0-9]+(?:\.[0-9]+)?(?-u:\b)|[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--\p{Han}]+|[-+%~×/<>％～]").expect("the pattern is valid")
});

/// A value of the game that a claim is about.
pub struct Fact {
    /// The row or asset.
    pub record: Node,
    pub field: String,
    pub value: String,
    pub agrees: bool,
}

impl Fact {
    /// The record's handle with the field's name.
    pub fn name(&self, linker: &Linker<'_>) -> String {
        format!("{}.{}", linker.label(&self.record), self.field)
    }
}

impl Linker<'_> {
    /// The value that a sentence such as "The Sling has 13 damage" is about.
    pub fn fact_of_sentence(&self, sentence: &str) -> Option<Fact> {
        let pieces: Vec<_> = PIECE.find_iter(sentence).take(MAX_PIECES + 1).collect();
        let numbers = pieces.iter().enumerate().filter_map(|(at, piece)| {
            Some((at, piece.as_str().parse::<f64>().ok().filter(|number| number.is_finite())?))
        });
        let (at, number) = numbers.exactly_one().ok().filter(|_| pieces.len() <= MAX_PIECES)?;
        let is_linking = |index: &usize| {
            *index == at || is_listed(LINKING_WORDS, &pieces[*index].as_str().to_lowercase())
        };
        let telling: Vec<usize> = (0..pieces.len()).filter(|index| !is_linking(index)).collect();
        // A name may itself begin or end with a linking word, as 生命值 does.
        let spellings = |part: &[usize]| {
            let (first, last) = (part[0], part[part.len() - 1]);
            let ends = [last, last + 1]
                .into_iter()
                .filter(|end| *end == last || *end < pieces.len() && is_linking(end));
            ends.filter(|end| !(first..=*end).contains(&at))
                .map(|end| &sentence[pieces[first].start()..pieces[end].end()])
                .collect::<Vec<_>>()
        };
        let splits = (1..telling.len()).map(|middle| telling.split_at(middle));
        let readings = splits.flat_map(|(a, b)| [(a, b), (b, a)]).flat_map(|(name, field)| {
            spellings(name).into_iter().cartesian_product(spellings(field))
        });
        let facts = readings.flat_map(|(name, field)| {
            self.things_named(name)
                .into_iter()
                .filter_map(move |thing| self.fact(&thing, field, number))
        });
        facts.unique_by(|fact| (fact.record.key(), fact.field.clone())).exactly_one().ok()
    }

    /// The claims of a table in a document: each number that a row of the game has too, and each
    /// other row that has a number.
    pub(super) fn claims_in_table(&self, table: &Node) -> Vec<Claim> {
        let rows: Vec<Node> = self.rows(table).collect();
        // The facts by the game's table, or the folder of its assets, and then by the row here.
        let mut by_table: IndexMap<String, Vec<(usize, String, Fact)>> = IndexMap::new();
        for (index, row) in rows.iter().enumerate() {
            let Some(name) = row.title.as_deref().or_else(|| row.fields.iter().next()?.1.as_text())
            else {
                continue;
            };
            for (owner, things) in self
                .things_named(name)
                .into_iter()
                .into_group_map_by(owner_of)
                .into_iter()
                .sorted_by(|a, b| a.0.cmp(&b.0))
            {
                // Rows that share a name are its levels or variants, and the document means any.
                let [thing] = things.as_slice() else { continue };
                for (column, value) in row.fields.iter() {
                    let fact =
                        value.as_number().and_then(|number| self.fact(thing, column, number));
                    by_table.entry(owner.clone()).or_default().extend(
                        fact.map(|fact| (index, format!("{name}: {column} {value}"), fact)),
                    );
                }
            }
        }
        let mut candidates: Vec<_> = by_table.into_values().collect();
        let agreeing = |facts: &Vec<(usize, String, Fact)>| {
            facts.iter().filter(|(.., fact)| fact.agrees).count()
        };
        retain_best(&mut candidates, agreeing);
        // Where most numbers differ, the table is about something else, such as a later level.
        let matched = candidates
            .into_iter()
            .exactly_one()
            .ok()
            .filter(|facts| agreeing(facts) * 2 >= facts.len());
        let mut matched = matched.into_iter().flatten().into_group_map_by(|(index, ..)| *index);
        let mut claims = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let claim =
                |says: String, exact| Claim { says, holder: row.clone(), line: row.line, exact };
            if let Some(facts) = matched.remove(&index) {
                claims.extend(facts.into_iter().map(|(_, says, fact)| claim(says, Some(fact))));
            } else if row
                .fields
                .iter()
                .any(|(_, value)| !super::numbers_in(&value.to_string()).is_empty())
            {
                let cells =
                    row.fields.iter().map(|(column, value)| format!("{column} {value}")).join(", ");
                claims.push(claim(one_line(&cells, super::MAX_CHARS), None));
            }
        }
        claims
    }

    /// The rows and assets of the game that people know by this name.
    fn things_named(&self, name: &str) -> Vec<Node> {
        let mut things = self.graph.answering(&Key::name(name));
        things.retain(|thing| {
            let is_data = thing.kind == Kind::Row
                || thing.kind == Kind::Asset && thing.fields.has("properties");
            is_data && !thing.file().format.is_document() && thing.file().origin != Origin::Vendored
        });
        self.drop_exports(&mut things);
        things
    }

    /// Compares a number with the one that a row or asset has under this name or description.
    fn fact(&self, thing: &Node, name: &str, number: f64) -> Option<Fact> {
        let plain = |text: &str| text.replace([' ', '_', '-'], "").to_lowercase();
        let effective = self.effective(thing);
        let fields =
            effective.as_ref().map_or(Some(&thing.fields), |own| own.fields.map("properties"))?;
        let columns =
            self.graph.parent(thing).map(|table| self.columns(&table)).unwrap_or_default();
        let is_meant = |(own, _): &(&str, &Value)| {
            let column = columns.iter().find(|column| column.name == *own);
            let description = column.and_then(|column| column.fields.text("description"));
            [Some(*own), description].into_iter().flatten().any(|text| plain(text) == plain(name))
        };
        let (field, value) = fields.iter().filter(is_meant).exactly_one().ok()?;
        let own = value.as_number()?;
        // A document rounds, and may give a share in percent or a time in another unit.
        let decimals = number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let agrees = format!("{own:.decimals$}") == format!("{number:.decimals$}")
            && (decimals > 0 || own == number);
        let is_in_doubt = own.round() == number
            || [100.0, 1000.0, 10_000.0].iter().any(|unit| {
                (own * unit - number).abs() < 1e-6 || (number * unit - own).abs() < 1e-6
            });
        (agrees || !is_in_doubt).then(|| Fact {
            record: thing.clone(),
            field: field.to_owned(),
            value: value.to_string(),
            agrees,
        })
    }
}

/// What a row or asset is one of: its table, or its folder.
fn owner_of(thing: &Node) -> String {
    thing.parent.as_ref().map(ToString::to_string).unwrap_or_default()
}
