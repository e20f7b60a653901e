//! Tells from a statement's words whether it subscribes to an event, leaves it or raises it.
//!
//! Every engine and library has functions of its own for this, but they are named alike.

use std::ops::RangeInclusive;

use super::Lines;
use crate::util::text::is_listed;
use crate::util::words;

const LEAVING: &str = "off disconnect unsubscribe unregister unbind unlisten remove";
const JOINING: &str = "connect subscribe listen listener register observe observer bind";
/// What may follow `Add` in the name of a function that subscribes.
const ADDED: &str = "dynamic event handler callback lambda object raw delegate static";
const RAISING: &str =
    "emit invoke broadcast fire dispatch send raise trigger publish notify post execute";
/// A call is followed over this many lines at most.
const MAX_LINES: u32 = 4;
/// A longer line is data or minified code.
const MAX_LINE_BYTES: usize = 400;

/// What a statement does with an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It subscribes. The handler is named after this byte, if it has a name.
    Join(usize),
    Leave,
    Raise,
}

/// A line of code, with the lines that its call runs on to.
pub struct Statement {
    pub text: String,
    pub lines: RangeInclusive<u32>,
}

/// An identifier, or a string that could be the name of an event.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
    pub is_quoted: bool,
    pub is_called: bool,
    /// A member's name follows it.
    pub is_qualifier: bool,
}

impl Statement {
    /// Reads the statement that begins on a line.
    pub fn at(lines: &Lines, first: u32) -> Statement {
        let (mut text, mut last) = (String::new(), first);
        for number in first..first + MAX_LINES {
            let line = lines.get(number).trim();
            let is_comment =
                ["//", "#", "--", "/*", "* "].iter().any(|mark| line.starts_with(mark));
            if !is_comment && line.len() <= MAX_LINE_BYTES {
                text.extend([line.split(" //").next().unwrap_or(line), " "]);
            }
            last = number;
            let is_open = text.matches('(').count() > text.matches(')').count();
            if !is_open || !text.trim_end().ends_with(['(', ',']) {
                break;
            }
        }
        Statement { text, lines: first..=last }
    }

    /// The statement's identifiers and strings, in order.
    pub fn words(&self) -> Vec<Word<'_>> {
        let (text, mut found, mut at) = (self.text.as_str(), Vec::new(), 0);
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        while let Some(start) = text[at..].find(|c| is_letter(c) || c == '"' || c == '\'') {
            let start = at + start;
            let quote = text[start..].chars().next().filter(|c| !is_letter(*c));
            let from = start + usize::from(quote.is_some());
            let end = text[from..].find(|c| quote.map_or(!is_letter(c), |quote| c == quote));
            let end = end.map_or(text.len(), |end| from + end);
            at = text.len().min(end + usize::from(quote.is_some()));
            let rest = text[at..].trim_start();
            found.push(Word {
                text: &text[from..end],
                start: from,
                is_quoted: quote.is_some(),
                is_called: rest.starts_with('(') || text[at..].starts_with('<'),
                is_qualifier: [".", "::", "->", "?."].iter().any(|mark| rest.starts_with(mark)),
            });
        }
        found.retain(|word| !word.text.is_empty() && !word.text.contains(' '));
        found
    }

    /// What the statement does with an event, if anything. A `+=` counts as joining, so the caller
    /// has to look for a handler.
    pub fn role(&self) -> Option<Role> {
        let words = self.words();
        let of_call = |word: &Word<'_>| {
            let parts = words::parts(word.text);
            let has = |list: &str| parts.iter().any(|part| is_listed(list, part));
            let first = parts.first().map_or("", String::as_str);
            if is_listed(LEAVING, first) || first == "un" {
                Some(Role::Leave)
            } else if is_listed("on once yield", &word.text.to_lowercase())
                || has(JOINING) && first != "is"
                || first == "add" && has(ADDED)
            {
                Some(Role::Join(word.start + word.text.len()))
            } else {
                has(RAISING).then_some(Role::Raise)
            }
        };
        let awaited =
            words.iter().find(|word| word.text == "await").filter(|_| !self.text.contains('('));
        (self.text.contains("-=").then_some(Role::Leave))
            .or(self.text.find("+=").map(|at| Role::Join(at + 2)))
            .or_else(|| {
                words.iter().filter(|word| word.is_called && !word.is_quoted).find_map(of_call)
            })
            .or(awaited.map(|_| Role::Join(self.text.len())))
            // A reactive property tells its subscribers of each new value.
            .or(self.text.to_lowercase().contains(".value = ").then_some(Role::Raise))
    }

    /// The byte at which a function without a name of its own begins, after the byte `from`.
    pub fn lambda(&self, from: usize) -> Option<usize> {
        let marks =
            ["=>", "function", "func(", "func ", "delegate", "lambda", "[this", "[&", "[=", "[]"];
        marks.iter().filter_map(|mark| self.text[from..].find(mark)).min().map(|at| from + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_the_call_tells_the_role() {
        let role = |text: &str| match Statement::at(&Lines::of(text.into()), 1).role() {
            Some(Role::Join(_)) => "join",
            Some(Role::Leave) => "leave",
            Some(Role::Raise) => "raise",
            None => "",
        };
        for (text, expected) in [
            ("Health->OnKilled.AddDynamic(this, &A::B);", "join"),
            ("IsDead.AddEventAndFire(Update, this);", "join"),
            ("bus.on('died',\n  this.mourn)", "join"),
            ("await bell.rung", "join"),
            ("button.onClick.RemoveListener(Open);", "leave"),
            ("emit_signal(\"rung\", 3)", "raise"),
            ("Died?.Invoke();", "raise"),
            ("OnDeath(); // emit()", ""),
            ("# bell.rung.connect(open)", ""),
        ] {
            assert_eq!(role(text), expected, "{text}");
        }
    }
}
