//! Local variables. They are no records, but they hide other names and give receivers their types.

use super::{Mark, Walker};
use crate::extract::code::rules::{Flag, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;
use crate::record::{Chain, Step};

/// Lookups go through the locals one by one, so only the newest of an absurd number are seen.
const MOST_VISIBLE: usize = 2000;

pub struct Local<'a> {
    name: &'a str,
    /// In `x = x.next` the value still means the earlier `x`.
    hidden_in: std::ops::Range<NodeId>,
    means: Option<Chain>,
}

impl<'a> Walker<'a> {
    pub(super) fn bind(&mut self, rule: &Rule, site: Site<'_>) {
        let names = rule.name.all(site);
        let value = rule.value.first(site);
        for &node in &names {
            let name = self.tree.text(node);
            let declared = self.declared_type(rule, site, node);
            let means = match value {
                _ if !declared.is_empty() => Some(vec![Step::Typed(declared)]),
                Some(value) if rule.has(Flag::Element) && names.last() == Some(&node) => {
                    self.known_chain(value).map(|chain| [chain, vec![Step::Element]].concat())
                }
                Some(value) if names.len() == 1 => self.known_chain(value),
                _ => None,
            };
            if self.marks[node as usize] == Mark::Handled {
                continue;
            }
            let earlier = self.locals.iter_mut().rev().take(MOST_VISIBLE).find(|local| local.name == name);
            match earlier {
                Some(local) if rule.has(Flag::Retype) => local.means = means.or(local.means.take()),
                _ if rule.has(Flag::Retype) => {}
                _ => {
                    let hidden_in = value.map_or(0..0, |value| value..self.tree.node(value).after);
                    self.locals.push(Local { name, hidden_in, means });
                    self.mark(node, Mark::Handled);
                }
            }
        }
    }

    /// What the name at `node` means, if it is a local variable.
    pub(super) fn local(&self, node: NodeId) -> Option<Chain> {
        let local = self.find_local(node)?;
        Some(local.means.clone().unwrap_or_else(|| vec![Step::Untyped(local.name.to_owned())]))
    }

    pub(super) fn is_local(&self, node: NodeId) -> bool {
        self.find_local(node).is_some()
    }

    fn find_local(&self, node: NodeId) -> Option<&Local<'a>> {
        let name = self.tree.text(node);
        self.locals.iter().rev().take(MOST_VISIBLE).find(|local| local.name == name && !local.hidden_in.contains(&node))
    }
}
