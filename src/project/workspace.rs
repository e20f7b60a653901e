//! What a checkout's workspace is called by default: `NAME@BRANCH` under git, and else the folder's name.

use std::fs;
use std::path::{Path, PathBuf};

/// `NAME` is the same on every machine: the repository's name at `origin`, and the project's folder in it.
pub fn name(root: &Path) -> String {
    let folder_name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let Some((top, git_dir)) = repository(root) else { return folder_name(root) };
    let read = |file: PathBuf| fs::read_to_string(file).unwrap_or_default();
    let config = read(git_dir.join(read(git_dir.join("commondir")).trim()).join("config"));
    let inside = root.strip_prefix(top).into_iter().flatten().map(|part| format!("/{}", part.to_string_lossy()));
    let head = read(git_dir.join("HEAD"));
    let branch = head.trim().strip_prefix("ref: refs/heads/").unwrap_or("detached");
    format!("{}{}@{branch}", origin(&config).map_or_else(|| folder_name(top), String::from), String::from_iter(inside))
}

/// The file that changes with the branch.
pub fn head_file(root: &Path) -> Option<PathBuf> {
    Some(repository(root)?.1.join("HEAD"))
}

/// The top of the work tree, and git's folder for it.
fn repository(root: &Path) -> Option<(&Path, PathBuf)> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    // In a further work tree or a submodule it is a file that says where.
    let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
    Some((top, top.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim))))
}

fn origin(config: &str) -> Option<&str> {
    let section =
        config.split_once("[remote \"origin\"]")?.1.lines().map(str::trim).take_while(|line| !line.starts_with('['));
    let url = section.filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "url")?.1;
    url.trim().trim_matches(['"', '/']).trim_end_matches(".git").rsplit(['/', ':', '\\']).next()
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
        write("clone/.git/config", "[core]\n[remote \"origin\"]\n\turl = git@host:studio/cards.git\n");
        assert_eq!(name_of("clone/client"), "cards/client@feature/burn");
        write("other/.git", "gitdir: ../clone/.git/worktrees/other\n");
        write("clone/.git/worktrees/other/commondir", "../..\n");
        write("clone/.git/worktrees/other/HEAD", "0123abcd\n");
        assert_eq!(name_of("other"), "cards@detached");
    }
}
