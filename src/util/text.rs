//! Small operations on text that extractors and views share.

use itertools::Itertools;
use std::collections::BTreeSet;

/// Puts `text` on one line with single spaces, and cuts it to `max_chars` with an ellipsis.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let is_plain = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    if text.len() <= max_chars && text.as_bytes().split(|byte| *byte == b' ').all(is_plain) {
        return text.to_owned();
    }
    let mut line = String::with_capacity(text.len().min(max_chars.saturating_mul(2)));
    let mut chars = 0;
    for word in text.split_whitespace() {
        for character in (chars > 0).then_some(' ').into_iter().chain(word.chars()) {
            if chars == max_chars {
                line.truncate(line.trim_end().len());
                line.push('…');
                return line;
            }
            line.push(character);
            chars += 1;
        }
    }
    line
}

/// `text` with its control characters, other than line ends and tabs, replaced by visible ones.
pub fn printable(text: &str) -> String {
    let visible = |character: char| match character {
        '\r' => None,
        '\n' | '\t' => Some(character),
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(character)),
        // The characters that override the writing direction can make code look like other code.
        '\x7F'..='\u{9F}' | '\u{202D}' | '\u{202E}' => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(character),
    };
    text.chars().filter_map(visible).collect()
}

/// Splits a paragraph into its sentences.
pub fn sentences(line: &str) -> Vec<&str> {
    let mut before = ' ';
    let ends = |c: char| {
        std::mem::replace(&mut before, c) == '.' && c.is_whitespace() || "。！？".contains(c)
    };
    line.split_inclusive(ends).collect()
}

/// The first sentence of the first paragraph.
pub fn first_sentence(text: &str) -> String {
    let paragraph: Vec<&str> =
        text.trim_start().lines().take_while(|line| !line.trim().is_empty()).take(8).collect();
    let line = one_line(&paragraph.join(" "), 200);
    let ends_here = |(at, character): &(usize, char)| match character {
        '。' | '！' | '？' => true,
        '.' | '!' | '?' => {
            let is_abbreviation =
                ["e.g", "i.e", " vs", " etc"].iter().any(|short| line[..*at].ends_with(short));
            *at > 8 && line[at + 1..].starts_with(' ') && !is_abbreviation
        }
        _ => false,
    };
    match line.char_indices().find(ends_here) {
        Some((at, character)) => line[..at + character.len_utf8()].to_owned(),
        None => line,
    }
}

/// Splits a heading into its typed number, such as `2.1`, `3)` or `三、`, and the words after it. The
/// number is empty if there is none.
pub fn split_number(heading: &str) -> (&str, &str) {
    let is_numeral = |c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c);
    let digits = heading.trim_start_matches(['(', '（', '第']);
    let after = digits.trim_start_matches(|c: char| is_numeral(c) || c == '.');
    let words = after.strip_prefix([')', '）', '、', '章', '节', '．', '-']).unwrap_or(after);
    let number = &heading[..heading.len() - words.len()];
    // `3D art` and `一般` begin with a numeral, but have no number.
    let is_set_off = words.len() < after.len()
        || number.is_ascii() && (number.contains('.') || words.starts_with(char::is_whitespace));
    if digits.starts_with(is_numeral)
        && is_set_off
        && !words.trim().is_empty()
        && number.len() <= 12
    {
        (number, words.trim_start())
    } else {
        ("", heading)
    }
}

/// Lists the first `max` items and counts the rest, as in `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: &[T], max: usize) -> String {
    let shown: Vec<&str> = items.iter().take(max).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// A name or path without the numbers that tell copies apart: `Enemy_01` and `Enemy (2)` give
/// `Enemy`.
pub fn without_numbers(name: &str) -> String {
    let mut steps = name
        .split(['/', '›'])
        .map(|step| step.trim_end_matches(|c: char| c.is_ascii_digit() || " _-.()".contains(c)));
    steps.join("/")
}

/// A count with its noun, as in `1 file` and `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The words of `known` that `word` may be a misspelling of, nearest first.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(3).min(3);
    let scored =
        known.into_iter().map(|own| (strsim::osa_distance(&word, &own.to_lowercase()), own));
    BTreeSet::from_iter(scored)
        .into_iter()
        .filter_map(|(distance, own)| (distance <= allowed).then_some(own))
        .collect()
}

/// Whether `word` is in `list`, a list of words with white space between them.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Spaces in place of all but the line ends, so that what follows keeps its offset and its line.
pub fn spaces_for(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_at_its_stop_in_either_script() {
        assert_eq!(
            first_sentence("Deals 1.5 times\nthe damage, e.g. on a crit. Then more."),
            "Deals 1.5 times the damage, e.g. on a crit."
        );
        assert_eq!(first_sentence("造成伤害。然后抽牌。"), "造成伤害。");
        assert_eq!(first_sentence("Title\n\nBody."), "Title");
        assert_eq!(sentences("Is 1.5.\u{a0}Two. 三。四"), ["Is 1.5.\u{a0}", "Two. ", "三。", "四"]);
    }
}
