use expect_test::expect;

use super::{assert_round_trip, diff, refusals, session};
use crate::support::TestProject;

const ITEMS: &str = "[\n  // The first.\n  {\"id\": 1, \"price\": 10, \"tags\": [\"a\"]},\n  {\"id\": 2, \"price\": 25, \"rare\": true}\n]\n";
const YAML: &str = "# 设置\nspeed: 1.0 # per second\nname: 'Wren'\nempty:\nwaves:\n  - 3 # easy\n  - 5\nboss: &boss\n  hp: 9\n  text: |\n    Two\n    lines\ncopy: *boss\n";
const TOML: &str =
    "title = 'Game' # ours\n\n[player]\nspeed = 2.5\nlives = 3\nkeys = [\"w\", \"a\"]\n";

fn project() -> TestProject {
    TestProject::new(&[
        ("items.json", ITEMS),
        ("game.yaml", YAML),
        ("game.toml", TOML),
        ("drops.csv", "id,item_id\n1,2\n"),
    ])
}

#[test]
fn rows_of_json_are_edited_as_a_table() {
    expect![[r#"
           // The first.
        -  {"id": 1, "price": 10, "tags": ["a"]},
        -  {"id": 2, "price": 25, "rare": true}
        +  {"id": 1, "price": 11, "tags": ["a", "b"], "rare": false},
        +  {"id": 2, "price": 28, "rare": true},
        +  {"id": 3, "price": 4, "rare": false}
         ]
    "#]]
    .assert_eq(&diff(
        &project(),
        "items.json",
        &[
            "items|--where|price > 5|price*=1.1|--round",
            "items[1]|tags[]+=b|rare=false",
            "items|--add|id=3|price=4|rare=false",
        ],
    ));
    assert_round_trip(&project(), "items.json", &["items|--add|id=3|price=4", "items[3]|--delete"]);
}

#[test]
fn comments_quotes_and_types_stay() {
    let project = project();
    let told = diff(
        &project,
        "game.yaml",
        &["game.yaml|speed=2|name=it's|empty=no way|waves[]+=8|waves[]-=3"],
    ) + &diff(
        &project,
        "game.toml",
        &["game.toml|title=New|player.speed=3|player.keys[]+=s", "game.toml#player|lives+=1"],
    );
    expect![[r#"
         # 设置
        -speed: 1.0 # per second
        -name: 'Wren'
        -empty:
        +speed: 2.0 # per second
        +name: 'it''s'
        +empty: no way
         waves:
        -  - 3 # easy
           - 5
        +  - 8
         boss: &boss
        -title = 'Game' # ours
        +title = 'New' # ours
        ·
         [player]
        -speed = 2.5
        -lives = 3
        -keys = ["w", "a"]
        +speed = 3.0
        +lives = 4
        +keys = ["w", "a", "s"]
    "#]]
    .assert_eq(&told);
}

#[test]
fn what_does_not_fit_or_would_change_more_is_refused() {
    expect![[r#"
        error: game.yaml: the edit would not read back as it is meant, so nothing was written
        hint: an alias may repeat the value elsewhere
        error: game.yaml: the edit would also change copy, so nothing was written
        error: game.toml.player.lives: it takes a whole number, and `1.5` is not
        error: game.toml.player.mana: there is no value `mana`
        hint: use one of: speed, lives, keys
        error: game.toml: TOML has no empty value
        error: items[1].price: it takes a number, and `free` is not
        error: items[2].price: it would be 27.5, where it is a whole number now
        hint: --round rounds each value to the nearest
        error: after the edit, `check` would find a problem in items.json: items[1] is there twice: at line 3 and at line 4 [duplicate-key]
        hint: --force does it all the same
    "#]].assert_eq(&refusals(
        &project(),
        &[
            "game.yaml|boss.hp=1",
            "game.yaml#boss|hp=1",
            "game.toml|player.lives=1.5",
            "game.toml|player.mana=1",
            "game.toml|player.lives=",
            "items[1]|price=free",
            "items[2]|price*=1.1",
            "items[2]|id=1",
        ],
    ));
}

#[test]
fn one_batch_spans_tables_and_data_and_is_undone_as_one() {
    let project = project();
    let batch = r#"--batch|[{"row": "drops[1]", "set": {"item_id": 1}}, {"handle": "game.yaml", "set": {"waves": [1, 2.5]}}]|--apply"#;
    expect![[r#"
        $ percept edit --batch [{"row": "drops[1]", "set": {"item_id": 1}}, {"handle": "game.yaml", "set": {"waves": [1, 2.5]}}] --apply
        game.yaml
          game.yaml.waves [3, 5] → [1,2.5]
        drops.csv
          B2  drops[1].item_id 2 → 1
        Wrote 2 values. `percept edit --undo` takes that back.
        $ percept edit --undo
        Restored drops.csv, game.yaml
    "#]].assert_eq(&session(&project, &[batch, "--undo"]));
    assert_eq!(project.read("game.yaml"), YAML);
}
