use std::time::{Duration, SystemTime};

use percept::{Memory, RecallOptions, Weights};
use serde_json::json;

use super::{Outcome, Scripted, outcome};
use crate::support::TestProject;

fn memory(project: &TestProject, arguments: &[&str]) -> Outcome {
    outcome(project.command().arg("memory").args(arguments))
}

/// The texts share no word with the query or are the query, so relevance is 0 or 1 by any model.
#[test]
fn recall_follows_the_papers_formula() {
    let project = TestProject::new(&[]);
    let memories = json!([
        { "id": "a", "text": "burn damage", "importance": 2, "accessed": "1970-01-01T00:00:00Z" },
        { "id": "b", "text": "lunch menu", "importance": 10, "accessed": "1970-01-05T04:00:00Z" },
        { "id": "c", "text": "new chairs", "importance": 4, "accessed": "1970-01-09T08:00:00Z" },
        { "id": "d", "text": "burn damage", "importance": 6, "accessed": "1970-01-07T06:00:00Z" },
    ]);
    let opened = project.open();
    opened.memories().import(&serde_json::from_value::<Vec<Memory>>(memories).unwrap()).unwrap();
    let mut options = RecallOptions::default();
    options.now = Some(SystemTime::UNIX_EPOCH + Duration::from_secs(200 * 3600));
    let recalled = opened.memories().recall("burn damage", &options).unwrap();
    // 0.995 to the power of 200, 100, 0 and 50 hours is 0.36696, 0.60577, 1 and 0.77831.
    let expected = [("d", 0.64981, 0.5), ("b", 0.37725, 1.0), ("c", 1.0, 0.25), ("a", 0.0, 0.0)];
    for (memory, (id, recency, importance)) in recalled.iter().zip(expected) {
        let scores = memory.scores.unwrap();
        assert!(
            memory.id == id
                && (scores.recency - recency).abs() < 1e-4
                && scores.importance == importance,
            "{memory:?}"
        );
        assert_eq!(scores.total, scores.recency + scores.importance + scores.relevance);
        assert_eq!(scores.relevance == 1.0, memory.text == "burn damage");
    }
    // All four have just been recalled.
    options.weights = Weights { importance: 0.1, ..Weights::default() };
    let again = opened.memories().recall("burn damage", &options).unwrap();
    assert_eq!(
        again
            .iter()
            .map(|memory| (memory.id.as_str(), memory.scores.unwrap().recency))
            .take(2)
            .collect::<Vec<_>>(),
        [("d", 0.5), ("a", 0.5)]
    );
}

#[test]
fn a_memory_shows_with_its_record_and_goes_stale_with_it_alone() {
    let project = TestProject::copy_of_sample();
    let added = memory(&project, &["add", "Block goes first", "--about", "Unit.take_damage"]);
    memory(&project, &["add", "Too strong", "--about", "Cards[1004]", "--importance", "8"]);
    assert_eq!(added.json["importance"], 5);
    assert!(project.run(&["show", "take_damage"]).contains("Remembered: Block goes first"));
    let stale = || memory(&project, &["list"]).column("results", "stale");
    project.replace("src/units/unit.gd", "var health: int\n", "var health: int\nvar armour: int\n");
    project.run(&["edit", "Cards[1001]", "damage=7", "--apply"]);
    assert_eq!(stale(), ["false", "false"]);
    project.replace("src/units/unit.gd", "block -= absorbed", "block = 0");
    project.run(&["edit", "Cards[1004]", "damage=7", "--apply"]);
    project.run(&["index", "--full"]);
    assert_eq!(stale(), ["true", "true"]);
    assert_eq!(project.json("get('take_damage')")["results"][0]["memories"][0]["stale"], true);
    memory(&project, &["forget", added.json["id"].as_str().unwrap()]);
    assert!(!project.run(&["show", "take_damage"]).contains("Remembered"));
}

#[test]
fn an_agent_recalls_its_own_stream_and_the_shared_one_and_an_export_comes_back_whole() {
    let (project, other) = (TestProject::new(&[]), TestProject::new(&[]));
    for (agent, text) in [("ann", "ann's fact"), ("bob", "bob's fact"), ("shared", "a shared fact")]
    {
        memory(&project, &["add", text, "--agent", agent]);
    }
    assert_eq!(
        memory(&project, &["recall", "ann fact", "--agent", "ann"]).column("results", "text"),
        ["ann's fact", "a shared fact"]
    );
    assert_eq!(memory(&project, &["recall", "fact"]).column("results", "text"), ["a shared fact"]);
    let file = project.beside("export.json");
    memory(&project, &["export", file.to_str().unwrap()]);
    assert_eq!(
        [3, 0],
        [(); 2].map(|()| memory(&other, &["import", file.to_str().unwrap()])
            .column("results", "id")
            .len())
    );
    assert_eq!(memory(&other, &["export"]).json, memory(&project, &["export"]).json);

    std::fs::write(&file, r#"{"text": "good"} {"text": "bad", "importance": 11}"#).unwrap();
    for wrong in [
        &["import", file.to_str().unwrap()][..],
        &["add", " "],
        &["add", "x", "--about", "Nothing"],
        &["forget", "m0"],
        &["reflect"],
    ] {
        assert_eq!(memory(&other, wrong).status, 2, "{wrong:?}");
    }
    assert_eq!(memory(&other, &["list"]).json["total"], 3);
}

#[test]
fn reflection_comes_past_150_and_can_rest_on_insights() {
    let insights = |text: &str| {
        let insight = json!({ "text": text, "evidence": [1, 2], "importance": 10 });
        json!({ "insights": vec![insight; 5] })
    };
    let questions = |question: &str| json!({ "questions": [question, "Why?", "How?"] });
    let replies = [
        json!({ "importance": 1 }),
        questions("What burns?"),
        insights("Flames rule"),
        questions("Do flames rule?"),
        insights("All is fire"),
    ];
    let model = Scripted::new(TestProject::new(&[]), replies);
    for number in 0..15 {
        assert_eq!(
            model
                .run(&["memory", "add", &format!("Thing {number} burns"), "--importance", "10"])
                .json["total"],
            1
        );
    }
    let added = model.run(&["memory", "add", "Water does not"]);
    assert_eq!(added.column("results", "importance"), ["1", "10", "10", "10", "10", "10"]);
    assert_eq!(model.prompts()[1].matches(" burns").count(), 15);
    assert_eq!(
        model.run(&["memory", "add", "No reflection now", "--importance", "10"]).json["total"],
        1
    );
    model.run(&["memory", "reflect"]);
    let tree = model.project.run(&["memory", "tree"]);
    let at_depth = |depth: usize, text: &str| {
        tree.lines().any(|line| {
            line.starts_with(&format!("{}m", "  ".repeat(depth))) && line.ends_with(text)
        })
    };
    assert!(
        at_depth(0, "All is fire") && at_depth(1, "Flames rule") && at_depth(2, "burns"),
        "{tree}"
    );

    let unrated = model.run(&["memory", "add", "The model is gone"]);
    assert!(
        unrated.json["importance"] == 5 && unrated.stderr.contains("kept all the same"),
        "{}",
        unrated.stderr
    );
}
