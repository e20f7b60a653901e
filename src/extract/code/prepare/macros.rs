//! Blanks the macros that stand where C++ expects a keyword or nothing.
//!
//! If they are left in, `class GAME_API AHero` parses as a function, and a few `UPROPERTY` lines
//! make a whole class vanish. The rules name some macros. Others are recognised by their capitals
//! and by what stands around them.

use std::ops::Range;

use super::{Buffers, Prepared, is_word_byte, word};
use crate::extract::code::rules::Prepare;

/// Words that can only begin a declaration, so that no type can stand before them.
const DECLARATION_STARTS: [&[u8]; 27] = [
    b"auto",
    b"bool",
    b"char",
    b"class",
    b"constexpr",
    b"double",
    b"enum",
    b"explicit",
    b"extern",
    b"float",
    b"friend",
    b"inline",
    b"int",
    b"long",
    b"namespace",
    b"private",
    b"protected",
    b"public",
    b"short",
    b"static",
    b"struct",
    b"template",
    b"typedef",
    b"unsigned",
    b"using",
    b"virtual",
    b"void",
];

/// The search for a closing bracket ends after this many bytes. No real macro call is longer.
const MAX_CALL_BYTES: usize = 8192;

/// What to do with a word that may be a macro.
enum Action {
    Keep,
    /// Blank the name, which has no arguments.
    Name,
    /// Blank the arguments, and keep the name.
    Arguments,
    /// Blank the name and the arguments.
    Call,
    /// Blank the call, and keep it as an attribute of the next definition.
    Attribute,
}

/// Blanks the macros, and notes in `prepared` the attributes and names that were in them.
pub fn blank(buffers: &mut Buffers, steps: &Prepare, prepared: &mut Prepared<'_>) {
    // The last word or punctuation mark that was kept.
    let mut previous = 0..0;
    let mut at = 0;
    while let Some(&byte) = buffers.code.get(at) {
        if byte.is_ascii_whitespace() {
            at += 1;
            continue;
        }
        if byte == b'#' {
            at = buffers.line_end(at);
            continue;
        }
        let token = at..at + word(&buffers.code[at..]).len().max(1);
        at = token.end;
        let may_be_export = matches!(&buffers.code[previous.clone()], b"class" | b"struct");
        if !byte.is_ascii_uppercase()
            || !may_be_export && !is_capitals(&buffers.code[token.clone()])
        {
            previous = token;
            continue;
        }
        let call = token.start..call_end(&buffers.code, token.end).unwrap_or(token.end);
        match choose_action(&buffers.code, &buffers.code[previous.clone()], &token, &call, steps) {
            Action::Keep => previous = token,
            Action::Name => {
                prepared.blanked_names.push(token.clone());
                buffers.blank(token);
            }
            Action::Arguments => {
                buffers.blank(token.end..call.end);
                previous = token;
            }
            Action::Call => {
                prepared.blanked_names.extend(names(&buffers.code, call.clone()));
                buffers.blank(call);
            }
            Action::Attribute => {
                prepared.blanked_names.extend(attribute_names(&buffers.text, call.clone(), steps));
                prepared.attributes.push(call.clone());
                buffers.blank(call);
            }
        }
    }
}

fn choose_action(
    code: &[u8],
    previous: &[u8],
    token: &Range<usize>,
    call: &Range<usize>,
    steps: &Prepare,
) -> Action {
    let name = std::str::from_utf8(&code[token.clone()]).unwrap_or_default();
    let has_arguments = call.end > token.end;
    if has_arguments
        && steps.attribute_macros.as_ref().is_some_and(|pattern| pattern.0.is_match(name))
    {
        return Action::Attribute;
    }
    let after = code[call.end..].trim_ascii_start();
    let next = word(after);
    let whole = if has_arguments { Action::Call } else { Action::Name };
    let starts_statement = matches!(previous, b"" | b";" | b"{" | b"}" | b":");
    let is_named = steps.ignored_macros.as_ref().is_some_and(|pattern| pattern.0.is_match(name));
    if is_named
        && (has_arguments || !next.is_empty() || starts_statement && !after.starts_with(b","))
    {
        return whole;
    }
    let stands_before_class_name =
        matches!(previous, b"class" | b"struct") && !next.is_empty() && next != b"final" && {
            let rest = after[next.len()..].trim_ascii_start();
            rest.starts_with(b"{") || rest.starts_with(b":") || rest.starts_with(b"final")
        };
    if stands_before_class_name {
        return whole;
    }
    if !name.contains('_') || matches!(previous, b"class" | b"struct") {
        return Action::Keep;
    }
    // A macro that declares a template parameter parses as one once its arguments are blanked.
    if has_arguments
        && matches!(previous, b"," | b"<")
        && after.starts_with(b">")
        && !after.starts_with(b">=")
    {
        return Action::Arguments;
    }
    let ends_line =
        code[call.end..].iter().take_while(|byte| **byte != b'\n').all(u8::is_ascii_whitespace);
    let next_line_is_new = match after.first() {
        None => true,
        Some(b'}' | b'#') => has_arguments || previous != b"{",
        Some(byte) => is_word_byte(*byte) && has_arguments || *byte == b'~',
    };
    let follows_parameters = matches!(previous, b")" | b"const")
        && !has_arguments
        && matches!(after.first(), Some(b'{'));
    let may_be_specifier =
        starts_statement || previous == b">" || DECLARATION_STARTS.contains(&previous);
    let is_specifier =
        may_be_specifier && (DECLARATION_STARTS.contains(&next) || begins_typed_declaration(after));
    if follows_parameters
        || is_specifier
        || starts_statement
            && (ends_line && next_line_is_new
                || has_arguments && after.starts_with(b"}") && previous == b";")
    {
        return whole;
    }
    Action::Keep
}

/// Whether `code` begins with a type and then a name. A word before them cannot be the type.
fn begins_typed_declaration(code: &[u8]) -> bool {
    let code = code.strip_prefix(b"const ").unwrap_or(code).trim_ascii_start();
    let mut at = 0;
    let mut depth = 0;
    while let Some(&byte) = code.get(at).filter(|_| at < 200) {
        match byte {
            b'<' => depth += 1,
            b'>' if depth > 0 => depth -= 1,
            b';' | b'{' | b'}' => return false,
            _ if depth > 0 || byte == b':' || is_word_byte(byte) => {}
            _ => break,
        }
        at += 1;
    }
    let mut rest = code[at..]
        .iter()
        .skip_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b'*' | b'&'));
    !word(code).is_empty()
        && word(code) != b"operator"
        && rest.next().is_some_and(|byte| is_word_byte(*byte))
}

fn is_capitals(name: &[u8]) -> bool {
    // Some macros' names go on in mixed case, as `DECLARE_DELEGATE_OneParam` does.
    let head = name.split(|byte| *byte == b'_').next().unwrap_or(name);
    let is_upper = |part: &[u8]| !part.iter().any(u8::is_ascii_lowercase);
    name.len() >= 3 && (is_upper(name) || head.len() >= 4 && is_upper(head))
}

/// The end of the bracketed arguments that follow `from`, if any do.
fn call_end(code: &[u8], from: usize) -> Option<usize> {
    let open = from
        + code[from..]
            .iter()
            .position(|byte| !matches!(byte, b' ' | b'\t'))
            .filter(|at| code[from + at] == b'(')?;
    let mut depth = 0;
    let length = code[open..].iter().take(MAX_CALL_BYTES).position(|byte| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0
    })?;
    Some(open + length + 1)
}

/// The names that an attribute uses, such as the function in `ReplicatedUsing = OnRep_Health`.
fn attribute_names(text: &[u8], call: Range<usize>, steps: &Prepare) -> Vec<Range<usize>> {
    let written = std::str::from_utf8(&text[call.clone()]).unwrap_or_default();
    let matches = steps.attribute_names.iter().flat_map(|pattern| pattern.0.captures_iter(written));
    matches
        .filter_map(|groups| groups.get(1))
        .map(|name| call.start + name.start()..call.start + name.end())
        .collect()
}

/// The words in `span` that are not members of something else.
fn names(code: &[u8], span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let starts_name = |at: &usize| {
        let before = at.checked_sub(1).map_or(b' ', |before| code[before]);
        (code[*at].is_ascii_alphabetic() || code[*at] == b'_')
            && !is_word_byte(before)
            && !b".>:".contains(&before)
    };
    span.filter(starts_name).map(|at| at..at + word(&code[at..]).len())
}
