//! Gives a new or copied file ids of its own, and a moved or copied asset its new name.

use std::sync::LazyLock;

use regex::Regex;
use uuid::Uuid;

use super::asset::unity_scalar;
use crate::record::{Engine, path};

/// Matches the ids that a side file or a header gives to its own file and to that file's parts.
static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(?m)^guid: ([0-9a-f]{32})",
        r#""(?:uuid|iid|dummyWorldIid)":\s*"([0-9a-f-]{36})"#,
        r#"(?m)^(?:\[gd_[^\n]* )?(?:uid=")?(uid://\w+)"#,
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});

/// Pairs each id that a text declares with a new one of the same form.
pub fn fresh_ids(text: &str) -> Vec<(String, String)> {
    let ids = OWN_ID.captures_iter(text).map(|found| found.extract::<1>().1[0]);
    ids.map(|old| (old.to_owned(), new_id_like(old))).collect()
}

fn new_id_like(old: &str) -> String {
    let id = Uuid::new_v4();
    if !old.starts_with("uid://") {
        return if old.contains('-') { id.to_string() } else { id.simple().to_string() };
    }
    // Godot writes 63 bits in base 34, and never uses `z` or `9`.
    let digits = std::iter::successors(Some(id.as_u64_pair().0 >> 1), |rest| {
        Some(rest / 34).filter(|rest| *rest > 0)
    });
    let digits: Vec<u8> =
        digits.map(|rest| b"abcdefghijklmnopqrstuvwxy012345678"[(rest % 34) as usize]).collect();
    format!("uid://{}", digits.iter().rev().map(|digit| char::from(*digit)).collect::<String>())
}

/// The `.meta` of a new file or folder, which the engine completes when it imports it. `like` is
/// that of another file with the same extension.
pub fn new_meta(engine: Engine, is_folder: bool, like: Option<&str>) -> String {
    let id = Uuid::new_v4();
    if engine == Engine::Unity {
        let folder = "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n  userData: \n  assetBundleName: \n  assetBundleVariant: \n";
        return format!(
            "fileFormatVersion: 2\nguid: {}\n{}",
            id.simple(),
            if is_folder { folder } else { "" }
        );
    }
    let like: serde_json::Map<_, _> =
        like.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let mut meta: serde_json::Map<_, _> =
        like.into_iter().filter(|(key, _)| ["ver", "importer"].contains(&&**key)).collect();
    meta.extend([
        ("uuid".into(), id.to_string().into()),
        ("subMetas".into(), serde_json::json!({})),
    ]);
    format!("{:#}\n", serde_json::Value::Object(meta))
}

/// Gives an asset that is named after its file the name of its new file, as the editors do.
pub fn renamed(text: &str, engine: Option<Engine>, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(path::stem);
    match engine {
        Some(Engine::Unity) if !text.contains("\nRenderSettings:") => {
            let is_old = |line: &str| {
                ["  m_Name: ", "      value: "].iter().find(|key| {
                    line.strip_prefix(*key).is_some_and(|name| name.trim_end() == unity_scalar(old))
                })
            };
            let mut lines: Vec<String> = text.split_inclusive('\n').map(String::from).collect();
            if let Some(line) = lines.iter_mut().find(|line| is_old(line).is_some()) {
                *line = line.replacen(
                    &format!(": {}", unity_scalar(old)),
                    &format!(": {}", unity_scalar(new)),
                    1,
                );
            }
            lines.concat()
        }
        Some(Engine::Cocos) => {
            let [old, new] = [old, new].map(|name| serde_json::Value::from(name).to_string());
            // The asset and its root node have the name, and a `.meta` repeats it.
            let text = text.replacen(&format!("\"_name\": {old}"), &format!("\"_name\": {new}"), 2);
            text.replace(&format!("\"syncNodeName\": {old}"), &format!("\"syncNodeName\": {new}"))
        }
        _ => text.to_owned(),
    }
}
