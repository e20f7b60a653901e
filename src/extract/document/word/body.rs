//! Reads a document's paragraphs as they would be with all tracked changes accepted.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::numbering::Numbering;
use super::styles::{BODY_LEVEL, Format, Styles, child_number};
use crate::extract::package::Relation;
use crate::extract::xml::Element;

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
    /// Whether it is a table's row or an entry in a table of contents. Those are never headings,
    /// however they look.
    pub is_never_heading: bool,
    /// Its footnotes, comments, links, pictures and text boxes, a line each.
    pub asides: Vec<String>,
}

/// Reads paragraphs, and keeps track of list numbers and notes.
pub struct Body<'a> {
    styles: &'a Styles,
    numbering: Numbering,
    /// Footnotes, endnotes and comments, by their sort and id. Each is removed when it is first
    /// referred to, so that none can lead back to itself.
    notes: BTreeMap<(&'a str, &'a str), &'a Element>,
    relations: &'a [Relation],
}

/// A paragraph's text as it is being gathered.
#[derive(Default)]
struct Line {
    paragraph: Paragraph,
    has_text: bool,
    is_struck: bool,
}

impl<'a> Body<'a> {
    /// `note_parts` are the parts with footnotes, endnotes and comments. `relations` give the
    /// targets of links.
    pub fn new(
        styles: &'a Styles,
        numbering: Numbering,
        note_parts: &'a [Element],
        relations: &'a [Relation],
    ) -> Body<'a> {
        let notes = note_parts
            .iter()
            .flat_map(|part| &part.children)
            .filter_map(|note| Some(((note.name.as_str(), note.attribute("id")?), note)));
        Body { styles, numbering, notes: notes.collect(), relations }
    }

    /// The paragraphs inside `holder`, in order.
    pub fn read(&mut self, holder: &Element) -> Vec<Paragraph> {
        let mut paragraphs = Vec::new();
        for child in shown(holder) {
            match child.name.as_str() {
                "p" => paragraphs.extend(self.paragraph(child)),
                "tbl" => paragraphs.extend(self.table(child)),
                _ => paragraphs.extend(self.read(child)),
            }
        }
        paragraphs
    }

    /// The paragraphs of the notes that nothing has referred to.
    pub fn unplaced_notes(&mut self) -> Vec<Paragraph> {
        std::mem::take(&mut self.notes).into_values().flat_map(|note| self.read(note)).collect()
    }

    fn paragraph(&mut self, element: &Element) -> Option<Paragraph> {
        let format = self.styles.of_paragraph(element);
        let mut line = Line::default();
        self.inline(element, &format, &mut line);
        line.strike(false);
        let text = line.paragraph.text.trim().to_owned();
        if text.is_empty() && line.paragraph.asides.is_empty() {
            return None;
        }
        let list_level = format.list_level.unwrap_or(0);
        let number = format
            .list
            .as_ref()
            .map(|list| self.numbering.next(list, list_level))
            .unwrap_or_default();
        Some(Paragraph {
            level: format.level.filter(|level| {
                *level < BODY_LEVEL && !text.is_empty() && text.chars().count() <= 200
            }),
            indent: if number.is_empty() { 0 } else { list_level },
            is_never_heading: format.is_contents || line.paragraph.is_never_heading,
            number,
            text,
            ..line.paragraph
        })
    }

    fn inline(&mut self, element: &Element, format: &Format, line: &mut Line) {
        for child in shown(element) {
            match child.name.as_str() {
                "r" => {
                    let style =
                        child.child("rPr").and_then(|properties| properties.value("rStyle"));
                    let own = Format::of(child)
                        .over(&style.map(|id| self.styles.named(id)).unwrap_or_default());
                    self.inline(child, &own.over(format), line);
                }
                "t" => line.push(&child.text, format),
                "tab" | "ptab" => line.paragraph.text.push('\t'),
                "br" | "cr" => line.paragraph.text.push('\n'),
                "noBreakHyphen" => line.paragraph.text.push('-'),
                "instrText" => {
                    line.paragraph.is_never_heading |= child.text.contains("PAGEREF");
                    let address = child
                        .text
                        .trim()
                        .strip_prefix("HYPERLINK \"")
                        .and_then(|rest| rest.split('"').next());
                    line.paragraph
                        .asides
                        .extend(address.map(|address| format!("[link: {address}]")));
                }
                "docPr" | "shape" => {
                    let words = ["title", "descr", "alt"]
                        .into_iter()
                        .filter_map(|name| child.attribute(name))
                        .filter(|text| !text.trim().is_empty());
                    line.paragraph
                        .asides
                        .extend(words.map(|text| format!("[image: {}]", text.trim())));
                    self.inline(child, format, line);
                }
                "txbxContent" => line.paragraph.asides.extend(
                    self.read(child)
                        .iter()
                        .flat_map(Paragraph::lines)
                        .map(|text| format!("[text box] {text}")),
                ),
                name if let Some(sort) = name.strip_suffix("Reference") => {
                    line.paragraph.asides.extend(self.note(sort, child))
                }
                name => {
                    let target = self.relations.iter().find(|relation| {
                        name == "hyperlink" && Some(relation.id.as_str()) == child.attribute("id")
                    });
                    line.paragraph
                        .asides
                        .extend(target.map(|relation| format!("[link: {}]", relation.target)));
                    line.paragraph.is_never_heading |=
                        name == "hyperlink" && child.attribute("anchor").is_some();
                    self.inline(child, format, line);
                }
            }
        }
    }

    fn note(&mut self, sort: &str, reference: &Element) -> Option<String> {
        let key = *self
            .notes
            .keys()
            .find(|key| **key == (sort, reference.attribute("id").unwrap_or_default()))?;
        let note = self.notes.remove(&key)?;
        // Notes inside a note are not followed. They could nest without end, and Word has none.
        let others = std::mem::take(&mut self.notes);
        let text: Vec<String> = self.read(note).iter().flat_map(Paragraph::lines).collect();
        self.notes = others;
        let author = note
            .attribute("author")
            .filter(|author| !author.is_empty())
            .map(|author| format!(" by {author}"))
            .unwrap_or_default();
        Some(format!("[{sort}{author}: {}]", text.join(" ")))
    }

    /// Makes a paragraph of each row. A table of one cell is only a frame around ordinary text.
    fn table(&mut self, table: &Element) -> Vec<Paragraph> {
        let is_deleted = |row: &&Element| {
            row.child("trPr").is_some_and(|properties| properties.child("del").is_some())
        };
        let rows: Vec<Vec<&Element>> = table
            .find("tr")
            .into_iter()
            .filter(|row| !is_deleted(row))
            .map(|row| row.find("tc"))
            .collect();
        if let [only] = rows.concat()[..] {
            return self.read(only);
        }
        let mut paragraphs = Vec::new();
        for row in rows {
            let mut text = String::from("|");
            let mut asides = Vec::new();
            for cell in row {
                let mut inner = self.read(cell);
                asides.extend(
                    inner.iter_mut().flat_map(|paragraph| std::mem::take(&mut paragraph.asides)),
                );
                let span = child_number(cell.child("tcPr"), "gridSpan");
                text.extend([
                    " ",
                    &inner.iter().flat_map(Paragraph::lines).join(" / ").replace('\n', " "),
                    &" |".repeat(span.unwrap_or(1).clamp(1, 64)),
                ]);
            }
            paragraphs.push(Paragraph {
                text,
                asides,
                is_never_heading: true,
                ..Paragraph::default()
            });
        }
        paragraphs
    }
}

/// An element's children, without properties and without what was deleted or moved away. Of
/// alternative contents, only the first is taken.
fn shown(element: &Element) -> impl Iterator<Item = &Element> {
    let max = if element.name == "AlternateContent" { 1 } else { usize::MAX };
    let is_hidden = |name: &str| {
        name != "docPr" && name.ends_with("Pr") || ["del", "moveFrom", "rt"].contains(&name)
    };
    element.children.iter().filter(move |child| !is_hidden(&child.name)).take(max)
}

impl Paragraph {
    fn lines(&self) -> Vec<String> {
        let own = [self.number.as_str(), &self.text].join(" ").trim().to_owned();
        Some(own)
            .filter(|own| !own.is_empty())
            .into_iter()
            .chain(self.asides.iter().cloned())
            .collect()
    }
}

impl Line {
    fn push(&mut self, text: &str, format: &Format) {
        if !text.trim().is_empty() {
            let size = format.size.unwrap_or(20);
            let is_bold = format.is_bold == Some(true);
            self.paragraph.size = if self.has_text { self.paragraph.size.min(size) } else { size };
            self.paragraph.is_bold = is_bold && (self.paragraph.is_bold || !self.has_text);
            self.has_text = true;
            self.strike(format.is_struck == Some(true));
        }
        self.paragraph.text.push_str(text);
    }

    fn strike(&mut self, is_struck: bool) {
        if std::mem::replace(&mut self.is_struck, is_struck) != is_struck {
            self.paragraph.text.push_str("~~");
        }
    }
}
