//! Writes a behaviour tree as indented text, with its nodes in the order that they are tried.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Writer;
use super::package::{Property, Reference};
use super::values::{export, items, object, text};
use crate::record::unreal::TREE_FORM;
use crate::record::{LinkKind, Ordinal};
use crate::util::text::{counted, is_listed, one_line, some_of};

/// The properties that only hold the tree together, or repeat others.
const STRUCTURE: &str =
    "NodeName TreeAsset ParentNode Children Services CachedDescription bInverseCondition";
/// Deeper nodes are indented no further.
const MAX_INDENT: usize = 40;
/// No real composite decorator has more, and each copies the text of those inside it.
const MAX_OPERATIONS: usize = 128;

impl<'a> Writer<'a> {
    /// Adds the tree of the asset that is the export `asset`.
    pub(super) fn behaviour_tree(&mut self, asset: usize) {
        let exports = &self.reader.package.exports;
        let Some(root) = export(object(exports[asset].property("RootNode"))) else { return };
        let ordinal = self.add_function("Root", TREE_FORM);
        let own = |name| exports[asset].property(name);
        let mut waiting = vec![(root, own("RootDecorators"), own("RootDecoratorOps"), 0)];
        let (mut lines, mut tasks, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        while let Some((index, decorators, operations, depth)) = waiting.pop() {
            if !seen.insert(index) {
                continue;
            }
            let (node, indent) = (&exports[index], "  ".repeat(depth.min(MAX_INDENT)));
            lines.push(format!("{indent}{}", self.tree_node(index, ordinal)));
            let mut attached = |list| -> Vec<String> {
                let all = items(list).iter().filter_map(|own| export(object(Some(own))));
                all.filter(|own| seen.insert(*own))
                    .map(|own| self.tree_node(own, ordinal))
                    .collect()
            };
            let conditions = combined(attached(decorators), items(operations));
            lines.extend(conditions.iter().map(|own| format!("{indent}  @decorator {own}")));
            let services = attached(node.property("Services"));
            lines.extend(services.iter().map(|own| format!("{indent}  @service {own}")));
            let children = items(node.property("Children"));
            if children.is_empty() {
                tasks.push(self.tree_node_name(index));
            }
            waiting.extend(children.iter().rev().filter_map(|child| {
                let inner =
                    object(child.field("ChildComposite")).or(object(child.field("ChildTask")));
                Some((
                    export(inner)?,
                    child.field("Decorators"),
                    child.field("DecoratorOps"),
                    depth + 1,
                ))
            }));
        }
        self.reader.builder.give_text(ordinal, &lines.join("\n"));
        let names: Vec<&str> = tasks.iter().copied().unique().collect();
        let summary =
            format!("Behaviour tree of {}: {}", counted(tasks.len(), "task"), some_of(&names, 8));
        self.reader.builder.record(ordinal).summary = one_line(&summary, 200);
    }

    /// The node's class, without the prefix of the engine's own.
    fn tree_node_name(&self, index: usize) -> &'a str {
        let class = self.class_of(index);
        let mut prefixes = ["BTComposite_", "BTTask_", "BTDecorator_", "BTService_"].into_iter();
        let short = || prefixes.find_map(|prefix| class.strip_prefix(prefix));
        class.strip_suffix("_C").or_else(short).unwrap_or(class)
    }

    /// `MoveTo "Go home" (BlackboardKey: Home)`. Notes what the node refers to.
    fn tree_node(&mut self, index: usize, from: Ordinal) -> String {
        let node = &self.reader.package.exports[index];
        let class = self.reader.address(node.class);
        self.reader.note(from, LinkKind::Uses, class, "");
        let mut settings = Vec::new();
        for (name, property) in node.properties.iter().filter(|own| !is_listed(STRUCTURE, &own.0)) {
            if matches!(node.class, Some(Reference::Import(_))) {
                self.note_member_of(node.class, name, LinkKind::Writes, from, "");
            }
            let value = property.field("SelectedKeyName").unwrap_or(property);
            let value = self.reader.value(value, name, from).to_string();
            let short = value
                .split_once("::")
                .filter(|(enum_, _)| enum_.chars().all(char::is_alphanumeric));
            settings.push(format!("{name}: {}", one_line(short.map_or(&value, |own| own.1), 120)));
        }
        let is_inverse = node.property("bInverseCondition") == Some(&Property::Bool(true));
        let mut line = [if is_inverse { "not " } else { "" }, self.tree_node_name(index)].concat();
        // The description is how the editor words a condition, such as `Target is Is Set`.
        let label = text(node.property("NodeName")).or(text(node.property("CachedDescription")));
        line.extend(label.map(|label| format!(" \"{}\"", one_line(label, 120))));
        line.extend((!settings.is_empty()).then(|| format!(" ({})", settings.join(", "))));
        line
    }
}

/// Joins decorators by the operations of a composite decorator, which are saved in prefix order.
/// Without any, each decorator stands alone and all must pass.
fn combined(decorators: Vec<String>, operations: &[Property]) -> Vec<String> {
    let mut unused: Vec<Option<String>> = decorators.into_iter().map(Some).collect();
    let mut stack: Vec<String> = Vec::new();
    for operation in operations.iter().take(MAX_OPERATIONS).rev() {
        let number = match operation.field("Number") {
            Some(Property::Int(number)) => usize::try_from(*number).unwrap_or(0),
            _ => 0,
        };
        let name = text(operation.field("Operation")).and_then(|name| name.rsplit("::").next());
        let joined = match name.unwrap_or_default() {
            "Test" => unused.get_mut(number).and_then(Option::take),
            "Not" => stack.pop().map(|inner| format!("not {inner}")),
            word @ ("And" | "Or") => {
                let inner = stack.split_off(stack.len().saturating_sub(number));
                Some(format!(
                    "[{}]",
                    inner.iter().rev().join(&format!(" {} ", word.to_lowercase()))
                ))
            }
            _ => None,
        };
        stack.extend(joined);
    }
    stack.into_iter().rev().chain(unused.into_iter().flatten()).collect()
}
