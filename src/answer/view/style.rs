//! Colour, and keeping a project's text from steering the terminal.
//!
//! Templates mark styles with private characters. Only the last step turns those into escape codes,
//! after every control character has been made harmless.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use minijinja::{Environment, Value};

use crate::util::text::{counted, one_line, printable};

const RESET: char = '\u{FDD0}';
const STYLES: [(&str, char, Style); 3] = [
    ("strong", '\u{FDD1}', Style::new().bold()),
    ("place", '\u{FDD2}', AnsiColor::Cyan.on_default()),
    ("faint", '\u{FDD3}', Style::new().dimmed()),
];

/// Adds the filters that templates use for styles, single lines, nested lines and counts.
pub fn add_filters(environment: &mut Environment<'_>) {
    for (name, mark, _) in STYLES {
        environment.add_filter(name, move |text: String| format!("{mark}{text}{RESET}"));
    }
    environment.add_filter("line", |text: String, max_chars: Option<usize>| {
        one_line(&text, max_chars.unwrap_or(200))
    });
    environment.add_filter("shallowest", shallowest);
    environment.add_filter("counted", |count: usize, noun: String| counted(count, &noun));
}

/// Keeps `count` nested lines: the least deep ones, and of those the first under each parent.
fn shallowest(lines: Vec<Value>, count: usize) -> Vec<Value> {
    let mut siblings: Vec<usize> = Vec::new();
    let mut rank = |(place, line): (usize, &Value)| {
        let depth = line.get_attr("depth").ok().and_then(|depth| depth.as_usize()).unwrap_or(0);
        siblings.resize(depth + 1, 0);
        siblings[depth] += 1;
        (depth, siblings[depth], place)
    };
    let ranks = lines.iter().enumerate().map(&mut rank).sorted().take(count);
    ranks.map(|(.., place)| place).sorted().map(|place| lines[place].clone()).collect()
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
