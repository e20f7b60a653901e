//! Finds the headings of a Markdown file.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Heading, add_sections};
use crate::extract::builder::Builder;

/// Adds a section for each heading. A file with no heading is read as plain text.
pub fn extract(text: &str, builder: &mut Builder) {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut headings = Vec::new();
    let mut current: Option<Heading> = None;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match (event, &mut current) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                current = Some(Heading::new(level as u8, "", span));
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => {
                heading.title.push_str(&words)
            }
            (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.title.push(' '),
            (Event::End(TagEnd::Heading(_)), _) => {
                headings.extend(current.take().filter(|heading| !heading.title.trim().is_empty()));
            }
            _ => {}
        }
    }
    if headings.is_empty() {
        super::plain(text, builder)
    } else {
        add_sections(text, &headings, builder)
    }
}
