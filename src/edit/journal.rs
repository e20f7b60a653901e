//! Writes the files of a changeset atomically: all of them or none, even if the process is killed.
//!
//! The journal holds the old and new contents while files are being replaced. A journal that is
//! found while nobody holds the lock therefore comes from an interrupted write. One byte is
//! appended to the journal for each file, between writing that file's draft and renaming it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::changeset::FirstFormat;
use super::write::{check_writable, discard_draft, has_draft, read, replace, replace_after};
use super::{Changeset, Place, refused};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

const FORMAT: u8 = 2;

/// Exclusive access for writing a project's files.
pub struct Journal<'a> {
    file: PathBuf,
    /// The file that holds the last finished write.
    undo_file: PathBuf,
    locate: Locate<'a>,
    _lock: Lock,
}

type Locate<'a> = Box<dyn Fn(&str) -> Result<Place> + 'a>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Direction {
    Apply,
    Undo,
}

/// One file's change. `None` means that the file does not exist.
struct Replacement<'a> {
    place: Place,
    from: Option<&'a [u8]>,
    to: Option<&'a [u8]>,
    state: State,
}

/// Which contents a file has on disk now.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Unwritten,
    Written,
    /// Someone else has saved or removed the file.
    Changed,
}

impl<'a> Journal<'a> {
    /// Takes the lock, waiting for any write that is under way. Call [`Journal::recover`] before
    /// writing.
    pub fn lock(file: PathBuf, undo_file: PathBuf, locate: Locate<'a>) -> Result<Journal<'a>> {
        let lock_file = file.with_extension("lock");
        let made = lock_file.parent().map_or(Ok(()), fs::create_dir_all);
        let lock = made
            .and_then(|()| Lock::wait(&lock_file))
            .map_err(|cause| Error::io(&lock_file, &cause))?;
        Ok(Journal { file, undo_file, locate, _lock: lock })
    }

    /// Writes all files or, after an error, none.
    pub fn write(&self, changes: &Changeset) -> Result<()> {
        self.execute(changes, Direction::Apply)
    }

    /// Restores the files of the last write, and gives their paths.
    pub fn undo(&self) -> Result<Vec<String>> {
        let ((), changes, _) =
            load::<()>(&self.undo_file)?.ok_or_else(|| refused("there is no edit to undo"))?;
        self.execute(&changes, Direction::Undo)?;
        // An engine would give a new `.meta` to a folder that was made for the edit.
        for file in changes.files().iter().rev().filter(|file| file.old.is_none()) {
            let folder = (self.locate)(&file.path)?.on_disk.with_extension("");
            if file.path.ends_with(".meta") && folder.is_dir() {
                drop(fs::remove_dir(folder));
            }
        }
        Ok(changes.paths())
    }

    /// Rolls back or finishes an interrupted write, and returns a message that says which. A file
    /// that someone has saved since is never touched. After an error the journal stays, so the next
    /// call tries again.
    pub fn recover(&self) -> Result<Option<String>> {
        let Some((direction, changes, marks)) = load::<Direction>(&self.file)? else {
            return Ok(None);
        };
        let what = if direction == Direction::Apply { "an edit" } else { "the undoing of an edit" };
        let what = format!("{what} of {} was cut off", changes.paths().join(", "));
        let outcome = self.repair(&changes, direction, marks).map_err(|error| Error {
            message: format!(
                "{what} and may be half applied, but cannot be repaired yet: {}",
                error.message
            ),
            ..error
        })?;
        Ok(Some(format!("{what}{outcome}")))
    }

    fn repair(&self, changes: &Changeset, direction: Direction, marks: usize) -> Result<String> {
        let replacements = self.replacements(changes, direction)?;
        let is_unrenamed = |last: usize| {
            replacements.get(last).is_some_and(|replacement| has_draft(&replacement.place.on_disk))
        };
        let reached = marks - usize::from(marks.checked_sub(1).is_some_and(is_unrenamed));
        let (before, after) = replacements.split_at(reached.min(replacements.len()));
        let any = |replacements: &[Replacement<'_>], state: State| {
            replacements.iter().any(|replacement| replacement.state == state)
        };
        // A file that was saved on top of the edit cannot be rolled back, so the other files have
        // to receive the edit too.
        let is_to_finish = !any(before, State::Unwritten)
            && !any(after, State::Changed)
            && (any(before, State::Changed) || !any(after, State::Unwritten));
        let to_write = if is_to_finish { State::Unwritten } else { State::Written };
        replacements
            .iter()
            .filter(|replacement| replacement.state == to_write)
            .try_for_each(|replacement| check_writable(&replacement.place))?;
        if is_to_finish {
            self.write_files(&replacements, marks, &mut Vec::new())?;
            self.commit(changes, direction)?;
        } else {
            self.roll_back(
                &replacements
                    .iter()
                    .filter(|replacement| replacement.state == State::Written)
                    .collect::<Vec<_>>(),
            )?;
        }
        replacements.iter().for_each(|replacement| discard_draft(&replacement.place.on_disk));
        let mut outcome =
            format!(", and has been {}", if is_to_finish { "finished" } else { "taken back" });
        for (index, replacement) in replacements
            .iter()
            .enumerate()
            .filter(|(_, replacement)| replacement.state == State::Changed)
        {
            let remark = if index < reached && !is_to_finish {
                ", so it may still hold its part"
            } else {
                ""
            };
            outcome += &format!(
                "; {} was saved since and is left as it is{remark}",
                replacement.place.path
            );
        }
        Ok(outcome)
    }

    fn execute(&self, changes: &Changeset, direction: Direction) -> Result<()> {
        let replacements = self.replacements(changes, direction)?;
        for Replacement { place, state, .. } in
            replacements.iter().filter(|replacement| replacement.state != State::Written)
        {
            if *state == State::Changed {
                let since = if direction == Direction::Apply { "was read" } else { "was edited" };
                return Err(refused(format!("{} has changed since it {since}", place.path))
                    .hint("nothing was written"));
            }
            check_writable(place)?;
        }
        if replacements.iter().all(|replacement| replacement.state == State::Written)
            && direction == Direction::Apply
        {
            return Ok(());
        }
        save(&self.file, &(direction, changes))?;
        let mut written = Vec::new();
        self.write_files(&replacements, 0, &mut written)
            .and_then(|()| self.commit(changes, direction))
            .map_err(|error| {
                error.hint(match self.roll_back(&written) {
                    Ok(()) => "nothing was changed",
                    Err(_) => {
                        "some files stay changed, and the next command tries again to restore them"
                    }
                })
            })
    }

    /// Writes the files that are still unwritten, and adds each to `written`. `marks` is the number
    /// of bytes that have been appended to the journal so far.
    fn write_files<'s, 'c>(
        &self,
        replacements: &'s [Replacement<'c>],
        marks: usize,
        written: &mut Vec<&'s Replacement<'c>>,
    ) -> Result<()> {
        let failed = |cause| Error::io(&self.file, &cause);
        let journal = File::options().write(true).open(&self.file).map_err(failed)?;
        let length = journal.metadata().map_err(failed)?.len() - marks as u64;
        for (replacement, count) in replacements
            .iter()
            .zip(1..)
            .filter(|(replacement, _)| replacement.state == State::Unwritten)
        {
            let file = &replacement.place.on_disk;
            replace_after(file, replacement.to, || journal.set_len(length + count))
                .map_err(|cause| Error::io(file, &cause))?;
            written.push(replacement);
        }
        Ok(())
    }

    fn commit(&self, changes: &Changeset, direction: Direction) -> Result<()> {
        match direction {
            Direction::Apply => save(&self.undo_file, changes)?,
            Direction::Undo if self.undo_file.exists() => replace(&self.undo_file, None)?,
            Direction::Undo => {}
        }
        replace(&self.file, None)
    }

    fn roll_back(&self, written: &[&Replacement<'_>]) -> Result<()> {
        written
            .iter()
            .rev()
            .try_for_each(|replacement| replace(&replacement.place.on_disk, replacement.from))?;
        replace(&self.file, None)
    }

    fn replacements<'c>(
        &self,
        changes: &'c Changeset,
        direction: Direction,
    ) -> Result<Vec<Replacement<'c>>> {
        let mut replacements = Vec::new();
        for file in changes.files() {
            let (old, new) = (file.old.as_ref().map(|old| old.0.as_slice()), file.new_bytes());
            let (from, to) = if direction == Direction::Apply { (old, new) } else { (new, old) };
            let place = (self.locate)(&file.path)?;
            let state = match read(&place.on_disk)?.as_deref() {
                now if now == to => State::Written,
                now if now == from => State::Unwritten,
                _ => State::Changed,
            };
            replacements.push(Replacement { place, from, to, state });
        }
        Ok(replacements)
    }
}

fn save(file: &Path, entry: &impl Serialize) -> Result<()> {
    replace(
        file,
        Some(&postcard::to_stdvec(&(FORMAT, entry)).expect("bytes and texts can be written")),
    )
}

/// Returns what stands before the file's changeset, the changeset, and the number of bytes after it.
fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<(T, Changeset, usize)>> {
    fn take<T: DeserializeOwned, C: DeserializeOwned + Into<Changeset>>(
        bytes: &[u8],
    ) -> Option<(T, Changeset, usize)> {
        let ((head, changes), rest) = postcard::take_from_bytes::<(T, C)>(bytes).ok()?;
        Some((head, changes.into(), rest.len()))
    }
    let Some(bytes) = read(file)? else { return Ok(None) };
    let entry = match bytes.split_first() {
        Some((&FORMAT, rest)) => take::<T, Changeset>(rest),
        Some((1, rest)) => take::<T, FirstFormat>(rest),
        _ => None,
    };
    entry.map(Some).ok_or_else(|| {
        refused(format!("{} is damaged, or from a later version of Percept", file.display()))
            .hint("check the files of the last edit, and delete it")
    })
}
