//! Finds the names that expressions use, each with the chain that leads to its receiver.

use smallvec::SmallVec;

use super::{Mark, Walker};
use crate::extract::code::definition::FILE;
use crate::extract::code::rules::{Flag, Group, Role, Rule};
use crate::extract::code::tree::NodeId;
use crate::record::{Chain, Hint, LinkKind, Naming, Step, Target};
use crate::util::text::one_line;

/// The limit on a chain's steps. A longer chain hardly ever resolves, and keeping it would make
/// long fluent calls quadratic.
pub const MAX_CHAIN: usize = 12;

/// One name of a path, with its type arguments.
struct Part {
    name: NodeId,
    arguments: Option<NodeId>,
}

type Parts = SmallVec<[Part; 3]>;

impl<'a> Walker<'a> {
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
        for (index, part) in parts.iter().enumerate() {
            let is_last = index + 1 == parts.len();
            if is_new {
                self.use_name(
                    part.name,
                    receiver.clone(),
                    if is_last { mark } else { Mark::Receiver },
                );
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

    fn use_name(&mut self, node: NodeId, receiver: Option<Chain>, mark: Mark) {
        let name = self.tree.text(node);
        let (kind, list) = match mark {
            Mark::Called(list) | Mark::Attribute(list) => (LinkKind::Calls, list),
            Mark::Written => (LinkKind::Writes, None),
            Mark::Base => (LinkKind::Extends, None),
            _ => (LinkKind::Uses, None),
        };
        let symbol = |name: &str, mut receiver: Chain| {
            receiver
                .extend(matches!(mark, Mark::Attribute(_)).then(|| Step::Hint(Hint::Attribute)));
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

    /// The steps that lead to an expression's value, such as `hand`, `Top`, a call. The chain is
    /// unknown if it is too long.
    pub(super) fn chain(&self, node: NodeId) -> Chain {
        self.chain_within(node, MAX_CHAIN * 2)
            .filter(|chain| chain.len() <= MAX_CHAIN)
            .unwrap_or_else(|| vec![Step::Unknown])
    }

    /// As [`Self::chain`], but `None` for a chain that could never tell a type.
    pub(super) fn known_chain(&self, node: NodeId) -> Option<Chain> {
        Some(self.chain(node)).filter(|chain| {
            chain.first() != Some(&Step::Unknown)
                || chain.iter().any(|step| matches!(step, Step::Generic(_)))
        })
    }

    /// The chain of an expression that nests at most `depth_left` deep.
    pub(super) fn chain_within(&self, node: NodeId, depth_left: usize) -> Option<Chain> {
        let inner = |node: NodeId| self.chain_within(node, depth_left.checked_sub(1)?);
        let with = |mut chain: Chain, step: Step| {
            chain.push(step);
            chain
        };
        let Some(rule) = self.expression_rule(node) else {
            let class = self.class(node);
            let is_nameable = class.is_name || class.is_path;
            return self
                .keyword(node)
                .or_else(|| is_nameable.then(|| self.follow_path(None, node)).flatten());
        };
        let site = self.site(node);
        let of = rule.of.first(site);
        match rule.is? {
            Role::Member => {
                let receiver = of.map(|of| inner(of).unwrap_or_else(|| vec![Step::Unknown]));
                let receiver =
                    receiver.or_else(|| rule.has(Flag::OfBase).then(|| vec![Step::Super]));
                let chain = self.follow_path(receiver, rule.name.first(site)?)?;
                let chain =
                    if rule.has(Flag::Element) { with(chain, Step::Element) } else { chain };
                Some(if rule.args.is_given() { with(chain, Step::Call) } else { chain })
            }
            Role::Call if let Some(result) = rule.value.first(site) => inner(result),
            Role::Call => inner(of?)
                .map(|chain| if chain == [Step::Super] { chain } else { with(chain, Step::Call) }),
            Role::Element => Some(with(inner(of?)?, Step::Element)),
            Role::Instance => {
                let written = self.tree.text(rule.type_.first(site)?);
                let is_inferred = self.rules.inferred_words.contains(written);
                (!is_inferred).then(|| vec![Step::Typed(one_line(written, 200))])
            }
            Role::Node => Some(vec![Step::Node(self.quoted(rule.name.first(site)?))]),
            Role::Load => Some(vec![Step::Module(self.module(rule, site)?)]),
            _ => inner(of?),
        }
    }

    /// Extends the chain `receiver` by each name in `path`.
    pub(super) fn follow_path(&self, receiver: Option<Chain>, path: NodeId) -> Option<Chain> {
        self.parts(path).iter().fold(receiver, |chain, part| Some(self.follow(chain, part)))
    }

    fn follow(&self, receiver: Option<Chain>, part: &Part) -> Chain {
        let name = self.tree.text(part.name);
        let mut chain = match receiver {
            Some(mut chain) => {
                chain.push(Step::Member(name.to_owned()));
                chain
            }
            None => self
                .keyword(part.name)
                .or_else(|| self.local(part.name))
                .or_else(|| self.alias(name).cloned())
                .or_else(|| self.relative_module(name).map(|module| vec![Step::Module(module)]))
                .unwrap_or_else(|| vec![Step::Name(name.to_owned())]),
        };
        chain.extend(
            part.arguments.map(|arguments| Step::Generic(one_line(self.tree.text(arguments), 200))),
        );
        chain
    }

    fn keyword(&self, node: NodeId) -> Option<Chain> {
        let word = self.tree.text(node);
        if self.rules.this_words.contains(word) {
            Some(vec![Step::This])
        } else {
            self.rules.base_words.contains(word).then(|| vec![Step::Super])
        }
    }

    /// What an imported or renamed name stands for in this file.
    pub(super) fn alias(&self, name: &str) -> Option<&Chain> {
        self.found.definitions[FILE]
            .symbol
            .aliases
            .iter()
            .rfind(|alias| alias.name == name)
            .map(|alias| &alias.means)
    }

    fn expression_rule(&self, node: NodeId) -> Option<&'a Rule> {
        self.rules
            .in_group(self.tree.node(node).kind, Group::Expression)
            .find(|rule| self.fits(rule, self.site(node)))
    }

    /// The names of a path in order. Any other node is one name, whatever it holds.
    fn parts(&self, node: NodeId) -> Parts {
        let mut parts = Parts::new();
        let mut at = node;
        let end = self.tree.after(node);
        while at < end && parts.len() < MAX_CHAIN {
            if self.class(at).is_path {
                at += 1;
                continue;
            }
            match parts.last_mut() {
                Some(last) if self.class(at).is_type_arguments => last.arguments = Some(at),
                _ => parts.push(Part { name: at, arguments: None }),
            }
            at = self.tree.after(at);
        }
        parts
    }

    /// The names in a definition's own name, such as `Card` and `play` in `Card::play`.
    pub(super) fn names_in(&self, node: NodeId) -> Vec<String> {
        if let Some(rule) = self.expression_rule(node).filter(|rule| rule.is == Some(Role::Member))
        {
            let site = self.site(node);
            let is_shallow = self.tree.descendants(node).len() < MAX_CHAIN * 2;
            let mut names = rule
                .of
                .first(site)
                .filter(|_| is_shallow)
                .map(|of| self.names_in(of))
                .unwrap_or_default();
            names.extend(rule.name.first(site).map(|name| self.tree.text(name).to_owned()));
            return names;
        }
        let name = |part: &Part| {
            let text = self.tree.text(part.name).trim_matches(['"', '\'']);
            // A conversion operator's node holds its parameters too.
            let text = text
                .split_once('(')
                .filter(|(name, _)| name.trim() != "operator")
                .map_or(text, |(name, _)| name);
            one_line(text, 120)
        };
        self.parts(node).iter().map(name).collect()
    }
}
