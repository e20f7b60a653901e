//! The embeddings of records. They follow a revision and are no part of it, so nothing waits for
//! them.

use bson::RawDocument;

use super::Result;
use crate::record::{FileVersion, Ordinal};

/// A run of one file's records that is embedded together: most often the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slice {
    pub version: FileVersion,
    pub first: Ordinal,
    pub records: u32,
    /// Of the model's summaries that went into the vectors.
    pub summary_stamp: i64,
}

pub struct Embedded {
    pub slice: Slice,
    /// The distinct words of the slice with spaces between them, where the model works by words.
    pub words: String,
    /// One for each record, and empty for a record with nothing to embed.
    pub vectors: Vec<Vec<i8>>,
}

/// Everything is filed under a `space`, which names the model and the way in which it was used.
/// Vectors of different spaces cannot be compared, and no call gives any but those of the space
/// that it names.
///
/// A back end stores each vector as a BSON int8 vector (binary subtype 9).
pub trait VectorStore: Send + Sync {
    /// Whether any space has anything.
    fn is_used(&self) -> Result<bool>;

    fn spaces(&self) -> Result<Vec<String>>;

    /// The slices that are stored whole, in order.
    fn slices(&self, space: &str) -> Result<Vec<Slice>>;

    /// Each slice takes the place of any that begins at the same record. After an error none is
    /// listed half-written.
    fn put(&self, space: &str, slices: &[Embedded]) -> Result<()>;

    fn remove(&self, space: &str, slices: &[Slice]) -> Result<()>;

    /// Says that this is the space in use, and drops the others.
    fn settle_on(&self, space: &str) -> Result<()> {
        self.spaces()?
            .iter()
            .filter(|other| *other != space)
            .try_for_each(|other| self.remove(other, &self.slices(other)?))
    }

    /// `None` for a record that has not been embedded, and an empty vector for one that had nothing
    /// to embed.
    fn get(&self, space: &str, records: &[(FileVersion, Ordinal)]) -> Result<Vec<Option<Vec<i8>>>>;

    /// The [`Embedded::words`] of one slice.
    fn words(&self, space: &str, slice: &Slice) -> Result<String>;

    /// Visits every vector, in no set order.
    fn each_vector(
        &self,
        space: &str,
        visit: &mut dyn FnMut(FileVersion, Ordinal, &[i8]),
    ) -> Result<()>;

    /// Visits the [`Embedded::words`] of every slice, in no set order.
    fn each_word_list(&self, space: &str, visit: &mut dyn FnMut(&str)) -> Result<()>;
}

/// The library's own decoder goes byte by byte, which is too slow for a pass over all records.
pub(super) fn embedding_in(document: &RawDocument) -> Option<Vec<i8>> {
    let [0x03, 0, parts @ ..] = document.get_binary("embedding").ok()?.bytes else { return None };
    Some(parts.iter().map(|part| part.cast_signed()).collect())
}
