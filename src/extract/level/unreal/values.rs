//! Turns tagged properties into values, and notes where they point.

use rustc_hash::FxHashSet;

use super::package::{Package, Property, Reference};
use crate::extract::builder::Builder;
use crate::extract::level;
use crate::record::{Address, Fields, LinkKind, Naming, Ordinal, Start, Target, Value, path};
use crate::util::text::is_listed;

/// Properties that are not kept, because the editor saves them for itself or the records' hierarchy
/// shows them.
const BOOKKEEPING: &str = "\
    ActorGuid ActorLabel RootComponent AttachParent BlueprintCreatedComponents \
    InstanceComponents CreationMethod UCSSerializationIndex UCSModifiedProperties \
    bNetAddressable UberGraphFrame Slot Slots DisplayLabel bExpandedInDesigner \
    AssetImportData LastEditedDocuments BTGraph";

/// Converts the properties of one package, and notes their references.
pub struct Reader<'a> {
    /// The parsed package.
    pub package: &'a Package,
    /// Takes the mentions.
    pub builder: &'a mut Builder,
    /// The packages and classes that some record has mentioned.
    pub noted: FxHashSet<Address>,
}

/// The address of the package or C++ class that an object's path lies in. Returns `None` for the
/// engine's own content, which is not in the project.
pub fn address_of(object: &str) -> Option<Address> {
    let package = object.split('.').next()?;
    match package.strip_prefix("/Script/") {
        Some(_) => Address::in_text(object),
        None => (package.starts_with('/') && !package.starts_with("/Engine/"))
            .then(|| Start::Package(package.to_owned()).into()),
    }
}

impl Reader<'_> {
    /// The address that an import comes from. An export has none.
    pub fn address(&self, reference: Option<Reference>) -> Option<Address> {
        let import @ Reference::Import(_) = reference? else { return None };
        address_of(&self.package.path_of(import))
    }

    /// Mentions `address`, if there is one.
    pub fn note(&mut self, from: Ordinal, kind: LinkKind, address: Option<Address>, via: &str) {
        // A package lists itself among its soft references.
        let stem = path::stem(self.builder.path());
        let is_own = |address: &Address| {
            via == "soft reference"
                && matches!(&address.start, Start::Package(name) if path::file_name(name) == stem)
        };
        if let Some(address) = address.filter(|address| !is_own(address)) {
            self.noted.insert(address.clone());
            self.builder.link(from, kind, address, via, None);
        }
    }

    /// Mentions the member `name` of the class at `holder`.
    pub fn note_member(
        &mut self,
        from: Ordinal,
        kind: LinkKind,
        holder: Address,
        name: &str,
        via: &str,
    ) {
        let holder = Some(Box::new(holder));
        let name = name.into();
        let via = via.into();
        self.builder.mention(from, kind, Target::Member { holder, name, via }, None);
    }

    /// Mentions a gameplay tag. Unreal ignores its letter case.
    pub fn note_tag(&mut self, from: Ordinal, tag: &str, via: &str) {
        let target = Target::name(&tag.to_lowercase(), Naming::Tag, via);
        self.builder.mention(from, LinkKind::Refers, target, None);
    }

    /// Converts the properties of the record `from`.
    pub fn properties(&mut self, properties: &[(String, Property)], from: Ordinal) -> Fields {
        // An object's components are left out, because they get records of their own.
        let package = self.package;
        let is_part = |property| {
            matches!(object(Some(property)), Some(own @ Reference::Export(_))
            if package.class_of(own).ends_with("Component"))
        };
        properties
            .iter()
            .filter(|(name, property)| !is_listed(BOOKKEEPING, name.as_str()) && !is_part(property))
            .map(|(name, property)| (name.as_str(), self.value(property, name, from)))
            .collect()
    }

    /// Converts the property `via` of the record `from`, and notes the references in it.
    pub fn value(&mut self, property: &Property, via: &str, from: Ordinal) -> Value {
        match property {
            Property::Null => Value::Null,
            Property::Bool(flag) => (*flag).into(),
            Property::Int(number) => (*number).into(),
            Property::Float(number) => (*number).into(),
            Property::Text(text) => {
                if may_be_tag(text, via) {
                    self.note_tag(from, text, via);
                }
                level::text(text)
            }
            Property::Object(own @ Reference::Export(_)) => {
                format!("({})", self.package.name_of(*own)).into()
            }
            Property::Object(import) => {
                self.value(&Property::Soft(self.package.path_of(*import)), via, from)
            }
            Property::Soft(object) => {
                self.note(from, LinkKind::Refers, address_of(object), via);
                // The path may lead to a field, as a gameplay effect's path to its attribute does.
                if let Some((holder, (_, name))) = Address::in_text(object)
                    .filter(|_| object.starts_with("/Script/"))
                    .zip(object.rsplit_once(':'))
                {
                    self.note_member(from, LinkKind::Uses, holder, name, via);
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
            Property::Struct(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, inner)| (name.as_str(), self.value(inner, via, from)));
                level::map(fields.filter(|(_, value)| !is_unset(value)))
            }
            Property::Bulk { bytes } => level::bulk(*bytes, "byte", ()),
        }
    }
}

/// Whether the text of the property `via` has the look of a gameplay tag. An actor's and a
/// component's own tags are something else.
fn may_be_tag(text: &str, via: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_named_so = via.contains("Tag") && !["Tags", "ComponentTags"].contains(&via);
    (text.contains('.') || is_named_so)
        && text != "None"
        && text.starts_with(char::is_alphabetic)
        && text.split('.').all(is_word)
}

/// Whether a struct's field is empty. A struct is saved with all its fields, and most are never
/// filled.
fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Text(text) => text.is_empty() || text == "None",
        Value::List(items) => items.is_empty(),
        Value::Map(fields) => fields.is_empty(),
        _ => false,
    }
}

/// The text of a property, if it is one.
pub fn text(property: Option<&Property>) -> Option<&str> {
    if let Property::Text(text) = property? { Some(text) } else { None }
}

/// The object that a property refers to.
pub fn object(property: Option<&Property>) -> Option<Reference> {
    if let Property::Object(reference) = property? { Some(*reference) } else { None }
}

/// The index of the export that a reference means. An import has none.
pub fn export(reference: Option<Reference>) -> Option<usize> {
    if let Reference::Export(index) = reference? { Some(index) } else { None }
}

/// The items of a list. Any other property has none.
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
