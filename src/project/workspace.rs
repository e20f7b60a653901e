//! What a checkout's workspace is called by default: `NAME@BRANCH` under git, and else the folder's name.

use std::fs;
use std::path::{Path, PathBuf};

use super::locate::OWN_FOLDER;
use crate::sync::scan::Repository;

/// Remembers the folder's name, so that the workspace and its memories stay the project's after a rename.
const NAME_FILE: &str = "project-name";

/// `NAME` is the same on every machine: the repository's name at `origin`, and the project's folder in it.
pub fn name(root: &Path) -> String {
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

/// The file that changes with the branch.
pub fn head_file(root: &Path) -> Option<PathBuf> {
    Some(Repository::around(root)?.head_file())
}

/// The name that a folder had when its project first used a workspace.
fn first_name(folder: &Path, root: &Path) -> String {
    let (own, now) =
        (root.join(OWN_FOLDER), folder.file_name().unwrap_or_default().to_string_lossy());
    if own.is_symlink() || own.join(NAME_FILE).is_symlink() {
        return now.into();
    }
    let first = fs::read_to_string(own.join(NAME_FILE))
        .ok()
        .filter(|name| !name.is_empty() && !name.contains(char::is_control));
    first.unwrap_or_else(|| {
        // A project that has no index folder of its own goes by its present name.
        drop(fs::write(own.join(NAME_FILE), now.as_bytes()));
        now.into()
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
        let name_of = |path: &str| name(&scratch.path().join(path));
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
