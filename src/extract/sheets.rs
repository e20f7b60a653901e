//! A file's tables with the places of their cells, for what writes to them.

use super::builder::Builder;
use super::format::TextFormat;
use super::package::{self, Contents};
use super::{Extractors, Format, table};
use crate::decode::HEAD_BYTES;
use crate::record::Kind;

pub use super::package::Package;
pub use super::table::located::*;
pub use super::xml::{Element, parse as parse_xml};

const EDITABLE: &str = "only xlsx, xlsm, CSV and tab-separated text can be";

impl Extractors {
    /// An error says why the file is none that can be edited.
    pub fn book(&self, path: &str, bytes: &[u8]) -> Result<Book, String> {
        let mut builder = Builder::new(path, Kind::File);
        let sheets = match self.identify(path, &bytes[..bytes.len().min(HEAD_BYTES)], bytes.len() as u64) {
            Format::Unread(unread) => Err(unread),
            Format::Office => match package::identify(bytes).map_err(|unread| unread.detail)? {
                Contents::Xlsx => table::read::workbook(bytes, Contents::Xlsx),
                _ => return Err(format!("{EDITABLE}; save it as one of those")),
            },
            Format::Text(TextFormat::Delimited | TextFormat::MaybeTabbed) => {
                let text = self.decode(bytes.to_vec(), &mut builder);
                table::read::delimited(&text, &mut builder).map(|sheet| vec![sheet])
            }
            _ => return Err(EDITABLE.into()),
        };
        let book = Book::of(sheets.map_err(|unread| unread.detail)?, &self.table_rules(path), &mut builder);
        let problems = builder.finish("", String::new()).problems;
        problems
            .into_iter()
            .find(|problem| problem.code == "unclosed-quote")
            .map_or(Ok(book), |problem| Err(problem.message))
    }
}
