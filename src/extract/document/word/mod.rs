//! Extracts Word documents. The XML is walked directly, because attributes that we do not need are
//! often malformed, and a typed library would refuse them.

mod body;
mod chunks;
mod headings;
mod math;
mod numbering;
mod paragraph;
mod styles;
mod symbols;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use crate::extract::builder::Builder;
use crate::extract::package::{Package, Relation};
use crate::extract::table::Sheet;
use crate::extract::text::{Heading, add_sections, add_tables};
use crate::extract::unread::unreadable;
use crate::extract::xml::Element;
use crate::record::Unread;
use crate::record::code::UNSUPPORTED;
use body::Body;
use paragraph::Paragraph;

/// A document as Markdown.
#[derive(Default)]
struct LaidOut {
    text: String,
    headings: Vec<Heading>,
    /// The cells of each table, after its offset in the text.
    tables: Vec<(usize, Sheet)>,
}

/// Adds the sections, and returns the text that their spans refer to.
pub fn extract(bytes: &[u8], builder: &mut Builder) -> Result<String, Unread> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part();
    let document = package.tree(&main)?.ok_or_else(|| unreadable("it has no document part"))?;
    let relations = package.relations(&main);
    let embedded = embedded_parts(&mut package, &relations, builder)?;
    let mut parts = |kinds: &[&str]| -> Result<Vec<Element>, Unread> {
        let wanted = relations.iter().filter(|relation| kinds.contains(&relation.kind.as_str()));
        wanted.filter_map(|relation| package.tree(&relation.target).transpose()).collect()
    };
    let styles = styles::Styles::read(&parts(&["styles"])?.pop().unwrap_or_default());
    let numbering = numbering::Numbering::read(&parts(&["numbering"])?.pop().unwrap_or_default());
    let notes = parts(&["footnotes", "endnotes", "comments"])?;
    let mut body = Body::new(&styles, numbering, &notes, &relations, embedded);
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
                .map(|margin| Paragraph { level: None, table: None, ..margin }),
        );
    }
    let LaidOut { text, headings, tables } = lay_out(paragraphs);
    let sections = add_sections(&text, &headings, builder);
    add_tables(tables, &sections, builder);
    builder.forget_lines();
    Ok(text)
}

/// The diagrams, charts and embedded documents, by the id of their relation.
fn embedded_parts(
    package: &mut Package<'_>,
    relations: &[Relation],
    builder: &mut Builder,
) -> Result<BTreeMap<String, Element>, Unread> {
    let mut parts = BTreeMap::new();
    for Relation { id, kind, target } in relations {
        let part = match kind.as_str() {
            "diagramData" | "chart" => package.tree(target).ok().flatten(),
            "aFChunk" => package.part(target)?.and_then(|bytes| chunks::convert(target, bytes)),
            _ => continue,
        };
        match part {
            Some(part) => drop(parts.insert(id.clone(), part)),
            None if kind == "aFChunk" => {
                let message =
                    format!("its part {target} was not read; open it in Word and save it");
                builder.problem(UNSUPPORTED, None, message);
            }
            None => {}
        }
    }
    Ok(parts)
}

fn lay_out(paragraphs: Vec<Paragraph>) -> LaidOut {
    let LaidOut { mut text, mut headings, mut tables } = LaidOut::default();
    let top = paragraphs.iter().filter_map(|paragraph| paragraph.level).min().unwrap_or(1);
    for paragraph in paragraphs {
        let start_byte = text.len();
        tables.extend(paragraph.table.map(|table| (start_byte, table)));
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
    LaidOut { text, headings, tables }
}
