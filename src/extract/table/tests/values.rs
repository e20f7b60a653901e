//! Dates and lists, and what only looks like them.

use serde_json::{Value, json};

use crate::extract::testing::{extract, survives_damage};
use crate::record::Kind;

/// The values of one column. `header` is its name, and perhaps its type on a second line.
fn values(header: &str, cells: &[&str]) -> Value {
    let (name, type_) = header.split_once('\n').unwrap_or((header, ""));
    let mut text = format!("id,label,{name}\n");
    text.extend((!type_.is_empty()).then(|| format!("int,string,\"{type_}\"\n")));
    text.extend(
        cells
            .iter()
            .zip(1..)
            .map(|(cell, id)| format!("{id},x{id},\"{}\"\n", cell.replace('"', "\"\""))),
    );
    let rows = extract("a.csv", text).records.into_iter().filter(|record| record.kind == Kind::Row);
    rows.map(|row| row.fields.to_json()[name].clone()).collect()
}

#[test]
fn three_numbers_are_no_date_by_themselves() {
    for (name, cells) in [
        ("power", ["10/20/30", "5/15/25"]),
        ("cast_time", ["12/10/15", "20/10/30"]),
        ("cooldown", ["10s/20s/30s", "5s/10s/15s"]),
        ("loot", ["2001-1-10", "2002-10-20"]),
        ("start_items", ["2001/10/10", "2002/12/20"]),
        ("gold", ["10/20/2000", "5/25/2100"]),
        ("engine", ["2021.3.10", "2022.1.5"]),
    ] {
        assert_eq!(values(name, &cells), json!(cells), "{name}");
    }
}

#[test]
fn a_name_a_type_or_a_sure_spelling_makes_a_date() {
    for (header, cells) in [
        ("end_date", ["25/3/25", "1/4/25"]),
        ("x\ndate", ["3/25/25", "4/1/25"]),
        ("开始时间", ["2025/3/25", "2025/4/1"]),
        ("x", ["25/03/2025", "1/4/2025"]),
        ("x", ["2025.03.25", "2025.04.01"]),
        ("x", ["25 Mar 25", "1st April 2025"]),
    ] {
        assert_eq!(
            values(header, &cells),
            json!(["2025-03-25", "2025-04-01"]),
            "{header} {cells:?}"
        );
    }
}

#[test]
fn levels_do_not_settle_the_order_of_day_and_month() {
    let extraction = extract("a.csv", "id,power,since\n1,10/20/30,03/04/2025\n");
    assert_eq!(extraction.problems[0].code, "ambiguous-date");
}

#[test]
fn a_declared_list_is_a_list() {
    for type_ in [
        "number[]",
        "int32[]",
        "[]int",
        "List<int>",
        "list,int",
        "TArray<int32>",
        "repeated int32",
        "intArray",
        "vector<int>",
        "list[int]",
        "array",
        "数组",
    ] {
        assert_eq!(
            values(&format!("x\n{type_}"), &["4", "1,7", "101,102"]),
            json!([[4], [1, 7], [101, 102]]),
            "{type_}"
        );
    }
    for (type_, cells, expected) in [
        ("int[]", ["1|2", "[3, 4]"], json!([[1, 2], [3, 4]])),
        ("int[]", ["10/20/30", "-"], json!([[10, 20, 30], "-"])),
        ("float[]", ["0.5;-1", "[]"], json!([[0.5, -1], []])),
        ("(list#sep=-),int", ["1-2", "3"], json!([[1, 2], [3]])),
        ("int[][]", ["1,2|3,4", "5,6"], json!([[[1, 2], [3, 4]], [[5, 6]]])),
        ("int[][]", ["1|2;3|4", "5|6"], json!([[[1, 2], [3, 4]], [[5, 6]]])),
        ("int[][]", ["[[1,2],[3]]", "{4,5},{6}"], json!([[[1, 2], [3]], [[4, 5], [6]]])),
        ("Vector2[]", ["1,2;3,4", "5,6"], json!([[[1, 2], [3, 4]], [[5, 6]]])),
        ("string[]", ["Hi, you|007", "Well, then"], json!([["Hi, you", "007"], ["Well, then"]])),
        ("string[]", [r#"["a,b", "c"]"#, "{0}"], json!([["a,b", "c"], ["{0}"]])),
        ("(list#sep=,|),string", ["a,b|c", "d;e"], json!([["a", "b", "c"], ["d;e"]])),
        ("bool[]", ["true,0", "1"], json!([[true, false], [true]])),
        ("Element[]", ["Fire,Ice", "Air"], json!([["Fire", "Ice"], ["Air"]])),
        ("map,int,int", ["1,2", "3,4"], json!(["1,2", "3,4"])),
        ("vector3", ["1,2,3", "4,5,6"], json!(["1,2,3", "4,5,6"])),
    ] {
        assert_eq!(values(&format!("x\n{type_}"), &cells), expected, "{type_}");
    }
    survives_damage(
        "a.csv",
        "id,a,b\nint,int[][],\"(list#sep=；),string\"\n1,\"[(1,2)，{3}]\",（甲）；\"乙\"\n",
    );
}

#[test]
fn a_list_over_several_rows_is_one_list() {
    let extraction = extract("a.csv", "id,name,x\nint,string,int[]\n1,Axe,5\n,,6\n2,Bow,7\n");
    let rows = extraction.records.iter().filter(|record| record.kind == Kind::Row);
    assert_eq!(
        rows.map(|row| row.fields.to_json()["x"].clone()).collect::<Value>(),
        json!([[5, 6], [7]])
    );
}

#[test]
fn commas_are_no_thousands_where_the_name_or_a_late_cell_shows_a_list() {
    assert_eq!(values("skill_list", &["101,102"]), json!(["101,102"]));
    let cells = [vec!["101,102"; 2100], vec!["1,2,3"]].concat();
    assert_eq!(values("x", &cells)[0], "101,102");
}

#[test]
fn faults_beyond_those_listed_are_counted() {
    let problems = extract(
        "a.csv",
        format!("id,x\nint,int\n{}", (1..=25).map(|id| format!("{id},y\n")).collect::<String>()),
    )
    .problems;
    assert_eq!(problems.last().unwrap().message, "a.x has 5 more that are no int");
}
