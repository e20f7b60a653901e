//! Scenes and prefabs of Cocos Creator 2 and 3.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::TestProject;

/// The class of the script whose UUID is `uuid(1)`.
const SCRIPT: &str = "00001AAAAAAAAAAAAAAAAAA";

fn uuid(number: u32) -> String {
    format!("{number:05}000-0000-0000-0000-000000000000")
}

fn at(index: usize) -> Value {
    json!({"__id__": index})
}

fn asset(number: u32) -> Value {
    json!({"__uuid__": uuid(number)})
}

/// Adds a file below `assets`, and its `.meta` with the UUID of this number.
fn add(project: &TestProject, number: u32, file: &str, contents: impl ToString) {
    project.write(&format!("assets/{file}"), contents.to_string());
    project.write(&format!("assets/{file}.meta"), json!({"uuid": uuid(number)}).to_string());
}

#[test]
fn creator_2_has_classes_click_events_sub_assets_and_loads() {
    let project = TestProject::new(&[]);
    let script = "cc.Class({\n\
        extends: cc.Component,\n\
        properties: { lives: 3, icon: { default: null, type: cc.SpriteFrame } },\n\
        play() { cc.director.loadScene('town'); this.node.getChildByName('Go'); },\n\
        clang() { cc.loader.loadRes('sound/bell'); cc.find('Menu/Go'); },\n\
        });";
    add(&project, 1, "menu.js", script);
    let click = |handler: &str| json!({"__type__": "cc.ClickEvent", "target": at(2), "_componentId": SCRIPT, "handler": handler, "customEventData": "easy"});
    let scene = json!([
        {"__type__": "cc.SceneAsset", "scene": at(1)},
        {"__type__": "cc.Scene", "_children": [at(2)]},
        {"__type__": "cc.Node", "_name": "Menu", "_children": [at(3)], "_components": [at(4)]},
        {"__type__": "cc.Node", "_name": "Go", "_components": [at(5), at(6)],
            "_contentSize": {"width": 80, "height": 30}, "_trs": {"array": [5, -9, 0, 0, 0, 0, 1, 1, 1, 1]}},
        {"__type__": SCRIPT, "node": at(2), "_enabled": true, "lives": 5, "icon": asset(9)},
        {"__type__": "cc.Button", "node": at(3), "_enabled": true, "clickEvents": [at(7), at(8)]},
        {"__type__": "cc.Label", "node": at(3), "_enabled": true, "_string": "Play", "_N$string": "Play"},
        click("play"),
        click("gone"),
    ]);
    add(&project, 2, "town.fire", scene);
    let clip = json!({"__type__": "cc.AnimationClip", "events": [{"frame": 1, "func": "clang"}]});
    add(&project, 3, "ring.anim", clip);
    add(&project, 4, "resources/sound/bell.mp3", "\0");
    add(&project, 5, "old.png", "\0");
    project.write("assets/ui.plist", "frames");
    let atlas = json!({"uuid": uuid(8), "subMetas": {"heart.png": {"uuid": uuid(9)}}});
    project.write("assets/ui.plist.meta", atlas.to_string());
    let commands = [
        "show  town.fire  --view  ui",
        "show  town.fire#Menu",
        "refs  menu.lives",
        "refs  clang",
        "refs  town.fire#Menu/Go",
        "refs  bell.mp3",
        "refs  ui.plist",
        "check",
        "check  --unused",
    ];
    expect![[r#"
        $ percept show town.fire --view ui
        assets/town.fire
        Go [Button] "Play": clickEvents calls menu.play(easy), which opens town.fire; clickEvents calls menu.gone(easy)
        $ percept show town.fire#Menu
        Menu  assets/town.fire:1
        Menu is a Node.
        menu
          lives=5  icon=assets/ui.plist#heart.png
        Holds:
        Go is a Node with Button, Label, at (5, -9, 0), size 80×30, saying "Play".
        $ percept refs menu.lives
        menu.lives  assets/menu.js:3
        Used by 1:
        assets/town.fire
          :1 Menu › menu writes = 5
        ! Saved by name: a rename compiles but loses 1 serialized value, unless it gets `formerlySerializedAs`.
        $ percept refs clang
        menu.clang()  assets/menu.js:5
        Used by 1:
        assets/ring.anim
          :1 calls by animation event ~>
        ~> inferred: bound by name, and only one method has it
        ! Bound by name: a rename compiles but breaks 1 binding.
        $ percept refs town.fire#Menu/Go
        Menu/Go  assets/town.fire:1
        Used by 2:
        assets/menu.js
          :4 menu.play() refers ~>  play() { cc.director.loadScene('town'); this.node.getChildByName('Go'); },
          :5 menu.clang() refers ~>  clang() { cc.loader.loadRes('sound/bell'); cc.find('Menu/Go'); },
        ~> inferred: an object has that name
        ~> inferred: a scene has an object at that path
        $ percept refs bell.mp3
        assets/resources/sound/bell.mp3
        Used by 1:
        assets/menu.js
          :5 menu.clang() refers  clang() { cc.loader.loadRes('sound/bell'); cc.find('Menu/Go'); },
        $ percept refs ui.plist
        assets/ui.plist
        Used by 1:
        assets/town.fire
          :1 Menu › menu refers by icon
        $ percept check
        1 error, 0 warnings.
        assets/town.fire
          :1 error: Menu/Go › Button, by clickEvents[1], calls gone(), which menu does not have [missing-method]
            hint: bind it to a method that the script has, or give the method its old name
        [exit 1]
        $ percept check --unused
        0 errors, 2 warnings.
        ! Not seen: paths that code works out from no part of their name.
        assets/old.png
          warning: nothing is known to use it [unused]
            hint: delete it, unless code loads it by a name that is put together
        assets/ring.anim
          warning: nothing is known to use it [unused]
    "#]].assert_eq(&project.run_all(&commands));
}

/// A prefab whose root has the file id `root`, and holds the objects `more` from index 3 on.
fn prefab(root: &str, node: Value, more: &[Value]) -> Value {
    let mut node = node;
    (node["__type__"], node["_prefab"]) = ("cc.Node".into(), at(2));
    let start = [
        json!({"__type__": "cc.Prefab", "data": at(1)}),
        node,
        json!({"__type__": "cc.PrefabInfo", "root": at(1), "asset": at(0), "fileId": root}),
    ];
    [&start, more].concat().into()
}

/// The node at `index`, as an instance of the prefab with this UUID and root.
fn instance(index: usize, (source, root): (u32, &str), settings: Value) -> Value {
    let info =
        json!({"root": at(index), "asset": asset(source), "fileId": root, "instance": settings});
    json!({"__type__": "cc.Node", "_prefab": info})
}

fn change(target: &[&str], path: &[&str], value: Value) -> Value {
    json!({"targetInfo": {"localID": target}, "propertyPath": path, "value": value})
}

#[test]
fn creator_3_lays_overrides_over_nested_prefabs() {
    let project = TestProject::new(&[]);
    let script = "export class Torch extends Component {\n\
        @property fuel = 1;\n\
        @property({ formerlySerializedAs: 'tint' }) colour;\n\
        light() { bundle.load('flame/spriteFrame'); }\n\
        }";
    add(&project, 1, "Torch.ts", script);
    let component = |class: &str, id: &str| json!({"__type__": class, "node": at(1), "_enabled": true, "__prefab": {"fileId": id}});
    let mut torch = component(SCRIPT, "script");
    (torch["fuel"], torch["tint"]) = (10.into(), json!({"r": 255, "g": 128, "b": 0, "a": 255}));
    let parts = [torch, component("cc.Sprite", "sprite")];
    add(
        &project,
        2,
        "torch.prefab",
        prefab("torch", json!({"_name": "Torch", "_components": [at(3), at(4)]}), &parts),
    );
    let inner =
        json!({"fileId": "left", "propertyOverrides": [change(&["script"], &["fuel"], 20.into())]});
    add(
        &project,
        3,
        "gate.prefab",
        prefab(
            "gate",
            json!({"_name": "Gate", "_children": [at(3)]}),
            &[instance(3, (2, "torch"), inner)],
        ),
    );
    let outer = json!({
        "fileId": "north",
        "propertyOverrides": [
            change(&["gate"], &["_name"], "North".into()),
            change(&["gate"], &["_lpos"], json!({"x": 4, "y": 2, "z": 0})),
            change(&["left", "script"], &["fuel"], 30.into()),
        ],
        "mountedChildren": [{"targetInfo": {"localID": ["left", "torch"]}, "nodes": [at(3)]}],
        "removedComponents": [{"localID": ["left", "sprite"]}],
    });
    let scene = json!([
        {"__type__": "cc.SceneAsset", "scene": at(1)},
        {"__type__": "cc.Scene", "_children": [at(2), at(4)]},
        instance(2, (3, "gate"), outer),
        {"__type__": "cc.Node", "_name": "Smoke"},
        instance(4, (77, "lost"), json!({"fileId": "south"})),
    ]);
    add(&project, 4, "keep.scene", scene);
    add(&project, 5, "fx/flame.png", "\0");
    project.write(
        "assets/fx.meta",
        json!({"uuid": uuid(6), "userData": {"isBundle": true}}).to_string(),
    );
    let commands = [
        "show  keep.scene",
        "query  all() | where(fuel > 0) | select(path, fuel, colour)",
        "refs  Torch.fuel",
        "impact  torch.prefab",
        "refs  flame.png",
        "check",
    ];
    expect![[r#"
        $ percept show keep.scene
        assets/keep.scene
        keep.scene is a scene.
        Holds:
        North is a Node from gate.prefab, at (4, 2, 0).
          Torch is a Node from torch.prefab with Torch.
            Smoke is a Node.
        Prefab instance is a Node.
        $ percept query all() | where(fuel > 0) | select(path, fuel, colour)
        path | fuel | colour
        assets/gate.prefab | 20 | #ff8000
        assets/keep.scene | 30 | #ff8000
        assets/torch.prefab | 10 | #ff8000
        $ percept refs Torch.fuel
        Torch.fuel  assets/Torch.ts:2
        Used by 3:
        assets/gate.prefab
          :1 Gate/Torch › Torch writes = 20
        assets/keep.scene
          :1 North/Torch › Torch writes = 30
        assets/torch.prefab
          :1 Torch › Torch writes = 10
        ! Saved by name: a rename compiles but loses 3 serialized values, unless it gets `formerlySerializedAs`.
        $ percept impact torch.prefab
        assets/torch.prefab
        Affects 2 records.
        Directly:
        assets/gate.prefab
          :1 Gate/Torch instances
        2 links away:
        assets/keep.scene
          :1 North instances gate.prefab
        $ percept refs flame.png
        assets/fx/flame.png
        Used by 1:
        assets/Torch.ts
          :4 Torch.light() refers  light() { bundle.load('flame/spriteFrame'); }
        $ percept check
        1 error, 0 warnings.
        assets/keep.scene
          :1 error: Prefab instance is an instance of 00077000-0000-0000-0000-000000000000, a GUID that no file has [missing-file]
            hint: restore the file, or point at another
        [exit 1]
    "#]].assert_eq(&project.run_all(&commands));
}

#[test]
fn impact_reaches_the_scene_and_changes_name_the_saved_value() {
    let project = TestProject::new(&[]);
    add(&project, 1, "menu.js", "cc.Class({ extends: cc.Component, properties: { lives: 3 } });");
    let scene = |lives: u32| {
        json!([
            {"__type__": "cc.SceneAsset", "scene": at(1)},
            {"__type__": "cc.Scene", "_children": [at(2)]},
            {"__type__": "cc.Node", "_name": "Menu", "_components": [at(3)]},
            {"__type__": SCRIPT, "node": at(2), "_enabled": true, "lives": lives},
        ])
    };
    add(&project, 2, "town.fire", scene(5));
    let impact = project.run(&["impact", "assets/menu.js"]);
    assert!(impact.contains("assets/town.fire") && impact.contains("Menu › menu"), "{impact}");
    add(&project, 2, "town.fire", scene(12));
    let changes = project.run(&["changes"]);
    assert!(changes.contains("lives 5 → 12"), "{changes}");
}
