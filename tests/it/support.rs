//! Projects to test on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use percept::{
    Answer, AskOptions, IndexOptions, IndexReport, Options, Project, Request, TextOptions,
};
use serde_json::Value;
use tempfile::TempDir;

/// A project with an index folder of its own, both gone after the test.
pub struct TestProject {
    scratch: TempDir,
    pub root: PathBuf,
}

impl TestProject {
    pub fn new(files: &[(&str, &str)]) -> TestProject {
        let scratch = tempfile::tempdir().unwrap();
        let project = TestProject { root: scratch.path().join("game"), scratch };
        fs::create_dir(&project.root).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn sample() -> TestProject {
        TestProject::at(&Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-project"))
    }

    /// The sample project, to be edited.
    pub fn copy_of_sample() -> TestProject {
        let (sample, copy) = (TestProject::sample(), TestProject::new(&[]));
        for file in sample.paths_on_disk() {
            copy.write(
                &file.strip_prefix(&sample.root).unwrap().to_string_lossy(),
                fs::read(&file).unwrap(),
            );
        }
        copy
    }

    /// A new index of a folder that exists already.
    pub fn at(root: &Path) -> TestProject {
        TestProject { scratch: tempfile::tempdir().unwrap(), root: root.to_owned() }
    }

    /// A place outside the project.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} lacks {old}");
        self.write(path, self.read(path).replace(old, new));
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.root, options.index_dir) = (Some(self.root.clone()), Some(self.beside("index")));
        options
    }

    pub fn open(&self) -> Project {
        Project::open(self.options()).unwrap()
    }

    pub fn index(&self) -> IndexReport {
        let mut options = IndexOptions::default();
        (options.no_embed, options.no_summarize) = (true, true);
        self.open().index(options).unwrap()
    }

    /// With no limit on the number of results.
    pub fn ask(&self, request: Request) -> Answer {
        let mut options = AskOptions::default();
        options.limit = Some(0);
        self.open().ask(&request, &options).unwrap()
    }

    pub fn json(&self, query: &str) -> Value {
        serde_json::to_value(self.ask(Request::query(query))).unwrap()
    }

    pub fn ids(&self, query: &str) -> Vec<String> {
        self.ask(Request::query(query)).results().map(|hit| hit.id.to_string()).collect()
    }

    pub fn text(&self, request: Request) -> String {
        let project = self.open();
        project
            .render(&project.ask(&request, &AskOptions::default()).unwrap(), TextOptions::default())
            .unwrap()
    }

    pub fn paths(&self) -> Vec<String> {
        self.ids("all() | where(kind != 'folder' and not id contains '#')")
    }

    /// Ignored files too, in order.
    pub fn paths_on_disk(&self) -> Vec<PathBuf> {
        let entries = ignore::WalkBuilder::new(&self.root)
            .standard_filters(false)
            .hidden(true)
            .sort_by_file_path(Ord::cmp)
            .build();
        entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
    }

    /// The command, kept away from the settings of whoever runs the tests.
    pub fn bare_command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_percept"));
        for (name, _) in std::env::vars()
            .filter(|(name, _)| name.starts_with("PERCEPT_") || name.contains("COLOR"))
        {
            command.env_remove(name);
        }
        command
            .env("PERCEPT_CONFIG", self.beside("config.toml"))
            .env("PERCEPT_CACHE_DIR", self.beside("cache"));
        command.env("PERCEPT_DATA_DIR", self.beside("data")).env("PERCEPT_EMBED", "off");
        command
    }

    pub fn command(&self) -> Command {
        let mut command = self.bare_command();
        command.arg("-C").arg(&self.root).arg("--index-dir").arg(self.beside("index"));
        command
    }

    /// The whole exchange: the command line, what it printed on both streams, and its status unless
    /// that is 0.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().unwrap();
        let status = output
            .status
            .code()
            .filter(|code| *code != 0)
            .map(|code| format!("[exit {code}]\n"))
            .unwrap_or_default();
        let errors: String = String::from_utf8(output.stderr)
            .unwrap()
            .lines()
            .map(|line| format!("2> {line}\n"))
            .collect();
        format!(
            "$ percept {}\n{}{errors}{status}",
            arguments.join(" "),
            String::from_utf8(output.stdout).unwrap()
        )
    }

    /// Runs commands whose arguments are separated by two spaces, and joins what they print.
    pub fn run_all(&self, commands: &[&str]) -> String {
        commands.iter().map(|command| self.run(&command.split("  ").collect::<Vec<_>>())).collect()
    }
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

/// Waits for something that another thread or process does. The deadline only keeps a failure from
/// hanging.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(90), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// One sheet, with numbers as numbers.
pub fn workbook(name: &str, rows: &[&[&str]]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().set_name(name).unwrap();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(*cells) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, *cell).unwrap(),
            };
        }
    }
    book.save_to_buffer().unwrap()
}
