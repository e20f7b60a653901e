//! Writes the files of a changeset as one: all of them or none, even if the process is killed.
//!
//! The journal holds the old and new contents for as long as files are being replaced. One that is
//! found while nobody holds the lock is therefore from a write that was cut off. A byte is appended
//! to it for each file, between writing that file's draft and renaming it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::write::{check_writable, discard_draft, has_draft, read, replace, replace_after};
use super::{Changeset, Place, refused};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

const FORMAT: u8 = 1;

/// The sole right to write a project's files.
pub struct Journal<'a> {
    file: PathBuf,
    /// Holds the last finished write.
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

/// One file's change. `None` is no file.
struct Swap<'a> {
    place: Place,
    from: Option<&'a [u8]>,
    to: Option<&'a [u8]>,
    state: State,
}

/// What is on disk.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Unwritten,
    Written,
    /// Someone else has saved or removed the file.
    Changed,
}

impl<'a> Journal<'a> {
    /// Waits for any write that is under way. Call [`Journal::recover`] before writing.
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
        self.carry_out(changes, Direction::Apply)
    }

    /// Restores the files of the last write, and gives their paths.
    pub fn undo(&self) -> Result<Vec<String>> {
        let (changes, _) = load::<Changeset>(&self.undo_file)?
            .ok_or_else(|| refused("there is no edit to undo"))?;
        self.carry_out(&changes, Direction::Undo)?;
        Ok(changes.paths())
    }

    /// Takes back or finishes a write that was cut off, and says which. A file that someone has
    /// saved since is never touched. After an error the journal stays, so the next call tries
    /// again.
    pub fn recover(&self) -> Result<Option<String>> {
        let Some(((direction, changes), marks)) = load::<(Direction, Changeset)>(&self.file)?
        else {
            return Ok(None);
        };
        let what = if direction == Direction::Apply { "an edit" } else { "the undoing of an edit" };
        let what = format!("{what} of {} was cut off", changes.paths().join(", "));
        let outcome = self.settle(&changes, direction, marks).map_err(|error| Error {
            message: format!(
                "{what} and may be half applied, but cannot be repaired yet: {}",
                error.message
            ),
            ..error
        })?;
        Ok(Some(format!("{what}{outcome}")))
    }

    fn settle(&self, changes: &Changeset, direction: Direction, marks: usize) -> Result<String> {
        let swaps = self.swaps(changes, direction)?;
        let is_unrenamed =
            |last: usize| swaps.get(last).is_some_and(|swap| has_draft(&swap.place.on_disk));
        let reached = marks - usize::from(marks.checked_sub(1).is_some_and(is_unrenamed));
        let (before, after) = swaps.split_at(reached.min(swaps.len()));
        let any = |swaps: &[Swap<'_>], state: State| swaps.iter().any(|swap| swap.state == state);
        // What was saved on top of the edit cannot be taken back, so the rest has to follow it.
        let is_to_finish = !any(before, State::Unwritten)
            && !any(after, State::Changed)
            && (any(before, State::Changed) || !any(after, State::Unwritten));
        let to_write = if is_to_finish { State::Unwritten } else { State::Written };
        swaps
            .iter()
            .filter(|swap| swap.state == to_write)
            .try_for_each(|swap| check_writable(&swap.place))?;
        if is_to_finish {
            self.write_files(&swaps, marks, &mut Vec::new())?;
            self.commit(changes, direction)?;
        } else {
            self.roll_back(
                &swaps.iter().filter(|swap| swap.state == State::Written).collect::<Vec<_>>(),
            )?;
        }
        swaps.iter().for_each(|swap| discard_draft(&swap.place.on_disk));
        let mut outcome =
            format!(", and has been {}", if is_to_finish { "finished" } else { "taken back" });
        for (index, swap) in
            swaps.iter().enumerate().filter(|(_, swap)| swap.state == State::Changed)
        {
            let remark = if index < reached && !is_to_finish {
                ", so it may still hold its part"
            } else {
                ""
            };
            outcome +=
                &format!("; {} was saved since and is left as it is{remark}", swap.place.path);
        }
        Ok(outcome)
    }

    fn carry_out(&self, changes: &Changeset, direction: Direction) -> Result<()> {
        let swaps = self.swaps(changes, direction)?;
        for Swap { place, state, .. } in swaps.iter().filter(|swap| swap.state != State::Written) {
            if *state == State::Changed {
                let since = if direction == Direction::Apply { "was read" } else { "was edited" };
                return Err(refused(format!("{} has changed since it {since}", place.path))
                    .hint("nothing was written"));
            }
            check_writable(place)?;
        }
        if swaps.iter().all(|swap| swap.state == State::Written) && direction == Direction::Apply {
            return Ok(());
        }
        save(&self.file, &(direction, changes))?;
        let mut written = Vec::new();
        self.write_files(&swaps, 0, &mut written)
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

    /// Writes the files that are still to be written, and lists those in `written`. The journal has
    /// `marks` appended bytes so far.
    fn write_files<'s, 'c>(
        &self,
        swaps: &'s [Swap<'c>],
        marks: usize,
        written: &mut Vec<&'s Swap<'c>>,
    ) -> Result<()> {
        let failed = |cause| Error::io(&self.file, &cause);
        let journal = File::options().write(true).open(&self.file).map_err(failed)?;
        let length = journal.metadata().map_err(failed)?.len() - marks as u64;
        for (swap, count) in
            swaps.iter().zip(1..).filter(|(swap, _)| swap.state == State::Unwritten)
        {
            replace_after(&swap.place.on_disk, swap.to, || journal.set_len(length + count))?;
            written.push(swap);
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

    fn roll_back(&self, written: &[&Swap<'_>]) -> Result<()> {
        written.iter().rev().try_for_each(|swap| replace(&swap.place.on_disk, swap.from))?;
        replace(&self.file, None)
    }

    fn swaps<'c>(&self, changes: &'c Changeset, direction: Direction) -> Result<Vec<Swap<'c>>> {
        let mut swaps = Vec::new();
        for file in changes.files() {
            let (old, new) =
                (file.old.as_ref().map(|old| old.0.as_slice()), Some(file.new.0.as_slice()));
            let (from, to) = if direction == Direction::Apply { (old, new) } else { (new, old) };
            let place = (self.locate)(&file.path)?;
            let state = match read(&place.on_disk)?.as_deref() {
                now if now == to => State::Written,
                now if now == from => State::Unwritten,
                _ => State::Changed,
            };
            swaps.push(Swap { place, from, to, state });
        }
        Ok(swaps)
    }
}

fn save(file: &Path, entry: &impl Serialize) -> Result<()> {
    replace(
        file,
        Some(&postcard::to_stdvec(&(FORMAT, entry)).expect("bytes and texts can be written")),
    )
}

/// Gives the entry, and how many bytes follow it.
fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<(T, usize)>> {
    match read(file)?.as_deref().map(postcard::take_from_bytes::<(u8, T)>) {
        None => Ok(None),
        Some(Ok(((FORMAT, entry), rest))) => Ok(Some((entry, rest.len()))),
        Some(_) => Err(refused(format!(
            "{} is damaged, or from a later version of Percept",
            file.display()
        ))
        .hint("check the files of the last edit, and delete it")),
    }
}
