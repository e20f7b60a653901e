//! Writes the line of one node that runs, and says how execution leaves it.

use itertools::Itertools;

use super::node::one_word;
use super::printer::Printer;
use super::wires::{Graph, Port};
use crate::extract::level::unreal::package::Property;
use crate::util::text::is_listed;

/// The names of an execution pin that only mean "before" or "after".
const PLAIN_PINS: &str = "then execute exec in out output input none";
/// The inputs of the engine's macros and timelines that change their state and run nothing.
const CONTROL_PINS: &str = "Break Reset Open Close Toggle Stop SetNewTime";
/// The flags of an event that say where it runs in a network game.
const NETWORK_FLAGS: [(i64, &str); 4] =
    [(0x20_0000, "server"), (0x100_0000, "client"), (0x4000, "multicast"), (0x80, "reliable")];

/// How a node uses its execution outputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// The first output runs if a condition holds, and otherwise the second.
    Branch,
    /// One of the outputs runs.
    Switch,
    /// Each output runs in turn.
    Sequence,
    /// The first output runs repeatedly, and then the second.
    Loop,
    /// A plain output runs next. Any others run when the node says so.
    Call,
}

/// How execution leaves a node.
pub struct Exits {
    /// What the outputs mean.
    pub shape: Shape,
    /// The outputs that get a block of their own.
    pub blocks: Vec<Port>,
    /// The output that goes on at the same level.
    pub next: Option<Port>,
}

/// How execution leaves the node after entering it at `port`.
pub fn exits(graph: &Graph, port: Port) -> Exits {
    let node = &graph.nodes[port.node];
    let mut blocks: Vec<Port> =
        node.exec_pins(true).map(|pin| Port { node: port.node, pin }).collect();
    let standard = node.standard_macro().unwrap_or_default();
    let has_controls =
        !standard.is_empty() || ["Timeline", "MultiGate", "DoOnceMultiInput"].contains(&node.class);
    if has_controls && is_listed(CONTROL_PINS, &graph.pin(port).name) {
        blocks.clear();
    }
    let shape = match (node.class, blocks.len()) {
        ("IfThenElse" | "DynamicCast" | "ClassDynamicCast" | "VariableGet", 2) => Shape::Branch,
        (_, 2) if ["IsValid", "Switch Has Authority"].contains(&standard) => Shape::Branch,
        (_, 2) if standard.contains("Loop") => Shape::Loop,
        ("ExecutionSequence", _) => Shape::Sequence,
        (class, _) if class.starts_with("Switch") => Shape::Switch,
        _ => Shape::Call,
    };
    let next = match shape {
        Shape::Loop => blocks.pop(),
        Shape::Call => {
            let plain = blocks.iter().position(|exit| is_plain(&graph.pin(*exit).name));
            let only = (blocks.len() == 1 && node.class != "MacroInstance").then_some(0);
            plain.or(only).map(|at| blocks.remove(at))
        }
        Shape::Branch | Shape::Switch | Shape::Sequence => None,
    };
    Exits { shape, blocks, next }
}

fn is_plain(pin: &str) -> bool {
    pin.trim().is_empty() || is_listed(PLAIN_PINS, &pin.to_lowercase())
}

impl Printer<'_> {
    /// `event Hit(Other) [server]`, for the entry at `at`.
    pub(super) fn signature(&mut self, at: usize, form: &str, name: &str) -> String {
        let node = &self.graph.nodes[at];
        let mut parameters = node.data_pins(true).into_iter().map(|pin| {
            let name = one_word(&node.pins[pin].name);
            self.fix_name(Port { node: at, pin }, &name);
            self.own.parameters.insert(name.clone());
            name
        });
        let parameters = parameters.join(", ");
        let flags = match node.export.property("FunctionFlags") {
            Some(Property::Int(flags)) => *flags,
            _ => 0,
        };
        let set = NETWORK_FLAGS.iter().filter(|(flag, _)| flags & flag != 0);
        let network = set.map(|(_, word)| word).join(", ");
        let network = if network.is_empty() { network } else { format!(" [{network}]") };
        format!("{form} {name}({parameters}){network}")
    }

    /// The condition of a branch, and its opposite.
    pub(super) fn condition(&mut self, at: usize) -> (String, String) {
        let node = &self.graph.nodes[at];
        let test = match (node.class, node.standard_macro()) {
            ("IfThenElse", _) => {
                let test = self.named_input(at, "Condition", 0);
                return (test.text.clone(), format!("not {}", test.operand()));
            }
            ("VariableGet", _) => {
                let variable = self.member(at, 0);
                for pin in node.data_pins(true) {
                    self.fix_name(Port { node: at, pin }, &variable);
                }
                format!("IsValid({variable})")
            }
            (_, Some("IsValid")) => {
                format!("IsValid({})", self.named_input(at, "InputObject", 0).text)
            }
            (_, Some(_)) => "HasAuthority()".into(),
            _ => {
                let cast = self.cast(at, 0);
                return (self.results(at) + &cast, format!("not {cast}"));
            }
        };
        (test.clone(), format!("not {test}"))
    }

    /// The first line of a loop.
    pub(super) fn loop_head(&mut self, at: usize) -> String {
        let node = &self.graph.nodes[at];
        let mut outputs = node.data_pins(true).into_iter().map(|pin| Port { node: at, pin });
        let first = outputs.next();
        let named = first.into_iter().chain(outputs.filter(|port| self.graph.is_read(*port)));
        let names = named.collect_vec().into_iter().map(|port| self.output_name(port)).join(", ");
        let mut input = |name| self.named_input(at, name, 0);
        match node.standard_macro().unwrap_or_default() {
            "WhileLoop" => format!("while {}:", input("Condition").text),
            "ReverseForEachLoop" => format!("for {names} in reversed({}):", input("Array").text),
            _ if node.pin("Array").is_some() => format!("for {names} in {}:", input("Array").text),
            _ => {
                let [first, last] = ["FirstIndex", "LastIndex"].map(|name| input(name).operand());
                format!("for {names} from {first} to {last}:")
            }
        }
    }

    /// The line of a node that is entered at `port`, and is no branch or loop.
    pub(super) fn statement(&mut self, port: Port) -> String {
        let (at, node) = (port.node, &self.graph.nodes[port.node]);
        let (entered, inputs) = (&self.graph.pin(port).name, node.data_pins(false));
        let value = |own: &mut Self, place: usize| {
            let pin = inputs.get(place);
            pin.map_or("?".into(), |pin| own.input(Port { node: at, pin: *pin }, 0).text)
        };
        match (node.class, node.standard_macro().unwrap_or_default()) {
            ("VariableSet", _) => format!("{} = {}", self.member(at, 0), value(self, 0)),
            ("VariableSetRef" | "AssignmentStatement", _) => {
                format!("{} = {}", value(self, 0), value(self, 1))
            }
            (_, name @ ("IncrementInt" | "DecrementInt" | "IncrementFloat" | "DecrementFloat")) => {
                let sign = if name.starts_with("In") { '+' } else { '-' };
                format!("{}{} {sign}= 1", self.results(at), value(self, 0))
            }
            (_, name) if name.contains("Loop") && entered == "Break" => "break".into(),
            ("AddDelegate" | "AssignDelegate", _) => {
                format!("bind {} to {}", self.member(at, 0), value(self, 0))
            }
            ("RemoveDelegate", _) => {
                format!("unbind {} from {}", self.member(at, 0), value(self, 0))
            }
            ("ClearDelegate", _) => format!("unbind {}", self.member(at, 0)),
            ("CallDelegate", _) => format!("broadcast {}", self.call(at, &node.title(), 0)),
            ("FunctionResult", _) => self.return_line(at, "return"),
            ("Tunnel", _) if is_plain(entered) => self.return_line(at, "exit"),
            ("Tunnel", _) => self.return_line(at, &format!("exit by {}", one_word(entered))),
            ("Timeline", _) if entered != "SetNewTime" => format!("{}.{entered}()", node.title()),
            _ => {
                let mut name = node.call_name();
                if !is_plain(entered) && node.exec_pins(false).count() > 1 {
                    name = format!("{name}.{}", one_word(entered));
                }
                let call = self.call(at, &name, 0);
                let prefix = match node.class {
                    "Message" => "message ",
                    _ if node.pin("LatentInfo").is_some() => "await ",
                    _ => "",
                };
                format!("{}{prefix}{call}", self.results(at))
            }
        }
    }

    /// `word`, and the values that a function or macro gives back at this node.
    pub(super) fn return_line(&mut self, at: usize, word: &str) -> String {
        let node = &self.graph.nodes[at];
        let pins = node.data_pins(false);
        let mut values = pins.iter().map(|pin| {
            let value = self.input(Port { node: at, pin: *pin }, 0).text;
            let name = one_word(&node.pins[*pin].name);
            if pins.len() == 1 && word == "return" { value } else { format!("{name}: {value}") }
        });
        format!("{word} {}", values.join(", ")).trim_end().to_owned()
    }

    /// `let a, b = `, for the outputs of a node that something reads.
    fn results(&mut self, at: usize) -> String {
        let graph = self.graph;
        let outputs = graph.nodes[at].data_pins(true).into_iter().map(|pin| Port { node: at, pin });
        let read =
            outputs.filter(|port| graph.is_read(*port) && graph.nodes[at].class != "Timeline");
        let names = read.map(|port| self.output_name(port)).join(", ");
        if names.is_empty() { names } else { format!("let {names} = ") }
    }
}
