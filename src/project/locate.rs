//! Works out where things are: the project's root, its mounts, its index and the user's config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::{BaseStrategy, choose_base_strategy};

use super::Options;
use crate::config::{PROJECT_FILE, ProjectConfig, UserConfig};
use crate::extract::Extractors;
use crate::record::path;
use crate::sync::scan::{Mount, Scanner};
use crate::util::error::{Error, Result};

/// The folder in a project's root that holds the index by default.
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

/// A project's folder.
#[derive(Clone)]
pub struct Root {
    /// The absolute path, with links resolved.
    pub dir: PathBuf,
    /// False for a folder that nothing marks as a project, from which a MongoDB store is only read.
    pub is_checkout: bool,
}

/// Returns the root that the options give, or else searches from the current folder upward. With
/// `has_server`, finding no project is fine, since the index is read from MongoDB.
pub fn find_root(options: &Options, has_server: bool) -> Result<Root> {
    if let Some(given) = &options.root {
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
        ROOT_MARKERS.iter().any(|marker| dir.join(marker).exists())
            || entries(dir).any(|entry| entry.extension().is_some_and(|found| found == "uproject"))
    };
    // A checkout that the project around it does not index, such as a git worktree, is a project
    // of its own.
    let ours = nearest(&is_ours, None).filter(|outer| {
        nearest(&is_project, Some(outer)).is_none_or(|inner| is_indexed_by(outer, inner))
    });
    let shown = current.display();
    match ours.or_else(|| nearest(&is_project, None)) {
        Some(root) => Ok(Root { dir: root.to_owned(), is_checkout: true }),
        None if has_server && is_too_wide(&current) => Ok(Root {
            dir: create(&required_cache_dir()?.join("no-checkout"))?,
            is_checkout: false,
        }),
        None if has_server => Ok(Root { dir: current, is_checkout: false }),
        None if is_too_wide(&current) => {
            let message = format!("{shown} is too wide to be taken for a project");
            Err(Error::new("no-project", message).hint(
                "go to a project's folder or name one with -C DIR; `-C .` indexes this one all the \
                 same",
            ))
        }
        None => {
            options.listener.warn(&format!(
                "no project was found above, so the root is the current folder, {shown}"
            ));
            Ok(Root { dir: current, is_checkout: true })
        }
    }
}

/// Returns whether the project at `root` indexes the folder `inner`.
fn is_indexed_by(root: &Path, inner: &Path) -> bool {
    let exclusion = || {
        let path = path::join("", &inner.strip_prefix(root).ok()?.to_string_lossy())
            .filter(|path| !path.is_empty())?;
        // Invalid settings are reported later, when the project is opened.
        let (config, _) = ProjectConfig::load(root).ok()?;
        Scanner::new(root, Vec::new(), &config.scan, root).ok()?.exclusion(&path).ok()?
    };
    exclusion().is_none()
}

/// Returns the paths of a folder's entries, or nothing if the folder cannot be read.
pub fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> {
    dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns the last part of a folder's path.
pub fn folder_name(dir: &Path) -> String {
    dir.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Returns `NAME-HASH` for a folder, where the hash is of the folder's path and `suffix`.
pub fn hashed_name(dir: &Path, suffix: &str) -> String {
    let hash = blake3::hash(&[dir.as_os_str().as_encoded_bytes(), suffix.as_bytes()].concat());
    format!("{}-{}", folder_name(dir), &hash.to_hex()[..12])
}

/// Resolves `path`, which must be an existing folder.
fn folder(path: &Path) -> Result<PathBuf> {
    match dunce::canonicalize(path) {
        Ok(real) if real.is_dir() => Ok(real),
        Ok(_) => Err(Error::new("no-folder", format!("{} is not a folder", path.display()))),
        Err(cause) => Err(Error::new("no-folder", format!("{}: {cause}", path.display()))),
    }
}

/// Returns the project's mounts. A mount that is `given` overrules a mount of the same name in the
/// user's config.
pub fn mounts(root: &Path, user: &UserConfig, given: Vec<(String, PathBuf)>) -> Result<Vec<Mount>> {
    let configured = user.for_root(root).into_iter().flat_map(|settings| &settings.mounts);
    let by_name: BTreeMap<String, PathBuf> =
        configured.map(|(name, dir)| (name.clone(), root.join(dir))).chain(given).collect();
    let mount = |(name, dir): (String, PathBuf)| {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            let message = format!("`{name}` cannot be the name of a mount");
            return Err(
                Error::new("bad-argument", message).hint("use letters, digits, `_` and `-`")
            );
        }
        let dir = folder(&dir).map_err(|error| Error {
            message: format!("the mount `{name}`: {}", error.message),
            ..error
        })?;
        Ok(Mount { name, dir })
    };
    by_name.into_iter().map(mount).collect()
}

/// Adds the user's external readers for this project. A script that a reader's command names counts
/// as part of the reader, so editing the script causes a reindex.
pub fn add_readers(extractors: &mut Extractors, root: &Path, user: &UserConfig) -> Result<()> {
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
    Ok(())
}

/// Returns the path of the user's config file, which need not exist.
pub fn user_config_file() -> Option<PathBuf> {
    path_from_env("PERCEPT_CONFIG").or_else(|| {
        Some(choose_base_strategy().ok()?.config_dir().join("percept").join("config.toml"))
    })
}

/// Returns the folder where the user may keep their own prompts for the agent layer.
pub fn user_views_dir() -> Option<PathBuf> {
    Some(user_config_file()?.with_file_name("views"))
}

/// Returns the default folder for kept data, which is out of reach of `git clean`.
pub fn data_dir() -> Option<PathBuf> {
    path_from_env("PERCEPT_DATA_DIR")
        .or_else(|| Some(choose_base_strategy().ok()?.data_dir().join("percept")))
}

/// Returns the folder for downloaded models, and for indexes that cannot be in their project.
pub fn cache_dir() -> Option<PathBuf> {
    path_from_env("PERCEPT_CACHE_DIR")
        .or_else(|| Some(choose_base_strategy().ok()?.cache_dir().join("percept")))
}

fn path_from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn required_cache_dir() -> Result<PathBuf> {
    cache_dir().ok_or_else(|| {
        Error::new("no-folder", "there is no home folder to keep the index in")
            .hint("choose a folder with PERCEPT_CACHE_DIR or --index-dir")
    })
}

/// Creates a folder if it is missing, and returns its resolved path.
fn create(dir: &Path) -> Result<PathBuf> {
    fs::create_dir_all(dir).and_then(|()| dunce::canonicalize(dir)).map_err(|cause| {
        Error::io(dir, &cause).hint("choose a folder that can be written with --index-dir")
    })
}

/// Returns the index folder, and creates it if it is missing. Outside a checkout, each workspace
/// has its own index folder.
pub fn index_dir(
    Root { dir: root, is_checkout }: &Root,
    given: Option<&Path>,
    workspace: &str,
) -> Result<PathBuf> {
    if let Some(given) = given {
        let dir = create(given)?;
        return if dir == *root {
            Err(Error::new("bad-argument", "the index folder cannot be the project's root")
                .hint("give it a folder of its own"))
        } else {
            Ok(dir)
        };
    }
    let inside = root.join(OWN_FOLDER);
    let suits_root = inside.is_dir() || *is_checkout && !is_perforce(root) && !is_on_network(root);
    if suits_root && create_own_folder(&inside).is_ok() {
        return Ok(inside);
    }
    let name = hashed_name(root, if *is_checkout { "" } else { workspace });
    create(&required_cache_dir()?.join("indexes").join(name))
}

fn create_own_folder(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    // A clone can bring links with it, which would lead writes to files outside the project.
    if dir.is_symlink()
        || dir.read_dir()?.any(|entry| entry.is_ok_and(|entry| entry.path().is_symlink()))
    {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    // Opening the file for writing also shows whether the folder can be written.
    let mut ignore_file =
        fs::File::options().create(true).append(true).open(dir.join(".gitignore"))?;
    if ignore_file.metadata()?.len() == 0 {
        io::Write::write_all(&mut ignore_file, b"*\n")
    } else {
        Ok(())
    }
}

/// Returns whether `root` is under Perforce, which does not read a folder's `.gitignore` and would
/// offer the index for submission.
fn is_perforce(root: &Path) -> bool {
    let mut markers = PERFORCE_MARKERS.iter().map(PathBuf::from).chain(path_from_env("P4CONFIG"));
    markers.any(|marker| root.join(marker).is_file())
        || !root.join(".git").exists()
            && root.ancestors().any(|dir| dir.join(PERFORCE_MARKERS[0]).is_file())
}

/// Returns whether `root` is on a network drive, where SQLite's locks and file events cannot be
/// relied on.
pub fn is_on_network(root: &Path) -> bool {
    let written = root.to_string_lossy();
    let is_share = written.starts_with(r"\\?\UNC\")
        || written.starts_with(r"\\") && !written.starts_with(r"\\?\");
    is_share || file_system_of(root).is_some_and(|system| is_remote(&system))
}

/// Returns whether `system` is a name that Linux or macOS gives to a network file system.
fn is_remote(system: &str) -> bool {
    "nfs nfs4 cifs smb3 smbfs afpfs webdav 9p drvfs fuse.sshfs macfuse"
        .split(' ')
        .any(|name| name == system)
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

/// Finds the file system of `root` in a table that has a line for each mount, with its device,
/// folder and file system.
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
