//! Search by meaning: vectors for records, and what they add to a question.
//!
//! A search never downloads, embeds no record and never fails for want of vectors. It goes on by
//! words, with a note.

mod ask;
mod records;
mod update;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::model::vectors::{Model, Provider};
use crate::store::VectorStore;

pub use ask::Sense;
pub use update::Coverage;

pub struct Meaning {
    provider: Arc<Provider>,
    store: Box<dyn VectorStore>,
    index_dir: PathBuf,
    note: Mutex<Option<String>>,
}

impl Meaning {
    /// Opens nothing yet.
    pub fn new(provider: Arc<Provider>, store: Box<dyn VectorStore>, index_dir: &Path) -> Meaning {
        Meaning { provider, store, index_dir: index_dir.to_owned(), note: Mutex::default() }
    }

    pub(super) fn notes(&self) -> Option<String> {
        self.note.lock().clone()
    }

    fn note(&self, note: String) {
        *self.note.lock() = Some(note);
    }

    fn vocabulary_file(&self) -> PathBuf {
        self.index_dir.join("vocabulary")
    }
}

/// Vectors can be compared only if one model made them from records that were read in one way.
fn space_of(model: &Model) -> String {
    let id = match model {
        Model::Words(model) => model.id(),
        Model::Texts(endpoint) => endpoint.id(),
    };
    format!("{id}-{}", env!("EMBED_FINGERPRINT"))
}
