//! Reads and replaces the parts, or zip entries, of a workbook.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::rc::Rc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::markup::{Splices, tree};
use crate::edit::refused;
use crate::extract::sheets::{Element, Package};
use crate::record::path;
use crate::util::error::Result;

/// Higher levels take much longer on a large sheet, and save little.
const COMPRESSION_LEVEL: i64 = 2;

/// An opened workbook, with the parts that have been changed so far.
pub struct Parts<'a> {
    bytes: &'a [u8],
    package: Package<'a>,
    /// The name of the workbook's main part.
    pub main: String,
    /// Each sheet's name and part.
    pub sheets: Vec<(String, String)>,
    /// The current text of each part that has been read, by name in lower case.
    read: BTreeMap<String, Rc<String>>,
    /// The changed parts, with `None` for a part that is removed.
    replaced: BTreeMap<String, Option<Rc<String>>>,
}

impl<'a> Parts<'a> {
    /// Opens a workbook and finds its sheets.
    pub fn open(bytes: &'a [u8]) -> Result<Parts<'a>> {
        let mut package = Package::open(bytes).map_err(|unread| refused(unread.detail))?;
        let main = package.main_part();
        let relations = package.relations(&main);
        let mut parts = Parts {
            bytes,
            package,
            main,
            sheets: Vec::new(),
            read: BTreeMap::new(),
            replaced: BTreeMap::new(),
        };
        let sheet = |sheet: &Element| {
            let relation = relations
                .iter()
                .find(|relation| Some(relation.id.as_str()) == sheet.attribute("id"))?;
            (relation.kind == "worksheet")
                .then_some((sheet.attribute("name")?.to_owned(), relation.target.clone()))
        };
        parts.sheets = tree(&parts.text(&parts.main.clone())?)?
            .find("sheet")
            .into_iter()
            .filter_map(sheet)
            .collect();
        Ok(parts)
    }

    /// Returns the names of all parts, in lower case.
    pub fn names(&self) -> Vec<String> {
        self.package.names().to_vec()
    }

    /// Returns the parts that `part` has a relationship of this kind to.
    pub fn related(&mut self, part: &str, kind: &str) -> Vec<String> {
        let relations =
            self.package.relations(part).into_iter().filter(|relation| relation.kind == kind);
        relations
            .map(|relation| relation.target)
            .filter(|target| self.package.has(target))
            .collect()
    }

    /// Returns a part's current text.
    pub fn text(&mut self, part: &str) -> Result<Rc<String>> {
        let key = part.to_lowercase();
        if let Some(known) = self.read.get(&key) {
            return Ok(Rc::clone(known));
        }
        let bytes = self.package.large_part(part).map_err(|unread| refused(unread.detail))?;
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        let text =
            text.ok_or_else(|| refused(format!("its part {part} is missing, or not in UTF-8")))?;
        Ok(Rc::clone(self.read.entry(key).or_insert(text.into())))
    }

    /// Replaces a part's text. A part whose text is unchanged is not rewritten.
    pub fn put(&mut self, part: &str, text: String) {
        if self.read.get(&part.to_lowercase()).is_none_or(|old| **old != text) {
            let text: Rc<String> = text.into();
            self.read.insert(part.to_lowercase(), Rc::clone(&text));
            self.replaced.insert(part.to_lowercase(), Some(text));
        }
    }

    /// Changes a part through splices. The part must be small enough to be parsed as a tree.
    pub fn change(
        &mut self,
        part: &str,
        work: impl FnOnce(&str, &Element, &mut Splices<'_>) -> Result<()>,
    ) -> Result<()> {
        let text = self.text(part)?;
        let mut splices = Splices::of(&text);
        work(&text, &tree(&text)?, &mut splices)?;
        self.put(part, splices.finish());
        Ok(())
    }

    /// Leaves a part out of the new workbook.
    pub fn remove(&mut self, part: &str) {
        self.replaced.insert(part.to_lowercase(), None);
    }

    /// Packs the new workbook, copying unchanged parts as they are.
    pub fn finish(self) -> Result<Vec<u8>> {
        let write = || {
            let (mut old, mut new) = (
                ZipArchive::new(Cursor::new(self.bytes))?,
                ZipWriter::new(Cursor::new(Vec::new())),
            );
            for (index, key) in self.package.names().iter().enumerate() {
                let part = old.by_index_raw(index)?;
                match self.replaced.get(key) {
                    None => new.raw_copy_file(part)?,
                    Some(None) => {}
                    Some(Some(text)) => {
                        let options = SimpleFileOptions::default()
                            .compression_method(CompressionMethod::Deflated)
                            .compression_level(Some(COMPRESSION_LEVEL));
                        new.start_file(String::from_utf8_lossy(part.name_raw()), options)?;
                        new.write_all(text.as_bytes())?;
                    }
                }
            }
            Ok(new.finish()?.into_inner())
        };
        write().map_err(|error: zip::result::ZipError| {
            refused(format!("it cannot be packed again: {error}"))
        })
    }
}

/// Returns the name of the part that lists the relationships of `part`.
pub fn relations_of(part: &str) -> String {
    path::join(path::folder(part), &format!("_rels/{}.rels", path::file_name(part)))
        .unwrap_or_default()
}
