//! Which functions of base types a function replaces.

use super::meaning::{Found, Want};
use super::type_::{Type, has_word};
use super::{CodeLinker, without_remarks};
use crate::link::Node;
use crate::record::{Kind, LinkKind, Mention, Step, Target};
use crate::util::list::extend_new;

impl CodeLinker<'_> {
    /// The nearest functions of base types that a function replaces or implements.
    pub(super) fn replaced_by(&self, function: &Node) -> Found {
        let words = &self.names().overriding;
        if has_word(function, &words.never) {
            return Found::Nothing;
        }
        let mut bases = self.owner(function).map(|owner| self.bases(&owner)).unwrap_or_default();
        if !words.required.is_empty() && !has_word(function, &words.required) {
            bases.retain(|base| base.parts().iter().any(|part| part.form() == "interface"));
        }
        let want = Want::Overridden(u8::try_from(function.fields.list("params").len()).ok());
        let in_base = |base: &Type| self.members(base, &function.name, want).into_nodes();
        // The namesake may be virtual through a library's base, which its own words do not show.
        let is_virtual = has_word(function, &words.virtuals);
        let namesakes = bases
            .iter()
            .map(in_base)
            .filter(|nodes| is_virtual || nodes.iter().any(|node| self.can_be_replaced(node)));
        Found::of(namesakes.flatten().collect())
    }

    fn can_be_replaced(&self, function: &Node) -> bool {
        let words = &self.names().overriding;
        let overrides =
            || self.deeper(false, || matches!(self.replaced_by(function), Found::Records { .. }));
        // Types of the same name may make the bases branch and circle.
        self.caches.replaceable.get_or_guarded(function.key(), false, || {
            !has_word(function, &words.never)
                && (words.virtuals.is_empty()
                    || has_word(function, &words.virtuals)
                    || self.may_have_bodies(function)
                    || overrides())
        })
    }

    /// The functions of base types that a function replaces, however far up.
    pub(in crate::link) fn overridden(&self, function: &Node) -> Vec<Node> {
        let mut found: Vec<Node> = vec![function.clone()];
        let mut next = 0;
        while let Some(lower) =
            found.get(next).filter(|lower| lower.kind == Kind::Function).cloned()
        {
            extend_new(&mut found, self.replaced_by(&lower).into_nodes());
            next += 1;
        }
        found.split_off(1)
    }

    /// Whether the receiver of a call may be of the type that `function` belongs to.
    pub(in crate::link) fn may_dispatch(
        &self,
        from: &Node,
        mention: &Mention,
        function: &Node,
    ) -> bool {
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
}
