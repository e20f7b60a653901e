//! Reads the summary that opens a package: its versions and where its tables are.

use std::collections::HashMap;

use super::cursor::Cursor;
use super::version::{self, ObjectVersion};
use super::{MAGIC, PackageError};

/// The flags for properties without tags and for stripped editor data. Only the cooker sets them.
const COOKED_FLAGS: u32 = 0x0000_2000 | 0x8000_0000;

/// The header of a package.
#[derive(Default)]
pub struct Summary {
    /// The object version that the package was saved with.
    pub version: ObjectVersion,
    /// The number of each custom version, by its GUID.
    pub custom_versions: HashMap<[u32; 4], i32>,
    /// The engine's version, such as `5.3.2`. It is empty if it is not recorded.
    pub engine: String,
    /// The table of names.
    pub names: Table,
    /// The table of soft object paths.
    pub soft_paths: Table,
    /// The table of exports.
    pub exports: Table,
    /// The table of imports.
    pub imports: Table,
    /// The table of packages that are loaded on demand.
    pub soft_packages: Table,
}

/// Where a table is in the file.
#[derive(Default, Clone, Copy)]
pub struct Table {
    /// How many entries the table has.
    pub count: usize,
    start_byte: usize,
}

impl Summary {
    /// Reads the header at the start of a package.
    pub fn read(bytes: &[u8]) -> Result<Self, PackageError> {
        let damaged = |reason: &str| PackageError::Damaged(reason.to_owned());
        let broken = || damaged("its header is cut short or garbled");
        let Some(rest) = bytes.strip_prefix(&MAGIC) else {
            return Err(damaged(if bytes.starts_with(b"version https://git-lfs") {
                "it is a Git LFS placeholder; `git lfs pull` fetches the asset"
            } else {
                "it does not start like one"
            }));
        };
        let cursor = &mut Cursor::new(rest);
        let format = cursor.i32().ok_or_else(broken)?;
        if !(-9..=-2).contains(&format) {
            return Err(PackageError::Version(format!("file format {format}")));
        }
        let version = match read_versions(cursor, format).ok_or_else(broken)? {
            (0, 0) => return Err(PackageError::Cooked),
            (ue4 @ version::OLDEST..=version::NEWEST_UE4, 0) => ue4,
            (_, ue5 @ version::OLDEST_UE5..=version::NEWEST_UE5) => ue5,
            (ue4, 0) => {
                return Err(PackageError::Version(format!("Unreal Engine 4 object version {ue4}")));
            }
            (_, ue5) => {
                return Err(PackageError::Version(format!("Unreal Engine 5 object version {ue5}")));
            }
        };
        let mut summary = Self { version, ..Self::default() };
        if summary.read_to_flags(cursor, format).ok_or_else(broken)? & COOKED_FLAGS != 0 {
            return Err(PackageError::Cooked);
        }
        summary.read_tables(cursor).ok_or_else(broken)?;
        // Studios add fields of their own to the summary, and the objects can be read without the
        // engine's name.
        summary.engine = read_engine(cursor, version).unwrap_or_default();
        Ok(summary)
    }

    fn read_to_flags(&mut self, cursor: &mut Cursor, format: i32) -> Option<u32> {
        // The hash and the size of the header.
        cursor.skip_if(self.version >= version::SAVED_HASH, 20 + 4)?;
        for _ in 0..cursor.count()? {
            let guid = if format == -2 { [0, 0, 0, cursor.u32()?] } else { cursor.guid()? };
            self.custom_versions.insert(guid, cursor.i32()?);
            if (-5..=-3).contains(&format) {
                let _label = cursor.string()?;
            }
        }
        cursor.skip_if(self.version < version::SAVED_HASH, 4)?; // The size of the header.
        let _package_name = cursor.string()?;
        cursor.u32()
    }

    fn read_tables(&mut self, cursor: &mut Cursor) -> Option<()> {
        self.names = Table::locate(cursor)?;
        if self.version >= version::SOFT_PATH_TABLE {
            self.soft_paths = Table::locate(cursor)?;
        }
        if self.version >= version::LOCALIZATION_ID {
            cursor.string()?;
        }
        cursor.skip_if(self.version >= version::GATHERED_TEXT, 8)?;
        self.exports = Table::locate(cursor)?;
        self.imports = Table::locate(cursor)?;
        cursor.skip_if(self.version >= version::VERSE_CELLS, 16)?;
        cursor.skip_if(self.version >= version::METADATA_OFFSET, 4)?;
        cursor.skip(4)?; // Where the dependencies are.
        if self.version >= version::SOFT_PACKAGES {
            self.soft_packages = Table::locate(cursor)?;
        }
        Some(())
    }
}

fn read_versions(cursor: &mut Cursor, format: i32) -> Option<(ObjectVersion, ObjectVersion)> {
    cursor.skip_if(format != -4, 4)?; // The version for Unreal Engine 3.
    let ue4 = cursor.i32()?;
    let ue5 = if format <= -8 { cursor.i32()? } else { 0 };
    let _licensee = cursor.i32()?;
    Some((ue4, ue5))
}

fn read_engine(cursor: &mut Cursor, version: ObjectVersion) -> Option<String> {
    cursor.skip_if(version >= version::SEARCHABLE_NAMES, 4)?;
    cursor.skip(4)?; // Where the thumbnails are.
    cursor.skip_if(version >= version::IMPORT_HIERARCHIES, 8)?;
    cursor.skip_if(version < version::SAVED_HASH, 16)?; // The GUID that the hash replaced.
    cursor.skip_if(version >= version::PERSISTENT_GUID, 16)?;
    let has_owner = (version::PERSISTENT_GUID..version::IMPORT_PACKAGE_NAME).contains(&version);
    cursor.skip_if(has_owner, 16)?;
    let generations = cursor.count()?;
    cursor.skip(generations.checked_mul(8)?)?;
    let (major, minor, patch) = (cursor.u16()?, cursor.u16()?, cursor.u16()?);
    (version >= version::ENGINE_VERSION && (4..=6).contains(&major))
        .then(|| format!("{major}.{minor}.{patch}"))
}

impl Table {
    fn locate(cursor: &mut Cursor) -> Option<Self> {
        Some(Self { count: cursor.size()?, start_byte: cursor.size()? })
    }

    /// Reads every entry. The list grows as entries are found, so a false count reserves nothing.
    pub fn read<'a, T>(
        self,
        bytes: &'a [u8],
        what: &str,
        mut read_entry: impl FnMut(&mut Cursor<'a>) -> Option<T>,
    ) -> Result<Vec<T>, PackageError> {
        let mut cursor = Cursor::new(bytes.get(self.start_byte..).unwrap_or_default());
        let entries: Option<_> = (0..self.count).map(|_| read_entry(&mut cursor)).collect();
        entries.ok_or_else(|| {
            PackageError::Damaged(format!("its list of {what} is cut short or garbled"))
        })
    }
}
