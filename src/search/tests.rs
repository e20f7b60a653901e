//! What a model wrote about a record reaches both words and vectors, with no new revision.

#[path = "../../tests/it/vectors/tiny.rs"]
mod tiny;

use std::ops::Range;
use std::sync::Arc;

use super::{Meaning, Scope, SearchIndex};
use crate::config::EmbeddingsConfig;
use crate::extract::testing::extract;
use crate::link::Graph;
use crate::model::vectors::{Hub, Observer, Provider};
use crate::record::{
    Fields, FileEntry, FileVersion, Key, Mention, ModelSummary, Ordinal, Origin, Value,
};
use crate::store::{
    Answers, Documents, Head, Result, Snapshot, SqliteStore, SqliteVectors, Store,
    forward_file_reads,
};

const VERSION: FileVersion = FileVersion(1);

/// Gives the last record of a file a summary and a keyword.
struct Summarised {
    inner: Box<dyn Snapshot>,
    stamp: i64,
    text: &'static str,
    keyword: &'static str,
}

struct SilentObserver;

#[test]
fn summaries_and_keywords_are_found_by_words_and_meaning_until_they_change() {
    let dir = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(&dir.path().join("records.sqlite")).unwrap();
    let (writer, extraction) =
        (store.writer(store.snapshot().unwrap().head()).unwrap(), extract("a.py", "def f(): pass"));
    writer.put(&FileEntry::of(&extraction, VERSION, Origin::Own), &extraction).unwrap();
    writer.publish().unwrap();
    tiny::write(&dir.path().join("model"), tiny::TOPICS);
    let config =
        EmbeddingsConfig { dir: Some(dir.path().join("model")), ..EmbeddingsConfig::default() };
    let provider = Arc::new(
        Provider::new(config, Hub::from_environment(|_| None), Some(dir.path().into())).unwrap(),
    );

    let found = |snapshot: &dyn Snapshot| {
        let vectors = Box::new(SqliteVectors::at(&dir.path().join("vectors.sqlite")));
        let meaning = Meaning::new(Arc::clone(&provider), vectors, dir.path());
        meaning.update(snapshot, &snapshot.files().unwrap(), &SilentObserver).unwrap();
        let index = SearchIndex::open(dir.path(), snapshot).unwrap().with_meaning(Some(meaning));
        let is_found = |words: &&str| {
            index.search(words, &Scope::default(), &Graph::new(snapshot)).unwrap().keys
                == [(VERSION, 1)]
        };
        ["lights", "torch", "河流", "creek", "loaf"]
            .into_iter()
            .filter(is_found)
            .collect::<Vec<_>>()
    };
    let summarised = |stamp, text, keyword| Summarised {
        inner: store.snapshot().unwrap(),
        stamp,
        text,
        keyword,
    };
    assert_eq!(found(store.snapshot().unwrap().as_ref()), [""; 0]);
    assert_eq!(
        found(&summarised(1, "Lights a lantern.", "河流")),
        ["lights", "torch", "河流", "creek"]
    );
    assert_eq!(found(&summarised(2, "Bakes.", "bread")), ["loaf"]);
}

impl Observer for SilentObserver {
    fn notice(&self, _: &str) {}

    fn progress(&self, _: &str, _: u64, _: u64) {}
}

impl Snapshot for Summarised {
    fn records(&self, version: FileVersion, pages: Range<u32>) -> Result<Documents> {
        let mut records = self.inner.records(version, pages)?.decode_all()?;
        let mut fields = Fields::default();
        fields.push("keywords", Value::from(vec![self.keyword]));
        let summary = ModelSummary { text: self.text.into(), fields, is_outdated: false };
        records.last_mut().unwrap().model_summary = Some(Box::new(summary));
        Documents::of(&records)
    }

    fn summary_revision(&self) -> Result<i64> {
        Ok(self.stamp)
    }

    fn summary_stamps(&self) -> Result<Vec<(FileVersion, i64)>> {
        Ok(vec![(VERSION, self.stamp)])
    }

    forward_file_reads!(inner);
}
