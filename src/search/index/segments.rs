//! Writes the new segments of the index on the threads that make the documents.
//!
//! Tantivy's own workers would free every document on another core than the one that made it. That
//! slows the allocator, and with it all other work.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rayon::prelude::*;
use tantivy::indexer::{AddOperation, SegmentWriter};
use tantivy::{IndexWriter, Segment};

use super::document::Document;
use crate::search::Result;

/// A segment is written to disk when it takes this much memory.
pub const SEGMENT_MEMORY_BYTES: usize = 48 << 20;
/// Sizes the table of terms that a segment starts with. It grows as needed.
const FIRST_MEMORY_BYTES: usize = 1 << 20;
const MAX_OPEN_SEGMENTS: usize = 4;
/// A smaller update makes one segment, since every segment slows a search.
const DOCUMENTS_PER_OPEN_SEGMENT: usize = 2000;

/// The segments that are being written.
pub struct Segments<'a> {
    writer: &'a IndexWriter<Document>,
    open: [Mutex<Option<(Segment, SegmentWriter)>>; MAX_OPEN_SEGMENTS],
    added: AtomicUsize,
}

impl<'a> Segments<'a> {
    /// Starts with no segment. Finished ones become part of the next commit of `writer`.
    pub fn new(writer: &'a IndexWriter<Document>) -> Segments<'a> {
        Segments { writer, open: Default::default(), added: AtomicUsize::new(0) }
    }

    /// Adds documents to a segment that no other thread is writing.
    pub fn add(&self, documents: Vec<Document>) -> Result<()> {
        let before = self.added.fetch_add(documents.len(), Ordering::Relaxed);
        let usable = (1 + before / DOCUMENTS_PER_OPEN_SEGMENT).min(MAX_OPEN_SEGMENTS);
        // A thread keeps to one segment, whose terms are then in its core's cache.
        let mut open = self.open[rayon::current_thread_index().unwrap_or(0) % usable].lock();
        for document in documents {
            let (segment, mut writer) = open.take().map_or_else(|| self.begin(), Ok)?;
            writer.add_document(AddOperation { opstamp: 0, document })?;
            if writer.mem_usage() < SEGMENT_MEMORY_BYTES {
                *open = Some((segment, writer));
            } else {
                self.end((segment, writer))?;
            }
        }
        Ok(())
    }

    /// Writes the segments that are still open.
    pub fn finish(self) -> Result<()> {
        let open: Vec<_> = self.open.iter().filter_map(|open| open.lock().take()).collect();
        open.into_par_iter().try_for_each(|open| self.end(open))
    }

    fn begin(&self) -> Result<(Segment, SegmentWriter)> {
        let segment = self.writer.new_segment();
        Ok((segment.clone(), SegmentWriter::for_segment(FIRST_MEMORY_BYTES, segment)?))
    }

    fn end(&self, (segment, writer): (Segment, SegmentWriter)) -> Result<()> {
        let count = writer.max_doc();
        writer.finalize()?;
        Ok(self.writer.add_segment(segment.with_max_doc(count).meta().clone())?)
    }
}
