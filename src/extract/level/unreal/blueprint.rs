//! Reads a Blueprint's variables, graphs and widgets.
//!
//! The wires between nodes are not saved as properties, so a graph is described by the members that
//! its nodes name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use super::package::{Export, Reference};
use super::values::{export, items, object, text};
use crate::extract::builder::FILE;
use crate::extract::level::{self, Placed};
use crate::record::{Address, Kind, LinkKind, Ordinal};
use crate::util::text::{one_line, some_of};

/// The properties by which a node names a member, each with the kind of link that it makes.
const MEMBERS: [(&str, LinkKind); 4] = [
    ("FunctionReference", LinkKind::Calls),
    ("EventReference", LinkKind::Overrides),
    ("VariableReference", LinkKind::Uses),
    ("DelegateReference", LinkKind::Uses),
];

impl<'a> Writer<'a> {
    /// Adds the variables, widgets and graphs of the Blueprint that is the export `asset`.
    pub(super) fn blueprint(&mut self, asset: usize) {
        let exports = &self.reader.package.exports;
        for variable in items(exports[asset].property("NewVariables")) {
            let ordinal = self.reader.builder.add(
                FILE,
                Kind::Field,
                text(variable.field("VarName")).unwrap_or_default(),
            );
            let part = |name: &str| variable.field("VarType").and_then(|type_| type_.field(name));
            let class = object(part("PinSubCategoryObject"));
            let type_ = class
                .map(|class| self.reader.package.name_of(class))
                .or(text(part("PinCategory")))
                .unwrap_or_default();
            let record = self.reader.builder.record(ordinal);
            record.summary = format!("Blueprint variable: {type_}");
            record.fields.push("form", "variable");
            record.fields.push("type", type_);
            self.reader.note(ordinal, LinkKind::Uses, self.reader.address(class), "");
        }
        let mut widgets = FxHashMap::default();
        let inner = self.inside(asset);
        for &tree in &inner {
            if self.class_of(tree) == "WidgetTree" {
                self.widgets(object(exports[tree].property("RootWidget")), &mut widgets);
            }
        }
        for graph in inner {
            if self.class_of(graph).ends_with("Graph") {
                self.graph(graph, &widgets);
            }
        }
    }

    fn widgets(&mut self, root: Option<Reference>, ordinals: &mut FxHashMap<&'a str, Ordinal>) {
        let package = self.reader.package;
        let mut pending = Vec::from_iter(export(root).map(|root| (root, FILE)));
        let mut seen = FxHashSet::default();
        while let Some((index, parent)) = pending.pop() {
            let widget = &package.exports[index];
            if !seen.insert(index) {
                continue;
            }
            let ordinal = level::add(parent, Kind::Object, &widget.name, None, self.reader.builder);
            let is_hidden = text(widget.property("Visibility"))
                .is_some_and(|state| state.ends_with("Collapsed") || state.ends_with("Hidden"));
            Placed { active: Some(!is_hidden), ..self.placed(index, ordinal) }
                .write(ordinal, self.reader.builder);
            ordinals.insert(&widget.name, ordinal);
            let slots = items(widget.property("Slots"))
                .iter()
                .rev()
                .filter_map(|slot| export(object(Some(slot))));
            pending.extend(
                slots
                    .filter_map(|slot| export(object(package.exports[slot].property("Content"))))
                    .map(|inner| (inner, ordinal)),
            );
        }
    }

    fn graph(&mut self, graph: usize, widgets: &FxHashMap<&str, Ordinal>) {
        let package = self.reader.package;
        let ordinal = self.reader.builder.add(FILE, Kind::Function, &package.exports[graph].name);
        let mut pending = self.inside(graph);
        let mut called = Vec::new();
        let mut comments = Vec::new();
        while let Some(index) = pending.pop() {
            // A collapsed graph lies inside its node.
            pending.extend(self.inside(index));
            let node = &package.exports[index];
            // Disabled nodes are placeholders that the editor adds.
            if text(node.property("EnabledState")).is_some_and(|state| state.ends_with("Disabled"))
            {
                continue;
            }
            comments.extend(text(node.property("NodeComment")));
            called.extend(self.members(index, node, ordinal));
            if let Some(event) = text(node.property("CustomFunctionName"))
                .filter(|_| self.class_of(index) == "K2Node_CustomEvent")
            {
                let inner = self.reader.builder.add(FILE, Kind::Event, event);
                self.reader.builder.record(inner).summary = "Blueprint event".into();
            }
            let widget =
                text(node.property("ComponentPropertyName")).and_then(|name| widgets.get(name));
            if let Some((widget, event)) = widget.zip(text(node.property("DelegatePropertyName"))) {
                self.reader.builder.link(
                    *widget,
                    LinkKind::Calls,
                    Address::own(ordinal),
                    event,
                    None,
                );
            }
        }
        called.sort_unstable();
        called.dedup();
        let record = self.reader.builder.record(ordinal);
        let calls = if called.is_empty() {
            String::new()
        } else {
            format!(" that calls {}", some_of(&called, 8))
        };
        record.summary = one_line(&format!("Blueprint graph{calls}"), 200);
        record.fields.push("form", "graph");
        record.fields.push_filled("calls", called);
        record.fields.push_filled("comments", comments);
    }

    /// Notes the member that a node names. Returns its name if the node calls it.
    fn members(&mut self, index: usize, node: &'a Export, graph: Ordinal) -> Option<&'a str> {
        let referred = MEMBERS.iter().filter_map(|(property, kind)| {
            let reference = node
                .property(property)
                .filter(|reference| reference.field("MemberScope").is_none())?;
            Some((
                text(reference.field("MemberName"))?,
                object(reference.field("MemberParent")),
                *kind,
            ))
        });
        let factory = text(node.property("ProxyFactoryFunctionName"))
            .map(|name| (name, object(node.property("ProxyFactoryClass")), LinkKind::Calls));
        let (name, class, kind) = referred.chain(factory).next()?;
        let kind = match self.class_of(index) {
            "K2Node_VariableSet" => LinkKind::Writes,
            "K2Node_FunctionEntry" | "K2Node_FunctionResult" => LinkKind::Overrides,
            _ => kind,
        };
        let holder = if matches!(class, Some(Reference::Import(_))) {
            self.reader.address(class)?
        } else {
            Address::own(FILE)
        };
        self.members.insert(name);
        self.reader.note_member(graph, kind, holder, name, "");
        (kind == LinkKind::Calls).then_some(name)
    }
}
