//! Notes the operators and indexers that an expression may call.

use super::Walker;
use crate::extract::code::rules::{Flag, Rule};
use crate::extract::code::selector::Site;
use crate::record::{Hint, LinkKind, Step, Target};

impl Walker<'_> {
    /// Notes a call of an operator, unless the operand cannot be of a type of the project's.
    pub(super) fn use_operator(&mut self, rule: &Rule, site: Site<'_>) {
        let has_operators = self.language.manifest.names.operators;
        let Some(operand) = rule.of.first(site).filter(|_| has_operators) else { return };
        let Some(mut receiver) = self.known_chain(operand) else { return };
        match receiver.as_slice() {
            [Step::Untyped(_), ..] => return,
            [Step::Typed(type_)] if self.rules.primitive_words.contains(type_) => return,
            _ => {}
        }
        let sign = rule.name.first(site).map_or("", |sign| self.tree.text(sign));
        let sign = if rule.has(Flag::Compound) { sign.trim_end_matches('=') } else { sign };
        let operands = rule.params.all(site);
        let place = operands.iter().position(|other| *other == operand).unwrap_or(0);
        receiver.extend(rule.has(Flag::Element).then_some(Step::Element));
        receiver.push(Step::Hint(Hint::Operand(place as u8)));
        receiver.extend(self.types_of(operands.iter().copied()).map(Step::Hint));
        let arguments = u8::try_from(operands.len()).ok().filter(|count| *count > 0);
        let target = Target::Symbol { name: [&rule.prefix, sign].concat(), receiver, arguments };
        self.add_use(LinkKind::Calls, target, site.node);
    }
}
