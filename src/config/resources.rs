//! The data folders that are built into the binary, with what a project adds or overrides under `percept/`.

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

pub fn extractors(root: Option<&Path>) -> Result<Files, ConfigError> {
    load(&EXTRACTORS, root, "extractors", ".toml")
}

pub fn views(root: Option<&Path>) -> Result<Files, ConfigError> {
    load(&VIEWS, root, "views", ".jinja")
}

/// With those of a folder of the user's, and none of a project's.
pub fn user_views(dir: Option<&Path>) -> Result<Files, ConfigError> {
    let mut files = views(None)?;
    dir.filter(|dir| dir.is_dir()).map_or(Ok(()), |dir| add_own(dir, "", ".jinja", &mut files))?;
    Ok(files)
}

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
    // A link could lead out of the project, and a template would then print what it points at.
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
    let failed = |path: &Path, error: std::io::Error| ConfigError {
        path: path.to_owned(),
        cause: error.to_string(),
    };
    for entry in dir.read_dir().map_err(|error| failed(dir, error))? {
        let entry = entry.map_err(|error| failed(dir, error))?;
        let (path, name) =
            (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        let kind = entry.file_type().map_err(|error| failed(&path, error))?;
        if kind.is_dir() {
            add_own(&path, &format!("{name}/"), ending, files)?;
        } else if kind.is_file() && name.ends_with(ending) {
            files.insert(
                name,
                decode::read_text(&path).map_err(|error| failed(&path, error))?.into(),
            );
        }
    }
    Ok(())
}
