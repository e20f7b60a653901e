//! Extracts Markdown, and any text that no other extractor claims, as a tree of sections.

mod markdown;
mod plain;
mod tables;

use std::borrow::Cow;
use std::ops::Range;

use super::builder::{Builder, FILE};
use super::lines::Lines;
use super::prose_mentions;
use crate::record::{Key, Kind, Ordinal, path};
use crate::util::text::{first_sentence, one_line, split_number};

pub use markdown::{extract as markdown, without_inline_data};
pub use plain::extract as plain;
pub use tables::add_tables;

const MAX_TITLE_CHARS: usize = 120;

/// Where a section begins. It ends at the next heading of its level or a higher one.
pub struct Heading {
    /// The heading's level, of which 1 is the highest.
    pub level: u8,
    /// The heading's text.
    pub title: String,
    /// The offset of the heading.
    pub start_byte: usize,
    /// The offset of the text after the heading.
    pub body_start_byte: usize,
}

impl Heading {
    /// A heading that covers the bytes `span`.
    pub fn new(level: u8, title: &str, span: Range<usize>) -> Heading {
        Heading { level, title: title.into(), start_byte: span.start, body_start_byte: span.end }
    }
}

/// The offset at which each section of a text begins, in the order of their records.
pub struct Sections(Vec<usize>);

impl Sections {
    /// The innermost section that holds a byte, or else the file.
    fn at(&self, byte: usize) -> Ordinal {
        FILE + self.0.partition_point(|start| *start <= byte) as Ordinal
    }
}

/// Adds a section for each heading, and gives the file a summary. The file must have no other
/// record yet.
pub fn add_sections(text: &str, headings: &[Heading], builder: &mut Builder) -> Sections {
    let lines = Lines::of(text);
    let is_markdown = path::has_extension(builder.path(), "md markdown mdx");
    let as_read = |text| if is_markdown { markdown::as_read(text) } else { Cow::Borrowed(text) };
    let mut open: Vec<(u8, Ordinal, String)> = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        open.truncate(open.partition_point(|(level, ..)| *level < heading.level));
        let title = one_line(&heading.title, MAX_TITLE_CHARS);
        let (parent, trail) = match open.last() {
            Some((_, parent, above)) => (*parent, format!("{above} › {title}")),
            None => (FILE, title.clone()),
        };
        let start_of = |next: Option<&Heading>| next.map_or(text.len(), |next| next.start_byte);
        let later = &headings[index + 1..];
        let end = text[..start_of(later.iter().find(|next| next.level <= heading.level))]
            .trim_end()
            .len();
        let ordinal = builder.add(parent, Kind::Section, &title);
        let (number, words) = split_number(&title);
        let body = text.get(heading.start_byte..start_of(later.first())).unwrap_or_default();
        if is_prose(builder.path()) {
            prose_mentions::mention(&as_read(body), ordinal, builder);
        }
        for other_name in
            [words, number.trim_end_matches('.')].into_iter().filter(|_| !number.is_empty())
        {
            builder.add_key(Key::name(other_name), ordinal);
        }
        let record =
            builder.cover(ordinal, heading.start_byte..end.max(heading.start_byte), &lines);
        record.summary = opening(&as_read(
            text.get(heading.body_start_byte..start_of(later.first())).unwrap_or_default(),
        ));
        record.at = Some(trail.clone());
        record.title = (!number.is_empty()).then(|| words.to_owned());
        record.fields.push_filled("number", number.trim_end_matches('.'));
        open.push((heading.level, ordinal, trail));
    }
    let preamble = &text[..headings.first().map_or(text.len(), |first| first.start_byte)];
    if is_prose(builder.path()) {
        prose_mentions::mention(&as_read(preamble), FILE, builder);
    }
    let before_headings = opening(&as_read(preamble));
    builder.file().summary = if before_headings.is_empty() && !headings.is_empty() {
        let first = builder.record(FILE + 1);
        if first.summary.is_empty() { first.name.clone() } else { first.summary.clone() }
    } else {
        before_headings
    };
    Sections(headings.iter().map(|heading| heading.start_byte).collect())
}

/// Whether a file is named as a document. In a log or an unknown format, words that look like names
/// are not meant as such.
fn is_prose(file: &str) -> bool {
    ["md", "markdown", "mdx", "txt", "rst", "adoc", "docx", "docm", "doc", "pdf"]
        .contains(&path::extension(file).to_lowercase().as_str())
}

/// The first sentence that is prose, not markup, code or front matter.
fn opening(body: &str) -> String {
    let mut closing_fence = body.starts_with("---").then_some("---");
    let mut is_markup = |(index, line): &(usize, &str)| {
        let line = line.trim();
        let was_fenced = closing_fence.is_some();
        match closing_fence {
            Some(fence) if line.starts_with(fence) && *index > 0 => closing_fence = None,
            Some(_) => {}
            None => {
                closing_fence = ["```", "~~~"].into_iter().find(|fence| line.starts_with(fence))
            }
        }
        let is_prose = line.contains(char::is_alphanumeric)
            && !["![", "[![", "<"].iter().any(|start| line.starts_with(start));
        was_fenced || closing_fence.is_some() || !is_prose
    };
    let skipped: usize = body
        .split_inclusive('\n')
        .enumerate()
        .take_while(&mut is_markup)
        .map(|(_, line)| line.len())
        .sum();
    first_sentence(&body[skipped..])
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::extract::testing::check;

    #[test]
    fn heading_inside_a_code_fence_is_not_a_section() {
        check(
            "notes.md",
            "# Setup\n~~~\n# comment\n~~~\n",
            expect![[r#"
                notes.md file: Setup
                notes.md#Setup section 1-4:
            "#]],
        );
    }

    #[test]
    fn markdown_sections_nest_repeat_and_skip_front_matter() {
        let text = "---\ntitle: x\n---\nCombat\n======\nTurns alternate. Always.\n\
            ### `Burn`/fire\nHurts.\n## Notes\n## Notes\n";
        check(
            "a.md",
            text,
            expect![[r#"
                a.md file: Turns alternate.
                a.md#Combat section 4-10: Turns alternate.
                a.md#Combat/Burn%2Ffire section 7-8: Hurts.
                a.md#Combat/Notes section 9-9:
                a.md#Combat/Notes~2 section 10-10:
            "#]],
        );
    }

    #[test]
    fn plain_text_follows_underlined_and_chapter_headings() {
        check(
            "a.txt",
            "Rules\n=====\nDraw five.\n\nMana\n----\nThree a turn.\n",
            expect![[r#"
            a.txt file: Draw five.
            a.txt#Rules section 1-7: Draw five.
            a.txt#Rules/Mana section 5-7: Three a turn.
        "#]],
        );
        check(
            "b.txt",
            "第一章 战斗\n轮流出牌。\n第二章 商店\n购买卡牌。\n",
            expect![[r#"
            b.txt file: 轮流出牌。
            b.txt#第一章 战斗 section 1-2: 轮流出牌。
            b.txt#第二章 商店 section 3-4: 购买卡牌。
        "#]],
        );
    }

    #[test]
    fn plain_text_with_no_heading_is_cut_at_blank_lines() {
        check(
            "short.cfg",
            "volume=3\n",
            expect![[r#"
                short.cfg file: volume
                short.cfg#volume entry 1-1: 3
            "#]],
        );
        check(
            "long.log",
            ("a line\n".repeat(30) + "\n").repeat(4),
            expect![[r#"
            long.log file: a line a line a line a line a line a line a line a line
            long.log#Part 1 section 1-61: a line a line a line a line a line a line a line a line
            long.log#Part 2 section 63-123: a line a line a line a line a line a line a line a line
        "#]],
        );
    }
}
