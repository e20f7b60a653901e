//! Changes as lines of text, in which repeats are folded.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde::Serialize;

use super::Change;
use crate::history::ChangeKind;
use crate::record::{Kind, path};
use crate::util::text::{counted, one_line, some_of, without_numbers};

/// The very same change is folded if it is made this often.
const MIN_REPEATS: usize = 3;
/// Changes that are only of one sort, such as moves by different amounts, are folded from this many.
const MIN_OF_A_SORT: usize = 7;
const MAX_NAMES: usize = 8;

/// One change, or several that are alike.
#[derive(Clone, Debug, Serialize)]
pub struct ChangeLine {
    /// The file. It is empty if the changes are in several.
    pub path: String,
    pub text: String,
    /// Who uses the record, as a sentence without a subject. It may be empty.
    pub users: String,
    /// For a change to a file as a whole: `text` without the name.
    pub of_file: String,
    revision: u64,
    age: String,
    saves: usize,
}

/// Folds the changes of each revision. Lines about several files come first.
pub fn change_lines(changes: &[Change]) -> Vec<ChangeLine> {
    let mut lines = Vec::new();
    for changes in changes.chunk_by(|a, b| a.revision == b.revision) {
        let mut rest: Vec<(usize, &Change)> = changes.iter().enumerate().collect();
        let mut folded = fold(&mut rest, MIN_REPEATS, repeat_key, repeat_text);
        folded.extend(fold(&mut rest, MIN_OF_A_SORT, sort_key, sort_text));
        folded.extend(
            rest.into_iter().map(|(at, change)| (at, line(&[change], single_text(change)))),
        );
        folded.sort_by_key(|(at, line)| (!line.path.is_empty(), *at));
        lines.extend(folded.into_iter().map(|(_, line)| line));
    }
    lines
}

/// Takes the groups of at least `min` changes with one key out of `rest`, and gives a line for each.
fn fold<K: std::hash::Hash + Eq>(
    rest: &mut Vec<(usize, &Change)>,
    min: usize,
    key: fn(&Change) -> Option<K>,
    text: fn(&[&Change]) -> String,
) -> Vec<(usize, ChangeLine)> {
    let mut groups: IndexMap<Result<K, usize>, Vec<(usize, &Change)>> = IndexMap::new();
    rest.drain(..).for_each(|(at, change)| {
        groups.entry(key(change).ok_or(at)).or_default().push((at, change))
    });
    let (large, small): (Vec<_>, Vec<_>) =
        groups.into_values().partition(|group| group.len() >= min);
    rest.extend(small.into_iter().flatten());
    rest.sort_by_key(|(at, _)| *at);
    let folded = large.into_iter().map(|group| {
        let changes: Vec<&Change> = group.iter().map(|(_, change)| *change).collect();
        (group[0].0, line(&changes, text(&changes)))
    });
    folded.collect()
}

fn line(changes: &[&Change], text: String) -> ChangeLine {
    let first = changes[0];
    let verb = if first.change == ChangeKind::Removed { "was used by" } else { "used by" };
    let has_users = changes.len() == 1 && first.user_count.is_some_and(|count| count > 0);
    ChangeLine {
        path: changes
            .iter()
            .map(|change| &change.path)
            .all_equal_value()
            .cloned()
            .unwrap_or_default(),
        text,
        users: if has_users { format!("{verb} {}", first.user_labels) } else { String::new() },
        of_file: if changes.len() == 1
            && is_file(first)
            && (first.fields.is_empty() || first.change == ChangeKind::Renamed)
        {
            first.parts[1].clone()
        } else {
            String::new()
        },
        revision: first.revision,
        age: first.age.clone(),
        saves: if changes.len() == 1 { first.saves } else { 1 },
    }
}

/// A row that was added or removed comes with its first cells.
fn single_text(change: &Change) -> String {
    let cell = |field: &super::FieldChange| {
        let value = if field.to.is_null() { &field.from } else { &field.to };
        format!(
            "{}={}",
            field.name,
            one_line(&value.as_str().map_or_else(|| value.to_string(), String::from), 40)
        )
    };
    let cells: Vec<String> = change.fields.iter().map(cell).collect();
    let is_whole =
        matches!(change.change, ChangeKind::Added | ChangeKind::Removed) && !cells.is_empty();
    if is_whole {
        format!("{}: {}", change.text, some_of(&cells, MAX_NAMES))
    } else {
        change.text.clone()
    }
}

fn is_file(change: &Change) -> bool {
    change.id.as_str() == change.path
}

/// What the records of a repeated change are all called: the last step of a path, or a row's table.
fn common_name(change: &Change) -> String {
    let subject = &change.parts[0];
    match change.kind {
        Kind::Row => subject.rsplit_once('[').map_or(&**subject, |(table, _)| table).to_owned(),
        _ if is_file(change) => String::new(),
        kind if kind.is_placed() => {
            without_numbers(subject.rsplit(['/', '›']).next().unwrap_or(subject).trim())
        }
        _ => subject.rsplit('.').next().unwrap_or(subject).to_owned(),
    }
}

fn repeat_key(change: &Change) -> Option<(Kind, String, String)> {
    let is_whole = matches!(change.change, ChangeKind::Added | ChangeKind::Removed);
    let is_telling = if is_file(change) {
        !change.fields.is_empty() && change.change == ChangeKind::Edited
    } else {
        change.kind != Kind::Row || !is_whole
    };
    let values = || serde_json::to_string(&change.fields).unwrap_or_default();
    (is_telling && change.saves == 1)
        .then(|| (change.kind, common_name(change), values() + &change.parts[1]))
}

fn repeat_text(changes: &[&Change]) -> String {
    let first = changes[0];
    let is_one_in_each =
        changes.iter().map(|change| &change.path).collect::<IndexSet<_>>().len() == changes.len();
    let extension = changes.iter().map(|change| path::extension(&change.path)).all_equal_value();
    let noun = match extension {
        _ if !is_one_in_each && first.kind == Kind::Row => "row",
        _ if !is_one_in_each => "place",
        Ok("unity" | "tscn" | "scene" | "fire") => "scene",
        Ok("prefab") => "prefab",
        _ => "file",
    };
    let names: Vec<&str> = changes
        .iter()
        .map(|change| match noun {
            "row" => &change.name,
            "place" => &change.parts[0],
            _ => path::file_name(&change.path),
        })
        .collect();
    let names = Vec::from_iter(IndexSet::<&str>::from_iter(names));
    let said = common_name(first) + &first.parts[1];
    format!(
        "{} in {}: {}",
        said.trim_start_matches(['.', ' ']),
        counted(changes.len(), noun),
        some_of(&names, MAX_NAMES)
    )
}

/// Files are of a sort by their extension, and the records in them by their file and kind.
fn sort_key(change: &Change) -> Option<(ChangeKind, String, Option<Kind>)> {
    let only_position = change.fields.iter().all(|field| field.name.starts_with("position"));
    match change.change {
        _ if change.kind == Kind::Folder
            || change.user_count > Some(0) && change.change == ChangeKind::Removed =>
        {
            None
        }
        ChangeKind::Edited if !change.fields.is_empty() => None,
        _ if is_file(change) => {
            Some((change.change, path::extension(&change.path).to_owned(), None))
        }
        ChangeKind::Moved if !only_position => None,
        ChangeKind::Added | ChangeKind::Removed | ChangeKind::Moved => {
            Some((change.change, change.path.clone(), Some(change.kind)))
        }
        _ => None,
    }
}

fn sort_text(changes: &[&Change]) -> String {
    let first = changes[0];
    let noun = match path::extension(&first.path) {
        _ if !is_file(first) => first.kind.to_string(),
        "" => "file".into(),
        extension => format!(".{extension} file"),
    };
    let verb = match first.change {
        ChangeKind::Added => "added",
        ChangeKind::Removed => "removed",
        ChangeKind::Edited => "edited",
        ChangeKind::Moved | ChangeKind::Renamed => "moved",
        ChangeKind::Resaved => "saved again, with no change in what they hold",
    };
    let in_level = format!("{}/", path::stem(&first.path));
    let names: Vec<&str> = changes
        .iter()
        .map(|change| change.parts[0].strip_prefix(&in_level).unwrap_or(&change.parts[0]))
        .collect();
    format!(
        "{} {verb}: {}",
        counted(changes.len(), &noun).replace("entrys", "entries"),
        some_of(&names, MAX_NAMES)
    )
}
