//! Writes an animation graph. It has no order of execution, so it is its poses as expressions, and
//! the states and transitions of its state machines.

use rustc_hash::FxHashMap;

use super::printer::{Code, Printer};
use super::wires::Port;
use crate::extract::level::unreal::package::Reference;
use crate::extract::level::unreal::values::{export, object};

impl Printer<'_> {
    /// Writes all that an animation graph holds.
    pub fn poses(&mut self, name: &str) -> Code {
        let graph = self.graph;
        let signature = format!("animation {name}");
        self.line(0, format!("{signature}:"));
        let is_result = |class: &str| class.ends_with("Result") || class.ends_with("_Root");
        let results: FxHashMap<Reference, usize> = (graph.nodes.iter().enumerate())
            .filter(|(_, node)| is_result(node.class))
            .filter_map(|(at, node)| Some((node.export.outer?, at)))
            .collect();
        let mut nodes: Vec<_> = graph.nodes.iter().enumerate().collect();
        // Each state machine comes after the poses, and begins with its entry.
        nodes.sort_by_key(|(_, node)| {
            let machine = export(node.export.outer).filter(|_| node.class.starts_with("AnimState"));
            (machine, node.class != "AnimStateEntryNode")
        });
        for (at, node) in nodes.into_iter().take_while(|_| graph.spend(1)) {
            let bound = object(node.export.property("BoundGraph"));
            let result = bound.and_then(|inner| results.get(&inner).copied());
            let (head, result) = match node.class {
                "AnimGraphNode_Root" => ("output".into(), Some(at)),
                "AnimGraphNode_SaveCachedPose" => (node.title(), Some(at)),
                "AnimStateEntryNode" => {
                    let machine = node.export.outer.map_or("", |own| node.package.name_of(own));
                    (format!("state machine {machine}, from {}:", self.state_at(at, true)), None)
                }
                "AnimStateNode" | "AnimStateConduitNode" => {
                    (format!("state {}", node.object_name("BoundGraph").unwrap_or("?")), result)
                }
                "AnimStateTransitionNode" => {
                    (format!("{} -> {}", self.state_at(at, false), self.state_at(at, true)), result)
                }
                _ => continue,
            };
            self.visit(at);
            let input = result.and_then(|node| {
                self.visit(node);
                Some(Port { node, pin: *graph.nodes[node].data_pins(false).first()? })
            });
            let line = match input.map(|port| self.input(port, 0).text) {
                _ if node.is_set("bAutomaticRuleBasedOnSequencePlayerInState") => {
                    format!("{head} when the animation ends")
                }
                Some(rule) if node.class == "AnimStateTransitionNode" => {
                    format!("{head} when {rule}")
                }
                Some(pose) => format!("{head} = {pose}"),
                None => head,
            };
            let is_in_machine = node.class.starts_with("AnimState") && !line.ends_with(':');
            self.line(1 + usize::from(is_in_machine), line);
        }
        self.finish(signature)
    }

    /// The name of the state on one side of a transition.
    fn state_at(&self, node: usize, is_output: bool) -> String {
        let nodes = &self.graph.nodes;
        let pin = nodes[node].pins.iter().position(|pin| pin.is_output == is_output);
        let state = pin.and_then(|pin| self.graph.ends(Port { node, pin }).first().copied());
        let name = state.and_then(|state| {
            let state = &nodes[state.node];
            state.object_name("BoundGraph").or(state.text("StateAliasName"))
        });
        name.unwrap_or("?").to_owned()
    }
}
