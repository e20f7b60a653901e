//! What every back end has to do.

use super::*;
use crate::extract::testing::extract;
use crate::record::Origin;

fn with_each_store(test: impl Fn(&dyn Store)) {
    let dir = tempfile::tempdir().unwrap();
    test(&SqliteStore::open(&dir.path().join("records.sqlite")).unwrap());
}

fn put(writer: &dyn Writer, version: i64, path: &str, text: &str) -> Extraction {
    let extraction = extract(path, text);
    writer.put(&FileEntry::of(&extraction, FileVersion(version), Origin::Own), &extraction).unwrap();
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

fn ids(snapshot: &dyn Snapshot) -> Vec<String> {
    let records = |(_, version)| snapshot.records(version, 0..u32::MAX).unwrap().decode_all().unwrap();
    snapshot.versions().unwrap().into_iter().flat_map(records).map(|record| record.id.to_string()).collect()
}

#[test]
fn a_file_comes_back_as_it_was_put() {
    with_each_store(|store| {
        let methods: String = (0..100).map(|n| format!("void F{n}() {{ other.Run(); }}\n")).collect();
        let extraction = publish(store, -7, "卡/A.cs", &format!("class A {{\n{methods}}}"));
        let (snapshot, version) = (store.snapshot().unwrap(), FileVersion(-7));
        assert_eq!(snapshot.records(version, 0..9).unwrap().decode_all().unwrap(), extraction.records);
        assert_eq!(snapshot.records(version, 2..3).unwrap().decode_all().unwrap(), extraction.records[64..96]);
        assert_eq!(snapshot.source(version).unwrap(), extraction.source);
        assert_eq!(snapshot.mentions(version).unwrap(), extraction.mentions);
        assert_eq!(snapshot.answering(&Key::name("f99")).unwrap(), [(version, 101)]);
        assert_eq!(snapshot.mentioning(&Key::symbol("Run")).unwrap(), [version]);
        assert_eq!(snapshot.popularity(&Key::symbol("Run"), &Key::name("Run")).unwrap(), (1, 0));
        assert_eq!(snapshot.file_at("卡/A.cs").unwrap(), snapshot.file(version).unwrap());
    });
}

#[test]
fn a_snapshot_keeps_the_revision_it_began_with() {
    with_each_store(|store| {
        publish(store, 1, "a.md", "# Old");
        let before = store.snapshot().unwrap();
        publish(store, 2, "a.md", "# New");
        assert_eq!(ids(before.as_ref()), ["a.md", "a.md#Old"]);
        assert_eq!(ids(store.snapshot().unwrap().as_ref()), ["a.md", "a.md#New"]);
    });
}

#[test]
fn an_unpublished_revision_leaves_no_trace() {
    with_each_store(|store| {
        publish(store, 1, "a.md", "# Old");
        let writer = begin(store);
        put(writer.as_ref(), 2, "a.md", "# New");
        assert_eq!(ids(store.snapshot().unwrap().as_ref()), ["a.md", "a.md#Old"]);
        drop(writer);
        let after = store.snapshot().unwrap();
        assert_eq!((after.head().revision, ids(after.as_ref())), (1, vec!["a.md".into(), "a.md#Old".into()]));
    });
}

#[test]
fn a_writer_with_an_old_base_cannot_publish() {
    with_each_store(|store| {
        let base = store.snapshot().unwrap().head();
        publish(store, 1, "a.md", "# First");
        assert!(matches!(store.writer(base).and_then(Writer::publish), Err(StoreError::Conflict)));
    });
}

#[test]
fn replaced_and_removed_files_answer_to_nothing() {
    with_each_store(|store| {
        publish(store, 1, "a.py", "def old(): first()");
        let writer = begin(store);
        put(writer.as_ref(), 2, "a.py", "def brief(): second()");
        put(writer.as_ref(), 3, "b.py", "def gone(): third()");
        put(writer.as_ref(), 4, "a.py", "def new(): pass");
        writer.remove("b.py").unwrap();
        writer.publish().unwrap();
        let snapshot = store.snapshot().unwrap();
        for name in ["old", "first", "brief", "second", "gone", "third"] {
            assert_eq!(snapshot.popularity(&Key::symbol(name), &Key::name(name)).unwrap(), (0, 0), "{name}");
        }
        assert_eq!(snapshot.answering(&Key::name("new")).unwrap(), [(FileVersion(4), 1)]);
        assert_eq!(snapshot.file(FileVersion(1)).unwrap(), None);
    });
}

#[test]
fn an_amended_entry_keeps_its_records() {
    with_each_store(|store| {
        publish(store, 1, "a.md", "# Old");
        let (writer, before) = (begin(store), store.snapshot().unwrap());
        let stale = Some(crate::record::Stale { version: FileVersion(2), reason: "cut off".into() });
        let entry = FileEntry { stale, ..before.file_at("a.md").unwrap().unwrap() };
        writer.amend(&entry).unwrap();
        writer.publish().unwrap();
        let after = store.snapshot().unwrap();
        assert_eq!((before.stale_files().unwrap(), after.stale_files().unwrap()), (vec![], vec![entry]));
        assert_eq!(ids(after.as_ref()), ["a.md", "a.md#Old"]);
    });
}

fn with_each_vector_store(test: impl Fn(&dyn VectorStore)) {
    let dir = tempfile::tempdir().unwrap();
    test(&SqliteVectors::at(&dir.path().join("vectors.sqlite")));
}

fn embedded(version: i64, first: u32, summary_stamp: i64, vectors: &[&[i8]]) -> Embedded {
    Embedded {
        slice: Slice { version: FileVersion(version), first, records: vectors.len() as u32, summary_stamp },
        words: format!("w{version}"),
        vectors: vectors.iter().map(|vector| vector.to_vec()).collect(),
    }
}

#[test]
fn vectors_come_back_by_record_and_a_slice_replaces_its_forerunner() {
    with_each_vector_store(|store| {
        assert!(!store.is_used().unwrap());
        store.put("a", &[embedded(-1, 0, 0, &[&[1], &[2]]), embedded(-1, 2, 0, &[&[3, -3]])]).unwrap();
        store.put("a", &[embedded(-1, 0, 7, &[&[4], &[]])]).unwrap();
        let found = store.get("a", &[0, 1, 2, 3].map(|ordinal| (FileVersion(-1), ordinal))).unwrap();
        assert_eq!(found, [Some(vec![4]), Some(vec![]), Some(vec![3, -3]), None]);
        let stamps: Vec<_> =
            store.slices("a").unwrap().iter().map(|slice| (slice.first, slice.summary_stamp)).collect();
        assert_eq!(stamps, [(0, 7), (2, 0)]);
    });
}

#[test]
fn spaces_never_mix() {
    with_each_vector_store(|store| {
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
        store.settle_on("b").unwrap();
        assert_eq!(contents("b").len(), 2);
    });
}
