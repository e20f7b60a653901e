//! One pass over a syntax tree, applying a language's rules to each node.

mod annotations;
mod arguments;
mod assignments;
mod chains;
mod conditions;
mod definitions;
mod expressions;
mod extent;
mod imports;
mod locals;
mod operators;
mod patterns;
mod remarks;
mod signatures;

use super::definition::{Base, Definition, DefinitionId, FILE, Findings, Use};
use super::language::Language;
use super::prepare::Prepared;
use super::rules::{Context, Flag, Group, KindRules, Role, Rule, Rules};
use super::selector::{Nodes, Site};
use super::tree::{NodeId, ROOT, Tree};
use crate::extract::value_mentions::is_path;
use crate::record::naming::is_distinctive;
use crate::record::{Address, Kind, LinkKind, Naming, Target};
use crate::util::text::one_line;
use locals::Local;

/// How many bytes a rule's `follows` and `precedes` see.
const NEIGHBOURING_BYTES: usize = 32;

struct Walker<'a> {
    tree: &'a Tree<'a>,
    source: &'a str,
    prepared: &'a Prepared<'a>,
    language: &'a Language,
    rules: &'a Rules,
    path: &'a str,
    inner_field: u16,
    /// Whether some comment of the file declares a type.
    has_annotations: bool,
    /// For each node, what its ancestors have found out about it.
    marks: Vec<Mark>,
    scopes: Vec<Scope>,
    /// Scopes that open at a later node. The nearest is last.
    pending_scopes: Vec<(NodeId, Scope)>,
    locals: Vec<Local<'a>>,
    found: Findings,
}

/// What is done with a node, as one of its ancestors tells.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mark {
    #[default]
    None,
    /// A name that is being defined, or that has been dealt with as part of a larger expression.
    Handled,
    /// The node is the receiver of a member, so it matters only if it names a definition itself.
    Receiver,
    /// The node is called. This holds the list of arguments, if they can be counted.
    Called(Option<NodeId>),
    /// The node is the name of an attribute. This holds its list of arguments likewise.
    Attribute(Option<NodeId>),
    /// The node is assigned to.
    Written,
    /// The node is a base type.
    Base,
}

#[derive(Clone)]
struct Scope {
    /// The first node after the scope.
    until: NodeId,
    definition: DefinitionId,
    context: Context,
    /// The type that definitions here belong to, inside a block that extends one.
    extends: Option<String>,
    /// How many locals were in scope when this scope opened.
    locals_before: usize,
}

/// Finds the definitions and uses of the file at `path`. If `class` is given, it holds all of them.
pub fn walk<'a>(
    tree: &'a Tree<'a>,
    source: &'a str,
    prepared: &'a Prepared<'a>,
    language: &'a Language,
    rules: &'a Rules,
    path: &'a str,
    class: Option<Definition>,
) -> Findings {
    let file = Definition::new(Kind::File, "", String::new(), FILE, 0..source.len());
    let mut walker = Walker {
        tree,
        source,
        prepared,
        language,
        rules,
        path,
        inner_field: rules.grammar.field_id_for_name("declarator").map_or(u16::MAX, u16::from),
        has_annotations: rules
            .annotations
            .as_ref()
            .is_some_and(|forms| annotations::has_any(forms, source)),
        marks: vec![Mark::None; tree.len() as usize],
        scopes: vec![Scope {
            until: NodeId::MAX,
            definition: FILE,
            context: Context::Top,
            extends: None,
            locals_before: 0,
        }],
        pending_scopes: Vec::new(),
        locals: Vec::new(),
        found: Findings { definitions: vec![file], uses: Vec::new(), late_bases: Vec::new() },
    };
    match class {
        Some(class) => walker.open_class(class),
        None => walker.open_whole_file(),
    }
    let mut node = ROOT;
    while node < tree.len() {
        node = walker.visit(node);
    }
    walker.add_unparsed();
    walker.add_annotated_classes();
    walker.document_file();
    walker.found
}

impl<'a> Walker<'a> {
    /// Applies the rules to `node`, and returns the next node to visit.
    fn visit(&mut self, node: NodeId) -> NodeId {
        while let Some(closed) = self.scopes.pop_if(|scope| scope.until <= node) {
            self.locals.truncate(closed.locals_before);
        }
        while let Some((_, scope)) = self.pending_scopes.pop_if(|(start, _)| *start <= node) {
            self.scopes.push(Scope { locals_before: self.locals.len(), ..scope });
        }
        let kind = self.tree.node(node).kind;
        let after = self.tree.after(node);
        let class = self.rules.of_kind(kind);
        if class.is_literal && self.marks[node as usize] != Mark::Handled {
            self.use_literal(node);
        }
        if class.is_opaque {
            return after;
        }
        if class.is_block || class.is_lambda {
            let context = if class.is_lambda { Context::Function } else { self.scope().context };
            self.scopes.push(Scope {
                until: after,
                context,
                locals_before: self.locals.len(),
                ..self.scope().clone()
            });
        }
        let declarations = self.declarations(node);
        for (rule, site) in &declarations {
            match rule.is {
                Some(Role::Local) => self.bind(rule, *site),
                Some(Role::Import) => self.import(rule, *site),
                Some(Role::Extension) => self.extend(rule, *site),
                _ if rule.has(Flag::WholeFile) => {
                    self.mark_all(&rule.name.all(*site), Mark::Handled)
                }
                _ => self.define(rule, *site, declarations.len() > 1),
            }
        }
        self.pending_scopes.sort_by_key(|(start, _)| std::cmp::Reverse(*start));
        for rule in self.rules.in_group(kind, Group::Remark) {
            if self.fits(rule, self.site(node)) {
                self.remark(rule, self.site(node));
            }
        }
        self.use_expression(node);
        node + 1
    }

    /// For each item of the node, the first declaring rule that fits it.
    fn declarations(&self, node: NodeId) -> Vec<(&'a Rule, Site<'a>)> {
        let mut found: Vec<(&Rule, Site<'_>)> = Vec::new();
        for rule in self.rules.in_group(self.tree.node(node).kind, Group::Declaring) {
            let taken = found.len();
            let items = if rule.each.is_given() {
                rule.each.all(self.site(node))
            } else {
                Nodes::from_slice(&[node])
            };
            let items = items.into_iter().filter(|item| !self.class(*item).is_opaque);
            for site in items.map(|item| Site { item, ..self.site(node) }) {
                if !found[..taken].iter().any(|(_, other)| other.item == site.item)
                    && self.fits(rule, site)
                {
                    found.push((rule, site));
                }
            }
        }
        found.sort_by_key(|(_, site)| site.item);
        found
    }

    fn fits(&self, rule: &Rule, site: Site<'_>) -> bool {
        if !rule.within.is_empty() && !rule.within.contains(&self.scope().context) {
            return false;
        }
        let subjects = if rule.only_if.is_given() {
            rule.only_if.all(site)
        } else {
            Nodes::from_slice(&[site.item])
        };
        let matches = |subject: &NodeId| {
            rule.matches.as_ref().is_none_or(|pattern| pattern.0.is_match(self.tree.text(*subject)))
        };
        subjects.iter().any(matches)
            && rule.unless.all(site).is_empty()
            && self.neighbours_fit(rule, site.item)
            && (rule.is == Some(Role::Import)
                || !rule.has(Flag::Global)
                || self.is_global(rule, site))
    }

    fn neighbours_fit(&self, rule: &Rule, node: NodeId) -> bool {
        let text = &*self.prepared.text;
        let span = self.tree.span(node);
        let before = || {
            text.get(
                text.floor_char_boundary(span.start.saturating_sub(NEIGHBOURING_BYTES))..span.start,
            )
        };
        let after = || text.get(span.end..text.floor_char_boundary(span.end + NEIGHBOURING_BYTES));
        rule.follows.as_ref().is_none_or(|pattern| pattern.0.is_match(before().unwrap_or_default()))
            && rule
                .precedes
                .as_ref()
                .is_none_or(|pattern| pattern.0.is_match(after().unwrap_or_default()))
    }

    /// Gives the type `owner` bases from outside its definition. Bases that are named inside `node`
    /// count as used by that type.
    fn give_bases(&mut self, owner: &str, bases: Vec<Base>, node: NodeId) {
        self.found.late_bases.extend(bases.into_iter().map(|base| (owner.to_owned(), base)));
        let until = self.tree.after(node);
        let locals_before = self.locals.len();
        self.scopes.push(Scope {
            until,
            locals_before,
            extends: Some(owner.to_owned()),
            ..self.scope().clone()
        });
    }

    fn bases(&mut self, rule: &Rule, site: Site<'_>) -> Vec<Base> {
        let nodes = rule.bases.all(site);
        self.mark_all(&nodes, Mark::Base);
        nodes
            .iter()
            .map(|node| Base {
                text: one_line(self.tree.text(*node), 120),
                chain: self.chain(*node),
            })
            .collect()
    }

    fn use_literal(&mut self, node: NodeId) {
        let written = self.tree.text(node);
        let text = written
            .split(['"', '\'', '`'])
            .nth(1)
            .unwrap_or_else(|| written.trim_end_matches(['u', 'U', 'l', 'L']));
        if let Some(address) = written.split('"').nth(1).and_then(Address::in_text) {
            return self.add_use(LinkKind::Refers, Target::place(address, ""), node);
        }
        let is_file = written.len() > text.len() + 1 && is_path(text);
        if is_file || text.len() <= 80 && is_distinctive(text) {
            let naming = if is_file { Naming::Literal } else { Naming::Id };
            self.add_use(
                LinkKind::Refers,
                Target::Name { text: text.to_owned(), naming, via: String::new() },
                node,
            );
        }
    }

    fn add_use(&mut self, kind: LinkKind, target: Target, node: NodeId) {
        self.add_use_at(kind, target, self.tree.node(node).start as usize);
    }

    fn add_use_at(&mut self, kind: LinkKind, target: Target, byte: usize) {
        let scope = self.scope();
        let on_behalf_of = scope.extends.clone().filter(|_| kind == LinkKind::Extends);
        self.found.uses.push(Use { from: scope.definition, on_behalf_of, kind, target, byte });
    }

    /// Marks a node. It keeps its first mark, which comes from the highest ancestor and so knows
    /// most. Only `Handled` overrules a mark.
    fn mark(&mut self, node: NodeId, mark: Mark) {
        if self.marks[node as usize] == Mark::None || mark == Mark::Handled {
            self.marks[node as usize] = mark;
        }
    }

    fn mark_all(&mut self, nodes: &[NodeId], mark: Mark) {
        nodes.iter().for_each(|node| self.mark(*node, mark));
    }

    fn scope(&self) -> &Scope {
        self.scopes.last().expect("the file's scope never closes")
    }

    /// What the rules say about the kind of `node`.
    fn class(&self, node: NodeId) -> &'a KindRules {
        self.rules.of_kind(self.tree.node(node).kind)
    }

    fn site(&self, node: NodeId) -> Site<'a> {
        Site {
            tree: self.tree,
            wrappers: &self.rules.wrappers,
            inner_field: self.inner_field,
            node,
            item: node,
        }
    }
}
