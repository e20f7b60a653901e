//! Simplifies the file changes of one revision. A removed and an added file become a rename, and a
//! large folder whose files all changed in the same way becomes one entry.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChangeKind, Edit, FieldEdit};
use crate::record::{Kind, Ordinal, path};

/// A folder that is added, removed or moved with more files than this is reported as one change.
const MAX_LISTED_FILES: usize = 50;

/// What one revision did to one file or folder.
pub struct ChangedFile {
    pub path: String,
    /// The hash of the file's bytes.
    pub content: i64,
    /// The edits, each with its record's position in the file. For a removed record, that is the
    /// position in the old version.
    pub edits: Vec<(Ordinal, Edit)>,
    /// How many more edits there were than one save can hold.
    pub left_out: usize,
    /// For a new file, the removed file that it may be a moved and edited copy of.
    pub former: Option<MoveCandidate>,
}

/// A removed file with the name or the folder of a new file, and how the two differ.
pub struct MoveCandidate {
    pub path: String,
    /// Whether most records of either file are in the other too.
    pub is_alike: bool,
    /// The edits that turn the removed file into the new one.
    pub edits: Vec<(Ordinal, Edit)>,
    /// How many more edits there were than one save can hold.
    pub left_out: usize,
}

/// Finds the renames among `files` and merges large folders. `files` must be in reverse order of
/// path, and stays in that order.
pub fn simplify(files: &mut Vec<ChangedFile>) {
    let gone = |files: &[ChangedFile]| -> Vec<usize> {
        (0..files.len()).rev().filter(|at| files[*at].is_file(ChangeKind::Removed)).collect()
    };
    // Several files may have the same bytes, so files with the same name are paired first.
    for by_name in [true, false] {
        let key = |file: &ChangedFile| {
            (
                file.content,
                if by_name { path::file_name(&file.path).to_owned() } else { String::new() },
            )
        };
        let mut by_content: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        gone(files)
            .into_iter()
            .for_each(|at| by_content.entry(key(&files[at])).or_default().push(at));
        for at in 0..files.len() {
            if files[at].is_file(ChangeKind::Added)
                && let Some(former) = by_content.get_mut(&key(&files[at])).and_then(Vec::pop)
            {
                rename(files, former, at);
            }
        }
    }
    let moves: FxHashSet<(String, String)> = files
        .iter()
        .filter_map(|file| Some(folder_move(file.renamed_from()?, &file.path)))
        .collect();
    let mut by_path: FxHashMap<String, usize> =
        gone(files).into_iter().map(|at| (files[at].path.clone(), at)).collect();
    for at in 0..files.len() {
        let Some(former) = files[at].former.take().filter(|_| files[at].is_file(ChangeKind::Added))
        else {
            continue;
        };
        if (former.is_alike || moves.contains(&folder_move(&former.path, &files[at].path)))
            && let Some(old) = by_path.remove(&former.path)
        {
            rename(files, old, at);
            files[at].left_out = former.left_out;
            let is_change = |(_, edit): &(Ordinal, Edit)| edit.change != ChangeKind::Resaved;
            files[at].edits.extend(former.edits.into_iter().filter(is_change));
        }
    }
    join_folders(files);
    files.retain(|file| !file.edits.is_empty());
}

/// Turns the removal at index `former` and the addition at index `at` into one rename.
fn rename(files: &mut [ChangedFile], former: usize, at: usize) {
    let paths = vec![FieldEdit::texts("path", &files[former].path, &files[at].path)];
    let before = std::mem::take(&mut files[former].edits)[0].1.sides[0];
    let (_, edit) = &mut files[at].edits[0];
    (edit.change, edit.fields, edit.sides[0]) = (ChangeKind::Renamed, paths, before);
}

/// Returns two paths without the trailing components that they share. What remains is the folder
/// that a file moved from and the folder that it moved to.
fn folder_move(from: &str, to: &str) -> (String, String) {
    let shared = from.rsplit('/').zip(to.rsplit('/')).take_while(|(a, b)| a == b).count();
    let start =
        |whole: &str| whole.rsplitn(shared + 1, '/').nth(shared).unwrap_or_default().to_owned();
    (start(from), start(to))
}

/// Replaces the entries of many files with one entry for their folder, if the files were added,
/// removed or moved with that folder. The entries of all other folders are dropped.
fn join_folders(files: &mut [ChangedFile]) {
    let folders: FxHashMap<(String, ChangeKind), usize> = files
        .iter()
        .zip(0..)
        .filter_map(|(file, at)| {
            Some((
                (file.path.clone(), file.whole().filter(|edit| edit.kind == Kind::Folder)?.change),
                at,
            ))
        })
        .collect();
    let place =
        |folder: &str, change: ChangeKind| folders.get(&(folder.to_owned(), change)).copied();
    // The files are grouped by their folder, their kind of change and the folder that they came
    // from.
    let mut groups: FxHashMap<(usize, ChangeKind, String), Vec<usize>> = FxHashMap::default();
    for (at, file) in files.iter().enumerate() {
        let Some(edit) = file.whole().filter(|edit| edit.kind != Kind::Folder) else { continue };
        let group = match file.renamed_from() {
            // Find the outermost old and new folders within which the file has the same path.
            Some(from) => path::ancestors(from)
                .zip(path::ancestors(&file.path))
                .take_while(|(old, new)| from[old.len()..] == file.path[new.len()..])
                .filter_map(|(old, new)| Some((place(new, ChangeKind::Added)?, old.to_owned())))
                .last(),
            None => path::ancestors(&file.path)
                .map_while(|folder| place(folder, edit.change))
                .last()
                .map(|at| (at, String::new())),
        };
        if let Some((folder, from)) = group {
            groups.entry((folder, edit.change, from)).or_default().push(at);
        }
    }
    let mut groups =
        Vec::from_iter(groups.into_iter().filter(|(_, members)| members.len() > MAX_LISTED_FILES));
    groups.sort_by_key(|(_, members)| members[0]);
    let mut folder_edits: FxHashMap<usize, Vec<(Ordinal, Edit)>> = FxHashMap::default();
    for ((folder, change, from), members) in groups {
        let paths = (change == ChangeKind::Renamed)
            .then(|| FieldEdit::texts("path", &from, &files[folder].path));
        let edit =
            Edit { change, fields: Vec::from_iter(paths), ..files[folder].edits[0].1.clone() };
        // A folder's entry can name only one origin, so files from a second origin stay listed.
        let edits = folder_edits.entry(folder).or_default();
        if edits.iter().all(|(_, other)| other.change != change) {
            edits.push((0, edit));
            members.into_iter().for_each(|member| drop(files[member].edits.remove(0)));
        }
    }
    folders.values().for_each(|at| files[*at].edits = folder_edits.remove(at).unwrap_or_default());
}

impl ChangedFile {
    /// Returns the edit that added, removed or renamed the file as a whole, if there is one.
    fn whole(&self) -> Option<&Edit> {
        let (_, edit) = self.edits.first().filter(|(ordinal, _)| *ordinal == 0)?;
        matches!(edit.change, ChangeKind::Added | ChangeKind::Removed | ChangeKind::Renamed)
            .then_some(edit)
    }

    fn is_file(&self, change: ChangeKind) -> bool {
        self.whole().is_some_and(|edit| edit.change == change && edit.kind != Kind::Folder)
    }

    fn renamed_from(&self) -> Option<&str> {
        self.whole()
            .filter(|edit| edit.change == ChangeKind::Renamed)?
            .fields
            .first()?
            .from
            .as_text()
    }
}
