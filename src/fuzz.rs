//! The fuzz targets: what must hold for any input to the parsers that Percept has of its own.
//!
//! `fuzz/run` and the seeded test below both use these targets.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use zip::write::SimpleFileOptions;

use crate::config::{ProjectConfig, resources};
use crate::edit::{EditTarget, FileEditor};
use crate::extract::Extractors;
use crate::query;
use crate::record::{Extraction, Kind};
use crate::store::Documents;
use crate::util::decode::HEAD_BYTES;

/// A parser to fuzz, with valid inputs to start from.
pub struct Target {
    /// The name that `fuzz/run` takes.
    pub name: &'static str,
    /// Feeds the input to the parser, and panics if an invariant is broken.
    pub run: fn(&[u8]),
    /// Valid inputs that are text. Sample files of the format can serve as further seeds.
    pub seeds: &'static [&'static str],
}

/// Every target.
pub const TARGETS: [Target; 13] = [
    Target {
        name: "unity",
        run: |bytes| drop(extract("a.prefab", bytes)),
        seeds: &[include_str!("../fuzz/seeds/unity.txt")],
    },
    Target {
        name: "godot",
        run: |bytes| drop(extract("a.tscn", bytes)),
        seeds: &[include_str!("../fuzz/seeds/godot.txt")],
    },
    Target { name: "unreal", run: unreal, seeds: &["Any bytes are edits."] },
    Target { name: "word", run: word, seeds: &[include_str!("../fuzz/seeds/word.txt")] },
    Target {
        name: "header",
        run: |bytes| edit("a.csv", bytes),
        seeds: &[
            include_str!("../fuzz/seeds/header.txt"),
            "id;1;2\nname;Axe;\"B\"\"\now\"\nrate;0,5;1,25\n",
        ],
    },
    Target { name: "sheet", run: sheet, seeds: &[include_str!("../fuzz/seeds/sheet.txt")] },
    Target { name: "maps", run: maps, seeds: &[include_str!("../fuzz/seeds/maps.txt")] },
    Target {
        name: "json",
        run: |bytes| drop(extract("a.json", bytes)),
        seeds: &[include_str!("../fuzz/seeds/json.txt")],
    },
    Target {
        name: "lua",
        run: |bytes| drop(extract("a.lua", bytes)),
        seeds: &[include_str!("../fuzz/seeds/lua.txt")],
    },
    Target {
        name: "cocos",
        run: |bytes| drop(extract("a.scene", bytes)),
        seeds: &[include_str!("../fuzz/seeds/cocos.txt")],
    },
    Target {
        name: "dialogue",
        run: |bytes| drop(["a.yarn", "a.ink"].map(|path| extract(path, bytes))),
        seeds: &[include_str!("../fuzz/seeds/dialogue.txt")],
    },
    Target { name: "formula", run: formula, seeds: &[include_str!("../fuzz/seeds/formula.txt")] },
    Target {
        name: "query",
        run: statements,
        seeds: &[
            include_str!("../fuzz/seeds/query.txt"),
            "Look: <通过接口名称检索（“卡”）> and <get('a') | uses>",
        ],
    },
];

static EXTRACTORS: LazyLock<Extractors> = LazyLock::new(|| {
    let built_in = resources::extractors(None)
        .and_then(|files| Extractors::new(&ProjectConfig::default(), files));
    built_in.expect("what is built in is valid")
});

/// Extracts a file, and checks that ids are unique, that ordinals are in range and that the
/// records can be stored.
fn extract(path: &str, bytes: &[u8]) -> Extraction {
    let format =
        EXTRACTORS.identify(path, &bytes[..bytes.len().min(HEAD_BYTES)], bytes.len() as u64);
    let extraction = EXTRACTORS.extract(path, &format, bytes.to_vec());
    assert!(
        extraction.unread.as_ref().is_none_or(|unread| !unread.detail.contains("this is a bug")),
        "a reader panicked"
    );
    let (count, mut ids) = (extraction.records.len() as u32, FxHashSet::default());
    for record in &extraction.records {
        assert!(ids.insert(&record.id), "{} is there twice", record.id);
        assert!(record.parent_ordinal.is_none_or(|parent| parent < count));
    }
    assert!(
        extraction
            .mentions
            .iter()
            .map(|mention| mention.from)
            .chain(extraction.keys.iter().map(|(_, own)| *own))
            .all(|own| own < count)
    );
    let mut stored = Documents::default();
    let reread = Documents::encode(&extraction.records)
        .and_then(|bytes| stored.append(&bytes))
        .and_then(|()| stored.decode_all());
    assert_eq!(reread.expect("what is extracted can be stored").len(), count as usize);
    extraction
}

/// Sets, adds and deletes a row of the first table. An edit may be refused, but must not panic.
fn edit(path: &str, bytes: &[u8]) {
    let records = extract(path, bytes).records;
    let Some(table) = records.iter().position(|record| record.kind == Kind::Table) else { return };
    let inside = |kind: Kind| {
        records.iter().filter(move |record| {
            record.kind == kind && record.parent_ordinal == Some(table as u32)
        })
    };
    let (mut rows, key) = (
        inside(Kind::Row).map(|row| row.at.clone()),
        Vec::from_iter(records[table].fields.text("key").map(String::from)),
    );
    let values =
        Vec::from_iter(inside(Kind::Column).map(|column| (column.name.clone(), "77".to_owned())));
    let spot = EditTarget {
        table: 0,
        table_name: "a".into(),
        key,
        label: "a[1]".into(),
        at: rows.next().flatten(),
        next_at: rows.next().flatten(),
    };
    for step in 0..3 {
        let Ok(mut editor) = FileEditor::open(path, bytes.to_vec(), &EXTRACTORS, true) else {
            return;
        };
        let outcome = match step {
            0 => editor.set(&spot, &values[values.len().saturating_sub(1)..]).map(drop),
            1 => editor.add(&spot, &values).map(drop),
            _ => editor.delete(&spot),
        };
        drop(outcome.and_then(|()| editor.finish()));
    }
}

/// The input becomes the XML inside the archive, since a mutated archive would hardly ever unpack.
fn word(bytes: &[u8]) {
    let parts =
        ["word/document.xml", "word/styles.xml", "word/numbering.xml"].map(|name| (name, bytes));
    extract("a.docx", &archive(&parts));
}

fn sheet(bytes: &[u8]) {
    let relation = |kind: &str, target: &str| {
        let type_ =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        let element = format!(r#"<Relationship Id="r" Type="{type_}" Target="{target}"/>"#);
        format!("<Relationships>{element}</Relationships>")
    };
    let book = archive(&[
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="S" r:id="r"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/s.xml").as_bytes()),
        ("xl/worksheets/s.xml", bytes),
    ]);
    edit("a.xlsx", &book);
}

/// The input becomes a formula with no result, which is calculated and then moved by the edits.
fn formula(bytes: &[u8]) {
    let text = |text: &str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let formula = quick_xml::escape::escape(String::from_utf8_lossy(bytes));
    let row =
        |id: u32| format!("<row><c><v>{id}</v></c><c><v>5</v></c><c><f>{formula}</f></c></row>");
    let header = ["id", "hp", "power"].map(text).concat();
    let rows = format!("<row>{header}</row>{}{}", row(1), row(2));
    sheet(format!("<worksheet><sheetData>{rows}</sheetData></worksheet>").as_bytes());
}

fn maps(bytes: &[u8]) {
    extract(if bytes.starts_with(b"{") { "a.ldtk" } else { "a.tmx" }, bytes);
}

fn statements(bytes: &[u8]) {
    for statement in query::statements(&String::from_utf8_lossy(bytes)) {
        // Formatting an error slices the statement at the span, which could panic too.
        drop(
            query::parse(&statement, &["full"])
                .map_err(|error| crate::Error::from(error).to_string()),
        );
    }
}

fn archive(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in parts {
        writer
            .start_file(*name, options)
            .and_then(|()| Ok(writer.write_all(bytes)?))
            .expect("memory takes any bytes");
    }
    writer.finish().expect("memory takes any bytes").into_inner()
}

/// A package is full of offsets, so most mutations end at its tables. Each input is therefore also
/// taken as a list of bytes to overwrite in a valid Blueprint, which reaches the pins and wires.
fn unreal(bytes: &[u8]) {
    extract("a.uasset", bytes);
    let mut blueprint = include_bytes!("../tests/fixtures/unreal/BP_Door.uasset").to_vec();
    for [low, high, value] in bytes.as_chunks().0.iter().take(16) {
        let at = usize::from(u16::from_le_bytes([*low, *high])) % blueprint.len();
        blueprint[at] = *value;
    }
    extract("a.uasset", &blueprint);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_for_seeded_mutations_of_every_seed() {
        let mut random = fastrand::Rng::with_seed(11);
        for (target, seed) in TARGETS
            .iter()
            .flat_map(|target| target.seeds.iter().map(move |seed| (target, seed.as_bytes())))
        {
            for round in 0..150 {
                let mut bytes = seed.to_vec();
                for _ in 0..round % 6 {
                    let (from, at) = (random.usize(..seed.len()), random.usize(..=bytes.len()));
                    let piece = &seed[from..seed.len().min(from + random.usize(..30))];
                    bytes.splice(
                        at..bytes.len().min(at + random.usize(..10)),
                        piece.iter().copied(),
                    );
                }
                let outcome = std::panic::catch_unwind(|| (target.run)(&bytes));
                assert!(outcome.is_ok(), "{}: {}", target.name, String::from_utf8_lossy(&bytes));
            }
        }
    }
}
