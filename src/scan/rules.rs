//! Ignore files and the patterns of `percept.toml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::config::ScanConfig;
use crate::decode;

/// Weakest first: a later file overrules an earlier one of the same folder.
pub const IGNORE_FILES: [&str; 5] = [".gitignore", ".p4ignore", ".p4ignore.txt", "p4ignore.txt", ".ignore"];
const GIT_EXCLUDES: &str = ".git/info/exclude";

/// The patterns of `percept.toml`, matched against project paths.
pub struct ProjectRules {
    pub exclude: Gitignore,
    pub include: Gitignore,
    pub vendored: Gitignore,
    pub generated: Gitignore,
    /// The fixed beginnings of the `include` patterns: the way to them is walked even where it is ignored.
    include_prefixes: Vec<String>,
}

impl ProjectRules {
    pub fn new(config: &ScanConfig) -> Result<ProjectRules, String> {
        let compile = |patterns: &[String]| {
            let mut builder = GitignoreBuilder::new(".");
            builder.allow_unclosed_class(false);
            for pattern in patterns {
                builder.add_line(None, &pattern.replace('\\', "/")).map_err(|error| error.to_string())?;
            }
            builder.build().map_err(|error| error.to_string())
        };
        let fixed_start = |pattern: &String| {
            pattern.trim_start_matches('/').split(['*', '?', '[', '{']).next().unwrap_or_default().replace('\\', "/")
        };
        Ok(ProjectRules {
            exclude: compile(&config.exclude)?,
            include: compile(&config.include)?,
            vendored: compile(&config.vendored)?,
            generated: compile(&config.generated)?,
            include_prefixes: config.include.iter().map(fixed_start).collect(),
        })
    }

    pub fn includes_something_in(&self, folder: &str) -> bool {
        let below = format!("{folder}/");
        self.include_prefixes
            .iter()
            .any(|prefix| prefix.starts_with(&below) || prefix.ends_with('/') && below.starts_with(prefix))
    }
}

/// `Some(true)` where a pattern names the path, `Some(false)` where a `!pattern` does.
pub fn verdict(patterns: &Gitignore, path: &str, is_dir: bool) -> Option<bool> {
    match patterns.matched(path, is_dir) {
        Match::None => None,
        found => Some(found.is_ignore()),
    }
}

/// Every file that [`IgnoreStack::above`] may read.
pub fn outer_ignore_files(top: &Path) -> Vec<PathBuf> {
    let Some(repository) = repository_of(top) else { return Vec::new() };
    let way = top.ancestors().skip(1).take_while(|dir| dir.starts_with(repository));
    way.flat_map(|dir| IGNORE_FILES.map(|name| dir.join(name))).chain([repository.join(GIT_EXCLUDES)]).collect()
}

fn repository_of(top: &Path) -> Option<&Path> {
    top.ancestors().find(|dir| dir.join(".git").exists())
}

/// The ignore files in force in one folder, nearest first.
#[derive(Clone, Default)]
pub struct IgnoreStack(Option<Arc<(Gitignore, IgnoreStack)>>);

impl IgnoreStack {
    /// The rules that a repository above `top` lays on it. A `top` that they ignore whole was asked for by name, so
    /// it is free of them.
    pub fn above(top: &Path) -> IgnoreStack {
        let Some(repository) = repository_of(top) else {
            return IgnoreStack::default();
        };
        let mut stack = IgnoreStack::default().with_files(repository, [GIT_EXCLUDES].into_iter());
        let way: Vec<&Path> = top.ancestors().take_while(|dir| dir.starts_with(repository)).collect();
        for pair in way.windows(2).rev() {
            stack = stack.with_files(pair[1], IGNORE_FILES.into_iter());
            if stack.reason(pair[0], true).is_some() {
                return IgnoreStack::default();
            }
        }
        stack
    }

    /// Adds those of the files `names` in `dir` that can be read.
    pub fn with_files<'a>(&self, dir: &Path, names: impl Iterator<Item = &'a str>) -> IgnoreStack {
        let mut builder = GitignoreBuilder::new(dir);
        let mut is_empty = true;
        for name in names {
            for line in decode::read_text(&dir.join(name)).unwrap_or_default().lines() {
                // Perforce takes either slash, and `...` for any depth.
                let line = if name.contains("p4") { line.replace('\\', "/").replace("...", "**") } else { line.into() };
                // Git, too, passes over a line that it cannot read.
                is_empty &= line.starts_with('#') || builder.add_line(Some(name.into()), &line).is_err();
            }
        }
        match (!is_empty).then(|| builder.build()) {
            Some(Ok(rules)) => IgnoreStack(Some(Arc::new((rules, self.clone())))),
            _ => self.clone(),
        }
    }

    /// The rule that ignores the path, in words.
    pub fn reason(&self, disk_path: &Path, is_dir: bool) -> Option<String> {
        let mut layer = self.0.as_deref();
        while let Some((rules, outer)) = layer {
            match rules.matched(disk_path, is_dir) {
                Match::None => layer = outer.0.as_deref(),
                Match::Whitelist(_) => return None,
                Match::Ignore(glob) => {
                    let file = glob.from().unwrap_or(Path::new("an ignore file"));
                    return Some(format!("ignored by `{}` in {}", glob.original(), file.display()));
                }
            }
        }
        None
    }
}
