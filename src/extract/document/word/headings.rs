//! Finds the headings of a document that marks them only by size, weight or numbering.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::paragraph::Paragraph;
use crate::util::text::split_number;

const MAX_HEADING_CHARS: usize = 80;

/// How a heading looks. A heading that stands out more sorts earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appearance {
    size: Reverse<u32>,
    is_plain: bool,
    /// The depth of its number: 1 for `三、`, 2 for `3`, and 3 for `3.1` or `(3)`. Larger values are
    /// `UNNUMBERED` and `BY_COLON`.
    depth: usize,
}

/// The depth of a heading with no number.
const UNNUMBERED: usize = 20;
/// The depth of a line that is a heading only because it ends in a colon.
const BY_COLON: usize = 21;

/// Gives heading levels to the paragraphs that look like headings.
pub fn assign_levels(paragraphs: &mut [Paragraph]) {
    let body = body_look(paragraphs);
    // A title alone does not show that styles are used for headings.
    let styled = |wanted: fn(u8) -> bool| {
        paragraphs.iter().filter(|paragraph| paragraph.level.is_some_and(wanted)).count()
    };
    if styled(|level| level > 0) > 0 && styled(|_| true) > 1 {
        return add_to_styled(paragraphs, body);
    }
    let mut looks: Vec<Option<Appearance>> =
        paragraphs.iter().map(|paragraph| look(paragraph, body)).collect();
    drop_lists(paragraphs, &mut looks, body);
    if looks.iter().flatten().filter(|look| look.depth != BY_COLON).count() > 2 {
        looks.iter_mut().for_each(|look| *look = look.filter(|look| look.depth != BY_COLON));
    }
    let mut ranks: Vec<Appearance> = looks.iter().flatten().copied().collect();
    ranks.sort_unstable();
    ranks.dedup();
    let below = paragraphs.iter().filter_map(|paragraph| paragraph.level).max().unwrap_or(0);
    for (paragraph, look) in paragraphs.iter_mut().zip(looks) {
        paragraph.level =
            paragraph.level.or(look
                .map(|look| below + 1 + ranks.partition_point(|rank| *rank < look).min(20) as u8));
    }
}

/// The size and weight of most running text. Short lines count for little, since in a terse
/// document the headings may be most of it.
fn body_look(paragraphs: &[Paragraph]) -> (u32, bool) {
    let mut weights: BTreeMap<(u32, bool), usize> = BTreeMap::new();
    for Paragraph { text, size, is_bold, .. } in paragraphs.iter().filter(|own| own.size > 0) {
        let is_prose =
            text.chars().count() > MAX_HEADING_CHARS || text.ends_with(['.', '。', '!', '！']);
        *weights.entry((*size, *is_bold)).or_default() += if is_prose { text.len() } else { 1 };
    }
    let heaviest = weights.into_iter().max_by_key(|(look, weight)| (*weight, Reverse(*look)));
    heaviest.map_or((20, false), |(look, _)| look)
}

/// Where headings have styles, a line is another one only if it is clearly larger than the text. It
/// ranks among them by its size.
fn add_to_styled(paragraphs: &mut [Paragraph], body: (u32, bool)) {
    let mut above: Vec<(u8, u32)> = Vec::new();
    for paragraph in paragraphs {
        if let Some(level) = paragraph.level {
            above.retain(|(own, _)| *own < level);
            above.push((level, paragraph.size));
        } else if !above.is_empty()
            && paragraph.size >= body.0 + 4
            && look(paragraph, body).is_some()
        {
            let larger = above.iter().rfind(|(_, size)| *size > paragraph.size);
            paragraph.level = Some(larger.map_or(above[0].0.max(1), |(level, _)| level + 1));
        }
    }
}

fn look(paragraph: &Paragraph, (body_size, is_body_bold): (u32, bool)) -> Option<Appearance> {
    let text = &paragraph.text;
    let is_short = (1..=MAX_HEADING_CHARS).contains(&text.chars().count())
        && !text.contains('\n')
        && text.contains(char::is_alphabetic);
    if paragraph.level.is_some()
        || paragraph.is_never_heading
        || !is_short
        || text.ends_with(['。', ',', '，', ';', '；'])
    {
        return None;
    }
    // Text that is pasted into a list often brings its own size.
    let is_larger = paragraph.size > body_size + 1 && paragraph.number != "-";
    let is_bolder = paragraph.is_bold
        && !is_body_bold
        && paragraph.size >= body_size
        && paragraph.number != "-"
        && !text.ends_with('.');
    let number = if paragraph.number.is_empty() {
        split_number(text).0
    } else {
        paragraph.number.trim_matches('-')
    };
    let depth = match number.split('.').filter(|part| !part.is_empty()).count() {
        0 => UNNUMBERED,
        _ if number.contains(['(', '（', ')', '）']) => 3,
        parts if number.is_ascii() => parts + 1,
        _ => 1,
    };
    let is_brief =
        text.chars().count() <= 40 && !text.ends_with('.') && !text.contains(['，', '：', ':']);
    let depth = match depth {
        _ if is_larger || is_bolder => depth,
        UNNUMBERED if text.ends_with(['：', ':']) && text.chars().count() <= 16 => BY_COLON,
        _ if depth != UNNUMBERED && is_brief => depth,
        _ => return None,
    };
    Some(Appearance {
        size: Reverse(if is_larger { paragraph.size } else { body_size }),
        is_plain: !paragraph.is_bold,
        depth,
    })
}

/// Rules out the lines that only look like headings. Neighbours that look alike are a list, or a
/// typed table of contents whose entries come again as the real headings.
fn drop_lists(
    paragraphs: &[Paragraph],
    looks: &mut [Option<Appearance>],
    (body_size, _): (u32, bool),
) {
    let words = |at: usize| {
        split_number(&paragraphs[at].text)
            .1
            .trim_end_matches(|c: char| !c.is_alphabetic())
            .to_lowercase()
    };
    let last_places: BTreeMap<String, usize> =
        (0..looks.len()).filter(|at| looks[*at].is_some()).map(|at| (words(at), at)).collect();
    let comes_again = |at: usize| {
        at < looks.len() && last_places.get(&words(at)).is_some_and(|last| *last > at + 1)
    };
    let is_listed = |at: usize| {
        let Some(look) = looks[at] else { return false };
        let neighbours = [at.wrapping_sub(1), at + 1];
        let is_only_numbered = look.size.0 == body_size && look.is_plain && look.depth != BY_COLON;
        let is_like = |other: &usize| {
            paragraphs.get(*other).is_some_and(|found| {
                looks[*other] == Some(look)
                    || !found.number.is_empty()
                        && !paragraphs[at].number.is_empty()
                        && found.indent == paragraphs[at].indent
            })
        };
        is_only_numbered && neighbours.iter().any(is_like)
            || comes_again(at) && neighbours.into_iter().any(comes_again)
    };
    let listed: Vec<usize> = (0..looks.len()).filter(|at| is_listed(*at)).collect();
    for at in listed {
        looks[at] = None;
    }
}
