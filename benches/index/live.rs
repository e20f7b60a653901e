//! Measures a running MCP server on a copy of a project: how soon it sees a save, how fast it
//! answers, and whether its memory grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::measure::{report, timed};
use crate::server::Server;
use crate::{Outcome, measure};

const SAVES: usize = 100;
const QUERIES: usize = 300;
const SAVES_FOR_MEMORY: usize = 10_000;

/// A copy of a project, with a server that watches the copy.
struct ServedCopy {
    server: Server,
    /// The source files that are saved, each with its original text.
    sources: Vec<(PathBuf, Vec<u8>)>,
    scratch: tempfile::TempDir,
}

/// Prints the time of warm calls, and the time from a save until a call sees the save.
pub fn latency(project: &Path) -> Outcome<()> {
    let mut copy = ServedCopy::start(project)?;
    let types = copy.list("all() | where(kind = 'type') | select(name)", "name")?;
    let names: Vec<&String> = types.iter().step_by((types.len() / QUERIES).max(1)).collect();
    let one_shot = |name: &String| {
        let mut command =
            measure::percept(&copy.scratch.path().join("game"), &copy.scratch.path().join("index"));
        timed(|| Ok(command.args(["show", name]).output().map(drop)?))
    };
    let baseline = report(
        "a whole `percept show` process",
        names.iter().take(30).copied().map(one_shot).collect::<Outcome<_>>()?,
        None,
    );
    for (tool, parameter) in [("show", "handle"), ("search", "query")] {
        let times = names
            .iter()
            .map(|name| timed(|| copy.server.call(tool, json!({ parameter: name })).map(drop)));
        report(
            &format!("warm {tool} of a type's name"),
            times.collect::<Outcome<_>>()?,
            Some(baseline),
        );
    }
    for (tool, parameter) in [("show", "handle"), ("search", "query")] {
        let times = (0..SAVES).map(|number| {
            std::thread::sleep(Duration::from_millis(100));
            timed(|| copy.save_and_see(number, &format!("{tool}Probe{number}"), tool, parameter))
        });
        report(
            &format!("from a save until {tool} has it"),
            times.collect::<Outcome<_>>()?,
            Some(baseline),
        );
    }
    Ok(())
}

/// Prints the server's memory after every thousand saves.
pub fn memory(project: &Path) -> Outcome<()> {
    let (mut copy, mut first) = (ServedCopy::start(project)?, None);
    for number in 1..=SAVES_FOR_MEMORY {
        let (tool, parameter) =
            if number % 20 == 0 { ("search", "query") } else { ("show", "handle") };
        copy.save_and_see(number % SAVES, &format!("probe{number}"), tool, parameter)?;
        if number % 1000 == 0 {
            let status = fs::read_to_string(format!("/proc/{}/status", copy.server.child.id()))?;
            let resident = status
                .lines()
                .find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB"));
            let megabytes = resident.ok_or("this needs Linux")?.parse::<f64>()? / 1024.0;
            println!(
                "{number} saves: {megabytes:.0} MB, {:.2} of the first",
                megabytes / *first.get_or_insert(megabytes)
            );
        }
    }
    Ok(())
}

impl ServedCopy {
    fn start(project: &Path) -> Outcome<ServedCopy> {
        let scratch = tempfile::tempdir()?;
        let (root, index_dir) = (scratch.path().join("game"), scratch.path().join("index"));
        measure::copy(project, &root)?;
        measure::percept(&root, &index_dir).args(["index", "--no-summarize"]).status()?;
        let server = Server::start(&mut measure::percept(&root, &index_dir))?;
        let mut copy = ServedCopy { server, sources: Vec::new(), scratch };
        let paths = copy.list(
            "all() | where(kind = 'file' and (language = 'cpp' or language = 'csharp'))",
            "path",
        )?;
        for path in paths.iter().step_by((paths.len() / SAVES).max(1)) {
            copy.sources.push((root.join(path), fs::read(root.join(path))?));
        }
        if paths.is_empty() {
            Err("this needs a project with C++ or C# in it".into())
        } else {
            Ok(copy)
        }
    }

    fn list(&self, query: &str, key: &str) -> Outcome<Vec<String>> {
        measure::list(
            &mut measure::percept(
                &self.scratch.path().join("game"),
                &self.scratch.path().join("index"),
            ),
            query,
            key,
        )
    }

    fn save_and_see(
        &mut self,
        file: usize,
        name: &str,
        tool: &str,
        parameter: &str,
    ) -> Outcome<()> {
        let (path, text) = &self.sources[file % self.sources.len()];
        fs::write(path, [text, format!("\nclass {name} {{ }};\n").as_bytes()].concat())?;
        let answer = self.server.call(tool, json!({ parameter: name }))?;
        let is_found = answer
            .lines()
            .next()
            .is_some_and(|line| line.contains(name) && !line.starts_with("error"));
        if is_found {
            Ok(())
        } else {
            Err(format!("{name} was not found at once: {answer}").into())
        }
    }
}
