//! A built-in list of synonyms, abbreviations and translations that hold for any game.

use crate::util::words;

const GROUPS: &str = include_str!("lexicon.txt");

/// The groups that have a word with this stem.
pub fn groups_with(stem: &str) -> impl Iterator<Item = &'static str> {
    let start = &stem[..stem.ceil_char_boundary(1)];
    groups().filter(move |group| {
        group.split(' ').any(|word| word.starts_with(start) && words::stem(word) == stem)
    })
}

/// Returns the listed non-ASCII words of more than two characters that occur in `text`. Shorter
/// words are terms already, because text with no spaces is indexed by pairs of characters.
pub fn long_words_in(text: &str) -> impl Iterator<Item = &'static str> {
    let is_long = |word: &str| !word.is_ascii() && word.chars().count() > 2;
    groups()
        .flat_map(|group| group.split(' '))
        .filter(move |word| is_long(word) && text.contains(word))
}

fn groups() -> impl Iterator<Item = &'static str> {
    GROUPS.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_finds_its_groups_in_any_form() {
        assert!(groups_with(&words::stem("crits")).any(|group| group.contains("暴击")));
        assert!(groups_with("暴击").any(|group| group.contains("critical")));
        assert_eq!(long_words_in("打开小地图").collect::<Vec<_>>(), ["小地图"]);
    }
}
