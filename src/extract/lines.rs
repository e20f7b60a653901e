//! Converts byte offsets to line numbers.

/// The offsets of a text's line breaks.
pub struct Lines {
    breaks: Vec<u32>,
}

impl Lines {
    /// Finds the line breaks of `text`.
    pub fn of(text: &str) -> Lines {
        Lines { breaks: memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32).collect() }
    }

    /// The line, counted from 1, that holds the byte.
    pub fn at(&self, byte: usize) -> u32 {
        self.breaks.partition_point(|at| (*at as usize) < byte) as u32 + 1
    }
}
