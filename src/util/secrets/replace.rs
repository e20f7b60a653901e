//! Masks values that are known to be secrets, wherever else they stand.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{MASK, judge};

/// How far before an ellipsis the start of a secret is looked for.
const MAX_CUT_BYTES: usize = 200;

/// Finds some known secrets in any text.
pub struct Replacer {
    /// The secrets are sorted, so that they can be looked up by their beginning.
    secrets: Vec<String>,
    matcher: AhoCorasick,
}

impl Replacer {
    /// Makes a replacer for these secrets, or `None` if there is nothing to replace.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Option<Replacer> {
        let secrets = Vec::from_iter(BTreeSet::from_iter(
            secrets.into_iter().filter(|secret| secret.len() >= 4).cloned(),
        ));
        let matcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&secrets);
        let matcher = matcher.expect("one file holds too little text to overflow the automaton");
        (!secrets.is_empty()).then_some(Replacer { secrets, matcher })
    }

    /// The places of the secrets in a text, in order, also of those that `…` cuts short.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        // An ordinary word may be part of a longer word that is no secret.
        let is_whole = |span: &Range<usize>| {
            judge::looks_made_up(&text[span.clone()])
                || !text[..span.start].ends_with(char::is_alphanumeric)
                    && !text[span.end..].starts_with(char::is_alphanumeric)
        };
        let mut spans: Vec<_> =
            self.matcher.find_iter(text).map(|found| found.range()).filter(is_whole).collect();
        for (end, _) in text.match_indices('…') {
            let mut starts = (end.saturating_sub(MAX_CUT_BYTES)..end.saturating_sub(2))
                .filter(|at| text.is_char_boundary(*at));
            spans.extend(
                starts
                    .find(|start| self.index_of(&text[*start..end]).is_some())
                    .map(|start| start..end),
            );
        }
        spans.sort_by_key(|span| (span.start, usize::MAX - span.end));
        spans.dedup_by(|later, first| later.start < first.end);
        spans
    }

    /// Masks a text in place.
    pub fn mask(&self, text: &mut String) {
        self.replace(text, |_| MASK.to_owned());
    }

    /// Masks a name in place, so that names that differ only in their secret still differ.
    pub fn mask_name(&self, name: &mut String) {
        self.replace(name, |secret| {
            format!("{MASK}-{}", self.index_of(secret).unwrap_or_default() + 1)
        });
    }

    fn replace(&self, text: &mut String, mask: impl Fn(&str) -> String) {
        let spans = self.find(text);
        let Some(last) = spans.last() else { return };
        let ends = [0].into_iter().chain(spans.iter().map(|span| span.end));
        let pieces = ends
            .zip(&spans)
            .map(|(end, span)| text[end..span.start].to_owned() + &mask(&text[span.clone()]));
        *text = pieces.collect::<String>() + &text[last.end..];
    }

    /// The index of the first secret that starts with `beginning`.
    fn index_of(&self, beginning: &str) -> Option<usize> {
        let index = self.secrets.partition_point(|secret| secret.as_str() < beginning);
        self.secrets.get(index)?.starts_with(beginning).then_some(index)
    }
}
