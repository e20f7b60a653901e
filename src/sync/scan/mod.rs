//! Finds a project's files, and says why one is left out.
//!
//! Nothing here looks inside a file, other than the ignore files.

mod engine;
mod git;
pub mod packs;
mod rules;
mod scope;
mod walk;

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::config::ScanConfig;
use crate::record::Origin;
use rules::ProjectRules;

pub use git::{Repository, submodules_of};
pub use rules::outer_ignore_files;
pub use scope::Scope;
pub use walk::OnFolder;

/// The folders of one project, with the rules that admit their files.
pub struct Scanner {
    root: PathBuf,
    mounts: Vec<Mount>,
    rules: ProjectRules,
    /// Percept's own folder, which may lie inside the project under any name.
    index_dir: PathBuf,
}

/// A further folder, whose paths begin `@NAME/`.
#[derive(Clone, Debug)]
pub struct Mount {
    pub name: String,
    pub dir: PathBuf,
}

/// An admitted file.
#[derive(Debug)]
pub struct Found {
    pub path: String,
    pub disk_path: PathBuf,
    pub what: FoundKind,
    pub marks: Marks,
}

/// What was found at a path.
#[derive(Debug, Hash)]
pub enum FoundKind {
    File(Stamp),
    Symlink,
    /// A file or folder that is there but cannot be looked at, with the system's reason.
    Inaccessible(String),
}

/// What a file's place says about who wrote it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marks {
    /// `None` leaves it to the papers in the folders around the file.
    pub vendored: Option<bool>,
    /// `None` leaves it to the file's own header.
    pub generated: Option<bool>,
}

/// What changes when a file is written, as far as the file system tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified_ns: i64,
    /// Unlike the time of modification, this cannot be set back by a tool that restores files.
    pub changed_ns: i64,
}

impl Scanner {
    /// Fails with a message when a pattern of `config` is not valid.
    pub fn new(
        root: &Path,
        mounts: Vec<Mount>,
        config: &ScanConfig,
        index_dir: &Path,
    ) -> Result<Scanner, String> {
        Ok(Scanner {
            root: root.to_owned(),
            mounts,
            rules: ProjectRules::new(config)?,
            index_dir: index_dir.to_owned(),
        })
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The name of the mount that a stored path lies in, if this run was not given that mount.
    pub fn absent_mount<'a>(&self, path: &'a str) -> Option<&'a str> {
        let top = path.split('/').next()?;
        let name = top.strip_prefix('@').filter(|_| path.contains('/') || !top.contains('.'))?;
        (self.mounts.iter().all(|mount| mount.name != name) && !self.root.join(top).exists())
            .then_some(name)
    }

    /// Each folder to walk, with the project path of its top.
    pub fn tops(&self) -> impl Iterator<Item = (&Path, String)> {
        let mounts =
            self.mounts.iter().map(|mount| (mount.dir.as_path(), format!("@{}", mount.name)));
        std::iter::once((self.root.as_path(), String::new())).chain(mounts)
    }

    /// Where a project path lies on disk.
    pub fn disk_path(&self, path: &str) -> PathBuf {
        let inside =
            |(dir, top): (&Path, String)| Some(dir.join(Path::new(path).strip_prefix(top).ok()?));
        self.tops().filter_map(inside).last().unwrap_or_else(|| path.into())
    }

    /// The project path of a place on disk, if it lies in the project or a mount.
    pub fn project_path(&self, disk_path: &Path) -> Option<String> {
        let inside =
            self.tops().filter_map(|(dir, top)| Some((disk_path.strip_prefix(dir).ok()?, top)));
        let (rest, top) = inside.min_by_key(|(rest, _)| rest.as_os_str().len())?;
        crate::record::path::join(&top, &rest.to_string_lossy())
    }
}

impl Marks {
    /// Who wrote a file with these marks.
    pub fn origin(self, header_says_generated: bool) -> Origin {
        if self.vendored == Some(true) {
            Origin::Vendored
        } else if self.generated.unwrap_or(header_says_generated) {
            Origin::Generated
        } else {
            Origin::Own
        }
    }
}

impl Stamp {
    /// The stamp of a file.
    pub fn of(metadata: &Metadata) -> Stamp {
        let since_epoch =
            metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let modified_ns = since_epoch.map_or(0, |time| time.as_nanos() as i64);
        #[cfg(unix)]
        let changed_ns = {
            use std::os::unix::fs::MetadataExt;
            metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed_ns = modified_ns;
        Stamp { size: metadata.len(), modified_ns, changed_ns }
    }
}
