//! Turns the indexes in a package into names, paths and references, and limits how much work one
//! file can cause.

use std::cell::Cell;

use super::cursor::Cursor;
use super::summary::Summary;
use super::version::{self, Custom, ObjectVersion};
use super::{PackageError, Reference};

/// How much work each byte of a file allows. Four bytes can stand for a long path, and several
/// objects can claim the same bytes, so the file's size alone limits nothing. Instead, every string
/// and value is charged roughly the memory that it takes.
const BUDGET_PER_BYTE: usize = 64;
const BASE_BUDGET: usize = 1 << 20;
/// What one value is charged, besides its text.
pub const VALUE_COST: usize = 32;

/// Unreal's limit of 1024 characters, in UTF-8.
const MAX_NAME_BYTES: usize = 3 * 1024;

/// The tables that indexes in a package refer to, and what is left of its budget.
pub struct Context<'a> {
    /// The package's object version.
    pub version: ObjectVersion,
    summary: &'a Summary,
    names: Vec<String>,
    soft_paths: Vec<String>,
    budget: Cell<usize>,
}

impl<'a> Context<'a> {
    /// Reads the tables of names and soft paths.
    pub fn read(bytes: &[u8], summary: &'a Summary) -> Result<Self, PackageError> {
        let version = summary.version;
        let names = summary.names.read(bytes, "names", |cursor| {
            let name = cursor.string().filter(|name| name.len() <= MAX_NAME_BYTES)?;
            cursor.skip_if(version >= version::NAME_HASHES, 4)?;
            Some(name)
        })?;
        let budget =
            Cell::new(bytes.len().saturating_mul(BUDGET_PER_BYTE).saturating_add(BASE_BUDGET));
        let mut context = Self { version, summary, names, soft_paths: Vec::new(), budget };
        context.soft_paths = summary
            .soft_paths
            .read(bytes, "soft references", |cursor| context.soft_path(cursor))?;
        Ok(context)
    }

    /// Whether the package was saved at or after a custom version.
    pub fn has(&self, step: Custom) -> bool {
        self.summary.custom_versions.get(&step.guid).is_some_and(|&number| number >= step.number)
    }

    /// Takes `cost` from the budget. Once this has failed it always fails, which ends every loop
    /// that reads values.
    pub fn spend(&self, cost: usize) -> Option<()> {
        let left = self.budget.get().checked_sub(cost).filter(|&left| left > 0);
        self.budget.set(left.unwrap_or(0));
        left.map(drop)
    }

    /// Reads a string, and charges its length.
    pub fn string(&self, cursor: &mut Cursor) -> Option<String> {
        self.spend(0)?;
        let before = cursor.remaining();
        let text = cursor.string()?;
        self.spend(before - cursor.remaining())?;
        Some(text)
    }

    /// Reads a name with its number, which is stored apart and counted from one: `Door` and 3 give
    /// `Door_2`.
    pub fn name(&self, cursor: &mut Cursor) -> Option<String> {
        let (stem, number) = self.name_parts(cursor)?;
        self.spend(stem.len())?;
        Some(
            number
                .checked_sub(1)
                .map_or_else(|| stem.to_owned(), |number| format!("{stem}_{number}")),
        )
    }

    /// Reads a name without its number, which is enough to tell a type.
    pub fn stem(&self, cursor: &mut Cursor) -> Option<&str> {
        self.name_parts(cursor).map(|(stem, _)| stem)
    }

    fn name_parts(&self, cursor: &mut Cursor) -> Option<(&str, u32)> {
        self.spend(8)?;
        Some((self.names.get(cursor.size()?)?, cursor.u32()?))
    }

    /// Reads an index of an import or export. The inner `None` is a reference to nothing.
    pub fn reference(&self, cursor: &mut Cursor) -> Option<Option<Reference>> {
        let number = cursor.i32()?;
        let Some(index) = usize::try_from(number.unsigned_abs()).ok()?.checked_sub(1) else {
            return Some(None);
        };
        if number < 0 {
            (index < self.summary.imports.count).then_some(Some(Reference::Import(index)))
        } else {
            (index < self.summary.exports.count).then_some(Some(Reference::Export(index)))
        }
    }

    /// Reads a soft object path, which is empty if it points to nothing.
    pub fn soft_path(&self, cursor: &mut Cursor) -> Option<String> {
        if !self.soft_paths.is_empty() {
            let path = self.soft_paths.get(cursor.size()?)?;
            self.spend(path.len())?;
            return Some(path.clone());
        }
        if self.version < version::SOFT_PATH_NAMES {
            return self
                .string(cursor)
                .map(|path| if path == "None" { String::new() } else { path });
        }
        let mut path = self.asset_path(cursor)?;
        let inner = self.string(cursor)?;
        if !path.is_empty() && !inner.is_empty() {
            path.extend([":", &inner]);
        }
        Some(path)
    }

    fn asset_path(&self, cursor: &mut Cursor) -> Option<String> {
        let mut path = self.name(cursor)?;
        if self.version >= version::SPLIT_SOFT_PATHS {
            let asset = self.name(cursor)?;
            if asset != "None" {
                path.extend([".", &asset]);
            }
        }
        Some(if path == "None" { String::new() } else { path })
    }
}
