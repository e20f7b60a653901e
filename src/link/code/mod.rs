//! Resolves names in code, as far as declared types carry.
//!
//! This is no compiler: it follows fields, return types, base types, generics and imports, and says
//! so when it cannot. How each language looks names up is data in its manifest.

mod calls;
mod collections;
mod convention;
mod counterparts;
mod declarations;
mod evaluate;
mod extensions;
mod globals;
mod imports;
mod indirect;
mod meaning;
mod members;
mod modules;
mod names;
mod namesakes;
mod operators;
mod overloads;
mod overrides;
mod packages;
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
    replaceable: Cache<NodeKey, bool>,
    other_parts: Cache<NodeKey, Vec<Node>>,
    /// The extension methods of each name.
    extensions: Cache<String, Vec<Node>>,
    owners: Cache<NodeKey, Option<Type>>,
    values: Cache<NodeKey, Meaning>,
    lookups: Cache<(NodeKey, String, Want), Found>,
    modules: Cache<(FileVersion, String), Resolution>,
    opened: Cache<FileVersion, Rc<[Meaning]>>,
    sharing: Cache<FileVersion, Rc<[Node]>>,
    projects: Cache<String, Rc<[String]>>,
    import_maps: Cache<FileVersion, Rc<packages::ImportMap>>,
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
            Some(Hint::Attribute) if mention.kind == LinkKind::Writes => {
                self.attribute_property(rest, name, context)
            }
            Some(Hint::Attribute) => self.attribute(rest, name, context),
            Some(Hint::Type(arity)) => self.type_named(rest, name, usize::from(*arity), context),
            Some(Hint::Before(member)) if rest.is_empty() => {
                self.named_before(name, member, context, want)
            }
            Some(Hint::Operand(place)) => {
                self.operator(rest, usize::from(*place), name, arguments, context)
            }
            _ if mention.kind == LinkKind::Overrides => {
                self.replaced_by(from).or(|| self.declared_for_body(receiver, name, context, want))
            }
            _ if receiver == [Step::This] => self
                .with_derived_fields(self.find(receiver, name, context, want), name, context)
                .or(|| self.declared_for_body(receiver, name, context, want)),
            _ => self
                .find(receiver, name, context, want)
                .or(|| self.declared_for_body(receiver, name, context, want)),
        };
        match found {
            Found::Records { mut nodes, mut doubt, .. } => {
                if mention.kind == LinkKind::Calls {
                    nodes = match hint {
                        Some(Hint::Operand(_)) => {
                            self.narrowed_operators(nodes, types, arguments, context)
                        }
                        _ => self.narrowed(nodes, types, arguments, context),
                    };
                    doubt = Doubt::graver(self.at_home(&nodes[0]).overload_doubt(&nodes), doubt);
                    let constructors = self.narrowed(
                        self.constructors_taking(&nodes, arguments),
                        types,
                        arguments,
                        context,
                    );
                    // `new T(…)` has a second mention, which counts the arguments and chooses among
                    // the overloads.
                    let is_chosen_apart = self.names().overloads
                        && arguments.is_none()
                        && matches!(hint, None | Some(Hint::Type(_)));
                    nodes.extend(constructors.into_iter().filter(|_| !is_chosen_apart));
                } else if mention.kind == LinkKind::Overrides {
                    nodes = self.with_same_parameters(nodes, from);
                }
                // `Deck Deck` names a type as well as a field.
                let may_be_type = receiver.is_empty() && !self.names().fields_named_as_types;
                if may_be_type && nodes.iter().any(namesakes::is_named_as_type) {
                    nodes.extend(self.lookup(name, context, Want::Type).into_nodes());
                }
                let (certainty, reason) = doubt.map_or((Certainty::Declared, None), |doubt| {
                    (doubt.certainty, Some(doubt.reason))
                });
                Resolution::Found { targets: nodes, certainty, reason }
            }
            Found::Open if mention.kind != LinkKind::Overrides => Resolution::Open,
            // A table that is not the library's may be filled in ways that are not followed.
            Found::Outside(path)
                if self.names().global_tables
                    && !receiver.is_empty()
                    && !self.is_library(&path) =>
            {
                Resolution::Open
            }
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
        constructors.filter(|found| self.at_home(found).takes(found, arguments)).collect()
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
            keys.extend(self.import_names(&file).iter().map(|name| Key::file(name)));
            if self.language.manifest.modules.folders || self.is_index_file(&file) {
                keys.push(Key::file(path::folder(&node.path)));
            }
        }
        keys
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
        let lowest = required.saturating_sub(usize::from(is_variadic));
        count >= lowest && (is_variadic || count <= params.len())
    }

    fn names(&self) -> &'a Names {
        &self.language.manifest.names
    }

    /// The linker for a record's own language, which differs for a type of a script's host.
    fn at_home(&self, node: &Node) -> CodeLinker<'a> {
        let other = self.names().host.as_ref().and_then(|_| self.languages.of(&node.file().format));
        CodeLinker { language: other.unwrap_or(self.language), ..*self }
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
        (rest, Some(Hint::Arguments(_) | Hint::ByName | Hint::Operand(_))) => without_remarks(rest),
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
