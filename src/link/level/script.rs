//! Links levels to their scripts: the methods that they bind, and the fields that they hold values
//! for.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use crate::link::engines::property_steps;
use crate::link::{BOUND_BY_NAME, Link, Linker, Node, Resolution};
use crate::record::{
    Address, Certainty, Fields, Key, Kind, LinkKind, MANAGED_REFERENCES, Mention, Start, Target,
    Value,
};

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
            Some((class, _)) if class.kind == Kind::Type => {
                return Some(Binding { name, holder: Vec::new(), script: start });
            }
            Some((start, (_, address))) if address.inner.is_empty() => self.layers(start),
            Some((start, (_, address))) => self
                .part(start)
                .find(start, &address.inner)
                .map(|part| part.layers.clone())
                .unwrap_or_default(),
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
                        && matches!(method.fields.text("language"), Some("csharp" | "gdscript"))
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

    /// The fields and enum members that a record holds values for.
    pub(in crate::link) fn saved_values(&self, node: &Node) -> Vec<Link> {
        let Some(properties) = node.fields.map("properties").filter(|_| node.kind.is_placed())
        else {
            return Vec::new();
        };
        let mut links = Vec::new();
        if let Some(script) = self.script_of(&self.layers(node)) {
            self.visit_fields(&script, &mut properties.clone(), &mut |target| {
                let kind =
                    if target.form() == "enum member" { LinkKind::Uses } else { LinkKind::Writes };
                if !links.iter().any(|link: &Link| link.target == *target) {
                    links.push(Link {
                        line: node.line,
                        ..Link::new(target, kind, Certainty::Declared)
                    });
                }
            });
        }
        links
    }

    /// Every saved value in the files that may hold one for any of these fields or enum members.
    pub(in crate::link) fn saved_values_near(&self, parts: &[Node]) -> Vec<Rc<[(Node, Link)]>> {
        let fields = parts.iter().filter(|part| part.kind == Kind::Field && part.is_code());
        let (members, fields): (Vec<&Node>, Vec<&Node>) =
            fields.partition(|field| field.form() == "enum member");
        let mut names: BTreeSet<String> = fields
            .into_iter()
            .flat_map(|field| {
                former_names(field)
                    .chain(self.former_member_names(field))
                    .chain([field.name.clone()])
            })
            .collect();
        for enum_ in members
            .into_iter()
            .filter_map(|member| member.fields.text("owner")?.rsplit('.').next())
            .collect::<BTreeSet<_>>()
        {
            for version in self.graph.mentioning(&Key::symbol(enum_)) {
                let mentions = self.graph.mentions(version);
                let naming = mentions.iter().filter(|mention| {
 matches!(&mention.target, Target::Symbol { name, .. } if name == enum_)
});
                names.extend(
                    naming
                        .filter_map(|mention| self.graph.node((version, mention.from)))
                        .filter(|user| user.kind == Kind::Field)
                        .flat_map(|field| {
                            former_names(&field).chain([field.name.clone()]).collect::<Vec<_>>()
                        }),
                );
            }
        }
        let versions: BTreeSet<_> =
            names.iter().flat_map(|name| self.graph.mentioning(&Key::property(name))).collect();
        let in_file = |version| {
            self.graph
                .scan(version)
                .flat_map(|node| {
                    self.saved_values(&node).into_iter().map(move |link| (node.clone(), link))
                })
                .collect()
        };
        versions
            .into_iter()
            .map(|version| self.levels.saved_values.get_or(version, || in_file(version)))
            .collect()
    }

    /// Tells `visit` of each field and enum member that these values are for, and gives enums'
    /// numbers their names.
    pub(super) fn visit_fields(
        &self,
        class: &Node,
        values: &mut Fields,
        visit: &mut dyn FnMut(&Node),
    ) {
        for (path, value) in values.iter_mut() {
            if let (MANAGED_REFERENCES, Value::Map(objects)) = (path, &mut *value) {
                objects.iter_mut().for_each(|(_, object)| self.visit_managed(object, visit));
            }
            let mut type_ = Some(class.clone());
            for name in property_steps(path).into_iter().filter(|step| !step.ends_with(']')) {
                let found = type_.and_then(|holder| self.field(&holder, name));
                found.iter().for_each(|(field, _)| visit(field));
                type_ = found.and_then(|(_, type_)| type_);
            }
            let Some(type_) = type_ else { continue };
            if type_.form() == "enum" {
                self.name_numbers(&type_, value, visit);
            }
            for item in value.items_mut() {
                if let Value::Map(inner) = item {
                    self.visit_fields(&type_, inner, visit);
                }
            }
        }
    }

    /// Visits a `[SerializeReference]` object, whose class is saved with it and may differ from its
    /// field's.
    fn visit_managed(&self, object: &mut Value, visit: &mut dyn FnMut(&Node)) {
        let Value::Map(fields) = object else { return };
        let name =
            fields.text("class").and_then(|class| class.rsplit('/').next()).unwrap_or_default();
        if let [class] = self.graph.answering(&Key::type_named(name)).as_slice() {
            self.visit_fields(class, fields, visit);
        }
    }

    fn field(&self, class: &Node, name: &str) -> Option<(Node, Option<Node>)> {
        self.levels.fields.get_or((class.key(), name.to_owned()), || {
            let code = self.code(class)?;
            let renamed = || {
                self.graph
                    .children(class)
                    .into_iter()
                    .find(|field| former_names(field).any(|former| former == name))
            };
            let field = code
                .inherited_members(
                    class,
                    self.renamed_member(class, name).as_deref().unwrap_or(name),
                )
                .into_iter()
                .find(|member| member.kind == Kind::Field)
                .or_else(renamed)?;
            Some((field.clone(), self.code(&field)?.held_type(&field)))
        })
    }

    fn name_numbers(&self, enum_: &Node, value: &mut Value, visit: &mut dyn FnMut(&Node)) {
        let members =
            self.levels.enums.get_or(enum_.key(), || numbered(self.graph.children(enum_)).into());
        // Unity saves a list of enums as one run of bytes.
        let written = value.to_string();
        if written.len().is_multiple_of(8)
            && !written.is_empty()
            && written.bytes().all(|digit| digit.is_ascii_hexdigit())
            && written.contains("00")
        {
            let number = |at: usize| {
                u32::from_str_radix(&written[at..at + 8], 16)
                    .map_or(0, |bytes| i64::from(bytes.swap_bytes() as i32))
            };
            *value = (0..written.len()).step_by(8).map(number).collect::<Vec<_>>().into();
        }
        let is_flags = enum_
            .fields
            .list("attributes")
            .iter()
            .any(|attribute| attribute.to_string().contains("Flags"));
        for item in value.items_mut() {
            let Value::Int(number) = *item else { continue };
            let exact = members.iter().find(|(own, _)| *own == number).map(|member| vec![member]);
            let flags = || {
                members
                    .iter()
                    .filter(|(own, _)| is_flags && own.count_ones() == 1 && own & number != 0)
                    .collect()
            };
            let meant: Vec<&Node> =
                exact.unwrap_or_else(flags).into_iter().map(|(_, member)| member).collect();
            meant.iter().for_each(|member| visit(member));
            if !meant.is_empty() {
                *item = Value::written(
                    meant.iter().map(|member| member.name.as_str()).join("|"),
                    Value::Int(number),
                );
            }
        }
    }
}

/// The names that `[FormerlySerializedAs("…")]` gives a field.
fn former_names(field: &Node) -> impl Iterator<Item = String> {
    let attributes = field.fields.list("attributes").iter().filter_map(Value::as_text);
    attributes
        .filter(|text| text.contains("FormerlySerializedAs"))
        .filter_map(|text| text.split('"').nth(1))
        .map(String::from)
}

/// An enum's members with their numbers, as far as those can be worked out.
fn numbered(members: Vec<Node>) -> Vec<(i64, Node)> {
    let (mut found, mut next): (Vec<(i64, Node)>, Option<i64>) = (Vec::new(), Some(0));
    for member in members {
        let atom = |text: &str| {
            let text = text.trim_matches([' ', '(', ')']);
            let known = || {
                found.iter().find(|(_, earlier)| earlier.name == text).map(|(number, _)| *number)
            };
            text.strip_prefix("0x")
                .map_or_else(|| text.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
                .or_else(known)
        };
        let term = |text: &str| {
            text.split_once("<<").map_or_else(
                || atom(text),
                |(a, b)| atom(a)?.checked_shl(atom(b)?.try_into().ok()?),
            )
        };
        let number = member
            .fields
            .text("value")
            .map_or(next, |text| text.split('|').try_fold(0, |all, part| Some(all | term(part)?)));
        next = number.and_then(|number| number.checked_add(1));
        found.extend(number.map(|number| (number, member)));
    }
    found
}
