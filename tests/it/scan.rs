//! Which files are admitted, and the reasons of those that are not.

use std::fs;

use expect_test::expect;

use crate::support::TestProject;

#[test]
fn ignore_files_work_with_no_repository() {
    let project = TestProject::new(&[
        (".gitignore", "\u{feff}*.log\r\n!keep.log\r\n/build/\r\n"),
        (".p4ignore", "Art\\Raw\\...\n"),
        ("src/.ignore", "old.cs"),
        ("percept.toml", "[scan]\nexclude = ['*.tmp']\ninclude = ['build/tables/']"),
        ("a.log", ""),
        ("keep.log", ""),
        ("a.tmp", ""),
        ("~$Cards.xlsx", ""),
        ("Art/Raw/a.txt", ""),
        ("build/a.cs", ""),
        ("build/tables/b.cs", ""),
        ("src/old.cs", ""),
        ("src/build/c.cs", ""),
    ]);
    assert_eq!(
        project.paths(),
        ["build/tables/b.cs", "keep.log", "percept.toml", "src/build/c.cs"]
    );
    expect![[r#"
        $ percept status a.log
        a.log
          Not indexed: ignored by `*.log` in .gitignore
        $ percept status a.tmp
        a.tmp
          Not indexed: excluded in percept.toml
        $ percept status Art/Raw/a.txt
        Art/Raw/a.txt
          Not indexed: ignored by `Art/Raw/**` in .p4ignore
        $ percept status build/a.cs
        build/a.cs
          Not indexed: ignored by `/build/` in .gitignore
        $ percept status gone.cs
        2> error: there is no gone.cs in the project
        2> hint: paths start at the project's root, and letter case counts
        [exit 2]
    "#]]
    .assert_eq(
        &["a.log", "a.tmp", "Art/Raw/a.txt", "build/a.cs", "gone.cs"]
            .map(|path| project.run(&["status", path]))
            .concat(),
    );
}

#[test]
fn caches_are_skipped_only_beside_their_engine() {
    let files = [
        "unity/Assets/Library/Book.cs",
        "unity/ProjectSettings/ProjectVersion.txt",
        "unity/Library/a.cs",
        "unity/Temp/a.cs",
        "unreal/Game.uproject",
        "unreal/Saved/a.txt",
        "unreal/Plugins/P/P.uplugin",
        "unreal/Plugins/P/Intermediate/a.h",
        "godot/project.godot",
        "godot/.godot/a.cfg",
        "notes/Saved/a.txt",
        "notes/Library/a.txt",
    ];
    expect![[r#"
        godot/project.godot
        notes/Library/a.txt
        notes/Saved/a.txt
        unity/Assets/Library/Book.cs
        unity/ProjectSettings/ProjectVersion.txt
        unreal/Game.uproject
        unreal/Plugins/P/P.uplugin"#]]
    .assert_eq(&TestProject::new(&files.map(|path| (path, ""))).paths().join("\n"));
}

#[test]
fn unread_files_keep_their_reason_and_a_negative_answer_names_them() {
    let project = TestProject::new(&[
        ("a.py", "def lonely(): pass"),
        ("b.py", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"),
    ]);
    project.write("c.bin", b"\0\x01\x02");
    project.write("d.cs", "class A {}\n".repeat(1_600_000));
    project.write("e.cs", encoding_rs::GBK.encode("// 计算玩家受到的伤害\nclass E {}").0);
    let runs = [
        ["status", "b.py"],
        ["status", "c.bin"],
        ["status", "d.cs"],
        ["status", "e.cs"],
        ["refs", "lonely"],
    ];
    expect![[r#"
        $ percept status b.py
        b.py
          Not read: a Git LFS pointer; run `git lfs pull`
        $ percept status c.bin
        c.bin
          Not read: binary
        $ percept status d.cs
        d.cs
          Not read: 17 MB is over the limit of 16 MB
        $ percept status e.cs
        e.cs
          Read as csharp, GBK (guessed)
          Records: 1 file, 1 type
        $ percept refs lonely
        lonely()  a.py:1
        No known use.
        ! Not read, Git LFS pointers (git lfs pull): b.py
        ! Not read, over a size limit: d.cs
    "#]]
    .assert_eq(&runs.map(|arguments| project.run(&arguments)).concat());
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_out_of_the_project_or_in_circles() {
    let project = TestProject::new(&[("a.md", "# A")]);
    fs::write(project.beside("secret.md"), "# Password").unwrap();
    std::os::unix::fs::symlink(project.beside("secret.md"), project.root.join("b.md")).unwrap();
    std::os::unix::fs::symlink(&project.root, project.root.join("loop")).unwrap();
    assert_eq!(project.ids("all()"), [".", "a.md", "a.md#A", "b.md", "loop"]);
}

#[test]
fn a_mount_comes_from_the_user_and_never_from_the_project() {
    let project = TestProject::new(&[("percept.toml", "[mounts]\nloot = '../docs'")]);
    fs::create_dir(project.beside("docs")).unwrap();
    fs::write(project.beside("docs/rules.md"), "# Burn").unwrap();
    let mount = format!("design={}", project.beside("docs").display());
    assert_eq!(project.paths(), ["percept.toml"]);
    assert!(project.run(&["index"]).contains("`mounts` is passed over"));
    assert!(project.run(&["--mount", &mount, "show", "Burn"]).contains("@design/rules.md:1"));
    assert!(project.run(&["show", "Burn"]).contains("! the mount @design was not given"));
    assert!(project.run(&["index"]).contains("its records are dropped"));
    fs::write(
        project.beside("config.toml"),
        format!("[project.'{}'.mounts]\nown = '../docs'", project.root.display()),
    )
    .unwrap();
    assert!(project.run(&["show", "Burn"]).contains("@own/rules.md:1"));
}

#[test]
fn a_slip_in_the_settings_is_named() {
    let project = TestProject::new(&[("percept.toml", "[scan]\nexclud = []")]);
    let printed = project.run(&["index"]);
    assert!(
        printed.contains("line 2")
            && printed.contains("unknown field `exclud`")
            && printed.ends_with("[exit 2]\n"),
        "{printed}"
    );
}

/// As `git worktree add` leaves it.
fn add_worktree(project: &TestProject, folder: &str) {
    project.write(".git/worktrees/x/commondir", "../..\n");
    project.write(
        &format!("{folder}/.git"),
        format!("gitdir: {}\n", project.root.join(".git/worktrees/x").display()),
    );
    project.write(&format!("{folder}/src/unit.gd"), "func in_worktree(): pass\n");
}

#[test]
fn a_nested_worktree_is_a_project_of_its_own() {
    for folder in [".claude/worktrees/x", "worktrees/x"] {
        let project = TestProject::new(&[("src/unit.gd", "func in_checkout(): pass\n")]);
        add_worktree(&project, folder);
        let functions = |dir: &str| {
            let mut command = project.bare_command();
            command
                .current_dir(project.root.join(dir))
                .args(["query", "all() | where(kind = 'function') | select(id)"]);
            String::from_utf8(command.output().unwrap().stdout).unwrap()
        };
        assert_eq!(functions("."), "id\nsrc/unit.gd#in_checkout()\n");
        assert_eq!(functions(&format!("{folder}/src")), "id\nsrc/unit.gd#in_worktree()\n");
    }
}

#[test]
fn git_rules_end_at_a_submodule_and_follow_the_repository_in_letter_case() {
    let project = TestProject::new(&[
        (".git/config", "[core]\n\tignorecase = true\n"),
        (".git/modules/lib/config", ""),
        (".gitmodules", "[submodule \"a\"]\n\tpath = lib\n[submodule \"b\"]\n\tpath = ext/b\n"),
        (".gitignore", "*.csv\nbuild/\nlib\next/\n"),
        ("ext/b/.git", "gitdir: ../../.git/modules/b\n"),
        ("ext/b/tracked.txt", ""),
        ("ext/other.txt", ""),
        (".ignore", "*.bak\n"),
        ("Build/out.txt", ""),
        ("own.CSV", ""),
        ("lib/.git", "gitdir: ../.git/modules/lib\n"),
        ("lib/.gitignore", "cache/\n"),
        ("lib/art/Cache/kept.txt", ""),
        ("lib/cache/out.txt", ""),
        ("lib/old.bak", ""),
        ("lib/tracked.csv", ""),
    ]);
    assert_eq!(project.paths(), ["ext/b/tracked.txt", "lib/art/Cache/kept.txt", "lib/tracked.csv"]);
}

#[test]
fn a_worktree_is_left_out_after_its_checkout_has_moved() {
    let project = TestProject::new(&[
        (".git/worktrees/wt/commondir", "../..\n"),
        ("a.cs", ""),
        ("wt/.git", "gitdir: /elsewhere/game/.git/worktrees/wt\n"),
        ("wt/a.cs", ""),
    ]);
    assert_eq!(project.paths(), ["a.cs"]);
}

#[test]
fn a_pattern_matches_a_name_whose_accents_are_apart() {
    let project = TestProject::new(&[
        ("percept.toml", "[scan]\nexclude = [\"ボス/\"]\n"),
        ("\u{30db}\u{3099}ス/a.cs", ""),
        ("b.cs", ""),
    ]);
    assert!(project.paths().iter().all(|path| !path.ends_with("a.cs")));
    assert!(project.paths().contains(&"b.cs".to_owned()));
}

#[test]
fn what_a_merge_leaves_behind_is_left_out() {
    let files = [
        "a.cs",
        "a.cs.mine",
        "a.cs.r12",
        "a.cs.merge-left.r9",
        "a.cs.orig",
        "a_BASE_417.cs",
        "gold.mine",
        "map.r2",
    ];
    assert_eq!(
        TestProject::new(&files.map(|path| (path, ""))).paths(),
        ["a.cs", "gold.mine", "map.r2"]
    );
}

#[test]
fn a_name_is_found_whether_its_accents_are_joined_or_apart() {
    let (apart, joined) = ("e\u{301}pe\u{301}e", "épée");
    for (on_disk, typed) in [(apart, joined), (joined, apart)] {
        let file = format!("art/{on_disk}.png");
        let scene = format!(
            "[gd_scene format=3]\n[ext_resource path=\"res://art/{typed}.png\" id=\"1\"]\n"
        );
        let table = format!("id,icon\n1,{typed}\n");
        let project = TestProject::new(&[
            ("project.godot", ""),
            (&file, "\0"),
            ("a.tscn", &scene),
            ("Item.csv", &table),
        ]);
        assert_eq!(project.ids(&format!("get('{typed}.png')")), [file.as_str()]);
        assert_eq!(
            project.ids(&format!("get('art/{typed}.png') | used_by")),
            ["Item.csv#Item/1", "a.tscn"]
        );
        assert!(project.ids(&format!("by_function('{typed}')")).contains(&file));
        assert!(project.run(&["check"]).contains("No problem found"));
    }
}

#[test]
fn the_last_glob_names_a_files_encoding_and_status_says_how_it_was_chosen() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let settings = "[scan.encoding]\n'Old/**' = 'shift_jis'\n'*.tsv' = 'utf-16le'\n";
    let project = TestProject::new(&[("percept.toml", settings), ("a.py", "def a(): pass")]);
    project.write("Old/b.py", encoding_rs::SHIFT_JIS.encode("# 表\ndef b(): pass").0);
    project.write("Old/c.tsv", utf16("id\tname\n1\tAxe\n"));
    project.write("Old/d.data", utf16("\u{feff}{\"speed\": 1}"));
    project.write("e.cs", utf16("class E {}"));
    project.write("f.csv", utf16("编号,名称\n1,一丁丈不与\n"));
    let files = ["a.py", "Old/b.py", "Old/c.tsv", "Old/d.data", "e.cs", "f.csv"];
    let line = |file| project.run(&["status", file]).lines().nth(2).unwrap().trim().to_owned();
    expect![[r#"
        Read as python, UTF-8 (guessed)
        Read as python, Shift_JIS (configured)
        Read as csv, UTF-16LE (configured)
        Read as json, UTF-16LE (marked)
        Not read: it has NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8, or name its encoding under [scan.encoding] in percept.toml
        Not read: it has NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8, or name its encoding under [scan.encoding] in percept.toml"#]]
    .assert_eq(&files.map(line).join("\n"));

    project.write("percept.toml", "[scan.encoding]\n'Old/*.tsv' = 'gbk'\n'*' = 'utf-16le'\n");
    assert_eq!(line("e.cs"), "Read as csharp, UTF-16LE (configured)");
    assert_eq!(line("Old/c.tsv"), "Read as csv, UTF-16LE (configured)");
    for (settings, message) in [
        ("scan.encoding = { '*' = 'klingon' }", "`klingon` is no encoding"),
        ("scan.encoding = { a.csv = 'gbk' }", "under [scan.encoding], write `a` like this"),
        ("scan.encoding = 5", "the name of an encoding, or a table of globs"),
    ] {
        project.write("percept.toml", settings);
        assert!(project.run(&["status"]).contains(message), "{settings}");
    }
}

#[test]
fn a_store_asset_is_told_from_a_folder_of_the_game_by_its_papers_and_links() {
    let project = TestProject::new(&[
        ("LICENSE", "Ours"),
        ("ProjectSettings/ProjectVersion.txt", ""),
        ("Assets/Hero.cs", "class Hero { Tween tween; }"),
        ("Assets/Tweens/ReadMe - 2.1.txt", "Tweens for your Hero"),
        ("Assets/Tweens/Examples/Demo.cs", "class Demo { Tween tween; }"),
        ("Assets/Tweens/Tween.cs", "class Tween {}"),
        ("Assets/Sparks/License.txt", "CC0"),
        ("Assets/Quests/README.md", "# Quests"),
        ("Assets/Quests/Docs/Plan.md", "# Plan"),
        ("Assets/Quests/Quest.cs", "class Quest { Hero owner; }"),
        ("Assets/Tools/LICENSE", "Ours"),
        ("Assets/Tools/Tool.cs", "class Tool {}"),
        ("server/LICENSE", "Another"),
        ("server/main.py", "def main(): pass"),
    ]);
    let vendored = || {
        let status = project.run(&["status"]);
        status.lines().filter(|line| line.contains("/ has ")).collect::<Vec<_>>().join("\n")
    };
    expect![[r#"
        Vendored Assets/Sparks/ has License.txt
                 Assets/Tweens/ has Examples, ReadMe - 2.1.txt"#]]
    .assert_eq(&vendored());
    project.write("Assets/Quests/Quest.cs", "class Quest {}");
    project.write("Assets/Tweens/Tween.cs", "class Tween { Hero target; }");
    project.write("percept.toml", "[scan]\nvendored = ['!Assets/Sparks/']");
    expect!["Vendored Assets/Quests/ has Docs, README.md"].assert_eq(&vendored());
}

#[test]
fn a_library_that_the_game_uses_only_by_extension_methods_is_vendored() {
    let project = TestProject::new(&[
        ("game/Hero.cs", "using Ext; class Hero { void Go(string a) { a.Shout(); } }"),
        ("libs/ext/LICENSE", "Another"),
        (
            "libs/ext/Strings.cs",
            "namespace Ext { static class Strings { public static void Shout(this string a) {} } }",
        ),
    ]);
    assert!(project.run(&["status"]).contains("Vendored libs/ext/ has LICENSE"));
}
