//! Finds where a definition begins and ends.

use std::ops::Range;

use super::Walker;
use crate::extract::code::rules::{Flag, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;

impl Walker<'_> {
    /// The outermost node around the definition at `site` that belongs to it, such as an `export`.
    pub(super) fn wrapping(&self, site: Site<'_>) -> Option<NodeId> {
        self.tree.ancestors(site.node).take_while(|above| self.class(*above).is_extent).last()
    }

    /// The bytes of the defining node, without what is wrapped around it.
    pub(super) fn own_span(&self, rule: &Rule, site: Site<'_>) -> Range<usize> {
        let span = self.tree.span(if rule.has(Flag::ItemOnly) { site.item } else { site.node });
        let line = rule
            .has(Flag::WholeLine)
            .then(|| self.source.get(..span.start)?.rsplit('\n').next())
            .flatten();
        span.start - line.map_or(0, |lead| lead.trim_start().len())..span.end
    }

    /// Returns the bytes of a definition with all that belongs to it, and the spans of the blanked
    /// macros before it.
    pub(super) fn extent(
        &self,
        rule: &Rule,
        site: Site<'_>,
        attributes: &[NodeId],
    ) -> (Range<usize>, Vec<Range<usize>>) {
        let mut span = self
            .wrapping(site)
            .map_or_else(|| self.own_span(rule, site), |node| self.tree.span(node));
        span.start =
            attributes.iter().map(|node| self.tree.span(*node).start).fold(span.start, usize::min);
        span.end = if rule.has(Flag::RestOfFile) { self.source.len() } else { span.end };
        span.end =
            span.start + self.prepared.text.get(span.clone()).unwrap_or_default().trim_end().len();
        let before = &self.prepared.attributes
            [..self.prepared.attributes.partition_point(|found| found.end <= span.start)];
        let mut macros = Vec::new();
        for found in before.iter().rev() {
            if !self.prepared.text[found.end..span.start]
                .bytes()
                .rev()
                .all(|byte| byte.is_ascii_whitespace())
            {
                break;
            }
            span.start = found.start;
            macros.insert(0, found.clone());
        }
        // A blanked specifier on the same line, such as `FORCEINLINE`, is part of the definition
        // too.
        let line = self.prepared.text[..span.start]
            .bytes()
            .rev()
            .take(100)
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        span.start -= self
            .source
            .get(span.start - line..span.start)
            .map_or(0, |lead| lead.trim_start().len());
        (span, macros)
    }
}
