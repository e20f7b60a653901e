//! Finds the folders that look like store assets or libraries, by the papers that come with them.
//!
//! A studio's own folder may have such papers too, and only its links can tell. So a pack is taken
//! for vendored until its folder is put on the list of the studio's own.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::record::path;
use crate::util::text::is_listed;

const OWN_FOLDERS_FILE: &str = "own-folders";

/// A folder that has a licence, or two other signs of having been published.
#[derive(Clone, Debug)]
pub struct Pack {
    pub folder: String,
    /// The names in the folder that are signs.
    pub signs: Vec<String>,
    /// The path of its licence.
    pub licence: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Licence,
    Readme,
    ChangeLog,
    Manifest,
    Manual,
    Examples,
}

/// Returns the packs among a project's files and folders, in order of path.
pub fn find<'a>(
    files: impl Iterator<Item = &'a str>,
    folders: impl Iterator<Item = &'a str>,
) -> Vec<Pack> {
    let mut signs: BTreeMap<&str, Vec<(Sign, &str)>> = BTreeMap::new();
    // A folder that holds a whole game is no pack, whatever papers it has.
    let mut games: FxHashSet<&str> = FxHashSet::default();
    let files = files.map(|file| (file, sign_of_file(path::file_name(file))));
    let folders = folders.map(|folder| (folder, sign_of_folder(path::file_name(folder))));
    for (place, sign) in files.chain(folders) {
        let name = path::file_name(place);
        if name == "ProjectSettings" || name == "project.godot" || name.ends_with(".uproject") {
            games.extend(path::ancestors(place));
        }
        if let Some(sign) = sign {
            signs.entry(path::folder(place)).or_default().push((sign, place));
        }
    }
    let is_top =
        |folder: &str| folder.is_empty() || folder.starts_with('@') && !folder.contains('/');
    signs.retain(|folder, _| !is_top(folder) && !games.contains(folder));
    let pack = |(folder, signs): (&str, Vec<(Sign, &str)>)| {
        let licences = signs.iter().filter(|(sign, _)| *sign == Sign::Licence);
        let licence = licences.map(|(_, file)| file.to_string()).min();
        let kinds = signs.iter().map(|(sign, _)| *sign).unique().collect_vec();
        // Any application may have a manual and examples.
        let has_paper = kinds.iter().any(|sign| !matches!(sign, Sign::Manual | Sign::Examples));
        let is_pack = licence.is_some() || has_paper && kinds.len() > 1;
        let names = signs.iter().map(|(_, place)| path::file_name(place).to_owned());
        is_pack.then(|| Pack { folder: folder.into(), signs: names.sorted().collect(), licence })
    };
    signs.into_iter().filter_map(pack).collect()
}

/// Whether a file or folder of this name may make its folder a pack.
pub fn is_sign(name: &str) -> bool {
    sign_of_file(name).or(sign_of_folder(name)).is_some()
}

fn sign_of_file(name: &str) -> Option<Sign> {
    if name == "package.json" || name.ends_with(".uplugin") {
        return Some(Sign::Manifest);
    }
    if name.contains('.') && !path::has_extension(name, "txt md pdf rtf html docx url") {
        return None;
    }
    let letters = name.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_lowercase();
    let starts = |words: &str| words.split(' ').any(|word| letters.starts_with(word));
    let has = |words: &str| words.split(' ').any(|word| letters.contains(word));
    [
        (Sign::Licence, starts("license licence copying eula")),
        (Sign::Readme, has("readme")),
        (Sign::ChangeLog, has("changelog releasenotes")),
        (Sign::Manual, has("documentation manual userguide")),
    ]
    .into_iter()
    .find_map(|(sign, applies)| applies.then_some(sign))
}

fn sign_of_folder(name: &str) -> Option<Sign> {
    let name = name.trim_matches(['_', '~']).to_ascii_lowercase();
    let manual = is_listed("documentation docs doc", &name).then_some(Sign::Manual);
    manual.or(is_listed("examples example samples demo demos", &name).then_some(Sign::Examples))
}

/// Reads the folders of the packs that were found to be the studio's own.
pub fn own_folders(index_dir: &Path) -> BTreeSet<String> {
    let saved = std::fs::read(index_dir.join(OWN_FOLDERS_FILE)).unwrap_or_default();
    serde_json::from_slice(&saved).unwrap_or_default()
}

/// Replaces the list that [`own_folders`] reads, in one step.
pub fn save_own_folders(index_dir: &Path, folders: &BTreeSet<String>) -> io::Result<()> {
    let unfinished = index_dir.join(format!("{OWN_FOLDERS_FILE}.new"));
    std::fs::write(&unfinished, serde_json::to_vec(folders)?)?;
    std::fs::rename(unfinished, index_dir.join(OWN_FOLDERS_FILE))
}
