//! Compares two states of a project: what changed, and which problems that brought or mended.

use indexmap::IndexSet;

use super::comparison::Comparison;
use super::{ChangeKind, Edit, FieldEdit, Folded, Save, fields, fold};
use crate::check::change::{self, Change, EditedObject};
use crate::link::{Effective, Linker, Node};
use crate::record::{Extraction, FileEntry, Format, Kind, Problem, Value, path};
use crate::store::{PAGE_RECORDS, Result, Snapshot};

/// A property with more changes in it than this is only said to have changed.
const MAX_PARTS: usize = 40;

/// What a change did and broke.
pub struct Review {
    /// In order of path.
    pub changes: Vec<Folded>,
    /// The problems that only the new state has.
    pub problems: Vec<Problem>,
    /// The problems that only the old state has.
    pub fixed: Vec<Problem>,
}

/// Reviews the change to the files at `paths`, which are all that differ between two states.
pub fn review<'a>(old: &'a Linker<'a>, new: &'a Linker<'a>, paths: &[String]) -> Result<Review> {
    let mut saves = compare(old.graph.snapshot, new.graph.snapshot, paths)?;
    let mut change = Change { old, new, paths, renamed: Vec::new(), objects: Vec::new() };
    for save in &mut saves {
        save.edits.retain_mut(|edit| {
            let [before, after] =
                [(old, 0), (new, 1)].map(|(linker, side)| linker.graph.node(edit.sides[side]?));
            if let Some((linker, node)) =
                after.as_ref().map(|node| (new, node)).or(before.as_ref().map(|node| (old, node)))
            {
                edit.label = linker.label(node);
            }
            let Some((before, after)) = before.zip(after) else { return true };
            if edit.change == ChangeKind::Renamed {
                change.renamed.push((before.clone(), after.clone()));
            }
            if edit.kind.is_placed() && !edit.fields.iter().any(|field| field.name == "path") {
                change.objects.extend(use_effective_values(edit, (old, &before), (new, &after)));
                // An editor writes a script's new fields into every object that it saves.
                edit.fields.retain(|field| {
                    field.from == field.to || !(field.from.is_empty() && field.to.is_empty())
                });
                return !edit.fields.is_empty();
            }
            true
        });
        let file = new.graph.at_path(&save.path).filter(|_| save.edits.is_empty());
        save.edits.extend(file.map(|file| Edit::new(&file, ChangeKind::Resaved, Vec::new())));
    }
    let (problems, fixed) = change::problems(&change);
    Ok(Review { changes: fold(saves), problems, fixed })
}

fn compare(old: &dyn Snapshot, new: &dyn Snapshot, paths: &[String]) -> Result<Vec<Save>> {
    let folders: IndexSet<&str> = paths.iter().flat_map(|path| path::ancestors(path)).collect();
    let mut files = Vec::new();
    for path in paths.iter().map(String::as_str).chain(folders) {
        let (before, after) = (old.file_at(path)?, new.file_at(path)?);
        // A side file that comes or goes with its neighbour says nothing more.
        let is_shown = match (&before, &after) {
            (Some(_), Some(file)) => !file.is_folder(),
            (Some(file), None) | (None, Some(file)) => file.format != Format::Sidecar,
            (None, None) => false,
        };
        files.extend(is_shown.then_some((before, after)));
    }
    files.sort_by_key(|(_, after)| after.is_some());
    let comparison = Comparison::new(|_| 0);
    for (before, after) in &files {
        let extraction = after.as_ref().map(|file| extraction(new, file)).transpose()?;
        comparison.add(old, before.as_ref(), after.as_ref().zip(extraction.as_ref()))?;
    }
    let (head, time) = (new.head(), bson::DateTime::now());
    let saves = comparison.finish().into_iter().rev().map(|file| Save {
        store: head.store,
        revision: head.revision as i64,
        time,
        saved: None,
        path: file.path,
        edits: file.edits.into_iter().map(|(_, edit)| edit).collect(),
        left_out: 0,
    });
    Ok(saves.collect())
}

/// As much of a stored file as a comparison needs.
fn extraction(snapshot: &dyn Snapshot, file: &FileEntry) -> Result<Extraction> {
    let pages = 0..file.record_count().div_ceil(PAGE_RECORDS);
    Ok(Extraction {
        records: snapshot.records(file.version, pages)?.decode_all()?,
        mentions: snapshot.mentions(file.version)?,
        source: snapshot.source(file.version)?,
        ..Extraction::default()
    })
}

/// Gives an edit of an object the values that the game has before and after, with names in place of
/// ids. An override that only repeats its prefab's value is then no change.
fn use_effective_values(
    edit: &mut Edit,
    (old, before): (&Linker<'_>, &Node),
    (new, after): (&Linker<'_>, &Node),
) -> Option<EditedObject> {
    let layers = |linker: &Linker<'_>, own: &Node, other: &Node| {
        let is_holder = other.form() == "override"
            && (own.kind != other.kind
                || own.fields.get("under") != other.fields.get("under")
                || own.name != other.name && own.kind == Kind::Object);
        if is_holder { linker.layers_under(own, other) } else { Some(linker.layers(own)) }
    };
    let (before, after) = layers(old, before, after).zip(layers(new, after, before))?;
    let (was, is) = (old.effective_of(&before), new.effective_of(&after));
    let has_source = before.len() > 1 || after.len() > 1;
    let mut names = IndexSet::new();
    for mut field in std::mem::take(&mut edit.fields) {
        let is_whole = |name: &str| value(&was, name).or(value(&is, name)).is_some();
        let name = if is_whole(&field.name) {
            &field.name
        } else {
            field.name.split(['.', '[']).next()?
        };
        let [from, to] = [&was, &is].map(|side| value(side, name).unwrap_or(&Value::Null));
        let is_plain = ["name", "parent"].contains(&name) || field.from == field.to;
        if !is_plain && from != to {
            if names.insert(name.to_owned()) {
                let mut parts = Vec::new();
                fields::compare(name.to_owned(), from, to, &mut parts);
                // An instance overrides a tile map one cell at a time.
                if parts.len() > MAX_PARTS
                    || from.items().len().abs_diff(to.items().len()) > MAX_PARTS
                {
                    parts = vec![FieldEdit {
                        name: name.to_owned(),
                        from: Value::Null,
                        to: Value::Null,
                    }];
                }
                edit.fields.append(&mut parts);
            }
        } else if is_plain
            || !(has_source && (is_whole(name) || ["rotation", "scale"].contains(&name)))
        {
            let FieldEdit { name, from, to } = &mut field;
            old.name_value(&before[0], name, from);
            new.name_value(&after[0], name, to);
            edit.fields.push(field);
        }
    }
    edit.label = if after[0].version() == edit.sides[1]?.0 {
        new.label(&after[0])
    } else {
        old.label(&before[0])
    };
    if edit.change == ChangeKind::Moved && !edit.fields.iter().any(FieldEdit::is_move) {
        edit.change = ChangeKind::Edited;
    }
    let place = new.graph.node(edit.sides[1]?)?;
    Some(EditedObject {
        place,
        label: edit.label.clone(),
        names: names.into_iter().collect(),
        layers: [before, after],
    })
}

fn value<'a>(effective: &'a Effective, name: &str) -> Option<&'a Value> {
    let property = effective.fields.map("properties").and_then(|own| own.get(name));
    property.or_else(|| effective.fields.get(name))
}
