//! What containers hold that readers are known to get wrong.

use expect_test::expect;
use rust_xlsxwriter::{Note, Workbook};

use super::check;
use crate::extract::package::COMPOUND_MAGIC;
use crate::extract::testing::{extract, relations, zip};

/// A workbook whose columns are `id` and `value`, with a row for each of `cells`: the rest of a
/// `<c` element.
fn workbook(properties: &str, cells: &[&str]) -> Vec<u8> {
    let text =
        |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let row = |(cell, number): (&&str, u32)| {
        format!(
            "<row r=\"{number}\"><c r=\"C{number}\"><v>{number}</v></c>\
             <c r=\"D{number}\"{cell}</c></row>"
        )
    };
    let rows: String = cells.iter().zip(4..).map(row).collect();
    let header = format!(r#"<row r="3">{}{}</row>"#, text("C3", "id"), text("D3", "value"));
    let names = r#"xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;
    zip(&[
        ("_rels/.rels", &relations(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            &format!(
                "<workbook {names}>{properties}<sheets>\
                 <sheet name=\"S\" sheetId=\"1\" r:id=\"r0\"/></sheets></workbook>"
            ),
        ),
        ("xl/_rels/workbook.xml.rels", &relations(&[("worksheet", "worksheets/sheet1.xml")])),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="31"/></cellXfs></styleSheet>"#,
        ),
        (
            "xl/worksheets/sheet1.xml",
            &format!(
                "<worksheet><dimension ref=\"A1\"/>\
                 <sheetData>{header}{rows}</sheetData></worksheet>"
            ),
        ),
    ])
}

#[test]
fn cells_keep_their_meaning_and_their_true_address() {
    let cells = [
        r#" s="1"><v>45761</v>"#,
        "><f>C5*2</f>",
        "><f>C6*2</f><v>12</v>",
        r#" t="inlineStr"><is><t>007</t></is>"#,
        r#" t="inlineStr"><is><t>漢字</t><rPh><t>カンジ</t></rPh></is>"#,
        r#" t="inlineStr"><is><t>a_x000D_b</t></is>"#,
        r#" t="str"><v>=DISPIMG("ID_1",1)</v>"#,
        r#" t="e"><v>#SPILL!</v>"#,
        "><v>0.30000000000000004</v>",
    ];
    check(
        "a.xlsx",
        workbook("", &cells),
        expect![[r##"
            table S by "id": names in row 3, data from row 4
              row 4 at S!C4 {"id":4,"value":"2025-04-14"}
              row 5 at S!C5 {"id":5,"value":"=C5*2 (uncalculated)","value (formula)":"=C5*2"}
              row 6 at S!C6 {"id":6,"value":12,"value (formula)":"=C6*2"}
              row 7 at S!C7 {"id":7,"value":"007"}
              row 8 at S!C8 {"id":8,"value":"漢字"}
              row 9 at S!C9 {"id":9,"value":"a\rb"}
              row 10 at S!C10 {"id":10,"value":"[image]"}
              row 11 at S!C11 {"id":11,"value":"#SPILL!"}
              row 12 at S!C12 {"id":12,"value":0.3}
            ! uncalculated: S!D5 (value): `=C5*2 (uncalculated)` has no cached value; open the workbook and save it
            ! error-value: S!D11 (value): `#SPILL!` is a formula's error
        "##]],
    );
}

#[test]
fn a_number_of_sixteen_digits_may_be_rounded() {
    check(
        "a.xlsx",
        workbook("", &["><v>9007199254740993</v>"]),
        expect![[r#"
        table S by "id": names in row 3, data from row 4
          row 4 at S!C4 {"id":4,"value":9007199254740992}
        ! maybe-rounded: S!D4 (value): `9007199254740992` has 16 digits or more, which a number cell cannot keep; make the column text
    "#]],
    );
}

#[test]
fn dates_may_count_from_1904() {
    let properties = r#"<workbookPr date1904="1"/><extLst><ext><x15:workbookPr/></ext></extLst>"#;
    check(
        "a.xlsx",
        workbook(properties, &[r#" s="1"><v>1</v>"#]),
        expect![[r#"
        table S by "id": names in row 3, data from row 4
          row 4 at S!C4 {"id":4,"value":"1904-01-02"}
    "#]],
    );
}

#[test]
fn notes_belong_to_their_column_or_row() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["id", "cooldown"]).unwrap().write_row(1, 0, [1, 3]).unwrap();
    sheet.insert_note(0, 1, &Note::new("In turns").add_author_prefix(false)).unwrap();
    sheet.insert_note(1, 1, &Note::new("Too long?").add_author_prefix(false)).unwrap();
    check(
        "skills.xlsx",
        book.save_to_buffer().unwrap(),
        expect![[r#"
        table Sheet1 by "id": names in row 1, data from row 2
          column cooldown {note: In turns}
          row 1 at Sheet1!A2 {"id":1,"cooldown":3,"cooldown (note)":"Too long?"}
    "#]],
    );
}

#[test]
fn cells_in_opposite_corners_are_two_cells() {
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "near").unwrap().write(1_048_575, 16_383, "far").unwrap();
    check(
        "a.xlsx",
        book.save_to_buffer().unwrap(),
        expect![[r#"
        prose Sheet1: "A1: near\nXFD1048576: far"
    "#]],
    );
}

#[test]
fn content_decides_over_the_extension() {
    for name in ["a.xls", "a.docx", "a.csv"] {
        assert_eq!(
            extract(name, workbook("", &["><v>1</v>"])).format.to_string(),
            "workbook",
            "{name}"
        );
    }
}

#[test]
fn an_unreadable_file_is_one_problem_with_its_cause() {
    let compound = |stream: &str| {
        [
            COMPOUND_MAGIC,
            &stream.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        ]
        .concat()
    };
    let whole = workbook("", &[]);
    check(
        "a.xlsx",
        compound("EncryptedPackage"),
        expect![[r#"
        ! unreadable: not read: it is encrypted; save a copy without a password
    "#]],
    );
    check(
        "a.doc",
        compound("WordDocument"),
        expect![[r#"
        ! unsupported: not read: Word's old .doc format; open it in Word or LibreOffice and save it as .docx
    "#]],
    );
    check(
        "a.xlsx",
        &whole[..whole.len() / 2],
        expect![[r#"
        ! unreadable: not read: it is cut off or damaged (invalid Zip archive: Could not find EOCD)
    "#]],
    );
    check(
        "a.xlsx",
        "",
        expect![[r#"
        ! unreadable: not read: it is empty, so its saving was cut off
    "#]],
    );
}

#[test]
fn a_merged_cell_of_an_ods_file_holds_for_each_of_its_rows() {
    let text = |text: &str, more: &str| {
        format!(
            "<table:table-cell office:value-type=\"string\"{more}><text:p>{text}</text:p>\
             </table:table-cell>"
        )
    };
    let rows = [
        [text("id", ""), text("name", ""), text("group", "")],
        [text("1", ""), text("Axe", ""), text("wood", r#" table:number-rows-spanned="2""#)],
        [text("2", ""), text("Bow", ""), "<table:covered-table-cell/>".into()],
    ];
    let rows =
        rows.map(|cells| format!("<table:table-row>{}</table:table-row>", cells.concat())).concat();
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet>\
         <table:table table:name=\"Item\">{rows}</table:table></office:spreadsheet></office:body>\
         </office:document-content>"
    );
    let bytes = zip(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ]);
    let bow = extract("a.ods", bytes).records.pop().unwrap();
    assert_eq!((bow.name.as_str(), bow.fields.text("group")), ("2", Some("wood")));
}
