//! Composite keys, split tables, Luban's schemas and the rules of `percept.toml`.

use expect_test::expect;

use crate::support::{TestProject, workbook};

#[test]
fn a_composite_key_is_a_handle_and_is_followed_by_columns_or_pairs() {
    let project = TestProject::new(&[
        (
            "Skill.csv",
            "id,level,power\n\
        1001,1,5\n\
        1001,2,8\n\
        1002,1,3\n\
        1002,2,4\n",
        ),
        (
            "Foe.csv",
            "id,skill_id,skill_lv,level\n\
        1,1001,2,9\n\
        2,1002,3,1\n",
        ),
        (
            "Boss.csv",
            "id;skills\n\
        1;1001,1|1002,2\n",
        ),
        (
            "Book.csv",
            "id,skill_id\n\
        1,1002\n",
        ),
    ]);
    expect![[r#"
        $ percept show Skill[1001, 2]
        Skill[1001,2]  Skill.csv:3
          id=1001  level=2  power=8
        Used by: Foe[1].skill_id (Foe.csv:2) ~>
        ~> inferred: the column is named after the table, and values match
        $ percept refs Skill[1002]
        Skill[1002,1]  Skill.csv:4
        Used by 1:
        Book.csv
          :2 Book[1] refers by skill_id ~>
        ~> inferred: the column is named after the table, and values match

        Skill[1002,2]  Skill.csv:5
        Used by 2:
        Book.csv
          :2 Book[1] refers by skill_id ~>
        Boss.csv
          :2 Boss[1] refers by skills ~>
        ~> inferred: the column is named after the table, and values match
        $ percept check
        0 errors, 1 warning.
        Foe.csv
          :3 warning: Foe[2].skill_id names Skill[1002,3], which has no row (the link is inferred) [dangling-key]
            hint: add the row, or correct the key
    "#]].assert_eq(&project.run_all(&[
        "show  Skill[1001, 2]",
        "refs  Skill[1002]",
        "check",
    ]));
}

#[test]
fn edits_keep_a_composite_key_unique() {
    let project = TestProject::new(&[
        (
            "Skill.csv",
            "id,level,power\n\
        1001,1,5\n\
        1001,2,8\n\
        1002,1,3\n\
        1002,2,4\n",
        ),
        (
            "Book.csv",
            "id,skill_id\n\
        1,1002\n",
        ),
    ]);
    expect![[r#"
        $ percept edit Skill[1001,2] power=9
        Skill.csv
          C3  Skill[1001,2].power 8 → 9
        1 cell would change. Nothing is written without --apply.
        $ percept edit Skill[1001] power=9
        2> error: `Skill[1001]` names 2 rows
        2> hint: give one of these:
        2>   Skill.csv#Skill/1001,1
        2>   Skill.csv#Skill/1001,2
        [exit 2]
        $ percept edit Skill[1001,2] level=1
        2> error: Skill[1001,1] would be there twice
        2> hint: choose another key, or name a key of several columns under [[tables]] in percept.toml
        [exit 2]
        $ percept edit Skill --add id=1001 level=3 power=12
        Skill.csv
          A6  + Skill[1001,3].id 1001
          B6  + Skill[1001,3].level 3
          C6  + Skill[1001,3].power 12
        3 cells would change. Nothing is written without --apply.
        $ percept edit Skill --add id=1001 power=1
        2> error: a new row of Skill needs its key, `id` and `level`
        [exit 2]
        $ percept edit Skill[1002,2] --delete
        Skill.csv
          A5  - Skill[1002,2].id 1002
          B5  - Skill[1002,2].level 2
          C5  - Skill[1002,2].power 4
        3 cells would change. Nothing is written without --apply.
    "#]].assert_eq(&project.run_all(&[
        "edit  Skill[1001,2]  power=9",
        "edit  Skill[1001]  power=9",
        "edit  Skill[1001,2]  level=1",
        "edit  Skill  --add  id=1001  level=3  power=12",
        "edit  Skill  --add  id=1001  power=1",
        "edit  Skill[1002,2]  --delete",
    ]));
}

#[test]
fn links_follow_the_own_table_lists_of_words_and_brackets() {
    let project = TestProject::new(&[
        (
            "quest.csv",
            "id;stage;needs;giver;wait\n\
        int;int;string;int(Npc);int(seconds)\n\
        1;2;tin,coal;8;3\n\
        2;1;coal,sand;9;4\n",
        ),
        (
            "quest_stage.csv",
            "id,goal\n\
        1,Talk\n\
        2,Dig\n",
        ),
        (
            "stage.csv",
            "id,map\n\
        1,Moor\n\
        2,Cave\n",
        ),
        (
            "Ore.csv",
            "id,weight\n\
        tin,1\n\
        coal,2\n\
        sand,1\n",
        ),
        (
            "Npc.csv",
            "id,name\n\
        8,Smith\n",
        ),
    ]);
    expect![[r#"
        $ percept show quest[1]
        quest[1]  quest.csv:3
          wait=3
          stage=2 ~> quest_stage[2]
          needs=tin,coal ~> Ore[tin], Ore[coal]
          giver=8 -> Npc[8] Smith
        ~> inferred: the table is named after this table and column, and values match
        ~> inferred: the column lists words that are keys of that table alone
        $ percept refs Ore[sand]
        Ore[sand]  Ore.csv:4
        Used by 1:
        quest.csv
          :4 quest[2] refers by needs ~>
        ~> inferred: the column lists words that are keys of that table alone
        $ percept check
        1 error, 0 warnings.
        quest.csv
          :4 error: quest[2].giver names Npc[9], which has no row [dangling-key]
            hint: add the row, or correct the key
        [exit 1]
    "#]]
    .assert_eq(&project.run_all(&["show  quest[1]", "refs  Ore[sand]", "check"]));
}

#[test]
fn the_keys_of_a_json_object_name_rows() {
    let project = TestProject::new(&[
        (
            "perks.json",
            "{\"keen_eye\": {\"cost\": 1}, \"iron_gut\": {\"cost\": 2}, \"soft_step\": {\"cost\": 3}}\n",
        ),
        ("jobs.json", "[{\"id\": \"scout\", \"perks\": {\"keen_eye\": 2, \"soft_step\": 1}}]\n"),
    ]);
    expect![[r#"
        $ percept refs perks[soft_step]
        perks[soft_step]  perks.json:1
        Used by 1:
        jobs.json
          :1 jobs[scout] refers by perks ~>  [{"id": "scout", "perks": {"keen_eye": 2, "soft_step": 1}}]
        ~> inferred: the column is named after the table, and values match
    "#]].assert_eq(&project.run_all(&["refs  perks[soft_step]"]));
}

#[test]
fn numbered_files_are_one_table_only_if_their_keys_differ() {
    let project = TestProject::new(&[
        (
            "Item_1.csv",
            "id,name\n\
        1,Rope\n",
        ),
        (
            "Item_2.csv",
            "id,name\n\
        2,Lamp\n",
        ),
        (
            "Wave1.csv",
            "id,size\n\
        1,4\n",
        ),
        (
            "Wave2.csv",
            "id,size\n\
        1,6\n",
        ),
        (
            "Shop.csv",
            "id,item_id,wave\n\
        7,1,1\n\
        8,2,1\n\
        9,3,1\n",
        ),
    ]);
    expect![[r#"
        $ percept show Shop[8]
        Shop[8]  Shop.csv:3
          wave=1
          item_id=2 ~> Item_2[2] Lamp
        ~> inferred: the column is named after the table, and values match
        $ percept check
        0 errors, 1 warning.
        Shop.csv
          :4 warning: Shop[9].item_id names Item_1[3], which has no row (the link is inferred) [dangling-key]
            hint: add the row, or correct the key
    "#]].assert_eq(&project.run_all(&["show  Shop[8]", "check"]));
}

#[test]
fn luban_gives_keys_folders_and_the_references_in_beans() {
    let project = TestProject::new(&[
        (
            "Defines/game.xml",
            "<module name=\"game\">\n\
        <bean name=\"Stack\"><var name=\"count\" type=\"int\"/><var name=\"item\" type=\"int#ref=TbItem\"/></bean>\n\
        <bean name=\"Chest\"><var name=\"id\" type=\"int\"/><var name=\"kind\" type=\"string\"/>\n\
        <var name=\"loot\" type=\"(list#sep=|),Stack\"/><var name=\"odds\" type=\"map,int,(int#ref=TbItem)\"/>\n\
        <var name=\"prize\" type=\"Stack\"/></bean>\n\
        <table name=\"TbItem\" value=\"Item\" input=\"items\" index=\"id\"/>\n\
        <table name=\"TbChest\" value=\"Chest\" input=\"chest.csv\" index=\"id+kind\" mode=\"list\"/>\n\
        </module>\n",
        ),
        (
            "Datas/items/a.csv",
            "##var,id,name\n\
        ,1,Rope\n\
        ,2,Lamp\n",
        ),
        (
            "Datas/items/deep/b.csv",
            "##var,id,name\n\
        ,3,Tent\n\
        ,2,Torch\n",
        ),
        (
            "Datas/chest.csv",
            "##var;id;kind;loot;odds;prize;\n\
        ##var;;;;;count;item\n\
        ;5;wood;2,1|1,3;1,2;3;1\n\
        ;5;iron;1,4;;;\n\
        ;6;iron;;;;\n",
        ),
    ]);
    expect![[r#"
        $ percept show chest[5,wood]
        chest[5,wood]  Datas/chest.csv:3
          id=5  kind=wood
          loot=2,1|1,3 -> a[1] Rope, b[3] Tent
          odds=1,2 -> a[2] Lamp
          prize.count=3
          prize.item=1 -> a[1] Rope
        $ percept refs b[3]
        b[3] Tent  Datas/items/deep/b.csv:2
        Used by 1:
        Datas/chest.csv
          :3 chest[5,wood] refers by loot
        $ percept check
        2 errors, 0 warnings.
        Datas/chest.csv
          :4 error: chest[5,iron].loot names a[4], which has no row [dangling-key]
            hint: add the row, or correct the key
        Datas/items/deep/b.csv
          :3 error: b[2] is there twice: in Datas/items/a.csv:3 and here [duplicate-key]
            hint: give one of the rows another key, or delete it
        [exit 1]
    "#]]
    .assert_eq(&project.run_all(&["show  chest[5,wood]", "refs  b[3]", "check"]));
}

#[test]
fn a_rule_may_name_sheets_by_a_glob_and_says_when_it_matches_nothing() {
    let project = TestProject::new(&[(
        "percept.toml",
        "[[tables]]\n\
        sheet = \"Ar*\"\n\
        key = \"name + tier\"\n\
        title = \"label\"\n\
        [[tables]]\n\
        sheet = \"Shields\"\n\
        names = 2\n",
    )]);
    project.write("Gear.xlsx", workbook("Arms", &[&["id", "name", "tier"], &["1", "Axe", "2"]]));
    expect![[r#"
        $ percept status Gear.xlsx
        Gear.xlsx
          Read as workbook
          Records: 1 file, 1 table, 3 column, 1 row
          Arms at Arms!A1: 1 row, key name+tier
            names in row 1, data from row 2
            columns: id, name, tier
          warning: the [[tables]] rule with `sheet = "Ar*"` applies to no table with a column `label`
          warning: the [[tables]] rule with `sheet = "Shields"` matches no sheet
        $ percept check
        0 errors, 2 warnings.
        percept.toml
          warning: the [[tables]] rule with `sheet = "Ar*"` applies to no table with a column `label` [unmatched-rule]
            hint: correct the rule in percept.toml, or delete it
          warning: the [[tables]] rule with `sheet = "Shields"` matches no sheet [unmatched-rule]
    "#]].assert_eq(&project.run_all(&["status  Gear.xlsx", "check"]));
}

#[test]
fn a_column_under_a_two_row_header_answers_to_its_own_name() {
    let project = TestProject::new(&[(
        "Unit.csv",
        "id,attack,,defence,\n\
        ,power,range,armour,range\n\
        1,5,1,2,0\n\
        2,7,3,1,0\n",
    )]);
    expect![[r#"
        $ percept edit Unit[1] power=6
        Unit.csv
          B3  Unit[1].attack.power 5 → 6
        1 cell would change. Nothing is written without --apply.
        $ percept edit Unit[1] range=6
        2> error: Unit has several columns `range`
        2> hint: name one of them: attack.range, defence.range
        [exit 2]
        $ percept show Unit.armour
        Unit.defence.armour  Unit.csv D1
          defence.armour
        Unit[1]  2
        Unit[2]  1
        $ percept query all() | where(power > 6)
        Unit[2]  Unit.csv:4
          attack.power=7, attack.range=3, defence.armour=1, defence.range=0
    "#]]
    .assert_eq(&project.run_all(&[
        "edit  Unit[1]  power=6",
        "edit  Unit[1]  range=6",
        "show  Unit.armour",
        "query  all() | where(power > 6)",
    ]));
}
