//! Tables, the files that they are exported to, and the classes that hold their rows.

use expect_test::expect;

use crate::support::{TestProject, workbook};

const JSON: &str = r#"[{"Id": 1, "Name": "Wren", "MaxHp": "64", "Job": 0, "Drops": [7, 8]},
    {"Id": 2, "Name": "Tarn", "MaxHp": "48", "Job": 1, "Drops": []},
    {"Id": 3, "Name": "Moss", "MaxHp": "52", "Job": 1, "Drops": [9]}]"#;
const LUA: &str = "return {\n[1] = {name=\"Wren\", max_hp=64},\n[2] = {name='Tarn', max_hp=48},\n[3] = {name=\"Moss\", max_hp=52},\n}\n";
const CODE: &str = "class DRHero {\n  public int Id; public string Name;\n  public int MaxHp { get; private set; }\n  \
    void Parse() { MaxHp = 1; }\n}\nclass Unit {\n  int Full(DRHero row) { return row.MaxHp; }\n}\n";

fn project() -> TestProject {
    let project = TestProject::new(&[
        ("out/hero.json", JSON),
        ("out/hero.lua", LUA),
        ("out/hero.bytes", "\0\x01"),
        ("Hero.cs", CODE),
    ]);
    let rows: [&[&str]; 4] = [
        &["id", "name", "max_hp", "job", "drops", "remark"],
        &["1", "Wren", "64", "Mage", "7;8", "ask Kim"],
        &["2", "Tarn", "48", "Monk", "", ""],
        &["3", "Moss", "52", "Monk", "9", ""],
    ];
    project.write("hero.xlsx", workbook("hero", &rows));
    project
}

#[test]
fn an_export_is_stale_once_its_table_is_edited() {
    expect![[r#"
        $ percept check
        No problem found.
        $ percept edit hero[1] max_hp=70 --apply
        hero.xlsx
          hero!C2  hero[1].max_hp 64 → 70
        ! hero has to be exported again, to out/hero.bytes, out/hero.json, out/hero.lua
        Wrote 1 cell. `percept edit --undo` takes that back.
        $ percept edit hero --add id=4 name=Ash max_hp=5 --apply
        hero.xlsx
          hero!A5  + hero[4].id 4
          hero!B5  + hero[4].name Ash
          hero!C5  + hero[4].max_hp 5
        ! hero has to be exported again, to out/hero.bytes, out/hero.json, out/hero.lua
        Wrote 3 cells. `percept edit --undo` takes that back.
        $ percept check
        4 errors, 0 warnings.
        hero.xlsx
          error: hero[1] differs from out/hero.json: max_hp is 70 here and 64 there, at hero!A2 [stale-export]
            hint: export the table again; if the file is no export of it, set `exports` under [[tables]] in percept.toml
          error: hero has 1 row that out/hero.json lacks: 4, at hero!A1 [stale-export]
          error: hero[1] differs from out/hero.lua: max_hp is 70 here and 64 there, at hero!A2 [stale-export]
          error: hero has 1 row that out/hero.lua lacks: 4, at hero!A1 [stale-export]
        [exit 1]
    "#]].assert_eq(&project().run_all(&[
        "check",
        "edit  hero[1]  max_hp=70  --apply",
        "edit  hero  --add  id=4  name=Ash  max_hp=5  --apply",
        "check",
    ]));
}

#[test]
fn the_impact_of_a_column_reaches_exports_and_the_readers_of_its_member() {
    expect![[r#"
        $ percept impact hero.xlsx#hero/columns/max_hp
        hero.max_hp  hero.xlsx hero!C1
        Affects 5 records.
        Directly:
        Hero.cs
          :3 DRHero.MaxHp uses by (export) ~>
        out/hero.bytes
          uses by (export) ~>
        out/hero.json
          hero.MaxHp uses by (export) ~>
        out/hero.lua
          hero.max_hp uses by (export) ~>
        2 links away:
        Hero.cs
          :7 Unit.Full() uses DRHero.MaxHp
        ~> inferred: its class is named after the table, and its members after the columns
        ~> inferred: its name makes it an export of the table
        ~> inferred: its name, columns and keys make it an export of the table
        $ percept query rows(hero) | stats(max_hp)
        count | sum | min | median | mean | max | outliers
        3 | 164 | 48 | 52 | 54.6667 | 64 | 
    "#]]
    .assert_eq(
        &project().run_all(&[
            "impact  hero.xlsx#hero/columns/max_hp",
            "query  rows(hero) | stats(max_hp)",
        ]),
    );
}

#[test]
fn a_translation_is_no_export_and_the_settings_overrule_names() {
    let project = TestProject::new(&[
        ("text.csv", "id,text\n1,Hello\n2,Bye\n"),
        ("de/text.json", r#"[{"id": 1, "text": "Hallo"}, {"id": 2, "text": "Tschau"}]"#),
        ("item.csv", "id,cost,mass\n1,5,1\n2,6,2\n"),
        ("item.json", r#"[{"id": 1, "cost": 5, "mass": 1}, {"id": 2, "cost": 9, "mass": 2}]"#),
        (
            "out/item_all.json",
            r#"[{"id": 1, "cost": 7, "mass": 1}, {"id": 2, "cost": 6, "mass": 2}]"#,
        ),
    ]);
    let inferred = project.run(&["check"]);
    project
        .write("percept.toml", "[[tables]]\nfiles = 'item.csv'\nexports = ['out/{name}_*.json']\n");
    expect![[r#"
        $ percept check
        1 error, 0 warnings.
        item.csv
          :3 error: item[2] differs from item.json: cost is 6 here and 9 there [stale-export]
            hint: export the table again; if the file is no export of it, set `exports` under [[tables]] in percept.toml
        [exit 1]
        $ percept check
        1 error, 0 warnings.
        item.csv
          :2 error: item[1] differs from out/item_all.json: cost is 5 here and 7 there [stale-export]
            hint: export the table again; if the file is no export of it, set `exports` under [[tables]] in percept.toml
        [exit 1]
    "#]].assert_eq(&(inferred + &project.run(&["check"])));
}

#[test]
fn an_export_is_edited_only_by_force() {
    let project = project();
    project.write("out/hero.csv", "id,name,max_hp\n1,Wren,64\n2,Tarn,48\n3,Moss,52\n");
    expect![[r#"
        $ percept edit out/hero.csv#hero/1 max_hp=1
        2> error: out/hero.csv is exported from hero.xlsx, so the next export would undo this edit
        2> hint: edit that table, or this file all the same with --force
        [exit 2]
    "#]]
    .assert_eq(&project.run_all(&["edit  out/hero.csv#hero/1  max_hp=1"]));
}
