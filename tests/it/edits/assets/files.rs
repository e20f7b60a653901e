//! Copies and moves.

use expect_test::expect;

use super::{apply, godot, refusals, session, unity};
use crate::support::{TestProject, workbook};

#[test]
fn a_copy_has_its_own_id_and_later_edits_can_name_it() {
    let project = unity::project();
    let batch = r#"--batch|[{"handle": "Strike", "copy": "Slash", "set": {"cost": 3}}, {"handle": "Imp.prefab", "set": {"cards[]+": "Slash"}}]|--apply"#;
    expect![[r#"
        $ percept edit --batch [{"handle": "Strike", "copy": "Slash", "set": {"cost": 3}}, {"handle": "Imp.prefab", "set": {"cards[]+": "Slash"}}] --apply
        Assets/Slash.asset
          copied from Assets/Strike.asset
          Slash.asset.cost 2 → 3
        Assets/Slash.asset.meta
          copied from Assets/Strike.asset.meta
        Assets/Imp.prefab
          + Imp › Foe.cards Slash
        ! the original is in these lists: cards of Assets/Imp.prefab#Imp/MonoBehaviour
        ! Assets/Slash.asset: Slash.asset saves gone = 3, and Card has no such field [lost-value]
        Wrote 3 files. `percept edit --undo` takes that back.
        $ percept refs Slash.asset
        Assets/Slash.asset
        Used by 1:
        Assets/Imp.prefab
          :24 Imp › Foe refers by cards
    "#]]
        .assert_eq(&(session(&project, &[batch]) + &project.run_all(&["refs  Slash.asset"])));
    assert!(project.read("Assets/Slash.asset").contains("m_Name: Slash\n  cost: 3\n"));
    assert_ne!(project.read("Assets/Slash.asset.meta"), project.read("Assets/Strike.asset.meta"));

    let project = godot::project();
    apply(&project, "weak.tres|--copy|strong");
    let copy = project.read("strong.tres");
    assert!(copy.contains(" uid=\"uid://") && !copy.contains("uid://bweak"), "{copy}");
}

#[test]
fn a_move_mends_the_paths_that_name_the_file() {
    let project = godot::project();
    project.write("spawn.gd", "const A = preload(\"res://foe.tscn\")\nconst B = preload(\"foe.tscn\")\nconst C = \"res://big_foe.tscn\"\n");
    project.write("README.md", "See [the foe](foe.tscn).\n");
    project.write("units.xlsx", workbook("units", &[&["id", "scene"], &["1", "res://foe.tscn"]]));
    expect![[r#"
        $ percept edit foe.tscn --move units/imp.tscn --apply
        units/imp.tscn
          moved from foe.tscn
        README.md
          :1  See [the foe](foe.tscn). → See [the foe](units/imp.tscn).
        level.tscn
          :3  [ext_resource type="PackedScene" uid="uid://bfoe" path="res://foe.tscn" id="1_b"] → [ext_resource type="PackedScene" uid="uid://bfoe" path="res://units/imp.tscn" id="1_b"]
        spawn.gd
          :1  const A = preload("res://foe.tscn") → const A = preload("res://units/imp.tscn")
          :2  const B = preload("foe.tscn") → const B = preload("units/imp.tscn")
        units.xlsx
          units!B2  units[1].scene res://foe.tscn → res://units/imp.tscn
        Wrote 5 files. `percept edit --undo` takes that back.
        $ percept edit --undo
        Restored README.md, foe.tscn, level.tscn, spawn.gd, units.xlsx, units/imp.tscn
    "#]]
        .assert_eq(&session(&project, &["foe.tscn|--move|units/imp.tscn|--apply", "--undo"]));
    assert!(
        project.read("level.tscn").contains("res://foe.tscn")
            && project.read("foe.tscn").contains("Imp")
    );
}

#[test]
fn a_moved_file_keeps_its_id_and_its_own_relative_paths() {
    let project = unity::project();
    let meta = project.read("Assets/Strike.asset.meta");
    apply(&project, "Strike|--move|Assets/Cards/");
    assert_eq!(project.read("Assets/Cards/Strike.asset.meta"), meta);
    assert!(project.read("Assets/Cards.meta").contains("folderAsset: yes"));
    assert!(project.run(&["refs", "Assets/Cards/Strike.asset"]).contains("Imp.prefab"));

    let map = r#"<map orientation="orthogonal"><tileset firstgid="1" source="a.tsx"/></map>"#;
    let set = r#"<tileset name="a" tilewidth="8"><image source="art/a.png"/></tileset>"#;
    let project = TestProject::new(&[("m.tmx", map), ("a.tsx", set), ("art/a.png", "")]);
    apply(&project, "a.tsx|--move|sets/b");
    assert_eq!(project.read("m.tmx"), map.replace("a.tsx", "sets/b.tsx"));
    assert_eq!(project.read("sets/b.tsx"), set.replace("art/", "../art/"));
}

#[test]
fn a_copy_or_move_that_would_lose_something_is_refused() {
    let project = unity::project();
    project.write("Assets/Resources/Coin.txt", "1");
    project.write("Assets/Shop.cs", "class Shop { void Open() { Resources.Load(\"Coin\"); } }");
    expect![[r#"
        error: Assets/Shield.asset exists already
        error: Cards/Strike.asset is outside the folder that the engine imports
        hint: give the path from the project's root
        error: `../Strike.asset` is not inside the project
        hint: give the path of a project file, from the project's root
        error: Assets/Card.cs is code, whose copy would repeat its classes, so it cannot be copied
        error: no file is named `Level.unity#Guard`
        hint: only whole files can be copied and moved
        error: Assets/Shop.cs would no longer find Assets/Coin.txt, and cannot be mended
        hint: --force does it all the same
    "#]]
    .assert_eq(&refusals(
        &project,
        &[
            "Strike|--copy|Shield",
            "Strike|--move|Cards/Strike",
            "Strike|--move|../Strike",
            "Card.cs|--copy|Other",
            "Level.unity#Guard|--copy|Other",
            "Coin.txt|--move|Assets/Coin.txt",
        ],
    ));
}

#[test]
fn an_edit_of_the_first_release_can_be_undone() {
    let project = TestProject::new(&[("a.csv", "id,n\n1,2\n")]);
    apply(&project, "a[1]|n=3");
    let kept =
        ignore::WalkBuilder::new(project.beside("")).standard_filters(false).build().flatten();
    let record =
        kept.map(ignore::DirEntry::into_path).find(|file| file.ends_with("last-edit")).unwrap();
    std::fs::write(record, b"\x01\x01\x05a.csv\x01\x09id,n\n1,7\n\x09id,n\n1,3\n\x00").unwrap();
    assert!(session(&project, &["--undo"]).contains("Restored a.csv"));
    assert_eq!(project.read("a.csv"), "id,n\n1,7\n");
}
