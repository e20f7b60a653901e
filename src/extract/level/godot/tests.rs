use expect_test::expect;

use crate::extract::testing::{check, check_in_full, survives_damage};

#[test]
fn godot_3_has_numbers_for_ids_and_headers_over_several_lines() {
    let text = r#"[gd_scene load_steps=3 format=2]
[ext_resource path="../door.gd" type="Script" id=1]
[sub_resource type="RectangleShape2D" id=1]
extents = Vector2( 66, 58.5 )
[node name="Door" type="Area2D" groups=[
"doors",
]]
rotation = 1.5708
script = ExtResource( 1 )
[node name="Shape" type="CollisionShape2D" parent="."]
shape = SubResource( 1 )
[connection signal="body_entered" from="." to="." method="_on_body_entered" binds= [ 0 ]]
"#;
    check_in_full(
        "world/door.tscn",
        text,
        expect![[r#"
        world/door.tscn scene: Godot scene of 2 objects: Door, Shape
          type=scene
        world/door.tscn#Door object 5-5: Area2D
          position={x: 0, y: 0}; rotation=90; active=true; tags=[doors]
          -> attaches <door.gd>, calls <#1>._on_body_entered body_entered, uses <#1>.body_entered body_entered
        world/door.tscn#Door/Shape object 10-10: CollisionShape2D: shape=(RectangleShape2D)
          type=CollisionShape2D; position={x: 0, y: 0}; active=true; properties={shape: (RectangleShape2D)}
        world/door.tscn#Door/Shape/RectangleShape2D component 3-3: RectangleShape2D
          id=1; properties={extents: {x: 66, y: 58.5}}
    "#]],
    );
    survives_damage("door.tscn", text);
}

#[test]
fn godot_4_has_typed_collections_packed_bytes_and_text_that_looks_like_a_section() {
    let text = format!(
        r#"[gd_scene format=4 uid="uid://own"]
[ext_resource type="PackedScene" uid="uid://b" path="res://base.tscn" id="1_a"]
[ext_resource type="Texture2D" path="res://unused.png" id="2_a"]
[node name="Boss" unique_id=7 instance=ExtResource("1_a")]
transform = Transform3D(0, 0, 2, 0, 2, 0, -2, 0, 0, 1, 2, 3)
text = "a
[b]x[/b] \"y\""
state = &"idle"
drops = Array[ExtResource("1_a")]([])
names = Dictionary[int, String]({{0: "a"}})
tile_map_data = PackedByteArray("{}")
[node name="Hand" parent="Body/Arm" index="0"]
visible = false
"#,
        "AAAA".repeat(100)
    );
    check_in_full(
        "boss.tscn",
        &text,
        expect![[r#"
            boss.tscn scene: Godot scene of 2 objects: Boss
              type=scene; id=uid://own
              -> imports <res://unused.png>
            boss.tscn#Boss instance 4-4: instance: text=a [b]x[/b] "y", state=idle, tile_map_data=(301 bytes)
              position={x: 1, y: 2, z: 3}; rotation={x: 0, y: 0.70711, z: 0, w: 0.70711}; scale={x: 2, y: 2, z: 2}; properties={text: a⏎[b]x[/b] "y", state: idle, drops: [], names: {0: a}, tile_map_data: (301 bytes)}; drawing={layers: {: {width: 16, height: 16, runs: 0 0 1}}}
              -> extends <res://base.tscn uid://b>, refers "a\n[b]x[/b] \"y\""
            boss.tscn#Boss/Body/Arm/Hand override 12-12: override
              active=false; under=Body/Arm
        "#]],
    );
    survives_damage("boss.tscn", text);
}

#[test]
fn a_built_in_script_is_code_on_the_lines_of_its_scene() {
    let text = "[gd_scene format=3]\n\n[sub_resource type=\"GDScript\" id=\"a\"]\n\
            script/source = \"extends Node\n\nfunc greet():\n\tprint(\\\"hi\\\")\n\"\n\n\
            [node name=\"Root\" type=\"Node\"]\nscript = SubResource(\"a\")\n";
    check(
        "a.tscn",
        text,
        expect![[r#"
        a.tscn scene: Godot scene of 1 object: Root
        a.tscn#BuiltInScript_a class 4-7: class BuiltInScript_a
        a.tscn#BuiltInScript_a/greet() function 6-7: func greet()
        a.tscn#Root object 10-10: Node
    "#]],
    );
}

#[test]
fn an_animation_is_its_tracks_and_the_methods_that_it_calls() {
    let text = r#"[gd_scene format=3]
[sub_resource type="Animation" id="a"]
resource_name = "explode"
tracks/0/path = NodePath(".")
tracks/0/keys = {"times": PackedFloat32Array(1), "values": [{"args": [], "method": &"burst"}]}
[node name="Rock" type="Node"]
[node name="Player" type="AnimationPlayer" parent="."]
anims/explode = SubResource("a")
"#;
    check_in_full(
        "rock.tscn",
        text,
        expect![[r#"
        rock.tscn scene: Godot scene of 2 objects: Rock, Player
          type=scene
        rock.tscn#Rock object 6-6: Node
          active=true
        rock.tscn#Rock/Player object 7-7: AnimationPlayer: anims/explode=(Animation)
          type=AnimationPlayer; active=true; properties={anims/explode: (Animation)}
        rock.tscn#Rock/Player/explode component 2-2: Animation: resource_name=explode
          type=Animation; id=a; properties={resource_name: explode, tracks: [(. burst())]}
          -> calls <#1>.burst animation
    "#]],
    );
}

#[test]
fn settings_give_autoloads_and_actions() {
    let text = "; Comment\nconfig_version=5\n[application]\nrun/main_scene=\"uid://main\"\n\
            [autoload]\nMusic=\"*res://music.tscn\"\n[input]\njump={\n\
            \"events\": [Object(InputEventKey,\"keycode\":0,\"physical_keycode\":87)]\n}\n";
    check_in_full(
        "project.godot",
        text,
        expect![[r#"
        project.godot file: Godot project
        project.godot#application entry 3-3: run/main_scene
          run/main_scene=uid://main
          -> refers <uid://main> run/main_scene
        project.godot#autoload entry 5-5: Music
        project.godot#autoload/Music autoload 6-6: autoload: res://music.tscn
          value=res://music.tscn
          -> instances <res://music.tscn>
        project.godot#input entry 7-7: jump
        project.godot#input/jump action 8-8: action: [Key W]
          value=[Key W]
    "#]],
    );
}

#[test]
fn a_cut_off_scene_gives_what_came_before() {
    check(
        "a.tscn",
        "[gd_scene format=3]\n[node name=\"A\" type=\"Node\"]\n[node name=\"B\" type=\"No",
        expect![[r#"
        a.tscn scene: Godot scene of 1 object: A
        a.tscn#A object 2-2: Node
        ! bad-syntax: the rest of this section could not be read; the file may be cut off
    "#]],
    );
}
