//! The names that the files of most commands need.

pub use clap::Args;
pub use schemars::JsonSchema;
pub use serde::Deserialize;

pub use super::context::{Context, Reply, Run};
pub use super::definition::FrontEnd::{Http, Mcp, Tool};
pub use super::definition::{Command, Define, Effect};
pub use super::parameter::{HANDLE, MAX_PAGE_RESULTS};
pub use crate::{Project, Request, Result};
