use expect_test::expect;

use super::{assert_round_trip, diff, refusals};
use crate::support::TestProject;

const FOE: &str = "class_name Foe\nextends Node2D\nenum Mood { CALM, ANGRY }\n@export var hp := 10\n@export var speed: float = 1.0\n\
    @export var mood: Mood\n@export var loot: Array[int] = []\n@export var stats: Stats\n@export var icon: Texture2D\n\
    @export var friend: Node2D\n@export_enum(\"Small\", \"Big\") var build: String\nvar cache := 0\n";
const SCENE: &str = "[gd_scene load_steps=3 format=3 uid=\"uid://bfoe\"]\n\n\
    [ext_resource type=\"Script\" path=\"res://foe.gd\" id=\"1_a\"]\n\n\
    [sub_resource type=\"CircleShape2D\" id=\"Circle_1\"]\nradius = 4.0\n\n\
    [node name=\"Foe\" type=\"Node2D\"]\nscript = ExtResource(\"1_a\")\nspeed = 2.0\n\n\
    [node name=\"Shape\" type=\"CollisionShape2D\" parent=\".\"]\nshape = SubResource(\"Circle_1\")\n\n\
    [node name=\"Name\" type=\"Label\" parent=\".\"]\noffset_right = 40.0\ntext = \"Imp\"\n";
const LEVEL: &str = "[gd_scene load_steps=2 format=3]\n\n\
    [ext_resource type=\"PackedScene\" uid=\"uid://bfoe\" path=\"res://foe.tscn\" id=\"1_b\"]\n\n\
    [node name=\"Level\" type=\"Node2D\"]\n\n[node name=\"Guard\" parent=\".\" instance=ExtResource(\"1_b\")]\n\n\
    [node name=\"Exit\" type=\"Node2D\" parent=\".\"]\n";
const STATS: &str = "[gd_resource type=\"Resource\" script_class=\"Stats\" load_steps=2 format=3 uid=\"uid://bweak\"]\n\n\
    [ext_resource type=\"Script\" path=\"res://stats.gd\" id=\"1\"]\n\n[resource]\nscript = ExtResource(\"1\")\n\
    costs = {\n\"gold\": 5,\n\"wood\": 1\n}\n";

pub fn project() -> TestProject {
    TestProject::new(&[
        (
            "project.godot",
            "config_version=5\n\n[application]\n\nrun/main_scene=\"res://level.tscn\"\n",
        ),
        ("foe.gd", FOE),
        ("stats.gd", "class_name Stats\nextends Resource\n@export var costs := {}\n"),
        ("foe.tscn", SCENE),
        ("level.tscn", LEVEL),
        ("weak.tres", STATS),
        ("imp.png", ""),
    ])
}

#[test]
fn values_are_saved_in_godots_order_and_syntax() {
    let project = project();
    expect![[r#"
        -[gd_scene load_steps=3 format=3 uid="uid://bfoe"]
        +[gd_scene load_steps=4 format=3 uid="uid://bfoe"]
        ·
         [ext_resource type="Script" path="res://foe.gd" id="1_a"]
        +[ext_resource type="Resource" uid="uid://bweak" path="res://weak.tres" id="2_b13f5"]
        ·
         [sub_resource type="CircleShape2D" id="Circle_1"]
        -radius = 4.0
        +radius = 6.0
        ·
        -[node name="Foe" type="Node2D"]
        +[node name="Foe" type="Node2D" node_paths=PackedStringArray("friend")]
        +position = Vector2(5, 0)
        +rotation = 1.5707964
         script = ExtResource("1_a")
        -speed = 2.0
        +hp = 20
        +speed = 3.0
        +mood = 1
        +loot = Array[int]([7])
        +stats = ExtResource("2_b13f5")
        +friend = NodePath("Shape")
        +build = "Big"
        ·
         [node name="Name" type="Label" parent="."]
        -offset_right = 40.0
        -text = "Imp"
        +visible = false
        +offset_left = 10.0
        +offset_top = 2.0
        +offset_right = 50.0
        +offset_bottom = 2.0
        +text = "a \"b\""
    "#]].assert_eq(&diff(&project, "foe.tscn", &[
        "foe.tscn|hp*=2|speed=3|mood=ANGRY|loot[]+=7|stats=weak.tres|position.x=5|rotation=90|build=Big|friend=Shape",
        "foe.tscn#Name|position=(10, 2)|text=a \"b\"|active=false",
        "foe.tscn#Shape|radius=6",
    ]));
    expect![[r#"
         costs = {
        -"gold": 5,
        +"gold": 6,
         "wood": 1
    "#]]
    .assert_eq(&diff(&project, "weak.tres", &["weak.tres|costs.gold+=1"]));
}

#[test]
fn an_instance_and_the_nodes_inside_it_get_overrides() {
    expect![[r#"
        -[gd_scene load_steps=2 format=3]
        +[gd_scene load_steps=3 format=3]
        ·
         [ext_resource type="PackedScene" uid="uid://bfoe" path="res://foe.tscn" id="1_b"]
        +[ext_resource type="Texture2D" path="res://imp.png" id="2_133ad"]
        ·
         [node name="Guard" parent="." instance=ExtResource("1_b")]
        +speed = 4.0
        +icon = ExtResource("2_133ad")
        +
        +[node name="Name" parent="Guard"]
        +text = "Gus"
        ·
         [node name="Exit" type="Node2D" parent="."]
        +
        +[editable path="Guard"]
    "#]]
    .assert_eq(&diff(
        &project(),
        "level.tscn",
        &["level.tscn#Guard|speed*=2|icon=imp.png", "level.tscn#Guard/Name|text=Gus"],
    ));
}

#[test]
fn a_resource_that_is_no_longer_used_leaves_the_list() {
    assert_round_trip(
        &project(),
        "level.tscn",
        &[
            "level.tscn#Guard|icon=imp.png|speed=9|position.x=1",
            "level.tscn#Guard|--revert|icon|--revert|speed|--revert|position",
        ],
    );
}

#[test]
fn what_does_not_fit_is_refused() {
    expect![[r#"
        error: Foe.hp: it takes a whole number, and `1.5` is not
        error: Foe.mood: its enum has no member `SAD`
        hint: use one of: CALM, ANGRY
        error: Foe.cache: there is no value `cache`
        hint: use one of: hp, speed, mood, loot, stats, icon, friend, build, visible, position, rotation, scale
        error: Foe.stats: it takes a Stats, and `imp.png` is a Texture2D
        error: Foe.icon: it takes a Texture2D, and `foe.tscn` is a PackedScene
        hint: --force does it all the same
        error: Level/Guard/Shape › CircleShape2D.radius: it is a resource inside foe.tscn, which an instance cannot override
        hint: edit it there
    "#]].assert_eq(&refusals(
        &project(),
        &[
            "foe.tscn|hp=1.5",
            "foe.tscn|mood=SAD",
            "foe.tscn|cache=1",
            "foe.tscn|stats=imp.png",
            "foe.tscn|icon=foe.tscn",
            "level.tscn#Guard/Shape|radius=1",
        ],
    ));
}

#[test]
fn godot_3_keeps_its_own_spelling_and_its_line_ends() {
    let scene = "[gd_scene load_steps=2 format=2]\r\n\r\n[ext_resource path=\"res://a.png\" type=\"Texture\" id=1]\r\n\r\n[node name=\"A\" type=\"Sprite\"]\r\ntexture = ExtResource( 1 )\r\n";
    let project =
        TestProject::new(&[("project.godot", ""), ("a.tscn", scene), ("a.png", ""), ("b.png", "")]);
    diff(&project, "a.tscn", &["a.tscn|texture=b.png|position=(1, 2.5)"]);
    assert_eq!(
        project.read("a.tscn"),
        scene
            .replace("a.png", "b.png")
            .replace("texture =", "position = Vector2( 1, 2.5 )\r\ntexture =")
    );
}
