//! The change feed, and files that cannot be read for the moment.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{TestProject, workbook};

fn cards(rows: &[&[&str]]) -> Vec<u8> {
    workbook("Cards", &[&[&["id", "name", "damage"][..]], rows].concat())
}

fn changes(project: &TestProject, arguments: &[&str]) -> Value {
    let output = project.command().args(["--json", "changes"]).args(arguments).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn texts(report: &Value) -> Vec<&str> {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| change["text"].as_str().unwrap())
        .collect()
}

#[test]
fn a_workbook_is_compared_by_row_and_cell_with_what_uses_each() {
    let project =
        TestProject::new(&[("Decks.csv", "id,name,CardId\n1,Starter,1004\n2,Old,1005\n")]);
    project.write(
        "Cards.xlsx",
        cards(&[&["1004", "Fireball", "8"], &["1005", "Spark", "2"], &["1006", "Ice", "3"]]),
    );
    project.index();
    project.write(
        "Cards.xlsx",
        cards(&[&["1001", "Jab", "1"], &["1006", "Ice", "3"], &["1004", "Fireball", "11"]]),
    );
    expect![[r#"
        $ percept changes
        3 changes, newest first. Now at revision 2.
        Cards.xlsx  revision 2, just now
          Cards[1001] added
          Cards[1004].damage 8 → 11
            used by Decks[1]
          Cards[1005] removed
            was used by Decks[2]
        $ percept query changed('1h')
        Cards[1001] Jab  Cards.xlsx Cards!A2
          Cards[1001] added
        Cards[1004] Fireball  Cards.xlsx Cards!A4
          Cards[1004].damage 8 → 11
        ! Removed: Cards[1005]
    "#]]
    .assert_eq(&(project.run(&["changes"]) + &project.run(&["query", "changed('1h')"])));
    let report = changes(&project, &["--since", "1"]);
    assert_eq!(report["results"][1]["fields"], json!([{"name": "damage", "from": 8, "to": 11}]));
    assert_eq!(changes(&project, &["--since", "2"])["total"], 0);
}

#[test]
fn objects_sections_code_and_files_each_say_what_happened() {
    let project = TestProject::copy_of_sample();
    project.write(
        "notes.md",
        "# Combat\nTurns alternate.\n## Burn\nIt deals 2 damage a turn.\n## Weak\nLess damage.\n",
    );
    project.index();
    project.replace("levels/crypt.tmx", r#"type="Shrine" x="320""#, r#"type="Shrine" x="288""#);
    project.replace("levels/crypt.tmx", r#"name="Golem""#, r#"name="Guardian""#);
    project.replace("levels/crypt.tmx", r#"value="1004""#, r#"value="1005""#);
    project.replace("notes.md", "2 damage", "3 damage");
    project.replace("src/units/unit.gd", "func heal(", "func mend(");
    fs::rename(
        project.root.join("shaders/burn.gdshader"),
        project.root.join("shaders/fire.gdshader"),
    )
    .unwrap();
    fs::remove_file(project.root.join("scenes/enemy.tscn")).unwrap();
    expect![[r#"
        $ percept changes --since 1h
        7 changes, newest first. Now at revision 2.
        levels/crypt.tmx  revision 2, just now
          crypt/Chest.card_id 1004 → 1005
          crypt/Guardian renamed from Golem
          crypt/Altar moved (320, 96) → (288, 96)
        notes.md  revision 2, just now
          section Combat › Burn edited: "It deals 2 damage a turn." → "It deals 3 damage a turn."
        scenes/enemy.tscn  revision 2, just now
          enemy.tscn removed
            was used by Balance, 首领, Battle/Enemy
        shaders/fire.gdshader  revision 2, just now
          fire.gdshader renamed from shaders/burn.gdshader
        src/units/unit.gd  revision 2, just now
          Unit.mend() renamed from heal
    "#]]
    .assert_eq(&project.run(&["changes", "--since", "1h"]));
}

#[test]
fn saves_of_one_value_are_one_change_and_the_history_is_bounded() {
    let project = TestProject::new(&[]);
    fs::write(project.beside("config.toml"), "[history]\nsaves = 3").unwrap();
    for damage in 1..7 {
        project.write("Cards.csv", format!("id,name,damage\n1,Jab,{damage}\n2,Ice,0\n"));
        project.run(&["index"]);
    }
    expect![[r#"
        $ percept changes
        1 change, newest first. Now at revision 6.
        ! The history holds the last 3 saves only (`[history]` in your config)
        Cards.csv  revision 6, just now
          Cards[1].damage 3 → 4 → 5 → 6 (3 saves)
    "#]]
    .assert_eq(&project.run(&["changes"]));
}

#[test]
fn the_history_outlives_a_new_index_which_adds_nothing_to_it() {
    let project = TestProject::new(&[("a.py", "LIMIT = 1\n")]);
    project.index();
    project.write("a.py", "LIMIT = 2\n");
    project.index();
    project.run(&["index", "--full"]);
    fs::write(project.beside("index/records.sqlite"), "rubbish ".repeat(999)).unwrap();
    assert_eq!(texts(&changes(&project, &["--since", "1h"])), ["LIMIT.value 1 → 2"]);
}

#[test]
fn a_wrong_starting_point_is_explained() {
    let project = TestProject::new(&[("a.py", "")]);
    assert!(
        project
            .run(&["changes", "--since", "soon"])
            .contains("neither a revision, such as 12, nor a time")
    );
    expect![[r#"
        $ percept changes --since 9
        2> error: there is no revision 9; the index is at 1
        2> hint: an index that was built anew counts from 1 again; a time, such as 2h, reaches further back
        [exit 2]
        $ percept query changed('x')
        2> error: `x` is neither a revision, such as 12, nor a time, such as 30m, 2h or 7d
        2>   | changed('x')
        2>   |         ^^^
        2> hint: as in `changed("2h")`, or `changed(12)` for what came after revision 12
        [exit 2]
    "#]]
    .assert_eq(&(project.run(&["changes", "--since", "9"]) + &project.run(&["query", "changed('x')"])));
}

#[test]
fn a_half_written_workbook_keeps_its_last_good_records_marked_stale() {
    let project = TestProject::new(&[]);
    project.write("Cards.xlsx", cards(&[&["1004", "Fireball", "8"], &["1005", "Spark", "2"]]));
    project.index();
    let next = cards(&[&["1004", "Fireball", "11"], &["1005", "Spark", "2"]]);
    project.write("Cards.xlsx", &next[..next.len() / 2]);
    expect![[r#"
        $ percept show Cards[1004]
        Cards[1004] Fireball  Cards.xlsx Cards!A2
          damage=8
        ! Stale: Cards.xlsx cannot be read now (it is cut off or damaged (invalid Zip archive: Could not find EOCD)), so the last good records stand
        $ percept check
        1 error, 0 warnings.
        ! Stale: Cards.xlsx cannot be read now (it is cut off or damaged (invalid Zip archive: Could not find EOCD)), so the last good records stand
        Cards.xlsx
          error: not read: it is cut off or damaged (invalid Zip archive: Could not find EOCD) [unreadable]
            hint: restore the file from version control, or save it again
        [exit 1]
    "#]].assert_eq(&(project.run(&["show", "Cards[1004]"]) + &project.run(&["check"])));
    assert_eq!(project.json("get('Cards[1004]')")["results"][0]["stale"], true);
    assert_eq!(project.index().read, 0);

    project.write("Cards.xlsx", &next);
    assert_eq!(texts(&changes(&project, &[])), ["Cards[1004].damage 8 → 11"]);
    assert_eq!(project.json("get('Cards[1004]')")["notes"], json!([]));
}

#[test]
fn an_edit_to_a_body_is_told_by_its_function() {
    let project = TestProject::new(&[(
        "unit.gd",
        "class_name Unit\n\nfunc hurt(amount):\n\thealth -= amount\n",
    )]);
    project.index();
    project.replace("unit.gd", "-= amount", "-= 2 * amount");
    assert_eq!(project.ids("changed('1h')"), ["unit.gd#Unit/hurt()"]);
}

#[test]
fn edits_inside_a_renamed_node_or_sheet_are_told() {
    let scene = |room: &str, gold: u32| {
        format!(
            "[gd_scene format=3]\n[node name=\"R\" type=\"Node\"]\n\
             [node name=\"{room}\" type=\"Node\" parent=\".\"]\n\
            [node name=\"Chest\" type=\"Node\" parent=\"{room}\"]\ngold = {gold}\n"
        )
    };
    let project = TestProject::new(&[("s.tscn", &scene("B", 5))]);
    project.write("Book.xlsx", cards(&[&["1", "Jab", "1"], &["2", "Ice", "3"]]));
    project.index();
    project.write("s.tscn", scene("Room", 500));
    project.write(
        "Book.xlsx",
        workbook("Spells", &[&["id", "name", "damage"], &["1", "Jab", "1"], &["2", "Ice", "4"]]),
    );
    expect![[r#"
        [
            "table Spells renamed from Cards",
            "Spells[2].damage 3 → 4",
            "R/Room renamed from B",
            "R/Room/Chest.gold 5 → 500",
        ]
    "#]]
    .assert_debug_eq(&texts(&changes(&project, &[])));
}

#[test]
fn a_half_saved_map_keeps_its_objects() {
    let project = TestProject::copy_of_sample();
    project.index();
    let whole = project.read("levels/crypt.tmx");
    project.write("levels/crypt.tmx", &whole[..whole.len() / 2]);
    assert_eq!(project.json("get('crypt.tmx#Altar')")["results"][0]["stale"], true);
    project.write("levels/crypt.tmx", whole);
    assert_eq!(changes(&project, &[])["total"], 0);
}

#[test]
fn a_large_folder_that_moves_is_one_change_and_an_edit_in_it_is_not_lost() {
    let project = TestProject::new(&[
        ("old/data/Shop.csv", "id,price\n1,5\n2,7\n"),
        ("Item.csv", "id,price\n1,5\n"),
    ]);
    let script = |number: usize| format!("func run_{number}():\n\tpass\n");
    (0..60).for_each(|number| project.write(&format!("old/scripts/s{number}.gd"), script(number)));
    project.index();
    fs::create_dir(project.root.join("game")).unwrap();
    fs::rename(project.root.join("old"), project.root.join("game/new")).unwrap();
    project.replace("game/new/data/Shop.csv", "1,5", "1,6");
    project.replace("Item.csv", "1,5", "1,9");
    (100..160).for_each(|number| project.write(&format!("pack/a/s{number}.gd"), script(number)));
    expect![[r#"
        [
            "Item[1].price 5 → 9",
            "folder game/new/ renamed from old",
            "Shop[1].price 5 → 6",
            "folder pack/ added",
        ]
    "#]]
    .assert_debug_eq(&texts(&changes(&project, &[])));
}

#[test]
fn a_revision_with_more_saves_than_the_history_holds_is_kept_whole_and_its_loss_is_told() {
    let project = TestProject::new(&[
        ("a.csv", "id,hp\n1,5\n"),
        ("b.csv", "id,hp\n1,5\n"),
        ("c.csv", "id,hp\n1,5\n"),
    ]);
    fs::write(project.beside("config.toml"), "[history]\nsaves = 2").unwrap();
    changes(&project, &[]);
    ["a.csv", "b.csv", "c.csv"].iter().for_each(|file| project.replace(file, "1,5", "1,6"));
    let report = changes(&project, &[]);
    assert_eq!((&report["total"], &report["notes"]), (&json!(3), &json!([])));
    project.replace("a.csv", "1,6", "1,7");
    assert!(
        changes(&project, &[])["notes"][0]
            .as_str()
            .unwrap()
            .contains("holds the last 2 saves only")
    );
}

#[test]
fn an_edit_that_was_made_while_nothing_ran_has_the_time_of_its_file() {
    let project = TestProject::new(&[("a.gd", "const A = 1"), ("b.gd", "const B = 1")]);
    project.index();
    project.write("a.gd", "const A = 2");
    project.write("b.gd", "const B = 2");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(3 * 86_400);
    fs::File::options()
        .write(true)
        .open(project.root.join("a.gd"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    assert!(project.run(&["changes"]).contains("a.gd  revision 2, 3 days ago"));
    assert_eq!(texts(&changes(&project, &["--since", "1h"])), ["B.value 1 → 2"]);
}
