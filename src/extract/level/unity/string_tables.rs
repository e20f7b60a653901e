//! Reads the assets of Unity's Localization package as tables.
//!
//! A collection's shared data has the key and id of each entry. The table of each language has only
//! the id and the text.

use super::yaml::{Reference, Yaml};
use crate::config::TableRule;
use crate::extract::builder::{Builder, FILE};
use crate::extract::{data, table};
use crate::record::{Fields, Key, LinkKind, Naming, Ordinal, Start, Target, Value, path};

/// Adds the table of an asset, if it has one. Returns the property that the table replaces.
pub fn add(body: &Yaml<'_>, builder: &mut Builder) -> Option<&'static str> {
    let collection = body.get("m_TableCollectionName").text();
    let shared = Reference::of(body.get("m_SharedData"));
    let (list, name, column, field) = match &shared {
        Some(_) => ("m_TableData", path::stem(builder.path()), "text", "m_Localized"),
        None if !collection.is_empty() => ("m_Entries", collection, "key", "m_Key"),
        None => return None,
    };
    let entries = body.entry(list)?.value.items();
    let line_of = |entry: &Yaml<'_>| entry.entries().first().map(|first| first.line);
    let rows = entries.iter().zip(1..).map(|(entry, number)| {
        let cell =
            |column: &str, field: &str| (column.to_owned(), Value::from(entry.get(field).text()));
        (number, line_of(entry), vec![cell(column, field), cell("id", "m_Id")])
    });
    let rows = data::table(name.to_owned(), body.entry(list).map(|list| list.line), false, rows);
    let rule = TableRule {
        key: Some(if shared.is_some() { "id" } else { "key" }.into()),
        ..TableRule::default()
    };
    let table = table::add_table(rows, FILE, &rule, builder);
    let first_row = builder.next_ordinal() - entries.len() as Ordinal;
    for (entry, row) in entries.iter().zip(first_row..) {
        let (id, text) = (entry.get("m_Id").text(), entry.get(field).text());
        let Some(shared) = &shared else {
            builder.add_key(Key::name(id), row);
            continue;
        };
        let target = Target::name(&format!("guid:{}/{id}", shared.guid), Naming::StringTable, "");
        builder.mention(row, LinkKind::Refers, target, line_of(entry));
        // A table of assets has a GUID in place of a text.
        if text.len() == 32 && text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            builder.link(row, LinkKind::Refers, Start::Guid(text.into()), column, line_of(entry));
        }
    }
    match shared {
        Some(_) => {
            builder.record(table).fields.push("locale", body.get("m_LocaleId").get("m_Code").text())
        }
        None => builder.record(table).fields.push("collection", collection),
    }
    Some(list)
}

/// Notes the entries that the localised strings among an object's properties name.
pub fn mention_entries(properties: &Fields, from: Ordinal, builder: &mut Builder) {
    let line = builder.record(from).line;
    let given = |value: &&Value| !["", "0"].contains(&value.to_string().as_str());
    for (via, value) in properties.iter() {
        let mut note = |table: &str, entry: &Value| {
            let target = Target::name(&format!("{table}/{entry}"), Naming::StringTable, via);
            builder.mention(from, LinkKind::Refers, target, line);
        };
        // An override has each value under its whole path.
        if via.contains("m_TableEntryReference.m_Key") && given(&value) {
            note("", value);
        }
        let mut inner = Vec::new();
        for string in value.items().iter().filter_map(Value::as_map) {
            let Some(entry) = string.map("m_TableEntryReference") else {
                inner.push(string);
                continue;
            };
            let table = string
                .map("m_TableReference")
                .and_then(|table| table.text("m_TableCollectionName"));
            let entry =
                ["m_KeyId", "m_Key"].into_iter().filter_map(|name| entry.get(name)).find(given);
            entry.into_iter().for_each(|entry| note(table.unwrap_or_default(), entry));
        }
        inner.into_iter().for_each(|fields| mention_entries(fields, from, builder));
    }
}
