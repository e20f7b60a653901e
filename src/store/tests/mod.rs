//! The tests that every back end has to pass.

#[path = "../../../tests/it/mongo/database.rs"]
mod database;
mod leases;

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::extract::testing::extract;
use crate::record::{Origin, Record, Stale, Value};
use crate::store::kept::{CHANGES, Change, Kept, MongoKept, SUMMARY_USAGE, SqliteKept};
use crate::store::mongo_client::Mongo;

/// Makes each function a test of each back end, given the one of its stores that `$part` names.
macro_rules! on_each_back_end {
    ($($part:ident: $($test:ident)*;)*) => {
        mod on_sqlite {
            $($(#[test]
            fn $test() {
                let dir = tempfile::tempdir().unwrap();
                super::$test(super::BackEnd::sqlite(dir.path()).$part.as_ref());
            })*)*
        }

        mod on_mongo {
            $($(#[test]
            #[ignore = "needs a MongoDB server; run .ci/mongo"]
            fn $test() {
                super::$test(super::BackEnd::mongo().$part.as_ref());
            })*)*
        }
    };
}

on_each_back_end! {
    records:
        a_file_comes_back_as_it_was_put
        a_snapshot_keeps_the_revision_it_began_with
        an_unpublished_revision_leaves_no_trace
        a_writer_with_an_old_base_cannot_publish
        replaced_and_removed_files_answer_to_nothing
        an_amended_entry_keeps_its_records
        what_is_too_large_or_deep_for_a_document_comes_back_whole
        a_hundred_revisions_end_as_the_last
        a_copy_answers_as_its_original;
    vectors:
        vectors_come_back_by_record_and_a_slice_replaces_its_forerunner
        spaces_never_mix;
    kept:
        kept_documents_are_found_by_id_and_prefix_within_their_collection
        no_sum_is_lost;
}

struct BackEnd {
    records: Box<dyn Store>,
    vectors: Box<dyn VectorStore>,
    kept: Box<dyn Kept>,
}

impl BackEnd {
    fn sqlite(dir: &std::path::Path) -> BackEnd {
        BackEnd {
            records: Box::new(SqliteStore::open(&dir.join("records")).unwrap()),
            vectors: Box::new(SqliteVectors::at(&dir.join("vectors"))),
            kept: Box::new(SqliteKept::create(&dir.join("kept")).unwrap()),
        }
    }

    fn mongo() -> BackEnd {
        let mongo = server(Duration::from_secs(20));
        BackEnd {
            records: Box::new(MongoStore::new(&mongo, "game", "here", "me")),
            vectors: Box::new(MongoVectors::new(&mongo, "game")),
            kept: Box::new(MongoKept::new(&mongo, "game")),
        }
    }
}

fn server(lease: Duration) -> Arc<Mongo> {
    Arc::new(Mongo::new(database::fresh().into(), lease).unwrap())
}

fn put(writer: &dyn Writer, version: i64, path: &str, text: &str) -> Extraction {
    let extraction = extract(path, text);
    writer
        .put(&FileEntry::of(&extraction, FileVersion(version), Origin::Own), &extraction)
        .unwrap();
    extraction
}

fn begin(store: &dyn Store) -> Box<dyn Writer> {
    store.writer(store.snapshot().unwrap().head()).unwrap()
}

fn publish(store: &dyn Store, version: i64, path: &str, text: &str) -> Extraction {
    let writer = begin(store);
    let extraction = put(writer.as_ref(), version, path, text);
    writer.publish().unwrap();
    extraction
}

fn records(snapshot: &dyn Snapshot, version: FileVersion, pages: Range<u32>) -> Vec<Record> {
    snapshot.records(version, pages).unwrap().decode_all().unwrap()
}

fn ids(snapshot: &dyn Snapshot) -> Vec<String> {
    let of_file = |(_, version)| records(snapshot, version, 0..u32::MAX);
    snapshot
        .versions()
        .unwrap()
        .into_iter()
        .flat_map(of_file)
        .map(|record| record.id.to_string())
        .collect()
}

fn a_file_comes_back_as_it_was_put(store: &dyn Store) {
    let methods: String = (0..100).map(|n| format!("void F{n}() {{ other.Run(); }}\n")).collect();
    let extraction = publish(store, -7, "卡/A.cs", &format!("class A {{\n{methods}}}"));
    let (snapshot, version) = (store.snapshot().unwrap(), FileVersion(-7));
    assert_eq!(records(&*snapshot, version, 0..9), extraction.records);
    assert_eq!(records(&*snapshot, version, 2..3), extraction.records[64..96]);
    assert_eq!(snapshot.source(version).unwrap(), extraction.source);
    assert_eq!(snapshot.mentions(version).unwrap(), extraction.mentions);
    assert_eq!(snapshot.answering(&Key::name("f99")).unwrap(), [(version, 101)]);
    assert_eq!(snapshot.mentioning(&Key::symbol("Run")).unwrap(), [version]);
    assert_eq!(snapshot.popularity(&Key::symbol("Run"), &Key::name("Run")).unwrap(), (1, 0));
    assert_eq!(snapshot.file_at("卡/A.cs").unwrap(), snapshot.file(version).unwrap());
}

fn a_snapshot_keeps_the_revision_it_began_with(store: &dyn Store) {
    publish(store, 1, "a.md", "# Old");
    let before = store.snapshot().unwrap();
    publish(store, 2, "a.md", "# New");
    assert_eq!(ids(before.as_ref()), ["a.md", "a.md#Old"]);
    assert_eq!(ids(store.snapshot().unwrap().as_ref()), ["a.md", "a.md#New"]);
}

fn an_unpublished_revision_leaves_no_trace(store: &dyn Store) {
    publish(store, 1, "a.md", "# Old");
    let writer = begin(store);
    put(writer.as_ref(), 2, "a.md", "# New");
    assert_eq!(ids(store.snapshot().unwrap().as_ref()), ["a.md", "a.md#Old"]);
    drop(writer);
    let after = store.snapshot().unwrap();
    assert_eq!(
        (after.head().revision, ids(after.as_ref())),
        (1, vec!["a.md".into(), "a.md#Old".into()])
    );
}

fn a_writer_with_an_old_base_cannot_publish(store: &dyn Store) {
    let base = store.snapshot().unwrap().head();
    publish(store, 1, "a.md", "# First");
    assert!(matches!(store.writer(base).and_then(Writer::publish), Err(StoreError::Conflict)));
}

fn replaced_and_removed_files_answer_to_nothing(store: &dyn Store) {
    publish(store, 1, "a.py", "def old(): first()");
    let writer = begin(store);
    put(writer.as_ref(), 2, "a.py", "def brief(): second()");
    put(writer.as_ref(), 3, "b.py", "def gone(): third()");
    put(writer.as_ref(), 4, "a.py", "def new(): pass");
    writer.remove("b.py").unwrap();
    writer.publish().unwrap();
    let snapshot = store.snapshot().unwrap();
    for name in ["old", "first", "brief", "second", "gone", "third"] {
        assert_eq!(
            snapshot.popularity(&Key::symbol(name), &Key::name(name)).unwrap(),
            (0, 0),
            "{name}"
        );
    }
    assert_eq!(snapshot.answering(&Key::name("new")).unwrap(), [(FileVersion(4), 1)]);
    assert_eq!(snapshot.file(FileVersion(1)).unwrap(), None);
}

fn an_amended_entry_keeps_its_records(store: &dyn Store) {
    publish(store, 1, "a.md", "# Old");
    let (writer, before) = (begin(store), store.snapshot().unwrap());
    let stale = Some(Stale { version: FileVersion(2), reason: "cut off".into() });
    let entry = FileEntry { stale, ..before.file_at("a.md").unwrap().unwrap() };
    writer.amend(&entry).unwrap();
    writer.publish().unwrap();
    let after = store.snapshot().unwrap();
    assert_eq!(
        (before.stale_files().unwrap(), after.stale_files().unwrap()),
        (vec![], vec![entry])
    );
    assert_eq!(ids(after.as_ref()), ["a.md", "a.md#Old"]);
}

fn what_is_too_large_or_deep_for_a_document_comes_back_whole(store: &dyn Store) {
    let mut extraction = extract("a.md", "# Large\n# Deep\n");
    extraction.source = "卡".repeat(6 << 20);
    extraction.records[1].fields.push("$a.b", Value::from("x".repeat(17 << 20)));
    extraction.records[2]
        .fields
        .push("", (0..120).fold(Value::Int(1), |inner, _| vec![inner].into()));
    extraction.keys.extend((0..5000).map(|ordinal| (Key::tag("many"), ordinal)));
    let writer = begin(store);
    writer.put(&FileEntry::of(&extraction, FileVersion(1), Origin::Own), &extraction).unwrap();
    writer.publish().unwrap();
    let snapshot = store.snapshot().unwrap();
    assert!(records(&*snapshot, FileVersion(1), 0..1) == extraction.records);
    assert!(snapshot.source(FileVersion(1)).unwrap() == extraction.source);
    assert_eq!(snapshot.answers(FileVersion(1)).unwrap(), Contents::of(&extraction).answers);
    assert_eq!(snapshot.answering(&Key::tag("many")).unwrap().len(), 5000);
    assert_eq!(snapshot.popularity(&Key::tag("many"), &Key::tag("many")).unwrap(), (0, 1));
}

fn a_hundred_revisions_end_as_the_last(store: &dyn Store) {
    (0..100).for_each(|number| {
        drop(publish(store, number, &format!("{}.md", number % 3), &format!("# N{number}")))
    });
    assert_eq!(
        ids(store.snapshot().unwrap().as_ref()),
        ["0.md", "0.md#N99", "1.md", "1.md#N97", "2.md", "2.md#N98"]
    );
}

fn a_copy_answers_as_its_original(store: &dyn Store) {
    let dir = tempfile::tempdir().unwrap();
    let [first, last] =
        ["first", "last"].map(|name| SqliteStore::open(&dir.path().join(name)).unwrap());
    let extraction = publish(&first, 1, "a.py", "def draw(): shuffle()");
    publish(store, 2, "replaced.md", "# Gone");
    copy_records(first.snapshot().unwrap().as_ref(), store, &|_, _| {}).unwrap();
    copy_records(store.snapshot().unwrap().as_ref(), &last, &|_, _| {}).unwrap();
    let copy = last.snapshot().unwrap();
    assert_eq!(ids(copy.as_ref()), ["a.py", "a.py#draw()"]);
    assert_eq!(copy.mentions(FileVersion(1)).unwrap(), extraction.mentions);
    assert_eq!(copy.popularity(&Key::symbol("shuffle"), &Key::name("draw")).unwrap(), (1, 1));
}

fn kept_documents_are_found_by_id_and_prefix_within_their_collection(kept: &dyn Kept) {
    let document = |id: &str| bson::rawdoc! { "_id": id, "n": 1_i64 };
    let put = |collection, id: &str| Change::Put { collection, document: document(id) };
    kept.write(&["a#卡", "a#1", "a", "$b", "a#gone"].map(|id| put(CHANGES, id))).unwrap();
    kept.write(&[
        put(SUMMARY_USAGE, "a#2"),
        Change::Remove { collection: CHANGES, id: "a#gone".into() },
    ])
    .unwrap();
    assert_eq!(kept.list(CHANGES, "a#").unwrap(), ["a#1", "a#卡"].map(document));
    assert_eq!(kept.get(CHANGES, &["a#2", "$b"]).unwrap(), [None, Some(document("$b"))]);
}

fn no_sum_is_lost(kept: &dyn Kept) {
    let add = || {
        kept.write(&[Change::Add {
            collection: SUMMARY_USAGE,
            id: "sum".into(),
            amounts: vec![("n", 2)],
        }])
    };
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| (0..25).for_each(|_| add().unwrap()))))
    });
    assert_eq!(
        kept.list(SUMMARY_USAGE, "").unwrap(),
        [bson::rawdoc! { "_id": "sum", "n": 200_i64 }]
    );
}

fn embedded(version: i64, first: u32, summary_stamp: i64, vectors: &[&[i8]]) -> Embedded {
    Embedded {
        slice: Slice {
            version: FileVersion(version),
            first,
            records: vectors.len() as u32,
            summary_stamp,
        },
        words: format!("w{version}"),
        vectors: vectors.iter().map(|vector| vector.to_vec()).collect(),
    }
}

fn vectors_come_back_by_record_and_a_slice_replaces_its_forerunner(store: &dyn VectorStore) {
    assert!(!store.is_used().unwrap());
    store.put("a", &[embedded(-1, 0, 0, &[&[1], &[2]]), embedded(-1, 2, 0, &[&[3, -3]])]).unwrap();
    store.put("a", &[embedded(-1, 0, 7, &[&[4], &[]])]).unwrap();
    let found = store.get("a", &[0, 1, 2, 3].map(|ordinal| (FileVersion(-1), ordinal))).unwrap();
    assert_eq!(found, [Some(vec![4]), Some(vec![]), Some(vec![3, -3]), None]);
    let stamps: Vec<_> =
        store.slices("a").unwrap().iter().map(|slice| (slice.first, slice.summary_stamp)).collect();
    assert_eq!(stamps, [(0, 7), (2, 0)]);
}

fn spaces_never_mix(store: &dyn VectorStore) {
    let contents = |space: &str| {
        let mut seen = Vec::new();
        store
            .each_vector(space, &mut |version, ordinal, vector| {
                seen.push(format!("{}/{ordinal} {vector:?}", version.0))
            })
            .unwrap();
        store.each_word_list(space, &mut |words| seen.push(words.to_owned())).unwrap();
        seen
    };
    let gone = embedded(2, 0, 0, &[&[2]]);
    store.put("a", &[embedded(1, 0, 0, &[&[1]]), embedded(2, 0, 0, &[&[2]])]).unwrap();
    store.put("b", &[embedded(2, 0, 0, &[&[], &[9]])]).unwrap();
    store.remove("a", &[gone.slice]).unwrap();
    assert_eq!([contents("a"), contents("b")], [["1/0 [1]", "w1"], ["2/1 [9]", "w2"]]);
    assert_eq!(store.get("b", &[(FileVersion(1), 0)]).unwrap(), [None]);
    store.keep_only("b").unwrap();
    assert_eq!(contents("b").len(), 2);
}
