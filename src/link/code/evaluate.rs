//! Works out what an expression's chain stands for.

use super::calls::Call;
use super::meaning::{Doubt, Found, Meaning, Want};
use super::type_::Type;
use super::type_text::{ARRAY, TypeText};
use super::{CodeLinker, symbol};
use crate::link::{Node, Resolution};
use crate::record::{Certainty, Hint, Kind, Step};

const AMONG_TYPE_ARGUMENTS: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "the type is among the call's type arguments" };

impl CodeLinker<'_> {
    /// What a chain stands for where it is written in `context`.
    pub(super) fn evaluate(&self, chain: &[Step], context: &Node) -> Meaning {
        let mut meaning = Meaning::Unknown;
        // What the latest member was looked up in.
        let mut receiver = Meaning::Unknown;
        for (index, step) in chain.iter().enumerate() {
            let (before, after) = (&chain[..index], &chain[index + 1..]);
            let is_called = is_call(after);
            let doubt = meaning.doubt();
            meaning = match step {
                Step::Unknown => Meaning::Unknown,
                Step::This => self.this_value(context),
                Step::Super => Meaning::Bases(self.bases(&self.this(context))),
                Step::Untyped(name) if matches!(meaning, Meaning::Unknown) => {
                    self.by_convention(name, context)
                }
                Step::Untyped(_) => meaning,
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
                    self.lookup(name, context, self.want_step(after)),
                    name,
                    is_called,
                    context,
                ),
                Step::Member(name) => {
                    receiver = meaning;
                    self.step_into(&receiver, name, after, context)
                }
                Step::Generic(text) => self.with_type_arguments(meaning, text, is_called, context),
                Step::Node(path) => self.node_at(path, context),
                Step::Hint(Hint::Item) => Meaning::of(self.item(&self.as_type(&meaning))),
                Step::Hint(Hint::Key) => Meaning::of(self.key(&self.as_type(&meaning))),
                Step::Hint(Hint::Part(index)) => {
                    Meaning::of(self.part(&self.as_type(&meaning), *index as usize))
                }
                Step::Hint(Hint::Argument(place)) => {
                    let call = Call::after(before, &receiver, context);
                    Meaning::of(self.argument(meaning, usize::from(*place), &call, after.first()))
                }
                Step::Hint(Hint::Input { index, count }) => Meaning::of(self.input(
                    &self.as_type(&meaning),
                    usize::from(*index),
                    usize::from(*count),
                )),
                Step::Hint(_) => meaning,
                Step::Call => self.call(meaning, Some(&Call::after(before, &receiver, context))),
                Step::Element if self.is_pointer(before, context) => {
                    Meaning::of(self.element(&self.as_type(&meaning)))
                }
                Step::Element => Meaning::of(self.indexed(&self.as_type(&meaning))),
            }
            .doubted(doubt);
            if !matches!(after, [Step::Generic(_), ..])
                && let Meaning::Value { type_, .. } = &mut meaning
            {
                *type_ = std::mem::take(type_).by_arity();
            }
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
                Step::Module(_) | Step::Typed(_) => {
                    self.evaluate(std::slice::from_ref(step), &outside)
                }
                _ => Meaning::Unknown,
            };
        }
        self.as_type(&meaning).by_arity()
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
                self.at_home(&nodes[0])
                    .own_type(nodes.into_iter().filter(|node| node.kind == Kind::Type).collect())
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
                None => self
                    .table(&nodes[0])
                    .unwrap_or_else(|| self.by_convention(&nodes[0].name, &nodes[0])),
            },
        };
        meaning.doubted(doubt)
    }

    /// What a field holds or a function returns.
    pub(super) fn value_of(&self, node: &Node) -> Meaning {
        let home = self.at_home(node);
        self.caches.values.get_or_guarded(node.key(), Meaning::Unknown, || {
            self.deeper(Meaning::Unknown, || {
                match node.fields.text("type").or_else(|| node.fields.text("returns")) {
                    Some(written) => Meaning::of(home.written_type(written, node)),
                    None if node.form() == "enum member" => Meaning::of(home.this(node)),
                    None => self.evaluate(&symbol(node).initial, node),
                }
            })
        })
    }

    /// What a name must be if these steps follow it.
    fn want_step(&self, after: &[Step]) -> Want {
        match without_generic(after) {
            [Step::Hint(Hint::Arguments(types)), ..] => {
                self.want_called(u8::try_from(types.split(';').count()).ok())
            }
            [Step::Call, ..] => self.want_called(self.names().overloads.then_some(0)),
            _ => self.want_read(),
        }
    }

    fn step_into(&self, outer: &Meaning, name: &str, after: &[Step], context: &Node) -> Meaning {
        let is_called = is_call(after);
        let type_ = self.as_type(outer);
        let is_listed = |list: &[String]| list.iter().any(|listed| listed == name);
        if let Some(held) = self.held(&type_, name) {
            return Meaning::of(held);
        }
        let found = self.member(outer, name, context, self.want_step(after));
        let declares_result =
            matches!(&found, Found::Records { nodes, .. } if nodes[0].fields.has("returns"));
        if is_called
            && !declares_result
            && is_listed(&self.names().factories)
            && !type_.parts().is_empty()
        {
            return Meaning::of(type_);
        }
        if matches!(outer, Meaning::Outside(path) if self.is_undefined(path, context)) {
            return self.meaning_of(found);
        }
        self.or_convention(found, name, is_called, context)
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
            _ if is_called => result_among(given),
            Meaning::Outside(name) => Meaning::of(Type::Library { name, arguments: given }),
            _ => Meaning::Unknown,
        }
    }
}

fn is_plural(function: &str) -> bool {
    let name = function.rsplit('.').next().unwrap_or(function);
    ["Components", "Objects", "All"].iter().any(|word| name.contains(word))
}

/// Which of its type arguments a library's function most likely returns.
fn result_among(mut given: Vec<Type>) -> Meaning {
    let own: Vec<usize> = (0..given.len()).filter(|at| !given[*at].parts().is_empty()).collect();
    match (given.len(), own.as_slice()) {
        (1, _) | (_, [0]) => Meaning::of(given.swap_remove(0)),
        (_, [only]) => Meaning::of(given.swap_remove(*only)).doubted(Some(AMONG_TYPE_ARGUMENTS)),
        _ => Meaning::Unknown,
    }
}

fn without_generic(steps: &[Step]) -> &[Step] {
    if let [Step::Generic(_), rest @ ..] = steps { rest } else { steps }
}

/// Whether these steps call what comes before them.
fn is_call(after: &[Step]) -> bool {
    matches!(without_generic(after), [Step::Call | Step::Hint(Hint::Arguments(_)), ..])
}
