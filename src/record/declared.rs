//! What a header cell can declare: a type, a flag, a reference to another table.

use crate::util::text::is_listed;

const INTEGERS: &str = "int uint long ulong short ushort byte sbyte integer bigint i u 整数 整型";
const DECIMALS: &str = "float double decimal number num real f fixed 小数 浮点 浮点数";
const TEXTS: &str = "string str text varchar fstring fname ftext 字符串 文本";
const OTHERS: &str = "\
    list array arr set map dict dictionary table repeated tarray enum json lua object struct \
    vector vec color rect quaternion date datetime char ref lang 数组 枚举";
const FLAGS: &str = "\
    c s e a cs sc client server both all none common editor allkey key pk primary index \
    unique required optional ignore skip export i18n 客户端 服务器 服务端 前端 后端 主键";

/// The kind of value that a header declares for its column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declared {
    Integer {
        is_signed: bool,
    },
    Decimal,
    Bool,
    Text,
    /// A collection, or a type of the engine's.
    Other,
}

/// The type that a header cell names. It is `None` for any other text, and so for a studio's own
/// types.
pub fn type_of(cell: &str) -> Option<Declared> {
    let bare = cell.split(['#', '&']).next()?.trim().trim_end_matches(['?', '!']).to_lowercase();
    let core = bare.trim_start_matches(['(', '[', ']', '{', '*']);
    let (word, rest) = core.split_at(core.find(|c: char| !c.is_alphabetic()).unwrap_or(core.len()));
    let after_size = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_sized = after_size.len() < rest.len();
    let after = if word.starts_with("vec") {
        after_size.trim_start_matches(char::is_alphabetic)
    } else {
        after_size
    };
    let scalar = match word {
        "i" | "u" | "f"
            if !["8", "16", "32", "64"].contains(&&rest[..rest.len() - after_size.len()]) =>
        {
            return None;
        }
        _ if is_listed(INTEGERS, word) => Declared::Integer { is_signed: !word.starts_with('u') },
        _ if is_listed(DECIMALS, word) => Declared::Decimal,
        "bool" | "boolean" | "布尔" => Declared::Bool,
        _ if is_listed(TEXTS, word) && !is_sized => Declared::Text,
        _ if is_listed(OTHERS, word)
            || word
                .strip_suffix("array")
                .or(word.strip_suffix("list"))
                .is_some_and(|item| type_of(item).is_some()) =>
        {
            Declared::Other
        }
        _ => return bare.ends_with("[]").then_some(Declared::Other),
    };
    match after.chars().next() {
        // The exporter turns names into numbers.
        _ if cell.contains("convert=") => Some(Declared::Other),
        None if core.len() == bare.len() => Some(scalar),
        Some(' ') if word != "repeated" && reference_in(cell).is_none() => None,
        Some('_') if !after.ends_with("list") && !after.ends_with("array") => None,
        Some(':' | '@' | '(' | '（' | '<' | '{' | ' ' | '-')
            if (reference_in(cell).is_some() || bracketed_name(cell).is_some())
                && scalar != Declared::Other
                && !bare.ends_with("[]") =>
        {
            Some(scalar)
        }
        _ => Some(Declared::Other),
    }
}

/// Whether a type is a list of nothing but numbers: `int[]`, `list,float`, `TArray<int32>`.
pub fn declares_numbers(cell: &str) -> bool {
    let bare = cell.split(['#', '&']).next().unwrap_or(cell).to_lowercase();
    let words = || bare.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_number = |word: &str| is_listed(INTEGERS, word) || is_listed(DECIMALS, word);
    let is_list =
        |word: &str| ["list", "array", "arr", "set", "repeated", "tarray"].contains(&word);
    !cell.contains("convert=")
        && words().any(is_number)
        && words().all(|word| is_number(word) || is_list(word))
}

/// Whether a type is a date.
pub fn declares_dates(cell: &str) -> bool {
    ["date", "datetime"]
        .iter()
        .any(|name| cell.trim_end_matches(['?', '!']).eq_ignore_ascii_case(name))
}

/// Whether a cell says who a column is exported to, or sets an option of it.
pub fn is_flag(cell: &str) -> bool {
    let lower = cell.to_lowercase();
    let is_option = cell.split_once([':', '=']).is_some_and(|(name, _)| {
        name.len() > 2 && name.chars().all(|c| c.is_ascii_alphabetic() || c == '#')
    });
    is_option
        || reference_in(cell).is_some()
        || lower
            .split([',', '|', '/', ' ', ';'])
            .all(|word| word.is_empty() || is_listed(FLAGS, word))
}

/// Whether a header cell says that its column is the table's key.
pub fn marks_key(cell: &str) -> bool {
    let lower = cell.to_lowercase();
    lower.contains("makeindex:true")
        || lower
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| ["key", "pk", "primary", "allkey", "主键"].contains(&word))
            && !lower.contains("foreign")
}

/// The table that a type or rule refers to: `int#ref=item.TbItem`, `ref:Item.id`, `fk(Item)`,
/// `int->Item`, `int@Item`, `int(Item.id)`.
pub fn reference_in(cell: &str) -> Option<&str> {
    let lower = cell.to_ascii_lowercase();
    let after_word =
        ["references", "foreignkey", "ref", "fk", "link"].into_iter().find_map(|word| {
            let (at, _) = lower
                .match_indices(word)
                .find(|(at, _)| !lower[..*at].ends_with(char::is_alphanumeric))?;
            let rest = &cell[at + word.len()..];
            rest.trim_start()
                .strip_prefix(['=', ':', '(', '<', '['])
                .or(rest.strip_prefix(' ').filter(|_| word == "references"))
        });
    let after_sign = || {
        ["->", "=>", "@"]
            .into_iter()
            .find_map(|sign| cell.split_once(sign))
            .filter(|(type_, _)| type_.is_empty() || type_of(type_).is_some())
            .map(|(_, rest)| rest)
    };
    let dotted = || bracketed_name(cell).filter(|name| name.contains('.'));
    let rest = after_word.or_else(after_sign).or_else(dotted)?.trim_start_matches([' ', '"', '\'']);
    Some(
        &rest[..rest
            .find(|c: char| !c.is_alphanumeric() && !"_.@,".contains(c))
            .unwrap_or(rest.len())],
    )
    .filter(|name| !name.is_empty())
}

/// The name in brackets after a type, as in `int(Pet)` or `int[]<Pet.Id>`. Without a dot it may be
/// a table's name, or only a unit.
pub fn bracketed_name(cell: &str) -> Option<&str> {
    let cell = cell.trim_end_matches("[]");
    let (type_, name) =
        cell.strip_suffix([')', '）', '>', ']', '}'])?.rsplit_once(['(', '（', '<', '[', '{'])?;
    let word =
        type_.trim_end_matches(|c: char| c.is_ascii_digit() || "[]? ".contains(c)).to_lowercase();
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let holds_keys = [INTEGERS, TEXTS, "number num"].iter().any(|types| is_listed(types, &word));
    (is_name && holds_keys).then_some(name)
}

/// A column's name without its decorations, and the type that some of them give: `*items#sep=,`,
/// `hp:int`, `hp (int)`.
pub fn split_name(cell: &str) -> (&str, &str) {
    let name = cell.trim_start_matches(['*', '[', '!']);
    let name = name
        .find(['#', '&'])
        .filter(|at| *at > 0 && name[*at..].contains('='))
        .map_or(name, |at| &name[..at]);
    let typed = name
        .split_once([':', '(', '|', '<', '@', '\n'])
        .map(|(name, type_)| (name.trim(), type_.trim().trim_end_matches(')')));
    typed
        .filter(|(name, type_)| !name.is_empty() && type_of(type_).is_some())
        .unwrap_or((if name.is_empty() { cell } else { name }, ""))
}
