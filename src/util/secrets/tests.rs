use super::*;

const CODE: Context = Context { is_code: true, is_key_store: false };
const KEY_FILE: Context = Context { is_code: false, is_key_store: true };

/// In `marked`, each secret stands between `«` and `»`.
#[track_caller]
fn check(marked: &str, context: Context) {
    let expected: String =
        marked.split(['«', '»']).enumerate().map(|(at, part)| [part, MASK][at % 2]).collect();
    assert_eq!(mask(marked.replace(['«', '»'], ""), context).text, expected);
    assert_eq!(mask(expected.clone(), context).text, expected, "masking twice changes nothing");
}

#[test]
fn key_stores_are_told_by_name_but_a_secret_room_is_none() {
    for file in [
        ".env.local",
        "a/Release.keystore",
        "ci/db-credentials.yml",
        "secrets.json",
        ".aws/config",
        "client_secret_12.json",
    ] {
        assert!(is_key_store(file), "{file}");
    }
    for file in [
        "secret_room.tscn",
        "Secrets.cs",
        "secrets/cave.tmx",
        "keys.json",
        "secret_rooms.json",
        "level_passwords.csv",
    ] {
        assert!(!is_key_store(file), "{file}");
    }
}

#[test]
fn keys_are_told_by_their_form() {
    let (armour, line) = (format!("RSA PRIVATE {}-----", "KEY"), "MIIEow9x".repeat(8));
    for marked in [
        format!("-----BEGIN {armour}\n«{line}»\n«Ab==»\n-----END {armour}\n"),
        format!("\"pem\": \"-----BEGIN {armour}\\n«{line}»\\n«Ab==»\\n-----END {armour}\\n\""),
        format!(
            "key.Replace(\"-----BEGIN {armour}\", empty).Replace(\"-----END {armour}\", empty);"
        ),
        format!("id = «AKIA{}»", "Q7".repeat(8)),
        format!("call(\"«sk-{}»\")", "a1".repeat(24)),
        format!("Add(\"Authorization\", \"Bearer «{}»\")", "a1".repeat(12)),
        "connect(\"mongodb://admin:«swordfish»@db.test/game\")".into(),
    ] {
        check(&marked, CODE);
    }
}

#[test]
fn in_code_a_literal_under_a_telling_name_is_a_secret() {
    for marked in [
        "const string ApiKey = \"«9f8e7d6c5b4a»\";",
        "var app_secret: String = '«q1w2e3r4t5»'",
        "#define API_KEY \"«9f8e7d6c5b4a»\"",
        "FString ApiKeyProd = TEXT(\"«9f8e7d6c5b4a»\");",
        "string ApiKey { get; } =\n    \"«9f8e7d6c5b4a»\";",
        "string Password => \"«hunter2hunter2»\";",
        "API_KEY: str = '«9f8e7d6c5b4a»'",
        "STEAM_TOKEN = '«9f8e7d6c5b4a39281706»'",
        "DB_PASSWORD = \"«correct horse»\"",
        "headers.Add(\"X-Api-Key\", \"«9f8e7d6c5b4a»\");",
        "Get(\"https://api.test/?api_key=«9f8e7d6c5b4a»&page=2\");",
        "Open(\"Server=db;Password=«hunter2hunter2»;User Id=sa\");",
        "// password: «hunter2hunter2»",
    ] {
        check(marked, CODE);
    }
}

#[test]
fn in_settings_and_documents_a_bare_value_is_one_too() {
    for marked in [
        "{\"db_password\": \"«tr0ub4dor&3»\", \"user\": \"admin\"}",
        "{\"inner\": \"{\\\"password\\\":\\\"«hunter2hunter2»\\\"}\"}",
        "[db]\r\npassword = «hun&ter2;hunter2»\r\nuser = sa\r\n",
        "host: db.test\nport: 5432\npassword: «swordfish»\n",
        "<Password>«hunter2hunter2»</Password>",
        "<add key=\"ApiKey\" value=\"«9f8e7d6c5b4a»\"/>",
        "<key>API_KEY</key>\n<string>«9f8e7d6c5b4a»</string>",
        "storePassword '«swordfish»'",
        "**API key:** `«9f8e7d6c5b4a»`",
        "测试账号的密码：«hunter2hunter2»。",
        "| User | Password |\n|---|---|\n| admin | «hunter2hunter2» |\n| guest | none |\n",
    ] {
        check(marked, Context::default());
    }
    assert_eq!(
        mask_plain("{\"port\": 3306, \"pwd\": 123456}"),
        "{\"port\": 3306, \"pwd\": \"REDACTED\"}"
    );
    check("USER=admin\nPASSWORD=«swordfish»\nSTRIPE=«9f8e7d6c5b4a»\nREGION=eu-west-1\n", KEY_FILE);
}

#[test]
fn game_text_and_talk_of_keys_are_no_secrets() {
    for text in [
        "password = passwordField.text",
        "var password = Base64.Decode(input);",
        "password = sha256sum",
        "url = \"?password=\"+typed1word+\"&x\";",
        "const string DbPassword = \"db_password\";",
        "GOLD_TOKEN = \"item_gold_token_0001\"; if (secret) Load(\"level01cave\");",
    ] {
        check(text, CODE);
    }
    for text in [
        "password = \"swordfish\"",
        "{\"door\": 3, \"password\": \"4711\", \"key\": \"key_01\", \"secret\": \"cave_exit_02\"}",
        "\"password\": \"ui_enter_password\"",
        "api_key = \"YOUR_KEY_12345\"",
        "url = \"mongodb://user:${PASSWORD}@db\"",
        "key = \"0123456789abcdef0123456789abcdef\"; token = \"gold_token_01\"",
        "secret = ExtResource(\"1_ab3cd\")",
        "secret_key = \"res://keys/7f3a9c1d.tres\"",
        "Card, Game, Version=1.0.0.0, PublicKeyToken=b77a5c561934e089",
        "The database password: ask whoever runs it.",
        "risk-assessmentofthefinalbossfight",
    ] {
        check(text, Context::default());
    }
}

#[test]
fn a_known_secret_is_found_where_it_was_cut_short() {
    let replacer = Replacer::new(&["hunter2hunter2".into(), "root".into()]).unwrap();
    let mut text = "a=hunter2hunter2, b=root, rooted, c=hunter2hu…".to_owned();
    replacer.mask(&mut text);
    assert_eq!(text, "a=REDACTED, b=REDACTED, rooted, c=REDACTED…");
}
