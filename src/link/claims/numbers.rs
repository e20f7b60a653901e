//! Finds the numbers that a text states.

use std::sync::LazyLock;

use regex::Regex;

const WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const NUMERALS: &str = "零一二三四五六七八九";

/// Matches digits with what is glued to them, a number's English word, or a Chinese numeral with the
/// word that counts it.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let words = WORDS.replace(" one", "").replace(' ', "|");
    let pattern = format!(
        r"(?i)(?<digits>[a-z_]*[0-9]+(?:[-./,][0-9]+)*)|(?-u:\b)(?<word>{words})(?-u:\b)|(?<numeral>[一两二三四五六七八九十]+)[个张次种名位点秒关层回波条只把人级]"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// The numbers in a text, without those in names, versions and dates.
pub fn numbers_in(text: &str) -> Vec<f64> {
    let numbers = NUMBER.captures_iter(text).flat_map(|found| {
        match (found.name("digits"), found.name("word")) {
            (Some(digits), _) => of_digits(digits.as_str()),
            (_, Some(word)) => WORDS
                .split(' ')
                .position(|own| own.eq_ignore_ascii_case(word.as_str()))
                .map(|number| number as f64)
                .into_iter()
                .collect(),
            // 一个 is mostly an article.
            _ => of_numeral(&found["numeral"]).filter(|number| *number > 1.0).into_iter().collect(),
        }
    });
    numbers.collect()
}

fn of_digits(digits: &str) -> Vec<f64> {
    // `x2` is a factor, and no name.
    let digits = digits.strip_prefix(['x', 'X']).unwrap_or(digits);
    let has_thousands = digits.split(',').skip(1).all(|group| group.len() == 3);
    let digits = if has_thousands { digits.replace(',', "") } else { digits.to_owned() };
    let is_date = digits.matches(['-', '/']).count() == 2;
    digits
        .split(['-', '/', ','])
        .filter(|_| !is_date)
        .filter_map(|number| number.parse().ok())
        .collect()
}

fn of_numeral(numeral: &str) -> Option<f64> {
    let digit = |text: &str, empty: usize| match text {
        "" => Some(empty),
        "两" => Some(2),
        _ => NUMERALS.chars().position(|own| text.chars().eq([own])),
    };
    let number = match numeral.split_once('十') {
        Some((tens, ones)) => digit(tens, 1)? * 10 + digit(ones, 0)?,
        None => digit(numeral, 0)?,
    };
    Some(number as f64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_found_in_digits_and_words_but_not_in_names_or_dates() {
        let text = "Three bows deal 1,200 or 2-4.5 (x2) since 2024-01-02 v1.2.3, Level3; 共二十四张牌，一个英雄";
        assert_eq!(super::numbers_in(text), [3.0, 1200.0, 2.0, 4.5, 2.0, 24.0]);
    }
}
