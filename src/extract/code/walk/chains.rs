//! Reduces an expression to the steps that decide its type.

use smallvec::SmallVec;

use super::Walker;
use crate::extract::code::definition::FILE;
use crate::extract::code::rules::{Flag, Group, Role, Rule};
use crate::extract::code::tree::NodeId;
use crate::record::{Chain, Hint, Step};
use crate::util::text::one_line;

/// The limit on a chain's steps. A longer chain hardly ever resolves, and keeping it would make
/// long fluent calls quadratic.
pub const MAX_CHAIN: usize = 12;

/// One name of a path, with its type arguments.
pub struct Part {
    pub name: NodeId,
    pub arguments: Option<NodeId>,
}

type Parts = SmallVec<[Part; 3]>;

impl<'a> Walker<'a> {
    /// The steps that lead to an expression's value, such as `hand`, `Top`, a call. The chain is
    /// unknown if it is too long.
    pub(super) fn chain(&self, node: NodeId) -> Chain {
        let counts = |step: &&Step| !matches!(step, Step::Hint(Hint::Arguments(_)));
        self.chain_within(node, MAX_CHAIN * 2)
            .filter(|chain| chain.iter().filter(counts).count() <= MAX_CHAIN)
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
        let called = |mut chain: Chain| {
            // Arguments are looked at one level deep, and not again from there.
            let list = rule.args.first(site).filter(|_| depth_left > 1);
            chain.extend(list.and_then(|list| self.counted_argument_types(list)));
            with(chain, Step::Call)
        };
        match rule.is? {
            Role::Member => {
                let receiver = of.map(|of| inner(of).unwrap_or_else(|| vec![Step::Unknown]));
                let receiver =
                    receiver.or_else(|| rule.has(Flag::OfBase).then(|| vec![Step::Super]));
                let chain = self.follow_path(receiver, rule.name.first(site)?)?;
                let chain =
                    if rule.has(Flag::Element) { with(chain, Step::Element) } else { chain };
                Some(if rule.args.is_given() { called(chain) } else { chain })
            }
            Role::Call if let Some(item) = rule.type_.first(site) => {
                Some(vec![Step::Typed(one_line(self.tree.text(item), 200) + "[]")])
            }
            Role::Call if let Some(result) = rule.value.first(site) => inner(result),
            Role::Call => {
                inner(of?).map(|chain| if chain == [Step::Super] { chain } else { called(chain) })
            }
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

    /// Extends the chain `receiver` by one name.
    pub(super) fn follow(&self, receiver: Option<Chain>, part: &Part) -> Chain {
        let name = self.tree.text(part.name);
        let mut chain = match receiver {
            Some(chain) if self.is_globals(&chain) => vec![Step::Name(name.to_owned())],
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

    /// Whether a chain is the table that holds all globals.
    pub(super) fn is_globals(&self, chain: &[Step]) -> bool {
        matches!(chain, [Step::Name(name)] if self.rules.globals_words.contains(name))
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

    /// The rule that says what kind of expression a node is.
    pub(super) fn expression_rule(&self, node: NodeId) -> Option<&'a Rule> {
        self.rules
            .in_group(self.tree.node(node).kind, Group::Expression)
            .find(|rule| self.fits(rule, self.site(node)))
    }

    /// The names of a path in order. Any other node is one name, whatever it holds.
    pub(super) fn parts(&self, node: NodeId) -> Parts {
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
            match text.strip_prefix("operator") {
                Some(sign) if !sign.contains(char::is_alphanumeric) => text.replace(' ', ""),
                _ => one_line(text, 120),
            }
        };
        self.parts(node).iter().map(name).collect()
    }
}
