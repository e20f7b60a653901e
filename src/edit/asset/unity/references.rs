//! Works out the `fileID` and `type` by which Unity refers to an asset in another file.

use crate::edit::asset::dialect::Target;
use crate::edit::asset::literal::Literal;
use crate::edit::asset::syntax::yaml;
use crate::edit::refused;
use crate::record::path;
use crate::util::error::Result;
use crate::util::text::some_of;

/// The id that an imported file gives its asset of each class.
pub const IMPORTED: [(&str, &str); 11] = [
    ("Sprite", "21300000"),
    ("Texture2D", "2800000"),
    ("AudioClip", "8300000"),
    ("TextAsset", "4900000"),
    ("Font", "12800000"),
    ("Shader", "4800000"),
    ("VideoClip", "32900000"),
    ("SceneAsset", "102900000"),
    ("MonoScript", "11500000"),
    ("Material", "2100000"),
    ("AnimationClip", "7400000"),
];

/// The reference to something in another file. `prefab_type` is the `type` that prefabs have.
pub fn external(target: &Target, prefab_type: &str) -> Result<Literal> {
    let file = &target.path;
    if target.file_id.is_empty() {
        return Err(refused(format!("{file} has no .meta file, so it has no GUID"))
            .hint("let Unity import it"));
    }
    let imported = IMPORTED.iter().find(|(class, _)| *class == target.class);
    let (id, type_) = match (target.ids.first(), imported) {
        (Some(_), _) if path::has_extension(file, "unity") => {
            return Err(refused("nothing outside a scene can refer to an object in it"));
        }
        (Some(id), _) => {
            (id.clone(), if path::has_extension(file, "prefab") { prefab_type } else { "2" })
        }
        (None, Some(("Sprite", id))) => (sprite(target)?.unwrap_or((*id).into()), "3"),
        (None, Some((_, id))) => ((*id).into(), "3"),
        (None, None) => {
            return Err(refused(format!("the id of what is in {file} is known only to Unity")));
        }
    };
    Ok(Literal::map([
        ("fileID", Literal::Number(id)),
        ("guid", Literal::text(&target.file_id)),
        ("type", Literal::number(type_)),
    ]))
}

/// The id of a sprite in a sheet, or `None` if the picture is one sprite.
fn sprite(target: &Target) -> Result<Option<String>> {
    let (file, meta) = (&target.path, &target.meta);
    let setting =
        |name: &str| meta.lines().find_map(|line| line.trim().strip_prefix(name)).map(str::trim);
    match setting("spriteMode:") {
        Some("2") => {}
        Some("0") => return Err(refused(format!("{file} is not imported as a sprite"))),
        _ => return Ok(None),
    }
    let importer = yaml::parse(meta, 0..meta.len())?
        .literal()
        .get("TextureImporter")
        .cloned()
        .unwrap_or_default();
    let sheet = importer
        .get("spriteSheet")
        .and_then(|sheet| sheet.get("sprites"))
        .map_or(&[][..], Literal::items);
    let names: Vec<&str> = sheet.iter().map(|sprite| sprite.text_of("name")).collect();
    let meant = match (&target.part, &names[..]) {
        (None, [_]) => Some(0),
        (part, _) => names.iter().position(|name| part.as_deref() == Some(name)),
    };
    let index = meant.ok_or_else(|| {
        refused(format!("{file} is a sheet of sprites"))
            .hint(format!("name one as {file}#NAME, of: {}", some_of(&names, 12)))
    })?;
    // Older versions keep the ids in a table of their own.
    let table = importer.get("fileIDToRecycleName").map_or(&[][..], Literal::pairs);
    let older =
        table.iter().find(|(_, name)| name.spelling() == names[index]).map(|(id, _)| id.as_str());
    let id =
        Some(sheet[index].text_of("internalID")).filter(|id| !["", "0"].contains(id)).or(older);
    id.map(|id| Some(id.into()))
        .ok_or_else(|| refused(format!("{file}.meta gives that sprite no id")))
}
