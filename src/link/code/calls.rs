//! The types that go into and come out of a call inside a chain.

use super::meaning::Meaning;
use super::type_::Type;
use super::type_text::TypeText;
use super::{CodeLinker, last_hint, symbol};
use crate::link::Node;
use crate::record::{Hint, Step};

/// What a chain tells about one of its calls.
pub struct Call<'c> {
    /// The types of the arguments, with `;` between them, if there are arguments.
    types: Option<&'c str>,
    /// What stands before the function's name.
    receiver: Option<&'c Meaning>,
    /// The name of the function, if it is a member of `receiver`.
    member: Option<&'c String>,
    context: &'c Node,
}

impl<'c> Call<'c> {
    /// The call of what `callee` leads to. `receiver` is what its last member was looked up in.
    pub fn after(callee: &'c [Step], receiver: &'c Meaning, context: &'c Node) -> Call<'c> {
        let (callee, types) = match last_hint(callee) {
            (rest, Some(Hint::Arguments(types))) => (rest, Some(types.as_str())),
            _ => (callee, None),
        };
        let member = match callee {
            [.., Step::Member(name)] | [.., Step::Member(name), Step::Generic(_)] => Some(name),
            _ => None,
        };
        Call { types, receiver: member.map(|_| receiver), member, context }
    }
}

impl CodeLinker<'_> {
    /// What calling something gives.
    pub(super) fn call(&self, callee: Meaning, call: Option<&Call<'_>>) -> Meaning {
        match callee {
            Meaning::Functions { nodes, owner, type_arguments, .. } => {
                let overloads = self.overloads(nodes, &type_arguments, call);
                let result = |node: &Node| {
                    let written = TypeText::parse(node.fields.text("returns").unwrap_or_default());
                    written.path.last().map(|name| (*name).to_owned())
                };
                let function = &overloads[0];
                let is_disputed = self.at_home(function).overload_doubt(&overloads).is_some()
                    && overloads.iter().any(|other| result(other) != result(function));
                match self.value_of(function) {
                    Meaning::Value { type_, doubt } if !is_disputed => {
                        let bound = self.bound(&type_, function, &type_arguments, call);
                        Meaning::of(bound.seen_from(&owner)).doubted(doubt)
                    }
                    _ => Meaning::Unknown,
                }
            }
            Meaning::Module(_) => Meaning::of(self.as_type(&callee)),
            // A member may be a function that is called here, or a library's method that returns one.
            Meaning::Value { type_, .. } if self.is_function_type(&type_) => {
                let result = type_
                    .arguments()
                    .last()
                    .filter(|_| call.is_some_and(|call| call.member.is_none()));
                Meaning::of(result.cloned().unwrap_or_default())
            }
            // Calling a type makes one, and a library's member has been stepped through already.
            Meaning::Value { .. } => callee,
            _ => Meaning::Unknown,
        }
    }

    /// The type that a call expects at `place` among its arguments. `next` is the step that will be
    /// applied to it.
    pub(super) fn argument(
        &self,
        callee: Meaning,
        place: usize,
        call: &Call<'_>,
        next: Option<&Step>,
    ) -> Type {
        let inputs = match next {
            Some(Step::Hint(Hint::Input { index, count })) => {
                Some((usize::from(*index), usize::from(*count)))
            }
            _ => None,
        };
        let (nodes, owner, type_arguments) = match callee {
            Meaning::Functions { nodes, owner, type_arguments, .. } => {
                (nodes, owner, type_arguments)
            }
            Meaning::Value { type_, .. } if call.member.is_none() => {
                let count =
                    call.types.and_then(|types| u8::try_from(types.split(';').count()).ok());
                (self.constructors_taking(type_.parts(), count), type_, Vec::new())
            }
            _ => return self.library_argument(call, inputs),
        };
        let expected = |function: &Node| {
            let place = place + usize::from(self.extended_value(function, Some(call)).is_some());
            let written = self.parameter(function, place);
            self.bound(&written, function, &type_arguments, Some(call)).seen_from(&owner)
        };
        let mut types: Vec<Type> =
            self.overloads(nodes, &type_arguments, Some(call)).iter().map(expected).collect();
        let wanted = |type_: &Type| {
            inputs.map_or_else(|| type_.clone(), |(index, count)| self.input(type_, index, count))
        };
        types.retain(|type_| !matches!(wanted(type_), Type::Unknown));
        let agree =
            types.windows(2).all(|pair| wanted(&pair[0]).parts() == wanted(&pair[1]).parts());
        types.into_iter().next().filter(|_| agree).unwrap_or_default()
    }

    /// What a method of a library's collection expects: in `items.Where(item => …)` the parameter
    /// is most likely an item, and `map.TryGetValue(key, out var x)` gives a value.
    fn library_argument(&self, call: &Call<'_>, inputs: Option<(usize, usize)>) -> Type {
        let Some(collection) = call.receiver.map(|receiver| self.as_type(receiver)) else {
            return Type::Unknown;
        };
        let names = self.names();
        match (inputs, names.function_types.first()) {
            (Some((0, 1)), Some(function)) => Type::library(function, vec![self.item(&collection)]),
            (None, _) if call.member.is_some_and(|name| names.out_unwrappers.contains(name)) => {
                self.indexed(&collection)
            }
            _ => Type::Unknown,
        }
    }

    fn is_function_type(&self, type_: &Type) -> bool {
        let endings = &self.names().function_types;
        matches!(type_, Type::Library { name, .. } if endings.iter().any(|ending| name.ends_with(ending)))
    }

    /// The type of one of the `count` parameters of a function type.
    pub(super) fn input(&self, function: &Type, index: usize, count: usize) -> Type {
        match function {
            Type::Own { parts, .. } if parts[0].fields.list("params").len() == count => {
                self.parameter(&parts[0], index).seen_from(function)
            }
            Type::Library { arguments, .. }
                if self.is_function_type(function) && arguments.len() >= count =>
            {
                arguments.get(index).cloned().unwrap_or_default()
            }
            _ => Type::Unknown,
        }
    }

    /// The declared type of a function's parameter.
    pub(super) fn parameter(&self, function: &Node, place: usize) -> Type {
        let written = function
            .fields
            .list("params")
            .get(place)
            .and_then(|param| param.as_map()?.text("type"));
        written.map_or(Type::Unknown, |written| self.written_type(written, function))
    }

    /// The functions that a call may mean. Not all of `nodes` are ever ruled out.
    fn overloads(
        &self,
        mut nodes: Vec<Node>,
        type_arguments: &[Type],
        call: Option<&Call<'_>>,
    ) -> Vec<Node> {
        let is_fitting =
            |node: &Node| symbol(node).type_parameters.is_empty() == type_arguments.is_empty();
        if nodes.iter().any(is_fitting) {
            nodes.retain(is_fitting);
        }
        match call {
            Some(Call { types: Some(types), context, .. }) => {
                self.narrowed(nodes, types, u8::try_from(types.split(';').count()).ok(), context)
            }
            _ => nodes,
        }
    }

    /// The type of the value on which an extension is called. There is none where it is called
    /// through the class that holds it.
    fn extended_value(&self, function: &Node, call: Option<&Call<'_>>) -> Option<Type> {
        let value = self.as_type(call?.receiver.filter(|_| symbol(function).extension)?);
        self.owner(function).is_none_or(|holder| !holder.shares_part(&value)).then_some(value)
    }

    /// A type that is written in `function`, with the function's type parameters filled in. Those
    /// that are not given are told from the value that it extends and from its arguments.
    fn bound(
        &self,
        type_: &Type,
        function: &Node,
        given: &[Type],
        call: Option<&Call<'_>>,
    ) -> Type {
        let names = &symbol(function).type_parameters;
        let Some(call) = call.filter(|_| given.is_empty() && !names.is_empty()) else {
            return type_.bind(names, given);
        };
        let arguments = call.types.into_iter().flat_map(|types| types.split(';'));
        let values = self
            .extended_value(function, Some(call))
            .into_iter()
            .chain(arguments.map(|text| self.written_type(text, call.context)));
        let mut bound = type_.clone();
        for (place, value) in values.enumerate() {
            let declared = self.parameter(function, place);
            let are_alike = declared.parts() == value.parts()
                && declared.arguments().len() == value.arguments().len();
            let inner = declared.arguments().iter().zip(value.arguments()).filter(|_| are_alike);
            for (declared, value) in inner.chain([(&declared, &value)]) {
                if let Type::Parameter { name, scope } = declared
                    && scope == function
                    && !matches!(value, Type::Unknown)
                {
                    bound = bound.bind(std::slice::from_ref(name), std::slice::from_ref(value));
                }
            }
        }
        bound
    }
}
