//! Tells functions of one name apart by the types of a call's arguments.

use super::counterparts::parameter_types;
use super::meaning::Doubt;
use super::type_::Type;
use super::type_text::TypeText;
use super::{CodeLinker, symbol};
use crate::link::Node;
use crate::record::{Certainty, Kind};

const SEVERAL_FIT: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "one of several overloads that fit the call" };

/// How well an argument suits a parameter, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Unknown,
    Converts,
    Exact,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Primitive {
    Text,
    Truth,
    Whole,
    Real,
}

impl CodeLinker<'_> {
    /// Drops the overloads that the arguments rule out. `types` has the arguments' types, with `;`
    /// between them.
    pub(super) fn narrowed(
        &self,
        nodes: Vec<Node>,
        types: &str,
        count: Option<u8>,
        context: &Node,
    ) -> Vec<Node> {
        // Whether an extension's first parameter is among the arguments depends on how it is
        // called.
        let is_plain = |node: &Node| node.kind == Kind::Function && !symbol(node).extension;
        if types.is_empty() || nodes.len() < 2 || !nodes.iter().all(is_plain) {
            return nodes;
        }
        let known: Vec<(usize, &str)> =
            types.split(';').enumerate().filter(|(_, text)| !text.is_empty()).collect();
        let worst_fit = |function: &Node| {
            let params = function.fields.list("params");
            let fits = known.iter().map(|(index, argument)| {
                let parameter = params.get(*index).and_then(|param| param.as_map()?.text("type"));
                parameter.map_or(Fit::Unknown, |parameter| {
                    self.fit(argument, context, parameter, function)
                })
            });
            fits.min().unwrap_or(Fit::Unknown)
        };
        let fits: Vec<Fit> = nodes.iter().map(worst_fit).collect();
        let least = match fits.iter().max() {
            Some(Fit::Exact) if count.map(usize::from) == Some(known.len()) => Fit::Exact,
            Some(Fit::Exact | Fit::Converts) => Fit::Unknown,
            // With no good fit, some conversion that is not known here is at work.
            _ => Fit::No,
        };
        nodes.into_iter().zip(fits).filter(|(_, fit)| *fit >= least).map(|(node, _)| node).collect()
    }

    /// As [`Self::narrowed`], for operators. One that is a member has no parameter for its first
    /// operand.
    pub(super) fn narrowed_operators(
        &self,
        nodes: Vec<Node>,
        types: &str,
        count: Option<u8>,
        context: &Node,
    ) -> Vec<Node> {
        let are_members = count.is_some_and(|count| {
            nodes.iter().all(|node| node.fields.list("params").len() < usize::from(count))
        });
        let types =
            if are_members { types.split_once(';').map_or("", |(_, rest)| rest) } else { types };
        self.narrowed(nodes, types, count.map(|count| count - u8::from(are_members)), context)
    }

    /// The doubt that remains if several overloads fit. Declarations and definitions are compared
    /// apart, since they may spell a type differently.
    pub(super) fn overload_doubt(&self, nodes: &[Node]) -> Option<Doubt> {
        let differ = |is_declaration: bool| {
            let mut side = nodes
                .iter()
                .filter(|node| node.fields.has("declaration") == is_declaration)
                .map(parameter_types);
            side.next().is_some_and(|first| side.any(|other| other != first))
        };
        let are_overloads = self.names().overloads
            && nodes.len() > 1
            && nodes.iter().all(|node| node.kind == Kind::Function);
        (are_overloads && (differ(true) || differ(false))).then_some(SEVERAL_FIT)
    }

    /// Of several overloads, those that a function can replace.
    pub(super) fn with_same_parameters(&self, mut nodes: Vec<Node>, function: &Node) -> Vec<Node> {
        let is_same = |node: &Node| parameter_types(node) == parameter_types(function);
        if self.overload_doubt(&nodes).is_some() && nodes.iter().any(is_same) {
            nodes.retain(is_same);
        }
        nodes
    }

    fn fit(&self, argument: &str, context: &Node, parameter: &str, function: &Node) -> Fit {
        let (given, wanted) =
            (self.written_type(argument, context), self.written_type(parameter, function));
        let are_alike = argument.matches(['*', '[']).eq(parameter.matches(['*', '[']))
            && given.arguments().is_empty()
            && wanted.arguments().is_empty();
        let is_wanted = |type_: &Type| type_.shares_part(&wanted);
        let is_class =
            |type_: &Type| type_.parts().first().is_some_and(|part| part.form() != "enum");
        let name = |text| TypeText::parse(text).path.last().copied();
        match (primitive(argument), primitive(parameter)) {
            (Some(Primitive::Text), Some(Primitive::Text)) => Fit::Exact,
            (Some(_), Some(_)) if name(argument) == name(parameter) => Fit::Exact,
            (Some(a), Some(b)) if a == b || (a, b) == (Primitive::Whole, Primitive::Real) => {
                Fit::Converts
            }
            (Some(_), Some(_)) => Fit::No,
            (Some(_), None) if is_class(&wanted) => Fit::No,
            (None, Some(_)) if is_class(&given) && are_alike => Fit::No,
            _ if !are_alike => Fit::Unknown,
            _ if is_wanted(&given) => Fit::Exact,
            _ if !given.parts().is_empty() && !wanted.parts().is_empty() => {
                if self.ancestry(&given).iter().any(is_wanted) { Fit::Converts } else { Fit::No }
            }
            _ => match (&given, &wanted) {
                (Type::Library { name: a, .. }, Type::Library { name: b, .. }) if a == b => {
                    Fit::Exact
                }
                _ => Fit::Unknown,
            },
        }
    }
}

/// The languages with overloads all descend from C, and agree on these names.
fn primitive(written: &str) -> Option<Primitive> {
    match (*TypeText::parse(written).path.last()?, written.matches(['*', '[']).count()) {
        ("char" | "TCHAR", 1) if written.contains('*') => Some(Primitive::Text),
        ("string" | "String" | "string_view" | "FString", 0) => Some(Primitive::Text),
        ("bool" | "boolean", 0) => Some(Primitive::Truth),
        (
            "int" | "uint" | "long" | "ulong" | "short" | "byte" | "size_t" | "int32" | "int64",
            0,
        ) => Some(Primitive::Whole),
        ("float" | "double", 0) => Some(Primitive::Real),
        _ => None,
    }
}
