//! What a workbook shows besides the plain values of its cells.

use expect_test::expect;
use rust_xlsxwriter::{Format, Shape, Workbook};

use super::check;
use crate::extract::testing::{extract, relations, survives_damage, zip};

fn workbook(rows: &[&[&str]]) -> Workbook {
    let mut book = Workbook::new();
    book.add_worksheet()
        .set_name("Gear")
        .unwrap()
        .write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied()))
        .unwrap();
    book
}

#[test]
fn numbers_typed_as_text_are_read_or_reported() {
    let mut book = workbook(&[
        &["id", "price", "rate", "pair", "span", "slots"],
        &["1", "1,200", "1,5", "1,5", "100,200", "1,2,3"],
        &["2", "950", "", "2,5", "300,400", "1,2"],
    ]);
    book.worksheet_from_index(0).unwrap().write(2, 2, 0.25).unwrap();
    check(
        "a.xlsx",
        book.save_to_buffer().unwrap(),
        expect![[r#"
        table Gear by "id": names in row 1, data from row 2
          row 1 at Gear!A2 {"id":1,"price":1200,"rate":1.5,"pair":"1,5","span":"100,200","slots":"1,2,3"}
          row 2 at Gear!A3 {"id":2,"price":950,"rate":0.25,"pair":"2,5","span":"300,400","slots":"1,2"}
        ! ambiguous-number: Gear!D2 (pair): `1,5` may have a fraction or thousands, or be a list, so such cells stay text; set `decimal` under [[tables]] in percept.toml, or give the column a type
        ! ambiguous-number: Gear!E2 (span): `100,200` may have a fraction or thousands, or be a list, so such cells stay text; set `decimal` under [[tables]] in percept.toml, or give the column a type
    "#]],
    );
}

#[test]
fn points_between_thousands_need_a_decimal_comma_to_explain_them() {
    let german = &mut workbook(&[&["id", "price", "rate"], &["1", "1.200", "0,5"]]);
    check("a.xlsx", german.save_to_buffer().unwrap(), expect![[r#"
        table Gear by "id": names in row 1, data from row 2
          row 1 at Gear!A2 {"id":1,"price":1200,"rate":0.5}
    "#]]);
    let unknown = &mut workbook(&[&["id", "price"], &["1", "1.200"]]);
    check("a.xlsx", unknown.save_to_buffer().unwrap(), expect![[r#"
        table Gear by "id": names in row 1, data from row 2
          row 1 at Gear!A2 {"id":1,"price":"1.200"}
        ! ambiguous-number: Gear!B2 (price): `1.200` may have a fraction or thousands, or be a list, so such cells stay text; set `decimal` under [[tables]] in percept.toml, or give the column a type
    "#]]);
}

#[test]
fn struck_text_is_kept_apart_from_the_value() {
    let mut book = workbook(&[&["id", "name", "cost"], &["1", "Rope"], &["2", "Lamp"]]);
    let (sheet, struck) =
        (book.worksheet_from_index(0).unwrap(), Format::new().set_font_strikethrough());
    sheet.write_rich_string(1, 2, &[(&struck, "12"), (&Format::new(), "8")]).unwrap();
    sheet.write_with_format(2, 2, 7, &struck).unwrap();
    sheet.write_row_with_format(3, 0, ["3", "Tent", "20"], &struck).unwrap();
    check(
        "a.xlsx",
        book.save_to_buffer().unwrap(),
        expect![[r#"
        table Gear by "id": names in row 1, data from row 2
          row 1 “Rope” at Gear!A2 {"id":1,"name":"Rope","cost":8,"cost (note)":"partly struck out: ~~12~~8"}
          row 2 “Lamp” at Gear!A3 {"id":2,"name":"Lamp","cost":7,"cost (note)":"struck out"}
          row 3 “Tent” at Gear!A4 {"id":3,"name":"Tent","cost":20,"id (note)":"the whole row is struck out"}
    "#]],
    );
}

#[test]
fn a_text_box_is_a_remark_of_its_table() {
    let mut book = workbook(&[&["id", "cost"], &["1", "5"]]);
    let shape = Shape::textbox().set_text("Halve these\nin winter");
    book.worksheet_from_index(0).unwrap().insert_shape(1, 4, &shape).unwrap();
    let records = extract("a.xlsx", book.save_to_buffer().unwrap()).records;
    assert_eq!(records[1].fields.list("remarks"), ["[text box] Halve these / in winter".into()]);
}

#[test]
fn a_thread_of_comments_replaces_the_notice_for_old_versions() {
    let cell =
        |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = format!(
        r#"<row r="1">{}{}</row><row r="2">{}{}</row>"#,
        cell("A1", "id"),
        cell("B1", "cost"),
        cell("A2", "1"),
        cell("B2", "5")
    );
    let comment = |text: &str| {
        format!(r#"<threadedComment ref="B2" personId="p"><text>{text}</text></threadedComment>"#)
    };
    let names = r#"xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;
    let bytes = zip(&[
        ("_rels/.rels", &relations(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            &format!(
                r#"<workbook {names}><sheets><sheet name="S" r:id="r0"/></sheets></workbook>"#
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relations(&[("worksheet", "worksheets/s.xml"), ("person", "people.xml")]),
        ),
        ("xl/people.xml", r#"<personList><person id="p" displayName="Design"/></personList>"#),
        ("xl/worksheets/s.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
        (
            "xl/worksheets/_rels/s.xml.rels",
            &relations(&[("comments", "old.xml"), ("threadedComment", "new.xml")]),
        ),
        (
            "xl/worksheets/old.xml",
            r#"<comments><comment ref="B2"><t>Notice ?linkid=870924 Too low?</t></comment></comments>"#,
        ),
        (
            "xl/worksheets/new.xml",
            &format!(
                "<ThreadedComments>{}{}</ThreadedComments>",
                comment("Too low?"),
                comment("Keep it.")
            ),
        ),
    ]);
    check(
        "a.xlsx",
        bytes,
        expect![[r#"
        table S by "id": names in row 1, data from row 2
          row 1 at S!A2 {"id":1,"cost":5,"cost (note)":"Design: Too low?\nDesign: Keep it."}
    "#]],
    );
}

#[test]
fn xml_spreadsheet_2003_is_a_workbook() {
    let text = r#"<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
        <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="Ore"><Table>
        <Row ss:Index="2">
          <Cell><Data ss:Type="String">id</Data></Cell><Cell><Data ss:Type="String">found</Data></Cell>
          <Cell><Data ss:Type="String">depth</Data><Comment><Data>In metres</Data></Comment></Cell>
        </Row><Row>
          <Cell><Data ss:Type="Number">1</Data></Cell><Cell ss:Index="3"><Data ss:Type="Number">2.5</Data></Cell>
        </Row><Row>
          <Cell><Data ss:Type="Number">2</Data></Cell>
          <Cell><Data ss:Type="DateTime">2025-03-01T00:00:00.000</Data></Cell>
          <Cell><ss:Data ss:Type="String"><S>40</S><Font>60</Font></ss:Data></Cell>
        </Row></Table></Worksheet></Workbook>"#;
    check(
        "a.xml",
        text,
        expect![[r#"
        table Ore by "id": names in row 2, data from row 3
          column depth {note: In metres}
          row 1 at Ore!A3 {"id":1,"depth":2.5}
          row 2 at Ore!A4 {"id":2,"found":"2025-03-01","depth":60,"depth (note)":"partly struck out: ~~40~~60"}
    "#]],
    );
    assert_eq!(extract("a.xls", text).records.len(), extract("a.xml", text).records.len());
    survives_damage("a.xml", text);
}
