//! A town of generative agents, after Park et al. (2023, arXiv:2304.03442), in a project's own level.
//!
//! A run is a log and a small state. Memories and the states of things follow from the log, so a
//! run that is opened again goes on exactly as it would have.

mod acting;
mod clock;
mod deciding;
mod events;
mod export;
mod mind;
mod overview;
mod people;
mod playback;
mod prompting;
mod report;
mod routine;
mod running;
mod saving;
mod sight;
mod simulation;
mod state;
mod world;

pub use events::{TownEvent, TownMoment};
pub use overview::TownOverview;
pub use playback::TownDay;
pub use report::{Interview, TownReport};
pub use running::{TownOptions, TownRun, TownWatcher};
pub use simulation::Town;
