//! The contents of one file in the form that a back end stores.

use crate::record::{Extraction, Key, Mention, Ordinal, Record};

/// The hash of each key that a file's records can be found by, in order, with the ordinals of those
/// records.
pub type Answers = Vec<(i64, Vec<Ordinal>)>;

/// Everything that is stored for one file besides its entry.
pub struct Contents<'a> {
    pub records: &'a [Record],
    /// The file's decoded text.
    pub source: &'a str,
    /// The file's unresolved references.
    pub mentions: &'a [Mention],
    /// The keys that the file's records can be found by.
    pub answers: Answers,
}

impl Contents<'_> {
    /// Borrows an extraction, and hashes and groups its keys.
    pub fn of(extraction: &Extraction) -> Contents<'_> {
        let mut answered: Vec<(i64, Ordinal)> =
            extraction.keys.iter().map(|(key, ordinal)| (hash(key), *ordinal)).collect();
        answered.sort_unstable();
        answered.dedup();
        let groups = answered.chunk_by(|a, b| a.0 == b.0);
        let answers = groups
            .map(|group| (group[0].0, group.iter().map(|(_, ordinal)| *ordinal).collect()))
            .collect();
        Contents {
            records: &extraction.records,
            source: &extraction.source,
            mentions: &extraction.mentions,
            answers,
        }
    }

    /// Returns the hashes of the keys that the file mentions, in order.
    pub fn asks(&self) -> Vec<i64> {
        let mut asked: Vec<i64> = self
            .mentions
            .iter()
            .flat_map(|mention| mention.target.keys())
            .map(|key| hash(&key))
            .collect();
        asked.sort_unstable();
        asked.dedup();
        asked
    }
}

/// Hashes a key to 48 bits, which take six bytes in SQLite. A rare collision only costs a look at
/// one more file.
pub fn hash(key: &Key) -> i64 {
    let digest = blake3::hash(key.as_str().as_bytes());
    i64::from_le_bytes(*digest.as_bytes().first_chunk().expect("a digest has 32 bytes")) >> 16
}
