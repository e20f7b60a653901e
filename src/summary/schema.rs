//! The files of `schemas/summaries/`. Each selects some records and says something about their summaries, and a record
//! gets what all files that select it say.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value as Json;

use super::field::{self, Field, Type};
use super::{Result, SummaryError, short_digest};
use crate::record::{Kind, Record, Value};
use crate::resources::Files;

/// The field that becomes a record's `summary`.
pub const SENTENCE: &str = "summary";

pub struct Schemas {
    files: Vec<(SchemaFile, GlobSet)>,
    /// By the files that select a record. There are few distinct ones.
    shapes: Mutex<FxHashMap<Vec<usize>, Arc<Shape>>>,
}

/// What is asked about one record.
#[derive(Default)]
pub struct Shape {
    pub fields: Vec<(String, Field)>,
    pub record_types: Vec<String>,
    /// Its parent's summary stands for it.
    pub is_covered: bool,
    /// Its fields that the model is not shown.
    pub omit: Vec<String>,
    pub schema: Json,
    /// Of what bears on a summary's content.
    pub hash: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SchemaFile {
    record_type: Option<String>,
    language: Option<String>,
    covered: Option<bool>,
    omit: Vec<String>,
    select: Select,
    #[serde(deserialize_with = "field::in_order")]
    fields: Vec<(String, Field)>,
}

/// A record must meet every condition that is given, and any one item of a list.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Select {
    kinds: Vec<Kind>,
    paths: Vec<String>,
    forms: Vec<String>,
    bases: Vec<String>,
    has_field: Option<String>,
    has_words: Option<bool>,
}

impl Schemas {
    pub fn new(sources: &Files) -> Result<Schemas> {
        let wrong =
            |name: &str, cause: String| SummaryError::Recipe { file: format!("schemas/summaries/{name}"), cause };
        let mut sources = Vec::from_iter(sources);
        // A later file has the last word, so the project's own come last.
        sources.sort_by_key(|(name, text)| (*name != "common.toml", matches!(text, Cow::Owned(_))));
        let files = sources.into_iter().map(|(name, text)| parse(text).map_err(|cause| wrong(name, cause)));
        let files = files.collect::<Result<Vec<_>>>()?;
        let gives_sentence = |file: &SchemaFile| file.fields.iter().any(|(name, _)| name == SENTENCE);
        if !files.iter().any(|(file, _)| file.select == Select::default() && gives_sentence(file)) {
            return Err(wrong("common.toml", format!("every record needs the field `{SENTENCE}`")));
        }
        Ok(Schemas { files, shapes: Mutex::default() })
    }

    /// The studio's language, where a file names it.
    pub fn language(&self) -> Option<&str> {
        self.files.iter().rev().find_map(|(file, _)| file.language.as_deref())
    }

    pub fn shape_of(&self, record: &Record) -> Arc<Shape> {
        let selects = |(file, paths): &(SchemaFile, GlobSet)| file.select.takes(record, paths);
        let chosen = (0..self.files.len()).filter(|index| selects(&self.files[*index])).collect();
        let mut shapes = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(shapes.entry(chosen).or_insert_with_key(|chosen| Arc::new(self.merge(chosen))))
    }

    fn merge(&self, chosen: &[usize]) -> Shape {
        let mut shape = Shape::default();
        for (file, _) in chosen.iter().map(|index| &self.files[*index]) {
            for (name, field) in &file.fields {
                match shape.fields.iter_mut().find(|(known, _)| known == name) {
                    Some((_, known)) => known.clone_from(field),
                    None => shape.fields.push((name.clone(), field.clone())),
                }
            }
            shape.record_types.extend(file.record_type.clone());
            shape.omit.extend_from_slice(&file.omit);
            shape.is_covered = file.covered.unwrap_or(shape.is_covered);
        }
        shape.schema = field::object_schema(&shape.fields);
        let words: Vec<_> = shape.fields.iter().map(|(_, field)| (field.form(), &field.description)).collect();
        shape.hash =
            short_digest(&[serde_json::json!([shape.schema, words, shape.record_types]).to_string().as_bytes()]);
        shape
    }
}

fn parse(text: &str) -> std::result::Result<(SchemaFile, GlobSet), String> {
    let file: SchemaFile = toml::from_str(text).map_err(|error| error.to_string().trim_end().to_owned())?;
    for (name, field) in &file.fields {
        field.check().map_err(|cause| format!("`{name}`: {cause}"))?;
        if name == SENTENCE && field.type_ != Type::String {
            return Err(format!("`{SENTENCE}` must be a string"));
        }
    }
    if file.language.is_some() && file.select != Select::default() {
        return Err("`language` holds for the whole project, so its file can have no [select]".into());
    }
    let mut paths = GlobSet::builder();
    for pattern in &file.select.paths {
        let pattern = if pattern.contains('/') { pattern.clone() } else { format!("**/{pattern}") };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build();
        paths.add(glob.map_err(|error| error.to_string())?);
    }
    Ok((file, paths.build().map_err(|error| error.to_string())?))
}

impl Select {
    fn takes(&self, record: &Record, paths: &GlobSet) -> bool {
        let is_wanted_base = |base: &str| {
            let whole = base.split('<').next().unwrap_or(base);
            self.bases.iter().any(|wanted| wanted == whole || Some(wanted.as_str()) == whole.rsplit(['.', ':']).next())
        };
        (self.kinds.is_empty() || self.kinds.contains(&record.kind))
            && (self.paths.is_empty() || paths.is_match(&record.path))
            && (self.forms.is_empty() || self.forms.iter().any(|form| form == record.form()))
            && (self.bases.is_empty()
                || record.fields.list("bases").iter().filter_map(Value::as_text).any(is_wanted_base))
            && self.has_field.as_ref().is_none_or(|name| record.fields.get(name).is_some())
            && self.has_words.is_none_or(|wanted| wanted == record.fields.iter().any(|(_, value)| has_words(value)))
    }
}

fn has_words(value: &Value) -> bool {
    match value.typed() {
        Value::Text(text) => text.contains(char::is_alphabetic),
        Value::List(items) => items.iter().any(has_words),
        Value::Map(fields) => fields.iter().any(|(_, value)| has_words(value)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_that_no_reply_could_fit_is_refused_by_name() {
        for (text, cause) in [
            ("[fields.tags]\ntype = 'array'", "`tags`: an array, and only an array, has `items`"),
            ("[fields.mood]\ntype = 'string'\nenum = [1]", "`mood`: `enum` must list strings"),
            ("[fields.n]\ntype = 'integer'\nminimum = 2\nmaximum = 1", "`n`: its lower limit is above"),
            ("[fields.n]\ntype = 'integer'\nmaximun = 1", "`n`: unknown field `maximun`"),
            ("[fields.summary]\ntype = 'integer'", "`summary` must be a string"),
            ("[select]\nkinds = ['class']", "unknown variant `class`"),
            ("", "every record needs the field `summary`"),
        ] {
            let error = Schemas::new(&Files::from([("common.toml".into(), text.into())])).err().unwrap().to_string();
            assert!(error.starts_with("percept/schemas/summaries/common.toml: ") && error.contains(cause), "{error}");
        }
    }
}
