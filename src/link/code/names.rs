//! Finds what a bare name means where it stands.

use itertools::Itertools;

use super::meaning::{Doubt, Found, Want};
use super::type_::scope_path;
use super::{CodeLinker, dotted, symbol};
use crate::config::language::Visibility;
use crate::link::{Node, Resolution};
use crate::record::{Key, Kind, LinkKind, Target, path};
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
                    .or(|| {
                        self.deeper(Found::Nothing, || self.imported_globally(&file, name, want))
                    })
                    .or(|| self.host_type("", name, context))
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
        // A global that is only assigned here may be defined in another file.
        let is_defined = |node: &Node| !self.names().global_tables || !symbol(node).assigned;
        nodes.retain(|node| want.allows(node) && !symbol(node).member_only && is_defined(node));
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

    fn in_other_files(&self, name: &str, context: &Node, want: Want) -> Found {
        let mut nodes = self.outside_types(name, want);
        nodes.retain(|node| node.version() == context.version() || !symbol(node).file_private);
        if self.names().global_tables {
            let is_in_reach =
                |node: &Node| node.version() == context.version() || !node.fields.has("namespace");
            nodes.retain(is_in_reach);
            retain_best(&mut nodes, |node| !symbol(node).assigned);
        }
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

    /// Whether some namespace has this as its last name.
    pub(super) fn is_namespace(&self, name: &str) -> bool {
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
        let file = self.graph.file_of(context);
        let sharing = self.sharing_imports(&file);
        let shared = sharing
            .iter()
            .flat_map(|other| &symbol(other).global_imports)
            .filter(|import| import.name.is_empty());
        let opened = symbol(&file).opened.iter().chain(shared.map(|import| &import.means));
        for opened in opened.filter_map(|chain| dotted(chain)) {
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
        let nodes = self.fitting(self.reachable(nodes, context), want);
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
        // `Pool` and `Pool<T>` are different types, and neither hides the other.
        let arity = |node: &Node| {
            if node.kind == Kind::Type { symbol(node).type_parameters.len() } else { 0 }
        };
        let arities: Vec<usize> = nodes.iter().map(arity).unique().collect();
        let closest = |count: usize| {
            let mut alike: Vec<Node> =
                nodes.iter().filter(|node| arity(node) == count).cloned().collect();
            retain_best(&mut alike, closeness);
            alike
        };
        arities.into_iter().flat_map(closest).collect()
    }
}
