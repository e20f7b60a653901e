//! Finds the places of the secrets in a text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::{self, KEYWORD};
use super::{Context, Found, REACH_BYTES, compile, head, judge, statement, table, tail};

const MAX_PRIVATE_KEY_BYTES: usize = 16_384;

/// Secrets that are told by their own form, or by their place in a URL, a header or a command.
/// Where there is a group, it is the secret part.
static ISSUED: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x-u) hooks\.slack\.com/services/T\w+/([\w/]+)
          | discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})
          | \b(?: Bearer\x20([\w.~+/-]{19,}\w=*) | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35,}
              | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}
              | xox[abprs]-[\w-]{10,} | [sr]k_live_\w{16,} | sk-(?:ant|proj|or)-[\w-]{16,}
              | sk-[A-Za-z0-9]{20,} | (?:hf|npm)_[A-Za-z0-9]{34,}
              | eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,} )
          | [Aa]uthorization ["'`\]:=,(\x20]+ (?:Basic|Token|Bot) \x20 ([\w.+/-]{8,}=*)
          | \x20(?:-u\x20?|--user[=\x20]) ["']? [\w.@$-]+ : ([!-~--["'`]]{3,})
          | ://[\w.%+-]*: ( [!-~--[/@"']]+ (?: @[!-~--[/@"',;?|<>]]* )* ) @[A-Za-z0-9]"#,
    )
});

static PRIVATE_KEY: LazyLock<Regex> =
    LazyLock::new(|| compile(r"BEGIN[A-Z0-9 ]* PRIVATE KEY( BLOCK)?-----|Private-Lines:"));
/// A run of base64. An escaped line break matches too, so that its letter does not start a run.
static BASE64: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\\[nr]|[A-Za-z0-9][A-Za-z0-9+/=]*|[+/][A-Za-z0-9+/=]{3,}"));
static WORD: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)[\w+/!@#$%^&*-]{8,}"));

/// The secrets in a text, in order and with no overlap.
pub(super) fn secrets(text: &str, context: Context) -> Vec<Found> {
    let random = context.is_key_store.then(|| WORD.find_iter(text)).into_iter().flatten();
    let random = random.filter(|word| judge::looks_random(word.as_str())).map(|word| word.range());
    let spans = issued(text).chain(private_keys(text)).chain(random);
    let has_table = text.contains('|') && KEYWORD.is_match(text);
    let spans =
        spans.chain(has_table.then(|| table::secret_cells(text, context)).into_iter().flatten());
    let mut found: Vec<Found> = spans.map(|span| Found { span, is_bare_number: false }).collect();
    let mut name_end = 0;
    for keyword in KEYWORD.find_iter(text) {
        if keyword.start() < name_end {
            continue;
        }
        let name = whole_name(text, keyword.range());
        name_end = name.end;
        if let Some(role) = names::role(&text[name.clone()], context) {
            found.extend(statement::values(text, name, role, context));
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

/// The places of the secrets that [`ISSUED`] matches, without prose and placeholders.
fn issued(text: &str) -> impl Iterator<Item = Range<usize>> {
    let secret = move |groups: regex::Captures<'_>| {
        let secret = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match());
        let (start, value) = (groups.get_match().start(), secret.as_str());
        let is_secret = match groups[0].to_ascii_lowercase() {
            whole if whole.starts_with("bearer") => judge::looks_made_up(value),
            whole if whole.starts_with("authorization") => {
                judge::looks_made_up(value) || !judge::splits_into_words(value)
            }
            // Other programs take a user and a group in this form.
            whole if whole.starts_with(" -") => tail(&text[..start], REACH_BYTES).contains("curl"),
            _ => value.len() >= 3,
        };
        (is_secret && !judge::is_placeholder(value)).then(|| secret.range())
    };
    // Most texts have no such secret, and looking for groups costs more than looking for a match.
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
