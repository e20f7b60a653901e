//! Reads the index term by term.
//!
//! Percept does its own scoring, because tantivy's statistics count deleted documents until a
//! merge. An updated index would then rank differently from a fresh one.

use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{SegmentReader, Term};

use super::Result;
use super::index::{Doc, DocTable, Fields, TermIndex};

/// Reads the postings and terms of all segments, skipping deleted documents.
pub struct Reader<'a> {
    segments: &'a [SegmentReader],
    /// The fields of the index.
    pub fields: Fields,
    /// How many files the index holds.
    pub file_count: usize,
    /// The file and features of each document.
    pub doc_table: &'a DocTable,
    /// The number of documents that are not deleted.
    pub live_docs: u64,
}

impl<'a> Reader<'a> {
    /// Starts reading an index, and loads its document table on first use.
    pub fn new(index: &'a TermIndex) -> Result<Reader<'a>> {
        let doc_table = match index.doc_table.get() {
            Some(known) => known,
            None => {
                DocTable::read(&index.searcher).map(|read| index.doc_table.get_or_init(|| read))?
            }
        };
        Ok(Reader {
            segments: index.searcher.segment_readers(),
            fields: index.fields,
            file_count: index.file_count,
            doc_table,
            live_docs: index.searcher.num_docs(),
        })
    }

    /// Calls `visit` with each live document that has the term, the term's frequency in it, and the
    /// field's length.
    pub fn each_match(
        &self,
        field: Field,
        term: &str,
        visit: impl FnMut(Doc, u32, u32),
    ) -> Result<()> {
        self.each_posting(&Term::from_field_text(field, term), visit)
    }

    /// Works like [`Reader::each_match`] for a term of any type.
    pub fn each_posting(&self, term: &Term, mut visit: impl FnMut(Doc, u32, u32)) -> Result<()> {
        let (field, mut end_doc) = (term.field(), 0);
        for reader in self.segments {
            let first_doc = end_doc;
            end_doc += reader.max_doc();
            let postings = reader
                .inverted_index(field)?
                .read_block_postings(term, IndexRecordOption::WithFreqs)?;
            let Some(mut postings) = postings else { continue };
            let (lengths, alive) =
                (reader.fieldnorms_readers().get_field(field)?, reader.alive_bitset());
            // Only a field that stores lengths also stores frequencies.
            while !postings.docs().is_empty() {
                for (place, &doc) in postings.docs().iter().enumerate() {
                    if alive.is_some_and(|alive| alive.is_deleted(doc)) {
                        continue;
                    }
                    let (count, length) = match &lengths {
                        Some(lengths) => (postings.freq(place), lengths.fieldnorm(doc)),
                        None => (1, 1),
                    };
                    visit(first_doc + doc, count, length);
                }
                postings.advance();
            }
        }
        Ok(())
    }

    /// Counts the live documents that have the term.
    pub fn count(&self, field: Field, term: &str) -> Result<u32> {
        let (term, mut count) = (Term::from_field_text(field, term), 0);
        for reader in self.segments {
            let postings =
                reader.inverted_index(field)?.read_postings(&term, IndexRecordOption::Basic)?;
            count += postings.map_or(0, |postings| {
                reader
                    .alive_bitset()
                    .map_or(postings.doc_freq(), |alive| postings.doc_freq_given_deletes(alive))
            });
        }
        Ok(count)
    }

    /// Returns the first `max` of `terms` that occur in a live document, as they would in a fresh
    /// index.
    pub fn live(&self, field: Field, terms: Vec<String>, max: usize) -> Result<Vec<String>> {
        let keep = |term: String| {
            self.count(field, &term).map(|count| (count > 0).then_some(term)).transpose()
        };
        terms.into_iter().filter_map(keep).take(max).collect()
    }

    /// The field's terms that begin with `prefix` and pass `keep`, in order. Some may be in deleted
    /// documents only.
    pub fn terms(
        &self,
        field: Field,
        prefix: &str,
        keep: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let mut terms = Vec::new();
        for segment in self.segments {
            let inverted = segment.inverted_index(field)?;
            let mut stream = inverted.terms().range().ge(prefix).into_stream()?;
            while stream.advance() && stream.key().starts_with(prefix.as_bytes()) {
                terms.extend(
                    std::str::from_utf8(stream.key())
                        .ok()
                        .filter(|term| keep(term))
                        .map(String::from),
                );
            }
        }
        terms.sort_unstable();
        terms.dedup();
        Ok(terms)
    }
}
