//! An object's values as the game would have them: those of its sources, with its own over them.

use std::rc::Rc;

use super::{Part, Saved};
use crate::link::engines::{packed_numbers, property_steps};
use crate::link::{Linker, Node, Resolution};
use crate::record::{DRAWING, Fields, INTERNAL, Kind, Start, Value, path};
use crate::util::text::one_line;

/// What an instance takes from its source.
const INHERITED: [&str; 8] =
    ["type", "position", "size", "rotation", "scale", "active", "tags", "properties"];
/// The fields that only tell where a record fits in its source. Answers leave them out.
const HIDDEN: [&str; 8] =
    ["unnamed", "under", "part", "transform", "removed", "class", DRAWING, INTERNAL];
/// An override may name any index of a list, so lists do not grow past this.
const MAX_LIST: usize = 2000;

/// The name and values of an object once its layers are merged.
pub struct Effective {
    pub name: String,
    pub fields: Fields,
    /// The fields and properties that the outermost file sets over those of a source.
    pub overridden: Vec<String>,
}

impl Effective {
    /// Whether the object or component is switched off when its level starts.
    pub fn is_inactive(&self) -> bool {
        self.fields.get("active") == Some(&Value::Bool(false))
    }

    /// Whether the outermost file sets a field or property over its source's.
    pub fn overrides(&self, name: &str) -> bool {
        self.overridden.iter().any(|own| own == name)
    }
}

impl Linker<'_> {
    /// The values of a record in the game, or `None` if it is no part of a level or asset.
    pub fn effective(&self, node: &Node) -> Option<Rc<Effective>> {
        let make = || Rc::new(self.effective_of(&self.layers(node)));
        node.kind.is_placed().then(|| self.levels.effective.get_or_among(100, node.key(), make))
    }

    /// Merges layers, and replaces ids and enum numbers with what they stand for.
    pub fn effective_of(&self, layers: &[Node]) -> Effective {
        let (mut effective, top) = (merge(layers, true), &layers[0]);
        let script = self.script_of(layers);
        if let Some(script) = &script {
            if matches!(effective.fields.text("type"), Some("MonoBehaviour" | "Component")) {
                *effective.fields.slot("type") = script.name.as_str().into();
            }
            *effective.fields.slot("script") = script.path.as_str().into();
        }
        if let Some(source) =
            layers.iter().find_map(|layer| self.source_records(layer).into_iter().next())
        {
            effective.fields.push("source", source.path.as_str());
        }
        effective.name = self.name_of(layers);
        let defaults = top.engine().defaults(
            &self.graph,
            top,
            effective.fields.text("type").unwrap_or_default(),
        );
        for (name, value) in defaults.iter() {
            let slot = effective.fields.slot("properties");
            if slot.as_map().is_none_or(|own| !own.has(name)) {
                set(slot, &[name], value);
            }
        }
        if let Some(Value::Map(properties)) = effective.fields.get_mut("properties") {
            for (old, new) in script
                .iter()
                .flat_map(|script| self.renamed_fields(script, properties))
                .collect::<Vec<_>>()
            {
                let value = properties.take(&old).unwrap_or(Value::Null);
                // Of a value under each name, that of the outer layer counts.
                if !properties.has(&new) || effective.overridden.contains(&old) {
                    *properties.slot(&new) = value;
                }
                effective
                    .overridden
                    .iter_mut()
                    .filter(|name| **name == old)
                    .for_each(|name| name.clone_from(&new));
            }
            let mut dropped = Vec::new();
            if let Some(script) = &script {
                self.visit_fields(script, properties, &mut |saved| match saved {
                    // An event's listeners are told from its mentions, which need its values.
                    Saved::Unclaimed { class, name, value }
                        if class == script
                            && !value
                                .items()
                                .iter()
                                .filter_map(Value::as_map)
                                .any(|call| call.has("method"))
                            && layers.iter().any(|layer| self.drops_value(layer, class, name)) =>
                    {
                        dropped.push(name.to_owned())
                    }
                    _ => {}
                });
            }
            properties.iter_mut().for_each(|(_, value)| self.name_targets(value, top));
            let lost: Fields = dropped
                .iter()
                .filter_map(|name| Some((name.as_str(), properties.take(name)?)))
                .collect();
            if !lost.is_empty() {
                effective.fields.push("lost", lost);
            }
        }
        effective
    }

    /// Replaces the ids and enum numbers in a value that `holder` saves, or once saved, under `path`.
    pub fn name_value(&self, holder: &Node, path: &str, value: &mut Value) {
        if let Some(script) = self.script_of(&self.layers(holder)) {
            let mut values = Fields::from_iter([(path, value.clone())]);
            self.visit_fields(&script, &mut values, &mut |_| {});
            *value = values.take(path).unwrap_or(Value::Null);
        }
        self.name_targets(value, holder);
    }

    /// Puts what an id leads to in its place.
    fn name_targets(&self, value: &mut Value, from: &Node) {
        let part =
            value.as_text().and_then(|text| self.sub_asset_name(text.strip_prefix("guid:")?));
        let start = match value {
            Value::List(items) => {
                return items.iter_mut().for_each(|item| self.name_targets(item, from));
            }
            Value::Map(fields) => {
                return fields.iter_mut().for_each(|(_, inner)| self.name_targets(inner, from));
            }
            Value::Text(text) if let Some(guid) = text.strip_prefix("guid:") => {
                Start::Guid(guid.split('@').next().unwrap_or(guid).into())
            }
            Value::Text(text) if let Some(iid) = text.strip_prefix("iid:") => Start::Id(iid.into()),
            Value::Text(uid) if uid.starts_with("uid://") => {
                Start::Resource { path: String::new(), uid: uid.clone() }
            }
            _ => return,
        };
        match self.start(from, &start) {
            Resolution::Found { targets, .. } if targets[0].is_file() => {
                *value = part
                    .map_or(targets[0].path.clone(), |part| format!("{}#{part}", targets[0].path))
                    .into()
            }
            Resolution::Found { targets, .. } => *value = targets[0].label().into(),
            Resolution::Missing(path) => *value = format!("{path} (not there)").into(),
            _ => {}
        }
    }

    /// The name of a part: the first that a layer gives, else that of its script, its source or its
    /// type.
    pub fn name_of(&self, layers: &[Node]) -> String {
        let named = layers
            .iter()
            .find(|layer| !layer.fields.has("unnamed"))
            .map(|layer| layer.name.clone());
        let base = &layers[layers.len() - 1];
        let of_script = || {
            self.script_of(layers)
                .filter(|_| base.kind == Kind::Component)
                .map(|script| script.name.clone())
        };
        let of_source = || {
            self.source_records(base)
                .first()
                .filter(|_| base.engine().overrides_by_id())
                .map(|source| path::stem(&source.path).to_owned())
        };
        let stand_in =
            || layers.iter().find(|layer| layer.form() != "override").unwrap_or(base).name.clone();
        named.or_else(of_script).or_else(of_source).unwrap_or_else(stand_in)
    }

    /// What a record is called in answers. A part of a level is called by its path there, through
    /// any prefab.
    pub fn label(&self, node: &Node) -> String {
        if node.kind == Kind::Row {
            return one_line(&format!("{}[{}]", node.table_name(), self.key_of(node)), 200);
        }
        if !matches!(node.kind, Kind::Object | Kind::Component) {
            return node.label();
        }
        let is_plain = !node.fields.has("unnamed") && node.form() != "override"
            || node.kind == Kind::Object && node.form() == "override";
        let holder = self.instance_around(node);
        let whole = (!is_plain && holder != *node).then(|| self.composition(&holder));
        let (mut label, trail): (String, Vec<&Part>) =
            match whole.as_ref().and_then(|whole| whole.trail(node)) {
                Some(trail) => (self.label(&holder), trail[1..].to_vec()),
                None if is_plain => return node.label(),
                None if whole.is_some() => return node.label_as("(removed)"),
                None => return node.label_as(&self.name_of(&self.layers(node))),
            };
        for part in trail {
            label.extend([
                if part.record().kind == Kind::Object { "/" } else { " › " },
                &self.name_of(&part.layers),
            ]);
        }
        label
    }
}

/// The fields of a part, with its ids and enums as they are saved.
pub fn saved_fields(layers: &[Node]) -> Fields {
    merge(layers, true).fields
}

/// Lays the fields of layers over each other. The result has no name, and ids and enums stay as
/// they are saved.
pub(super) fn merge(layers: &[Node], with_properties: bool) -> Effective {
    let (mut fields, mut overridden) = (Fields::default(), Vec::new());
    let top = &layers[0];
    let has_source =
        top.form() == "instance" || layers.iter().any(|layer| layer.version() != top.version());
    for layer in layers.iter().rev() {
        let is_own = layer.version() == top.version();
        let is_wanted = |name: &str| {
            (INHERITED.contains(&name) || layer == top && !HIDDEN.contains(&name))
                && (with_properties || name != "properties")
        };
        for (name, value) in layer.fields.iter().filter(|(name, _)| is_wanted(name)) {
            let (slot, mut changed) = (fields.slot(name), Vec::new());
            let before = (is_own && has_source).then(|| slot.clone());
            match (&mut *slot, value) {
                (_, Value::Map(own)) if name == "properties" => {
                    for (path, value) in own.iter() {
                        let steps = if layer.engine().overrides_by_id() {
                            property_steps(path)
                        } else {
                            vec![path]
                        };
                        changed.push(steps[0]);
                        set(slot, &steps, value);
                    }
                }
                (Value::Map(axes), Value::Map(own)) => {
                    own.iter().for_each(|(axis, number)| *axes.slot(axis) = number.clone())
                }
                (Value::List(tags), Value::List(own)) if !layer.engine().overrides_by_id() => {
                    tags.extend(
                        own.iter().filter(|tag| !tags.contains(tag)).cloned().collect::<Vec<_>>(),
                    );
                }
                _ => *slot = value.clone(),
            }
            if let Some(before) = before {
                changed.extend(
                    (INHERITED[1..7].contains(&name)
                        && before != *slot
                        && (before != Value::Null || name != "active"))
                        .then_some(name),
                );
                overridden.extend(changed.into_iter().map(String::from));
            }
        }
    }
    for (name, usual) in [("position", [0, 0, 0, 0]), ("rotation", [0, 0, 0, 1]), ("scale", [1; 4])]
    {
        let Some(given) = fields.map(name).filter(|_| has_source) else { continue };
        // An override may set some axes alone, in any order, or set them to what they are anyway.
        let count = ["x", "y", "z", "w"]
            .iter()
            .rposition(|axis| given.get(axis).is_some())
            .map_or(0, |last| (last + 1).max(2));
        let axes = ["x", "y", "z", "w"]
            .into_iter()
            .zip(usual.map(Value::Int))
            .take(if name == "rotation" { 4 } else { count });
        let whole: Fields = axes
            .clone()
            .map(|(axis, usual)| (axis, given.get(axis).cloned().unwrap_or(usual)))
            .collect();
        if name != "position" && whole == axes.collect() {
            fields.take(name);
        } else {
            *fields.slot(name) = whole.into();
        }
    }
    top.engine().settle(layers, &mut fields);
    let mut seen = rustc_hash::FxHashSet::default();
    overridden.retain(|name| {
        seen.insert(name.clone())
            && (fields.get(name).is_some() || !["rotation", "scale"].contains(&name.as_str()))
    });
    Effective { name: String::new(), fields, overridden }
}

fn set(slot: &mut Value, steps: &[&str], value: &Value) {
    let Some((step, rest)) = steps.split_first() else { return *slot = value.clone() };
    let is_size = steps == ["Array", "size"];
    let number = if is_size {
        value.to_string()
    } else {
        step.strip_suffix(']').unwrap_or_default().to_owned()
    };
    match (number.parse::<usize>().ok(), slot) {
        (Some(MAX_LIST..), _) => {}
        // New items are copies of the last, as in Unity.
        (Some(size), Value::List(items)) if is_size => {
            items.resize(size, items.last().cloned().unwrap_or(Value::Null))
        }
        (Some(index), Value::List(items)) => {
            items.resize(items.len().max(index + 1), Value::Null);
            set(&mut items[index], rest, value);
        }
        (None, Value::Map(fields)) => set(fields.slot(step), rest, value),
        (index, slot) => {
            let items = || Value::from(packed_numbers(slot, 4).unwrap_or_default());
            *slot = if index.is_some() { items() } else { Fields::default().into() };
            set(slot, steps, value);
        }
    }
}
