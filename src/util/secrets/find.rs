//! Finds the places of the secrets in a text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::judge::{self, KEYWORD, Role};
use super::{Context, compile};

/// Minified files have very long lines, and nothing further away belongs to a setting.
const REACH_BYTES: usize = 400;
const MAX_VALUE_BYTES: usize = 4096;
const MAX_PRIVATE_KEY_BYTES: usize = 16_384;

/// Keys whose own form tells who issued them. Where there is a group, it is the secret part.
static ISSUED: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x-u) hooks\.slack\.com/services/T\w+/([\w/]+) | discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})
          | \b(?: Bearer\x20([\w.~+/-]{19,}\w=*) | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35,} | gh[pousr]_[A-Za-z0-9]{30,}
              | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{10,} | [sr]k_live_\w{16,}
              | sk-(?:ant|proj|or)-[\w-]{16,} | sk-[A-Za-z0-9]{20,} | (?:hf|npm)_[A-Za-z0-9]{34,}
              | eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,} )
          | ://[\w.%+-]*:([!-~--[/@"']]{3,})@[A-Za-z0-9]"#,
    )
});

static PRIVATE_KEY: LazyLock<Regex> =
    LazyLock::new(|| compile(r"BEGIN[A-Z0-9 ]* PRIVATE KEY( BLOCK)?-----|Private-Lines:"));
/// A run of base64, or an escaped line break, whose letter is no part of one.
static BASE64: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\\[nr]|[A-Za-z0-9][A-Za-z0-9+/=]*|[+/][A-Za-z0-9+/=]{3,}"));
static WORD: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)[\w+/!@#$%^&*-]{8,}"));

/// What stands between a name and its value. After the group, only a quoted value counts.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x) ^(?: \\?["'`]? [\]*]* (?: \x20*:?\x20*&?[Ss]tr(?:ing)? | \[\] | [\t\x20]*\{\x20*get;[^}\n]*\} )?
                [\t\x20]* (?: := | => | ={1,3} | [:：|] ) (?:\*\*)? [\t\x20]*
            | ["']\x20+value= | </key>[\t\r\n\x20]*<string> | >
            | ( ["'],[\t\x20]* | [\t\x20]+ ) )"#,
    )
});
static OPENING_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"^[\t\r\n\x20]*(?:TEXT\(|u8|[L@brf&])?(\\"|["'`])"#));

pub struct Found {
    pub span: Range<usize>,
    /// The mask needs quotes here, or the file would no longer parse.
    pub is_bare_number: bool,
}

/// In order, and with no overlap.
pub fn secrets(text: &str, context: Context) -> Vec<Found> {
    let random = context.is_key_store.then(|| WORD.find_iter(text)).into_iter().flatten();
    let random = random.filter(|word| judge::looks_random(word.as_str())).map(|word| word.range());
    let spans = issued(text).chain(private_keys(text)).chain(random);
    let mut found: Vec<Found> = spans.map(|span| Found { span, is_bare_number: false }).collect();
    let mut name_end = 0;
    for keyword in KEYWORD.find_iter(text) {
        if keyword.start() < name_end {
            continue;
        }
        let name = whole_name(text, keyword.range());
        name_end = name.end;
        if let Some(role) = judge::role(&text[name.clone()], context) {
            found.extend(column_below(text, name.start, role, context));
            found.extend(given_value(text, name, role, context));
        }
    }
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|later, first| {
        let overlaps = later.span.start < first.span.end;
        first.span.end = if overlaps { first.span.end.max(later.span.end) } else { first.span.end };
        overlaps
    });
    found
}

fn issued(text: &str) -> impl Iterator<Item = Range<usize>> {
    let secret = |groups: regex::Captures<'_>| {
        let secret = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match());
        let is_prose = groups[0].starts_with("Bearer") && !judge::looks_made_up(secret.as_str());
        (!is_prose && !judge::is_placeholder(secret.as_str())).then(|| secret.range())
    };
    // Most texts have none, and looking for groups costs more than looking for a match.
    ISSUED
        .is_match(text)
        .then(|| ISSUED.captures_iter(text))
        .into_iter()
        .flatten()
        .filter_map(secret)
}

/// The lines of each private key, whether they stand in a file of their own or in strings.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    PRIVATE_KEY.find_iter(text).flat_map(|header| {
        let rest = head(&text[header.end()..], MAX_PRIVATE_KEY_BYTES);
        let end = rest.find("-----END");
        let body = &rest[..end.unwrap_or(rest.len())];
        // Code that only parses keys names both markers, with statements between them.
        let is_key_alone = end.is_some() && !body.contains(['(', ')', ';', '{']);
        let lines = BASE64.find_iter(body).filter(move |line| {
            !line.as_str().starts_with('\\')
                && (is_key_alone || line.len() >= 32 && judge::looks_random(line.as_str()))
        });
        lines.map(move |line| header.end() + line.start()..header.end() + line.end())
    })
}

/// The identifier around a keyword, with the word before it, as in `API key`.
fn whole_name(text: &str, keyword: Range<usize>) -> Range<usize> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let after = head(&text[keyword.end..], 24);
    let before = tail(&text[..keyword.start], 40);
    let own = before.trim_end_matches(|c: char| is_part(c) || c.is_alphabetic());
    let wider =
        own.strip_suffix([' ', '.', '/']).map_or(own, |rest| rest.trim_end_matches(is_part));
    keyword.start - (before.len() - wider.len())
        ..keyword.end + after.len() - after.trim_start_matches(is_part).len()
}

fn given_value(text: &str, name: Range<usize>, role: Role, context: Context) -> Option<Found> {
    let separator = SEPARATOR.captures(head(&text[name.end..], REACH_BYTES))?;
    let start = name.end + separator.get_match().end();
    let rest = head(&text[start..], MAX_VALUE_BYTES);
    let before = tail(&text[..name.start], REACH_BYTES).rsplit('\n').next().unwrap_or_default();
    let (inside, is_bare_number) = match quoted(rest) {
        Some(inside) => (inside, false),
        None if separator.get(1).is_some() => return None,
        None => {
            let lead = &text[name.start - before.len()..start];
            let is_in_string =
                ['"', '\'', '`'].iter().any(|quote| lead.matches(*quote).count() % 2 == 1);
            let is_in_comment = ["//", "/*", "#", "--"].iter().any(|mark| lead.contains(mark));
            if context.is_code && !is_in_string && !is_in_comment {
                return None;
            }
            let value =
                bare(rest, !context.is_code && before.trim_matches([' ', '\t', '-']).is_empty())?;
            (0..value.len(), !is_in_string && value.bytes().all(|byte| byte.is_ascii_digit()))
        }
    };
    let span = start + inside.start..start + inside.end;
    let nearby = || {
        [tail(&text[..name.start], REACH_BYTES / 2), "\n", head(&text[span.end..], REACH_BYTES / 2)]
            .concat()
    };
    judge::fits(role, &text[span.clone()], context, &nearby)
        .then_some(Found { span, is_bare_number })
}

/// The inside of the string that a text begins with.
fn quoted(text: &str) -> Option<Range<usize>> {
    let quote = OPENING_QUOTE.captures(text)?.get(1)?;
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

/// The unquoted value that a text begins with. That of a setting on its own line may hold any sign.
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

/// The cells under a name in the header of a Markdown table. Word's tables are written so too.
fn column_below(text: &str, name_start: usize, role: Role, context: Context) -> Vec<Found> {
    let mut earlier = tail(&text[..name_start], 4 * REACH_BYTES).rsplit('\n');
    let lead = earlier.next().unwrap_or_default();
    if !lead.starts_with('|') || earlier.next().is_some_and(|above| above.starts_with('|')) {
        return Vec::new();
    }
    let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let rows = text[name_start..].lines().skip(1).take_while(|row| row.starts_with('|'));
    let cell = |row: &str| {
        let value = row.split('|').nth(lead.matches('|').count())?.trim().trim_matches('`');
        let is_secret = value.contains(char::is_alphanumeric)
            && judge::fits(role, value, context, &|| row.to_owned());
        is_secret.then(|| Found {
            span: offset(value)..offset(value) + value.len(),
            is_bare_number: false,
        })
    };
    rows.filter_map(cell).collect()
}

fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}
