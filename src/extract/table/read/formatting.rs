//! Reads the merged cells and the struck-out text of an xlsx sheet. The sheet is streamed, because
//! it may have millions of cells.

use std::io::{BufRead, Cursor, Read};
use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::package::Package;
use crate::extract::table::formula::Area;
use crate::extract::table::grid::{Merge, position};
use crate::extract::xml::{self, Element};

/// A stretch of a cell's text, and whether it is struck out. `None` leaves that to the cell's style.
type Run = (String, Option<bool>);

/// What the sheets of one workbook share.
#[derive(Default)]
pub struct Styles {
    /// The numbers of the cell styles whose font is struck out.
    struck: FxHashSet<usize>,
    /// The shared strings that are made of runs, by their number.
    rich_strings: FxHashMap<usize, Vec<Run>>,
}

/// The formatting of one sheet that changes what it means.
#[derive(Default)]
pub struct Formatting {
    pub merges: Vec<Merge>,
    /// The cells with struck-out text, which stands between `~~`.
    pub struck: Vec<((u32, u32), String)>,
    /// The cells that each array formula or data table fills.
    pub arrays: Vec<Area>,
}

/// Collects the runs of one string.
#[derive(Default)]
struct Runs {
    runs: Vec<Run>,
    is_in_run: bool,
    is_in_text: bool,
}

impl Styles {
    /// Reads the styles and shared strings of the workbook whose part is `main`.
    pub fn read(package: &mut Package<'_>, main: &str) -> Styles {
        let sheet = package.related(main, "styles").ok().and_then(|mut all| all.pop());
        let sheet = sheet.unwrap_or_default();
        let list = |name: &str| sheet.child(name).map_or(&[][..], |list| &list.children);
        let is_struck = |style: &Element| {
            let font = style
                .attribute("fontId")
                .and_then(|id| list("fonts").get(id.parse::<usize>().ok()?));
            font.and_then(|font| font.child("strike"))
                .is_some_and(|strike| is_on(strike.attribute("val")))
        };
        let struck = (0..).zip(list("cellXfs")).filter(|(_, style)| is_struck(style));
        let mut styles =
            Styles { struck: struck.map(|(number, _)| number).collect(), ..Styles::default() };
        let strings = package.relations(main).into_iter().find(|part| part.kind == "sharedStrings");
        let (mut number, mut string) = (0, Runs::default());
        if let Some(strings) = strings.as_ref().and_then(|part| package.stream(&part.target)) {
            each_event(strings, |event| match event {
                Event::End(tag) if tag.local_name().as_ref() == "si" => {
                    let runs = std::mem::take(&mut string).runs;
                    styles.rich_strings.extend((!runs.is_empty()).then_some((number, runs)));
                    number += 1;
                }
                other => string.add(other),
            });
        }
        styles
    }

    fn may_strike(&self) -> bool {
        let mut runs = self.rich_strings.values().flatten();
        !self.struck.is_empty() || runs.any(|(_, is_struck)| *is_struck == Some(true))
    }
}

impl Formatting {
    /// Reads the sheet whose XML is in `part`.
    pub fn read(package: &mut Package<'_>, part: &str, styles: &Styles) -> Formatting {
        // Parsing the cells takes as long as all of calamine's work, and mostly finds nothing.
        let rest =
            package.stream(part).filter(|_| !styles.may_strike()).and_then(after_plain_cells);
        let quickly = rest.map(|rest| Formatting::parse(rest, styles));
        quickly
            .or_else(|| Some(Formatting::parse(package.stream(part)?, styles)))
            .unwrap_or_default()
    }

    fn parse(sheet: impl BufRead, styles: &Styles) -> Formatting {
        let mut formatting = Formatting::default();
        let (mut next_row, mut next_cell, mut cell) = (0, (0, 0), (0, 0));
        let (mut is_struck, mut is_shared, mut inline) = (false, false, Runs::default());
        let mut string_number: Option<String> = None;
        each_event(sheet, |event| match event {
            Event::Start(tag) if tag.local_name().as_ref() == "row" => {
                let number = attribute(tag, "r").and_then(|number| number.parse::<u32>().ok());
                next_cell = (number.map_or(next_row, |number| number.saturating_sub(1)), 0);
                next_row = next_cell.0.saturating_add(1);
            }
            Event::Start(tag) if tag.local_name().as_ref() == "c" => {
                cell = attribute(tag, "r").and_then(|name| position(&name)).unwrap_or(next_cell);
                next_cell = (cell.0, cell.1.saturating_add(1));
                let style = || attribute(tag, "s")?.parse().ok();
                is_struck =
                    !styles.struck.is_empty() && styles.struck.contains(&style().unwrap_or(0));
                is_shared =
                    !styles.rich_strings.is_empty() && attribute(tag, "t").as_deref() == Some("s");
            }
            Event::Start(tag) if tag.local_name().as_ref() == "v" && is_shared => {
                string_number = Some(String::new());
            }
            Event::Start(tag) if tag.local_name().as_ref() == "f" => {
                let is_array =
                    matches!(attribute(tag, "t").as_deref(), Some("array" | "dataTable"));
                formatting.arrays.extend(
                    attribute(tag, "ref").filter(|_| is_array).and_then(|area| Area::parse(&area)),
                );
            }
            Event::Start(tag) if tag.local_name().as_ref() == "mergeCell" => {
                formatting.merges.extend(attribute(tag, "ref").and_then(|area| merge(&area)));
            }
            Event::End(tag) if tag.local_name().as_ref() == "c" => {
                let number = string_number.take().and_then(|number| number.trim().parse().ok());
                let own = std::mem::take(&mut inline).runs;
                let runs =
                    number.and_then(|number| styles.rich_strings.get(&number)).unwrap_or(&own);
                formatting.struck.extend(marked(runs, is_struck).map(|text| (cell, text)));
            }
            other => match &mut string_number {
                Some(number) => xml::push_text(other, number),
                None => inline.add(other),
            },
        });
        formatting
    }
}

impl Runs {
    fn add(&mut self, event: &Event<'_>) {
        match (event, self.runs.last_mut().filter(|_| self.is_in_run)) {
            (Event::Start(tag), None) if tag.local_name().as_ref() == "r" => {
                self.runs.push(Run::default());
                self.is_in_run = true;
            }
            (Event::Start(tag), Some((_, is_struck))) => match tag.local_name().as_ref() {
                "rPr" => *is_struck = Some(false),
                "strike" => *is_struck = Some(is_on(attribute(tag, "val").as_deref())),
                name => self.is_in_text = name == "t",
            },
            (Event::End(tag), _) => {
                self.is_in_text = false;
                self.is_in_run &= tag.local_name().as_ref() != "r";
            }
            (other, Some((text, _))) if self.is_in_text => xml::push_text(other, text),
            _ => {}
        }
    }
}

/// Returns the XML that follows a sheet's cells, unless one of them may be struck out or an array.
fn after_plain_cells(mut sheet: impl BufRead) -> Option<impl BufRead> {
    const CHUNK_BYTES: u64 = 1 << 16;
    const END: &[u8] = b"</sheetData>";
    static TELLING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"</sheetData>|[<:]strike|["'](?:array|dataTable)"#)
            .expect("the pattern is valid")
    });
    let mut chunk = Vec::new();
    loop {
        chunk.clear();
        sheet
            .by_ref()
            .take(CHUNK_BYTES)
            .read_to_end(&mut chunk)
            .ok()
            .filter(|length| *length > 0)?;
        // A chunk ends with a tag, so that it cuts no match in two.
        sheet.read_until(b'>', &mut chunk).ok()?;
        if let Some(found) = TELLING.find(&chunk) {
            let rest = (found.as_bytes() == END).then(|| chunk[found.end()..].to_vec())?;
            return Some(Cursor::new(rest).chain(sheet));
        }
    }
}

/// A cell's text with its struck-out parts marked, or `None` if it has no such part.
fn marked(runs: &[Run], is_cell_struck: bool) -> Option<String> {
    let is_struck = |(text, own): &Run| own.unwrap_or(is_cell_struck) && !text.trim().is_empty();
    let mark = |run: &Run| if is_struck(run) { format!("~~{}~~", run.0) } else { run.0.clone() };
    (runs.iter().any(is_struck) || runs.is_empty() && is_cell_struck).then(|| {
        runs.iter().map(mark).collect::<String>().replace("~~~~", "").replace("_x000D_", "")
    })
}

/// Visits the events up to the first error. Calamine reads the same part, and reports that error.
fn each_event(part: impl BufRead, mut visit: impl FnMut(&Event<'_>)) {
    let (mut reader, mut buffer) = (Reader::from_reader(part), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    while let Ok(event) = reader.read_event_into(&mut buffer)
        && event != Event::Eof
    {
        visit(&event);
        buffer.clear();
    }
}

fn attribute<'a>(tag: &'a BytesStart<'_>, name: &str) -> Option<std::borrow::Cow<'a, str>> {
    Some(tag.try_get_attribute(name).ok()??.value)
}

fn is_on(value: Option<&str>) -> bool {
    !matches!(value, Some("0" | "false"))
}

fn merge(area: &str) -> Option<Merge> {
    let (first, last) = area.split_once(':')?;
    let (first, last) = (position(first)?, position(last)?);
    Some(Merge { rows: first.0..=last.0, columns: first.1..=last.1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_skipped_only_if_none_is_struck_out_or_an_array() {
        let merges = r#"<mergeCells><mergeCell ref="A1:B1"/></mergeCells></worksheet>"#;
        // The last cell lies at each place around the end of a chunk.
        for padding in 65_500..65_540 {
            let rest = |cell: &str| {
                let xml = format!("<sheetData>{}{cell}</sheetData>{merges}", " ".repeat(padding));
                let rest = after_plain_cells(Cursor::new(xml));
                rest.map(|rest| Formatting::parse(rest, &Styles::default()).merges.len())
            };
            assert_eq!(rest("<c><is><t>A strike</t></is></c>"), Some(1));
            assert_eq!(rest("<c><is><r><rPr><strike/></rPr></r></is></c>"), None);
            assert_eq!(rest("<c><f t='array' ref='A1:A2'/></c>"), None);
        }
    }
}
