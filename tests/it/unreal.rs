//! Unreal: Blueprints and their links with C++, gameplay tags, behaviour trees and renames.
//!
//! `src/extract/level/unreal/samples.rs` makes the packages.

use std::path::Path;

use expect_test::expect;

use crate::support::TestProject;

const DOOR: &str = "
UINTERFACE()
class UUsable : public UInterface { GENERATED_BODY() };
class IUsable {
    UFUNCTION(BlueprintNativeEvent)
    void Use();
};
UCLASS()
class ADoor : public AActor {
    UFUNCTION(BlueprintCallable)
    void Lock(FGameplayTag Reason);
    UPROPERTY(EditAnywhere)
    int Speed;
};
class UIsTired : public UBTDecorator {};
";
const REDIRECTS: &str = r#"[CoreRedirects]
+ClassRedirects=(OldName="Gate",NewName="/Script/Game.Portal")
+ClassRedirects=(OldName="/Script/Game.Portal",NewName="/Script/Game.Door")
+FunctionRedirects=(OldName="/Script/Game.Gate.Bolt",NewName="Lock")
+PropertyRedirects=(OldName="Door.Pace",NewName="Door.Speed")
"#;
const TAGS: &str = r#"[/Script/GameplayTags.GameplayTagsSettings]
+GameplayTagRedirects=(OldTagName="State.Shut",NewTagName="State.Locked")
+GameplayTagList=(Tag="State.Locked",DevComment="Needs a key")
+GameplayTagList=(Tag="Dead",DevComment="")
"#;

fn package(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/unreal");
    std::fs::read(folder.join(name)).unwrap()
}

fn game() -> TestProject {
    let project = TestProject::new(&[
        ("Game.uproject", "{}"),
        ("Config/DefaultEngine.ini", REDIRECTS),
        ("Config/DefaultGameplayTags.ini", TAGS),
        ("Source/Game/Door.h", DOOR),
        ("Source/Game/Hero.cpp", "void Press(AActor* Door) { IUsable::Execute_Use(Door); }"),
    ]);
    for name in ["BP_Door", "M_Old", "WBP_Menu", "BT_Guard", "DT_Tags"] {
        project.write(&format!("Content/{name}.uasset"), package(&format!("{name}.uasset")));
    }
    project.write("Content/Looks/M_Rust.uasset", package("M_Rust.uasset"));
    project.write("Content/Crypt.umap", package("Crypt.umap"));
    project
}

#[test]
fn a_blueprint_is_shown_searched_and_compared_by_its_pseudo_code() {
    let project = game();
    expect![[r#"
        $ percept show BP_Door
        Content/BP_Door.uasset
        BP_Door.uasset is a Blueprint of Gate that runs Source/Game/Door.h.
          Look=/Game/M_Old  Speed=2
        Trigger (BoxComponent)
        event Use():
          Bolt("State.Shut")
          Linger(1.5)
          broadcast OnOpened(Trigger)
        $ percept show BP_Door.EventGraph
        BP_Door.EventGraph()  Content/BP_Door.uasset
        event Use():
          Bolt("State.Shut")
          Linger(1.5)
          broadcast OnOpened(Trigger)
    "#]]
    .assert_eq(&project.run_all(&["show  BP_Door", "show  BP_Door.EventGraph"]));
    assert_eq!(project.ids("search('linger')")[0], "Content/BP_Door.uasset#Use()");
    project.write("Content/BP_Door.uasset", package("BP_Door.edited.uasset"));
    let changes = project.run(&["changes"]);
    assert!(changes.contains("BP_Door.Use()") && changes.contains("Linger(4)"), "{changes}");
}

#[test]
fn an_interface_message_reaches_the_blueprint_that_implements_it() {
    let commands = ["refs  IUsable.Use", "refs  BP_Door.Use", "refs  BP_Door.Trigger"];
    expect![[r#"
        $ percept refs IUsable.Use
        IUsable.Use()  Source/Game/Door.h:6
        Used by 2:
        Content/BP_Door.uasset
          BP_Door.Use() overrides
        Source/Game/Hero.cpp
          :1 Press() calls  void Press(AActor* Door) { IUsable::Execute_Use(Door); }
        ! Bound by name: a rename compiles but breaks 1 binding.
        $ percept refs BP_Door.Use
        BP_Door.Use()  Content/BP_Door.uasset
        No certain use.
        Possible (the name matches, some through IUsable.Use, which it overrides):
        Source/Game/Hero.cpp
          :1 Press() calls  void Press(AActor* Door) { IUsable::Execute_Use(Door); }
        $ percept refs BP_Door.Trigger
        Trigger  Content/BP_Door.uasset
        Used by 1:
        Content/BP_Door.uasset
          BP_Door.Use() uses
    "#]]
    .assert_eq(&game().run_all(&commands));
}

#[test]
fn an_event_overrides_that_of_its_parent_blueprint() {
    let project = game();
    project.write("Content/BP_Trap.uasset", package("BP_Trap.uasset"));
    assert_eq!(project.ids("get('BP_Trap.Use') | uses"), ["Content/BP_Door.uasset#Use()"]);
}

#[test]
fn redirects_and_redirectors_lead_to_the_new_names() {
    let commands = ["refs  ADoor.Lock", "refs  ADoor.Speed", "refs  M_Rust.uasset", "check"];
    expect![[r#"
        $ percept refs ADoor.Lock
        ADoor.Lock()  Source/Game/Door.h:11
        Used by 1:
        Content/BP_Door.uasset
          BP_Door.Use() calls
        ! Bound by name: a rename compiles but breaks 1 binding.
        $ percept refs ADoor.Speed
        ADoor.Speed  Source/Game/Door.h:13
        Used by 1:
        Content/BP_Door.uasset
          writes = 2
        ! Saved by name: a rename compiles but loses 1 serialized value.
        $ percept refs M_Rust.uasset
        Content/Looks/M_Rust.uasset
        Used by 2:
        Content/BP_Door.uasset
          refers by Look
        Content/M_Old.uasset
          refers by DestinationObject
        $ percept check
        No problem found.
    "#]]
    .assert_eq(&game().run_all(&commands));
}

#[test]
fn a_parent_class_that_is_gone_is_an_error_even_if_its_redirects_form_a_ring() {
    let project = game();
    project.replace("Config/DefaultEngine.ini", "/Script/Game.Door", "/Script/Game.Gate");
    expect![[r#"
        $ percept check
        1 error, 0 warnings.
        Content/BP_Door.uasset
          error: BP_Door.uasset needs the C++ class Game.Portal, which is not there and has no redirect [missing-script]
            hint: restore the script, attach another, or remove the component
        [exit 1]
    "#]].assert_eq(&project.run(&["check"]));
}

#[test]
fn tags_come_from_settings_tables_and_macros() {
    let project = game();
    project.write("Source/Game/Tags.h", "namespace Tags { UE_DECLARE_GAMEPLAY_TAG_EXTERN(Wet); }");
    let defined =
        r#"namespace Tags { UE_DEFINE_GAMEPLAY_TAG_COMMENT(Wet, "State.Wet", "Soaked"); }"#;
    project.write("Source/Game/Tags.cpp", defined);
    let uses = r#"void Dry() { Remove(Tags::Wet); }
void Soak() { Add(FGameplayTag::RequestGameplayTag("State.Wet")); }
void Burn() { Add(FName("Damage.Fire")); }
void Die() { Add(FGameplayTag::RequestGameplayTag(FName(TEXT("Dead")))); }"#;
    project.write("Source/Game/Uses.cpp", uses);
    let commands =
        ["refs  State.Wet", "refs  Wet", "refs  Damage.Fire", "refs  Dead", "refs  State"];
    expect![[r#"
        $ percept refs State.Wet
        State.Wet  Source/Game/Tags.cpp:1
        Used by 2:
        Source/Game/Uses.cpp
          :1 Dry() uses Wet  void Dry() { Remove(Tags::Wet); }
          :2 Soak() refers  void Soak() { Add(FGameplayTag::RequestGameplayTag("State.Wet")); }
        $ percept refs Wet
        Wet  Source/Game/Tags.cpp:1
        Used by 2:
        Source/Game/Uses.cpp
          :1 Dry() uses  void Dry() { Remove(Tags::Wet); }
          :2 Soak() refers State.Wet  void Soak() { Add(FGameplayTag::RequestGameplayTag("State.Wet")); }
        $ percept refs Damage.Fire
        Damage.Fire  Content/DT_Tags.uasset
        Used by 2:
        Content/DT_Tags.uasset
          DT_Tags[A] refers by Tag
        Source/Game/Uses.cpp
          :3 Burn() refers  void Burn() { Add(FName("Damage.Fire")); }
        $ percept refs Dead
        Dead  Config/DefaultGameplayTags.ini:4
        Used by 1:
        Source/Game/Uses.cpp
          :4 Die() refers  void Die() { Add(FGameplayTag::RequestGameplayTag(FName(TEXT("Dead")))); }
        $ percept refs State
        State  Config/DefaultGameplayTags.ini:3
        Used by 1:
        Content/BP_Door.uasset
          BP_Door.Use() refers State.Locked
    "#]].assert_eq(&project.run_all(&commands));
}

#[test]
fn a_behaviour_tree_is_a_tree_and_a_widget_blueprint_a_screen() {
    let commands = ["show  BT_Guard  --view  tree", "refs  UIsTired", "show  WBP_Menu  --view  ui"];
    expect![[r#"
        $ percept show BT_Guard --view tree
        Content/BT_Guard.uasset
        BehaviorTree: RootNode=(Root)
        Selector
          MoveTo (BlackboardKey: Enemy)
            @decorator not IsTired
          Wait (WaitTime: 2)
        $ percept refs UIsTired
        UIsTired  Source/Game/Door.h:15
        Used by 1:
        Content/BT_Guard.uasset
          BT_Guard.Root() uses
        $ percept show WBP_Menu --view ui
        Content/WBP_Menu.uasset
        Start [Button] "Play": OnClicked calls WBP_Menu.Start_OnClicked(), which opens Crypt.umap
    "#]]
    .assert_eq(&game().run_all(&commands));
}
