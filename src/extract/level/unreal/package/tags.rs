//! Reads the tag before each property: its name, its type and the size of its value.

use super::context::Context;
use super::cursor::Cursor;
use super::version;

const HAS_INDEX: u8 = 0x01;
const HAS_GUID: u8 = 0x02;
const HAS_EXTENSIONS: u8 = 0x04;
const IS_TRUE: u8 = 0x10;

/// The flag among a tag's extensions that says that override data follows.
pub const HAS_OVERRIDES: u8 = 0x02;
const HAS_EXTERNAL_OBJECTS: u8 = 0x04;

const MAX_TYPE_DEPTH: usize = 16;

/// The header of one property.
pub struct Tag<'a> {
    /// The property's name.
    pub name: String,
    /// The property's type.
    pub kind: Type<'a>,
    /// The size of the value that follows.
    pub size_bytes: usize,
    /// The value of a boolean, which is stored in the tag itself.
    pub is_true: bool,
}

/// A type such as `MapProperty(NameProperty, StructProperty(Vector))`. Before 5.4 only the first
/// level is stored.
#[derive(Clone)]
pub struct Type<'a> {
    /// The name of the type, such as `MapProperty`.
    pub name: &'a str,
    /// The types of a container's elements, or the name of a struct or enum.
    pub parameters: Vec<Type<'a>>,
}

impl<'a> Type<'a> {
    /// A type with no parameter.
    pub fn plain(name: &'a str) -> Self {
        Self { name, parameters: Vec::new() }
    }

    /// A type with one parameter.
    pub fn of(name: &'a str, parameter: &'a str) -> Self {
        Self { name, parameters: vec![Self::plain(parameter)] }
    }

    /// The name of the struct or enum.
    pub fn subject(&self) -> Option<&'a str> {
        self.parameters.first().map(|parameter| parameter.name)
    }
}

/// Reads a tag. The inner `None` is the mark that ends a list of properties.
pub fn read<'a>(context: &'a Context, cursor: &mut Cursor) -> Option<Option<Tag<'a>>> {
    let mut name = context.name(cursor)?;
    if name == "None" {
        return Some(None);
    }
    name.truncate(authored_name(&name).len());
    let (mut tag, index) = if context.version >= version::COMPLETE_TYPE_NAMES {
        read_complete(context, cursor, name)?
    } else {
        read_short(context, cursor, name)?
    };
    if index > 0 {
        tag.name = format!("{}[{index}]", tag.name);
    }
    // The bytes of a native struct can look like a tag, but they do not name a property type.
    tag.kind.name.ends_with("Property").then_some(Some(tag))
}

fn read_complete<'a>(
    context: &'a Context,
    cursor: &mut Cursor,
    name: String,
) -> Option<(Tag<'a>, usize)> {
    let kind = read_type(context, cursor, MAX_TYPE_DEPTH)?;
    let size_bytes = cursor.size()?;
    let flags = cursor.u8()?;
    let index = if flags & HAS_INDEX != 0 { cursor.size()? } else { 0 };
    cursor.skip_if(flags & HAS_GUID != 0, 16)?;
    if flags & HAS_EXTENSIONS != 0 {
        skip_extensions(cursor)?;
    }
    Some((Tag { name, kind, size_bytes, is_true: flags & IS_TRUE != 0 }, index))
}

fn read_type<'a>(context: &'a Context, cursor: &mut Cursor, depth_left: usize) -> Option<Type<'a>> {
    let name = context.stem(cursor)?;
    let parameters =
        (0..cursor.count()?).map(|_| read_type(context, cursor, depth_left.checked_sub(1)?));
    Some(Type { name, parameters: parameters.collect::<Option<_>>()? })
}

fn read_short<'a>(
    context: &'a Context,
    cursor: &mut Cursor,
    name: String,
) -> Option<(Tag<'a>, usize)> {
    let since = |version| context.version >= version;
    let mut kind = Type::plain(context.stem(cursor)?);
    let size_bytes = cursor.size()?;
    let index = cursor.size()?;
    let parameters = match kind.name {
        "StructProperty" | "ByteProperty" | "EnumProperty" | "OptionalProperty" => 1,
        "ArrayProperty" if since(version::ARRAY_ELEMENT_TYPE) => 1,
        "SetProperty" if since(version::SET_AND_MAP_TYPES) => 1,
        "MapProperty" if since(version::SET_AND_MAP_TYPES) => 2,
        _ => 0,
    };
    for _ in 0..parameters {
        kind.parameters.push(Type::plain(context.stem(cursor)?));
    }
    cursor.skip_if(kind.name == "StructProperty" && since(version::STRUCT_GUID), 16)?;
    let is_true = kind.name == "BoolProperty" && cursor.u8()? != 0;
    if since(version::PROPERTY_GUID) && cursor.u8()? != 0 {
        cursor.skip(16)?;
    }
    if since(version::TAG_EXTENSIONS) {
        skip_extensions(cursor)?;
    }
    Some((Tag { name, kind, size_bytes, is_true }, index))
}

fn skip_extensions(cursor: &mut Cursor) -> Option<()> {
    let extensions = cursor.u8()?;
    cursor.skip_if(extensions & HAS_OVERRIDES != 0, 1 + 4)?;
    cursor.skip_if(extensions & HAS_EXTERNAL_OBJECTS != 0, 4)
}

/// The name that a designer gave a member. The editor stores `Damage`, in a struct made in the
/// editor, as `Damage_12_` and a GUID, so that it survives renames.
pub fn authored_name(name: &str) -> &str {
    let mut parts = name.rsplitn(3, '_');
    match (parts.next(), parts.next(), parts.next()) {
        (Some(guid), Some(number), Some(stem))
            if guid.len() == 32
                && guid.bytes().all(|byte| byte.is_ascii_hexdigit())
                && number.parse::<u32>().is_ok() =>
        {
            stem
        }
        _ => name,
    }
}
