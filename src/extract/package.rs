//! The containers of Office files. What is inside decides how one is read, whatever its extension says.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::unread::{MEGABYTE, over_limit, unreadable};
use super::xml::{self, Element};
use crate::record::{Unread, path};
use crate::util::decode;

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
pub const COMPOUND_MAGIC: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// Of all parts that hold text. Pictures are never unpacked, and do not count.
const MAX_UNPACKED_MEGABYTES: u64 = 1024;
/// Of one part that is read into a tree.
const MAX_TREE_MEGABYTES: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
    Word,
}

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's name in lower case with `/`, at its index in the archive.
    names: Vec<String>,
}

pub fn identify(bytes: &[u8]) -> Result<Contents, Unread> {
    if bytes.starts_with(COMPOUND_MAGIC) {
        let has_stream = |name: &str| {
            memchr::memmem::find(
                bytes,
                &name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
            )
            .is_some()
        };
        return match () {
            () if has_stream("EncryptedPackage") => Err(encrypted()),
            () if has_stream("WordDocument") => Err(Unread::unsupported(
                "Word's old .doc format; open it in Word or LibreOffice and save it as .docx",
            )),
            () => Ok(Contents::Xls),
        };
    }
    let mut package = Package::open(bytes)?;
    let main = package.main_part();
    match main.as_str() {
        _ if package.has("content.xml") => {
            match package.bytes("mimetype")?.is_some_and(|kind| kind.ends_with(b"spreadsheet")) {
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

pub fn encrypted() -> Unread {
    unreadable("it is encrypted; save a copy without a password")
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Package<'a>, Unread> {
        let damaged = |error: zip::result::ZipError| {
            unreadable(format!("it is cut off or damaged ({error})"))
        };
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut names, mut unpacked) = (Vec::new(), 0_u64);
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(damaged)?;
            let name = String::from_utf8_lossy(part.name_raw()).replace('\\', "/").to_lowercase();
            unpacked = unpacked.saturating_add(
                if name.contains("/media/") || name.starts_with("pictures/") {
                    0
                } else {
                    part.size()
                },
            );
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

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&name.to_lowercase())
    }

    /// The part that the package says is its document.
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

    fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>, Unread> {
        self.unpack(name, MAX_TREE_MEGABYTES)
    }

    /// Such as a sheet, which is never read into a tree whole.
    pub fn large_part(&mut self, name: &str) -> Result<Option<Vec<u8>>, Unread> {
        self.unpack(name, MAX_UNPACKED_MEGABYTES)
    }

    fn unpack(&mut self, name: &str, most_megabytes: u64) -> Result<Option<Vec<u8>>, Unread> {
        let Some(index) = self.names.iter().position(|own| *own == name.to_lowercase()) else {
            return Ok(None);
        };
        let damaged = |cause: String| unreadable(format!("its part {name} is damaged ({cause})"));
        let part = self.archive.by_index(index).map_err(|error| damaged(error.to_string()))?;
        let mut bytes = Vec::new();
        // The size that an archive states may be a lie.
        part.take(most_megabytes * MEGABYTE + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| damaged(error.to_string()))?;
        if bytes.len() as u64 > most_megabytes * MEGABYTE {
            return Err(over_limit(format!(
                "its part {name} unpacks to over the limit of {most_megabytes} MB"
            )));
        }
        Ok(Some(bytes))
    }

    /// `None` for a part that is not there.
    pub fn tree(&mut self, name: &str) -> Result<Option<Element>, Unread> {
        let parse = |bytes: Vec<u8>| xml::parse(&decode::to_text(bytes));
        self.bytes(name)?.map(parse).transpose().map_err(|error| {
            unreadable(format!("its part {name} is not valid XML: {}", error.cause))
        })
    }

    /// What a part points at. The package's own relations are those of the part with no name.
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

pub struct Relation {
    pub id: String,
    /// The last word of its type, which is the same in strict and transitional files.
    pub kind: String,
    /// A part's full name, or an address outside.
    pub target: String,
}
