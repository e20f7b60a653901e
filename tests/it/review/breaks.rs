//! What a change broke or mended.

use expect_test::expect;

use super::{remove, rename, review};
use crate::games::{KEEP, card, godot, meta, unity};
use crate::support::TestProject;

#[test]
fn a_member_put_into_an_enum_shifts_the_values_that_were_not_set_anew() {
    let said = review(&unity(), |project| {
        project.replace("Assets/Card.cs", "Attack, Block", "Attack, Parry, Block");
        project.write("Assets/Wall.asset", card("Wall", 2));
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 2 changes in 2 files. New: 1 error, 0 warnings.
        Broke:
        Assets/Shield.asset
          error: Shield.asset saved action = Block, which now means Parry since Action changed in Assets/Card.cs:2 [shifted-enum]
            hint: give the members their old numbers, as in `Block = 1`, and new members new ones
        Changed:
        Assets/Card.cs
          Action.Parry added
        Assets/Wall.asset
          Wall.asset.action Block (1) → Block (2)
        [exit 1]
    "#]].assert_eq(&said);
}

#[test]
fn a_reference_that_an_instance_no_longer_overrides_is_null() {
    let said = review(&unity(), |project| {
        project.replace(
            "Assets/Vault.unity",
            "propertyPath: pedal\n      value: ",
            "propertyPath: speed\n      value: 3",
        );
        project.replace(
            "Assets/Vault.unity",
            "objectReference: {fileID: 10}",
            "objectReference: {fileID: 0}",
        );
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 1 change in 1 file. New: 1 error, 0 warnings.
        Broke:
        Assets/Vault.unity
          :18 error: Door › Door.pedal was Pedal, and is now null [cleared-reference]
            hint: set it again; if it is meant to be empty, make sure that the code expects that
        Changed:
        Assets/Vault.unity
          Vault/Door › Door.pedal (Pedal) → (none)
        [exit 1]
    "#]]
    .assert_eq(&said);
}

#[test]
fn a_changed_guid_and_a_deleted_script_are_named() {
    let said = review(&unity(), |project| {
        project.write("Assets/Door.prefab.meta", meta('7'));
        remove(project, "Assets/Card.cs");
        remove(project, "Assets/Card.cs.meta");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 2 changes in 2 files. New: 2 errors, 1 warning, in 4 places.
        Broke:
        Assets/Shield.asset
          :5 error: Shield.asset needs Assets/Card.cs, which was deleted [missing-script]
            2 places, also Assets/Wall.asset:5
            hint: undo that, or change what names it here
        Assets/Vault.unity
          :22 error: Prefab instance needs Assets/Door.prefab, which has another GUID now [missing-file]
        Assets/Door.cs
          :5 warning: Door.prize needs Card, which is gone [missing-object]
        Changed:
        Assets/Card.cs removed
            was used by Door.prize, Shield.asset, Wall.asset
        Assets/Door.prefab.meta edited
        [exit 1]
    "#]].assert_eq(&said);
}

#[test]
fn a_renamed_field_loses_its_values_whatever_the_base_class() {
    let project = unity();
    project.replace("Assets/Door.cs", "MonoBehaviour", "NetworkBehaviour");
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 1 change in 1 file. New: 1 error, 0 warnings.
        Broke:
        Assets/Door.prefab
          :11 error: Door › Door saves speed = 3, and Door has no such field; it seems to be pace now [lost-value]
            hint: if the field was renamed, give it [FormerlySerializedAs]; if it was deleted, save these files again
        Changed:
        Assets/Door.cs
          Door.pace renamed from speed
        [exit 1]
    "#]]
        .assert_eq(&review(&project, |project| project.replace("Assets/Door.cs", "speed", "pace")));
}

#[test]
fn harmless_edits_break_nothing() {
    let said = review(&unity(), |project| {
        project.replace("Assets/Card.cs", "Block, Heal", "Guard, Heal, Flee");
        project.replace(
            "Assets/Door.cs",
            "public float speed",
            "[FormerlySerializedAs(\"speed\")] public float pace",
        );
        rename(project, "Assets/Shield.asset", "Assets/Cards/Shield.asset");
        rename(project, "Assets/Shield.asset.meta", "Assets/Cards/Shield.asset.meta");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 5 changes in 3 files. No new problem.
        Changed:
        Assets/Card.cs
          Action.Guard renamed from Block
            used by Shield.asset, Wall.asset
          Action.Flee added
        Assets/Cards/Shield.asset renamed from Assets/Shield.asset
            used by Door › Door
        Assets/Door.cs
          Door.pace added
          Door.speed removed
            was used by Door › Door
    "#]]
    .assert_eq(&said);
}

#[test]
fn a_node_that_one_of_two_scenes_lost_is_an_error_and_old_problems_are_not_new() {
    let project = godot();
    project.write("fort.tscn", KEEP);
    project.write("ruin.tscn", KEEP.replace("method=\"wake\"", "method=\"rouse\""));
    project.write("tower.tscn", KEEP.replace("keep.gd", "gone.gd"));
    let said = review(&project, |project| {
        project.replace("fort.tscn", "\"Gate\"", "\"Door\"");
        project.replace("ruin.tscn", "rouse", "wake");
        project.replace("tower.tscn", "z_index = 2", "z_index = 4\n\n");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 4 changes in 3 files. New: 1 error, 0 warnings. Mended: 1 error, 0 warnings.
        Broke:
        keep.gd
          :6 error: wake() asks for the node Gate, which is now Keep/Door in fort.tscn [missing-child]
            hint: correct the path, or give the node its old name and place
        Mended:
          Keep, by rung, calls rouse(), which keep.gd does not have (2 uses)  ruin.tscn
        Changed:
        fort.tscn
          fort/Keep/Door renamed from Gate
        ruin.tscn
          ruin/Keep on rung Keep.rouse() → Keep.wake()
            used by wake()
          ruin/Keep/Gate on timeout Keep.rouse() → Keep.wake()
            used by wake()
        tower.tscn
          tower/Keep.z_index 2 → 4
        [exit 1]
    "#]].assert_eq(&said);
}

#[test]
fn a_signal_an_action_and_a_function_that_are_gone_are_found_at_their_users() {
    let project = godot();
    project.write("bell.gd", "class_name Bell\nstatic func toll():\n\tpass\n");
    project.write("priest.gd", "func pray():\n\tBell.toll()\n");
    let said = review(&project, |project| {
        project.replace("keep.gd", "signal rung\n", "");
        project.replace("project.godot", "ring=", "pull=");
        project.replace("bell.gd", "toll():\n\tpass", "ring(times):\n\treturn times");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 4 changes in 3 files. New: 2 errors, 1 warning.
        Broke:
        keep.gd
          :9 error: sleep() needs the input ring, which is now input.pull [missing-action]
            hint: undo that, or change what names it here
        keep.tscn
          :12 error: Keep, by rung, needs rung, which is gone [missing-signal]
        priest.gd
          :2 warning: pray() calls Bell.toll(), which is gone [missing-method]
        Changed:
        bell.gd
          Bell.ring() added
          Bell.toll() removed
            was used by pray()
        keep.gd
          rung removed
            was used by Keep
        project.godot
          input.pull renamed from ring
        [exit 1]
    "#]]
    .assert_eq(&said);
}

#[test]
fn rows_that_were_numbered_anew_leave_their_users_with_other_rows() {
    let project = TestProject::new(&[
        ("Item.csv", "id,name\n1001,Axe\n1002,Bow\n"),
        ("Drop.csv", "id,item_id\n1,1001\n2,1002\n3,1002\n"),
    ]);
    let said = review(&project, |project| {
        project.write("Item.csv", "id,name\n1001,Axe\n1002,Club\n1003,Bow\n");
        project.replace("Drop.csv", "3,1002", "3,1003");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 3 changes in 2 files. New: 1 error, 0 warnings.
        Broke:
        Drop.csv
          :3 error: Drop[2].item_id has the old key: Item[1002] (Bow) is now Item[1003] [renumbered-row]
            hint: give the row its old key, or write the new key here too
        Changed:
        Drop.csv
          Drop[3].item_id 1002 → 1003
        Item.csv
          Item[1002].name Bow → Club
            used by Drop[2]
          Item[1003] added: id=1003, name=Bow
        [exit 1]
    "#]].assert_eq(&said);
}

#[test]
fn a_reference_that_became_a_list_of_one_null_is_lost() {
    let said = review(&unity(), |project| {
        project.replace("Assets/Door.cs", "Card prize", "Card[] prize");
        let set =
            format!("prize: {{fileID: 11400000, guid: {}, type: 2}}", crate::games::guid('3'));
        project.replace("Assets/Door.prefab", &set, "prize:\n  - {fileID: 0}");
    });
    assert!(
        said.contains(
            "error: Door › Door.prize was Assets/Shield.asset, and is now a list with nothing"
        ),
        "{said}"
    );
}
