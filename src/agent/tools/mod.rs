//! The tools of a run. As in TaskMatrix.AI and HuggingGPT, each tool has a document, and a model is
//! offered the tools whose documents best fit its task.

mod arguments;
mod document;
mod files;
mod mirror;
mod programs;
mod runner;
mod servers;

use super::Agent;
use crate::Project;
use crate::project::Sensitivity;
use crate::project::command::FrontEnd;
use crate::util::error::{Error, Result};
use crate::util::words;
use document::{BUILT_IN, PROGRAM};
use servers::Servers;

pub use arguments::{Argument, Call};
pub use document::ToolDocument;
pub use runner::{ToolRunner, describe_problems};

/// Every tool, with the connections to the MCP servers that some of them belong to.
struct Catalogue {
    documents: Vec<ToolDocument>,
    servers: Servers,
}

impl Agent<'_> {
    /// The tools that a run has: all of them, or those that fit some words, the best first.
    pub fn tools(&self, query: Option<&str>) -> Result<Vec<ToolDocument>> {
        let catalogue = Catalogue::open(self.project)?;
        let Some(query) = query else { return Ok(catalogue.documents) };
        // These only steer the run, so nobody looks for them.
        let tools = catalogue
            .documents
            .iter()
            .filter(|tool| !["split", "done", "finish"].contains(&tool.name.as_str()));
        Ok(rank(self.project, query, tools.collect()).into_iter().cloned().collect())
    }
}

impl Catalogue {
    /// Lists the tools and connects to the servers. One that cannot be reached is only a warning.
    fn open(project: &Project) -> Result<Catalogue> {
        let built_in: toml::Table =
            toml::from_str(include_str!("built_in.toml")).expect("it is valid");
        let document = |(name, tool): (String, toml::Value)| {
            ToolDocument::from_config(&name, &tool.try_into().expect("it is valid"), BUILT_IN)
        };
        let shared = FrontEnd::Tool.commands().map(ToolDocument::from_command);
        let mut documents: Vec<ToolDocument> =
            shared.chain(built_in.into_iter().map(document)).collect();
        let config = &project.user_config.tools;
        for (name, command) in &config.commands {
            // The user may put a Python of their own in the place of the sandbox.
            documents.retain(|known| name != "calc" || known.name != *name);
            let is_taken = documents.iter().any(|known| known.name == *name);
            let fault = is_taken
                .then(|| "has the name of a built-in tool".to_owned())
                .or_else(|| programs::config_error(command));
            if let Some(fault) = fault {
                return Err(Error::new(
                    "bad-config",
                    format!("the command `{name}` in your config {fault}"),
                ));
            }
            documents.push(ToolDocument::from_config(name, command, PROGRAM));
        }
        let mut servers = Servers::default();
        for (name, server) in &config.servers {
            match servers.connect(name, server, project.root()) {
                Ok(tools) => documents.extend(tools),
                Err(cause) => project
                    .listener
                    .warn(&format!("the MCP server `{name}` {cause}; going on without its tools")),
            }
        }
        Ok(Catalogue { documents, servers })
    }
}

/// Orders tools by how well their names and descriptions fit `query`, the best first.
fn rank<'a>(project: &Project, query: &str, tools: Vec<&'a ToolDocument>) -> Vec<&'a ToolDocument> {
    let split = |name: &str| {
        words::parts(&name.rsplit('.').next().unwrap_or(name).replace('-', "_")).join(" ")
    };
    let texts: Vec<String> =
        tools.iter().map(|tool| format!("{}: {}", split(&tool.name), tool.description)).collect();
    let likeness = project.vectors.likeness(Sensitivity::Public, &[query], &texts);
    likeness.best().into_iter().map(|index| tools[index]).collect()
}
