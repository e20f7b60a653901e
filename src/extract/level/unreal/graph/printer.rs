//! The state of writing one function: its lines, the names of its values, and the nodes that it has
//! come to.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Boxes;
use super::tidy;
use super::wires::{Graph, Port};
use crate::util::text::one_line;

const MAX_COMMENT_CHARS: usize = 240;
/// What coming to a node costs of the graph's budget.
const NODE_COST: usize = 64;

/// The pseudo-code of one event, function or macro.
pub struct Code {
    /// The first line, such as `event OnHit(Other)`.
    pub signature: String,
    /// All lines.
    pub text: String,
    /// The places in the graph of its nodes and comment boxes, in the order of the text.
    pub nodes: Vec<usize>,
    /// Whether the graph's budget ran out before its end.
    pub is_cut: bool,
}

/// An expression, and whether it needs brackets inside another.
#[derive(Clone)]
pub struct Expression {
    /// The expression itself.
    pub text: String,
    /// Whether its outermost part is an operator.
    pub is_compound: bool,
}

/// A line of pseudo-code, with its depth.
pub enum Line {
    Text(usize, String),
    /// The place at which a node starts. It gets a label if something jumps to it.
    Start(usize, Port),
    Jump(usize, Port),
}

/// Writes the functions of one graph, one after the other.
pub struct Printer<'a> {
    pub(super) graph: &'a Graph<'a>,
    boxes: Boxes,
    pub(super) own: Function,
}

/// What is known of the function that is being written.
#[derive(Default)]
pub struct Function {
    /// The lines so far.
    pub lines: Vec<Line>,
    /// For each execution input that the function reaches, its place in an order in which a node
    /// comes before those that it leads to.
    pub order: FxHashMap<Port, usize>,
    /// The nodes of those inputs, and the entry.
    pub running: FxHashSet<usize>,
    /// The inputs that have been written, or whose place has been chosen.
    pub placed: FxHashSet<Port>,
    /// The inputs that lay too deep, and are written at the end.
    pub postponed: Vec<Port>,
    /// The value of each pure node so far.
    pub values: FxHashMap<usize, Expression>,
    /// The long expressions that are used more than once, each as `name = expression`.
    pub definitions: Vec<String>,
    /// The names of the parameters, which hide the variables of the same name.
    pub parameters: FxHashSet<String>,
    names: FxHashMap<Port, String>,
    name_counts: FxHashMap<String, usize>,
    visited: IndexSet<usize>,
    /// The comments that go before the next line.
    comments: Vec<String>,
}

impl<'a> Printer<'a> {
    /// A printer for the functions of `graph`.
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Printer { graph, boxes: Boxes::of(&graph.nodes), own: Function::default() }
    }

    /// Notes that a node is part of the function, and keeps its comments for the next line.
    pub(super) fn visit(&mut self, node: usize) {
        let nodes = &self.graph.nodes;
        self.graph.spend(NODE_COST + nodes[node].pins.len());
        if !self.own.visited.insert(node) {
            return;
        }
        let mut commented = self.boxes.around(&nodes[node], nodes);
        commented.retain(|own| self.own.visited.insert(*own));
        commented.push(node);
        // The editor leaves its own remark on a placeholder that has since been wired up.
        let comments = (commented.into_iter())
            .filter_map(|own| nodes[own].text("NodeComment"))
            .filter(|comment| !comment.starts_with("This node is disabled"));
        self.own.comments.extend(comments.map(|comment| one_line(comment, MAX_COMMENT_CHARS)));
    }

    /// Adds a line, after the comments of the nodes that it was made from.
    pub(super) fn line(&mut self, depth: usize, text: String) {
        let comments = self.own.comments.drain(..).map(|comment| format!("# {comment}"));
        for text in comments.chain([text]) {
            self.graph.spend(text.len() + 2 * depth);
            self.own.lines.push(Line::Text(depth, text));
        }
    }

    /// The name of an output in this function. It is `wanted`, with a number if that is taken.
    pub(super) fn name(&mut self, port: Port, wanted: &str) -> String {
        if let Some(name) = self.own.names.get(&port) {
            return name.clone();
        }
        let is_variable = self.graph.variables.contains(wanted);
        let count = self.own.name_counts.entry(wanted.to_owned()).or_insert(is_variable.into());
        *count += 1;
        let name = if *count == 1 { wanted.to_owned() } else { format!("{wanted}_{count}") };
        self.own.names.insert(port, name.clone());
        name
    }

    /// Gives an output a name that is not open to choice, as that of a parameter is.
    pub(super) fn fix_name(&mut self, port: Port, name: &str) {
        *self.own.name_counts.entry(name.to_owned()).or_default() += 1;
        self.own.names.insert(port, name.to_owned());
    }

    /// Ends the function, and makes ready for the next.
    pub(super) fn finish(&mut self, signature: String) -> Code {
        for definition in std::mem::take(&mut self.own.definitions) {
            self.line(1, format!("where {definition}"));
        }
        let is_cut = !self.graph.spend(0);
        if is_cut {
            self.line(1, "… the rest is left out, because the graph is too tangled".into());
        }
        let own = std::mem::take(&mut self.own);
        let labels: IndexSet<Port> = (own.lines.iter())
            .filter_map(|line| if let Line::Jump(_, to) = line { Some(*to) } else { None })
            .collect();
        let label = |port: &Port| labels.get_index_of(port).map(|at| format!("L{}", at + 1));
        let lines = own.lines.iter().filter_map(|line| {
            let (depth, text) = match line {
                Line::Text(depth, text) => (depth, text.clone()),
                Line::Start(depth, port) => (depth, format!("{}:", label(port)?)),
                Line::Jump(depth, port) => (depth, format!("goto {}", label(port)?)),
            };
            Some((*depth, text))
        });
        let lines = tidy::fold_results(lines.collect()).into_iter();
        let text = lines.map(|(depth, text)| "  ".repeat(depth) + &text).join("\n");
        Code { signature, text, nodes: own.visited.into_iter().collect(), is_cut }
    }
}

impl Expression {
    /// An expression that never needs brackets.
    pub fn simple(text: impl Into<String>) -> Self {
        Expression { text: text.into(), is_compound: false }
    }

    /// An expression whose outermost part is an operator.
    pub fn compound(text: String) -> Self {
        Expression { text, is_compound: true }
    }

    /// The text as a part of another expression.
    pub fn operand(self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text }
    }
}
