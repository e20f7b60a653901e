//! Stores text in the same way as the workbook already does, since many exporters read only that
//! way.

use std::sync::LazyLock;

use quick_xml::escape::partial_escape;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::markup::{Splices, inside, prefix, tree, with_attribute};
use super::parts::Parts;
use crate::util::error::Result;

/// Where a sheet keeps the text of its cells.
#[derive(Clone, Copy)]
pub enum Storage {
    /// In the workbook's table of shared strings, as Excel does.
    Shared,
    /// In the cell, as `inlineStr`.
    Inline,
    /// In the cell's value, as if a formula had given it.
    Value,
}

/// The workbook's shared strings, which are read only once a text is needed.
pub struct Strings {
    part: Option<String>,
    table: Option<Table>,
    /// Cells that refer to a shared string have come or gone.
    pub is_count_outdated: bool,
}

#[derive(Default)]
struct Table {
    /// The index of each string that has no formatting, by its stored text.
    places: FxHashMap<String, usize>,
    stored: usize,
    added: Vec<String>,
}

static CELL_TYPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [r#"s["']"#, r#"inlineStr["']"#, r#"str["'][^<>]*>\s*<(?:\w+:)?v[\s>]"#].map(|type_| {
        Regex::new(&format!(r#"<(?:\w+:)?c\s(?:[^<>]*\s)?t\s*=\s*["']{type_}"#))
            .expect("the pattern is valid")
    })
});

/// Counts the cells of a sheet that refer to a shared string.
pub fn references(sheet: &str) -> usize {
    CELL_TYPES[0].find_iter(sheet).count()
}

impl Strings {
    /// Finds the part with the shared strings, if the workbook has one.
    pub fn of(parts: &mut Parts<'_>) -> Strings {
        let part = parts.related(&parts.main.clone(), "sharedStrings").pop();
        Strings { part, table: None, is_count_outdated: false }
    }

    /// Returns the way in which a sheet's XML stores text.
    pub fn storage(&self, sheet: &str) -> Storage {
        let [shared, inline, value] = &*CELL_TYPES;
        match &self.part {
            Some(_) if shared.is_match(sheet) => Storage::Shared,
            _ if inline.is_match(sheet) => Storage::Inline,
            _ if value.is_match(sheet) => Storage::Value,
            Some(_) => Storage::Shared,
            None => Storage::Inline,
        }
    }

    /// Returns the index of a text, which is added unless it is there already. Other cells may
    /// refer to an entry, so no entry is ever changed.
    pub fn index_of(&mut self, text: &str, parts: &mut Parts<'_>) -> Result<usize> {
        if let (Some(part), None) = (&self.part, &self.table) {
            self.table = Some(Table::read(&parts.text(part)?)?);
        }
        let Table { places, stored, added } =
            self.table.as_mut().expect("only a workbook with the part shares text");
        Ok(*places.entry(with_codes_escaped(text)).or_insert_with(|| {
            added.push(text.to_owned());
            *stored + added.len() - 1
        }))
    }

    /// Appends the new strings and corrects the counts, once all sheets are written.
    pub fn finish(self, parts: &mut Parts<'_>) -> Result<()> {
        let added = self.table.map(|table| table.added).unwrap_or_default();
        let Some(part) = self.part.filter(|_| self.is_count_outdated || !added.is_empty()) else {
            return Ok(());
        };
        let mut count = 0;
        for (_, sheet) in parts.sheets.clone() {
            count += references(&parts.text(&sheet)?);
        }
        parts.change(&part, |text, root, splices: &mut Splices<'_>| {
            let (p, items) = (prefix(&text[root.span.start..]), inside(text, root));
            let counts = [("count", count), ("uniqueCount", root.all("si").count() + added.len())];
            let tag =
                format!("{}>", text[root.span.start..items.start].trim_end_matches(['>', '/']));
            let stated = counts.into_iter().filter(|(name, _)| root.attribute(name).is_some());
            let tag = stated.fold(tag, |tag, (name, count)| {
                with_attribute(&tag, name, Some(&count.to_string()))
            });
            let end = root.all("si").last().map_or(items.start, |last| last.span.end);
            let new: String = added
                .iter()
                .map(|text| format!("<{p}si>{}</{p}si>", text_element(p, "t", text)))
                .collect();
            let (before, after) = (&text[items.start..end], &text[end..items.end]);
            splices.replace(root.span.clone(), format!("{tag}{before}{new}{after}</{p}sst>"));
            Ok(())
        })
    }
}

impl Table {
    fn read(xml: &str) -> Result<Table> {
        let mut table = Table::default();
        for item in tree(xml)?.all("si") {
            // Without `xml:space`, readers differ on the spaces around a text.
            if let [only] = item.children.as_slice()
                && only.name == "t"
                && (only.text.trim() == only.text || only.attribute("space") == Some("preserve"))
            {
                table.places.entry(only.text.clone()).or_insert(table.stored);
            }
            table.stored += 1;
        }
        Ok(table)
    }
}

/// Returns an element called `name` that holds a cell's text exactly.
pub fn text_element(prefix: &str, name: &str, text: &str) -> String {
    let space =
        if text.trim() != text || text.contains('\n') { r#" xml:space="preserve""# } else { "" };
    let content = partial_escape(with_codes_escaped(text)).replace('\r', "&#13;");
    format!("<{prefix}{name}{space}>{content}</{prefix}{name}>")
}

/// Escapes text that looks like a character code. Excel reads `_x000A_` as one character, unless
/// its first underscore is written as a code too. One code's last underscore can be the next code's
/// first.
pub fn with_codes_escaped(text: &str) -> String {
    let opens_code = |at: usize| match text.as_bytes().get(at..at + 7) {
        Some([b'_', b'x', digits @ .., b'_']) => digits.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    };
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if opens_code(at) { escaped.push_str("_x005F_") } else { escaped.push(character) }
    }
    escaped
}
