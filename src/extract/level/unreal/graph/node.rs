//! One node of a graph: what it is called, and what part it plays in the order of execution.

use crate::extract::level::unreal::package::{
    Export, Package, Pin, Property, Reference, authored_name,
};
use crate::extract::level::unreal::values::{object, text};
use crate::util::text::{is_listed, one_line};

/// The properties by which a node names a function, event, variable or dispatcher.
const MEMBER_REFERENCES: [&str; 4] =
    ["FunctionReference", "EventReference", "VariableReference", "DelegateReference"];
/// The properties that tell a node from the others of its class.
const SUBJECTS: &str = "\
    InputActionName InputAxisName InputAction InputKey AxisKey CacheName NameOfCache \
    EditorStateMachineGraph";
/// The members of an animation node that say what it plays.
const POSE_SUBJECTS: &str = "Sequence BlendSpace SlotName PoseAsset";

/// A node of a graph.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The package that holds it.
    pub package: &'a Package,
    /// Its properties.
    pub export: &'a Export,
    /// Its class, without the prefix `K2Node_`.
    pub class: &'a str,
    /// Its pins, of which there are none if they could not be read.
    pub pins: &'a [Pin],
}

impl<'a> Node<'a> {
    /// The node that is the export at `index`.
    pub fn new(package: &'a Package, index: usize) -> Self {
        let export = &package.exports[index];
        let class = export.class.map_or("", |class| package.name_of(class));
        let class = class.rsplit("K2Node_").next().unwrap_or(class);
        Node { package, export, class, pins: export.pins.as_deref().unwrap_or_default() }
    }

    /// The text of a property.
    pub fn text(&self, property: &str) -> Option<&'a str> {
        text(self.export.property(property)).filter(|text| !text.is_empty() && *text != "None")
    }

    /// The name of the object that a property refers to.
    pub fn object_name(&self, property: &str) -> Option<&'a str> {
        object(self.export.property(property)).map(|object| self.package.name_of(object))
    }

    /// Whether a boolean property is set.
    pub fn is_set(&self, property: &str) -> bool {
        self.export.property(property) == Some(&Property::Bool(true))
    }

    /// The struct by which the node names a member.
    pub fn member_reference(&self) -> Option<&'a Property> {
        MEMBER_REFERENCES.iter().find_map(|property| self.export.property(property))
    }

    /// The name of the function, event, variable or dispatcher that the node is about.
    pub fn member(&self) -> Option<&'a str> {
        let named = || text(self.member_reference()?.field("MemberName"));
        self.text("ProxyFactoryFunctionName").or_else(named).or(self.text("EventSignatureName"))
    }

    /// The class that has that member. It is not saved for the Blueprint's own and inherited ones.
    pub fn member_class(&self) -> Option<Reference> {
        let named = |name| object(self.member_reference()?.field(name));
        let mut own = ["ProxyFactoryClass", "EventSignatureClass"].into_iter();
        own.find_map(|name| object(self.export.property(name)))
            .or_else(|| named("MemberParent").or(named("MemberParentClass")))
    }

    /// A part of the reference to the macro that the node is an instance of.
    pub fn macro_part(&self, name: &str) -> Option<&'a Property> {
        self.export.property("MacroGraphReference")?.field(name)
    }

    /// The name of the macro that the node is an instance of.
    pub fn macro_name(&self) -> Option<&'a str> {
        let saved = object(self.macro_part("MacroGraph").or(self.export.property("MacroGraph")));
        let by_path = || text(self.macro_part("MacroGraphName"));
        saved.map(|graph| self.package.name_of(graph)).or_else(by_path)
    }

    /// The name of the macro, if it is one of the engine's. A project's own may mean anything.
    pub fn standard_macro(&self) -> Option<&'a str> {
        let library = self.package.path_of(object(self.macro_part("GraphBlueprint"))?);
        self.macro_name().filter(|_| library.starts_with("/Engine/"))
    }

    /// The place among the pins of the one with this name.
    pub fn pin(&self, name: &str) -> Option<usize> {
        self.pins.iter().position(|pin| pin.name.eq_ignore_ascii_case(name))
    }

    /// The places of the execution pins on one side.
    pub fn exec_pins(&self, is_output: bool) -> impl Iterator<Item = usize> + use<'a> {
        let pins = self.pins.iter().enumerate();
        pins.filter(move |(_, pin)| pin.is_exec() && pin.is_output == is_output).map(|(at, _)| at)
    }

    /// The places of the visible data pins on one side, without the target. A struct that is split
    /// counts as one pin.
    pub fn data_pins(&self, is_output: bool) -> Vec<usize> {
        let split: rustc_hash::FxHashSet<_> =
            self.pins.iter().filter_map(|pin| pin.parent).collect();
        let is_data = |pin: &Pin| {
            pin.is_output == is_output
                && !pin.is_exec()
                && pin.parent.is_none()
                && !(pin.name == "WorldContextObject" && pin.links.is_empty())
                && (!pin.is_hidden || !pin.links.is_empty() || split.contains(&pin.id))
                && !["self", "outputdelegate"].iter().any(|own| pin.name.eq_ignore_ascii_case(own))
        };
        (0..self.pins.len()).filter(|at| is_data(&self.pins[*at])).collect()
    }

    /// Whether the node only computes a value, whenever another node needs it.
    pub fn is_pure(&self) -> bool {
        !self.pins.iter().any(Pin::is_exec) && self.class != "Tunnel"
    }

    /// Whether the compiler skips the node, as it does the placeholders in a new graph.
    pub fn is_disabled(&self) -> bool {
        self.text("EnabledState").is_some_and(|state| state.ends_with("Disabled"))
            || self.export.property("bIsNodeEnabled") == Some(&Property::Bool(false))
    }

    /// Whether execution can start at the node.
    pub fn is_entry(&self) -> bool {
        let starts =
            self.exec_pins(true).next().is_some() && self.exec_pins(false).next().is_none();
        !self.is_disabled() && (starts || self.class == "Tunnel" && self.is_set("bCanHaveOutputs"))
    }

    /// Whether the node's variable belongs to a function, and not to the class.
    pub fn is_local(&self) -> bool {
        let scope = self.member_reference().and_then(|member| member.field("MemberScope"));
        text(scope).is_some_and(|function| !function.is_empty())
    }

    /// Whether the node calls a function.
    pub fn is_call(&self) -> bool {
        !["FunctionEntry", "FunctionResult"].contains(&self.class)
            && ["FunctionReference", "ProxyFactoryFunctionName"]
                .iter()
                .any(|property| self.export.property(property).is_some())
    }

    /// Whether the node is a comment box.
    pub fn is_comment(&self) -> bool {
        self.class.ends_with("_Comment")
    }

    /// What the node is called: the name of its member, or else of its class.
    pub fn title(&self) -> String {
        let bound = || {
            let owner = self.text("ComponentPropertyName").or(self.object_name("EventOwner"))?;
            Some(format!("{owner}_{}", self.text("DelegatePropertyName")?))
        };
        let class = self.class.rsplit("Node_").next().unwrap_or(self.class);
        let named = match self.class {
            "CustomEvent" => self.text("CustomFunctionName"),
            "Timeline" => self.text("TimelineName"),
            "SpawnActorFromClass" => Some("SpawnActor"),
            "GenericCreateObject" => Some("ConstructObject"),
            "MakeStruct" | "BreakStruct" => self.object_name("StructType"),
            _ => self.macro_name(),
        };
        let title = named
            .map(String::from)
            .or_else(bound)
            .or_else(|| Some(format!("{}_{}", class.trim_end_matches("Event"), self.subject()?)))
            .unwrap_or_else(|| self.member().unwrap_or(class).to_owned());
        one_line(&title, 200)
    }

    /// What a call of the node is written as.
    pub fn call_name(&self) -> String {
        let name = if self.is_call() { plain_name(&self.title()) } else { one_word(&self.title()) };
        match self.class {
            "CallParentFunction" => format!("Super.{name}"),
            "AddComponent" => {
                format!("{name}<{}>", self.object_name("TemplateType").unwrap_or("?"))
            }
            _ => name,
        }
    }

    fn subject(&self) -> Option<&'a str> {
        let own = self.export.properties.iter().filter(|(name, _)| is_listed(SUBJECTS, name));
        let pose = match self.export.property("Node") {
            Some(Property::Struct(fields)) => fields.as_slice(),
            _ => &[],
        };
        let mut all = own.chain(pose.iter().filter(|(name, _)| is_listed(POSE_SUBJECTS, name)));
        all.find_map(|(_, value)| {
            let named = object(Some(value)).map(|object| self.package.name_of(object));
            named.or(text(value.field("KeyName").or(Some(value))))
        })
    }
}

/// A name as one word, without the prefix that only tells a function from its C++ twin.
pub fn plain_name(name: &str) -> String {
    let name = authored_name(name);
    let name = ["K2_", "BP_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    one_word(name)
}

/// A name without its spaces.
pub fn one_word(name: &str) -> String {
    authored_name(name).split_whitespace().collect()
}
