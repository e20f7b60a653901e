use expect_test::expect;
use percept::Request;

use crate::support::TestProject;

const SCRIPT: &str = r#"using UnityEngine;
enum Mood { Calm, Angry = 4 }
class Unit : MonoBehaviour { public void Wake() { SceneManager.LoadScene("Cave"); } }
class Enemy : Unit { public int hp; [FormerlySerializedAs("temper")] public Mood mood; public Drop[] drops; }
class Drop { public int count; }"#;

fn object(id: u32, name: &str, x: u32) -> String {
    format!(
        "--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n  m_IsActive: 1\n--- !u!4 &{}\n\
         Transform:\n  \
         m_GameObject: {{fileID: {id}}}\n  m_LocalPosition: {{x: {x}, y: 0, z: 0}}\n",
        id + 1
    )
}

fn behaviour(id: u32, owner: u32, guid: &str, values: &str) -> String {
    format!(
        "--- !u!114 &{id}\nMonoBehaviour:\n  m_GameObject: {{fileID: {owner}}}\n  m_Script: \
         {{fileID: 11500000, guid: {guid}, type: 3}}\n{values}"
    )
}

/// A value that begins with `{` is a reference.
fn instance(id: u32, guid: &str, changes: &[(u32, &str, &str)]) -> String {
    let change = |(target, path, value): &(u32, &str, &str)| {
        let (value, reference) =
            if value.starts_with('{') { ("", *value) } else { (*value, "{fileID: 0}") };
        format!(
            "    - target: {{fileID: {target}, guid: {guid}}}\n      propertyPath: \
             {path}\n      value: {value}\n      objectReference: {reference}\n"
        )
    };
    let changes: String = changes.iter().map(change).collect();
    format!(
        "--- !u!1001 &{id}\nPrefabInstance:\n  m_Modification:\n    m_Modifications:\n\
         {changes}  m_SourcePrefab: {{fileID: 100100000, guid: {guid}}}\n"
    )
}

fn button(target: u32, method: &str) -> String {
    let call = format!(
        "  m_OnClick:\n    m_PersistentCalls:\n      m_Calls:\n      - m_Target: {{fileID: \
         {target}}}\n        m_MethodName: {method}\n"
    );
    behaviour(52, 50, "4e29b1a8efbd4b44bb3f3716e73f07ff", &call)
}

fn add(project: &TestProject, path: &str, guid: &str, documents: &[String]) {
    project.write(
        &format!("Assets/{path}"),
        format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n{}", documents.concat()),
    );
    project.write(&format!("Assets/{path}.meta"), format!("fileFormatVersion: 2\nguid: {guid}\n"));
}

/// An enemy, a variant of it, and a scene with six of the variant.
fn game() -> TestProject {
    let project = TestProject::new(&[
        ("Assets/Enemy.cs", SCRIPT),
        ("Assets/Enemy.cs.meta", "fileFormatVersion: 2\nguid: c0de\n"),
    ]);
    let values = "  hp: 10\n  temper: 4\n  drops:\n  - count: 1\n";
    add(&project, "Imp.prefab", "aaaa", &[object(10, "Imp", 0), behaviour(12, 10, "c0de", values)]);
    add(
        &project,
        "BigImp.prefab",
        "bbbb",
        &[instance(256, "aaaa", &[(10, "m_Name", "BigImp"), (12, "hp", "30")])],
    );
    let placed = |at: u32| {
        let (name, x) = (format!("Imp_0{at}"), (at * 10).to_string());
        let changes = [
            (10 ^ 256, "m_Name", &*name),
            (11 ^ 256, "m_LocalPosition.x", &*x),
            (12 ^ 256, "drops.Array.data[0].count", "3"),
        ];
        instance(at * 4096, "bbbb", &changes[..if at == 1 { 3 } else { 2 }])
    };
    add(
        &project,
        "Cave.unity",
        "cccc",
        &(1..=6).map(placed).chain([object(1, "Altar", 25)]).collect::<Vec<_>>(),
    );
    project
}

#[test]
fn values_come_through_variants_with_overrides_marked_and_enums_named() {
    let project = game();
    expect![[r#"
        Imp_01  Assets/Cave.unity:3
        Imp_01 is a GameObject from Assets/BigImp.prefab, *at (10, 0, 0).
        Enemy
          hp=30  *drops=[{count: 3}]  mood=Angry
        * overridden here; the rest is from Assets/BigImp.prefab
    "#]]
    .assert_eq(&project.text(Request::show("Cave.unity#Imp_01")));
    assert_eq!(
        project.ids("all() | where(hp = 30 and mood = 'Angry' and drops.count = 3)"),
        ["Assets/Cave.unity#Imp_01/override"]
    );
}

#[test]
fn an_instance_counts_against_the_file_that_it_names_and_copies_are_folded() {
    let project = game();
    assert_eq!(project.ids("get('Imp.prefab') | used_by"), ["Assets/BigImp.prefab#BigImp"]);
    assert_eq!(project.ids("get('BigImp.prefab') | used_by").len(), 6);
    expect![[r#"
        $ percept impact Imp.prefab
        Assets/Imp.prefab
        Affects 8 records.
        Directly:
        Assets/BigImp.prefab
          :15 BigImp instances
        2 links away:
        Assets/Cave.unity
          :19 Imp_01 and 5 like it instances BigImp.prefab
        3 links away:
        Assets/Enemy.cs
          :3 Unit.Wake() refers Cave.unity
        $ percept show Cave --view tree
        Assets/Cave.unity
        Unity scene of 7 objects: Imp_01, Imp_02, Imp_03, Imp_04, Imp_05, Imp_06 and 1 more
        Imp_01…06 ×6 are each a GameObject from BigImp.prefab with Enemy, between (10, 0, 0) and (60, 0, 0).
        Altar is a GameObject, at (25, 0, 0).
    "#]]
    .assert_eq(&(project.run(&["impact", "Imp.prefab"]) + &project.run(&["show", "Cave", "--view", "tree"])));
}

#[test]
fn a_saved_value_is_a_use_of_its_field_and_of_its_enum_member() {
    let project = game();
    expect![[r#"
        Enemy.hp  Assets/Enemy.cs:4
        Used by 2:
        Assets/BigImp.prefab
          :11 BigImp › Enemy writes = 30
        Assets/Imp.prefab
          :11 Imp › Enemy writes = 10
        ! Saved by name: a rename compiles but loses 2 serialized values, unless it gets [FormerlySerializedAs].
    "#]]
    .assert_eq(&project.text(Request::refs("Enemy.hp")));
    assert_eq!(project.ids("get('Drop.count') | used_by").len(), 2);
    assert_eq!(project.ids("get('Mood.Angry') | used_by"), ["Assets/Imp.prefab#Imp/MonoBehaviour"]);
}

#[test]
fn near_lists_objects_by_distance() {
    expect![[r#"
        name | position.x
        Imp_02 | 20
        Imp_03 | 30
    "#]]
    .assert_eq(
        &game()
            .text(Request::query("get('Cave.unity#Altar') | near(5) | select(name, position.x)")),
    );
}

#[test]
fn a_listener_may_get_its_target_from_an_override() {
    let project = game();
    add(&project, "Button.prefab", "dddd", &[object(50, "Go", 0), button(0, "Wake")]);
    let target = (52, "m_OnClick.m_PersistentCalls.m_Calls.Array.data[0].m_Target", "{fileID: 12}");
    add(
        &project,
        "Menu.unity",
        "eeee",
        &[object(10, "Boss", 0), behaviour(12, 10, "c0de", ""), instance(512, "dddd", &[target])],
    );
    expect![[r#"
        $ percept refs Unit.Wake
        Unit.Wake()  Assets/Enemy.cs:3
        Used by 1:
        Assets/Menu.unity
          :21 Go › Button calls by m_OnClick[0]
        Possible (the name matches):
        Assets/Button.prefab
          :19 Go › Button calls by m_OnClick[0]
        ! Bound by name: a rename compiles but breaks 1 binding.
        $ percept show Menu --view ui
        Assets/Menu.unity
        Go [Button]: m_OnClick calls Unit.Wake(), which opens Cave.unity
    "#]]
    .assert_eq(
        &(project.run(&["refs", "Unit.Wake"]) + &project.run(&["show", "Menu", "--view", "ui"])),
    );
}

#[test]
fn check_finds_what_is_missing_but_not_what_is_built_in_or_ignored() {
    let project = game();
    assert_eq!(
        project.run(&["check", "--strict"]),
        "$ percept check --strict\nNo problem found.\n"
    );
    let ignored = "f".repeat(32);
    project.write(".gitignore", "Bought.*");
    add(&project, "Bought.prefab", &ignored, &[]);
    let scripts = [
        behaviour(12, 50, "c0de", ""),
        behaviour(13, 50, "dead", "  speed: 1\n"),
        button(12, "Sleep"),
    ];
    add(
        &project,
        "Broken.unity",
        "eeee",
        &[
            object(50, "Go", 0),
            scripts.concat(),
            instance(512, "9999", &[]),
            instance(768, &ignored, &[]),
        ],
    );
    project.write(
        "Assets/Loader.cs",
        r#"class Loader { void A() { Resources.Load<Sprite>("Icons/Gone"); } }"#,
    );
    expect![[r#"
        $ percept check
        3 errors, 1 warning.
        Assets/Broken.unity
          :18 error: Go › MonoBehaviour has the script dead, a GUID that no file has [missing-script]
            hint: restore the script, attach another, or remove the component
          :28 error: Go › Button, by m_OnClick[0], calls Sleep(), which Enemy does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
          :33 error: Prefab instance is an instance of 9999, a GUID that no file has [missing-file]
            hint: restore the file, or point at another
        Assets/Loader.cs
          :1 warning: Loader.A() loads "Icons/Gone", which is in no Resources folder [missing-file]
        [exit 1]
    "#]]
    .assert_eq(&project.run(&["check"]));
}

#[test]
fn unused_lists_what_nothing_names() {
    let project = game();
    ["Assets/Old.png", "Assets/Resources/Icons/Axe.png", "Assets/Resources/Bow.png"]
        .iter()
        .for_each(|path| project.write(path, b"\x89PNG\0"));
    project.write(
        "Assets/Loader.cs",
        r#"class Loader { void A() { Resources.Load<Sprite>("Icons/Axe"); } }"#,
    );
    assert_eq!(project.ids("get('Axe.png') | used_by"), ["Assets/Loader.cs#Loader/A()"]);
    expect![[r#"
        $ percept check --unused
        0 errors, 1 warning.
        ! Not seen: paths that code works out from no part of their name.
        ! Not listed: 1 asset in folders that are loaded by name, such as Resources
        Assets/Old.png
          warning: nothing is known to use it [unused]
            hint: delete it, unless code loads it by a name that is put together
    "#]]
    .assert_eq(&project.run(&["check", "--unused"]));
}

#[test]
fn prefabs_that_hold_each_other_or_multiply_still_give_an_answer() {
    let project = TestProject::new(&[]);
    for level in 0..30 {
        let inner = format!("{:04}", (level + 1) % 30);
        let child = |at: u32| {
            instance(at << 8, &inner, &[])
                .replace("m_Modifications", "m_TransformParent: {fileID: 2}\n    m_Modifications")
        };
        add(
            &project,
            &format!("P{level}.prefab"),
            &format!("{level:04}"),
            &[object(1, "Root", 0), (1..4).map(child).collect()],
        );
    }
    assert!(project.text(Request::show("P0.prefab")).contains("from P1.prefab"));
    assert_eq!(project.ids("get('P0.prefab') | impact").len(), 29 * 3);
}

#[test]
fn an_addressable_asset_is_in_use() {
    let (project, guid) = (game(), "78b4020dc906d509c89dc55dc4ba6d6a");
    project.replace(
        "Assets/Enemy.cs",
        "public int hp;",
        "public int hp; string m_GUID; AssetReference loot;",
    );
    add(&project, "Loot.prefab", guid, &[object(10, "Loot", 0)]);
    let values = format!("  m_GUID: {}\n  loot:\n    m_AssetGUID: {guid}\n", "1f".repeat(16));
    add(
        &project,
        "Chest.prefab",
        "dddd",
        &[object(10, "Chest", 0), behaviour(12, 10, "c0de", &values)],
    );
    assert!(
        project
            .text(Request::refs("Assets/Loot.prefab"))
            .contains("Chest › Enemy refers by loot.m_AssetGUID")
    );
    assert_eq!(project.run(&["check"]), "$ percept check\nNo problem found.\n");
}

#[test]
fn a_serialized_reference_is_overridden_by_its_id() {
    let project = game();
    let values = "  references:\n    version: 2\n    RefIds:\n    - rid: 1000\n      type: \
        {class: Drop, ns: , asm: A}\n      data:\n        count: 9\n";
    add(
        &project,
        "Chest.prefab",
        "dddd",
        &[object(10, "Chest", 0), behaviour(12, 10, "c0de", values)],
    );
    add(
        &project,
        "Hall.unity",
        "eeee",
        &[instance(
            256,
            "dddd",
            &[(10, "m_Name", "Rich"), (12, "'managedReferences[1000].count'", "20")],
        )],
    );
    let shown = project.text(Request::show("Rich"));
    assert!(shown.contains("*managedReferences={1000: {class: Drop, count: 20}}"), "{shown}");
    assert!(project.text(Request::refs("Drop.count")).contains("Chest.prefab"));
}

#[test]
fn check_finds_a_method_that_is_invoked_by_a_name_that_none_has() {
    let project = game();
    project.replace(
        "Assets/Enemy.cs",
        "SceneManager.LoadScene(\"Cave\");",
        r#"Invoke("Wake", 1); Invoke("Gone", 1);"#,
    );
    expect![[r#"
        $ percept check
        0 errors, 1 warning.
        Assets/Enemy.cs
          :3 warning: Unit.Wake() calls "Gone" by name, and no method has that name [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
    "#]]
    .assert_eq(&project.run(&["check"]));
}
