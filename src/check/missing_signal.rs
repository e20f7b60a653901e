//! The check `missing-signal`.

use super::{Check, Fault, Finder, Site};
use crate::link::{Binding, BuiltIn};
use crate::record::{Code, LinkKind};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-signal",
        "A scene connects a signal that its node lacks. It is a warning where the engine may have \
        the signal.",
    )
    .hint("connect the signal under its present name, or remove the connection"),
    finders: &[Finder::Mention(find)],
};

fn find(site: &Site<'_>) -> Option<Fault> {
    let linker = site.linker;
    site.unresolved().filter(|_| site.mention.kind == LinkKind::Uses)?;
    let Binding { name, holder, script } = linker.binding(&site.from, site.mention)?;
    let type_ = holder.last()?.fields.text("type")?;
    let has_script = holder
        .iter()
        .flat_map(|layer| linker.mentions_of(layer))
        .any(|own| own.kind == LinkKind::Attaches);
    let is_known = script.as_ref().map_or(!has_script, |script| {
        linker.with_bases(script.clone()).iter().all(|class| class.file().problems.is_empty())
            && linker.outside_bases(script).is_some_and(|bases| !bases.contains(&String::new()))
    });
    // Godot saves the signals of C# scripts under their delegates' names.
    let is_delegate =
        script.iter().flat_map(|script| linker.with_bases(script.clone())).any(|class| {
            linker
                .members(&class)
                .iter()
                .any(|own| own.name.strip_suffix("EventHandler") == Some(&name))
        });
    let built_in = site.from.engine().built_in_signal(&name, type_);
    let lacking = script.as_ref().map_or(type_, |script| &script.name);
    let words = format!("connects the signal {name}, which {lacking} does not have");
    Fault::undefined(built_in == BuiltIn::No && has_script, words, &name)
        .filter(|_| is_known && !is_delegate && built_in != BuiltIn::Assumed)
}
