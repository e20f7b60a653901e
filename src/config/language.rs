//! Each language's `language.toml`: which files are its own, and how its names are looked up.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::ConfigError;
use super::resources::Files;
use crate::record::Format;

/// The built-in languages and a project's own.
pub struct Languages(Vec<Arc<Language>>);

/// One programming language.
pub struct Language {
    /// The name of its folder, which is also the format of its files.
    pub name: String,
    pub manifest: Manifest,
}

/// A language's `language.toml`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The name that people use.
    pub title: String,
    pub grammar: Grammar,
    /// In lower case, with no dot.
    pub extensions: Vec<String>,
    /// Where languages share an extension, one whose marker is in the first 8 KB of the file wins.
    #[serde(default)]
    pub markers: Vec<String>,
    /// A file that begins with one of these is not in this language.
    #[serde(default)]
    pub not_starting_with: Vec<String>,
    /// Another language whose rules apply after this one's own.
    pub inherits: Option<String>,
    /// Languages of one family can name each other's definitions. By default a language is its own.
    pub family: Option<String>,
    #[serde(default)]
    pub comments: Comments,
    #[serde(default)]
    pub names: Names,
    #[serde(default)]
    pub modules: Modules,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Comments {
    /// What begins a comment that runs to the end of the line.
    pub line: String,
    /// What begins and what ends a block comment.
    pub block: Option<(String, String)>,
}

/// How a name finds its definition.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Names {
    pub visibility: Visibility,
    /// A bare name may be a member of the enclosing type.
    pub implicit_this: bool,
    /// A value may have members that its declared type lacks.
    pub dynamic: bool,
    /// Functions of one name differ by their parameters.
    pub overloads: bool,
    /// A field and a method may share a name, and a call means the method.
    pub methods_apart: bool,
    /// A function can be called as if it were a member of its first parameter.
    pub extensions: bool,
    /// A name may be in scope though its file does not say so. Such a match is a possible link.
    pub loose: bool,
    /// The extensions of files whose types other files can see. Empty means all.
    pub headers: Vec<String>,
    /// Functions that set a new object up. One that is named after its type always does.
    pub constructors: Vec<String>,
    /// Functions of a type that give an instance of it without saying so.
    pub factories: Vec<String>,
    /// Members of library containers and pointers that give what they hold.
    pub unwrappers: Vec<String>,
    /// Members of library containers that give the same items again.
    pub adapters: Vec<String>,
    /// Endings of the names of library types that stand for their first type argument, such as smart pointers.
    pub transparent: Vec<String>,
    /// The ending that an attribute may leave off the name of its type.
    pub attribute_suffix: String,
    /// Endings of the functions that hold the body of one that is declared with an attribute.
    pub body_suffixes: Vec<String>,
    pub maps: Maps,
    pub tuples: Tuples,
}

/// The library's maps, whose two type arguments are the key and the value.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Maps {
    /// Endings of their names.
    pub types: Vec<String>,
    /// What a loop over one yields.
    pub items: MapItems,
    /// Members that give all keys.
    pub keys: Vec<String>,
    /// Members that give all values.
    pub values: Vec<String>,
    /// Members that give all pairs.
    pub pairs: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MapItems {
    Keys,
    #[default]
    Pairs,
}

/// The library's pairs and tuples, whose type arguments are their parts.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tuples {
    pub types: Vec<String>,
    /// Members that give the first part.
    pub first: Vec<String>,
    /// Members that give the second.
    pub second: Vec<String>,
}

/// Which definitions of other files a bare name can mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Any that is not private to its file.
    #[default]
    Global,
    /// Any type that is not private to its file, and nothing else.
    Types,
    /// Those of the enclosing and the opened namespaces.
    Namespace,
    /// Those of the same folder.
    Folder,
    /// Only what is imported.
    Module,
}

/// How an import finds its file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Modules {
    /// What stands between folders, if not `/`.
    pub separator: Option<String>,
    /// Stems of files that stand for their folder.
    pub index_files: Vec<String>,
    /// A module is a folder, named by the end of the import's path.
    pub folders: bool,
    /// Leading dots climb from the importing file.
    pub leading_dots: bool,
    /// First names that stand for a path from the importing module, such as `super = ".."`. An empty one is a root.
    pub relative_names: BTreeMap<String, String>,
    /// Signs with which a build tool's alias for a source folder begins, as in `@/cards/deck` and `@cards/deck`.
    pub alias_marks: Vec<char>,
    /// Prefixes that stand for the nearest folder with a certain file, such as `"res://" = "project.godot"`.
    pub roots: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grammar {
    Cpp,
    Csharp,
    Gdscript,
    Gdshader,
    Glsl,
    Go,
    Hlsl,
    Java,
    Lua,
    Python,
    Rust,
    Tsx,
    Typescript,
}

impl Languages {
    /// Reads the manifests among the files of the `extractors` folders.
    pub fn new(data: &Files) -> Result<Languages, ConfigError> {
        let manifests = data
            .iter()
            .filter_map(|(file, text)| Some((file.strip_suffix("/language.toml")?, text)));
        let read = |(name, text): (&str, &std::borrow::Cow<'_, str>)| {
            let manifest =
                toml::from_str(text).map_err(|error| Language::error(name, error.to_string()))?;
            Ok(Arc::new(Language { name: name.to_owned(), manifest }))
        };
        manifests.map(read).collect::<Result<_, _>>().map(Languages)
    }

    /// In order of name.
    pub fn all(&self) -> &[Arc<Language>] {
        &self.0
    }

    /// The language of a file's code.
    pub fn of(&self, format: &Format) -> Option<&Language> {
        self.0.iter().map(Arc::as_ref).find(|language| Some(&*language.name) == format.language())
    }
}

impl Language {
    /// Languages of one family can name each other's definitions.
    pub fn family(&self) -> &str {
        self.manifest.family.as_deref().unwrap_or(&self.name)
    }

    /// An error in the manifest of the language called `name`.
    pub fn error(name: &str, cause: String) -> ConfigError {
        ConfigError { path: format!("percept/extractors/{name}/language.toml").into(), cause }
    }
}
