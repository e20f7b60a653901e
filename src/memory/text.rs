//! Memories as people and agents read them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Memory, SHARED};
use crate::util::text::{one_line, printable};

impl Memory {
    /// A line with its id, importance and text, and one with what it is about.
    pub fn describe(&self) -> String {
        let stream =
            if self.stream == SHARED { String::new() } else { format!(" @{}", self.stream) };
        let mut text = format!(
            "{}{stream} [{}] {}\n",
            self.id,
            self.importance,
            self.text.replace('\n', "\n  ")
        );
        if let Some(about) = &self.about {
            text += &format!(
                "  about {about}{}\n",
                if self.stale { " (stale: that has changed since)" } else { "" }
            );
        }
        if !self.evidence.is_empty() {
            text += &format!("  because of {}\n", self.evidence.join(", "));
        }
        printable(&text)
    }

    /// Each insight that no other rests on, with its evidence below it.
    pub fn describe_tree(memories: &[Memory]) -> String {
        let by_id: FxHashMap<&str, &Memory> =
            memories.iter().map(|memory| (memory.id.as_str(), memory)).collect();
        let cited: FxHashSet<&String> =
            memories.iter().flat_map(|memory| &memory.evidence).collect();
        let tops = memories
            .iter()
            .rev()
            .filter(|memory| !memory.evidence.is_empty() && !cited.contains(&memory.id));
        let mut waiting: Vec<(&str, usize)> = tops.map(|memory| (memory.id.as_str(), 0)).collect();
        let (mut text, mut opened) = (String::new(), FxHashSet::default());
        while let Some((id, depth)) = waiting.pop() {
            let line =
                by_id.get(id).map_or("(forgotten)".into(), |memory| one_line(&memory.text, 300));
            text += &format!("{}{id} {line}\n", "  ".repeat(depth));
            let evidence = by_id
                .get(id)
                .filter(|_| opened.insert(id))
                .into_iter()
                .flat_map(|memory| memory.evidence.iter().rev());
            waiting.extend(evidence.map(|id| (id.as_str(), depth + 1)));
        }
        printable(&text)
    }
}
