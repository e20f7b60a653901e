//! Chooses the name of a checkout's MongoDB workspace. The default is `NAME@BRANCH` under git, and
//! otherwise the folder's name.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::Options;
use crate::project::locate::{OWN_FOLDER, folder_name};
use crate::sync::scan::Repository;
use crate::util::error::{Error, Result};

/// The file that remembers the folder's first name, so that the project keeps its workspace and
/// memories after a rename.
const NAME_FILE: &str = "project-name";

/// Returns the name that the options give, or else the default name.
pub fn choose(options: &Options, root: &Path) -> Result<String> {
    match options.workspace.as_deref().unwrap_or_default().trim() {
        "" => Ok(default(root)),
        name if name.len() > 200 || name.contains(char::is_control) => {
            Err(Error::new("bad-argument", "a workspace's name is one line of 200 bytes at most"))
        }
        name => Ok(name.into()),
    }
}

/// Returns the default name. Its part `NAME` is the same on every machine: the repository's name at
/// `origin`, followed by the project's folder in the repository.
pub fn default(root: &Path) -> String {
    let Some(repository) = Repository::around(root) else { return first_name(root, root) };
    let inside = root
        .strip_prefix(&repository.top)
        .into_iter()
        .flatten()
        .map(|part| format!("/{}", part.to_string_lossy()));
    let url = repository.setting("remote \"origin\"", "url");
    let origin = url.as_ref().and_then(|url| {
        url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':', '\\']).next()
    });
    let name = origin.map_or_else(|| first_name(&repository.top, root), String::from);
    format!(
        "{name}{}@{}",
        String::from_iter(inside),
        repository.branch().as_deref().unwrap_or("detached")
    )
}

/// Returns git's `HEAD` file, which changes with the branch.
pub fn head_file(root: &Path) -> Option<PathBuf> {
    Some(Repository::around(root)?.head_file())
}

/// Returns the name that `folder` had when the project at `root` first used a workspace.
fn first_name(folder: &Path, root: &Path) -> String {
    let own = root.join(OWN_FOLDER);
    let file = own.join(NAME_FILE);
    let now = folder_name(folder);
    if own.is_symlink() || file.is_symlink() {
        return now;
    }
    let first = fs::read_to_string(&file)
        .ok()
        .filter(|name| !name.is_empty() && !name.contains(char::is_control));
    first.unwrap_or_else(|| {
        // Writing fails if the project has no `.percept` folder, so it goes by its current name.
        drop(fs::write(file, &now));
        now
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_repository_the_folder_in_it_and_the_branch() {
        let scratch = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            fs::create_dir_all(scratch.path().join(path).parent().unwrap()).unwrap();
            fs::write(scratch.path().join(path), text).unwrap();
        };
        let name_of = |path: &str| default(&scratch.path().join(path));
        write("clone/.git/HEAD", "ref: refs/heads/feature/burn\n");
        assert_eq!(name_of("clone"), "clone@feature/burn");
        write(
            "clone/.git/config",
            "[core]\n[remote \"origin\"]\n\turl = git@host:studio/cards.git\n",
        );
        assert_eq!(name_of("clone/client"), "cards/client@feature/burn");
        write("other/.git", "gitdir: ../clone/.git/worktrees/other\n");
        write("clone/.git/worktrees/other/commondir", "../..\n");
        write("clone/.git/worktrees/other/HEAD", "0123abcd\n");
        assert_eq!(name_of("other"), "cards@detached");
        write("plain/.percept/.gitignore", "*");
        assert_eq!(name_of("plain"), "plain");
        fs::rename(scratch.path().join("plain"), scratch.path().join("renamed")).unwrap();
        assert_eq!(name_of("renamed"), "plain");
    }
}
