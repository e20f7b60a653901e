//! How a level or asset points at something: by a path or an id of its engine's, and perhaps at a
//! part of that.

use serde::{Deserialize, Serialize};

use super::{Key, Ordinal, path};

/// What a level or asset points at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Address {
    pub start: Start,
    /// An id or a node's path inside what `start` leads to. Empty for the whole.
    pub inner: String,
}

/// The file or record that an address begins at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Start {
    /// A record of the same file.
    Own(Ordinal),
    /// A project path. It begins with `../` or `/` where it leaves the project.
    Path(String),
    /// Godot's `res://` path and `uid://`, either of which may be empty.
    Resource { path: String, uid: String },
    /// What a Unity `.meta` file calls its neighbour.
    Guid(String),
    /// Unreal's `/Game/Maps/Crypt`.
    Package(String),
    /// An Unreal C++ class, which packages name without its prefix.
    Native { module: String, class: String },
    /// An id that a record of any file may have, as in LDtk.
    Id(String),
}

impl Address {
    /// The address of a record in the same file.
    pub fn own(ordinal: Ordinal) -> Address {
        Start::Own(ordinal).into()
    }

    /// A path as it is written in the file `from`.
    pub fn relative(from: &str, written: &str) -> Address {
        let written = written.replace('\\', "/");
        let is_absolute = written.starts_with('/') || written.get(1..3) == Some(":/");
        let inside = path::join(path::folder(from), &written).filter(|_| !is_absolute);
        let outside = || {
            if is_absolute { written.clone() } else { path::climb(path::folder(from), &written) }
        };
        Start::Path(inside.unwrap_or_else(outside)).into()
    }

    /// What a text stands for where an engine's prefix marks it: `uid://…`, or
    /// `Class'/Game/A.A_C'`.
    pub fn in_text(text: &str) -> Option<Address> {
        if text
            .strip_prefix("uid://")
            .is_some_and(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        {
            return Some(Start::Resource { path: String::new(), uid: text.to_owned() }.into());
        }
        let quoted = text.split('\'').nth(1).unwrap_or(text);
        let (package, object) = quoted.split_once('.').unwrap_or((quoted, ""));
        let (mount, rest) = package.strip_prefix('/')?.split_once('/')?;
        let object = object.split(':').next().unwrap_or(object);
        // Under a plugin's name, only the repeated asset name tells it from any other path.
        let is_package = mount == "Game" && !object.starts_with(char::is_lowercase)
            || object.strip_suffix("_C").unwrap_or(object) == path::file_name(rest);
        match mount {
            _ if rest.is_empty() || quoted.contains([' ', '%', '{', '*']) => None,
            "Script" if !object.is_empty() => {
                Some(Start::Native { module: rest.into(), class: object.into() }.into())
            }
            _ => is_package.then(|| Start::Package(package.to_owned()).into()),
        }
    }

    /// The address of something inside this one.
    pub fn inside(self, inner: impl Into<String>) -> Address {
        Address { inner: inner.into(), ..self }
    }

    /// The key under which the target is looked for.
    pub fn key(&self) -> Key {
        match &self.start {
            Start::Own(_) => Key::own_file(),
            Start::Resource { path, uid } if path.is_empty() => Key::id(uid),
            Start::Path(path) | Start::Resource { path, .. } | Start::Package(path) => {
                Key::file(path)
            }
            Start::Guid(id) | Start::Id(id) => Key::id(id),
            Start::Native { class, .. } => Key::id(class),
        }
    }
}

impl From<Start> for Address {
    fn from(start: Start) -> Address {
        Address { start, inner: String::new() }
    }
}
