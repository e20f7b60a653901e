//! Edited workbooks keep the rules of Excel's format, and the values that were typed.

use std::io::{Cursor, Write};

use expect_test::expect;
use regex::Regex;
use rust_xlsxwriter::{Format, Formula, Sparkline, Table, TableColumn, Workbook, Worksheet};
use serde_json::{Value, json};

use super::workbooks::{SHEET, parts};
use super::{apply, session};
use crate::support::TestProject;

const STRINGS: &str = "xl/sharedStrings.xml";
const TABLE: &str = "xl/tables/table1.xml";

fn project(fill: impl FnOnce(&mut Worksheet)) -> TestProject {
    let (mut book, project) = (Workbook::new(), TestProject::new(&[]));
    fill(book.add_worksheet().set_name("Item").unwrap());
    project.write("book.xlsx", book.save_to_buffer().unwrap());
    project
}

fn items(sheet: &mut Worksheet) {
    sheet.write_row(0, 0, ["id", "name", "price"]).unwrap().write_column(1, 0, [1, 2]).unwrap();
    sheet.write_column(1, 1, ["Axe", "Bow"]).unwrap().write_column(1, 2, [10, 20]).unwrap();
}

fn table(names: &[&str]) -> Table {
    Table::new().set_columns(
        &names.iter().map(|name| TableColumn::new().set_header(*name)).collect::<Vec<_>>(),
    )
}

fn rewrite(project: &TestProject, change: impl Fn(&str, String) -> String) {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts(project) {
        writer.start_file(&name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(change(&name, text).as_bytes()).unwrap();
    }
    project.write("book.xlsx", writer.finish().unwrap().into_inner());
}

fn found(project: &TestProject, part: &str, pattern: &str) -> String {
    Regex::new(pattern)
        .unwrap()
        .find(&parts(project)[part])
        .map_or("", |found| found.as_str())
        .to_owned()
}

fn cell(project: &TestProject, row: &str, column: &str) -> Value {
    project.json(&format!("get('Item[{row}]')"))["results"][0]["fields"][column].clone()
}

#[test]
fn text_goes_into_the_shared_strings_and_their_counts_stay_right() {
    let project = project(items);
    let strings = || found(&project, STRINGS, " count=.*");
    apply(
        &project,
        r#"--batch|[{"table": "Item", "add": {"id": 3, "name": "Club"}}, {"table": "Item", "add": {"id": 4, "name": "Club"}}, {"row": "Item[1]", "set": {"name": "Bow"}}]"#,
    );
    expect![[r#" count="7" uniqueCount="6"><si><t>id</t></si><si><t>name</t></si><si><t>price</t></si><si><t>Axe</t></si><si><t>Bow</t></si><si><t>Club</t></si></sst>"#]].assert_eq(&strings());
    assert_eq!(found(&project, SHEET, r#"<c r="B5".*?</c>"#), r#"<c r="B5" t="s"><v>5</v></c>"#);
    apply(&project, "Item[2]|--delete");
    apply(&project, "Item[3]|name=");
    assert!(strings().starts_with(r#" count="5" uniqueCount="6">"#));
    assert_eq!([cell(&project, "1", "name"), cell(&project, "4", "name")], ["Bow", "Club"]);
}

#[test]
fn a_sheet_without_shared_strings_gets_none() {
    let shared = Regex::new(r#"t="s"><v>(\d+)</v>"#).unwrap();
    for (stored, written) in [
        (
            r#"t="inlineStr"><is><t>s$1</t></is>"#,
            r#"<c r="B2" t="inlineStr"><is><t>Club</t></is></c>"#,
        ),
        (r#"t="str"><v>s$1</v>"#, r#"<c r="B2" t="str"><v>Club</v></c>"#),
    ] {
        let project = project(items);
        rewrite(&project, |_, text| shared.replace_all(&text, stored).into_owned());
        let before = parts(&project);
        apply(&project, "Item[1]|s1=Club");
        assert_eq!(found(&project, SHEET, r#"<c r="B2".*?</c>"#), written);
        assert_eq!(parts(&project)[STRINGS], before[STRINGS]);
    }
}

#[test]
fn text_reads_back_as_it_was_typed() {
    let project = project(items);
    for text in ["_x0041_x0042_", "_x005F_", "+5 armor", "a\r\nb", "1.10", "1,200", "50%"] {
        apply(&project, &format!("Item[1]|name={text}"));
        assert_eq!(cell(&project, "1", "name"), text);
    }
}

#[test]
fn a_number_cell_takes_only_what_it_keeps() {
    let project = project(|sheet| {
        sheet.write_row(0, 0, ["id", "price", "gifts"]).unwrap();
        sheet
            .write_row(1, 0, [1.1, 5.0, 101.0])
            .unwrap()
            .write_row(2, 0, [1.2, 6.0, 102.0])
            .unwrap();
    });
    for text in ["101,102", "50%", "1 000"] {
        assert!(
            session(&project, &[&format!("Item[1.1]|price={text}")]).contains("holds only numbers"),
            "{text}"
        );
    }
    apply(&project, "Item|--add|id=1.10|price=+2.50");
    assert_eq!(
        [cell(&project, "1.10", "id"), cell(&project, "1.10", "price")],
        [json!("1.10"), json!(2.5)]
    );
    apply(&project, "Item[1.1]|gifts=101,102|price=0.12345678901234567891|--force");
    assert!(parts(&project)[STRINGS].contains("<t>101,102</t>"));
    assert_eq!(cell(&project, "1.1", "price"), "0.12345678901234567891");
}

#[test]
fn a_date_that_the_workbook_cannot_count_to_is_refused() {
    let project = project(|sheet| {
        let date = Format::new().set_num_format("yyyy-mm-dd");
        items(sheet);
        sheet.write_column_with_format(1, 2, [45000, 45001], &date).unwrap();
    });
    rewrite(&project, |_, text| text.replace("<workbookPr ", r#"<workbookPr date1904="1" "#));
    assert!(session(&project, &["Item[1]|price=1902-05-06"]).contains("would not read back"));
    apply(&project, "Item[1]|price=2025-03-01");
    assert_eq!(cell(&project, "1", "price"), "2025-03-01");
}

#[test]
fn a_group_goes_with_its_last_sparkline() {
    let project = project(|sheet| {
        items(sheet);
        sheet.write_row(3, 0, [3, 4, 30]).unwrap();
        for row in [1, 2] {
            sheet
                .add_sparkline(row, 3, &Sparkline::new().set_range(("Item", row, 0, row, 2)))
                .unwrap();
        }
    });
    apply(&project, "Item[1]|--delete");
    assert_eq!(parts(&project)[SHEET].matches("<x14:sparklines>").count(), 1);
    assert_eq!(
        found(&project, SHEET, "<xm:f>.*</xm:sqref>"),
        "<xm:f>Item!A2:C2</xm:f><xm:sqref>D2</xm:sqref>"
    );
    apply(&project, "Item[2]|--delete");
    assert_eq!(found(&project, SHEET, "<extLst.*"), "");
}

#[test]
fn a_header_cell_of_an_excel_table_renames_its_column() {
    let transposed = |formula: &str| {
        let project = project(|sheet| {
            sheet.add_table(0, 0, 2, 2, &table(&["id", "axe", "bow"])).unwrap();
            sheet.write_row(1, 0, ["name", "Axe", "Bow"]).unwrap();
            sheet.write(2, 0, "price").unwrap().write(2, 1, 3).unwrap();
            sheet.write(2, 2, Formula::new(formula).set_result("4")).unwrap();
        });
        project.write("percept.toml", "[[tables]]\ntransposed = true\n");
        project
    };
    let project = transposed("2+2");
    apply(&project, "Item[axe]|id=club");
    assert_eq!(
        found(&project, TABLE, r#"<tableColumn id="2".*?>"#),
        r#"<tableColumn id="2" name="club"/>"#
    );
    assert!(
        session(&project, &["Item[club]|id=BOW"])
            .contains("two columns of an Excel table one name")
    );
    assert!(
        session(&transposed("SUM(Table1[axe])"), &["Item[axe]|id=club"])
            .contains("a formula or pivot table")
    );
}

#[test]
fn a_table_with_totals_keeps_a_row_of_data() {
    let project = project(|sheet| {
        items(sheet);
        sheet.add_table(0, 0, 3, 2, &table(&["id", "name", "price"]).set_total_row(true)).unwrap();
        sheet.write(3, 0, "Total").unwrap().write(3, 2, 30).unwrap();
    });
    let both = r#"--batch|[{"row": "Item[1]", "delete": true}, {"row": "Item[2]", "delete": true}]|--force"#;
    assert!(session(&project, &[both]).contains("nothing would be left of the table at A1:C4"));
    apply(&project, "Item[1]|--delete");
    assert_eq!(found(&project, TABLE, r#" ref=".*?""#), r#" ref="A1:C3""#);
}

#[test]
fn a_table_pushes_an_empty_merge_down_as_it_grows() {
    let project = project(|sheet| {
        items(sheet);
        sheet.add_table(0, 0, 2, 2, &table(&["id", "name", "price"])).unwrap();
        sheet.merge_range(3, 1, 3, 2, "", &Format::new()).unwrap();
    });
    apply(&project, "Item|--add|id=3|name=Club");
    assert_eq!(found(&project, TABLE, r#" ref=".*?""#), r#" ref="A1:C4""#);
    assert_eq!(found(&project, SHEET, "<mergeCell .*?>"), r#"<mergeCell ref="B5:C5"/>"#);
}

#[test]
fn a_new_row_gets_array_formulas_of_one_cell() {
    let project = project(|sheet| {
        items(sheet);
        sheet.write_row(0, 3, ["plain", "dynamic"]).unwrap();
        for row in [1, 2] {
            let formula = || Formula::new(format!("SUM(C{}*2)", row + 1)).set_result("1");
            sheet.write_array_formula(row, 3, row, 3, formula()).unwrap();
            sheet.write_dynamic_formula(row, 4, formula()).unwrap();
        }
    });
    apply(&project, "Item|--add|id=3|name=Club|price=5");
    expect![[
        r#"<c r="D4"><f t="array" ref="D4">SUM(C4*2)</f></c><c r="E4" cm="1"><f t="array" ref="E4">SUM(C4*2)</f></c>"#
    ]]
    .assert_eq(&found(&project, SHEET, r#"<c r="D4".*</c>"#));
}
