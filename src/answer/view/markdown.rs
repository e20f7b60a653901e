//! A review or a check as Markdown, for a comment on a pull request.

use crate::answer::{ChangeLine, Finding};
use crate::record::Severity;
use crate::util::text::{one_line, printable};

/// GitHub takes comments of up to 65,536 characters.
const MAX_BYTES: usize = 60_000;

/// A comment that is being written.
pub struct Comment(Vec<String>);

impl Comment {
    /// Begins with a summary, and the notes on what it may lack.
    pub fn new(summary: &str, notes: &[String]) -> Comment {
        let notes = notes.iter().map(|note| format!("\n> {}", escaped(note)));
        Comment([format!("**{}**", escaped(summary))].into_iter().chain(notes).collect())
    }

    /// Adds a section of findings, if there are any.
    pub fn findings(mut self, heading: &str, findings: &[Finding]) -> Comment {
        self.0.extend((!findings.is_empty()).then(|| format!("\n### {heading}\n")));
        for Finding { first, count, others } in findings {
            let severity = if first.severity == Severity::Error { "**error**" } else { "warning" };
            self.0.push(format!(
                "- {severity}: {} ({}, {})",
                escaped(&first.message),
                escaped(&first.place()),
                escaped(&first.code)
            ));
            self.0.extend(
                (*count > 1).then(|| format!("  - {count} places, also {}", escaped(others))),
            );
            self.0.extend(
                first.hint.iter().map(|hint| format!("  - To mend it, {}.", escaped(hint))),
            );
        }
        self
    }

    /// Adds a section of changes, if there are any.
    pub fn changes(mut self, lines: &[ChangeLine]) -> Comment {
        self.0.extend((!lines.is_empty()).then(|| "\n### Changed\n".into()));
        for lines in lines.chunk_by(|a, b| a.path == b.path) {
            let has_path = !lines[0].path.is_empty();
            let is_whole =
                lines.len() == 1 && !lines[0].of_file.is_empty() && lines[0].users.is_empty();
            let said =
                if is_whole { format!(" {}", escaped(&lines[0].of_file)) } else { String::new() };
            self.0.extend(has_path.then(|| format!("- **{}**{said}", escaped(&lines[0].path))));
            for line in lines.iter().filter(|_| !is_whole) {
                let users = if line.users.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", escaped(&line.users))
                };
                self.0.push(format!(
                    "{}- {}{users}",
                    if has_path { "  " } else { "" },
                    escaped(&line.text)
                ));
            }
        }
        self
    }

    /// The text, with as many lines as a comment can hold.
    pub fn finish(self) -> String {
        let (mut text, mut lines) = (String::new(), self.0.into_iter().peekable());
        while let Some(line) = lines.next_if(|line| text.len() + line.len() < MAX_BYTES) {
            text.extend([&line, "\n"]);
        }
        text.extend(
            Some(lines.count())
                .filter(|left| *left > 0)
                .map(|left| format!("\n… and {left} more lines.\n")),
        );
        text
    }
}

/// Keeps a project's text from being taken for markup, a link, or the mention of a person or issue.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let text = printable(&one_line(text, 1000))
        .replace("://", ":\u{200B}//")
        .replace("www.", "www\u{200B}.");
    let starts_list = |at: usize| text[..at].bytes().all(|byte| byte.is_ascii_digit());
    for (at, character) in text.char_indices() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            // A backslash does not stop GitHub from linking these.
            '@' | '#' => escaped.extend(['\\', character, '\u{200B}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '~' | '|' | '$' => {
                escaped.extend(['\\', character])
            }
            '-' | '+' | '.' | ')' if starts_list(at) => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
