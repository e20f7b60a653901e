//! Word vectors, with a tiny model in a folder.

use std::fs;
use std::process::Stdio;

use super::{FILES, Setup, tiny};
use crate::support::TestProject;

fn with_model(project: TestProject) -> Setup {
    let dir = project.beside("model");
    tiny::write(&dir, tiny::TOPICS);
    Setup::new(project).with("PERCEPT_EMBED_DIR", dir.display())
}

fn indexed() -> Setup {
    let setup = with_model(TestProject::new(&FILES));
    assert!(setup.index().is_fully_embedded());
    setup
}

#[test]
fn other_words_and_other_languages_find_a_record() {
    let setup = indexed();
    for (question, expected) in [
        ("torch", "a.py#kindle_lantern()"),
        ("where is the creek", "b.py#cross_river()"),
        ("面包在哪里", "c.py#slice_bread()"),
        ("steed", "d.md#马厩"),
    ] {
        assert_eq!(setup.search(question).ids(), [expected], "{question}");
    }
}

#[test]
fn an_answer_that_rests_on_near_words_alone_says_so() {
    let setup = indexed();
    assert_eq!(
        setup.search("torch").notes(),
        "nothing has these words; the nearest in meaning: lantern"
    );
    assert_eq!(setup.search("kindle torch").notes(), "");
}

#[test]
fn without_vectors_search_goes_on_and_says_how_to_get_them() {
    let setup = with_model(TestProject::new(&FILES));
    assert!(setup.run(&["index", "--no-embed"]).json.get("vectors").is_none());
    let answer = setup.search("river");
    assert_eq!(answer.first(), "b.py#cross_river()");
    assert!(answer.notes().contains("`percept index` adds vectors"));
    assert_eq!(setup.run(&["status"]).json["vectors"]["embedded"], 0);
    assert_eq!(setup.run(&["index", "--dry-run"]).json["vectors"]["embedded"], 0);
    assert!(!setup.project.beside("cache").exists());
}

#[test]
fn vectors_that_are_off_are_neither_used_nor_spoken_of() {
    let setup = indexed().with("PERCEPT_EMBED", "off");
    let answer = setup.search("torch");
    assert_eq!((answer.first(), answer.notes().as_str()), ("", ""));
    assert!(setup.index().json.get("vectors").is_none());
}

#[test]
fn a_file_that_changed_since_is_still_found() {
    let setup = indexed();
    setup.project.write("e.py", "def dam_river(): pass\ndef bake_loaf(): pass");
    assert!(setup.search("creek").ids().contains(&"e.py#dam_river()"));
    assert_eq!(setup.search("loaf").first(), "e.py#bake_loaf()");
    assert!(!setup.run(&["status"]).is_fully_embedded());
    assert!(setup.index().is_fully_embedded());
}

#[test]
fn an_updated_index_answers_as_a_fresh_one() {
    let updated = indexed();
    updated.project.write("a.py", "def douse_torch(): river()");
    updated.project.write("f.py", "def feed_horse(): bread(); torch()");
    fs::remove_file(updated.project.root.join("c.py")).unwrap();
    updated.index();
    let fresh = with_model(TestProject::at(&updated.project.root));
    fresh.index();
    for question in ["lantern", "loaf steed", "灯笼和河流"] {
        let expected = fresh.search(question);
        assert!(!expected.ids().is_empty());
        assert_eq!(updated.search(question).ids(), expected.ids(), "{question}");
    }
}

#[test]
fn vectors_of_another_model_are_not_used() {
    let setup = indexed();
    let mut topics = tiny::TOPICS;
    (topics[0][1], topics[1][1]) = (topics[1][1], topics[0][1]);
    tiny::write(&setup.project.beside("model"), topics);
    let answer = setup.search("torch");
    assert_eq!(answer.first(), "");
    assert!(answer.notes().contains("searched by words alone"));
    assert!(setup.index().is_fully_embedded());
    assert_eq!(setup.search("torch").ids(), ["b.py#cross_river()"]);
}

#[test]
fn damaged_vectors_and_caches_are_made_again() {
    let setup = indexed();
    let cached = setup
        .project
        .beside("cache/vectors")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = cached
        .chain(["index/vectors.sqlite", "index/vocabulary"].map(|name| setup.project.beside(name)))
        .collect();
    assert_eq!(files.len(), 4);
    for file in files {
        fs::write(&file, "rubbish ".repeat(999)).unwrap();
        assert_eq!(setup.search("river").first(), "b.py#cross_river()", "{file:?}");
        assert!(setup.index().is_fully_embedded(), "{file:?}");
        assert_eq!(setup.search("灯笼").first(), "a.py#kindle_lantern()", "{file:?}");
    }
}

#[test]
fn a_folder_with_no_usable_model_is_one_warning() {
    for (name, bytes, expected) in [
        ("model.safetensors", &tiny::files(tiny::TOPICS)[2].1[..6000], "is cut off"),
        (
            "model.safetensors",
            b"version https://git-lfs.github.com/spec/v1",
            "is no safetensors file",
        ),
        (
            "tokenizer.json",
            br#"{"model": {"type": "WordPiece", "vocab": {"a": 0}}}"#,
            "is no unigram tokenizer",
        ),
        ("config.json", b"{}", "missing field"),
    ] {
        let setup = with_model(TestProject::new(&FILES));
        fs::write(setup.project.beside("model").join(name), bytes).unwrap();
        let outcome = setup.index();
        assert!(
            outcome.warning().contains(name) && outcome.warning().contains(expected),
            "{}",
            outcome.stderr
        );
        assert_eq!(setup.search("river").first(), "b.py#cross_river()");
    }
}

#[test]
fn several_processes_index_at_once_with_one_cache() {
    let first = with_model(TestProject::new(&FILES));
    let second = with_model(TestProject::new(&FILES))
        .with("PERCEPT_CACHE_DIR", first.project.beside("cache").display());
    let start = |setup: &Setup| {
        setup.command(&["index"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    for child in [&first, &second, &first, &second].map(start) {
        let report: serde_json::Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(report["vectors"]["embedded"], report["records"], "{report}");
    }
    assert_eq!(second.search("torch").first(), "a.py#kindle_lantern()");
}

#[test]
fn a_large_table_is_embedded_to_its_last_row() {
    let rows: String = (0..5000)
        .map(|id| format!("{id},{}\n", if id == 4999 { "lantern" } else { "bread" }))
        .collect();
    let setup = with_model(TestProject::new(&[("Items.csv", &format!("id,name\n{rows}"))]));
    assert!(setup.index().is_fully_embedded());
    let answer = setup.search("lantern");
    assert_eq!((answer.first(), answer.notes().as_str()), ("Items.csv#Items/4999", ""));
}
