//! Indexes many copies of one project, to see how costs grow and how fast searches stay.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::Outcome;
use crate::measure::{self, report, timed};
use crate::server::Server;

const QUERIES: usize = 200;

struct Copies {
    root: PathBuf,
    index_dir: PathBuf,
    _scratch: tempfile::TempDir,
}

/// Prints the costs for ten copies as multiples of the costs for one.
pub fn tenfold(project: &Path) -> Outcome<()> {
    let (mut figures, mut asked) = (Vec::new(), None);
    for count in [1, 10] {
        let copies = Copies::of(project, count)?;
        let (seconds, megabytes) =
            measure::whole(copies.percept().args(["index", "--no-summarize"]))?;
        let [names, phrases] = &*asked.get_or_insert(copies.questions()?);
        let mut server = Server::start(&mut copies.percept())?;
        println!("{count} of it: {seconds:.2} s, {} MB", megabytes.unwrap_or_default());
        let [show, by_name, by_words] =
            [("show", "handle", names), ("search", "query", names), ("search", "query", phrases)];
        let mut warm = |label: &str, (tool, parameter, texts): (&str, &str, &Vec<String>)| {
            Outcome::Ok(report(label, times(&mut server, tool, parameter, texts)?, None))
        };
        figures.push([
            seconds,
            megabytes.unwrap_or_default() as f64,
            warm("show", show)?,
            warm("search for a name", by_name)?,
            warm("search for words", by_words)?,
        ]);
    }
    for (index, what) in
        ["index time", "peak memory", "show", "search for a name", "search for words"]
            .into_iter()
            .enumerate()
    {
        println!("{what}, ten to one: {:.2}", figures[1][index] / figures[0][index]);
    }
    Ok(())
}

/// Times searches among a million records, with vectors from the user's model.
pub fn million(project: &Path) -> Outcome<()> {
    let one = Copies::of(project, 1)?;
    let indexed: Value = serde_json::from_slice(
        &one.percept().args(["index", "--json", "--no-summarize"]).output()?.stdout,
    )?;
    let ([names, phrases], records) =
        (one.questions()?, indexed["records"].as_u64().ok_or("it has no records")?);
    let copies = Copies::of(project, 1_000_000_u64.div_ceil(records))?;
    let with_vectors = || {
        let mut command = copies.percept();
        command.env_remove("PERCEPT_EMBED");
        command
    };
    with_vectors().args(["index", "--no-summarize"]).status()?;
    let mut server = Server::start(&mut with_vectors())?;
    report("search for a name", times(&mut server, "search", "query", &names)?, None);
    report("search for words", times(&mut server, "search", "query", &phrases)?, None);
    Ok(())
}

/// Times the vectors of a project when no word's vector is cached, beside its index without vectors.
pub fn vectors(project: &Path) -> Outcome<()> {
    let (copy, cache) = (Copies::of(project, 1)?, tempfile::tempdir()?);
    let model = std::env::var_os("PERCEPT_EMBED_DIR")
        .ok_or("set PERCEPT_EMBED_DIR to the model's folder")?;
    let (plain, _) = measure::whole(copy.percept().args(["index", "--no-summarize"]))?;
    let mut command = copy.percept();
    command
        .env_remove("PERCEPT_EMBED")
        .env("PERCEPT_EMBED_DIR", model)
        .env("PERCEPT_CACHE_DIR", cache.path());
    let (embedded, _) = measure::whole(command.args(["index", "--no-summarize"]))?;
    println!("vectors: {embedded:.1} s, index {plain:.1} s, ratio {:.1}", embedded / plain);
    Ok(())
}

fn times(server: &mut Server, tool: &str, parameter: &str, texts: &[String]) -> Outcome<Vec<f64>> {
    texts
        .iter()
        .map(|text| timed(|| server.call(tool, json!({ parameter: text })).map(drop)))
        .collect()
}

impl Copies {
    fn of(project: &Path, count: u64) -> Outcome<Copies> {
        let scratch = tempfile::tempdir()?;
        let (root, index_dir) = (scratch.path().join("game"), scratch.path().join("index"));
        (0..count)
            .try_for_each(|copy| measure::copy(project, &root.join(format!("copy{copy}"))))?;
        Ok(Copies { root, index_dir, _scratch: scratch })
    }

    fn percept(&self) -> Command {
        measure::percept(&self.root, &self.index_dir)
    }

    /// Names of types, and the first six words of functions' comments.
    fn questions(&self) -> Outcome<[Vec<String>; 2]> {
        let some = |all: Vec<String>| {
            all.iter().step_by((all.len() / QUERIES).max(1)).cloned().collect::<Vec<_>>()
        };
        let names = measure::list(
            &mut self.percept(),
            "all() | where(kind = 'type') | select(name)",
            "name",
        )?;
        let comments = measure::list(
            &mut self.percept(),
            "all() | where(kind = 'function' and doc) | select(name)",
            "summary",
        )?;
        let words = |text: &String| text.split_whitespace().take(6).collect::<Vec<_>>().join(" ");
        Ok([
            some(names),
            some(comments.iter().map(words).filter(|words| words.contains(' ')).collect()),
        ])
    }
}
