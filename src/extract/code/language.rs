//! The languages with their extraction rules. A `rules.toml` is compiled only when a file of its
//! language is extracted, which most queries never need.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::grammar;
use super::rules::{Rules, RulesSource};
use crate::config::ConfigError;
use crate::config::language;
use crate::config::resources::Files;

/// Every language that can be extracted.
pub struct Languages(Vec<Language>);

/// A language's manifest, with its rules.
pub struct Language {
    definition: Arc<language::Language>,
    sources: Vec<RulesSource>,
    rules: OnceLock<Result<Rules, ConfigError>>,
}

impl std::ops::Deref for Language {
    type Target = language::Language;

    fn deref(&self) -> &language::Language {
        &self.definition
    }
}

impl Languages {
    /// Pairs each language with its rules, which are among the files in `data`.
    pub fn new(definitions: &language::Languages, data: &Files) -> Result<Languages, ConfigError> {
        let languages = definitions.all().iter().map(|definition| Language::new(definition, data));
        let languages = languages.collect::<Result<Vec<_>, _>>()?;
        // A project's own rules are compiled now, so that a mistake in them is reported once and
        // not for each source file.
        let is_own = |name: &str| {
            data.iter().any(|(file, text)| file.starts_with(name) && matches!(text, Cow::Owned(_)))
        };
        for language in languages.iter().filter(|language| is_own(&language.name)) {
            language.rules().map_err(ConfigError::clone)?;
        }
        Ok(Languages(languages))
    }

    /// The language whose folder has this name.
    pub fn named(&self, name: &str) -> Option<&Language> {
        self.0.iter().find(|language| language.name == name)
    }

    /// The language of the file at `path`, whose text begins with `start`.
    pub fn for_file(&self, path: &str, start: &str) -> Option<&Language> {
        let claimants = self.0.iter().filter(|language| {
            language.manifest.extension_place(path).is_some()
                && !language.manifest.not_starting_with.iter().any(|other| start.starts_with(other))
        });
        claimants.min_by_key(|language| {
            let markers = &language.manifest.markers;
            let is_marked = markers.iter().any(|marker| start.contains(marker));
            // If no marker is found, the language that has the extension earliest in its list wins.
            (!is_marked, language.manifest.extension_place(path))
        })
    }

    /// Every language, in order of name.
    #[cfg(test)]
    pub fn all(&self) -> &[Language] {
        &self.0
    }
}

impl Language {
    fn new(definition: &Arc<language::Language>, data: &Files) -> Result<Language, ConfigError> {
        let name = definition.name.as_str();
        let manifest = &definition.manifest;
        let failed = |cause: String| language::Language::error(name, cause);
        let source = |owner: &str| {
            let file = format!("{owner}/rules.toml");
            data.get(&file).map(|text| RulesSource {
                file,
                text: text.clone(),
                is_inherited: owner != name,
            })
        };
        let inherited = manifest.inherits.as_deref().map(|base| {
            source(base).ok_or_else(|| failed(format!("`{base}` has no rules to inherit")))
        });
        let sources: Vec<RulesSource> =
            source(name).into_iter().chain(inherited.transpose()?).collect();
        if sources.is_empty() {
            return Err(failed("there is no rules.toml beside it, and it inherits none".into()));
        }
        Ok(Language { definition: Arc::clone(definition), sources, rules: OnceLock::new() })
    }

    /// The compiled rules. They are compiled on the first call.
    pub(super) fn rules(&self) -> Result<&Rules, &ConfigError> {
        self.rules
            .get_or_init(|| Rules::compile(&self.sources, grammar::load(self.manifest.grammar)))
            .as_ref()
    }
}
