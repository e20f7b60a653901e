//! Tells the files whose text must never leave the machine.
//!
//! Games are full of keys, secrets and tokens that are nothing of the kind, so a word alone proves nothing.

use std::sync::LazyLock;

use regex::Regex;

static SECRET_PATH: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?x) (^|/) (
            \.(ssh|aws|gnupg|kube|docker|secrets?)/.*
          | \.env[^/]* | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials|p4tickets)
          | id_(rsa|dsa|ecdsa|ed25519)[^/]*
          | [^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate|mobileprovision)
          | google-services\.json | googleservice-info\.plist | (key|keystore|signing)\.properties
          | ([^/]*[._-])? (secrets?|credentials?|passwords?|api[_-]?keys?|service[_-]?account) ([._-][^/]*)?
            \.(json|ya?ml|toml|ini|cfg|conf|config|xml|properties|txt|csv)
          | credentials
        )$",
    )
});

/// Keys that tell by their own form who issued them.
static ISSUED_KEY: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?x-u) PRIVATE\x20KEY(\x20BLOCK)?----- | PuTTY-User-Key-File | hooks\.slack\.com/services/T\w+/
          | discord(app)?\.com/api/webhooks/\d+/[\w-]{20} | AccountKey=[\w+/]{40}
          | \b( (AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | gh[pousr]_[A-Za-z0-9]{30} | github_pat_\w{30}
              | glpat-[\w-]{20} | xox[abprs]-[\w-]{10} | [sr]k_live_\w{16} | sk-(ant|proj)-[\w-]{16}
              | sk-[A-Za-z0-9]{20} | (hf|npm)_[A-Za-z0-9]{34} | eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10} )",
    )
});

/// A value that is given as a password or key: in a URL, in quotes, in an element, or bare to the end of its line.
static GIVEN_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?xim) :// [^\s/:@"']* : ([^\s/@"']{3,}) @ [a-z0-9]
          | (?: pass(?:word|wd|phrase) | secret | (?:api|access|secret|private|app|licen[cs]e)[_-]?key
              | (?:api|auth|access|bot|refresh)[_-]?token )
            (?: (?: ["']? (?: \x20*:\x20*&?str(?:ing)? | \[\] | \s*\{\s*get;[^}\n]*\} )? [\x20\t]* (?::=|=>|[:=]) | ["']\x20+value= )
                [\x20\t]*
                (?: (?:TEXT\(|[L@b])? ["'] ([^\s"']{8,}) ["'] | ([^\s"'(),;\[\]]{8,}) [\x20\t\r]*$ )
              | > ([^\s<]{8,}) </ | = ([^\s"'(),;]{8,}) ;[a-z\x20]+= )
          | \#define [\x20\t]+ \w* (?:password|secret|(?:api|access|secret|private|app)_?key|_token) [\x20\t]+
            (?:TEXT\(|L)? " ([^\s"_]{8,}) "
          | _token ["']? [\x20\t]* [:=] [\x20\t]* ["'] ([a-z0-9-]{16,}) ["']"#,
    )
});

/// Whether a file is named as those that hold keys and passwords are.
pub fn is_secret_path(file: &str) -> bool {
    SECRET_PATH.is_match(&file.to_lowercase())
}

/// Whether a text seems to hold a key or password.
pub fn holds_secret(text: &str) -> bool {
    let is_real = |found: regex::Captures<'_>| {
        let value = found.iter().skip(1).flatten().next().map_or("", |value| value.as_str());
        !is_placeholder(value) && (found.get(1).is_some() || looks_made_up(value))
    };
    ISSUED_KEY.is_match(text) || GIVEN_VALUE.captures_iter(text).any(is_real)
}

/// A text for a model, without the lines that seem to hold a key or password.
pub fn withheld(text: &str) -> String {
    const NOTICE: &str = "[withheld: it seems to hold a secret]\n";
    if !holds_secret(text) {
        return text.to_owned();
    }
    // A private key goes on over many lines that say nothing of it.
    if text.contains("PRIVATE KEY") || text.contains("PuTTY-User") {
        return NOTICE.into();
    }
    text.split_inclusive('\n').map(|line| if holds_secret(line) { NOTICE } else { line }).collect()
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_lowercase();
    value.starts_with(['$', '%', '<', '{', '*'])
        || ["pass", "password", "pwd", "secret"].contains(&value.as_str())
        || ["example", "your", "xxx", "changeme", "placeholder", "://"].iter().any(|word| value.contains(word))
}

/// Unlike a name in code or the id of a text to translate, it has both letters and digits, or is very long.
fn looks_made_up(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_long_run = value.len() >= 32 && !value.contains(['_', '.']);
    value.is_ascii() && has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || is_long_run)
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_by_name_but_a_secret_room_is_none() {
        for file in [".env.local", "a/Release.keystore", "ci/db-credentials.yml", "secrets.json", ".aws/config"] {
            assert!(is_secret_path(file), "{file}");
        }
        for file in ["secret_room.tscn", "Secrets.cs", "secrets/cave.tmx", "keys.json", "night.env.tres"] {
            assert!(!is_secret_path(file), "{file}");
        }
    }

    #[test]
    fn keys_are_told_by_their_form_or_by_what_they_are_given_as() {
        for text in [
            &format!("-----BEGIN RSA PRIVATE {}-----", "KEY"),
            &format!("id = AKIA{}", "Q7".repeat(8)),
            &format!("call(\"sk-{}\")", "a1".repeat(12)),
            "const string ApiKey = \"9f8e7d6c5b4a\";",
            "var app_secret: String = 'q1w2e3r4t5'",
            "{\"db_password\": \"tr0ub4dor&3\"}",
            "[db]\r\npassword = hunter2hunter2\r\n",
            "<Password>hunter2hunter2</Password>",
            "Server=db;Password=hunter2hunter2;User Id=sa",
            "#define API_KEY \"9f8e7d6c5b4a\"",
            "FString ApiKey = TEXT(\"9f8e7d6c5b4a\");",
            "string ApiKey { get; } = \"9f8e7d6c5b4a\";",
            "string Password => \"hunter2hunter2\";",
            "API_KEY: str = '9f8e7d6c5b4a'",
            "<add key=\"ApiKey\" value=\"9f8e7d6c5b4a\"/>",
            "STEAM_TOKEN = '9f8e7d6c5b4a39281706'",
            "mongodb://admin:swordfish@db.test/game",
        ] {
            assert!(holds_secret(text), "{text}");
        }
    }

    #[test]
    fn talk_of_keys_is_no_secret() {
        for text in [
            "password = passwordField.text",
            "var password = Base64.Decode(input);",
            "\"password\": \"ui_enter_password\"",
            "api_key = \"YOUR_KEY_12345\"",
            "url = \"mongodb://user:${PASSWORD}@db\"",
            "key = \"sword_01_name\"; token = \"gold_token_01\"",
            "GOLD_TOKEN = \"item_gold_token_0001\"; if (secret) Load(\"level01cave\");",
            "risk-assessmentofthefinalbossfight",
        ] {
            assert!(!holds_secret(text), "{text}");
        }
    }
}
