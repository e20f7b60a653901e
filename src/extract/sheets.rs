//! Reads a file's tables with the positions of their cells, for the code that edits them.

use super::builder::Builder;
use super::format::TextFormat;
use super::masking::mask_extraction;
use super::package::{self, Contents};
use super::{Extractors, ReadAs, table};
use crate::record::code::UNCLOSED_QUOTE;
use crate::record::{Format, Kind};
use crate::util::decode::HEAD_BYTES;
use crate::util::secrets::{Context, is_key_store};

pub use super::package::Package;
pub use super::table::located::*;
pub use super::xml::{Element, parse as parse_xml};

const EDITABLE: &str = "only xlsx, xlsm, CSV, tab-separated text, JSON, YAML and TOML can be";

impl Extractors {
    /// Reads the tables of a file. An error says why the file cannot be edited.
    pub fn book(&self, path: &str, bytes: &[u8]) -> Result<TableFile, String> {
        let mut builder = Builder::new(path, Kind::File);
        let sheets =
            match self.identify(path, &bytes[..bytes.len().min(HEAD_BYTES)], bytes.len() as u64) {
                ReadAs::Unread(unread) => Err(unread),
                ReadAs::Office => match package::identify(bytes).map_err(|unread| unread.detail)? {
                    Contents::Xlsx => {
                        table::read::workbook(bytes, Contents::Xlsx).map(|book| book.sheets)
                    }
                    _ => return Err(format!("{EDITABLE}; save it as one of those")),
                },
                ReadAs::Text(TextFormat::Delimited | TextFormat::MaybeTabbed) => {
                    let text = self.decode(bytes.to_vec(), &mut builder);
                    table::read::delimited(&text, &mut builder).map(|sheet| vec![sheet])
                }
                _ => return Err(EDITABLE.into()),
            };
        let book = TableFile::of(
            sheets.map_err(|unread| unread.detail)?,
            &self.table_rules(path),
            &mut builder,
        );
        let problems = builder.finish(Default::default(), String::new()).problems;
        problems
            .into_iter()
            .find(|problem| problem.code == UNCLOSED_QUOTE.name)
            .map_or(Ok(book), |problem| Err(problem.message))
    }

    /// The secrets that indexing finds in a workbook that has these sheets and no formulas.
    pub fn secrets_in_sheets(&self, path: &str, sheets: Vec<Sheet>) -> Vec<String> {
        let mut builder = Builder::new(path, Kind::File);
        table::add_sheets(sheets, false, &self.table_rules(path), &mut builder);
        let mut extraction = builder.finish(Format::Workbook, String::new());
        let context = Context { is_code: false, is_key_store: is_key_store(path) };
        mask_extraction(&mut extraction, Vec::new(), context, false);
        extraction.secrets
    }
}
