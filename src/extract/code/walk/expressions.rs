//! Finds the names that expressions use, each with the chain that leads to its receiver.

use super::chains::Part;
use super::{Mark, Walker};
use crate::extract::code::rules::{Flag, Role};
use crate::extract::code::tree::NodeId;
use crate::record::{Chain, Hint, LinkKind, Naming, Step, Target};

impl Walker<'_> {
    /// Notes the names that `node` uses, or marks its children so that they are noted when they are
    /// visited.
    pub(super) fn use_expression(&mut self, node: NodeId) {
        let mark = self.marks[node as usize];
        let class = self.class(node);
        let Some(rule) = self.expression_rule(node).filter(|_| mark != Mark::Handled) else {
            if class.is_name && mark != Mark::Handled || class.is_path {
                self.use_path(node, None, mark);
            }
            return;
        };
        let site = self.site(node);
        let called = (rule.args.is_given() || rule.has(Flag::Called)).then(|| {
            let list = rule.args.first(site);
            if rule.has(Flag::Attribute) { Mark::Attribute(list) } else { Mark::Called(list) }
        });
        match (rule.is, rule.of.first(site)) {
            (Some(Role::Member), of) => {
                if let Some(of) = of {
                    self.mark(of, Mark::Receiver);
                }
                if let Some(name) = rule.name.first(site) {
                    let receiver = of
                        .map(|of| self.chain(of))
                        .or_else(|| rule.has(Flag::OfBase).then(|| vec![Step::Super]));
                    let mark = if self.marks[name as usize] == Mark::Written {
                        Mark::Written
                    } else {
                        mark
                    };
                    self.use_path(name, receiver, called.unwrap_or(mark));
                }
            }
            (Some(Role::Call), Some(of)) => self.mark(
                of,
                if mark == Mark::Base { mark } else { called.unwrap_or(Mark::Called(None)) },
            ),
            (Some(Role::Same), Some(of)) => self.mark(of, mark),
            (Some(Role::Element), Some(of)) if mark != Mark::Receiver => self.mark(of, mark),
            (Some(Role::Instance), _)
                if let Some((type_, called)) = rule.type_.first(site).zip(called) =>
            {
                self.mark(type_, called)
            }
            (Some(Role::Node), _) => self.use_text(Naming::Node, rule, site),
            (Some(Role::Load), of) => {
                if let Some(of) = of {
                    self.mark(of, Mark::Handled);
                }
                rule.module
                    .all(site)
                    .into_iter()
                    .flat_map(|text| [Some(text), self.tree.parent(text)])
                    .flatten()
                    .filter(|text| *text > node)
                    .for_each(|text| self.marks[text as usize] = Mark::Handled);
                if let Some(module) = self.module(rule, site) {
                    let kind =
                        if mark == Mark::Base { LinkKind::Extends } else { LinkKind::Imports };
                    self.add_use(kind, Target::Module(module), node);
                }
            }
            _ => {}
        }
    }

    /// Notes a use of each name in a path. `mark` says what is done with the last name.
    fn use_path(&mut self, node: NodeId, mut receiver: Option<Chain>, mark: Mark) {
        let parts = self.parts(node);
        let is_new = mark != Mark::Handled;
        let is_bare = receiver.is_none();
        for (index, part) in parts.iter().enumerate() {
            let is_last = index + 1 == parts.len();
            if is_new {
                let hint = match parts.get(index + 1) {
                    _ if !is_bare => None,
                    Some(next) => self.before(part, next.name).filter(|_| index == 0),
                    None => self.place_hint(node, part, mark),
                };
                let mark = if is_last { mark } else { Mark::Receiver };
                self.use_name(part.name, receiver.clone(), mark, hint);
            }
            if is_new && !is_last {
                receiver = Some(self.follow(receiver, part));
            }
            self.marks[part.name as usize] = Mark::Handled;
        }
        for inner in self.tree.children(node) {
            if self.class(inner).is_path {
                self.marks[inner as usize] = Mark::Handled;
            }
        }
    }

    /// What the place of a path tells about its last name.
    fn place_hint(&self, path: NodeId, last: &Part, mark: Mark) -> Option<Hint> {
        if self.rules.types.first(self.site(path)).is_some() {
            let count = last.arguments.and_then(|list| self.argument_count(list));
            return Some(Hint::Type(count.unwrap_or(0)));
        }
        let may_tell = mark == Mark::Receiver && self.language.manifest.names.fields_named_as_types;
        let parent = self.tree.parent(path).filter(|_| may_tell && path == last.name)?;
        self.before(last, self.expression_rule(parent)?.name.first(self.site(parent))?)
    }

    /// A hint with the member that follows a name, if that name may be a field's or a type's.
    fn before(&self, part: &Part, member: NodeId) -> Option<Hint> {
        let may_be_either = self.language.manifest.names.fields_named_as_types
            && self.tree.text(part.name).starts_with(char::is_uppercase);
        let member = self.tree.text(member).split('<').next().filter(|_| may_be_either)?;
        Some(Hint::Before(member.to_owned()))
    }

    fn use_name(&mut self, node: NodeId, receiver: Option<Chain>, mark: Mark, hint: Option<Hint>) {
        let name = self.tree.text(node);
        let receiver =
            receiver.map(|chain| if self.is_globals(&chain) { Chain::new() } else { chain });
        let (kind, list) = match mark {
            Mark::Called(list) | Mark::Attribute(list) => (LinkKind::Calls, list),
            Mark::Written => (LinkKind::Writes, None),
            Mark::Base => (LinkKind::Extends, None),
            _ => (LinkKind::Uses, None),
        };
        let symbol = |name: &str, mut receiver: Chain| {
            let is_attribute = matches!(mark, Mark::Attribute(_));
            receiver.extend(
                if is_attribute { Some(Hint::Attribute) } else { hint.clone() }.map(Step::Hint),
            );
            receiver.extend(list.and_then(|list| self.argument_types(list)));
            let arguments = list.and_then(|list| self.argument_count(list));
            Target::Symbol { name: name.to_owned(), receiver, arguments }
        };
        let target = match receiver {
            _ if name.is_empty() => return,
            Some(receiver) => symbol(name, receiver),
            None if self.is_local(node) || self.rules.this_words.contains(name) => return,
            None if self.rules.base_words.contains(name) => {
                // A bare `super()` calls the base's version of the function that it is in.
                let function = &self.found.definitions[self.scope().definition].name;
                if kind != LinkKind::Calls || function.is_empty() {
                    return;
                }
                symbol(function, vec![Step::Super])
            }
            None => match self.alias(name).and_then(|means| means.split_last()) {
                Some((Step::Module(_), _)) if mark == Mark::Receiver => return,
                Some((Step::Module(module), _)) => Target::Module(module.clone()),
                Some((Step::Member(real) | Step::Name(real), receiver)) => {
                    symbol(real, receiver.to_vec())
                }
                _ => symbol(name, Chain::new()),
            },
        };
        self.add_use(kind, target, node);
    }
}
