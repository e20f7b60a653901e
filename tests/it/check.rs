//! The checks of saved values, ids, signals, node paths and inputs, and what a team can set.

use std::fs;

use expect_test::expect;
use serde_json::Value;

use crate::games::{KEEP, card, godot, meta, unity};
use crate::support::TestProject;

#[test]
fn unity_mistakes_are_found_and_a_lost_value_is_not_shown_as_live() {
    let project = unity();
    assert_eq!(project.run(&["check"]), "$ percept check\nNo problem found.\n");
    project.replace("Assets/Card.cs", "int cost", "int price");
    project.write("Assets/Wall.asset", card("Wall", 7));
    project.write("Assets/Fence.asset", card("Fence", 0));
    project.write("Assets/Fence.asset.meta", meta('4'));
    project.write("Assets/Shield.asset.meta", meta('9'));
    expect![[r#"
        $ percept check
        3 errors, 1 warning, in 7 places.
        Assets/Door.prefab
          :17 error: Door › Door, by prize, refers to 33333333333333333333333333333333, a GUID that no file has [missing-file]
            hint: restore the file, or point at another
        Assets/Fence.asset.meta
          error: Fence.asset has the same GUID as Assets/Wall.asset: 44444444444444444444444444444444 [duplicate-guid]
            2 places, also Assets/Wall.asset.meta
            hint: give the copy an id of its own: delete its .meta file or its uid, and open the editor
        Assets/Wall.asset
          error: Wall.asset saves action = 7, which is no member of Action [bad-enum-value]
            hint: choose a member in the editor, or give the enum a member with that number
        Assets/Fence.asset
          warning: Fence.asset saves cost = 2, and Card has no such field [lost-value]
            3 places, also Assets/Shield.asset, Assets/Wall.asset
            hint: if the field was renamed, give it [FormerlySerializedAs]; if it was deleted, save these files again
        [exit 1]
        $ percept show Shield.asset
        Assets/Shield.asset
        Shield.asset is a Card that runs Assets/Card.cs.
          action=Block
          cost=2 (lost: the script has no such field)
    "#]].assert_eq(&project.run_all(&["check", "show  Shield.asset"]));
}

#[test]
fn values_that_a_base_an_old_name_or_a_wrapper_may_take_are_not_lost() {
    for (old, new) in [
        ("ScriptableObject {\n  public Action action;", "LibraryObject {"),
        ("public int cost", "[FormerlySerializedAs(\"cost\")] public int price"),
        ("{ Attack, Block, Heal }", "{ Attack = Library.First, Block, Heal }"),
    ] {
        let project = unity();
        project.replace("Assets/Card.cs", old, new);
        assert!(project.run(&["check"]).contains("No problem"), "{new}");
    }
}

#[test]
fn godot_mistakes_are_found_but_not_what_the_engine_has_or_code_asks_for_first() {
    let project = godot();
    assert_eq!(project.run(&["check"]), "$ percept check\nNo problem found.\n");
    project.write("flag.png", [0]);
    let remaps = "[locale]\nremaps={\n\"res://flag.png\": [\"res://flag.png:ja\"]\n}\n\n[input]";
    project.replace("project.godot", "[input]", remaps);
    project.replace(
        "keep.tscn",
        "z_index = 2\nscript = ExtResource(\"1\")\n",
        "z_index = 2\nscript = ExtResource(\"1\")\nz_index = 2\n",
    );
    project.replace("keep.gd", "signal rung\n@export var guards", "signal tolled\n@export var men");
    project.replace("keep.tscn", "\"Gate\"", "\"Portcullis\"");
    project.replace("project.godot", "ring=", "pull=");
    expect![[r#"
        $ percept check
        2 errors, 2 warnings.
        keep.gd
          :10 error: sleep() asks for the input ring, which project.godot does not have [missing-action]
            hint: correct the name, or add it to the project's input settings
        keep.tscn
          :13 error: Keep, by rung, connects the signal rung, which keep.gd does not have [missing-signal]
            hint: connect the signal under its present name, or remove the connection
        keep.gd
          :6 warning: wake() asks for the node Gate, which keep.tscn does not have there [missing-child]
            hint: correct the path, or give the node its old name and place
        keep.tscn
          :5 warning: Keep saves guards = 3, and keep.gd has no such field [lost-value]
            hint: if the field was renamed, set the values again; if it was deleted, save these files again
        [exit 1]
    "#]].assert_eq(&project.run(&["check"]));
}

#[test]
fn an_axis_that_unitys_input_manager_lacks_is_found() {
    let project = unity();
    project.write(
        "ProjectSettings/InputManager.asset",
        "%YAML 1.1\n--- !u!13 &1\nInputManager:\n  m_Axes:\n  - m_Name: Jump\n",
    );
    let code = r#"bool Go() => Input.GetButton("Jump") || Input.GetButton("Dash") || pad.GetAxis("X") > 0;"#;
    project.replace(
        "Assets/Door.cs",
        "public float speed;",
        &format!("public float speed; {code}"),
    );
    expect![[r#"
        $ percept check
        0 errors, 1 warning.
        Assets/Door.cs
          :4 warning: Door.Go() asks for the input Dash, which InputManager.asset does not have [missing-action]
            hint: correct the name, or add it to the project's input settings
    "#]].assert_eq(&project.run(&["check"]));
}

#[test]
fn a_levels_property_that_names_a_missing_row_is_found() {
    let chest = |id: u32, item: u32| {
        format!(
            r#"<object id="{id}" name="Chest{id}"><properties><property name="item_id" type="int" value="{item}"/></properties></object>"#
        )
    };
    let map = format!(
        "<map orientation=\"orthogonal\"><objectgroup name=\"Things\">\n{}\n{}</objectgroup></map>",
        chest(1, 1001),
        chest(2, 1003)
    );
    let project =
        TestProject::new(&[("Item.csv", "id,name\n1001,Axe\n1002,Bow\n"), ("cave.tmx", &map)]);
    expect![[r#"
        $ percept check
        0 errors, 1 warning.
        cave.tmx
          :3 warning: Things/Chest2, by item_id, names Item[1003], which has no row [dangling-key]
            hint: add the row, or correct the key
    "#]]
    .assert_eq(&project.run(&["check"]));
}

#[test]
fn what_only_looks_like_a_broken_reference_is_not_reported() {
    let entry = |end: &str| format!("msgid \"{} {end}\"\nmsgstr \"x\"\n\n", "word ".repeat(60));
    let project = TestProject::new(&[
        // Keys that differ only far into their text.
        ("de.po", &(entry("Godot") + &entry("Unity"))),
        // A pattern, and a tool's inputs that another tool makes.
        ("docs/intro.md", "# Intro"),
        ("build.json", r#"{"files": ["docs/intro.md", "docs/**.md"]}"#),
        (
            "manifest.json",
            r#"[{"source": "docs/intro.md"}, {"source": "docs/api.yml"}, {"source": "docs/gone.md"}]"#,
        ),
        ("docs/toc.yml", ""),
        (
            "site.json",
            r#"[{"from": "docs/toc.yml"}, {"from": "docs/a.yml"}, {"from": "docs/b.yml"}]"#,
        ),
        // A property that is named like a list in some data file.
        ("style.json", r#"{"text": [{"font": "a", "size": 1}, {"font": "b", "size": 2}]}"#),
        (
            "cave.tmx",
            r#"<map orientation="orthogonal"><objectgroup name="Signs"><object id="1" name="Sign">
            <properties><property name="text" value="East"/></properties></object></objectgroup></map>"#,
        ),
        // Small numbers under a name that shares a word with another table.
        ("boss_waves.csv", "id,size\n1,5\n2,8\n"),
        ("plans.csv", "id,boss_phase_key\n1,1\n2,2\n3,3\n4,4\n"),
    ]);
    expect![[r#"
        $ percept check
        0 errors, 1 warning.
        manifest.json
          :1 warning: manifest[docs/gone.md].source names docs/gone.md, which is not there [missing-file]
            hint: restore the file, or point at another
    "#]].assert_eq(&project.run(&["check"]));
}

/// A Godot project in which each of some scenes has a script that is not there.
fn broken_scenes(paths: &[&str], script: &str) -> TestProject {
    let project = godot();
    paths.iter().for_each(|path| project.write(path, KEEP.replace("keep.gd", script)));
    project
}

#[test]
fn findings_fold_by_cause_and_an_empty_submodule_is_one() {
    let project = broken_scenes(&["a.tscn", "b.tscn", "addons/pack/c.tscn"], "gone.gd");
    project.write("d.tscn", KEEP.replace("keep.gd", "shared/one.gd"));
    project.write("e.tscn", KEEP.replace("keep.gd", "shared/two.gd"));
    project.write(".gitmodules", "[submodule \"shared\"]\n\tpath = shared\n");
    expect![[r#"
        $ percept check
        2 errors, 0 warnings, in 5 places.
        a.tscn
          :7 error: Keep names gone.gd, which is not there [missing-script]
            3 places, also b.tscn:7, addons/pack/c.tscn:7
            hint: restore the script, attach another, or remove the component
        d.tscn
          :7 error: Keep names shared/one.gd, which is not there; the submodule shared is empty [missing-script]
            2 places, also e.tscn:7
            hint: run `git submodule update --init --recursive`
        [exit 1]
    "#]].assert_eq(&project.run(&["check"]));
    let output = project.command().args(["check", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["total"], &report["errors"]), (&5.into(), &4.into()));
    assert_eq!(report["results"][4]["origin"], "vendored");
}

#[test]
fn vendored_files_fail_nothing_and_the_settings_decide_on_the_rest() {
    let project = broken_scenes(&["addons/pack/a.tscn"], "gone.gd");
    assert!(!project.run(&["check", "--strict"]).contains("[exit"));
    project.write("sandbox/b.tscn", KEEP.replace("keep.gd", "gone.gd"));
    project.replace("keep.gd", "var guards", "var men");
    project.replace("keep.gd", "$Gate", "$Door");
    let settings = "[check]\nignore = ['sandbox/', 'addons']\nseverity = { lost-value = 'error', missing-child = 'off' }";
    project.write("percept.toml", settings);
    let configured = project.run(&["check"]);
    project.write("percept.toml", "[check.severity]\nlost-values = 'off'");
    expect![[r#"
        $ percept check
        1 error, 0 warnings.
        keep.tscn
          :5 error: Keep saves guards = 3, and keep.gd has no such field [lost-value]
            hint: if the field was renamed, set the values again; if it was deleted, save these files again
        [exit 1]
        $ percept check
        2> error: percept.toml: [check]: no problem has the code `lost-values`; did you mean `lost-value`?
        [exit 2]
    "#]].assert_eq(&(configured + &project.run(&["check"])));
}

#[test]
fn a_baseline_accepts_what_was_there_after_lines_rows_and_files_have_moved() {
    let project = broken_scenes(&["old/a.tscn"], "gone.gd");
    project.write("Item.csv", "id,cost\nint,int\n1,3\n2,many\n3,4\n");
    let file = project.root.join("baseline.json");
    let run = |flag: &str| {
        project
            .run(&["check", flag, file.to_str().unwrap()])
            .replace(file.to_str().unwrap(), "FILE")
    };
    let mut said =
        run("--baseline").lines().last().unwrap().to_owned() + "\n" + &run("--write-baseline");
    project.write(
        "new/a.tscn",
        project.read("old/a.tscn").replace("[node name=\"Keep\"", "\n\n[node name=\"Fort\""),
    );
    fs::remove_dir_all(project.root.join("old")).unwrap();
    project.replace("Item.csv", "1,3\n", "1,3\n7,7\n");
    said += &run("--baseline");
    project.write("b.tscn", project.read("new/a.tscn"));
    said += &(run("--baseline") + &project.read("baseline.json"));
    expect![[r#"
        [exit 2]
        $ percept check --write-baseline FILE
        No new problem found. The baseline accepts 2 problems.
        $ percept check --baseline FILE
        No new problem found. The baseline accepts 2 problems.
        $ percept check --baseline FILE
        1 error, 0 warnings. The baseline accepts 2 problems.
        b.tscn
          :9 error: Fort names gone.gd, which is not there [missing-script]
            hint: restore the script, attach another, or remove the component
        [exit 1]
        {
          "accepted": [
            "Item.csv: [bad-value] Item! (cost): `many` is no int",
            "old/a.tscn: [missing-script] names gone.gd, which is not there"
          ]
        }
    "#]]
    .assert_eq(&said);

    let script = project.root.join("keep.gd");
    assert!(
        project
            .run(&["check", "--write-baseline", script.to_str().unwrap()])
            .contains("is not a baseline")
    );
    assert!(project.read("keep.gd").starts_with("extends"));
}
