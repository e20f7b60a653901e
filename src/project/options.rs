//! The options for opening, indexing and querying a project.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Listener;
use crate::config::StoreUrl;
use crate::query::Page;
use crate::store::Draft;

/// Which project to open, and where its index is stored.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The project's folder. By default it is searched for from the current folder upward.
    pub root: Option<PathBuf>,
    /// The folder of the index, which then holds the kept data too. By default the index is in
    /// `.percept/` in the root, or in the user's cache if the root should not be written to.
    pub index_dir: Option<PathBuf>,
    /// Further folders to index, by name, besides those in the user's config.
    pub mounts: Vec<(String, PathBuf)>,
    /// Stores the index in MongoDB. By default the user's config decides, and the value
    /// `embedded` overrules that config.
    pub store: Option<StoreUrl>,
    /// The project and branch in the MongoDB store. By default it is derived from the root.
    pub workspace: Option<String>,
    /// Shares summaries through MongoDB, while the index stays on this machine.
    pub summary_cache: Option<StoreUrl>,
    /// Receives warnings and progress.
    pub listener: Listener,
}

/// How to index.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct IndexOptions {
    /// Read every file again, changed or not.
    pub full: bool,
    /// Change nothing, and report what would be read.
    pub dry_run: bool,
    /// Make a shared workspace follow this checkout instead of the checkout that it follows now.
    pub take_over: bool,
    /// Make no vectors, and download nothing.
    pub no_embed: bool,
    /// Ask no model for summaries.
    pub no_summarize: bool,
    /// Also summarise the kinds of record that their parent's summary covers.
    pub summarize_all: bool,
    /// Stop asking for summaries after this many tokens, instead of the default cap.
    pub max_tokens: Option<u64>,
    /// Lift the default cap on tokens.
    pub yes: bool,
}

/// How to answer a request.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AskOptions {
    /// The maximum number of results: by default 10 for a search and 50 otherwise. `Some(0)` means
    /// no limit.
    pub limit: Option<usize>,
    /// How many results to skip.
    pub offset: usize,
    /// The name of a template to use instead of the request's default.
    pub view: Option<String>,
    /// Answer from the index as it is, without catching up with the disk first.
    pub no_sync: bool,
    /// Fail with `too-much-work` when answering takes longer. Catching up does not count.
    pub time_limit: Option<Duration>,
    /// Setting this from another thread ends the request as its time limit would.
    pub is_cancelled: Arc<AtomicBool>,
    /// Unsaved files that the request sees instead of the files on disk.
    pub(crate) drafts: Vec<Arc<Draft>>,
    /// The files that the request does not see, because a pending change moves them away.
    pub(crate) gone: Vec<String>,
    /// The only part of the project that the request sees.
    pub(crate) part: Option<super::part::Part>,
    /// Who will read the answer.
    pub(crate) audience: Audience,
}

/// Who will read an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Audience {
    /// The user, who sees every file.
    #[default]
    User,
    /// A model that Percept calls. Private files are hidden from it.
    Model,
}

impl AskOptions {
    /// Returns the same options for an answer that goes to a model.
    pub(crate) fn for_model(self) -> AskOptions {
        AskOptions { audience: Audience::Model, ..self }
    }

    /// Returns the page of results that the options select.
    pub(super) fn page(&self) -> Page {
        Page { offset: self.offset, limit: self.limit }
    }
}
