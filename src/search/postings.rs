//! Reads the index term by term.
//!
//! Scoring is ours, not tantivy's, whose statistics count deleted documents until a merge: an updated index would
//! then rank differently from a fresh one.

use tantivy::columnar::Column;
use tantivy::postings::Postings;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, SegmentReader, TERMINATED, Term};

use super::index::{TRAITS, Traits, VERSION};
use super::{Result, SearchIndex};
use crate::record::FileVersion;

/// A document's number across all segments.
pub type Doc = u32;

pub struct Reader<'a> {
    segments: Vec<Segment<'a>>,
    /// One more than the highest [`Doc`].
    pub doc_limit: usize,
    pub live_docs: u64,
}

struct Segment<'a> {
    reader: &'a SegmentReader,
    first_doc: Doc,
    versions: Column<i64>,
    traits: Column<u64>,
}

impl<'a> Reader<'a> {
    pub fn new(index: &'a SearchIndex) -> Result<Reader<'a>> {
        let (mut segments, mut first_doc) = (Vec::new(), 0);
        for reader in index.searcher.segment_readers() {
            let columns = reader.fast_fields();
            segments.push(Segment { reader, first_doc, versions: columns.i64(VERSION)?, traits: columns.u64(TRAITS)? });
            first_doc += reader.max_doc();
        }
        Ok(Reader { segments, doc_limit: first_doc as usize, live_docs: index.searcher.num_docs() })
    }

    /// Calls `visit` with each live document that has the term, how often it does, and the field's length there.
    pub fn each_match(&self, field: Field, term: &str, visit: impl FnMut(Doc, u32, u32)) -> Result<()> {
        self.each_posting(&Term::from_field_text(field, term), visit)
    }

    pub fn each_posting(&self, term: &Term, mut visit: impl FnMut(Doc, u32, u32)) -> Result<()> {
        let field = term.field();
        for Segment { reader, first_doc, .. } in &self.segments {
            let postings = reader.inverted_index(field)?.read_postings(term, IndexRecordOption::WithFreqs)?;
            let Some(mut postings) = postings else { continue };
            let lengths = reader.fieldnorms_readers().get_field(field)?;
            while postings.doc() != TERMINATED {
                let doc = postings.doc();
                if !reader.is_deleted(doc) {
                    visit(
                        first_doc + doc,
                        postings.term_freq(),
                        lengths.as_ref().map_or(1, |lengths| lengths.fieldnorm(doc)),
                    );
                }
                postings.advance();
            }
        }
        Ok(())
    }

    pub fn count(&self, field: Field, term: &str) -> Result<u32> {
        let mut count = 0;
        self.each_match(field, term, |_, _, _| count += 1)?;
        Ok(count)
    }

    /// The first few of some terms that are in a live document, which a fresh index would have too.
    pub fn live(&self, field: Field, terms: Vec<String>, most: usize) -> Result<Vec<String>> {
        let keep = |term: String| self.count(field, &term).map(|count| (count > 0).then_some(term)).transpose();
        terms.into_iter().filter_map(keep).take(most).collect()
    }

    /// The field's terms that begin with `prefix` and pass `keep`, in order. Some may be in deleted documents only.
    pub fn terms(&self, field: Field, prefix: &str, keep: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let mut terms = Vec::new();
        for segment in &self.segments {
            let inverted = segment.reader.inverted_index(field)?;
            let mut stream = inverted.terms().range().ge(prefix).into_stream()?;
            while stream.advance() && stream.key().starts_with(prefix.as_bytes()) {
                terms.extend(std::str::from_utf8(stream.key()).ok().filter(|term| keep(term)).map(String::from));
            }
        }
        terms.sort_unstable();
        terms.dedup();
        Ok(terms)
    }

    pub fn describe(&self, doc: Doc) -> (FileVersion, Traits) {
        let segment = &self.segments[self.segments.partition_point(|segment| segment.first_doc <= doc) - 1];
        let doc = doc - segment.first_doc;
        (
            FileVersion(segment.versions.first(doc).unwrap_or_default()),
            Traits::unpack(segment.traits.first(doc).unwrap_or_default()),
        )
    }
}
