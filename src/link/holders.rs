//! Tells which record of a file holds a line.

use std::ops::Range;

use crate::record::{Kind, Ordinal, Record};

/// The records of one file, ordered by where they begin.
pub struct Holders<'a> {
    records: &'a [Record],
    /// The first byte of each record that has a span, or else the first line of each that has one.
    starts: Vec<(usize, Ordinal)>,
    has_spans: bool,
    /// For each record without a span, the first line that is no longer its own.
    ends: Vec<u32>,
}

impl<'a> Holders<'a> {
    /// Takes all records of a file, and its text as far as that is known.
    pub fn new(records: &'a [Record], text: &str) -> Holders<'a> {
        let inner = || records.iter().zip(0..).skip(1);
        let has_spans = inner().any(|(record, _)| record.span.is_some());
        let start = |record: &Record| match &record.span {
            _ if record.kind == Kind::Column => None,
            Some(span) => Some(span.start as usize),
            None => record.line.filter(|_| !has_spans).map(|line| line as usize),
        };
        let mut starts: Vec<_> =
            inner().filter_map(|(record, ordinal)| Some((start(record)?, ordinal))).collect();
        starts.sort_unstable();
        let mut ends = vec![u32::MAX; records.len()];
        if !has_spans {
            let lines: Vec<&str> = text.lines().collect();
            for (place, &(first, ordinal)) in starts.iter().enumerate() {
                let next = starts.get(place + 1).map_or(usize::MAX, |(line, _)| *line);
                if records[ordinal as usize].kind.is_placed() {
                    ends[ordinal as usize] = end_of_block(&lines, first..next);
                }
            }
        }
        Holders { records, starts, has_spans, ends }
    }

    /// The innermost record at a place, which is given both as a line and as a byte of the text.
    pub fn at(&self, line: u32, byte: usize) -> Ordinal {
        let place = if self.has_spans { byte } else { line as usize };
        let before = self.starts.partition_point(|(start, _)| *start <= place);
        let Some(&(start, last)) = self.starts[..before].last() else { return 0 };
        let above = |ordinal: &Ordinal| self.records[*ordinal as usize].parent_ordinal;
        let mut lineage = std::iter::successors(Some(last), above).take(self.records.len());
        if self.has_spans {
            let covers = |ordinal: &Ordinal| {
                let span = self.records[*ordinal as usize].span.as_ref();
                span.is_some_and(|span| byte < span.end as usize)
            };
            return lineage.find(covers).unwrap_or(0);
        }
        // Records that share one line, as in a minified file, cannot be told apart by it.
        let first = self.starts[self.starts.partition_point(|(own, _)| *own < start)].1;
        let is_over = line >= self.ends[last as usize];
        lineage.find(|ordinal| !is_over && *ordinal <= first).unwrap_or(0)
    }
}

/// The line at which a level's next block begins, if that is before the end of `within`. Such a
/// line is indented less than the first one, or begins just as it does.
fn end_of_block(lines: &[&str], within: Range<usize>) -> u32 {
    let opening = |line: &str| {
        let text = line.trim_start();
        text.chars().next().map(|first| (line.len() - text.len(), first))
    };
    let Some(own) = lines.get(within.start.wrapping_sub(1)).and_then(|line| opening(line)) else {
        return u32::MAX;
    };
    let following = &lines[within.start..within.end.clamp(within.start, lines.len())];
    following
        .iter()
        .zip(within.start as u32 + 1..)
        .find(|(line, _)| opening(line).is_some_and(|next| next == own || next.0 < own.0))
        .map_or(u32::MAX, |(_, number)| number)
}
