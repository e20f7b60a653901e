use expect_test::{Expect, expect};

use crate::extract::testing::{check, check_in_full, extract, relations, survives_damage, zip};

const STYLES: &str = "<w:styles><w:style w:styleId='2'><w:name w:val='heading 1'/></w:style>\
            <w:style w:styleId='Nadpis2'><w:name w:val='Nadpis'/><w:pPr>\
            <w:outlineLvl w:val='1'/></w:pPr></w:style><w:style w:styleId='Own'>\
            <w:name w:val='Own'/><w:basedOn w:val='Nadpis2'/></w:style></w:styles>";
const NUMBERING: &str = "<w:numbering><w:abstractNum w:abstractNumId='0'><w:lvl w:ilvl='0'>\
            <w:start w:val='1'/><w:numFmt w:val='decimal'/><w:lvlText w:val='%1.'/></w:lvl>\
            <w:lvl w:ilvl='1'><w:start w:val='1'/><w:numFmt w:val='decimal'/>\
            <w:lvlText w:val='%1.%2'/></w:lvl><w:lvl w:ilvl='2'><w:numFmt w:val='none'/>\
            <w:lvlText w:val=''/></w:lvl></w:abstractNum><w:num w:numId='1'>\
            <w:abstractNumId w:val='0'/></w:num></w:numbering>";

fn word(body: &str) -> Vec<u8> {
    word_with(body, ("image", "none.png", ""))
}

/// A document with one more part, which has the relation `r5`: its kind, its name and its text.
fn word_with(body: &str, (kind, name, text): (&str, &str, &str)) -> Vec<u8> {
    let parts =
        [("styles", "styles.xml"), ("numbering", "numbering.xml"), ("footnotes", "notes.xml")];
    let link = [("comments", "comments.xml"), ("hyperlink", "https://example.com/rules")];
    let note = |sort: &str, text: &str| {
        let text = plain(text);
        if body.contains(sort) {
            format!(r#"<w:{sort}s><w:{sort} w:id="1">{text}</w:{sort}></w:{sort}s>"#)
        } else {
            "<a/>".into()
        }
    };
    zip(&[
        ("word/document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
        (
            "word/_rels/document.xml.rels",
            &relations(&[&parts[..], &link, &[(kind, name)]].concat()),
        ),
        (&format!("word/{name}"), text),
        ("word/styles.xml", STYLES),
        ("word/numbering.xml", NUMBERING),
        ("word/notes.xml", &note("footnote", "Rounded down.")),
        ("word/comments.xml", &note("comment", "Too high?")),
    ])
}

fn paragraph(properties: &str, look: &str, text: &str) -> String {
    format!(
        "<w:p><w:pPr>{properties}</w:pPr><w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r></w:p>"
    )
}

fn plain(text: &str) -> String {
    paragraph("", "", text)
}

#[track_caller]
fn check_text(body: &str, expected: Expect) {
    expected.assert_eq(&extract("a.docx", word(body)).source);
}

#[test]
fn headings_are_told_by_style_name_and_outline_level_in_any_language() {
    let styled =
        |id: &str, text: &str| paragraph(&format!(r#"<w:pStyle w:val="{id}"/>"#), "", text);
    let body = [
        styled("2", "战斗"),
        plain("轮流出牌。"),
        styled("Nadpis2", "Burn"),
        styled("Own", "Weak"),
        styled("2", "商店"),
    ];
    check(
        "a.docx",
        word(&body.concat()),
        expect![[r#"
        a.docx file: 轮流出牌。
        a.docx#战斗 section 战斗: 轮流出牌。
        a.docx#战斗/Burn section 战斗 › Burn:
        a.docx#战斗/Weak section 战斗 › Weak:
        a.docx#商店 section 商店:
    "#]],
    );
}

#[test]
fn with_no_styles_size_weight_and_colons_mark_headings() {
    let look = |size: u32| format!(r#"<w:b/><w:sz w:val="{size}"/><w:strike w:val="false"/>"#);
    let text = plain("Turns alternate between the hero and each of the enemies.");
    let by_size = [
        paragraph("", &look(40), "Combat"),
        text.clone(),
        paragraph("", &look(28), "Burn"),
        text.clone(),
    ];
    check(
        "a.docx",
        word(&by_size.concat()),
        expect![[r#"
        a.docx file: Turns alternate between the hero and each of the enemies.
        a.docx#Combat section Combat: Turns alternate between the hero and each of the enemies.
        a.docx#Combat/Burn section Combat › Burn: Turns alternate between the hero and each of the enemies.
    "#]],
    );
    check(
        "b.docx",
        word(&[plain("背景："), text.clone(), plain("玩法："), text].concat()),
        expect![[r#"
        b.docx file: Turns alternate between the hero and each of the enemies.
        b.docx#背景： section 背景：: Turns alternate between the hero and each of the enemies.
        b.docx#玩法： section 玩法：: Turns alternate between the hero and each of the enemies.
    "#]],
    );
}

#[test]
fn automatic_numbers_are_computed() {
    let item = |list: u32, level: u32, text: &str| {
        paragraph(
            &format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list}"/></w:numPr>"#),
            "",
            text,
        )
    };
    let items = [
        item(1, 0, "Draw."),
        item(1, 0, "Play."),
        item(1, 1, "Pay."),
        item(1, 2, "None."),
        item(0, 0, "Off."),
    ];
    check_text(
        &items.concat(),
        expect![[r#"
        1. Draw.
        2. Play.
          2.1 Pay.
        None.
        Off.
    "#]],
    );
}

#[test]
fn tracked_changes_are_accepted_and_struck_text_is_marked() {
    let body = "<w:p><w:r><w:t>Deals </w:t></w:r><w:del><w:r><w:delText>10</w:delText></w:r>\
            </w:del><w:ins><w:r><w:t>20</w:t></w:r></w:ins><w:moveFrom><w:r><w:t> fire</w:t>\
            </w:r></w:moveFrom><w:sdt><w:sdtContent><w:r><w:t> points of</w:t></w:r>\
            </w:sdtContent></w:sdt><w:moveTo><w:r><w:t> fire </w:t></w:r></w:moveTo><w:r>\
            <w:rPr><w:strike/></w:rPr><w:t>twice</w:t></w:r><w:r>\
            <w:instrText>PAGEREF _Toc1</w:instrText></w:r></w:p>";
    check_text(
        body,
        expect![[r#"
        Deals 20 points of fire ~~twice~~
    "#]],
    );
}

#[test]
fn boxes_notes_links_and_pictures_are_kept_once() {
    let text_box = format!("<w:txbxContent>{}</w:txbxContent>", plain("In a box"));
    let body = format!(
        "<w:p><w:hyperlink r:id='r4'><w:r><w:t>Rules</w:t></w:r></w:hyperlink><w:r>\
            <w:footnoteReference w:id='1'/><w:commentReference w:id='1'/><w:drawing>\
            <wp:docPr descr='The map'/></w:drawing><mc:AlternateContent>\
            <mc:Choice>{text_box}</mc:Choice><mc:Fallback><v:textbox>{text_box}</v:textbox>\
            </mc:Fallback></mc:AlternateContent></w:r></w:p>"
    );
    check_text(
        &body,
        expect![[r#"
        Rules
        [link: https://example.com/rules]
        [footnote: Rounded down.]
        [comment: Too high?]
        [image: The map]
        [text box] In a box
    "#]],
    );
}

#[test]
fn tables_are_read_whatever_their_layout_values() {
    let row = |a: &str, b: &str| {
        format!("<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>", plain(a), plain(b))
    };
    let properties = r#"<w:tblPr><w:tblW w:w="100pt"/><w:tblInd w:w="9029.0"/></w:tblPr>"#;
    check_text(
        &format!("<w:tbl>{properties}{}{}</w:tbl>", row("Boss", "HP"), row("Golem", "600")),
        expect![[r#"
        | Boss | HP |
        | Golem | 600 |
    "#]],
    );
}

#[test]
fn a_cut_off_part_is_a_problem_and_no_hang() {
    check(
        "a.docx",
        zip(&[("word/document.xml", "<w:document><w:p><w:r>")]),
        expect![[r#"
        a.docx file: Not read: its part word/document.xml is not valid XML: it ends inside <r>, so it is cut off
        ! unreadable: not read: its part word/document.xml is not valid XML: it ends inside <r>, so it is cut off
    "#]],
    );
    survives_damage("a.docx", word(&plain("Text")));
}

fn run(look: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>")
}

#[test]
fn hidden_raised_and_inserted_signs_do_not_join_numbers() {
    let runs = [
        [run("", "Costs "), run("<w:vanish/>", "70"), run("", "15")],
        [run("", "Cap 2"), run("<w:vertAlign w:val='superscript'/>", "31"), run("", " gold")],
        [run("", "3"), "<w:r><w:sym w:font='Symbol' w:char='F0B4'/></w:r>".into(), run("", "12")],
    ];
    check_text(
        &runs.map(|runs| format!("<w:p>{}</w:p>", runs.concat())).concat(),
        expect![[r#"
        Costs 15
        Cap 2^31 gold
        3×12
    "#]],
    );
}

#[test]
fn an_equation_is_written_on_one_line() {
    let term =
        |name: &str, text: &str| format!("<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>");
    let fraction = format!("<m:f>{}{}</m:f>", term("num", "30"), term("den", "armour+70"));
    let power = format!("<m:sSup>{}{}</m:sSup>", term("e", "1.1"), term("sup", "level"));
    let root = format!("<m:rad><m:deg/>{}</m:rad>", term("e", "49"));
    let equations =
        [fraction, power, root].map(|own| format!("<w:p><m:oMath>{own}</m:oMath></w:p>"));
    check_text(
        &equations.concat(),
        expect![[r#"
            (30/(armour+70))
            1.1^level
            √(49)
        "#]],
    );
}

#[test]
fn smart_art_and_embedded_pages_are_read() {
    let point = |text: &str| {
        format!("<dgm:pt><dgm:t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></dgm:t></dgm:pt>")
    };
    let diagram = format!(
        "<dgm:dataModel><dgm:ptLst>{}{}</dgm:ptLst></dgm:dataModel>",
        point("Mine"),
        point("Smelt")
    );
    let body = "<w:p><w:r><w:drawing><a:graphicData><dgm:relIds r:dm='r5'/></a:graphicData></w:drawing></w:r></w:p>";
    let smart_art = extract("a.docx", word_with(body, ("diagramData", "data.xml", &diagram)));
    let page = "<h1>Mining</h1><p>Ore is 10<sup>2</sup> deep.<table><tr><td>Tin<td>4<tr><td>Iron<td>9</table>";
    let chunk =
        extract("a.docx", word_with("<w:altChunk r:id='r5'/>", ("aFChunk", "page.html", page)));
    expect![[r#"

        [diagram] Mine; Smelt
        # Mining
        Ore is 10^2 deep.
        | Tin | 4 |
        | Iron | 9 |
    "#]]
    .assert_eq(&(smart_art.source + &chunk.source));
}

#[test]
fn headings_that_differ_only_in_size_make_sections() {
    let sized = |size: u32, text: &str| paragraph("", &format!("<w:sz w:val='{size}'/>"), text);
    let prose = sized(22, "The smith repairs any weapon for a tenth of its price, once a day.");
    let body = [
        sized(36, "Town"),
        prose.clone(),
        sized(28, "Smith"),
        prose.clone(),
        sized(36, "Wilds"),
        prose,
    ];
    check(
        "a.docx",
        word(&body.concat()),
        expect![[r#"
        a.docx file: The smith repairs any weapon for a tenth of its price, once a day.
        a.docx#Town section Town: The smith repairs any weapon for a tenth of its price, once a day.
        a.docx#Town/Smith section Town › Smith: The smith repairs any weapon for a tenth of its price, once a day.
        a.docx#Wilds section Wilds: The smith repairs any weapon for a tenth of its price, once a day.
    "#]],
    );
}

#[test]
fn a_table_has_rows_whose_cells_stay_under_their_headings() {
    let row = |properties: &str, cells: &[&str]| {
        let cells: String =
            cells.iter().map(|cell| format!("<w:tc><w:p>{cell}</w:p></w:tc>")).collect();
        format!("<w:tr><w:trPr>{properties}</w:trPr>{cells}</w:tr>")
    };
    let text = |text: &str| run("", text);
    let rows = [
        row("", &[&text("Boss"), &text("Health"), &text("Drops")]),
        row(
            "",
            &[
                &text("Hydra"),
                &(run("<w:strike/>", "900") + &text("1,200")),
                &(text("Fang") + "<w:r><w:br/></w:r>" + &text("Scale")),
            ],
        ),
        row("<w:gridBefore w:val='1'/>", &[&text("300"), &text("Egg")]),
    ];
    let body = paragraph("<w:pStyle w:val='2'/>", "", "Bosses")
        + &format!("<w:tbl>{}</w:tbl>", rows.concat());
    check_text(
        &body,
        expect![[r#"
        # Bosses
        | Boss | Health | Drops |
        | Hydra | ~~900~~1,200 | Fang / Scale |
        | | 300 | Egg |
    "#]],
    );
    check_in_full(
        "a.docx",
        word(&body),
        expect![[r#"
        a.docx file: | Boss | Health | Drops | | Hydra | ~~900~~1,200 | Fang / Scale | | | 300 | Egg |
        a.docx#Bosses section Bosses: | Boss | Health | Drops | | Hydra | ~~900~~1,200 | Fang / Scale | | | 300 | Egg |
        a.docx#Bosses/Bosses table Bosses: 2 rows of Boss, Health, Drops
          rows=2; key=Boss; layout=names in row 1, data from row 2
        a.docx#Bosses/Bosses/columns/Boss column Bosses:
          key=true
        a.docx#Bosses/Bosses/columns/Health column Bosses:
        a.docx#Bosses/Bosses/columns/Drops column Bosses:
        a.docx#Bosses/Bosses/Hydra row Bosses: Health=1,200, Drops=Fang Scale
          Boss=Hydra; Health=1,200; Drops=Fang⏎Scale; Health (note)=partly struck out: ~~900~~1,200
        a.docx#Bosses/Bosses/row 3 row Bosses: Health=300, Drops=Egg
          Health=300; Drops=Egg
    "#]],
    );
}
