//! Tests for MongoDB only: writers on several machines, and cleaning up after them.

use std::time::Duration;

use bson::doc;

use super::{begin, ids, publish, put, server};
use crate::store::kept::{Kept, MongoKept};
use crate::store::mongo_client::{Find, Mongo};
use crate::store::{MongoStore, Store, StoreError};

fn names(mongo: &Mongo) -> Vec<String> {
    let found = mongo.find("records", Find::in_order(doc! { "kind": "section" })).unwrap();
    found.iter().map(|record| record.get_str("name").unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn on_mongo_a_writer_that_lost_its_lease_cannot_publish() {
    let mongo = server(Duration::from_secs(600));
    let [slow, other] =
        ["slow", "other"].map(|holder| MongoStore::new(&mongo, "game", "here", holder));
    publish(&slow, 1, "a.md", "# Old");
    let stalled = begin(&slow);
    put(stalled.as_ref(), 2, "a.md", "# Stalled");
    mongo
        .update(
            "workspaces",
            doc! {},
            doc! { "$set": { "lease.until": bson::DateTime::from_millis(0) } },
        )
        .unwrap();
    let successor = begin(&other);
    assert!(matches!(stalled.publish(), Err(StoreError::Conflict)));
    put(successor.as_ref(), 3, "b.md", "# New");
    successor.publish().unwrap();
    assert_eq!(ids(slow.snapshot().unwrap().as_ref()), ["a.md", "a.md#Old", "b.md", "b.md#New"]);
    assert_eq!(names(&mongo), ["Old", "New"]);
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn on_mongo_a_lease_lasts_as_long_as_its_holder() {
    let mongo = server(Duration::from_secs(2));
    let [busy, other] =
        ["busy", "other"].map(|holder| MongoStore::new(&mongo, "game", "here", holder));
    let [first, second] = [(); 2].map(|()| MongoKept::new(&mongo, "game"));
    assert_eq!(first.lease(&[("a", "$x")]).unwrap(), [true]);
    let writer = begin(&busy);
    let refusal = other.writer(other.snapshot().unwrap().head()).err().unwrap();
    assert_eq!(refusal.to_string(), "the workspace game is being updated from busy");
    assert_eq!(second.lease(&[("a", ""), ("b", "")]).unwrap(), [false, true]);
    writer.publish().unwrap();
    first.release(&["a", "b"]).unwrap();
    assert_eq!(first.lease(&[("b", "")]).unwrap(), [false]);
    assert_eq!(second.lease(&[("a", "")]).unwrap(), [true]);
}

#[test]
#[ignore = "needs a MongoDB server; run .ci/mongo"]
fn on_mongo_replaced_files_are_deleted_after_their_grace_and_other_workspaces_stay() {
    let mongo = server(Duration::from_secs(20));
    let [main, branch] =
        ["main", "branch"].map(|workspace| MongoStore::new(&mongo, workspace, "here", "me"));
    publish(&branch, 1, "a.md", "# Branch");
    publish(&main, 1, "a.md", "# Old");
    let before = main.snapshot().unwrap();
    publish(&main, 2, "a.md", "# New");
    assert_eq!(names(&mongo), ["Branch", "Old", "New"]);
    main.collect_files(0).unwrap();
    assert_eq!(names(&mongo), ["Branch", "New"]);
    assert!(before.records(crate::record::FileVersion(1), 0..1).is_err());
    main.discard().unwrap();
    assert_eq!(names(&mongo), ["Branch"]);
    assert!(mongo.insert("records", &[bson::rawdoc! { "_id": 1_i64 }]).is_err());
}
