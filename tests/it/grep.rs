//! Exact text is found in every format, and each match is given with the record that holds it.

use expect_test::expect;

use crate::support::{TestProject, workbook};

const PREFAB: &str = r#"%YAML 1.1
--- !u!1 &1
GameObject:
  m_Name: Sign
--- !u!114 &3
MonoBehaviour:
  m_GameObject: {fileID: 1}
  m_Script: {fileID: 11500000, guid: 683cd8be911c3897e982ad9db4016ba4, type: 3}
  sells: boneclub
  title: "\u6B66\u5668\u5E97"
  greeting: Fine wares for
    brave folk
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_LocalPosition: {x: 4711, y: 0, z: 0}
"#;

fn shop() -> TestProject {
    let project = TestProject::new(&[
        ("shop.lua", "-- Sells a boneclub.\n\nreturn {\n  stock = {{\"boneclub\",6,70}},\n}\n"),
        ("Sign.prefab", PREFAB),
        (
            "Sign.cs",
            "class Sign {\n  string sells;\n  void Swing() {\n    Use(\"BoneClub\");\n  }\n}\n",
        ),
        ("Sign.cs.meta", "fileFormatVersion: 2\nguid: 683cd8be911c3897e982ad9db4016ba4\n"),
        ("drops.csv", "id,item\n1,torch\n2,boneclub\n"),
        ("guide.md", "# Arms\nA stick.\n## Clubs\nThe boneclub is slow.\n"),
    ]);
    let rows: &[&[&str]] = &[&["id", "name", "price"], &["7", "boneclub", "4711"]];
    project.write("items.xlsx", workbook("Items", rows));
    project
}

#[test]
fn a_text_is_found_in_code_cells_prose_and_saved_values() {
    expect![[r#"
        $ percept grep boneclub
        Sign.prefab
          Sign › Sign
            :9 sells: boneclub
        drops.csv
          drops[2]
            :3 2,boneclub
        guide.md
          Arms › Clubs
            :4 The boneclub is slow.
        items.xlsx
          Items[7] boneclub (Items!A2)
            name=boneclub
        shop.lua
          :1 -- Sells a boneclub.
          stock
            :4 stock = {{"boneclub",6,70}},
        $ percept grep -i boneclub --in *.cs
        Sign.cs
          Sign.Swing()
            :4 Use("BoneClub");
        $ percept grep 4711
        Sign.prefab
          :16 m_LocalPosition: {x: 4711, y: 0, z: 0}
        items.xlsx
          Items[7] boneclub (Items!A2)
            price=4711
        $ percept grep 683cd8be911c3897e982ad9db4016ba4
        Sign.cs.meta
          :2 guid: 683cd8be911c3897e982ad9db4016ba4
        Sign.prefab
          Sign › Sign
            :8 m_Script: {fileID: 11500000, guid: 683cd8be911c3897e982ad9db4016ba4, type: 3}
        $ percept query by_text('boneclub') | where(kind = 'row') | select(name, path)
        name | path
        2 | drops.csv
        7 boneclub | items.xlsx
        $ percept grep halberd
        No match.
    "#]]
    .assert_eq(&shop().run_all(&[
        "grep  boneclub",
        "grep  -i  boneclub  --in  *.cs",
        "grep  4711",
        "grep  683cd8be911c3897e982ad9db4016ba4",
        "query  by_text('boneclub') | where(kind = 'row') | select(name, path)",
        "grep  halberd",
    ]));
}

#[test]
fn a_text_is_found_where_its_file_escapes_or_wraps_it() {
    expect![[r#"
        $ percept grep 武器
        Sign.prefab
          Sign › Sign
            title=武器店
        $ percept grep for brave
        Sign.prefab
          Sign › Sign
            greeting=Fine wares for brave folk
    "#]]
    .assert_eq(&shop().run_all(&["grep  武器", "grep  for brave"]));
}

#[test]
fn an_expression_matches_within_one_line() {
    expect![[r#"
        $ percept grep --regex ^\d,\w+$
        drops.csv
          drops[1]
            :2 1,torch
          drops[2]
            :3 2,boneclub
        $ percept grep --regex stick\.\s+##
        No match.
        $ percept grep --regex (
        2> error: regex parse error:
        2>     (
        2>     ^
        2> error: unclosed group
        2> hint: without --regex, the text is taken as it is
        [exit 2]
        $ percept grep {{"
        shop.lua
          stock
            :4 stock = {{"boneclub",6,70}},
    "#]]
    .assert_eq(&shop().run_all(&[
        r"grep  --regex  ^\d,\w+$",
        r"grep  --regex  stick\.\s+##",
        "grep  --regex  (",
        "grep  {{\"",
    ]));
}

#[test]
fn json_gives_each_match_its_line_or_place() {
    let answer = shop().json("by_text('boneclub') | where(kind = 'row')");
    let matches =
        answer["results"].as_array().unwrap().iter().map(|hit| hit["matches"].to_string());
    assert_eq!(
        matches.collect::<Vec<_>>(),
        [r#"[{"line":3,"text":"2,boneclub"}]"#, r#"[{"at":"name","text":"boneclub"}]"#]
    );
}

#[test]
fn a_masked_value_is_neither_found_nor_shown() {
    let project = TestProject::new(&[
        ("servers.csv", "id,host,db_password\n1,eu,Zq8vLw2xTr5n\n"),
        ("quoted.csv", "id,host,db_password\n1,eu,\"Zq8v\"\"Lw2xTr5n\"\n"),
        ("a.png.meta", "fileFormatVersion: 2\nguid: 1\nuserData: api_key=Zq8vLw2xTr5nK3pd7Hs\n"),
    ]);
    expect![[r#"
        $ percept grep Zq8v
        No match.
        $ percept grep eu
        quoted.csv
          quoted[1]
            host=eu
        servers.csv
          servers[1]
            :2 1,eu,REDACTED
        $ percept grep userData
        a.png.meta
          :3 userData: api_key=REDACTED
    "#]]
    .assert_eq(&project.run_all(&["grep  Zq8v", "grep  eu", "grep  userData"]));
}

#[test]
fn a_file_that_changed_since_the_index_is_searched_as_it_was() {
    let project = shop();
    project.index();
    project.write("drops.csv", "id,item\n1,halberd\n");
    expect![[r#"
        $ percept grep halberd --no-sync
        No match.
        $ percept grep torch --no-sync
        drops.csv
          drops[1]
            item=torch
    "#]]
    .assert_eq(&project.run_all(&["grep  halberd  --no-sync", "grep  torch  --no-sync"]));
}
