//! Finds the folders that look like store assets or libraries, by the papers that come with them.
//!
//! A studio's own folder may have such papers too, and only its links can tell. So a pack's files are
//! read by a guess, until a verdict on it is saved.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Marks;
use crate::record::path;
use crate::util::files::write_atomically;
use crate::util::text::is_listed;

const VERDICTS_FILE: &str = "packs";
/// A folder with more than this many times the rest of the project is the game itself.
pub const MAX_TIMES_THE_GAME: usize = 20;

/// Whether each pack that was judged is the studio's own, by folder.
pub type Verdicts = BTreeMap<String, bool>;

/// A folder that has a licence, or two other signs of having been published.
#[derive(Clone, Debug)]
pub struct Pack {
    pub folder: String,
    /// The names in the folder that are signs.
    pub signs: Vec<String>,
    /// The path of its licence.
    pub licence: Option<String>,
    /// Whether its files are read as the studio's own.
    pub is_own: bool,
    /// Whether that is a verdict, and no guess.
    pub is_judged: bool,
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
    files: impl Iterator<Item = &'a str> + Clone,
    folders: impl Iterator<Item = &'a str>,
    verdicts: &Verdicts,
) -> Vec<Pack> {
    let mut signs: BTreeMap<&str, Vec<(Sign, &str)>> = BTreeMap::new();
    // A folder that holds a whole game is no pack, whatever papers it has.
    let mut games: FxHashSet<&str> = FxHashSet::default();
    let signed = files.clone().map(|file| (file, sign_of_file(path::file_name(file))));
    let folders = folders.map(|folder| (folder, sign_of_folder(path::file_name(folder))));
    for (place, sign) in signed.chain(folders) {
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
        let (is_own, is_judged) =
            (verdicts.get(folder) == Some(&true), verdicts.contains_key(folder));
        is_pack.then(|| Pack {
            folder: folder.into(),
            signs: names.sorted().collect(),
            licence,
            is_own,
            is_judged,
        })
    };
    let mut packs: Vec<Pack> = signs.into_iter().filter_map(pack).collect();
    if games.is_empty() && packs.iter().any(|pack| !pack.is_judged) {
        guess_own(&mut packs, files);
    }
    packs
}

/// Takes the outermost packs for the studio's own where next to nothing lies beside them. A wrong
/// guess means reading all their files twice.
fn guess_own<'a>(packs: &mut [Pack], files: impl Iterator<Item = &'a str>) {
    let folders: FxHashSet<String> = packs.iter().map(|pack| pack.folder.clone()).collect();
    let counts =
        files.counts_by(|file| path::ancestors(file).filter(|own| folders.contains(*own)).last());
    let beside = counts.get(&None).copied().unwrap_or(0);
    for pack in packs.iter_mut().filter(|pack| !pack.is_judged) {
        let inside = counts.get(&Some(&pack.folder));
        pack.is_own = inside.is_some_and(|inside| *inside > beside * MAX_TIMES_THE_GAME);
    }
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

/// Reads the saved verdicts.
pub fn verdicts(index_dir: &Path) -> Verdicts {
    let saved = std::fs::read(index_dir.join(VERDICTS_FILE)).unwrap_or_default();
    serde_json::from_slice(&saved).unwrap_or_default()
}

/// Replaces the saved verdicts in one step.
pub fn save_verdicts(index_dir: &Path, verdicts: &Verdicts) -> io::Result<()> {
    write_atomically(&index_dir.join(VERDICTS_FILE), &serde_json::to_vec(verdicts)?)
}

/// Marks the files of the packs that are not the studio's own.
pub fn mark_vendored<'f>(found: impl Iterator<Item = (&'f str, &'f mut Marks)>, packs: &[Pack]) {
    let vendored = packs.iter().filter(|pack| !pack.is_own);
    let folders: FxHashSet<&str> = vendored.map(|pack| pack.folder.as_str()).collect();
    for (path, marks) in found.filter(|(_, marks)| marks.vendored.is_none() && !folders.is_empty())
    {
        marks.vendored =
            path::ancestors(path).any(|folder| folders.contains(folder)).then_some(true);
    }
}
