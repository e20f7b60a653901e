//! Renders memories as text for people and agents.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Memory, SHARED};
use crate::util::text::{one_line, printable};

impl Memory {
    /// Returns a line with the memory's id, importance and text, followed by lines for its record
    /// and evidence if it has any.
    pub fn describe(&self) -> String {
        let Memory { id, stream, importance, .. } = self;
        let stream = if stream == SHARED { String::new() } else { format!(" @{stream}") };
        let mut text = format!("{id}{stream} [{importance}] {}\n", self.text.replace('\n', "\n  "));
        if let Some(about) = &self.about {
            let stale = if self.stale { " (stale: that has changed since)" } else { "" };
            text += &format!("  about {about}{stale}\n");
        }
        if !self.evidence.is_empty() {
            text += &format!("  because of {}\n", self.evidence.join(", "));
        }
        printable(&text)
    }

    /// Returns each insight that no other insight rests on, with its evidence indented below it.
    pub fn describe_tree(memories: &[Memory]) -> String {
        let by_id: FxHashMap<&str, &Memory> =
            memories.iter().map(|memory| (memory.id.as_str(), memory)).collect();
        let cited: FxHashSet<&String> =
            memories.iter().flat_map(|memory| &memory.evidence).collect();
        let tops = memories
            .iter()
            .rev()
            .filter(|memory| !memory.evidence.is_empty() && !cited.contains(&memory.id));
        let mut stack: Vec<(&str, usize)> = tops.map(|memory| (memory.id.as_str(), 0)).collect();
        let mut text = String::new();
        let mut expanded = FxHashSet::default();
        while let Some((id, depth)) = stack.pop() {
            let line =
                by_id.get(id).map_or("(forgotten)".into(), |memory| one_line(&memory.text, 300));
            text += &format!("{}{id} {line}\n", "  ".repeat(depth));
            if let Some(memory) = by_id.get(id).filter(|_| expanded.insert(id)) {
                stack.extend(memory.evidence.iter().rev().map(|id| (id.as_str(), depth + 1)));
            }
        }
        printable(&text)
    }
}
