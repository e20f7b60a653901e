//! Lets plain `git diff` show workbooks, documents and Blueprints.

use std::path::{Path, PathBuf};

use super::{Listener, Options, locate};
use crate::config::{ProjectConfig, UserConfig, resources};
use crate::extract::Extractors;
use crate::history::stable_text;
use crate::sync::extract_from;
use crate::sync::other::Git;
use crate::sync::scan::Marks;
use crate::util::decode;
use crate::util::error::{Error, Result};

/// The formats that are read and that git takes for binary.
const BINARY: &str = "xlsx xlsm xlsb xls ods et docx docm wps pdf uasset umap";

/// Returns a text of any file that Percept reads, in which only what was edited differs between
/// versions. It needs no index. A file that cannot be understood gives one line with the reason.
pub fn textconv(options: &Options, file: &Path) -> Result<String> {
    let file = std::path::absolute(file).map_err(|cause| Error::io(file, &cause))?;
    if !file.metadata().map_err(|cause| Error::io(&file, &cause))?.is_file() {
        return Err(Error::new("bad-argument", format!("{} is not a file", file.display())));
    }
    let quiet = Options { listener: Listener::default(), ..options.clone() };
    let root = locate::find_root(&quiet, false).map(|root| root.dir).unwrap_or_default();
    let user = locate::user_config_file()
        .map(|own| UserConfig::load(&own))
        .transpose()?
        .unwrap_or_default();
    let mut extractors =
        Extractors::new(&ProjectConfig::load(&root)?.0, resources::extractors(Some(&root))?)?;
    locate::add_readers(&mut extractors, &root, &user)?;
    // Git passes an old version as a temporary file, so only the name may decide how it is read.
    let (entry, extraction) =
        extract_from(&extractors, &root, (&locate::folder_name(&file), Marks::default()), &file);
    Ok(stable_text(&entry, &extraction))
}

/// Makes git compare binary formats by their [`textconv`]. `program` is the path of `percept`.
/// Returns the attributes file, and whether anything was changed.
///
/// Both settings go into git's own folder. There they outrank the `diff=lfs` or `binary` of a
/// `.gitattributes`, and do not touch those who have no Percept.
pub fn set_up_git(options: &Options, program: &Path) -> Result<(PathBuf, bool)> {
    let root = locate::find_root(options, false)?.dir;
    let git = Git::open(&root)?;
    let is_on_path = which::which("percept")
        .is_ok_and(|found| dunce::canonicalize(found).ok() == dunce::canonicalize(program).ok());
    // Git runs the command in a POSIX shell, also on Windows.
    let quoted = || format!("'{}'", program.to_string_lossy().replace('\'', r"'\''"));
    let command = format!("{} textconv --", if is_on_path { "percept".into() } else { quoted() });
    let is_set =
        git.run(&["config", "--local", "diff.percept.textconv"]).is_ok_and(|own| own == command);
    git.run(&["config", "--local", "diff.percept.textconv", &command])?;

    let file = git.own_file("info/attributes")?;
    let old = if file.exists() {
        decode::read_text(&file).map_err(|cause| Error::io(&file, &cause))?
    } else {
        String::new()
    };
    let any_case = |extension: &str| {
        extension.chars().map(|c| format!("[{c}{}]", c.to_ascii_uppercase())).collect::<String>()
    };
    let wanted =
        BINARY.split(' ').map(|extension| format!("*.{} diff=percept", any_case(extension)));
    let missing: Vec<String> = wanted.filter(|line| old.lines().all(|own| own != line)).collect();
    let lines = old.lines().chain(missing.iter().map(String::as_str));
    std::fs::create_dir_all(file.parent().unwrap_or(&root))
        .and_then(|()| {
            std::fs::write(&file, lines.flat_map(|line| [line, "\n"]).collect::<String>())
        })
        .map_err(|cause| Error::io(&file, &cause))?;
    Ok((file, !is_set || !missing.is_empty()))
}
