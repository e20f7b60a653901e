//! Files that give their neighbour an id: Unity's `.meta`, and Godot's `.uid` and `.import`.

use crate::extract::builder::{Builder, FILE};
use crate::record::{Key, LinkKind, Start, Target, path};

pub fn is_sidecar(extension: &str, start: &[u8]) -> bool {
    match extension {
        "meta" => start.starts_with(b"fileFormatVersion") || start.starts_with(b"guid:"),
        "uid" => start.starts_with(b"uid://"),
        "import" => start.starts_with(b"[remap]"),
        _ => false,
    }
}

pub fn extract(text: &str, builder: &mut Builder) {
    builder.forget_keys();
    builder.file().summary = format!("The id of {}", path::stem(builder.path()));
    for (line, number) in text.lines().zip(1..) {
        let own = line
            .strip_prefix("guid:")
            .or_else(|| line.strip_prefix("uid="))
            .or(line.starts_with("uid://").then_some(line));
        if let Some(id) = own.map(|id| id.trim().trim_matches('"')) {
            builder.answer(Key::id(id), FILE);
            builder.file().fields.push("id", id);
        } else if let Some(guid) = line.split_once(", guid: ").and_then(|(_, rest)| rest.get(..32))
        {
            // A model's materials and a script's default references.
            builder.mention(
                FILE,
                LinkKind::Refers,
                Target::place(Start::Guid(guid.to_owned()), ""),
                Some(number),
            );
        } else if let Some(name) =
            line.trim_start().strip_prefix("functionName: ").filter(|name| !name.is_empty())
        {
            let target = Target::Member {
                holder: None,
                name: name.trim().to_owned(),
                via: "animation event".into(),
            };
            builder.mention(FILE, LinkKind::Calls, target, Some(number));
        }
    }
}
