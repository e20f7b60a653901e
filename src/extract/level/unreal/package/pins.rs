//! Reads the pins of a graph's node, with the wires that they have to other pins.
//!
//! Since 4.13 the pins follow the node's properties in a layout of their own. Before that, each pin
//! was an export.

use super::cursor::Cursor;
use super::values::{Reader, read_pin_name, read_text};
use super::{Export, Package, Pin, PinId, Property, Reference, version};

const IS_HIDDEN: u32 = 1;
const IS_ADVANCED: u32 = 1 << 4;
const MAP_CONTAINER: u8 = 3;

/// Reads the pins behind a node's properties.
pub fn read(reader: Reader, cursor: &mut Cursor) -> Option<Vec<Pin>> {
    let has_guid = cursor.flag()?;
    cursor.skip_if(has_guid, 16)?;
    let mut pins = Vec::new();
    for _ in 0..cursor.count()? {
        if let Some(id) = read_id(reader, cursor)? {
            pins.push(read_pin(reader, id, cursor)?);
        }
    }
    Some(pins)
}

/// Reads a pointer to a pin. The inner `None` points to nothing.
fn read_id(reader: Reader, cursor: &mut Cursor) -> Option<Option<PinId>> {
    reader.context.spend(size_of::<PinId>())?;
    if cursor.flag()? { Some(None) } else { read_present_id(reader, cursor).map(Some) }
}

fn read_present_id(reader: Reader, cursor: &mut Cursor) -> Option<PinId> {
    let Reference::Export(node) = reader.context.reference(cursor)?? else { return None };
    Some(PinId { node, guid: cursor.guid()? })
}

fn read_ids(reader: Reader, cursor: &mut Cursor) -> Option<Vec<PinId>> {
    Some(reader.list(cursor, |cursor| read_id(reader, cursor))?.into_iter().flatten().collect())
}

fn read_pin(reader: Reader, id: PinId, cursor: &mut Cursor) -> Option<Pin> {
    let context = reader.context;
    context.spend(size_of::<Pin>())?;
    // A pin repeats its id, which shows whether the layout has been followed so far.
    read_present_id(reader, cursor).filter(|repeated| *repeated == id)?;
    let mut pin = Pin { id, name: read_pin_name(reader, cursor)?, ..Pin::default() };
    pin.label = read_text(reader, cursor)?;
    cursor.skip_if(context.has(version::PIN_SOURCE_INDEX), 4)?;
    let _tooltip = context.string(cursor)?;
    pin.is_output = cursor.u8().filter(|direction| *direction <= 1)? == 1;
    (pin.category, pin.type_object) = read_category(reader, cursor)?;
    skip_rest_of_type(reader, cursor)?;
    pin.value = context.string(cursor)?;
    pin.default_value = context.string(cursor)?;
    pin.object = context.reference(cursor)?;
    let text = read_text(reader, cursor)?;
    if !text.is_empty() {
        pin.value = text;
    }
    pin.links = read_ids(reader, cursor)?;
    let _sub_pins = read_ids(reader, cursor)?;
    pin.parent = read_id(reader, cursor)?;
    let _pass_through = read_id(reader, cursor)?;
    let _persistent_guid = cursor.guid()?;
    let flags = cursor.u32()?;
    pin.is_hidden = flags & IS_HIDDEN != 0;
    pin.is_advanced = flags & IS_ADVANCED != 0;
    Some(pin)
}

fn read_category(reader: Reader, cursor: &mut Cursor) -> Option<(String, Option<Reference>)> {
    let category = read_pin_name(reader, cursor)?;
    let _subcategory = read_pin_name(reader, cursor)?;
    Some((category, reader.context.reference(cursor)?))
}

fn skip_rest_of_type(reader: Reader, cursor: &mut Cursor) -> Option<()> {
    let has = |step| reader.context.has(step);
    let skip_flags =
        |cursor: &mut Cursor, count: usize| (0..count).try_for_each(|_| cursor.flag().map(drop));
    let wrapper = usize::from(has(version::PIN_WRAPPER_FLAG));
    let (is_map, container_flags) = if has(version::PIN_CONTAINER) {
        (cursor.u8()? == MAP_CONTAINER, 0)
    } else if has(version::PIN_SETS_AND_MAPS) {
        (cursor.flag()?, 2)
    } else {
        (false, 1)
    };
    if is_map {
        read_category(reader, cursor)?;
        skip_flags(cursor, 2 + wrapper)?;
    }
    skip_flags(cursor, container_flags + 2)?; // And whether it is a reference, and a weak one.
    cursor.skip(4 + 8 + 16)?; // The signature of a delegate.
    skip_flags(cursor, 1 + wrapper + usize::from(has(version::PIN_PRECISION_FLAG)))
}

/// Gives each node the pins that were saved as exports inside it.
pub fn gather_exports(package: &mut Package) {
    for index in 0..package.exports.len() {
        let Some(Property::List(listed)) = package.exports[index].property("Pins") else {
            continue;
        };
        // A pin counts once and only for its own node, so that a false list cannot multiply it.
        let mut seen = rustc_hash::FxHashSet::default();
        let pins = listed.iter().filter_map(|pin| {
            let (id, export) = exported(package, pin)?;
            (id.node == index && seen.insert(id)).then(|| from_export(package, id, export))
        });
        package.exports[index].pins = Some(pins.collect());
    }
}

fn exported<'a>(package: &'a Package, pin: &Property) -> Option<(PinId, &'a Export)> {
    let Property::Object(Reference::Export(index)) = *pin else { return None };
    let export = &package.exports[index];
    let Reference::Export(node) = export.outer? else { return None };
    Some((PinId { node, guid: [index as u32, 0, 0, 0] }, export))
}

fn from_export(package: &Package, id: PinId, export: &Export) -> Pin {
    let text = |property: Option<&Property>| match property {
        Some(Property::Text(text)) => text.clone(),
        _ => String::new(),
    };
    let object = |property: Option<&Property>| match property {
        Some(Property::Object(object)) => Some(*object),
        _ => None,
    };
    let id_of = |pin: &Property| Some(exported(package, pin)?.0);
    let of_type = |name| export.property("PinType").and_then(|type_| type_.field(name));
    let is_set = |name| export.property(name) == Some(&Property::Bool(true));
    Pin {
        id,
        name: text(export.property("PinName")),
        label: text(export.property("PinFriendlyName")),
        is_output: text(export.property("Direction")).ends_with("Output"),
        category: text(of_type("PinCategory")),
        type_object: object(of_type("PinSubCategoryObject")),
        value: text(export.property("DefaultTextValue").or(export.property("DefaultValue"))),
        default_value: text(export.property("AutogeneratedDefaultValue")),
        object: object(export.property("DefaultObject")),
        links: match export.property("LinkedTo") {
            Some(Property::List(others)) => others.iter().filter_map(id_of).collect(),
            _ => Vec::new(),
        },
        parent: export.property("ParentPin").and_then(id_of),
        is_hidden: is_set("bHidden"),
        is_advanced: is_set("bAdvancedView"),
    }
}
