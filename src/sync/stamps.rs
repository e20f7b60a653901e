//! Remembers each file's stamp (its size and timestamps) with its version, so that unchanged files
//! need not be opened.
//!
//! Stamps describe one machine's disk, so they are saved beside the store and not in it. Losing
//! them costs only time.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::record::FileVersion;
use crate::sync::scan::{Found, FoundKind, Marks, Stamp};
use crate::util::files::write_atomically;

const FILE_NAME: &str = "stamps";

/// The stamp, marks and version that each file had when it was last read.
#[derive(Serialize, Deserialize)]
pub struct Stamps {
    /// The fingerprint of the extractors that the versions were computed with.
    fingerprint: Vec<u8>,
    files: FxHashMap<String, Known>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    state: (Stamp, Marks, FileVersion),
    /// Whether this scan found the file in that state.
    #[serde(skip)]
    is_confirmed: bool,
}

impl Stamps {
    /// Loads the saved stamps. The result is empty if they are missing, damaged or from other
    /// extractors.
    pub fn load(index_dir: &Path, fingerprint: &[u8]) -> Stamps {
        let stamps = std::fs::read(index_dir.join(FILE_NAME))
            .ok()
            .and_then(|bytes| postcard::from_bytes::<Stamps>(&bytes).ok());
        stamps.filter(|stamps| stamps.fingerprint == fingerprint).unwrap_or_else(|| Stamps {
            fingerprint: fingerprint.to_vec(),
            files: FxHashMap::default(),
        })
    }

    /// Replaces the saved stamps with the confirmed ones, in one step.
    pub fn save(mut self, index_dir: &Path) -> io::Result<()> {
        self.files.retain(|_, known| known.is_confirmed);
        write_atomically(
            &index_dir.join(FILE_NAME),
            &postcard::to_stdvec(&self).map_err(io::Error::other)?,
        )
    }

    /// Whether the file's stamp proves that the file still has `version`.
    pub fn confirm(&mut self, file: &Found, version: FileVersion) -> bool {
        let FoundKind::File(stamp) = file.what else { return false };
        self.files.get_mut(&file.path).is_some_and(|known| {
            known.is_confirmed = known.state == (stamp, file.marks, version);
            known.is_confirmed
        })
    }

    /// Remembers that the file has `version`. A file that was saved just before the scan is not
    /// remembered, because a second save could get the same timestamp.
    pub fn insert(&mut self, file: &Found, version: FileVersion, scan_started: SystemTime) {
        let FoundKind::File(stamp) = file.what else { return };
        // FAT and some network drives count in steps of two seconds.
        let tick = if stamp.modified_ns % 1_000_000_000 == 0 {
            Duration::from_secs(2)
        } else {
            Duration::from_millis(50)
        };
        let started_ns =
            scan_started.duration_since(UNIX_EPOCH).map_or(0, |time| time.as_nanos() as i64);
        let is_recent = |time_ns: i64| u128::from(time_ns.abs_diff(started_ns)) < tick.as_nanos();
        if !is_recent(stamp.modified_ns) && !is_recent(stamp.changed_ns) {
            let known = Known { state: (stamp, file.marks, version), is_confirmed: true };
            self.files.insert(file.path.clone(), known);
        }
    }
}
