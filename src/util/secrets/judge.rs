//! Judges one value by its form and by the name that it is given under.

use std::sync::LazyLock;

use regex::Regex;

use super::{Context, MASK, compile};

/// Every name that [`role`] knows has one of these in it.
pub(super) static KEYWORD: LazyLock<Regex> =
    LazyLock::new(|| compile("(?i-u:pass|pwd|secret|key|token)|密码|密碼|密钥|口令|パスワード"));

/// Settings that lead to a real server.
static CONNECTION: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?ix-u) port ["']? \s* [:=] \s* ["']? \d{2,5} \b | localhost | jdbc: | database= | \b\d{1,3}(\.\d{1,3}){3}\b"#,
    )
});

const PASSWORDS: [&str; 9] =
    ["password", "passwd", "passphrase", "passcode", "pwd", "密码", "密碼", "口令", "パスワード"];
/// A password of one of these is never part of a game.
const SERVICES: [&str; 15] = [
    "db",
    "database",
    "sql",
    "mysql",
    "postgres",
    "redis",
    "mongo",
    "mongodb",
    "smtp",
    "ftp",
    "ssh",
    "proxy",
    "keystore",
    "keyalias",
    "数据库",
];
const CREDENTIALS: [&str; 24] = [
    "apikey",
    "appkey",
    "licensekey",
    "licencekey",
    "encryptionkey",
    "signingkey",
    "authkey",
    "clientkey",
    "sdkkey",
    "aeskey",
    "accountkey",
    "secretaccesskey",
    "appsecret",
    "clientsecret",
    "apisecret",
    "jwtsecret",
    "keysecret",
    "apitoken",
    "authtoken",
    "accesstoken",
    "bottoken",
    "refreshtoken",
    "securitytoken",
    "密钥",
];
/// These are credentials in one project, and things in the game in another.
const AMBIGUOUS: [&str; 5] = ["secret", "secretkey", "privatekey", "accesskey", "masterkey"];
/// Words that may follow the telling part of a name, as in `API_KEY_PROD`.
const QUALIFIERS: [&str; 11] = [
    "production",
    "prod",
    "dev",
    "test",
    "staging",
    "live",
    "release",
    "debug",
    "ios",
    "android",
    "value",
];

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The password of a database or another service. Any value is a secret.
    ServicePassword,
    Password,
    Credential,
    /// A value that reads like an id of the game's is no secret.
    Ambiguous,
    /// Only a long random value is a secret.
    Token,
}

/// Whether a value under this name can be a secret at all. It is quicker than [`is_secret`].
pub fn may_name_secret(name: &str) -> bool {
    name.len() <= 80 && KEYWORD.is_match(name)
}

/// Whether `value`, given under `name`, is a secret. `nearby` gives the settings around it.
pub fn is_secret(name: &str, value: &str, context: Context, nearby: &dyn Fn() -> String) -> bool {
    role(name, context).is_some_and(|role| fits(role, value, context, nearby))
}

pub(super) fn role(name: &str, context: Context) -> Option<Role> {
    let letters: String =
        name.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let name = QUALIFIERS.iter().find_map(|word| letters.strip_suffix(word)).unwrap_or(&letters);
    let ends_in = |text: &str, words: &[&str]| words.iter().any(|word| text.ends_with(word));
    let is_of_service =
        |owner: &str| ends_in(owner, &SERVICES) || ["store", "key"].contains(&owner);
    match PASSWORDS.iter().find_map(|word| name.strip_suffix(word)) {
        Some(owner) if is_of_service(owner) => Some(Role::ServicePassword),
        Some(_) => Some(Role::Password),
        None if name.strip_suffix("pass").is_some_and(|owner| ends_in(owner, &SERVICES)) => {
            Some(Role::ServicePassword)
        }
        None if ends_in(name, &CREDENTIALS) => Some(Role::Credential),
        None if ends_in(name, &AMBIGUOUS)
            || context.is_key_store && ends_in(name, &["key", "pass", "token"]) =>
        {
            Some(Role::Ambiguous)
        }
        // .NET writes a `PublicKeyToken` into the name of every type that it saves.
        None if name.ends_with("token") && !name.ends_with("publickeytoken") => Some(Role::Token),
        None => None,
    }
}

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
            looks_made_up(value) || is_word() && is_real()
        }
        Role::Credential => looks_made_up(value) || context.is_key_store && is_word(),
        Role::Ambiguous => looks_random(value),
        Role::Token => value.len() >= 16 && looks_random(value),
    }
}

/// Whether it stands for a value that is filled in elsewhere.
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

/// Whether it leads to a file or an object, as the value of a field called `secret` often does.
fn is_reference(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(_, ending)| {
        (2..=6).contains(&ending.len()) && ending.bytes().all(|b| b.is_ascii_lowercase())
    });
    value.contains("://")
        || ["guid:", "iid:", "/Game/"].iter().any(|start| value.starts_with(start))
        || value.contains('/') && (has_extension || reads_like_id(value))
}

/// Unlike a word or the key of a translation, it has both letters and digits, or is very long.
pub(super) fn looks_made_up(value: &str) -> bool {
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

/// Words with a short number or two, such as `gold_token_01` and `SecretRoom2B`.
pub(super) fn reads_like_id(value: &str) -> bool {
    let runs: Vec<&[u8]> =
        value.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let is_number = |run: &[u8]| run[0].is_ascii_digit();
    let capitals = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte))
        && runs.iter().filter(|run| is_number(run)).count() <= 2
        && runs.iter().all(|run| !is_number(run) || run.len() <= 4)
        && !runs.windows(2).any(|pair| is_number(pair[0]) && pair[1][0].is_ascii_lowercase())
        && capitals.count() * 5 <= value.len()
}
