//! Finds what a bare name means where it stands.

use std::rc::Rc;

use super::meaning::{Doubt, Found, Meaning, Want};
use super::type_::scope_path;
use super::{CodeLinker, dotted, symbol};
use crate::config::language::Visibility;
use crate::link::{Node, Resolution};
use crate::record::{Key, Kind, LinkKind, Step, Target, path};
use crate::util::list::retain_best;

impl CodeLinker<'_> {
    /// Looks a bare name up in the scopes around `context`, innermost first.
    pub(super) fn lookup(&self, name: &str, context: &Node, want: Want) -> Found {
        self.caches.lookups.get_or_guarded(
            (context.key(), name.to_owned(), want),
            Found::Nothing,
            || {
                let file = self.graph.file_of(context);
                self.nested(name, context, want)
                    .or(|| self.in_enclosing_types(name, context, want))
                    .or(|| self.in_own_file(name, &file, want))
                    .or(|| self.deeper(Found::Nothing, || self.imported(&file, name, want)))
                    .or(|| self.in_other_files(name, context, want))
                    .or(|| self.autoload(name, context))
                    .or(|| Found::Outside(name.to_owned()))
            },
        )
    }

    /// Functions and types that are defined inside the function or property at hand.
    fn nested(&self, name: &str, context: &Node, want: Want) -> Found {
        let mut nodes = self.defined_in(context, name);
        nodes.retain(|node| {
            let holds_it = |scope: Node| {
                matches!(scope.kind, Kind::Function | Kind::Field)
                    && node.parent_ordinal == Some(scope.ordinal())
            };
            want.allows(node)
                && !symbol(node).member_only
                && self.graph.lineage(context).any(holds_it)
        });
        Found::of(nodes)
    }

    fn in_enclosing_types(&self, name: &str, context: &Node, want: Want) -> Found {
        let types =
            if self.names().implicit_this { self.enclosing_types(context) } else { Vec::new() };
        types
            .iter()
            .fold(Found::Nothing, |found, type_| found.or(|| self.members(type_, name, want)))
    }

    fn in_own_file(&self, name: &str, file: &Node, want: Want) -> Found {
        // In a language with namespaces, a file's own definitions do not come before those of other
        // files.
        let mut nodes = if self.names().visibility == Visibility::Namespace {
            Vec::new()
        } else {
            self.top_level(file, name)
        };
        nodes.retain(|node| want.allows(node) && !symbol(node).member_only);
        Found::of(self.fitting(nodes, want))
    }

    fn defined_in(&self, file: &Node, name: &str) -> Vec<Node> {
        let keys = [Key::type_named(name), Key::member("", name)];
        keys.iter()
            .flat_map(|key| self.graph.answering_in(key, file.version()))
            .filter(|node| node.name == name)
            .collect()
    }

    /// A file's definitions of that name that are in no type or function.
    pub(super) fn top_level(&self, file: &Node, name: &str) -> Vec<Node> {
        self.defined_in(file, name).into_iter().filter(|node| self.is_top_level(node)).collect()
    }

    /// The definitions of that name, in any file of the language, that are in no type or function.
    pub(super) fn outside_types(&self, name: &str, want: Want) -> Vec<Node> {
        let mut nodes = self.graph.answering(&Key::type_named(name));
        if want != Want::Type && self.names().visibility != Visibility::Types {
            nodes.extend(self.graph.answering(&Key::member("", name)));
        }
        nodes.retain(|node| {
            node.name == name
                && !symbol(node).member_only
                && self.is_kin(node)
                && self.is_top_level(node)
        });
        nodes
    }

    fn is_top_level(&self, node: &Node) -> bool {
        let holder = self.graph.lineage(node).nth(if symbol(node).unscoped { 2 } else { 1 });
        (symbol(node).unscoped || !node.fields.has("owner"))
            && holder.is_some_and(|holder| matches!(holder.kind, Kind::File | Kind::Namespace))
    }

    /// What a file's imports make of a name.
    pub(super) fn imported(&self, file: &Node, name: &str, want: Want) -> Found {
        if let Some((last, chain)) = symbol(file)
            .aliases
            .iter()
            .rfind(|alias| alias.name == name)
            .and_then(|alias| alias.means.split_last())
        {
            return match last {
                Step::Member(real) => self.member(&self.evaluate(chain, file), real, file, want),
                Step::Module(module) => Found::of(self.module(module, file).into_sure_targets())
                    .or(|| Found::Outside(module.clone())),
                Step::Name(real) if real != name => self.lookup(real, file, want),
                _ => Found::Nothing,
            };
        }
        let opened = self.caches.opened.get_or_guarded(file.version(), Rc::from([]), || {
            let meanings = symbol(file).opened.iter().map(|chain| self.evaluate(chain, file));
            // Opened namespaces are weighed with the enclosing ones instead.
            meanings
                .filter(|meaning| {
                    matches!(meaning, Meaning::Module(_))
                        || !self.as_type(meaning).parts().is_empty()
                })
                .collect()
        });
        let mut found = opened.iter().map(|outer| self.member(outer, name, file, want));
        found.find(|found| matches!(found, Found::Records { .. })).unwrap_or(Found::Nothing)
    }

    fn in_other_files(&self, name: &str, context: &Node, want: Want) -> Found {
        let mut nodes = self.outside_types(name, want);
        nodes.retain(|node| node.version() == context.version() || !symbol(node).file_private);
        let scopes = if self.names().visibility == Visibility::Namespace {
            self.scopes(context)
        } else {
            Vec::new()
        };
        let distance = |node: &Node| match self.names().visibility {
            Visibility::Global | Visibility::Types => Some(0),
            Visibility::Namespace => scopes
                .iter()
                .position(|scope| scope == node.fields.text("namespace").unwrap_or_default()),
            Visibility::Folder => {
                (path::folder(&node.path) == path::folder(&context.path)).then_some(0)
            }
            Visibility::Module => None,
        };
        let nodes = self.reachable(nodes, context);
        match nodes.iter().filter_map(distance).min() {
            Some(nearest) => Found::of(self.nearest(
                nodes.iter().filter(|node| distance(node) == Some(nearest)).cloned().collect(),
                context,
                want,
            )),
            // A header may open a namespace, and scripts on one page share their names.
            None if self.names().loose && !self.is_namespace(name) => {
                Found::of(self.fitting(nodes, want)).doubted(Doubt::OUT_OF_SCOPE)
            }
            None => Found::Nothing,
        }
    }

    fn is_namespace(&self, name: &str) -> bool {
        let found = self.graph.answering_keys(&Key::name(name));
        found
            .iter()
            .take(20)
            .filter_map(|key| self.graph.node(*key))
            .any(|node| node.kind == Kind::Namespace)
    }

    /// The namespaces whose members a record can name directly, nearest first.
    fn scopes(&self, context: &Node) -> Vec<String> {
        let mut paths = vec![match context.kind {
            Kind::Namespace => [scope_path(context).as_str(), &context.name]
                .join(".")
                .trim_start_matches('.')
                .to_owned(),
            _ => scope_path(context),
        }];
        paths.extend(
            self.graph
                .lineage(context)
                .filter_map(|scope| self.detached_owner(&scope))
                .map(|owner| scope_path(&owner)),
        );
        let mut scopes: Vec<String> = Vec::new();
        for path in paths.iter().filter(|path| !path.is_empty()) {
            scopes.extend(
                std::iter::successors(Some(path.as_str()), |path| Some(path.rsplit_once('.')?.0))
                    .map(String::from),
            );
        }
        let enclosing = scopes.clone();
        for opened in
            symbol(&self.graph.file_of(context)).opened.iter().filter_map(|chain| dotted(chain))
        {
            scopes.extend(enclosing.iter().map(|scope| format!("{scope}.{opened}")));
            scopes.push(opened);
        }
        scopes.push(String::new());
        scopes
    }

    /// Where there are headers, what another source file defines is out of reach unless it is
    /// declared here or in one.
    fn reachable(&self, mut nodes: Vec<Node>, context: &Node) -> Vec<Node> {
        let headers = &self.names().headers;
        let is_seen = |node: &Node| {
            headers.is_empty()
                || node.version() == context.version()
                || headers
                    .iter()
                    .any(|ending| ending.eq_ignore_ascii_case(path::extension(&node.path)))
        };
        let declared: Vec<String> = nodes
            .iter()
            .filter(|node| is_seen(node) && node.fields.has("declaration"))
            .map(scope_path)
            .collect();
        nodes.retain(|node| {
            is_seen(node) || node.kind == Kind::Function && declared.contains(&scope_path(node))
        });
        nodes
    }

    fn fitting(&self, nodes: Vec<Node>, want: Want) -> Vec<Node> {
        Some(nodes.iter().filter(|node| self.fits(node, want)).cloned().collect::<Vec<_>>())
            .filter(|fit| !fit.is_empty())
            .unwrap_or(nodes)
    }

    /// Chooses among namesakes in several files, as a tree with several projects has: those of the
    /// file itself, else those that it imports, else the closest.
    pub(super) fn nearest(&self, nodes: Vec<Node>, context: &Node, want: Want) -> Vec<Node> {
        let mut nodes = self.fitting(self.reachable(nodes, context), want);
        if nodes.iter().all(|node| node.version() == nodes[0].version()) {
            return nodes;
        }
        let mentions = self.graph.mentions(context.version());
        let is_imported = |node: &Node| {
            mentions.iter().any(|mention| {
                if let (LinkKind::Imports, Target::Module(module)) = (mention.kind, &mention.target)
                    && mention.target.key() == Key::file(&node.path)
                    && let Resolution::Found { targets, .. } = self.module(module, context)
                {
                    return targets.iter().any(|file| file.version() == node.version());
                }
                false
            })
        };
        // Overloads and declarations are spread over files, and only a body in the file itself
        // shuts the others out.
        let is_overloaded = self.names().overloads
            && self.names().visibility == Visibility::Namespace
            && nodes.iter().all(|node| node.kind == Kind::Function);
        let closeness = |node: &Node| {
            let is_own = node.version() == context.version() && !node.fields.has("declaration");
            if is_overloaded {
                (is_own, false, 0)
            } else {
                (is_own, is_imported(node), path::shared_depth(&node.path, &context.path))
            }
        };
        retain_best(&mut nodes, closeness);
        nodes
    }
}
