//! Uses that do not spell their target as a name in code: strings, attributes, and constructors
//! called without a name.

use super::meaning::{Doubt, Found, Meaning, Want};
use super::{CodeLinker, symbol};
use crate::config::language::Visibility;
use crate::link::{BOUND_BY_NAME, Node};
use crate::record::{ANY_CONSTRUCTOR, Certainty, Key, Kind, Mention, RENAMED, Step};
use crate::util::list::extend_new;

const ON_GUESSED_TYPE: &str = "bound by name, on a receiver whose type is a guess";
const ON_ANY_TYPE: Doubt = Doubt {
    certainty: Certainty::Possible,
    reason: "bound by name, on a receiver of unknown type",
};
const ANY_RECEIVER: Doubt = Doubt {
    certainty: Certainty::Inferred,
    reason: "bound by name, and sent to any type that has it",
};
const ONLY_METHOD: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "bound by name, and only one method has it" };

/// A string on a receiver of unknown type is linked only if at most so many records have that name.
const MAX_NAMESAKES: usize = 3;
/// No real name is renamed more often.
const MAX_ALIASES: usize = 32;

impl CodeLinker<'_> {
    /// The member that a string names.
    pub(super) fn bound_by_name(
        &self,
        receiver: &[Step],
        name: &str,
        mention: &Mention,
        context: &Node,
    ) -> Found {
        let outer = self.evaluate(receiver, context);
        // A map has `get` and `set` too, and its keys are data.
        if self.is_map(&self.as_type(&outer)) {
            return Found::Nothing;
        }
        match self.member(&outer, name, context, Want::Any(None)) {
            Found::Records { nodes, owner, doubt } => {
                let doubt = doubt.map_or(
                    Doubt { certainty: Certainty::Declared, reason: BOUND_BY_NAME },
                    |doubt| Doubt { reason: ON_GUESSED_TYPE, ..doubt },
                );
                Found::records(nodes, owner).doubted(doubt)
            }
            Found::Open if self.graph.answering_keys(&Key::name(name)).len() <= MAX_NAMESAKES => {
                Found::of(self.namesakes(name, mention)).doubted(ON_ANY_TYPE)
            }
            other => other,
        }
    }

    /// The methods that a message sent to every component of an object may reach.
    pub(super) fn receivers_of_message(&self, name: &str, mention: &Mention) -> Found {
        let mut methods = self.namesakes(name, mention);
        methods.retain(|node| node.kind == Kind::Function);
        let doubt = if methods.len() == 1 { ONLY_METHOD } else { ANY_RECEIVER };
        Found::of(methods).doubted(doubt)
    }

    fn namesakes(&self, name: &str, mention: &Mention) -> Vec<Node> {
        let mut nodes = self.graph.answering(&Key::name(name));
        nodes.retain(|node| !node.is_file() && self.could_mean(mention, node));
        nodes
    }

    /// The constructors of the receiver's type, or else that type.
    pub(super) fn constructed(
        &self,
        receiver: &[Step],
        arguments: Option<u8>,
        context: &Node,
    ) -> Found {
        if self.written_for(receiver, context).is_some_and(|text| text.ends_with(['*', '&'])) {
            return Found::Nothing;
        }
        let type_ = match self.evaluate(receiver, context) {
            Meaning::Bases(bases) => bases.into_iter().next().unwrap_or_default(),
            other => self.as_type(&other),
        };
        let mut nodes =
            type_.parts().first().map(|part| self.constructors(part)).unwrap_or_default();
        nodes.retain(|node| self.takes(node, arguments) && node != context);
        let classes = type_.parts().iter().filter(|part| part.form() != "enum");
        Found::of(nodes).or(|| Found::of(classes.cloned().collect()))
    }

    /// The class of an attribute, whose name may be written without its suffix.
    pub(super) fn attribute(&self, receiver: &[Step], name: &str, context: &Node) -> Found {
        let types = |name: &str| self.find(receiver, name, context, Want::Type);
        match types(&[name, &self.names().attribute_suffix].concat()) {
            found @ Found::Records { .. } => found,
            _ => {
                // A type with no base cannot be an attribute. It only shares its name with one of
                // the library's.
                let nodes = types(name).into_nodes();
                let is_derived = nodes.iter().any(|node| !symbol(node).bases.is_empty());
                if is_derived { Found::of(nodes) } else { Found::Nothing }
            }
        }
    }

    /// The property that a named argument of the attribute at `path` sets.
    pub(super) fn attribute_property(&self, path: &[Step], name: &str, context: &Node) -> Found {
        let [outer @ .., Step::Name(attribute) | Step::Member(attribute)] = path else {
            return Found::Nothing;
        };
        let class = self.meaning_of(self.attribute(outer, attribute, context));
        self.members(&self.as_type(&class), name, Want::Any(None))
    }

    /// The names besides its own by which code may mean a record.
    pub(super) fn other_names(&self, node: &Node) -> Vec<String> {
        let mut names = Vec::new();
        let is_constructor = node.form() == "constructor";
        let owner = node.fields.text("owner").and_then(|owner| owner.rsplit('.').next());
        if is_constructor {
            names.extend(owner.into_iter().chain([ANY_CONSTRUCTOR]).map(String::from));
        }
        if is_constructor || node.kind == Kind::Type {
            let short = node
                .name
                .strip_suffix(&self.names().attribute_suffix)
                .filter(|short| *short != node.name);
            names.extend(short.map(String::from));
        }
        if self.may_have_bodies(node) {
            names.extend(
                self.names().body_suffixes.iter().map(|suffix| format!("{}{suffix}", node.name)),
            );
        }
        let has_global_imports = !self.language.manifest.modules.project_extensions.is_empty();
        if self.names().visibility == Visibility::Module && !node.is_file() && owner.is_none()
            || has_global_imports && node.kind == Kind::Type
        {
            names.extend(self.aliases_of(&node.name));
        }
        names
    }

    /// What imports rename a name to, and what further imports rename those to.
    fn aliases_of(&self, name: &str) -> Vec<String> {
        let mut names = vec![name.to_owned()];
        for next in 0..MAX_ALIASES {
            let Some(real) = names.get(next).cloned() else { break };
            for file in self.graph.answering(&Key::member(RENAMED, &real)) {
                let aliases = symbol(&file).aliases.iter().filter(|alias| {
                    matches!(alias.means.last(),
                        Some(Step::Member(last) | Step::Name(last)) if *last == real)
                });
                extend_new(&mut names, aliases.map(|alias| alias.name.clone()));
            }
        }
        names.split_off(1)
    }
}
