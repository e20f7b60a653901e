use expect_test::expect;

use crate::extract::testing::{check, check_in_full, extract, survives_damage};
use crate::record::Kind;

const LISTS: [(&str, &str); 5] = [
    ("a.json", r#"{"cards": [{"id": 1, "name": "Axe"}, /* new */ {"id": 2, "name": "Bow"},]}"#),
    ("a.yaml", "cards:\n  - {id: 1, name: Axe}\n  - id: 2\n    name: Bow\n"),
    ("a.toml", "[[cards]]\nid = 1\nname = 'Axe'\n[[cards]]\nid = 2\nname = 'Bow'\n"),
    ("a.xml", r#"<all><cards id="1" name="Axe"/><cards id="2"><name>Bow</name></cards></all>"#),
    ("cards.jsonl", "{\"id\": 1, \"name\": \"Axe\"}\n{\"id\": 2, \"name\": \"Bow\"}\n"),
];

#[test]
fn a_list_of_like_objects_is_a_table_in_every_syntax() {
    for (path, text) in LISTS {
        let rows =
            extract(path, text).records.into_iter().filter(|record| record.kind == Kind::Row);
        let rows: Vec<String> =
            rows.map(|row| format!("{} {}", row.id, row.title.unwrap())).collect();
        assert_eq!(rows, [format!("{path}#cards/1 Axe"), format!("{path}#cards/2 Bow")]);
        survives_damage(path, text);
    }
}

#[test]
fn anything_else_is_entries_with_bulk_data_summed_up() {
    let heights = vec!["1"; 2000].join(",");
    let text = format!(
        r#"{{"audio": {{"volume": 0.8, "theme": "music/theme.ogg"}}, "heights": [{heights}]}}"#
    );
    check_in_full(
        "settings.json",
        text,
        expect![[r#"
        settings.json file: audio, heights
        settings.json#audio entry 1-1: volume=0.8, theme=music/theme.ogg
          volume=0.8; theme=music/theme.ogg
          -> refers "music/theme.ogg"
        settings.json#heights entry 1-1: (2000 numbers)
    "#]],
    );
}

#[test]
fn ini_keeps_repeated_keys_and_comments() {
    check_in_full(
        "Game.ini",
        "; What the player starts with\n[Start]\nGold=007\n+Items=Axe\n+Items=Bow\n",
        expect![[r#"
        Game.ini file: Start
        Game.ini#Start entry 2-2: What the player starts with
          Gold=007; Items=Axe; Items=Bow
    "#]],
    );
}

#[test]
fn a_catalogue_is_a_table_of_messages() {
    let text = "msgid \"\"\nmsgstr \"Language: zh\"\n\n#: hud.gd:3\nmsgid \"End turn\"\n\
            msgstr \"结束\"\n\"回合\"\n";
    check_in_full(
        "zh.po",
        text,
        expect![[r#"
        zh.po file: 1 row of id, source, msgstr
        zh.po#zh table 1-1: 1 row of id, source, msgstr
          rows=1; key=id
        zh.po#zh/columns/id column:
          key=true
        zh.po#zh/columns/source column:
        zh.po#zh/columns/msgstr column:
        zh.po#zh/End turn row 5-5: source=hud.gd:3, msgstr=结束回合
          id=End turn; source=hud.gd:3; msgstr=结束回合
    "#]],
    );
    survives_damage("zh.po", text);
}

#[test]
fn dialogue_has_a_section_for_each_node_and_its_jumps() {
    check_in_full(
        "a.yarn",
        "title: Start\n---\nSmith: Hello.\n<<jump Shop>>\n===\ntitle: Shop\n---\nBuy.\n===\n",
        expect![[r#"
            a.yarn file: Smith: Hello.
            a.yarn#Start section 1-5: Smith: Hello.
              -> calls "Shop"
            a.yarn#Shop section 6-9: Buy. ===
        "#]],
    );
    check_in_full(
        "a.ink",
        "=== gate ===\nHalt.\n-> gate.toll\n= toll\nPay up.\n-> END\n",
        expect![[r#"
        a.ink file: Halt. -> gate.toll
        a.ink#gate section 1-6: Halt. -> gate.toll
          -> calls "gate.toll"
        a.ink#gate/toll section 4-6: Pay up. -> END
    "#]],
    );
}

#[test]
fn a_file_that_does_not_parse_is_a_problem_and_still_text() {
    check(
        "a.json",
        "{\"hp\": 3,\n\"name\": \"Sli",
        expect![[r#"
        a.json file: {"hp": 3, "name": "Sli
        a.json#Part 1 section 1-2: {"hp": 3, "name": "Sli
        ! bad-syntax: not valid JSON: Unterminated string literal
    "#]],
    );
}

#[test]
fn absurd_nesting_and_aliases_end_quickly() {
    for (path, text) in [
        ("a.json", "[".repeat(100_000)),
        ("a.yaml", "[".repeat(100_000)),
        ("a.xml", "<a>".repeat(100_000)),
    ] {
        assert_eq!(extract(path, text).problems[0].code, "bad-syntax", "{path}");
    }
    let laughs: String =
        (1..40).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1)).collect();
    assert_eq!(extract("a.yaml", format!("l0: &l0 [ha]\n{laughs}")).records.len(), 41);
}

#[test]
fn yaml_aliases_are_followed_within_a_bound() {
    let rat = extract("a.yaml", "base: &b {hp: 10, atk: 1}\nrat: {<<: *b, atk: 2}\n")
        .records
        .pop()
        .unwrap();
    assert_eq!(rat.summary, "atk=2, hp=10");
    let doubling: String =
        (1..200).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
    let records = extract("a.yaml", format!("a0: &a0 x\n{doubling}")).records;
    assert!(records.iter().any(|record| record.summary.contains("(as at line")));
}

#[test]
fn only_bulk_data_is_counted() {
    let value = |json: String| {
        extract("a.json", format!(r#"{{"x": {json}}}"#)).records[1].fields.to_json()["value"]
            .clone()
    };
    let numbers = |count: u32, ending: &str| {
        (0..count).map(|at| format!("{at}{ending}")).collect::<Vec<_>>().join(",")
    };
    assert_eq!(value(format!("[{}]", numbers(100, ".5")))[99], 99.5);
    assert_eq!(value(format!("[{}]", numbers(3000, "")))[2999], 2999);
    assert_eq!(value(format!("[{}]", numbers(3000, ".5"))), "(3000 numbers)");
    assert_eq!(value(format!(r#""{}""#, "aGk+".repeat(600))), "(2400 bytes of data)");
    assert_eq!(value(format!(r#""{}""#, numbers(900, ""))), numbers(900, ""));
}

#[test]
fn a_lua_file_of_literals_is_rows_and_anything_else_is_code() {
    let text = "-- Exported {by} a tool\nConfig[\"cards\"] = { --[==[ ]] ]==]\n\
        [1] = { name = 'It\\'s', cost = -2, rate = 1e-1, tags = { \"a\"; [[b\"]] } },\n\
        [2] = { name = \"\\\\\", cost = 3--three\n, rate = .5, is_rare = true, tags = {} }\n}\nreturn Config";
    check(
        "cards.lua",
        text,
        expect![[r#"
        cards.lua file: 2 rows of (key), name, cost, rate, tags, is_rare
        cards.lua#cards table 2-2: 2 rows of (key), name, cost, rate, tags, is_rare
        cards.lua#cards/columns/(key) column:
        cards.lua#cards/columns/name column:
        cards.lua#cards/columns/cost column:
        cards.lua#cards/columns/rate column:
        cards.lua#cards/columns/tags column:
        cards.lua#cards/columns/is_rare column:
        cards.lua#cards/1 row 3-3: cost=-2, rate=0.1, tags=[a, b"]
        cards.lua#cards/2 row 4-4: cost=3, rate=0.5, is_rare=true, tags=[]
    "#]],
    );
    survives_damage("cards.lua", text);
    let has_rows = |text: &str| {
        extract("cards.lua", text).records.iter().any(|record| record.kind == Kind::Row)
    };
    for start in ["Config[3] =", "Config[Type.Item] =", "local t <const> =", "return"] {
        assert!(has_rows(&text.replace("Config[\"cards\"] =", start)), "{start}");
    }
    assert!(has_rows(&text.replace("-2", "0xFF")));
    for (old, new) in [
        ("-2", "base"),
        ("return Config", "Config:load()"),
        ("Config[\"cards\"] =", "Spawn"),
        ("Config[", "if DEBUG then Config["),
    ] {
        assert!(!has_rows(&text.replace(old, new)), "{new}");
    }
}

#[test]
fn a_lua_table_that_is_too_large_for_the_reader_of_code_is_read_beside_its_functions() {
    let row = format!("{{ id = 1, steps = {{ {} }} }},\n", "1,".repeat(800_000));
    let text = format!(
        "local M = {{}}\nM.rows = {{\n{row}{row}}}\nfunction get(id) return M.rows[id] end"
    );
    let kinds: Vec<Kind> =
        extract("a.lua", &text).records.iter().map(|record| record.kind).collect();
    assert!(kinds.contains(&Kind::Row) && kinds.contains(&Kind::Function), "{kinds:?}");
}

#[test]
fn a_text_in_a_small_lua_file_of_rows_may_name_an_id() {
    let mentions = |hp: &str| {
        let text =
            format!("return {{ {{ id = 1, c = 'skill_fire_name' }}, {{ id = 2, c = {hp} }} }}");
        format!("{:?}", extract("a.lua", &text).mentions).contains("skill_fire_name")
    };
    assert!(mentions("'none'") && mentions("base"));
}

#[test]
fn a_mistake_in_json_is_named_with_its_line() {
    let problem = |text: &str| {
        let found = extract("a.json", text).problems.remove(0);
        format!("{}: {}\n", found.line.unwrap(), found.message)
    };
    let texts = [
        "{\n\"a\" 1}",
        "[1,\n,2]",
        "{\"a\": [1,\n",
        "{}\n[]",
        "{\n[]: 1}",
        "[\nyes]",
        "{}{}",
        "{\n}\n{}",
        "{}\n{\n}",
    ];
    expect![[r#"
        2: not valid JSON: `1` stands where a colon belongs
        2: not valid JSON: `,` stands where a value belongs
        2: not valid JSON: it ends inside a list or object, so it is cut off
        2: not valid JSON: there is more after its value
        2: not valid JSON: `[` stands where a name belongs
        2: not valid JSON: Unexpected token
        1: not valid JSON: there is more after its value
        3: not valid JSON: there is more after its value
        2: not valid JSON: there is more after its value
    "#]]
    .assert_eq(&texts.map(problem).concat());
}

#[test]
fn too_many_values_are_refused_before_they_are_parsed() {
    for (path, text) in [("a.xml", "<a/>".repeat(4_000_001)), ("a.cs", "f();".repeat(750_001))] {
        let detail = extract(path, &text).unread.unwrap().detail;
        assert!(detail.ends_with("million names and values"), "{detail}");
    }
}
