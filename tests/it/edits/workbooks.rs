use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use expect_test::expect;
use regex::Regex;
use rust_xlsxwriter::{
    Chart, ChartType, ConditionalFormatBlank, DataValidation, ExcelDateTime, Format, Formula, Note,
    Table, TableColumn, Workbook,
};

use super::{apply, bytes, session};
use crate::support::TestProject;

pub const SHEET: &str = "xl/worksheets/sheet1.xml";

/// Three items with a formula each, and everything that can point at their rows.
fn project(has_total: bool, (elsewhere, result): (&str, &str)) -> TestProject {
    let mut book = Workbook::new();
    let (bold, date) = (Format::new().set_bold(), Format::new().set_num_format("yyyy-mm-dd"));
    let sheet = book.add_worksheet().set_name("Item").unwrap();
    let names = ["id", "name", "price", "double", "since"];
    for (row, name) in (1..).zip(["Axe", "Bow", "Club"]) {
        sheet
            .write(row, 0, row)
            .unwrap()
            .write_with_format(row, 1, name, &bold)
            .unwrap()
            .write(row, 2, row * 10)
            .unwrap();
        sheet
            .write(
                row,
                3,
                Formula::new(format!("C{}*2", row + 1)).set_result((row * 20).to_string()),
            )
            .unwrap();
        sheet
            .write_with_format(row, 4, ExcelDateTime::from_ymd(2025, 1, row as u8).unwrap(), &date)
            .unwrap()
            .set_row_height(row, 30)
            .unwrap();
    }
    sheet
        .add_table(
            0,
            0,
            3,
            4,
            &Table::new().set_columns(&names.map(|name| TableColumn::new().set_header(name))),
        )
        .unwrap();
    if has_total {
        sheet
            .write(4, 0, "Total")
            .unwrap()
            .write(4, 2, Formula::new("SUM(C2:C4)").set_result("60"))
            .unwrap()
            .write(4, 3, 0)
            .unwrap();
    }
    sheet
        .add_data_validation(
            1,
            2,
            3,
            2,
            &DataValidation::new().allow_list_strings(&["2.5", "10", "20"]).unwrap(),
        )
        .unwrap();
    sheet.add_conditional_format(2, 1, 2, 1, &ConditionalFormatBlank::new()).unwrap();
    sheet
        .insert_note(2, 1, &Note::new("on Bow"))
        .unwrap()
        .insert_note(3, 1, &Note::new("on Club"))
        .unwrap();
    let mut chart = Chart::new(ChartType::Bar);
    chart.add_series().set_values("Item!$C$2:$C$4");
    sheet.insert_chart(8, 0, &chart).unwrap();
    book.add_worksheet()
        .set_name("Other")
        .unwrap()
        .write(0, 0, Formula::new(elsewhere).set_result(result))
        .unwrap();
    book.define_name("Prices", "=Item!$C$2:$C$4").unwrap();
    let project = TestProject::new(&[]);
    project.write("book.xlsx", book.save_to_buffer().unwrap());
    project
}

pub fn parts(project: &TestProject) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes(project, "book.xlsx"))).unwrap();
    let part = |index| {
        let (mut part, mut text) = (archive.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        (String::from_utf8_lossy(part.name_raw()).into_owned(), text)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes(project, "book.xlsx"))).unwrap().len())
        .map(part)
        .collect()
}

/// Every reference of each part that a command changes.
fn references_after(project: &TestProject, command: &str) -> String {
    let before = parts(project);
    apply(project, command);
    let reference = Regex::new(
        r#"<(\w+) [^>]*?ref="([^"]+)"|<(f|c:f|definedName|x:Row|xdr:row)(?: [^>]*)?>([^<]+)"#,
    )
    .unwrap();
    let listed = |(name, text): (String, String)| {
        let found = reference.captures_iter(&text).map(|found| found.extract::<2>().1.join(" "));
        format!("{name}: {}\n", found.collect::<Vec<_>>().join(", "))
    };
    parts(project)
        .into_iter()
        .filter(|(name, text)| before[name] != *text && !name.contains("sharedStrings"))
        .map(listed)
        .collect()
}

#[test]
fn setting_a_cell_changes_that_cell_alone() {
    let project = project(false, ("1+1", "2"));
    let mut expected = parts(&project);
    apply(&project, "Item[2]|name==A1 & <b>_x0041_");
    let cell = r#"<c r="B3" s="1" t="s"><v>8</v></c>"#;
    let strings = expected["xl/sharedStrings.xml"]
        .replace(r#"uniqueCount="8""#, r#"uniqueCount="9""#)
        .replace("</sst>", "<si><t>=A1 &amp; &lt;b&gt;_x005F_x0041_</t></si></sst>");
    expected.insert("xl/sharedStrings.xml".into(), strings);
    let sheet = Regex::new(r#"<c r="B3".*?</c>"#)
        .unwrap()
        .replace(&expected[SHEET], cell)
        .replace(r#"<row r="3" spans="1:5""#, r#"<row r="3""#);
    expected.insert(SHEET.into(), sheet);
    assert_eq!(parts(&project), expected);
    assert_eq!(project.json("get('Item[2]')")["results"][0]["fields"]["name"], "=A1 & <b>_x0041_");
}

#[test]
fn a_new_row_looks_like_the_one_above() {
    let project = project(false, ("1+1", "2"));
    expect![[r#"
        xl/tables/table1.xml: table A1:E5, autoFilter A1:E5
        xl/worksheets/sheet1.xml: dimension A1:E5, f C2*2, f C3*2, f C4*2, f C5*2, conditionalFormatting B3, dataValidation C2:C5
    "#]].assert_eq(&references_after(&project, "Item|--add|id=4|name=007|price=2.5|since=2025-03-01"));
    expect![[r#"<row r="5" ht="30" customHeight="1"><c r="A5"><v>4</v></c><c r="B5" s="1" t="s"><v>8</v></c><c r="C5"><v>2.5</v></c><c r="D5"><f>C5*2</f><v>5</v></c><c r="E5" s="2"><v>45717</v></c></row>"#]]
        .assert_eq(Regex::new(r#"<row r="5".*</row>"#).unwrap().find(&parts(&project)[SHEET]).unwrap().as_str());
    assert_eq!(project.json("get('Item[4]')")["results"][0]["fields"]["since"], "2025-03-01");
}

#[test]
fn a_row_above_a_total_is_taken_into_it() {
    expect![[r#"
        xl/charts/chart1.xml: c:f Item!$C$2:$C$5
        xl/drawings/drawing1.xml: xdr:row 9, xdr:row 23
        xl/drawings/vmlDrawing1.vml: x:Row 2, x:Row 3
        xl/tables/table1.xml: table A1:E5, autoFilter A1:E5
        xl/workbook.xml: definedName Item!$C$2:$C$5
        xl/worksheets/sheet1.xml: dimension A1:E6, f C2*2, f C3*2, f C4*2, f C5*2, f SUM(C2:C5), conditionalFormatting B3, dataValidation C2:C5
        xl/worksheets/sheet2.xml: dimension A1, f Item!C6
    "#]].assert_eq(&references_after(&project(true, ("Item!C5", "60")), "Item|--add|id=4|name=Dart"));
}

#[test]
fn everything_follows_a_deleted_row() {
    expect![[r#"
        xl/charts/chart1.xml: c:f Item!$C$2:$C$3
        xl/comments1.xml: comment B3
        xl/drawings/drawing1.xml: xdr:row 7, xdr:row 21
        xl/drawings/vmlDrawing1.vml: x:Row 2
        xl/tables/table1.xml: table A1:E3, autoFilter A1:E3
        xl/workbook.xml: definedName Item!$C$2:$C$3
        xl/worksheets/sheet1.xml: dimension A1:E4, f C2*2, f C3*2, f SUM(C2:C3), dataValidation C2:C3
        xl/worksheets/sheet2.xml: dimension A1, f Item!C3+A4
    "#]]
    .assert_eq(&references_after(&project(true, ("Item!C4+A4", "30")), "Item[2]|--delete"));
}

#[test]
fn what_would_break_a_reference_or_lose_a_formula_is_refused() {
    let told = [
        ("Item!C3", "Item[2]|--delete|--force"),
        ("INDIRECT(\"Item!C4\")", "Item[2]|--delete"),
        ("1", "Item[2]|double=5"),
        ("1", "Item[2]|double=5|--force"),
    ];
    expect![[r#"
        $ percept edit Item[2] --delete --force
        2> error: book.xlsx: rows cannot be moved: the formula in Other!A1 refers to C3, which would be deleted
        2> hint: make this edit in a spreadsheet program
        [exit 2]
        $ percept edit Item[2] --delete
        2> error: book.xlsx: rows cannot be moved: the formula in Other!A1 names cells by text, through INDIRECT
        2> hint: make this edit in a spreadsheet program
        [exit 2]
        $ percept edit Item[2] double=5
        2> error: book.xlsx: D3 holds the formula =C3*2, which would be lost
        2> hint: --force does it all the same
        [exit 2]
        $ percept edit Item[2] double=5 --force
        book.xlsx
          Item!D3  Item[2].double 40 → 5
        1 cell would change. Nothing is written without --apply.
    "#]]
    .assert_eq(&told.map(|(elsewhere, command)| session(&project(false, (elsewhere, "1")), &[command])).concat());
}

#[test]
fn shared_formulas_are_written_out_where_they_would_go_wrong() {
    let (project, [follower, own]) = (
        project(false, ("1", "1")),
        [r"<f>C\d\*2</f>", "<f>([^<]*)"].map(|pattern| Regex::new(pattern).unwrap()),
    );
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts(&project) {
        let shared = text
            .replace("<f>C2*2</f>", r#"<f t="shared" ref="D2:D4" si="0">C2*2</f>"#)
            .replace(" fullCalcOnLoad=\"1\"", "");
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(
            &mut writer,
            follower.replace_all(&shared, r#"<f t="shared" si="0"/>"#).as_bytes(),
        )
        .unwrap();
    }
    let book = writer.finish().unwrap().into_inner();
    for (command, formulas) in [
        ("Item[1]|--delete", &["C2*2", "C3*2"][..]),
        ("Item[1]|double=1|--force", &["C3*2", "C4*2"]),
        ("Item|--add|id=4", &["C5*2"]),
    ] {
        project.write("book.xlsx", &book);
        apply(&project, command);
        let after = parts(&project);
        assert_eq!(
            own.captures_iter(&after[SHEET]).map(|found| found[1].to_owned()).collect::<Vec<_>>(),
            formulas
        );
        assert!(after["xl/workbook.xml"].contains("fullCalcOnLoad=\"1\""));
    }
}

#[test]
fn a_new_row_goes_below_the_merged_cells_of_the_last() {
    let (mut book, project) = (Workbook::new(), TestProject::new(&[]));
    let sheet = book.add_worksheet().set_name("Item").unwrap();
    sheet
        .write_row(0, 0, ["id", "name"])
        .unwrap()
        .write(1, 0, 1)
        .unwrap()
        .write(1, 1, "Axe")
        .unwrap()
        .write(2, 0, 2)
        .unwrap();
    sheet.merge_range(2, 1, 4, 1, "Bow", &Format::new()).unwrap();
    project.write("book.xlsx", book.save_to_buffer().unwrap());
    apply(&project, "Item|--add|id=3|name=Club");
    assert_eq!(project.json("get('Item[3]')")["results"][0]["at"], "Item!A6");
}

#[test]
fn deleting_a_row_loses_nothing_of_another_and_rules_go_on_from_the_next() {
    let (mut book, project) = (Workbook::new(), TestProject::new(&[]));
    let sheet = book.add_worksheet().set_name("Item").unwrap();
    sheet
        .write_row(0, 0, ["id", "group", "name"])
        .unwrap()
        .write_column(1, 0, [1, 2, 3, 4])
        .unwrap();
    sheet
        .write_column(1, 2, ["Axe", "Bow", "Club", "Dart"])
        .unwrap()
        .write(4, 6, "crit bonus")
        .unwrap();
    sheet.merge_range(2, 1, 3, 1, "wood", &Format::new()).unwrap();
    sheet
        .add_data_validation(
            1,
            0,
            4,
            0,
            &DataValidation::new().allow_custom("COUNTIF($A:$A,A2)=1".into()),
        )
        .unwrap();
    project.write("book.xlsx", book.save_to_buffer().unwrap());
    assert!(
        session(&project, &["Item[2]|--delete|--force"])
            .contains("the merged cell B3:B4 would lose its value")
    );
    assert!(
        session(&project, &["Item[4]|--delete"]).contains("Item!G5 stands apart from the table")
    );
    apply(&project, "Item[1]|--delete");
    assert!(parts(&project)[SHEET].contains(r#"sqref="A2:A4"><formula1>COUNTIF($A:$A,A2)=1<"#));
}
