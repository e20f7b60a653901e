//! Replaces files atomically.
//!
//! New contents are written to a draft beside the file, which is then renamed. The file therefore
//! always has either its old or its new contents.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Place, refused};
use crate::util::error::{Error, Result};

#[cfg(windows)]
const GENERIC_WRITE: u32 = 0x4000_0000;
#[cfg(windows)]
const DELETE: u32 = 0x1_0000;

/// Reads a file, or returns `None` if it does not exist.
pub fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(|cause| Error::io(file, &cause)),
    }
}

/// Refuses a file that a program has open, or that is read-only. A missing file passes.
pub fn check_writable(Place { path, on_disk }: &Place) -> Result<()> {
    if !on_disk.exists() {
        return Ok(());
    }
    let name = on_disk.file_name().unwrap_or_default().to_string_lossy();
    // Excel and LibreOffice each put a lock file beside an open document.
    if let Some(owner) = [format!("~${name}"), format!(".~lock.{name}#")]
        .iter()
        .find(|owner| on_disk.with_file_name(owner).exists())
    {
        let hint = format!("close it; if it is not open, delete the file {owner} beside it");
        return Err(refused(format!("{path} is open in Excel or another program")).hint(hint));
    }
    if on_disk.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(
            refused(format!("{path} is read-only")).hint("check it out first, as with `p4 edit`")
        );
    }
    let mut options = File::options();
    // Windows refuses this while another program holds the file. Replacing it counts as deleting.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, GENERIC_WRITE | DELETE);
    options.write(true).open(on_disk).map(drop).map_err(|cause| {
        refused(format!("{path} cannot be written: {cause}"))
            .hint("close it if it is open, and check its permissions")
    })
}

/// Gives a file new contents, or with `None` removes it.
pub fn replace(file: &Path, bytes: Option<&[u8]>) -> Result<()> {
    replace_after(file, bytes, || Ok(())).map_err(|cause| Error::io(file, &cause))
}

/// Whether a draft of the file was begun and has not replaced it.
pub fn has_draft(file: &Path) -> bool {
    draft_of(file).exists()
}

/// Removes the draft that a killed process may have left beside a file.
pub fn discard_draft(file: &Path) {
    drop(fs::remove_file(draft_of(file)));
}

/// Works like [`replace`], and calls `when_ready` just before the file changes.
pub fn replace_after(
    file: &Path,
    bytes: Option<&[u8]>,
    when_ready: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let Some(bytes) = bytes else { return when_ready().and_then(|()| fs::remove_file(file)) };
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = draft_of(file);
    // The draft is created anew, so that a symbolic link in its place is not followed.
    discard_draft(file);
    let write = || {
        let mut opened = File::create_new(&draft)?;
        if let Ok(old) = file.metadata() {
            opened.set_permissions(old.permissions())?;
        }
        opened.write_all(bytes)?;
        opened.sync_all()?;
        when_ready()
    };
    write().and_then(|()| fs::rename(&draft, file)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Returns the path of a file's draft. The name is hidden, so that no engine imports the draft.
fn draft_of(file: &Path) -> PathBuf {
    let name = blake3::hash(file.file_name().unwrap_or_default().as_encoded_bytes()).to_hex();
    file.with_file_name(format!(".percept-{}.tmp", &name[..12]))
}
