//! Search by meaning, which gives vectors to records and to questions.
//!
//! A search never downloads a model, never embeds a record, and never fails for lack of vectors. It
//! falls back to words and leaves a note.

mod ask;
mod records;
mod update;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::model::vectors::{Model, Provider};
use crate::store::VectorStore;

pub use ask::QuestionVector;
pub use update::Coverage;

/// An embedding model together with the stored vectors of a project.
pub struct Meaning {
    provider: Arc<Provider>,
    store: Box<dyn VectorStore>,
    index_dir: PathBuf,
    note: Mutex<Option<String>>,
}

impl Meaning {
    /// Sets up search by meaning, without opening the model or any file.
    pub fn new(provider: Arc<Provider>, store: Box<dyn VectorStore>, index_dir: &Path) -> Meaning {
        Meaning { provider, store, index_dir: index_dir.to_owned(), note: Mutex::default() }
    }

    /// Returns the latest note for the user.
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

/// Returns the name of a model's vector space. Vectors can be compared only if the same model and
/// the same code made them.
fn space_of(model: &Model) -> String {
    let id = match model {
        Model::Words(model) => model.id(),
        Model::Texts(endpoint) => endpoint.id(),
    };
    format!("{id}-{}", env!("EMBED_FINGERPRINT"))
}
