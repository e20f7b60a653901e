//! Turns a table's columns into records, with mentions of the tables that they may refer to.

use rustc_hash::FxHashMap;

use super::key::TableKey;
use super::model::{Column, Source, Table};
use crate::config::TableRule;
use crate::extract::builder::Builder;
use crate::record::declared::{Declared, bracketed_name, reference_in, type_of};
use crate::record::{Key, Kind, LinkKind, Ordinal, Target, naming};
use crate::util::text::one_line;

/// Adds a record for each column below `parent`. `handle` is the table's name in answers.
pub fn add(
    table: &Table,
    handle: &str,
    parent: Ordinal,
    key: &TableKey,
    rule: &TableRule,
    builder: &mut Builder,
) {
    let mut ordinals: FxHashMap<&str, Ordinal> = FxHashMap::default();
    for (index, column) in table.columns.iter().enumerate() {
        let details =
            [("type", &column.type_), ("description", &column.description), ("note", &column.note)];
        // Columns with the same name form one list, and share one record.
        if let Some(first) = ordinals.get(column.name.as_str()) {
            let fields = &mut builder.record(*first).fields;
            let flags = column.flags.iter().map(|flag| ("header", flag));
            for (name, text) in
                details.into_iter().chain(flags).filter(|(_, text)| !text.is_empty())
            {
                if !fields.iter().any(|(_, known)| known.to_string().contains(text.as_str())) {
                    fields.push(name, text.as_str());
                }
            }
            continue;
        }
        let ordinal =
            builder.add_qualified(parent, &["columns".into()], Kind::Column, &column.name);
        ordinals.insert(&column.name, ordinal);
        let written =
            [&column.type_].into_iter().chain(&column.flags).find_map(|cell| reference_in(cell));
        let configured = rule
            .links
            .iter()
            .find(|(name, _)| **name == column.name || table.column_called(name) == Some(index));
        let reference = configured.map(|(_, table)| table.as_str()).or(written);
        column.own_name.iter().for_each(|name| builder.add_key(Key::name(name), ordinal));
        let record = builder.record(ordinal);
        details.into_iter().for_each(|(name, text)| record.fields.push_filled(name, text.as_str()));
        record.fields.push_filled("header", column.flags.clone());
        reference.into_iter().for_each(|reference| record.fields.push("references", reference));
        record.fields.push_filled("aliases", Vec::from_iter(column.own_name.clone()));
        key.columns.contains(&index).then(|| record.fields.push("key", true));
        record.summary = one_line(
            [&column.description, &column.note, &column.type_]
                .into_iter()
                .find(|text| !text.is_empty())
                .map_or("", |text| text),
            200,
        );
        record.at.clone_from(&column.at);
        if table.source != Source::Document {
            let may_refer_to_any =
                reference.is_some() || key.columns != [index] && may_hold_ids(table, index);
            for subject in
                subjects(column, handle).into_iter().chain(may_refer_to_any.then(String::new))
            {
                builder.mention(ordinal, LinkKind::Refers, Target::Table(subject), None);
            }
        }
    }
}

/// The subjects of the tables that a column may be named after.
fn subjects(column: &Column, table: &str) -> Vec<String> {
    [
        vec![naming::qualified_subject(table, &column.name)],
        naming::column_subjects(&column.name),
        naming::column_subjects(&column.description),
        naming::leading_subjects(&column.name),
    ]
    .concat()
}

/// Whether a column may refer to a table of any name, which the empty subject stands for.
fn may_hold_ids(table: &Table, index: usize) -> bool {
    let column = &table.columns[index];
    let is_compound =
        !column.type_.is_empty() && matches!(type_of(&column.type_), None | Some(Declared::Other));
    [&column.name, &column.description, &column.type_].iter().any(|label| naming::is_id_like(label))
        || is_compound
        || bracketed_name(&column.type_).is_some()
        || table
            .live_rows()
            .take(naming::SAMPLE_ROWS)
            .filter_map(|row| row.get(index))
            .any(naming::lists_words)
}
