//! Reads an uncooked Unreal Engine package (`.uasset`, `.umap`): its objects, their properties and
//! what they refer to.
//!
//! Nothing here knows what a Blueprint or a map means. Every file states its own version, and none
//! is trusted: work and memory stay proportional to the size of the file.

mod content;
mod context;
mod cursor;
#[cfg(test)]
pub mod fixture;
mod objects;
mod pins;
mod summary;
mod tags;
#[cfg(test)]
mod tests;
mod values;
mod version;

use context::Context;
use summary::Summary;
pub use tags::authored_name;

/// The first bytes of every package.
pub const MAGIC: [u8; 4] = [0xC1, 0x83, 0x2A, 0x9E];

/// The longest chain of outers that is kept. An object's outer is the object that holds it, and
/// real chains have about ten links.
const MAX_OUTERS: usize = 64;

/// Reads a whole package.
///
/// Damage to the tables at the start of the file is an error. Damage within an object only marks
/// that object as partly read.
pub fn read(bytes: &[u8]) -> Result<Package, PackageError> {
    let summary = Summary::read(bytes)?;
    let context = Context::read(bytes, &summary)?;
    let (mut package, bodies) = objects::read(bytes, &summary, &context)?;
    for (index, body) in bodies.into_iter().enumerate() {
        let content = content::read(&context, &package, index, body);
        let export = &mut package.exports[index];
        export.properties = content.properties;
        export.rows = content.rows;
        export.pins = content.pins;
        export.is_partly_read = !content.is_complete;
    }
    if !context.has(version::PINS_IN_NODES) {
        pins::gather_exports(&mut package);
    }
    Ok(package)
}

/// Why a package cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PackageError {
    /// The package was cooked, which strips what is needed to read it.
    #[error(
        "this asset was cooked for a packaged game; only assets saved by the Unreal editor can be \
         read"
    )]
    Cooked,
    /// The package is too old or too new. The text names its version.
    #[error(
        "this asset was saved in a format that cannot be read ({0}); Unreal Engine 4.10 to 5.7 are \
         supported"
    )]
    Version(String),
    /// The package's header or tables are damaged. The text says how.
    #[error("this file is not an intact Unreal asset: {0}")]
    Damaged(String),
}

/// A parsed package.
#[derive(Debug, Clone, PartialEq)]
pub struct Package {
    /// The engine that saved the package, such as `5.3.2`. Empty if it is not recorded.
    pub engine: String,
    /// The objects that the package uses from elsewhere.
    pub imports: Vec<Import>,
    /// The objects that the package stores.
    pub exports: Vec<Export>,
    /// Packages that are referred to by path and loaded on demand, such as `/Game/Maps/Cave`.
    pub soft_packages: Vec<String>,
}

/// An object of another package or of C++ code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// The bare name of the object's class: `Package`, `Class`, `Function`, `StaticMesh`.
    pub class: String,
    /// The object's bare name.
    pub name: String,
    /// The object or package that holds it.
    pub outer: Option<Reference>,
}

/// An index into the imports or exports of the package it came from. It is always in range, and
/// following outers always ends.
#[derive(Copy, Clone, PartialEq, Eq, Hash, Debug)]
pub enum Reference {
    Import(usize),
    Export(usize),
}

/// An object stored in this package.
#[derive(Debug, Clone, PartialEq)]
pub struct Export {
    /// The object's bare name.
    pub name: String,
    /// The object's class. It is `None` for an object that is itself a plain class.
    pub class: Option<Reference>,
    /// What a class, struct or function derives from.
    pub parent: Option<Reference>,
    /// The object that its default values come from.
    pub template: Option<Reference>,
    /// The object that holds this one. It is an import for an actor that is saved apart from its
    /// map.
    pub outer: Option<Reference>,
    /// Whether the editor lists the object as an asset.
    pub is_asset: bool,
    /// The values that differ from the defaults. Later elements of a fixed-size array are named
    /// `Name[1]` and so on.
    pub properties: Fields,
    /// The rows of a data table, curve table or string table.
    pub rows: Vec<(String, Fields)>,
    /// The pins of a graph's node. It is `None` for any other object, and if they cannot be read.
    pub pins: Option<Vec<Pin>>,
    /// Whether the properties or rows broke off. A [`Property::Bulk`] does not count, as nothing
    /// after it is lost.
    pub is_partly_read: bool,
}

/// What identifies a pin within its package.
#[derive(Copy, Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct PinId {
    /// The index of the export that is its node. It is always in range.
    pub node: usize,
    /// Tells it from the node's other pins.
    pub guid: [u32; 4],
}

/// An input or output of a graph's node.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Pin {
    /// What other pins know it by.
    pub id: PinId,
    /// The name of the parameter or output.
    pub name: String,
    /// What the editor shows in place of the name, if anything.
    pub label: String,
    /// Whether it is an output.
    pub is_output: bool,
    /// The sort of its type, such as `exec`, `int` or `object`.
    pub category: String,
    /// The class, struct or enum of its type.
    pub type_object: Option<Reference>,
    /// The literal that an input has when it has no wire.
    pub value: String,
    /// The literal that it was made with.
    pub default_value: String,
    /// The asset or class that an input has when it has no wire.
    pub object: Option<Reference>,
    /// The pins that it has wires to.
    pub links: Vec<PinId>,
    /// The pin of the struct that it was split from.
    pub parent: Option<PinId>,
    /// Whether the editor hides it.
    pub is_hidden: bool,
    /// Whether the editor shows it only when the node is expanded.
    pub is_advanced: bool,
}

impl Pin {
    /// Whether its wires carry execution, and not a value.
    pub fn is_exec(&self) -> bool {
        self.category.eq_ignore_ascii_case("exec")
    }
}

/// Named values, in the order of the file.
pub type Fields = Vec<(String, Property)>;

/// The value of a property.
#[derive(Debug, Clone, PartialEq)]
pub enum Property {
    /// An empty reference or an unset optional.
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A string, name, enum value, GUID, gameplay tag or the source of a localised text. A text
    /// that comes from a string table reads `LOCTABLE("table", "key")`.
    Text(String),
    /// A hard reference to an object.
    Object(Reference),
    /// A soft object path, such as `/Game/Maps/Cave.Cave:PersistentLevel.Door`.
    Soft(String),
    /// A binding to a function of an object.
    Delegate {
        object: Option<Reference>,
        function: String,
    },
    List(Vec<Property>),
    /// A struct, or a map with its keys as text.
    Struct(Fields),
    /// A value that is not understood, or a long array of numbers.
    Bulk {
        bytes: usize,
    },
}

impl Package {
    /// The bare name of an object.
    pub fn name_of(&self, reference: Reference) -> &str {
        match reference {
            Reference::Import(index) => &self.imports[index].name,
            Reference::Export(index) => &self.exports[index].name,
        }
    }

    /// The bare name of an object's class.
    pub fn class_of(&self, reference: Reference) -> &str {
        match reference {
            Reference::Import(index) => &self.imports[index].class,
            // Unreal leaves the class out when the object is itself a plain class.
            Reference::Export(index) => {
                self.exports[index].class.map_or("Class", |class| self.name_of(class))
            }
        }
    }

    /// The object that holds this one.
    pub fn outer_of(&self, reference: Reference) -> Option<Reference> {
        match reference {
            Reference::Import(index) => self.imports[index].outer,
            Reference::Export(index) => self.exports[index].outer,
        }
    }

    /// The path as Unreal writes it: `/Script/Game.Hero:Fire`. A package does not reliably know its
    /// own name, so the path of an object within it starts at the asset:
    /// `Map:PersistentLevel.Actor`.
    pub fn path_of(&self, reference: Reference) -> String {
        let chain: Vec<_> = self.chain_of(reference).take(MAX_OUTERS + 1).collect();
        let asset_depth = usize::from(matches!(chain.last(), Some(Reference::Import(_))));
        let mut path = String::new();
        for (depth, &link) in chain.iter().rev().enumerate() {
            if depth > 0 {
                path.push(if depth == asset_depth + 1 { ':' } else { '.' });
            }
            path.push_str(self.name_of(link));
        }
        path
    }

    /// An object, then its outers from the inside out.
    fn chain_of(&self, reference: Reference) -> impl Iterator<Item = Reference> {
        std::iter::successors(Some(reference), |&link| self.outer_of(link))
    }
}

impl Export {
    /// The property of this name, in any letter case.
    pub fn property(&self, name: &str) -> Option<&Property> {
        find(&self.properties, name)
    }
}

impl Property {
    /// A member of a struct, or the value of a key in a map.
    pub fn field(&self, name: &str) -> Option<&Property> {
        match self {
            Self::Struct(fields) => find(fields, name),
            _ => None,
        }
    }
}

/// Unreal's names ignore case, and a package keeps whichever spelling the editor met first.
fn find<'a>(fields: &'a Fields, name: &str) -> Option<&'a Property> {
    fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
