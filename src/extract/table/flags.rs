//! Parses true and false as people write them.

const FLAG_WORDS: [(&str, &str); 9] = [
    ("true", "false"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("yes", "no"),
    ("y", "n"),
    ("是", "否"),
    ("1", "0"),
    ("t", "f"),
];

/// Parses any spelling, such as `yes` or `1`, for a column that is declared to hold flags.
pub fn read_flag(text: &str) -> Option<bool> {
    flag_among(text, &FLAG_WORDS)
}

/// Parses only the words that can mean nothing but true or false.
pub fn read_plain(text: &str) -> Option<bool> {
    flag_among(text, &FLAG_WORDS[..4])
}

fn flag_among(text: &str, words: &[(&str, &str)]) -> Option<bool> {
    words.iter().find_map(|(yes, no)| {
        if text.eq_ignore_ascii_case(yes) {
            Some(true)
        } else {
            text.eq_ignore_ascii_case(no).then_some(false)
        }
    })
}
