//! Reports for other programs, `git diff`, and the recipes of the manual.

use expect_test::expect;

use super::{commit, git};
#[cfg(unix)]
use super::{isolated, remove};
use crate::games::godot;
use crate::support::{TestProject, workbook};

#[cfg(unix)]
const MANUAL: &str = include_str!("../../../docs/review.md");

#[test]
fn a_projects_text_stays_text_in_every_format() {
    let project = TestProject::new(&[("a, b%.csv", "id,note,cost\nint,string,int\n1,plain,1\n")]);
    commit(&project);
    project.replace(
        "a, b%.csv",
        "plain,1",
        "<b>@team</b> [x](http://example.com) *#1*,\"{1}\n::error::%\"",
    );
    let said = project.run_all(&[
        "review  --format  markdown",
        "review  --format  github",
        "check  --format  sarif",
        "check  --format  sarif  --json",
    ]);
    expect![[r#"
        $ percept review --format markdown
        **From HEAD to the working tree: 1 change in 1 file. New: 1 error, 0 warnings.**

        ### Broke

        - **error**: a, b%!C3 (cost): \`{1} ::error::%\` is no int (a, b%.csv:3, bad-value)
          - To mend it, correct the cell, or the column's type.

        ### Changed

        - **a, b%.csv**
          - a, b%\[1\].note plain → "&lt;b\>\@·team&lt;/b\> \[x\](http:·//example.com) \*\#·1\*", cost 1 → "{1} ::error::%"
        [exit 1]
        $ percept review --format github
        ::error file=a%2C b%25.csv,line=3,title=bad-value::a, b%25!C3 (cost): `{1} ::error::%25` is no int%0ATo mend it, correct the cell, or the column's type.
        [exit 1]
        $ percept check --format sarif
        {
          "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
          "version": "2.1.0",
          "runs": [
            {
              "tool": {
                "driver": {
                  "name": "Percept",
                  "version": "VERSION",
                  "rules": [
                    {
                      "id": "bad-value",
                      "shortDescription": {
                        "text": "A cell is not of its column's type."
                      },
                      "help": {
                        "text": "correct the cell, or the column's type"
                      },
                      "defaultConfiguration": {
                        "level": "error"
                      }
                    }
                  ]
                }
              },
              "invocations": [
                {
                  "executionSuccessful": true,
                  "toolExecutionNotifications": []
                }
              ],
              "results": [
                {
                  "ruleId": "bad-value",
                  "level": "error",
                  "message": {
                    "text": "a, b%!C3 (cost): `{{1}} ::error::%` is no int\nTo mend it, correct the cell, or the column's type."
                  },
                  "locations": [
                    {
                      "physicalLocation": {
                        "artifactLocation": {
                          "uri": "a%2C%20b%25.csv"
                        },
                        "region": {
                          "startLine": 3
                        }
                      }
                    }
                  ]
                }
              ]
            }
          ]
        }
        [exit 1]
        $ percept check --format sarif --json
        {"error":{"code":"bad-argument","message":"--json and --format exclude each other","hint":null,"candidates":[]}}
        [exit 2]
    "#]]
        .assert_eq(&said.replace(env!("CARGO_PKG_VERSION"), "VERSION").replace('\u{200B}', "·"));
}

#[test]
fn git_diff_shows_a_workbook_by_row_even_if_it_is_marked_as_binary() {
    let project = TestProject::new(&[(".gitattributes", "*.XLSX binary\n")]);
    let cards = |rows: &[&[&str]]| workbook("Sheet1", &[&[&["id", "name"][..]], rows].concat());
    project.write("Cards.XLSX", cards(&[&["1", "Jab"], &["2", "Hook"]]));
    commit(&project);
    project.write("Cards.XLSX", cards(&[&["3", "Kick"], &["1", "Jab"], &["2", "Left\nhook"]]));
    assert!(project.run(&["init", "--git"]).contains("Set up"));
    assert!(project.run(&["init", "--git"]).contains("Had already set up"));
    let diff = git(&project, "diff");
    expect![[r#"
        @@ -1,5 +1,6 @@
         table Sheet1
         column id
         column name
        +id = 3 | name = Kick
         id = 1 | name = Jab
        -id = 2 | name = Hook
        +id = 2 | name = Left\nhook
    "#]]
    .assert_eq(&diff[diff.find("@@").unwrap()..]);
    project.write("Cards.XLSX", "PK\x03\x04 cut off");
    assert!(git(&project, "diff").contains("+Not read: "));
}

#[test]
fn a_scene_has_a_text_without_ids() {
    expect![[r#"
        $ percept textconv keep.tscn
          type = scene
        object Keep
          script = res://keep.gd
          on rung = Keep.wake()
          type = Node2D
          position = {x: 0, y: 0}
          active = true
          z_index = 2
          guards = 3
        object Keep/Gate
          on timeout = Keep.wake()
          type = Timer
          active = true
    "#]]
    .assert_eq(&godot().run(&["textconv", "keep.tscn"]));
}

#[cfg(unix)]
#[test]
fn the_manuals_hook_stops_a_commit_that_breaks_something() {
    use std::os::unix::fs::PermissionsExt;
    let project = godot();
    commit(&project);
    let hook = &MANUAL[MANUAL.find("#!/bin/sh").unwrap()..];
    project.write(".git/hooks/pre-commit", &hook[..hook.find("```").unwrap()]);
    std::fs::set_permissions(
        project.root.join(".git/hooks/pre-commit"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    remove(&project, "keep.gd");
    project.write("notes.md", "# Notes");
    git(&project, "add notes.md");
    git(&project, "commit -q -m harmless");
    let output = isolated("git", &project).args(["commit", "-a", "-m", "broken"]).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("keep.gd, which was deleted"));
}

#[cfg(unix)]
#[test]
fn the_manuals_workflow_writes_a_summary_and_annotations() {
    let project = godot();
    commit(&project);
    remove(&project, "keep.gd");
    commit(&project);
    let summary = project.beside("summary.md");
    let steps = MANUAL.lines().filter_map(|line| {
        line.trim().strip_prefix("- run: ").filter(|step| step.starts_with("percept"))
    });
    let run = |step: &str| {
        isolated("sh", &project)
            .env("GITHUB_STEP_SUMMARY", &summary)
            .args(["-ec", step])
            .output()
            .unwrap()
    };
    let [first, second] = &steps.map(run).collect::<Vec<_>>()[..] else {
        panic!("two steps run percept")
    };
    assert_eq!((first.status.code(), second.status.code()), (Some(0), Some(1)));
    assert!(std::fs::read_to_string(summary).unwrap().contains("### Broke"));
    assert!(second.stdout.starts_with(b"::error file=keep.tscn,line=7,title=missing-script::"));
}
