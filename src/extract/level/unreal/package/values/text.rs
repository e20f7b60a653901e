//! Reads localised texts. A text is stored as its history, which says how it was made, such as by
//! formatting another text.

use super::Reader;
use crate::extract::level::unreal::package::{cursor::Cursor, version};

const PLAIN: u8 = 0;
const NAMED_FORMAT: u8 = 1;
const NUMBERED_FORMAT: u8 = 2;
const BLUEPRINT_FORMAT: u8 = 3;
const RECASED: u8 = 10;
const TABLE_ENTRY: u8 = 11;
const INVARIANT: u8 = 0xFF;

/// Reads a localised text, and returns it in its source language.
pub fn read(reader: Reader, cursor: &mut Cursor) -> Option<String> {
    let context = reader.context;
    if context.version < version::TEXT_HISTORY {
        let source = context.string(cursor)?;
        let _namespace = context.string(cursor)?;
        let _key = context.string(cursor)?;
        let _flags = cursor.u32()?;
        return Some(source);
    }
    context.spend(5)?;
    let _flags = cursor.u32()?;
    match cursor.u8()? {
        INVARIANT if context.has(version::INVARIANT_TEXT) && cursor.flag()? => {
            context.string(cursor)
        }
        INVARIANT => Some(String::new()),
        PLAIN => {
            let _namespace = context.string(cursor)?;
            let _key = context.string(cursor)?;
            context.string(cursor)
        }
        history @ (NAMED_FORMAT | NUMBERED_FORMAT | BLUEPRINT_FORMAT) => {
            let mut text = read(reader.deeper()?, cursor)?;
            // The pattern is worth having even without its arguments.
            if fill_in(reader.deeper()?, history, cursor, &mut text).is_none() {
                cursor.skip_rest();
            }
            Some(text)
        }
        RECASED => {
            let text = read(reader.deeper()?, cursor)?;
            cursor.skip(1).map(|()| text)
        }
        TABLE_ENTRY => Some(format!(
            "LOCTABLE(\"{}\", \"{}\")",
            context.name(cursor)?,
            context.string(cursor)?
        )),
        _ => None,
    }
}

/// Puts a formatted text's arguments into its pattern. The editor builds even the category
/// `Input|Touch` of a variable from the pattern `{0}|{1}`.
fn fill_in(reader: Reader, history: u8, cursor: &mut Cursor, text: &mut String) -> Option<()> {
    for index in 0..cursor.count()? {
        let name = if history == NUMBERED_FORMAT {
            index.to_string()
        } else {
            reader.context.string(cursor)?
        };
        let argument = match cursor.u8()? {
            0 | 1 => cursor.i64()?.to_string(),
            2 => cursor.f32()?.to_string(),
            3 => cursor.f64()?.to_string(),
            4 => read(reader, cursor)?,
            _ => return None,
        };
        let placeholder = format!("{{{name}}}");
        reader.context.spend(text.len() + placeholder.len())?;
        reader.context.spend(text.matches(&placeholder).count().checked_mul(argument.len())?)?;
        *text = text.replace(&placeholder, &argument);
    }
    Some(())
}
