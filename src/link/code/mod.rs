//! Resolves names in code, as far as declared types carry.
//!
//! This is no compiler: it follows fields, return types, base types, generics and imports, and says
//! so when it cannot. How each language looks names up is data in its manifest.

mod collections;
mod counterparts;
mod declarations;
mod evaluate;
mod indirect;
mod meaning;
mod members;
mod modules;
mod names;
mod overloads;
mod scripts;
mod type_;
mod type_text;

use std::cell::Cell;
use std::rc::Rc;

use super::graph::{Cache, Graph};
use super::{Node, NodeKey, Resolution};
use crate::config::language::{Language, Languages, Names};
use crate::record::{
    Certainty, FileVersion, Hint, Key, Kind, LinkKind, Mention, Step, Symbol, Target, Value, path,
};
use crate::util::list::extend_new;
use meaning::{Doubt, Found, Meaning, Want};
use type_::Type;

pub(super) use scripts::Scenes;

/// Lookups nest no deeper than this in real code, and those that form a cycle have to end.
const MAX_DEPTH: u32 = 24;

/// Resolves the names in one language.
#[derive(Clone, Copy)]
pub(super) struct CodeLinker<'a> {
    pub graph: &'a Graph<'a>,
    pub languages: &'a Languages,
    pub language: &'a Language,
    pub caches: &'a Caches,
    pub scenes: &'a dyn Scenes,
}

/// The lookups of one request, so that each is made once.
#[derive(Default)]
pub struct Caches {
    depth: Cell<u32>,
    bases: Cache<NodeKey, Rc<[Type]>>,
    owners: Cache<NodeKey, Option<Type>>,
    values: Cache<NodeKey, Meaning>,
    lookups: Cache<(NodeKey, String, Want), Found>,
    modules: Cache<(FileVersion, String), Resolution>,
    opened: Cache<FileVersion, Rc<[Meaning]>>,
}

impl<'a> CodeLinker<'a> {
    /// What a name or an import in the record `from` means.
    pub(super) fn resolve(&self, from: &Node, mention: &Mention) -> Resolution {
        let (name, receiver, arguments) = match &mention.target {
            Target::Module(module) => return self.resolve_import(from, module, mention.kind),
            Target::Symbol { name, receiver, arguments } => (name, receiver, *arguments),
            _ => return Resolution::Nothing,
        };
        let (receiver, types) = match last_hint(receiver) {
            (rest, Some(Hint::Arguments(types))) => (rest, types.as_str()),
            _ => (receiver.as_slice(), ""),
        };
        let want = match mention.kind {
            LinkKind::Extends => Want::Type,
            LinkKind::Overrides => Want::Overridden(arguments),
            LinkKind::Calls => self.want_called(arguments),
            LinkKind::Imports => Want::Any(None),
            _ => self.want_read(),
        };
        // A type's own members are not in scope in its list of bases.
        let context = if want == Want::Type {
            self.graph.parent(from).filter(|_| !from.is_file())
        } else {
            None
        };
        let context = context.as_ref().unwrap_or(from);
        let (rest, hint) = last_hint(receiver);
        let found = match hint {
            Some(Hint::ByName) => self.bound_by_name(rest, name, mention, context),
            Some(Hint::Message) => self.receivers_of_message(name, mention),
            Some(Hint::Constructor) => self.constructed(rest, arguments, context),
            Some(Hint::Attribute) => self.attribute(rest, name, context),
            _ => self
                .find(receiver, name, context, want)
                .or(|| self.declared_for_body(receiver, name, context, want)),
        };
        match found {
            Found::Records { mut nodes, mut doubt, .. } => {
                if mention.kind == LinkKind::Calls {
                    nodes = self.narrowed(nodes, types, arguments, context);
                    doubt = Doubt::graver(self.overload_doubt(&nodes), doubt);
                    let constructors = self.narrowed(
                        self.constructors_taking(&nodes, arguments),
                        types,
                        arguments,
                        context,
                    );
                    // `new T(…)` has a second mention, which counts the arguments and chooses among
                    // the overloads.
                    let is_chosen_apart =
                        self.names().overloads && arguments.is_none() && hint.is_none();
                    nodes.extend(constructors.into_iter().filter(|_| !is_chosen_apart));
                } else if mention.kind == LinkKind::Overrides {
                    nodes = self.with_same_parameters(nodes, from);
                }
                // `Deck Deck` names a type as well as a field.
                let is_named_as_type = |node: &Node| {
                    node.kind == Kind::Field && node.fields.text("type") == Some(name)
                };
                if receiver.is_empty() && nodes.iter().any(is_named_as_type) {
                    nodes.extend(self.lookup(name, context, Want::Type).into_nodes());
                }
                let (certainty, reason) = doubt.map_or((Certainty::Declared, None), |doubt| {
                    (doubt.certainty, Some(doubt.reason))
                });
                Resolution::Found { targets: nodes, certainty, reason }
            }
            Found::Open if mention.kind != LinkKind::Overrides => Resolution::Open,
            _ => Resolution::Nothing,
        }
    }

    fn find(&self, receiver: &[Step], name: &str, context: &Node, want: Want) -> Found {
        match receiver {
            [] => self.lookup(name, context, want),
            chain => self.member(&self.evaluate(chain, context), name, context, want),
        }
    }

    fn want_called(&self, arguments: Option<u8>) -> Want {
        if self.names().methods_apart { Want::Method(arguments) } else { Want::Any(arguments) }
    }

    fn want_read(&self) -> Want {
        if self.names().methods_apart { Want::Value } else { Want::Any(None) }
    }

    /// A call of a type also calls its constructor.
    fn constructors_taking(&self, called: &[Node], arguments: Option<u8>) -> Vec<Node> {
        let constructors = called
            .iter()
            .filter(|node| node.kind == Kind::Type)
            .flat_map(|node| self.constructors(node));
        constructors.filter(|constructor| self.takes(constructor, arguments)).collect()
    }

    fn resolve_import(&self, from: &Node, module: &str, kind: LinkKind) -> Resolution {
        let mut resolution = self.module(module, from);
        if let Resolution::Found { targets, .. } = &mut resolution {
            let mains: Vec<Node> = targets.iter().filter_map(|file| self.main_of(file)).collect();
            // To import a file is to use the file; to extend or call it is to use what stands for
            // it.
            let at = if kind == LinkKind::Imports { targets.len() } else { 0 };
            targets.splice(at..at, mains);
        }
        resolution
    }

    /// Whether a mention on a receiver of unknown type could mean the candidate.
    pub(super) fn could_mean(&self, mention: &Mention, candidate: &Node) -> bool {
        let Target::Symbol { name, arguments, .. } = &mention.target else { return false };
        let is_member = candidate.fields.has("owner")
            || self.names().dynamic && !symbol(candidate).file_private;
        let can_be_called = candidate.kind != Kind::Field
            || self.names().dynamic
            || mention.kind != LinkKind::Calls;
        let is_read_as_function = candidate.kind == Kind::Function
            && mention.kind != LinkKind::Calls
            && !self.names().dynamic;
        candidate.name == *name
            && is_member
            && can_be_called
            && !is_read_as_function
            && candidate.form() != "constructor"
            && self.is_kin(candidate)
            && self.takes(candidate, *arguments)
    }

    /// The keys besides its name under which a record may be mentioned.
    pub(super) fn further_keys(&self, node: &Node) -> Vec<Key> {
        let file = self.graph.file_of(node);
        let mut keys: Vec<Key> =
            self.other_names(node).iter().map(|name| Key::symbol(name)).collect();
        // A Godot scene names a C# class by its file.
        let is_named_as_file = node.kind == Kind::Type
            && node.name == path::stem(&node.path)
            && node.fields.text("language") == Some("csharp");
        if node.is_file() || is_named_as_file || self.main_of(&file).as_ref() == Some(node) {
            keys.push(Key::file(&node.path));
            if self.language.manifest.modules.folders || self.is_index_file(&file) {
                keys.push(Key::file(path::folder(&node.path)));
            }
        }
        keys
    }

    /// The functions of base types that a function replaces, however far up.
    pub(super) fn overridden(&self, function: &Node) -> Vec<Node> {
        let mut found: Vec<Node> = vec![function.clone()];
        let mut next = 0;
        while let Some(lower) =
            found.get(next).filter(|lower| lower.kind == Kind::Function).cloned()
        {
            let want = Want::Overridden(u8::try_from(lower.fields.list("params").len()).ok());
            let bases = self.owner(&lower).map(|owner| self.bases(&owner)).unwrap_or_default();
            let higher: Vec<Node> = bases
                .iter()
                .flat_map(|base| self.members(base, &lower.name, want).into_nodes())
                .collect();
            extend_new(&mut found, higher);
            next += 1;
        }
        found.split_off(1)
    }

    /// Whether the receiver of a call may be of the type that `function` belongs to.
    pub(super) fn may_dispatch(&self, from: &Node, mention: &Mention, function: &Node) -> bool {
        let declared = match &mention.target {
            Target::Symbol { receiver, .. } if mention.kind == LinkKind::Calls => {
                match without_remarks(receiver) {
                    [Step::Super] => return false,
                    [] => self.this(from),
                    chain => self.as_type(&self.evaluate(chain, from)),
                }
            }
            Target::Symbol { .. } => return false,
            _ => self.this(from),
        };
        // A smart pointer hides which type it is, and then any may be.
        let is_declared =
            |type_: &Type| declared.parts().is_empty() || type_.shares_part(&declared);
        self.owner(function).is_some_and(|owner| self.ancestry(&owner).iter().any(is_declared))
    }

    /// Whether a function accepts that many arguments. It is true for an unknown number, and for a
    /// record that is no function.
    fn takes(&self, function: &Node, arguments: Option<u8>) -> bool {
        let Some(count) = arguments
            .map(usize::from)
            .filter(|_| self.names().overloads && function.kind == Kind::Function)
        else {
            return true;
        };
        let params = function.fields.list("params");
        let required = params
            .iter()
            .filter_map(Value::as_map)
            .filter(|param| param.get("default").is_none())
            .count();
        let signature = function.fields.text("signature").unwrap_or_default();
        let is_variadic = signature.contains("...") || signature.contains("params ");
        let lowest = required
            .saturating_sub(usize::from(is_variadic) + usize::from(symbol(function).extension));
        count >= lowest && (is_variadic || count <= params.len())
    }

    fn names(&self) -> &'a Names {
        &self.language.manifest.names
    }

    /// Whether code in this language can name the record.
    fn is_kin(&self, node: &Node) -> bool {
        let format = &node.file().format;
        self.languages.of(format).is_some_and(|other| other.family() == self.language.family())
    }

    /// Runs `work` unless lookups are already nested absurdly deep.
    fn deeper<T>(&self, too_deep: T, work: impl FnOnce() -> T) -> T {
        let depth = self.caches.depth.get();
        if depth >= MAX_DEPTH {
            return too_deep;
        }
        self.caches.depth.set(depth + 1);
        let outcome = work();
        self.caches.depth.set(depth);
        outcome
    }
}

fn symbol(node: &Node) -> &Symbol {
    static NONE: std::sync::LazyLock<Symbol> = std::sync::LazyLock::new(Symbol::default);
    node.symbol.as_deref().unwrap_or(&NONE)
}

fn last_hint(chain: &[Step]) -> (&[Step], Option<&Hint>) {
    match chain {
        [rest @ .., Step::Hint(hint)] => (rest, Some(hint)),
        _ => (chain, None),
    }
}

/// A receiver without the hints that describe the call and not the receiver's type.
fn without_remarks(receiver: &[Step]) -> &[Step] {
    match last_hint(receiver) {
        (rest, Some(Hint::Arguments(_) | Hint::ByName)) => rest,
        _ => receiver,
    }
}

/// The dotted names of a chain that is nothing but names.
fn dotted(chain: &[Step]) -> Option<String> {
    let name = |step: &'_ Step| match step {
        Step::Name(name) | Step::Member(name) => Some(name.clone()),
        _ => None,
    };
    chain.iter().map(name).collect::<Option<Vec<_>>>().map(|names| names.join("."))
}
