//! Narrows the types of variables in the code that a test such as `body is Duck` guards.

use super::Walker;
use crate::extract::code::rules::{Flag, Group, Role, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;

/// Tests that lie deeper in a condition are not followed.
const MAX_DEPTH: usize = 8;

impl Walker<'_> {
    /// Gives each variable that the guard's condition tests its type, where the condition holds.
    pub(super) fn guard(&mut self, rule: &Rule, site: Site<'_>) {
        let Some(condition) = rule.of.first(site) else { return };
        let body = rule.body.first(site).map(|body| body..self.tree.after(body));
        let rest = || Some(self.tree.after(site.node)..self.tree.after(rule.until.first(site)?));
        let Some(nodes) = body.or_else(rest) else { return };
        for (name, type_) in self.proven(condition, !rule.has(Flag::Negated), MAX_DEPTH) {
            self.narrow(name, self.tree.text(type_), nodes.clone());
        }
    }

    /// The names, each with its type, that follow from a condition having this outcome.
    fn proven(&self, condition: NodeId, outcome: bool, depth_left: usize) -> Vec<(NodeId, NodeId)> {
        let site = self.site(condition);
        let mut rules = self.rules.in_group(self.tree.node(condition).kind, Group::Condition);
        let Some(rule) = rules.find(|rule| depth_left > 0 && self.fits(rule, site)) else {
            return Vec::new();
        };
        let outcome = outcome != rule.has(Flag::Negated);
        if rule.is == Some(Role::Test) {
            let test = rule.name.first(site).zip(rule.type_.first(site));
            return test.filter(|_| outcome).into_iter().collect();
        }
        let parts = rule.of.all(site);
        if parts.len() > 1 && outcome != (rule.is == Some(Role::All)) {
            return Vec::new();
        }
        parts.into_iter().flat_map(|part| self.proven(part, outcome, depth_left - 1)).collect()
    }
}
