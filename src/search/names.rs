//! Finds records by their name alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Doc;
use super::postings::Reader;
use super::{Result, SearchIndex};
use crate::link::{Graph, Node};
use crate::record::{Kind, Origin};
use crate::util::words;

/// The limit on each kind of inexact match. A name that matches more records needs a `where`.
const MAX_LOOSE_MATCHES: usize = 500;

impl SearchIndex {
    /// Finds records by name. Exact matches come first, then names that begin with `name`, then
    /// names that contain its words. Near spellings are added only if there is no exact match.
    pub fn by_name(&self, name: &str, graph: &Graph<'_>) -> Result<Vec<Node>> {
        let (reader, folded) = (Reader::new(&self.terms)?, words::fold(name));
        if folded.is_empty() {
            return Ok(Vec::new());
        }
        let exact = with_whole_names(&reader, std::slice::from_ref(&folded))?;
        let longer =
            with_whole_names(&reader, &reader.terms(reader.fields.whole_name, &folded, |_| true)?)?;
        let near = if exact.is_empty() { near_spellings(&reader, &folded)? } else { Vec::new() };
        let near = with_whole_names(&reader, &near)?;
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for (tier, docs) in
            [exact, longer, with_words(&reader, name)?, near].into_iter().enumerate()
        {
            let mut described: Vec<_> =
                docs.into_iter().map(|doc| reader.doc_table.describe(doc)).collect();
            described.retain(|(version, features)| seen.insert((*version, features.ordinal)));
            described.sort_by_key(|(version, features)| {
                (features.origin, kind_order(features.kind), *version, features.ordinal)
            });
            described.truncate(if tier == 0 { usize::MAX } else { MAX_LOOSE_MATCHES });
            let mut nodes: Vec<_> = described
                .into_iter()
                .filter_map(|(version, features)| {
                    Some((graph.node((version, features.ordinal))?, features))
                })
                .collect();
            nodes.sort_by_cached_key(|(node, features)| {
                let distance = strsim::osa_distance(&words::fold(&node.name), &folded);
                (
                    node.name != name,
                    features.origin != Origin::Own,
                    features.is_test,
                    distance,
                    kind_order(node.kind),
                    features.is_secondary,
                    node.id.clone(),
                )
            });
            found.extend(nodes.into_iter().map(|(node, _)| node));
        }
        Ok(found)
    }
}

fn with_whole_names(reader: &Reader<'_>, names: &[String]) -> Result<Vec<Doc>> {
    let mut docs = Vec::new();
    names.iter().try_for_each(|name| {
        reader.each_match(reader.fields.whole_name, name, |doc, _, _| docs.push(doc))
    })?;
    Ok(docs)
}

fn with_words(reader: &Reader<'_>, name: &str) -> Result<Vec<Doc>> {
    let mut wanted = Vec::new();
    for run in words::runs(name) {
        match run {
            words::Run::Word(word) => {
                wanted.extend(words::parts(word).iter().map(|part| words::stem(part)))
            }
            words::Run::Unspaced(run) => {
                wanted.extend(words::characters(run).chain(words::pairs(run)).map(String::from))
            }
        }
    }
    let mut counts: FxHashMap<Doc, usize> = FxHashMap::default();
    wanted.iter().try_for_each(|term| {
        reader
            .each_match(reader.fields.name, term, |doc, _, _| *counts.entry(doc).or_default() += 1)
    })?;
    Ok(counts.into_iter().filter(|(_, count)| *count == wanted.len()).map(|(doc, _)| doc).collect())
}

/// Returns the indexed names that are a few typos away from a folded name.
pub fn near_spellings(reader: &Reader<'_>, folded: &str) -> Result<Vec<String>> {
    let allowed = (folded.chars().count() / 4).min(3);
    let is_near = |term: &str| {
        term.len().abs_diff(folded.len()) <= allowed * 3
            && strsim::osa_distance(term, folded) <= allowed
    };
    if allowed == 0 { Ok(Vec::new()) } else { reader.terms(reader.fields.whole_name, "", is_near) }
}

fn kind_order(kind: Kind) -> u8 {
    match kind {
        Kind::Type | Kind::Table | Kind::Level => 0,
        Kind::Field | Kind::Column | Kind::Component | Kind::Entry => 2,
        Kind::File | Kind::Folder | Kind::Namespace => 3,
        _ => 1,
    }
}
