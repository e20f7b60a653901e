//! Stores the embeddings of records. They are written after a revision and are not part of it, so
//! nothing waits for them.

use bson::RawDocument;

use super::Result;
use crate::record::{FileVersion, Ordinal};

/// A run of one file's records that is embedded together: most often the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slice {
    pub version: FileVersion,
    /// The ordinal of the first record.
    pub first: Ordinal,
    /// The number of records.
    pub records: u32,
    /// The stamp of the summaries that went into the vectors.
    pub summary_stamp: i64,
}

/// The vectors of one slice.
pub struct Embedded {
    pub slice: Slice,
    /// The slice's distinct words, separated by spaces. This is empty unless the model embeds
    /// words.
    pub words: String,
    /// One vector for each record, which is empty for a record with nothing to embed.
    pub vectors: Vec<Vec<i8>>,
}

/// A back end for vectors. Everything is stored under a `space`, which names the model and how it
/// was used. Vectors of different spaces cannot be compared, so each call sees only the space that
/// it names.
///
/// A back end stores each vector as a BSON int8 vector (binary subtype 9).
pub trait VectorStore: Send + Sync {
    /// Whether any space has vectors.
    fn is_used(&self) -> Result<bool>;

    /// Lists the spaces that have vectors.
    fn spaces(&self) -> Result<Vec<String>>;

    /// The slices that are stored whole, in order.
    fn slices(&self, space: &str) -> Result<Vec<Slice>>;

    /// Stores slices, each replacing any that begins at the same record. After an error, no
    /// half-written slice is listed.
    fn put(&self, space: &str, slices: &[Embedded]) -> Result<()>;

    /// Removes slices with their vectors.
    fn remove(&self, space: &str, slices: &[Slice]) -> Result<()>;

    /// Removes all spaces but this one.
    fn keep_only(&self, space: &str) -> Result<()> {
        self.spaces()?
            .iter()
            .filter(|other| *other != space)
            .try_for_each(|other| self.remove(other, &self.slices(other)?))
    }

    /// Returns each record's vector. That is `None` for a record that has not been embedded, and
    /// empty for one that had nothing to embed.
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

/// Reads a document's `embedding`. The bson crate's decoder goes byte by byte, which is too slow
/// for a pass over all records.
pub(super) fn embedding_in(document: &RawDocument) -> Option<Vec<i8>> {
    let [0x03, 0, parts @ ..] = document.get_binary("embedding").ok()?.bytes else { return None };
    Some(parts.iter().map(|part| part.cast_signed()).collect())
}
