//! Each language's `language.toml`, which says which files are in that language and how their names
//! are looked up.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::ConfigError;
use super::resources::Files;
use crate::record::{Format, path};

/// The built-in languages and a project's own.
pub struct Languages(Vec<Arc<Language>>);

/// One programming language.
pub struct Language {
    /// The name of its folder, which is also the format of its files.
    pub name: String,
    /// The contents of its `language.toml`.
    pub manifest: Manifest,
}

/// A language's `language.toml`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The name that people use.
    pub title: String,
    /// The built-in grammar that parses the language.
    pub grammar: Grammar,
    /// The extensions of its files, in lower case and with no dot before them. One may have several
    /// parts, as `lua.txt` has.
    pub extensions: Vec<String>,
    /// Texts that tell this language from others with the same extension. A language wins if one of
    /// its markers is in the first 8 KB of the file.
    #[serde(default)]
    pub markers: Vec<String>,
    /// A file that begins with one of these texts is not in this language.
    #[serde(default)]
    pub not_starting_with: Vec<String>,
    /// Another language whose rules apply after this one's own.
    pub inherits: Option<String>,
    /// Languages of one family can name each other's definitions. By default each language is a
    /// family of its own.
    pub family: Option<String>,
    /// Whether it is a language of shaders, whose variables scripts and materials set by name.
    #[serde(default)]
    pub shader: bool,
    /// How comments are written.
    #[serde(default)]
    pub comments: Comments,
    /// How names are looked up.
    #[serde(default)]
    pub names: Names,
    /// How imports are looked up.
    #[serde(default)]
    pub modules: Modules,
}

/// How a language writes comments.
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
    /// Which definitions in other files a bare name can mean.
    pub visibility: Visibility,
    /// A bare name may be a member of the enclosing type.
    pub implicit_this: bool,
    /// A value may have members that its declared type lacks.
    pub dynamic: bool,
    /// Several functions can share a name, and are told apart by their parameters.
    pub overloads: bool,
    /// A field and a method may share a name, and a call means the method.
    pub methods_apart: bool,
    /// A function can be called as if it were a member of its first parameter.
    pub extensions: bool,
    /// A name may be in scope though its file does not import it. Such a match gives a possible
    /// link, not a certain one.
    pub loose: bool,
    /// The extensions of files whose types other files can see. Empty means all.
    pub headers: Vec<String>,
    /// The names of constructors. In a language with overloads, a function that is named after its
    /// type is a constructor too.
    pub constructors: Vec<String>,
    /// The names of a type's functions that return an instance of it without declaring so.
    pub factories: Vec<String>,
    /// Members of library containers and pointers that return the item they hold.
    pub unwrappers: Vec<String>,
    /// Members of library containers that give the item they hold through an `out` argument.
    pub out_unwrappers: Vec<String>,
    /// The name of the function whose result a loop over a value goes through.
    pub enumerator: String,
    /// Members of library containers that return the same items in another container.
    pub adapters: Vec<String>,
    /// Endings of the names of library types that stand for their first type argument, such as
    /// smart pointers.
    pub transparent: Vec<String>,
    /// The ending that an attribute may leave off the name of its type.
    pub attribute_suffix: String,
    /// Endings of the functions that hold the body of a function declared with an attribute, such
    /// as `_Implementation`.
    pub body_suffixes: Vec<String>,
    /// A field may have its type's name, and what follows the name tells which is meant.
    pub fields_named_as_types: bool,
    /// A type can define what operators do with it.
    pub operators: bool,
    /// The name of the function that indexing a value calls.
    pub indexer: String,
    /// The library type that `T?` stands for where `T` is a struct or an enum.
    pub nullable: String,
    /// Endings of the names of library types whose type arguments are a function's parameters.
    pub function_types: Vec<String>,
    /// Global tables are known by their dotted path, and any file may add to them.
    pub global_tables: bool,
    /// Global names that belong to an engine or library, unless the project defines them.
    pub libraries: Vec<String>,
    /// When a function replaces one of a base type.
    pub overriding: Overriding,
    /// Another language whose types this one can name.
    pub host: Option<Host>,
    /// Endings of the names of the library's lists, which a type of the project's may derive from.
    pub lists: Vec<String>,
    /// The library's map types.
    pub maps: Maps,
    /// The library's pair and tuple types.
    pub tuples: Tuples,
}

/// The words of a signature that decide whether a function replaces its namesake in a base type.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Overriding {
    /// Without one of these words, a function can only implement an interface.
    pub required: Vec<String>,
    /// Only a function that has one of these words, or overrides another, can be replaced.
    pub virtuals: Vec<String>,
    /// A function with one of these words neither replaces another nor is replaced.
    pub never: Vec<String>,
}

/// The language of the program that runs a script, and offers its types to it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Host {
    /// The name of that language's folder.
    pub language: String,
    /// The global name under which its namespaces lie. A type's full name without it gives an
    /// inferred link.
    pub root: String,
}

/// The library's maps, whose two type arguments are the key and the value.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Maps {
    /// Endings of the names of map types.
    pub types: Vec<String>,
    /// What a loop over a map yields.
    pub items: MapItems,
    /// Members that give all keys.
    pub keys: Vec<String>,
    /// Members that give all values.
    pub values: Vec<String>,
    /// Members that give all pairs.
    pub pairs: Vec<String>,
}

/// What a loop over a map yields.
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
    /// The names of pair and tuple types.
    pub types: Vec<String>,
    /// Members that give the first part.
    pub first: Vec<String>,
    /// Members that give the second part.
    pub second: Vec<String>,
}

/// Which definitions of other files a bare name can mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Any definition that is not private to its file.
    #[default]
    Global,
    /// Any type that is not private to its file, and nothing else.
    Types,
    /// The definitions in the enclosing namespaces and the imported ones.
    Namespace,
    /// The definitions in the same folder.
    Folder,
    /// Only what is imported.
    Module,
}

/// How an import finds its file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Modules {
    /// What separates folders in an import, if it is not `/`.
    pub separator: Option<String>,
    /// Stems of files that stand for their folder.
    pub index_files: Vec<String>,
    /// A module is a folder, named by the end of the import's path.
    pub folders: bool,
    /// Leading dots make an import relative to the importing file, as in Python.
    pub leading_dots: bool,
    /// Names that stand for a relative path at the start of an import, such as `super = ".."`. An
    /// empty path means the root.
    pub relative_names: BTreeMap<String, String>,
    /// The characters that begin a build tool's alias for a source folder, as in `@/cards/deck` and
    /// `@cards/deck`.
    pub alias_marks: Vec<char>,
    /// Prefixes that stand for the nearest folder with a certain file, such as
    /// `"res://" = "project.godot"`.
    pub roots: BTreeMap<String, String>,
    /// Names in an import that are no part of its path, such as Roblox's `WaitForChild`.
    pub skipped_names: Vec<String>,
    /// An import may begin with names that are no folders, so its longest known ending counts.
    pub by_ending: bool,
    /// Files in the form of `tsconfig.json`, whose `paths` and `baseUrl` say where imports lead.
    pub path_files: Vec<String>,
    /// The file in the form of `package.json`, which gives its folder a name to be imported by.
    pub package_file: Option<String>,
    /// The extensions of the files whose folder is the reach of a global import.
    pub project_extensions: Vec<String>,
}

/// The tree-sitter grammars that are built in.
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
    Luau,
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
        let read = |(name, text): (&str, &Cow<'_, str>)| {
            let manifest =
                toml::from_str(text).map_err(|error| Language::error(name, error.to_string()))?;
            Ok(Arc::new(Language { name: name.to_owned(), manifest }))
        };
        manifests.map(read).collect::<Result<_, _>>().map(Languages)
    }

    /// Every language, in order of name.
    pub fn all(&self) -> &[Arc<Language>] {
        &self.0
    }

    /// The language of a file's code.
    pub fn of(&self, format: &Format) -> Option<&Language> {
        self.0.iter().map(Arc::as_ref).find(|language| Some(&*language.name) == format.language())
    }
}

impl Manifest {
    /// The place in `extensions` of the one that a file has.
    pub fn extension_place(&self, file: &str) -> Option<usize> {
        let name = path::file_name(file).as_bytes();
        self.extensions.iter().position(|own| {
            let dot = name.len().checked_sub(own.len() + 1).filter(|dot| *dot > 0);
            dot.is_some_and(|dot| {
                name[dot] == b'.' && name[dot + 1..].eq_ignore_ascii_case(own.as_bytes())
            })
        })
    }

    /// A path without its extension, which may have several parts.
    pub fn without_extension<'p>(&self, file: &'p str) -> &'p str {
        match self.extension_place(file) {
            Some(place) => &file[..file.len() - self.extensions[place].len() - 1],
            None => path::without_extension(file),
        }
    }

    /// Whether a file stands for its folder, as `__init__.py` does.
    pub fn is_index_file(&self, file: &str) -> bool {
        let stem = path::file_name(self.without_extension(file));
        self.modules.index_files.iter().any(|index| index == stem)
    }
}

impl Language {
    /// The name of the language's family. Languages of one family can name each other's
    /// definitions.
    pub fn family(&self) -> &str {
        self.manifest.family.as_deref().unwrap_or(&self.name)
    }

    /// An error in the manifest of the language called `name`.
    pub fn error(name: &str, cause: String) -> ConfigError {
        ConfigError::new(format!("percept/extractors/{name}/language.toml"), cause)
    }
}
