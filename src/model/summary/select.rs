//! The `[select]` table of a schema file, which says which records the file applies to.

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::record::{FileEntry, Format, Kind, Origin, Record, Value, path};

/// Conditions on a record. The record must meet every condition that is given, and any one item of
/// a list.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Select {
    kinds: Vec<Kind>,
    /// Glob patterns. A pattern that begins with `!` excludes files again.
    paths: Vec<String>,
    formats: Vec<Format>,
    origins: Vec<Origin>,
    forms: Vec<String>,
    bases: Vec<String>,
    has_field: Option<String>,
    has_words: Option<bool>,
}

impl Select {
    /// Whether all conditions are about whole files.
    pub fn is_of_files(&self) -> bool {
        *self
            == Select {
                paths: self.paths.clone(),
                formats: self.formats.clone(),
                origins: self.origins.clone(),
                ..Select::default()
            }
    }

    /// Compiles the path patterns.
    pub fn globs(&self) -> Result<GlobSet, globset::Error> {
        let mut paths = GlobSet::builder();
        for pattern in &self.paths {
            let pattern =
                pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            let pattern = match pattern.strip_prefix('/') {
                Some(from_root) => from_root.to_owned(),
                None => format!("{}{pattern}", if pattern.contains('/') { "" } else { "**/" }),
            };
            let glob = GlobBuilder::new(&path::composed(&pattern))
                .literal_separator(true)
                .case_insensitive(true)
                .build();
            paths.add(glob?);
        }
        paths.build()
    }

    /// Whether a record meets all conditions. `paths` must come from this value's
    /// [`Select::globs`].
    pub fn takes(&self, record: &Record, file: &FileEntry, paths: &GlobSet) -> bool {
        let is_wanted_base = |base: &str| {
            let whole = base.split('<').next().unwrap_or(base);
            self.bases.iter().any(|wanted| {
                wanted == whole || Some(wanted.as_str()) == whole.rsplit(['.', ':']).next()
            })
        };
        allows(&self.kinds, &record.kind)
            && self.takes_file(file, paths)
            && allows(&self.forms, record.form())
            && (self.bases.is_empty()
                || record
                    .fields
                    .list("bases")
                    .iter()
                    .filter_map(Value::as_text)
                    .any(is_wanted_base))
            && self.has_field.as_ref().is_none_or(|name| {
                record.fields.get(name).is_some_and(|value| !value.items().is_empty())
            })
            && self.has_words.is_none_or(|wanted| {
                wanted == record.fields.iter().any(|(_, value)| has_words(value))
            })
    }

    /// Whether a file meets the conditions that are about whole files.
    pub fn takes_file(&self, file: &FileEntry, paths: &GlobSet) -> bool {
        allows(&self.formats, &file.format)
            && allows(&self.origins, &file.origin)
            && (self.paths.is_empty() || self.takes_path(&file.path, paths))
    }

    /// As in `.gitignore`, a folder stands for everything in it, and the last matching pattern
    /// decides.
    fn takes_path(&self, file: &str, paths: &GlobSet) -> bool {
        let places = path::ancestors(file).filter(|folder| !folder.is_empty()).chain([file]);
        places
            .flat_map(|place| paths.matches(path::composed(place)))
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

/// Whether a list holds `value`, or is empty and so sets no condition.
fn allows<T: ?Sized>(list: &[impl PartialEq<T>], value: &T) -> bool {
    list.is_empty() || list.iter().any(|item| item == value)
}
