//! The roles, places and flags that a rule can name.

use schemars::JsonSchema;
use serde::Deserialize;

/// What a node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Defines a namespace.
    Namespace,
    /// Defines a type.
    Type,
    /// Defines a function.
    Function,
    /// Defines a field, a constant or a global variable.
    Field,
    /// Defines an event or signal.
    Event,
    /// A block whose definitions belong to `owner`.
    Extension,
    /// A local variable or parameter.
    Local,
    /// Gives `bases` to `owner`, or else to the enclosing type or file.
    Base,
    /// Imports `module` or `name`.
    Import,
    /// Names the definition that stands for the file.
    Main,
    /// Assigns to `name`.
    Write,
    /// `name` refers to nothing, as a label or a named argument does.
    Label,
    /// Uses the member `name` of `of`, or else of the current object, whatever else the node does.
    Use,
    /// Calls a constructor of the type of `of`, or of `type`, or else of the current object, with
    /// `args`.
    Construct,
    /// The text in `name` names a scene, a resource, a tag or an action, as `means` says.
    Names,
    /// Applies the operator `name` to `of`. `params` selects all of its operands.
    Operator,
    /// `name` is text that is not parsed, such as a macro's body. Its words but `params` are uses.
    Tokens,
    /// The type parameter `name` of the enclosing definition derives from `type`.
    Constraint,
    /// The function `of` returns `value`.
    Returns,
    /// The condition `of` holds in `body`, or in the rest of `until`.
    Guard,
    /// A condition that holds if the variable `name` is of `type`.
    Test,
    /// A condition that holds if each of `of` does.
    All,
    /// A condition that holds if any of `of` does.
    Any,
    /// The node of a scene at the path in `name`.
    Node,
    /// The member `name` of `of`. It is also a call if it has `args`.
    Member,
    /// A call of `of`.
    Call,
    /// A value of `type`. It is also a construction if it has `args`.
    Instance,
    /// An element of the container `of`.
    Element,
    /// Has the value of `of`.
    Same,
    /// An expression that loads `module`.
    Load,
}

/// Where a node stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Context {
    /// In the file itself or a namespace.
    Top,
    /// In the body of a type.
    Type,
    /// In the body of a function.
    Function,
    /// In the initial value of a field.
    Value,
}

/// A further fact about the node that a rule fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    /// The definition holds everything in the file.
    WholeFile,
    /// The definition has its file's name, and is what the file exports.
    NamedAfterFile,
    /// The definition holds what follows it.
    RestOfFile,
    /// No other file can name the definition.
    Private,
    /// The definition is private if it is wrapped in one of the `extents`, as in Lua's `local`.
    PrivateIfWrapped,
    /// The definition is a key of a table or object, which a bare name never means.
    MemberOnly,
    /// The definition begins where its line does, with a keyword that belongs to the node above.
    WholeLine,
    /// The definition is the item alone, not the node that lists it.
    ItemOnly,
    /// A field with a body, in which variables are local.
    HasLocals,
    /// A function with no body, defined elsewhere.
    Declaration,
    /// The type's members can be named without it.
    Unscoped,
    /// The function is called as a member of its first parameter.
    Extension,
    /// The field belongs to the type of the method that it is written in, if `of` is missing or the
    /// current object.
    Assigned,
    /// A field whose value is a loaded module is an import instead.
    MayImport,
    /// The member or instance is called, though its arguments cannot be counted.
    Called,
    /// The member is assigned to.
    Written,
    /// The member's name stands in a string.
    ByName,
    /// The member's name stands in a string, and may be a method of any type.
    Message,
    /// What is called is the type of an attribute.
    Attribute,
    /// The member or constructor is the base type's.
    OfBase,
    /// The local variable is an element of `value`, or the expression is an element of the member.
    Element,
    /// The local variable is what a loop over `value` yields.
    Item,
    /// The local variable is a key of `value`.
    Key,
    /// The parameter takes any number of values of its `type`.
    Variadic,
    /// Several nodes of `type` are a tuple.
    Tuple,
    /// The local variable exists already, and gets another value here.
    Reassigns,
    /// With `reassigns`: the variable is new if it does not exist.
    MayDeclare,
    /// The local variable exists already, and gets a type here.
    Retype,
    /// The local variable is declared in `args`, and the function `value` tells its type.
    Argument,
    /// The local variable is a parameter of a lambda, which has the type of `value` or `argument`.
    Input,
    /// The local variable is a parameter, which an annotation finds by its name.
    Parameter,
    /// The condition, or that of the guard, is turned into its opposite.
    Negated,
    /// The operator also assigns, and its last `=` is no part of its name.
    Compound,
    /// The import holds for the whole project. The definition is the file's, and the rule does
    /// not apply to a local variable.
    Global,
    /// The definition is named after its file's path.
    NamedAsFile,
    /// The import makes all members of its target visible.
    Open,
    /// The import binds no name.
    Unnamed,
    /// The last part of the import's `module` is a name in that module.
    LastIsName,
    /// The import binds the first part of its `module`, as Python's `import a.b` does.
    FirstIsName,
    /// The import's `module` lies below the importing one.
    Submodule,
}
