//! A copy of the project with a run's pending changes in it, in which the user's commands run.
//!
//! The files are copied and not linked, since a command may write to them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::Project;
use crate::edit::Changeset;
use crate::util::error::{Error, Result};

const MAX_BYTES: u64 = 8 << 30;
const MAX_FILES: usize = 500_000;
const NOT_COPIED: [&str; 6] = [".git", ".svn", ".hg", ".jj", ".plastic", ".percept"];

/// The copy is made when a command first needs it, and is deleted with this.
#[derive(Default)]
pub struct Mirror {
    copy: Option<(TempDir, PathBuf)>,
    /// The files that have been replaced in the copy.
    staged: BTreeSet<String>,
}

impl Mirror {
    /// Brings the copy in line with `changes`, and returns its folder.
    pub fn with(&mut self, changes: &Changeset, project: &Project) -> Result<&Path> {
        let (_, root) = match &mut self.copy {
            Some(copy) => copy,
            none => none.insert(copy(project)?),
        };
        let staged: BTreeSet<String> =
            changes.paths().into_iter().filter(|path| !path.starts_with('@')).collect();
        for path in self.staged.union(&staged) {
            let bytes = project.bytes_at(&project.place_of(path)?, changes)?;
            put(root, path, bytes).map_err(failed)?;
        }
        self.staged = staged;
        Ok(root)
    }
}

fn copy(project: &Project) -> Result<(TempDir, PathBuf)> {
    let (original, dir) = (project.root(), project.temporary_dir()?);
    // Some tools take a project's name from its folder.
    let root = dir.path().join(original.file_name().unwrap_or("project".as_ref()));
    let index_dir = dir.path().parent().map(Path::to_owned);
    let is_copied = move |entry: &ignore::DirEntry| {
        Some(entry.path()) != index_dir.as_deref()
            && !NOT_COPIED.iter().any(|name| entry.file_name() == *name)
    };
    let walk =
        ignore::WalkBuilder::new(original).standard_filters(false).filter_entry(is_copied).build();
    let entries: Vec<_> = walk.flatten().take(MAX_FILES + 1).collect();
    let bytes: u64 =
        entries.iter().filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum();
    if entries.len() > MAX_FILES || bytes > MAX_BYTES {
        let message = format!(
            "the project is over {} GB or {MAX_FILES} files, too large to copy for a command",
            MAX_BYTES >> 30
        );
        return Err(Error::new("tool", message).hint("the user can set `in_place = true` for it"));
    }
    for entry in entries {
        let to = root.join(entry.path().strip_prefix(original).unwrap_or(entry.path()));
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs::create_dir(&to),
            Some(kind) if kind.is_file() => fs::copy(entry.path(), &to).map(drop),
            Some(kind) if kind.is_symlink() => copy_link(entry.path(), &to, original, &root),
            _ => Ok(()),
        }
        .map_err(failed)?;
    }
    Ok((dir, root))
}

/// A link into the project leads into the copy, and any other to where it led.
fn copy_link(link: &Path, to: &Path, original: &Path, root: &Path) -> io::Result<()> {
    let Ok(target) = dunce::canonicalize(link) else { return Ok(()) };
    let target = target.strip_prefix(original).map_or(target.clone(), |inner| root.join(inner));
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, to);
    #[cfg(windows)]
    return match link.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, to),
        false => std::os::windows::fs::symlink_file(target, to),
    };
}

/// Writes or deletes a file of the copy.
fn put(root: &Path, path: &str, bytes: Option<Vec<u8>>) -> io::Result<()> {
    let file = root.join(path);
    // An earlier command may have left a link on the way, which could lead out of the copy.
    if file.ancestors().take_while(|above| *above != root).any(Path::is_symlink) {
        return Err(io::Error::other(format!("{path} has become a link")));
    }
    let permissions = file.metadata().map(|found| found.permissions()).ok();
    // The file may be read-only, as Perforce leaves it.
    permissions.as_ref().map(|_| fs::remove_file(&file)).transpose()?;
    let Some(bytes) = bytes else { return Ok(()) };
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    fs::write(&file, bytes)?;
    permissions.map_or(Ok(()), |permissions| fs::set_permissions(&file, permissions))
}

fn failed(cause: io::Error) -> Error {
    Error::new("tool", format!("the project cannot be copied for the command: {cause}"))
}
