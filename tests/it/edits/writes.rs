use std::fs;
use std::process::Stdio;

use expect_test::expect;
use serde_json::json;

use super::{apply, bytes, session};
use crate::live::Mcp;
use crate::support::{Running, TestProject};

const ITEMS: &str = "id,name\n1,Axe\n2,Bow\n";

#[test]
fn a_file_that_is_open_or_read_only_is_refused_and_undo_takes_back_the_last_edit_alone() {
    let project = TestProject::new(&[("Item.csv", ITEMS), ("~$Item.csv", "")]);
    let (file, edit) = (project.root.join("Item.csv"), ["Item[1]|name=Ax|--apply"]);
    let mut told = session(&project, &edit);
    fs::remove_file(project.root.join("~$Item.csv")).unwrap();
    let writable = file.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&file, read_only).unwrap();
    told += &session(&project, &edit);
    fs::set_permissions(&file, writable).unwrap();
    told += &session(&project, &[edit[0], "Item[2]|name=Bo|--apply", "--undo", "--undo"]);
    assert_eq!(project.read("Item.csv"), "id,name\n1,Ax\n2,Bow\n");
    apply(&project, "Item[1]|name=A");
    project.write("Item.csv", ITEMS);
    expect![[r#"
        $ percept edit Item[1] name=Ax --apply
        2> error: Item.csv is open in Excel or another program
        2> hint: close it; if it is not open, delete the file ~$Item.csv beside it
        [exit 2]
        $ percept edit Item[1] name=Ax --apply
        2> error: Item.csv is read-only
        2> hint: check it out first, as with `p4 edit`
        [exit 2]
        $ percept edit Item[1] name=Ax --apply
        Item.csv
          B2  Item[1].name Axe → Ax
        Wrote 1 cell. `percept edit --undo` takes that back.
        $ percept edit Item[2] name=Bo --apply
        Item.csv
          B3  Item[2].name Bow → Bo
        Wrote 1 cell. `percept edit --undo` takes that back.
        $ percept edit --undo
        Restored Item.csv
        $ percept edit --undo
        2> error: there is no edit to undo
        [exit 2]
        $ percept edit --undo
        2> error: Item.csv has changed since it was edited
        2> hint: nothing was written
        [exit 2]
    "#]]
    .assert_eq(&(told + &session(&project, &["--undo"])));
}

#[test]
fn killing_a_write_leaves_the_old_file_or_the_new_one() {
    let table = |name: &str| format!("id,name,text\n1,{name},a\n2,Bow,{}\n", "x".repeat(3 << 20));
    let project = TestProject::new(&[]);
    let mut cut_off = 0;
    for round in 0..200 {
        project.write("Item.csv", table("Axe"));
        let drafts = || {
            project
                .root
                .read_dir()
                .unwrap()
                .map(|entry| entry.unwrap().path())
                .filter(|path| !path.ends_with("Item.csv"))
        };
        drafts().for_each(|draft| fs::remove_file(draft).unwrap());
        let mut running = Running(
            project
                .command()
                .args(["edit", "Item[1]", "name=Club", "--apply"])
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        );
        while drafts().count() == 0 && running.0.try_wait().unwrap().is_none() {}
        drop(running);
        assert!(
            [table("Axe"), table("Club")]
                .contains(&String::from_utf8(bytes(&project, "Item.csv")).unwrap())
        );
        cut_off += drafts().count();
        if cut_off >= 2 && drafts().count() == 1 {
            apply(&project, &format!("Item[1]|name=Dart{round}"));
            return assert_eq!(drafts().count(), 0);
        }
    }
    panic!("no kill came during a write");
}

#[test]
fn mcp_edits_only_when_it_is_allowed_to() {
    let project = TestProject::new(&[("Item.csv", ITEMS)]);
    let edits = json!([{ "row": "Item[1]", "set": { "name": "Club" } }]);
    let refused = Mcp::start(&project).request(
        "tools/call",
        json!({ "name": "edit", "arguments": { "edits": edits.to_string(), "apply": true } }),
    );
    assert!(refused["error"]["message"].as_str().unwrap().contains("there is no tool `edit`"));
    let mut mcp = Mcp::spawn(project.command().args(["mcp", "--allow-edit"]));
    mcp.initialize("2025-11-25");
    assert!(
        mcp.call("edit", json!({ "edits": edits.to_string() })).unwrap().contains("Axe → Club")
    );
    assert_eq!(project.read("Item.csv"), ITEMS);
    mcp.call("edit", json!({ "edits": edits, "apply": true })).unwrap();
    assert!(mcp.call("show", json!({ "handle": "Item[1]" })).unwrap().contains("Club"));
}
