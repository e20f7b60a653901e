//! The collections that hold records.

use crate::store::mongo_client::{Collection, Mongo, Result};

pub const WORKSPACES: &str = "workspaces";
pub const MANIFESTS: &str = "manifests";
pub const FILES: &str = "files";
pub const RECORDS: &str = "records";
pub const SOURCES: &str = "sources";
pub const MENTIONS: &str = "mentions";
pub const KEYS: &str = "keys";
pub const OVERFLOW: &str = "overflow";
pub const EMBEDDINGS: &str = "embeddings";
pub const SLICES: &str = "embedded_slices";

/// Those that a file has documents in. Its own comes last, so that a sweep that is cut short finds
/// it again.
pub const OF_A_FILE: [&str; 5] = [RECORDS, SOURCES, MENTIONS, KEYS, FILES];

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

pub fn make(mongo: &Mongo) -> Result<()> {
    mongo.lay_out("records 1", &ALL)
}
