//! The ids of scripts, and of the parts of prefabs.

use std::hash::Hasher;

use itertools::Itertools;
use rustc_hash::FxHasher;

const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The UUID that a component's class stands for, if the class is a script. It is written as the
/// UUID's first five hex digits, and the rest in Base64.
pub fn script_uuid(class: &str) -> Option<String> {
    let (start, rest) = class.split_at_checked(5).filter(|_| class.len() == 23)?;
    let mut hex = Some(start.to_owned())
        .filter(|start| start.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    for (high, low) in rest.bytes().tuples() {
        let value = |digit: u8| BASE64.iter().position(|own| *own == digit);
        hex += &format!("{:03x}", value(high)? << 6 | value(low)?);
    }
    Some([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}

/// The UUID of the file that an asset is in. A sub-asset's has a further id after `@`.
pub fn file_uuid(uuid: &str) -> &str {
    uuid.split('@').next().unwrap_or(uuid)
}

/// Whether a text is the UUID of a file or of a sub-asset.
pub fn is_uuid(text: &str) -> bool {
    let groups = file_uuid(text).split('-');
    groups.clone().map(str::len).eq([8, 4, 4, 4, 12])
        && groups.flat_map(str::bytes).all(|digit| digit.is_ascii_hexdigit())
}

/// The number by which `link` finds a part of a prefab, from the file ids of the nested instances
/// on the way and then of the part. They are combined as Unity combines its own.
pub fn part_number(file_ids: impl IntoIterator<Item = String>) -> String {
    let number = |id: String| {
        let mut hasher = FxHasher::default();
        hasher.write(id.as_bytes());
        hasher.finish() >> 1
    };
    file_ids.into_iter().map(number).fold(0, |all, own| all ^ own).to_string()
}
