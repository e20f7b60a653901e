//! Keys link files that are read apart. A record is stored under some keys, which it "answers to",
//! and a mention asks for one.

use super::path;

/// A key only narrows the search. Whoever looks one up checks the records that come back.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(String);

impl Key {
    /// Anything of this name, in any letter case.
    pub fn name(name: &str) -> Key {
        Key::folded("n:", name)
    }

    /// A file or folder, by its name up to the first dot, so that any spelling of its extension
    /// finds it.
    pub fn file(path: &str) -> Key {
        let name = path::file_name(path);
        Key::folded("f:", name.split('.').find(|part| !part.is_empty()).unwrap_or(name))
    }

    /// A name as code mentions it, letter for letter. Nothing answers to it: it finds the files
    /// that use the name.
    pub fn symbol(name: &str) -> Key {
        Key(["s:", name].concat())
    }

    /// What a cell, string or document asks for when it names something: the last part of the name,
    /// without any extension.
    pub fn word(text: &str) -> Key {
        let mut parts = path::file_name(text).trim_start_matches('%').rsplit('.');
        let last = parts.next().unwrap_or_default();
        Key::folded(
            "w:",
            if last.starts_with(char::is_uppercase) { last } else { parts.next().unwrap_or(last) },
        )
    }

    /// The tables about a subject. Columns that may refer to any table ask for the empty one.
    pub fn table(subject: &str) -> Key {
        Key(["b:", subject].concat())
    }

    /// What declares references between tables, apart from the tables themselves.
    pub fn table_schema() -> Key {
        Key("schema".into())
    }

    /// The tables whose exports the settings name.
    pub fn exporting() -> Key {
        Key("exports".into())
    }

    /// The files in which a `[[tables]]` rule matches a sheet, or where `column` is not empty finds
    /// that column.
    pub fn table_rule(scope: &str, column: &str) -> Key {
        Key(["r:", scope, ":", column].concat())
    }

    /// The rows whose human name begins so.
    pub fn title(opening: &str) -> Key {
        Key(["h:", opening].concat())
    }

    /// What has this id of an engine's: a GUID, a `uid://` or an iid.
    pub fn id(id: &str) -> Key {
        Key(["i:", id].concat())
    }

    /// What a mention of a record in its own file asks for. Nothing answers to it.
    pub fn own_file() -> Key {
        Key("own".into())
    }

    /// What a mention asks for if any function may be meant, as by a command of a dialogue.
    pub fn any_function() -> Key {
        Key("function".into())
    }

    /// What a mention asks for if any file may be meant, as by an address of Unity's Addressables.
    pub fn any_file() -> Key {
        Key("file".into())
    }

    /// The sidecars of the folders that are Cocos bundles.
    pub fn bundle() -> Key {
        Key("bundle".into())
    }

    /// The groups of Unity's Addressables that give an asset this address or label.
    pub fn address(address: &str) -> Key {
        Key(["a:", address].concat())
    }

    /// The levels and assets that hold a value under this name. Nothing answers to it.
    pub fn property(name: &str) -> Key {
        Key(["p:", name].concat())
    }

    /// The objects with this tag, or in this group.
    pub fn tag(name: &str) -> Key {
        Key(["g:", name].concat())
    }

    /// The types of exactly this name.
    pub fn type_named(name: &str) -> Key {
        Key(["t:", name].concat())
    }

    /// A function, field or event of the type `owner`, which is empty for those outside any type.
    pub fn member(owner: &str, name: &str) -> Key {
        Key(["m:", owner, ".", name].concat())
    }

    /// The members of `owner` that are written outside its body.
    pub fn detached_members(owner: &str) -> Key {
        Key(["o:", owner].concat())
    }

    /// The key as it is stored.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn folded(prefix: &str, name: &str) -> Key {
        if !name.is_ascii() {
            return Key([prefix, &path::composed(&name.to_lowercase())].concat());
        }
        let mut key = [prefix, name].concat();
        key.make_ascii_lowercase();
        Key(key)
    }
}
