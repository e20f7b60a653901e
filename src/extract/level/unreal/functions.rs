//! Gives a Blueprint's graphs their records: one for each event, function and macro, with its
//! pseudo-code as its text.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Writer;
use super::graph::{Code, Graph, GraphError, Node, Printer, plain_name};
use super::package::Reference;
use super::values::{export, items, object};
use crate::extract::builder::FILE;
use crate::record::code::PARTLY_PARSED;
use crate::record::{Key, Kind, Ordinal, path};
use crate::util::text::{counted, one_line, some_of};

/// How the mentions of a node say that it never runs.
const DISCONNECTED: &str = "a disconnected node";

impl<'a> Writer<'a> {
    /// Adds the records of the graph that is the export `index`, and returns the graph's own.
    pub(super) fn graph(&mut self, index: usize) -> Ordinal {
        let name = &self.reader.package.exports[index].name;
        let ordinal = self.add_function(name, "graph");
        let nodes = self.nodes_in(index);
        match Graph::new(nodes.clone()) {
            Ok(graph) => self.decoded(&graph, index, ordinal),
            Err(error) => self.undecoded(&nodes, &error, ordinal),
        }
        ordinal
    }

    /// Adds a record for something that runs.
    pub(super) fn add_function(&mut self, name: &str, form: &str) -> Ordinal {
        let builder = &mut *self.reader.builder;
        let owner = path::stem(builder.path()).to_owned();
        let ordinal = builder.add(FILE, Kind::Function, name);
        builder.record(ordinal).fields.push("form", form);
        builder.record(ordinal).fields.push("owner", owner);
        // The editor shows `ReceiveTick` as `Tick`, and pseudo-code calls `Add Score` `AddScore`.
        let shown =
            name.strip_prefix("Receive").filter(|rest| rest.starts_with(char::is_uppercase));
        let aliases = [plain_name(name), plain_name(shown.unwrap_or(name))];
        let aliases = aliases.into_iter().dedup().filter(|alias| alias != name).collect_vec();
        aliases.iter().for_each(|alias| builder.add_key(Key::name(alias), ordinal));
        builder.record(ordinal).fields.push_filled("aliases", aliases);
        ordinal
    }

    /// The nodes of a graph, and of the graphs that lie inside its nodes.
    fn nodes_in(&self, graph: usize) -> Vec<Node<'a>> {
        let package = self.reader.package;
        let (mut nodes, mut waiting) = (Vec::new(), vec![graph]);
        while let Some(holder) = waiting.pop() {
            let mut inner = self.inside(holder);
            if self.class_of(holder).ends_with("Graph") {
                // A deleted node may linger in the file, but is not listed.
                let listed = package.exports[holder].property("Nodes");
                let known: FxHashSet<usize> =
                    items(listed).iter().filter_map(|node| export(object(Some(node)))).collect();
                inner.retain(|own| {
                    known.contains(own)
                        || listed.is_none()
                        || self.class_of(*own).ends_with("Graph")
                });
                let own = inner.iter().filter(|own| !self.class_of(**own).ends_with("Graph"));
                nodes.extend(own.map(|own| Node::new(package, *own)));
            }
            waiting.extend(inner.into_iter().rev());
        }
        nodes
    }

    fn decoded(&mut self, graph: &Graph<'a>, index: usize, ordinal: Ordinal) {
        let name = &self.reader.package.exports[index].name;
        let mut printer = Printer::new(graph);
        let is_own = |node: &Node| node.export.outer == Some(Reference::Export(index));
        let mut entries: Vec<(usize, &Node)> = (graph.nodes.iter().enumerate())
            .filter(|(_, node)| node.is_entry() && (node.class != "Tunnel" || is_own(node)))
            .filter(|(_, node)| !["Knot", "Composite", "AnimStateEntryNode"].contains(&node.class))
            .collect();
        // The engine's events start everything, so they come before the Blueprint's own.
        entries.sort_by_key(|(_, node)| node.class == "CustomEvent");
        let whole =
            entries.iter().find(|(_, node)| ["FunctionEntry", "Tunnel"].contains(&node.class));
        let mut written: Vec<(Ordinal, Code)> = Vec::new();
        if let Some((entry, node)) = whole {
            let form = if node.class == "Tunnel" { "macro" } else { "function" };
            let fields = &mut self.reader.builder.record(ordinal).fields;
            *fields.slot("form") = form.into();
            written.push((ordinal, printer.function(*entry, form, name)));
        } else if self.class_of(index).starts_with("Animation") {
            written.push((ordinal, printer.poses(name)));
        } else {
            for (entry, node) in entries {
                let event = self.event(node, ordinal);
                written.push((event, printer.function(entry, "event", &node.title())));
            }
        }
        let mut is_used = vec![false; graph.nodes.len()];
        for (function, code) in &written {
            let nodes: Vec<Node> = code.nodes.iter().map(|at| graph.nodes[*at]).collect();
            code.nodes.iter().for_each(|at| is_used[*at] = true);
            nodes.iter().for_each(|node| self.note_node(node, *function, ""));
            self.describe(*function, &nodes, Some(code));
        }
        let unused = || (0..graph.nodes.len()).filter(|at| !is_used[*at]);
        let is_cut = written.iter().any(|(_, code)| code.is_cut);
        let left_out: Vec<usize> = unused().filter(|at| !graph.is_passive(*at)).collect();
        for at in &left_out {
            self.note_node(&graph.nodes[*at], ordinal, if is_cut { "" } else { DISCONNECTED });
        }
        // The result of a function that returns nothing is there without a wire.
        let count =
            left_out.iter().filter(|at| graph.nodes[**at].class != "FunctionResult").count();
        let notes = unused().filter(|at| graph.nodes[*at].is_comment());
        let mut footer: Vec<String> = notes
            .filter_map(|at| {
                Some(format!("# {}", one_line(graph.nodes[at].text("NodeComment")?, 400)))
            })
            .collect();
        if is_cut {
            let message = format!("the graph {name} is too tangled to be written in full");
            self.reader.builder.problem(PARTLY_PARSED, None, message);
        } else if count > 0 {
            footer.push(format!("({} left out)", counted(count, "disconnected node")));
            self.reader.builder.record(ordinal).fields.push("disconnected", count as i64);
        }
        self.lay_out(ordinal, &written, &footer);
    }

    /// Adds the record of an event. Its id does not name the graph, since events move between them.
    fn event(&mut self, node: &Node<'a>, graph: Ordinal) -> Ordinal {
        let name = node.title();
        let event = self.add_function(&name, "event");
        self.reader.builder.set_parent(event, graph);
        self.bind_widget(node, event);
        event
    }

    /// Gives the graph the text of all its functions, and each event its part of that.
    fn lay_out(&mut self, graph: Ordinal, written: &[(Ordinal, Code)], footer: &[String]) {
        let builder = &mut *self.reader.builder;
        let text = written.iter().map(|(_, code)| &code.text).chain(footer).join("\n");
        if !text.is_empty() {
            builder.give_text(graph, &text);
        }
        let mut start = builder.record(graph).span.as_ref().map_or(0, |span| span.start);
        let mut events = Vec::new();
        for (event, code) in written.iter().filter(|(own, _)| *own != graph) {
            let (record, end) = (builder.record(*event), start + code.text.len() as u32);
            record.span = Some(start..end);
            events.push(record.name.clone());
            start = end + 1;
        }
        if written.len() == events.len() {
            let listed = if events.is_empty() { "no event".into() } else { some_of(&events, 8) };
            builder.record(graph).summary =
                one_line(&format!("Blueprint graph with {listed}"), 200);
        }
    }

    /// Without wires, a graph is described by the members that its nodes name.
    fn undecoded(&mut self, nodes: &[Node<'a>], error: &GraphError, ordinal: Ordinal) {
        let nodes: Vec<Node> = nodes.iter().filter(|node| !node.is_disabled()).copied().collect();
        for node in &nodes {
            let is_event = node.class.ends_with("Event");
            let from = if is_event { self.event(node, ordinal) } else { ordinal };
            if is_event {
                self.reader.builder.record(from).summary = "Blueprint event, not decoded".into();
            }
            self.note_node(node, from, "");
        }
        self.describe(ordinal, &nodes, None);
        let comments: Vec<&str> =
            nodes.iter().filter_map(|node| node.text("NodeComment")).collect();
        let record = self.reader.builder.record(ordinal);
        record.fields.push_filled("comments", comments);
        record.fields.push("undecoded", error.to_string());
        record.summary = format!("{} (not decoded: {error})", record.summary);
        let message = format!("the graph {} was not decoded: {error}", record.name);
        self.reader.builder.problem(PARTLY_PARSED, None, message);
    }

    /// Gives a function its summary, and the list of what it calls.
    fn describe(&mut self, ordinal: Ordinal, nodes: &[Node], code: Option<&Code>) {
        let calling = || nodes.iter().filter(|node| node.is_call());
        let mut calls: IndexSet<&str> = calling().filter_map(Node::member).collect();
        let record = self.reader.builder.record(ordinal);
        let steps: Vec<String> = match code {
            Some(_) => (nodes.iter().filter(|node| !node.is_pure()))
                .filter_map(|node| match node.class {
                    "VariableSet" => Some(format!("sets {}", node.title())),
                    "CallDelegate" => Some(format!("broadcasts {}", node.title())),
                    "AddDelegate" | "AssignDelegate" => Some(format!("binds {}", node.title())),
                    "SpawnActorFromClass" | "CreateWidget" => Some(node.title()),
                    _ => node.is_call().then(|| plain_name(&node.title())),
                })
                .unique()
                .collect(),
            None => {
                calls.sort_unstable();
                calls.iter().map(|name| (*name).to_owned()).collect()
            }
        };
        let first_line = || {
            let mut lines = code?.text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
            lines.nth(1).filter(|line| *line != "pass").map(|line| format!(": {line}"))
        };
        let does = match code {
            _ if steps.is_empty() => first_line().unwrap_or_default(),
            Some(_) => format!(": {}", some_of(&steps, 8)),
            None => format!(" that calls {}", some_of(&steps, 8)),
        };
        record.summary = one_line(&format!("Blueprint {}{does}", record.form()), 200);
        record.fields.push_filled("signature", code.map_or("", |code| &code.signature));
        record.fields.push_filled("calls", Vec::from_iter(calls));
    }
}
