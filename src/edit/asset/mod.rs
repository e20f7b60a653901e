//! Edits the values that are saved in scenes, assets and data files.
//!
//! A site's values are read into a [`Literal`], changed in memory, and compared with what they were.
//! Only the differences are spliced into the text. Each engine's [`Dialect`] says where its values
//! are and how it writes them.

mod assign;
mod cocos;
mod data;
mod dialect;
mod finder;
mod godot;
mod item;
mod ldtk;
mod literal;
mod overrides;
mod places;
mod setter;
mod syntax;
mod tiled;
mod types;
mod unity;

use super::{Text, refused};
use crate::record::{Engine, Format};
use crate::util::error::Result;
use dialect::Dialect;

pub use assign::{Action, Assigner};
pub use dialect::{Change, Site, Target};
pub use finder::Lookup;
pub use literal::{Literal, Step, parse_path};
pub use types::{Enum, Field, Type};

/// A file whose saved values can be edited.
pub struct AssetFile {
    text: Text,
    format: Format,
    dialect: Box<dyn Dialect>,
}

fn parse(text: &str, format: &Format) -> Result<Box<dyn Dialect>> {
    let text = text.to_owned();
    Ok(match format.engine() {
        Some(Engine::Unity) => Box::new(unity::UnityFile::parse(text)),
        Some(Engine::Godot) => Box::new(godot::GodotFile::parse(text)?),
        Some(Engine::Cocos) => Box::new(cocos::CocosFile::parse(text)?),
        Some(Engine::Tiled) => Box::new(tiled::TiledFile::parse(text)?),
        Some(Engine::Ldtk) => Box::new(ldtk::LdtkFile::parse(text)?),
        Some(Engine::Unreal) | None => Box::new(data::DataFile::parse(text, format)?),
    })
}

impl AssetFile {
    /// Whether files of a format have values that this edits.
    pub fn takes(format: &Format) -> bool {
        format.engine().is_some_and(|engine| engine != Engine::Unreal)
            || matches!(format, Format::Json | Format::Yaml | Format::Toml)
    }

    pub fn open(text: Text, format: &Format) -> Result<AssetFile> {
        Ok(AssetFile { dialect: parse(&text.text, format)?, text, format: format.clone() })
    }

    /// Begins a change to a site, which inherits the values `inherited` from another file.
    pub fn begin(
        &self,
        mut site: Site,
        inherited: Option<Literal>,
        type_: &Type,
    ) -> Result<Change> {
        self.dialect.pin(&mut site)?;
        let old = self.dialect.values(&site, inherited.as_ref(), type_)?;
        Ok(Change {
            site,
            type_: type_.clone(),
            inherited,
            new: old.clone(),
            old,
            reverted: Vec::new(),
        })
    }

    /// The values that a site passes on to its instances in other files.
    pub fn passed_on(
        &self,
        site: Site,
        inherited: Option<Literal>,
        type_: &Type,
    ) -> Result<Literal> {
        let mut values = self.begin(site, inherited, type_)?.old;
        values.visit(&mut |value| {
            if self.dialect.is_local(value) {
                *value = Literal::Foreign;
            }
        });
        Ok(values)
    }

    /// Whether the first name of a path is that of one of a site's values.
    pub fn has(&self, change: &Change, path: &str) -> bool {
        let Some(Step::Key(name)) = parse_path(path).into_iter().next() else { return true };
        let is_saved = |name: &String| {
            self.dialect
                .member(&change.new, name)
                .or_else(|| self.dialect.alias(&change.new, name))
                .is_some()
        };
        change.type_.field(&name).is_some()
            || [path.to_owned(), format!("{name}.x"), format!("{name}.width"), name]
                .iter()
                .any(is_saved)
    }

    pub fn assigner<'a>(&'a self, lookup: &'a dyn Lookup, force: bool) -> Assigner<'a> {
        Assigner { dialect: self.dialect.as_ref(), lookup, force }
    }

    /// Returns the file's new bytes, unless they do not read back as the changes mean them.
    pub fn finish(&self, mut changes: Vec<Change>) -> Result<Vec<u8>> {
        changes
            .iter_mut()
            .try_for_each(|change| self.dialect.settle(&change.old, &mut change.new))?;
        let mut splices = self.dialect.write(&changes)?;
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (old, mut new, mut done) = (&self.text.text, String::new(), 0);
        let line_end = self.text.line_end();
        for (range, text) in splices {
            let kept = old.get(done..range.start).ok_or_else(|| {
                refused("two edits change the same value").hint("make them one after the other")
            })?;
            new.extend([kept, &text.replace('\n', line_end)]);
            done = range.end;
        }
        let new = self.dialect.tidy(new + &old[done..]);
        let again = parse(&new, &self.format)
            .map_err(|error| refused(format!("after the edit, {}", error.message)))?;
        // A site that holds another of the edit has that one's changes too.
        let sites: std::collections::BTreeSet<&[Step]> = changes
            .iter()
            .flat_map(|own| (0..own.site.steps.len()).map(|length| &own.site.steps[..length]))
            .collect();
        for change in changes
            .iter()
            .filter(|own| self.format.engine().is_some() || !sites.contains(&own.site.steps[..]))
        {
            if !again
                .values(&change.site, change.inherited.as_ref(), &change.type_)?
                .is_same(&change.new)
            {
                let error =
                    refused("the edit would not read back as it is meant, so nothing was written");
                let is_yaml = self.format == Format::Yaml;
                return Err(if is_yaml {
                    error.hint("an alias may repeat the value elsewhere")
                } else {
                    error
                });
            }
        }
        self.text.encode(&new).map_err(refused)
    }
}

/// A short text as Unity writes it.
pub(super) fn unity_scalar(text: &str) -> String {
    unity::style::scalar(text, "  m_Name: ".len(), 4)
}
