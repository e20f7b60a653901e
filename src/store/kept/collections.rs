//! Every collection of kept data, and copying them whole.

use super::{Change, Kept, Result};

pub const SUMMARIES: &str = "summaries";
pub const SUMMARY_USAGE: &str = "summary_usage";
pub const SUMMARY_STUDIO: &str = "summary_studio";
pub const SUMMARY_ATTACHMENTS: &str = "summary_attachments";
pub const SUMMARY_FILES: &str = "summary_files";
pub const SUMMARY_STATE: &str = "summary_state";
pub const CHANGES: &str = "changes";
pub const MEMORIES: &str = "memories";
pub const MEMORY_SUBJECTS: &str = "memory_subjects";
pub const RUNS: &str = "runs";
pub const STAGE_TAGS: &str = "stage_tags";

/// What is good for any project. A database has these once for all its workspaces.
pub const OF_STUDIO: [&str; 3] = [SUMMARIES, SUMMARY_USAGE, SUMMARY_STUDIO];
/// What holds for a project on any branch.
pub const OF_PROJECT: [&str; 4] = [MEMORIES, MEMORY_SUBJECTS, RUNS, STAGE_TAGS];
pub const OF_WORKSPACE: [&str; 4] = [SUMMARY_ATTACHMENTS, SUMMARY_FILES, SUMMARY_STATE, CHANGES];

const AT_ONCE: usize = 1000;

/// Adds what `to` lacks, and changes nothing that it has. Gives how many documents `from` has.
pub fn add_missing(from: &dyn Kept, to: &dyn Kept, collection: &'static str) -> Result<usize> {
    let documents = from.list(collection, "")?;
    for some in documents.chunks(AT_ONCE) {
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

pub fn clear(kept: &dyn Kept, collection: &'static str) -> Result<()> {
    let remove = |document: &bson::RawDocumentBuf| {
        Ok(Change::Remove { collection, id: document.get_str("_id")?.into() })
    };
    kept.write(&kept.list(collection, "")?.iter().map(remove).collect::<Result<Vec<_>>>()?)
}
