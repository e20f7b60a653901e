//! What each document of the index stands for, unpacked once: a common word has to ask that of most
//! of them.

use rustc_hash::FxHashMap;
use tantivy::Searcher;

use super::schema::{TRAITS, VERSION};
use super::traits::Traits;
use crate::record::FileVersion;
use crate::search::Result;

/// A document's number across all segments.
pub type Doc = u32;

#[derive(Default)]
pub struct Directory {
    /// By document: a place in `files`.
    file_of: Vec<u32>,
    traits: Vec<u64>,
    /// Each with the size of its text.
    pub files: Vec<(FileVersion, f32)>,
}

impl Directory {
    pub fn read(searcher: &Searcher) -> Result<Directory> {
        let (mut directory, mut places) = (Directory::default(), FxHashMap::default());
        for segment in searcher.segment_readers() {
            let (first, count) = (directory.traits.len(), segment.max_doc() as usize);
            // Every document has one value of each, so a value's place is its document's.
            let mut versions = vec![0; count];
            segment.fast_fields().i64(VERSION)?.values.get_range(0, &mut versions);
            directory.traits.resize(first + count, 0);
            segment.fast_fields().u64(TRAITS)?.values.get_range(0, &mut directory.traits[first..]);
            for (version, traits) in versions.into_iter().zip(&directory.traits[first..]) {
                directory.file_of.push(*places.entry(version).or_insert_with(|| {
                    directory
                        .files
                        .push((FileVersion(version), Traits::unpack(*traits).file_bytes()));
                    directory.files.len() as u32 - 1
                }));
            }
        }
        Ok(directory)
    }

    pub fn doc_count(&self) -> usize {
        self.traits.len()
    }

    pub fn file(&self, doc: Doc) -> usize {
        self.file_of[doc as usize] as usize
    }

    pub fn traits(&self, doc: Doc) -> Traits {
        Traits::unpack(self.traits[doc as usize])
    }

    pub fn describe(&self, doc: Doc) -> (FileVersion, Traits) {
        (self.files[self.file(doc)].0, self.traits(doc))
    }
}
