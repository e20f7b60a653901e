//! Tiled and LDtk, and what only the sample project joins.

use expect_test::expect;
use percept::Request;

use crate::support::TestProject;

#[test]
fn an_object_takes_values_from_its_template_and_tile_and_follows_their_edits() {
    let template = |hp: u32| {
        format!(
            r#"<template><tileset firstgid="1" source="set.tsx"/><object name="Orc" gid="2"><properties>
            <property name="hp" value="{hp}"/><property name="speed" value="1"/></properties></object></template>"#
        )
    };
    let project = TestProject::new(&[
        (
            "set.tsx",
            r#"<tileset tilewidth="8"><tile id="1" type="Enemy"><properties><property name="team" value="red"/></properties></tile></tileset>"#,
        ),
        ("orc.tx", &template(5)),
        (
            "a.tmx",
            r#"<map tilewidth="8"><objectgroup name="All"><object id="7" template="orc.tx" x="1" y="2">
            <properties><property name="speed" value="3"/></properties></object></objectgroup></map>"#,
        ),
    ]);
    expect![[r#"
        All/Orc  a.tmx:1
        Orc is an Enemy from orc.tx, *at (1, 2).
          team=red  hp=5  *speed=3
        * overridden here; the rest is from orc.tx
    "#]]
    .assert_eq(&project.text(Request::show("a.tmx#Orc")));
    project.write("orc.tx", template(60));
    assert_eq!(
        project.ids("all() | where(path = 'a.tmx' and type = 'Enemy' and hp = 60)"),
        ["a.tmx#All/object 7"]
    );
}

#[test]
fn a_row_and_a_level_are_used_across_formats() {
    let project = TestProject::sample();
    expect![[r#"
        Enemies[2001] Skeleton  data/Enemies.xlsx Enemies!A4
        Used by 6:
        design/Combat.docx
          Balance mentions ~>
        levels/crypt.tmx
          :24 Things/Skeleton_01 and 3 like it refers by enemy_id ~>
        scenes/enemy.tscn
          :6 Enemy refers by enemy_id ~>
        ~> inferred: the text has its name
        ~> inferred: the property is named after the table
        Possible (the name matches):
        design/关卡设计.docx
          关卡流程 › 墓穴 mentions
        src/units/enemy.gd
          :8 Enemy.enemy_id refers  @export var enemy_id: int = 2001
        Camp  levels/overworld.ldtk:70
        Used by 2:
        levels/crypt.tmx
          :19 Things/Entrance refers by level ~>
        levels/overworld.ldtk
          :133 Graveyard/Entities/Gate refers Camp/Entities/Gate by destination
        ~> inferred: a level of that name
    "#]]
    .assert_eq(
        &(project.text(Request::refs("Enemies[2001]")) + &project.text(Request::refs("Camp"))),
    );
}

#[test]
fn backups_of_an_ldtk_project_are_left_out_and_a_lost_entity_is_found() {
    let level = r#"{"layerInstances": [{"__identifier": "L", "entityInstances": [{"__identifier": "Gate",
        "fieldInstances": [{"__identifier": "to", "__value": {"entityIid": "gone"}}]}]}]}"#;
    let project = TestProject::new(&[
        ("game.ldtk", "{}"),
        ("game/A.ldtkl", level),
        ("game/backups/1/A.ldtkl", level),
    ]);
    expect![[r#"
        $ percept check
        1 error, 0 warnings.
        game/A.ldtkl
          :2 error: L/Gate, by to, refers to the entity gone, which is in no level [missing-object]
            hint: point it at something that is there, or clear it
        [exit 1]
    "#]]
    .assert_eq(&project.run(&["check"]));
}

#[test]
fn unreal_paths_in_code_and_settings_resolve_through_mount_points() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let code = r#"void Load() { Find(TEXT("Blueprint'/Game/Hero/BP_Hero.BP_Hero_C'")); Find("/Arena/Pit.Pit"); }"#;
    let project = TestProject::new(&[
        ("Content/Hero/BP_Hero.uasset", pointer),
        ("Plugins/Arena/Arena.uplugin", "{}"),
        ("Plugins/Arena/Content/Pit.umap", pointer),
        ("Source/Game/Load.cpp", code),
        ("Source/Game/Mode.h", "class AMode {};"),
        ("Config/DefaultEngine.ini", "[Maps]\nMode=/Script/Game.Mode\n"),
    ]);
    assert_eq!(
        project.ids("get('Load()') | uses"),
        ["Content/Hero/BP_Hero.uasset", "Plugins/Arena/Content/Pit.umap"]
    );
    assert_eq!(project.ids("get('AMode') | used_by"), ["Config/DefaultEngine.ini#Maps"]);
}

#[test]
fn check_finds_a_property_that_names_an_object_that_is_gone() {
    let map = r#"<map orientation="orthogonal"><objectgroup><object id="1" name="Lever"><properties>
        <property name="opens" type="object" value="9"/></properties></object></objectgroup></map>"#;
    let told = TestProject::new(&[("a.tmx", map)]).run(&["check"]);
    assert!(
        told.contains("Lever, by opens, names the object 9, which is not in this map"),
        "{told}"
    );
}
