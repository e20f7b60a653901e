//! Lays out the nodes of a function in the order that they run.
//!
//! Where the arms of a branch meet again, the shared part follows the branch, and an arm that does
//! not reach it ends in `stop`. Any other wire to a node that has its place already is a `goto`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::one_word;
use super::printer::{Code, Line, Printer};
use super::statement::{Exits, Shape, exits};
use super::wires::Port;

/// A block that would lie deeper is written at the end of the function.
const MAX_DEPTH: usize = 40;
/// How many nodes along an arm are searched for the place where it meets another.
const MAX_SEARCHED: usize = 200;

impl Printer<'_> {
    /// Writes the event, function or macro that starts at the node `entry`.
    pub fn function(&mut self, entry: usize, form: &str, name: &str) -> Code {
        let graph = self.graph;
        let node = &graph.nodes[entry];
        let outputs: Vec<Port> =
            node.exec_pins(true).map(|pin| Port { node: entry, pin }).collect();
        self.own.running.insert(entry);
        self.find_order(&outputs);
        self.visit(entry);
        let signature = self.signature(entry, form, name);
        self.line(0, format!("{signature}:"));
        let head = self.own.lines.len();
        match outputs.as_slice() {
            [only] => self.chain(graph.next(*only), None, 1),
            [] => self.pure_macro(entry),
            several => self.callbacks(several, 1),
        }
        while let Some(port) = self.own.postponed.pop() {
            self.line(1, "stop".into());
            self.own.placed.remove(&port);
            self.chain(Some(port), None, 1);
        }
        if self.own.lines.len() == head {
            self.line(1, "pass".into());
        }
        self.finish(signature)
    }

    /// A macro without execution pins is the expressions that its exit gets.
    fn pure_macro(&mut self, entry: usize) {
        let nodes = &self.graph.nodes;
        let exit = nodes.iter().position(|node| {
            node.is_set("bCanHaveInputs") && node.export.outer == nodes[entry].export.outer
        });
        if let Some(exit) = exit {
            self.visit(exit);
            let line = self.return_line(exit, "return");
            self.line(1, line);
        }
    }

    /// Numbers the inputs that the outputs lead to, in reverse postorder.
    fn find_order(&mut self, outputs: &[Port]) {
        let graph = self.graph;
        let mut stack: Vec<(Port, bool)> =
            outputs.iter().filter_map(|output| Some((graph.next(*output)?, false))).collect();
        let mut seen = FxHashSet::default();
        while let Some((port, is_done)) = stack.pop() {
            if is_done {
                self.own.order.insert(port, usize::MAX - self.own.order.len());
            } else if seen.insert(port) && graph.spend(graph.nodes[port.node].pins.len()) {
                self.own.running.insert(port.node);
                stack.push((port, true));
                let Exits { blocks, next, .. } = exits(graph, port);
                let after = blocks.into_iter().chain(next).filter_map(|exit| graph.next(exit));
                stack.extend(after.map(|port| (port, false)));
            }
        }
    }

    /// Writes the nodes from `start` on. `join` is what the text after this block begins with.
    fn chain(&mut self, start: Option<Port>, join: Option<Port>, depth: usize) {
        let mut next = start;
        while let Some(port) = next.filter(|_| self.graph.spend(1)) {
            if next == join {
                return;
            }
            let exits = exits(self.graph, port);
            let is_last = exits.shape == Shape::Call
                && exits
                    .blocks
                    .iter()
                    .chain(&exits.next)
                    .all(|exit| self.graph.next(*exit).is_none());
            // One line is no longer than a jump to it, and easier to follow.
            let is_new = self.own.placed.insert(port);
            if !is_last && (!is_new || depth > MAX_DEPTH) {
                self.own.postponed.extend(is_new.then_some(port));
                return self.own.lines.push(Line::Jump(depth, port));
            }
            self.own.lines.extend((!is_last).then_some(Line::Start(depth, port)));
            self.visit(port.node);
            next = match exits.shape {
                Shape::Branch | Shape::Switch => {
                    let Some(own_join) = self.choice(port.node, &exits, join, depth) else {
                        return;
                    };
                    Some(own_join)
                }
                Shape::Sequence => self.sequence(&exits.blocks, depth),
                Shape::Loop | Shape::Call => self.step(port, &exits, depth),
            };
            if ["FunctionResult", "Tunnel"].contains(&self.graph.nodes[port.node].class) {
                return;
            }
        }
        if join.is_some() {
            self.line(depth, "stop".into());
        }
    }

    /// Writes a call or a loop, and returns what runs after it.
    fn step(&mut self, port: Port, exits: &Exits, depth: usize) -> Option<Port> {
        if exits.shape == Shape::Loop {
            let head = self.loop_head(port.node);
            self.block(head, self.graph.next(exits.blocks[0]), None, depth);
        } else {
            let line = self.statement(port);
            self.line(depth, line);
            self.callbacks(&exits.blocks, depth + 1);
        }
        self.graph.next(exits.next?)
    }

    /// Writes a block for each output that has a wire. Outputs that lead to one node share a block.
    fn callbacks(&mut self, outputs: &[Port], depth: usize) {
        for (start, names) in self.by_start(outputs) {
            if start.is_some() {
                self.block(format!("on {names}:"), start, None, depth);
            }
        }
    }

    /// The nodes that the outputs lead to, each with the names of its outputs.
    fn by_start(&self, outputs: &[Port]) -> indexmap::IndexMap<Option<Port>, String> {
        let mut groups = indexmap::IndexMap::<_, String>::new();
        for output in outputs {
            let pin = self.graph.pin(*output);
            // The members of an enum that was made in the editor have their names only as labels.
            let is_unnamed = pin.name.contains("NewEnumerator") && !pin.label.is_empty();
            let names = groups.entry(self.graph.next(*output)).or_default();
            names.extend((!names.is_empty()).then_some(", "));
            names.push_str(&one_word(if is_unnamed { &pin.label } else { &pin.name }));
        }
        groups
    }

    /// Writes the steps of a sequence. A sequence of one step is only that step, which is returned.
    fn sequence(&mut self, outputs: &[Port], depth: usize) -> Option<Port> {
        let steps: Vec<Port> = outputs.iter().filter_map(|exit| self.graph.next(*exit)).collect();
        if let [only] = steps[..] {
            return Some(only);
        }
        for (place, step) in steps.into_iter().enumerate() {
            self.block(if place == 0 { "first:" } else { "then:" }.into(), Some(step), None, depth);
        }
        None
    }

    /// Writes a branch or a switch, and returns the node at which its arms meet. If there is none,
    /// each arm has gone on to `outer` or ended.
    fn choice(
        &mut self,
        at: usize,
        exits: &Exits,
        outer: Option<Port>,
        depth: usize,
    ) -> Option<Port> {
        let arms: Vec<Option<Port>> =
            exits.blocks.iter().map(|exit| self.graph.next(*exit)).collect();
        let own_join = self.meeting_point(&arms);
        self.own.placed.extend(own_join);
        let join = own_join.or(outer);
        if let (Shape::Branch, &[yes, no]) = (exits.shape, arms.as_slice()) {
            let (test, opposite) = self.condition(at);
            // A cast names its result in the test, so that the test cannot be turned round.
            if yes == join && no != join && !test.starts_with("let ") {
                self.block(format!("if {opposite}:"), no, join, depth);
            } else {
                self.block(format!("if {test}:"), yes, join, depth);
                if no != join {
                    self.block("else:".into(), no, join, depth);
                }
            }
        } else {
            let selection = self.named_input(at, "Selection", 0).text;
            self.line(depth, format!("switch {selection}:"));
            for (start, names) in self.by_start(&exits.blocks) {
                if start != join || start.is_some() {
                    self.block(format!("case {names}:"), start, join, depth + 1);
                }
            }
            // Without a default pin, any other value ends the flow here.
            let node = &self.graph.nodes[at];
            if join.is_some() && node.class != "SwitchEnum" && node.pin("Default").is_none() {
                self.block("case Default:".into(), None, join, depth + 1);
            }
        }
        own_join.inspect(|join| _ = self.own.placed.remove(join))
    }

    fn block(&mut self, head: String, start: Option<Port>, join: Option<Port>, depth: usize) {
        self.line(depth, head);
        let before = self.own.lines.len();
        self.chain(start, join, depth + 1);
        if self.own.lines.len() == before {
            self.line(depth + 1, "pass".into());
        }
    }

    /// The first node without a place that the most arms run into, if two do.
    fn meeting_point(&self, arms: &[Option<Port>]) -> Option<Port> {
        let graph = self.graph;
        let mut counts: FxHashMap<Port, usize> = FxHashMap::default();
        let starts: indexmap::IndexSet<Port> = arms.iter().flatten().copied().collect();
        for start in starts.iter().filter(|_| starts.len() > 1) {
            let (mut waiting, mut seen) = (vec![*start], FxHashSet::default());
            while let Some(port) = waiting.pop().filter(|_| seen.len() < MAX_SEARCHED) {
                if self.own.placed.contains(&port) || !seen.insert(port) || !graph.spend(4) {
                    continue;
                }
                *counts.entry(port).or_default() += 1;
                let Exits { shape, mut blocks, next } = exits(graph, port);
                blocks.retain(|_| matches!(shape, Shape::Branch | Shape::Switch));
                waiting.extend(blocks.into_iter().chain(next).filter_map(|exit| graph.next(exit)));
            }
        }
        let shared = counts.into_iter().filter(|(_, count)| *count > 1);
        let place = |port: &Port| (self.own.order.get(port).copied(), port.node, port.pin);
        shared.min_by_key(|(port, count)| (usize::MAX - count, place(port))).map(|(port, _)| port)
    }
}
