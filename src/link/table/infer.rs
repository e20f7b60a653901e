//! Guesses where a column's ids lead when nothing declares it. Matching numbers alone never do: many
//! tables have a row 10000.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::parts::closest;
use super::reference::{Reference, cells, ids_of};
use crate::link::{Linker, Node, NodeKey};
use crate::record::naming::{
    SAMPLE_ROWS, column_subjects, column_words, is_distinctive, is_id_like, leading_subjects,
    lists_words, qualified_subject, table_subject,
};
use crate::record::{Certainty, Key, Kind};
use crate::util::list::retain_best;
use crate::util::text::is_listed;
use crate::util::words::{self, Run};

/// How many of a column's ids are looked at. Rows are not counted, since most of a column may be
/// empty.
const MAX_SCANNED_IDS: usize = 300;
const SAMPLE_IDS: usize = 12;
/// An id that more records have than this, as `1` does, says nothing about which table is meant.
const MAX_NAMESAKES: usize = 300;

/// Subjects that mean another row of the same table.
const OWN_TABLE: &str = "parent next prev previous pre 父 父级 前置 下一个";

impl Linker<'_> {
    /// The table that a column refers to, judged by its name, its description and its values.
    pub(super) fn inferred_reference(&self, column: &Node) -> Option<Reference> {
        let table = self.graph.parent(column)?;
        let description = column.fields.text("description").unwrap_or_default();
        let is_key = column.fields.has("key");
        let is_whole_key = table.fields.text("key") == Some(&column.name);
        // Some studios write `Item.id` or `ItemId` as a type.
        let type_ =
            column.fields.text("type").filter(|type_| is_id_like(type_)).unwrap_or_default();
        let holds_ids = is_id_like(&column.name) || is_id_like(description) || !type_.is_empty();
        let is_relative =
            column_words(&column.name).iter().any(|word| is_listed(OWN_TABLE, word.as_str()));
        let inferred = |tables: Vec<Node>, reason: &'static str| {
            (!tables.is_empty()).then(|| Reference {
                reason: Some(reason),
                ..Reference::new(
                    self.with_other_parts(closest(tables, column)),
                    Certainty::Inferred,
                )
            })
        };
        let qualified = if is_key { Vec::new() } else { self.qualified_tables(column, &table) };
        if let Some(reference) =
            inferred(qualified, "the table is named after this table and column, and values match")
        {
            return Some(reference);
        }
        // A key's description says what its own rows are.
        for label in [type_, column.name.as_str(), if is_key { "" } else { description }] {
            // One letter, as in `x1`, is no name.
            for (place, subject) in
                column_subjects(label).iter().enumerate().filter(|(_, subject)| subject.len() > 1)
            {
                let mut tables = if holds_ids && is_listed(OWN_TABLE, subject.as_str()) {
                    vec![table.clone()]
                } else {
                    self.graph.answering(&Key::table(subject))
                };
                // A table's own key is no reference to itself, or to its copy in another file.
                let is_itself = |other: &Node| {
                    *other == table && (is_key || !holds_ids && !is_relative)
                        || is_key
                            && table_subject(other.table_name())
                                == table_subject(table.table_name())
                };
                tables.retain(|other| {
                    other.kind == Kind::Table && other.fields.has("key") && !is_itself(other)
                });
                self.retain_whole_or_parts(&mut tables, subject);
                let named = tables.clone();
                // `MaxLevel` ends in a table's name too, so with no word for "id" the values have
                // to be telling.
                tables.retain(|other| {
                    // Any list in a data file is a table, and is named after whatever holds it.
                    let is_sheet = other.is_sheet();
                    let is_telling = |id: &String| {
                        holds_ids || (place == 0 || is_relative) && is_sheet || is_distinctive(id)
                    };
                    self.rows(&table)
                        .flat_map(|row| ids_of(&row, column))
                        .filter(is_telling)
                        .any(|id| !self.rows_with_id(other, &id).is_empty())
                });
                self.add_parts(&mut tables, named);
                if let Some(reference) =
                    inferred(tables, "the column is named after the table, and values match")
                {
                    return Some(reference);
                }
            }
        }
        if let Some(reference) = inferred(
            if is_whole_key { Vec::new() } else { self.leading_tables(column, &table) },
            "the column's name begins with the table's, and its values match",
        ) {
            return Some(reference);
        }
        let tables = if holds_ids && !is_whole_key {
            self.agreeing_tables(column, description, &table)
        } else {
            Vec::new()
        };
        let agreeing =
            inferred(tables, "the column's name agrees with the rows that its values match");
        agreeing.map(|reference| Reference { is_named: false, ..reference }).or_else(|| {
            let tables = if is_key { Vec::new() } else { self.listed_tables(column, &table) };
            inferred(tables, "the column lists words that are keys of that table alone")
        })
    }

    /// The tables that are named as `skill_result` is for the column `result` of `skill`.
    fn qualified_tables(&self, column: &Node, own: &Node) -> Vec<Node> {
        let subject = qualified_subject(own.table_name(), &column.name);
        let mut tables = self.graph.answering(&Key::table(&subject));
        tables.retain(|other| {
            // `skill_cost` may as well list the cost of each level.
            let has_ids = || matches!(&self.key_columns(other)[..], [key] if is_id_like(key) || key.starts_with('('));
            other.kind == Kind::Table
                && subject != table_subject(own.table_name())
                && has_ids()
                && {
                    let ids = self.sample_ids(column, own);
                    ids.iter().filter(|id| !self.rows_with_id(other, id).is_empty()).count() * 2
                        >= ids.len().max(1)
                }
        });
        tables
    }

    /// The one table whose keys are nearly all the words that a column lists. Unlike numbers,
    /// several words do not match by chance.
    fn listed_tables(&self, column: &Node, own: &Node) -> Vec<Node> {
        let lists =
            self.rows(own).take(SAMPLE_ROWS).any(|row| cells(&row, column).any(lists_words));
        let ids = if lists { self.sample_ids(column, own) } else { Vec::new() };
        let are_telling =
            ids.len() > 2 || ids.len() == 2 && ids.iter().all(|id| is_distinctive(id));
        if !are_telling || !ids.iter().all(|id| id.starts_with(char::is_alphabetic)) {
            return Vec::new();
        }
        let holders = ids.iter().flat_map(|id| {
            self.rows_keyed(id)
                .iter()
                .filter_map(|row| self.graph.parent(row))
                .unique_by(Node::key)
                .collect::<Vec<_>>()
        });
        let mut tables: Vec<Node> = holders.unique_by(Node::key).collect();
        tables.retain(|table| {
            let is_by_id = self
                .key_columns(table)
                .first()
                .is_some_and(|key| is_id_like(key) || key == "name" || key.starts_with('('));
            let parts = self.with_other_parts(vec![table.clone()]);
            let found = ids
                .iter()
                .filter(|id| parts.iter().any(|part| !self.rows_with_key(part, id).is_empty()));
            is_by_id && found.count() * 4 >= ids.len() * 3
        });
        let parts = self.with_other_parts(tables.iter().take(1).cloned().collect());
        let is_same = |table: &Node| {
            parts.contains(table)
                || table_subject(table.table_name()) == table_subject(tables[0].table_name())
        };
        if tables.iter().all(is_same) { tables } else { Vec::new() }
    }

    /// The first few different ids of a column.
    fn sample_ids(&self, column: &Node, own: &Node) -> Vec<String> {
        let ids = self.rows(own).flat_map(|row| ids_of(&row, column));
        ids.take(MAX_SCANNED_IDS).unique().take(SAMPLE_IDS).collect()
    }

    /// The rows of the game's tables that have a key, unless there are too many to tell anything.
    fn rows_keyed(&self, id: &str) -> Vec<Node> {
        let keys = self.graph.answering_keys(&Key::name(id));
        let rows = keys
            .iter()
            .filter(|_| keys.len() <= MAX_NAMESAKES)
            .filter_map(|key| self.graph.node(*key));
        rows.filter(|row| row.has_key(id) && !row.file().format.is_document()).collect()
    }

    /// A name's beginning says less than its end, so most of the ids have to be distinctive and to
    /// match.
    fn leading_tables(&self, column: &Node, own: &Node) -> Vec<Node> {
        let named = leading_subjects(&column.name)
            .into_iter()
            .flat_map(|subject| self.graph.answering(&Key::table(&subject)));
        let is_other = |other: &Node| {
            other.kind == Kind::Table
                && table_subject(other.table_name()) != table_subject(own.table_name())
        };
        let holds_most = |other: &Node| {
            let ids: Vec<String> =
                self.rows(own).flat_map(|row| ids_of(&row, column)).take(MAX_SCANNED_IDS).collect();
            ids.iter()
                .filter(|id| is_distinctive(id) && !self.rows_with_id(other, id).is_empty())
                .count()
                * 2
                > ids.len()
        };
        named.filter(is_other).filter(holds_most).collect()
    }

    /// The tables that hold most of the column's ids, and whose name or matching rows have a word
    /// of its name.
    fn agreeing_tables(&self, column: &Node, description: &str, own: &Node) -> Vec<Node> {
        let wanted = [
            terms(&column_words(&column.name).join(" ")),
            terms(&column_words(description).join(" ")),
        ]
        .concat();
        if wanted.is_empty() {
            return Vec::new();
        }
        let ids = self.sample_ids(column, own);
        let agreement =
            |text: &str| terms(text).iter().filter(|term| wanted.contains(term)).count();
        // By table: how many ids it has, in how many of those rows a word agrees, and how many
        // words do.
        let mut tallies: BTreeMap<NodeKey, (usize, usize, usize)> = BTreeMap::new();
        for id in &ids {
            for row in
                self.rows_keyed(id).into_iter().unique_by(|row| (row.version(), row.parent_ordinal))
            {
                let texts: Vec<&str> = row
                    .fields
                    .iter()
                    .filter_map(|(_, value)| value.as_text())
                    .filter(|text| text.len() < 60)
                    .take(4)
                    .collect();
                let words = agreement(&texts.join(" "));
                let tally = tallies
                    .entry((row.version(), row.parent_ordinal.unwrap_or_default()))
                    .or_default();
                *tally = (tally.0 + 1, tally.1 + usize::from(words > 0), tally.2 + words);
            }
        }
        let mut scored: Vec<(usize, Node)> = Vec::new();
        for (key, (matching, agreeing, words)) in
            tallies.into_iter().filter(|(key, tally)| *key != own.key() && tally.0 * 2 >= ids.len())
        {
            let Some(table) = self.graph.node(key) else { continue };
            let by_name = agreement(
                &[table.table_name(), table.title.as_deref().unwrap_or_default()].join(" "),
            );
            scored.extend(
                (by_name > 0 || agreeing * 2 > matching)
                    .then_some((by_name * matching + words, table)),
            );
        }
        retain_best(&mut scored, |(score, _)| *score);
        let tables: Vec<Node> = scored.into_iter().map(|(_, table)| table).collect();
        // A tie between different tables is no answer.
        let is_one = tables.iter().all(|table| {
            table_subject(table.table_name()) == table_subject(tables[0].table_name())
        });
        if is_one { tables } else { Vec::new() }
    }
}

/// Stems, and pairs of Chinese characters. One character alone is too common to agree.
fn terms(text: &str) -> Vec<String> {
    let of_run = |run: Run<'_>| match run {
        Run::Word(word) => words::parts(word)
            .iter()
            .filter(|part| part.len() > 2 && !part.starts_with(char::is_numeric))
            .map(|part| words::stem(part))
            .collect(),
        Run::Unspaced(run) => words::pairs(run).map(String::from).collect::<Vec<_>>(),
    };
    words::runs(text).flat_map(of_run).collect()
}
