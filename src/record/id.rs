//! Readable record ids. This is the one place that prints and parses them.

use std::fmt::{self, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A path, then after `#` every enclosing name, joined by `/`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct RecordId(String);

/// One name of an id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub name: String,
    /// Printed with `()`, so that a function and a field of one name differ.
    pub callable: bool,
    /// 1 for the first of its name under one parent; from 2 on it is printed as `~2`.
    pub repeat: u32,
}

const ESCAPES: [(char, &str); 4] = [('#', "%23"), ('/', "%2F"), ('~', "%7E"), ('%', "%25")];

impl RecordId {
    /// The id of a file or folder.
    pub(crate) fn of_path(path: &str) -> RecordId {
        RecordId(path.to_owned())
    }

    /// The id of something inside this record, whose file is `path`.
    pub(crate) fn child(&self, path: &str, name: &str, callable: bool) -> RecordId {
        let mut id = String::with_capacity(self.0.len() + name.len() + 3);
        id.push_str(&self.0);
        id.push(if self.0.len() == path.len() { '#' } else { '/' });
        for character in name.chars() {
            match ESCAPES.iter().find(|(special, _)| *special == character) {
                Some((_, escaped)) => id.push_str(escaped),
                None => id.push(character),
            }
        }
        if callable {
            id.push_str("()");
        }
        RecordId(id)
    }

    /// The id of the record that is number `repeat` among those of its name.
    pub(crate) fn repeated(mut self, repeat: u32) -> RecordId {
        if repeat > 1 {
            write!(self.0, "~{repeat}").expect("a string takes any text");
        }
        self
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Segment {
    /// Reads the part of an id that follows `#`.
    pub fn parse_all(names: &str) -> Vec<Segment> {
        names.split('/').map(Segment::parse).collect()
    }

    fn parse(text: &str) -> Segment {
        let counted =
            text.rsplit_once('~').and_then(|(name, count)| Some((name, count.parse().ok()?)));
        let (text, repeat) = counted.unwrap_or((text, 1));
        let bare = text.strip_suffix("()");
        // `%25` comes last in the table, so an escaped escape is undone once only.
        let name =
            ESCAPES.iter().fold(bare.unwrap_or(text).to_owned(), |name, (special, escaped)| {
                name.replace(escaped, &special.to_string())
            });
        Segment { name, callable: bare.is_some(), repeat }
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn id_reads_as_path_then_names() {
        let id = RecordId::of_path("C#/a.cs")
            .child("C#/a.cs", "A", false)
            .child("C#/a.cs", "~A", true)
            .repeated(2);
        assert_eq!(id.as_str(), "C#/a.cs#A/%7EA()~2");
    }

    #[test]
    fn odd_names_round_trip() {
        let pieces = ["#", "/", "~", "%", "%23", "%2F", "2", "a", " ", "卡", "(", "~2"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let segments: Vec<Segment> = (0..random.usize(1..4))
                .map(|_| Segment {
                    name: (0..random.usize(0..5))
                        .map(|_| pieces[random.usize(..pieces.len())])
                        .collect(),
                    callable: random.bool(),
                    repeat: random.u32(1..4),
                })
                .collect();
            let id = segments.iter().fold(RecordId::of_path("a"), |id, part| {
                id.child("a", &part.name, part.callable).repeated(part.repeat)
            });
            assert_eq!(Segment::parse_all(&id.as_str()[2..]), segments, "{id}");
        }
    }
}
