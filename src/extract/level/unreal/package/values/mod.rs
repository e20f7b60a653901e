//! Reads lists of tagged properties and their simple values.
//!
//! A value counts as understood only if it fills exactly the size in its tag. Otherwise it becomes
//! [`Property::Bulk`] and reading goes on behind it.

mod containers;
mod structs;
mod text;

use super::context::{Context, VALUE_COST};
use super::cursor::Cursor;
use super::tags::{self, Tag, Type};
use super::{Fields, Package, Property};

pub use structs::read_pin_name;
pub use text::read as read_text;

const MAX_DEPTH: usize = 48;

/// Reads values, and keeps track of how deeply they nest.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// The package's names, version and budget.
    pub context: &'a Context<'a>,
    /// The package's imports and exports.
    pub package: &'a Package,
    depth: usize,
}

/// Runs `read` on a copy of `cursor`, and accepts the result only if no byte is left over.
pub fn exactly<T>(mut cursor: Cursor, read: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    read(&mut cursor).filter(|_| cursor.is_empty())
}

impl<'a> Reader<'a> {
    /// A reader for the top level of an export.
    pub fn new(context: &'a Context<'a>, package: &'a Package) -> Self {
        Self { context, package, depth: 0 }
    }

    /// Reads properties up to their end mark. After a failure `fields` holds those that came before
    /// it.
    pub fn fields_into(self, cursor: &mut Cursor, fields: &mut Fields) -> Option<()> {
        while let Some(tag) = tags::read(self.context, cursor)? {
            let value = self.tagged(&tag, cursor.take(tag.size_bytes)?);
            fields.push((tag.name, value.unwrap_or(Property::Bulk { bytes: tag.size_bytes })));
        }
        Some(())
    }

    /// Reads properties up to their end mark.
    pub fn fields(self, cursor: &mut Cursor) -> Option<Fields> {
        let mut fields = Vec::new();
        self.fields_into(cursor, &mut fields)?;
        Some(fields)
    }

    fn tagged(self, tag: &Tag, bytes: Cursor) -> Option<Property> {
        let read = |kind| exactly(bytes, |cursor| self.value(kind, cursor));
        match tag.kind.name {
            "BoolProperty" => Some(Property::Bool(tag.is_true)),
            "ByteProperty" if tag.size_bytes == 1 => read(&Type::plain("ByteProperty")),
            // Several structs were tagged before they became native. Any bytes pass for numbers but
            // few pass for tags, so tags are tried first, unless there is only room for their end
            // mark.
            "StructProperty"
                if tag.size_bytes > 8 && tag.kind.subject().is_some_and(structs::is_native) =>
            {
                exactly(bytes, |cursor| structs::read_tagged(self.deeper()?, "", cursor))
                    .or_else(|| read(&tag.kind))
            }
            _ => read(&tag.kind),
        }
    }

    /// A reader for a nested value. Returns `None` at the limit of nesting.
    pub fn deeper(self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    /// Reads a value as it stands behind a tag or within a container.
    pub fn value(self, kind: &Type, cursor: &mut Cursor) -> Option<Property> {
        let context = self.context;
        context.spend(VALUE_COST)?;
        Some(match kind.name {
            "BoolProperty" => Property::Bool(cursor.u8()? != 0),
            "ByteProperty" if kind.subject().is_none_or(|name| name == "None") => {
                Property::Int(cursor.u8()?.into())
            }
            "Int8Property" => Property::Int(cursor.u8()?.cast_signed().into()),
            "Int16Property" => Property::Int(cursor.u16()?.cast_signed().into()),
            "UInt16Property" => Property::Int(cursor.u16()?.into()),
            "IntProperty" => Property::Int(cursor.i32()?.into()),
            "UInt32Property" => Property::Int(cursor.u32()?.into()),
            "Int64Property" => Property::Int(cursor.i64()?),
            "UInt64Property" => {
                let value = cursor.i64()?.cast_unsigned();
                value.try_into().map_or_else(|_| Property::Text(value.to_string()), Property::Int)
            }
            "FloatProperty" => Property::Float(cursor.f32()?),
            "DoubleProperty" => Property::Float(cursor.f64()?),
            "NameProperty" | "EnumProperty" | "ByteProperty" => {
                Property::Text(context.name(cursor)?)
            }
            "StrProperty" | "Utf8StrProperty" | "AnsiStrProperty" => {
                Property::Text(context.string(cursor)?)
            }
            "TextProperty" => Property::Text(text::read(self, cursor)?),
            "ObjectProperty" | "ObjectPtrProperty" | "ClassProperty" | "WeakObjectProperty"
            | "InterfaceProperty" => self.object(cursor)?,
            "SoftObjectProperty"
            | "SoftClassProperty"
            | "AssetObjectProperty"
            | "AssetClassProperty" => self.soft(cursor)?,
            "LazyObjectProperty" => structs::read(self, "Guid", cursor)?,
            "DelegateProperty" => self.delegate(cursor)?,
            "MulticastDelegateProperty"
            | "MulticastInlineDelegateProperty"
            | "MulticastSparseDelegateProperty" => {
                Property::List(self.list(cursor, |cursor| self.delegate(cursor))?)
            }
            "FieldPathProperty" => self.field_path(cursor)?,
            "StructProperty" => {
                structs::read(self.deeper()?, kind.subject().unwrap_or_default(), cursor)?
            }
            "ArrayProperty" => {
                containers::read_array(self.deeper()?, kind.parameters.first()?, cursor)?
            }
            "SetProperty" => {
                containers::read_set(self.deeper()?, kind.parameters.first()?, cursor)?
            }
            "MapProperty" => containers::read_map(
                self.deeper()?,
                kind.parameters.first()?,
                kind.parameters.get(1)?,
                cursor,
            )?,
            "OptionalProperty" => match cursor.flag()? {
                true => self.deeper()?.value(kind.parameters.first()?, cursor)?,
                false => Property::Null,
            },
            _ => return None,
        })
    }

    /// Reads a count, and then that many items.
    pub fn list<T>(
        self,
        cursor: &mut Cursor,
        mut read: impl FnMut(&mut Cursor) -> Option<T>,
    ) -> Option<Vec<T>> {
        (0..cursor.count()?).map(|_| read(cursor)).collect()
    }

    /// Reads a hard reference to an object.
    pub fn object(self, cursor: &mut Cursor) -> Option<Property> {
        Some(self.context.reference(cursor)?.map_or(Property::Null, Property::Object))
    }

    /// Reads a soft reference to an object.
    pub fn soft(self, cursor: &mut Cursor) -> Option<Property> {
        let path = self.context.soft_path(cursor)?;
        Some(if path.is_empty() { Property::Null } else { Property::Soft(path) })
    }

    fn delegate(self, cursor: &mut Cursor) -> Option<Property> {
        let object = self.context.reference(cursor)?;
        let function = self.context.name(cursor)?;
        Some(if function == "None" {
            Property::Null
        } else {
            Property::Delegate { object, function }
        })
    }

    /// Reads a pointer to a property, as in a gameplay attribute. The result is its path, such as
    /// `/Script/Game.Attributes:Health`.
    fn field_path(self, cursor: &mut Cursor) -> Option<Property> {
        let mut names = self.list(cursor, |cursor| self.context.name(cursor))?;
        names.retain(|name| name != "None");
        names.reverse();
        // The first release of 4.25 spelt out the owner among the names.
        let owner = if cursor.is_empty() { None } else { self.context.reference(cursor)? };
        let path = match owner {
            _ if names.is_empty() => return Some(Property::Null),
            Some(owner) => format!("{}:{}", self.package.path_of(owner), names.join(".")),
            None => names.join("."),
        };
        self.context.spend(path.len())?;
        Some(Property::Text(path))
    }
}
