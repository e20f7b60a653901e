use expect_test::expect;

use crate::extract::testing::{check_in_full, survives_damage};

const LAYERS: &str = concat!(
    r#""layerInstances": [{"__identifier": "Things", "__type": "Entities", "#,
    r#""entityInstances": ["#,
    "\n",
    r#"{"__identifier": "Gate", "iid": "g1", "px": [8, 16], "__tags": ["solid"], "#,
    r#""fieldInstances": ["#,
    "\n",
    r#"{"__identifier": "to", "__type": "EntityRef", "__value": {"entityIid": "g2"}},"#,
    "\n",
    r#"{"__identifier": "sounds", "__type": "Array<FilePath>", "#,
    r#""__value": ["sfx/gate.ogg"]}]}]},"#,
    "\n",
    r#"{"__identifier": "Walls", "__type": "IntGrid", "__cWid": 3, "__cHei": 1, "#,
    r#""intGridCsv": [1, 0, 1], "__tilesetRelPath": "a.png"}]"#
);

#[test]
fn levels_may_lie_in_worlds_or_in_files_of_their_own() {
    let project = format!(
        concat!(
            r#"{{"jsonVersion": "1.5.3", "defs": {{"entities": [{{"identifier": "Gate"}}], "#,
            r#""tilesets": [{{"identifier": "A", "relPath": "../../a.png"}}]}},"#,
            "\n",
            r#""levels": [], "worlds": [{{"identifier": "Under", "#,
            r#""levels": [{{"identifier": "Cave", "pxWid": 48, "pxHei": 16, {LAYERS}}},"#,
            "\n",
            r#"{{"identifier": "Pit", "layerInstances": null, "#,
            r#""externalRelPath": "game/Pit.ldtkl"}}]}}]}}"#
        ),
        LAYERS = LAYERS
    );
    check_in_full(
        "maps/game.ldtk",
        &project,
        expect![[r#"
            maps/game.ldtk file: LDtk project of 2 levels: Cave, Pit
            maps/game.ldtk#definitions entry 1-1:
            maps/game.ldtk#definitions/Gate entity 1-1: Entity
            maps/game.ldtk#definitions/A tileset 1-1: Tileset: ../../a.png
              -> refers <../a.png> relPath
            maps/game.ldtk#Cave level 2-2: LDtk level of 1 object: Gate
              type=level; position={x: 0, y: 0}; size={width: 48, height: 16}; world=Under
            maps/game.ldtk#Cave/Things layer 2-2: Entities
              active=true
            maps/game.ldtk#Cave/Things/Gate object 3-3: Gate
              position={x: 8, y: 16}; active=true; tags=[solid]; id=g1; properties={to: iid:g2, sounds: [sfx/gate.ogg]}
              -> refers <g2> to, refers <maps/sfx/gate.ogg> sounds, uses <#2>
            maps/game.ldtk#Cave/Walls layer 6-6: IntGrid
              size={width: 3, height: 1}; active=true; tiles=2; drawing={outline: {width: 1, height: 1, runs: 0 0 1,0 2 1}}
            maps/game.ldtk#Pit separate level 7-7: Level in game/Pit.ldtkl
              -> refers <maps/game/Pit.ldtkl> externalRelPath
        "#]],
    );
    survives_damage("game.ldtk", project);
}

#[test]
fn the_paths_of_a_separate_level_start_at_its_project() {
    check_in_full(
        "maps/game/Pit.ldtkl",
        format!(r#"{{"identifier": "Pit", {LAYERS}}}"#),
        expect![[r#"
            maps/game/Pit.ldtkl level: LDtk level of 1 object: Gate
              type=level; position={x: 0, y: 0}; size={width: 0, height: 0}
            maps/game/Pit.ldtkl#Things layer 1-1: Entities
              active=true
            maps/game/Pit.ldtkl#Things/Gate object 2-2: Gate
              position={x: 8, y: 16}; active=true; tags=[solid]; id=g1; properties={to: iid:g2, sounds: [sfx/gate.ogg]}
              -> refers <g2> to, refers <maps/sfx/gate.ogg> sounds, uses <maps/game.ldtk:Gate>
            maps/game/Pit.ldtkl#Walls layer 5-5: IntGrid
              size={width: 3, height: 1}; active=true; tiles=2; drawing={outline: {width: 1, height: 1, runs: 0 0 1,0 2 1}}
              -> refers <maps/a.png> tilesetRelPath
        "#]],
    );
}
