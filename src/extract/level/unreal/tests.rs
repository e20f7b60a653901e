use expect_test::expect;

use super::package::fixture::{Builder, Engine, Value};
use crate::extract::testing::{check, check_in_full, survives_damage};

#[test]
fn a_blueprint_has_its_parent_defaults_components_and_calls() {
    let mut package = Builder::new(Engine::Ue5_4);
    let hero = package.import("Class", "/Script/Game.Hero");
    let fire = package.import("Function", "/Script/Game.Gun:Fire");
    let mesh = package.import("StaticMesh", "/Game/Art/Sword.Sword");
    let blueprint =
        package.export("/Script/Engine.Blueprint", "BP_Hero").asset().set("ParentClass", hero).id();
    let defaults = package.export("/Script/Game.Hero", "Default__BP_Hero_C").set("Speed", 2.5).id();
    package
        .export("/Script/Engine.StaticMeshComponent", "Weapon")
        .outer(defaults)
        .set("StaticMesh", mesh);
    let graph = package.export("/Script/Engine.EdGraph", "EventGraph").outer(blueprint).id();
    let jump = Value::structure("MemberReference", [("MemberName", Value::name("Jump"))]);
    package
        .export("/Script/BlueprintGraph.K2Node_CallFunction", "Node")
        .outer(graph)
        .set("FunctionReference", jump);
    package.edit(blueprint).set("Compiled", fire);
    package.soft_package("/Game/Maps/Crypt");
    check_in_full(
        "Content/BP_Hero.uasset",
        package.bytes(),
        expect![[r#"
            Content/BP_Hero.uasset asset: Blueprint of Hero: Speed=2.5
              type=Blueprint; base=Hero; properties={Speed: 2.5}
              -> extends <Game.Hero>, imports <Game.Gun>, calls <Game.Gun>.Fire , imports <Engine.Blueprint>, imports <Engine.EdGraph>, imports <BlueprintGraph.K2Node_CallFunction>, refers </Game/Maps/Crypt> soft reference
            Content/BP_Hero.uasset#Weapon component: StaticMeshComponent: StaticMesh=/Game/Art/Sword
              type=StaticMeshComponent; properties={StaticMesh: /Game/Art/Sword}
              -> attaches <Engine.StaticMeshComponent>, refers </Game/Art/Sword> StaticMesh
            Content/BP_Hero.uasset#EventGraph() graph: Blueprint graph with no event
              owner=BP_Hero; disconnected=1
              -> calls <#0>.Jump a disconnected node
        "#]],
    );
    survives_damage("BP_Hero.uasset", package.bytes());
}

#[test]
fn a_map_has_its_actors_with_their_labels_and_places() {
    let mut package = Builder::new(Engine::Ue4_27);
    let door = package.import("BlueprintGeneratedClass", "/Game/BP_Door.BP_Door_C");
    let world = package.export("/Script/Engine.World", "Crypt").asset().id();
    let level = package.export("/Script/Engine.Level", "PersistentLevel").outer(world).id();
    let actor = package
        .export_of(door, "BP_Door_2")
        .outer(level)
        .set("ActorLabel", "Gate")
        .set("Locked", true)
        .id();
    let root = package.export("/Script/Engine.SceneComponent", "Root").outer(actor);
    let root = root
        .set("RelativeLocation", Value::vector(1.0, 2.0, 3.0))
        .set("RelativeRotation", Value::rotator(0.0, 90.0, 0.0))
        .id();
    package.edit(actor).set("RootComponent", root);
    check_in_full(
        "Content/Crypt.umap",
        package.bytes(),
        expect![[r#"
        Content/Crypt.umap map: Unreal map of 1 object: Gate
          type=World
          -> imports <Engine.World>, imports <Engine.Level>
        Content/Crypt.umap#Gate instance Gate: BP_Door: Locked=true
          type=BP_Door; position={x: 1, y: 2, z: 3}; rotation={x: 0, y: 0, z: 0.70711, w: 0.70711}; active=true; properties={Locked: true}
          -> instances </Game/BP_Door>
        Content/Crypt.umap#Gate/Root component Gate: SceneComponent
          position={x: 1, y: 2, z: 3}; rotation={x: 0, y: 0, z: 0.70711, w: 0.70711}
          -> attaches <Engine.SceneComponent>
    "#]],
    );
}

#[test]
fn a_data_table_has_rows() {
    let mut package = Builder::new(Engine::Ue5_6);
    let cells = [("Damage", 7.into()), ("Icon", Value::soft("/Game/UI/Sword.Sword"))];
    package.export("/Script/Engine.DataTable", "DT_Items").asset().row("Sword", cells);
    check_in_full(
        "Content/DT_Items.uasset",
        package.bytes(),
        expect![[r#"
        Content/DT_Items.uasset asset: DataTable
          -> attaches <Engine.DataTable>
        Content/DT_Items.uasset#DT_Items table: 1 row of (key), Damage, Icon
          rows=1; key=(key)
        Content/DT_Items.uasset#DT_Items/columns/(key) column:
          key=true
        Content/DT_Items.uasset#DT_Items/columns/Damage column:
        Content/DT_Items.uasset#DT_Items/columns/Icon column:
        Content/DT_Items.uasset#DT_Items/Sword row: Damage=7, Icon=/Game/UI/Sword
          (key)=Sword; Damage=7; Icon=/Game/UI/Sword
          -> refers </Game/UI/Sword> Icon
    "#]],
    );
}

#[test]
fn a_cooked_package_is_a_stated_problem() {
    check(
        "a.uasset",
        Builder::new(Engine::Ue5_4).cooked().bytes(),
        expect![[r#"
        a.uasset asset: Not read: this asset was cooked for a packaged game; only assets saved by the Unreal editor can be read
        ! unsupported: not read: this asset was cooked for a packaged game; only assets saved by the Unreal editor can be read
    "#]],
    );
}
