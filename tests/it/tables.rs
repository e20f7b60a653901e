//! Keys between tables, names in cells and documents, and `check`.

use expect_test::expect;
use percept::Request;
use serde_json::json;

use crate::support::TestProject;

const SOUND: (&str, &str) = ("Sound.csv", "id,name\n10000,swing\n10001,twang\n");
const ENTITY: (&str, &str) =
    ("Entity.csv", "id,name,prefab\n10000,Hero,Hero\n10001,Arrow,Arrow\n10002,Bolt,Bolt\n");

#[test]
fn a_column_links_to_the_table_it_is_named_after_whatever_overlaps_more() {
    let weapons =
        ("Weapon.csv", "id,name,HitSoundId,price\n1,Axe,10000,10001\n2,Bow,10002,10000\n");
    let project = TestProject::new(&[SOUND, ENTITY, weapons]);
    assert_eq!(project.ids("get('Sound[10000]') | used_by"), ["Weapon.csv#Weapon/1"]);
    assert_eq!(project.ids("get('Entity.csv') | used_by"), [""; 0]);
    expect![[r#"
        $ percept check
        0 errors, 1 warning.
        Weapon.csv
          :3 warning: Weapon[2].HitSoundId names Sound[10002], which has no row (the link is inferred) [dangling-key]
            hint: add the row, or correct the key
        $ percept check --strict
        1 error, 0 warnings.
        Weapon.csv
          :3 error: Weapon[2].HitSoundId names Sound[10002], which has no row (the link is inferred) [dangling-key]
            hint: add the row, or correct the key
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
    assert_eq!(
        project.ids("get('Chest[1]') | uses"),
        ["Sound.csv#Sound/10000", "Sound.csv#Sound/10001"]
    );
    expect![[r#"
        $ percept --json check
        {"revision":1,"total":1,"errors":1,"offset":0,"notes":[],"results":[{"path":"Chest.csv","line":5,"severity":"error","code":"dangling-key","message":"Chest[3].noises names Sound[99], which has no row","id":"Chest.csv#Chest/3","field":"noises","cause":"Sound[99] has no row","hint":"add the row, or correct the key"}]}
        [exit 1]
    "#]].assert_eq(&project.run(&["--json", "check"]));
}

#[test]
fn a_schema_file_declares_keys() {
    let schema = r#"<module name="audio"><bean name="Chest"><var name="noise" type="int#ref=TbSound"/></bean>
        <table name="TbChest" value="Chest" input="Chest.csv"/><table name="TbSound" value="S" input="Sound.csv"/></module>"#;
    let project = TestProject::new(&[
        SOUND,
        ENTITY,
        ("Chest.csv", "id,noise\n1,10001\n"),
        ("defs/audio.xml", schema),
    ]);
    assert_eq!(
        project.json("get('Sound[10001]') | used_by")["results"][0]["links"][0]["certainty"],
        "declared"
    );
}

#[test]
fn a_distinctive_id_and_a_human_name_are_found_in_code_and_documents() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n41077,Ember Blade\n3,Rope\n"),
        ("Shop.cs", "class Shop { void Open() { Give(41077); Wait(3); } }"),
        ("design.md", "# Loot\nThe boss drops the Ember Blade.\n# Shops\nSee `Shop.Open`.\n"),
    ]);
    assert_eq!(
        project.ids("get('Item[41077]') | used_by"),
        ["Shop.cs#Shop/Open()", "design.md#Loot"]
    );
    assert_eq!(project.ids("get('Item[3]') | used_by"), [""; 0]);
    assert_eq!(project.ids("get('Shop.Open') | used_by"), ["design.md#Shops"]);
}

#[test]
fn a_path_that_is_ignored_is_not_missing_and_letter_case_is_a_warning() {
    let project = TestProject::new(&[
        (
            "Item.csv",
            "id,icon\n1,icons/axe.png\n2,icons/Bow.png\n3,icons/big.png\n4,icons/gone.png\n",
        ),
        (".gitignore", "big.png"),
    ]);
    ["axe", "bow", "big"]
        .iter()
        .for_each(|name| project.write(&format!("icons/{name}.png"), b"\x89PNG\0"));
    expect![[r#"
        $ percept check
        0 errors, 2 warnings.
        Item.csv
          :3 warning: Item[2].icon names icons/Bow.png, which is spelt icons/bow.png and is not found where case counts [letter-case]
            hint: write the path as the file's name is spelt
          :5 warning: Item[4].icon names icons/gone.png, which is not there [missing-file]
            hint: restore the file, or point at another
    "#]].assert_eq(&project.run(&["check"]));
}

#[test]
fn numbers_compare_as_numbers_by_name_or_description() {
    let cards = (
        "Cards.csv",
        "id;name;dmg\nint;string;float\n编号;名字;伤害\n1;Jab;9\n2;Slam;10,50\n3;Nuke;100\n",
    );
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
    let project =
        TestProject::new(&[SOUND, ("Event.csv", "code,day,cue\nfair,03/04/2025,10001\n")]);
    let before = project.run(&["status", "Event.csv"]);
    project.write(
        "percept.toml",
        "[[tables]]\nfiles = 'Event.csv'\ndates = 'day-first'\nlinks.cue = 'Sound'\n",
    );
    expect![[r#"
        $ percept status Event.csv
        Event.csv
          Read as csv, UTF-8 (guessed)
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
            hint: correct the cell, or the column's type
          :4 error: Item!B4 (price): `lots` is no int [bad-value]
        … 13 more (--offset 2)
        [exit 1]
    "#]]
    .assert_eq(&project.run(&["check", "--budget", "70"]));
}

#[test]
fn the_sample_project_has_no_problem() {
    assert_eq!(
        TestProject::sample().run(&["check", "--strict"]),
        "$ percept check --strict\nNo problem found.\n"
    );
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
    let users = [
        "Actors.json#Actors/1",
        "Leading.csv#Leading/1",
        "Paired.csv#Paired/1",
        "Typed.csv#Typed/1",
    ];
    assert_eq!(project.ids("get('Item[1001]') | used_by | sort(id)"), users);
    assert_eq!(project.ids("get('Stage[1.10]') | used_by"), ["Stage.csv#Stage/1.1"]);
    assert_eq!(project.ids("get('art/all.png') | used_by"), users[..1]);
    assert_eq!(project.run(&["check"]), "$ percept check\nNo problem found.\n");
}

#[test]
fn a_filter_finds_the_items_of_a_declared_list() {
    let project = TestProject::new(&[]);
    let rows: [&[&str]; 5] = [
        &["id", "effects", "costs"],
        &["int", "number[]", "number[][]"],
        &["1", "10", "1,2|3,4"],
        &["2", "9,10", "5,6"],
        &["3", "100,110", "4"],
    ];
    project.write("Move.xlsx", crate::support::workbook("Move", &rows));
    for (steps, expected) in [
        ("where(effects = 10)", "1 2"),
        ("where(effects != 10)", "3"),
        ("where(effects > 105)", "3"),
        ("where(effects = '9,10')", "2"),
        ("where(costs = 4)", "1 3"),
        ("sort(effects)", "2 1 3"),
    ] {
        assert_eq!(
            keys(&project, &format!("all() | where(kind = 'row') | {steps}")),
            expected,
            "{steps}"
        );
    }
    let row = &project.json("get('Move[1]')")["results"][0];
    assert_eq!(
        (&row["fields"]["effects"], &row["written"]["effects"]),
        (&json!([10]), &json!("10"))
    );
}

fn keys(project: &TestProject, query: &str) -> String {
    project
        .ask(Request::query(query))
        .results()
        .map(|hit| hit.name.clone())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn no_length_or_depth_costs_a_link() {
    let ids = |count: usize| {
        (0..count).map(|at| (5000 + at % 90).to_string()).collect::<Vec<_>>().join(",")
    };
    let items: String = (5000..5090).map(|id| format!("{id},Thing {id}\n")).collect();
    let deep = format!(r#"{}{{"item_id": 5089}}{}"#, r#"{"then": "#.repeat(30), "}".repeat(30));
    let sparse: String = (1..400).map(|id| format!("{id},x{id},\n")).collect();
    let icons = (0..70).map(|at| format!("art/{at}.png")).collect::<Vec<_>>().join(";");
    let project = TestProject::new(&[
        ("Item.csv", &format!("id,name\n{items}")),
        ("a_list.json", &format!(r#"[{{"id": 1, "items": [{}]}}]"#, ids(2000))),
        ("b_text.json", &format!(r#"[{{"id": 2, "items": "{}"}}]"#, ids(500))),
        ("c_entry.json", &format!(r#"{{"item_ids": [{}]}}"#, ids(2000))),
        ("d_deep.json", &format!(r#"[{{"id": 4, "script": {deep}}}]"#)),
        (
            "e_objects.json",
            r#"[{"id": 5, "items": [{"id": 5089, "count": 2}]}, {"id": 6, "items": {"5089": 2}}]"#,
        ),
        ("f_sparse.csv", &format!("id,name,itemReward\n{sparse}400,y,5089\n")),
        ("g_groups.csv", "id,item_ids\n7,\"5001,5002;5003,5089\"\n"),
        ("Set.csv", &format!("id,icons\n8,{icons}\n")),
        ("art/69.png", ""),
    ]);
    assert_eq!(
        keys(&project, "get('Item[5089]') | used_by | sort(path)"),
        "1 2 item_ids 4 5 6 400 7"
    );
    assert_eq!(keys(&project, "get('art/69.png') | used_by"), "8");
}

#[test]
fn a_key_that_looks_like_none_or_an_amount_is_still_followed() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n0,Fist\n5,Axe\n101,Bow\n"),
        ("Kit.csv", "id,item_ids\n1,0\n2,101|5\n3,101:5\n4,101|7\n"),
    ]);
    assert_eq!(keys(&project, "get('Item[0]') | used_by"), "1");
    assert_eq!(keys(&project, "get('Item[5]') | used_by"), "2");
    assert_eq!(project.run(&["check"]), "$ percept check\nNo problem found.\n");
}

#[test]
fn a_condition_on_id_or_name_also_asks_the_column() {
    let project = TestProject::new(&[
        (
            "Gear.csv",
            "id,name,kind,path\n9,Net,tool,a\n10,Axe,event,b\n11,,tool,c\n100,Bow,tool,d\n",
        ),
        ("Npc.csv", "编号,名称\n7,甲\n8,乙\n"),
    ]);
    let rows = |steps: &str| format!("by_parent('Gear') | where(kind = 'row') | {steps}");
    for (steps, expected) in [
        ("where(id >= 11)", "11 100"),
        ("where(id != 10)", "9 11 100"),
        ("where(id = 'Gear.csv#Gear/9' or id = '10')", "9 10"),
        ("where(name = 'Bow' or name = 9)", "9 100"),
        ("where(name != 'Bow')", "9 10 11"),
        ("where(not name ~ 'b*')", "9 10 11"),
        ("where(name < 'C')", "10 100"),
        ("where(name > 10)", "11 100"),
        ("where(not name)", "11"),
        ("where(name != null)", "9 10 100"),
        ("sort(id desc)", "100 11 10 9"),
    ] {
        assert_eq!(keys(&project, &rows(steps)), expected, "{steps}");
        assert_eq!(project.json(&rows(steps))["notes"], json!([]), "{steps}");
    }
    assert_eq!(keys(&project, "by_parent('Npc') | where(id > 7)"), "8");
    for (steps, name) in [
        ("where(kind = 'event')", "kind"),
        ("where(path != 'b')", "path"),
        ("sort(name)", "name"),
        ("select(kind)", "kind"),
    ] {
        let note = format!(
            "`{name}` is the record's own key; the rows' column of that name is `fields.{name}`"
        );
        assert_eq!(project.json(&rows(steps))["notes"], json!([note]), "{steps}");
    }
    assert!(project.run(&["query", &rows("where(kind = 'tool')")]).contains("`fields.kind`"));
    assert!(project.run(&["query", &rows("where(id in (9, 10))")]).contains("there is no `in`"));
}
