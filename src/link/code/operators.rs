//! Finds the overloaded operator or indexer that an expression calls.

use super::CodeLinker;
use super::meaning::{Doubt, Found, Want};
use super::type_::{Type, has_word};
use crate::link::Node;
use crate::record::{Certainty, Hint, Step};

const MAY_BE_POINTER: Doubt = Doubt {
    certainty: Certainty::Inferred,
    reason: "an operator of the operand's type, unless that is a pointer",
};

impl CodeLinker<'_> {
    /// The operators called `name` that take the value of `operand` at `place` among `count`
    /// operands. An indexer has no count.
    pub(super) fn operator(
        &self,
        operand: &[Step],
        place: usize,
        name: &str,
        count: Option<u8>,
        context: &Node,
    ) -> Found {
        let meaning = self.evaluate(operand, context);
        let type_ = self.as_type(&meaning);
        if type_.parts().is_empty() || self.is_pointer(operand, context) {
            return Found::Nothing;
        }
        let line = self.ancestry(&type_);
        let mut nodes = self.members(&type_, name, Want::Any(None)).into_nodes();
        nodes.extend(self.outside_types(name, Want::Any(None)));
        nodes.retain(|function| {
            let params = function.fields.list("params").len();
            if self.owner(function).is_some() && !has_word(function, &["static", "friend"]) {
                return place == 0 && count.is_none_or(|count| params + 1 == usize::from(count));
            }
            let expected = self.parameter(function, place);
            // An operator whose first operand is the project's is found from that operand.
            count.is_some_and(|count| params == usize::from(count))
                && line.iter().any(|type_| type_.shares_part(&expected))
                && (place == 0 || !matches!(self.parameter(function, 0), Type::Own { .. }))
        });
        let is_sure = self.names().headers.is_empty();
        match Doubt::graver(meaning.doubt(), (!is_sure).then_some(MAY_BE_POINTER)) {
            Some(doubt) => Found::of(nodes).doubted(doubt),
            None => Found::of(nodes),
        }
    }

    /// Whether a chain's value is written as a pointer or an array, in a language where those have
    /// the type of what they hold.
    pub(super) fn is_pointer(&self, chain: &[Step], context: &Node) -> bool {
        !self.names().headers.is_empty()
            && (chain == [Step::This]
                || self
                    .written_for(chain, context)
                    .is_some_and(|text| text.trim_end_matches(['&', ' ']).ends_with(['*', ']'])))
    }

    /// The type that is written for the variable or function at the end of a chain.
    pub(super) fn written_for(&self, chain: &[Step], context: &Node) -> Option<String> {
        match chain {
            [Step::Typed(text)] => Some(text.clone()),
            [rest @ .., Step::Call | Step::Hint(Hint::Arguments(_))] => {
                self.written_for(rest, context)
            }
            [rest @ .., Step::Name(name) | Step::Member(name)] => {
                let nodes = self.find(rest, name, context, Want::Any(None)).into_nodes();
                let fields = &nodes.first()?.fields;
                fields.text("type").or_else(|| fields.text("returns")).map(String::from)
            }
            _ => None,
        }
    }
}
