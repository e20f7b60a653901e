//! Turns tagged properties into values, and notes where they point.

use super::package::{Package, Property, Reference};
use crate::extract::builder::Builder;
use crate::extract::level;
use crate::record::{Address, Fields, LinkKind, Ordinal, Start, Target, Value, path};

/// What the editor saves for itself, and what the records' own shape says.
const BOOKKEEPING: [&str; 16] = [
    "ActorGuid",
    "ActorLabel",
    "RootComponent",
    "AttachParent",
    "BlueprintCreatedComponents",
    "InstanceComponents",
    "CreationMethod",
    "UCSSerializationIndex",
    "UCSModifiedProperties",
    "bNetAddressable",
    "UberGraphFrame",
    "Slot",
    "Slots",
    "DisplayLabel",
    "bExpandedInDesigner",
    "AssetImportData",
];

pub struct Reader<'a> {
    pub package: &'a Package,
    pub builder: &'a mut Builder,
    /// The packages and classes that some record has been said to use.
    pub noted: rustc_hash::FxHashSet<Address>,
}

/// The package or C++ class that an object's path lies in. The engine's own content is in no project.
pub fn address_of(object: &str) -> Option<Address> {
    let package = object.split('.').next()?;
    match package.strip_prefix("/Script/") {
        Some(_) => Address::in_text(object),
        None => (package.starts_with('/') && !package.starts_with("/Engine/"))
            .then(|| Start::Package(package.to_owned()).into()),
    }
}

impl Reader<'_> {
    /// Where an import is from.
    pub fn address(&self, reference: Option<Reference>) -> Option<Address> {
        address_of(
            &self
                .package
                .path_of(reference.filter(|reference| matches!(reference, Reference::Import(_)))?),
        )
    }

    pub fn note(&mut self, from: Ordinal, kind: LinkKind, address: Option<Address>, via: &str) {
        // A package lists itself among those that it refers to.
        let is_own = |address: &Address| matches!(&address.start, Start::Package(name) if path::file_name(name) == path::stem(self.builder.path()) && via == "soft reference");
        if let Some(address) = address.filter(|address| !is_own(address)) {
            self.noted.insert(address.clone());
            self.builder.mention(from, kind, Target::place(address, via), None);
        }
    }

    pub fn properties(&mut self, properties: &[(String, Property)], from: Ordinal) -> Fields {
        // An object's own parts are records of their own.
        let is_part = |property: &Property| matches!(property, Property::Object(own @ Reference::Export(_)) if self.package.class_of(*own).ends_with("Component"));
        let kept: Vec<_> = properties
            .iter()
            .filter(|(name, property)| !BOOKKEEPING.contains(&name.as_str()) && !is_part(property))
            .collect();
        kept.into_iter()
            .map(|(name, property)| (name.as_str(), self.value(property, name, from)))
            .collect()
    }

    pub fn value(&mut self, property: &Property, via: &str, from: Ordinal) -> Value {
        match property {
            Property::Null => Value::Null,
            Property::Bool(flag) => (*flag).into(),
            Property::Int(number) => (*number).into(),
            Property::Float(number) => (*number).into(),
            Property::Text(text) => level::text(text),
            Property::Object(own @ Reference::Export(_)) => {
                format!("({})", self.package.name_of(*own)).into()
            }
            Property::Object(import) => {
                self.value(&Property::Soft(self.package.path_of(*import)), via, from)
            }
            Property::Soft(object) => {
                self.note(from, LinkKind::Refers, address_of(object), via);
                // A path to a field, as a gameplay effect has to its attribute.
                if let Some((holder, (_, name))) = Address::in_text(object)
                    .filter(|_| object.starts_with("/Script/"))
                    .zip(object.rsplit_once(':'))
                {
                    let target = Target::Member {
                        holder: Some(Box::new(holder)),
                        name: name.into(),
                        via: via.into(),
                    };
                    self.builder.mention(from, LinkKind::Uses, target, None);
                }
                let shown = if object.starts_with("/Script/") {
                    object.rsplit('.').next()
                } else {
                    object.split('.').next()
                };
                shown.unwrap_or(object).into()
            }
            Property::Delegate { function, .. } => format!("({function})").into(),
            Property::List(items) => {
                level::list(items.iter().map(|item| self.value(item, via, from)).collect())
            }
            Property::Struct(fields) => fields
                .iter()
                .map(|(name, inner)| (name.as_str(), self.value(inner, via, from)))
                .filter(|(_, value)| !is_unset(value))
                .collect::<Fields>()
                .into(),
            Property::Bulk { bytes } => level::bulk(*bytes, "byte"),
        }
    }
}

/// A struct is saved with all its fields, of which most are never filled.
fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Text(text) => text.is_empty() || text == "None",
        Value::List(items) => items.is_empty(),
        Value::Map(fields) => fields.is_empty(),
        _ => false,
    }
}

pub fn text(property: Option<&Property>) -> Option<&str> {
    if let Property::Text(text) = property? { Some(text) } else { None }
}

pub fn object(property: Option<&Property>) -> Option<Reference> {
    if let Property::Object(reference) = property? { Some(*reference) } else { None }
}

pub fn items(property: Option<&Property>) -> &[Property] {
    if let Some(Property::List(items)) = property { items } else { &[] }
}

/// The three numbers of a vector or rotator.
pub fn triple(property: Option<&Property>) -> Option<[f64; 3]> {
    let Property::Struct(axes) = property? else { return None };
    let numbers = axes.iter().filter_map(|(_, axis)| {
        if let Property::Float(number) = axis { Some(*number) } else { None }
    });
    numbers.collect::<Vec<_>>().try_into().ok()
}
