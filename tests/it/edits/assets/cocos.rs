use expect_test::expect;
use serde_json::{Value, json};

use super::{assert_round_trip, diff, refusals};
use crate::support::TestProject;

const SCRIPT: &str = "enum Mood { Calm, Angry }\n@ccclass('Drop') class Drop { @property count: number = 1; }\n\
    @ccclass('Foe') export class Foe extends Component {\n  @property hp: number = 10;\n  @property({type: Mood}) mood: Mood = Mood.Calm;\n  \
    @property(SpriteFrame) icon: SpriteFrame = null;\n  @property(Node) home: Node = null;\n  @property([Drop]) drops: Drop[] = [];\n}\n";

fn project() -> TestProject {
    let uuid = |digit: u8| format!("{}-0000-0000-0000-000000000000", digit.to_string().repeat(8));
    let id = |index: u8| json!({ "__id__": index });
    let prefab = json!([
        { "__type__": "cc.Prefab", "_name": "Imp", "data": id(1) },
        { "__type__": "cc.Node", "_name": "Imp", "_children": [], "_active": true, "_components": [id(2)], "_prefab": id(4), "_lpos": { "__type__": "cc.Vec3", "x": 0, "y": 0, "z": 0 } },
        { "__type__": "00000AAAAAAAAAAAAAAAAAA", "node": id(1), "_enabled": true, "__prefab": id(3), "hp": 10, "mood": 0, "icon": null, "home": null, "drops": [] },
        { "__type__": "cc.CompPrefabInfo", "fileId": "foe" },
        { "__type__": "cc.PrefabInfo", "root": id(1), "asset": id(0), "fileId": "root" },
    ]);
    let scene = json!([
        { "__type__": "cc.SceneAsset", "scene": id(1) },
        { "__type__": "cc.Scene", "_children": [id(2)] },
        { "__type__": "cc.Node", "_objFlags": 0, "_prefab": id(3) },
        { "__type__": "cc.PrefabInfo", "root": id(2), "asset": { "__uuid__": uuid(1) }, "fileId": "root", "instance": id(4) },
        { "__type__": "cc.PrefabInstance", "fileId": "one", "propertyOverrides": [] },
    ]);
    let picture = json!({ "uuid": uuid(2), "subMetas": { "f9941": { "uuid": format!("{}@f9941", uuid(2)), "name": "spriteFrame" } } });
    let project = TestProject::new(&[("assets/Foe.ts", SCRIPT), ("assets/axe.png", "")]);
    let meta = |digit| json!({ "uuid": uuid(digit) });
    let files: [(&str, Value); 5] = [
        ("Foe.ts.meta", meta(0)),
        ("Imp.prefab", prefab),
        ("Imp.prefab.meta", meta(1)),
        ("Level.scene", scene),
        ("axe.png.meta", picture),
    ];
    files
        .iter()
        .for_each(|(name, json)| project.write(&format!("assets/{name}"), format!("{json:#}")));
    project
}

#[test]
fn references_get_uuids_and_new_objects_go_to_the_end() {
    expect![[r#"
               "x": 0,
        -      "y": 0,
        +      "y": 4,
               "z": 0
             "hp": 10,
        -    "mood": 0,
        -    "icon": null,
        -    "home": null,
        -    "drops": []
        +    "mood": 1,
        +    "icon": {
        +      "__uuid__": "22222222-0000-0000-0000-000000000000@f9941"
        +    },
        +    "home": {
        +      "__id__": 1
        +    },
        +    "drops": [
        +      {
        +        "__id__": 5
        +      }
        +    ]
           },
             "fileId": "root"
        +  },
        +  {
        +    "__type__": "Drop",
        +    "count": 3
           }
    "#]]
    .assert_eq(&diff(
        &project(),
        "assets/Imp.prefab",
        &["Imp.prefab|mood=Angry|icon=axe.png|home=Imp|drops[]+={count: 3}|position.y=4"],
    ));
    assert_round_trip(
        &project(),
        "assets/Imp.prefab",
        &["Imp.prefab|drops[]+={}|drops[]+={count: 2}", "Imp.prefab|drops=[]"],
    );
}

#[test]
fn an_instance_gets_overrides() {
    let project = project();
    expect![[r#"
             "fileId": "one",
        -    "propertyOverrides": []
        +    "propertyOverrides": [
        +      {
        +        "__id__": 6
        +      }
        +    ]
        +  },
        +  {
        +    "__type__": "cc.TargetInfo",
        +    "localID": [
        +      "foe"
        +    ]
        +  },
        +  {
        +    "__type__": "CCPropertyOverrideInfo",
        +    "targetInfo": {
        +      "__id__": 5
        +    },
        +    "propertyPath": [
        +      "hp"
        +    ],
        +    "value": 20
           }
    "#]]
    .assert_eq(&diff(&project, "assets/Level.scene", &["Level.scene#Imp|hp*=2"]));
    assert!(project.run(&["show", "Level.scene#Imp"]).contains("*hp=20"));
    assert_round_trip(
        &project,
        "assets/Level.scene",
        &["Level.scene#Imp|position.x=3", "Level.scene#Imp|--revert|position"],
    );
}

#[test]
fn a_reference_must_be_of_its_class() {
    expect![[r#"
        error: Imp › Foe.icon: it takes a SpriteFrame, and `Imp.prefab` is a Prefab
        hint: --force does it all the same
        error: Imp › Foe.home: a node or component can be referred to only from its own file, and not inside an instance
    "#]].assert_eq(&refusals(
        &project(),
        &["Imp.prefab|icon=Imp.prefab", "Level.scene#Imp|home=Imp.prefab#Imp"],
    ));
}
