//! `memory` and its subcommands.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use percept::{Memory, NewMemory, RecallOptions, Scores, Weights};
use serde_json::{Value, json};

use super::input;
use super::output::{Exit, Failure, Output, text_or};
use super::session::Session;

/// The version of the format that `export` writes. Every later Percept must be able to read it.
const EXPORT_FORMAT: u64 = 1;

/// The arguments of `memory`.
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
        #[arg(long, value_name = "RECENCY,IMPORTANCE,RELEVANCE")]
        #[arg(default_value = "1,1,1", value_parser = parse_weights)]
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

impl MemoryArgs {
    /// Runs the subcommand, and prints the memories that it concerns.
    pub fn run(self, session: &Session) -> Exit {
        let (project, agent) = (session.open()?, self.agent);
        let (Session { global, output }, memories) = (session, project.memories());
        let print = |total: usize, results: &[Memory], text: String| {
            let data = json!({ "total": total, "results": results });
            output.print(&data, &text_or(text, "No memories.\n"))
        };
        let describe = |list: &[Memory]| list.iter().map(Memory::describe).collect::<String>();
        match self.command {
            MemoryCommand::Add { text, importance, about } => {
                let mut new = NewMemory::default();
                (new.text, new.importance, new.about, new.agent) =
                    (text.join(" "), importance, about, agent);
                let added = memories.remember(&new)?;
                // The new memory's fields are also at the top, so that a script finds its id there.
                let mut data = json!(added[0]);
                (data["total"], data["results"]) = (added.len().into(), json!(added));
                output.print(&data, &describe(&added))
            }
            MemoryCommand::Recall { query, scores, weights } => {
                let mut options = RecallOptions::default();
                (options.agent, options.weights) = (agent, weights);
                options.limit = Some(match global.limit.unwrap_or(10) {
                    0 => 0,
                    limit => limit.saturating_add(global.offset),
                });
                let recalled = memories.recall(&query.join(" "), &options)?;
                let page = session.page(&recalled, 10);
                let entry = |memory: &Memory| {
                    let scores = memory.scores.filter(|_| scores).map(describe_scores);
                    memory.describe() + &scores.unwrap_or_default()
                };
                print(recalled.len(), page, page.iter().map(entry).collect())
            }
            MemoryCommand::List => {
                let mut all = memories.list(agent.as_deref())?;
                all.reverse();
                let page = session.page(&all, 50);
                let (mut text, seen) = (describe(page), global.offset.saturating_add(page.len()));
                if seen < all.len() {
                    text += &format!("… {} more (--offset {seen})\n", all.len() - seen);
                }
                print(all.len(), page, text)
            }
            MemoryCommand::Forget { ids } => {
                let gone = memories.forget(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
                print(gone.len(), &gone, format!("Forgot:\n{}", describe(&gone)))
            }
            MemoryCommand::Reflect => {
                let insights = memories.reflect(agent.as_deref())?;
                print(insights.len(), &insights, describe(&insights))
            }
            MemoryCommand::Tree => {
                let mut all = memories.list(None)?;
                all.retain(|memory| {
                    memory.evidence.is_empty()
                        || agent.as_ref().is_none_or(|agent| memory.stream == *agent)
                });
                let none = "No insights yet. `percept memory reflect` draws some.\n";
                print(all.len(), &all, text_or(Memory::describe_tree(&all), none))
            }
            MemoryCommand::Export { file } => {
                export(&memories.list(agent.as_deref())?, file.as_deref(), output)
            }
            MemoryCommand::Import { file } => {
                let mut given = parse_export(&input::read(&file)?).map_err(|cause| {
                    Failure::Usage(format!("{} is no export of memories: {cause}", file.display()))
                })?;
                if let Some(agent) = &agent {
                    given.iter_mut().for_each(|memory| memory.stream.clone_from(agent));
                }
                let added = memories.import(&given)?;
                let (new, total) = (added.len(), given.len());
                print(new, &added, format!("Added {new} of {total}; the others were there.\n"))
            }
        }
    }
}

fn export(memories: &[Memory], file: Option<&Path>, output: &Output) -> Exit {
    let text = format!("{:#}\n", json!({ "format": EXPORT_FORMAT, "results": memories }));
    let Some(file) = file.filter(|file| *file != Path::new("-")) else { return output.text(&text) };
    let (total, name) = (memories.len(), file.display());
    File::create_new(file)
        .and_then(|mut opened| opened.write_all(text.as_bytes()))
        .map_err(|cause| Failure::Usage(format!("{name}: {cause}")))?;
    output.print(&json!({ "total": total }), &format!("Wrote {total} to {name}\n"))
}

/// Reads an export, a JSON list of memories, or one memory on each line.
fn parse_export(text: &str) -> Result<Vec<Memory>, String> {
    let mut items = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let mut value = value.map_err(|error| error.to_string())?;
        if value["format"].as_u64().is_some_and(|format| format > EXPORT_FORMAT) {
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

fn describe_scores(Scores { total, recency, importance, relevance, .. }: Scores) -> String {
    format!(
        "  {total:.2} from recency {recency:.2}, importance {importance:.2}, \
         relevance {relevance:.2}\n"
    )
}

fn parse_weights(text: &str) -> Result<Weights, &'static str> {
    let number =
        |part: &str| part.trim().parse::<f64>().ok().filter(|weight| (0.0..=1e6).contains(weight));
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[recency, importance, relevance]) => Ok(Weights { recency, importance, relevance }),
        _ => Err("give three numbers that are not negative, such as 1,1,2"),
    }
}
