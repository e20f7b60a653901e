//! Finds the headings, links and tables of a Markdown file.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use super::{Heading, add_sections, add_tables};
use crate::extract::builder::{Builder, FILE};
use crate::extract::lines::Lines;
use crate::extract::table::Sheet;
use crate::record::{Key, LinkKind, Naming, Target};

/// What the parser has found so far. Links and tables come after their offsets.
#[derive(Default)]
struct Found {
    headings: Vec<Heading>,
    links: Vec<(usize, String)>,
    tables: Vec<(usize, Sheet)>,
    front_matter: String,
}

/// Adds a section for each heading. A file with no heading is divided as plain text is.
pub fn extract(text: &str, builder: &mut Builder) {
    let lines = Lines::of(text);
    let Found { headings, links, tables, front_matter } = parse(text, &lines);
    let sections = if headings.is_empty() {
        super::plain(text, builder)
    } else {
        add_sections(text, &headings, builder)
    };
    for (offset, text) in links {
        let target = Target::name(&text, Naming::Link, "");
        builder.mention(sections.at(offset), LinkKind::Mentions, target, lines.at(offset));
    }
    let aliases = aliases(&front_matter);
    aliases.iter().for_each(|alias| builder.add_key(Key::file(alias), FILE));
    builder.file().fields.push_filled("aliases", aliases);
    add_tables(tables, &sections, builder);
}

fn parse(text: &str, lines: &Lines) -> Found {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_WIKILINKS;
    let mut found = Found::default();
    // The words of the heading, cell or front matter that is being read.
    let mut words = String::new();
    let (mut row, mut column) = (0, 0);
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                found.links.extend(destination(&dest_url, link_type).map(|to| (span.start, to)));
            }
            Event::Start(Tag::Table(_)) => {
                found.tables.push((span.start, Sheet::default()));
                row = 0;
            }
            Event::Start(Tag::Heading { .. } | Tag::TableCell | Tag::Paragraph) => words.clear(),
            Event::Text(more) | Event::Code(more) => words.push_str(&more),
            Event::InlineHtml(tag) if tag.to_lowercase().starts_with("<br") => words.push('\n'),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::End(TagEnd::MetadataBlock(_)) => {
                for link in words
                    .split("[[")
                    .skip(1)
                    .filter_map(|rest| rest.split_once("]]")?.0.split('|').next())
                {
                    let to = destination(link, LinkType::WikiLink { has_pothole: false });
                    found.links.extend(to.map(|to| (span.start, to)));
                }
                found.front_matter = std::mem::take(&mut words);
            }
            Event::End(TagEnd::Heading(level)) if !words.trim().is_empty() => {
                found.headings.push(Heading::new(level as u8, &words, span));
            }
            Event::End(TagEnd::TableCell) => {
                if let Some((_, sheet)) =
                    found.tables.last_mut().filter(|_| !words.trim().is_empty())
                {
                    sheet.push(row, column, words.trim().into());
                    sheet
                        .rows
                        .last_mut()
                        .into_iter()
                        .for_each(|row| row.line = Some(lines.at(span.start)));
                }
                column += 1;
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => (row, column) = (row + 1, 0),
            _ => {}
        }
    }
    found
}

/// The file that a link leads to, with any heading on a second line, since a file's name may hold
/// `#`. `None` if the link leads out of the project or stays on its page.
fn destination(written: &str, link_type: LinkType) -> Option<String> {
    let (file, heading) = written.split_once('#').unwrap_or((written, ""));
    let has_scheme =
        file.split('/').next().is_some_and(|first| first.contains(':') && first != "res:");
    let text = match link_type {
        // In a table, the bar before a label has a backslash.
        LinkType::WikiLink { .. } => format!("{}\n{heading}", file.trim_end_matches('\\')),
        LinkType::Email | LinkType::Autolink => return None,
        _ if has_scheme => return None,
        _ => percent_decode_str(&format!("{file}\n{heading}")).decode_utf8_lossy().into_owned(),
    };
    (!file.is_empty()).then(|| text.trim().replace('\\', "/"))
}

/// The other names that Obsidian's `aliases` property gives a page.
fn aliases(front_matter: &str) -> Vec<String> {
    let mut lines = front_matter.lines();
    let Some(rest) =
        lines.find_map(|line| line.strip_prefix("aliases:").or(line.strip_prefix("alias:")))
    else {
        return Vec::new();
    };
    let items = lines.map_while(|line| line.trim_start().strip_prefix("- "));
    let names =
        rest.split(',').chain(items).map(|name| name.trim_matches([' ', '[', ']', '"', '\'']));
    names.filter(|name| !name.is_empty()).map(String::from).collect()
}

/// The text without the destinations of its links, and without the backslashes that exporters put
/// before punctuation.
pub fn as_read(text: &str) -> Cow<'_, str> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\\([_*.#+!()\[\]-])|(\])\((?:[^()\n]|\([^()\n]*\))*\)";
        Regex::new(pattern).expect("it is valid")
    });
    MARKUP.replace_all(text, "$1$2")
}

/// Drops the bytes of the pictures that a page holds as `data:` addresses. Lines keep their numbers.
pub fn without_inline_data(text: String) -> String {
    static DATA: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(data:[^\s,"')]*;base64,)[A-Za-z0-9+/=%]{40,}(?:\r?\n[A-Za-z0-9+/=]{40,})*"#;
        Regex::new(pattern).expect("it is valid")
    });
    let shorten = |found: &Captures<'_>| {
        format!("{}…{}", &found[1], "\n".repeat(found[0].matches('\n').count()))
    };
    match DATA.replace_all(&text, shorten) {
        Cow::Owned(shorter) => shorter,
        Cow::Borrowed(_) => text,
    }
}
