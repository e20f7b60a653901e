//! What a chain can say besides names, calls and elements.
//!
//! A hint is stored as a step of type arguments in braces, which no language has.

use crate::record::Step;

/// The name under which a constructor is mentioned where the file does not name its type.
pub const ANY_CONSTRUCTOR: &str = "{new}";

/// Stands for the owner in the key of a file that imports a name under another.
pub const RENAMED: &str = "{renamed}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint<'a> {
    /// What a loop over the collection before yields.
    Item,
    /// A key of the map before.
    Key,
    /// That part of the tuple before.
    Part(usize),
    /// Ends a receiver: the name stands in a string.
    ByName,
    /// Ends a receiver: the name stands in a string, and a method of any type may answer to it.
    Message,
    /// Ends a receiver: a constructor of its type is called.
    Constructor,
    /// Ends a receiver: the name is an attribute's, and may lack its suffix.
    Attribute,
    /// Follows a whole receiver: the types of the call's arguments, with `;` between them and empty where unknown.
    Arguments(&'a str),
}

const WORDS: [(&str, Hint<'static>); 6] = [
    ("item", Hint::Item),
    ("key", Hint::Key),
    ("by name", Hint::ByName),
    ("message", Hint::Message),
    ("constructor", Hint::Constructor),
    ("attribute", Hint::Attribute),
];

impl<'a> Hint<'a> {
    pub(crate) fn of(step: &'a Step) -> Option<Hint<'a>> {
        let Step::Generic(text) = step else { return None };
        let text = text.strip_prefix('{')?.strip_suffix('}')?;
        let word = WORDS.iter().find(|(word, _)| *word == text).map(|(_, hint)| *hint);
        word.or_else(|| text.strip_prefix("with ").map(Hint::Arguments)).or_else(|| text.parse().ok().map(Hint::Part))
    }

    pub(crate) fn step(self) -> Step {
        Step::Generic(match self {
            Hint::Part(index) => format!("{{{index}}}"),
            Hint::Arguments(types) => format!("{{with {types}}}"),
            _ => format!("{{{}}}", WORDS.iter().find(|(_, hint)| *hint == self).map_or("", |(word, _)| word)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_survive_being_steps() {
        for hint in WORDS.map(|(_, hint)| hint).into_iter().chain([Hint::Part(2), Hint::Arguments("int;;A<B>")]) {
            assert_eq!(Hint::of(&hint.step()), Some(hint));
        }
        assert_eq!(Hint::of(&Step::Generic("<key>".into())), None);
    }
}
