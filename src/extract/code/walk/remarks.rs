//! Applies the rules that say something about other nodes, and notes the uses that are not
//! expressions themselves.

use super::{Mark, Walker};
use crate::extract::code::definition::{Definition, FILE};
use crate::extract::code::rules::{Flag, Role, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;
use crate::record::{ANY_CONSTRUCTOR, Alias, Chain, Hint, Kind, LinkKind, Naming, Step, Target};
use crate::util::text::one_line;

impl Walker<'_> {
    /// Applies one such rule.
    pub(super) fn remark(&mut self, rule: &Rule, site: Site<'_>) {
        match rule.is {
            Some(Role::Write) => self.mark_all(&rule.name.all(site), Mark::Written),
            Some(Role::Label) => self.mark_all(&rule.name.all(site), Mark::Handled),
            Some(Role::Use) => self.use_member(rule, site),
            Some(Role::Construct) => self.use_constructor(rule, site),
            Some(Role::Names) => self.use_text(rule.means.unwrap_or(Naming::Literal), rule, site),
            Some(Role::Operator) => self.use_operator(rule, site),
            Some(Role::Tokens) => self.use_tokens(rule, site),
            Some(Role::Constraint) => self.constrain(rule, site),
            Some(Role::Returns) => self.note_result(rule, site),
            Some(Role::Guard) => self.guard(rule, site),
            Some(Role::Main) => {
                let name =
                    rule.name.first(site).map(|name| self.defined_name(self.tree.text(name)));
                self.found.definitions[FILE].symbol.main = name;
            }
            _ => {
                let bases = self.bases(rule, site);
                let holder = self.scope().definition;
                match rule.owner.first(site) {
                    Some(owner) => {
                        self.give_bases(&self.defined_name(self.tree.text(owner)), bases, site.node)
                    }
                    None => self.found.definitions[holder].bases.extend(bases),
                }
            }
        }
    }

    /// Notes the strings that `rule` finds as names of scenes, tags or whatever else `naming` says.
    pub(super) fn use_text(&mut self, naming: Naming, rule: &Rule, site: Site<'_>) {
        for node in rule.name.all(site) {
            if !naming.is_guess() {
                self.marks[node as usize] = Mark::Handled;
            }
            self.add_use(LinkKind::Refers, Target::name(&self.quoted(node), naming, ""), node);
        }
    }

    /// A string without its quotes, or a node's path without its `$`.
    pub(super) fn quoted(&self, node: NodeId) -> String {
        self.tree.text(node).trim_start_matches(['&', '^', '@', '$']).replace(['"', '\''], "")
    }

    fn constrain(&mut self, rule: &Rule, site: Site<'_>) {
        let Some(name) = rule.name.first(site) else { return };
        let (tree, holder) = (self.tree, self.scope().definition);
        let constraints = rule.type_.all(site).into_iter().map(|type_| Alias {
            name: tree.text(name).to_owned(),
            means: vec![Step::Typed(one_line(tree.text(type_), 200))],
        });
        self.found.definitions[holder].symbol.constraints.extend(constraints);
    }

    /// Notes the use of a member that a pattern, a shorthand or a string names.
    fn use_member(&mut self, rule: &Rule, site: Site<'_>) {
        let kind = match (rule.has(Flag::Called), rule.has(Flag::Written)) {
            (true, _) => LinkKind::Calls,
            (_, true) => LinkKind::Writes,
            _ => LinkKind::Uses,
        };
        for node in rule.name.all(site) {
            // In a property path such as `"position:x"`, only the first name is a member of the
            // receiver.
            let text =
                self.tree.text(node).trim_start_matches(['&', '^']).trim_matches(['"', '\'']);
            let name = text.split(':').next().unwrap_or(text);
            if name.is_empty()
                || !name.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter))
            {
                continue;
            }
            let mut receiver = if rule.has(Flag::Message) {
                vec![Step::Hint(Hint::Message)]
            } else {
                self.holder(rule, site)
            };
            receiver.extend(rule.has(Flag::ByName).then_some(Step::Hint(Hint::ByName)));
            receiver.extend(rule.has(Flag::Attribute).then_some(Step::Hint(Hint::Attribute)));
            self.add_use(
                kind,
                Target::Symbol { name: name.to_owned(), receiver, arguments: None },
                node,
            );
        }
    }

    /// Notes a call of a constructor whose type may be written elsewhere, as with `base(…)` and
    /// `new()`.
    fn use_constructor(&mut self, rule: &Rule, site: Site<'_>) {
        let mut receiver = self.holder(rule, site);
        let written = match receiver.as_slice() {
            [Step::Unknown, ..] => return,
            [Step::Typed(text)] if self.rules.primitive_words.contains(text) => return,
            [Step::Typed(text)] => Some(text),
            [Step::This] => self.enclosing_type().map(|type_| &type_.name),
            [Step::Super] => {
                self.enclosing_type().and_then(|type_| type_.bases.first()).map(|base| &base.text)
            }
            _ => None,
        };
        // The name only serves to find this file from the constructor. The receiver decides which
        // constructor is meant.
        let name =
            written.and_then(|text| text.split(['<', '(', '?']).next()?.rsplit(['.', ':']).next());
        let name = name.unwrap_or(ANY_CONSTRUCTOR).trim().to_owned();
        let list = rule.args.first(site);
        receiver.push(Step::Hint(Hint::Constructor));
        receiver.extend(list.and_then(|list| self.argument_types(list)));
        let arguments = list.map_or(Some(0), |list| self.argument_count(list));
        self.add_use(LinkKind::Calls, Target::Symbol { name, receiver, arguments }, site.node);
    }

    fn holder(&self, rule: &Rule, site: Site<'_>) -> Chain {
        match rule.of.first(site) {
            Some(of) => self.chain(of),
            None if rule.type_.is_given() => match rule.type_.first(site) {
                Some(type_) => vec![Step::Typed(one_line(self.tree.text(type_), 200))],
                None => vec![Step::Unknown],
            },
            None if rule.has(Flag::OfBase) => vec![Step::Super],
            None => vec![Step::This],
        }
    }

    fn enclosing_type(&self) -> Option<&Definition> {
        let mut around =
            self.scopes.iter().rev().map(|scope| &self.found.definitions[scope.definition]);
        around.find(|found| found.kind == Kind::Type)
    }
}
