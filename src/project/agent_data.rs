//! The kept data of the agent layer: recorded runs, charts, and the replies that `stage` and `drift` have
//! paid for.

use std::path::PathBuf;
use std::sync::Arc;

use bson::{Document, doc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Project, locate};
use crate::store::kept::{self, Change, DRIFT_VERDICTS, Kept, RUNS, STAGE_TAGS, THOUGHTS};
use crate::util::error::{Error, Result};

/// A project's recorded runs. A run is a document with its id in the field `_id`.
pub struct RunStore<'a>(pub &'a Project);

impl RunStore<'_> {
    /// Returns an id for a new run.
    pub fn new_id() -> String {
        kept::new_id('r')
    }

    /// Returns the runs whose id begins with `id_prefix`, in order of id.
    pub fn list<T: DeserializeOwned>(&self, id_prefix: &str) -> Result<Vec<T>> {
        self.0.kept_list(RUNS, id_prefix)
    }

    /// Returns the trees of thoughts whose id begins with `id_prefix`.
    pub fn trees<T: DeserializeOwned>(&self, id_prefix: &str) -> Result<Vec<T>> {
        self.0.kept_list(THOUGHTS, id_prefix)
    }

    /// Stores a tree of thoughts.
    pub fn put_tree(&self, tree: &impl Serialize) -> Result<()> {
        Ok(self.0.storage.kept_to_write()?.write(&[Change::put(THOUGHTS, tree)?])?)
    }

    /// Stores a run, and replaces any earlier state of it.
    pub fn put(&self, run: &impl Serialize) -> Result<()> {
        Ok(self.0.storage.kept_to_write()?.write(&[Change::put(RUNS, run)?])?)
    }
}

/// What a model replied, by a hash of what it was asked.
pub struct ReplyCache {
    kept: Arc<dyn Kept>,
    collection: &'static str,
    /// The field of a stored document that holds the reply.
    field: &'static str,
}

impl ReplyCache {
    /// Opens the emotions and gestures that a model gave to lines of dialogue.
    pub fn of_tags(project: &Project) -> Result<ReplyCache> {
        Ok(ReplyCache {
            kept: project.storage.kept_to_write()?,
            collection: STAGE_TAGS,
            field: "tag",
        })
    }

    /// Opens the verdicts that a model gave on claims.
    pub fn of_verdicts(project: &Project) -> Result<ReplyCache> {
        Ok(ReplyCache {
            kept: project.storage.kept_to_write()?,
            collection: DRIFT_VERDICTS,
            field: "reply",
        })
    }

    /// Returns the hash under which a model's reply to a prompt is kept.
    pub fn hash(model: &str, prompt: &str) -> String {
        blake3::hash(format!("{model}\n{prompt}").as_bytes()).to_hex()[..32].to_owned()
    }

    /// Returns the reply, if any, for each hash.
    pub fn get(&self, hashes: &[String]) -> Result<Vec<Option<String>>> {
        let ids: Vec<&str> = hashes.iter().map(String::as_str).collect();
        let found = kept::get_as::<Document>(self.kept.as_ref(), self.collection, &ids)?;
        Ok(found
            .into_iter()
            .map(|stored| Some(stored?.get_str(self.field).ok()?.to_owned()))
            .collect())
    }

    /// Stores pairs of a hash and a reply.
    pub fn put(&self, replies: Vec<(String, String)>) -> Result<()> {
        let put = |(id, reply): (String, String)| {
            Change::put(self.collection, &doc! { "_id": id, self.field: reply })
        };
        Ok(self.kept.write(&replies.into_iter().map(put).collect::<kept::Result<Vec<_>>>()?)?)
    }
}

impl Project {
    /// Saves a chart in the index folder. Returns its path, from the root if it lies below that.
    pub(crate) fn save_chart(&self, svg: &str) -> Result<String> {
        let folder = self.storage.index_dir.join("charts");
        let file = folder.join(format!("{}.svg", &blake3::hash(svg.as_bytes()).to_hex()[..12]));
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(&file, svg))
            .map_err(|cause| Error::io(&file, &cause))?;
        Ok(file.strip_prefix(self.root()).unwrap_or(&file).display().to_string())
    }

    /// The text of a chart that [`Project::save_chart`] saved, if it is still there.
    pub(crate) fn chart(&self, file: &str) -> Option<String> {
        let name = std::path::Path::new(file).file_name()?;
        std::fs::read_to_string(self.storage.index_dir.join("charts").join(name)).ok()
    }

    /// The documents of a kept collection whose id begins with `id_prefix`, in order of id.
    pub(super) fn kept_list<T: DeserializeOwned>(
        &self,
        collection: &str,
        id_prefix: &str,
    ) -> Result<Vec<T>> {
        let Some(kept) = self.storage.kept()? else { return Ok(Vec::new()) };
        Ok(kept::list_as(kept.as_ref(), collection, id_prefix)?)
    }

    /// The folder of the user's own teams.
    pub(crate) fn user_teams_dir(&self) -> Option<PathBuf> {
        Some(locate::user_config_file()?.with_file_name("teams"))
    }
}
