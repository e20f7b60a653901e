//! Makes the packages in `tests/fixtures/unreal`, which the tests of the whole product and the
//! fuzzer read. `UPDATE_EXPECT=1` writes them again.

use std::path::Path;

use super::package::Reference;
use super::package::fixture::{Builder, Engine, GraphBuilder, Value};

fn blueprint(package: &mut Builder, class: &str, name: &str, parent: &str) -> Reference {
    let parent = package.import("Class", parent);
    package.export(class, name).asset().set("ParentClass", parent).id()
}

/// A door that implements an interface, and uses members and a tag by their old names.
fn door(delay: &str) -> Builder {
    let mut package = Builder::new(Engine::Ue5_4);
    let asset = blueprint(&mut package, "/Script/Engine.Blueprint", "BP_Door", "/Script/Game.Gate");
    let rust = package.import("Material", "/Game/M_Old.M_Old");
    package.export("/Script/Game.Gate", "Default__BP_Door_C").set("Look", rust).set("Pace", 2);
    package.export("/Script/Engine.BoxComponent", "Trigger_GEN_VARIABLE");
    let mut graph = GraphBuilder::new(&mut package, asset, "EventGraph");
    let event = graph.member("Event", "/Script/Game.Usable:Use", ">then");
    let lock = graph.call("/Script/Game.Gate:Bolt", "Reason:struct=(TagName=\"State.Shut\")");
    let wait = graph.call("Linger", &format!("Seconds:float={delay}"));
    let trigger = graph.member("VariableGet", "Trigger", ">Trigger:object");
    let opened = graph.member("CallDelegate", "OnOpened", "execute >then Where:object");
    graph.wire(trigger, "Trigger", opened, "Where");
    graph.run(event, "then", &[lock, wait, opened]);
    package
}

fn trap_door() -> Builder {
    let (mut package, parent) = (Builder::new(Engine::Ue4_27), "/Game/BP_Door.BP_Door_C");
    let asset = blueprint(&mut package, "/Script/Engine.Blueprint", "BP_Trap", parent);
    let mut graph = GraphBuilder::new(&mut package, asset, "EventGraph");
    graph.member("Event", &format!("{parent}:Use"), ">then");
    package
}

fn redirector() -> Builder {
    let mut package = Builder::new(Engine::Ue4_27);
    let moved = package.import("Material", "/Game/Looks/M_Rust.M_Rust");
    package.export("/Script/CoreUObject.ObjectRedirector", "M_Old").asset().destination(moved);
    package
}

fn material() -> Builder {
    let mut package = Builder::new(Engine::Ue4_27);
    package.export("/Script/Engine.Material", "M_Rust").asset();
    package
}

fn menu() -> Builder {
    let mut package = Builder::new(Engine::Ue5_6);
    let class = "/Script/UMGEditor.WidgetBlueprint";
    let asset = blueprint(&mut package, class, "WBP_Menu", "/Script/UMG.UserWidget");
    let tree = package.export("/Script/UMG.WidgetTree", "WidgetTree").outer(asset).id();
    let label =
        package.export("/Script/UMG.TextBlock", "Label").set("Text", Value::text("Play")).id();
    let slot = package.export("/Script/UMG.ButtonSlot", "Slot").set("Content", label).id();
    let button =
        package.export("/Script/UMG.Button", "Start").set("Slots", Value::list([slot])).id();
    package.edit(tree).set("RootWidget", button);
    let mut graph = GraphBuilder::new(&mut package, asset, "EventGraph");
    let event = graph.node("ComponentBoundEvent", ">then");
    event.set("ComponentPropertyName", Value::name("Start"));
    let event = event.set("DelegatePropertyName", Value::name("OnClicked")).id();
    let open = graph.call("/Script/Engine.GameplayStatics:OpenLevel", "LevelName:name=Crypt");
    graph.run(event, "then", &[open]);
    package
}

fn map() -> Builder {
    let mut package = Builder::new(Engine::Ue5_6);
    package.export("/Script/Engine.World", "Crypt").asset();
    package
}

fn behaviour_tree() -> Builder {
    let mut package = Builder::new(Engine::Ue4_27);
    let key =
        Value::structure("BlackboardKeySelector", [("SelectedKeyName", Value::name("Enemy"))]);
    let chase =
        package.export("/Script/AIModule.BTTask_MoveTo", "Chase").set("BlackboardKey", key).id();
    let wait = package.export("/Script/AIModule.BTTask_Wait", "Wait").set("WaitTime", 2.0).id();
    let tired = package.export("/Script/Game.IsTired", "Tired").set("bInverseCondition", true).id();
    let child = |task: Reference, decorators: &[Reference]| {
        let decorators = Value::list(decorators.iter().copied());
        Value::structure(
            "BTCompositeChild",
            [("ChildTask", task.into()), ("Decorators", decorators)],
        )
    };
    let children = Value::list([child(chase, &[tired]), child(wait, &[])]);
    let root = package
        .export("/Script/AIModule.BTComposite_Selector", "Root")
        .set("Children", children)
        .id();
    package.export("/Script/AIModule.BehaviorTree", "BT_Guard").asset().set("RootNode", root);
    package
}

fn tag_table() -> Builder {
    let mut package = Builder::new(Engine::Ue5_4);
    let row = package.import("ScriptStruct", "/Script/GameplayTags.GameplayTagTableRow");
    let cells = [("Tag", Value::name("Damage.Fire")), ("DevComment", "Burns".into())];
    package
        .export("/Script/Engine.DataTable", "DT_Tags")
        .asset()
        .set("RowStruct", row)
        .row("A", cells);
    package
}

#[test]
fn the_committed_packages_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/unreal");
    let packages = [
        ("BP_Door.uasset", door("1.5")),
        ("BP_Door.edited.uasset", door("4.0")),
        ("BP_Trap.uasset", trap_door()),
        ("M_Old.uasset", redirector()),
        ("M_Rust.uasset", material()),
        ("WBP_Menu.uasset", menu()),
        ("Crypt.umap", map()),
        ("BT_Guard.uasset", behaviour_tree()),
        ("DT_Tags.uasset", tag_table()),
    ];
    for (name, package) in packages {
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            std::fs::write(folder.join(name), package.bytes()).unwrap();
        }
        assert!(
            std::fs::read(folder.join(name)).unwrap() == package.bytes(),
            "{name} is out of date"
        );
        crate::extract::testing::survives_damage(name, package.bytes());
    }
}
