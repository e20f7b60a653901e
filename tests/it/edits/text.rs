use expect_test::expect;

use super::{apply, bytes, session};
use crate::support::TestProject;

#[track_caller]
fn check(encode: impl Fn(&str) -> Vec<u8>, before: &str, commands: &[&str], after: &str) {
    let project = TestProject::new(&[]);
    project.write("T.csv", encode(before));
    commands.iter().for_each(|command| apply(&project, command));
    assert!(bytes(&project, "T.csv") == encode(after), "{:?}", String::from_utf8_lossy(&bytes(&project, "T.csv")));
}

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

#[test]
fn encodings_marks_and_line_ends_stay() {
    let commands = ["T[1]|名称=冰箭", "T|--add|编号=3|名称=治疗"];
    let (before, after) = ("编号\t名称\r\n1\t火球\r\n2\t闪电攻击", "编号\t名称\r\n1\t冰箭\r\n2\t闪电攻击\r\n3\t治疗");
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
        &["T[1]|rate=0.75", "T[3]|name=say \"hi\"; bye", "T[1]|name=Ax", "T|--add|id=4|name=Di|rate=1,5"],
        "sep=;\n\"id\";\"name\";\"rate\"\n1;\"Ax\";0,75\n\n2;\"two\nlines\"; 1,25 \n3;\"say \"\"hi\"\"; bye\";2\n4;Di;1,5\n",
    );
}

#[test]
fn text_never_becomes_a_formula() {
    let add = |(id, text): (u32, &str)| format!("T|--add|id={id}|text={text}");
    let commands: Vec<String> =
        (2..).zip(["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "-5", "-", "-1,-2"]).map(add).collect();
    let after = "id,text\n1,a\n2,'=1+1\n3,'+A1\n4,'-2+3\n5,'@SUM(1)\n6,' =1\n7,-5\n8,-\n9,\"-1,-2\"\n";
    check(utf8, "id,text\n1,a\n", &commands.iter().map(String::as_str).collect::<Vec<_>>(), after);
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
