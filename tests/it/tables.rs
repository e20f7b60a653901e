//! Keys between tables, names in cells and documents, and `check`.

use expect_test::expect;
use percept::Request;

use crate::support::TestProject;

const SOUND: (&str, &str) = ("Sound.csv", "id,name\n10000,swing\n10001,twang\n");
const ENTITY: (&str, &str) = ("Entity.csv", "id,name,prefab\n10000,Hero,Hero\n10001,Arrow,Arrow\n10002,Bolt,Bolt\n");

#[test]
fn a_column_links_to_the_table_it_is_named_after_whatever_overlaps_more() {
    let weapons = ("Weapon.csv", "id,name,HitSoundId,price\n1,Axe,10000,10001\n2,Bow,10002,10000\n");
    let project = TestProject::new(&[SOUND, ENTITY, weapons]);
    assert_eq!(project.ids("get('Sound[10000]') | used_by"), ["Weapon.csv#Weapon/1"]);
    assert_eq!(project.ids("get('Entity.csv') | used_by"), [""; 0]);
    expect![[r#"
        $ percept check
        0 errors, 1 warning.
        Weapon.csv
          :3 warning: Weapon[2].HitSoundId names Sound[10002], which has no row (the link is inferred) [dangling-key]
        $ percept check --strict
        1 error, 0 warnings.
        Weapon.csv
          :3 error: Weapon[2].HitSoundId names Sound[10002], which has no row (the link is inferred) [dangling-key]
        [exit 1]
    "#]]
    .assert_eq(&(project.run(&["check"]) + &project.run(&["check", "--strict"])));
}

#[test]
fn a_column_of_another_name_links_where_it_agrees_with_the_rows() {
    let weapons = ("Weapon.csv", "id,name,ArrowId\n1,Bow,10001\n");
    let project = TestProject::new(&[SOUND, ENTITY, weapons, ("prefabs/Arrow.prefab", "")]);
    expect![[r#"
        Weapon[1] Bow  Weapon.csv:2
          ArrowId=10001 ~> Entity[10001] Arrow ~> prefabs/Arrow.prefab
        ~> inferred: the column's name agrees with the rows that its values match
    "#]]
    .assert_eq(&project.text(Request::show("weapon[1]")));
}

#[test]
fn a_declared_key_that_dangles_is_an_error_and_lists_are_followed() {
    let chests = ("Chest.csv", "id,noises\nint,\"list,int#ref=Sound\"\n1,10000|10001\n2,0\n3,99\n");
    let project = TestProject::new(&[SOUND, chests]);
    assert_eq!(project.ids("get('Chest[1]') | uses"), ["Sound.csv#Sound/10000", "Sound.csv#Sound/10001"]);
    expect![[r#"
        $ percept --json check
        {"revision":1,"total":1,"errors":1,"offset":0,"notes":[],"results":[{"path":"Chest.csv","line":5,"severity":"error","code":"dangling-key","message":"Chest[3].noises names Sound[99], which has no row"}]}
        [exit 1]
    "#]].assert_eq(&project.run(&["--json", "check"]));
}

#[test]
fn a_schema_file_declares_keys() {
    let schema = r#"<module name="audio"><bean name="Chest"><var name="noise" type="int#ref=TbSound"/></bean>
        <table name="TbChest" value="Chest" input="Chest.csv"/><table name="TbSound" value="S" input="Sound.csv"/></module>"#;
    let project = TestProject::new(&[SOUND, ENTITY, ("Chest.csv", "id,noise\n1,10001\n"), ("defs/audio.xml", schema)]);
    assert_eq!(project.json("get('Sound[10001]') | used_by")["results"][0]["links"][0]["certainty"], "declared");
}

#[test]
fn a_distinctive_id_and_a_human_name_are_found_in_code_and_documents() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n41077,Ember Blade\n3,Rope\n"),
        ("Shop.cs", "class Shop { void Open() { Give(41077); Wait(3); } }"),
        ("design.md", "# Loot\nThe boss drops the Ember Blade.\n# Shops\nSee `Shop.Open`.\n"),
    ]);
    assert_eq!(project.ids("get('Item[41077]') | used_by"), ["Shop.cs#Shop/Open()", "design.md#Loot"]);
    assert_eq!(project.ids("get('Item[3]') | used_by"), [""; 0]);
    assert_eq!(project.ids("get('Shop.Open') | used_by"), ["design.md#Shops"]);
}

#[test]
fn a_path_that_is_ignored_is_not_missing_and_letter_case_is_a_warning() {
    let project = TestProject::new(&[
        ("Item.csv", "id,icon\n1,icons/axe.png\n2,icons/Bow.png\n3,icons/big.png\n4,icons/gone.png\n"),
        (".gitignore", "big.png"),
    ]);
    ["axe", "bow", "big"].iter().for_each(|name| project.write(&format!("icons/{name}.png"), b"\x89PNG\0"));
    expect![[r#"
        $ percept check
        0 errors, 2 warnings.
        Item.csv
          :3 warning: Item[2].icon names icons/Bow.png, which is spelt icons/bow.png and is not found where case counts [letter-case]
          :5 warning: Item[4].icon names icons/gone.png, which is not there [missing-file]
    "#]].assert_eq(&project.run(&["check"]));
}

#[test]
fn numbers_compare_as_numbers_by_name_or_description() {
    let cards = ("Cards.csv", "id;name;dmg\nint;string;float\n编号;名字;伤害\n1;Jab;9\n2;Slam;10,50\n3;Nuke;100\n");
    let project = TestProject::new(&[cards]);
    let query = "all() | where(kind = 'row' and 伤害 > 9) | sort(dmg desc) | select(name, 伤害)";
    expect![[r#"
        name | 伤害
        3 Nuke | 100
        2 Slam | 10,50
    "#]]
    .assert_eq(&project.text(Request::query(query)));
    let row = &project.json("get('Cards[2]')")["results"][0];
    assert_eq!((&row["fields"]["dmg"], &row["written"]["dmg"]), (&10.5.into(), &"10,50".into()));
}

#[test]
fn settings_overrule_what_was_detected() {
    let project = TestProject::new(&[SOUND, ("Event.csv", "code,day,cue\nfair,03/04/2025,10001\n")]);
    let before = project.run(&["status", "Event.csv"]);
    project.write("percept.toml", "[[tables]]\nfiles = 'Event.csv'\ndates = 'day-first'\nlinks.cue = 'Sound'\n");
    expect![[r#"
        $ percept status Event.csv
        Event.csv
          Read as csv
          Records: 1 file, 1 table, 3 column, 1 row
          Event at A1: 1 row, key code
            names in row 1, data from row 2, separated by ','
            columns: code, day, cue
          warning at line 2: Event!B2 (day): `03/04/2025` may be day first or month first, so such cells stay text; set `dates` under [[tables]] in percept.toml
        $ percept check
        No problem found.
    "#]].assert_eq(&(before + &project.run(&["check"])));
    assert_eq!(project.ids("all() | where(day = '2025-04-03') | uses"), ["Sound.csv#Sound/10001"]);
}

#[test]
fn a_long_report_says_where_the_next_page_begins() {
    let rows: String = (1..=15).map(|id| format!("{id},lots\n")).collect();
    let project = TestProject::new(&[("Item.csv", &format!("id,price\nint,int\n{rows}"))]);
    expect![[r#"
        $ percept check --budget 70
        15 errors, 0 warnings.
        Item.csv
          :3 error: Item!B3 (price): `lots` is no int [bad-value]
          :4 error: Item!B4 (price): `lots` is no int [bad-value]
          :5 error: Item!B5 (price): `lots` is no int [bad-value]
        … 12 more (--offset 3)
        [exit 1]
    "#]]
    .assert_eq(&project.run(&["check", "--budget", "70"]));
}

#[test]
fn the_sample_project_has_no_problem() {
    assert_eq!(TestProject::sample().run(&["check", "--strict"]), "$ percept check --strict\nNo problem found.\n");
}

#[test]
fn ids_are_found_under_a_leading_name_or_a_type_and_beside_amounts() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n1001,Sword\n1002,Axe\n"),
        ("Leading.csv", "id,itemReward\n1,1001\n2,1002\n"),
        ("Measure.csv", "id,itemPrice\n1,1001\n2,1002\n"),
        ("Paired.csv", "id,items\n1,1001_5\n2,\"1002,3\"\n"),
        ("Typed.csv", "id,name,gift\nint,string,Item.id\n1,a,1001\n"),
        ("Stage.csv", "id,name,next_stage\n1.1,a,1.10\n1.10,b,\n"),
        ("Actors.json", r#"[null, {"id": 1, "itemId": 1001, "icon": "art/all.png#sword"}]"#),
        ("art/all.png", ""),
    ]);
    let users = ["Actors.json#Actors/1", "Leading.csv#Leading/1", "Paired.csv#Paired/1", "Typed.csv#Typed/1"];
    assert_eq!(project.ids("get('Item[1001]') | used_by | sort(id)"), users);
    assert_eq!(project.ids("get('Stage[1.10]') | used_by"), ["Stage.csv#Stage/1.1"]);
    assert_eq!(project.ids("get('art/all.png') | used_by"), users[..1]);
    assert_eq!(project.run(&["check"]), "$ percept check\nNo problem found.\n");
}
