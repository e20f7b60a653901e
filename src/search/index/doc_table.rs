//! The file and ranking features of every document in the index. They are read into memory once,
//! because a common word needs them for most documents.

use rustc_hash::FxHashMap;
use tantivy::Searcher;

use super::features::RankFeatures;
use super::schema::{FEATURES, VERSION};
use crate::record::FileVersion;
use crate::search::Result;

/// A document's number across all segments.
pub type Doc = u32;

/// A table from document numbers to files and features.
#[derive(Default)]
pub struct DocTable {
    /// For each document, twice its index into `files`, plus 1 if it is the file's own record.
    file_of: Vec<u32>,
    features: Vec<u64>,
    pub files: Vec<IndexedFile>,
}

/// What ranking needs to know about a file.
#[derive(Clone, Copy)]
pub struct IndexedFile {
    pub version: FileVersion,
    /// The approximate size of its text.
    pub bytes: f32,
    /// Its path names a language.
    pub is_localized: bool,
}

impl DocTable {
    /// Reads the fast fields of all segments.
    pub fn read(searcher: &Searcher) -> Result<DocTable> {
        let (mut doc_table, mut places) = (DocTable::default(), FxHashMap::default());
        for segment in searcher.segment_readers() {
            let (first, count) = (doc_table.features.len(), segment.max_doc() as usize);
            // Every document has exactly one value in each field, so a value's index is its
            // document's.
            let mut versions = vec![0; count];
            segment.fast_fields().i64(VERSION)?.values.get_range(0, &mut versions);
            doc_table.features.resize(first + count, 0);
            segment
                .fast_fields()
                .u64(FEATURES)?
                .values
                .get_range(0, &mut doc_table.features[first..]);
            for (version, features) in versions.into_iter().zip(&doc_table.features[first..]) {
                let features = RankFeatures::unpack(*features);
                let place = *places.entry(version).or_insert_with(|| {
                    let (bytes, is_localized) = (features.file_bytes(), features.is_localized);
                    doc_table.files.push(IndexedFile {
                        version: FileVersion(version),
                        bytes,
                        is_localized,
                    });
                    doc_table.files.len() as u32 - 1
                });
                doc_table.file_of.push(place * 2 + u32::from(features.ordinal == 0));
            }
        }
        Ok(doc_table)
    }

    /// Returns the number of documents, including deleted ones.
    pub fn doc_count(&self) -> usize {
        self.features.len()
    }

    /// Returns the index in `files` of a document's file.
    #[inline(always)]
    pub fn file(&self, doc: Doc) -> usize {
        self.file_of[doc as usize] as usize / 2
    }

    /// Whether a document is of a file's own record.
    #[inline(always)]
    pub fn is_file(&self, doc: Doc) -> bool {
        self.file_of[doc as usize] % 2 == 1
    }

    /// Returns a document's ranking features.
    pub fn features(&self, doc: Doc) -> RankFeatures {
        RankFeatures::unpack(self.features[doc as usize])
    }

    /// Returns a document's file version and ranking features.
    pub fn describe(&self, doc: Doc) -> (FileVersion, RankFeatures) {
        (self.files[self.file(doc)].version, self.features(doc))
    }
}
