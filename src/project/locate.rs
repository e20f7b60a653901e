//! Works out where things are: the project's root, its mounts, its index and the user's config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;

use super::Listener;
use crate::config::{PROJECT_FILE, ProjectConfig, UserConfig};
use crate::extract::Extractors;
use crate::record::path;
use crate::sync::scan::{Mount, Scanner};
use crate::util::error::{Error, Result};

pub const OWN_FOLDER: &str = ".percept";
const ROOT_MARKERS: [&str; 8] = [
    "project.godot",
    "ProjectSettings/ProjectVersion.txt",
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".plastic",
    ".p4config",
];
const PERFORCE_MARKERS: [&str; 5] =
    [".p4config", "p4config.txt", ".p4ignore", ".p4ignore.txt", "p4ignore.txt"];

#[derive(Clone)]
pub struct Root {
    pub dir: PathBuf,
    /// False for a folder that nothing marks as a project, from which a studio's store is read.
    pub is_checkout: bool,
}

pub fn root(given: Option<&Path>, listener: &Listener) -> Result<PathBuf> {
    Ok(find_root(given, false, listener)?.dir)
}

pub fn find_root(given: Option<&Path>, has_studio: bool, listener: &Listener) -> Result<Root> {
    if let Some(given) = given {
        let dir = folder(given).map_err(|error| error.hint("-C takes the folder of a project"))?;
        return Ok(Root { dir, is_checkout: true });
    }
    let current = folder(Path::new("."))?;
    let home = etcetera::home_dir().ok().and_then(|home| dunce::canonicalize(home).ok());
    let is_too_wide = |dir: &Path| {
        dir.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(dir))
    };
    let nearest = |is_marked: &dyn Fn(&Path) -> bool, top: Option<&Path>| {
        let way = current.ancestors().take_while(|dir| !is_too_wide(dir));
        way.take_while(|dir| top.is_none_or(|top| dir.starts_with(top))).find(|dir| is_marked(dir))
    };
    let is_ours = |dir: &Path| dir.join(PROJECT_FILE).is_file() || dir.join(OWN_FOLDER).is_dir();
    let is_project = |dir: &Path| {
        let mut entries = dir.read_dir().into_iter().flatten().flatten();
        ROOT_MARKERS.iter().any(|marker| dir.join(marker).exists())
            || entries
                .any(|entry| entry.path().extension().is_some_and(|ending| ending == "uproject"))
    };
    // A checkout that the project around it leaves out, such as a git worktree, is a project of its own.
    let ours = nearest(&is_ours, None).filter(|outer| {
        nearest(&is_project, Some(outer)).is_none_or(|inner| is_indexed_by(outer, inner))
    });
    match ours.or_else(|| nearest(&is_project, None)) {
        Some(root) => Ok(Root { dir: root.to_owned(), is_checkout: true }),
        None if has_studio => {
            let dir = if is_too_wide(&current) { made(&needed_cache_dir()?.join("no-checkout"))? } else { current };
            Ok(Root { dir, is_checkout: false })
        }
        None if is_too_wide(&current) => {
            Err(Error::new("no-project", format!("{} is too wide to be taken for a project", current.display()))
                .hint("go to a project's folder or name one with -C DIR; `-C .` indexes this one all the same"))
        }
        None => {
            listener
                .warn(&format!("no project was found above, so the root is the current folder, {}", current.display()));
            Ok(Root { dir: current, is_checkout: true })
        }
    }
}

fn is_indexed_by(root: &Path, inner: &Path) -> bool {
    let Some(path) = inner
        .strip_prefix(root)
        .ok()
        .and_then(|rest| path::join("", &rest.to_string_lossy()))
        .filter(|path| !path.is_empty())
    else {
        return true;
    };
    // Wrong settings are reported when the project is opened.
    let scanner = ProjectConfig::load(root)
        .ok()
        .and_then(|(config, _)| Scanner::new(root, Vec::new(), &config.scan, root).ok());
    !scanner.is_some_and(|scanner| matches!(scanner.exclusion(&path), Ok(Some(_))))
}

fn folder(path: &Path) -> Result<PathBuf> {
    match dunce::canonicalize(path) {
        Ok(real) if real.is_dir() => Ok(real),
        Ok(_) => Err(Error::new("no-folder", format!("{} is not a folder", path.display()))),
        Err(cause) => Err(Error::new("no-folder", format!("{}: {cause}", path.display()))),
    }
}

/// A mount that is `given` overrules one of the same name in the user's config.
pub fn mounts(root: &Path, user: &UserConfig, given: Vec<(String, PathBuf)>) -> Result<Vec<Mount>> {
    let configured = user.for_root(root).into_iter().flat_map(|settings| &settings.mounts);
    let by_name: BTreeMap<String, PathBuf> =
        configured.map(|(name, dir)| (name.clone(), root.join(dir))).chain(given).collect();
    let mount = |(name, dir): (String, PathBuf)| {
        if name.is_empty()
            || !name
                .chars()
                .all(|character| character.is_alphanumeric() || "_-".contains(character))
        {
            return Err(Error::new(
                "bad-argument",
                format!("`{name}` cannot be the name of a mount"),
            )
            .hint("use letters, digits, `_` and `-`"));
        }
        let dir = folder(&dir).map_err(|error| Error {
            message: format!("the mount `{name}`: {}", error.message),
            ..error
        })?;
        Ok(Mount { name, dir })
    };
    by_name.into_iter().map(mount).collect()
}

/// Adds the user's readers for this project. A script that one names is part of it, so editing that reindexes.
pub fn with_readers(
    mut extractors: Extractors,
    root: &Path,
    user: &UserConfig,
) -> Result<Extractors> {
    for reader in user.for_root(root).into_iter().flat_map(|settings| &settings.readers) {
        let is_small = |file: &PathBuf| {
            file.metadata().is_ok_and(|found| found.is_file() && found.len() < 1 << 20)
        };
        let scripts: Vec<u8> = reader
            .command
            .iter()
            .map(|word| root.join(word))
            .filter(is_small)
            .flat_map(fs::read)
            .flatten()
            .collect();
        extractors.add_reader(reader, &scripts).map_err(|cause| {
            Error::new(
                "bad-config",
                format!("the reader for `{}` in your config: {cause}", reader.files),
            )
        })?;
    }
    Ok(extractors)
}

pub fn user_config_file() -> Option<PathBuf> {
    let default = || {
        Some(
            etcetera::choose_base_strategy().ok()?.config_dir().join("percept").join("config.toml"),
        )
    };
    env::var_os("PERCEPT_CONFIG")
        .filter(|file| !file.is_empty())
        .map(PathBuf::from)
        .or_else(default)
}

/// Where the user may keep prompts of their own for the agent layer.
pub fn user_views_dir() -> Option<PathBuf> {
    Some(user_config_file()?.with_file_name("views"))
}

/// Where kept data lies by default, out of reach of `git clean`.
pub fn data_dir() -> Option<PathBuf> {
    let default = || Some(etcetera::choose_base_strategy().ok()?.data_dir().join("percept"));
    env::var_os("PERCEPT_DATA_DIR")
        .filter(|dir| !dir.is_empty())
        .map(PathBuf::from)
        .or_else(default)
}

pub fn cache_dir() -> Option<PathBuf> {
    let default = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("percept"));
    env::var_os("PERCEPT_CACHE_DIR")
        .filter(|dir| !dir.is_empty())
        .map(PathBuf::from)
        .or_else(default)
}

fn needed_cache_dir() -> Result<PathBuf> {
    let homeless = || Error::new("no-folder", "there is no home folder to keep the index in");
    cache_dir()
        .ok_or_else(|| homeless().hint("choose a folder with PERCEPT_CACHE_DIR or --index-dir"))
}

fn made(dir: &Path) -> Result<PathBuf> {
    let made = fs::create_dir_all(dir).and_then(|()| dunce::canonicalize(dir));
    made.map_err(|cause| {
        Error::io(dir, &cause).hint("choose a folder that can be written with --index-dir")
    })
}

/// The index folder, made if it is missing. With no checkout, each workspace has its own.
pub fn index_dir(
    Root { dir: root, is_checkout }: &Root,
    given: Option<&Path>,
    workspace: &str,
) -> Result<PathBuf> {
    if let Some(given) = given {
        let dir = made(given)?;
        return if dir == *root {
            Err(Error::new("bad-argument", "the index folder cannot be the project's root")
                .hint("give it a folder of its own"))
        } else {
            Ok(dir)
        };
    }
    let inside = root.join(OWN_FOLDER);
    let suits_root = inside.is_dir() || *is_checkout && !is_perforce(root) && !is_on_network(root);
    if suits_root && make_own_folder(&inside).is_ok() {
        return Ok(inside);
    }
    let whose = if *is_checkout { "" } else { workspace };
    let hash =
        blake3::hash(&[root.as_os_str().as_encoded_bytes(), whose.as_bytes()].concat()).to_hex();
    made(&needed_cache_dir()?.join("indexes").join(format!(
        "{}-{}",
        root.file_name().unwrap_or_default().to_string_lossy(),
        &hash[..12]
    )))
}

fn make_own_folder(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    // A clone can bring links with it, through which we would write to files outside the project.
    if dir.is_symlink()
        || dir.read_dir()?.any(|entry| entry.is_ok_and(|entry| entry.path().is_symlink()))
    {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    // Opening it for writing also shows whether the folder is ours to write.
    let mut ignore_file =
        fs::File::options().create(true).append(true).open(dir.join(".gitignore"))?;
    if ignore_file.metadata()?.len() == 0 {
        io::Write::write_all(&mut ignore_file, b"*\n")
    } else {
        Ok(())
    }
}

/// Perforce does not read a folder's `.gitignore`, and would offer the index for submission.
fn is_perforce(root: &Path) -> bool {
    let named = env::var_os("P4CONFIG").filter(|name| !name.is_empty()).map(PathBuf::from);
    let is_marked = |dir: &Path| {
        PERFORCE_MARKERS
            .iter()
            .map(PathBuf::from)
            .chain(named.clone())
            .any(|marker| dir.join(marker).is_file())
    };
    is_marked(root)
        || !root.join(".git").exists()
            && root.ancestors().any(|dir| dir.join(PERFORCE_MARKERS[0]).is_file())
}

/// SQLite's locks cannot be relied on over a network.
pub fn is_on_network(root: &Path) -> bool {
    let written = root.to_string_lossy();
    let is_share = written.starts_with(r"\\?\UNC\")
        || written.starts_with(r"\\") && !written.starts_with(r"\\?\");
    is_share || file_system_of(root).is_some_and(|system| is_remote(&system))
}

/// Knows the names that Linux and macOS give to network file systems.
fn is_remote(system: &str) -> bool {
    [
        "nfs",
        "nfs4",
        "cifs",
        "smb3",
        "smbfs",
        "afpfs",
        "webdav",
        "9p",
        "drvfs",
        "fuse.sshfs",
        "macfuse",
    ]
    .contains(&system)
}

#[cfg(target_vendor = "apple")]
fn file_system_of(root: &Path) -> Option<String> {
    let name = rustix::fs::statfs(root).ok()?.f_fstypename;
    Some(
        name.iter()
            .take_while(|letter| **letter != 0)
            .map(|letter| *letter as u8 as char)
            .collect(),
    )
}

#[cfg(not(target_vendor = "apple"))]
fn file_system_of(root: &Path) -> Option<String> {
    file_system_in(&fs::read_to_string("/proc/self/mounts").ok()?, root).map(String::from)
}

/// `table` has a line for each mount: its device, its folder and its file system.
#[cfg(not(target_vendor = "apple"))]
fn file_system_in<'a>(table: &'a str, root: &Path) -> Option<&'a str> {
    let mounts = table.lines().filter_map(|line| {
        let mut columns = line.split(' ').skip(1);
        Some((columns.next()?.replace("\\040", " "), columns.next()?))
    });
    mounts
        .filter(|(place, _)| root.starts_with(place))
        .max_by_key(|(place, _)| place.len())
        .map(|(_, system)| system)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_system_of_a_folder_is_known() {
        let scratch = tempfile::tempdir().unwrap();
        assert!(
            cfg!(windows)
                || file_system_of(scratch.path()).is_some_and(|system| !is_remote(&system))
        );
        assert!(is_on_network(Path::new(r"\\server\games")));
        #[cfg(not(target_vendor = "apple"))]
        {
            let table = "/dev/sda / ext4 rw 0 0\n//nas/art /mnt/my\\040art cifs rw 0 0\n";
            assert!(file_system_in(table, Path::new("/mnt/my art/game")).is_some_and(is_remote));
        }
    }
}
