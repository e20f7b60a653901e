//! One object of a level with its components, as that level has it.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Hit;
use super::level::KEY_SEPARATOR;
use super::named::Named;
use crate::link::{Linker, Node, Part};

/// An object or component with the values that it has in one level. `schemas/object.json` describes
/// what it serializes to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LevelObject {
    /// Its outermost record. Only what the level itself sets counts as overridden.
    record: Hit,
    /// What its values name, each after the property that holds it.
    leads: Vec<(String, Named)>,
    components: Vec<LevelObject>,
}

impl LevelObject {
    /// Finds the object that has this id, or this key in the plan of its level.
    pub(crate) fn find(key: &str, linker: &Linker<'_>) -> Option<LevelObject> {
        let (mut id, mut steps) = (key, Vec::new());
        let anchor = loop {
            if let Some(node) = linker.find(id).into_iter().find(|node| node.id.as_str() == id) {
                break node;
            }
            let (rest, step) = id.rsplit_once(KEY_SEPARATOR)?;
            steps.push(step.parse::<usize>().ok()?);
            id = rest;
        };
        let whole = anchor.kind.is_placed().then(|| linker.part(&anchor))?;
        let part = steps.iter().rev().try_fold(&*whole, |part, step| part.children.get(*step))?;
        Some(LevelObject::of(part, &anchor, linker))
    }

    fn of(part: &Part, anchor: &Node, linker: &Linker<'_>) -> LevelObject {
        let mut record = Hit::of(&part.layers[0], linker);
        record.take_values(&linker.effective_of(&part.layers));
        record.overridden.retain(|_| part.layers[0].version() == anchor.version());
        let mut leads = Vec::new();
        for (index, layer) in part.layers.iter().enumerate() {
            let is_replaced = |via: &str| {
                let mut outer = part.layers[..index].iter();
                outer.any(|own| own.fields.map("properties").is_some_and(|own| own.has(via)))
            };
            let links = linker.own_links(layer).into_iter();
            let named = links.filter_map(|link| Some((link.via?, link.target)));
            leads.extend(named.filter(|(via, _)| !is_replaced(via)));
        }
        let leads = leads.into_iter().unique_by(|(via, target)| (via.clone(), target.key()));
        LevelObject {
            record,
            leads: leads.map(|(via, target)| (via, Named::of(&target, linker))).collect(),
            components: part.components().map(|own| LevelObject::of(own, anchor, linker)).collect(),
        }
    }
}
