//! The documents that summaries are kept in. Their form is part of [`kept::FORMAT`].

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use bson::DateTime;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::recipe::{Ingredients, Settings, SummaryKey};
use crate::model::llm::Usage;
use crate::record::{Fields, FileVersion, Value};
use crate::store::kept::{
    self, Change, Kept, Result, SUMMARIES, SUMMARY_ATTACHMENTS as ATTACHMENTS,
    SUMMARY_FILES as FILES, SUMMARY_STATE as STATE, SUMMARY_STUDIO as STUDIO,
    SUMMARY_USAGE as USAGE,
};

const MAX_FAILURES: usize = 10_000;

pub struct SummaryStore(Arc<dyn Kept>);

/// What was paid for. It never changes, is never removed, and is good for any project.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    #[serde(rename = "_id")]
    pub key: SummaryKey,
    pub model: String,
    pub written: DateTime,
    pub text: String,
    pub fields: Fields,
}

/// Gives a record its summary, so that a reader needs to know no model and no prompt.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    #[serde(rename = "_id")]
    pub record: String,
    pub path: String,
    pub summary: SummaryKey,
    /// The hash of the record's content that the summary was written for.
    pub basis: i64,
    /// As of the version in its [`FileState`].
    pub is_outdated: bool,
}

/// How far one file or folder has come.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    #[serde(rename = "_id")]
    pub path: String,
    pub version: FileVersion,
    pub recipe: i64,
    /// A hash of its attachments, if it has any.
    pub stamp: Option<i64>,
    /// How many of its records should have a summary, how many have a current one, and how many an
    /// outdated one.
    pub objects: i64,
    pub summarised: i64,
    pub outdated: i64,
    /// It is named like a store of keys.
    pub is_withheld: bool,
    /// Its own summary is still to come, so its folder has to wait.
    pub is_pending: bool,
    pub gist: Option<Gist>,
}

/// What a parent's prompt needs of a summary.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Gist {
    pub text: String,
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
    pub attach: Vec<Attachment>,
    pub detach: Vec<String>,
    /// `None` for a path that is gone.
    pub state: Option<FileState>,
}

impl SummaryStore {
    pub fn new(kept: Arc<dyn Kept>) -> SummaryStore {
        SummaryStore(kept)
    }

    /// Those that last wrote here, or else anywhere in the studio.
    pub fn settings(&self) -> Result<Option<Settings>> {
        self.own_settings()?.map_or_else(|| self.one(STUDIO, "settings"), |own| Ok(Some(own)))
    }

    pub fn own_settings(&self) -> Result<Option<Settings>> {
        self.one(STATE, "settings")
    }

    /// What the project says of its summaries, for those who have no checkout of it.
    pub fn ingredients(&self) -> Result<Option<Ingredients>> {
        self.one(STATE, "ingredients")
    }

    pub fn share_ingredients(&self, content: &Ingredients) -> Result<()> {
        if self.ingredients()?.as_ref() == Some(content) {
            return Ok(());
        }
        self.0.write(&[put(STATE, "ingredients", content)?])
    }

    /// Each job is a summary's key and a record that needs it.
    pub(super) fn lease(&self, jobs: &[(&str, &str)]) -> Result<Vec<bool>> {
        self.0.lease(jobs)
    }

    pub(super) fn release(&self, keys: &[&str]) -> Result<()> {
        self.0.release(keys)
    }

    /// The summaries that earlier runs asked for in vain, the latest first.
    pub(super) fn failures(&self) -> Result<Vec<SummaryKey>> {
        Ok(self
            .one::<Failures>(STATE, "failures")?
            .map(|failures| failures.keys)
            .unwrap_or_default())
    }

    pub(super) fn add_failures(&self, mut keys: Vec<SummaryKey>) -> Result<()> {
        keys.extend(self.failures()?);
        keys.truncate(MAX_FAILURES);
        self.0.write(&[put(STATE, "failures", Failures { keys })?])
    }

    /// What all runs have spent, on any model.
    pub fn usage(&self) -> Result<Usage> {
        let mut sum = Usage::default();
        self.all(USAGE, "")?.into_iter().for_each(|usage| sum += usage);
        Ok(sum)
    }

    /// Changes whenever an attachment does, and is 0 until there is one.
    pub fn revision(&self) -> Result<i64> {
        Ok(self.one::<Revision>(STATE, "revision")?.map_or(0, |revision| revision.number))
    }

    pub(super) fn summaries(&self, keys: &[&str]) -> Result<Vec<Option<Summary>>> {
        kept::get_as(&*self.0, SUMMARIES, keys)
    }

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
        let Usage { requests, input_tokens, output_tokens } = usage;
        let amounts = [
            ("requests", requests),
            ("input_tokens", input_tokens),
            ("output_tokens", output_tokens),
        ];
        let amounts = amounts.map(|(name, amount)| (name, amount as i64)).into();
        changes.extend((requests > 0).then(|| Change::Add {
            collection: USAGE,
            id: settings.model.clone(),
            amounts,
        }));
        self.0.write(&changes)
    }

    pub(super) fn attachments(&self, records: &[&str]) -> Result<Vec<Option<Attachment>>> {
        kept::get_as(&*self.0, ATTACHMENTS, records)
    }

    pub(super) fn attachments_in(&self, path: &str) -> Result<Vec<Attachment>> {
        let mut found: Vec<Attachment> = self.all(ATTACHMENTS, &format!("{path}#"))?;
        // The prefix of a folder `C` is also that of the files in `C#`.
        found.retain(|attachment| attachment.path == path);
        found.extend(self.one(ATTACHMENTS, path)?);
        Ok(found)
    }

    pub(super) fn file(&self, path: &str) -> Result<Option<FileState>> {
        self.one(FILES, path)
    }

    pub(super) fn files(&self) -> Result<Vec<FileState>> {
        self.all(FILES, "")
    }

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
        // After the attachments, since it vouches for them.
        changes.push(
            state.map_or(Ok(Change::Remove { collection: FILES, id: path }), |state| {
                Change::put(FILES, &state)
            })?,
        );
        if is_stamp_new {
            // A count would repeat itself in kept data that was restored or begun again.
            let content = Revision { number: RandomState::new().hash_one(kept::FORMAT) as i64 };
            changes.push(put(STATE, "revision", content)?);
        }
        self.0.write(&changes)
    }

    fn one<T: DeserializeOwned>(&self, collection: &str, id: &str) -> Result<Option<T>> {
        Ok(kept::get_as(&*self.0, collection, &[id])?.pop().flatten())
    }

    fn all<T: DeserializeOwned>(&self, collection: &str, id_prefix: &str) -> Result<Vec<T>> {
        kept::list_as(&*self.0, collection, id_prefix)
    }
}

impl Summary {
    pub fn gist(&self) -> Gist {
        let importance = if let Some(Value::Int(importance)) = self.fields.get("importance") {
            *importance
        } else {
            0
        };
        Gist { text: self.text.clone(), importance }
    }
}

fn put(collection: &'static str, id: &str, content: impl Serialize) -> Result<Change> {
    Change::put(collection, &Named { _id: id, content })
}
