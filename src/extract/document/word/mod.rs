//! Extracts Word documents. The XML is walked directly, because attributes that we do not need are
//! often malformed, and a typed library would refuse them.

mod body;
mod headings;
mod numbering;
mod styles;

use std::collections::BTreeSet;

use crate::extract::builder::Builder;
use crate::extract::package::Package;
use crate::extract::text::{Heading, add_sections};
use crate::extract::unread::unreadable;
use crate::extract::xml::Element;
use crate::record::Unread;
use body::{Body, Paragraph};

/// Adds the sections, and returns the text that their spans refer to.
pub fn extract(bytes: &[u8], builder: &mut Builder) -> Result<String, Unread> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part();
    let document = package.tree(&main)?.ok_or_else(|| unreadable("it has no document part"))?;
    let relations = package.relations(&main);
    let mut parts = |kinds: &[&str]| -> Result<Vec<Element>, Unread> {
        let wanted = relations.iter().filter(|relation| kinds.contains(&relation.kind.as_str()));
        wanted.filter_map(|relation| package.tree(&relation.target).transpose()).collect()
    };
    let styles = styles::Styles::read(&parts(&["styles"])?.pop().unwrap_or_default());
    let numbering = numbering::Numbering::read(&parts(&["numbering"])?.pop().unwrap_or_default());
    let notes = parts(&["footnotes", "endnotes", "comments"])?;
    let mut body = Body::new(&styles, numbering, &notes, &relations);
    let mut paragraphs = body.read(&document);
    headings::assign_levels(&mut paragraphs);

    let mut margins: Vec<Paragraph> =
        parts(&["header", "footer"])?.iter().flat_map(|part| body.read(part)).collect();
    margins.extend(body.unplaced_notes());
    if !margins.is_empty() {
        let top = paragraphs.iter().filter_map(|paragraph| paragraph.level).min().unwrap_or(1);
        paragraphs.push(Paragraph {
            text: "Headers, footers and notes".into(),
            level: Some(top),
            ..Paragraph::default()
        });
        let mut seen = BTreeSet::new();
        paragraphs.extend(
            margins
                .into_iter()
                .filter(|margin| seen.insert(margin.text.clone()))
                .map(|margin| Paragraph { level: None, ..margin }),
        );
    }
    let (text, headings) = lay_out(&paragraphs);
    add_sections(&text, &headings, builder);
    builder.forget_lines();
    Ok(text)
}

/// Writes the document as Markdown, and returns that text with its headings.
fn lay_out(paragraphs: &[Paragraph]) -> (String, Vec<Heading>) {
    let mut text = String::new();
    let mut headings = Vec::new();
    let top = paragraphs.iter().filter_map(|paragraph| paragraph.level).min().unwrap_or(1);
    for paragraph in paragraphs {
        let start_byte = text.len();
        let space = if paragraph.number.is_empty() { "" } else { " " };
        let line = format!("{}{space}{}", paragraph.number, paragraph.text);
        match paragraph.level {
            Some(level) => {
                text.extend([&"#".repeat(usize::from(level - top + 1).min(6)), " ", &line, "\n"]);
                headings.push(Heading::new(level, &line, start_byte..text.len()));
            }
            None => text.extend([&"  ".repeat(paragraph.indent), &line, "\n"]),
        }
        paragraph.asides.iter().for_each(|aside| text.extend([aside.as_str(), "\n"]));
    }
    if headings.is_empty() && !text.is_empty() {
        headings.push(Heading::new(1, "Text", 0..0));
    }
    (text, headings)
}
