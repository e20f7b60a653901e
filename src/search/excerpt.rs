//! Picks the sentence, line or values of a result that show why it matched.

use super::cover::{Cover, Terms};
use super::found::{Match, around, each_value};
use crate::link::{Linker, Node};
use crate::record::Kind;
use crate::util::text::{one_line, sentences};

/// Only this much of a record's text is looked through.
const MAX_TEXT_BYTES: usize = 200_000;
const MAX_VALUES: usize = 3;
/// A piece must show this many times as much of the question as the summary, to be shown instead.
const MIN_GAIN: f32 = 1.2;
/// A further value must add this share of what the earlier ones show.
const MIN_FURTHER_SHARE: f32 = 0.3;

impl Terms {
    /// Returns what a record says about the question, unless its name and summary say as much.
    pub fn excerpts(&self, node: &Node, linker: &Linker<'_>) -> Vec<Match> {
        let title = node.title.as_deref().unwrap_or_default();
        let mut shown = self.cover(&[&linker.label(node), title].join(" "));
        let summary = one_line(node.best_summary().0, 200);
        let (to_beat, mut total) = (self.cover(&summary).gain(&shown) * MIN_GAIN, 0.0);
        let values = self.values(node, linker);
        let (pieces, most) =
            if values.is_empty() { (self.passages(node, linker), 1) } else { (values, MAX_VALUES) };
        let mut chosen = Vec::new();
        for _ in 0..most {
            // Of equal pieces, the first one wins.
            let gains = pieces.iter().rev().map(|piece| (piece.1.gain(&shown), piece));
            let best = gains.filter(|(gain, _)| *gain > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
            let is_worth_showing = |(gain, _): &(f32, _)| *gain >= total * MIN_FURTHER_SHARE;
            let Some((gain, (piece, own))) = best.filter(is_worth_showing) else { break };
            chosen.push(piece.clone());
            total += gain;
            shown.merge(own, f32::INFINITY);
        }
        if total > to_beat { chosen } else { Vec::new() }
    }

    fn values(&self, node: &Node, linker: &Linker<'_>) -> Vec<(Match, Cover)> {
        let mut record = (**node).clone();
        record.fields = linker.effective(node).map_or(record.fields, |own| own.fields.clone());
        let mut pieces = Vec::new();
        each_value(&record, &mut |at, text| {
            let is_named = at != "value" && node.kind != Kind::Column && node.kind != Kind::Table;
            let shown = self.cover(&[if is_named { at } else { "" }, &text].join(" "));
            if shown.total() > 0.0 {
                let text = around(&text, self.first_in(&text));
                pieces.push((Match { line: None, at: is_named.then(|| at.into()), text }, shown));
            }
        });
        pieces
    }

    /// The sentences of prose and the lines of anything else, as far as they have a term.
    fn passages(&self, node: &Node, linker: &Linker<'_>) -> Vec<(Match, Cover)> {
        let Some(span) = &node.span else { return Vec::new() };
        let source = linker.graph.source(node);
        let Some(text) = source.get(span.start as usize..span.end as usize) else {
            return Vec::new();
        };
        let first_line = source[..span.start as usize].matches('\n').count() as u32 + 1;
        let is_prose = node.file().format.is_document();
        let mut pieces = Vec::new();
        let lines = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].lines();
        for (text, line) in lines.zip(first_line..) {
            let line = node.file().encoding.is_some().then_some(line);
            for text in if is_prose { sentences(text) } else { vec![text] } {
                let shown = self.cover(text);
                if shown.total() > 0.0 {
                    let text = around(text, self.first_in(text));
                    pieces.push((Match { line, at: None, text }, shown));
                }
            }
        }
        pieces
    }

    /// The byte at which the first word that has a term begins.
    fn first_in(&self, text: &str) -> usize {
        let words = text.split_inclusive(|c: char| !c.is_alphanumeric());
        words.take_while(|word| self.cover(word).total() == 0.0).map(str::len).sum()
    }
}
