//! Notes what a node of a graph names: members, classes, assets, macros and gameplay tags.

use super::Writer;
use super::graph::{Node, tags_in};
use super::package::{Pin, Property, Reference};
use super::values::object;
use crate::extract::builder::FILE;
use crate::record::{Address, LinkKind, Naming, Ordinal, Target};

/// The properties in which a node holds a class, struct, enum or asset that it works with.
const USED_OBJECTS: [&str; 6] =
    ["TargetType", "StructType", "Enum", "CustomClass", "InputAction", "TemplateType"];

impl<'a> Writer<'a> {
    /// Notes all that a node of the record `from` names.
    pub(super) fn note_node(&mut self, node: &Node<'a>, from: Ordinal, via: &str) {
        if let Some((kind, class, name)) = member_of(node) {
            self.note_member_of(class, name, kind, from, via);
        }
        if let Some(name) = node.macro_name().filter(|_| node.standard_macro().is_none()) {
            let library = object(node.macro_part("GraphBlueprint"));
            self.note_member_of(library, name, LinkKind::Calls, from, via);
        }
        for property in USED_OBJECTS {
            let address = self.reader.address(object(node.export.property(property)));
            self.reader.note(from, LinkKind::Uses, address, via);
        }
        if let Some(pose) = node.export.property("Node") {
            self.reader.value(pose, via, from);
        }
        for pin in node.pins {
            self.note_pin(node, pin, from, via);
        }
    }

    /// Mentions a member of `class`, or of the Blueprint itself if that is no import.
    pub(super) fn note_member_of(
        &mut self,
        class: Option<Reference>,
        name: &'a str,
        kind: LinkKind,
        from: Ordinal,
        via: &str,
    ) {
        let holder = match class {
            Some(Reference::Import(_)) => self.reader.address(class),
            _ => Some(Address::own(FILE)),
        };
        self.members.insert(name);
        if let Some(holder) = holder {
            self.reader.note_member(from, kind, holder, name, via);
        }
    }

    fn note_pin(&mut self, node: &Node<'a>, pin: &'a Pin, from: Ordinal, via: &str) {
        let other = pin.links.first().map(|link| Node::new(self.reader.package, link.node));
        if pin.is_output {
            if node.class == "SwitchGameplayTag" && pin.is_exec() {
                self.reader.note_tag(from, &pin.name, via);
            } else if node.class == "BreakStruct" && other.is_some() {
                let holder = object(node.export.property("StructType"));
                self.note_member_of(holder, &pin.name, LinkKind::Uses, from, via);
            }
            return;
        }
        // A wire overrides whatever was typed into the pin.
        if let Some(other) = other {
            if other.class == "CustomEvent" && pin.category.eq_ignore_ascii_case("delegate") {
                let handler = other.text("CustomFunctionName").unwrap_or_default();
                self.note_member_of(None, handler, LinkKind::Uses, from, via);
            }
            return;
        }
        if pin.is_hidden {
            return;
        }
        self.reader.note(from, LinkKind::Refers, self.reader.address(pin.object), via);
        tags_in(&pin.value).for_each(|tag| self.reader.note_tag(from, tag, via));
        // A soft reference is a path, and so is the property of a gameplay attribute.
        let parts = pin.value.split(['=', ',', '(', ')', '"']);
        for path in parts.filter(|part| Address::in_text(part).is_some() && part.starts_with('/')) {
            self.reader.value(&Property::Soft(path.to_owned()), via, from);
        }
        match pin.name.as_str() {
            _ if pin.value.is_empty() || pin.value == "None" => {}
            "LevelName" => {
                let level = Target::name(&pin.value, Naming::Value, "LevelName");
                self.reader.builder.mention(from, LinkKind::Refers, level, None);
            }
            "FunctionName" if node.member().is_some_and(|name| name.contains("Timer")) => {
                let class = class_on(node, "Object");
                self.note_member_of(class, &pin.value, LinkKind::Uses, from, "a timer");
            }
            _ => {}
        }
    }
}

/// How a node uses a member, the class that has it, and its name.
fn member_of<'a>(node: &Node<'a>) -> Option<(LinkKind, Option<Reference>, &'a str)> {
    if let Some(dispatcher) = node.text("DelegatePropertyName") {
        let class = object(node.export.property("DelegateOwnerClass"));
        return Some((LinkKind::Uses, class, dispatcher));
    }
    if let Some(function) = node.text("SelectedFunctionName") {
        return Some((LinkKind::Uses, class_on(node, "self"), function));
    }
    if node.is_local() {
        return None;
    }
    let kind = match node.class {
        "FunctionResult" | "CustomEvent" => return None,
        "VariableSet" => LinkKind::Writes,
        "FunctionEntry" | "Event" => LinkKind::Overrides,
        "CallDelegate" => LinkKind::Calls,
        _ if node.is_call() => LinkKind::Calls,
        _ => LinkKind::Uses,
    };
    Some((kind, node.member_class(), node.member()?))
}

/// The class of the object that is wired to a node's pin.
fn class_on(node: &Node, pin: &str) -> Option<Reference> {
    let link = node.pins[node.pin(pin)?].links.first()?;
    let source = Node::new(node.package, link.node).pins.iter().find(|pin| pin.id == *link)?;
    source.type_object
}
