//! The values of JSON, YAML and TOML files.

use super::dialect::{Change, Dialect, Site, not_found, plain_type};
use super::item::{self, Item, Layout, Splice, Syntax};
use super::literal::{Literal, Step};
use super::syntax::json::{self, Json};
use super::syntax::{toml, yaml};
use super::types::Type;
use crate::edit::refused;
use crate::record::{Format, Kind};
use crate::util::error::Result;

/// The name under which `show` prints an entry that is no map.
const VALUE: &str = "value";

pub struct DataFile {
    text: String,
    root: Item,
    syntax: Box<dyn Syntax>,
    is_toml: bool,
    /// Whether any list has a null among its items.
    has_gaps: bool,
}

impl DataFile {
    pub fn parse(text: String, format: &Format) -> Result<DataFile> {
        let (root, syntax): (_, Box<dyn Syntax>) = match format {
            Format::Yaml => {
                (yaml::parse(&text, 0..text.len())?, Box::new(yaml::Yaml(yaml::PlainStyle)))
            }
            Format::Toml => (toml::parse(&text)?, Box::new(toml::Toml)),
            _ => (json::parse(&text)?, Box::new(Json::like(&text))),
        };
        Ok(DataFile {
            has_gaps: has_gaps(&root),
            text,
            root,
            syntax,
            is_toml: *format == Format::Toml,
        })
    }

    fn item(&self, site: &Site) -> Result<Item> {
        let item = self.root.at(&site.steps).ok_or_else(not_found)?.clone();
        let is_bare = site.kind == Kind::Entry && !item.is_map();
        Ok(if is_bare {
            Item::map(item.span.clone(), Layout::Lines, vec![Item { key: VALUE.into(), ..item }])
        } else {
            item
        })
    }
}

impl Dialect for DataFile {
    fn pin(&self, site: &mut Site) -> Result<()> {
        let mut item = &self.root;
        for (depth, name) in site.names.iter().enumerate() {
            let is_row = site.kind == Kind::Row && depth + 1 == site.names.len();
            let number = name.parse::<usize>().ok();
            let index = match item
                .children
                .iter()
                .position(|child| !is_row && item.is_map() && child.key == *name)
            {
                Some(index) => index,
                None if is_row && !self.has_gaps => number.ok_or_else(not_found)?,
                // A list that is indexed by id has nulls in its gaps, which are no rows.
                None if is_row => {
                    let mut rows = item
                        .children
                        .iter()
                        .enumerate()
                        .filter(|(_, row)| row.value != Literal::Null);
                    number.and_then(|number| rows.nth(number)).ok_or_else(not_found)?.0
                }
                // A file that is one list or table is named after itself.
                None if depth == 0 => continue,
                None => number.and_then(|number| number.checked_sub(1)).ok_or_else(not_found)?,
            };
            let child = item.children.get(index).ok_or_else(not_found)?;
            site.steps.push(if item.is_map() && !is_row {
                Step::Key(child.key.clone())
            } else {
                Step::Index(index)
            });
            item = child;
        }
        Ok(())
    }

    fn values(&self, site: &Site, _: Option<&Literal>, _: &Type) -> Result<Literal> {
        Ok(self.item(site)?.literal())
    }

    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>> {
        let mut all = Vec::new();
        for change in changes {
            all.extend(item::splices(
                &self.text,
                &self.item(&change.site)?,
                &change.new,
                self.syntax.as_ref(),
            )?);
        }
        Ok(all)
    }

    fn type_of(&self, value: &Literal, _: &Type) -> Type {
        match value {
            Literal::Number(digits)
                if digits.ends_with(".0") || self.is_toml && digits.contains(['.', 'e', 'n']) =>
            {
                Type::Float
            }
            Literal::Number(_) if self.is_toml => Type::INTEGER,
            _ => plain_type(value),
        }
    }

    fn marks_floats(&self) -> bool {
        true
    }

    fn is_loose(&self) -> bool {
        true
    }

    fn settle(&self, _: &Literal, new: &mut Literal) -> Result<()> {
        let is_cleared = self.is_toml && new.holds(&|value| *value == Literal::Null);
        if is_cleared { Err(refused("TOML has no empty value")) } else { Ok(()) }
    }
}

fn has_gaps(item: &Item) -> bool {
    item.children
        .iter()
        .any(|child| !item.is_map() && child.value == Literal::Null || has_gaps(child))
}
