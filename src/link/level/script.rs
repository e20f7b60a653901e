//! Links levels to their scripts, and to the methods that they bind.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::link::{BOUND_BY_NAME, Linker, Node, Resolution};
use crate::record::{Address, Certainty, Key, Kind, LinkKind, Mention, Start, Target};

/// No real class has more bases, and a circle of them has to end.
const MAX_BASES: usize = 16;

/// A call that a level or asset sets up, such as that of a button, as far as it can be followed.
pub struct Binding {
    pub name: String,
    /// The records that make up the object that it is on. Empty where that is not known.
    pub holder: Vec<Node>,
    pub script: Option<Node>,
}

impl Linker<'_> {
    /// The class of the script that the outermost layer with one attaches.
    pub fn script_of(&self, layers: &[Node]) -> Option<Node> {
        let is_script = |mention: &Mention| match mention.target.address() {
            Some(Address { start: Start::Native { .. }, .. }) => {
                matches!(mention.kind, LinkKind::Attaches | LinkKind::Extends)
            }
            _ => mention.kind == LinkKind::Attaches,
        };
        let (layer, mention) = layers.iter().find_map(|layer| {
            Some((layer, self.mentions_of(layer).into_iter().find(is_script)?))
        })?;
        self.resolve(layer, &mention).into_target().filter(|script| script.is_code())
    }

    /// Follows a binding. Where an override leaves out the object or the method, that of the layer
    /// below counts.
    pub fn binding(&self, from: &Node, mention: &Mention) -> Option<Binding> {
        let Target::Member { holder, name, via } = &mention.target else { return None };
        let (mut holder, mut name) =
            (holder.clone().map(|holder| (from.clone(), holder)), name.clone());
        let below =
            if holder.is_none() || name.is_empty() { self.layers(from) } else { Vec::new() };
        for layer in below.iter().skip_while(|layer| *layer != from).skip(1) {
            for lower in self.mentions_of(layer) {
                if let Target::Member { holder: its_holder, name: its_name, via: its_via } =
                    lower.target
                    && its_via == *via
                {
                    holder = holder.or(its_holder.map(|holder| (layer.clone(), holder)));
                    name = if name.is_empty() { its_name } else { name };
                }
            }
        }
        let start = holder
            .as_ref()
            .and_then(|(layer, address)| self.start(layer, &address.start).into_target());
        let layers = match start.as_ref().zip(holder) {
            Some((code, _))
                if code.kind == Kind::Type || code.kind == Kind::File && code.is_code() =>
            {
                return Some(Binding { name, holder: Vec::new(), script: self.class_of(code) });
            }
            Some((start, (_, address))) if address.inner.is_empty() => self.layers(start),
            Some((start, (_, address))) => {
                let whole = self.part(start);
                let by_class =
                    || whole.components().find(|own| self.name_of(&own.layers) == address.inner);
                whole
                    .find(start, &address.inner)
                    .or_else(by_class)
                    .map(|part| part.layers.clone())
                    .unwrap_or_default()
            }
            None => Vec::new(),
        };
        Some(Binding { name, script: self.script_of(&layers), holder: layers })
    }

    /// The method or signal that a binding names.
    pub(in crate::link) fn resolve_member(&self, from: &Node, mention: &Mention) -> Resolution {
        let Some(Binding { name, holder, script }) = self.binding(from, mention) else {
            return Resolution::Nothing;
        };
        // A Blueprint's own members come before those of its C++ class.
        let blueprints = holder.iter().filter(|layer| layer.is_file()).filter(|layer| {
            mention.kind != LinkKind::Overrides || layer.version() != from.version()
        });
        let mut own = blueprints
            .flat_map(|blueprint| self.graph.answering_in(&Key::name(&name), blueprint.version()));
        let own = own.find(|member| {
            matches!(member.kind, Kind::Function | Kind::Field | Kind::Event)
                && member.engine().file_is_class()
        });
        let in_script = |script: &Node| {
            let members = |name: &str| {
                self.code(script)
                    .map(|code| code.inherited_members(script, name))
                    .filter(|found| !found.is_empty())
            };
            members(&name)
                .or_else(|| members(name.strip_prefix("set_")?))
                .or_else(|| members(&self.renamed_member(script, &name)?))
        };
        let (targets, certainty, reason) = match own
            .map(|own| vec![own])
            .or_else(|| in_script(script.as_ref()?))
            .or_else(|| self.blueprint_part(&holder, &name))
        {
            Some(members) => (members, Certainty::Declared, BOUND_BY_NAME),
            // An animation's event reaches any script of whatever plays it.
            None if matches!(&mention.target, Target::Member { holder: None, .. })
                && holder.is_empty() =>
            {
                let mut methods = self.graph.answering(&Key::name(&name));
                methods.retain(|method| {
                    method.kind == Kind::Function
                        && method.name == name
                        && method
                            .fields
                            .text("language")
                            .is_some_and(|own| from.engine().is_script_language(own))
                });
                match (
                    methods.len(),
                    mention.target.via().is_some_and(|via| via.starts_with("animation")),
                ) {
                    (0, _) => return Resolution::Nothing,
                    (1, true) => {
                        (methods, Certainty::Inferred, "bound by name, and only one method has it")
                    }
                    _ => (
                        methods,
                        Certainty::Possible,
                        "bound by name, on an object that is not known",
                    ),
                }
            }
            None => return Resolution::Nothing,
        };
        Resolution::Found { targets, certainty, reason: Some(reason) }
    }

    /// The calls that a part makes, each with the layer that has it. A Unity listener hides those
    /// that it overrides.
    pub fn bindings(&self, layers: &[Node]) -> Vec<(Node, Mention)> {
        let mut seen = BTreeSet::new();
        let all = layers.iter().flat_map(|layer| {
            self.mentions_of(layer).into_iter().map(move |mention| (layer.clone(), mention))
        });
        all.filter(|(_, mention)| {
            mention.kind == LinkKind::Calls
                && mention
                    .target
                    .via()
                    .is_some_and(|via| !via.ends_with(']') || seen.insert(via.to_owned()))
        })
        .collect()
    }

    /// The bases of a script that are not in the project, as [`Linker::outside_bases`] has them. The
    /// plain class for scripts of `holder`'s engine is left out.
    pub fn engine_bases(&self, holder: &Node, script: &Node) -> Option<Vec<String>> {
        let top = self.with_bases(script.clone()).pop()?;
        match top.fields.list("bases") {
            [only] if holder.engine().is_script_base(&only.to_string()) => Some(Vec::new()),
            _ => self.outside_bases(script),
        }
    }

    /// The components and assets that have one of these scripts or a subclass, and the instances that
    /// override one of its values.
    pub fn saved_objects(&self, mut scripts: Vec<Node>) -> Vec<Node> {
        scripts =
            scripts
                .iter()
                .filter_map(|script| {
                    if script.is_file() { self.class_of(script) } else { Some(script.clone()) }
                })
                .collect();
        let (mut seen, mut next): (FxHashSet<_>, _) = (scripts.iter().map(Node::key).collect(), 0);
        let mut objects = Vec::new();
        while let Some(script) = scripts.get(next).cloned() {
            for usage in self.used_by(&script).certain {
                let has = |kind| usage.links.iter().any(|link| link.kind == kind);
                if usage.node.kind.is_placed() && (has(LinkKind::Attaches) || has(LinkKind::Writes))
                {
                    objects.push(usage.node);
                } else if has(LinkKind::Extends)
                    && matches!(usage.node.kind, Kind::Type | Kind::File)
                    && seen.insert(usage.node.key())
                {
                    scripts.push(usage.node);
                }
            }
            next += 1;
        }
        objects.retain(|object| {
            self.script_of(&self.layers(object)).is_some_and(|script| seen.contains(&script.key()))
        });
        objects
            .into_iter()
            .sorted_by_key(|node| (node.path.clone(), node.ordinal()))
            .dedup()
            .collect()
    }

    /// A class and the project's classes that it derives from.
    pub fn with_bases(&self, class: Node) -> Vec<Node> {
        let base = |class: &Node| {
            let mut links = self.own_links(class).into_iter();
            Some(
                links
                    .find(|link| link.kind == LinkKind::Extends && link.target.form() == "class")?
                    .target,
            )
        };
        std::iter::successors(Some(class), base).take(MAX_BASES).collect()
    }
}
