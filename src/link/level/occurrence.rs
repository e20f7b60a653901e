//! An object or component as one file has it. Inside an instance, the file may have no record of it.

use super::Part;
use crate::link::{Linker, Node, NodeKey};
use crate::record::Kind;

/// A part at its place in one file.
#[derive(Clone)]
pub struct Occurrence {
    /// A record of the file that is the part or holds it, and is no mere override.
    pub anchor: Node,
    /// The records that make up the part, the outermost first.
    pub layers: Vec<Node>,
    /// The names that lead from the anchor to the part.
    pub names: Vec<String>,
    /// The instance in the file that the part is, or comes with, and how many of `names` lead to it.
    pub instance: Option<(Node, usize)>,
    /// The instances in other files through which the part comes.
    pub nested: Vec<Node>,
    /// The numbers by which the file means the part. An object's transform has the last.
    pub ids: Vec<i64>,
    route: Vec<usize>,
}

impl Occurrence {
    /// The outermost record that is more than a change to another.
    pub fn record(&self) -> &Node {
        self.layers.iter().find(|layer| layer.form() != "override").unwrap_or(&self.layers[0])
    }

    /// Whether the file has a record of the part.
    pub fn is_saved_here(&self) -> bool {
        self.layers[0].version() == self.anchor.version()
    }

    /// What tells it from any other occurrence.
    pub fn key(&self) -> (NodeKey, Vec<String>, NodeKey) {
        let holder = self.instance.as_ref().map_or(self.record(), |(instance, _)| instance);
        let below = self.instance.as_ref().map_or(&[][..], |(_, depth)| &self.names[*depth..]);
        (holder.key(), below.to_vec(), self.record().key())
    }
}

impl Linker<'_> {
    /// The occurrence that a record is, or overrides.
    pub fn occurrence(&self, node: &Node) -> Occurrence {
        if !matches!(node.kind, Kind::Object | Kind::Component) {
            return self.along(node, &Part::of(node), Vec::new());
        }
        let anchor = self.instance_around(node);
        let whole = self.composition(&anchor);
        self.along(
            &anchor,
            &whole,
            whole.route(&|part| part.layers.contains(node)).unwrap_or_default(),
        )
    }

    /// The components and objects that are directly in an occurrence.
    pub fn occurrences_in(&self, outer: &Occurrence) -> Vec<Occurrence> {
        if !matches!(outer.anchor.kind, Kind::Object | Kind::Component) {
            let children = self.graph.children(&outer.anchor);
            return children
                .iter()
                .filter(|child| child.kind.is_placed())
                .map(|child| self.occurrence(child))
                .collect();
        }
        let whole = self.composition(&outer.anchor);
        let part = outer.route.iter().fold(&*whole, |part, place| &part.children[*place]);
        (0..part.children.len())
            .map(|place| self.along(&outer.anchor, &whole, [&outer.route[..], &[place]].concat()))
            .collect()
    }

    /// What an occurrence is called in answers.
    pub fn occurrence_label(&self, occurrence: &Occurrence) -> String {
        let Some((last, above)) = occurrence.names.split_last() else {
            return self.label(&occurrence.anchor);
        };
        let sign = if occurrence.record().kind == Kind::Component { " › " } else { "/" };
        [[vec![self.label(&occurrence.anchor)], above.to_vec()].concat().join("/"), last.clone()]
            .join(sign)
    }

    fn along(&self, anchor: &Node, whole: &Part, route: Vec<usize>) -> Occurrence {
        let mut trail = vec![whole];
        route.iter().for_each(|place| trail.push(&trail[trail.len() - 1].children[*place]));
        let (part, is_here) =
            (trail[route.len()], |layer: &Node| layer.version() == anchor.version());
        let mut instances = trail
            .iter()
            .enumerate()
            .flat_map(|(depth, part)| part.layers.iter().map(move |layer| (layer.clone(), depth)));
        let instances: Vec<(Node, usize)> =
            instances.by_ref().filter(|(layer, _)| layer.form() == "instance").collect();
        let is_own =
            is_here(part.record()) && !["instance", "override"].contains(&part.record().form());
        let at = instances.iter().rposition(|(layer, _)| is_here(layer)).filter(|_| !is_own);
        let base = &part.layers[part.layers.len() - 1];
        let nested = instances
            .iter()
            .skip(at.map_or(usize::MAX, |at| at + 1))
            .filter(|(layer, _)| layer.version() != base.version());
        Occurrence {
            anchor: anchor.clone(),
            layers: part.layers.clone(),
            names: trail[1..].iter().map(|part| self.name_of(&part.layers)).collect(),
            instance: at.map(|at| instances[at].clone()),
            nested: nested.map(|(layer, _)| layer.clone()).collect(),
            ids: part.ids.clone(),
            route,
        }
    }
}
