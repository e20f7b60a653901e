//! What statements tell about definitions: the fields and globals that assignments create, and the
//! results of functions that declare none.

use super::Walker;
use crate::extract::code::definition::{Definition, DefinitionId, FILE};
use crate::extract::code::rules::Rule;
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;
use crate::record::{Kind, Step};

impl<'a> Walker<'a> {
    /// Defines a field by an assignment. `self.health = 3` in a method gives the method's type the
    /// field `health`.
    pub(super) fn define_assigned(&mut self, rule: &'a Rule, site: Site<'_>) {
        let Some(name) = rule.name.first(site) else { return };
        let definitions = &self.found.definitions;
        let is_method = |found: &&Definition| {
            (found.kind == Kind::Function || found.has_locals)
                && (!found.qualifiers.is_empty()
                    || matches!(definitions[found.enclosing].kind, Kind::Type | Kind::Field))
        };
        let Some(method) =
            self.scopes.iter().rev().map(|scope| &definitions[scope.definition]).find(is_method)
        else {
            return;
        };
        let owner =
            &method.qualifiers.last().unwrap_or(&definitions[method.enclosing].name).clone();
        let enclosing = method.enclosing;
        let qualifiers = method.qualifiers.clone();
        match rule.of.first(site).map(|holder| self.chain(holder)).as_deref() {
            None => self.bind(rule, site),
            Some([Step::This]) => {}
            Some([Step::Typed(type_) | Step::Name(type_)]) if type_ == owner => {}
            _ => return,
        }
        let mark = self.marks[name as usize];
        if let Some(mut definition) = self.read(rule, site) {
            definition.symbol.assigned = true;
            self.found.definitions.push(Definition { enclosing, qualifiers, ..definition });
        }
        // The mark is restored, because the assignment is also a use of the field.
        self.marks[name as usize] = mark;
    }

    /// Whether the name that is assigned to begins with no local variable and no import.
    pub(super) fn is_global(&self, rule: &Rule, site: Site<'_>) -> bool {
        let is_word = |node: &NodeId| self.class(*node).is_name;
        let name =
            rule.name.first(site).and_then(|path| (path..self.tree.after(path)).find(is_word));
        name.is_some_and(|name| {
            let text = self.tree.text(name);
            !self.is_local(name)
                && self.alias(text).is_none()
                && !self.rules.this_words.contains(text)
        })
    }

    /// Defines a variable of the file by an assignment in a function.
    pub(super) fn define_global(&mut self, rule: &Rule, site: Site<'_>) {
        let Some(name) = rule.name.first(site) else { return };
        let nodes = name as usize..self.tree.after(name) as usize;
        let marks = self.marks[nodes.clone()].to_vec();
        if let Some(mut definition) = self.read(rule, site) {
            definition.symbol.assigned = true;
            self.found.definitions.push(Definition { enclosing: self.top_scope(), ..definition });
        }
        self.marks[nodes].copy_from_slice(&marks);
    }

    /// The namespace or file that a global belongs to.
    pub(super) fn top_scope(&self) -> DefinitionId {
        let mut around = self.scopes.iter().rev().map(|scope| scope.definition);
        around.find(|id| self.found.definitions[*id].kind == Kind::Namespace).unwrap_or(FILE)
    }

    /// Takes a returned value as the result of its function, unless another `return` differs.
    pub(super) fn note_result(&mut self, rule: &Rule, site: Site<'_>) {
        let (Some(function), Some(value)) = (rule.of.first(site), rule.value.first(site)) else {
            return;
        };
        let id = self.scope().definition;
        let own = &self.found.definitions[id];
        let is_its_own = (own.kind == Kind::Function || own.has_locals)
            && self.tree.span(function).contains(&own.name_byte);
        if !is_its_own || !own.type_.is_empty() {
            return;
        }
        let chain = self.known_chain(value).unwrap_or_else(|| vec![Step::Unknown]);
        let result = &mut self.found.definitions[id].symbol.initial;
        *result = if result.is_empty() || *result == chain { chain } else { vec![Step::Unknown] };
    }
}
