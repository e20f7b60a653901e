//! Reads `.meta` files, which hold the UUIDs of an asset and of its sub-assets.

use serde_json::Value as Json;

use super::ids::{file_uuid, is_uuid};
use crate::extract::builder::{Builder, FILE};
use crate::extract::level::sidecar;
use crate::extract::unreadable;
use crate::record::{Fields, Key, LinkKind, Start, Unread, path};

/// Notes the ids, the names of the sub-assets and the other assets that the settings name.
pub fn extract(text: &str, builder: &mut Builder) -> Result<(), Unread> {
    let meta: Json = serde_json::from_str(text)
        .map_err(|error| unreadable(format!("not valid JSON: {error}")))?;
    sidecar::begin(builder);
    let own = meta["uuid"].as_str().unwrap_or_default();
    sidecar::set_id(own, builder);
    let stem = path::stem(path::without_extension(builder.path())).to_owned();
    let mut names = Fields::default();
    for (key, part) in meta["subMetas"].as_object().into_iter().flatten() {
        let Some(uuid) = part["uuid"].as_str() else { continue };
        let name = part["name"].as_str().unwrap_or(key);
        let is_named = ![stem.as_str(), "texture", "spriteFrame"].contains(&name);
        if is_named {
            names.push(uuid, name);
        }
        if is_named || file_uuid(uuid) != own {
            sidecar::set_id(uuid, builder);
        }
    }
    if !names.is_empty() {
        builder.file().fields.push("parts", names);
    }
    if meta["isBundle"] == true || meta["userData"]["isBundle"] == true {
        builder.add_key(Key::bundle(), FILE);
    }
    let mut others = Vec::new();
    collect_uuids(&meta, &mut others);
    for other in others.into_iter().filter(|other| *other != own) {
        builder.link(FILE, LinkKind::Refers, Start::Guid(other.into()), "", None);
    }
    Ok(())
}

/// Finds the UUIDs among the settings, such as that of an atlas's picture.
fn collect_uuids<'a>(value: &'a Json, found: &mut Vec<&'a str>) {
    match value {
        Json::String(text) if is_uuid(text) => found.push(file_uuid(text)),
        Json::Array(items) => items.iter().for_each(|item| collect_uuids(item, found)),
        Json::Object(fields) => fields
            .iter()
            .filter(|(name, _)| *name != "uuid")
            .for_each(|(_, inner)| collect_uuids(inner, found)),
        _ => {}
    }
}
