//! `memory` and what stands under it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Subcommand};
use percept::{Memory, NewMemory, Project, RecallOptions, Weights};
use serde_json::{Value, json};

use super::args::Global;
use super::input;
use super::output::{Failure, Output};

/// Of what `export` prints. Every later version of Percept reads this one.
const FORMAT: u64 = 1;

#[derive(Args)]
pub struct MemoryArgs {
    #[command(subcommand)]
    command: MemoryCommand,
    /// Whose stream to use [default: the shared one; all for list, tree and export]
    #[arg(long, global = true, env = "PERCEPT_AGENT", value_name = "NAME")]
    agent: Option<String>,
}

#[derive(Subcommand)]
enum MemoryCommand {
    /// Remember something
    Add {
        #[arg(required = true)]
        text: Vec<String>,
        /// From 1 to 10 [default: rated by the model, else 5]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=10))]
        importance: Option<u8>,
        /// The record that it is about
        #[arg(long, value_name = "HANDLE")]
        about: Option<String>,
    },
    /// List the best by recency, importance and relevance
    Recall {
        #[arg(required = true)]
        query: Vec<String>,
        /// Show the three scores
        #[arg(long)]
        scores: bool,
        /// How much each counts
        #[arg(long, value_name = "RECENCY,IMPORTANCE,RELEVANCE", default_value = "1,1,1", value_parser = weights)]
        weights: Weights,
    },
    /// List them, newest first
    List,
    /// Delete some
    Forget {
        #[arg(required = true)]
        ids: Vec<String>,
    },
    /// Have the model draw insights now
    Reflect,
    /// Show insights with their evidence
    Tree,
    /// Print them as JSON, or write that to a new file
    Export { file: Option<PathBuf> },
    /// Add those of an export that are not there yet
    Import {
        #[arg(default_value = "-")]
        file: PathBuf,
    },
}

pub fn run(
    project: &Project,
    MemoryArgs { command, agent }: MemoryArgs,
    global: &Global,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let print = |total: usize, memories: &[Memory], text: String| {
        output.print(&json!({ "total": total, "results": memories }), || {
            Ok(if text.is_empty() { "No memories.\n".into() } else { text })
        })
    };
    let listed = |memories: &[Memory]| memories.iter().map(Memory::describe).collect::<String>();
    match command {
        MemoryCommand::Add { text, importance, about } => {
            let mut new = NewMemory::default();
            (new.text, new.importance, new.about, new.agent) =
                (text.join(" "), importance, about, agent);
            let added = project.memories().remember(&new)?;
            // A script wants the new id, and should not have to look for it.
            let mut data = json!(added[0]);
            (data["total"], data["results"]) = (added.len().into(), json!(added));
            output.print(&data, || Ok(listed(&added)))
        }
        MemoryCommand::Recall { query, scores, weights } => {
            let mut options = RecallOptions::default();
            (options.agent, options.weights) = (agent, weights);
            options.limit = Some(global.limit.unwrap_or(10))
                .map(|limit| if limit == 0 { 0 } else { limit.saturating_add(global.offset) });
            let recalled = project.memories().recall(&query.join(" "), &options)?;
            let page = global.page(&recalled, 10);
            print(
                recalled.len(),
                page,
                page.iter()
                    .map(|memory| {
                        memory.describe() + &if scores { scored(memory) } else { String::new() }
                    })
                    .collect(),
            )
        }
        MemoryCommand::List => {
            let all: Vec<Memory> =
                project.memories().list(agent.as_deref())?.into_iter().rev().collect();
            let page = global.page(&all, 50);
            let seen = global.offset.saturating_add(page.len());
            let more = if seen < all.len() {
                format!("… {} more (--offset {seen})\n", all.len() - seen)
            } else {
                String::new()
            };
            print(all.len(), page, listed(page) + &more)
        }
        MemoryCommand::Forget { ids } => {
            let gone =
                project.memories().forget(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
            print(gone.len(), &gone, format!("Forgot:\n{}", listed(&gone)))
        }
        MemoryCommand::Reflect => project
            .memories()
            .reflect(agent.as_deref())
            .map(|insights| print(insights.len(), &insights, listed(&insights)))?,
        MemoryCommand::Tree => {
            let mut all = project.memories().list(None)?;
            all.retain(|memory| {
                memory.evidence.is_empty()
                    || agent.as_ref().is_none_or(|agent| memory.stream == *agent)
            });
            let tree = Some(Memory::describe_tree(&all)).filter(|tree| !tree.is_empty());
            print(
                all.len(),
                &all,
                tree.unwrap_or("No insights yet. `percept memory reflect` draws some.\n".into()),
            )
        }
        MemoryCommand::Export { file } => {
            export(&project.memories().list(agent.as_deref())?, file.as_deref(), output)
        }
        MemoryCommand::Import { file } => {
            let mut memories = parse(&input::read(&file)?).map_err(|cause| {
                Failure::Usage(format!("{} is no export of memories: {cause}", file.display()))
            })?;
            agent.iter().for_each(|agent| {
                memories.iter_mut().for_each(|memory| memory.stream.clone_from(agent))
            });
            let added = project.memories().import(&memories)?;
            print(
                added.len(),
                &added,
                format!("Added {} of {}; the others were there.\n", added.len(), memories.len()),
            )
        }
    }
}

fn export(memories: &[Memory], file: Option<&Path>, output: &Output) -> Result<ExitCode, Failure> {
    let text = format!("{:#}\n", json!({ "format": FORMAT, "results": memories }));
    let Some(file) = file.filter(|file| *file != Path::new("-")) else { return output.text(&text) };
    let written = std::fs::File::create_new(file)
        .and_then(|mut opened| std::io::Write::write_all(&mut opened, text.as_bytes()));
    written.map_err(|cause| Failure::Usage(format!("{}: {cause}", file.display())))?;
    output.print(&json!({ "total": memories.len() }), || {
        Ok(format!("Wrote {} to {}\n", memories.len(), file.display()))
    })
}

/// An export, a list, or a memory on each line.
fn parse(text: &str) -> Result<Vec<Memory>, String> {
    let mut items = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let mut value = value.map_err(|error| error.to_string())?;
        if value["format"].as_u64().is_some_and(|format| format > FORMAT) {
            return Err("it is from a later version of Percept".into());
        }
        match value.get_mut("results").map(Value::take).unwrap_or(value) {
            Value::Array(list) => items.extend(list),
            alone => items.push(alone),
        }
    }
    let memory = |(index, item): (usize, Value)| {
        serde_json::from_value(item).map_err(|error| format!("memory {}: {error}", index + 1))
    };
    items.into_iter().enumerate().map(memory).collect()
}

fn scored(memory: &Memory) -> String {
    let line = |scores: percept::Scores| {
        format!(
            "  {:.2} from recency {:.2}, importance {:.2}, relevance {:.2}\n",
            scores.total, scores.recency, scores.importance, scores.relevance
        )
    };
    memory.scores.map(line).unwrap_or_default()
}

fn weights(text: &str) -> Result<Weights, &'static str> {
    let number =
        |part: &str| part.trim().parse::<f64>().ok().filter(|weight| (0.0..=1e6).contains(weight));
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[recency, importance, relevance]) => Ok(Weights { recency, importance, relevance }),
        _ => Err("give three numbers that are not negative, such as 1,1,2"),
    }
}
