//! Tiled and LDtk.

use expect_test::expect;

use super::{assert_round_trip, diff, refusals};
use crate::support::TestProject;

const MAP: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
 <objectgroup id="1" name="Things">
  <object id="1" name="Door" type="Lock" x="0" y="8">
   <properties>
    <property name="key" type="object" value="0"/>
    <property name="note" value="old"/>
    <property name="side" propertytype="Side" value="Left"/>
   </properties>
  </object>
  <object id="2" template="orc.tx" name="Orc" x="4" y="4"/>
 </objectgroup>
</map>
"#;
const TEMPLATE: &str = r#"<template><object><properties><property name="hp" type="int" value="5"/></properties></object></template>"#;
const TYPES: &str = r#"{"propertyTypes": [
    {"id": 1, "name": "Side", "type": "enum", "storageType": "string", "values": ["Left", "Right"]},
    {"id": 2, "name": "Lock", "type": "class", "members": [{"name": "level", "type": "float", "value": 0}]}]}"#;
const LDTK: &str = r#"{
	"jsonVersion": "1.5.3", "dummyWorldIid": "w",
	"defs": { "enums": [{ "identifier": "Item", "values": [{ "id": "Axe" }, { "id": "Bow" }] }] },
	"levels": [{ "identifier": "Cave", "iid": "c", "layerInstances": [{ "__identifier": "Things", "__gridSize": 16, "iid": "t", "entityInstances": [
		{ "__identifier": "Key", "iid": "k", "px": [0,0], "fieldInstances": [] },
		{ "__identifier": "Chest", "iid": "h",
			"__grid": [1,0], "px": [16,0], "__worldX": 116,
			"fieldInstances": [
				{ "__identifier": "gold", "__type": "Int", "__value": 1, "realEditorValues": [] },
				{ "__identifier": "loot", "__type": "Array<LocalEnum.Item>", "__value": [], "realEditorValues": [] },
				{ "__identifier": "key", "__type": "EntityRef", "__value": null, "realEditorValues": [] }
			] }
	] }] }]
}"#;

fn project() -> TestProject {
    TestProject::new(&[
        ("a.tmx", MAP),
        ("orc.tx", TEMPLATE),
        ("game.tiled-project", TYPES),
        ("b.ldtk", LDTK),
    ])
}

#[test]
fn tiled_properties_are_set_added_and_overridden() {
    expect![[r#"
          <objectgroup id="1" name="Things">
        -  <object id="1" name="Door" type="Lock" x="0" y="8">
        +  <object id="1" name="Door" type="Lock" x="3" y="8" visible="0">
            <properties>
        -    <property name="key" type="object" value="0"/>
        -    <property name="note" value="old"/>
        -    <property name="side" propertytype="Side" value="Left"/>
        +    <property name="key" type="object" value="2"/>
        +    <property name="level" type="float" value="1.5"/>
        +    <property name="note" value="a&lt;b"/>
        +    <property name="side" propertytype="Side" value="Right"/>
            </properties>
           </object>
        -  <object id="2" template="orc.tx" name="Orc" x="4" y="4"/>
        +  <object id="2" template="orc.tx" name="Orc" x="4" y="4">
        +   <properties>
        +    <property name="hp" type="int" value="10"/>
        +   </properties>
        +  </object>
          </objectgroup>
    "#]]
    .assert_eq(&diff(
        &project(),
        "a.tmx",
        &[
            "Door|key=Orc|note=a<b|side=right|level=1.5|position.x=3|active=false",
            "a.tmx#Orc|hp*=2",
        ],
    ));
    assert_round_trip(&project(), "a.tmx", &["a.tmx#Orc|hp=7", "a.tmx#Orc|--revert|hp"]);
}

#[test]
fn a_tiled_map_in_json_takes_the_same_edits() {
    let project = project();
    let map = r#"{"tilewidth":8,"layers":[{"id":1,"type":"objectgroup","objects":[{"id":1,"name":"Gate","template":"orc.tx","x":1,"y":2}]}]}"#;
    project.write("c.tmj", map);
    diff(&project, "c.tmj", &["Gate|hp=7|position.y=9"]);
    assert_eq!(
        project.read("c.tmj"),
        map.replace(r#""y":2"#, r#""y":9,"properties":[{"name":"hp","type":"int","value":7}]"#)
    );
}

#[test]
fn ldtk_gets_each_value_for_the_game_and_for_the_editor() {
    expect![[r#"
         		{ "__identifier": "Chest", "iid": "h",
        -			"__grid": [1,0], "px": [16,0], "__worldX": 116,
        +			"__grid": [2,0], "px": [40,0], "__worldX": 140,
         			"fieldInstances": [
        -				{ "__identifier": "gold", "__type": "Int", "__value": 1, "realEditorValues": [] },
        -				{ "__identifier": "loot", "__type": "Array<LocalEnum.Item>", "__value": [], "realEditorValues": [] },
        -				{ "__identifier": "key", "__type": "EntityRef", "__value": null, "realEditorValues": [] }
        +				{ "__identifier": "gold", "__type": "Int", "__value": 9, "realEditorValues": [{"id": "V_Int", "params": [9]}] },
        +				{ "__identifier": "loot", "__type": "Array<LocalEnum.Item>", "__value": ["Bow"], "realEditorValues": [{"id": "V_String", "params": ["Bow"]}] },
        +				{ "__identifier": "key", "__type": "EntityRef", "__value": {"entityIid": "k", "layerIid": "t", "levelIid": "c", "worldIid": "w"}, "realEditorValues": [{"id": "V_String", "params": ["k"]}] }
         			] }
    "#]].assert_eq(&diff(
        &project(),
        "b.ldtk",
        &["Chest|gold=9|loot[]+=Bow|key=Key|position.x=40"],
    ));
}

#[test]
fn what_does_not_fit_is_refused() {
    expect![[r#"
        error: Things/Door.side: its enum has no member `Up`
        hint: use one of: Left, Right
        error: Things/Door.key: it takes an object of the same map
        error: Things/Orc.hp: it takes a number, and `many` is not
        error: Cave/Things/Chest.loot: its enum has no member `Club`
        hint: use one of: Axe, Bow
        error: Cave/Things/Chest.gold: it takes a whole number, and `0.5` is not
        error: b.ldtk#definitions/Item is no level, object or asset, so it cannot be edited
        hint: change it in the editor
    "#]]
    .assert_eq(&refusals(
        &project(),
        &[
            "Door|side=Up",
            "Door|key=Chest",
            "a.tmx#Orc|hp=many",
            "Chest|loot[]+=Club",
            "Chest|gold=0.5",
            "b.ldtk#Item|values[0]=Club",
        ],
    ));
}
