//! Splits the cells of a column whose declared type is a list.

use super::flags::read_flag;
use super::model::Column;
use super::numbers::{self, DecimalMark};
use crate::record::Value;
use crate::record::declared::{Declared, type_of};
use crate::record::naming::words_of;

const LIST_WORDS: [&str; 13] = [
    "list", "array", "arr", "set", "hashset", "repeated", "tarray", "tset", "ilist", "slice",
    "vector", "数组", "列表",
];
/// From the outermost to the innermost, as they are usually nested.
const SEPARATORS: &str = "\n|｜;；,，、";
/// These separate only numbers, since text may hold them.
const NUMBER_SEPARATORS: &str = "#&^/:：*×=~_ \t";
/// Brackets that nest deeper stay text.
const MAX_DEPTH: usize = 6;

/// How the cells of one column are split.
pub struct ListFormat {
    /// The type of the items, or `None` for a studio's own type.
    item: Option<Declared>,
    /// How deep the lists nest, which is 2 for a list of lists.
    depth: usize,
    /// The separators, outermost first.
    separators: Vec<char>,
    /// The column's only separator belongs to the inner lists, so each cell is a single inner list.
    lacks_outer: bool,
    /// Further characters in the list's own `sep=`, which act like the first one.
    alternatives: Vec<char>,
    mark: DecimalMark,
}

impl ListFormat {
    /// Works out the format from a column's type and its `cells`. Returns `None` unless the column
    /// is declared as a list.
    pub fn of<'a>(
        column: &Column,
        cells: impl Iterator<Item = &'a str>,
        mark: Option<DecimalMark>,
    ) -> Option<ListFormat> {
        let (item, depth) = list_type(&column.type_).filter(|_| !column.is_part)?;
        let cells: Vec<&str> = cells.collect();
        let mut format = ListFormat {
            item,
            depth,
            separators: Vec::new(),
            lacks_outer: false,
            alternatives: Vec::new(),
            mark: DecimalMark::Point,
        };
        let mut options =
            [&column.type_].into_iter().chain(&column.flags).map(|cell| stated_separators(cell));
        let levels = options.find(|levels| !levels.is_empty());
        if let (1, Some([own])) = (depth, levels.as_deref()) {
            format.alternatives = own[1..].to_vec();
        }
        let stated = levels.map(|levels| levels.concat());
        let has_numbers = format.has_numbers()
            || item.is_none() && !cells.iter().any(|cell| cell.contains(char::is_alphabetic));
        let mut separators: Vec<char> = stated.clone().unwrap_or_default();
        let usual = SEPARATORS.chars().chain(NUMBER_SEPARATORS.chars().filter(|_| has_numbers));
        separators.extend(
            usual.filter(|sign| !stated.as_ref().is_some_and(|stated| stated.contains(sign))),
        );
        let is_used = |sign: &char| {
            cells.iter().any(|cell| {
                split(unbracketed(cell), *sign).len() > 1 || has_numbers && cell.contains(*sign)
            })
        };
        let (mut used, unused): (Vec<char>, Vec<char>) = separators.into_iter().partition(is_used);
        if let Some(stated) = &stated {
            used = stated
                .iter()
                .copied()
                .chain(used.into_iter().filter(|sign| !stated.contains(sign)))
                .collect();
        } else if let [first, second, ..] = used[..]
            && (depth > 1 || has_numbers)
            && !has_equal_groups(&cells, first, second)
            && has_equal_groups(&cells, second, first)
        {
            used.swap(0, 1);
        }
        if item == Some(Declared::Decimal)
            && mark == Some(DecimalMark::Comma)
            && used.len() > 1
            && used[0] != ','
        {
            format.mark = DecimalMark::Comma;
        }
        format.lacks_outer =
            stated.is_none() && matches!(used[..], [only] if !"\n|｜;；".contains(only));
        // In a list of texts, only the separators that the column needs count. The others are
        // content.
        let count = if has_numbers {
            usize::MAX
        } else {
            depth.max(stated.map_or(0, |stated| stated.len()))
        };
        let all = used
            .into_iter()
            .chain(unused)
            .filter(|sign| format.mark == DecimalMark::Point || *sign != ',');
        format.separators = all.take(count).collect();
        format.item = item.or(has_numbers.then_some(Declared::Decimal));
        Some(format)
    }

    /// The list that a cell's text stands for.
    pub fn parse(&self, text: &str) -> Value {
        let first = self.separators.first().map(char::to_string).unwrap_or_default();
        let text = &text.replace(self.alternatives.as_slice(), &first);
        let is_one_group = self.depth > 1
            && unbracketed(text).len() == text.len()
            && (self.lacks_outer
                || self.separators.first().is_some_and(|outer| !text.contains(*outer)))
            && !text.starts_with(['[', '{', '(']);
        if is_one_group { vec![self.list(text, 2)].into() } else { self.list(text, 1) }
    }

    /// The list of one item that a workbook's number or flag stands for.
    pub fn wrap(&self, value: Value) -> Value {
        let item = if self.item == Some(Declared::Text) { value.to_string().into() } else { value };
        (0..self.depth).fold(item, |inner, _| vec![inner].into())
    }

    fn has_numbers(&self) -> bool {
        numbers::is_number_type(self.item)
    }

    fn list(&self, text: &str, level: usize) -> Value {
        // A text such as `{0} wins {1}` or `[Fire]` has brackets of its own.
        let is_content =
            self.item == Some(Declared::Text) && !text.starts_with('[') && !text.contains('"');
        let text = if is_content { text } else { unbracketed(text) };
        let parts =
            self.separators.iter().map(|sign| split(text, *sign)).find(|parts| parts.len() > 1);
        let parts = parts.unwrap_or_else(|| vec![text]);
        let items = parts.into_iter().map(str::trim).filter(|part| !part.is_empty());
        Value::List(items.map(|part| self.item(part, level)).collect())
    }

    fn item(&self, text: &str, level: usize) -> Value {
        let is_group = || {
            unbracketed(text).len() < text.len()
                || self.separators.iter().any(|sign| split(text, *sign).len() > 1)
        };
        if level < self.depth
            || level < MAX_DEPTH
                && self.has_numbers()
                && !text.contains(char::is_alphabetic)
                && is_group()
        {
            return self.list(text, level + 1);
        }
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
        let typed = match self.item {
            Some(Declared::Integer { .. } | Declared::Decimal) => numbers::parse(text, self.mark),
            Some(Declared::Bool) => read_flag(text).map(Value::Bool),
            Some(Declared::Text) => None,
            Some(Declared::Other) | None => {
                text.parse().ok().map(Value::Int).filter(|number| number.to_string() == text)
            }
        };
        typed.unwrap_or_else(|| unquoted.unwrap_or(text).into())
    }
}

/// The type of the items, and how deep the lists nest: `int[][]`, `List<string>`,
/// `(list#sep=|),int`.
fn list_type(cell: &str) -> Option<(Option<Declared>, usize)> {
    // Options run from `#` to the end of their bracket, or of the type.
    let mut bare = String::new();
    for part in cell.split_inclusive(')') {
        bare.extend([part.split(['#', '&', '@']).next().unwrap_or(part), " "]);
    }
    let words = words_of(&bare);
    let words = words
        .iter()
        .map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()))
        .filter(|word| !word.is_empty());
    let is_vector = |word: &str| word == "vector" || word == "vec";
    let (mut depth, mut item) = (bare.matches('[').count(), None);
    for word in words {
        match word {
            "map" | "dict" | "dictionary" | "tmap" => return None,
            // `Vector3` is a point and `vector<int>` a list, but a list of points is a list of
            // lists.
            _ if is_vector(word) && !bare.to_lowercase().contains(&format!("{word}<")) => {
                item = Some(Declared::Other)
            }
            // `list[int]` has been counted by its bracket.
            _ if bare.to_lowercase().contains(&format!("{word}["))
                && LIST_WORDS.contains(&word) => {}
            _ if is_vector(word) || LIST_WORDS.contains(&word) => depth += 1,
            _ => {
                let ending = LIST_WORDS.iter().find_map(|list| {
                    word.strip_suffix(list).filter(|rest| type_of(rest).is_some())
                });
                depth += usize::from(ending.is_some());
                item = item
                    .or(type_of(ending.unwrap_or(word)).filter(|item| *item != Declared::Other));
            }
        }
    }
    // `skill_set` may be a studio's own type, and `int[0,100]` a range.
    let is_range = bare.split('[').skip(1).any(|inner| {
        inner.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            && inner.contains([',', '~', '-'])
    });
    let is_list = depth > 0
        && !is_range
        && (item.is_some() || type_of(cell).is_some() || bare.contains(['<', ',']));
    is_list.then(|| match item {
        _ if cell.contains("convert=") => (None, depth.min(MAX_DEPTH)),
        Some(Declared::Other) => (Some(Declared::Decimal), (depth + 1).min(MAX_DEPTH)),
        item => (item, depth.min(MAX_DEPTH)),
    })
}

/// The signs after each `sep=` of a type or a name, the outermost first.
fn stated_separators(cell: &str) -> Vec<Vec<char>> {
    let signs = |rest: &str| {
        let mut signs = rest.trim_start_matches(['"', '\'', '\\']).chars();
        let first = signs.next()?;
        let more =
            signs.take_while(|sign| sign.is_ascii_punctuation() && !")#&\"'".contains(*sign));
        Some([first].into_iter().chain(more).collect())
    };
    cell.split("sep=").skip(1).filter_map(signs).collect()
}

/// Whether `outer` cuts every cell into groups with equally many `inner` signs.
fn has_equal_groups(cells: &[&str], outer: char, inner: char) -> bool {
    let groups =
        cells.iter().flat_map(|cell| cell.split(outer)).filter(|group| !group.trim().is_empty());
    let mut counts = groups.map(|group| group.matches(inner).count());
    counts.next().is_some_and(|first| first > 0 && counts.all(|count| count == first))
}

/// The characters that are outside all brackets and quotes, with their places.
fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    // A lone quote or bracket is content.
    let has_quotes = text.matches('"').count().is_multiple_of(2);
    let has_brackets =
        text.matches(['[', '{', '(']).count() == text.matches([']', '}', ')']).count();
    text.char_indices().filter(move |(_, character)| {
        match character {
            '"' if has_quotes => is_quoted = !is_quoted,
            '[' | '{' | '(' if has_brackets && !is_quoted => depth += 1,
            ']' | '}' | ')' if has_brackets && !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted
    })
}

fn split(text: &str, separator: char) -> Vec<&str> {
    if !text.contains(separator) {
        return vec![text];
    }
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in top_level(text).filter(|(_, character)| *character == separator) {
        parts.push(&text[start..at]);
        start = at + separator.len_utf8();
    }
    parts.push(&text[start..]);
    parts
}

/// Strips one pair of brackets that encloses the whole text.
fn unbracketed(text: &str) -> &str {
    let inner =
        text.strip_prefix(['[', '{', '(']).and_then(|rest| rest.strip_suffix([']', '}', ')']));
    inner.filter(|_| top_level(text).count() == 1).map_or(text, str::trim)
}
