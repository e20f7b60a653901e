//! Tracks local variables. They get no records, but they hide other names and give receivers their
//! types.

use std::ops::Range;

use super::chains::MAX_CHAIN;
use super::{Mark, Walker};
use crate::extract::code::rules::{Flag, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;
use crate::record::{Chain, Hint, Step};

/// A lookup goes through the locals one by one, so it sees only this many of the newest.
const MAX_VISIBLE: usize = 2000;
/// How many parts of a tuple are told apart. No real tuple is longer.
const MAX_PARTS: usize = 16;

/// A local variable or parameter that is in scope.
pub struct Local<'a> {
    name: &'a str,
    /// The nodes of its own initial value, which do not see it. In `x = x.next` the value means the
    /// earlier `x`.
    hidden_in: Range<NodeId>,
    /// The first node that does not see the variable, if that comes before the end of its scope.
    until: NodeId,
    /// The chain that gives its value or type, if that is known.
    means: Option<Chain>,
    /// From this node on, the variable may hold a value of another type.
    unsure_from: NodeId,
    origin: Origin,
    /// Whether the entry only narrows the type of a field or global.
    is_outer: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// The variable's type is written in its declaration.
    Typed,
    /// No type is written, so a later value may have another type.
    Untyped,
    /// This entry is a new value of an earlier variable.
    Reassigned,
}

impl<'a> Local<'a> {
    fn new(name: &'a str, means: Option<Chain>, origin: Origin) -> Local<'a> {
        let (until, unsure_from) = (NodeId::MAX, NodeId::MAX);
        Local { name, hidden_in: 0..0, until, means, unsure_from, origin, is_outer: false }
    }
}

impl<'a> Walker<'a> {
    /// Declares or reassigns the local variables that `rule` finds.
    pub(super) fn bind(&mut self, rule: &'a Rule, site: Site<'_>) {
        if !rule.name.is_given() && !rule.prefix.is_empty() {
            let means = vec![Step::Typed(self.declared_type(rule, site, site.node))];
            return self.locals.push(Local::new(&rule.prefix, Some(means), Origin::Typed));
        }
        let names = rule.name.all(site);
        let value = rule.value.first(site);
        for &node in &names {
            let earlier = (rule.has(Flag::Retype) || rule.has(Flag::Reassigns))
                .then(|| self.place_of_local(node));
            if earlier == Some(None) && !rule.has(Flag::MayDeclare)
                || earlier.is_none() && self.marks[node as usize] == Mark::Handled
            {
                continue;
            }
            let declared = self.declared_type(rule, site, node);
            let is_typed = !declared.is_empty() || rule.type_.first(site).is_some();
            let origin = if is_typed { Origin::Typed } else { Origin::Untyped };
            let means = match value {
                _ if !declared.is_empty() => Some(vec![Step::Typed(declared)]),
                Some(value) => self.taken_from(value, rule, site, node, names.len()),
                None => None,
            };
            // A lambda's parameter may take its type from the declaration that holds the lambda.
            let hidden_in = value
                .filter(|_| !rule.has(Flag::Input))
                .map_or(0..0, |value| value..self.tree.after(value));
            let local = Local { hidden_in, ..Local::new(self.tree.text(node), means, origin) };
            match earlier.flatten() {
                Some(place) if rule.has(Flag::Retype) => {
                    let earlier = &mut self.locals[place];
                    if local.means.is_some() {
                        earlier.means = local.means;
                        earlier.unsure_from = NodeId::MAX;
                    }
                }
                Some(place) => self.reassign(place, local, rule, site),
                None => {
                    self.locals.push(local);
                    self.mark(node, Mark::Handled);
                }
            }
        }
    }

    /// Gives the variable at `name` another type in `nodes`.
    pub(super) fn narrow(&mut self, name: NodeId, type_: &str, nodes: Range<NodeId>) {
        let means = Some(vec![Step::Typed(type_.to_owned())]);
        self.locals.push(Local {
            hidden_in: 0..nodes.start,
            until: nodes.end,
            is_outer: !self.is_local(name),
            ..Local::new(self.tree.text(name), means, Origin::Reassigned)
        });
    }

    /// The chain of what `name`, which is one of `count` names, gets from `value`.
    fn taken_from(
        &self,
        value: NodeId,
        rule: &Rule,
        site: Site<'_>,
        name: NodeId,
        count: usize,
    ) -> Option<Chain> {
        let part = match rule.of.first(site) {
            Some(pattern) => Some(Step::Hint(Hint::Part(self.place_in(pattern, name)? as u32))),
            None if count == 1 => None,
            None => return None,
        };
        let mut chain = self.known_chain(value)?;
        if rule.has(Flag::Argument) {
            let list = rule.args.first(site)?;
            let place = self
                .tree
                .children(list)
                .position(|argument| site.node < self.tree.after(argument))?;
            chain.extend(self.counted_argument_types(list));
            chain.push(Step::Hint(Hint::Argument(u8::try_from(place).ok()?)));
        }
        if rule.has(Flag::Input) {
            let inputs = rule.each.all(site);
            let index = u8::try_from(inputs.iter().position(|input| *input == site.item)?).ok()?;
            chain.push(Step::Hint(Hint::Input { index, count: u8::try_from(inputs.len()).ok()? }));
        }
        chain.extend(rule.has(Flag::Element).then_some(Step::Element));
        chain.extend(rule.has(Flag::Item).then_some(Step::Hint(Hint::Item)));
        chain.extend(rule.has(Flag::Key).then_some(Step::Hint(Hint::Key)));
        chain.extend(part);
        if rule.has(Flag::Element) && self.language.manifest.names.dynamic {
            chain.push(Step::Untyped(self.tree.text(name).to_owned()));
        }
        // The length is limited, because each reassignment may build on the last.
        Some(chain).filter(|chain| chain.len() <= MAX_CHAIN * 2)
    }

    /// Which part of a tuple a name takes. Commas are counted, because a part that is left out may
    /// have no node.
    fn place_in(&self, pattern: NodeId, name: NodeId) -> Option<usize> {
        let mut place = 0;
        let mut from = self.tree.span(pattern).start;
        for part in self.tree.children(pattern).take(MAX_PARTS) {
            let gap = self.prepared.text.get(from..self.tree.span(part).start)?;
            if gap.contains("..") || self.tree.text(part).starts_with(['*', '.']) {
                return None;
            }
            place += gap.matches(',').count();
            if part == name {
                return Some(place);
            }
            from = self.tree.span(part).end;
        }
        None
    }

    /// Gives a local a new value, which is certain up to the end of the rule's `body`. After that
    /// the variable may hold the old value or the new.
    fn reassign(&mut self, place: usize, new: Local<'a>, rule: &Rule, site: Site<'_>) {
        // In a language where an assignment also declares, a written type does not restrict later
        // values.
        let may_change =
            new.origin == Origin::Typed || rule.has(Flag::MayDeclare) && new.means.is_some();
        if self.locals[place].origin == Origin::Typed && !may_change {
            return;
        }
        let after = self.tree.after(site.node);
        for earlier in self.locals[..=place]
            .iter_mut()
            .rev()
            .take(MAX_VISIBLE)
            .filter(|old| old.name == new.name)
        {
            if earlier.origin != Origin::Typed && earlier.means != new.means {
                earlier.unsure_from = earlier.unsure_from.min(after);
            }
            if earlier.origin != Origin::Reassigned {
                break;
            }
        }
        let until = rule.body.first(site).map_or(after, |body| self.tree.after(body));
        let is_outer = self.locals[place].is_outer;
        self.locals.push(Local { until, origin: Origin::Reassigned, is_outer, ..new });
    }

    /// What the name at `node` means, if it is a local variable.
    pub(super) fn local(&self, node: NodeId) -> Option<Chain> {
        let local = &self.locals[self.place_of_local(node)?];
        let means = local.means.clone().filter(|_| node < local.unsure_from);
        means.or_else(|| (!local.is_outer).then(|| vec![Step::Untyped(local.name.to_owned())]))
    }

    /// Whether the name at `node` is a local variable.
    pub(super) fn is_local(&self, node: NodeId) -> bool {
        self.place_of_local(node).is_some_and(|place| !self.locals[place].is_outer)
    }

    fn place_of_local(&self, node: NodeId) -> Option<usize> {
        let name = self.tree.text(node);
        let is_seen = |local: &Local<'_>| {
            local.name == name && node < local.until && !local.hidden_in.contains(&node)
        };
        let age = self.locals.iter().rev().take(MAX_VISIBLE).position(is_seen)?;
        Some(self.locals.len() - 1 - age)
    }
}
