use expect_test::expect;
use percept::Request;

use crate::support::TestProject;

const DOOR: &str = r#"[gd_scene format=3 uid="uid://door"]
[ext_resource type="Script" uid="uid://script" path="res://moved/door.gd" id="1"]
[node name="Door" type="Area2D" groups=["doors"]]
script = ExtResource("1")
speed = 2
[node name="Frame" type="Node2D" parent="."]
position = Vector2(10, 0)
[node name="Lamp" type="Sprite2D" parent="Frame"]
unique_name_in_owner = true
frame = 1
hframes = 4
[connection signal="body_entered" from="." to="." method="_on_touched"]
"#;

const HALL: &str = r#"[gd_scene format=3]
[ext_resource type="PackedScene" path="res://door.tscn" id="1"]
[ext_resource type="Script" path="res://Hall.cs" id="2"]
[node name="Hall" type="Node2D"]
script = ExtResource("2")
[node name="Gate" parent="." instance=ExtResource("1")]
position = Vector2(100, 0)
rotation = 1.5707963
side = 1
[node name="Lamp" parent="Gate/Frame"]
frame = 3
[node name="Mat" type="Node2D" parent="."]
position = Vector2(100, 10)
[connection signal="opened" from="Gate" to="." method="OnOpened"]
"#;

fn game() -> TestProject {
    let project = TestProject::new(&[]);
    for folder in ["a", "b"] {
        let write = |path: &str, text: &str| project.write(&format!("{folder}/{path}"), text);
        write(
            "project.godot",
            "[autoload]\nSound=\"*res://sound.gd\"\n[input]\nuse={\"events\": []}\n",
        );
        write("sound.gd", "func play():\n\tpass\n");
        write(
            "base.gd",
            "extends Area2D\nsignal opened\nfunc _on_touched(_body):\n\tSound.play()\n",
        );
        write(
            "door.gd",
            "extends \"base.gd\"\nenum Side { IN, OUT }\n@export var side: Side\n\
             @export var speed := 1\nfunc _input(event):\n\tif event.is_action(\"use\"):\n\
             \t\t%Lamp.show()\n",
        );
        write("door.gd.uid", "uid://script\n");
        write(
            "spawner.gd",
            "func run():\n\tpreload(\"uid://door\")\nfunc count():\n\
             \tget_tree().get_nodes_in_group(\"doors\")\n",
        );
        write("Hall.cs", "public partial class Hall : Node2D { void OnOpened() {} }");
        write("door.tscn", DOOR);
        write("hall.tscn", HALL);
    }
    project
}

#[test]
fn each_project_of_a_tree_has_its_own_paths_uids_and_settings() {
    let project = game();
    let users = |handle: &str| project.ids(&format!("get('{handle}') | used_by"));
    assert_eq!(users("b/base.gd#_on_touched"), ["b/door.tscn#Door"]);
    assert_eq!(users("b/base.gd#opened"), ["b/hall.tscn#Hall/Gate"]);
    assert_eq!(users("b/Hall.cs#OnOpened"), ["b/hall.tscn#Hall/Gate"]);
    assert_eq!(users("b/sound.gd#play"), ["b/base.gd#_on_touched()"]);
    assert_eq!(users("b/project.godot#use"), ["b/door.gd#_input()"]);
    assert_eq!(users("b/door.tscn#Lamp"), ["b/door.gd#_input()"]);
    assert_eq!(
        users("b/door.tscn"),
        [
            "b/door.gd#_input()",
            "b/hall.tscn#Hall/Gate",
            "b/spawner.gd#run()",
            "b/spawner.gd#count()"
        ]
    );
    assert_eq!(
        project.run(&["check", "--strict"]),
        "$ percept check --strict\nNo problem found.\n"
    );
}

#[test]
fn an_instance_has_the_values_of_its_scene_under_its_own() {
    let project = game();
    expect![[r#"
        Hall/Gate  a/hall.tscn:6
        Gate is an Area2D from a/door.tscn that runs a/door.gd, *at (100, 0), *turned 90°, tagged doors.
          speed=2  *side=OUT
          opened calls Hall.OnOpened()
          body_entered calls _on_touched()
        * overridden here; the rest is from a/door.tscn
        Holds:
        Frame is a Node2D, at (10, 0).
          Lamp is a Sprite2D.
        Hall/Gate/Frame/Lamp  a/hall.tscn:10
        Lamp is a Sprite2D, at (0, 0).
          unique_name_in_owner=true  *frame=3  hframes=4
    "#]]
    .assert_eq(&(project.text(Request::show("a/hall.tscn#Gate")) + &project.text(Request::show("a/hall.tscn#Lamp"))));
    let gate = &project.json("get('a/hall.tscn#Gate')")["results"][0];
    assert_eq!(
        (&gate["fields"]["type"], &gate["fields"]["properties"]["speed"]),
        (&"Area2D".into(), &2.into())
    );
}

#[test]
fn near_follows_the_turns_of_parents_inside_an_instance() {
    assert_eq!(
        game().ids("get('a/hall.tscn#Mat') | near(1)"),
        ["a/hall.tscn#Hall/Gate/Frame/Lamp"]
    );
}

#[test]
fn a_node_path_has_the_type_of_the_script_on_that_node() {
    let project = game();
    project.write("a/hall.tscn", HALL.replace("Hall.cs", "hall.gd"));
    project.write("a/hall.gd", "func lock():\n\t$Gate.speed = 0\n");
    assert_eq!(
        project.ids("get('a/door.gd#speed') | used_by(writes)"),
        ["a/door.tscn#Door", "a/hall.gd#lock()"]
    );
}

#[test]
fn a_connection_may_lead_to_a_built_in_script() {
    let scene = "[gd_scene format=2]\n[sub_resource type=\"GDScript\" id=1]\n\
        script/source = \"extends Node\nfunc _on_done():\n\tpass\n\"\n\
        [node name=\"A\" type=\"Timer\"]\nscript = SubResource( 1 )\n\
        [connection signal=\"timeout\" from=\".\" to=\".\" method=\"_on_done\"]\n";
    let project = TestProject::new(&[("a.tscn", scene)]);
    expect![[r#"
        BuiltInScript_1._on_done()  a.tscn:4-5
        func _on_done():
        	pass
        BuiltInScript_1._on_done()  a.tscn:4
        Used by 1:
        a.tscn
          :9 A calls by timeout
        ! Bound by name: a rename compiles but breaks 1 binding.
    "#]]
    .assert_eq(
        &(project.text(Request::show("_on_done")) + &project.text(Request::refs("_on_done"))),
    );
}

#[test]
fn check_finds_missing_files_and_methods() {
    let project = game();
    project.write("a/Hall.cs", "public partial class Hall : Node2D {}");
    std::fs::remove_file(project.root.join("a/door.tscn")).unwrap();
    project.write("b/hall.tscn", HALL.replace("res://door", "res://Door"));
    project.write("b/menu.gd", "const Gone = preload(\"res://gone.tscn\")\n");
    expect![[r#"
        $ percept check
        3 errors, 2 warnings.
        a/hall.tscn
          :6 error: Hall/Gate names a/door.tscn, which is not there [missing-level]
            hint: restore the level, or correct its name
          :14 error: Hall/Gate, by opened, calls OnOpened(), which Hall does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
        b/menu.gd
          :1 error: Gone names b/gone.tscn, which is not there [missing-level]
            hint: restore the level, or correct its name
        a/spawner.gd
          :2 warning: run() names uid://door, which no indexed file has [missing-file]
            hint: restore the file, or point at another
        b/hall.tscn
          :6 warning: Hall/Gate names b/door.tscn in other letter case, and misses it where case counts [letter-case]
            hint: write the path as the file's name is spelt
        [exit 1]
    "#]]
    .assert_eq(&project.run(&["check"]));
}

#[test]
fn check_tells_the_engines_methods_from_missing_ones() {
    let connections =
        [(".", "queue_free"), (".", "show_menu"), (".", "take_hit"), ("Gone", "hide")].map(
            |(to, method)| {
                format!(
                    "[connection signal=\"timeout\" from=\".\" to=\"{to}\" method=\"{method}\"]\n"
                )
            },
        );
    let scene = "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://a.gd\" id=\"1\"]\n\
        [node name=\"A\" type=\"Timer\"]\nscript = ExtResource(\"1\")\n";
    let script =
        "extends Timer\nfunc go():\n\tget_tree().change_scene_to_file(\"res://gone.tscn\")\n";
    let project = TestProject::new(&[
        ("project.godot", ""),
        ("a.gd", script),
        ("a.tscn", &(scene.to_owned() + &connections.concat())),
    ]);
    expect![[r#"
        $ percept check
        1 error, 3 warnings.
        a.tscn
          :7 error: A, by timeout, calls take_hit(), which a.gd does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
        a.gd
          :3 warning: go() names gone.tscn, which is not there [missing-level]
            hint: restore the level, or correct its name
        a.tscn
          :6 warning: A, by timeout, calls show_menu(), which a.gd does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
          :8 warning: timeout is connected to Gone, and there is no such node [missing-object]
            hint: point it at something that is there, or clear it
        [exit 1]
    "#]]
    .assert_eq(&project.run(&["check"]));
}

#[test]
fn each_built_in_script_has_its_own_methods_whatever_it_declares() {
    let script = |id: u8, method: &str| {
        format!(
            "[sub_resource type=\"GDScript\" id={id}]\nscript/source = \"tool\nextends Timer\n\
             export(float) var wait = 1\n\
            onready var me = self\nfunc {method}():\n    pass\n\"\n"
        )
    };
    let scene = format!(
        "[gd_scene format=2]\n{}{}[node name=\"A\" type=\"Timer\"]\nscript = SubResource( 2 )\n\
        [connection signal=\"timeout\" from=\".\" to=\".\" method=\"ring\"]\n\
        [connection signal=\"ready\" from=\".\" to=\".\" method=\"drip\"]\n",
        script(1, "drip"),
        script(2, "ring")
    );
    expect![[r#"
        $ percept check
        1 error, 0 warnings.
        a.tscn
          :21 error: A, by ready, calls drip(), which BuiltInScript_2 does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
        [exit 1]
    "#]]
    .assert_eq(&TestProject::new(&[("a.tscn", &scene)]).run(&["check"]));
}
