//! The check `missing-action`.

use super::{Check, Fault, Finder, Site};
use crate::record::{Code, Key, Naming, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-action",
        "Code asks for an input action, axis or button that the project's settings lack. It is a \
        warning where code adds actions too.",
    )
    .hint("correct the name, or add it to the project's input settings"),
    finders: &[Finder::Mention(find)],
};

fn find(site: &Site<'_>) -> Option<Fault> {
    let Target::Name { text, naming: Naming::Action, .. } = site.unresolved()? else { return None };
    let graph = &site.linker.graph;
    let words =
        |settings: &str| format!("asks for the input {text}, which {settings} does not have");
    let Some(root) = graph.godot_root(&site.from.path) else {
        site.linker.input_manager(&site.from, text).filter(|_| site.is_in_unity())?;
        return Fault::unsure(words("InputManager.asset"));
    };
    let calls = ["add_action", "AddAction", "has_action", "HasAction"].iter();
    let adders = calls
        .flat_map(|call| graph.mentioning(&Key::symbol(call)))
        .filter_map(|version| graph.node((version, 0)));
    let adders: Vec<_> = adders.filter(|file| graph.godot_root(&file.path) == Some(root)).collect();
    let is_added = adders.iter().any(|file| {
        let source = graph.source(file);
        source.lines().any(|line| {
            line.contains(text.as_str())
                && !line.contains("is_action")
                && !line.contains("IsAction")
        })
    });
    Fault::undefined(adders.is_empty(), words("project.godot"), text)
        .filter(|_| !is_built_in(text) && !is_added)
}

/// Whether Godot has an action without the settings naming it.
pub fn is_built_in(action: &str) -> bool {
    action.starts_with("ui_")
}
