//! Works out what an expression's chain stands for.

use super::meaning::{Doubt, Found, Meaning, Want};
use super::type_::Type;
use super::type_text::{ARRAY, TypeText};
use super::{CodeLinker, symbol};
use crate::link::{Node, Resolution};
use crate::record::{Certainty, Hint, Key, Kind, Step, path};
use crate::util::list::retain_best;

const NAMED_AFTER_TYPE: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "the variable is named after the type" };

impl CodeLinker<'_> {
    /// What a chain stands for where it is written in `context`.
    pub(super) fn evaluate(&self, chain: &[Step], context: &Node) -> Meaning {
        let mut meaning = Meaning::Unknown;
        for (index, step) in chain.iter().enumerate() {
            let is_called = matches!(
                &chain[index + 1..],
                [Step::Call, ..] | [Step::Generic(_), Step::Call, ..]
            );
            let doubt = meaning.doubt();
            meaning = match step {
                Step::Unknown => Meaning::Unknown,
                Step::This => Meaning::of(self.this(context)),
                Step::Super => Meaning::Bases(self.bases(&self.this(context))),
                Step::Untyped(name) => self.by_convention(name, context),
                Step::Typed(text) => Meaning::of(self.written_type(text, context)),
                Step::Module(module) => match self.module(module, context) {
                    Resolution::Found { mut targets, certainty, .. }
                        if certainty != Certainty::Possible =>
                    {
                        Meaning::Module(targets.swap_remove(0))
                    }
                    Resolution::Nothing => Meaning::Foreign,
                    _ => Meaning::Unknown,
                },
                Step::Name(name) => self.or_convention(
                    self.meaning_of(self.lookup(name, context, self.want_step(is_called))),
                    name,
                    is_called,
                    context,
                ),
                Step::Member(name) => self.step_into(&meaning, name, is_called, context),
                Step::Generic(text) => self.with_type_arguments(meaning, text, is_called, context),
                Step::Node(path) => self.node_at(path, context),
                Step::Hint(Hint::Item) => Meaning::of(self.item(&self.as_type(&meaning))),
                Step::Hint(Hint::Key) => Meaning::of(self.key(&self.as_type(&meaning))),
                Step::Hint(Hint::Part(index)) => {
                    Meaning::of(self.part(&self.as_type(&meaning), *index as usize))
                }
                Step::Hint(_) => meaning,
                Step::Call => self.call(meaning),
                Step::Element => Meaning::of(self.element(&self.as_type(&meaning))),
            }
            .doubted(doubt);
        }
        meaning
    }

    /// A base type as written after a type's name. Its arguments may be that type's own parameters.
    pub(super) fn base(&self, chain: &[Step], derived: &Node) -> Type {
        let outside = self
            .graph
            .parent(derived)
            .filter(|_| !derived.is_file())
            .unwrap_or_else(|| derived.clone());
        let mut meaning = Meaning::Unknown;
        for step in chain {
            meaning = match step {
                Step::Name(name) => self.meaning_of(self.lookup(name, &outside, Want::Type)),
                Step::Member(name) => {
                    self.meaning_of(self.member(&meaning, name, &outside, Want::Type))
                }
                Step::Generic(text) => self.with_type_arguments(meaning, text, false, derived),
                Step::Module(_) => self.evaluate(std::slice::from_ref(step), &outside),
                _ => Meaning::Unknown,
            };
        }
        self.as_type(&meaning)
    }

    /// The type that a meaning is, or that it is a value of.
    pub(super) fn as_type(&self, meaning: &Meaning) -> Type {
        match meaning {
            Meaning::Value { type_, .. } => type_.clone(),
            Meaning::Outside(name) => Type::Library { name: name.clone(), arguments: Vec::new() },
            Meaning::Module(file) if self.is_kin(file) => {
                Type::own(vec![self.main_of(file).unwrap_or_else(|| file.clone())])
            }
            _ => Type::Unknown,
        }
    }

    /// What the records that a lookup found stand for in an expression.
    pub(super) fn meaning_of(&self, found: Found) -> Meaning {
        let (nodes, owner, doubt) = match found {
            Found::Records { nodes, owner, doubt } => (nodes, owner, doubt),
            Found::Outside(names) => return Meaning::Outside(names),
            Found::Open | Found::Nothing => return Meaning::Unknown,
        };
        let meaning = match nodes[0].kind {
            Kind::Function => {
                Meaning::Functions { nodes, owner, type_arguments: Vec::new(), doubt: None }
            }
            Kind::Type => Meaning::of(
                self.own_type(nodes.into_iter().filter(|node| node.kind == Kind::Type).collect())
                    .seen_from(&owner),
            ),
            Kind::File | Kind::Folder => Meaning::Module(nodes[0].clone()),
            _ => match nodes
                .iter()
                .map(|node| self.value_of(node))
                .find(|value| !matches!(value, Meaning::Unknown))
            {
                Some(Meaning::Value { type_, doubt }) => {
                    Meaning::of(type_.seen_from(&owner)).doubted(doubt)
                }
                Some(other) => other,
                None => self.by_convention(&nodes[0].name, &nodes[0]),
            },
        };
        meaning.doubted(doubt)
    }

    /// What a field holds or a function returns.
    fn value_of(&self, node: &Node) -> Meaning {
        self.caches.values.get_or_guarded(node.key(), Meaning::Unknown, || {
            self.deeper(Meaning::Unknown, || {
                match node.fields.text("type").or_else(|| node.fields.text("returns")) {
                    Some(written) => Meaning::of(self.written_type(written, node)),
                    None if node.form() == "enum member" => Meaning::of(self.this(node)),
                    None => self.evaluate(&symbol(node).initial, node),
                }
            })
        })
    }

    fn want_step(&self, is_called: bool) -> Want {
        if is_called { self.want_called(None) } else { self.want_read() }
    }

    fn step_into(&self, outer: &Meaning, name: &str, is_called: bool, context: &Node) -> Meaning {
        let type_ = self.as_type(outer);
        let is_listed = |list: &[String]| list.iter().any(|listed| listed == name);
        if let Some(held) = self.held(&type_, name) {
            return Meaning::of(held);
        }
        let found = self.member(outer, name, context, self.want_step(is_called));
        let declares_result =
            matches!(&found, Found::Records { nodes, .. } if nodes[0].fields.has("returns"));
        if is_called
            && !declares_result
            && is_listed(&self.names().factories)
            && !type_.parts().is_empty()
        {
            return Meaning::of(type_);
        }
        self.or_convention(self.meaning_of(found), name, is_called, context)
    }

    fn with_type_arguments(
        &self,
        meaning: Meaning,
        text: &str,
        is_called: bool,
        context: &Node,
    ) -> Meaning {
        let given: Vec<Type> = TypeText::parse_arguments(text)
            .iter()
            .map(|argument| self.read_type(argument, context))
            .collect();
        match meaning {
            Meaning::Functions { nodes, owner, doubt, .. } => {
                Meaning::Functions { nodes, owner, type_arguments: given, doubt }
            }
            Meaning::Value { type_, doubt } => {
                Meaning::Value { type_: type_.with_arguments(given), doubt }
            }
            // `GetComponent<T>()`, `Cast<T>(x)` and their like give a T; in the plural, several.
            Meaning::Outside(name) if is_called && is_plural(&name) => {
                Meaning::of(Type::library(ARRAY, given))
            }
            _ if is_called => Meaning::of(given.into_iter().next().unwrap_or_default()),
            Meaning::Outside(name) => Meaning::of(Type::Library { name, arguments: given }),
            _ => Meaning::Unknown,
        }
    }

    fn call(&self, callee: Meaning) -> Meaning {
        match callee {
            Meaning::Functions { nodes, owner, type_arguments, .. } => {
                let is_fitting = |node: &&Node| {
                    symbol(node).type_parameters.is_empty() == type_arguments.is_empty()
                };
                let function = nodes.iter().find(is_fitting).unwrap_or(&nodes[0]);
                let result = |node: &Node| {
                    let written = TypeText::parse(node.fields.text("returns").unwrap_or_default());
                    written.path.last().map(|name| (*name).to_owned())
                };
                let overloads: Vec<Node> = nodes.iter().filter(is_fitting).cloned().collect();
                let is_disputed = self.overload_doubt(&overloads).is_some()
                    && overloads.iter().any(|other| result(other) != result(function));
                match self.value_of(function) {
                    // A chain does not keep the arguments that would tell which overload is called.
                    _ if is_disputed => Meaning::Unknown,
                    Meaning::Value { type_, .. } => Meaning::of(
                        type_
                            .bind(&symbol(function).type_parameters, &type_arguments)
                            .seen_from(&owner),
                    ),
                    _ => Meaning::Unknown,
                }
            }
            Meaning::Module(_) => Meaning::of(self.as_type(&callee)),
            // Calling a type makes one, and a library's member has been stepped through already.
            Meaning::Value { .. } => callee,
            _ => Meaning::Unknown,
        }
    }

    fn or_convention(
        &self,
        meaning: Meaning,
        name: &str,
        is_called: bool,
        context: &Node,
    ) -> Meaning {
        match meaning {
            Meaning::Unknown | Meaning::Outside(_) if !is_called => {
                Some(self.by_convention(name, context))
                    .filter(|guess| !matches!(guess, Meaning::Unknown))
                    .unwrap_or(meaning)
            }
            _ => meaning,
        }
    }

    /// Where nothing has a declared type, `player` is most likely a `Player`.
    fn by_convention(&self, variable: &str, context: &Node) -> Meaning {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        if !self.names().dynamic || variable.len() < 3 {
            return Meaning::Unknown;
        }
        let mut types = self.graph.answering(&Key::name(&plain(variable)));
        types.retain(|node| {
            node.kind == Kind::Type && !node.fields.has("owner") && self.is_kin(node)
        });
        // A private type counts if its file hands it out.
        types.retain(|node| {
            !symbol(node).file_private
                || self.main_of(&self.graph.file_of(node)).as_ref() == Some(node)
        });
        retain_best(&mut types, |node| path::shared_depth(&node.path, &context.path));
        if types.len() == 1 {
            Meaning::of(self.own_type(types)).doubted(Some(NAMED_AFTER_TYPE))
        } else {
            Meaning::Unknown
        }
    }
}

fn is_plural(function: &str) -> bool {
    let name = function.rsplit('.').next().unwrap_or(function);
    ["Components", "Objects", "All"].iter().any(|word| name.contains(word))
}
