//! Reads the tables of imports, exports and soft packages, and finds the bytes of each export.

use super::context::Context;
use super::cursor::Cursor;
use super::summary::Summary;
use super::{Export, Import, MAX_OUTERS, Package, PackageError, Reference, version};

/// The object flags "public" and "standalone". Together they marked an asset before exports had a
/// field for that.
const ASSET_FLAGS: u32 = 0b11;

/// The bytes of an export, from its properties on. `None` if they lie outside the file.
pub type Body<'a> = Option<Cursor<'a>>;

/// Returns the package without any properties, and the body of each export.
pub fn read<'a>(
    bytes: &'a [u8],
    summary: &Summary,
    context: &Context,
) -> Result<(Package, Vec<Body<'a>>), PackageError> {
    let imports = summary.imports.read(bytes, "imports", |cursor| read_import(context, cursor))?;
    let exports =
        summary.exports.read(bytes, "objects", |cursor| read_export(context, cursor, bytes))?;
    let (exports, bodies) = exports.into_iter().unzip();
    let mut soft_packages = summary
        .soft_packages
        .read(bytes, "soft packages", |cursor| read_soft_package(context, cursor))?;
    soft_packages.retain(|name| !name.is_empty() && name != "None");
    let mut package = Package { engine: summary.engine.clone(), imports, exports, soft_packages };
    cut_endless_outers(&mut package);
    Ok((package, bodies))
}

fn read_import(context: &Context, cursor: &mut Cursor) -> Option<Import> {
    let _class_package = context.stem(cursor)?;
    let class = context.name(cursor)?;
    let outer = context.reference(cursor)?;
    let name = context.name(cursor)?;
    cursor.skip_if(context.version >= version::IMPORT_PACKAGE_NAME, 8)?;
    cursor.skip_if(context.version >= version::OPTIONAL_OBJECTS, 4)?;
    Some(Import { class, name, outer })
}

fn read_export<'a>(
    context: &Context,
    cursor: &mut Cursor,
    bytes: &'a [u8],
) -> Option<(Export, Body<'a>)> {
    let since = |version| context.version >= version;
    let class = context.reference(cursor)?;
    let parent = context.reference(cursor)?;
    let template = if since(version::EXPORT_TEMPLATE) { context.reference(cursor)? } else { None };
    let outer = context.reference(cursor)?;
    let name = context.name(cursor)?;
    let flags = cursor.u32()?;
    let (size, start_byte) = if since(version::LONG_EXPORT_SIZES) {
        (cursor.long_size()?, cursor.long_size()?)
    } else {
        (cursor.size()?, cursor.size()?)
    };
    cursor.skip(12)?; // Whether it is forced, and kept from clients or servers.
    cursor.skip_if(!since(version::NO_EXPORT_GUID), 16)?;
    cursor.skip_if(since(version::EXPORT_INHERITED_FLAG), 4)?;
    cursor.skip(4)?; // The flags of the package.
    cursor.skip_if(since(version::EXPORT_EDITOR_GAME_FLAG), 4)?;
    let is_asset = if since(version::EXPORT_ASSET_FLAG) {
        cursor.u32()? != 0
    } else {
        outer.is_none() && flags & ASSET_FLAGS == ASSET_FLAGS
    };
    cursor.skip_if(since(version::OPTIONAL_OBJECTS), 4)?;
    cursor.skip_if(since(version::EXPORT_DEPENDENCIES), 20)?;
    let mut properties_byte = 0;
    if since(version::PROPERTY_OFFSETS) {
        properties_byte = cursor.long_size()?;
        let _end_byte = cursor.i64()?;
    }
    let body =
        bytes.get(start_byte..).and_then(|rest| rest.get(properties_byte..size)).map(Cursor::new);
    let properties = Vec::new();
    let rows = Vec::new();
    Some((
        Export {
            name,
            class,
            parent,
            template,
            outer,
            is_asset,
            properties,
            rows,
            pins: None,
            is_partly_read: false,
        },
        body,
    ))
}

fn read_soft_package(context: &Context, cursor: &mut Cursor) -> Option<String> {
    if context.version >= version::SOFT_PATH_NAMES {
        return context.name(cursor);
    }
    // Early versions list the objects instead of their packages.
    let mut path = context.string(cursor)?;
    path.truncate(path.find('.').unwrap_or(path.len()));
    Some(path)
}

/// Cuts chains of outers that are circular or too long, so that callers can follow outers safely.
fn cut_endless_outers(package: &mut Package) {
    for index in 0..package.imports.len() {
        if package.chain_of(Reference::Import(index)).nth(MAX_OUTERS).is_some() {
            package.imports[index].outer = None;
        }
    }
    for index in 0..package.exports.len() {
        if package.chain_of(Reference::Export(index)).nth(MAX_OUTERS).is_some() {
            package.exports[index].outer = None;
        }
    }
}
