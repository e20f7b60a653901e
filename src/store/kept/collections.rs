//! The names of all collections of kept data, and operations on whole collections.

use super::{Change, Kept, Result};

/// The summaries that models wrote, by key.
pub const SUMMARIES: &str = "summaries";
/// The requests and tokens spent, by model.
pub const SUMMARY_USAGE: &str = "summary_usage";
/// The summary settings that were last used anywhere in the studio.
pub const SUMMARY_STUDIO: &str = "summary_studio";
/// The links from records to their summaries.
pub const SUMMARY_ATTACHMENTS: &str = "summary_attachments";
/// The progress of summaries for each file.
pub const SUMMARY_FILES: &str = "summary_files";
/// A workspace's summary settings, revision and failures.
pub const SUMMARY_STATE: &str = "summary_state";
/// The history of changes.
pub const CHANGES: &str = "changes";
/// The memories.
pub const MEMORIES: &str = "memories";
/// The links from memories to what they are about.
pub const MEMORY_SUBJECTS: &str = "memory_subjects";
/// The agent's runs.
pub const RUNS: &str = "runs";
/// The trees that `think` has searched.
pub const THOUGHTS: &str = "thoughts";
/// The tags of dialogue lines.
pub const STAGE_TAGS: &str = "stage_tags";
/// A model's verdicts on the claims of design documents.
pub const DRIFT_VERDICTS: &str = "drift_verdicts";
/// Where each run of a town stands.
pub const TOWNS: &str = "towns";
/// The setting, the log and the user's inputs of each run of a town.
pub const TOWN_PARTS: &str = "town_parts";

/// The collections that are valid in any project. A database has these once for all its workspaces.
pub const DATABASE_COLLECTIONS: [&str; 3] = [SUMMARIES, SUMMARY_USAGE, SUMMARY_STUDIO];
/// The collections that all branches of a project share.
pub const PROJECT_COLLECTIONS: [&str; 8] =
    [MEMORIES, MEMORY_SUBJECTS, RUNS, THOUGHTS, STAGE_TAGS, DRIFT_VERDICTS, TOWNS, TOWN_PARTS];
/// The collections that each workspace has for itself.
pub const WORKSPACE_COLLECTIONS: [&str; 4] =
    [SUMMARY_ATTACHMENTS, SUMMARY_FILES, SUMMARY_STATE, CHANGES];

const BATCH_SIZE: usize = 1000;

/// Copies the documents that `to` lacks, and changes none that it has. Returns how many documents
/// `from` has.
pub fn add_missing(from: &dyn Kept, to: &dyn Kept, collection: &'static str) -> Result<usize> {
    let documents = from.list(collection, "")?;
    for some in documents.chunks(BATCH_SIZE) {
        let ids =
            some.iter().map(|document| Ok(document.get_str("_id")?)).collect::<Result<Vec<_>>>()?;
        let missing =
            some.iter().zip(to.get(collection, &ids)?).filter(|(_, found)| found.is_none());
        to.write(
            &missing
                .map(|(document, _)| Change::Put { collection, document: document.clone() })
                .collect::<Vec<_>>(),
        )?;
    }
    Ok(documents.len())
}

/// Removes every document of a collection.
pub fn clear(kept: &dyn Kept, collection: &'static str) -> Result<()> {
    let remove = |document: &bson::RawDocumentBuf| {
        Ok(Change::Remove { collection, id: document.get_str("_id")?.into() })
    };
    kept.write(&kept.list(collection, "")?.iter().map(remove).collect::<Result<Vec<_>>>()?)
}
