//! A database of one's own on the server that `TEST_MONGO_URL` names.

use bson::doc;
use mongodb::sync::Client;

const SHARDED: [&str; 9] = [
    "records",
    "files",
    "sources",
    "mentions",
    "keys",
    "embeddings",
    "summaries",
    "summary_attachments",
    "changes",
];

/// Its URL. Behind mongos, its large collections are spread over the shards.
pub fn fresh() -> String {
    let server = std::env::var("TEST_MONGO_URL")
        .expect("TEST_MONGO_URL names no server; see docs/mongodb.md");
    let (admin, name) = (
        Client::with_uri_str(&server).unwrap().database("admin"),
        format!("test_{:x}", fastrand::u64(..)),
    );
    if admin.run_command(doc! { "hello": 1 }).run().unwrap().get_str("msg").is_ok() {
        for collection in SHARDED {
            admin
                .run_command(doc! { "shardCollection": format!("{name}.{collection}"), "key": { "_id": "hashed" } })
                .run()
                .unwrap();
        }
    }
    format!("{}/{name}", server.trim_end_matches('/'))
}
