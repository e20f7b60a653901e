//! Finds and opens the folder that holds a project's kept data on this machine.
//!
//! The data follows the project through a move, and into a new checkout in the same place. A
//! second checkout beside the project, or another project at its path, starts with no data.

mod legacy;
mod owner;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use super::KEPT_FILE;
use crate::project::{Event, Listener, locate};
use crate::store::kept::{Kept, KeptError, Result, SqliteKept};
use crate::sync::scan::Scanner;
use crate::util::lock::Lock;
use owner::{FolderId, OWNER_FILE, Owner, existed_when_written};

/// A project at the owner's path is the owner if more than this share of the sampled files match.
const MIN_MATCH_IN_PLACE: f32 = 0.5;
/// The same share for a project at another path.
const MIN_MATCH_ELSEWHERE: f32 = 0.74;
const MAX_FORMER_FOLDERS: usize = 16;

/// A project's folder of kept data. The folder is searched for when it is first needed.
pub struct KeptDir {
    /// The folder, once it is known. With `--index-dir` it is the index folder from the start.
    pub(super) path: OnceLock<PathBuf>,
    /// The project's root.
    pub(super) root: PathBuf,
    /// The project's index folder.
    pub(super) index_dir: PathBuf,
    /// Finds the files by which the project is recognised.
    pub(super) scanner: Arc<Scanner>,
    /// Receives warnings and notices.
    pub(super) listener: Listener,
}

/// What a project may do with an existing folder of kept data.
enum Claim {
    /// Use the folder, which is the project's own.
    Take(PathBuf),
    /// Copy the folder, since another checkout may have a right to it as well.
    Copy(PathBuf),
    /// Leave the folder, and tell the user: nothing in it shows whether it is this project's.
    Undecided(PathBuf),
}

impl KeptDir {
    /// Returns the folder, if the project has one.
    pub fn existing(&self) -> Result<Option<&PathBuf>> {
        self.resolve(false)
    }

    /// Returns the folder, and creates one if the project has none yet.
    pub fn required(&self) -> Result<&PathBuf> {
        self.resolve(true)?.ok_or_else(|| {
            KeptError::Unavailable(
                "there is no home folder; set PERCEPT_DATA_DIR, or give --index-dir".into(),
            )
        })
    }

    /// Opens the kept data, or returns `None` if there is none.
    pub(super) fn open(&self) -> Result<Option<Arc<dyn Kept>>> {
        let Some(dir) = self.existing()? else { return Ok(None) };
        let file = dir.join(KEPT_FILE);
        let kept = SqliteKept::open(&file).map_err(|error| with_path(&file, error))?;
        Ok(kept.map(|kept| Arc::new(kept) as _))
    }

    /// Opens the kept data, and creates it if it is missing.
    pub(super) fn create(&self) -> Result<Arc<dyn Kept>> {
        let dir = self.required()?;
        let file = dir.join(KEPT_FILE);
        let kept = fs::create_dir_all(dir)
            .map_err(|cause| KeptError::Unavailable(cause.to_string()))
            .and_then(|()| SqliteKept::create(&file));
        Ok(Arc::new(kept.map_err(|error| with_path(&file, error))?))
    }

    /// Updates the hashes of the sampled files, so that a new checkout of the project is still
    /// recognised. With `resample`, the files are chosen again.
    pub fn update_owner(&self, resample: bool) {
        let Ok(Some(dir)) = self.existing() else { return };
        let Some(before) = Owner::read(dir) else { return };
        let mut owner = before.clone();
        owner.update_sample(&self.scanner, resample);
        if owner != before
            && let Err(cause) = owner.write(dir)
        {
            self.listener.warn(&format!("{}: {cause}", dir.display()));
        }
    }

    fn resolve(&self, may_create: bool) -> Result<Option<&PathBuf>> {
        if self.path.get().is_none()
            && let Some(projects) = locate::data_dir().map(|dir| dir.join("projects"))
            && let Some(dir) = self.find(&projects, may_create).map_err(|cause| {
                KeptError::Unavailable(format!("{}: {cause}", projects.display()))
            })?
        {
            self.path.get_or_init(|| dir);
        }
        Ok(self.path.get())
    }

    /// Finds the project's folder in `projects`, and records the project as its owner.
    fn find(&self, projects: &Path, may_create: bool) -> io::Result<Option<PathBuf>> {
        let root = &self.root;
        let folder = FolderId::of(root);
        let is_current = |owner: Owner| owner.is(folder, root) && owner.is_at(root);
        match self.claim(projects, folder) {
            Some(Claim::Take(dir)) if Owner::read(&dir).is_some_and(is_current) => {
                return Ok(Some(dir));
            }
            None if !may_create => return Ok(None),
            _ => fs::create_dir_all(projects)?,
        }
        let _lock = Lock::wait(&projects.join("lock"))?;
        let dir = match self.claim(projects, folder) {
            Some(Claim::Take(dir)) => dir,
            claim => {
                let dir = tempfile::Builder::new()
                    .prefix(&format!("{}-", locate::folder_name(root)))
                    .rand_bytes(8)
                    .tempdir_in(projects)?;
                let own = dir.path().join(KEPT_FILE);
                match claim {
                    Some(Claim::Copy(source)) => {
                        SqliteKept::copy_file(&source.join(KEPT_FILE), &own)
                            .map_err(io::Error::other)?;
                        self.listener.send(Event::Notice(&format!(
                            "this project's memories, summaries and history were copied from {}; \
                             delete that folder if no other checkout needs it",
                            source.display()
                        )));
                    }
                    Some(Claim::Undecided(source)) => self.listener.warn(&format!(
                        "{} has memories from an earlier version, and nothing shows whose they \
                         are; if they are this project's, copy it to {}",
                        source.join(KEPT_FILE).display(),
                        own.display()
                    )),
                    _ => {}
                }
                dir.keep()
            }
        };
        let former = Owner::read(&dir)
            .into_iter()
            .flat_map(|owner| [owner.folder].into_iter().chain(owner.former))
            .filter(|id| *id != folder)
            .take(MAX_FORMER_FOLDERS)
            .collect();
        let mut owner =
            Owner { root: root.to_string_lossy().into(), folder, former, sample: Vec::new() };
        owner.update_sample(&self.scanner, true);
        owner.write(&dir)?;
        Ok(Some(dir))
    }

    /// Looks for a folder that belongs to the project, and tries the surest evidence first.
    fn claim(&self, projects: &Path, folder: FolderId) -> Option<Claim> {
        let KeptDir { root, scanner, .. } = self;
        let mut dirs: Vec<_> = locate::entries(projects).collect();
        dirs.sort();
        let owned: Vec<_> = dirs.iter().filter_map(|dir| Some((dir, Owner::read(dir)?))).collect();
        let first = |fits: &dyn Fn(&Path, &Owner) -> bool| {
            owned.iter().find(|(dir, owner)| fits(dir, owner)).map(|(dir, _)| dir.to_path_buf())
        };
        let is_former_owner = |dir: &Path, owner: &Owner| {
            owner.former.contains(&folder) && folder.is_unique() && dir.join(KEPT_FILE).exists()
        };
        let is_new_checkout = |_: &Path, owner: &Owner| {
            owner.is_at(root) && owner.matching_share(scanner) > MIN_MATCH_IN_PLACE
        };
        let has_moved_here = |_: &Path, owner: &Owner| {
            owner.has_moved() && owner.matching_share(scanner) > MIN_MATCH_ELSEWHERE
        };
        // A folder may have been emptied and given to another game. Its index is then new too.
        let is_same_folder = |dir: &Path, owner: &Owner| {
            owner.is(folder, root)
                && (existed_when_written(&self.index_dir, &dir.join(OWNER_FILE))
                    || owner.resembles(scanner))
        };
        first(&is_same_folder)
            .map(Claim::Take)
            .or_else(|| first(&is_former_owner).map(Claim::Copy))
            .or_else(|| first(&is_new_checkout).map(Claim::Take))
            .or_else(|| match legacy::claim(self, &dirs) {
                unsure @ (None | Some(Claim::Undecided(_))) => {
                    first(&has_moved_here).map(Claim::Take).or(unsure)
                }
                sure => sure,
            })
    }
}

/// Adds the file's path to an error's message.
fn with_path(file: &Path, mut error: KeptError) -> KeptError {
    if let KeptError::Damaged(cause) | KeptError::Unavailable(cause) = &mut error {
        *cause = format!("{}: {cause}", file.display());
    }
    error
}
