use std::io::Write;

use base64::Engine;
use expect_test::expect;

use crate::extract::testing::{check_in_full, extract, print, survives_damage};

const XML: &str = "<map orientation='orthogonal' \
            width='2' height='1' tilewidth='16' tileheight='16'>\n\
            <tileset firstgid='1' source='../sets/cave.tsx'/><group name='All' offsetx='8'>\
            <objectgroup name='Things'>\n\
            <object id='1' name='Gate' class='Door' x='16' y='0'><properties>\
            <property name='to' type='object' value='2'/>\n<property name='note'>a\n\
            b</property><property name='lock' type='class'><properties>\
            <property name='keys' type='int' value='2'/></properties></property>\n\
            </properties></object>\
            <object id='2' type='Door' gid='2147483650' x='0' y='0' visible='0'/>\n\
            <object id='3' template='orc.tx' x='4' y='4'/></objectgroup></group></map>";

const JSON: &str = concat!(
    r#"{"type": "map", "orientation": "orthogonal", "width": 2, "height": 1, "#,
    r#""tilewidth": 16, "tileheight": 16,"#,
    "\n",
    r#""tilesets": [{"firstgid": 1, "source": "../sets/cave.tsx"}], "#,
    r#""layers": [{"type": "group", "name": "All", "offsetx": 8, "#,
    r#""layers": [{"type": "objectgroup", "name": "Things", "objects": ["#,
    "\n",
    r#"{"id": 1, "name": "Gate", "type": "Door", "x": 16, "y": 0, "#,
    r#""properties": [{"name": "to", "type": "object", "value": 2},"#,
    "\n",
    r#"{"name": "note", "type": "string", "value": "a\nb"},"#,
    "\n",
    r#"{"name": "lock", "type": "class", "value": {"keys": 2}}]},"#,
    "\n",
    r#"{"id": 2, "type": "Door", "gid": 2147483650, "x": 0, "y": 0, "#,
    r#""visible": false},"#,
    "\n",
    r#"{"id": 3, "template": "orc.tx", "x": 4, "y": 4}]}]}]}"#
);

#[test]
fn xml_and_json_give_the_same_records() {
    check_in_full(
        "maps/a.tmx",
        XML,
        expect![[r#"
            maps/a.tmx map: Tiled map of 3 objects: All
              type=map; size={width: 32, height: 16}; tile_size={width: 16, height: 16}; orientation=orthogonal
              -> refers <sets/cave.tsx> tileset
            maps/a.tmx#All group 2-2: group
              position={x: 8, y: 0}; active=true
            maps/a.tmx#All/Things object layer 2-2: object layer
              active=true
            maps/a.tmx#All/Things/Gate object 3-3: Door: to=2, note=a b
              type=Door; position={x: 16, y: 0}; active=true; id=1; properties={to: 2, note: a⏎b, lock: {keys: 2}}
              -> refers <#4> to
            maps/a.tmx#All/Things/Door 2 object 6-6: Door
              position={x: 0, y: 0}; active=false; id=2; tile=1; unnamed=true; drawing={pivot: {x: 0, y: 1}}
              -> instances <sets/cave.tsx:1> tile
            maps/a.tmx#All/Things/object 3 instance 7-7: instance
              position={x: 4, y: 4}; id=3; unnamed=true
              -> instances <maps/orc.tx>
        "#]],
    );
    assert_eq!(
        print(&extract("maps/a.json", JSON), true).replace(".json", ".tmx"),
        print(&extract("maps/a.tmx", XML), true)
    );
    survives_damage("a.tmx", XML);
    survives_damage("a.tmj", JSON);
}

#[test]
fn tiles_are_counted_in_every_encoding_and_chunks_give_the_bounds() {
    let bytes: Vec<u8> = [1_u32, 0, 2].into_iter().flat_map(u32::to_le_bytes).collect();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(&bytes).unwrap();
    let packed = [
        ("", bytes.clone()),
        ("zlib", zlib.finish().unwrap()),
        ("zstd", zstd::encode_all(&bytes[..], 1).unwrap()),
        ("gzip", bytes),
    ];
    let layer = |(compression, bytes): (&str, Vec<u8>)| {
        let text = base64::engine::general_purpose::STANDARD.encode(bytes);
        format!(
            "<layer name='{compression}'>\
            <data encoding='base64' compression='{compression}'>{text}</data></layer>"
        )
    };
    let chunks = "<layer name='csv'><data encoding='csv'>\
            <chunk x='-16' y='0' width='16' height='16'>1,0</chunk>\
            <chunk x='0' y='0' width='16' height='16'>2,2</chunk></data></layer>";
    check_in_full(
        "a.tmx",
        format!(r#"<map tilewidth="8">{}{chunks}</map>"#, packed.map(layer).concat()),
        expect![[r#"
            a.tmx map: Tiled map of 0 objects: zlib, zstd, gzip, csv
              type=map; size={width: 0, height: 0}; tile_size={width: 8, height: 0}
            a.tmx#tile layer tile layer 1-1: tile layer
              active=true; tiles=2; drawing={outline: {width: 8, height: 0, runs: 0 0 1,2 0 1}}
            a.tmx#zlib tile layer 1-1: tile layer
              active=true; tiles=2; drawing={outline: {width: 8, height: 0, runs: 0 0 1,2 0 1}}
            a.tmx#zstd tile layer 1-1: tile layer
              active=true; tiles=2; drawing={outline: {width: 8, height: 0, runs: 0 0 1,2 0 1}}
            a.tmx#gzip tile layer 1-1: tile layer
              active=true; tiles=(not decoded)
            a.tmx#csv tile layer 1-1: tile layer
              size={width: 32, height: 16}; active=true; tiles=3; first_tile={x: -16, y: 0}; drawing={outline: {width: 8, height: 0, runs: 0 -16 1,0 0 2}}
        "#]],
    );
}

#[test]
fn content_tells_a_tileset_from_typescript() {
    let tileset = "<tileset name='cave' tilewidth='16'><image source='cave.png'/>\
            <tile id='1' type='Spike'/></tileset>";
    check_in_full(
        "cave.tsx",
        tileset,
        expect![[r#"
        cave.tsx tileset: tileset
          image=cave.png
          -> refers <cave.png> image
        cave.tsx#tile 1 tile 1-1: Spike
          id=1; unnamed=true
    "#]],
    );
    assert_eq!(extract("view.tsx", "export const View = () => <div/>;").format.to_string(), "tsx");
}

#[test]
fn a_world_lists_its_maps() {
    check_in_full(
        "a.world",
        r#"{"maps": [{"fileName": "cave.tmx", "x": 64, "y": 0}], "type": "world"}"#,
        expect![[r#"
        a.world world: Tiled world of 1 listed map
          type=world
        a.world#cave layer 1-1: map
          position={x: 64, y: 0}
          -> refers <cave.tmx>
    "#]],
    );
}
