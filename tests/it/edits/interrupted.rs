//! An edit of two files whose process is killed between them.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use expect_test::expect;
use percept::{AskOptions, Request};

use super::{apply, session};
use crate::support::{Running, TestProject};

const OLD: &str = "id,name\n1,Axe\n2,Bow\n";
const NEW: &str = "id,name\n1,Club\n2,Bow\n";
const BATCH: &str =
    r#"[{"row": "Item[1]", "set": {"name": "Club"}}, {"row": "Shop[1]", "set": {"name": "Mall"}}]"#;

/// It is large, so that writing it takes long enough for a kill to arrive.
fn shop(name: &str) -> String {
    format!("id,name,text\n1,{name},a\n2,Cart,{}\n", "x".repeat(2 << 20))
}

/// Runs a command until a kill falls between its two files, and gives the journal and drafts that
/// it leaves.
fn kill_between(
    project: &TestProject,
    arguments: &[&str],
    prepare: impl Fn(),
) -> Vec<(Vec<u8>, PathBuf)> {
    for _ in 0..200 {
        prepare();
        let before = [project.read("Item.csv"), project.read("Shop.csv")];
        let mut running =
            Running(project.command().args(arguments).stdout(Stdio::null()).spawn().unwrap());
        let is_unwritten = || {
            fs::read_to_string(project.root.join("Item.csv"))
                .ok()
                .is_none_or(|now| now == before[0])
        };
        while is_unwritten() && running.0.try_wait().unwrap().is_none() {}
        drop(running);
        if project.read("Item.csv") != before[0] && project.read("Shop.csv") == before[1] {
            let drafts = project.root.read_dir().unwrap().map(|entry| entry.unwrap().path());
            let left =
                drafts.filter(|path| path.extension().is_some_and(|extension| extension == "tmp"));
            let left = left.chain([project.beside("index/edit-journal")]);
            return left.map(|path| (fs::read(&path).unwrap(), path)).collect();
        }
        project.open();
    }
    panic!("no kill came between the files");
}

fn reset(project: &TestProject) {
    project.write("Item.csv", OLD);
    project.write("Shop.csv", shop("Stall"));
}

#[test]
fn the_next_command_settles_an_edit_that_was_cut_off() {
    let project = TestProject::new(&[]);
    let server = project.open();
    let left = kill_between(&project, &["edit", "--batch", BATCH, "--apply"], || reset(&project));
    let show = || project.run(&["show", "Item[1]"]);
    let restore = |item: &str, shop_name: &str| {
        project.write("Item.csv", item);
        project.write("Shop.csv", shop(shop_name));
        left.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
    };
    let mut told = show() + &show();
    assert!(project.read("Item.csv") == OLD && project.read("Shop.csv") == shop("Stall"));
    assert_eq!(project.root.read_dir().unwrap().count(), 2);

    // Someone saves the file that was not reached, or the one that was.
    restore(NEW, "Kiosk");
    told += &show();
    assert!(project.read("Item.csv") == OLD && project.read("Shop.csv") == shop("Kiosk"));
    restore("id,name\n1,Club\n2,Dart\n", "Stall");
    told += &show();
    assert!(project.read("Item.csv").contains("Dart") && project.read("Shop.csv") == shop("Mall"));

    restore(NEW, "Stall");
    project.write("~$Item.csv", "");
    told += &show();
    assert!(
        session(&project, &["Shop[2]|name=Van|--apply"])
            .contains("error: an edit of Item.csv, Shop.csv was cut")
    );
    fs::remove_file(project.root.join("~$Item.csv")).unwrap();
    let answer = server.ask(&Request::show("Item[1]"), &AskOptions::default()).unwrap();
    assert!(
        serde_json::to_string(&answer).unwrap().contains("was cut off, and has been taken back")
    );
    assert_eq!(project.read("Item.csv"), OLD);

    restore(NEW, "Mall");
    told += &session(&project, &["--undo"]);
    assert!(project.read("Item.csv") == OLD && project.read("Shop.csv") == shop("Stall"));
    expect![[r#"
        $ percept show Item[1]
        Item[1] Axe  Item.csv:2
        2> warning: an edit of Item.csv, Shop.csv was cut off, and has been taken back
        $ percept show Item[1]
        Item[1] Axe  Item.csv:2
        $ percept show Item[1]
        Item[1] Axe  Item.csv:2
        2> warning: an edit of Item.csv, Shop.csv was cut off, and has been taken back; Shop.csv was saved since and is left as it is
        $ percept show Item[1]
        Item[1] Club  Item.csv:2
        2> warning: an edit of Item.csv, Shop.csv was cut off, and has been finished; Item.csv was saved since and is left as it is
        $ percept show Item[1]
        Item[1] Club  Item.csv:2
        ! an edit of Item.csv, Shop.csv was cut off and may be half applied, but cannot be repaired yet: Item.csv is open in Excel or another program; close it; if it is not open, delete the file ~$Item.csv beside it
        2> warning: an edit of Item.csv, Shop.csv was cut off and may be half applied, but cannot be repaired yet: Item.csv is open in Excel or another program; close it; if it is not open, delete the file ~$Item.csv beside it
        $ percept edit --undo
        Restored Item.csv, Shop.csv
        2> warning: an edit of Item.csv, Shop.csv was cut off, and has been finished
    "#]].assert_eq(&told);
}

#[test]
fn an_undo_that_was_cut_off_can_be_repeated() {
    let project = TestProject::new(&[]);
    kill_between(&project, &["edit", "--undo"], || {
        reset(&project);
        apply(&project, &format!("--batch|{BATCH}"));
    });
    assert!(
        project
            .run(&["status"])
            .contains("the undoing of an edit of Item.csv, Shop.csv was cut off")
    );
    assert_eq!(project.read("Item.csv"), NEW);
    session(&project, &["--undo"]);
    assert!(project.read("Item.csv") == OLD && project.read("Shop.csv") == shop("Stall"));
}
