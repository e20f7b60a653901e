//! What each engine or data format has to say about the values in its files.

use super::item::Splice;
use super::literal::{Literal, Step};
use super::types::{Field, Type};
use crate::edit::refused;
use crate::record::Kind;
use crate::util::error::{Error, Result};

/// Where in a file an object, component, asset or row has its values.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub kind: Kind,
    /// The id that the file gives it. For a part of an instance, that of the instance.
    pub id: String,
    /// The line of the record that `id` is of, or `None` for the file's own record.
    pub line: Option<u32>,
    /// The names that lead to it from the file's root. In a data file, a row is named by its
    /// position in its table.
    pub names: Vec<String>,
    /// For an instance or a part of one, the ids by which the instance means it.
    pub targets: Option<Vec<String>>,
    /// How many of `names` lead to the instance.
    pub instance_depth: usize,
    /// The engine's class of the object, with its bases.
    pub classes: Vec<String>,
    /// The steps to it, which [`Dialect::pin`] fills in. Unlike `line`, they outlast an edit.
    pub steps: Vec<Step>,
}

/// What a reference is to lead to.
#[derive(Clone, Default)]
pub struct Target {
    /// The path of its file in the project.
    pub path: String,
    /// The same, as the referring file would write it.
    pub written_path: String,
    /// The GUID, UUID or uid of its file.
    pub file_id: String,
    /// The text of the file's `.meta`.
    pub meta: String,
    /// The name of a sprite or other part of a picture.
    pub part: Option<String>,
    /// The engine's class that it is referred to as.
    pub class: String,
    /// Where it is in its file, unless the file as a whole is meant.
    pub site: Option<Site>,
    pub is_in_same_file: bool,
    /// Its id as other files know it, followed by those of the records around it.
    pub ids: Vec<String>,
}

/// The values of one site before and after some assignments.
pub struct Change {
    pub site: Site,
    /// The type of the site's values.
    pub type_: Type,
    /// What the site inherits from its prefab, scene or template.
    pub inherited: Option<Literal>,
    pub old: Literal,
    pub new: Literal,
    /// The values whose overrides are taken back.
    pub reverted: Vec<Vec<Step>>,
}

/// The steps to a member, and its type if the file declares one.
pub type Route = (Vec<Step>, Type);

/// One parsed file. Values are maps, of what is saved with what is inherited under it.
pub trait Dialect {
    /// Finds a site in the file.
    fn pin(&self, _site: &mut Site) -> Result<()> {
        Ok(())
    }

    /// The values of a site, laid over those that it inherits.
    fn values(&self, site: &Site, inherited: Option<&Literal>, type_: &Type) -> Result<Literal>;

    /// Returns the splices for all changes to the file.
    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>>;

    /// Clears away what the splices have left unused in the new text.
    fn tidy(&self, text: String) -> String {
        text
    }

    /// The member of `value` that is saved under a name.
    fn member(&self, value: &Literal, name: &str) -> Option<Route> {
        member_by(value, name, |key| key.into())
    }

    /// The member that stands for a name of Percept's, such as `position.x` or `active`.
    fn alias(&self, _value: &Literal, _name: &str) -> Option<Route> {
        None
    }

    /// The steps from a wrapper to the value that it holds.
    fn contents(&self, _value: &Literal) -> Vec<Step> {
        Vec::new()
    }

    /// The type of a value, if `declared` is [`Type::Unknown`] or [`Type::Named`].
    fn type_of(&self, value: &Literal, _declared: &Type) -> Type {
        plain_type(value)
    }

    /// The key and value with which a field is first saved, if they can be told.
    fn initial(&self, field: &Field) -> Option<(String, Literal)> {
        Some((
            field.saved_names.first()?.clone(),
            plain_initial(field, &|field| self.initial(field))?,
        ))
    }

    /// A boolean as the file saves it.
    fn flag(&self, flag: bool) -> Literal {
        Literal::Bool(flag)
    }

    /// Whether a float that is whole is written with `.0`.
    fn marks_floats(&self) -> bool {
        false
    }

    /// Whether floats have 32 bits.
    fn has_short_floats(&self) -> bool {
        false
    }

    /// Whether any value can be cleared, and a new item of a list has only the members it is given.
    fn is_loose(&self) -> bool {
        false
    }

    /// The reference from `site` that takes the place of `old`.
    fn reference(&self, target: Option<&Target>, _old: &Literal, _site: &Site) -> Result<Literal> {
        Ok(Literal::text(target.map_or("", |target| &target.written_path)))
    }

    /// Whether a value refers to something in its own file, by an id that holds only there.
    fn is_local(&self, _value: &Literal) -> bool {
        false
    }

    /// Brings the values that repeat or derive from others in line with what was assigned.
    fn settle(&self, _old: &Literal, _new: &mut Literal) -> Result<()> {
        Ok(())
    }
}

/// Finds the member whose key `shown` turns into `name`, or else into it in another letter case.
pub fn member_by(value: &Literal, name: &str, shown: impl Fn(&str) -> String) -> Option<Route> {
    let keys = || value.pairs().iter().map(|(key, _)| key);
    let key = keys()
        .find(|key| *key == name || shown(key) == name)
        .or_else(|| keys().find(|key| shown(key).eq_ignore_ascii_case(name)))?;
    Some((vec![Step::Key(key.clone())], Type::Unknown))
}

/// The first of some paths that `value` has.
pub fn first_route(value: &Literal, paths: &[&[&str]], type_: Type) -> Option<Route> {
    let path = paths
        .iter()
        .map(|path| super::literal::steps(path))
        .find(|path| value.at(path).is_some())?;
    Some((path, type_))
}

/// The type that a value shows by itself.
pub fn plain_type(value: &Literal) -> Type {
    match value {
        Literal::Bool(_) => Type::Bool,
        Literal::Number(_) => Type::Number,
        Literal::Text(_) => Type::Text,
        Literal::List(_) => Type::list(Type::Unknown),
        Literal::Foreign => Type::Reference(String::new()),
        _ => Type::Unknown,
    }
}

/// The value that a field has before anything is saved. `inner` gives those of a class's fields.
pub fn plain_initial(
    field: &Field,
    inner: &dyn Fn(&Field) -> Option<(String, Literal)>,
) -> Option<Literal> {
    let written = field.default.as_deref();
    Some(match &field.type_ {
        Type::Bool => Literal::Bool(written.map_or(Some(false), |text| text.parse().ok())?),
        Type::Integer(..) | Type::Float | Type::Number => {
            let digits =
                written.unwrap_or("0").trim_end_matches(['f', 'F', 'd', 'L']).replace('_', "");
            Literal::number(digits.parse::<f64>().ok()?)
        }
        Type::Text | Type::File | Type::Colour => {
            Literal::text(written.map_or(Some(""), |text| {
                text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
            })?)
        }
        Type::Enum(choices) => {
            let is_meant = |(name, number): &&(String, Option<i64>)| {
                written.is_none_or(|text| {
                    text.rsplit('.').next() == Some(name)
                        || text.trim_matches('"') == name
                        || text.parse().ok() == *number && number.is_some()
                })
            };
            match choices.members.iter().find(is_meant)? {
                (name, None) => Literal::text(name),
                (_, Some(number)) => Literal::number(if written.is_some() { *number } else { 0 }),
            }
        }
        Type::Reference(_) | Type::Unknown => Literal::Null,
        // A list that the script fills itself is not known.
        Type::List(..) => {
            let is_empty = written.is_none_or(|text| {
                text.ends_with("()")
                    || text.ends_with("[]")
                    || text.ends_with("[0]")
                    || text == "null"
            });
            is_empty.then(|| Literal::List(Vec::new()))?
        }
        Type::Struct(_) => Literal::Map(field.type_.fields().iter().filter_map(inner).collect()),
        Type::Named(_) => return None,
    })
}

/// Lays the values that a site saves over those that it inherits.
pub fn laid_over(own: Literal, inherited: Option<&Literal>) -> Literal {
    let Some(mut all) = inherited.cloned() else { return own };
    own.pairs().iter().for_each(|(key, value)| all.set(key, value.clone()));
    all
}

impl Change {
    /// Applies the change to `own`, the values that the site itself saves, in a format that saves
    /// each value whole. `place` may correct the position of a new key.
    pub fn applied_to(
        &self,
        own: Literal,
        place: impl Fn(&[(String, Literal)], &str, usize) -> usize,
    ) -> Literal {
        let Literal::Map(mut own) = own else { return self.new.clone() };
        let is_reverted =
            |key: &str| self.reverted.iter().any(|path| *path == [Step::Key(key.into())]);
        own.retain(|(key, _)| {
            !is_reverted(key) && (self.old.get(key).is_none() || self.new.get(key).is_some())
        });
        let all = self.new.pairs();
        for (index, (key, value)) in all.iter().enumerate() {
            let is_in = |values: Option<&Literal>| {
                values.and_then(|values| values.get(key)).is_some_and(|other| other.is_same(value))
            };
            let position =
                |pair: &(String, Literal)| own.iter().position(|(own, _)| *own == pair.0);
            match position(&all[index]) {
                _ if is_in(Some(&self.old)) => {}
                saved if !self.reverted.is_empty() && is_in(self.inherited.as_ref()) => {
                    drop(saved.map(|at| own.remove(at)))
                }
                Some(at) => own[at].1 = value.clone(),
                None => {
                    let after = all[..index].iter().rev().find_map(position).map(|at| at + 1);
                    let usual = after
                        .or_else(|| all[index..].iter().find_map(position))
                        .unwrap_or(own.len());
                    own.insert(place(&own, key, usual), (key.clone(), value.clone()));
                }
            }
        }
        Literal::Map(own)
    }
}

/// The error for a site that the file does not have where the index says.
pub fn not_found() -> Error {
    refused("its values cannot be told apart in the file")
        .hint("save the file from its editor, and try again")
}
