//! Another copy of the project as the old state, for Perforce, SVN or no version control at all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Source, State, States, is_same_file};
use crate::sync::scan::{FoundKind, Scanner, Scope};
use crate::util::error::{Error, Result};

/// Compares the files that `old` finds with those that `new` finds below its root.
pub fn folder(old: &Scanner, new: &Scanner) -> Result<States> {
    let (before, after) = (files(old)?, files(new)?);
    let differing = before
        .par_iter()
        .filter(|(path, place)| !after.get(*path).is_some_and(|own| is_same_file(own, place)));
    let mut files: BTreeMap<_, _> =
        differing.map(|(path, place)| (path.clone(), Some(Source::File(place.clone())))).collect();
    files.extend(
        after.into_keys().filter(|path| !before.contains_key(path)).map(|path| (path, None)),
    );
    Ok(States {
        changed: files.keys().cloned().collect(),
        old: State { name: old.root().display().to_string(), files },
        new: State::working_tree(),
        notes: Vec::new(),
    })
}

fn files(scanner: &Scanner) -> Result<BTreeMap<String, PathBuf>> {
    let found =
        scanner.walk(&Scope::whole(), &|_| {}).map_err(|(path, cause)| Error::io(&path, &cause))?;
    let is_mounted = |place: &Path, path: &str| place != scanner.root().join(path);
    let files = found.into_iter().filter(|file| {
        matches!(file.what, FoundKind::File(_)) && !is_mounted(&file.disk_path, &file.path)
    });
    Ok(files.map(|file| (file.path, file.disk_path)).collect())
}
