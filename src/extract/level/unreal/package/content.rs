//! Reads the content of one export: its properties, and a table's rows or a node's pins.
//!
//! What other classes store behind their properties (bytecode, pixels, vertices) is left
//! alone.

use super::context::Context;
use super::cursor::Cursor;
use super::objects::Body;
use super::values::{Reader, exactly};
use super::{Fields, Package, Pin, Property, Reference, find, pins, tags, version};
use crate::record::unreal::REDIRECTOR;

type Rows = Vec<(String, Fields)>;

/// What could be read of one export.
#[derive(Default)]
pub struct Content {
    /// The export's properties.
    pub properties: Fields,
    /// The rows, if the export is a table.
    pub rows: Rows,
    /// The pins, if the export is a node and they could be read.
    pub pins: Option<Vec<Pin>>,
    /// Whether reading reached the end without an error.
    pub is_complete: bool,
}

/// Reads the export at `index`. After an error, what was read so far is kept.
pub fn read(context: &Context, package: &Package, index: usize, body: Body) -> Content {
    let mut content = Content::default();
    let class = package.class_of(Reference::Export(index));
    let outer = package.exports[index].outer;
    let is_node = outer.is_some_and(|outer| package.class_of(outer).ends_with("Graph"));
    let outcome = body.and_then(|mut cursor| {
        let reader = Reader::new(context, package);
        content.read(reader, class, &mut cursor)?;
        if is_node {
            let follow = context.has(version::PINS_IN_NODES);
            content.pins = if follow { pins::read(reader, &mut cursor) } else { Some(Vec::new()) };
        }
        Some(())
    });
    content.is_complete = outcome.is_some();
    content
}

impl Content {
    fn read(&mut self, reader: Reader, class: &str, cursor: &mut Cursor) -> Option<()> {
        if class.ends_with("ImportData") && reader.context.version < version::PROPERTY_OFFSETS {
            skip_source_files(reader, cursor);
        }
        if reader.context.version >= version::TAG_EXTENSIONS {
            let extensions = cursor.u8()?;
            cursor.skip_if(extensions & tags::HAS_OVERRIDES != 0, 1)?;
        }
        reader.fields_into(cursor, &mut self.properties)?;
        if class == REDIRECTOR {
            self.properties.extend(read_destination(reader, cursor));
        }
        let read_rows = match class {
            "DataTable" | "CompositeDataTable" => read_data_rows,
            "CurveTable" | "CompositeCurveTable" => read_curve_rows,
            "StringTable" => read_string_rows,
            // Games derive their own table classes, and the package does not name the base class.
            _ if class.ends_with("Table") && find(&self.properties, "RowStruct").is_some() => {
                read_data_rows
            }
            _ => return Some(()),
        };
        let has_guid = cursor.flag()?;
        cursor.skip_if(has_guid, 16)?;
        read_rows(reader, cursor, &mut self.rows)
    }
}

/// Skips the JSON list that import settings may have before their properties. Later versions say
/// where the properties start, and do not need this.
fn skip_source_files(reader: Reader, cursor: &mut Cursor) {
    let mut ahead = *cursor;
    if reader
        .context
        .string(&mut ahead)
        .is_some_and(|json| json.starts_with('[') && json.ends_with(']'))
    {
        *cursor = ahead;
    }
}

/// Reads where a redirector points, as if it were a property.
fn read_destination(reader: Reader, cursor: &mut Cursor) -> Option<(String, Property)> {
    let has_guid = cursor.flag()?;
    cursor.skip_if(has_guid, 16)?;
    Some(("DestinationObject".to_owned(), reader.object(cursor)?))
}

fn read_data_rows(reader: Reader, cursor: &mut Cursor, rows: &mut Rows) -> Option<()> {
    (0..cursor.size()?).try_for_each(|_| read_row(reader, cursor).map(|row| rows.push(row)))
}

fn read_row(reader: Reader, cursor: &mut Cursor) -> Option<(String, Fields)> {
    Some((reader.context.name(cursor)?, reader.fields(cursor)?))
}

fn read_curve_rows(reader: Reader, cursor: &mut Cursor, rows: &mut Rows) -> Option<()> {
    let count = cursor.count()?;
    // Later versions put the kind of curve in one byte before the rows.
    *rows = [1, 0].into_iter().find_map(|kind_bytes| {
        exactly(*cursor, |cursor| {
            cursor.skip(kind_bytes)?;
            (0..count).map(|_| read_row(reader, cursor)).collect()
        })
    })?;
    Some(())
}

fn read_string_rows(reader: Reader, cursor: &mut Cursor, rows: &mut Rows) -> Option<()> {
    let _namespace = reader.context.string(cursor)?;
    for _ in 0..cursor.size()? {
        let key = reader.context.string(cursor)?;
        let text = reader.context.string(cursor)?;
        rows.push((key, vec![("Text".to_owned(), Property::Text(text))]));
    }
    Some(())
}
