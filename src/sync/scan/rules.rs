//! Ignore files and the patterns of `percept.toml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use super::Repository;
use crate::config::ScanConfig;
use crate::record::path::composed;
use crate::util::decode;

/// Weakest first: a later file overrules an earlier one of the same folder.
pub const IGNORE_FILES: [&str; 6] =
    [".gitignore", "ignore.conf", ".p4ignore", ".p4ignore.txt", "p4ignore.txt", ".ignore"];

/// The patterns of `percept.toml`, matched against project paths.
pub struct ProjectRules {
    pub exclude: Gitignore,
    pub include: Gitignore,
    pub vendored: Gitignore,
    pub generated: Gitignore,
    /// The fixed beginnings of the `include` patterns: the way to them is walked even where it is
    /// ignored.
    include_prefixes: Vec<String>,
}

impl ProjectRules {
    /// Compiles the patterns. It fails with a message if one is not valid.
    pub fn new(config: &ScanConfig) -> Result<ProjectRules, String> {
        let compile = |patterns: &[String]| {
            let mut builder = GitignoreBuilder::new(".");
            builder.allow_unclosed_class(false);
            for pattern in patterns {
                builder
                    .add_line(None, &composed(pattern).replace('\\', "/"))
                    .map_err(|error| error.to_string())?;
            }
            builder.build().map_err(|error| error.to_string())
        };
        let fixed_start = |pattern: &String| {
            composed(pattern)
                .trim_start_matches('/')
                .split(['*', '?', '[', '{'])
                .next()
                .unwrap_or_default()
                .replace('\\', "/")
        };
        Ok(ProjectRules {
            exclude: compile(&config.exclude)?,
            include: compile(&config.include)?,
            vendored: compile(&config.vendored)?,
            generated: compile(&config.generated)?,
            include_prefixes: config.include.iter().map(fixed_start).collect(),
        })
    }

    /// Whether an `include` pattern may name something below a folder.
    pub fn includes_something_in(&self, folder: &str) -> bool {
        let below = composed(folder) + "/";
        self.include_prefixes.iter().any(|prefix| {
            prefix.starts_with(&below) || prefix.ends_with('/') && below.starts_with(prefix)
        })
    }
}

/// `Some(true)` where a pattern names the path, `Some(false)` where a `!pattern` does.
pub fn verdict(patterns: &Gitignore, path: &str, is_dir: bool) -> Option<bool> {
    if patterns.is_empty() {
        return None;
    }
    match patterns.matched(composed(path), is_dir) {
        Match::None => None,
        found => Some(found.is_ignore()),
    }
}

/// Every file that [`IgnoreStack::above`] may read.
pub fn outer_ignore_files(top: &Path) -> Vec<PathBuf> {
    let Some(repository) = Repository::around(top) else { return Vec::new() };
    let way = top.ancestors().skip(1).take_while(|dir| dir.starts_with(&repository.top));
    let own = [repository.exclude_file(), repository.config_file()];
    way.flat_map(|dir| IGNORE_FILES.map(|name| dir.join(name))).chain(own).collect()
}

/// The ignore files in force in one folder.
#[derive(Clone, Default)]
pub struct IgnoreStack {
    nearest: Option<Arc<Layer>>,
    /// How many repositories have been entered. Git's rules hold only inside their own.
    repository: usize,
    ignores_case: bool,
    submodules: Arc<[PathBuf]>,
}

struct Layer {
    rules: Gitignore,
    /// Of git's own rules: the repository that they belong to.
    repository: Option<usize>,
    /// Where the `!` rules lead, if they can take back a part of an ignored folder, as Perforce's
    /// and Plastic's can.
    taken_back: Vec<PathBuf>,
    outer: Option<Arc<Layer>>,
}

impl Layer {
    fn matched(&self, path: &Path, is_dir: bool) -> Match<&Glob> {
        if self.taken_back.is_empty() || !path.starts_with(self.rules.path()) {
            self.rules.matched(path, is_dir)
        } else if is_dir && self.taken_back.iter().any(|kept| kept.starts_with(path)) {
            Match::None
        } else {
            // An ignored folder may have been entered, so its rule has to hold for what is in it.
            self.rules.matched_path_or_any_parents(path, is_dir)
        }
    }
}

impl IgnoreStack {
    /// The rules that a repository around `top` sets for it. If they ignore `top` itself, they are
    /// dropped, since the user asked for that folder.
    pub fn above(top: &Path) -> IgnoreStack {
        let Some(repository) = Repository::around(top) else { return IgnoreStack::default() };
        let mut stack = IgnoreStack::default().entering(&repository);
        let way: Vec<&Path> =
            top.ancestors().take_while(|dir| dir.starts_with(&repository.top)).collect();
        for pair in way.windows(2).rev() {
            stack = stack.with_files(pair[1], IGNORE_FILES.into_iter());
            if stack.reason(pair[0], true).is_some() {
                return IgnoreStack { nearest: None, ..stack };
            }
        }
        stack
    }

    /// The rules at the top of a repository, before its own ignore files are added.
    pub fn entering(&self, repository: &Repository) -> IgnoreStack {
        let inside = IgnoreStack {
            repository: self.repository + 1,
            ignores_case: repository.ignores_case(),
            submodules: repository.submodules().into(),
            ..self.clone()
        };
        inside.with_file(&repository.top, ".git/info/exclude", &repository.exclude_file())
    }

    /// Adds those of the files `names` in `dir` that can be read.
    pub fn with_files<'a>(&self, dir: &Path, names: impl Iterator<Item = &'a str>) -> IgnoreStack {
        names.fold(self.clone(), |stack, name| stack.with_file(dir, name, &dir.join(name)))
    }

    fn with_file(self, dir: &Path, name: &str, file: &Path) -> IgnoreStack {
        let (mut builder, is_gits) = (GitignoreBuilder::new(dir), name.starts_with(".git"));
        drop(builder.case_insensitive(is_gits && self.ignores_case));
        let mut taken_back = Vec::new();
        for line in decode::read_text(file).unwrap_or_default().lines() {
            // Perforce takes either slash, and `...` for any depth.
            let line = if name.contains("p4") {
                line.replace('\\', "/").replace("...", "**")
            } else {
                line.into()
            };
            let kept = line.strip_prefix('!').filter(|_| !is_gits && name != ".ignore");
            let start = kept.and_then(|kept| kept.trim().trim_start_matches('/').split('*').next());
            taken_back
                .extend(start.filter(|start| start.contains('/')).map(|start| dir.join(start)));
            // Git, too, passes over a line that it cannot read.
            drop(builder.add_line(Some(name.into()), &line));
        }
        let Some(rules) = builder.build().ok().filter(|rules| !rules.is_empty()) else {
            return self;
        };
        let layer = Layer {
            rules,
            repository: is_gits.then_some(self.repository),
            taken_back,
            outer: self.nearest,
        };
        IgnoreStack { nearest: Some(Arc::new(layer)), ..self }
    }

    /// The folders of the repository's submodules.
    pub fn submodules(&self) -> impl Iterator<Item = &PathBuf> {
        self.submodules.iter()
    }

    /// The rule that ignores the path, in words.
    pub fn reason(&self, disk_path: &Path, is_dir: bool) -> Option<String> {
        let layers = std::iter::successors(self.nearest.as_deref(), |layer| layer.outer.as_deref());
        let in_force =
            layers.filter(|layer| layer.repository.is_none_or(|own| own == self.repository));
        match in_force
            .map(|layer| layer.matched(disk_path, is_dir))
            .find(|found| !found.is_none())?
        {
            Match::Ignore(glob) => {
                let file = glob.from().unwrap_or(Path::new("an ignore file"));
                Some(format!("ignored by `{}` in {}", glob.original(), file.display()))
            }
            Match::Whitelist(_) | Match::None => None,
        }
    }
}
