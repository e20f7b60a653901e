//! The tools that read, create and patch text files. They see and add to a run's pending changes,
//! and write nothing to disk.

use crate::Project;
use crate::edit::{Changeset, Place, Text, is_formula, refused};
use crate::record::{is_office_file, path};
use crate::util::error::{Error, Result};
use crate::util::secrets::is_key_store;

const PAGE_CHARACTERS: usize = 12_000;
/// How many lines are shown on each side of a patch.
const CONTEXT_LINES: usize = 3;
const MAX_SHOWN_LINES: usize = 60;
const MAX_BYTES: u64 = 32 << 20;

/// Gives one page of a file with its secrets masked. Lines are counted from 1.
pub fn read(
    project: &Project,
    changes: &Changeset,
    path: &str,
    from_line: usize,
) -> Result<String> {
    let (place, bytes, file) = open(project, changes, path)?;
    let text = project.masked(&place.path, &bytes, file.text);
    let (mut page, count) = (String::new(), text.lines().count());
    for (index, line) in text.lines().enumerate().skip(from_line - 1) {
        if !page.is_empty() && page.chars().count() + line.len() > PAGE_CHARACTERS {
            return Ok(format!("{page}… it has {count} lines; go on with from_line {}", index + 1));
        }
        page.extend([&line[..line.floor_char_boundary(PAGE_CHARACTERS)], "\n"]);
    }
    Ok(if page.is_empty() { format!("It has {count} lines.") } else { page })
}

/// Adds a new text file to the pending changes.
pub fn create(
    project: &Project,
    changes: &mut Changeset,
    path: &str,
    text: &str,
) -> Result<String> {
    let place = place(project, path)?;
    if place.on_disk.exists() {
        return Err(
            refused(format!("{} exists already", place.path)).hint("change it with patch_file")
        );
    }
    let clashes = |other: &String| {
        *other != place.path && {
            let (a, b) = (other.to_lowercase() + "/", place.path.to_lowercase() + "/");
            a.starts_with(&b) || b.starts_with(&a)
        }
    };
    if changes.paths().iter().any(clashes) || place.on_disk.ancestors().any(|above| above.is_file())
    {
        return Err(refused(format!("{} is in the way of another file", place.path)));
    }
    if is_office_file(&place.path) {
        return Err(refused(format!("{} is no text file", place.path))
            .hint("edit_table changes a workbook's rows"));
    }
    check_no_new_formulas(&place, "", text)?;
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    changes.put(&place.path, None, project.encode_new(&place, &format!("{text}{end}"))?, "");
    let metas = project.missing_metas(&place.path, false, changes)?;
    let with_meta = if metas.is_empty() { "" } else { ", with its .meta" };
    for (meta, text) in metas {
        changes.put(&meta, None, text.into(), "");
    }
    Ok(format!("Staged {}{with_meta}.", place.path))
}

/// Replaces `old`, which must occur exactly once in the file, with `new`.
pub fn patch(
    project: &Project,
    changes: &mut Changeset,
    path: &str,
    old: &str,
    new: &str,
) -> Result<String> {
    let (place, bytes, file) = open(project, changes, path)?;
    project.check_no_secrets(&place.path, &bytes)?;
    let old = if file.text.contains(old) && !old.contains('\n') {
        old.to_owned()
    } else {
        file.with_its_line_ends(old)
    };
    match file.text.matches(&old).count() {
        1 if !old.is_empty() => {}
        0 => {
            return Err(refused(format!("{} does not have that text", place.path))
                .hint("read_file shows it exactly, tabs too"));
        }
        count => {
            return Err(refused(format!("{} has that text {count} times", place.path))
                .hint("give more of what is around it"));
        }
    }
    let patched = file.text.replacen(&old, &file.with_its_line_ends(new), 1);
    check_no_new_formulas(&place, &file.text, &patched)?;
    let first = file.text.find(&old).map_or(0, |at| file.text[..at].matches('\n').count());
    let skipped = first.saturating_sub(CONTEXT_LINES);
    let count = first - skipped + new.lines().count().clamp(1, MAX_SHOWN_LINES) + CONTEXT_LINES;
    let shown: String = patched
        .lines()
        .skip(skipped)
        .take(count)
        .flat_map(|line| [&line[..line.floor_char_boundary(300)], "\n"])
        .collect();
    let patched = file.encode(&patched);
    changes.put(
        &place.path,
        Some(bytes),
        patched.map_err(|cause| refused(format!("{}: {cause}", place.path)))?,
        "",
    );
    Ok(format!("Staged {}. From line {} it now reads:\n{shown}", place.path, skipped + 1))
}

/// Refuses a change that adds a cell which a spreadsheet would run as a formula.
fn check_no_new_formulas(place: &Place, old: &str, new: &str) -> Result<()> {
    let separators: &[char] = match path::extension(&place.path).to_ascii_lowercase().as_str() {
        "csv" | "tsv" | "tab" => &[',', ';', '\t'],
        "txt" => &['\t'],
        _ => return Ok(()),
    };
    let count = |text: &str| {
        let rows = text.lines().filter(|line| separators.len() > 1 || line.contains(separators));
        rows.flat_map(|row| row.split(separators))
            .filter(|cell| is_formula(cell.trim_matches('"')))
            .count()
    };
    if count(new) > count(old) {
        let message =
            format!("{} would get a cell that a spreadsheet runs as a formula", place.path);
        return Err(refused(message).hint("reword it so that it does not begin with =, +, - or @"));
    }
    Ok(())
}

/// Resolves a path that a model gave, and refuses files that are named like stores of keys.
fn place(project: &Project, path: &str) -> Result<Place> {
    let place = project.place_of(path)?;
    if is_key_store(&place.path) {
        return Err(Error::new("refused-path", format!("`{path}` is named like a file with keys")));
    }
    Ok(place)
}

/// Reads a file as the pending changes leave it, and gives its place, bytes and decoded text.
fn open(project: &Project, changes: &Changeset, path: &str) -> Result<(Place, Vec<u8>, Text)> {
    let place = place(project, path)?;
    if place.on_disk.metadata().is_ok_and(|found| found.len() > MAX_BYTES) {
        return Err(Error::new(
            "too-much-work",
            format!("{} is over {} MB", place.path, MAX_BYTES >> 20),
        ));
    }
    let bytes =
        project.bytes_at(&place, changes).map_err(|error| Error { code: "tool", ..error })?;
    let bytes =
        bytes.ok_or_else(|| Error::new("no-match", format!("there is no file {}", place.path)))?;
    if changes.get(&place.path).is_none() {
        project.check_not_private(&place.path, &bytes)?;
    }
    let text = project.text_of(&place, &bytes)?;
    Ok((place, bytes, text))
}
