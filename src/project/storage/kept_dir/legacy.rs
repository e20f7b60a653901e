//! Migrates the folders of format 1 that name no owner. Such a folder is called `NAME-HASH` after
//! the path that its project had, so a project that has moved since must be recognised by the data
//! itself.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use super::owner::OWNER_FILE;
use super::{Claim, KeptDir};
use crate::history::Log;
use crate::project::locate::{entries, hashed_name};
use crate::project::storage::{KEPT_FILE, RECORDS_FILE};
use crate::store::kept::{self, MEMORIES, SUMMARY_FILES, SqliteKept};
use crate::store::{SqliteStore, Store};

/// How many of the latest saves in the history are examined.
const MAX_SAVES: usize = 50;
/// A project that has this many of the data's paths is likely its owner, whatever its name.
const CONVINCING_PATHS: usize = 8;

/// What a folder's data says about its project.
struct Evidence {
    /// The ids of the indexes that wrote the data's history.
    stores: Vec<i64>,
    /// The files that the summaries, history and memories are about.
    paths: Vec<String>,
    /// When the data was last written.
    written: SystemTime,
}

#[derive(Deserialize)]
struct Document {
    _id: String,
    about: Option<String>,
}

/// Returns the best claim that the project has to any of the `dirs` that name no owner.
pub fn claim(project: &KeptDir, dirs: &[PathBuf]) -> Option<Claim> {
    dirs.iter()
        .filter(|dir| !dir.join(OWNER_FILE).exists() && dir.join(KEPT_FILE).exists())
        .filter_map(|dir| judge(project, dir))
        .max_by_key(|(rank, _)| *rank)
        .map(|(_, claim)| claim)
}

/// Returns the project's claim to `dir`, with a rank that is higher for surer claims. Only the
/// project at the original path takes the folder. Any other gets a copy, so a wrong guess loses
/// nothing.
fn judge(project: &KeptDir, dir: &Path) -> Option<((u8, SystemTime), Claim)> {
    let root = &project.root;
    let dir_name = dir.file_name()?.to_string_lossy();
    let (name, _) = dir_name.rsplit_once('-')?;
    let is_at_its_path = hashed_name(root, "") == dir_name;
    // An unreadable folder stays with the project at its path, so that the damage is reported.
    let Some(evidence) = Evidence::read(dir) else {
        return is_at_its_path.then(|| ((4, SystemTime::UNIX_EPOCH), Claim::Take(dir.to_owned())));
    };
    let existed_then = |place: &Path| {
        place
            .metadata()
            .is_ok_and(|found| !found.created().is_ok_and(|time| time > evidence.written))
    };
    let records = project.index_dir.join(RECORDS_FILE);
    let index =
        records.exists().then(|| SqliteStore::open(&records).ok()?.snapshot().ok()).flatten();
    let is_proven = index.is_some_and(|index| evidence.stores.contains(&index.head().store));
    let present =
        evidence.paths.iter().filter(|path| project.scanner.disk_path(path).exists()).count();
    let has_its_files = present * 2 > evidence.paths.len();

    // A project is usually renamed in place, or moved up or down by one folder.
    let nearby = root.ancestors().skip(1).map(|above| above.join(name));
    let siblings = entries(root.parent()?).map(|sibling| sibling.join(name));
    let old_path = nearby.chain(siblings).find(|place| hashed_name(place, "") == dir_name);
    let is_still_there = old_path.as_ref().is_some_and(|old| existed_then(old));
    let is_likely = old_path.is_some() || root.file_name()? == name || present >= CONVINCING_PATHS;
    let was_in_use = existed_then(&project.index_dir) && evidence.paths.is_empty();
    if is_at_its_path && (is_still_there || is_proven) {
        return Some(((4, evidence.written), Claim::Take(dir.to_owned())));
    }
    let rank = match () {
        () if is_proven => 3,
        () if is_still_there || !is_likely => return None,
        () if has_its_files => 2,
        () if was_in_use => 1,
        () => return None,
    };
    Some(((rank, evidence.written), Claim::Copy(dir.to_owned())))
}

impl Evidence {
    fn read(dir: &Path) -> Option<Evidence> {
        let file = dir.join(KEPT_FILE);
        let written = file.metadata().ok()?.modified().ok()?;
        let data = SqliteKept::open(&file).ok()??;
        let saves = Log(&data).latest(MAX_SAVES).ok()?;
        let [summarised, memories] = [SUMMARY_FILES, MEMORIES]
            .map(|collection| kept::list_as::<Document>(&data, collection, ""));
        let about = memories
            .ok()?
            .into_iter()
            .filter_map(|memory| Some(memory.about?.split('#').next()?.to_owned()));
        let mut paths: Vec<String> =
            saves.iter().map(|save| save.path.clone()).chain(about).collect();
        paths.extend(summarised.ok()?.into_iter().map(|file| file._id).filter(|path| path != "."));
        paths.sort();
        paths.dedup();
        Some(Evidence { stores: saves.iter().map(|save| save.store).collect(), paths, written })
    }
}
