//! Global tables, which any file may add to, and the host language's types that scripts reach
//! through them.

use super::meaning::{Doubt, Found, Meaning, Want};
use super::type_::{Type, scope_path};
use super::{CodeLinker, dotted, symbol};
use crate::link::Node;
use crate::record::{Certainty, Key, Kind};
use crate::util::list::extend_new;

const EXPORTED: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "the host program has a type of that name" };
const SET_BY_DERIVED: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "a class that builds on this one sets it" };

impl CodeLinker<'_> {
    /// What a variable stands for if its value is a table.
    pub(super) fn table(&self, variable: &Node) -> Option<Meaning> {
        let value = variable.fields.text("value").filter(|_| self.names().global_tables)?;
        let path = full_path(variable);
        // `Farm = Farm or {}`
        let is_reopened = dotted(&symbol(variable).initial).is_some_and(|own| own == path);
        let is_of_instance = symbol(variable).assigned && self.owner(variable).is_some();
        if is_of_instance || !value.starts_with('{') && !is_reopened {
            return None;
        }
        Some(if self.is_global(variable) {
            Meaning::Outside(path)
        } else {
            Meaning::of(Type::own(vec![variable.clone()]))
        })
    }

    /// The current object. In a function of a table that is no class, it is that table.
    pub(super) fn this_value(&self, context: &Node) -> Meaning {
        match self.this(context) {
            Type::Unknown if self.names().global_tables => {
                let method = self.graph.lineage(context).find(|scope| scope.fields.has("owner"));
                let table = method
                    .filter(|method| self.is_global(method))
                    .map(|method| scope_path(&method));
                table.map_or(Meaning::Unknown, Meaning::Outside)
            }
            type_ => Meaning::of(type_),
        }
    }

    /// Looks a name up in the global table at `path`, in whichever files fill it.
    pub(super) fn member_of_table(
        &self,
        path: &str,
        name: &str,
        context: &Node,
        want: Want,
    ) -> Found {
        Found::of(self.nearest(self.in_table(path, name, want), context, want))
            .or(|| self.host_type(path, name, context))
    }

    /// The members that other files give to a class that is a global table.
    pub(super) fn added_elsewhere(
        &self,
        class: &Type,
        name: &str,
        context: &Node,
        want: Want,
    ) -> Found {
        let table =
            class.parts().first().filter(|part| self.names().global_tables && self.is_global(part));
        let nodes =
            table.map(|table| self.in_table(&full_path(table), name, want)).unwrap_or_default();
        Found::of(self.nearest(nodes, context, want))
    }

    fn in_table(&self, path: &str, name: &str, want: Want) -> Vec<Node> {
        let last = path.rsplit('.').next().unwrap_or(path);
        let keys = [Key::member(last, name), Key::type_named(name), Key::member("", name)];
        let mut nodes = Vec::new();
        extend_new(&mut nodes, keys.iter().flat_map(|key| self.graph.answering(key)));
        nodes.retain(|node| {
            // A module that is named after its file is known by any ending of that path.
            let may_be_longer = node.fields.has("namespace");
            let is_at_path = scope_path(node)
                .strip_suffix(path)
                .is_some_and(|head| head.is_empty() || may_be_longer && head.ends_with('.'));
            node.name == name && is_at_path && want.allows(node) && self.is_global(node)
        });
        nodes
    }

    /// Whether any file can reach a record by its dotted path.
    fn is_global(&self, node: &Node) -> bool {
        let Some(top) = self
            .graph
            .lineage(node)
            .take_while(|scope| !matches!(scope.kind, Kind::File | Kind::Namespace))
            .last()
        else {
            return false;
        };
        let is_private = |name: &str| {
            let file = self.graph.file_of(node);
            symbol(&file).aliases.iter().any(|alias| alias.name == name)
                || self.top_level(&file, name).iter().any(|own| symbol(own).file_private)
        };
        let root = top.fields.text("owner").and_then(|owner| owner.split('.').next());
        self.is_kin(node)
            && !symbol(&top).file_private
            && !symbol(&top).member_only
            && !root.is_some_and(is_private)
    }

    /// The other records of a global variable that functions in several files set.
    pub(super) fn same_global(&self, variable: &Node) -> Vec<Node> {
        let is_variable = |node: &Node| {
            node.kind != Kind::Function && !node.fields.has("owner") && self.is_global(node)
        };
        if !self.names().global_tables || !is_variable(variable) {
            return Vec::new();
        }
        let mut others = self.outside_types(&variable.name, Want::Any(None));
        others.retain(|other| {
            other != variable
                && (symbol(other).assigned || symbol(variable).assigned)
                && scope_path(other) == scope_path(variable)
                && is_variable(other)
        });
        others
    }

    /// Adds to what `self.name` means in a base or mixin the fields of that name in the classes
    /// that build on it, since an object has only one.
    pub(super) fn with_derived_fields(&self, found: Found, name: &str, context: &Node) -> Found {
        let is_set = |node: &Node| node.kind == Kind::Field && symbol(node).assigned;
        let may_be_shared = match &found {
            Found::Records { nodes, .. } => nodes.iter().all(is_set),
            other => matches!(other, Found::Open),
        };
        if !self.names().global_tables || !may_be_shared {
            return found;
        }
        let this = self.this(context);
        let derives =
            |owner: Type| self.ancestry(&owner)[1..].iter().any(|base| base.shares_part(&this));
        let mut fields = self.graph.answering(&Key::name(name));
        fields.retain(|field| {
            field.name == name && is_set(field) && self.owner(field).is_some_and(derives)
        });
        match found {
            Found::Records { mut nodes, owner, doubt } => {
                extend_new(&mut nodes, fields);
                Found::Records { nodes, owner, doubt }
            }
            open => Found::of(fields).doubted(SET_BY_DERIVED).or(|| open),
        }
    }

    /// The type of the host language that a script names as `path.name`.
    pub(super) fn host_type(&self, path: &str, name: &str, context: &Node) -> Found {
        let Some(host) = &self.names().host else { return Found::Nothing };
        let below_root =
            path.strip_prefix(&host.root).filter(|rest| rest.is_empty() || rest.starts_with('.'));
        let namespace = below_root.map_or(path, |rest| rest.trim_start_matches('.'));
        let mut types = self.graph.answering(&Key::type_named(name));
        types.retain(|type_| {
            type_.fields.text("language") == Some(&host.language) && scope_path(type_) == namespace
        });
        let found = Found::of(self.nearest(types, context, Want::Type));
        if below_root.is_some() { found } else { found.doubted(EXPORTED) }
    }

    /// Whether a dotted path begins in an engine, a library or the host.
    pub(super) fn is_library(&self, path: &str) -> bool {
        let root = path.split('.').next().unwrap_or(path);
        self.names()
            .libraries
            .iter()
            .chain(self.names().host.iter().map(|host| &host.root))
            .any(|listed| listed == root)
    }

    /// Whether a dotted path begins with a global that the project never sets.
    pub(super) fn is_undefined(&self, path: &str, context: &Node) -> bool {
        let root = path.split('.').next().unwrap_or(path);
        self.names().global_tables
            && matches!(self.lookup(root, context, Want::Any(None)), Found::Outside(_))
    }
}

fn full_path(node: &Node) -> String {
    let scope = scope_path(node);
    if scope.is_empty() { node.name.clone() } else { format!("{scope}.{}", node.name) }
}
