//! Replaces a workbook's defined names and table references with the cells that they stand for.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::area::{Area, Position};
use super::references::{copied, references};
use crate::extract::package::Package;
use crate::extract::xml::Element;
use crate::record::Unread;

/// A name may be defined by other names, so deep.
const MAX_DEPTH: usize = 4;
/// The longest formula that Excel allows. Names are not expanded past it.
pub const MAX_LENGTH: usize = 8192;

/// Matches a string, or else a word with the sheet before it and the brackets after it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) "(?:[^"]|"")*"
        | (?: (?<sheet> '(?:[^']|'')+' | [\w.]+ ) ! )? (?<word> [\w.\\$]+ )
          (?<part> \[ (?: [^\[\]'] | '. | \[ (?:[^\[\]']|'.)* \] )* \] )? (?<call> \( )?"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static PART: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[((?:[^\[\]']|'.)+)\]").expect("the pattern is valid"));

/// The names of one workbook, in lower case.
#[derive(Default)]
pub struct Names {
    /// Each name's formula, by the sheet that it is limited to, or else by an empty text.
    defined: FxHashMap<(String, String), String>,
    tables: FxHashMap<String, ExcelTable>,
}

struct ExcelTable {
    sheet: String,
    area: Area,
    header_rows: u32,
    total_rows: u32,
    columns: Vec<String>,
}

impl Names {
    /// Reads the names and Excel tables of a workbook.
    pub fn read(package: &mut Package<'_>) -> Result<Names, Unread> {
        let main = package.main_part();
        let (workbook, parts) =
            (package.tree(&main)?.unwrap_or_default(), package.relations(&main));
        let (sheets, mut names) = (workbook.find("sheet"), Names::default());
        for name in workbook.find("definedName") {
            let sheet = name
                .attribute("localSheetId")
                .and_then(|index| sheets.get(index.parse::<usize>().ok()?)?.attribute("name"));
            let key =
                [sheet, name.attribute("name")].map(|text| text.unwrap_or_default().to_lowercase());
            names.defined.insert(key.into(), name.text.clone());
        }
        for sheet in sheets {
            let part = parts.iter().find(|part| Some(part.id.as_str()) == sheet.attribute("id"));
            let Some((sheet, part)) = sheet.attribute("name").zip(part) else { continue };
            names.tables.extend(
                package
                    .related(&part.target, "table")?
                    .iter()
                    .filter_map(|table| ExcelTable::of(table, sheet)),
            );
        }
        Ok(names)
    }

    /// Returns the formula of a cell with only plain references in it, as far as its names are
    /// known.
    pub fn expand(&self, formula: &str, sheet: &str, cell: Position) -> String {
        self.expand_within(formula, sheet, cell, MAX_DEPTH)
    }

    fn expand_within(&self, formula: &str, sheet: &str, cell: Position, depth: usize) -> String {
        if depth == 0 || self.defined.is_empty() && self.tables.is_empty() {
            return formula.to_owned();
        }
        let meaning = |token: &Captures<'_>| {
            let word = token.name("word").filter(|_| token.name("call").is_none())?;
            // In `B:B`, the letters are columns even if a name is spelt so too.
            if word.len() <= 3
                && (formula[..word.start()].ends_with(':')
                    || formula[word.end()..].starts_with(':'))
            {
                return None;
            }
            let word = word.as_str().to_lowercase();
            if let Some(table) = self.tables.get(&word) {
                return table
                    .reference(token.name("part").map_or("", |part| part.as_str()), cell.0);
            }
            let written =
                token.name("sheet").map(|name| name.as_str().trim_matches('\'').replace("''", "'"));
            let scopes = [written.as_deref().unwrap_or(sheet).to_lowercase(), String::new()];
            let defined =
                scopes.into_iter().find_map(|scope| self.defined.get(&(scope, word.clone())))?;
            // A name's relative references are saved as they would be in A1.
            let text = self.expand_within(&copied(defined, (0, 0), cell)?, sheet, cell, depth - 1);
            let is_one_reference = is_one_reference(&text);
            Some(if is_one_reference { text } else { format!("({text})") })
        };
        let mut length = formula.len();
        let replaced = TOKEN.replace_all(formula, |token: &Captures<'_>| {
            let text = (length <= MAX_LENGTH).then(|| meaning(token)).flatten();
            length += text.as_ref().map_or(0, String::len);
            text.unwrap_or_else(|| token[0].to_owned())
        });
        replaced.into_owned()
    }
}

impl ExcelTable {
    fn of(table: &Element, sheet: &str) -> Option<(String, ExcelTable)> {
        let count = |name: &str| table.attribute(name).and_then(|count| count.parse().ok());
        let columns = table.find("tableColumn").into_iter();
        let own = ExcelTable {
            sheet: sheet.to_owned(),
            area: Area::of(table)?,
            header_rows: count("headerRowCount").unwrap_or(1).min(1),
            total_rows: count("totalsRowCount").unwrap_or(0).min(1),
            columns: columns
                .map(|column| column.attribute("name").unwrap_or_default().to_lowercase())
                .collect(),
        };
        Some((table.attribute("displayName")?.to_lowercase(), own))
    }

    /// The cells that a part such as `[[#This Row],[hp]]` means in a formula in `row`.
    fn reference(&self, part: &str, row: u32) -> Option<String> {
        let ((top, bottom), (left, right)) = (self.area.rows(), self.area.columns());
        let data = (top + self.header_rows, bottom.checked_sub(self.total_rows)?);
        let (mut rows, mut columns, mut is_this_row) = (Vec::new(), Vec::new(), false);
        for item in PART.captures_iter(part) {
            match item[1].to_lowercase().as_str() {
                "#all" => rows.extend([top, bottom]),
                "#data" => rows.extend([data.0, data.1]),
                "#headers" => rows.push(top),
                "#totals" => rows.push(bottom),
                "#this row" => is_this_row = true,
                name => {
                    let name = name
                        .split("''")
                        .map(|piece| piece.replace('\'', ""))
                        .collect::<Vec<_>>()
                        .join("'");
                    columns.push(left + self.columns.iter().position(|own| *own == name)? as u32);
                }
            }
        }
        let extent = |lines: &[u32]| lines.iter().copied().min().zip(lines.iter().copied().max());
        let area = Area::fixed(
            if is_this_row { (row, row) } else { extent(&rows).unwrap_or(data) },
            extent(&columns).unwrap_or((left, right)),
        );
        let mut text = area.to_string();
        if is_this_row {
            text = text.replace(&format!("${}", row + 1), &(row + 1).to_string());
        }
        Some(format!("'{}'!{text}", self.sheet.replace('\'', "''")))
    }
}

/// Whether a formula is nothing but one reference, which brackets would turn into a value.
fn is_one_reference(formula: &str) -> bool {
    references(formula).next().is_some_and(|only| {
        let before = formula[..only.span.start].trim_end_matches('!');
        only.span.end == formula.len()
            && before.trim_matches('\'').replace("''", "'") == only.sheet.unwrap_or_default()
    })
}
