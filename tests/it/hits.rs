//! An answer holds the fact that was asked for, and whatever it prints can be asked about again.

use expect_test::expect;

use crate::support::TestProject;

const GUID: &str = "0123456789abcdef0123456789abcdef";

fn prefab(name: &str, values: &str) -> String {
    format!(
        "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: {name}\n--- !u!114 &2\nMonoBehaviour:\n  \
         m_GameObject: {{fileID: 1}}\n  m_Script: {{fileID: 11500000, guid: {GUID}, type: 3}}\n  \
         a: 1\n  b: 2\n  c: 3\n  d: 4\n{values}"
    )
}

fn traps() -> TestProject {
    TestProject::new(&[
        (
            "Trap.cs",
            "enum Element { Fire, Ice }\nclass Trap {\n  int range; string title;\n  Element element;\n  \
             void Spring() {\n    Shake();\n    PlayRumble();\n  }\n}\n",
        ),
        ("Trap.cs.meta", &format!("fileFormatVersion: 2\nguid: {GUID}\n")),
        ("T1.prefab", &prefab("T1", "  range: 12\n  element: 1\n  title: Spike Pit\n")),
        ("T2.prefab", &prefab("T2", "  range: 30\n  element: 0\n")),
        ("rules.md", "# Hazards\nThey are marked in red. A frozen hero cannot dodge. Good luck.\n"),
    ])
}

#[test]
fn a_hit_shows_the_sentence_line_or_values_that_matched() {
    expect![[r#"
        $ percept search can a frozen hero dodge --limit 1
        Hazards  rules.md:1
          :2 A frozen hero cannot dodge.
        $ percept search rumble --limit 1
        Trap.Spring()  Trap.cs:5
          :7 PlayRumble();
        $ percept search range of the spike pit --kind component --limit 1
        T1 › Trap  T1.prefab:5
          title=Spike Pit, range=12
    "#]]
    .assert_eq(&traps().run_all(&[
        "search  can a frozen hero dodge  --limit  1",
        "search  rumble  --limit  1",
        "search  range of the spike pit  --kind  component  --limit  1",
    ]));
}

#[test]
fn the_users_of_a_field_come_with_the_values_that_they_save() {
    expect![[r#"
        $ percept refs Trap.range
        Trap.range  Trap.cs:3
        Used by 2:
        T1.prefab
          :5 T1 › Trap writes = 12
        T2.prefab
          :5 T2 › Trap writes = 30
        ! Saved by name: a rename compiles but loses 2 serialized values, unless it gets [FormerlySerializedAs].
        $ percept refs Trap.element
        Trap.element  Trap.cs:4
        Used by 2:
        T1.prefab
          :5 T1 › Trap writes = Ice
        T2.prefab
          :5 T2 › Trap writes = Fire
        ! Saved by name: a rename compiles but loses 2 serialized values, unless it gets [FormerlySerializedAs].
    "#]].assert_eq(&traps().run_all(&["refs  Trap.range", "refs  Trap.element"]));
}

#[test]
fn the_users_of_a_signal_come_with_their_handlers() {
    let project = TestProject::new(&[
        ("project.godot", ""),
        ("lever.gd", "extends Node\nsignal pulled\nsignal jammed\n"),
        ("gate.gd", "extends Node\nfunc open():\n\tpass\nfunc groan():\n\tpass\n"),
        (
            "hall.tscn",
            r#"[gd_scene format=3]
[ext_resource type="Script" path="res://lever.gd" id="1"]
[ext_resource type="Script" path="res://gate.gd" id="2"]
[node name="Lever" type="Node"]
script = ExtResource("1")
[node name="Gate" type="Node" parent="."]
script = ExtResource("2")
[connection signal="pulled" from="." to="Gate" method="open"]
[connection signal="jammed" from="." to="Gate" method="groan"]
"#,
        ),
    ]);
    expect![[r#"
        $ percept refs pulled
        pulled  lever.gd:2
        Used by 1:
        hall.tscn
          :8 Lever uses by pulled → open()
        ! Bound by name: a rename compiles but breaks 1 binding.
    "#]]
    .assert_eq(&project.run_all(&["refs  pulled"]));
    assert_eq!(project.ids("get('hall.tscn:8')"), ["hall.tscn#Lever"]);
}

#[test]
fn a_label_a_place_and_a_guid_are_handles() {
    let project = traps();
    let component = project.ids("all() | where(kind = 'component' and path = 'T1.prefab')");
    for (handle, expected) in [
        ("T1 › Trap", component[0].as_str()),
        ("T1.prefab:13", &component[0]),
        ("Trap.cs:7", "Trap.cs#Trap/Spring()"),
        ("Trap.cs:5-8", "Trap.cs#Trap/Spring()"),
        ("Trap.cs(6,5)", "Trap.cs#Trap/Spring()"),
        ("Trap.cs:line 3", "Trap.cs#Trap/range"),
        ("Trap.cs:9", "Trap.cs#Trap"),
        ("rules.md:2", "rules.md#Hazards"),
        (GUID, "Trap.cs"),
    ] {
        assert_eq!(project.ids(&format!("get('{handle}')")), [expected], "{handle}");
    }
    assert!(project.run(&["show", "Trap.cs:99"]).contains("nothing is named"));
}

#[test]
fn a_level_over_the_budget_names_all_its_top_parts() {
    let mut scene = "[gd_scene format=3]\n[node name=\"Town\" type=\"Node\"]\n".to_owned();
    for part in ["Scenery", "Folk", "Overlay"] {
        scene += &format!("[node name=\"{part}\" type=\"Node\" parent=\".\"]\n");
        for name in 'A'..='Z' {
            scene += &format!("[node name=\"{name}\" type=\"Node\" parent=\"{part}\"]\n");
        }
    }
    let project = TestProject::new(&[("town.tscn", &scene)]);
    expect![[r#"
        $ percept show town.tscn --budget 80
        town.tscn
        Town is a Node.
        Holds:
        Scenery is a Node.
          A is a Node.
          B is a Node.
          C is a Node.
        Folk is a Node.
          A is a Node.
          B is a Node.
          C is a Node.
        Overlay is a Node.
          A is a Node.
          B is a Node.
          C is a Node.
        … 69 more lines: show one of these, or use --budget 0
    "#]]
    .assert_eq(&project.run_all(&["show  town.tscn  --budget  80"]));
}
