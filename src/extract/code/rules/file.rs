//! The shape of a language's `rules.toml`.
//!
//! A list of node kinds or words is written as one string, with spaces between the items.

use std::collections::BTreeMap;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::roles::{Context, Flag, Role};
use crate::extract::code::selector::Selector;
use crate::record::{Kind, Naming};

/// A language's `rules.toml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RulesFile {
    /// Which kinds of node are names, blocks, literals and so on.
    pub nodes: NodeClasses,
    /// The language's special words.
    pub words: Words,
    /// What is blanked before parsing.
    pub prepare: Option<Prepare>,
    /// How comments declare types.
    pub annotations: Option<Annotations>,
    /// Definitions that the grammar cannot see, found in the text.
    pub patterns: Vec<TextPattern>,
    /// The rules for kinds of node. For each node and each group of roles, the first rule that fits
    /// applies.
    pub rules: Vec<Rule>,
}

/// Lists of node kinds, by what those nodes are.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeClasses {
    /// Names that refer to something.
    pub names: String,
    /// Qualified and generic names, which are read as the names in them.
    pub paths: String,
    /// The type arguments of a path.
    pub type_arguments: String,
    /// Nodes at whose end local variables go out of scope.
    pub blocks: String,
    /// Functions with no name.
    pub lambdas: String,
    /// Nodes around a definition that belong to it, such as `export` or `template`.
    pub extents: String,
    /// Nodes in which nothing is defined or used.
    pub opaque: String,
    /// Strings and numbers, which may be a file's path or a row's id.
    pub literals: String,
    /// A selector that finds something from a name or path that can only be a type's.
    pub types: Selector,
    /// The nodes that the step `~` passes through, each with the mark that it adds to a type, such
    /// as `*`.
    pub wrappers: BTreeMap<String, String>,
}

/// Lists of words that have a special meaning.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Words {
    /// Names of the current object.
    pub this: String,
    /// Names of the current object's base, such as `super`.
    pub base: String,
    /// Types that are inferred from the value, such as `var`.
    pub inferred: String,
    /// Names of the table that holds all globals, such as `_G`.
    pub globals: String,
    /// Built-in types, to which no project can give an operator.
    pub primitives: String,
}

/// What is overwritten with spaces before parsing, because the grammar would stumble over it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prepare {
    /// All comments.
    pub comments: bool,
    /// `#if` lines, and the later branches of an `#if` that splits a construct.
    pub conditionals: bool,
    /// Macros in upper case that stand where the grammar wants a keyword or nothing.
    pub macros: bool,
    /// Macros that describe the next definition, and are kept as its attributes.
    pub attribute_macros: Option<Pattern>,
    /// Finds, as its first group, the names that those macros use.
    pub attribute_names: Option<Pattern>,
    /// Macros that are always blanked, with their arguments.
    pub ignored_macros: Option<Pattern>,
    /// Any other text to blank: the first group, or else the whole match.
    pub blank: Option<Pattern>,
    /// If given, only the first group of each match is parsed.
    pub embedded: Option<Pattern>,
    /// Text that the parser sees as plain letters, and the rules as it is: the first group.
    pub disguise: Option<Pattern>,
    /// If the file does not parse, it is tried again without the line ends inside brackets.
    pub join_brackets: bool,
    /// Texts in which a line of code can stand for `%`. If the file does not parse, it is tried
    /// again without the statements that parse in none of them.
    pub line_contexts: Vec<String>,
}

/// Regular expressions that find types in the comment above a declaration.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Annotations {
    /// A parameter, with the groups `name` and `type`.
    pub param: Pattern,
    /// A variable, with the group `type`.
    pub variable: Pattern,
    /// A function's result, with the group `type`.
    pub returns: Pattern,
    /// A class, with the group `name` and perhaps `bases`.
    pub class: Option<Pattern>,
    /// A field of that class, with the groups `name` and `type`.
    pub field: Option<Pattern>,
}

/// A regular expression that finds definitions in the text.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TextPattern {
    /// The expression. It has the group `name`, and may have `type` and `doc`.
    pub regex: Pattern,
    /// The kind of record that a match becomes.
    pub kind: Kind,
    /// The language's own word for the definition.
    pub form: String,
    /// Whether the definition holds everything else in the file.
    #[serde(default)]
    pub whole_file: bool,
}

/// What one kind of node means.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["on", "is"]))]
pub struct Rule {
    /// The kinds of node that the rule is for.
    pub on: String,
    /// The role that the node plays.
    pub is: Option<Role>,
    /// The rule applies once for each node that this finds. The step `$` then stands for that node.
    pub each: Selector,
    /// The rule applies only if this finds something.
    #[serde(rename = "if")]
    pub only_if: Selector,
    /// The rule applies only if this finds nothing.
    pub unless: Selector,
    /// The rule applies only if this matches the text of `if`, or of the node where there is no
    /// `if`. Its groups `owner` and `name`, if it has them, split the name of a definition.
    pub matches: Option<Pattern>,
    /// The rule applies only if this matches the few characters before the node. It is for tokens
    /// that the tree leaves out.
    pub follows: Option<Pattern>,
    /// The rule applies only if this matches the few characters after the node.
    pub precedes: Option<Pattern>,
    /// The rule applies only in these places.
    pub within: Vec<Context>,

    /// The language's own word for a definition. By default it is the node's kind without its last
    /// word.
    pub form: String,
    /// Text to put before `name`. It is the whole name where the grammar has no node for one.
    pub prefix: String,
    /// An ending of a definition's name that its uses leave out. The whole name stays a handle.
    pub suffix: String,
    /// The name that is defined or used.
    pub name: Selector,
    /// The type that a definition belongs to, where it is written outside that type's body.
    pub owner: Selector,
    /// The receiver of a member, the function of a call or the container of an element. For a
    /// local, it is the pattern that unpacks `value`.
    pub of: Selector,
    /// A declared or returned type. Several nodes are joined. A call with one returns a list of it.
    #[serde(rename = "type")]
    pub type_: Selector,
    /// The initial value of a field or local. For a call, it is the argument whose type the call
    /// returns.
    pub value: Selector,
    /// The parameters of a function.
    pub params: Selector,
    /// The list of a call's arguments. For a local, it is the list that declares it.
    pub args: Selector,
    /// The names of the type parameters.
    pub type_params: Selector,
    /// The base types.
    pub bases: Selector,
    /// The attributes or decorators.
    pub attributes: Selector,
    /// The body, before which the signature ends. For a reassigned local, it is the code in which
    /// the new value is certain, and for a guard the code in which its condition holds.
    pub body: Selector,
    /// The last part of the signature, where a body may be missing. For a guard, it is the block in
    /// whose rest the condition holds.
    pub until: Selector,
    /// A documentation string.
    pub doc: Selector,
    /// The imported file. Several nodes are joined as folders.
    pub module: Selector,
    /// The name under which an import is known. For a private type, it is a string that names the
    /// type better than its variable does.
    pub alias: Selector,
    /// What the text in `name` names, for the role `names`.
    pub means: Option<Naming>,
    /// Further facts about the node.
    pub flags: Vec<Flag>,
}

/// A regular expression.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pattern(#[schemars(with = "String")] pub Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Pattern, regex::Error> {
        Regex::new(&text).map(Pattern)
    }
}

impl Rule {
    /// Whether the rule has this flag.
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    /// All of the rule's selectors, for compiling them.
    pub(super) fn selectors(&mut self) -> [&mut Selector; 18] {
        [
            &mut self.each,
            &mut self.only_if,
            &mut self.unless,
            &mut self.name,
            &mut self.owner,
            &mut self.of,
            &mut self.type_,
            &mut self.value,
            &mut self.params,
            &mut self.args,
            &mut self.type_params,
            &mut self.bases,
            &mut self.attributes,
            &mut self.body,
            &mut self.until,
            &mut self.doc,
            &mut self.module,
            &mut self.alias,
        ]
    }
}
