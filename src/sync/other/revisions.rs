//! Git revisions as states of the project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::git::{Git, SUBMODULE, Tree};
use super::{Source, State, States, is_same_file};
use crate::record::path;
use crate::sync::scan::Repository;
use crate::util::error::{Error, Result};

const SYMLINK: &str = "120000";
/// The specification of Git LFS allows no larger pointer.
const MAX_POINTER_BYTES: u64 = 1024;
const NOT_FETCHED: &str = "its Git LFS object is not in this clone; run `git lfs fetch --all`";
const NOT_IN_CLONE: &str = "its contents are not in this partial clone; run `git fetch --refetch`";

/// Compares the revision `base` with `head`, or else with the working tree. `base` may also be a
/// range, `A..B` or `A...B`. Files that differ from the working tree's are written to `scratch`.
pub fn revisions(
    root: &Path,
    base: Option<&str>,
    head: Option<&str>,
    scratch: &Path,
) -> Result<States> {
    let git = Git::open(root).map_err(|error| {
        error.hint(
            "without git, compare with a copy of the old files: `percept review --against DIR`",
        )
    })?;
    let tree = |name: &str| git.tree(&git.resolve(name, "tree")?);
    // Before the first commit, every file is new.
    let current =
        git.resolve("HEAD", "tree").ok().map(|id| git.tree(&id)).transpose()?.unwrap_or_default();
    let (name, start, head) = ends(&git, base.unwrap_or("HEAD"), head)?;
    let old = if start == "HEAD" { current.clone() } else { tree(&start)? };
    let new = head.map(tree).transpose()?;
    let uncommitted = git.uncommitted()?;
    let apart = |tree: &Tree| -> BTreeSet<String> {
        differing(tree, &current).chain(uncommitted.iter().cloned()).collect()
    };
    let changed = new.as_ref().map_or_else(|| apart(&old), |new| differing(&old, new).collect());
    let trees = [Some(&old), new.as_ref()];
    let has_mode = |path: &str, mode: &str| {
        trees
            .iter()
            .flatten()
            .chain([&&current])
            .any(|tree| tree.get(path).is_some_and(|own| own.0 == mode))
    };
    let is_file = |path: &String| {
        !has_mode(path, SUBMODULE) && !has_mode(path, SYMLINK) && !root.join(path).is_symlink()
    };
    let [old_ids, new_ids] = trees.map(|tree| -> BTreeMap<String, Option<String>> {
        let Some(tree) = tree else { return BTreeMap::new() };
        let paths = apart(tree).into_iter().chain(changed.iter().cloned()).filter(is_file);
        paths.map(|path| (path.clone(), tree.get(&path).map(|own| own.1.clone()))).collect()
    });
    let place = |path: &str, id: &str| {
        scratch.join(id).join(path::file_name(path).replace(['\\', ':'], "_"))
    };
    let blobs: BTreeSet<_> = old_ids
        .iter()
        .chain(&new_ids)
        .filter_map(|(path, id)| Some((id.as_deref()?, place(path, id.as_ref()?))))
        .collect();
    git.write_blobs(&Vec::from_iter(blobs))?;
    let store = lfs_store(&git, root);
    let state = |name: &str, ids: &BTreeMap<String, Option<String>>| State {
        name: name.to_owned(),
        files: ids
            .iter()
            .map(|(path, id)| {
                (path.clone(), id.as_ref().map(|id| source(id, place(path, id), &store)))
            })
            .collect(),
    };
    let mut states = States {
        old: state(&name, &old_ids),
        new: head.map_or_else(State::working_tree, |name| state(name, &new_ids)),
        changed: changed.iter().filter(|path| is_file(path)).cloned().collect(),
        notes: changed
            .iter()
            .filter(|path| has_mode(path, SUBMODULE))
            .map(|path| format!("The submodule {path} changed, and its files are not compared"))
            .collect(),
    };
    if head.is_none() {
        // A file may have been changed and changed back.
        states.old.files.retain(|path, source| match source {
            Some(Source::File(place)) => !is_same_file(place, &root.join(path)),
            Some(Source::Missing { .. }) => true,
            None => root.join(path).exists(),
        });
        states.changed = states.old.files.keys().cloned().collect();
    }
    Ok(states)
}

/// Returns what the old state is called, its revision, and the revision of the new state.
fn ends<'n>(
    git: &Git<'_>,
    base: &'n str,
    head: Option<&'n str>,
) -> Result<(String, String, Option<&'n str>)> {
    let Some((from, to)) = base.split_once("..") else {
        return Ok((base.into(), base.into(), head));
    };
    if head.is_some() {
        return Err(Error::new("bad-argument", format!("`{base}` names both revisions already")));
    }
    let [from, end] =
        [from, to.trim_start_matches('.')].map(|name| if name.is_empty() { "HEAD" } else { name });
    if !to.starts_with('.') {
        return Ok((from.into(), from.into(), Some(end)));
    }
    let fork =
        git.run(&["merge-base", &git.resolve(from, "commit")?, &git.resolve(end, "commit")?]);
    Ok((format!("where {end} left {from}"), fork.map_err(|_| git.no_revision(base))?, Some(end)))
}

/// The paths at which two trees have other contents. A new mode alone changes nothing that is read.
fn differing<'t>(one: &'t Tree, other: &'t Tree) -> impl Iterator<Item = String> + 't {
    let changed =
        one.iter().filter(|(path, own)| other.get(*path).is_none_or(|its| its.1 != own.1));
    changed
        .chain(other.iter().filter(|(path, _)| !one.contains_key(*path)))
        .map(|(path, _)| path.clone())
}

/// The folder of the LFS objects.
fn lfs_store(git: &Git<'_>, root: &Path) -> PathBuf {
    let own = Repository::around(root).map(|repository| repository.common_dir).unwrap_or_default();
    own.join(git.run(&["config", "--type=path", "lfs.storage"]).unwrap_or_else(|_| "lfs".into()))
        .join("objects")
}

/// The contents of a blob that was to be written to `place`. For a pointer they are its LFS object.
fn source(id: &str, place: PathBuf, lfs_store: &Path) -> Source {
    let Ok(metadata) = place.metadata() else {
        return Source::Missing { id: id.into(), why: NOT_IN_CLONE };
    };
    let text = (metadata.len() <= MAX_POINTER_BYTES)
        .then(|| std::fs::read_to_string(&place).ok())
        .flatten();
    let object =
        text.as_ref().filter(|text| text.starts_with("version https://git-lfs")).and_then(|text| {
            let hash = text
                .split_once("oid sha256:")?
                .1
                .get(..64)
                .filter(|hash| hash.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
            Some(lfs_store.join(&hash[..2]).join(&hash[2..4]).join(hash))
        });
    match object {
        None => Source::File(place),
        Some(object) if object.is_file() => Source::File(object),
        Some(_) => Source::Missing { id: id.into(), why: NOT_FETCHED },
    }
}
