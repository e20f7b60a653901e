//! Reads the files of `schemas/summaries/`. Each file selects some records and has settings for
//! their summaries. A record gets the merged settings of all files that select it.

use std::sync::Arc;

use globset::GlobSet;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value as Json;

use super::field::{self, Field, Type};
use super::select::Select;
use super::{Result, SummaryError, short_digest};
use crate::record::{FileEntry, Record};
use crate::util::secrets;

/// The field that becomes a record's `summary`.
pub const SENTENCE: &str = "summary";

/// All the schema files of a project.
pub struct Schemas {
    files: Vec<(SchemaFile, GlobSet)>,
    /// The merged schemas, by the indexes of the files that select a record. Few combinations
    /// occur.
    cache: Mutex<FxHashMap<Vec<usize>, Arc<SummarySchema>>>,
}

/// The merged schema of one record's summary.
#[derive(Default)]
pub struct SummarySchema {
    /// The fields that the model writes, in order.
    pub fields: Vec<(String, Field)>,
    /// The `record_type` of each file that selects the record.
    pub record_types: Vec<String>,
    /// The record gets no summary of its own, because its parent's summary covers it.
    pub is_covered: bool,
    /// The record's fields that the model is not shown.
    pub omit: Vec<String>,
    /// The JSON Schema of the reply.
    pub json_schema: Json,
    /// A hash of everything here that affects a summary's content.
    pub hash: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SchemaFile {
    record_type: Option<String>,
    language: Option<String>,
    covered: Option<bool>,
    skip: Option<bool>,
    omit: Vec<String>,
    select: Select,
    #[serde(deserialize_with = "field::in_order")]
    fields: Vec<(String, Field)>,
}

impl Schemas {
    /// Parses schema files, each given as its name and text. A later file overrides earlier ones.
    pub fn new(sources: &[(String, String)]) -> Result<Schemas> {
        let wrong = |name: &str, cause: String| SummaryError::Recipe {
            file: format!("schemas/summaries/{name}"),
            cause,
        };
        let files =
            sources.iter().map(|(name, text)| parse(text).map_err(|cause| wrong(name, cause)));
        let files = files.collect::<Result<Vec<_>>>()?;
        let gives_sentence =
            |file: &SchemaFile| file.fields.iter().any(|(name, _)| name == SENTENCE);
        if !files.iter().any(|(file, _)| file.select == Select::default() && gives_sentence(file)) {
            return Err(wrong("common.toml", format!("every record needs the field `{SENTENCE}`")));
        }
        Ok(Schemas { files, cache: Mutex::default() })
    }

    /// Returns the language to write summaries in, if a file names one.
    pub fn language(&self) -> Option<&str> {
        self.files.iter().rev().find_map(|(file, _)| file.language.as_deref())
    }

    /// Whether nothing of a file may go to a model, because the file is skipped or holds
    /// credentials.
    pub fn is_private(&self, entry: &FileEntry) -> bool {
        let mut last_first = self.files.iter().rev();
        let skip = last_first
            .find_map(|(file, paths)| file.skip.filter(|_| file.select.takes_file(entry, paths)));
        !entry.is_folder() && (skip == Some(true) || secrets::is_key_store(&entry.path))
    }

    /// Returns the merged schema for a record of the file `entry`.
    pub fn schema_of(&self, record: &Record, entry: &FileEntry) -> Arc<SummarySchema> {
        let selects =
            |(file, paths): &(SchemaFile, GlobSet)| file.select.takes(record, entry, paths);
        let chosen = (0..self.files.len()).filter(|index| selects(&self.files[*index])).collect();
        let mut cache = self.cache.lock();
        Arc::clone(cache.entry(chosen).or_insert_with_key(|chosen| Arc::new(self.merge(chosen))))
    }

    fn merge(&self, chosen: &[usize]) -> SummarySchema {
        let mut merged = SummarySchema::default();
        for (file, _) in chosen.iter().map(|index| &self.files[*index]) {
            for (name, field) in &file.fields {
                match merged.fields.iter_mut().find(|(known, _)| known == name) {
                    Some((_, known)) => known.clone_from(field),
                    None => merged.fields.push((name.clone(), field.clone())),
                }
            }
            merged.record_types.extend(file.record_type.clone());
            merged.omit.extend_from_slice(&file.omit);
            merged.is_covered = file.covered.unwrap_or(merged.is_covered);
        }
        merged.json_schema = field::object_schema(&merged.fields);
        let words: Vec<_> =
            merged.fields.iter().map(|(_, field)| (field.form(), &field.description)).collect();
        merged.hash =
            short_digest(&[serde_json::json!([merged.json_schema, words, merged.record_types])
                .to_string()
                .as_bytes()]);
        merged
    }
}

fn parse(text: &str) -> std::result::Result<(SchemaFile, GlobSet), String> {
    let file: SchemaFile =
        toml::from_str(text).map_err(|error| error.to_string().trim_end().to_owned())?;
    for (name, field) in &file.fields {
        field.check().map_err(|cause| format!("`{name}`: {cause}"))?;
        if name == SENTENCE && field.type_ != Type::String {
            return Err(format!("`{SENTENCE}` must be a string"));
        }
    }
    if file.language.is_some() && file.select != Select::default() {
        return Err(
            "`language` holds for the whole project, so its file can have no [select]".into()
        );
    }
    if file.skip.is_some() && !file.select.is_of_files() {
        return Err(
            "`skip` is for whole files, so it can select only by `paths`, `formats` and `origins`"
                .into(),
        );
    }
    let paths = file.select.globs().map_err(|error| error.to_string())?;
    Ok((file, paths))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_that_no_reply_could_fit_is_refused_by_name() {
        for (text, cause) in [
            ("[fields.tags]\ntype = 'array'", "`tags`: an array, and only an array, has `items`"),
            ("[fields.mood]\ntype = 'string'\nenum = [1]", "`mood`: `enum` must list strings"),
            (
                "[fields.n]\ntype = 'integer'\nminimum = 2\nmaximum = 1",
                "`n`: its lower limit is above",
            ),
            ("[fields.n]\ntype = 'integer'\nmaximun = 1", "`n`: unknown field `maximun`"),
            ("[fields.summary]\ntype = 'integer'", "`summary` must be a string"),
            ("[select]\nkinds = ['class']", "unknown variant `class`"),
            ("skip = true\nselect.kinds = ['row']", "`skip` is for whole files"),
            ("", "every record needs the field `summary`"),
        ] {
            let error =
                Schemas::new(&[("common.toml".into(), text.into())]).err().unwrap().to_string();
            assert!(
                error.starts_with("percept/schemas/summaries/common.toml: ")
                    && error.contains(cause),
                "{error}"
            );
        }
    }
}
