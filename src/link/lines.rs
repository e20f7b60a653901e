//! A file's text, by line.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

/// A text with the places at which its lines begin. Lines are counted from 1.
pub struct Lines {
    text: Rc<str>,
    starts: Vec<usize>,
}

impl Lines {
    /// Finds the lines of a text.
    pub fn of(text: Rc<str>) -> Lines {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        Lines { starts: [0].into_iter().chain(ends.map(|end| end + 1)).collect(), text }
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// One line without its ending. It is empty if there is no such line.
    pub fn get(&self, number: u32) -> &str {
        let start = self.starts.get((number as usize).wrapping_sub(1));
        start.and_then(|start| self.text[*start..].lines().next()).unwrap_or_default()
    }

    /// The number of the line that has a byte.
    pub fn at(&self, byte: usize) -> u32 {
        self.starts.partition_point(|start| *start <= byte) as u32
    }

    /// The numbers of the lines that some bytes lie on.
    pub fn around(&self, span: &Range<u32>) -> RangeInclusive<u32> {
        self.at(span.start as usize)..=self.at(span.end.saturating_sub(1) as usize)
    }
}
