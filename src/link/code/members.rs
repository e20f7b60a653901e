//! Finds a name in a type, its bases, a module or a namespace.

use super::meaning::{Doubt, Found, Meaning, Want};
use super::type_::{Type, scope_path};
use super::{CodeLinker, symbol};
use crate::link::Node;
use crate::record::{Key, Kind, path};
use crate::util::list::extend_new;

/// No real type has more bases, however far up.
const MAX_BASES: usize = 64;

impl CodeLinker<'_> {
    /// Looks a name up in whatever stands before the dot.
    pub(super) fn member(&self, outer: &Meaning, name: &str, context: &Node, want: Want) -> Found {
        let found = match outer {
            Meaning::Value { type_, .. } => match self.member_of_value(type_, name, want) {
                found @ Found::Records { .. } => found,
                none => self
                    .added_elsewhere(type_, name, context, want)
                    .or(|| self.in_namesake_namespace(type_, name, context, want))
                    .or(|| none),
            },
            Meaning::Bases(bases) => {
                let nodes: Vec<Node> = bases
                    .iter()
                    .flat_map(|base| self.members(base, name, want).into_nodes())
                    .collect();
                Found::records(nodes, bases.first().cloned().unwrap_or_default())
            }
            Meaning::Module(module) => {
                self.deeper(Found::Nothing, || self.member_of_module(module, name, want))
            }
            Meaning::Outside(path) if self.names().global_tables => self
                .member_of_table(path, name, context, want)
                .or(|| Found::Outside(format!("{path}.{name}"))),
            Meaning::Outside(names) => self.member_of_namespace(names, name, context, want),
            Meaning::Foreign => Found::Nothing,
            Meaning::Unknown | Meaning::Functions { .. } => Found::Open,
        };
        match found {
            Found::Records { nodes, owner, doubt } => {
                Found::Records { nodes, owner, doubt: Doubt::graver(doubt, outer.doubt()) }
            }
            Found::Nothing if outer.doubt().is_some() => Found::Open,
            other => other,
        }
    }

    fn member_of_value(&self, type_: &Type, name: &str, want: Want) -> Found {
        match type_ {
            Type::Unknown => Found::Open,
            Type::Parameter { name: parameter, scope } => {
                let in_bound = |bound: &Type| {
                    self.deeper(Found::Open, || self.member_of_value(bound, name, want))
                };
                let bounds = self.constraints(parameter, scope);
                bounds
                    .iter()
                    .map(in_bound)
                    .find(|found| matches!(found, Found::Records { .. }))
                    .unwrap_or(Found::Open)
            }
            Type::Own { parts, .. } if self.names().host.is_some() && !self.is_kin(&parts[0]) => {
                let host = self.at_home(&parts[0]);
                host.members(type_, name, want).or(|| host.extensions(type_, name, want))
            }
            Type::Library { name: wrapper, arguments }
                if self.is_transparent(wrapper) && !arguments.is_empty() =>
            {
                let is_its_own = self.names().unwrappers.iter().any(|listed| listed == name);
                if is_its_own {
                    Found::Nothing
                } else {
                    self.member_of_value(&arguments[0], name, want)
                }
            }
            _ => self.members_or_extensions(type_, name, want).or(|| {
                // A value may be of a derived type, and a library's iterator or wrapper may pass
                // members through.
                let may_pass_through = !self.names().headers.is_empty()
                    && type_.arguments().iter().any(|held| !held.parts().is_empty());
                if self.names().dynamic
                    || may_pass_through && type_.parts().is_empty() && name.len() > 8
                {
                    Found::Open
                } else {
                    Found::Nothing
                }
            }),
        }
    }

    /// The members of that name in a type, or else in the nearest of its bases that has any.
    pub(super) fn members(&self, type_: &Type, name: &str, want: Want) -> Found {
        let mut line = vec![type_.clone()];
        let (mut found, mut unfitting): (Vec<Node>, Found) = (Vec::new(), Found::Nothing);
        let mut owner = None;
        let mut next = 0;
        while let Some(current) = line.get(next).filter(|_| next < MAX_BASES).cloned() {
            let mut nodes = self.direct_members(&current, name);
            nodes.retain(|node| {
                want.allows(node)
                    && (node.form() != "constructor"
                        || self.names().constructors.contains(&node.name))
            });
            let fitting: Vec<Node> =
                nodes.iter().filter(|node| self.fits(node, want)).cloned().collect();
            if fitting.is_empty() && !matches!(want, Want::Overridden(_)) {
                unfitting = unfitting.or(|| Found::records(nodes, current.clone()));
            }
            // A field that is only assigned here may be one that a base has.
            let is_settled = fitting.iter().any(|node| !symbol(node).assigned);
            owner = owner.or_else(|| (!fitting.is_empty()).then(|| current.clone()));
            extend_new(&mut found, fitting);
            if is_settled {
                break;
            }
            line.extend(self.bases(&current));
            next += 1;
        }
        Found::records(found, owner.unwrap_or_default()).or(|| unfitting)
    }

    /// A type and its bases, nearest first.
    pub(super) fn ancestry(&self, type_: &Type) -> Vec<Type> {
        let mut line = vec![type_.clone()];
        for next in 0..MAX_BASES {
            line.extend(line.get(next).map(|lower| self.bases(lower)).unwrap_or_default());
        }
        line
    }

    /// Whether a record suits what is wanted, the number of arguments included.
    pub(super) fn fits(&self, node: &Node, want: Want) -> bool {
        match want {
            Want::Any(arguments) => self.takes(node, arguments),
            Want::Method(arguments) => node.kind != Kind::Field && self.takes(node, arguments),
            Want::Value => node.kind != Kind::Function,
            Want::Overridden(Some(count)) if self.names().overloads => {
                node.fields.list("params").len() == usize::from(count)
            }
            _ => true,
        }
    }

    /// The members of that name in a type itself, without its bases.
    pub(super) fn direct_members(&self, type_: &Type, name: &str) -> Vec<Node> {
        let Some(first) = type_.parts().first() else { return Vec::new() };
        if first.is_file() {
            return self.top_level(first, name);
        }
        let mut nodes = self.graph.answering(&Key::member(&first.name, name));
        nodes.extend(self.graph.answering(&Key::type_named(name)));
        nodes.retain(|node| {
            let is_in = |inner: &Node| {
                type_.parts().iter().any(|part| {
                    inner
                        .parent_ordinal
                        .is_some_and(|parent| part.key() == (inner.version(), parent))
                })
            };
            let is_unscoped_in = || {
                symbol(node).unscoped
                    && self.graph.parent(node).is_some_and(|holder| is_in(&holder))
            };
            let is_named_so = || {
                node.fields
                    .text("owner")
                    .is_some_and(|owner| owner.rsplit('.').next() == Some(&first.name))
            };
            let is_detached_from = || {
                is_named_so()
                    && self.is_kin(node)
                    && self.detached_owner(node).is_some_and(|owner| type_.parts().contains(&owner))
            };
            node.name == name && (is_in(node) || is_unscoped_in() || is_detached_from())
        });
        nodes
    }

    /// The members of that name in a type, or else in the nearest base that has one.
    pub(in crate::link) fn inherited_members(&self, type_: &Node, name: &str) -> Vec<Node> {
        self.members(&self.own_type(vec![type_.clone()]), name, Want::Any(None)).into_nodes()
    }

    /// The members of a type that are written outside its body and file.
    pub(in crate::link) fn detached_members(&self, type_: &Node) -> Vec<Node> {
        let mut nodes = if type_.kind == Kind::Type {
            self.graph.answering(&Key::detached_members(&type_.name))
        } else {
            Vec::new()
        };
        nodes.retain(|node| self.is_kin(node) && self.detached_owner(node).as_ref() == Some(type_));
        nodes
    }

    /// The constructors that a type defines.
    pub(super) fn constructors(&self, type_: &Node) -> Vec<Node> {
        let own = self.own_type(vec![type_.clone()]);
        let names = self.names().constructors.iter().chain([&type_.name]);
        names
            .flat_map(|name| self.direct_members(&own, name))
            .filter(|node| node.form() == "constructor")
            .collect()
    }

    fn member_of_module(&self, module: &Node, name: &str, want: Want) -> Found {
        if module.kind == Kind::Folder {
            let mut nodes = self.outside_types(name, want);
            nodes.retain(|node| path::folder(&node.path) == module.path);
            return Found::of(nodes).or(|| self.submodule(module, name));
        }
        let main = self.main_of(module).filter(|main| main.kind != Kind::Function);
        let in_main =
            || main.map_or(Found::Nothing, |main| self.members(&Type::own(vec![main]), name, want));
        let own = || {
            let mut nodes = self.top_level(module, name);
            nodes.retain(|node| {
                want.allows(node) && (!symbol(node).file_private || node.kind == Kind::Type)
            });
            Found::of(nodes)
        };
        let inherited = || self.members(&Type::own(vec![module.clone()]), name, want);
        let in_bases =
            || if symbol(module).bases.is_empty() { Found::Nothing } else { inherited() };
        own()
            .or(in_main)
            .or(in_bases)
            .or(|| self.imported(module, name, want))
            .or(|| self.submodule(module, name))
    }

    /// `Storage.Slip` may mean a type in the namespace `Storage`, though there is a class `Storage`.
    pub(super) fn in_namesake_namespace(
        &self,
        class: &Type,
        name: &str,
        context: &Node,
        want: Want,
    ) -> Found {
        let class = class
            .parts()
            .first()
            .filter(|part| self.names().fields_named_as_types && self.is_namespace(&part.name));
        match class.map(|class| self.member_of_namespace(&class.name, name, context, Want::Type)) {
            Some(found @ Found::Records { .. }) => found,
            Some(deeper @ Found::Outside(_)) if want == Want::Type => deeper,
            _ => Found::Nothing,
        }
    }

    fn member_of_namespace(&self, names: &str, name: &str, context: &Node, want: Want) -> Found {
        let ends_in_names = |path: &str| {
            path.strip_suffix(names).is_some_and(|head| head.is_empty() || head.ends_with('.'))
        };
        let last = names.rsplit('.').next().unwrap_or(names);
        let mut nodes = self.outside_types(name, want);
        nodes.retain(|node| node.fields.text("namespace").is_some_and(ends_in_names));
        // `void rules::apply() {}` is written as a member of something that is no type.
        let mut qualified = self.graph.answering(&Key::member(last, name));
        qualified.retain(|node| {
            node.name == name
                && want.allows(node)
                && self.is_kin(node)
                && ends_in_names(&scope_path(node))
        });
        nodes.extend(qualified.into_iter().filter(|node| self.owner(node).is_none()));
        let extension = || self.extensions(&Type::library(names, Vec::new()), name, want);
        let otherwise = || {
            if self.names().dynamic {
                Found::Open
            } else {
                Found::Outside(format!("{names}.{name}"))
            }
        };
        Found::of(self.nearest(nodes, context, want)).or(extension).or(otherwise)
    }
}
