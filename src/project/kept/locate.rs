//! Finds a project's folder among those that hold kept data.
//!
//! The data follows the project through a move and into a new checkout in its place. A second
//! checkout beside it, or another project at its path, starts with none.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::by_path;
use super::owner::{FolderId, Owner};
use crate::project::{Event, KEPT_FILE, Project};
use crate::store::kept::SqliteKept;
use crate::util::lock::Lock;

/// The share of the sampled files that has to be the same, at the same path and at another.
const LIKENESS_IN_PLACE: f32 = 0.5;
const LIKENESS_ELSEWHERE: f32 = 0.74;
const MAX_FORMER_FOLDERS: usize = 16;

/// What a project may do with a folder of kept data.
pub enum Claim {
    /// It is the project's own.
    Take(PathBuf),
    /// Another folder may have a right to it as well.
    Copy(PathBuf),
}

impl Project {
    /// The project's folder in `projects`. One is made only if `creates`.
    pub(super) fn find_kept_dir(
        &self,
        projects: &Path,
        creates: bool,
    ) -> io::Result<Option<PathBuf>> {
        let folder = FolderId::of(&self.root);
        let is_current = |dir: &PathBuf| {
            Owner::read(dir)
                .is_some_and(|owner| owner.is(folder, &self.root) && owner.lies_at(&self.root))
        };
        match self.claim(projects, folder) {
            Some(Claim::Take(dir)) if is_current(&dir) => return Ok(Some(dir)),
            None if !creates => return Ok(None),
            _ => fs::create_dir_all(projects)?,
        }
        let _lock = Lock::wait(&projects.join("lock"))?;
        let dir = match self.claim(projects, folder) {
            Some(Claim::Take(dir)) => dir,
            claim => {
                let name = self.root.file_name().unwrap_or_default().to_string_lossy();
                let dir = tempfile::Builder::new()
                    .prefix(&format!("{name}-"))
                    .rand_bytes(8)
                    .tempdir_in(projects)?;
                if let Some(Claim::Copy(source)) = claim {
                    SqliteKept::copy_file(&source.join(KEPT_FILE), &dir.path().join(KEPT_FILE))
                        .map_err(io::Error::other)?;
                    let notice = format!(
                        "this project's memories, summaries and history were copied from {}",
                        source.display()
                    );
                    (self.listener.0)(Event::Notice(&notice));
                }
                dir.keep()
            }
        };
        let earlier = Owner::read(&dir);
        let mut former = earlier
            .iter()
            .flat_map(|owner| [owner.folder].into_iter().chain(owner.former.clone()))
            .collect::<Vec<_>>();
        former.retain(|id| *id != folder);
        former.truncate(MAX_FORMER_FOLDERS);
        let mut owner =
            Owner { root: self.root.to_string_lossy().into(), folder, former, sample: Vec::new() };
        owner.update_sample(&self.scanner, true);
        owner.write(&dir)?;
        Ok(Some(dir))
    }

    fn claim(&self, projects: &Path, folder: FolderId) -> Option<Claim> {
        let mut dirs: Vec<PathBuf> =
            projects.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        dirs.sort();
        let owned: Vec<(&PathBuf, Owner)> =
            dirs.iter().filter_map(|dir| Some((dir, Owner::read(dir)?))).collect();
        let first = |fits: &dyn Fn(&Path, &Owner) -> bool| {
            owned.iter().find(|(dir, owner)| fits(dir, owner)).map(|(dir, _)| (*dir).clone())
        };
        let is_same_project = |_: &Path, owner: &Owner| match owner.lies_at(&self.root) {
            true => owner.likeness(&self.scanner) > LIKENESS_IN_PLACE,
            false => owner.has_left() && owner.likeness(&self.scanner) > LIKENESS_ELSEWHERE,
        };
        first(&|_, owner| owner.is(folder, &self.root))
            .map(Claim::Take)
            .or_else(|| {
                first(&|dir, owner| {
                    owner.former.contains(&folder)
                        && folder.is_unique()
                        && dir.join(KEPT_FILE).exists()
                })
                .map(Claim::Copy)
            })
            .or_else(|| {
                first(&|dir, owner| owner.lies_at(&self.root) && is_same_project(dir, owner))
                    .map(Claim::Take)
            })
            .or_else(|| by_path::claim(self, &dirs))
            .or_else(|| first(&is_same_project).map(Claim::Take))
    }

    /// Keeps up with the project's files, so that a new checkout of them is still recognised.
    pub(in crate::project) fn update_kept_owner(&self, chooses_anew: bool) {
        let Some((dir, known)) = self
            .existing_kept_dir()
            .ok()
            .flatten()
            .and_then(|dir| Owner::read(&dir).map(|owner| (dir, owner)))
        else {
            return;
        };
        let mut owner = known.clone();
        owner.update_sample(&self.scanner, chooses_anew);
        if let Some(Err(cause)) = (owner != known).then(|| owner.write(&dir)) {
            self.listener.warn(&format!("{}: {cause}", dir.display()));
        }
    }
}
