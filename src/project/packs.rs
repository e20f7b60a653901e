//! Tells the store assets and libraries that lie among a game's folders from the studio's own.
//!
//! The scan guesses about every folder with the papers of a published pack. The links then show
//! which of them belong to the game, and those that it took wrongly are read again.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::Project;
use crate::link::{Linker, Node};
use crate::record::{FileEntry, Format, Kind, Origin, path};
use crate::store::{self, Store};
use crate::sync::scan::Scope;
use crate::sync::scan::packs::{self, MAX_TIMES_THE_GAME, Pack, Verdicts};
use crate::util::error::{Error, Result};
use crate::util::words;

/// Only a pack's largest files are looked at. A folder of the game would refer to the game there.
const SAMPLED_FILES: usize = 24;
/// One of this many files may seem to refer to the game, since names coincide.
const FILES_PER_STRAY_LINK: usize = 10;

/// A folder that was taken for a store asset or a library.
#[derive(Clone, Debug, Serialize)]
pub(super) struct VendoredFolder {
    path: String,
    /// The licence, readme and similar files in it.
    evidence: Vec<String>,
}

impl Project {
    /// Saves which of the packs are the studio's own. Returns those that have changed sides.
    pub(super) fn judge_packs(&self, store: &dyn Store, packs: &[Pack]) -> Result<Scope> {
        let mut changed = Scope::default();
        let (judged, open): (Vec<&Pack>, Vec<&Pack>) =
            packs.iter().partition(|pack| pack.is_judged);
        if open.is_empty() {
            return Ok(changed);
        }
        let snapshot = store.snapshot()?;
        let (snapshot, languages) = (snapshot.as_ref(), &self.extractors.languages);
        let files = snapshot.files()?;
        let project = words::fold(&self.root().file_name().unwrap_or_default().to_string_lossy());
        let is_namesake = |pack: &Pack| {
            let name = words::fold(path::file_name(&pack.folder));
            name.len() > 3 && project.ends_with(&name)
        };
        let judge_some = |some: &[&Pack]| {
            let linker = Linker::new(snapshot, languages);
            let judge = Judge { linker: &linker, files: &files, packs };
            let are_own = some.iter().map(|pack| is_namesake(pack) || !judge.is_vendored(pack));
            let are_own: Vec<bool> = are_own.collect();
            linker.graph.finish().map(|()| are_own)
        };
        let shares = open.par_chunks(open.len().div_ceil(rayon::current_num_threads()));
        let are_own: Vec<_> = shares.map(judge_some).collect::<store::Result<_>>()?;
        let mut verdicts: Verdicts =
            judged.iter().map(|pack| (pack.folder.clone(), pack.is_own)).collect();
        for (pack, is_own) in open.iter().zip(are_own.concat()) {
            verdicts.insert(pack.folder.clone(), is_own);
            if is_own != pack.is_own {
                changed.add(&pack.folder);
            }
        }
        let dir = &self.storage.index_dir;
        packs::save_verdicts(dir, &verdicts).map_err(|cause| Error::io(dir, &cause))?;
        Ok(changed)
    }
}

/// Lists the outermost packs whose files are vendored.
pub(super) fn vendored_folders(entries: &[FileEntry]) -> Vec<VendoredFolder> {
    let (folders, files): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_folder());
    let paths = files.iter().map(|file| file.path.as_str());
    let mut found: Vec<VendoredFolder> = Vec::new();
    for pack in
        packs::find(paths, folders.iter().map(|folder| folder.path.as_str()), &Verdicts::new())
    {
        let mut inside = files.iter().filter(|file| path::is_inside(&file.path, &pack.folder));
        let is_nested = found.iter().any(|outer| path::is_inside(&pack.folder, &outer.path));
        if !is_nested && inside.all(|file| file.origin == Origin::Vendored) {
            found.push(VendoredFolder { path: pack.folder, evidence: pack.signs });
        }
    }
    found
}

struct Judge<'a> {
    linker: &'a Linker<'a>,
    files: &'a [FileEntry],
    packs: &'a [Pack],
}

impl Judge<'_> {
    fn is_vendored(&self, pack: &Pack) -> bool {
        let is_inside = |file: &FileEntry| path::is_inside(&file.path, &pack.folder);
        let linked = self.files.iter().filter(|file| is_inside(file) && can_refer(file));
        let sample: Vec<Node> = linked
            .sorted_by_key(|file| (file.format.language().is_none(), Reverse(file.record_count())))
            .take(SAMPLED_FILES)
            .filter_map(|file| self.linker.graph.node((file.version, 0)))
            .collect();
        let is_of_the_game =
            |file: &FileEntry| !is_inside(file) && can_refer(file) && self.may_be_own(file);
        let refers_to_the_game = |file: &&Node| {
            self.linker.uses(file).certain.iter().any(|usage| is_of_the_game(usage.node.file()))
        };
        let is_used_by_the_game = || {
            let mut users = sample.iter().flat_map(|file| self.linker.users_of_outermost(file));
            users.any(|usage| is_of_the_game(usage.node.file()))
        };
        // A server or a tool beside the game refers to nothing either, but the game does not use it.
        let is_beside_the_game = || {
            if self.is_among_assets(pack) {
                let scripts = self.files.iter().filter(|file| file.format.language().is_some());
                let (inside, outside): (Vec<_>, Vec<_>) = scripts.partition(|file| is_inside(file));
                let own = outside.into_iter().filter(|file| is_of_the_game(file)).count();
                own * MAX_TIMES_THE_GAME >= inside.len().max(1)
            } else {
                pack.licence.is_some()
                    && self.files.iter().any(is_of_the_game)
                    && is_used_by_the_game()
            }
        };
        let holds_more_than_text = pack.licence.is_some()
            || self.files.iter().any(|file| is_inside(file) && is_asset(file));
        holds_more_than_text
            && !self.has_licence_of_the_game(pack)
            && is_beside_the_game()
            && sample.iter().filter(refers_to_the_game).count() * FILES_PER_STRAY_LINK
                <= sample.len()
    }

    /// A pack without a licence counts as the game's, so that no verdict depends on another.
    fn may_be_own(&self, file: &FileEntry) -> bool {
        let around = self.packs.iter().filter(|pack| path::is_inside(&file.path, &pack.folder));
        let is_licensed = around.map(|pack| pack.licence.is_some()).max();
        is_licensed.map_or(file.origin != Origin::Vendored, |is_licensed| !is_licensed)
    }

    /// Whether the folder is one that an engine imports.
    fn is_among_assets(&self, pack: &Pack) -> bool {
        let graph = &self.linker.graph;
        let mut above = path::ancestors(&pack.folder).map(path::file_name);
        above.any(|name| ["Assets", "Packages", "assets", "Content", "Plugins"].contains(&name))
            || graph.godot_root(&pack.folder).is_some()
    }

    fn has_licence_of_the_game(&self, pack: &Pack) -> bool {
        let licence = self.files.iter().find(|file| Some(&file.path) == pack.licence.as_ref());
        licence.is_some_and(|licence| {
            self.files
                .iter()
                .any(|file| !file.path.contains('/') && file.content == licence.content)
        })
    }
}

fn can_refer(file: &FileEntry) -> bool {
    matches!(file.format, Format::Code(_)) || file.has(Kind::Level)
}

fn is_asset(file: &FileEntry) -> bool {
    matches!(file.format, Format::Code(_) | Format::Level(..))
}
