use base64::Engine;
use expect_test::expect;
use itertools::Itertools;
use serde_json::json;

use crate::support::TestProject;

/// What is understood of a level in which Ada lives in the Hut and means to go to the Cell.
fn shown(level: (&str, &str), settings: &str) -> String {
    let residents = "name,home,routine\nAda,Hut,07:00 Cell\nBo,Hut,\n";
    let project = TestProject::new(&[level, ("People.csv", residents), ("percept.toml", settings)]);
    project.run(&["town", "show", level.0, "--residents", "People"])
}

/// The tiles of a ring of wall from (6, 1) to (8, 3).
fn ring() -> impl Iterator<Item = (i32, i32)> {
    (6..9).cartesian_product(1..4).filter(|tile| *tile != (7, 2))
}

const AREAS: &str = r#"
[node name="Hut" type="Area2D" parent="."]
position = Vector2(64, 64)
[node name="Collision" type="CollisionShape2D" parent="Hut"]
shape = SubResource("box")
[node name="Stove" type="Sprite2D" parent="Hut"]
position = Vector2(-16, 16)
metadata/state = "cold"
[node name="Sprite2D" type="Sprite2D" parent="Hut"]
[node name="Cell" type="Area2D" parent="."]
position = Vector2(240, 80)
[node name="Shape" type="CollisionShape2D" parent="Cell"]
shape = SubResource("box")
scale = Vector2(0.5, 0.5)
"#;

#[test]
fn godots_areas_are_places_and_its_tiles_and_bodies_are_walls() {
    let bytes =
        ring().flat_map(|(x, y)| [x, y, 0, 0, 0, 0]).flat_map(|own| (own as i16).to_le_bytes());
    let bytes = [0, 0].into_iter().chain(bytes).collect_vec();
    let numbers = ring().map(|(x, y)| format!("{}, 0, 0", y << 16 | x)).join(", ");
    let layer = "[node name=\"Walls\" type=\"TileMapLayer\" parent=\".\"]\ntile_set = SubResource(\"set\")\ntile_map_data = PackedByteArray";
    let kinds = [
        format!("{layer}(\"{}\")", base64::engine::general_purpose::STANDARD.encode(&bytes)),
        format!("{layer}({})", bytes.iter().join(", ")),
        format!("[node name=\"Map\" type=\"TileMap\" parent=\".\"]\ntile_set = SubResource(\"set\")\nlayer_1/name = \"collision\"\nlayer_1/tile_data = PackedInt32Array({numbers})"),
        format!("[node name=\"walls\" type=\"TileMap\" parent=\".\"]\ncell_size = Vector2( 32, 32 )\ntile_data = PoolIntArray( {numbers} )"),
        "[node name=\"StaticBody2D\" type=\"StaticBody2D\" parent=\".\"]\n[node name=\"P\" type=\"CollisionPolygon2D\" parent=\"StaticBody2D\"]\n\
         polygon = PackedVector2Array(192, 32, 288, 32, 288, 128, 192, 128, 192, 32, 224, 64, 224, 96, 256, 96, 256, 64, 224, 64)".into(),
        "[node name=\"walls\" type=\"StaticBody2D\" parent=\".\"]\n[node name=\"P\" type=\"CollisionPolygon2D\" parent=\"walls\"]\n\
         build_mode = 1\npolygon = PackedVector2Array(200, 32, 287, 32, 287, 127, 200, 127)".into(),
    ];
    let show = |walls: &String| {
        let scene = format!(
            "[gd_scene format=3]\n[sub_resource type=\"RectangleShape2D\" id=\"box\"]\nsize = Vector2(64, 64)\n\
             [sub_resource type=\"TileSet\" id=\"set\"]\ntile_size = Vector2i(32, 32)\n[node name=\"Town\" type=\"Node2D\"]\n{walls}\n{AREAS}"
        );
        shown(
            ("town.tscn", &scene),
            if walls.contains("polygon") { "[town]\ntile_size = 32" } else { "" },
        )
    };
    let all = kinds.iter().map(show).unique().join("");
    expect![[r#"
        $ percept town show town.tscn --residents People
        town, 10 × 5 tiles
          Hut: Stove (cold)
          Cell
        2 residents
          Ada of Hut: 07:00 Cell
          Bo of Hut
        warning: Cell cannot be reached
        warning: Ada has no way from Hut to Cell
        With a model, a day takes about 148 requests and 118400 tokens.
    "#]]
    .assert_eq(&all);
}

#[test]
fn ldtks_large_entities_are_places() {
    let entity = |type_: &str, name: &str, [x, y, side]: [i32; 3]| {
        let fields = json!([{ "__identifier": "Name", "__type": "String", "__value": name }]);
        json!({ "__identifier": type_, "iid": name, "px": [x * 8, y * 8], "width": side * 8, "height": side * 8, "fieldInstances": fields })
    };
    let cells = (0..5)
        .cartesian_product(0..10)
        .map(|(y, x)| i32::from(ring().contains(&(x, y))))
        .collect_vec();
    let entities = [
        entity("Room", "Hut", [0, 0, 4]),
        entity("Room", "Cell", [6, 1, 3]),
        entity("Stove", "", [1, 2, 1]),
    ];
    let layers = json!([
        { "__identifier": "Entities", "__type": "Entities", "__gridSize": 8, "entityInstances": entities },
        { "__identifier": "Collisions", "__type": "IntGrid", "__gridSize": 8, "__cWid": 10, "__cHei": 5, "intGridCsv": cells },
    ]);
    let level = json!({ "identifier": "Hamlet", "iid": "l", "pxWid": 80, "pxHei": 40, "layerInstances": layers });
    let file = json!({ "__header__": { "app": "LDtk" }, "jsonVersion": "1.5.3", "defs": {}, "levels": [level] });
    expect![[r#"
        $ percept town show world.ldtk --residents People
        Hamlet, 10 × 5 tiles
          Hut: Stove
          Cell
        2 residents
          Ada of Hut: 07:00 Cell
          Bo of Hut
        warning: Cell cannot be reached
        warning: Ada has no way from Hut to Cell
        With a model, a day takes about 148 requests and 118400 tokens.
    "#]]
    .assert_eq(&shown(("world.ldtk", &file.to_string()), ""));
}

#[test]
fn settings_overrule_what_tiled_objects_are() {
    let map = r#"<map orientation="orthogonal" width="10" height="5" tilewidth="8" tileheight="8">
        <objectgroup name="Solid"><object id="1" x="52" y="12"><polyline points="0,0 16,0 16,16 0,16 0,0"/></object></objectgroup>
        <objectgroup name="Zones">
          <object id="2" name="Hut" x="0" y="0"><polygon points="0,0 32,0 32,16 16,16 16,32 0,32"/></object>
          <object id="3" name="Cell" x="56" y="16" width="8" height="8"/><object id="4" x="0" y="0" width="8" height="8"/>
          <object id="5" name="Moon" x="900" y="0" width="8" height="8"/></objectgroup>
        <objectgroup name="Props"><object id="6" name="Chair" x="8" y="8" width="8" height="8"/>
          <object id="7" name="Chair" x="0" y="24" width="8" height="8"/><object id="8" name="Pump" x="24" y="24" width="8" height="8"/></objectgroup></map>"#;
    let settings = "[town]\nwalls = ['solid']\nthings = ['Props']";
    let isometric = map.replace("orthogonal", "isometric");
    let huge = map.replace("width=\"10\"", "width=\"90000\"");
    let all = [(map, ""), (map, settings), (&isometric, ""), (&huge, "")]
        .map(|(map, settings)| shown(("town.tmx", map), settings));
    expect![[r#"
        $ percept town show town.tmx --residents People
        town, 10 × 5 tiles
          Hut
            Chair
            Chair 2
          Cell
          Pump
        2 residents
          Ada of Hut: 07:00 Cell
          Bo of Hut
        warning: Moon is left out, since it covers no tile of the level
        warning: no walls were found; name their layer with `walls` under [town] in percept.toml
        With a model, a day takes about 148 requests and 118400 tokens.
        $ percept town show town.tmx --residents People
        town, 10 × 5 tiles: Pump
          Hut: Chair, Chair 2
          Cell
        2 residents
          Ada of Hut: 07:00 Cell
          Bo of Hut
        warning: Moon is left out, since it covers no tile of the level
        warning: Cell cannot be reached
        warning: Ada has no way from Hut to Cell
        With a model, a day takes about 148 requests and 118400 tokens.
        $ percept town show town.tmx --residents People
        2> error: town.tmx is isometric, and a town needs an orthogonal map
        [exit 2]
        $ percept town show town.tmx --residents People
        2> error: town.tmx is not from 1 to 2000 tiles across and down
        2> hint: give the size of a tile as `tile_size` under [town] in percept.toml
        [exit 2]
    "#]]
    .assert_eq(&all.concat());
}

#[test]
fn names_that_differ_at_all_are_told_apart_and_a_thin_wall_blocks() {
    let names = ["Hut", "Hut", "Hut 2", "Cell", "House A", "House B", "Room 1-11", "Room 11-1"];
    let place = |(at, name): (usize, &&str)| {
        format!(r#"<object id="{at}" name="{name}" x="{}" y="0" width="16" height="16"/>"#, at * 16)
    };
    let map = format!(
        r#"<map orientation="orthogonal" width="8" height="3" tilewidth="16" tileheight="16"><objectgroup>{}</objectgroup>
        <objectgroup name="Walls"><object id="9" x="33" y="0"><polygon points="0,0 4,0 4,44 14,44 14,48 0,48"/></object></objectgroup></map>"#,
        names.iter().enumerate().map(place).join("")
    );
    expect![[r#"
        $ percept town show hut.tmx --residents People
        hut, 8 × 3 tiles
          Hut
          Hut 3
          Hut 2
          Cell
          House A
          House B
          Room 1-11
          Room 11-1
        2 residents
          Ada of Hut: 07:00 Cell
          Bo of Hut
        warning: Hut 2 cannot be reached
        warning: Cell cannot be reached
        warning: House A cannot be reached
        warning: House B cannot be reached
        warning: Room 1-11 cannot be reached
        warning: Room 11-1 cannot be reached
        warning: Ada has no way from Hut to Cell
        With a model, a day takes about 148 requests and 118400 tokens.
    "#]]
    .assert_eq(&shown(("hut.tmx", &map), ""));
}

#[test]
fn with_no_layer_of_walls_the_tiles_that_have_a_collision_shape_are_walls() {
    let map = r#"<map orientation="orthogonal" width="5" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="1"><objectgroup><object width="8" height="8"/></objectgroup></tile></tileset>
        <layer name="Ground" width="5" height="1"><data encoding="csv">1,1,2,1,1</data></layer>
        <objectgroup><object id="1" name="Hut" x="0" y="0" width="16" height="8"/><object id="2" name="Cell" x="24" y="0" width="16" height="8"/></objectgroup></map>"#;
    expect![[r#"
        $ percept town show a.tmx --residents People
        a, 5 × 1 tiles
          Hut
          Cell
        2 residents
          Ada of Hut: 07:00 Cell
          Bo of Hut
        warning: Cell cannot be reached
        warning: Ada has no way from Hut to Cell
        With a model, a day takes about 148 requests and 118400 tokens.
    "#]]
    .assert_eq(&shown(("a.tmx", map), ""));
}
