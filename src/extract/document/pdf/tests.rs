use expect_test::expect;
use lopdf::{Bookmark, Dictionary, Document, Object, Stream, dictionary};

use crate::extract::testing::{check, extract, survives_damage};

/// The font `F2` maps the codes 1 to 3 to a ligature and to two Kangxi radicals.
const TO_UNICODE: &str = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange \
    3 beginbfchar <01> <FB01> <02> <2F55> <03> <2F12> endbfchar endcmap";

/// A PDF whose pages have these drawing operators, with a bookmark for each title and page.
fn pdf(pages: &[&str], outline: &[(&str, usize)]) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let tree = document.new_object_id();
    let helvetica = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let mut mapped = helvetica.clone();
    mapped.set("ToUnicode", document.add_object(Stream::new(Dictionary::new(), TO_UNICODE.into())));
    mapped.set("FirstChar", 1);
    mapped.set("LastChar", 3);
    mapped.set("Widths", vec![Object::from(600); 3]);
    let inner =
        dictionary! {"Type" => "Font", "Subtype" => "CIDFontType0", "BaseFont" => "STSong-Light"};
    let gbk = dictionary! {
        "Type" => "Font", "Subtype" => "Type0", "BaseFont" => "STSong-Light",
        "Encoding" => "GBK-EUC-H", "DescendantFonts" => vec![document.add_object(inner).into()],
    };
    let [helvetica, mapped, gbk] = [helvetica, mapped, gbk].map(|font| document.add_object(font));
    let mut kids = Vec::new();
    for operators in pages {
        let content = format!("BT /F1 12 Tf 72 700 Td {operators} ET");
        let content = document.add_object(Stream::new(Dictionary::new(), content.into()));
        kids.push(document.add_object(dictionary! {
            "Type" => "Page", "Parent" => tree, "Contents" => content,
            "MediaBox" => [0, 0, 612, 792].map(Object::from).to_vec(),
            "Resources" => dictionary! {"Font" => dictionary! {"F1" => helvetica, "F2" => mapped, "F3" => gbk}},
        }));
    }
    for (title, page) in outline {
        document.add_bookmark(Bookmark::new((*title).into(), [0.0; 3], 0, kids[*page]), None);
    }
    let kids: Vec<Object> = kids.into_iter().map(Object::from).collect();
    let pages = dictionary! {"Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids};
    document.objects.insert(tree, pages.into());
    let mut catalog = dictionary! {"Type" => "Catalog", "Pages" => tree};
    document.build_outline().into_iter().for_each(|outline| catalog.set("Outlines", outline));
    let catalog = document.add_object(catalog);
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn text_of(operators: &str) -> String {
    extract("a.pdf", pdf(&[operators], &[])).source.trim().to_owned()
}

#[test]
fn a_pdf_with_no_outline_gives_its_text_by_page() {
    let bytes = pdf(&["(Draw five cards.) Tj", "", "(Burn hurts.) Tj"], &[]);
    check(
        "a.pdf",
        &bytes,
        expect![[r#"
        a.pdf file: Draw five cards.
        a.pdf#Page 1 section Page 1: Draw five cards.
        a.pdf#Page 3 section Page 3: Burn hurts.
        ! no-text: 1 page gave no text: pictures are not read
    "#]],
    );
    survives_damage("a.pdf", &bytes);
}

#[test]
fn an_outline_gives_the_sections() {
    let pages = [
        "(Rules) Tj 0 -30 Td (Combat) Tj 0 -20 Td (Turns alternate.) Tj",
        "(It ends at 0.) Tj 0 -30 Td (Shops) Tj 0 -20 Td (Buy cards.) Tj",
    ];
    check(
        "a.pdf",
        pdf(&pages, &[("Combat", 0), ("Shops", 1)]),
        expect![[r#"
        a.pdf file: Rules
        a.pdf#Opening section Opening: Rules
        a.pdf#Combat section Combat: Turns alternate.
        a.pdf#Shops section Shops: Buy cards.
    "#]],
    );
}

#[test]
fn position_decides_where_a_number_ends() {
    assert_eq!(
        text_of("(Mace) Tj 100 0 Td (17) Tj 100 0 Td (63) Tj")
            .split_whitespace()
            .filter(|word| *word != "|")
            .collect::<Vec<_>>(),
        ["Mace", "17", "63"]
    );
    assert_eq!(text_of("(Heals 17) Tj 0 -14 Td (63 gold) Tj"), "Heals 17\n63 gold");
    assert_eq!(text_of("(3) Tj 6.672 0 Td (50 arrows) Tj"), "350 arrows");
    assert_eq!(text_of("(85) Tj 0.3 0 Td (85) Tj"), "85");
    assert_eq!(text_of("(1100) Tj"), "1100");
}

#[test]
fn letters_are_those_that_a_reader_would_type() {
    assert_eq!(text_of("/F2 12 Tf <01> Tj /F1 12 Tf (re) Tj"), "fire");
    assert_eq!(text_of("/F2 12 Tf <0203> Tj"), "火力");
    assert_eq!(text_of("/F3 12 Tf <B9A5BBF7> Tj"), "攻击");
    assert!(
        text_of("(A shield of regen-) Tj 0 -14 Td (eration heals.) Tj").contains("regeneration")
    );
}
