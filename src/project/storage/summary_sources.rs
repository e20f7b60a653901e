//! The project's summary schemas and prompts, which also say which files are private.
//!
//! A MongoDB workspace holds a copy of them, for workers and readers that have no checkout.

use super::Storage;
use crate::config::resources;
use crate::model::summary::{Privacy, SummarySources, SummaryStore};
use crate::util::error::Result;

impl Storage {
    /// Reads the summary schemas and prompts that apply in the project's folder.
    pub fn ingredients(&self) -> Result<SummarySources> {
        let root = Some(self.root.dir.as_path());
        Ok(SummarySources::of(&resources::summary_schemas(root)?, &resources::views(root)?))
    }

    /// Copies the schemas and prompts to the workspace, if there is one.
    pub fn share_ingredients(&self) -> Result<()> {
        let Some(mongo) = &self.mongo else { return Ok(()) };
        Ok(SummaryStore::new(mongo.kept()).share_ingredients(&self.ingredients()?)?)
    }

    /// Returns the rules on which files no model may see. A reader of someone else's workspace
    /// obeys the workspace's rules as well as its own.
    pub fn privacy(&self) -> Result<Privacy> {
        let shared = match &self.mongo {
            Some(mongo) if self.is_read_only()? => SummaryStore::new(mongo.kept()).ingredients()?,
            _ => None,
        };
        Ok(Privacy::new(shared.into_iter().chain([self.ingredients()?]))?)
    }
}
