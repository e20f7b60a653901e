//! Joins the pins of a graph to each other, and follows wires past whatever only passes them on:
//! reroute nodes, disabled nodes and the borders of collapsed graphs.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::Node;
use crate::extract::level::unreal::package::{Pin, PinId, Reference};
use crate::extract::level::unreal::values::object;

/// No real wire passes more reroute nodes. A ring of them would go on for ever.
const MAX_HOPS: usize = 128;
/// No real node has more pins.
const MAX_PINS: usize = 1024;
/// How much work the functions of a graph may take for each pin, in about bytes of text. Events
/// may share nodes, so the size of the graph alone limits nothing.
const BUDGET_PER_PIN: usize = 2048;
const BASE_BUDGET: usize = 1 << 14;

/// A pin, as its node's place in the graph and its own place in the node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Port {
    /// The node's place.
    pub node: usize,
    /// The pin's place.
    pub pin: usize,
}

/// Why a graph cannot be decoded.
#[derive(Debug, thiserror::Error)]
pub enum GraphError {
    /// A node's pins are damaged, or in a layout that is not known.
    #[error("the pins of {0} could not be read")]
    Pins(String),
    /// A pin is linked to one that the graph does not have.
    #[error("a wire of {0} leads to no pin")]
    Wire(String),
}

/// The nodes of a graph and of the graphs inside it, with their wires.
pub struct Graph<'a> {
    /// The nodes.
    pub nodes: Vec<Node<'a>>,
    /// The names of the variables that the nodes read and set.
    pub variables: FxHashSet<String>,
    ports: FxHashMap<PinId, Port>,
    /// For a pin at which a wire only passes, the pin at which it goes on.
    passages: FxHashMap<Port, Port>,
    /// For a struct's pin that is split, the pins of its members.
    parts: FxHashMap<Port, Vec<Port>>,
    /// How many inputs read each output, and any output of each node.
    readers: FxHashMap<Port, usize>,
    node_readers: Vec<usize>,
    budget: Cell<usize>,
}

impl<'a> Graph<'a> {
    /// Joins the nodes. Fails unless every wire finds its other end.
    pub fn new(nodes: Vec<Node<'a>>) -> Result<Self, GraphError> {
        let is_unread = |node: &&Node| {
            node.export.pins.is_none() && !node.is_comment() || node.pins.len() > MAX_PINS
        };
        if let Some(node) = nodes.iter().find(is_unread) {
            return Err(GraphError::Pins(node.export.name.clone()));
        }
        let all: Vec<(Port, &Pin)> = (nodes.iter().enumerate())
            .flat_map(|(node, own)| {
                own.pins.iter().enumerate().map(move |(pin, own)| (Port { node, pin }, own))
            })
            .collect();
        let variables = nodes.iter().filter(|node| node.class.starts_with("Variable"));
        let mut graph = Graph {
            variables: variables.map(|node| node.title()).collect(),
            ports: all.iter().map(|(port, pin)| (pin.id, *port)).collect(),
            passages: FxHashMap::default(),
            parts: FxHashMap::default(),
            readers: FxHashMap::default(),
            node_readers: vec![0; nodes.len()],
            budget: Cell::new(BASE_BUDGET + all.len() * BUDGET_PER_PIN),
            nodes,
        };
        for (port, pin) in &all {
            if !pin.links.iter().all(|other| graph.ports.contains_key(other)) {
                return Err(GraphError::Wire(graph.nodes[port.node].export.name.clone()));
            }
            if let Some(parent) = graph.parent(*port) {
                graph.parts.entry(parent).or_default().push(*port);
            }
        }
        graph.find_passages();
        for (port, _) in all.iter().filter(|(_, pin)| !pin.is_output && !pin.is_exec()) {
            if graph.passages.contains_key(port) {
                continue;
            }
            for source in graph.ends(*port) {
                graph.node_readers[source.node] += 1;
                let whole = std::iter::successors(Some(source), |part| graph.parent(*part)).last();
                *graph.readers.entry(whole.unwrap_or(source)).or_default() += 1;
            }
        }
        Ok(graph)
    }

    fn find_passages(&mut self) {
        let mut collapsed: FxHashMap<Reference, usize> = FxHashMap::default();
        let mut pairs = Vec::new();
        for (at, node) in self.nodes.iter().enumerate() {
            if let Some(inner) = object(node.export.property("BoundGraph")) {
                collapsed.insert(inner, at);
            }
            let sides = [false, true].map(|is_output| match node.class {
                "Knot" => node.pins.iter().position(|pin| pin.is_output == is_output),
                _ => node.exec_pins(is_output).next().filter(|_| node.is_disabled()),
            });
            if let [Some(input), Some(output)] = sides {
                pairs.push((Port { node: at, pin: input }, Port { node: at, pin: output }));
            }
        }
        for (at, tunnel) in self.nodes.iter().enumerate().filter(|(_, own)| own.class == "Tunnel") {
            let Some(&node) = tunnel.export.outer.and_then(|graph| collapsed.get(&graph)) else {
                continue;
            };
            for (inner, own) in tunnel.pins.iter().enumerate() {
                let is_twin = |pin: &Pin| pin.name == own.name && pin.is_output != own.is_output;
                let outer = self.nodes[node].pins.iter().position(is_twin);
                pairs.extend(outer.map(|pin| (Port { node, pin }, Port { node: at, pin: inner })));
            }
        }
        self.passages = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    }

    /// The pin at a port.
    pub fn pin(&self, port: Port) -> &'a Pin {
        &self.nodes[port.node].pins[port.pin]
    }

    /// The pin of the struct that a pin is a member of. It always comes earlier in the same node.
    pub fn parent(&self, port: Port) -> Option<Port> {
        let parent = *self.ports.get(&self.pin(port).parent?)?;
        (parent.node == port.node && parent.pin < port.pin).then_some(parent)
    }

    /// The pins that a struct's pin is split into.
    pub fn parts(&self, port: Port) -> &[Port] {
        self.parts.get(&port).map_or(&[], Vec::as_slice)
    }

    /// Where the wires of a data input or an execution output end. An end on the same side as
    /// `port` is an open pin of a collapsed graph, which may still hold a literal.
    pub fn ends(&self, port: Port) -> Vec<Port> {
        let follow = |link: &PinId| {
            let mut end = *self.ports.get(link)?;
            for _ in 0..MAX_HOPS {
                let Some(onward) = self.passages.get(&end) else { return Some(end) };
                let Some(link) = self.pin(*onward).links.first() else { return Some(*onward) };
                end = *self.ports.get(link)?;
            }
            None
        };
        self.pin(port).links.iter().filter_map(follow).collect()
    }

    /// The execution input that runs after an execution output.
    pub fn next(&self, output: Port) -> Option<Port> {
        self.ends(output).into_iter().find(|end| !self.pin(*end).is_output)
    }

    /// Whether some input reads the output, or a member of it.
    pub fn is_read(&self, output: Port) -> bool {
        self.readers.contains_key(&output)
    }

    /// Whether several inputs read from the node.
    pub fn is_shared(&self, node: usize) -> bool {
        self.node_readers[node] > 1
    }

    /// Whether the node only passes wires on, or is a note.
    pub fn is_passive(&self, node: usize) -> bool {
        let own = &self.nodes[node];
        own.is_comment()
            || own.is_disabled()
            || ["Knot", "Composite", "MathExpression", "Tunnel"].contains(&own.class)
    }

    /// Takes `cost` from the graph's budget, and says whether any is left.
    pub fn spend(&self, cost: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(cost));
        self.budget.get() > 0
    }
}
