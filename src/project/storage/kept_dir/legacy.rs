//! Migrates the folders of format 1 that name no owner. Such a folder is called `NAME-HASH` after
//! the path that its project had, so a project that has moved since must be recognised by the data
//! itself.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use super::owner::{OWNER_FILE, existed_when_written};
use super::{Claim, KeptDir};
use crate::history::Log;
use crate::project::locate::{entries, hashed_name};
use crate::project::storage::{KEPT_FILE, RECORDS_FILE};
use crate::record::Segment;
use crate::store::kept::{self, MEMORIES, SUMMARY_FILES, SqliteKept};
use crate::store::{SqliteStore, Store};
use crate::sync::content_hash;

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
    /// The records that the history and the memories are about.
    records: Vec<Document>,
    has_memories: bool,
    /// When the data was last written.
    written: SystemTime,
}

#[derive(Default, Deserialize)]
struct Document {
    _id: String,
    /// The id of a record.
    about: Option<String>,
    /// For a memory about a whole file, the hash that the file had.
    basis: Option<String>,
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
    let existed_then = |place: &Path| existed_when_written(place, &dir.join(KEPT_FILE));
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
    let was_in_use = existed_then(&project.index_dir);
    // Two games may both have a `client/player.gd`, so the contents must not speak against it.
    let is_confirmed = || {
        let found = evidence.records.iter().filter_map(|record| record.is_in(project)).max();
        was_in_use || present >= CONVINCING_PATHS || found != Some(false)
    };
    let may_be_its_own = has_its_files || evidence.paths.is_empty();
    if is_at_its_path && (is_still_there && (may_be_its_own || was_in_use) || is_proven) {
        return Some(((4, evidence.written), Claim::Take(dir.to_owned())));
    }
    let rank = match () {
        () if is_proven => 3,
        () if is_still_there && !is_at_its_path || !(is_likely || was_in_use) => return None,
        () if has_its_files && is_confirmed() => 2,
        () if is_likely && was_in_use && evidence.paths.is_empty() => 1,
        () if evidence.has_memories && (may_be_its_own || is_still_there) => {
            return Some(((0, evidence.written), Claim::Undecided(dir.to_owned())));
        }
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
        let mut records = memories.ok()?;
        let has_memories = !records.is_empty();
        records.extend(
            saves
                .iter()
                .flat_map(|save| &save.edits)
                .map(|edit| Document { about: Some(edit.id.to_string()), ..Document::default() }),
        );
        records.retain(|record| record.about.is_some());
        let about = records.iter().filter_map(|record| record.about.as_ref()?.split('#').next());
        let mut paths: Vec<String> = about.map(String::from).collect();
        paths.extend(summarised.ok()?.into_iter().map(|file| file._id).filter(|path| path != "."));
        paths.sort();
        paths.dedup();
        let stores = saves.iter().map(|save| save.store).collect();
        Some(Evidence { stores, paths, records, has_memories, written })
    }
}

impl Document {
    /// Returns whether the project has the very file, or a file at that path with the record's
    /// name. Returns `None` where that cannot be told, as for a short key or a workbook.
    fn is_in(&self, project: &KeptDir) -> Option<bool> {
        let id = self.about.as_ref()?;
        let (path, names) = id.split_once('#').unwrap_or((id, ""));
        let bytes = std::fs::read(project.scanner.disk_path(path)).ok()?;
        if names.is_empty() {
            let hash = content_hash(bytes.len() as u64, &bytes);
            return Some(*self.basis.as_ref()? == format!("{hash:x}"));
        }
        let name = Segment::parse_all(names).pop().filter(|last| last.name.len() > 3)?.name;
        Some(str::from_utf8(&bytes).ok()?.contains(&name))
    }
}
