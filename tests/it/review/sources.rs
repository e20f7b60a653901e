//! Where the two states of a review come from.

use std::fs;

use expect_test::expect;

use super::{commit, git, remove};
use crate::games::godot;
use crate::support::{TestProject, workbook};

fn cards(damage: &str) -> Vec<u8> {
    workbook("Cards", &[&["id", "name", "damage"], &["1", "Jab", damage]])
}

#[test]
fn revisions_are_compared_whatever_the_working_tree_has_and_nothing_is_touched() {
    let project = godot();
    for damage in ["1", "2"] {
        project.write("data/Cards.xlsx", cards(damage));
        commit(&project);
    }
    git(&project, "branch topic HEAD~1");
    remove(&project, "data/Cards.xlsx");
    remove(&project, "keep.gd");
    project.write("new.gd", "func f(): pass");
    project.write(".notes", "hidden");
    project.index();
    let before = (git(&project, "status --short"), project.run(&["changes"]));
    let said = project.run_all(&[
        "review  HEAD~1  HEAD",
        "review  main..topic",
        "review  main...topic",
        "review",
    ]);
    expect![[r#"
        $ percept review HEAD~1 HEAD
        From HEAD~1 to HEAD: 1 change in 1 file. No new problem.
        Changed:
        data/Cards.xlsx
          Cards[1].damage 1 → 2
        $ percept review main..topic
        From main to topic: 1 change in 1 file. No new problem.
        Changed:
        data/Cards.xlsx
          Cards[1].damage 2 → 1
        $ percept review main...topic
        From where topic left main to topic: no change. No new problem.
        $ percept review
        From HEAD to the working tree: 3 changes in 3 files. New: 1 error, 0 warnings.
        ! Changed, but hidden or ignored: .notes
        Broke:
        keep.tscn
          :7 error: Keep needs keep.gd, which was deleted [missing-script]
            hint: undo that, or change what names it here
        Changed:
        data/Cards.xlsx removed
        keep.gd removed
            was used by Keep, Keep/Gate
        new.gd added
        [exit 1]
    "#]]
    .assert_eq(&said);
    assert_eq!((git(&project, "status --short"), project.run(&["changes"])), before);
}

#[test]
fn a_project_may_lie_below_the_top_of_its_repository() {
    let repository =
        TestProject::new(&[("客户端/a b.gd", "const SPEED = 1\n"), ("server/c.gd", "")]);
    commit(&repository);
    repository.write("客户端/a b.gd", "const SPEED = 2\n");
    repository.write("客户端/Item.csv", "id,cost\nint,int\n1,many\n");
    repository.write("server/c.gd", "const PORT = 1\n");
    let project = TestProject::at(&repository.root.join("客户端"));
    expect![[r#"
        $ percept review
        From HEAD to the working tree: 2 changes in 2 files. New: 1 error, 0 warnings.
        Broke:
        Item.csv
          :3 error: Item!B3 (cost): `many` is no int [bad-value]
            hint: correct the cell, or the column's type
        Changed:
        Item.csv added
        a b.gd
          SPEED.value 1 → 2
        [exit 1]
        $ percept review --format github
        ::error file=客户端/Item.csv,line=3,title=bad-value::Item!B3 (cost): `many` is no int%0ATo mend it, correct the cell, or the column's type.
        [exit 1]
    "#]].assert_eq(&project.run_all(&["review", "review  --format  github"]));
}

#[test]
fn another_folder_can_be_the_old_state() {
    let (old, project) = (godot(), godot());
    remove(&project, "keep.gd");
    project.write("more/a.gd", "func f(): pass");
    let dir = dunce::canonicalize(&old.root).unwrap();
    let said = project.run(&["review", "--against", dir.to_str().unwrap()]);
    expect![[r#"
        $ percept review --against OLD
        From OLD to the working tree: 2 changes in 2 files. New: 1 error, 0 warnings.
        Broke:
        keep.tscn
          :7 error: Keep needs keep.gd, which was deleted [missing-script]
            hint: undo that, or change what names it here
        Changed:
        keep.gd removed
            was used by Keep, Keep/Gate
        more/a.gd added
        [exit 1]
    "#]]
    .assert_eq(&said.replace(dir.to_str().unwrap(), "OLD"));
    assert!(project.run(&["review"]).contains("--against DIR"));
}

#[test]
fn a_missing_revision_and_a_shallow_clone_are_named() {
    let project = godot();
    commit(&project);
    project.write("a.gd", "");
    commit(&project);
    let clone = project.beside("clone");
    git(&project, &format!("clone -q --depth 1 --no-local . {}", clone.display()));
    let said = project.run_all(&["review  nope", "review  --  --output=x"])
        + &TestProject::at(&clone).run(&["review", "HEAD~1"]);
    expect![[r#"
        $ percept review nope
        2> error: there is no revision `nope` in this repository
        2> hint: name a commit, branch or tag as git does; one of a remote may need `git fetch`
        [exit 2]
        $ percept review -- --output=x
        2> error: there is no revision `--output=x` in this repository
        2> hint: name a commit, branch or tag as git does; one of a remote may need `git fetch`
        [exit 2]
        $ percept review HEAD~1
        2> error: there is no revision `HEAD~1` in this shallow clone
        2> hint: run `git fetch --unshallow`; in GitHub Actions, give the checkout `fetch-depth: 0`
        [exit 2]
    "#]]
    .assert_eq(&said);
}

#[test]
fn an_lfs_object_is_read_where_it_is_present_and_named_where_it_is_not() {
    let project = TestProject::new(&[]);
    let hash = |digit: &str| digit.repeat(64);
    for digit in ["1", "2"] {
        let pointer = format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n",
            hash(digit)
        );
        project.write("Cards.xlsx", pointer);
        commit(&project);
        project.write(
            &format!(".git/lfs/objects/{digit}{digit}/{digit}{digit}/{}", hash(digit)),
            cards(digit),
        );
    }
    let whole = project.run(&["review", "HEAD~1", "HEAD"]);
    fs::remove_dir_all(project.root.join(".git/lfs/objects/11")).unwrap();
    expect![[r#"
        $ percept review HEAD~1 HEAD
        From HEAD~1 to HEAD: 1 change in 1 file. No new problem.
        Changed:
        Cards.xlsx
          Cards[1].damage 1 → 2
        $ percept review HEAD~1 HEAD
        From HEAD~1 to HEAD: 1 change in 1 file. No new problem.
        ! Not compared: Cards.xlsx (its Git LFS object is not in this clone; run `git lfs fetch --all`)
        Changed:
        Cards.xlsx edited
    "#]].assert_eq(&(whole + &project.run(&["review", "HEAD~1", "HEAD"])));
}
