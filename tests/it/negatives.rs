//! A claim that something is not used, or not there, looks in the files that were not understood
//! first.

use expect_test::expect;

use crate::support::TestProject;

const GUID: &str = "0123456789abcdef0123456789abcd01";
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

fn meta(guid: &str) -> String {
    format!("fileFormatVersion: 2\nguid: {guid}\n")
}

fn possible(project: &TestProject, statement: &str) -> Vec<String> {
    project.ask(percept::Request::query(statement)).possible().map(|hit| hit.path.clone()).collect()
}

fn unused(project: &TestProject) -> [Vec<String>; 2] {
    let report = project.open().check_unused(Default::default(), &Default::default()).unwrap();
    [report.results, report.possible]
        .map(|problems| problems.into_iter().map(|problem| problem.path).collect())
}

#[test]
fn an_asset_is_possibly_used_where_its_name_or_id_stands() {
    let project = TestProject::new(&[
        ("bat.png", "\0"),
        ("bat.png.meta", &meta(GUID)),
        ("crow.png", "\0"),
        (
            "crow.png.meta",
            r#"{"uuid": "5f3c1a2e-0b1d-4e6f-8a9b-0c1d2e3f4a5b", "displayName": "newt"}"#,
        ),
        ("frog.png", "\0"),
        ("mole.png", "\0"),
        ("moss.png", "\0"),
        ("Resources/rock.fbx", "\0\0Textures\\moss.png\0newt\0"),
        ("newt.png", "\0"),
        ("intro.cutscene", "show frog\nshow newton\n"),
        (
            "main.scene.json",
            r#"[{"sprite": {"__uuid__": "5f3c1a2e-0b1d-4e6f-8a9b-0c1d2e3f4a5b@f9941"}}]"#,
        ),
        ("Spawner.cs", "class Spawner { void Run() { int newt = Load(\"mole\"); } }"),
    ]);
    // A binary scene has each byte of a GUID with its digits swapped.
    let swapped = b"\x10\x32\x54\x76\x98\xba\xdc\xfe\x10\x32\x54\x76\x98\xba\xdc\x10";
    project.write("Resources/cave.unity", [&[0; 32][..], swapped].concat());
    assert_eq!(
        unused(&project),
        [vec!["newt.png"], vec!["bat.png", "crow.png", "frog.png", "mole.png", "moss.png"]]
    );
    assert_eq!(possible(&project, "get('bat.png') | impact"), ["Resources/cave.unity"]);
    expect![[r#"
        $ percept refs frog.png
        frog.png
        No certain use.
        Possible (the name matches, some in a file that is not fully understood):
        intro.cutscene
          :1 refers  show frog
        ! Not read, saved in binary form: Resources/cave.unity
        $ percept refs newt.png
        newt.png
        No known use.
        ! Not read, saved in binary form: Resources/cave.unity
    "#]]
    .assert_eq(&(project.run(&["refs", "frog.png"]) + &project.run(&["refs", "newt.png"])));
}

#[test]
fn an_asset_is_possibly_used_where_code_completes_its_path() {
    let code = "load('fx/spark_' + n); load(`map${n}`); load(`art/icons/${name}`); say('rock');";
    let assets = ["art/icons/bow.png", "fx/spark_12.png", "map07.png", "rock2.png"];
    let project =
        TestProject::new(&[&assets.map(|path| (path, "\0"))[..], &[("a.ts", code)]].concat());
    assert_eq!(unused(&project), [&assets[3..], &assets[..3]]);
}

#[test]
fn an_asset_is_possibly_used_where_a_parsed_text_or_the_end_of_a_path_names_it() {
    let used = ["frog.png", "house_burned.png", "lamp.png", "plan.png", "well.png"];
    let project = TestProject::new(&[
        ("project.godot", "[locale]\nremaps={\"res://a.webp\": [\"res://flag_japan.webp:ja\"]}\n"),
        ("flag_japan.webp", "\0"),
        ("talk.yarn", "title: Start\n---\n<<portrait frog>>\n===\n"),
        ("building.lua", "load(node.name .. '_burned.png')"),
        ("cave.bin", "\0\0lamp.png\0"),
        ("notes.md", "# Plan\n![](plan.png) The spare one is gone.\n"),
        ("town.map2", "\0\0\0w\0e\0l\0l\0.\0p\0n\0g\0"),
        ("spare.png", "\0"),
    ]);
    used.iter().for_each(|path| project.write(path, "\0"));
    assert_eq!(unused(&project), [&["spare.png"][..], &used]);
}

#[test]
fn a_row_is_possibly_used_where_a_dialogue_a_value_or_a_string_has_its_key() {
    let project = TestProject::new(&[
        ("item.csv", "id,name\n1001,A\n1002,B\n1004,C\n1005,D\n1008,E\n1009,F\n1200,G\n"),
        ("skill.csv", "id,power\nfireball,3\nheal,4\nfrost,5\n"),
        ("mail.csv", "id,gift,price\n1,1001*2|1002*1,1200\n"),
        ("a.yarn", "title: Start\n---\n<<give_item 1005>>\n===\n"),
        ("a.ink", "== start ==\n~ give_item(1004)\n"),
        ("a.tres", "[gd_resource type=\"Resource\" format=3]\n\n[resource]\nreward = 1008\n"),
        ("a.cutscene", "give item_1009\n"),
        ("a.gd", "func run(frost):\n\tcast(\"fireball\", frost)\n"),
        ("a.lua", "return {skill = 'heal'}\n"),
    ]);
    for (row, files) in [
        ("item[1001]", &["mail.csv"][..]),
        ("item[1002]", &["mail.csv"]),
        ("item[1004]", &["a.ink"]),
        ("item[1005]", &["a.yarn"]),
        ("item[1008]", &["a.tres"]),
        ("item[1009]", &["a.cutscene"]),
        ("item[1200]", &[]),
        ("skill[fireball]", &["a.gd"]),
        ("skill[heal]", &["a.lua"]),
        ("skill[frost]", &[]),
    ] {
        let users = project.ask(percept::Request::query(format!("get('{row}') | used_by")));
        let paths: Vec<&str> =
            users.results().chain(users.possible()).map(|hit| &*hit.path).collect();
        assert_eq!(paths, files, "{row}");
    }
}

#[test]
fn nothing_is_called_unused_while_a_level_is_not_there_to_be_searched() {
    let project = TestProject::new(&[("newt.png", "\0"), ("Resources/cave.unity", LFS_POINTER)]);
    assert_eq!(unused(&project), [vec![], vec!["newt.png"]]);
}

#[test]
fn code_is_possibly_used_by_a_scene_that_is_only_data() {
    let project = TestProject::new(&[
        ("Menu.ts", "export class Menu { onSkillClick() {} close() {} open() {} }"),
        ("Menu.ts.meta", r#"{"uuid": "fc991dd7-0033-4b80-9d41-c8a86a702e59"}"#),
        ("a.json", r#"{"__type__": "fc9913XADNLgJ1ByKhqcC5Z", "handler": "close"}"#),
        ("b.json", r#"{"handler": "onSkillClick", "door": "open"}"#),
    ]);
    for (handle, files) in [
        ("Menu", &["a.json"][..]),
        ("Menu.close", &["a.json"]),
        ("onSkillClick", &["b.json"]),
        ("Menu.open", &[]),
    ] {
        assert_eq!(possible(&project, &format!("get('{handle}') | used_by")), files, "{handle}");
    }
}

#[test]
fn a_row_whose_key_stands_in_such_a_file_is_not_deleted_without_force() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n3,Rope\n4,Lamp\n41077,Blade\n41078,Bow\n"),
        ("export/Item.json", r#"[{"id": 4}, {"id": 41078}]"#),
        ("intro.cutscene", "give item 3\nwait 4\nreward 41077\nzoom 1.41078\n"),
    ]);
    for (row, is_refused) in [
        ("Item.csv[3]", true),
        ("Item.csv[4]", false),
        ("Item.csv[41077]", true),
        ("Item.csv[41078]", false),
    ] {
        let printed = project.run(&["edit", row, "--delete"]);
        assert_eq!(
            printed.contains("intro.cutscene") && printed.contains("[exit 2]"),
            is_refused,
            "{printed}"
        );
        let forced = project.run(&["edit", row, "--delete", "--force"]);
        assert!(forced.contains("would change"), "{forced}");
    }
    project.write("Quest.xlsx", LFS_POINTER);
    assert!(project.run(&["edit", "Item.csv[4]", "--delete"]).contains("Quest.xlsx"));
}

#[test]
fn a_method_that_an_unread_script_may_have_is_no_error() {
    let scene = "[gd_scene format=3]\n\
        [ext_resource type=\"Script\" path=\"res://door.gd\" id=\"1\"]\n\
        [node name=\"Door\" type=\"Node\"]\nscript = ExtResource(\"1\")\n\
        [connection signal=\"ready\" from=\".\" to=\".\" method=\"creak\"]\n\
        [connection signal=\"ready\" from=\".\" to=\".\" method=\"slam\"]\n";
    let files = [
        ("project.godot", ""),
        ("door.tscn", scene),
        ("door.gd", "extends Hinge\n"),
        ("hinge.nim", "proc creak() = discard\n"),
    ];
    expect![[r#"
        $ percept check
        1 error, 1 warning.
        door.tscn
          :6 error: Door, by ready, calls slam(), which door.gd does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
          :5 warning: Door, by ready, calls creak(), which door.gd does not have; it is possible that hinge.nim has it, which is not fully understood [missing-method]
        [exit 1]
    "#]].assert_eq(&TestProject::new(&files).run(&["check"]));
}

#[cfg(unix)]
#[test]
fn a_package_behind_a_symbolic_link_is_there_and_may_use_things() {
    let prefab = format!(
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!1 &1\n\
         GameObject:\n  m_Name: Door\n  m_Component:\n  - component: {{fileID: 2}}\n\
        --- !u!114 &2\nMonoBehaviour:\n  m_GameObject: {{fileID: 1}}\n  m_Script: {{fileID: \
         11500000, guid: {GUID}, type: 3}}\n  speed: 2\n"
    );
    let project = TestProject::new(&[
        ("Assets/Door.prefab", &prefab),
        ("Assets/Loader.cs", "class Loader { void Run() { Resources.Load(\"Fx/Spark\"); } }"),
        ("Assets/newt.png", "\0"),
        ("Packages/manifest.json", "{}"),
    ]);
    assert!(project.run(&["check"]).contains("1 error, 1 warning"));
    for (file, text) in [
        ("Runtime.meta", meta(&"a".repeat(32))),
        ("Runtime/Hinge.cs.meta", meta(GUID)),
        ("Runtime/Hinge.cs", "Load(\"newt.png\")".into()),
    ] {
        project.write(&format!("../kit/{file}"), text);
    }
    for file in ["Resources.meta", "Resources/Fx.meta", "Resources/Fx/Spark.prefab.meta"] {
        project.write(&format!("../kit/{file}"), meta(&"b".repeat(32)));
    }
    std::os::unix::fs::symlink(project.beside("kit"), project.root.join("Packages/kit")).unwrap();
    assert!(project.run(&["check"]).contains("No problem found"));
    assert_eq!(possible(&project, "get('newt.png') | used_by"), ["Packages/kit"]);
}
