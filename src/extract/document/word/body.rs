//! Reads a document's paragraphs as they would be with all tracked changes accepted.

use std::collections::BTreeMap;

use super::numbering::Numbering;
use super::paragraph::{Line, Paragraph};
use super::styles::{BODY_LEVEL, Format, Styles};
use super::{math, symbols, tables};
use crate::extract::drawing;
use crate::extract::package::Relation;
use crate::extract::xml::Element;

/// Reads paragraphs, and keeps track of list numbers and notes.
pub struct Body<'a> {
    styles: &'a Styles,
    numbering: Numbering,
    /// Footnotes, endnotes and comments, by their sort and id. Each is removed when it is first
    /// referred to, so that none can lead back to itself.
    notes: BTreeMap<(&'a str, &'a str), &'a Element>,
    relations: &'a [Relation],
    /// Diagrams, charts and embedded documents, by the id of their relation. These are removed
    /// likewise.
    embedded: BTreeMap<String, Element>,
}

impl<'a> Body<'a> {
    /// `note_parts` are the parts with footnotes, endnotes and comments. `relations` give the
    /// targets of links.
    pub fn new(
        styles: &'a Styles,
        numbering: Numbering,
        note_parts: &'a [Element],
        relations: &'a [Relation],
        embedded: BTreeMap<String, Element>,
    ) -> Body<'a> {
        let notes = note_parts
            .iter()
            .flat_map(|part| &part.children)
            .filter_map(|note| Some(((note.name.as_str(), note.attribute("id")?), note)));
        Body { styles, numbering, notes: notes.collect(), relations, embedded }
    }

    /// The paragraphs inside `holder`, in order.
    pub fn read(&mut self, holder: &Element) -> Vec<Paragraph> {
        let mut paragraphs = Vec::new();
        for child in shown(holder) {
            match child.name.as_str() {
                "p" => paragraphs.extend(self.paragraph(child)),
                "tbl" => paragraphs.extend(tables::read(child, &mut |cell| self.read(cell))),
                "altChunk" if let Some(chunk) = self.take_embedded(child, "id") => {
                    paragraphs.extend(self.read(&chunk))
                }
                "oMathPara" | "oMath" => paragraphs.push(Paragraph {
                    text: math::text(child),
                    is_never_heading: true,
                    ..Paragraph::default()
                }),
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
        let paragraph = line.finish();
        let text = &paragraph.text;
        if text.is_empty() && paragraph.asides.is_empty() {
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
            is_never_heading: format.is_contents || paragraph.is_never_heading,
            number,
            ..paragraph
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
                    let format = own.over(format);
                    if format.is_hidden != Some(true) {
                        self.inline(child, &format, line);
                    }
                }
                "t" => line.push(&child.text, format),
                "tab" | "ptab" => line.push("\t", format),
                "br" | "cr" => line.push("\n", format),
                "noBreakHyphen" => line.push("-", format),
                "sym" | "symEx" => {
                    let code =
                        child.attribute("char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    let font = child.attribute("font").unwrap_or_default();
                    let symbol = symbols::character(font, code.unwrap_or(u32::MAX));
                    line.push(&symbol.to_string(), &Format { font: None, ..format.clone() });
                }
                "oMathPara" | "oMath" => {
                    line.paragraph.is_never_heading |= line.paragraph.text.is_empty();
                    line.push(&math::text(child), format);
                }
                "relIds" => {
                    let data = self.take_embedded(child, "dm");
                    line.paragraph.asides.extend(data.as_ref().and_then(drawing::diagram));
                }
                "chart" => {
                    let data = self.take_embedded(child, "id");
                    line.paragraph.asides.extend(data.as_ref().and_then(drawing::chart));
                }
                "txBody" | "textpath" => {
                    let text = child
                        .attribute("string")
                        .map_or_else(|| drawing::text(child), String::from);
                    line.paragraph
                        .asides
                        .extend((!text.is_empty()).then(|| format!("[text box] {text}")));
                }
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

    fn take_embedded(&mut self, reference: &Element, attribute: &str) -> Option<Element> {
        self.embedded.remove(reference.attribute(attribute)?)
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
