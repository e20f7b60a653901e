//! Tests for what a single cell or row looks like.

use crate::extract::table::dates;
use crate::extract::table::grid::{Row, text_of};
use crate::extract::table::numbers::is_numeric;
use crate::record::Value;
use crate::record::declared::{is_flag, type_of};
use crate::record::naming::{is_bare_id, is_id_like, words_of};

/// A header is never longer than this.
pub const MAX_HEADER_ROWS: usize = 16;

/// Whether a cell can only be data: a number, a list of numbers, a formula, a date or a flag.
pub fn is_datum(value: &Value) -> bool {
    let is_data_text = |text: &str| {
        let is_number_list =
            text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic);
        is_number_list
            || text.starts_with('=')
            || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
            || dates::read(text).is_some()
    };
    is_numeric(value) || value.as_text().is_none_or(is_data_text)
}

/// Whether any cell of a row passes [`is_datum`].
pub fn has_datum(row: &Row) -> bool {
    row.cells.iter().any(|(_, value)| is_datum(value))
}

/// Whether a cell begins a comment, as `#`, `## old` and `//` do. `#FF8800` is a colour and `#N/A`
/// is an error.
pub fn is_comment_mark(text: &str) -> bool {
    let is_colour =
        matches!(text.len(), 7 | 9) && text.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit());
    text.starts_with("//")
        || text.starts_with('#') && !is_colour && text != "#N/A" && !text.ends_with(['!', '?'])
}

/// Whether a cell looks like a field name in code, ignoring any options after it.
pub fn is_identifier(text: &str) -> bool {
    let name = text.split(['#', '&', ':']).find(|part| !part.is_empty()).unwrap_or(text);
    name.contains(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.*$@[]-".contains(c))
}

/// Whether a cell is a word that headers have and data hardly ever.
pub fn is_header_word(text: &str) -> bool {
    const WORDS: [&str; 27] = [
        "name",
        "type",
        "value",
        "desc",
        "description",
        "title",
        "text",
        "comment",
        "field",
        "level",
        "en",
        "code",
        "category",
        "notes",
        "名称",
        "名字",
        "类型",
        "值",
        "描述",
        "说明",
        "备注",
        "字段",
        "字段名",
        "等级",
        "名前",
        "名稱",
        "内容",
    ];
    text.len() < 40 && (is_id_like(text) || WORDS.contains(&words_of(text).concat().as_str()))
}

/// The share of some texts that pass a test.
pub fn share<T: AsRef<str>>(texts: impl Iterator<Item = T>, test: impl Fn(&str) -> bool) -> f32 {
    let (passing, all) = texts
        .fold((0, 0), |(passing, all), text| (passing + u32::from(test(text.as_ref())), all + 1));
    passing as f32 / all.max(1) as f32
}

/// Whether some cells are a row of types. A studio's own types are not recognised, so half of the
/// cells are enough. Words such as `text`, `number` and `list` also name columns, so a type has to
/// repeat or be unmistakable.
pub fn are_types<T: AsRef<str>>(texts: impl Iterator<Item = T> + Clone) -> bool {
    let is_unmistakable = |text: &str| {
        ["int", "str", "float", "bool", "long", "double", "i32", "u32", "整", "字符"]
            .iter()
            .any(|word| text.to_lowercase().contains(word))
    };
    let known = || texts.clone().filter(|text| type_of(text.as_ref()).is_some());
    let repeats =
        known().any(|one| known().filter(|other| other.as_ref() == one.as_ref()).count() > 1);
    share(texts.clone(), |text| type_of(text).is_some()) >= 0.5
        && (repeats || known().any(|text| is_unmistakable(text.as_ref())))
}

/// Whether most of some cells are export flags or similar marks.
pub fn are_flags<T: AsRef<str>>(texts: impl Iterator<Item = T>) -> bool {
    share(texts, is_flag) >= 0.75
}

/// Whether a row holds nothing but settings for its sheet, such as `title_rows=4`.
pub fn are_options(row: &Row) -> bool {
    let is_word = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    row.texts().all(|text| text.split_once('=').is_some_and(|(name, _)| is_word(name)))
}

/// Whether a row holds nothing but sums, under a word that says so.
pub fn is_total(row: &Row) -> bool {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "summe", "合计", "总计", "合計", "합계"];
    let is_labelled = WORDS
        .contains(&text_of(&row.cells[0].1).trim_end_matches([':', '：']).to_lowercase().as_str());
    is_labelled && row.cells.len() > 1 && row.cells[1..].iter().all(|(_, value)| is_datum(value))
}

/// Whether a cell states which numbers are allowed, as `(0,50]`, `{1,2,3}`, `1~99` and `>=0` do.
pub fn is_range(text: &str) -> bool {
    let has_sign = text.starts_with(['(', '[', '{', '<', '>', '≥', '≤', '（', '【'])
        || text.starts_with("!=")
        || text.contains(['~', '～', '|'])
        || text.contains("..")
        || text.trim_start_matches('-').contains('-');
    has_sign && text.contains(|c: char| c.is_ascii_digit()) && dates::read(text).is_none()
}

/// Whether a cell is several words written as one name, such as `GoldKey`.
pub fn is_compound_name(text: &str) -> bool {
    is_identifier(text) && words_of(text).len() > 1 && !is_bare_id(text)
}
