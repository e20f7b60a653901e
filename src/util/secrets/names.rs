//! Tells what the name of a variable, setting or column says about its value.

use std::sync::LazyLock;

use regex::Regex;

use super::{Context, compile};
use crate::util::words;

const MAX_NAME_BYTES: usize = 80;

/// Every name that has a [`Role`] contains one of these words.
pub(super) static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    compile("(?i-u:pass|pwd|secret|key|token|exponent)|密码|密碼|密钥|口令|パスワード")
});

/// Kinds of server. The password of a server is never part of a game.
pub(super) const SERVER: &str =
    "[a-z]*(?:db|sql)|data ?base|postgres|redis|mongo|smtp|s?ftp|ssh|ldap|proxy";
/// Companies and tools with which a studio has an account.
const VENDOR: &str = "steam|unity|play ?fab|aws|azure|firebase|google|facebook|open ?ai|stripe\
    |jenkins|perforce|svn|git ?(?:hub|lab)";
const ACCOUNT: &str = "root|admin|user|login|account|master|build";
/// Words that tell the values of one setting apart, as in `API_KEY_PROD`.
const VARIANT: &str = "prod(?:uction)?|dev|test|qa|staging|live|release|debug|ios|android";
const PASSWORD: &str = "pass ?(?:word|wd|phrase|code)|pwd|密码|密碼|口令|パスワード";
const CREDENTIAL: &str = "\
    (?:api|app|licen[sc]e|encryption|signing|auth|client|sdk|aes|account|secret ?access) ?key\
    |(?:app|client|api|jwt|key) ?secret|(?:api|auth|access|bot|client|refresh|security) ?token\
    |private ?exponent|密钥";

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The password of a database or another service. Any value is a secret.
    ServicePassword,
    /// The password of an account, or that of a door in the game.
    Password,
    /// A name such as `api_key`. Any value with letters and digits is a secret.
    Credential,
    /// A name such as `master_key`. Only a random value is a secret.
    Key,
    /// Like `Key`, but the name often stands for an object in the game.
    Secret,
    /// Like `Secret`, but the value must be long too.
    Token,
}

/// How the names of each role end, as words in lower case. The first pattern that matches counts.
static ROLES: LazyLock<[(Regex, Option<Role>); 7]> = LazyLock::new(|| {
    let service = format!(
        "(?:(?:^| )(?:{SERVER}|{VENDOR})|key ?(?:store|alias)|数据库)(?: ?(?:{ACCOUNT}|{VARIANT}))*"
    );
    // Android's build tools sign with a `storePassword` and a `keyPassword`.
    let signing = format!("(?:^|(?:upload|signing|{VARIANT}) )(?:store|key) ?password");
    [
        // .NET writes a `PublicKeyToken` into the name of every type that it saves.
        ("public ?key ?token| (?:[gu]u)?id".into(), None),
        (
            format!("{service} ?(?:{PASSWORD}|pass)|{signing}|(?:store|key)pass"),
            Some(Role::ServicePassword),
        ),
        (PASSWORD.into(), Some(Role::Password)),
        (CREDENTIAL.into(), Some(Role::Credential)),
        (
            format!(
                "(?:secret|private|access|master|server|xxtea|hmac|(?:^| )(?:{VENDOR})) ?key\
                 |(?:{CREDENTIAL})(?:s|s? [a-z]+)|(?:^|(?:{ACCOUNT}) )pass"
            ),
            Some(Role::Key),
        ),
        ("secret".into(), Some(Role::Secret)),
        ("token".into(), Some(Role::Token)),
    ]
    .map(|(ending, role)| (compile(&format!("(?:{ending})(?: ?(?:{VARIANT}|value))*$")), role))
});

static VALUE_FIELD: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!("(?i-u:val(?:ue)?|^(?:{VARIANT}))$|值$")));

/// Whether a value under this name can be a secret at all. This is a quick first test.
pub fn may_name_secret(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && KEYWORD.is_match(name)
}

/// Whether a field such as `value` or `prod` holds the value of a setting that is named elsewhere.
pub fn is_value_field(name: &str) -> bool {
    VALUE_FIELD.is_match(name)
}

/// The role of a name, or `None` if the name does not tell of a secret.
pub(super) fn role(name: &str, context: Context) -> Option<Role> {
    let mut parts: Vec<String> =
        name.split(|c: char| !c.is_alphanumeric()).flat_map(words::parts).collect();
    parts.retain(|part| !part.starts_with(char::is_numeric));
    let words = parts.join(" ");
    let listed = ROLES.iter().find(|(ending, _)| ending.is_match(&words));
    let role = listed.and_then(|(_, role)| *role);
    let is_vague = ["key", "pass", "token", "secret"].iter().any(|word| words.ends_with(word));
    match role {
        Some(Role::ServicePassword | Role::Credential) => role,
        _ if !context.is_key_store || !is_vague => role,
        // An environment variable in a store of keys is not a thing in the game.
        _ if !name.contains(char::is_lowercase) => Some(Role::Credential),
        _ => Some(Role::Key),
    }
}
