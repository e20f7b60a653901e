//! The values in Godot's scenes and resources.

mod placement;
mod text;

use rustc_hash::FxHashMap;

use super::dialect::{
    Change, Dialect, Route, Site, Target, laid_over, member_by, not_found, plain_initial,
    plain_type,
};
use super::item::{self, Item, Layout, Splice, Spot, Syntax, line_end, line_start, writable};
use super::literal::{Literal, Step};
use super::types::{Field, Type};
use crate::edit::refused;
use crate::extract::syntaxes::{GodotPair, GodotSection, godot_sections};
use crate::record::{Kind, path};
use crate::util::error::Result;
use text::{EXTERNAL, GodotText};

/// Godot's own types that are saved as a call, each with the names of its numbers.
const VECTORS: [(&str, &[&str]); 7] = [
    ("Vector2", &["x", "y"]),
    ("Vector2i", &["x", "y"]),
    ("Vector3", &["x", "y", "z"]),
    ("Vector3i", &["x", "y", "z"]),
    ("Vector4", &["x", "y", "z", "w"]),
    ("Rect2", &["x", "y", "width", "height"]),
    ("Color", &["r", "g", "b", "a"]),
];
/// The name of the class that a reference needs, if it is a path to a node.
const NODE: &str = "Node";

pub struct GodotFile {
    syntax: GodotText,
    sections: Vec<GodotSection>,
    /// The index of each node's section by the node's path, and of each resource's by `#` and its id.
    by_name: FxHashMap<String, usize>,
}

/// The path of a node from the root, whose own path is empty.
fn node_path(section: &GodotSection) -> String {
    let parent = section.attribute("parent").map(|parent| parent.text());
    parent
        .and_then(|parent| path::join("", &format!("{parent}/{}", section.text("name"))))
        .unwrap_or_default()
}

impl GodotFile {
    pub fn parse(text: String) -> Result<GodotFile> {
        let (sections, fault) = godot_sections(&text);
        if fault.is_some() {
            return Err(refused("a part of it cannot be read"));
        }
        let name = |section: &GodotSection| match section.tag.as_str() {
            "node" => Some(node_path(section)),
            "sub_resource" | "resource" => Some(format!("#{}", section.text("id"))),
            _ => None,
        };
        let by_name = sections
            .iter()
            .zip(0..)
            .filter_map(|(section, index)| Some((name(section)?, index)))
            .collect();
        Ok(GodotFile { syntax: GodotText::new(text, &sections), sections, by_name })
    }

    /// The section of a site. A node inside an instance has none until it is overridden.
    fn section(&self, site: &Site) -> Option<&GodotSection> {
        let name = match site.kind {
            Kind::Object => site.names.join("/"),
            Kind::Component => format!("#{}", site.id),
            _ => "#".into(),
        };
        self.by_name.get(&name).map(|index| &self.sections[*index])
    }

    /// Where the header of a section ends. Its list of groups may take several lines.
    fn header_end(&self, section: &GodotSection) -> usize {
        let last = section
            .attributes
            .last()
            .and_then(|pair| self.syntax.item(&self.syntax.text, pair.byte));
        line_end(&self.syntax.text, last.map_or(section.byte, |last| last.span.end))
    }

    fn body(&self, section: &GodotSection) -> Result<Item> {
        let text = &self.syntax.text;
        let properties = section.properties.iter().map(|pair| {
            Some(self.syntax.item(text, pair.byte)?.under(&pair.key, line_start(text, pair.byte)))
        });
        let (properties, start): (Vec<Item>, _) =
            (properties.collect::<Option<_>>().ok_or_else(not_found)?, self.header_end(section));
        Ok(Item::map(
            start..properties.last().map_or(start, |last| last.span.end),
            Layout::Lines,
            properties,
        ))
    }

    /// The splices that add the first override of a node inside an instance.
    fn new_section(
        &self,
        site: &Site,
        values: &Literal,
        editable: &mut Vec<String>,
    ) -> Result<Vec<Splice>> {
        let (name, above) = site.names.split_last().ok_or_else(not_found)?;
        let (instance, text) = (site.names[..site.instance_depth].join("/"), &self.syntax.text);
        // It follows the last node that is in the same instance, and is not to be inside it.
        let is_before = |section: &&GodotSection| {
            let own = node_path(section);
            section.tag == "node"
                && (instance.is_empty() || own == instance || path::is_inside(&own, &instance))
        };
        let sections = self
            .sections
            .iter()
            .filter(is_before)
            .take_while(|section| !path::is_inside(&node_path(section), &site.names.join("/")));
        let at = self.body(sections.last().ok_or_else(not_found)?)?.span.end;
        let spot =
            Spot { before: "", column: 0, old: "", layout: Layout::Lines, outer: Layout::Fixed };
        let quoted = |text: &str| self.syntax.entry(None, &Literal::text(text), spot);
        let parent = if above.is_empty() { ".".into() } else { above.join("/") };
        let header = format!("\n\n[node name={} parent={}]", quoted(name), quoted(&parent));
        let mut splices = vec![(at..at, header + &self.syntax.value(writable(values)?, spot))];
        // Without this mark the editor would drop the override when it next saves the scene.
        if !instance.is_empty() && !editable.contains(&instance) {
            let end = text.trim_end().len();
            splices.push((end..end, format!("\n\n[editable path={}]", quoted(&instance))));
            editable.push(instance);
        }
        Ok(splices)
    }

    /// The splice that lists properties under `node_paths`, by which Godot 4 turns them into nodes.
    fn node_paths(&self, section: &GodotSection, change: &Change) -> Option<Splice> {
        let listed = section.attributes.iter().find(|pair| pair.key == "node_paths");
        let is_new = |(key, value): &&(String, Literal)| {
            let is_path =
                value.holds(&|own| matches!(own, Literal::Call(name, _) if name == "NodePath"));
            let is_class = |type_: &Type| {
                matches!(type_, Type::Reference(_))
                    || matches!(type_, Type::Named(name) if name != "NodePath")
            };
            let is_node = !self.syntax.is_old
                && change
                    .type_
                    .field(key)
                    .is_some_and(|field| is_class(&field.type_) || is_class(&field.type_.item()));
            is_path
                && is_node
                && change.old.get(key) != Some(value)
                && !listed
                    .is_some_and(|list| list.value.items().iter().any(|own| own.text() == *key))
        };
        let names: Vec<String> =
            change.new.pairs().iter().filter(is_new).map(|(key, _)| format!("\"{key}\"")).collect();
        let end_of =
            |pair: &GodotPair| Some(self.syntax.item(&self.syntax.text, pair.byte)?.span.end);
        let (at, text) = match listed {
            Some(list) => (end_of(list)? - 1, format!(", {}", names.join(", "))),
            None => {
                let last = section
                    .attributes
                    .iter()
                    .rfind(|pair| !["groups", "instance"].contains(&&*pair.key))?;
                (end_of(last)?, format!(" node_paths=PackedStringArray({})", names.join(", ")))
            }
        };
        (!names.is_empty()).then_some((at..at, text))
    }
}

impl Dialect for GodotFile {
    fn values(&self, site: &Site, inherited: Option<&Literal>, _: &Type) -> Result<Literal> {
        let own = match self.section(site) {
            Some(section) => self.body(section)?.literal(),
            None if inherited.is_some() => Literal::Map(Vec::new()),
            None => return Err(not_found()),
        };
        let defaults = placement::defaults(&site.classes, self.syntax.is_old);
        let mut values = laid_over(own, Some(inherited.unwrap_or(&defaults)));
        values.retain(|key| key != "script");
        placement::derive(&mut values);
        Ok(values)
    }

    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>> {
        let (text, mut all, mut marks) = (&self.syntax.text, Vec::new(), Vec::new());
        let mut editable = self
            .sections
            .iter()
            .filter(|own| own.tag == "editable")
            .map(|own| own.text("path"))
            .collect();
        for change in changes {
            // A value before `script` is set before the script is there to take it.
            let place = |own: &[(String, Literal)], key: &str, usual: usize| match own
                .iter()
                .position(|(own, _)| own == "script")
            {
                Some(script) if change.type_.field(key).is_some() => usual.max(script + 1),
                script => usual.min(script.unwrap_or(usual)),
            };
            let section = self.section(&change.site);
            let body = section.map(|section| self.body(section)).transpose()?;
            let mut new = change
                .applied_to(body.as_ref().map_or(Literal::Map(Vec::new()), Item::literal), place);
            new.retain(|key| !key.starts_with('('));
            let is_only_override = |section: &GodotSection| {
                section.tag == "node"
                    && ["type", "instance", "groups", "instance_placeholder"]
                        .iter()
                        .all(|key| section.attribute(key).is_none())
            };
            match section.zip(body) {
                Some((section, body)) if new.pairs().is_empty() && is_only_override(section) => {
                    all.push((text[..section.byte].trim_end().len()..body.span.end, String::new()));
                }
                Some((section, body)) => all.extend(
                    item::splices(text, &body, &new, &self.syntax)?
                        .into_iter()
                        .chain(self.node_paths(section, change)),
                ),
                None if new.pairs().is_empty() => {}
                None => {
                    let mut splices =
                        self.new_section(&change.site, &new, &mut editable)?.into_iter();
                    marks.push((splices.next(), splices.next()));
                }
            }
        }
        // New sections follow what is added to the section before them, and marks follow both.
        let (sections, marks): (Vec<_>, Vec<_>) = marks.into_iter().unzip();
        all.extend(sections.into_iter().chain(marks).flatten());
        all.extend(self.syntax.external_splices(line_end(text, 0)));
        Ok(all)
    }

    fn tidy(&self, text: String) -> String {
        self.syntax.without_unused(text)
    }

    fn member(&self, value: &Literal, name: &str) -> Option<Route> {
        match value {
            Literal::Call(class, _) => {
                let index = VECTORS
                    .iter()
                    .find(|(own, _)| own == class)?
                    .1
                    .iter()
                    .position(|axis| *axis == name)?;
                Some((
                    vec![Step::Index(index)],
                    if class.ends_with('i') { Type::INTEGER } else { Type::Number },
                ))
            }
            _ if value.get(&format!("({name})")).is_some() => None,
            _ => member_by(value, name, |key| key.trim_start_matches('&').trim_matches('"').into()),
        }
    }

    fn alias(&self, value: &Literal, name: &str) -> Option<Route> {
        placement::route(value, name)
    }

    fn contents(&self, value: &Literal) -> Vec<Step> {
        match value {
            Literal::Call(name, parts)
                if parts.len() == 1 && (name.ends_with(']') || name == "&") =>
            {
                vec![Step::Index(0)]
            }
            _ => Vec::new(),
        }
    }

    fn type_of(&self, value: &Literal, declared: &Type) -> Type {
        match (value, declared) {
            (Literal::Null | Literal::Foreign, Type::Named(class)) => {
                Type::Reference(class.clone())
            }
            (Literal::Call(name, _), Type::Named(class)) if name.ends_with("Resource") => {
                Type::Reference(class.clone())
            }
            (Literal::Call(name, parts), _) if name.ends_with("Resource") => {
                Type::Reference(parts.get(2).map_or("", Literal::spelling).into())
            }
            (Literal::Call(name, _), _) if ["NodePath", "^", "@"].contains(&&**name) => {
                Type::Reference(NODE.into())
            }
            (Literal::Call(name, _), _) if name.ends_with("StringArray") => Type::list(Type::Text),
            (Literal::Call(name, _), _)
                if name.ends_with("Array") && (name.contains("Int") || name.contains("Byte")) =>
            {
                Type::list(Type::INTEGER)
            }
            (Literal::Call(name, _), _) if name.ends_with("Array") => Type::list(Type::Number),
            (Literal::Number(digits), _) if digits.contains(['.', 'e']) => Type::Float,
            (Literal::Number(_), _) => Type::INTEGER,
            _ => plain_type(value),
        }
    }

    fn initial(&self, field: &Field) -> Option<(String, Literal)> {
        let written = field
            .default
            .as_deref()
            .and_then(|text| self.syntax.item(text, 0).filter(|item| item.span.end == text.len()));
        // Any other word or call is code, which only the engine can work out.
        let is_code = |own: &Literal| {
            matches!(own, Literal::Raw(_))
                || matches!(own, Literal::Call(name, parts) if !VECTORS.iter().any(|(own, axes)| own == name && axes.len() == parts.len()) && !["&", "^"].contains(&&**name))
        };
        let value = match (
            written.map(|item| item.literal()).filter(|value| !value.holds(&is_code)),
            &field.type_,
        ) {
            (Some(value), Type::Unknown | Type::Named(_) | Type::List(..)) => value,
            (_, Type::Named(name)) => match VECTORS.iter().find(|(own, _)| own == name) {
                Some((_, axes)) if field.default.is_none() => Literal::Call(
                    name.clone(),
                    axes.iter().map(|axis| Literal::number(u8::from(*axis == "a"))).collect(),
                ),
                None if name == "NodePath" => Literal::Call(name.clone(), vec![Literal::text("")]),
                None if name == "StringName" => Literal::Call("&".into(), vec![Literal::text("")]),
                None if !name.ends_with("Array") && name != "Dictionary" => Literal::Null,
                _ => return None,
            },
            _ => plain_initial(field, &|_| None)?,
        };
        // Godot 4 says of an array of plain values what its items are.
        let item = match field.type_.item() {
            Type::Integer(..) | Type::Enum(_) => "int",
            Type::Float => "float",
            Type::Text => "String",
            Type::Bool => "bool",
            _ => "",
        };
        let value = if item.is_empty() || self.syntax.is_old {
            value
        } else {
            Literal::Call(format!("Array[{item}]"), vec![value])
        };
        Some((field.saved_names.first()?.clone(), value))
    }

    fn marks_floats(&self) -> bool {
        true
    }

    fn has_short_floats(&self) -> bool {
        true
    }

    fn reference(&self, target: Option<&Target>, old: &Literal, from: &Site) -> Result<Literal> {
        let node = |path: String| Literal::Call("NodePath".into(), vec![Literal::Text(path)]);
        let Some(target) = target else {
            return Ok(if matches!(old, Literal::Call(name, _) if name == "NodePath") {
                node(String::new())
            } else {
                Literal::Null
            });
        };
        Ok(match &target.site {
            Some(_) if !target.is_in_same_file => {
                return Err(refused(
                    "a node or built-in resource can be referred to only from its own file",
                ));
            }
            Some(site) if site.kind == Kind::Object => {
                let shared = site.names.iter().zip(&from.names).take_while(|(a, b)| a == b).count();
                let steps: Vec<&str> = from.names[shared..]
                    .iter()
                    .map(|_| "..")
                    .chain(site.names[shared..].iter().map(String::as_str))
                    .collect();
                node(if steps.is_empty() { ".".into() } else { steps.join("/") })
            }
            Some(site) => Literal::Call(
                "SubResource".into(),
                vec![if self.syntax.is_old {
                    Literal::number(&site.id)
                } else {
                    Literal::text(&site.id)
                }],
            ),
            None if old
                .items()
                .first()
                .is_some_and(|path| path.spelling() == target.written_path) =>
            {
                old.clone()
            }
            None => {
                let class = if self.syntax.is_old && target.class == "Texture2D" {
                    "Texture"
                } else {
                    &target.class
                };
                let uid = if self.syntax.is_old { "" } else { &target.file_id };
                let listed = self.sections.iter().find(|own| {
                    own.tag == "ext_resource" && own.text("path") == target.written_path
                });
                let [uid, class] = listed
                    .map_or([uid.into(), class.into()], |own| [own.text("uid"), own.text("type")]);
                Literal::Call(
                    EXTERNAL.into(),
                    [target.written_path.clone(), uid, class].map(Literal::Text).into(),
                )
            }
        })
    }

    fn is_local(&self, value: &Literal) -> bool {
        matches!(value, Literal::Call(name, _) if name == "SubResource" || name.contains(EXTERNAL) && name != EXTERNAL)
    }

    fn settle(&self, old: &Literal, new: &mut Literal) -> Result<()> {
        placement::settle(old, new);
        Ok(())
    }
}
