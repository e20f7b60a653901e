//! Reads a Blueprint's variables, dispatchers, interfaces and widgets, and lists its graphs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use super::graph::Node;
use super::package::{Property, Reference};
use super::values::{export, items, object, text};
use crate::extract::builder::FILE;
use crate::extract::level::{self, Placed};
use crate::record::{Address, Kind, LinkKind, Ordinal};

impl<'a> Writer<'a> {
    /// Adds the variables, widgets and graphs of the Blueprint that is the export `asset`.
    pub(super) fn blueprint(&mut self, asset: usize) {
        let exports = &self.reader.package.exports;
        let own = |name| items(exports[asset].property(name));
        let listed = |graphs: &[Property]| -> FxHashSet<usize> {
            graphs.iter().filter_map(|graph| export(object(Some(graph)))).collect()
        };
        own("NewVariables").iter().for_each(|variable| self.variable(variable));
        let mut inner = self.inside(asset);
        for &tree in &inner {
            if self.class_of(tree) == "WidgetTree" {
                self.widgets(object(exports[tree].property("RootWidget")));
            }
        }
        // A dispatcher has a graph only to hold its parameters.
        let signatures = listed(own("DelegateSignatureGraphs"));
        inner.retain(|graph| {
            self.class_of(*graph).ends_with("Graph") && !signatures.contains(graph)
        });
        let pages = listed(own("UbergraphPages"));
        inner.sort_by_key(|graph| !pages.contains(graph));
        let graphs: FxHashMap<usize, Ordinal> =
            inner.into_iter().map(|graph| (graph, self.graph(graph))).collect();
        for interface in own("ImplementedInterfaces") {
            let class = object(interface.field("Interface"));
            self.reader.note(
                FILE,
                LinkKind::Uses,
                self.reader.address(class),
                "ImplementedInterfaces",
            );
            for graph in
                items(interface.field("Graphs")).iter().filter_map(|own| export(object(Some(own))))
            {
                if let Some(function) = graphs.get(&graph) {
                    self.note_member_of(
                        class,
                        &exports[graph].name,
                        LinkKind::Overrides,
                        *function,
                        "",
                    );
                }
            }
        }
        for binding in own("Bindings") {
            let part = |name| text(binding.field(name)).filter(|own| *own != "None");
            let widget = part("ObjectName").and_then(|name| self.widgets.get(name).copied());
            if let Some((widget, function)) = widget.zip(part("FunctionName")) {
                let property = part("PropertyName").unwrap_or("binding");
                self.note_member_of(None, function, LinkKind::Calls, widget, property);
            }
        }
    }

    fn variable(&mut self, variable: &'a Property) {
        let part = |name: &str| variable.field("VarType").and_then(|type_| type_.field(name));
        let name = text(variable.field("VarName")).unwrap_or_default();
        let category = text(part("PinCategory")).unwrap_or_default();
        if category.eq_ignore_ascii_case("mcdelegate") {
            let ordinal = self.reader.builder.add(FILE, Kind::Event, name);
            let record = self.reader.builder.record(ordinal);
            record.summary = "Blueprint event dispatcher".into();
            return record.fields.push("form", "dispatcher");
        }
        let ordinal = self.reader.builder.add(FILE, Kind::Field, name);
        let class = object(part("PinSubCategoryObject"));
        let type_ = class.map_or(category, |class| self.reader.package.name_of(class));
        let record = self.reader.builder.record(ordinal);
        record.summary = format!("Blueprint variable: {type_}");
        record.fields.push("form", "variable");
        record.fields.push("type", type_);
        self.reader.note(ordinal, LinkKind::Uses, self.reader.address(class), "");
        if let Some(function) = text(variable.field("RepNotifyFunc")).filter(|own| *own != "None") {
            self.note_member_of(None, function, LinkKind::Calls, ordinal, "RepNotify");
        }
    }

    fn widgets(&mut self, root: Option<Reference>) {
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
            self.widgets.insert(&widget.name, ordinal);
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

    /// Lets a widget call the record `event`, if the node is one of the widget's events.
    pub(super) fn bind_widget(&mut self, node: &Node, event: Ordinal) {
        let widget = node.text("ComponentPropertyName").and_then(|name| self.widgets.get(name));
        if let Some((widget, name)) = widget.zip(node.text("DelegatePropertyName")) {
            self.reader.builder.link(*widget, LinkKind::Calls, Address::own(event), name, None);
        }
    }
}
