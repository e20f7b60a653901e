//! The command `drift`.

use clap::Args;
use percept::{Agent, Claims};

use super::output::Exit;
use super::session::Session;

/// The arguments of `drift`.
#[derive(Args)]
pub struct DriftArgs {
    /// A document, one of its sections, or a folder [default: every design document]
    handle: Option<String>,
    /// Check this one sentence
    #[arg(long, value_name = "TEXT", conflicts_with = "handle")]
    claim: Option<String>,
    /// Ask no language model, even if one is set
    #[arg(long)]
    no_model: bool,
}

impl DriftArgs {
    /// Prints each claim with its verdict and evidence.
    pub fn run(self, session: &Session) -> Exit {
        let claims =
            self.claim.map(Claims::Sentence).or(self.handle.map(Claims::In)).unwrap_or(Claims::All);
        let (project, options) = (session.open()?, session.ask_options());
        let report = if self.no_model {
            project.drift(&claims, &options)?
        } else {
            Agent::new(&project).drift(&claims, &options)?
        };
        session.output.print(&report, &report.describe())
    }
}
