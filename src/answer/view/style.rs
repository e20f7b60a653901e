//! Colour, and keeping a project's text from steering the terminal.
//!
//! Templates mark styles with private characters. Only the last step turns those into escape codes,
//! after every control character has been made harmless.

use anstyle::{AnsiColor, Style};
use minijinja::Environment;

use crate::util::text::{counted, one_line, printable};

const RESET: char = '\u{FDD0}';
const STYLES: [(&str, char, Style); 3] = [
    ("strong", '\u{FDD1}', Style::new().bold()),
    ("place", '\u{FDD2}', AnsiColor::Cyan.on_default()),
    ("faint", '\u{FDD3}', Style::new().dimmed()),
];

/// Adds the filters that templates use for styles, single lines and counts.
pub fn add_filters(environment: &mut Environment<'_>) {
    for (name, mark, _) in STYLES {
        environment.add_filter(name, move |text: String| format!("{mark}{text}{RESET}"));
    }
    environment.add_filter("line", |text: String, max_chars: Option<usize>| {
        one_line(&text, max_chars.unwrap_or(200))
    });
    environment.add_filter("counted", |count: usize, noun: String| counted(count, &noun));
}

/// Whether a character is one of the private ones that mark a style.
pub fn is_mark(character: char) -> bool {
    ('\u{FDD0}'..='\u{FDD3}').contains(&character)
}

/// Turns the marks into escape codes, or drops them where there is no colour.
pub fn finish(text: &str, colour: bool) -> String {
    let mut finished = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match STYLES.iter().find(|(_, mark, _)| *mark == character) {
            _ if !is_mark(character) => finished.push(character),
            _ if !colour => {}
            Some((.., style)) => finished.push_str(&style.render().to_string()),
            None => finished.push_str(&anstyle::Reset.render().to_string()),
        }
    }
    finished
}
