//! What git's own files say about a checkout. Git is not run, and need not be installed.

use std::path::{Path, PathBuf};

use crate::util::decode;

/// One working tree of a git repository.
pub struct Repository {
    /// The folder that holds `.git`.
    pub top: PathBuf,
    /// Git's folder for this working tree.
    pub git_dir: PathBuf,
    /// The folder that all working trees of the repository share.
    pub common_dir: PathBuf,
}

impl Repository {
    /// The nearest one at or above a folder.
    pub fn around(dir: &Path) -> Option<Repository> {
        dir.ancestors().find_map(Repository::at)
    }

    /// The one whose top this folder is.
    pub fn at(top: &Path) -> Option<Repository> {
        let marker = Some(top.join(".git")).filter(|marker| marker.exists())?;
        // In a further working tree or a submodule it is a file that says where.
        let git_dir = top.join(read(&marker).strip_prefix("gitdir:").map_or(".git", str::trim));
        let common_dir = git_dir.join(read(&git_dir.join("commondir")).trim());
        let common_dir = dunce::canonicalize(&common_dir).unwrap_or(common_dir);
        Some(Repository { top: top.to_owned(), git_dir, common_dir })
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir.join("commondir").is_file()
    }

    /// Whether `outer` lists this as one of its further working trees. That holds also after
    /// `outer` has been moved or copied, when this one's `.git` still leads to the old place.
    pub fn is_worktree_of(&self, outer: &Repository) -> bool {
        let own = self.git_dir.iter().rev().take(2).collect::<Vec<_>>();
        let [name, list] = own[..] else { return false };
        list == "worktrees" && outer.common_dir.join(list).join(name).is_dir()
    }

    /// The folders of the submodules.
    pub fn submodules(&self) -> Vec<PathBuf> {
        submodules_of(&self.top)
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        read(&self.head_file()).trim().strip_prefix("ref: refs/heads/").map(String::from)
    }

    /// The file that changes with the branch.
    pub fn head_file(&self) -> PathBuf {
        self.git_dir.join("HEAD")
    }

    /// The repository's own settings.
    pub fn config_file(&self) -> PathBuf {
        self.common_dir.join("config")
    }

    /// The ignore rules that are not committed.
    pub fn exclude_file(&self) -> PathBuf {
        self.common_dir.join("info").join("exclude")
    }

    /// Whether ignore rules match in any letter case, as git arranges on Windows and macOS.
    pub fn ignores_case(&self) -> bool {
        self.setting("core", "ignorecase")
            .is_some_and(|value| ["true", "yes", "on", "1"].contains(&&*value.to_lowercase()))
    }

    /// The last value of a key in a section of the settings, such as `remote "origin"`.
    pub fn setting(&self, section: &str, key: &str) -> Option<String> {
        let (config, mut is_inside, mut value) = (read(&self.config_file()), false, None);
        for line in config.lines().map(str::trim) {
            if let Some(header) = line.strip_prefix('[') {
                is_inside =
                    header.split(']').next().is_some_and(|name| name.eq_ignore_ascii_case(section));
            } else if let Some((name, text)) = line.split_once('=').filter(|_| is_inside) {
                value = name
                    .trim()
                    .eq_ignore_ascii_case(key)
                    .then(|| text.trim().trim_matches('"').to_owned())
                    .or(value);
            }
        }
        value
    }
}

/// The folders of the submodules that the `.gitmodules` in a folder lists.
pub fn submodules_of(top: &Path) -> Vec<PathBuf> {
    let listed = read(&top.join(".gitmodules"));
    let paths = listed.lines().filter_map(|line| line.trim().strip_prefix("path")?.split_once('='));
    paths.map(|(_, path)| top.join(path.trim().trim_matches('"'))).collect()
}

fn read(file: &Path) -> String {
    decode::read_text(file).unwrap_or_default()
}
