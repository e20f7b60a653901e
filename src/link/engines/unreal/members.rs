//! Links between the members of Blueprints and those of C++ that neither side names plainly.

use crate::link::{Linker, Node, Resolution};
use crate::record::{Key, Kind, LinkKind, Mention, Target};

/// C++ sends an interface's message `Use` by calling `Execute_Use`, which Unreal generates.
pub const MESSAGE_PREFIX: &str = "Execute_";

impl Linker<'_> {
    /// The functions that a Blueprint's event or function replaces, in C++ or in other Blueprints.
    pub(in crate::link) fn overridden_by_blueprint(&self, function: &Node) -> Vec<Node> {
        if function.kind != Kind::Function || !function.engine().file_is_class() {
            return Vec::new();
        }
        let links = self.own_links(function).into_iter();
        links.filter(|link| link.kind == LinkKind::Overrides).map(|link| link.target).collect()
    }

    /// The interface's function that a call in C++ sends as a message.
    pub(in crate::link) fn interface_message(&self, from: &Node, mention: &Mention) -> Resolution {
        let Target::Symbol { name, receiver, .. } = &mention.target else {
            return Resolution::Nothing;
        };
        let (Some(name), Some(code)) = (name.strip_prefix(MESSAGE_PREFIX), self.code(from)) else {
            return Resolution::Nothing;
        };
        let target =
            Target::Symbol { name: name.into(), receiver: receiver.clone(), arguments: None };
        let functions =
            code.resolve(from, &Mention { target, ..mention.clone() }).into_sure_targets();
        let is_reflected = |function: &Node| {
            function
                .fields
                .list("attributes")
                .iter()
                .any(|own| own.to_string().starts_with("UFUNCTION"))
        };
        if functions.iter().any(is_reflected) {
            Resolution::declared(functions)
        } else {
            Resolution::Nothing
        }
    }

    /// The component or widget that a graph reads as a variable. `layers` are the Blueprint and its
    /// parents.
    pub(in crate::link) fn blueprint_part(&self, layers: &[Node], name: &str) -> Option<Vec<Node>> {
        let blueprints = layers.iter().filter(|layer| layer.is_file() && layer.kind == Kind::Asset);
        let mut namesakes = blueprints
            .filter(|blueprint| blueprint.engine().file_is_class())
            .flat_map(|blueprint| self.graph.answering_in(&Key::name(name), blueprint.version()));
        namesakes
            .find(|part| matches!(part.kind, Kind::Object | Kind::Component))
            .map(|part| vec![part])
    }
}
