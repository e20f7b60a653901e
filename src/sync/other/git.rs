//! Asks the `git` program about a repository.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::util::error::{Error, Result};
use crate::util::process;

/// The mode of a submodule in a tree.
pub const SUBMODULE: &str = "160000";

/// Git, run in a project's folder, which may lie below the top of its repository.
pub struct Git<'a> {
    root: &'a Path,
    /// The way from the top of the repository to the project. It is empty or ends in `/`.
    pub prefix: String,
}

/// The mode and id of each file, by its path in the project.
pub type Tree = BTreeMap<String, (String, String)>;

impl<'a> Git<'a> {
    /// Fails if git is not installed, or `root` is not in a repository.
    pub fn open(root: &'a Path) -> Result<Git<'a>> {
        let git = Git { root, prefix: String::new() };
        Ok(Git { prefix: git.run(&["rev-parse", "--show-prefix"])?, ..git })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = process::command("git", self.root);
        // These keep `status` from writing git's index, and from starting a file monitor.
        command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
        command
    }

    /// Runs a command, and returns what it prints without the last line break.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).stdin(Stdio::null()).output().map_err(not_started)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Error::new(
                "git",
                format!("git: {}", said.trim().trim_start_matches("fatal: ")),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    /// The place of a file in git's own folder, such as `info/attributes`.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join(self.run(&["rev-parse", "--git-path", name])?))
    }

    /// The id of what a name such as `HEAD~1` stands for. `sort` is `commit` or `tree`.
    pub fn resolve(&self, name: &str, sort: &str) -> Result<String> {
        let verify =
            |name: &str| self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
        verify(name)
            .and_then(|id| verify(&format!("{id}^{{{sort}}}")))
            .map_err(|_| self.no_revision(name))
    }

    /// The error for a revision that cannot be found.
    pub fn no_revision(&self, name: &str) -> Error {
        if self.run(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
        {
            Error::new("no-revision", format!("there is no revision `{name}` in this shallow clone"))
                .hint("run `git fetch --unshallow`; in GitHub Actions, give the checkout `fetch-depth: 0`")
        } else {
            Error::new("no-revision", format!("there is no revision `{name}` in this repository"))
                .hint("name a commit, branch or tag as git does; one of a remote may need `git fetch`")
        }
    }

    /// The project's files in the tree with this id.
    pub fn tree(&self, id: &str) -> Result<Tree> {
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            Some((
                path.to_owned(),
                (about.split(' ').next()?.to_owned(), about.rsplit(' ').next()?.to_owned()),
            ))
        };
        Ok(self.run(&["ls-tree", "-r", "-z", id])?.split('\0').filter_map(entry).collect())
    }

    /// The project's files that are new, changed or deleted in the working tree.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let listed = self.run(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
            "--",
            ".",
        ])?;
        let paths = listed.split('\0').filter_map(|line| line.get(3..)?.strip_prefix(&self.prefix));
        // A folder is listed only if it is a repository of its own.
        Ok(paths.filter(|path| !path.ends_with('/')).map(String::from).collect())
    }

    /// Writes each blob to its file. One that the repository lacks is not written.
    pub fn write_blobs(&self, blobs: &[(&str, PathBuf)]) -> Result<()> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(not_started)?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let mut output = BufReader::new(output);
        let written = blobs.iter().try_for_each(|(id, file)| {
            let mut header = String::new();
            input.write_all(format!("{id}\n").as_bytes())?;
            output.read_line(&mut header)?;
            let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
            let Some(size) = size else { return Ok(()) };
            std::fs::create_dir_all(file.parent().unwrap_or(file))?;
            io::copy(&mut output.by_ref().take(size), &mut File::create(file)?)?;
            output.read_line(&mut header).map(drop)
        });
        drop((input, output));
        drop(child.wait());
        written
            .map_err(|cause| Error::new("git", format!("git's objects could not be read: {cause}")))
    }
}

fn not_started(cause: io::Error) -> Error {
    Error::new("git", format!("git could not be started: {cause}"))
        .hint("install git, and put it on the PATH")
}
