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
fn a_key_is_found_further_on_in_its_statement() {
    for marked in [
        r#"apiKey = process.env.API_KEY || "«K»";"#,
        r#"apiKey = GetVariable("S3_API_KEY_V2") ?? "«K»";"#,
        r#"login(os.getenv("DB_PASSWORD") or "«bluefish»")"#,
        r#"AesKey = Encoding.UTF8.GetBytes("«K»"); Load("q1w2e3r4t5");"#,
        r#"string ApiKey { get { return "«K»"; } }"#,
        "string ApiKey\n{\n    get\n    {\n        return \"«K»\";\n    }\n}",
        r#"ApiKey = FString("«K»");"#,
        r#"Secret = FString("«K»");"#,
        r#"const FString ClientSecret(TEXT("«K»"));"#,
        r#"std::string kApiKey{"«K»"};"#,
        r#"char kApiKey[33] = "«K»";"#,
        r#"const apiKey: string | undefined = "«K»";"#,
        r#"DB_PASSWORD: Final[str] = "«bluefish»""#,
        "local api_key = [[«K»]]",
        "api_keys = [\n  '«K»',\n  '«K»',\n]\nlevel = 'q1w2e3r4t5'",
        r#"API_KEY_STEAM = "«K»"; STEAM_KEY = "«K»"; XXTEA_KEY = "«K»";"#,
        r#"SetHeader("Authorization", "Basic «K==»");"#,
    ] {
        check(&marked.replace("«K", "«9f8e7d6c5b4a39281706"), CODE);
    }
}

#[test]
fn commands_and_the_settings_of_services_hold_secrets() {
    for marked in [
        "Unity -batchmode -username ci@x.test -password «Zqabcde47x9» -quit",
        "jarsigner -keystore a.jks -storepass «bluefish» a.apk",
        "tool --api-key «9f8e7d6c5b4a»",
        "FROM x\nENV DB_PASSWORD «bluefish»\n",
        "curl -s \\\n  -u admin:«bluefish» https://ci.test/job",
        "SigningPrivateExponent=«9f8e7d6c+5b4a/3928==»",
        "[mysql]\nuser=root\npassword=«bluefish»",
        "host: db.studio.com\npassword: «bluefish»",
        "user: sam\npassword: «level2boss»",
        "password: «Summer2024»\n\npwd: «xkqzpt47»",
        "- MYSQL_ROOT_PASSWORD=«bluefish»",
        "MYAPP_UPLOAD_STORE_PASSWORD=«bluefish»",
        "keystore/release_password=\"«bluefish»\"",
        "mongodb://admin:«P@ssZq47x9»@db.test,ops@x.test",
    ] {
        check(marked, Context::default());
    }
    check("SECRET=«level2boss»\n", KEY_FILE);
}

#[test]
fn a_table_in_a_document_may_take_any_form() {
    for marked in [
        "User | Password\n--- | ---\nadmin | «hunter2»\n\nnot | q1w2e3r4t5",
        "| User | **Password** |\n|---|---|\n| admin | **«Zqabcde47x9»** |",
        "| Test accounts |  |\n| User | Password |\n| admin | «Zqabcde47x9» |",
        "| Password |\n|---|\n| «Zqabcde47x9» |\n| «Zqabcde48x9» |",
        "| db_password | **«bluefish»** |\n| region | harbour |",
        "| Setting | Note | Value |\n| api_key | For ads | «9f8e7d6c5b4a» |",
    ] {
        check(marked, Context::default());
    }
}

#[test]
fn what_only_stands_near_a_telling_name_is_no_secret() {
    for text in [
        "var teleport = 10\nvar password = \"swordfish\"",
        "steam_door_password = \"swordfish\"; password = \"door_code_01\"",
        "dbPassword = Prefs.GetString(\"saved\")\nlevel = \"q1w2e3r4t5\"",
        "SpawnToken(\"9f8e7d6c5b4a39281706\"); CheckPassword(\"^[a-z0-9]{8,}$\");",
        "Open(password: typed, sound: \"q1w2e3r4t5\");",
        "Log(\"db_password = \"+typed+\"!\");",
    ] {
        check(text, CODE);
    }
    for text in [
        "secret_key = SubResource(\"Resource_a1b2c\")",
        "<door password=\"open\" id=\"9f8e7d6c5b4a\"/>",
        "Give the -storepass option.",
        "docker run -u games:staff server",
        "Authorization: Basic authentication",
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
