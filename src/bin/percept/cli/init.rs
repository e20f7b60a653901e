//! `init`: writes the project's settings, and sets up coding agents and git.

use clap::Args;
use percept::{CodingAgent, printable};
use serde_json::json;

use super::output::{Exit, Failure};
use super::session::Session;

/// The arguments of `init`.
#[derive(Args)]
pub struct InitArgs {
    /// Also register the MCP server with claude, cursor, codex or vscode; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    agent: Vec<CodingAgent>,
    /// Also make `git diff` and `git log -p` show workbooks, documents and Blueprints
    #[arg(long)]
    git: bool,
}

impl InitArgs {
    /// Writes the files, and prints which were changed.
    pub fn run(self, session: &Session) -> Exit {
        let options = session.options();
        let git = self
            .git
            .then(|| Ok::<_, Failure>(percept::set_up_git(&options, &std::env::current_exe()?)?));
        let git = git.transpose()?;
        let (file, is_new) = percept::init(&options)?;
        let verb = if is_new { "Wrote" } else { "Kept the existing" };
        let mut text = format!("{verb} {}\n", file.display());
        let mut report = json!({ "path": file.to_string_lossy(), "created": is_new });
        if let Some((file, is_changed)) = git {
            let verb = if is_changed { "Set up" } else { "Had already set up" };
            text += &format!("{verb} `git diff` in {} and in git's config\n", file.display());
            report["git"] = json!({ "path": file.to_string_lossy(), "changed": is_changed });
        }
        let mut registered = Vec::new();
        for agent in self.agent {
            let (file, is_changed) = percept::register(&options, agent)?;
            let verb = if is_changed { "Registered" } else { "Already registered" };
            text += &format!("{verb} in {}\n", file.display());
            if agent == CodingAgent::Codex {
                text += "Codex reads that file only in a project that you have marked as \
                         trusted.\n";
            }
            registered.push(json!({ "path": file.to_string_lossy(), "changed": is_changed }));
            report["agents"] = json!(registered);
        }
        session.output.print(&report, &printable(&text))
    }
}
