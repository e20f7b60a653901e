//! Divides a PDF at the headings that its outline leads to.

use pdfplumber::Bookmark;

use super::lines::Line;
use crate::extract::builder::{Builder, FILE};
use crate::extract::text::{self, Heading};
use crate::record::Key;
use crate::util::words::fold;

/// Adds a section for each bookmark, and returns the whole text. Returns `None` if there is no
/// outline to speak of.
pub fn add_sections(
    pages: &[Vec<Line>],
    bookmarks: &[Bookmark],
    builder: &mut Builder,
) -> Option<String> {
    let mut text = String::new();
    // For each page, the offset of each line and then that of the page's end.
    let mut offsets: Vec<Vec<usize>> = Vec::new();
    for lines in pages {
        let mut starts = vec![text.len()];
        for line in lines {
            text.extend([&line.text, "\n"]);
            starts.push(text.len());
        }
        offsets.push(starts);
    }
    let heading = |bookmark: &Bookmark| {
        let page = bookmark.page_number.filter(|_| !bookmark.title.trim().is_empty())?;
        let (line, is_title) = line_of(bookmark, pages.get(page)?);
        let span = offsets[page][line]..offsets[page][line + usize::from(is_title)];
        Some(Heading::new(bookmark.level.min(20) as u8 + 1, &bookmark.title, span))
    };
    let mut headings: Vec<Heading> = bookmarks.iter().filter_map(heading).collect();
    if headings.len() < 2 || text.is_empty() {
        return None;
    }
    headings.sort_by_key(|heading| heading.start_byte);
    if headings[0].start_byte > 0 {
        headings.insert(0, Heading::new(u8::MAX, "Opening", 0..0));
    }
    text::add_sections(&text, &headings, builder);
    builder.forget_lines();
    let page_at = |byte: usize| offsets.partition_point(|starts| starts[0] <= byte);
    for (index, heading) in headings.iter().enumerate() {
        let end = headings.get(index + 1).map_or(text.len(), |next| next.start_byte);
        let numbers = page_at(heading.start_byte)..=page_at(end.max(heading.start_byte + 1) - 1);
        let names: Vec<String> = numbers.map(|number| format!("Page {number}")).collect();
        let ordinal = FILE + 1 + index as u32;
        names.iter().for_each(|name| builder.add_key(Key::name(name), ordinal));
        builder.record(ordinal).fields.push("aliases", names);
    }
    Some(text)
}

/// The line where a bookmark's section begins, and whether that line is the bookmark's title.
fn line_of(bookmark: &Bookmark, lines: &[Line]) -> (usize, bool) {
    let title = fold(&bookmark.title);
    // Some programs lead to a heading's baseline, and others to a point above it.
    let is_below = |line: &Line| bookmark.dest_top.is_none_or(|top| line.baseline <= top + 3.0);
    let is_title = |line: &Line| {
        let own = fold(&line.text);
        let is_numbered = |number: &str| number.len() <= 12;
        own.strip_suffix(&title).is_some_and(is_numbered)
            || own.len() > 20 && title.starts_with(&own)
    };
    let titled = lines.iter().position(|line| is_below(line) && is_title(line));
    match titled.or_else(|| lines.iter().position(is_title)) {
        Some(line) => (line, true),
        None => (lines.iter().position(is_below).unwrap_or(lines.len()), false),
    }
}
