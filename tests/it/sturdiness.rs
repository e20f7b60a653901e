//! Limits, circles, odd paths and failing disks.

#[cfg(target_os = "linux")]
use std::io::{Cursor, Write};

#[cfg(target_os = "linux")]
use expect_test::expect;
use percept::Request;

use crate::support::TestProject;

/// The command under a limit of the shell's.
#[cfg(target_os = "linux")]
fn limited(project: &TestProject, limit: &str, arguments: &[&str]) -> String {
    let plain = project.command();
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", &format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" \"$@\" 2>&1")])
        .arg(plain.get_program())
        .args(plain.get_args());
    command.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    String::from_utf8(command.args(arguments).output().unwrap().stdout).unwrap()
}

/// An archive whose last part is `start` and then that many megabytes of one letter. It may state
/// another size.
#[cfg(target_os = "linux")]
fn bomb(parts: &[(&str, &str)], megabytes: u32, stated_bytes: Option<u32>) -> Vec<u8> {
    let ((name, start), others) = parts.split_last().unwrap();
    let deflated = |bytes: &[u8]| {
        let mut encoder =
            flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).and_then(|()| encoder.flush()).unwrap();
        encoder.get_ref().clone()
    };
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let stream = [
        deflated(start.as_bytes()),
        deflated(&[b'a'; 1 << 20]).repeat(megabytes as usize),
        vec![3, 0],
    ]
    .concat();
    for (name, bytes) in
        others.iter().map(|(name, text)| (name, text.as_bytes())).chain([(name, stream.as_slice())])
    {
        writer.start_file(*name, stored).unwrap();
        writer.write_all(bytes).unwrap();
    }
    // The last part is now called deflated, in both of its headers.
    let mut bytes = writer.finish().unwrap().into_inner();
    for (magic, method, size) in [(b"PK\x03\x04", 8, 22), (b"PK\x01\x02", 10, 24)] {
        let at = bytes.windows(4).rposition(|window| window == magic).unwrap();
        bytes[at + method] = 8;
        bytes[at + size..at + size + 4].copy_from_slice(
            &stated_bytes.unwrap_or((megabytes << 20) + start.len() as u32).to_le_bytes(),
        );
    }
    bytes
}

#[cfg(target_os = "linux")]
#[test]
fn each_limit_refuses_within_a_gigabyte_and_the_other_files_are_read() {
    let laughs: String = (1..12)
        .map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9)))
        .collect();
    let project = TestProject::new(&[
        ("fine.gd", "func fine():\n\tpass\n"),
        ("deep.json", &"[".repeat(200_000)),
        ("deep.xml", &"<a>".repeat(200_000)),
        (
            "deep.tscn",
            &format!("[gd_scene format=3]\n[node name=\"A\"]\na = {}", "[".repeat(200_000)),
        ),
        (
            "deep.prefab",
            &format!("%YAML 1.1\n--- !u!114 &1\nMonoBehaviour:\n  a: {}", "{a: ".repeat(200_000)),
        ),
        ("laughs.yaml", &format!("l0: &l0 ha\n{laughs}")),
    ]);
    for name in ["huge.cs", "huge.csv", "huge.unity", "huge.md", "huge.json"] {
        project.write(name, "a,b\n".repeat(3000));
        std::fs::File::options()
            .write(true)
            .open(project.root.join(name))
            .unwrap()
            .set_len(3 << 30)
            .unwrap();
    }
    let relation = r#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/s.xml"/></Relationships>"#;
    let workbook = [
        (
            "_rels/.rels",
            r#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#,
        ),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="S" r:id="r"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", relation),
        ("xl/worksheets/s.xml", r#"<worksheet><sheetData><row><c t="inlineStr"><is><t>"#),
    ];
    project.write("bomb.xlsx", bomb(&workbook, 2000, None));
    project.write("lying.xlsx", bomb(&workbook, 2000, Some(500)));
    project.write("bomb.docx", bomb(&[("word/document.xml", "<w:document>")], 900, None));
    let report = limited(&project, "-d 1048576", &["check", "--budget", "0"])
        + &limited(&project, "-d 1048576", &["show", "fine"]);
    let long_query = limited(
        &project,
        "-d 1048576",
        &["query", &format!("all() | where({})", "(".repeat(15_000))],
    );
    expect![[r#"
        1 error, 11 warnings.
        ! Not read, over a size limit: huge.unity, bomb.docx, bomb.xlsx and 4 more
        ! Not read, unreadable: lying.xlsx
        lying.xlsx
          error: not read: it is cut off or damaged (Xml error: I/O error: File is larger than its declared uncompressed size) [unreadable]
            hint: restore the file from version control, or save it again
        bomb.docx
          warning: not read: its part word/document.xml unpacks to over the limit of 64 MB [too-large]
            hint: split the file, or exclude it in percept.toml
        bomb.xlsx
          warning: not read: it unpacks to 2000 MB, over the limit of 1024 MB [too-large]
        deep.json
          :1 warning: not valid JSON: values nest more than 200 deep [bad-syntax]
            hint: correct the syntax, or restore the file from version control
        deep.prefab
          :2 warning: it ends inside an object, so it is cut off [bad-syntax]
        deep.tscn
          :3 warning: the rest of this section could not be read; the file may be cut off [bad-syntax]
        deep.xml
          :1 warning: not valid XML: elements nest more than 200 deep [bad-syntax]
        huge.cs
          warning: not read: 3072 MB is over the limit of 16 MB [too-large]
            hint: split the file, or exclude it in percept.toml
        huge.csv
          warning: not read: 3072 MB is over the limit of 256 MB [too-large]
        huge.json
          warning: not read: 3072 MB is over the limit of 64 MB [too-large]
        huge.md
          warning: not read: 3072 MB is over the limit of 32 MB [too-large]
        huge.unity
          warning: not read: 3072 MB is over the limit of 1024 MB [too-large]
        fine()  fine.gd:1-2
        func fine():
        	pass
        error: conditions nest more than 32 deep"#]]
    .assert_eq(&(report + long_query.lines().next().unwrap()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_loses_neither_index_nor_memories_nor_table() {
    let table = format!("id,name\n1,Axe\n2,{}\n", "x".repeat(300_000));
    let project = TestProject::new(&[("a.py", "def draw(): pass"), ("Item.csv", &table)]);
    project.run(&["memory", "add", "Kept", "--about", "draw"]);
    let mut random = fastrand::Rng::with_seed(1);
    project.write(
        "noise.txt",
        std::iter::repeat_with(|| random.alphanumeric()).take(900_000).collect::<String>(),
    );
    let failed = limited(&project, "-f 400", &["index"]);
    assert!(failed.starts_with("error: ") && failed.contains("hint: "), "{failed}");
    assert!(project.run(&["--no-sync", "show", "draw"]).contains("Remembered: Kept"));
    project.index();
    assert!(
        limited(&project, "-f 400", &["edit", "Item[1]", "name=Ax", "--apply"])
            .starts_with("error: ")
    );
    assert!(project.read("Item.csv") == table && project.root.read_dir().unwrap().count() == 3);
}

#[test]
fn circles_of_prefabs_scenes_and_base_types_end() {
    let prefab = |other: char| {
        let guid = other.to_string().repeat(32);
        format!(
            "%YAML 1.1\n--- !u!1001 &1\n\
             PrefabInstance:\n  m_Modification:\n    m_TransformParent: {{fileID: 0}}\n  \
             m_SourcePrefab: {{fileID: 100100000, guid: {guid}, type: 3}}\n"
        )
    };
    let meta = |own: char| format!("fileFormatVersion: 2\nguid: {}\n", own.to_string().repeat(32));
    let scene = |other: &str| {
        format!(
            "[gd_scene format=3]\n\
             [ext_resource type=\"PackedScene\" path=\"res://{other}.tscn\" id=\"1\"]\n\
             [node name=\"Root\" instance=ExtResource(\"1\")]\n\
             [node name=\"Inner\" parent=\".\" instance=ExtResource(\"1\")]\n"
        )
    };
    let project = TestProject::new(&[
        ("A.prefab", &prefab('b')),
        ("A.prefab.meta", &meta('a')),
        ("B.prefab", &prefab('a')),
        ("B.prefab.meta", &meta('b')),
        ("project.godot", ""),
        ("c.tscn", &scene("d")),
        ("d.tscn", &scene("c")),
        ("e.cs", "class E : F { void Go() { Stop(); } } class F : E { void Stop() { Go(); } }"),
    ]);
    for (handle, other) in [("A.prefab", "B.prefab"), ("c.tscn", "d.tscn"), ("E", "e.cs#F")] {
        assert!(
            project
                .ask(Request::impact(handle))
                .results()
                .any(|hit| hit.id.as_str().starts_with(other)),
            "{handle}"
        );
        for view in ["full", "tree", "ui", "like", "outline"] {
            assert!(
                !project.run(&["show", handle, "--view", view]).contains("[exit"),
                "{handle} {view}"
            );
        }
    }
    assert!(!project.run(&["check"]).contains("[exit 2]"));
}

#[test]
fn paths_with_spaces_chinese_and_backslashes_work() {
    let project = TestProject::new(&[("我的 游戏/配置 表/道具.csv", "id,名称\n1,斧\n2,弓\n")]);
    for handle in [
        "我的 游戏/配置 表/道具.csv",
        r"我的 游戏\配置 表\道具.csv",
        r".\我的 游戏\配置 表\道具.csv#道具[2]",
    ] {
        assert!(
            project
                .ask(Request::show(handle))
                .results()
                .all(|hit| hit.path == "我的 游戏/配置 表/道具.csv"),
            "{handle}"
        );
    }
    assert!(project.run(&["search", "斧", "--in", r"我的 游戏\配置 表"]).contains("道具[1]"));
    assert!(project.run(&["status", r"我的 游戏\配置 表\道具.csv"]).contains("names in row 1"));
    assert!(
        project
            .run(&["edit", r"我的 游戏\配置 表\道具.csv", "--add", "id=3", "--apply"])
            .contains("Wrote")
    );
}

#[test]
fn control_characters_reach_no_terminal_through_any_command() {
    let project = TestProject::new(&[("Item.csv", "id,name\n1,\u{1b}[2JAxe\u{9b}\n2,Bow\n")]);
    let commands = [
        &["memory", "add", "\u{1b}[2J", "--about", "Item[1]"][..],
        &["memory", "list"],
        &["show", "Item[1]"],
        &["edit", "Item[1]", "name=Ax", "--apply"],
        &["changes"],
        &["edit", "Item[1]", "\u{1b}[2J=1"],
    ];
    for arguments in commands {
        let output = project.command().env("CLICOLOR_FORCE", "1").args(arguments).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            printed.contains("␛[2J")
                && !printed.contains("\u{1b}[2J")
                && !printed.contains('\u{9b}'),
            "{printed}"
        );
    }
}
