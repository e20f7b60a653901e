//! A level's tiles, sprites and collision shapes. `tests/browser` compares Tiled's with Tiled itself.

use expect_test::expect;
use itertools::Itertools;
use percept::AskOptions;
use serde_json::{Value, json};

use crate::support::TestProject;

/// A project in which each of `images` has 64 × 32 pixels.
fn project(files: &[(&str, &str)], images: &[&str]) -> TestProject {
    let project = TestProject::new(files);
    let head = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x40\0\0\0\x20\x08\x06\0\0\0";
    images.iter().for_each(|image| project.write(image, head));
    project
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().into_iter().flatten().map(|number| number.as_f64().unwrap()).collect()
}

fn apply(matrix: &Value, [x, y]: [f64; 2]) -> [f64; 2] {
    let own = numbers(matrix);
    [own[0] * x + own[2] * y + own[4], own[1] * x + own[3] * y + own[5]]
}

/// A line for each piece, in the order of painting: its pixels, and where their first and last corner
/// land. A collision shape has its first and third corner.
fn painted(project: &TestProject, level: &str) -> String {
    let plan = json!(project.open().level_art(level, None, &AskOptions::default()).unwrap());
    let (art, mut text) = (&plan["art"], String::new());
    let index = |value: &Value| value.as_f64().unwrap() as usize;
    for mark in art["marks"].as_array().unwrap() {
        let name = plan["results"][index(&mark["thing"])]["name"].as_str().unwrap();
        let place = |[x, y]: [f64; 2], at: &[f64]| {
            let point = apply(&mark["matrix"], [x + at[0], y + at[1]]);
            point.map(|own| (own * 100.0).round() / 100.0 + 0.0).iter().join(",")
        };
        let solids = |holder: &Value, at: &[f64]| -> String {
            let corner = |shape: &Value, own: usize| {
                place(numbers(&shape["points"][own]).try_into().unwrap(), at)
            };
            let shapes = holder["solid"].as_array().into_iter().flatten();
            shapes
                .map(|own| {
                    format!("{name} is solid from {} to {}\n", corner(own, 0), corner(own, 2))
                })
                .collect()
        };
        for stamp in numbers(&mark["stamps"]).chunks(3) {
            let piece = &art["pieces"][stamp[0] as usize];
            let image = piece.get("image").map_or(&Value::Null, |own| &art["images"][index(own)]);
            let [first, last] =
                [0.0, 1.0].map(|own| place(apply(&piece["to"], [own; 2]), &stamp[1..]));
            let (path, from) = (image["path"].as_str().unwrap_or("plain"), numbers(&piece["from"]));
            let missing =
                if image.is_object() && image.get("size").is_none() { " (missing)" } else { "" };
            let colour = mark.get("colour").map_or(String::new(), |own| format!(" in {own}"));
            text += &format!(
                "{name}: {path}{missing} {} from {first} to {last}{colour}\n",
                from.iter().join(" ")
            );
            text += &solids(piece, &stamp[1..]);
        }
        text += &solids(mark, &[0.0; 2]);
        text.extend(mark["text"]["words"].as_str().map(|words| format!("{name} says {words}\n")));
    }
    text + &art["links"].as_array().unwrap().iter().map(|pair| format!("link {pair}\n")).join("")
}

#[test]
fn a_tiled_object_takes_its_tile_from_a_template_and_json_keeps_a_polygon() {
    let tileset = r#"<tileset tilewidth="16" tileheight="16" objectalignment="bottom"><image source="Sheet.PNG"/>
        <tile id="5"><objectgroup><object x="0" y="8" width="16" height="8"/></objectgroup></tile></tileset>"#;
    let template = r#"<template><tileset firstgid="1" source="t.tsx"/><object gid="6" width="32" height="32"/></template>"#;
    let polygon = [[0, 0], [9, 0], [9, 7]].map(|[x, y]| json!({"x": x, "y": y}));
    let objects = json!([
        {"id": 1, "name": "Barrel", "template": "art/barrel.tx", "x": 100, "y": 50,
            "properties": [{"name": "opens", "type": "object", "value": 2}]},
        {"id": 2, "name": "Lost", "gid": 1, "x": 0, "y": 8, "width": 8, "height": 8},
    ]);
    let map = json!({"tilewidth": 8, "tileheight": 8, "width": 9, "height": 9,
        "tilesets": [{"firstgid": 1, "source": "gone.tsx"}],
        "layers": [{"type": "objectgroup", "name": "Things", "objects": objects},
            {"type": "objectgroup", "name": "Walls", "objects": [{"id": 3, "name": "Rock", "x": 1, "y": 1, "polygon": polygon}]}]});
    let files = [("art/t.tsx", tileset), ("art/barrel.tx", template), ("a.tmj", &map.to_string())];
    expect![[r#"
        Lost: gone.tsx (missing) 0 0 8 8 from 0,0 to 8,8
        Barrel: art/sheet.png 16 16 16 16 from 84,18 to 116,50
        Barrel is solid from 84,34 to 116,50
        Rock is solid from 1,1 to 10,8
        link [1,2]
    "#]]
    .assert_eq(&painted(&project(&files, &["art/sheet.png"]), "a.tmj"));
}

#[test]
fn godot_4_has_tiles_frames_and_instances_in_their_order() {
    let tile_set = r#"[gd_resource type="TileSet" format=3]
[ext_resource type="Texture2D" path="res://sheet.png" id="1"]
[sub_resource type="TileSetAtlasSource" id="a"]
texture = ExtResource("1")
separation = Vector2i(2, 2)
1:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, 0, 8, 0, 8, 8, -8, 8)
[resource]
sources/3 = SubResource("a")
"#;
    let bat = r#"[gd_scene format=3]
[ext_resource type="Texture2D" path="res://sheet.png" id="1"]
[sub_resource type="RectangleShape2D" id="s"]
size = Vector2(4, 6)
[node name="Bat" type="Area2D"]
[node name="Body" type="Sprite2D" parent="."]
texture = ExtResource("1")
hframes = 4
vframes = 2
frame = 1
[node name="Shape" type="CollisionShape2D" parent="."]
shape = SubResource("s")
"#;
    // The second cell is flipped across.
    let scene = r#"[gd_scene format=3]
[ext_resource type="TileSet" path="res://tiles.tres" id="1"]
[ext_resource type="PackedScene" path="res://bat.tscn" id="2"]
[ext_resource type="Texture2D" path="res://sheet.png" id="3"]
[sub_resource type="AtlasTexture" id="t"]
atlas = ExtResource("3")
region = Rect2(8, 4, 10, 20)
[sub_resource type="SpriteFrames" id="f"]
animations = [{"frames": [], "name": &"idle"}, {"frames": [{"texture": SubResource("t")}], "name": &"run"}]
[node name="Cave" type="Node2D"]
[node name="Bat" parent="." instance=ExtResource("2")]
position = Vector2(100, 0)
modulate = Color(1, 0, 0, 0.5)
[node name="Body" parent="Bat"]
frame = 6
flip_h = true
[node name="Ground" type="TileMapLayer" parent="."]
z_index = -1
tile_map_data = PackedByteArray(0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 255, 255, 1, 0, 3, 0, 1, 0, 0, 0, 0, 16)
tile_set = ExtResource("1")
[node name="Crowd" type="Node2D" parent="."]
y_sort_enabled = true
[node name="Near" type="AnimatedSprite2D" parent="Crowd"]
position = Vector2(0, 50)
sprite_frames = SubResource("f")
animation = &"run"
centered = false
[node name="Far" type="Sprite2D" parent="Crowd"]
texture = ExtResource("3")
[node name="Sign" type="Label" parent="Crowd"]
offset_right = 40.0
offset_bottom = 20.0
text = "Keep out"
"#;
    let files =
        [("project.godot", ""), ("tiles.tres", tile_set), ("bat.tscn", bat), ("cave.tscn", scene)];
    expect![[r#"
        Ground: sheet.png 0 0 16 16 from 0,0 to 16,16
        Ground: sheet.png 18 0 16 16 from 0,16 to -16,32
        Ground is solid from 0,24 to -16,32
        Body: sheet.png 32 16 16 16 from 108,-8 to 92,8 in [1.0,0.0,0.0,0.5]
        Shape is solid from 98,-3 to 102,3
        Far: sheet.png 0 0 64 32 from -32,-16 to 32,16
        Sign says Keep out
        Near: sheet.png 8 4 10 20 from 0,50 to 10,70
    "#]]
    .assert_eq(&painted(&project(&files, &["sheet.png"]), "cave.tscn"));
}

#[test]
fn godot_3_has_autotiles() {
    let scene = r#"[gd_scene format=2]
[ext_resource path="res://sheet.png" type="Texture" id=1]
[sub_resource type="TileSet" id=1]
2/texture = ExtResource( 1 )
2/region = Rect2( 16, 0, 48, 32 )
2/autotile/tile_size = Vector2( 16, 16 )
[node name="Map" type="TileMap"]
tile_set = SubResource( 1 )
cell_size = Vector2( 16, 16 )
format = 1
tile_data = PoolIntArray( 65538, 2, 65537, 65539, 1073741826, 0 )
"#;
    let files = [("project.godot", ""), ("map.tscn", scene)];
    expect![[r#"
        Map: sheet.png 32 16 16 16 from 32,16 to 48,32
        Map: sheet.png 16 0 16 16 from 48,32 to 64,16
    "#]]
    .assert_eq(&painted(&project(&files, &["sheet.png"]), "map.tscn"));
}

#[test]
fn a_separate_ldtk_level_has_its_first_layer_on_top() {
    let definitions = json!({"tilesets": [{"uid": 1, "relPath": "sheet.png", "tileGridSize": 8}],
        "entities": [{"uid": 2, "identifier": "Chest", "tileRenderMode": "FitInside"}],
        "layers": [{"uid": 3, "intGridValues": [{"value": 1, "identifier": "wall", "color": "#ff0000"}]}]});
    let chest = json!({"__identifier": "Chest", "defUid": 2, "px": [40, 40], "__pivot": [0.5, 1], "width": 32, "height": 16,
        "__tile": {"tilesetUid": 1, "x": 8, "y": 8, "w": 8, "h": 8}});
    let level = json!({"identifier": "Cave", "pxWid": 64, "pxHei": 64, "layerInstances": [
        {"__identifier": "Things", "entityInstances": [chest]},
        {"__identifier": "Ground", "__gridSize": 8, "__tilesetRelPath": "sheet.png", "__tilesetDefUid": 1,
            "__pxTotalOffsetX": 1, "gridTiles": [{"px": [8, 0], "src": [16, 0], "f": 2}]},
        {"__identifier": "Plan", "layerDefUid": 3, "__gridSize": 8, "__cWid": 2, "intGridCsv": [0, 0, 0, 1]}]});
    let world = json!({"jsonVersion": "1.5.3", "defs": definitions, "levels": []});
    let files = [("maps/w.ldtk", &*world.to_string()), ("maps/w/Cave.ldtkl", &level.to_string())];
    expect![[r#"
        Plan: plain 0 0 0 0 from 8,8 to 16,16 in [1.0,0.0,0.0,1.0]
        Plan is solid from 8,8 to 16,16
        Ground: maps/sheet.png 16 0 8 8 from 9,8 to 17,0
        Chest: maps/sheet.png 8 8 8 8 from 32,24 to 48,40
    "#]]
    .assert_eq(&painted(&project(&files, &["maps/sheet.png"]), "Cave.ldtkl"));
}

#[test]
fn unity_has_sliced_sheets_tilemaps_and_an_interface() {
    let guid = "c".repeat(32);
    let meta = format!(
        "fileFormatVersion: 2\nguid: {guid}\nTextureImporter:\n  spriteMode: 2\n  spritePixelsToUnits: 16\n  spriteSheet:\n    sprites:\n\
         \x20   - name: a\n      rect: {{x: 16, y: 0, width: 16, height: 8}}\n      alignment: 7\n      border: {{x: 4, y: 0, z: 0, w: 0}}\n      internalID: -7\n"
    );
    let sprite = format!("{{fileID: -7, guid: {guid}, type: 3}}");
    let object =
        |id: u32, name: &str, parent: u32, transform: &str, components: &[(u32, &str, &str)]| {
            let (class, tag) = if transform.contains("m_SizeDelta") {
                (224, "RectTransform")
            } else {
                (4, "Transform")
            };
            let parts = [(class, tag, &*format!("m_Father: {{fileID: {parent}}}\n{transform}"))]
                .iter()
                .chain(components)
                .zip(id + 1..)
                .map(|((class, tag, body), own)| {
                    format!(
                        "--- !u!{class} &{own}\n{tag}:\n  m_GameObject: {{fileID: {id}}}\n  {}\n",
                        body.replace('\n', "\n  ")
                    )
                })
                .join("");
            format!("--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n{parts}")
        };
    let rect = |x: u32, size: u32| {
        format!(
            "m_AnchoredPosition: {{x: {x}, y: 0}}\nm_SizeDelta: {{x: {size}, y: {size}}}\nm_AnchorMin: {{x: 0, y: 0}}\nm_AnchorMax: {{x: 0, y: 0}}\nm_Pivot: {{x: 0, y: 0}}"
        )
    };
    let script = |start: &str| {
        format!("m_Script: {{fileID: 11500000, guid: {start}{}, type: 3}}", "0".repeat(24))
    };
    let tiles = format!(
        "m_Tiles:\n- first: {{x: 1, y: -1, z: 0}}\n  second:\n    m_TileSpriteIndex: 0\nm_TileSpriteArray:\n- m_Data: {sprite}\nm_TileAnchor: {{x: 0.5, y: 0, z: 0}}"
    );
    let scene = [
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n".to_owned(),
        object(
            10,
            "Hero",
            0,
            "m_LocalPosition: {x: 5, y: 2, z: 0}",
            &[
                (
                    212,
                    "SpriteRenderer",
                    &format!("m_SortingOrder: 1\nm_Sprite: {sprite}\nm_FlipX: 1"),
                ),
                (61, "BoxCollider2D", "m_Offset: {x: 0, y: 1}\nm_Size: {x: 2, y: 2}"),
            ],
        ),
        object(
            20,
            "Grid",
            0,
            "m_LocalPosition: {x: 0, y: 0, z: 0}",
            &[(156049354, "Grid", "m_CellSize: {x: 2, y: 2, z: 0}")],
        ),
        object(
            30,
            "Floor",
            21,
            "m_LocalPosition: {x: 0, y: 0, z: 0}",
            &[(1839735485, "Tilemap", &tiles), (483693784, "TilemapRenderer", "m_SortingOrder: 0")],
        ),
        object(
            40,
            "Canvas",
            0,
            &rect(0, 0),
            &[
                (223, "Canvas", "m_SortingOrder: 5"),
                (
                    114,
                    "MonoBehaviour",
                    &format!(
                        "{}\nm_UiScaleMode: 1\nm_ReferenceResolution: {{x: 800, y: 600}}",
                        script("0cd44c10")
                    ),
                ),
            ],
        ),
        object(
            50,
            "Panel",
            41,
            &(rect(10, 100) + "\nm_LocalScale: {x: 2, y: 2, z: 1}"),
            &[(
                114,
                "MonoBehaviour",
                &format!("{}\nm_Sprite: {sprite}\nm_Type: 1", script("fe87c0e1")),
            )],
        ),
    ];
    let files = [("Assets/a.unity", &*scene.concat()), ("Assets/sheet.png.meta", &meta)];
    expect![[r#"
        Hero is solid from 4,-2 to 6,-4
        Floor: Assets/sheet.png 16 24 16 8 from 2.5,1.5 to 3.5,2
        Hero: Assets/sheet.png 16 24 16 8 from 5.5,-2.5 to 4.5,-2
        Panel: Assets/sheet.png 16 24 4 8 from 10,400 to 60,600
        Panel: Assets/sheet.png 20 24 12 8 from 60,400 to 210,600
    "#]]
    .assert_eq(&painted(&project(&files, &["Assets/sheet.png"]), "a.unity"));
}

#[test]
fn cocos_has_the_turned_frame_of_an_atlas_and_a_tinted_label() {
    let uuid = |number: u32| format!("{number:05}000-0000-0000-0000-000000000000");
    let frame = json!({"uuid": uuid(3), "rawTextureUuid": uuid(1), "rotated": true, "trimX": 4, "trimY": 2, "width": 20, "height": 10});
    let scene = json!([
        {"__type__": "cc.SceneAsset", "scene": {"__id__": 1}},
        {"__type__": "cc.Scene", "_children": [{"__id__": 2}]},
        {"__type__": "cc.Node", "_name": "Heart", "_components": [{"__id__": 3}, {"__id__": 4}],
            "_color": {"r": 255, "g": 0, "b": 0, "a": 255}, "_anchorPoint": {"x": 0, "y": 0},
            "_contentSize": {"width": 20, "height": 10}, "_trs": {"array": [100, 50, 0, 0, 0, 0, 1, 1, 1, 1]}},
        {"__type__": "cc.Sprite", "node": {"__id__": 2}, "_enabled": true, "_spriteFrame": {"__uuid__": uuid(3)}},
        {"__type__": "cc.RichText", "node": {"__id__": 2}, "_enabled": true, "_N$string": "<b>3</b> < 4"},
    ]);
    let files = [
        ("assets/a.fire", &*scene.to_string()),
        ("assets/ui.png.meta", &json!({"uuid": uuid(1)}).to_string()),
        ("assets/ui.plist", "frames"),
        (
            "assets/ui.plist.meta",
            &json!({"uuid": uuid(2), "subMetas": {"heart.png": frame}}).to_string(),
        ),
    ];
    expect![[r#"
        Heart: assets/ui.png 4 2 10 20 from 100,-50 to 120,-60 in [1.0,0.0,0.0,1.0]
        Heart says 3 < 4
    "#]]
    .assert_eq(&painted(&project(&files, &["assets/ui.png"]), "a.fire"));
}
