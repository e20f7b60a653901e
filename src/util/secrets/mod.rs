//! Decides what is a key or password, and masks it.
//!
//! Games are full of keys, secrets and passwords that are part of the game, so a name alone
//! proves nothing: the value has to look like a credential too.

mod find;
mod judge;
mod names;
mod replace;
mod statement;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub use judge::{is_secret, looks_made_up, looks_random};
pub use names::{is_value_field, may_name_secret};
pub use replace::Replacer;

/// What stands in place of a secret. It is a plain word, so that it is valid in any syntax.
pub const MASK: &str = "REDACTED";

/// Minified files have very long lines, and nothing further away than this belongs to a setting.
const REACH_BYTES: usize = 400;

static KEY_STORE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?x) (^|/) (
            \.(ssh|aws|gnupg|kube|docker|secrets?)/.*
          | \.env[^/]* | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials|p4tickets)
          | id_(rsa|dsa|ecdsa|ed25519)[^/]*
          | [^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg)
          | [^/]*\.(tfvars|tfstate|mobileprovision)
          | google-services\.json | googleservice-info\.plist | (key|keystore|signing)\.properties
          | ( ([^/]*[._-])? (credentials?|api[_-]?keys?|service[_-]?account) ([._-][^/]*)?
            | ([^/]*\.|(app|client|user|db)[_-])? (secrets?|passwords?) ([.-][^/]*|_[0-9][^/]*)? )
            \.(json|ya?ml|toml|ini|cfg|conf|config|xml|properties|txt|csv)
          | credentials
        )$",
    )
});

/// What is known about the file that a text comes from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    /// In source code, a word outside strings and comments is an identifier.
    pub is_code: bool,
    /// In a file such as `.env`, every password and every random-looking value is a secret.
    pub is_key_store: bool,
}

/// A text without its secrets.
pub struct Masked {
    /// The masked text, which has the same lines as the original.
    pub text: String,
    /// The values that were taken out.
    pub secrets: Vec<String>,
}

/// The place of one secret in a text.
struct Found {
    span: Range<usize>,
    /// The mask needs quotes here, or the file would no longer parse.
    is_bare_number: bool,
}

/// Whether a file is named like those that exist to hold keys and passwords.
pub fn is_key_store(path: &str) -> bool {
    KEY_STORE.is_match(&path.to_lowercase())
}

/// Puts [`MASK`] in place of each secret in a text.
pub fn mask(text: String, context: Context) -> Masked {
    let found = find::secrets(&text, context);
    if found.is_empty() {
        return Masked { text, secrets: Vec::new() };
    }
    let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
    for secret in &found {
        let quote = if secret.is_bare_number { "\"" } else { "" };
        masked.extend([&text[end..secret.span.start], quote, MASK, quote]);
        end = secret.span.end;
    }
    masked.push_str(&text[end..]);
    Masked {
        text: masked,
        secrets: found.into_iter().map(|secret| text[secret.span].to_owned()).collect(),
    }
}

/// Masks a text that comes from no file, such as a memory or the output of a command.
pub fn mask_plain(text: &str) -> String {
    mask(text.to_owned(), Context::default()).text
}

/// The secrets in a text.
pub fn secrets_in(text: &str, context: Context) -> impl Iterator<Item = &str> {
    find::secrets(text, context).into_iter().map(|secret| &text[secret.span])
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}
