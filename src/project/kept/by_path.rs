//! Migrates the folders of format 1 that name no owner. Such a folder is called `NAME-HASH` after
//! the path that its project had, so a project that has moved since has to be told by other signs.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use super::locate::Claim;
use super::owner::Owner;
use crate::history::Log;
use crate::project::{KEPT_FILE, Project};
use crate::store::Store;
use crate::store::kept::{self, MEMORIES, SUMMARY_FILES, SqliteKept};

const SAVES_LOOKED_AT: usize = 50;
/// So many paths in common are no coincidence.
const CONVINCING_PATHS: usize = 8;

/// What a folder's data says about its project.
struct Signs {
    /// The ids of the indexes that wrote its history.
    stores: Vec<i64>,
    /// The files that its summaries, history and memories are about.
    paths: Vec<String>,
    written: SystemTime,
}

#[derive(Deserialize)]
struct Document {
    _id: String,
    about: Option<String>,
}

pub fn claim(project: &Project, dirs: &[PathBuf]) -> Option<Claim> {
    let unowned =
        dirs.iter().filter(|dir| !Owner::is_recorded(dir) && dir.join(KEPT_FILE).exists());
    let ranked = unowned.filter_map(|dir| judge(project, dir));
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, claim)| claim)
}

/// A claim, with how sure it is. Only the folder that wrote the data takes it, so a wrong guess loses nothing.
fn judge(project: &Project, dir: &Path) -> Option<((u8, SystemTime), Claim)> {
    let (root, dir_name) = (&project.root, dir.file_name()?.to_string_lossy());
    let (name, _) = dir_name.rsplit_once('-')?;
    // Folders that cannot be read stay the path's, so that the damage is reported.
    let is_at_its_path = name_for(root) == dir_name;
    let Some(signs) = Signs::read(dir) else {
        return is_at_its_path.then(|| ((4, SystemTime::UNIX_EPOCH), Claim::Take(dir.to_owned())));
    };
    let existed_then = |place: &Path| {
        place.metadata().is_ok_and(|found| !found.created().is_ok_and(|time| time > signs.written))
    };
    let index =
        project.store_file().exists().then(|| project.embedded().ok()?.snapshot().ok()).flatten();
    let is_proven = index.is_some_and(|index| signs.stores.contains(&index.head().store));
    let present =
        signs.paths.iter().filter(|path| project.scanner.disk_path(path).exists()).count();
    let has_its_files = present * 2 > signs.paths.len();

    // A folder is mostly renamed in place, or moved up or down a step.
    let nearby = root.ancestors().skip(1).map(|above| above.join(name));
    let siblings = root
        .parent()?
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path().join(name));
    let old_path = nearby.chain(siblings).find(|place| name_for(place) == dir_name);
    let is_still_there = old_path.as_ref().is_some_and(|old| existed_then(old));
    let is_likely = old_path.is_some() || root.file_name()? == name || present >= CONVINCING_PATHS;
    let was_in_use = existed_then(&project.index_dir) && signs.paths.is_empty();
    let rank = match () {
        () if is_at_its_path && (is_still_there || is_proven) => {
            return Some(((4, signs.written), Claim::Take(dir.to_owned())));
        }
        () if is_proven => 3,
        () if is_still_there || !is_likely => return None,
        () if has_its_files => 2,
        () if was_in_use => 1,
        () => return None,
    };
    Some(((rank, signs.written), Claim::Copy(dir.to_owned())))
}

fn name_for(root: &Path) -> String {
    let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
    format!("{}-{}", root.file_name().unwrap_or_default().to_string_lossy(), &hash[..12])
}

impl Signs {
    fn read(dir: &Path) -> Option<Signs> {
        let file = dir.join(KEPT_FILE);
        let written = file.metadata().ok()?.modified().ok()?;
        let data = SqliteKept::open(&file).ok()??;
        let saves = Log(&data).latest(SAVES_LOOKED_AT).ok()?;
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
        Some(Signs { stores: saves.iter().map(|save| save.store).collect(), paths, written })
    }
}
