//! Follows the path of a value through what a file saves and what its script declares.

use itertools::Itertools;

use super::dialect::{Dialect, Target};
use super::literal::{Literal, Step};
use super::types::{Enum, Field, Type};
use crate::edit::refused;
use crate::util::error::{Error, Result};
use crate::util::text::{counted, nearest, some_of};

/// What only the index knows.
pub trait Lookup {
    /// Finds what a handle names, and refuses it unless it is of `class`.
    fn target(&self, handle: &str, class: &str) -> Result<Target>;

    /// The level editor's enum of that name.
    fn enum_named(&self, name: &str) -> Option<Enum>;
}

/// Finds values and their types in one file.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub dialect: &'a dyn Dialect,
    pub lookup: &'a dyn Lookup,
}

/// Where a value is saved, and what is declared about it.
pub(super) struct Found {
    pub steps: Vec<Step>,
    pub field: Field,
}

impl Finder<'_> {
    /// Follows a path. A field that the script has and the file lacks is added on the way.
    pub fn find(&self, root: &mut Literal, type_: &Type, mut path: &[Step]) -> Result<Found> {
        let mut found = Found { steps: Vec::new(), field: Field::of("", type_.clone()) };
        loop {
            let wrapper = root.at(&found.steps).expect("each step is checked before it is added");
            found.steps.extend(self.dialect.contents(wrapper));
            let slot = root.at_mut(&found.steps).expect("a wrapper has its contents");
            let type_ = std::mem::take(&mut found.field.type_);
            let keys: Vec<&str> = path
                .iter()
                .map_while(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
                .collect();
            let (count, next) = match path.first() {
                None => return Ok(Found { field: Field { type_, ..found.field }, ..found }),
                Some(Step::Index(index)) if *index < slot.items().len() => {
                    let item = match (self.type_of(slot, &type_), &*slot) {
                        // The numbers of a vector are floats, although they are written without a fraction.
                        (Type::Unknown, Literal::Call(name, parts))
                            if !name.ends_with('i') && parts[*index].as_number().is_some() =>
                        {
                            Type::Number
                        }
                        (list, _) => list.item(),
                    };
                    let field = Field::of("", item);
                    (1, Found { steps: vec![Step::Index(*index)], field })
                }
                Some(Step::Index(index)) => return Err(no_item(slot, *index)),
                // A name may have dots of its own.
                _ => (1..=keys.len())
                    .rev()
                    .find_map(|count| {
                        Some((count, self.member(slot, &type_, &keys[..count].join("."))?))
                    })
                    .ok_or_else(|| no_member(slot, &type_, keys[0]))?,
            };
            found.steps.extend(next.steps);
            (found.field, path) = (next.field, &path[count..]);
        }
    }

    pub fn member(&self, value: &mut Literal, type_: &Type, name: &str) -> Option<Found> {
        let Some(field) = type_.field(name) else {
            let (steps, type_) =
                self.dialect.member(value, name).or_else(|| self.dialect.alias(value, name))?;
            return Some(Found { steps, field: Field::of(name, type_) });
        };
        let saved = |value: &Literal, field: &Field| {
            field.saved_names.iter().find_map(|name| self.dialect.member(value, name))
        };
        if saved(value, field).is_none() {
            // Engines save fields in the order of their script.
            let position = |other: &Field| {
                value.pairs().iter().position(|(key, _)| other.saved_names.contains(key))
            };
            let (earlier, later) = type_
                .fields()
                .split_at(type_.fields().iter().position(|own| own.name == field.name)?);
            let at = earlier
                .iter()
                .rev()
                .find_map(position)
                .map(|at| at + 1)
                .or_else(|| later.iter().find_map(position));
            let bare = Field { default: None, ..field.clone() };
            let is_list = matches!(field.type_, Type::List(..));
            // An initial value that is code is not known, which no new value may be taken to equal.
            let unknown = || {
                self.dialect
                    .initial(&bare)
                    .filter(|(_, value)| !value.is_nested() && !is_list)
                    .map(|(key, _)| (key, Literal::Raw("?".into())))
            };
            let Literal::Map(pairs) = value else { return None };
            pairs.insert(at.unwrap_or(pairs.len()), self.dialect.initial(field).or_else(unknown)?);
        }
        let (steps, in_file) = saved(value, field)?;
        let type_ = if matches!(in_file, Type::Unknown) { field.type_.clone() } else { in_file };
        Some(Found { steps, field: Field { type_, ..field.clone() } })
    }

    pub fn type_of(&self, value: &Literal, declared: &Type) -> Type {
        match declared {
            Type::Named(name) if let Some(choices) = self.lookup.enum_named(name) => {
                Type::Enum(choices.into())
            }
            Type::Unknown | Type::Named(_) => self.dialect.type_of(value, declared),
            known => known.clone(),
        }
    }
}

pub(super) fn suggestion(typed: &str, names: &[&str]) -> String {
    match nearest(typed, names.iter().copied()).first() {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of: {}", some_of(names, 30)),
    }
}

pub(super) fn no_item(list: &Literal, index: usize) -> Error {
    refused(format!("it has {}, so there is no [{index}]", counted(list.items().len(), "item")))
        .hint("items are counted from 0")
}

fn no_member(value: &Literal, type_: &Type, name: &str) -> Error {
    if type_.field(name).is_some() {
        return refused(format!(
            "`{name}` has not been saved yet, and what it starts as cannot be told"
        ))
        .hint("set it once in the editor");
    }
    let saved = value
        .pairs()
        .iter()
        .map(|(key, _)| key.rsplit(':').next().unwrap_or(key).trim_matches(['"', '(', ')']));
    let names: Vec<&str> = type_
        .fields()
        .iter()
        .map(|field| field.name.as_str())
        .chain(saved)
        .filter(|name| !name.starts_with("__"))
        .unique()
        .collect();
    let error = refused(format!("there is no value `{name}`"));
    if names.is_empty() { error } else { error.hint(suggestion(name, &names)) }
}
