//! What one file says about things that may lie in others. `link` turns mentions into links when
//! asked.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, Chain, Key, Ordinal, Start, path};

/// One record's use of something, as far as its own file tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mention {
    pub from: Ordinal,
    pub kind: LinkKind,
    pub target: Target,
    /// Every line on which the record says the same.
    pub lines: Vec<u32>,
}

/// What a mention names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    /// A name in code. `receiver` is what stands before it, and is empty for a bare name.
    Symbol { name: String, receiver: Chain, arguments: Option<u8> },
    /// An imported module or included file, written with `/`. It begins with `/` when its place is
    /// known.
    Module(String),
    /// A column may refer to the table about this subject, or where it is empty to any.
    Table(String),
    /// A word or path that may name something. `via` is the column or property that holds it.
    Name { text: String, naming: Naming, via: String },
    /// Prose has these words, with which a row's human name may begin.
    Title(String),
    /// A file or object that a level or asset points at. `via` is the property that holds it.
    Place { address: Box<Address>, via: String },
    /// A method or signal of the script on an object. An override may leave out the object or the
    /// name, which then come from its source.
    Member { holder: Option<Box<Address>>, name: String, via: String },
    /// Some record of the file has a property of this name, which may be a field of its script.
    Property(String),
}

/// Where a name stands, which says what it can mean.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Naming {
    /// A cell or property: a file or a class.
    Value,
    /// A path or identifier in a document: a file, a piece of code or a row.
    Written,
    /// A string in code: a file or a row.
    Literal,
    /// A number or word that can only be a row's id.
    Id,
    /// The destination of a link in a document: a file, perhaps with a heading on a second line.
    Link,
    /// A node or knot of a dialogue, which is jumped to or started.
    Jump,
    /// A command or function that a dialogue runs.
    Command,
    /// The name under which code offers a function to dialogues.
    Handler,
    /// The key of a translated text.
    Translation,
    /// One of Unity's string tables, then `/` and the key or id of an entry.
    StringTable,
    /// A shader, by the name that it declares.
    Shader,
    /// A property or uniform of a shader.
    ShaderProperty,
    /// A custom property of an object: a file, a class, a level or a row.
    Property,
    /// A scene that code loads by its name.
    Scene,
    /// A path below any `Resources` folder of Unity or Cocos.
    Resource,
    /// A path below any Cocos bundle.
    Bundle,
    /// An address or label of Unity's Addressables.
    Address,
    /// The GUID of the input actions for which Unity sends messages to an object.
    InputActions,
    /// The path of an object from the top of a scene.
    ScenePath,
    /// The name or path of an object below some other.
    Child,
    /// The path of a node, from the one that the script is on.
    Node,
    /// A tag or group of objects.
    Tag,
    /// An input action.
    Action,
}

impl Naming {
    /// Whether the name is only guessed from a function that any library might also have. The
    /// string then keeps its other meanings, such as that of a path.
    pub fn is_guess(self) -> bool {
        matches!(
            self,
            Naming::Jump
                | Naming::Translation
                | Naming::ShaderProperty
                | Naming::Bundle
                | Naming::ScenePath
                | Naming::Address
        )
    }
}

impl Target {
    /// A word or path that the property `via` holds.
    pub fn name(text: &str, naming: Naming, via: &str) -> Target {
        Target::Name { text: text.to_owned(), naming, via: via.to_owned() }
    }

    /// The key that the target is looked for under.
    pub fn key(&self) -> Key {
        match self {
            Target::Symbol { name, .. } | Target::Member { name, .. } => Key::symbol(name),
            Target::Module(uid) if uid.starts_with("uid://") => Key::id(uid),
            Target::Module(module) => Key::file(module),
            Target::Table(subject) => Key::table(subject),
            Target::Name { text, naming: Naming::Tag, .. } => Key::tag(text),
            Target::Name { text, naming: Naming::Link, .. } => {
                Key::file(text.lines().next().unwrap_or(text).trim_end_matches('/'))
            }
            Target::Name { text, .. } => Key::word(text),
            Target::Title(opening) => Key::title(opening),
            Target::Place { address, .. } => address.key(),
            Target::Property(name) => Key::property(name),
        }
    }

    /// Every key that it asks for. A Godot file that has moved is still found by its uid.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let other = match (self, self.address().map(|address| &address.start)) {
            (_, Some(Start::Resource { uid, .. })) if !uid.is_empty() => Some(Key::id(uid)),
            (Target::Name { naming: Naming::Command | Naming::InputActions, .. }, _) => {
                Some(Key::any_function())
            }
            (Target::Name { naming: Naming::Address, .. }, _) => Some(Key::any_file()),
            // A path may go on to a sub-asset, as `icons/axe/spriteFrame` does.
            (Target::Name { text, naming: Naming::Resource | Naming::Bundle, .. }, _) => {
                Some(Key::word(path::folder(text)))
            }
            (Target::Name { text, naming: Naming::Jump, .. }, _) => {
                text.rsplit_once('.').map(|(_, stitch)| Key::word(stitch))
            }
            _ => None,
        };
        std::iter::once(self.key()).chain(other)
    }

    /// The same target, where a name in it can be written with its accents joined or apart.
    pub fn in_other_spelling(&self) -> Option<Target> {
        match self {
            Target::Module(module) => path::other_spelling(module).map(Target::Module),
            Target::Name { text, naming, via } => Some(Target::Name {
                text: path::other_spelling(text)?,
                naming: *naming,
                via: via.clone(),
            }),
            _ => None,
        }
    }

    /// A target that the property `via` points at.
    pub fn place(address: impl Into<Address>, via: &str) -> Target {
        Target::Place { address: Box::new(address.into()), via: via.to_owned() }
    }

    /// The address of a target that is a place.
    pub fn address(&self) -> Option<&Address> {
        if let Target::Place { address, .. } = self { Some(address) } else { None }
    }

    /// The column or property that holds it.
    pub fn via(&self) -> Option<&str> {
        match self {
            Target::Name { via, .. } | Target::Place { via, .. } | Target::Member { via, .. } => {
                Some(via.as_str()).filter(|via| !via.is_empty())
            }
            _ => None,
        }
    }
}

/// How one record uses another.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkKind {
    /// Derives from the type or implements it.
    Extends,
    /// Replaces or implements the function.
    Overrides,
    /// Calls the function or constructs the type.
    Calls,
    /// Assigns to the field, or holds a saved value for it.
    Writes,
    /// Reads the field, names the type or passes the function on.
    Uses,
    /// Imports or includes it.
    Imports,
    /// Holds its id, path or name as a value.
    Refers,
    /// Names it in a document.
    Mentions,
    /// Is a placed copy of the prefab, scene or template.
    Instances,
    /// Runs the script.
    Attaches,
}

impl LinkKind {
    /// Every kind of link.
    pub(crate) const ALL: [LinkKind; 10] = {
        use LinkKind::*;
        [Extends, Overrides, Calls, Writes, Uses, Imports, Refers, Mentions, Instances, Attaches]
    };

    /// The kind as JSON and the query language spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            LinkKind::Extends => "extends",
            LinkKind::Overrides => "overrides",
            LinkKind::Calls => "calls",
            LinkKind::Writes => "writes",
            LinkKind::Uses => "uses",
            LinkKind::Imports => "imports",
            LinkKind::Refers => "refers",
            LinkKind::Mentions => "mentions",
            LinkKind::Instances => "instances",
            LinkKind::Attaches => "attaches",
        }
    }
}

impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// How sure a link is, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// An id, a path or a resolved type says so.
    Declared,
    /// A convention says so, and the link gives the reason.
    Inferred,
    /// The name matches and nothing more is known.
    Possible,
}
