//! Reads structs. Most are lists of tagged properties. The ones named here are native: their layout
//! is stated only in the engine's source.

use super::{Reader, exactly};
use crate::extract::level::unreal::package::{
    Fields, Property, context::VALUE_COST, cursor::Cursor, tags::Type, version,
};

type Native = fn(Reader, &mut Cursor) -> Option<Property>;

#[derive(Clone, Copy)]
enum Number {
    Byte,
    Int,
    Float,
    Double,
    /// A float in Unreal Engine 4 and a double in 5.
    Coordinate,
}

/// Reads the struct called `name`.
pub fn read(reader: Reader, name: &str, cursor: &mut Cursor) -> Option<Property> {
    if let Some((number, members)) = numbers(name) {
        members_of(reader, members, |_| read_number(reader, number, cursor))
    } else if let Some(read) = native(name) {
        read(reader, cursor)
    } else {
        read_tagged(reader, name, cursor)
    }
}

/// Reads a struct of tagged properties. An empty `name` means that the file does not say which
/// struct it is.
pub fn read_tagged(reader: Reader, name: &str, cursor: &mut Cursor) -> Option<Property> {
    let mut fields = reader.fields(cursor)?;
    Some(match (name, fields.as_slice()) {
        ("GameplayTag", []) => Property::Null,
        ("GameplayTag" | "", [(member, Property::Text(tag))]) if member == "TagName" => {
            match tag.as_str() {
                "None" => Property::Null,
                _ => fields.remove(0).1,
            }
        }
        _ => Property::Struct(fields),
    })
}

/// Whether the struct has a layout of its own, and no tags.
pub fn is_native(name: &str) -> bool {
    is_numeric(name) || native(name).is_some()
}

/// Whether the struct consists only of numbers.
pub fn is_numeric(name: &str) -> bool {
    numbers(name).is_some()
}

/// The structs that are nothing but numbers, with their members in the order of the file.
fn numbers(name: &str) -> Option<(Number, &'static [&'static str])> {
    const XYZW: &[&str] = &["X", "Y", "Z", "W"];
    Some(match name {
        "Vector2D" => (Number::Coordinate, &XYZW[..2]),
        "Vector" => (Number::Coordinate, &XYZW[..3]),
        "Vector4" | "Quat" | "Plane" => (Number::Coordinate, XYZW),
        "Vector2f" | "DeprecateSlateVector2D" => (Number::Float, &XYZW[..2]),
        "Vector3f" => (Number::Float, &XYZW[..3]),
        "Vector4f" | "Quat4f" | "Plane4f" => (Number::Float, XYZW),
        "Vector3d" => (Number::Double, &XYZW[..3]),
        "Vector4d" | "Quat4d" => (Number::Double, XYZW),
        "IntPoint" | "Int32Point" | "IntVector2" => (Number::Int, &XYZW[..2]),
        "IntVector" | "Int32Vector" => (Number::Int, &XYZW[..3]),
        "IntVector4" => (Number::Int, XYZW),
        "Rotator" => (Number::Coordinate, &["Pitch", "Yaw", "Roll"]),
        "Rotator3f" => (Number::Float, &["Pitch", "Yaw", "Roll"]),
        "Color" => (Number::Byte, &["B", "G", "R", "A"]),
        "LinearColor" => (Number::Float, &["R", "G", "B", "A"]),
        "SimpleCurveKey" => (Number::Float, &["Time", "Value"]),
        _ => return None,
    })
}

fn native(name: &str) -> Option<Native> {
    Some(match name {
        "Guid" => |_, cursor| {
            Some(Property::Text(cursor.guid()?.map(|part| format!("{part:08X}")).concat()))
        },
        "DateTime" | "Timespan" => |_, cursor| cursor.i64().map(Property::Int),
        "FrameNumber" => |reader, cursor| read_number(reader, Number::Int, cursor),
        "SoftObjectPath" | "SoftClassPath" | "StringAssetReference" | "StringClassReference" => {
            |reader, cursor| reader.soft(cursor)
        }
        "GameplayTagContainer" => |reader, cursor| {
            reader
                .list(cursor, |cursor| reader.context.name(cursor).map(Property::Text))
                .map(Property::List)
        },
        "Box" => |reader, cursor| read_box(reader, "Vector", cursor),
        "Box2D" => |reader, cursor| read_box(reader, "Vector2D", cursor),
        "Box2f" => |reader, cursor| read_box(reader, "Vector2f", cursor),
        "Box3f" => |reader, cursor| read_box(reader, "Vector3f", cursor),
        "Matrix" => |reader, cursor| {
            members_of(reader, &["XPlane", "YPlane", "ZPlane", "WPlane"], |_| {
                read(reader, "Plane", cursor)
            })
        },
        "RichCurveKey" => |reader, cursor| {
            cursor.skip(3)?; // How it is interpolated.
            let key = read(reader, "SimpleCurveKey", cursor)?;
            cursor.skip(16)?; // Its tangents.
            Some(key)
        },
        "PerPlatformFloat" => |reader, cursor| read_per_platform(reader, Number::Float, cursor),
        "PerPlatformInt" => |reader, cursor| read_per_platform(reader, Number::Int, cursor),
        "ExpressionInput" | "MaterialAttributesInput" => read_material_input,
        "ColorMaterialInput"
        | "ScalarMaterialInput"
        | "VectorMaterialInput"
        | "Vector2MaterialInput" => {
            |reader, cursor| read_material_input(reader, cursor).inspect(|_| cursor.skip_rest())
        }
        "EdGraphPinType" => read_pin_type,
        "InstancedStruct" => read_instanced,
        _ => return None,
    })
}

fn members_of(
    reader: Reader,
    names: &[&str],
    mut read: impl FnMut(&str) -> Option<Property>,
) -> Option<Property> {
    reader.context.spend(names.len() * VALUE_COST)?;
    names
        .iter()
        .map(|&name| Some((name.to_owned(), read(name)?)))
        .collect::<Option<_>>()
        .map(Property::Struct)
}

fn read_number(reader: Reader, number: Number, cursor: &mut Cursor) -> Option<Property> {
    Some(match number {
        Number::Byte => Property::Int(cursor.u8()?.into()),
        Number::Int => Property::Int(cursor.i32()?.into()),
        Number::Coordinate if reader.context.version >= version::DOUBLE_COORDINATES => {
            Property::Float(cursor.f64()?)
        }
        Number::Double => Property::Float(cursor.f64()?),
        Number::Float | Number::Coordinate => Property::Float(cursor.f32()?),
    })
}

fn read_box(reader: Reader, corner: &str, cursor: &mut Cursor) -> Option<Property> {
    members_of(reader, &["Min", "Max", "IsValid"], |member| match member {
        "IsValid" => Some(Property::Bool(cursor.u8()? != 0)),
        _ => read(reader, corner, cursor),
    })
}

fn read_per_platform(reader: Reader, number: Number, cursor: &mut Cursor) -> Option<Property> {
    let _is_cooked = cursor.flag()?;
    let mut fields = vec![("Default".to_owned(), read_number(reader, number, cursor)?)];
    let platform = |cursor: &mut Cursor| {
        Some((reader.context.name(cursor)?, read_number(reader, number, cursor)?))
    };
    fields.extend(reader.list(cursor, platform)?);
    Some(Property::Struct(fields))
}

/// Reads a wire in a material graph.
fn read_material_input(reader: Reader, cursor: &mut Cursor) -> Option<Property> {
    let input = members_of(reader, &["Expression", "OutputIndex"], |member| match member {
        "Expression" => reader.object(cursor),
        _ => cursor
            .i32()
            .filter(|index| (-1..256).contains(index))
            .map(|index| Property::Int(index.into())),
    })?;
    let _name = read_pin_name(reader, cursor)?;
    (0..5).try_for_each(|_| cursor.flag().map(drop))?; // The channel masks.
    Some(input)
}

/// Reads the type of a Blueprint variable. The flags after it are skipped, because they changed
/// often and say little.
fn read_pin_type(reader: Reader, cursor: &mut Cursor) -> Option<Property> {
    let mut fields = read_pin_category(reader, cursor)?;
    if reader.context.has(version::PIN_CONTAINER) {
        let container = *["None", "Array", "Set", "Map"].get(usize::from(cursor.u8()?))?;
        if container != "None" {
            fields.push(("ContainerType".to_owned(), Property::Text(container.to_owned())));
        }
        if container == "Map" {
            fields.push((
                "PinValueType".to_owned(),
                Property::Struct(read_pin_category(reader, cursor)?),
            ));
        }
    }
    cursor.skip_rest();
    Some(Property::Struct(fields))
}

fn read_pin_category(reader: Reader, cursor: &mut Cursor) -> Option<Fields> {
    let mut fields = Vec::new();
    for member in ["PinCategory", "PinSubCategory"] {
        let name = read_pin_name(reader, cursor)?;
        if !name.is_empty() && name != "None" {
            fields.push((member.to_owned(), Property::Text(name)));
        }
    }
    if let Some(object) = reader.context.reference(cursor)? {
        fields.push(("PinSubCategoryObject".to_owned(), Property::Object(object)));
    }
    Some(fields)
}

/// Reads the name or category of a pin, which early versions save as a string.
pub fn read_pin_name(reader: Reader, cursor: &mut Cursor) -> Option<String> {
    if reader.context.has(version::PIN_NAMES) {
        reader.context.name(cursor)
    } else {
        reader.context.string(cursor)
    }
}

/// Reads a struct whose type is chosen in the editor.
fn read_instanced(reader: Reader, cursor: &mut Cursor) -> Option<Property> {
    // Early versions start with a mark and a version of their own.
    let mut ahead = *cursor;
    cursor.skip_if(ahead.u32()? == 0xABAB_ABAB, 4 + 1)?;
    let kind = reader.context.reference(cursor)?;
    let bytes = cursor.size()?;
    let content = cursor.take(bytes)?;
    let Some(kind) = kind else { return Some(Property::Null) };
    let inner = Type::of("StructProperty", reader.package.name_of(kind));
    let value =
        exactly(content, |cursor| reader.value(&inner, cursor)).unwrap_or(Property::Bulk { bytes });
    Some(Property::Struct(vec![
        ("StructType".to_owned(), Property::Object(kind)),
        ("Value".to_owned(), value),
    ]))
}
