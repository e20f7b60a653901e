//! A paragraph, and how the formatting that carries meaning is written into its text.

use super::math::enclosed;
use super::styles::{Format, Script};
use super::symbols;
use crate::extract::table::Sheet;
use crate::util::text::is_listed;

/// A paragraph, or a row of a table.
#[derive(Default)]
pub struct Paragraph {
    /// The text, without the automatic number.
    pub text: String,
    /// Its automatic number or bullet.
    pub number: String,
    /// How deep it is in a list.
    pub indent: usize,
    /// The heading level. It is `None` for body text.
    pub level: Option<u8>,
    /// The size of its smallest text, in half points.
    pub size: u32,
    /// Whether all of its text is bold.
    pub is_bold: bool,
    /// Whether it is a table's row, an equation or an entry in a table of contents. Those are never
    /// headings, however they look.
    pub is_never_heading: bool,
    /// Its footnotes, comments, links, pictures and text boxes, a line each.
    pub asides: Vec<String>,
    /// For a table's first row, the cells of the whole table.
    pub table: Option<Sheet>,
}

/// A paragraph's text as it is being gathered.
#[derive(Default)]
pub struct Line {
    pub paragraph: Paragraph,
    has_text: bool,
    is_struck: bool,
    /// Whether the latest text is raised or lowered, and the offset at which that began.
    script: (Script, usize),
}

impl Paragraph {
    /// The text with its number, and then the asides.
    pub fn lines(&self) -> Vec<String> {
        let own = [self.number.as_str(), &self.text].join(" ").trim().to_owned();
        Some(own)
            .filter(|own| !own.is_empty())
            .into_iter()
            .chain(self.asides.iter().cloned())
            .collect()
    }
}

impl Line {
    /// Adds text. Struck-out text stands between `~~`, raised text after `^` and lowered text after
    /// `_`.
    pub fn push(&mut self, text: &str, format: &Format) {
        let is_blank = text.trim().is_empty();
        self.shift(format.script.filter(|_| !is_blank).unwrap_or_default(), text);
        if !is_blank {
            let size = format.size.unwrap_or(20);
            let is_bold = format.is_bold == Some(true);
            self.paragraph.size = if self.has_text { self.paragraph.size.min(size) } else { size };
            self.paragraph.is_bold = is_bold && (self.paragraph.is_bold || !self.has_text);
            self.has_text = true;
            self.strike(format.is_struck == Some(true));
        }
        match format.font.as_deref().filter(|font| symbols::is_symbol_font(font) && !is_blank) {
            Some(font) => {
                self.paragraph.text.extend(text.chars().map(|c| symbols::character(font, c.into())))
            }
            None => self.paragraph.text.push_str(text),
        }
    }

    /// Ends the paragraph.
    pub fn finish(mut self) -> Paragraph {
        self.shift(Script::Baseline, "");
        self.strike(false);
        Paragraph { text: self.paragraph.text.trim().to_owned(), ..self.paragraph }
    }

    fn strike(&mut self, is_struck: bool) {
        if std::mem::replace(&mut self.is_struck, is_struck) != is_struck {
            self.paragraph.text.push_str("~~");
        }
    }

    /// Marks the raised or lowered text that ends before `next`, if any does.
    fn shift(&mut self, script: Script, next: &str) {
        let ((old, start), text) = (self.script, &mut self.paragraph.text);
        if old == script {
            return;
        }
        let shifted = text[start..].trim_end().to_owned();
        // Word raises the ending of `1st` by itself.
        let is_decoration =
            is_listed("st nd rd th", &shifted) || !shifted.contains(char::is_alphanumeric);
        if old != Script::Baseline && !is_decoration {
            let end = start + shifted.len();
            let runs_on =
                end == text.len() && next.starts_with(|c: char| c.is_ascii_alphanumeric());
            let sign = if old == Script::Superscript { "^" } else { "_" };
            let marked = if runs_on { format!("({shifted})") } else { enclosed(shifted) };
            text.replace_range(start..end, &format!("{sign}{marked}"));
        }
        self.script = (script, text.len());
    }
}
