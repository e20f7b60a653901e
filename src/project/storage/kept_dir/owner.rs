//! Recognises the project that a folder of kept data belongs to, wherever that project is now.
//!
//! Nothing is written into the project for this, so it survives `git clean` and works for read-only
//! checkouts.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::record::path;
use crate::sync::scan::{FoundKind, Scanner, Scope};

/// The file in a folder of kept data that names its owner.
pub const OWNER_FILE: &str = "project.json";
const SAMPLED_FILES: usize = 16;
const SAMPLED_BYTES: u64 = 16 << 10;

/// What is known of the project that owns some kept data.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    /// Where the project was last seen.
    pub root: String,
    /// The identity of the project's folder.
    pub folder: FolderId,
    /// Folders that owned the data before a new checkout took their place.
    pub former: Vec<FolderId>,
    /// Some of the project's files with a hash of each, by which a new checkout is recognised.
    pub sample: Vec<(String, String)>,
}

/// The identity of a folder, which the file system keeps through any rename or move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderId {
    inode: Option<u64>,
    created_ns: Option<u64>,
}

impl Owner {
    /// Reads the owner of a folder of kept data. Returns `None` if that is missing or unreadable.
    pub fn read(kept_dir: &Path) -> Option<Owner> {
        serde_json::from_slice(&fs::read(kept_dir.join(OWNER_FILE)).ok()?).ok()
    }

    /// Records this as the owner of a folder of kept data, in one atomic step.
    pub fn write(&self, kept_dir: &Path) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(kept_dir)?;
        serde_json::to_writer_pretty(&mut file, self)?;
        Ok(file.persist(kept_dir.join(OWNER_FILE)).map(drop)?)
    }

    /// Returns whether the folder at `root` is the owner's own folder. Inodes are reused, so an
    /// inode with no creation time counts only at the same path.
    pub fn is(&self, folder: FolderId, root: &Path) -> bool {
        self.folder == folder && (folder.is_unique() || self.is_at(root))
    }

    /// Returns whether the owner was last seen at `root`.
    pub fn is_at(&self, root: &Path) -> bool {
        self.root == root.to_string_lossy()
    }

    /// Returns whether the owner's folder, or most of its files, are no longer where they were.
    pub fn has_moved(&self) -> bool {
        let root = Path::new(&self.root);
        FolderId::of(root) != self.folder || !self.has_most_paths_in(root)
    }

    fn has_most_paths_in(&self, root: &Path) -> bool {
        let present = self.sample.iter().filter(|(path, _)| root.join(path).exists());
        present.count() * 2 >= self.sample.len()
    }

    /// Returns whether the scanner's project has most of the sampled paths, or any of the sampled
    /// files in any of its folders.
    pub fn resembles(&self, scanner: &Scanner) -> bool {
        let is_sampled = |file: &str| {
            self.sample.iter().any(|(path, hash)| {
                path::file_name(path) == path::file_name(file)
                    && hash_of(file, scanner).as_ref() == Some(hash)
            })
        };
        let files = || scanner.walk(&Scope::whole(), &|_| {}).unwrap_or_default();
        self.has_most_paths_in(scanner.root()) || files().iter().any(|file| is_sampled(&file.path))
    }

    /// Returns the share of the sampled files that the scanner's project has with the same
    /// contents.
    pub fn matching_share(&self, scanner: &Scanner) -> f32 {
        let same =
            self.sample.iter().filter(|(path, hash)| hash_of(path, scanner).as_ref() == Some(hash));
        same.count() as f32 / self.sample.len().max(1) as f32
    }

    /// Updates the hashes of the sampled files. The files are chosen again with `resample`, or if
    /// some are missing.
    pub fn update_sample(&mut self, scanner: &Scanner, resample: bool) {
        let hashed = |path: String| hash_of(&path, scanner).map(|hash| (path, hash));
        self.sample = self.sample.drain(..).filter_map(|(path, _)| hashed(path)).collect();
        if resample || self.sample.len() < SAMPLED_FILES {
            let mut files = scanner.walk(&Scope::whole(), &|_| {}).unwrap_or_default();
            // Unrelated games share store assets and engine defaults, so those are not sampled.
            files.retain(|file| {
                matches!(file.what, FoundKind::File(stamp) if stamp.size > 0)
                    && file.marks.vendored != Some(true)
                    && !file.path.starts_with('@')
                    && !file.path.contains("ProjectSettings/")
            });
            files.sort_by_cached_key(|file| *blake3::hash(file.path.as_bytes()).as_bytes());
            self.sample = files
                .into_iter()
                .filter_map(|file| hashed(file.path))
                .take(SAMPLED_FILES)
                .collect();
        }
    }
}

impl FolderId {
    /// Returns whether no other folder can ever get this identity.
    pub fn is_unique(self) -> bool {
        self.created_ns.is_some()
    }

    /// Reads the identity of the folder at `dir`.
    pub fn of(dir: &Path) -> FolderId {
        let metadata = dir.metadata().ok();
        #[cfg(unix)]
        let inode = metadata.as_ref().map(std::os::unix::fs::MetadataExt::ino);
        #[cfg(not(unix))]
        let inode = None;
        let created_ns = metadata
            .and_then(|metadata| metadata.created().ok()?.duration_since(UNIX_EPOCH).ok())
            .map(|time| time.as_nanos() as u64)
            .filter(|time| *time > 0);
        FolderId { inode, created_ns }
    }
}

/// Returns whether `place` was there already when `file` was last written, as far as is known.
pub fn existed_when_written(place: &Path, file: &Path) -> bool {
    let written = file.metadata().and_then(|file| file.modified()).ok();
    place.metadata().is_ok_and(|place| place.created().ok() <= written)
}

fn hash_of(path: &str, scanner: &Scanner) -> Option<String> {
    let file = Some(scanner.disk_path(path)).filter(|file| file.is_file())?;
    let mut head = Vec::new();
    File::open(file).ok()?.take(SAMPLED_BYTES).read_to_end(&mut head).ok()?;
    Some(blake3::hash(&head).to_hex()[..16].to_owned())
}
