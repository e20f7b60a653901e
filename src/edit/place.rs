//! Decides which paths an agent or an edit may touch.

use std::path::{Path, PathBuf};

use crate::config::PROJECT_FILE;
use crate::sync::scan::Scanner;
use crate::util::error::{Error, Result};

/// The files and folders of version control systems that do not begin with a dot.
const VISIBLE_VCS_NAMES: [&str; 5] = ["cvs", "_darcs", "_svn", "p4config.txt", "_fossil_"];
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

/// A file inside the project or one of its mounts, whose path leads through no symbolic link.
pub struct Place {
    /// The path from the project's root, written with `/`.
    pub path: String,
    /// The file's location on disk.
    pub on_disk: PathBuf,
}

impl Place {
    /// Checks a typed path and resolves it. `own` lists Percept's own files and folders, which are
    /// refused, and which may lie inside the project under any name.
    pub fn of(typed: &str, scanner: &Scanner, own: &[PathBuf]) -> Result<Place> {
        let refuse = |why: &str| {
            let hint = "give the path of a project file, from the project's root";
            Err(Error::new("refused-path", format!("`{typed}` {why}")).hint(hint))
        };
        let names: Vec<&str> =
            typed.split(['/', '\\']).filter(|name| !["", "."].contains(name)).collect();
        let path = names.join("/");
        let lower = path.to_lowercase();
        if typed.starts_with(['/', '\\'])
            || typed.contains(':')
            || names.contains(&"..")
            || names.is_empty()
        {
            return refuse("is not inside the project");
        }
        if names.iter().any(|name| is_alias_on_windows(name) || name.contains(char::is_control)) {
            return refuse("has a name that some systems take for another");
        }
        // Version control, editors and agents keep the commands that they run in hidden files.
        if lower.split('/').any(|name| name.starts_with('.') || VISIBLE_VCS_NAMES.contains(&name)) {
            return refuse("is hidden, or belongs to version control");
        }
        if let Some(mount) = scanner.absent_mount(&path) {
            return refuse(&format!("is in the mount @{mount}, which was not given"));
        }
        let on_disk = scanner.disk_path(&path);
        let is_settings = lower.split('/').any(|name| name == PROJECT_FILE)
            || lower.split('/').next() == Some("percept");
        if is_settings || own.iter().any(|own| is_within(&on_disk, own)) {
            return refuse("belongs to Percept's settings or index");
        }
        let depth = names.len() - usize::from(!on_disk.starts_with(scanner.root().join(names[0])));
        if on_disk.ancestors().take(depth).any(Path::is_symlink) {
            return refuse("leads through a symbolic link");
        }
        if on_disk.metadata().is_ok_and(|found| !found.is_file()) {
            return refuse("is not a file");
        }
        Ok(Place { path, on_disk })
    }
}

/// Windows drops a final dot or space, reads `GIT~1` as `.git`, and has devices in every folder.
fn is_alias_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_lowercase();
    let is_short_name = stem.len() <= 8
        && stem.rsplit_once('~').is_some_and(|(_, number)| number.parse::<u8>().is_ok());
    let is_port = stem.len() == 4
        && (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.ends_with(char::is_numeric);
    name.ends_with(['.', ' ']) || is_short_name || is_port || DEVICES.contains(&stem.as_str())
}

/// Whether `path` is inside `folder`. Letter case is ignored, as it is on most studios' disks.
fn is_within(path: &Path, folder: &Path) -> bool {
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    lower(path).starts_with(lower(folder))
}
