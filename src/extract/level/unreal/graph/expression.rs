//! Folds pure nodes into expressions.

use itertools::Itertools;

use super::literal;
use super::node::{Node, one_word, plain_name};
use super::printer::{Expression, Printer};
use super::wires::Port;

/// An expression that nests deeper is cut.
const MAX_DEPTH: usize = 64;
/// What following one wire costs of the graph's budget.
const INPUT_COST: usize = 8;
/// A longer expression is given a name if it is used more than once.
const MAX_REPEATED_CHARS: usize = 44;

/// How the functions of the engine's libraries begin that the editor draws as operators.
const OPERATORS: [(&str, &str); 17] = [
    ("Add_", "+"),
    ("Subtract_", "-"),
    ("Multiply_", "*"),
    ("Divide_", "/"),
    ("Percent_", "%"),
    ("Less_", "<"),
    ("LessEqual_", "<="),
    ("Greater_", ">"),
    ("GreaterEqual_", ">="),
    ("EqualEqual_", "=="),
    ("NotEqual_", "!="),
    ("BooleanAND", "and"),
    ("BooleanOR", "or"),
    ("BooleanXOR", "xor"),
    ("And_Int", "&"),
    ("Or_Int", "|"),
    ("Concat_StrStr", "+"),
];

impl Printer<'_> {
    /// What an input gets, from its wire or as a literal.
    pub(super) fn input(&mut self, port: Port, depth: usize) -> Expression {
        let graph = self.graph;
        if depth > MAX_DEPTH || !graph.spend(INPUT_COST * (1 + graph.pin(port).links.len())) {
            return Expression::simple("…");
        }
        if !graph.parts(port).is_empty() {
            let mut members = graph.parts(port).iter().map(|part| {
                format!("{}: {}", self.member_name(*part), self.input(*part, depth + 1).text)
            });
            return Expression::simple(format!("{{{}}}", members.join(", ")));
        }
        let package = graph.nodes[port.node].package;
        let mut values: Vec<Expression> = (graph.ends(port).into_iter())
            .map(|end| match graph.pin(end) {
                pin if pin.is_output => self.output(end, depth + 1),
                pin => Expression::simple(literal::of(pin, package)),
            })
            .collect();
        match values.len() {
            0 => Expression::simple(literal::of(graph.pin(port), package)),
            1 => values.remove(0),
            // A call may have several targets.
            _ => Expression::simple(format!("[{}]", values.iter().map(|own| &own.text).join(", "))),
        }
    }

    /// What the input with this name gets.
    pub(super) fn named_input(&mut self, node: usize, name: &str, depth: usize) -> Expression {
        let pin = self.graph.nodes[node].pin(name);
        pin.map_or(Expression::simple("?"), |pin| self.input(Port { node, pin }, depth))
    }

    /// The name of a struct's member, whose pin is named after the struct's pin too.
    fn member_name(&self, part: Port) -> String {
        let name = &self.graph.pin(part).name;
        let own = (self.graph.parent(part))
            .and_then(|parent| name.strip_prefix(&self.graph.pin(parent).name)?.strip_prefix('_'));
        one_word(own.unwrap_or(name))
    }

    fn output(&mut self, port: Port, depth: usize) -> Expression {
        let graph = self.graph;
        if let Some(parent) = graph.parent(port).filter(|_| depth <= MAX_DEPTH) {
            let whole = self.output(parent, depth + 1).operand();
            return Expression::simple(format!("{whole}.{}", self.member_name(port)));
        }
        let (node, pin) = (&graph.nodes[port.node], graph.pin(port));
        if !node.is_pure() {
            return Expression::simple(match node.class {
                _ if node.is_entry() && pin.name == "OutputDelegate" => node.title(),
                "VariableSet" => self.member(port.node, depth),
                _ if self.own.running.contains(&port.node) && node.class != "Timeline" => {
                    self.output_name(port)
                }
                _ => format!("{}.{}", one_word(&node.title()), one_word(&pin.name)),
            });
        }
        let value = self.pure(port.node, depth);
        let is_whole = match node.class {
            "DynamicCast" | "ClassDynamicCast" if pin.name == "bSuccess" => {
                return Expression::compound(format!("{} != None", value.operand()));
            }
            "DynamicCast" | "ClassDynamicCast" | "VariableGet" => true,
            "GetClassDefaults" => false,
            _ => !is_break(node) && (pin.name == "ReturnValue" || node.data_pins(true).len() <= 1),
        };
        if is_whole {
            value
        } else {
            Expression::simple(format!("{}.{}", value.operand(), one_word(&pin.name)))
        }
    }

    /// The name under which an output of a node that runs is kept.
    pub(super) fn output_name(&mut self, port: Port) -> String {
        let name = &self.graph.pin(port).name;
        let wanted = match name.as_str() {
            "ReturnValue" | "AsyncTaskProxy" => result_name(&self.graph.nodes[port.node]),
            "Array Element" => "Item".into(),
            "Array Index" => "Index".into(),
            _ => one_word(name),
        };
        self.name(port, &wanted)
    }

    fn pure(&mut self, node: usize, depth: usize) -> Expression {
        if let Some(known) = self.own.values.get(&node) {
            return known.clone();
        }
        // This is what a wire gets that leads back to the node.
        self.own.values.insert(node, Expression::simple("…"));
        self.visit(node);
        let mut value = self.computed(node, depth);
        self.graph.spend(value.text.len() / 8);
        if self.graph.is_shared(node) && value.text.len() > MAX_REPEATED_CHARS {
            let wanted = result_name(&self.graph.nodes[node]);
            let name = self.name(Port { node, pin: usize::MAX }, &wanted);
            self.own.definitions.push(format!("{name} = {}", value.text));
            value = Expression::simple(name);
        }
        self.own.values.insert(node, value.clone());
        value
    }

    fn computed(&mut self, at: usize, depth: usize) -> Expression {
        let node = &self.graph.nodes[at];
        let inputs = node.data_pins(false);
        let input = |own: &mut Self, pin: usize| own.input(Port { node: at, pin }, depth);
        let built_in = node.member().filter(|_| is_of_engine(node)).unwrap_or_default();
        if let Some(operator) = operator(node, built_in) {
            let operands = inputs.iter().filter(|pin| node.pins[**pin].name != "ErrorTolerance");
            let mut operands = operands.map(|pin| input(self, *pin).operand());
            return Expression::compound(operands.join(&format!(" {operator} ")));
        }
        let is_passed_on = is_break(node)
            || node.class == "EnumLiteral"
            || built_in.starts_with("MakeLiteral")
            || built_in.starts_with("Conv_")
                && inputs.iter().skip(1).all(|pin| !self.is_given(Port { node: at, pin: *pin }));
        Expression::simple(match (node.class, inputs.as_slice()) {
            (_, [first, ..]) if is_passed_on => return input(self, *first),
            (_, [only]) if built_in == "Not_PreBool" => {
                return Expression::compound(format!("not {}", input(self, *only).operand()));
            }
            ("Self", _) => "self".into(),
            ("VariableGet", _) => self.member(at, depth),
            ("Literal", _) => node.object_name("ObjectRef").unwrap_or("None").into(),
            ("CreateDelegate", _) => {
                self.target(at, depth) + node.text("SelectedFunctionName").unwrap_or("None")
            }
            ("DynamicCast" | "ClassDynamicCast", _) => self.cast(at, depth),
            ("MakeArray", _) => {
                format!("[{}]", inputs.iter().map(|pin| input(self, *pin).text).join(", "))
            }
            ("GetArrayItem", [array, index]) => {
                format!("{}[{}]", input(self, *array).operand(), input(self, *index).text)
            }
            (class, []) if class.starts_with("GetSubsystem") || class.ends_with("Subsystem") => {
                format!("{class}<{}>()", node.object_name("CustomClass").unwrap_or_default())
            }
            _ => self.call(at, &node.call_name(), depth),
        })
    }

    /// `Cast<Hero>(Other)`.
    pub(super) fn cast(&mut self, at: usize, depth: usize) -> String {
        let node = &self.graph.nodes[at];
        let class = node.object_name("TargetType").unwrap_or("?");
        let first = node.data_pins(false).first().copied();
        let value = first.map(|pin| self.input(Port { node: at, pin }, depth).text);
        format!(
            "Cast<{}>({})",
            class.strip_suffix("_C").unwrap_or(class),
            value.unwrap_or_default()
        )
    }

    /// The node's variable or dispatcher, with the object that has it.
    pub(super) fn member(&mut self, node: usize, depth: usize) -> String {
        let (own, target) = (&self.graph.nodes[node], self.target(node, depth));
        let name = own.title();
        self.graph.spend(target.len() + name.len());
        let is_hidden = target.is_empty() && !own.is_local() && self.own.parameters.contains(&name);
        if is_hidden { format!("self.{name}") } else { target + &name }
    }

    /// The object that a node acts on and a dot, or nothing if that is the Blueprint itself.
    fn target(&mut self, node: usize, depth: usize) -> String {
        let port = self.graph.nodes[node].pin("self").map(|pin| Port { node, pin });
        let wired = port.filter(|port| !self.graph.pin(*port).links.is_empty());
        let target = wired.map(|port| self.input(port, depth).operand());
        target.filter(|target| target != "self").map_or(String::new(), |target| target + ".")
    }

    /// `Target.name(arguments)`.
    pub(super) fn call(&mut self, node: usize, name: &str, depth: usize) -> String {
        format!("{}{name}({})", self.target(node, depth), self.arguments(node, depth))
    }

    /// The inputs of a node. Of a long list, those that nobody has touched are left out.
    fn arguments(&mut self, at: usize, depth: usize) -> String {
        let node = &self.graph.nodes[at];
        let mut pins = node.data_pins(false);
        // A task's name only tells it from others in the debugger.
        pins.retain(|pin| {
            node.pins[*pin].name != "TaskInstanceName"
                || self.is_given(Port { node: at, pin: *pin })
        });
        let count = pins.iter().filter(|pin| !node.pins[**pin].is_advanced).count();
        let is_short = count <= 2;
        // The keys of a format and the cases of a choice mean nothing without their names.
        let is_keyed = ["FormatText", "Select", "MakeStruct", "MakeMap"].contains(&node.class);
        let mut written = Vec::new();
        for (place, pin) in pins.into_iter().enumerate() {
            let (port, own) = (Port { node: at, pin }, &node.pins[pin]);
            let is_flag = own.category == "bool" && own.links.is_empty();
            // A default says something where it is what the node is about, as a delay's time is.
            let is_telling = (is_short
                || ["A", "B"].contains(&own.name.as_str()) && node.is_call())
                && !own.is_advanced
                && (!is_flag || node.is_call() && node.text("ProxyFactoryFunctionName").is_none())
                && !["object", "struct", "class", "interface", "name"]
                    .contains(&own.category.as_str());
            if !(self.is_given(port) || is_telling || node.class == "Select") {
                continue;
            }
            let (name, value) = (one_word(&own.name), self.input(port, depth).text);
            let is_plain = !own.links.is_empty() || own.object.is_some() || node.is_call();
            let is_in_place = name == "Format"
                || place == written.len()
                    && !is_keyed
                    && is_plain
                    && (place == 0 || is_short)
                    && (!is_flag || count == 1);
            written.push(if is_in_place { value } else { format!("{name}: {value}") });
        }
        written.join(", ")
    }

    /// Whether an input has a wire, or a value other than its default.
    fn is_given(&self, port: Port) -> bool {
        let pin = self.graph.pin(port);
        !pin.links.is_empty() || !literal::is_default(pin) || !self.graph.parts(port).is_empty()
    }
}

/// Whether the node's function is in one of the engine's own libraries.
fn is_of_engine(node: &Node) -> bool {
    let class = node.member_class();
    class
        .map(|class| node.package.name_of(class))
        .is_some_and(|class| class.starts_with("Kismet") || class == "BlueprintGameplayTagLibrary")
}

fn operator(node: &Node, function: &str) -> Option<&'static str> {
    match node.class {
        "EnumEquality" => Some("=="),
        "EnumInequality" => Some("!="),
        _ => OPERATORS.iter().find(|(start, _)| function.starts_with(start)).map(|(_, sign)| *sign),
    }
}

/// Whether the node's outputs are the members of its one input.
fn is_break(node: &Node) -> bool {
    let is_named_so = node.member().is_some_and(|name| name.starts_with("Break"));
    node.class == "BreakStruct"
        || is_named_so && node.data_pins(false).len() == 1 && node.pin("ReturnValue").is_none()
}

/// A name for what a node gives, such as `actorLocation` for `GetActorLocation`.
fn result_name(node: &Node) -> String {
    let title = plain_name(&node.title());
    let is_operator = node.member().is_some_and(|name| operator(node, name).is_some());
    let stem = ["Get", "Make", "Break", "Create", "Spawn"].iter().find_map(|verb| {
        title.strip_prefix(verb).filter(|rest| rest.starts_with(char::is_uppercase))
    });
    let mut letters = if is_operator { "value" } else { stem.unwrap_or(&title) }.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
