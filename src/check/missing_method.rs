//! The check `missing-method`.

use super::{Check, Fault, Finder, Site};
use crate::link::{Binding, BuiltIn, Linker, Node, Resolution};
use crate::record::{Code, Key, LinkKind, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-method",
        "A button, signal or event is bound to a method that its script lacks. It is a warning \
        where the engine or a derived class may have the method.",
    )
    .hint("bind it to a method that the script has, or give the method its old name"),
    finders: &[Finder::Mention(in_binding), Finder::Mention(in_call_by_name)],
};

fn in_binding(site: &Site<'_>) -> Option<Fault> {
    let (linker, engine) = (site.linker, site.from.engine());
    site.unresolved().filter(|_| site.mention.kind == LinkKind::Calls)?;
    let Binding { name, holder, script } =
        linker.binding(&site.from, site.mention).filter(|binding| !binding.name.is_empty())?;
    let (built_in, lacking) = match script {
        // The method may be in the part of a script that did not parse.
        Some(script) if script.file().problems.is_empty() => {
            let bases = linker.engine_bases(&site.from, &script)?;
            (engine.built_in(&name, &bases), script.name.clone())
        }
        None if engine.is_handler_name(&name) && is_scriptless(&holder, linker) => {
            (BuiltIn::No, format!("{}, with no script,", holder[0].name))
        }
        _ => return None,
    };
    let words = format!("calls {name}(), which {lacking} does not have");
    Fault::undefined(built_in == BuiltIn::No, words, &name).filter(|_| built_in != BuiltIn::Assumed)
}

/// Whether all layers of an object are known, and none attaches a script.
fn is_scriptless(layers: &[Node], linker: &Linker<'_>) -> bool {
    let mut mentions = layers.iter().flat_map(|layer| linker.mentions_of(layer));
    layers.last().is_some_and(|base| base.fields.has("type"))
        && !mentions.any(|mention| mention.kind == LinkKind::Attaches)
}

/// Unity's `Invoke("Name")`. Any method of that name will do, since a derived class may have it.
fn in_call_by_name(site: &Site<'_>) -> Option<Fault> {
    let Target::Symbol { name, .. } = &site.mention.target else { return None };
    let is_missing = matches!(site.resolution, Resolution::Nothing | Resolution::Open)
        && site.is_in_unity()
        && site.linker.graph.answering_keys(&Key::name(name)).is_empty();
    let words = format!("calls \"{name}\" by name, and no method has that name");
    Fault::undefined(false, words, name).filter(|_| is_missing)
}
