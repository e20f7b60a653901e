//! Matches the values that a level or asset saves with the fields of its scripts.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use crate::link::engines::{packed_numbers, property_steps};
use crate::link::{Link, Linker, Node};
use crate::record::{
    Certainty, Fields, Key, Kind, LinkKind, MANAGED_REFERENCES, Mention, Target, Value,
};
use crate::util::text::one_line;

/// What is met among the values that are saved for a class.
pub enum Saved<'a> {
    /// A field, with its value where that is saved whole.
    Field(&'a Node, Option<&'a Value>),
    /// A number in a field of an enum's type, with the members that it stands for.
    Number { field: &'a Node, enum_: &'a Node, number: i64, members: &'a [&'a Node] },
    /// A value under a name that no field of its class has.
    Unclaimed { class: &'a Node, name: &'a str, value: &'a Value },
}

type Visit<'a> = dyn FnMut(Saved<'_>) + 'a;

impl Linker<'_> {
    /// What a level or asset saves for the field or signal that a link of its leads to: the
    /// functions that are connected to it, or else its value.
    pub fn saved_for(&self, node: &Node, link: &Link) -> Option<String> {
        let target = &link.target;
        if !node.kind.is_placed()
            || !target.is_code()
            || !matches!(target.kind, Kind::Field | Kind::Event)
        {
            return None;
        }
        let is_handler = |mention: &&Mention| {
            mention.kind == LinkKind::Calls
                && matches!(&mention.target, Target::Member { via, .. }
                    if via.rsplit('.').next() == Some(&target.name)
                        && link.via.as_ref().is_none_or(|own| own == via))
        };
        let mentions = self.mentions_of(node);
        let handler = |mention: &Mention| match (self.target_of(node, mention), &mention.target) {
            (Some(function), _) => Some(function.label()),
            (None, Target::Member { name, .. }) => Some(format!("{name}()")),
            (None, _) => None,
        };
        let handlers = mentions.iter().filter(is_handler).filter_map(handler).unique().join(", ");
        if !handlers.is_empty() {
            return Some(format!("→ {handlers}"));
        }
        let mut values = Vec::new();
        self.visit_saved(node, &mut |saved| match saved {
            Saved::Field(field, Some(value))
                if field == target && link.kind == LinkKind::Writes =>
            {
                values.push(match value {
                    Value::Null => "null".to_owned(),
                    Value::Text(text) if text.is_empty() => "\"\"".to_owned(),
                    value => value.to_string(),
                })
            }
            _ => {}
        });
        (!values.is_empty()).then(|| format!("= {}", one_line(&values.join(", "), 80)))
    }

    /// The fields and enum members that a record holds values for.
    pub(in crate::link) fn saved_values(&self, node: &Node) -> Vec<Link> {
        let mut links = Vec::new();
        self.visit_saved(node, &mut |saved| {
            let (targets, kind) = match saved {
                Saved::Field(field, _) => (vec![field], LinkKind::Writes),
                Saved::Number { members, .. } => (members.to_vec(), LinkKind::Uses),
                Saved::Unclaimed { .. } => return,
            };
            for target in targets {
                if !links.iter().any(|link: &Link| link.target == *target) {
                    links.push(Link {
                        line: node.line,
                        ..Link::new(target, kind, Certainty::Declared)
                    });
                }
            }
        });
        links
    }

    /// Tells `visit` what a record's own values are to its script. Returns that script.
    pub fn visit_saved(&self, node: &Node, visit: &mut Visit<'_>) -> Option<Node> {
        let properties = node.fields.map("properties").filter(|_| node.kind.is_placed())?;
        let script = self.script_of(&self.layers(node))?;
        self.visit_fields(&script, &mut properties.clone(), visit);
        Some(script)
    }

    /// The levels and assets that hold a value for a field, each with its link.
    pub fn saved_values_of(&self, field: &Node) -> Vec<(Node, Link)> {
        let near = self.saved_values_near(std::slice::from_ref(field));
        near.iter()
            .flat_map(|links| links.iter())
            .filter(|(_, link)| link.target == *field)
            .cloned()
            .collect()
    }

    /// Every saved value in the files that may hold one for any of these fields or enum members.
    pub fn saved_values_near(&self, parts: &[Node]) -> Vec<Rc<[(Node, Link)]>> {
        let fields = parts
            .iter()
            .filter(|part| (part.kind == Kind::Field || part.form() == "object") && part.is_code());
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
            let names_enum = |mention: &&Mention| match &mention.target {
                Target::Symbol { name, .. } => name == enum_,
                _ => false,
            };
            for version in self.graph.mentioning(&Key::symbol(enum_)) {
                let mentions = self.graph.mentions(version);
                let naming = mentions.iter().filter(names_enum);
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
    pub(super) fn visit_fields(&self, class: &Node, values: &mut Fields, visit: &mut Visit<'_>) {
        for (path, value) in values.iter_mut() {
            if let (MANAGED_REFERENCES, Value::Map(objects)) = (path, &mut *value) {
                objects.iter_mut().for_each(|(_, object)| self.visit_managed(object, visit));
            }
            let (mut type_, mut last) = (Some(class.clone()), None);
            for name in property_steps(path).into_iter().filter(|step| !step.ends_with(']')) {
                let found = type_.as_ref().and_then(|holder| self.saved_field(holder, name));
                match (&found, &type_) {
                    (Some((field, _)), _) => visit(Saved::Field(field, None)),
                    // An override sets the length of a list as `list.Array.size`.
                    (None, Some(class))
                        if name != "Array" && last.as_ref().is_none_or(holds_plainly) =>
                    {
                        visit(Saved::Unclaimed { class, name, value })
                    }
                    _ => {}
                }
                last = found.as_ref().map(|(field, _)| field.clone());
                type_ = found.and_then(|(_, type_)| type_);
            }
            let width = last
                .as_ref()
                .filter(|_| !path.ends_with(']'))
                .and_then(|field| packed_width(field, type_.as_ref()));
            if let Some(numbers) = width.and_then(|width| packed_numbers(value, width)) {
                *value = numbers.into();
            }
            let Some(field) = last else { continue };
            if let Some(enum_) = type_.as_ref().filter(|type_| type_.form() == "enum") {
                self.name_numbers(&field, enum_, value, visit);
            }
            visit(Saved::Field(&field, Some(value)));
            let Some(type_) = type_ else { continue };
            for item in value.items_mut() {
                if let Value::Map(inner) = item {
                    self.visit_fields(&type_, inner, &mut |saved| {
                        if holds_plainly(&field) || !matches!(saved, Saved::Unclaimed { .. }) {
                            visit(saved);
                        }
                    });
                }
            }
        }
    }

    /// The former names under which some values are saved, each with the field's name today.
    pub(super) fn renamed_fields(&self, class: &Node, values: &Fields) -> Vec<(String, String)> {
        let renamed = |(name, _): (&str, &Value)| {
            let (field, _) =
                self.saved_field(class, name).filter(|(field, _)| field.name != name)?;
            Some((name.to_owned(), field.name.clone()))
        };
        values.iter().filter_map(renamed).collect()
    }

    /// Visits a `[SerializeReference]` object, whose class is saved with it and may differ from its
    /// field's.
    fn visit_managed(&self, object: &mut Value, visit: &mut Visit<'_>) {
        let Value::Map(fields) = object else { return };
        let name =
            fields.text("class").and_then(|class| class.rsplit('/').next()).unwrap_or_default();
        if let [class] = self.graph.answering(&Key::type_named(name)).as_slice() {
            self.visit_fields(class, fields, &mut |saved| {
                if !matches!(saved, Saved::Unclaimed { name: "class", .. }) {
                    visit(saved);
                }
            });
        }
    }

    /// As [`Linker::saved_field`], for the path of a property of an object, such as `drops[2].item`.
    pub fn field_at(&self, holder: &Node, path: &str) -> Option<(Node, Option<Node>)> {
        let script = self.script_of(&self.layers(holder))?;
        let mut names = property_steps(path).into_iter().filter(|step| !step.ends_with(']'));
        let first = self.saved_field(&script, names.next()?)?;
        names.try_fold(first, |(_, type_), name| self.saved_field(&type_?, name))
    }

    /// The field of a class that takes the values saved under a name, and the project's type of it
    /// or of its items.
    pub fn saved_field(&self, class: &Node, name: &str) -> Option<(Node, Option<Node>)> {
        self.levels.fields.get_or((class.key(), name.to_owned()), || {
            let code = self.code(class)?;
            let renamed = || {
                self.with_bases(class.clone())
                    .iter()
                    .flat_map(|class| self.members(class))
                    .find(|field| former_names(field).any(|former| former == name))
            };
            let field = code
                .inherited_members(
                    class,
                    self.renamed_member(class, name).as_deref().unwrap_or(name),
                )
                .into_iter()
                // A field whose settings have a function in them, such as Cocos's `notify`, is an object.
                .find(|member| member.kind == Kind::Field || member.form() == "object")
                .or_else(renamed)?;
            Some((field.clone(), self.code(&field)?.held_type(&field)))
        })
    }

    /// An enum's members with their numbers, as far as those can be worked out.
    pub fn enum_members(&self, enum_: &Node) -> Rc<[(i64, Node)]> {
        self.levels.enums.get_or(enum_.key(), || numbered(self.graph.children(enum_)).into())
    }

    fn name_numbers(&self, field: &Node, enum_: &Node, value: &mut Value, visit: &mut Visit<'_>) {
        let members = self.enum_members(enum_);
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
            visit(Saved::Number { field, enum_, number, members: &meant });
            if !meant.is_empty() {
                *item = Value::written(
                    meant.iter().map(|member| member.name.as_str()).join("|"),
                    Value::Int(number),
                );
            }
        }
    }
}

/// Whether a field's value is saved as the fields of its type, or as a list of such. A generic
/// wrapper saves fields of its own, and `[SerializeReference]` saves an id.
fn holds_plainly(field: &Node) -> bool {
    let type_ = field.fields.text("type").unwrap_or_default();
    let is_wrapped = type_.split_once("List<").map_or(type_, |(_, item)| item).contains('<');
    let mut attributes = field.fields.list("attributes").iter().filter_map(Value::as_text);
    !is_wrapped && !attributes.any(|attribute| attribute.contains("SerializeReference"))
}

/// How many bytes each item takes, if a field is a list that Unity packs. `item` is the project's
/// own type of the items.
pub fn packed_width(field: &Node, item: Option<&Node>) -> Option<usize> {
    let type_ =
        field.fields.text("type").filter(|_| field.fields.text("language") == Some("csharp"))?;
    match type_.strip_suffix("[]").or_else(|| type_.split_once("List<")?.1.strip_suffix('>'))? {
        "bool" | "byte" | "sbyte" => Some(1),
        "short" | "ushort" | "char" => Some(2),
        "int" | "uint" => Some(4),
        "long" | "ulong" => Some(8),
        _ => item.filter(|item| item.form() == "enum").map(|_| 4),
    }
}

/// The names that `[FormerlySerializedAs("…")]`, or Cocos's `formerlySerializedAs`, gives a field.
pub fn former_names(field: &Node) -> impl Iterator<Item = String> {
    let attributes = field.fields.list("attributes").iter().filter_map(Value::as_text);
    attributes
        .filter_map(|text| text.split_once("ormerlySerializedAs")?.1.split(['"', '\'']).nth(1))
        .map(String::from)
}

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
