//! Gives gameplay tags their records, from the settings and the tables that list them.

use rustc_hash::FxHashMap;

use super::package::{Export, Package};
use super::values::{object, text};
use crate::extract::builder::{Builder, FILE};
use crate::extract::code::Languages;
use crate::extract::data::{self, Syntax};
use crate::extract::level::reader::{EngineFile, Head, TextReader};
use crate::record::unreal::{TAG_FORM, setting};
use crate::record::{Format, Kind, Ordinal, Unread};
use crate::util::text::one_line;

/// No real tag is longer, and each of its dots makes a record.
const MAX_TAG_BYTES: usize = 256;

/// Recognises a settings file that lists tags.
pub fn identify(head: &Head<'_>) -> Option<EngineFile> {
    let is_list = head.extension == "ini" && head.text?.contains("[/Script/GameplayTags.");
    let reader = TextReader { max_megabytes: 32, keeps_text: true, read: read_settings };
    is_list.then_some(EngineFile::Text(reader))
}

fn read_settings(
    source: &str,
    _: &Languages,
    builder: &mut Builder,
) -> Result<(Format, String), Unread> {
    let format = data::extract(Syntax::Ini, true, source, &[], |_, _| None, builder)?;
    let mut known = FxHashMap::default();
    for (line, number) in source.lines().zip(1..) {
        let Some((key, value)) = line.trim().trim_start_matches('+').split_once('=') else {
            continue;
        };
        let is_listed = ["GameplayTagList", "RestrictedGameplayTagList"].contains(&key.trim());
        if let Some(tag) = setting(value, "Tag").filter(|_| is_listed) {
            add(tag, setting(value, "DevComment"), Some(number), &mut known, builder);
        }
    }
    Ok((format, source.to_owned()))
}

/// Adds the tags of a data table, if it is a table of tags.
pub fn read_table(package: &Package, table: &Export, builder: &mut Builder) {
    let row_type = object(table.property("RowStruct")).map(|own| package.name_of(own));
    if !row_type.is_some_and(|name| name.ends_with("GameplayTagTableRow")) {
        return;
    }
    let mut known = FxHashMap::default();
    for (_, cells) in &table.rows {
        let cell = |name: &str| {
            text(cells.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, cell)| cell))
        };
        if let Some(tag) = cell("Tag") {
            add(tag, cell("DevComment"), None, &mut known, builder);
        }
    }
}

/// Adds a tag inside its parents, which exist without being listed.
fn add<'a>(
    tag: &'a str,
    comment: Option<&str>,
    line: Option<u32>,
    known: &mut FxHashMap<&'a str, Ordinal>,
    builder: &mut Builder,
) {
    if tag.is_empty() || tag.len() > MAX_TAG_BYTES {
        return;
    }
    let mut ordinal = FILE;
    for end in tag.match_indices('.').map(|(at, _)| at).chain([tag.len()]) {
        let parent = ordinal;
        ordinal = *known.entry(&tag[..end]).or_insert_with(|| {
            let own = builder.add(FILE, Kind::Entry, &tag[..end]);
            builder.set_parent(own, parent);
            let record = builder.record(own);
            record.fields.push("form", TAG_FORM);
            (record.summary, record.line) = ("Gameplay tag".into(), line);
            own
        });
    }
    let record = builder.record(ordinal);
    record.line = line;
    if let Some(comment) = comment.filter(|comment| !comment.trim().is_empty()) {
        record.summary = one_line(&format!("Gameplay tag: {comment}"), 200);
        *record.fields.slot("comment") = comment.into();
    }
}
