//! What a review says has changed.

use std::fs;

use expect_test::expect;

use super::{rename, review};
use crate::games::{godot, guid, scene, unity};
use crate::support::{TestProject, workbook};

#[test]
fn repeats_fold_and_values_have_names() {
    let project = unity();
    let scenes = ["Assets/A.unity", "Assets/B.unity", "Assets/C.unity"];
    scenes.iter().for_each(|path| project.write(path, scene()));
    let said = review(&project, |project| {
        let listener = "--- !u!81 &12\nAudioListener:\n  m_GameObject: {fileID: 10}\n";
        scenes.iter().for_each(|path| project.replace(path, listener, ""));
        project.replace("Assets/Door.prefab", &guid('3'), &guid('4'));
        project.replace("Assets/Wall.asset", "action: 1", "action: 2");
        project.replace("Assets/Vault.unity", "\n", "\r\n");
        (1..=8).for_each(|number| project.write(&format!("Assets/{number}.png"), [0, number]));
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 14 changes in 14 files. No new problem.
        Changed:
          8 .png files added: 1.png, 2.png, 3.png, 4.png, 5.png, 6.png, 7.png, 8.png
          AudioListener removed in 3 scenes: A.unity, B.unity, C.unity
        Assets/Door.prefab
          Door › Door.prize Assets/Shield.asset → Assets/Wall.asset
        Assets/Vault.unity was saved again, with no change in what it holds
        Assets/Wall.asset
          Wall.asset.action Block → Heal
            used by Door › Door
    "#]]
    .assert_eq(&said);
}

#[test]
fn a_table_changes_by_cell_whatever_happens_to_its_columns_and_order() {
    let project =
        TestProject::new(&[("Waves.csv", "enemy,count\nrat,2\nrat,3\nbat,2\nbat,3\nrat,2\n")]);
    let cards = |rows: &[&[&str]]| workbook("Cards", rows);
    project.write(
        "Cards.xlsx",
        cards(&[
            &["id", "name", "dmg"],
            &["1", "Jab", "3"],
            &["2", "Hook", "5"],
            &["3", "Kick", "6"],
        ]),
    );
    let items = workbook("Items", &[&["id", "name"], &["1", "Axe"]]);
    project.write("Items.xlsx", &items);
    let said = review(&project, |project| {
        project.write(
            "Cards.xlsx",
            cards(&[
                &["id", "name", "damage"],
                &["3", "Kick", "6"],
                &["2", "Hook", "7"],
                &["1", "Jab", "3"],
                &["4", "Bite", "1"],
            ]),
        );
        project.replace("Waves.csv", "count\n", "count\nogre,1\n");
        // The last two bytes of a zip file give the length of its comment.
        project.write("Items.xlsx", [&items[..items.len() - 2], b"\x01\0!"].concat());
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 5 changes in 3 files. No new problem.
        Changed:
        Cards.xlsx
          column Cards.damage renamed from dmg
          Cards[2].damage 5 → 7
          Cards[4] added: id=4, name=Bite, damage=1
        Items.xlsx was saved again, with no change in what it holds
        Waves.csv
          Waves[row 2] added: enemy=ogre, count=1
    "#]]
    .assert_eq(&said);
}

#[test]
fn connections_scripts_and_a_renamed_file_are_changes() {
    let project = godot();
    project.write("fort.gd", project.read("keep.gd"));
    project.write("notes.md", "# Plan\nOne.\n\nTwo.\n\nThree.\n\n# Rest\nFour.\n\n# End\nFive.\n");
    let said = review(&project, |project| {
        project.replace(
            "keep.tscn",
            "from=\"Gate\" to=\".\" method=\"wake\"",
            "from=\"Gate\" to=\".\" method=\"sleep\"",
        );
        project.replace("keep.tscn", "keep.gd", "fort.gd");
        rename(project, "notes.md", "plan.md");
        project.replace("plan.md", "One.\n\nTwo.\n\nThree.", "First.\n\nTwo.");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 4 changes in 2 files. No new problem.
        Changed:
        keep.tscn
          Keep.script keep.gd → fort.gd
            used by wake()
          Keep/Gate on timeout Keep.wake() → Keep.sleep()
            used by wake()
        plan.md renamed from notes.md
          section Plan edited: One. → First., − Three.
    "#]]
    .assert_eq(&said);
}

#[test]
fn edited_tiles_are_a_change_and_a_deleted_namesake_moves_nothing() {
    let coin = |x: u32| format!("<object name=\"coin\" x=\"{x}\" y=\"0\"/>");
    let map = format!(
        "<map orientation=\"orthogonal\" width=\"2\" height=\"1\"><layer name=\"Ground\" width=\"2\" \
         height=\"1\"><data encoding=\"csv\">1,2</data></layer><objectgroup name=\"Things\">{}{}{}</objectgroup></map>",
        coin(1),
        coin(2),
        coin(3)
    );
    let project = TestProject::new(&[("cave.tmx", &map)]);
    project.index();
    let said = review(&project, |project| {
        project.replace("cave.tmx", ">1,2<", ">2,2<");
        project.replace("cave.tmx", &coin(1), "");
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 2 changes in 1 file. No new problem.
        Changed:
        cave.tmx
          cave/Ground.tiles changed
          cave/Things/coin removed
        $ percept changes
        2 changes, newest first. Now at revision 2.
        cave.tmx  revision 2, just now
          cave/Ground.tiles changed
          cave/Things/coin removed
    "#]]
    .assert_eq(&(said + &project.run(&["changes"])));
}

#[test]
fn a_blueprint_changes_by_step() {
    let fixture = |name: &str| {
        fs::read(format!("{}/tests/fixtures/unreal/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let project = TestProject::new(&[]);
    project.write("Content/BP_Door.uasset", fixture("BP_Door.uasset"));
    let said = review(&project, |project| {
        project.write("Content/BP_Door.uasset", fixture("BP_Door.edited.uasset"))
    });
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 1 change in 1 file. No new problem.
        Changed:
        Content/BP_Door.uasset
          BP_Door.Use() edited: Linger(1.5) → Linger(4)
    "#]]
    .assert_eq(&said);
}
