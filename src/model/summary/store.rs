//! The stored documents for summaries. Their layout is part of [`kept::FORMAT`].

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use bson::DateTime;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::recipe::{Settings, SummaryKey, SummarySources};
use crate::model::llm::Usage;
use crate::record::{Fields, FileVersion, Value};
use crate::store::kept::{
    self, Change, Kept, Result, SUMMARIES, SUMMARY_ATTACHMENTS as ATTACHMENTS,
    SUMMARY_FILES as FILES, SUMMARY_STATE as STATE, SUMMARY_STUDIO as STUDIO,
    SUMMARY_USAGE as USAGE,
};

const MAX_FAILURES: usize = 10_000;

/// Reads and writes summaries, their attachments to records, and the state of runs.
pub struct SummaryStore(Arc<dyn Kept>);

/// A summary that a model wrote. It never changes, is never removed, and is valid in any project.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    #[serde(rename = "_id")]
    pub key: SummaryKey,
    pub model: String,
    /// When the model wrote it.
    pub written: DateTime,
    /// The one-sentence summary.
    pub text: String,
    /// The schema's other fields.
    pub fields: Fields,
}

/// Links a record to its summary, so that a reader needs to know no model and no prompt.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// The record's id.
    #[serde(rename = "_id")]
    pub record: String,
    /// The path of the record's file.
    pub path: String,
    pub summary: SummaryKey,
    /// The hash of the record's content that the summary was written for.
    #[serde(rename = "basis")]
    pub content_hash: i64,
    /// Whether the record had changed as of the version in its file's [`FileState`].
    pub is_outdated: bool,
}

/// The progress of summaries for one file or folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    #[serde(rename = "_id")]
    pub path: String,
    /// The version of the file that was examined.
    pub version: FileVersion,
    /// A hash of the recipe and mode that the file was examined with.
    pub recipe: i64,
    /// A hash of the file's attachments, if it has any.
    pub stamp: Option<i64>,
    /// How many of the file's records should have a summary.
    pub objects: i64,
    /// How many records have a current summary.
    pub summarised: i64,
    /// How many records have an outdated summary.
    pub outdated: i64,
    /// The file's name suggests that it holds credentials.
    pub is_withheld: bool,
    /// The file's own summary is still to come, so its folder has to wait.
    pub is_pending: bool,
    /// The file's own summary, for its folder's prompt.
    #[serde(rename = "gist")]
    pub excerpt: Option<Excerpt>,
}

/// The part of a summary that its parent's prompt needs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The one-sentence summary.
    pub text: String,
    /// The model's rating, which decides the parts to show when not all of them fit.
    pub importance: i64,
}

#[derive(Serialize, Deserialize)]
struct Revision {
    number: i64,
}

#[derive(Serialize, Deserialize)]
struct Failures {
    keys: Vec<SummaryKey>,
}

#[derive(Serialize)]
struct Named<'a, T> {
    _id: &'a str,
    #[serde(flatten)]
    content: T,
}

/// New attachments and state for one path.
pub struct Update {
    pub path: String,
    /// The attachments to add or replace.
    pub attach: Vec<Attachment>,
    /// The ids of the records that lose their attachment.
    pub detach: Vec<String>,
    /// The new state, or `None` for a path that is gone.
    pub state: Option<FileState>,
}

impl SummaryStore {
    /// Uses the summary collections of some kept data.
    pub fn new(kept: Arc<dyn Kept>) -> SummaryStore {
        SummaryStore(kept)
    }

    /// Returns the settings of the last run that wrote in this workspace, or else anywhere in the
    /// studio.
    pub fn settings(&self) -> Result<Option<Settings>> {
        self.own_settings()?.map_or_else(|| self.one(STUDIO, "settings"), |own| Ok(Some(own)))
    }

    /// Returns the settings of the last run that wrote in this workspace.
    pub fn own_settings(&self) -> Result<Option<Settings>> {
        self.one(STATE, "settings")
    }

    /// Returns the project's stored schemas and prompts, for workers that have no checkout of it.
    pub fn ingredients(&self) -> Result<Option<SummarySources>> {
        self.one(STATE, "ingredients")
    }

    /// Stores the project's schemas and prompts for workers that have no checkout.
    pub fn share_ingredients(&self, content: &SummarySources) -> Result<()> {
        if self.ingredients()?.as_ref() == Some(content) {
            return Ok(());
        }
        self.0.write(&[put(STATE, "ingredients", content)?])
    }

    /// Leases jobs, each a summary's key and the id of a record that needs it. Returns which leases
    /// were won.
    pub(super) fn lease(&self, jobs: &[(&str, &str)]) -> Result<Vec<bool>> {
        self.0.lease(jobs)
    }

    /// Gives up the leases on these keys.
    pub(super) fn release(&self, keys: &[&str]) -> Result<()> {
        self.0.release(keys)
    }

    /// Returns the keys that earlier runs got no usable reply for, the latest first.
    pub(super) fn failures(&self) -> Result<Vec<SummaryKey>> {
        Ok(self
            .one::<Failures>(STATE, "failures")?
            .map(|failures| failures.keys)
            .unwrap_or_default())
    }

    /// Records keys that got no usable reply, dropping the oldest beyond a limit.
    pub(super) fn add_failures(&self, mut keys: Vec<SummaryKey>) -> Result<()> {
        keys.extend(self.failures()?);
        keys.truncate(MAX_FAILURES);
        self.0.write(&[put(STATE, "failures", Failures { keys })?])
    }

    /// Returns what all runs have spent, on any model.
    pub fn usage(&self) -> Result<Usage> {
        let mut sum = Usage::default();
        kept::list_as(&*self.0, USAGE, "")?.into_iter().for_each(|usage| sum += usage);
        Ok(sum)
    }

    /// Returns a number that changes whenever an attachment does, and is 0 until there is one.
    pub fn revision(&self) -> Result<i64> {
        Ok(self.one::<Revision>(STATE, "revision")?.map_or(0, |revision| revision.number))
    }

    /// Looks up a summary for each key.
    pub(super) fn summaries(&self, keys: &[&str]) -> Result<Vec<Option<Summary>>> {
        kept::get_as(&*self.0, SUMMARIES, keys)
    }

    /// Stores new summaries, with the settings that they were written under and their cost.
    pub(super) fn keep(
        &self,
        summaries: &[Summary],
        settings: &Settings,
        usage: Usage,
    ) -> Result<()> {
        let mut changes = summaries
            .iter()
            .map(|summary| Change::put(SUMMARIES, summary))
            .collect::<Result<Vec<_>>>()?;
        if !summaries.is_empty() {
            for collection in [STATE, STUDIO] {
                changes.push(put(collection, "settings", settings)?);
            }
        }
        let amounts = vec![
            ("requests", usage.requests as i64),
            ("input_tokens", usage.input_tokens as i64),
            ("output_tokens", usage.output_tokens as i64),
        ];
        changes.extend((usage.requests > 0).then(|| Change::Add {
            collection: USAGE,
            id: settings.model.clone(),
            amounts,
        }));
        self.0.write(&changes)
    }

    /// Looks up the attachment of each record id.
    pub(super) fn attachments(&self, records: &[&str]) -> Result<Vec<Option<Attachment>>> {
        kept::get_as(&*self.0, ATTACHMENTS, records)
    }

    /// Returns the attachments of all records in a file.
    pub(super) fn attachments_in(&self, path: &str) -> Result<Vec<Attachment>> {
        let mut found: Vec<Attachment> = kept::list_as(&*self.0, ATTACHMENTS, &format!("{path}#"))?;
        // The prefix of a folder `C` is also that of the files in `C#`.
        found.retain(|attachment| attachment.path == path);
        found.extend(self.one(ATTACHMENTS, path)?);
        Ok(found)
    }

    /// Returns the state of one file or folder.
    pub(super) fn file(&self, path: &str) -> Result<Option<FileState>> {
        self.one(FILES, path)
    }

    /// Returns the states of all files and folders.
    pub(super) fn files(&self) -> Result<Vec<FileState>> {
        kept::list_as(&*self.0, FILES, "")
    }

    /// Writes an update. `is_stamp_new` says that readers will see a change, which gives a new
    /// revision.
    pub(super) fn apply(
        &self,
        Update { path, attach, detach, state }: Update,
        is_stamp_new: bool,
    ) -> Result<()> {
        let mut changes = attach
            .iter()
            .map(|attachment| Change::put(ATTACHMENTS, attachment))
            .collect::<Result<Vec<_>>>()?;
        changes.extend(detach.into_iter().map(|id| Change::Remove { collection: ATTACHMENTS, id }));
        // The state is written last, because it claims that the attachments are in place.
        changes.push(
            state.map_or(Ok(Change::Remove { collection: FILES, id: path }), |state| {
                Change::put(FILES, &state)
            })?,
        );
        if is_stamp_new {
            // The number is random, because a counter would repeat in kept data that was restored
            // or begun again.
            let content = Revision { number: RandomState::new().hash_one(kept::FORMAT) as i64 };
            changes.push(put(STATE, "revision", content)?);
        }
        self.0.write(&changes)
    }

    fn one<T: DeserializeOwned>(&self, collection: &str, id: &str) -> Result<Option<T>> {
        Ok(kept::get_as(&*self.0, collection, &[id])?.pop().flatten())
    }
}

impl Summary {
    /// Returns the part that a parent's prompt needs.
    pub fn excerpt(&self) -> Excerpt {
        let importance = if let Some(Value::Int(importance)) = self.fields.get("importance") {
            *importance
        } else {
            0
        };
        Excerpt { text: self.text.clone(), importance }
    }
}

fn put(collection: &'static str, id: &str, content: impl Serialize) -> Result<Change> {
    Change::put(collection, &Named { _id: id, content })
}
