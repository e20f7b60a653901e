//! Values that name a file or a class: cells of tables, and properties of entries and objects.

use super::builder::Builder;
use crate::naming::words_of;
use crate::record::{LinkKind, Naming, Ordinal, Target, Value, path};

const MOST_ITEMS: usize = 64;

/// Whether the name of a column or property says that it holds the names of files or classes. A bare word is never
/// taken for one by its value alone.
pub fn names_files(name: &str) -> bool {
    const WORDS: [&str; 39] = [
        "asset",
        "prefab",
        "pfb",
        "res",
        "resource",
        "path",
        "file",
        "icon",
        "image",
        "img",
        "sprite",
        "texture",
        "tex",
        "pic",
        "portrait",
        "avatar",
        "model",
        "mesh",
        "material",
        "anim",
        "animation",
        "effect",
        "fx",
        "vfx",
        "sfx",
        "sound",
        "audio",
        "music",
        "bgm",
        "scene",
        "level",
        "map",
        "script",
        "class",
        "behaviour",
        "behavior",
        "handler",
        "blueprint",
        "font",
    ];
    const UNSPACED: [&str; 15] = [
        "资源", "预制", "路径", "文件", "图标", "图片", "贴图", "模型", "动画", "特效", "音效", "音乐", "场景", "脚本",
        "类名",
    ];
    words_of(name).iter().any(|word| {
        WORDS.contains(&word.strip_suffix('s').unwrap_or(word))
            || WORDS.contains(&word.as_str())
            || UNSPACED.iter().any(|part| word.contains(part))
    })
}

/// Whether a text is a path whatever it stands under.
pub fn is_path(text: &str) -> bool {
    let extension = path::extension(text);
    let has_extension = (2..=8).contains(&extension.len())
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_address = text.contains("://") && !text.starts_with("res://") && !text.starts_with("uid://");
    let has_folder = text.contains(['/', '\\'])
        && !text.contains(' ')
        && path::file_name(text).contains(char::is_alphabetic)
        && text.len() > 6;
    text.len() <= 260
        && !is_address
        && !text.contains(['\n', '<', '{', '*', '%', '(', '=', '@'])
        && (has_folder || has_extension && (text.contains('/') || !text.contains(' ')))
}

/// Notes what `value`, held under the name `via`, may name.
pub fn mention(value: &Value, via: &str, names_files: bool, from: Ordinal, line: Option<u32>, builder: &mut Builder) {
    match value {
        Value::Text(text) if names_files || text.contains(['/', '\\', '.']) => {
            for item in text
                .split(['|', ';', ',', '\n'])
                .map(|item| item.trim().trim_matches(['"', '\'', '[', ']']))
                .take(MOST_ITEMS)
            {
                let is_name = names_files
                    && (2..=100).contains(&item.len())
                    && item.contains(char::is_alphabetic)
                    && item.matches(' ').count() <= 2;
                if is_name || is_path(item) {
                    let target =
                        Target::Name { text: item.replace('\\', "/"), naming: Naming::Value, via: via.to_owned() };
                    builder.mention(from, LinkKind::Refers, target, line);
                }
            }
        }
        Value::List(items) => items.iter().for_each(|item| mention(item, via, names_files, from, line, builder)),
        Value::Map(fields) => fields.iter().for_each(|(name, inner)| {
            mention(inner, name, names_files || self::names_files(name), from, line, builder)
        }),
        _ => {}
    }
}
