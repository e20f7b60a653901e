use expect_test::expect;

use super::{apply, bytes, session};
use crate::support::TestProject;

#[track_caller]
fn check(encode: impl Fn(&str) -> Vec<u8>, before: &str, commands: &[&str], after: &str) {
    let project = TestProject::new(&[]);
    project.write("T.csv", encode(before));
    commands.iter().for_each(|command| apply(&project, command));
    assert!(
        bytes(&project, "T.csv") == encode(after),
        "{:?}",
        String::from_utf8_lossy(&bytes(&project, "T.csv"))
    );
}

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

#[test]
fn encodings_marks_and_line_ends_stay() {
    let commands = ["T[1]|名称=冰箭", "T|--add|编号=3|名称=治疗"];
    let (before, after) =
        ("编号\t名称\r\n1\t火球\r\n2\t闪电攻击", "编号\t名称\r\n1\t冰箭\r\n2\t闪电攻击\r\n3\t治疗");
    check(|text| encoding_rs::GBK.encode(text).0.into(), before, &commands, after);
    check(|text| utf8(&format!("\u{feff}{text}")), before, &commands, after);
    check(
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        before,
        &commands,
        after,
    );
    check(|text| utf8(&text.replace("\r\n", "\r")), before, &commands, after);
}

#[test]
fn separators_quotes_and_decimal_commas_stay() {
    check(
        utf8,
        "sep=;\n\"id\";\"name\";\"rate\"\n1;\"Axe\";0,5\n\n2;\"two\nlines\"; 1,25 \n3;\"Cy\";2\n",
        &[
            "T[1]|rate=0.75",
            "T[3]|name=say \"hi\"; bye",
            "T[1]|name=Ax",
            "T|--add|id=4|name=Di|rate=1,5",
        ],
        "sep=;\n\"id\";\"name\";\"rate\"\n1;\"Ax\";0,75\n\n2;\"two\nlines\"; 1,25 \n\
         3;\"say \"\"hi\"\"; bye\";2\n4;Di;1,5\n",
    );
}

#[test]
fn text_that_a_spreadsheet_would_run_needs_force_and_is_never_altered() {
    let project = TestProject::new(&[("T.csv", "id,text\n1,a\n")]);
    expect![[r#"
        $ percept edit T[1] text=+2 speed
        2> error: T[1].text: `+2 speed` begins with +, so a spreadsheet would run it as a formula
        2> hint: reword it, or write it exactly as it is with --force
        [exit 2]
    "#]]
    .assert_eq(&session(&project, &["T[1]|text=+2 speed"]));
    for text in ["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "＝1"] {
        assert!(
            session(&project, &[&format!("T|--add|id=2|text={text}|--apply")]).contains("[exit 2]"),
            "{text}"
        );
        apply(&project, &format!("T[1]|text={text}|--force"));
        assert_eq!(project.read("T.csv"), format!("id,text\n1,{text}\n"));
    }
    for text in ["-5", "+5", "-", "-1;-2", "+7.5%", " ", "'quoted"] {
        project.write("T.csv", "id,text\n1,a\n");
        apply(&project, &format!("T[1]|text={text}"));
        assert_eq!(project.read("T.csv"), format!("id,text\n1,{text}\n"));
    }
}

#[test]
fn a_batch_keeps_the_digits_of_its_numbers() {
    let batch = r#"--batch|[{"table": "T", "add": {"id": 1.10, "text": "\"5\" 1.0", "code": 123456789012345678901}}]"#;
    let after = "id,text,code\n1.1,a,1\n1.10,\"\"\"5\"\" 1.0\",123456789012345678901\n";
    check(utf8, "id,text,code\n1.1,a,1\n", &[batch], after);
}

#[test]
fn a_table_that_is_still_ascii_takes_the_stated_encoding() {
    let project = TestProject::new(&[
        ("percept.toml", "scan.encoding = 'gbk'"),
        ("T.csv", "id,name\n1,Axe\n"),
    ]);
    project.write("Marked.csv", "\u{feff}id,name\n1,Axe\n");
    // In GBK these two are also valid UTF-8.
    assert!(session(&project, &["T[1]|name=状态"]).contains("would be read back as UTF-8"));
    apply(&project, "T[1]|name=火球");
    apply(&project, "Marked[1]|name=火球");
    assert_eq!(bytes(&project, "T.csv"), b"id,name\n1,\xBB\xF0\xC7\xF2\n");
    assert_eq!(project.read("Marked.csv"), "\u{feff}id,name\n1,火球\n");
    project.write("percept.toml", "scan.encoding = 'shift_jis'");
    project.write("T.csv", "id,name\n1,Axe\n");
    assert!(
        session(&project, &["T[1]|name=¥100"]).contains("it is in Shift_JIS, which has no `¥`")
    );
}

#[test]
fn what_a_file_cannot_hold_is_refused() {
    let project = TestProject::new(&[
        ("Bare.tsv", "id\ttext\n1\t\"Hi\" he said\n2\tBye\n"),
        ("Cut.csv", "id,text\n1,a\n2,\"open\n"),
    ]);
    project.write("Old.csv", encoding_rs::SHIFT_JIS.encode("id,名前\n1,プレイヤーの体力\n").0);
    expect![[r#"
        $ percept edit Bare[2] text=a	b
        2> error: Bare.tsv: the file quotes nothing, so a cell cannot hold a tab or a line break
        [exit 2]
        $ percept edit Cut[1] text=b
        2> error: Cut.csv cannot be edited: a quote opens here and never closes, so the rest of the file is one cell; it may be cut off
        [exit 2]
        $ percept edit Old[1] 名前=🔥
        2> error: Old.csv: it is in Shift_JIS, which has no `🔥`
        [exit 2]
    "#]].assert_eq(&session(&project, &["Bare[2]|text=a\tb", "Cut[1]|text=b", "Old[1]|名前=🔥"]));
}

#[test]
fn an_edit_writes_the_encoding_that_a_glob_names() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>();
    let project = TestProject::new(&[
        ("percept.toml", "[scan.encoding]\n'*.csv' = 'gbk'\n'*.tsv' = 'utf-16be'"),
        ("T.csv", "id,name\n1,Axe\n"),
    ]);
    project.write("U.tsv", utf16("id\tname\n1\tAxe\n"));
    // In GBK these two characters are also valid UTF-8, which must not matter here.
    apply(&project, "T[1]|name=状态");
    apply(&project, "U[1]|name=火球");
    assert_eq!(bytes(&project, "T.csv"), b"id,name\n1,\xD7\xB4\xCC\xAC\n");
    assert_eq!(bytes(&project, "U.tsv"), utf16("id\tname\n1\t火球\n"));
}
