//! The collections that hold records.

use crate::store::mongo_client::{Collection, Mongo, Result};

/// The head document of each workspace.
pub const WORKSPACES: &str = "workspaces";
/// The lists of the files in each revision.
pub const MANIFESTS: &str = "manifests";
/// The entry of each stored file.
pub const FILES: &str = "files";
/// One document for each record.
pub const RECORDS: &str = "records";
/// The text of each file, in pieces.
pub const SOURCES: &str = "sources";
/// The unresolved references of each file.
pub const MENTIONS: &str = "mentions";
/// The hashes of the keys that each file has and mentions.
pub const KEYS: &str = "keys";
/// The bytes of documents that are too large or too deep for the server.
pub const OVERFLOW: &str = "overflow";
/// One vector for each record.
pub const EMBEDDINGS: &str = "embeddings";
/// The runs of records that have been embedded.
pub const SLICES: &str = "embedded_slices";

/// The collections that a file has documents in. `files` comes last, so that an interrupted sweep
/// finds the file again.
pub const FILE_COLLECTIONS: [&str; 5] = [RECORDS, SOURCES, MENTIONS, KEYS, FILES];

const ID: (&str, &str) = ("_id", "long");
const WORKSPACE: (&str, &str) = ("workspace", "string");
const FILE: (&str, &str) = ("file", "long");
const PATH: (&str, &str) = ("path", "string");

const ALL: [Collection; 10] = [
    Collection {
        name: WORKSPACES,
        required: &[
            ("_id", "string"),
            ("store", "long"),
            ("revision", "long"),
            ("chain", "array"),
            ("checkout", "string"),
        ],
        indexes: &[],
    },
    Collection {
        name: MANIFESTS,
        required: &[ID, WORKSPACE, ("revision", "long")],
        indexes: &[&["workspace", "revision"]],
    },
    Collection {
        name: FILES,
        required: &[ID, WORKSPACE, PATH, ("version", "long"), ("end", "long")],
        indexes: &[&["workspace", "path"], &["workspace", "retired"]],
    },
    Collection {
        name: RECORDS,
        required: &[
            ID,
            WORKSPACE,
            FILE,
            ("id", "string"),
            ("kind", "string"),
            ("name", "string"),
            PATH,
        ],
        indexes: &[&["workspace", "name"]],
    },
    Collection {
        name: SOURCES,
        required: &[ID, WORKSPACE, FILE, ("text", "string")],
        indexes: &[],
    },
    Collection { name: MENTIONS, required: &[ID, WORKSPACE, FILE], indexes: &[] },
    Collection {
        name: KEYS,
        required: &[
            ID,
            WORKSPACE,
            FILE,
            ("answers", "array"),
            ("ordinals", "array"),
            ("asks", "array"),
        ],
        indexes: &[&["answers", "file"], &["asks", "file"]],
    },
    Collection {
        name: OVERFLOW,
        required: &[("_id", "object"), WORKSPACE, ("bytes", "binData")],
        indexes: &[],
    },
    Collection {
        name: EMBEDDINGS,
        required: &[("_id", "object"), WORKSPACE, ("space", "string")],
        indexes: &[],
    },
    Collection {
        name: SLICES,
        required: &[
            ("_id", "object"),
            WORKSPACE,
            ("space", "string"),
            ("records", "long"),
            ("words", "string"),
        ],
        indexes: &[&["workspace", "space"]],
    },
];

/// Creates the collections and their indexes, unless they exist.
pub fn make(mongo: &Mongo) -> Result<()> {
    mongo.create_collections("records 1", &ALL)
}
