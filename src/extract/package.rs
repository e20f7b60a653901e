//! Opens the containers of Office files. The contents decide how a file is read, whatever its
//! extension says.

use std::io::{BufRead, BufReader, Cursor, Read};

use zip::ZipArchive;

use super::unread::{MEGABYTE, over_limit, unreadable};
use super::xml::{self, Element};
use crate::record::{Unread, path};
use crate::util::decode;

/// The first bytes of a zip archive, such as an xlsx or docx file.
pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The first bytes of a compound file, such as an xls file or an encrypted xlsx file.
pub const COMPOUND_MAGIC: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// The limit for all parts that hold text, together. Pictures are never unpacked, and do not count.
const MAX_UNPACKED_MEGABYTES: u64 = 1024;
/// The limit for one part that is parsed into a tree.
const MAX_TREE_MEGABYTES: u64 = 64;

/// Which kind of Office file a container holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
    Word,
}

/// An open zip archive. Its files are called parts.
pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's name in lower case with `/`, at its index in the archive.
    names: Vec<String>,
}

/// Tells which kind of Office file `bytes` are, or why they cannot be read.
pub fn identify(bytes: &[u8]) -> Result<Contents, Unread> {
    if bytes.starts_with(COMPOUND_MAGIC) {
        let has_stream = |name: &str| {
            memchr::memmem::find(
                bytes,
                &name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
            )
            .is_some()
        };
        return if has_stream("EncryptedPackage") {
            Err(encrypted())
        } else if has_stream("WordDocument") {
            Err(Unread::unsupported(
                "Word's old .doc format; open it in Word or LibreOffice and save it as .docx",
            ))
        } else {
            Ok(Contents::Xls)
        };
    }
    let mut package = Package::open(bytes)?;
    let main = package.main_part();
    match main.as_str() {
        _ if package.has("content.xml") => {
            match package
                .unpack("mimetype", MAX_TREE_MEGABYTES)?
                .is_some_and(|kind| kind.ends_with(b"spreadsheet"))
            {
                true => Ok(Contents::Ods),
                false => Err(Unread::unsupported(
                    "an OpenDocument file that is no spreadsheet; save it as .docx",
                )),
            }
        }
        _ if !package.has(&main) => {
            Err(unreadable("a zip archive with no workbook or Word document in it"))
        }
        name if name.ends_with(".bin") => Ok(Contents::Xlsb),
        name if name.contains("workbook") => Ok(Contents::Xlsx),
        name if name.contains("document") => Ok(Contents::Word),
        _ => Err(Unread::unsupported(
            "an Office file that is neither a workbook nor a Word document",
        )),
    }
}

/// The reason for not reading a file that needs a password.
pub fn encrypted() -> Unread {
    unreadable("it is encrypted; save a copy without a password")
}

impl<'a> Package<'a> {
    /// Opens a zip archive. Fails if it is damaged or would unpack to more than the limit.
    pub fn open(bytes: &'a [u8]) -> Result<Package<'a>, Unread> {
        let damaged = |error: zip::result::ZipError| {
            unreadable(format!("it is cut off or damaged ({error})"))
        };
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut names = Vec::new();
        let mut unpacked = 0_u64;
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(damaged)?;
            let name = String::from_utf8_lossy(part.name_raw()).replace('\\', "/").to_lowercase();
            if !name.contains("/media/") && !name.starts_with("pictures/") {
                unpacked = unpacked.saturating_add(part.size());
            }
            names.push(name);
        }
        if unpacked > MAX_UNPACKED_MEGABYTES * MEGABYTE {
            return Err(over_limit(format!(
                "it unpacks to {} MB, over the limit of {MAX_UNPACKED_MEGABYTES} MB",
                unpacked / MEGABYTE
            )));
        }
        Ok(Package { archive, names })
    }

    /// The names of all parts, in lower case.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether there is a part of this name, in any letter case.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&name.to_lowercase())
    }

    /// The name of the part that holds the document or workbook. It is empty if there is none.
    pub fn main_part(&mut self) -> String {
        let named = self
            .relations("")
            .into_iter()
            .find(|relation| relation.kind == "officeDocument")
            .map(|relation| relation.target);
        let usual = || {
            ["xl/workbook.xml", "xl/workbook.bin", "word/document.xml"]
                .into_iter()
                .find(|name| self.has(name))
                .map(String::from)
        };
        named.or_else(usual).unwrap_or_default()
    }

    /// Unpacks a part that is not XML. Returns `None` if the part is missing.
    pub fn part(&mut self, name: &str) -> Result<Option<Vec<u8>>, Unread> {
        self.unpack(name, MAX_TREE_MEGABYTES)
    }

    /// Opens a part to be read a piece at a time. Returns `None` if it is missing or damaged.
    pub fn stream(&mut self, name: &str) -> Option<impl BufRead> {
        let index = self.names.iter().position(|own| *own == name.to_lowercase())?;
        let part = self.archive.by_index(index).ok()?;
        Some(BufReader::with_capacity(1 << 16, part.take(MAX_UNPACKED_MEGABYTES * MEGABYTE)))
    }

    /// Parses the XML parts that `part` has a relation of this kind to.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<Vec<Element>, Unread> {
        let wanted = self.relations(part).into_iter().filter(|relation| relation.kind == kind);
        wanted.filter_map(|relation| self.tree(&relation.target).transpose()).collect()
    }

    /// Unpacks a part that is too large to parse into a tree, such as a sheet. Returns `None` if
    /// the part is missing.
    pub fn large_part(&mut self, name: &str) -> Result<Option<Vec<u8>>, Unread> {
        self.unpack(name, MAX_UNPACKED_MEGABYTES)
    }

    fn unpack(&mut self, name: &str, max_megabytes: u64) -> Result<Option<Vec<u8>>, Unread> {
        let Some(index) = self.names.iter().position(|own| *own == name.to_lowercase()) else {
            return Ok(None);
        };
        let damaged = |cause: String| unreadable(format!("its part {name} is damaged ({cause})"));
        let part = self.archive.by_index(index).map_err(|error| damaged(error.to_string()))?;
        let mut bytes = Vec::new();
        // The size that an archive states may be false.
        part.take(max_megabytes * MEGABYTE + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| damaged(error.to_string()))?;
        if bytes.len() as u64 > max_megabytes * MEGABYTE {
            return Err(over_limit(format!(
                "its part {name} unpacks to over the limit of {max_megabytes} MB"
            )));
        }
        Ok(Some(bytes))
    }

    /// Parses an XML part. Returns `None` if the part is missing.
    pub fn tree(&mut self, name: &str) -> Result<Option<Element>, Unread> {
        let parse = |bytes: Vec<u8>| xml::parse(&decode::to_text(bytes));
        self.unpack(name, MAX_TREE_MEGABYTES)?.map(parse).transpose().map_err(|error| {
            unreadable(format!("its part {name} is not valid XML: {}", error.cause))
        })
    }

    /// The relations of a part. An empty name gives those of the package itself.
    pub fn relations(&mut self, part: &str) -> Vec<Relation> {
        let list = path::join(path::folder(part), &format!("_rels/{}.rels", path::file_name(part)))
            .unwrap_or_default();
        let relation = |element: &Element| {
            let written = element.attribute("Target")?;
            let target = match written.strip_prefix('/') {
                _ if element.attribute("TargetMode") == Some("External") => written.to_owned(),
                Some(full) => full.to_owned(),
                None => path::join(path::folder(part), written)?,
            };
            Some(Relation {
                id: element.attribute("Id")?.to_owned(),
                kind: path::file_name(element.attribute("Type")?).to_owned(),
                target,
            })
        };
        self.tree(&list)
            .ok()
            .flatten()
            .unwrap_or_default()
            .children
            .iter()
            .filter_map(relation)
            .collect()
    }
}

/// A reference from one part to another part, or to an address outside the package.
pub struct Relation {
    /// The id by which the part's XML names the relation.
    pub id: String,
    /// The last word of its type, which is the same in strict and transitional files.
    pub kind: String,
    /// A part's full name, or an address outside.
    pub target: String,
}
