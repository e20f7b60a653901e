//! Splits a long result into pages.
//!
//! Clients would otherwise shorten the result themselves. Codex, for example, drops its middle.

/// Codex cuts at about 10,000 tokens, which it counts as 40,000 bytes.
const MAX_BYTES: usize = 32_000;
/// A character outside ASCII counts as this many bytes, because such text has more tokens per byte.
const WIDE_CHARACTER_BYTES: usize = 4;
/// Room for the caveats and the last line of a page.
const FOOTER_BYTES: usize = 2000;

/// One page of `text`, counted from 1. Each page has the caveats that end the text, and says how to
/// get the next.
pub fn page(text: &str, number: usize) -> Result<String, String> {
    let caveats: usize = text
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.starts_with("! "))
        .map(str::len)
        .sum();
    let (body, caveats) = match text.split_at(text.len() - caveats) {
        (_, caveats) if size(caveats) > FOOTER_BYTES - 200 => (text, ""),
        parts => parts,
    };
    let pages = split(body);
    let (count, shown) = (pages.len(), pages.get(number - 1));
    let shown = shown.ok_or_else(|| format!("there is no page {number}; the last is {count}"))?;
    let end = if shown.ends_with('\n') { "" } else { "\n" };
    Ok(match count {
        1 => text.to_owned(),
        _ if number == count => format!("{shown}{end}{caveats}… page {number} of {count}\n"),
        _ => format!(
            "{shown}{end}{caveats}… page {number} of {count}: repeat this call with page={}\n",
            number + 1
        ),
    })
}

/// Cuts `text` down to one page. This is for results whose call should not be repeated.
pub fn truncate(text: &str) -> String {
    match split(text).as_slice() {
        [first, _, ..] => format!("{}\n… the rest is too long to show\n", first.trim_end()),
        _ => text.to_owned(),
    }
}

/// Splits `text` into one page or more. A page ends at the end of a line, unless that would leave
/// half of the page empty.
fn split(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    loop {
        let mut used = 0;
        let overflow = text.char_indices().find(|(_, character)| {
            used += width(*character);
            used > MAX_BYTES - FOOTER_BYTES
        });
        let Some((limit, _)) = overflow else { break };
        let page;
        (page, text) = text.split_at(
            text[..limit].rfind('\n').filter(|at| *at > limit / 2).map_or(limit, |at| at + 1),
        );
        pages.push(page);
    }
    pages.push(text);
    pages
}

fn size(text: &str) -> usize {
    text.chars().map(width).sum()
}

fn width(character: char) -> usize {
    if character.is_ascii() { 1 } else { WIDE_CHARACTER_BYTES }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_line_is_split_between_characters_and_every_page_has_the_caveats() {
        let text = format!("{}\n! stale\n", "剑".repeat(20_000));
        let pages: Vec<String> = (1..).map_while(|number| page(&text, number).ok()).collect();
        assert_eq!(pages.len(), 3);
        assert_eq!(pages.concat().matches('剑').count(), 20_000);
        assert!(
            pages.iter().all(|page| size(page) <= MAX_BYTES && page.contains("\n! stale\n… page"))
        );
        assert!(size(&truncate(&text)) <= MAX_BYTES);
    }
}
