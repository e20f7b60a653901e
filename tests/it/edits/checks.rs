use expect_test::expect;

use super::{apply, bytes, session};
use crate::support::TestProject;

#[test]
fn types_keys_and_links_are_checked_before_anything_is_written() {
    let project = TestProject::copy_of_sample();
    let before = bytes(&project, "data/Cards.xlsx");
    let commands = [
        "Cards[1004]|数值=11|text=",
        "Cards[1004]|damage=lots|--apply|--force",
        "Cards[1004]|damage=1.5|--apply",
        "Cards[1004]|damge=1|--apply",
        "Cards[1004]|status_id=3999|--apply|--force",
        "Enemies[2003]|reward_card_ids=1004;1999|--apply",
        "Cards[1004]|id=1001|--apply|--force",
        "Cards|--add|id=1004|--apply",
        "Cards|--add|name=Nameless|--apply",
        "Cards[1004]|--delete|--apply",
        "Cards[1004]|id=1099|--apply",
        "Cards[9]|damage=1",
        "Cards[1004]",
        r#"--batch|[{"row": "Cards[1001]", "set": {"cost": 0}}, {"row": "Cards[1002]"}]|--apply"#,
    ];
    expect![[r#"
        $ percept edit Cards[1004] 数值=11 text=
        data/Cards.xlsx
          Cards!D7  Cards[1004].damage 8 → 11
          Cards!G7  Cards[1004].text Deal 8 damage and apply Burn. → (empty)
        2 cells would change. Nothing is written without --apply.
        $ percept edit Cards[1004] damage=lots --apply --force
        2> error: Cards.damage is of type int, and `lots` is not
        [exit 2]
        $ percept edit Cards[1004] damage=1.5 --apply
        2> error: Cards.damage is of type int, and `1.5` is not
        [exit 2]
        $ percept edit Cards[1004] damge=1 --apply
        2> error: Cards has no column `damge`
        2> hint: did you mean `damage`?
        [exit 2]
        $ percept edit Cards[1004] status_id=3999 --apply --force
        2> error: Cards.status_id would name Statuses[3999], which has no row
        [exit 2]
        $ percept edit Enemies[2003] reward_card_ids=1004;1999 --apply
        2> error: Enemies.reward_card_ids would name Cards[1999], which has no row (the link is inferred)
        2> hint: --force does it all the same
        [exit 2]
        $ percept edit Cards[1004] id=1001 --apply --force
        2> error: Cards[1001] would be there twice
        2> hint: choose another key, or name a key of several columns under [[tables]] in percept.toml
        [exit 2]
        $ percept edit Cards --add id=1004 --apply
        2> error: Cards[1004] would be there twice
        2> hint: choose another key, or name a key of several columns under [[tables]] in percept.toml
        [exit 2]
        $ percept edit Cards --add name=Nameless --apply
        2> error: a new row of Cards needs its key, `id`
        [exit 2]
        $ percept edit Cards[1004] --delete --apply
        2> error: Cards[1004] is referred to by Enemies[2003] (Enemies.xlsx), Combat › Burn (Combat.docx), 关卡流程 › 墓穴 (关卡设计.docx), Things/Chest (crypt.tmx), CardLibrary.STARTER_IDS (card_library.gd)
        2> hint: --force does it all the same
        [exit 2]
        $ percept edit Cards[1004] id=1099 --apply
        2> error: Cards[1004] is referred to by Enemies[2003] (Enemies.xlsx), Combat › Burn (Combat.docx), 关卡流程 › 墓穴 (关卡设计.docx), Things/Chest (crypt.tmx), CardLibrary.STARTER_IDS (card_library.gd)
        2> hint: --force does it all the same
        [exit 2]
        $ percept edit Cards[9] damage=1
        2> error: no row, asset or object is named `Cards[9]`
        2> hint: name a row as Table[key], and an object as FILE#NAME
        [exit 2]
        $ percept edit Cards[1004]
        2> error: there is nothing to change
        2> hint: give COLUMN=VALUE, or --delete
        [exit 2]
        $ percept edit --batch [{"row": "Cards[1001]", "set": {"cost": 0}}, {"row": "Cards[1002]"}] --apply
        2> error: the batch is not valid: edit 2: it needs just one of `set`, `add`, `delete`, `copy` and `move`
        2> hint: write it as [{"row": "Cards[1004]", "set": {"damage": 11}}, {"table": "Cards", "add": {"id": 1020}}, {"row": "Cards[1005]", "delete": true}]
        [exit 2]
    "#]].assert_eq(&session(&project, &commands));
    assert_eq!(bytes(&project, "data/Cards.xlsx"), before);
}

#[test]
fn a_batch_is_judged_as_a_whole() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n1,Axe\n2,Bow\n"),
        ("Shop.csv", "id,item_id\n7,1\n8,2\n"),
    ]);
    apply(
        &project,
        r#"--batch|[{"row": "Item[1]", "delete": true}, {"row": "Shop[7]", "set": {"item_id": 3}}, {"table": "Item", "add": {"id": 3, "name": "Club"}}]"#,
    );
    assert_eq!(
        [project.read("Item.csv"), project.read("Shop.csv")],
        ["id,name\n2,Bow\n3,Club\n", "id,item_id\n7,3\n8,2\n"]
    );
    apply(&project, "Item[2]|--delete|--force");
    assert_eq!(project.read("Item.csv"), "id,name\n3,Club\n");
}

#[test]
fn other_formats_are_refused() {
    let project = TestProject::new(&[(
        "units.xml",
        r#"<units><unit id="1" hp="3"/><unit id="2" hp="4"/><unit id="3" hp="5"/></units>"#,
    )]);
    expect![[r#"
        $ percept edit units[1] hp=4
        2> error: units.xml cannot be edited: only xlsx, xlsm, CSV, tab-separated text, JSON, YAML and TOML can be
        [exit 2]
    "#]].assert_eq(&session(&project, &["units[1]|hp=4"]));
}

#[test]
fn every_layout_is_edited_where_it_was_found() {
    let project = TestProject::new(&[
        ("Turned.csv", "id,1,2\nname,Axe,Bow\nprice,3,4\n"),
        (
            "Marked.csv",
            "##var,id,name,drop,drop\n##type,int,string,int,int\n,1,Rat,5,6\n,,,7,\n##,2,Old,,\n\
             ,3,Bat,8,\n",
        ),
        ("Summed.csv", "name,gold,gems\nAnn,1,2\nBob,3,4\nTotal,4,6\n"),
        ("Two.csv", "Swords\nid,name\n1,Short\n2,Long\n\nShields\nid,name\n5,Round\n6,Tall\n"),
    ]);
    let commands = [
        "Turned[2]|price=9",
        "Turned|--add|id=3|name=Club|price=1",
        "Marked[1]|drop[3]=9",
        "Marked|--add|id=4|name=Cat|drop[2]=1",
        "Summed|--add|name=Cy|gold=0|gems=0",
        "Swords|--add|id=3|name=Great",
        "Shields[5]|--delete",
    ];
    commands.iter().for_each(|command| apply(&project, command));
    let refusals = session(&project, &["Marked[1]|drop=1", "Turned[1]|--delete"]);
    let before_deleting = project.read("Marked.csv");
    apply(&project, "Marked[1]|--delete");
    let files =
        ["Turned", "Marked", "Summed", "Two"].map(|name| project.read(&format!("{name}.csv")));
    expect![[r#"
        $ percept edit Marked[1] drop=1
        2> error: Marked.drop takes 4 cells in this row
        2> hint: name one of them, from `drop[1]` to `drop[4]`
        [exit 2]
        $ percept edit Turned[1] --delete
        2> error: Turned[1] cannot be deleted: it is a column of a transposed sheet, and columns are not moved
        2> hint: delete it in a spreadsheet program
        [exit 2]
        --
        ##var,id,name,drop,drop
        ##type,int,string,int,int
        ,1,Rat,5,6
        ,,,9,
        ##,2,Old,,
        ,3,Bat,8,
        ,4,Cat,,1
        --
        id,1,2,3
        name,Axe,Bow,Club
        price,3,9,1
        --
        ##var,id,name,drop,drop
        ##type,int,string,int,int
        ##,2,Old,,
        ,3,Bat,8,
        ,4,Cat,,1
        --
        name,gold,gems
        Ann,1,2
        Bob,3,4
        Cy,0,0
        Total,4,6
        --
        Swords
        id,name
        1,Short
        2,Long
        3,Great

        Shields
        id,name
        6,Tall
    "#]]
    .assert_eq(&[refusals, before_deleting, files.join("--\n")].join("--\n"));
}

#[test]
fn dates_lists_placeholders_and_padded_keys_are_held_to_their_types() {
    let table = "id,cost,start,tags\nint,int,date,int[]\n1,-,2025-01-01,1|2\n2,3,2025-01-02,3\n";
    let project = TestProject::new(&[("Item.csv", table)]);
    for wrong in [
        "Item[2]|cost=none",
        "Item[2]|id=-",
        "Item|--add|id=01",
        "Item[2]|start=2025-02-30",
        "Item[2]|tags=a,b",
    ] {
        assert!(session(&project, &[&format!("{wrong}|--force")]).contains("[exit 2]"), "{wrong}");
    }
    apply(&project, "Item[2]|cost=-|start=2025-02-28|tags=4;5");
}

#[test]
fn the_first_of_two_tables_on_a_sheet_is_named_by_its_id() {
    let project = TestProject::new(&[]);
    let rows: [&[&str]; 8] = [
        &["id", "name"],
        &["1", "Axe"],
        &["2", "Bow"],
        &[],
        &[],
        &["level", "xp", "gold"],
        &["1", "10", "1"],
        &["2", "20", "2"],
    ];
    project.write("Game.xlsx", crate::support::workbook("Items", &rows));
    apply(&project, "Game.xlsx#Items|--add|id=3|name=Club");
    assert_eq!(project.ids("get('Club')"), ["Game.xlsx#Items/3"]);
}
