//! A file as a whole: its entry in a revision, and everything that was extracted from it.

use serde::{Deserialize, Serialize};

use super::{Code, Format, Key, Kind, Mention, Ordinal, Problem, Record};
use crate::util::decode::EncodingSource;

/// A hash of path, content, origin and extractor. The records stored under one never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct FileVersion(pub i64);

/// One file or folder of a revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileEntry {
    pub path: String,
    pub version: FileVersion,
    /// A hash of its bytes alone, which tells an edit from a rename or a newer extractor.
    pub content: i64,
    /// Of a table's file: a hash of its cells, which stays the same when it is only saved again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells: Option<i64>,
    pub format: Format,
    pub origin: Origin,
    /// How many records of each kind it has.
    pub kinds: Vec<(Kind, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<Unread>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// The file on disk cannot be read, and the records are those of the last version that could.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stale: Option<Stale>,
    /// Some of its values were masked as secrets.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_secrets: bool,
    /// The name of a text file's encoding, and how that encoding was chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<(String, EncodingSource)>,
}

/// Why a file keeps the records of an earlier version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stale {
    /// The version on disk.
    pub version: FileVersion,
    pub reason: String,
}

impl FileEntry {
    /// The entry for what was extracted from a file.
    pub fn of(extraction: &Extraction, version: FileVersion, origin: Origin) -> FileEntry {
        let mut counts = Kind::ALL.map(|kind| (kind, 0));
        extraction.records.iter().for_each(|record| counts[record.kind as usize].1 += 1);
        FileEntry {
            path: extraction.records[0].path.clone(),
            version,
            content: 0,
            cells: extraction.cells,
            stale: None,
            encoding: extraction.encoding.map(|(name, source)| (name.into(), source)),
            has_secrets: !extraction.secrets.is_empty(),
            format: extraction.format.clone(),
            origin,
            kinds: counts.into_iter().filter(|(_, count)| *count > 0).collect(),
            unread: extraction.unread.clone(),
            problems: extraction.problems.clone(),
        }
    }

    /// Whether the file has a record of this kind.
    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.iter().any(|(own, _)| *own == kind)
    }

    /// Whether reading the file found a problem of this kind.
    pub fn has_problem(&self, code: Code) -> bool {
        self.problems.iter().any(|problem| problem.code == code.name)
    }

    /// How many records the file has, its own included.
    pub fn record_count(&self) -> u32 {
        self.kinds.iter().map(|(_, count)| count).sum()
    }

    /// Whether an answer may be incomplete because of this file.
    pub fn is_flawed(&self) -> bool {
        !self.problems.is_empty()
            || self.stale.is_some()
            || self.unread.as_ref().is_some_and(|unread| unread.cause != UnreadCause::Binary)
    }

    /// Whether the entry is a folder's.
    pub fn is_folder(&self) -> bool {
        self.format == Format::Folder
    }
}

/// Who wrote a file. What the studio did not write ranks lower, and is otherwise treated alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    #[default]
    Own,
    Generated,
    Vendored,
}

impl Origin {
    /// The word for a file that the studio did not write.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Origin::Own => None,
            Origin::Generated => Some("generated"),
            Origin::Vendored => Some("vendored"),
        }
    }
}

/// Why a file has a record but no contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unread {
    pub cause: UnreadCause,
    pub detail: String,
}

/// The reasons for not reading a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum UnreadCause {
    /// An image, a sound or another file with no text to be had.
    Binary,
    /// A scene or asset that its engine can also save as text.
    BinaryLevel,
    LfsPointer,
    Symlink,
    TooLarge,
    Unreadable,
    /// A format that people could save as another.
    Unsupported,
}

impl Unread {
    /// A file in a format that is not read. `detail` says how to save it instead.
    pub fn unsupported(detail: &str) -> Unread {
        Unread::new(UnreadCause::Unsupported, detail)
    }

    /// A reason, with the words for users.
    pub fn new(cause: UnreadCause, detail: impl Into<String>) -> Unread {
        Unread { cause, detail: detail.into() }
    }
}

impl UnreadCause {
    /// The words for a group of files that have this cause.
    pub fn describe(self) -> &'static str {
        match self {
            UnreadCause::Binary => "binary",
            UnreadCause::BinaryLevel => "saved in binary form",
            UnreadCause::LfsPointer => "Git LFS pointers (git lfs pull)",
            UnreadCause::Symlink => "symbolic links",
            UnreadCause::TooLarge => "over a size limit",
            UnreadCause::Unreadable => "unreadable",
            UnreadCause::Unsupported => "in a format that is not read",
        }
    }
}

/// What one file holds, together with what could not be understood.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Extraction {
    pub format: Format,
    /// The file's own record comes first.
    pub records: Vec<Record>,
    /// The keys that each record answers to.
    pub keys: Vec<(Key, Ordinal)>,
    pub mentions: Vec<Mention>,
    pub problems: Vec<Problem>,
    /// The text that spans point into.
    pub source: String,
    pub unread: Option<Unread>,
    /// See [`FileEntry::cells`].
    pub cells: Option<i64>,
    /// The file says that a tool wrote it.
    pub generated: bool,
    /// The values that were masked. They are never stored.
    pub secrets: Vec<String>,
    /// The name of a text file's encoding, and how that encoding was chosen.
    pub encoding: Option<(&'static str, crate::util::decode::EncodingSource)>,
}
