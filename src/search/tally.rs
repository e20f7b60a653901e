//! Adds up each record's score from the counts of a question's terms.
//!
//! It takes one block of documents at a time through all terms. A common word is in records all
//! over the index, and sums for the whole index would not fit in the processor's cache.

use super::index::Doc;

/// BM25's `k1`: how soon more of one term stops counting.
pub const SATURATION: f32 = 1.6;
/// How much the further terms for one concept count beside the best.
const FURTHER_SHARE: f32 = 0.25;
const DOCS_PER_BLOCK: usize = 8192;

/// Documents in rising order, each with a number.
pub type DocValues = Vec<(Doc, f32)>;

/// Where one term occurs.
pub struct TermCounts {
    /// The number of the term's concept, counted from 1.
    pub concept: u32,
    /// The highest score that the term can give.
    pub weight: f32,
    /// For each field, the weighted counts of the term.
    pub fields: Vec<DocValues>,
}

/// A document that matches.
#[derive(Clone, Copy)]
pub struct Match {
    pub doc: Doc,
    /// The document's own score.
    pub score: f32,
    /// The weight of a match between the record's whole name and the question, or 0.
    pub naming: f32,
    /// The index of the record's file in the document table.
    pub file_place: u32,
}

/// A sum over concepts, in which only the best term of each concept counts in full.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    /// The sum so far.
    pub total: f32,
    /// The number of the concept that was added last, counted from 1, or 0 if there was none.
    concept: u32,
    best: f32,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: Sum,
    /// The weighted count of the term at hand.
    count: f32,
    naming: f32,
}

/// Returns every document that has a term or is in `namings`, in order. The terms of one concept
/// must follow each other.
pub fn add_up(
    terms: &[TermCounts],
    mut namings: &[(Doc, f32)],
    doc_count: usize,
    file_of: impl Fn(Doc) -> usize,
) -> Vec<Match> {
    let mut unread: Vec<Vec<&[(Doc, f32)]>> =
        terms.iter().map(|term| term.fields.iter().map(Vec::as_slice).collect()).collect();
    let mut tallies = vec![Tally::default(); DOCS_PER_BLOCK];
    let (mut matches, mut counted) = (Vec::new(), Vec::new());
    for first in (0..doc_count as Doc).step_by(DOCS_PER_BLOCK) {
        let mut entered = [0_u64; DOCS_PER_BLOCK / 64];
        for (term, fields) in terms.iter().zip(&mut unread) {
            for field in fields {
                take_block(field, first, |place, count| {
                    if tallies[place].count == 0.0 {
                        counted.push(place);
                    }
                    tallies[place].count += count;
                });
            }
            for place in counted.drain(..) {
                let count = std::mem::take(&mut tallies[place].count);
                tallies[place].sum.add(term.concept, term.weight * count / (SATURATION + count));
                entered[place / 64] |= 1 << (place % 64);
            }
        }
        take_block(&mut namings, first, |place, naming| {
            tallies[place].naming = tallies[place].naming.max(naming);
            entered[place / 64] |= 1 << (place % 64);
        });
        for (start, mut bits) in (0..).step_by(64).zip(entered) {
            while bits != 0 {
                let place: Doc = start + bits.trailing_zeros();
                bits &= bits - 1;
                let Tally { sum, naming, .. } = std::mem::take(&mut tallies[place as usize]);
                let doc = first + place;
                let file_place = file_of(doc) as u32;
                matches.push(Match { doc, score: sum.total, naming, file_place });
            }
        }
    }
    matches
}

/// Removes the documents of the block that starts at `first`, and visits them by their place in it.
#[inline(always)]
fn take_block(values: &mut &[(Doc, f32)], first: Doc, mut visit: impl FnMut(usize, f32)) {
    while let [(doc, value), rest @ ..] = *values
        && let place @ ..DOCS_PER_BLOCK = (doc - first) as usize
    {
        visit(place, *value);
        *values = rest;
    }
}

impl Sum {
    /// Adds the score of one term.
    #[inline(always)]
    pub fn add(&mut self, concept: u32, score: f32) {
        let best = if self.concept == concept { self.best } else { 0.0 };
        self.total += (score - best).max(0.0) + FURTHER_SHARE * score.min(best);
        (self.concept, self.best) = (concept, score.max(best));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_the_sums_of_one_document_at_a_time() {
        let (mut random, doc_count) = (fastrand::Rng::with_seed(1), DOCS_PER_BLOCK * 3 + 1);
        let edges = (1..=3).flat_map(|block| [block * DOCS_PER_BLOCK - 1, block * DOCS_PER_BLOCK]);
        let docs: Vec<Doc> = [0, 63, 64].into_iter().chain(edges).map(|doc| doc as Doc).collect();
        let mut some = || -> DocValues {
            docs.iter().map(|doc| (*doc, random.f32())).filter(|own| own.1 > 0.5).collect()
        };
        let terms = [1, 1, 2].map(|concept| TermCounts {
            concept,
            weight: 2.0,
            fields: vec![some(), some()],
        });
        let namings = some();
        let at = |values: &DocValues, doc: Doc| {
            values.iter().find(|own| own.0 == doc).map_or(0.0, |own| own.1)
        };
        let alone = |&doc: &Doc| {
            let mut sum = Sum::default();
            for term in &terms {
                let count: f32 = term.fields.iter().map(|field| at(field, doc)).sum();
                sum.add(term.concept, term.weight * count / (SATURATION + count));
            }
            Some((doc, sum.total, at(&namings, doc))).filter(|own| own.1 + own.2 > 0.0)
        };
        let matches = add_up(&terms, &namings, doc_count, |_| 0);
        let found: Vec<_> = matches.iter().map(|own| (own.doc, own.score, own.naming)).collect();
        assert_eq!(found, docs.iter().filter_map(alone).collect::<Vec<_>>());
        assert!(found.len() > 6);
    }
}
