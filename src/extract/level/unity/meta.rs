//! Unity's `.meta` files, which hold an asset's GUID and its import settings.

use crate::extract::builder::{Builder, FILE};
use crate::extract::level::sidecar;
use crate::record::{LinkKind, Start, Target};

/// Notes the GUID, reference or animation event that is on one line.
pub fn read_line(line: &str, number: u32, builder: &mut Builder) {
    if let Some(guid) = line.strip_prefix("guid:") {
        sidecar::set_id(guid, builder);
    } else if let Some(guid) = line.split_once(", guid: ").and_then(|(_, rest)| rest.get(..32)) {
        // These are a model's materials and a script's default references.
        let target = Target::place(Start::Guid(guid.to_owned()), "");
        builder.mention(FILE, LinkKind::Refers, target, number);
    } else if let Some(name) = line.trim_start().strip_prefix("functionName: ")
        && !name.is_empty()
    {
        let name = name.trim().to_owned();
        let target = Target::Member { holder: None, name, via: "animation event".into() };
        builder.mention(FILE, LinkKind::Calls, target, number);
    }
}
