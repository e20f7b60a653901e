//! Finds the value that a statement, a setting or a command gives to a name.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::Role;
use super::{Context, Found, REACH_BYTES, compile, head, judge, tail};

const MAX_VALUE_BYTES: usize = 4096;
/// The most code that may stand between a name, or a key in a list, and the next key.
const MAX_GAP_BYTES: usize = 160;
/// How deep in brackets a value may be. This also limits how many names search the same text.
const MAX_DEPTH: usize = 4;

/// What stands between a name and its value. After the group, an unquoted value counts only in a
/// command.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x) ^(?: \\?["'`]? [\]*]*
                (?: \x20*:?\x20*&?[Ss]tr(?:ing)? | \[\] | [\t\x20]*\{\x20*get;[^}\n]*\} )?
                [\t\x20]* (?: := | => | ={1,3} | [:：|] ) (?:\*\*)? [\t\x20]*
            | ["']\x20+value= | </key>[\t\r\n\x20]*<string> | >
            | ( ["'],[\t\x20]* | [\t\x20]+ ) )"#,
    )
});
static OPENING_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"^(?:[\t\r\n\x20]*(?:TEXT\(|u8|[L@brf&])?(\\"|["'`])|(\*\*))"#));

/// The start of an expression after a name. The group is the end of a lookup such as `env["KEY"]`.
static EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"(?-u)^(["'][)\]]?|)\s*(?:[=:(\[{|?]|or\b)"#));
/// The parts of an expression that open a string, nest or end a statement. The group is the inside
/// of a long string in Lua.
static PUNCTUATION: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"(?-u)\[\[([\w+/=!@#$.-]+)\]\]|["'`()\[\]{};,\n]|&&|//| #"#));
/// The signs of a key. A format string or a regular expression has others too.
static KEY_SIGNS: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)^[\w+/=!@#$.-]+$"));

/// The secrets that are given to the name at `name`.
pub(super) fn values(text: &str, name: Range<usize>, role: Role, context: Context) -> Vec<Found> {
    let (before, after) = (tail(&text[..name.start], REACH_BYTES), &text[name.end..]);
    let after = head(after, MAX_VALUE_BYTES);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let found = |role: Role, span: Range<usize>, is_bare_number: bool| {
        let span = name.end + span.start..name.end + span.end;
        let nearby = || {
            let (earlier, later) = (&text[..name.start], &text[span.end..]);
            let reach = REACH_BYTES / 2;
            [tail(earlier, reach), &text[name.clone()], "\n", head(later, reach)].concat()
        };
        judge::fits(role, &text[span.clone()], context, &nearby)
            .then_some(Found { span, is_bare_number })
    };
    let direct = SEPARATOR.captures(head(after, REACH_BYTES)).and_then(|separator| {
        let start = separator.get_match().end();
        let rest = &after[start..];
        let own_name = text[name.clone()].rsplit(' ').next().unwrap_or_default();
        let lead = &text[name.start - before.len()..name.end + start];
        let is_variable = lead.trim_start().starts_with("ENV ");
        let is_command = own_name.starts_with('-') || is_variable;
        // What a command is given is not the password of a door.
        let role = if is_command && role == Role::Password { Role::Credential } else { role };
        if let Some(inside) = quoted(rest) {
            return Some(found(role, start + inside.start..start + inside.end, false));
        }
        let is_in_string = ['"', '\'', '`'].iter().any(|c| lead.matches(*c).count() % 2 == 1);
        let is_in_comment = ["//", "/*", "#", "--"].iter().any(|mark| lead.contains(mark));
        let value = match separator.get(1) {
            _ if context.is_code && !is_in_string && !is_in_comment => None,
            Some(_) if is_command => argument(rest, is_variable || lead.matches(" -").count() > 1),
            Some(_) => None,
            None => {
                bare(rest, !context.is_code && before.trim_matches([' ', '\t', '-']).is_empty())
            }
        }?;
        let is_number = !is_in_string && value.bytes().all(|byte| byte.is_ascii_digit());
        found(role, start..start + value.len(), is_number).map(Some)
    });
    match direct {
        Some(secret) => Vec::from_iter(secret),
        None => {
            let literals = literals(after, role, context).into_iter();
            literals.filter_map(|span| found(role, span, false)).collect()
        }
    }
}

/// The strings that may be a name's value in the rest of its statement, which `text` begins with.
fn literals(text: &str, role: Role, context: Context) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let Some(start) = EXPRESSION.captures(head(text, MAX_GAP_BYTES)) else { return spans };
    let (mut at, mut depth, mut gap_start) = (start[1].len(), 0, 0);
    while let Some(groups) = PUNCTUATION.captures_at(head(text, gap_start + 2 * MAX_GAP_BYTES), at)
        && let sign = groups.get_match()
        && sign.start() - gap_start <= MAX_GAP_BYTES
    {
        let (gap, rest) = (text[..sign.start()].trim_end(), &text[sign.start()..]);
        let continues = || {
            gap.ends_with(['=', '|', '?']) || rest.trim_start().starts_with(['{', '|', '?', ':'])
        };
        at = sign.end();
        match sign.as_str() {
            // In a data file, the records tell better what an object holds.
            "{" if !context.is_code => break,
            "(" | "[" | "{" if depth < MAX_DEPTH => depth += 1,
            ")" | "]" | "}" if depth > 0 => depth -= 1,
            "," | "\n" if depth > 0 => {}
            "\n" if context.is_code && continues() => {}
            _ => {
                let in_quotes = || {
                    let inside = quoted(rest).filter(|inside| inside.start == 1)?;
                    Some(sign.start() + 1..sign.start() + inside.end)
                };
                let Some(span) = groups.get(1).map(|long| long.range()).or_else(in_quotes) else {
                    break;
                };
                at = at.max(span.end + 1);
                if may_be_value(&text[span.clone()], gap, depth, role) {
                    gap_start = at;
                    spans.push(span);
                } else if at - gap_start > MAX_GAP_BYTES {
                    break;
                }
            }
        }
    }
    spans
}

/// Whether a string that follows the code `gap`, inside `depth` brackets, may be the name's value.
fn may_be_value(literal: &str, gap: &str, depth: usize, role: Role) -> bool {
    let follows = |endings: &[&str]| endings.iter().any(|ending| gap.ends_with(ending));
    let is_assigned = depth == 0 && follows(&[" =", "||", "??", " or"]);
    // The other strings may be the names of things to look up, so they must look like keys.
    let is_related = match role {
        Role::Secret | Role::Token => follows(&["String(", "Bytes(", "TEXT(", "return"]),
        // Godot refers to a resource by a random id, and `id="…"` is the next attribute of a tag.
        _ => !follows(&["Resource("]) && (depth > 0 || !follows(&["="])),
    };
    KEY_SIGNS.is_match(literal) && (is_assigned || is_related && judge::looks_random(literal))
}

/// The argument of a command that a text begins with. Prose names options too, so an ordinary word
/// counts only where the line `is_surely_command`.
fn argument(text: &str, is_surely_command: bool) -> Option<&str> {
    let value = text.split(|c: char| !c.is_ascii_graphic() || "\"'`\\".contains(c)).next()?;
    (!value.starts_with('-') && (is_surely_command || judge::looks_made_up(value))).then_some(value)
}

/// The inside of the string that a text begins with.
fn quoted(text: &str) -> Option<Range<usize>> {
    let quote = OPENING_QUOTE.captures(text)?.iter().skip(1).flatten().next()?;
    let line = text[quote.end()..].lines().next()?;
    let mut ends = line.match_indices(quote.as_str()).map(|(at, _)| at);
    let value = &line[..ends.find(|at| !line[..*at].ends_with('\\'))?];
    // In `"password=" + typed + "&"` the quote closes a string, and code follows it.
    let is_code = value.starts_with([' ', ',', ')', ';'])
        || ['+', '.']
            .iter()
            .any(|operator| value.starts_with(*operator) && value.ends_with(*operator));
    (!is_code).then(|| quote.end()..quote.end() + value.len())
}

/// The unquoted value that a text begins with. A setting on its own line may hold any sign.
fn bare(text: &str, has_own_line: bool) -> Option<&str> {
    let line = text.lines().next()?.trim_end().trim_end_matches(',');
    if has_own_line && line.is_ascii() && !line.contains([' ', '\t', '"', '\'', '(', '{', '[', '<'])
    {
        return Some(line);
    }
    let (value, rest) = line.split_at(
        line.find(|c: char| !c.is_ascii_graphic() || ",;&()[]{}<\"'`|\\".contains(c))
            .unwrap_or(line.len()),
    );
    let value = value.trim_end_matches('.');
    let is_expression =
        rest.starts_with(['(', '[']) || value.contains('.') && judge::reads_like_id(value);
    let is_sentence =
        rest.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_alphabetic));
    (!is_expression && (!is_sentence || judge::looks_made_up(value))).then_some(value)
}
