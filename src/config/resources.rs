//! The data folders that are built into the binary, with what a project adds or overrides under
//! `percept/`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use crate::config::ConfigError;
use crate::util::decode;

static EXTRACTORS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/extractors");
static SUMMARY_SCHEMAS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/schemas/summaries");
static VIEWS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/views");

/// The files of one data folder, by their path in it.
pub type Files = BTreeMap<String, Cow<'static, str>>;

/// The languages' manifests and rules, with those of the project at `root`.
pub fn extractors(root: Option<&Path>) -> Result<Files, ConfigError> {
    load(&EXTRACTORS, root, "extractors", ".toml")
}

/// The templates, with those of the project at `root`.
pub fn views(root: Option<&Path>) -> Result<Files, ConfigError> {
    load(&VIEWS, root, "views", ".jinja")
}

/// The templates, with those in the user's folder `dir`. A project's templates are left out.
pub fn user_views(dir: Option<&Path>) -> Result<Files, ConfigError> {
    let mut files = views(None)?;
    if let Some(dir) = dir.filter(|dir| dir.is_dir()) {
        add_own(dir, "", ".jinja", &mut files)?;
    }
    Ok(files)
}

/// The schemas of summaries, with those of the project at `root`.
pub fn summary_schemas(root: Option<&Path>) -> Result<Files, ConfigError> {
    load(&SUMMARY_SCHEMAS, root, "schemas/summaries", ".toml")
}

fn load(
    built_in: &'static Dir<'static>,
    root: Option<&Path>,
    folder: &str,
    ending: &str,
) -> Result<Files, ConfigError> {
    let mut files = Files::new();
    add_built_in(built_in, ending, &mut files);
    let Some(own) = root.map(|root| root.join("percept")) else { return Ok(files) };
    // A symbolic link could lead out of the project, and a template would then print its target.
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    if Path::new(folder)
        .ancestors()
        .all(|below| is_folder(&own.join(below).components().collect::<PathBuf>()))
    {
        add_own(&own.join(folder), "", ending, &mut files)?;
    }
    Ok(files)
}

fn add_built_in(dir: &'static Dir<'static>, ending: &str, files: &mut Files) {
    for entry in dir.entries() {
        match entry {
            DirEntry::Dir(inner) => add_built_in(inner, ending, files),
            DirEntry::File(file) => {
                let name = file.path().to_string_lossy().replace('\\', "/");
                if name.ends_with(ending) {
                    files.insert(name, String::from_utf8_lossy(file.contents()));
                }
            }
        }
    }
}

fn add_own(dir: &Path, prefix: &str, ending: &str, files: &mut Files) -> Result<(), ConfigError> {
    let failed = |error| ConfigError::new(dir, error);
    for entry in dir.read_dir().map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let path = entry.path();
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let failed = |error| ConfigError::new(&path, error);
        let kind = entry.file_type().map_err(failed)?;
        if kind.is_dir() {
            add_own(&path, &format!("{name}/"), ending, files)?;
        } else if kind.is_file() && name.ends_with(ending) {
            files.insert(name, decode::read_text(&path).map_err(failed)?.into());
        }
    }
    Ok(())
}
