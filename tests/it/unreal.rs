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
    expect![[""]].assert_eq(&project.run_all(&["show  BP_Door", "show  BP_Door.EventGraph"]));
    assert_eq!(project.ids("search('linger')")[0], "Content/BP_Door.uasset#Use()");
    project.write("Content/BP_Door.uasset", package("BP_Door.edited.uasset"));
    let changes = project.run(&["changes"]);
    assert!(changes.contains("BP_Door.Use()") && changes.contains("Linger(4)"), "{changes}");
}

#[test]
fn an_interface_message_reaches_the_blueprint_that_implements_it() {
    let commands = ["refs  IUsable.Use", "refs  BP_Door.Use", "refs  BP_Door.Trigger"];
    expect![[""]].assert_eq(&game().run_all(&commands));
}

#[test]
fn redirects_and_redirectors_lead_to_the_new_names() {
    let commands = ["refs  ADoor.Lock", "refs  ADoor.Speed", "refs  M_Rust.uasset", "check"];
    expect![[""]].assert_eq(&game().run_all(&commands));
}

#[test]
fn a_parent_class_that_is_gone_is_an_error_even_if_its_redirects_form_a_ring() {
    let project = game();
    project.replace("Config/DefaultEngine.ini", "/Script/Game.Door", "/Script/Game.Gate");
    expect![[""]].assert_eq(&project.run(&["check"]));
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
    expect![[""]].assert_eq(&project.run_all(&commands));
}

#[test]
fn a_behaviour_tree_is_a_tree_and_a_widget_blueprint_a_screen() {
    let commands = ["show  BT_Guard  --view  tree", "refs  UIsTired", "show  WBP_Menu  --view  ui"];
    expect![[""]].assert_eq(&game().run_all(&commands));
}
