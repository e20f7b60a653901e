//! Percept indexes a game project, and answers questions about it in a few hundred tokens.
//!
//! ```
//! use percept::{AskOptions, Options, Project, Request, TextOptions};
//!
//! # let scratch = tempfile::tempdir()?;
//! let mut options = Options::default();
//! options.root = Some("sample-project".into());
//! # options.index_dir = Some(scratch.path().into());
//! let project = Project::open(options)?;
//!
//! let answer = project.ask(&Request::refs("Unit.take_damage"), &AskOptions::default())?;
//! assert!(answer.results().any(|user| user.path == "src/skills/strike_skill.gd"));
//! print!("{}", project.render(&answer, TextOptions::default())?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Project`] is the entry point. [`LiveProject`] keeps its index in sync in the background,
//! [`Memories`] remembers and recalls, and [`Agent`] puts a language model to work on it.
//!
//! What is public here is promised to keep working. `docs/architecture.md` maps the rest.

#![warn(missing_docs)]

mod agent;
mod answer;
mod check;
mod config;
mod edit;
mod extract;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod history;
mod link;
mod memory;
mod model;
mod project;
mod query;
mod record;
mod search;
mod store;
mod sync;
mod util;

pub use agent::{
    Agent, AgentOptions, AskReport, CalcReport, Candidate, Ending, Goal, Interview, Judge,
    Recorded, Recording, RunReport, Search, StageOptions, StageReport, StagedLine, Step,
    Supervisor, Task, TeamMessage, TeamOptions, ThinkOptions, ThinkReport, Thought, ToolDocument,
    Town, TownDay, TownEvent, TownMoment, TownOptions, TownOverview, TownReport, TownRun,
    TownWatcher,
};
#[doc(hidden)]
pub use agent::{count_memory, serve_calc};
pub use answer::view::TextOptions;
pub use answer::{
    Answer, Change, Evidence, FieldChange, Grid, Hit, LevelMap, LevelObject, LevelPlan, Link,
    Order, Remembered,
};
pub use config::{StageTables, StoreUrl};
pub use edit::{CellChange, Edit};
pub use history::{ChangeKind, Since};
pub use memory::{Memory, Scores, Weights};
pub use project::citations::Citation;
#[doc(hidden)]
pub use project::command;
pub use project::{
    Activity, AskOptions, ChangeReport, CheckOptions, CheckReport, CheckedClaim, Claims,
    CodingAgent, CopyOptions, CopyReport, DriftReport, EditOptions, EditReport, Event, FileStatus,
    IndexOptions, IndexReport, Listener, LiveProject, Memories, NewMemory, Options, Project,
    RecallOptions, ReportFormat, Request, ReviewOptions, ReviewReport, Status, Strictness,
    SummaryReport, VectorReport, Verdict, WatchOptions, WorkerMode, init, register, set_up_git,
    textconv,
};
pub use record::{Certainty, Fields, Kind, LinkKind, Problem, RecordId, Severity, Value};
pub use search::Match;
pub use store::Workspace;
pub use util::error::{Error, ErrorSpan, Result};
pub use util::text::printable;
