//! Which records a schema file is about.

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::record::{FileEntry, Format, Kind, Origin, Record, Value, path};

/// A record must meet every condition that is given, and any one item of a list.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Select {
    kinds: Vec<Kind>,
    /// A pattern that begins with `!` takes files out again.
    paths: Vec<String>,
    formats: Vec<Format>,
    origins: Vec<Origin>,
    forms: Vec<String>,
    bases: Vec<String>,
    has_field: Option<String>,
    has_words: Option<bool>,
}

impl Select {
    /// Whether it takes all the records of a file, or none.
    pub fn is_of_files(&self) -> bool {
        *self
            == Select {
                paths: self.paths.clone(),
                formats: self.formats.clone(),
                origins: self.origins.clone(),
                ..Select::default()
            }
    }

    pub fn globs(&self) -> Result<GlobSet, globset::Error> {
        let mut paths = GlobSet::builder();
        for pattern in &self.paths {
            let pattern =
                pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            let pattern = match pattern.strip_prefix('/') {
                Some(from_root) => from_root.to_owned(),
                None => format!("{}{pattern}", if pattern.contains('/') { "" } else { "**/" }),
            };
            let glob =
                GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build();
            paths.add(glob?);
        }
        paths.build()
    }

    /// `paths` are its own [`Select::globs`].
    pub fn takes(&self, record: &Record, file: &FileEntry, paths: &GlobSet) -> bool {
        let is_wanted_base = |base: &str| {
            let whole = base.split('<').next().unwrap_or(base);
            self.bases.iter().any(|wanted| {
                wanted == whole || Some(wanted.as_str()) == whole.rsplit(['.', ':']).next()
            })
        };
        (self.kinds.is_empty() || self.kinds.contains(&record.kind))
            && self.takes_file(file, paths)
            && (self.forms.is_empty() || self.forms.iter().any(|form| form == record.form()))
            && (self.bases.is_empty()
                || record
                    .fields
                    .list("bases")
                    .iter()
                    .filter_map(Value::as_text)
                    .any(is_wanted_base))
            && self.has_field.as_ref().is_none_or(|name| {
                record.fields.get(name).is_some_and(|value| *value != Value::List(Vec::new()))
            })
            && self.has_words.is_none_or(|wanted| {
                wanted == record.fields.iter().any(|(_, value)| has_words(value))
            })
    }

    /// Whether a file meets the conditions that are about whole files.
    pub fn takes_file(&self, file: &FileEntry, paths: &GlobSet) -> bool {
        (self.formats.is_empty() || self.formats.contains(&file.format))
            && (self.origins.is_empty() || self.origins.contains(&file.origin))
            && (self.paths.is_empty() || self.takes_path(&file.path, paths))
    }

    /// As in `.gitignore`, a folder stands for all that is in it, and the last pattern that fits
    /// decides.
    fn takes_path(&self, file: &str, paths: &GlobSet) -> bool {
        let places = path::ancestors(file).filter(|folder| !folder.is_empty()).chain([file]);
        places
            .flat_map(|place| paths.matches(place))
            .max()
            .is_some_and(|last| !self.paths[last].starts_with('!'))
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
