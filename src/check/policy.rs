//! Decides which problems are reported, how grave they are, and in which order they come.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use indexmap::IndexMap;

use super::codes;
use crate::config::{CheckConfig, ConfigError, ConfiguredSeverity, PROJECT_FILE};
use crate::link::Linker;
use crate::record::{Problem, Severity, path};
use crate::util::text::nearest;

/// How much a warning counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// A fault in an inferred link, or in letter case alone, is a warning.
    #[default]
    Normal,
    /// Every warning in the studio's own files is an error.
    Strict,
}

/// The project's settings for problems.
pub struct Policy {
    ignored: Gitignore,
    config: CheckConfig,
}

impl Policy {
    /// Fails if a pattern is not valid, or a code is not known.
    pub fn new(config: CheckConfig) -> Result<Policy, ConfigError> {
        let invalid = |cause: String| ConfigError::new(PROJECT_FILE, format!("[check]: {cause}"));
        let names = || codes().map(|code| code.name);
        if let Some(name) = config.severity.keys().find(|name| names().all(|known| known != *name))
        {
            let meant =
                nearest(name, names()).first().map(|meant| format!("; did you mean `{meant}`?"));
            return Err(invalid(format!(
                "no problem has the code `{name}`{}",
                meant.unwrap_or_default()
            )));
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for pattern in &config.ignore {
            let pattern = path::composed(pattern).replace('\\', "/");
            builder.add_line(None, &pattern).map_err(|error| invalid(error.to_string()))?;
        }
        Ok(Policy { ignored: builder.build().map_err(|error| invalid(error.to_string()))?, config })
    }

    /// Drops what is not to be reported, and gives the rest their severity, origin and hint. The
    /// studio's own files come first, and errors before warnings. The order is otherwise kept.
    pub fn apply(&self, problems: &mut Vec<Problem>, strictness: Strictness, linker: &Linker<'_>) {
        problems.retain_mut(|problem| {
            let configured = self.config.severity.get(&problem.code);
            let file = linker.graph.at_path(&problem.path);
            problem.origin = file.and_then(|file| file.file().origin.name()).map(String::from);
            problem.severity = match configured {
                _ if problem.origin.is_some() => Severity::Warning,
                _ if strictness == Strictness::Strict => Severity::Error,
                Some(ConfiguredSeverity::Error) => Severity::Error,
                Some(_) => Severity::Warning,
                None => problem.severity,
            };
            let usual = || Some(codes().find(|code| code.name == problem.code)?.hint.to_owned());
            problem.hint = problem.hint.take().or_else(usual);
            configured != Some(&ConfiguredSeverity::Off)
                && !self
                    .ignored
                    .matched_path_or_any_parents(path::composed(&problem.path), false)
                    .is_ignore()
        });
        problems.sort_by_key(|problem| (problem.origin.is_some(), problem.severity));
    }
}

/// Groups the problems that have one cause, in the order of the first of each.
pub fn by_cause(problems: &[Problem]) -> Vec<Vec<&Problem>> {
    let mut groups: IndexMap<Result<&str, usize>, Vec<&Problem>> = IndexMap::new();
    for (at, problem) in problems.iter().enumerate() {
        groups.entry(problem.cause.as_deref().ok_or(at)).or_default().push(problem);
    }
    groups.into_values().collect()
}
