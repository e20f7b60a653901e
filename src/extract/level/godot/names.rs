//! Finds the properties that name a translation or a shader's uniform by a string.

use super::syntax::Section;
use crate::extract::builder::Builder;
use crate::extract::lines::Lines;
use crate::record::{LinkKind, Naming, Ordinal, Target};

/// A longer text is not looked up as a key.
const MAX_KEY_BYTES: usize = 200;

/// Notes what the properties of a node or resource name.
pub fn mention(section: &Section, from: Ordinal, lines: &Lines, builder: &mut Builder) {
    for pair in &section.properties {
        let (holder, name) = pair.key.rsplit_once('/').unwrap_or(("", &pair.key));
        // Controls translate their texts by themselves.
        let is_shown = ["text", "title", "tooltip"].iter().any(|ending| name.ends_with(ending));
        let (kind, target) = match holder {
            "shader_parameter" | "shader_param" => {
                (LinkKind::Writes, Target::name(name, Naming::ShaderProperty, &pair.key))
            }
            _ if is_shown && (1..=MAX_KEY_BYTES).contains(&pair.value.text().len()) => {
                (LinkKind::Refers, Target::name(&pair.value.text(), Naming::Translation, &pair.key))
            }
            _ => continue,
        };
        builder.mention(from, kind, target, lines.at(pair.byte));
    }
}
