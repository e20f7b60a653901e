//! Planning over records that have values and no text, whichever engine they come from.

use std::sync::Mutex;

use expect_test::expect;
use serde_json::{Value as Json, json};

use super::author::{Answers, Summarizer};
use super::batch::Job;
use super::field::to_fields;
use super::store::Excerpt;
use super::*;
use crate::config::resources;
use crate::record::{Extraction, FileEntry, FileVersion, Origin, Record};
use crate::store::kept::SqliteKept;
use crate::store::{SqliteStore, Store};

/// An author that records its inputs, a request at a time.
struct Recorder<'a>(&'a Recipe, Mutex<String>);

impl Summarizer for Recorder<'_> {
    fn write(&self, batches: &[Vec<Job<'_>>], _: &(dyn Fn(usize) + Sync)) -> Result<Answers> {
        let shown = |batch: &Vec<Job<'_>>| {
            batch.iter().map(|job| job.input(self.0).quote() + "\n").collect::<String>()
        };
        self.1.lock().unwrap().extend(batches.iter().map(|batch| shown(batch) + "--\n"));
        let excerpt = |job: &Job<'_>| Excerpt {
            text: format!("A {}.", job.input(self.0).name.text),
            importance: 1,
        };
        Ok(batches.iter().flatten().map(|job| (job.key.to_owned(), Some(excerpt(job)))).collect())
    }

    fn has_stopped(&self) -> bool {
        false
    }
}

/// Each record is its kind, name, parent and fields. The first is the file's own.
fn file(format: &str, records: &[(&str, &str, Option<u32>, Json)]) -> Extraction {
    let path = records[0].1;
    let record = |(kind, name, parent, fields): &(&str, &str, Option<u32>, Json)| {
        let id = parent.map_or(path.into(), |parent| format!("{path}#{parent}/{name}"));
        let bare = json!({
            "id": id, "kind": kind, "name": name, "path": path, "parent_ordinal": parent,
            "summary": "",
        });
        Record {
            fields: to_fields(fields.as_object().unwrap().clone()),
            ..serde_json::from_value(bare).unwrap()
        }
    };
    Extraction {
        format: format.to_owned().into(),
        records: records.iter().map(record).collect(),
        ..Extraction::default()
    }
}

fn requests(files: &[Extraction]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(&folder.path().join("records")).unwrap();
    let writer = store.writer(store.snapshot().unwrap().head()).unwrap();
    for (file, version) in files.iter().zip(1..) {
        writer.put(&FileEntry::of(file, FileVersion(version), Origin::Own), file).unwrap();
    }
    writer.publish().unwrap();
    let settings = Settings { model: "m".into(), input_tokens: 1000 };
    let recipe = Recipe::new(
        settings,
        super::SummarySources::of(
            &resources::summary_schemas(None).unwrap(),
            &resources::views(None).unwrap(),
        ),
    );
    let (recipe, snapshot) = (recipe.unwrap(), store.snapshot().unwrap());
    let (entries, store) = (
        snapshot.files().unwrap(),
        SummaryStore::new(std::sync::Arc::new(SqliteKept::in_memory().unwrap())),
    );
    let mode = Mode { wants_covered: false, attaches: true };
    let recorder = Recorder(&recipe, Mutex::default());
    let mut run = Run::survey(snapshot.as_ref(), &entries, &store, &recipe, mode).unwrap();
    let (objects, progress) = (run.coverage().objects, Mutex::new(Vec::new()));
    run.fill(&recorder, &|done, total| progress.lock().unwrap().push((done, total))).unwrap();
    let progress = progress.into_inner().unwrap();
    assert!(
        progress.is_sorted() && progress.last().copied().unwrap_or_default() == (objects, objects)
    );
    recorder.1.into_inner().unwrap()
}

#[test]
fn objects_cover_their_components_and_copies_are_asked_for_once() {
    let level = file(
        "scene",
        &[
            ("level", "crypt.scene", None, json!({ "form": "scene" })),
            ("layer", "Props", Some(0), json!({})),
            ("object", "Rock", Some(1), json!({ "type": "Sprite", "position": [0, 0], "id": 1 })),
            (
                "object",
                "Rock (2)",
                Some(1),
                json!({ "type": "Sprite", "position": [5, 0], "id": 2 }),
            ),
            ("object", "Altar", Some(0), json!({ "properties": { "scale": 2, "heals": true } })),
            ("component", "Light", Some(4), json!({ "properties": { "range": 8 } })),
        ],
    );
    let sidecar = file("sidecar", &[("asset", "crypt.meta", None, json!({ "type": "Importer" }))]);
    expect![[r#"
        {"kind":"object","name":"Rock","values":"type: Sprite"}
        {"kind":"object","name":"Altar","values":"scale: 2\nheals: true","contains":["Light: range: 8"]}
        --
        {"kind":"layer","name":"Props","contains":["Rock: A Rock. (×2)"]}
        --
        {"kind":"scene","name":"crypt.scene","contains":["Props: A Props.","Altar: A Altar."]}
        --
    "#]]
    .assert_eq(&requests(&[level, sidecar]));
}
