//! Puts a changeset on disk, and takes it back.
//!
//! Each file is written beside its place and then renamed, so it is always the old one or the new one. The journal
//! comes first, so a write of several files that was cut off can be finished or undone.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Changeset, Place, refused};
use crate::error::{Error, Result};
use crate::lock::Lock;

const JOURNAL_FORMAT: u8 = 1;

/// One file's way from one content to another. `None` is no file.
struct Swap<'a> {
    place: Place,
    from: Option<&'a [u8]>,
    to: Option<&'a [u8]>,
}

type Locate<'a> = &'a dyn Fn(&str) -> Result<Place>;

/// `None` where there is no such file.
pub fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(|cause| Error::io(file, &cause)),
    }
}

/// Writes all files or, after an error, none.
pub fn write(changes: &Changeset, locate: Locate<'_>, journal: &Path) -> Result<()> {
    let _lock = lock(journal)?;
    let swaps = pending(swaps(changes, locate)?, "was read")?;
    if swaps.is_empty() {
        return Ok(());
    }
    let entry = postcard::to_stdvec(&(JOURNAL_FORMAT, changes)).expect("bytes and texts can be written");
    let earlier = read(journal)?;
    replace(journal, Some(&entry)).map_err(|cause| Error::io(journal, &cause))?;
    // Nothing was changed then, so the edit before is still the one to undo.
    carry_out(&swaps).inspect_err(|_| drop(replace(journal, earlier.as_deref())))
}

/// Restores the files of the last write, and gives their paths.
pub fn undo(locate: Locate<'_>, journal: &Path) -> Result<Vec<String>> {
    let _lock = lock(journal)?;
    let entry = read(journal)?.ok_or_else(|| refused("there is no edit to undo"))?;
    let Ok((JOURNAL_FORMAT, changes)) = postcard::from_bytes::<(u8, Changeset)>(&entry) else {
        return Err(refused(format!("{} is damaged, or from a later version of Percept", journal.display())));
    };
    let reversed = swaps(&changes, locate)?.into_iter().map(|swap| Swap { from: swap.to, to: swap.from, ..swap });
    carry_out(&pending(reversed.collect(), "was edited")?)?;
    replace(journal, None).map_err(|cause| Error::io(journal, &cause))?;
    Ok(changes.paths())
}

fn lock(journal: &Path) -> Result<Lock> {
    let file = journal.with_extension("lock");
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| Lock::wait(&file)).map_err(|cause| Error::io(&file, &cause))
}

fn swaps<'a>(changes: &'a Changeset, locate: Locate<'_>) -> Result<Vec<Swap<'a>>> {
    let mut swaps = Vec::new();
    for file in changes.files() {
        let from = file.old.as_ref().map(|old| old.0.as_slice());
        swaps.push(Swap { place: locate(&file.path)?, from, to: Some(&file.new.0) });
    }
    Ok(swaps)
}

/// Those that are still to be made, if all of them can be.
fn pending<'a>(swaps: Vec<Swap<'a>>, since: &str) -> Result<Vec<Swap<'a>>> {
    let mut pending = Vec::new();
    for swap in swaps {
        let Place { path, on_disk } = &swap.place;
        match read(on_disk)?.as_deref() {
            now if now == swap.to => continue,
            now if now != swap.from => {
                return Err(refused(format!("{path} has changed since it {since}")).hint("nothing was written"));
            }
            None => {}
            Some(_) => check_writable(&swap.place)?,
        }
        pending.push(swap);
    }
    Ok(pending)
}

fn check_writable(Place { path, on_disk }: &Place) -> Result<()> {
    let name = on_disk.file_name().unwrap_or_default().to_string_lossy();
    // Excel's owner file, and LibreOffice's.
    if let Some(owner) =
        [format!("~${name}"), format!(".~lock.{name}#")].iter().find(|owner| on_disk.with_file_name(owner).exists())
    {
        let hint = format!("close it; if it is not open, delete the file {owner} beside it");
        return Err(refused(format!("{path} is open in Excel or another program")).hint(hint));
    }
    if on_disk.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(refused(format!("{path} is read-only")).hint("check it out first, as with `p4 edit`"));
    }
    // On Windows this is how a file that a program holds shows.
    let opened = File::options().write(true).open(on_disk);
    opened.map(drop).map_err(|cause| {
        refused(format!("{path} cannot be written: {cause}")).hint("close it if it is open, and check its permissions")
    })
}

fn carry_out(swaps: &[Swap<'_>]) -> Result<()> {
    for (done, swap) in swaps.iter().enumerate() {
        if let Err(cause) = replace(&swap.place.on_disk, swap.to) {
            let is_restored = |earlier: &&Swap<'_>| replace(&earlier.place.on_disk, earlier.from).is_ok();
            let left: Vec<&str> = swaps[..done]
                .iter()
                .filter(|earlier| !is_restored(earlier))
                .map(|left| left.place.path.as_str())
                .collect();
            let hint = if left.is_empty() {
                "nothing was changed".into()
            } else {
                format!("these stay changed: {}", left.join(", "))
            };
            return Err(Error::io(&swap.place.on_disk, &cause).hint(hint));
        }
    }
    Ok(())
}

fn replace(file: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
    let Some(bytes) = bytes else { return fs::remove_file(file) };
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = draft_of(file);
    // One that a killed process left. Creating it anew also follows no link.
    drop(fs::remove_file(&draft));
    let write = || {
        let mut opened = File::create_new(&draft)?;
        if let Ok(old) = file.metadata() {
            opened.set_permissions(old.permissions())?;
        }
        opened.write_all(bytes)?;
        opened.sync_all()
    };
    write().and_then(|()| fs::rename(&draft, file)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Hidden, so that no engine imports it.
fn draft_of(file: &Path) -> PathBuf {
    let name = blake3::hash(file.file_name().unwrap_or_default().as_encoded_bytes()).to_hex();
    file.with_file_name(format!(".percept-{}.tmp", &name[..12]))
}
