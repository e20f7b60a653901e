//! Judges one value by its form, its name and the settings around it.

use std::sync::LazyLock;

use regex::Regex;

use super::names::{Role, SERVER, may_name_secret, role};
use super::{Context, MASK, compile};
use crate::util::words;

const ID_SEPARATORS: [char; 4] = ['_', '-', '.', '/'];
/// The longest number in an id, and the longest code, such as `e1m1`, among its words.
const MAX_CODE_BYTES: usize = 4;

/// Settings that lead to a real server: a port, an address, a host name or a server's section.
static CONNECTION: LazyLock<Regex> = LazyLock::new(|| {
    let section = format!(r"(?i-u:\[(?:{SERVER})d?\][a-z0-9\s_=.:/@'-]*pass)");
    let setting = r#"(?ix-u)
          (?: (?:\b|_|db|server) port | (?-i:[a-z]Port) ) ["']? \s* [:=] \s* ["']? \d{2,5} \b
        | (?:host(?:name)?|server) ["']? \s* [:=] \s* ["']?
          [\w.-]+ \. (?:com|net|org|io|cn|jp|kr|de|uk|dev|cloud|local|internal|lan) \b
        | localhost | jdbc: | database= | key_?alias | \b\d{1,3}(\.\d{1,3}){3}\b"#;
    compile(&format!("{section}|{setting}"))
});
/// The name of a setting or column that holds a user's name, or a name such as `admin_password`.
static ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x) (?i-u: (?:\b|_) (?:user(?:[_\x20]?name)?|login|account|e?mail|admin)
                       (?: ["'*]* \s* (?: [=|] | :[\s"'\w] ) | [_\x20]?pass ) ) | 账号 | 用户"#,
    )
});
/// A word in lower case that can be spoken, unlike most runs of random letters.
static SPEAKABLE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?x) ^ (?: [a-z]? | s?[bcfgkpt][lr] | [cgpstwz]hr? | s[cklmnpqtw] | [dw]r | kn | [dt]w )
               (?: [aeiouy]{1,3} [a-z--aeiouy]{0,4} )+ $",
    )
});

/// Whether `value`, given under `name`, is a secret. `nearby` gives the settings around the value.
pub fn is_secret(name: &str, value: &str, context: Context, nearby: &dyn Fn() -> String) -> bool {
    may_name_secret(name)
        && role(name, context).is_some_and(|role| fits(role, value, context, nearby))
}

/// Whether `value` is a secret under a name that has this role.
pub(super) fn fits(role: Role, value: &str, context: Context, nearby: &dyn Fn() -> String) -> bool {
    if is_placeholder(value) || is_reference(value) {
        return false;
    }
    // A constant may hold the name of the setting, and a translation its label.
    let is_word =
        || value.len() >= 4 && value.is_ascii() && !value.to_lowercase().contains("password");
    match role {
        Role::ServicePassword => looks_made_up(value) || is_word(),
        Role::Password => {
            let is_real =
                || context.is_key_store || !value.contains(' ') && CONNECTION.is_match(&nearby());
            if !looks_made_up(value) {
                return is_word() && is_real();
            }
            // People often make a password of a word and a year, as in `Summer2024`.
            let ends_in_year = !value.contains(ID_SEPARATORS)
                && value.bytes().rev().take(4).all(|byte| byte.is_ascii_digit());
            ends_in_year || !splits_into_words(value) || is_real() || ACCOUNT.is_match(&nearby())
        }
        Role::Credential => looks_made_up(value) || context.is_key_store && is_word(),
        Role::Key | Role::Secret => looks_random(value),
        Role::Token => value.len() >= 16 && looks_random(value),
    }
}

/// Whether a value stands in for the real one, which is filled in elsewhere.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.starts_with(['{', '(']) || name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
    };
    let is_enclosed = [('%', '%'), ('<', '>'), ('{', '}'), ('[', ']'), ('*', '*')]
        .iter()
        .any(|(open, close)| value.starts_with(*open) && value.ends_with(*close));
    let lower = value.to_lowercase();
    let mut words = lower.split(['_', '-', ' ']);
    is_enclosed
        || value.contains(MASK)
        || value.strip_prefix('$').is_some_and(is_variable)
        || ["pass", "password", "pwd", "secret", "true", "false", "null", "none", "string"]
            .contains(&lower.as_str())
        || lower.contains("xxxx")
        || words.any(|word| ["your", "example", "changeme", "placeholder"].contains(&word))
}

/// Whether a value leads to a file or an object, as that of a field called `secret` often does.
fn is_reference(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(_, ending)| {
        (2..=6).contains(&ending.len()) && ending.bytes().all(|b| b.is_ascii_lowercase())
    });
    value.contains("://")
        || ["guid:", "iid:", "/Game/"].iter().any(|start| value.starts_with(start))
        || value.contains('/') && (has_extension || reads_like_id(value))
}

/// Whether a value has both letters and digits, or is very long, unlike a word or a label's key.
pub fn looks_made_up(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let shortest = if value.contains(['_', '-', '.']) { 8 } else { 6 };
    let is_long_run = value.len() >= 32 && !value.contains(['_', '.']);
    value.len() >= shortest
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && has(u8::is_ascii_alphabetic)
        && (has(u8::is_ascii_digit) || is_long_run)
}

/// Whether a value is neither a word nor an id that somebody chose for a thing in a game.
pub fn looks_random(value: &str) -> bool {
    value.len() >= 8 && looks_made_up(value) && !reads_like_id(value)
}

/// Whether a value reads like an id that a person chose, such as `SecretRoom2B` or `lvl_01_hp`.
pub(super) fn reads_like_id(value: &str) -> bool {
    let is_mixed = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase();
    has_id_form(value) && numbers(value).count() <= 2 && !value.as_bytes().windows(2).any(is_mixed)
        || splits_into_words(value)
}

/// Whether a value is ordinary words with small numbers, such as `level2boss` or `e1m1_room2`.
pub(super) fn splits_into_words(value: &str) -> bool {
    let mut spoken_bytes = 0;
    let is_plain = |piece: &str| {
        let mut parts = words::parts(piece);
        parts.retain(|part| part.len() >= 3 && !part.starts_with(char::is_numeric));
        let (spoken, other): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| SPEAKABLE.is_match(part));
        spoken_bytes += spoken.concat().len();
        piece.len() <= MAX_CODE_BYTES || other.is_empty() && numbers(piece).count() <= 1
    };
    has_id_form(value)
        && value.split(ID_SEPARATORS).all(is_plain)
        && spoken_bytes * 3 >= value.len()
}

/// Whether a value has only the signs of an id, short numbers and few changes of case.
fn has_id_form(value: &str) -> bool {
    let is_hump = |pair: &&[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    value.chars().all(|c| c.is_ascii_alphanumeric() || ID_SEPARATORS.contains(&c))
        && numbers(value).all(|number| number.len() <= MAX_CODE_BYTES)
        && value.as_bytes().windows(2).filter(is_hump).count() * 5 <= value.len()
}

fn numbers(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}
