//! Writes the value that was typed into a pin.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::extract::level::unreal::package::{Package, Pin};
use crate::util::text::one_line;

const MAX_CHARS: usize = 160;

/// The value of an input that has no wire.
pub fn of(pin: &Pin, package: &Package) -> String {
    if let Some(object) = pin.object {
        let name = package.name_of(object);
        return name.strip_suffix("_C").unwrap_or(name).to_owned();
    }
    let value = pin.value.as_str();
    let or = |empty: &str| if value.is_empty() { empty.to_owned() } else { short_numbers(value) };
    let written = match pin.category.to_ascii_lowercase().as_str() {
        "string" | "name" | "text" => return format!("\"{}\"", one_line(value, MAX_CHARS)),
        "bool" => or("false").to_lowercase(),
        "byte" | "enum" if let Some(enum_) = pin.type_object.filter(|_| !value.is_empty()) => {
            format!("{}::{}", package.name_of(enum_), value.rsplit("::").next().unwrap_or(value))
        }
        "int" | "int64" | "float" | "double" | "real" | "byte" => or("0"),
        "struct" if !value.is_empty() => structure(value),
        "struct" | "wildcard" => or("default"),
        _ => or("None"),
    };
    one_line(&written, MAX_CHARS)
}

/// Whether an input still has the value that it was made with.
pub fn is_default(pin: &Pin) -> bool {
    let is_zero = |value: &str| {
        ["none", "false", "undefined", "(tagname=\"\")", "(gameplaytags=)"]
            .iter()
            .any(|zero| value.eq_ignore_ascii_case(zero))
            || value.chars().all(|character| "0., ()".contains(character))
    };
    pin.object.is_none()
        && (short_numbers(&pin.value) == short_numbers(&pin.default_value)
            || is_zero(&pin.value) && is_zero(&pin.default_value))
}

/// The gameplay tags in the text of a struct.
pub fn tags_in(value: &str) -> impl Iterator<Item = &str> {
    let own = value.split("ParentTags=").next().unwrap_or(value);
    let quoted = own.split("TagName=\"").skip(1).filter_map(|rest| rest.split('"').next());
    quoted.filter(|tag| !tag.is_empty() && *tag != "None")
}

fn structure(value: &str) -> String {
    let tags = tags_in(value).map(|tag| format!("\"{tag}\"")).join(", ");
    if value.starts_with("(GameplayTags=") {
        format!("[{tags}]")
    } else if value.starts_with("(TagName=") && !tags.is_empty() {
        tags
    } else if let Some(rest) = value.strip_prefix("(AttributeName=\"") {
        rest.split('"').next().unwrap_or(rest).to_owned()
    } else if value.contains(',') && !value.starts_with('(') {
        format!("({})", short_numbers(value))
    } else {
        short_numbers(value)
    }
}

/// Drops the zeros that the editor pads numbers with: `2.500000` becomes `2.5`.
fn short_numbers(value: &str) -> String {
    static PADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([0-9])(?:\.0+|(\.[0-9]*[1-9])0+)(?-u:\b)").expect("the pattern is valid")
    });
    PADDED.replace_all(value, "$1$2").replace(", ", ",").replace(',', ", ")
}
