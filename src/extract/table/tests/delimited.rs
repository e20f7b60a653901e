//! Tables saved as text, in the ways that people save them.

use expect_test::expect;

use super::check;
use crate::extract::testing::{extract, survives_damage};
use crate::record::Kind;

const PLAIN: &str = "id,name,rate,since\n007,长剑,0.5,2025-04-25\n\
         1002,短弓,1250.75,2025-03-04\n";

fn rows(path: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let extraction = extract(path, bytes);
    assert_eq!(extraction.problems, []);
    let rows = extraction.records.iter().filter(|record| record.kind == Kind::Row);
    rows.map(|row| serde_json::Value::Object(row.fields.to_json()).to_string()).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let expected = rows("a.csv", PLAIN);
    expect![[r#"
        [
            "{\"id\":\"007\",\"name\":\"长剑\",\"rate\":0.5,\"since\":\"2025-04-25\"}",
            "{\"id\":1002,\"name\":\"短弓\",\"rate\":1250.75,\"since\":\"2025-03-04\"}",
        ]
    "#]]
    .assert_debug_eq(&expected);
    let spellings = [
        "id;name;rate;since\r\n007;长剑;0,5;25.04.2025\r\n1002;短弓;1.250,75;04.03.2025\r\n",
        "id,name,rate,since\n,,%,\n007,长剑\0,０．５,2025-04-25\n1002,短弓,1250.75,2025-03-04\n\
         Total,,1251.25,2\n",
        "sep=;\nid;name;rate;since\n007;长剑;0.5;2025/4/25\n1002;短弓;1250.75;2025/3/4\n",
        "\u{feff}Weapons,,,\n,,,\nid,name,rate,since\n=\"007\",长剑,50%,4/25/2025\n\n\
         1002,短弓,\"1,250.75\",3/4/2025\n,,,\n",
        "id\tname\trate\tsince\n007\t长剑\t.5\t25 Apr 2025\n1002\t短弓\t1250.750\t2025年3月4日",
    ];
    for text in spellings {
        assert_eq!(rows("a.csv", text), expected, "{text}");
    }
    let tabbed = format!("\u{feff}{}", PLAIN.replace(',', "\t"));
    assert_eq!(
        rows("a.txt", tabbed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()),
        expected
    );
    assert_eq!(rows("a.xls", PLAIN), expected);
}

#[test]
fn gbk_is_decoded_before_the_header_is_read() {
    check(
        "a.csv",
        encoding_rs::GBK.encode("编号,名称,描述\n1,火球,造成八点伤害\n").0,
        expect![[r#"
        table a by "编号": names in row 1, data from row 2, separated by ','
          row 1 “火球” at A2 {"编号":1,"名称":"火球","描述":"造成八点伤害"}
    "#]],
    );
}

#[test]
fn a_true_ambiguity_is_named_and_stays_text() {
    check(
        "a.csv",
        "id;since;price\n1;03/04/2025;1.234\n",
        expect![[r#"
            table a by "id": names in row 1, data from row 2, separated by ';'
              row 1 at A2 {"id":1,"since":"03/04/2025","price":"1.234"}
            ! ambiguous-date: a!B2 (since): `03/04/2025` may be day first or month first, so such cells stay text; set `dates` under [[tables]] in percept.toml
            ! ambiguous-number: a!C2 (price): `1.234` may have a fraction or thousands, or be a list, so such cells stay text; set `decimal` under [[tables]] in percept.toml, or give the column a type
        "#]],
    );
}

#[test]
fn ids_with_commas_are_a_list_and_no_fraction() {
    check(
        "a.csv",
        "id;item_ids;rate\n1;1001,1002;0,5\n",
        expect![[r#"
        table a by "id": names in row 1, data from row 2, separated by ';'
          row 1 at A2 {"id":1,"item_ids":"1001,1002","rate":0.5}
    "#]],
    );
}

#[test]
fn an_unclosed_quote_is_a_problem_with_its_line() {
    check(
        "a.csv",
        "id,name\n1,Axe\n2,\"Bo",
        expect![[r#"
        table a by "id": names in row 1, data from row 2, separated by ','
          row 1 “Axe” at A2 {"id":1,"name":"Axe"}
          row 2 “Bo” at A3 {"id":2,"name":"Bo"}
        ! unclosed-quote: a quote opens here and never closes, so the rest of the file is one cell; it may be cut off
    "#]],
    );
}

#[test]
fn damaged_text_never_panics() {
    survives_damage(
        "a.csv",
        "sep=;\n##var;id;名字\n##type;int;date\n;1;\"3/4/25 1:02 PM\"\n;2,5;2025年3月4日\n",
    );
}
