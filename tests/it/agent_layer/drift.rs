use serde_json::{Value, json};

use super::Scripted;
use crate::drift::project;

fn reply(verdict: &str, cites: &[u32], search: &str) -> Value {
    json!({ "verdict": verdict, "cites": cites, "reason": "It has three.", "search": search })
}

#[test]
fn a_verdict_is_kept_until_the_evidence_changes() {
    let model = Scripted::new(project(), [reply("differs", &[1], ""), reply("agrees", &[1], "")]);
    let verdict = || model.run(&["drift", "Design.md#Party"]).column("results", "verdict");
    assert_eq!([verdict(), verdict()], [["differs"], ["differs"]]);
    let prompts = model.prompts();
    assert!(prompts.len() == 1 && prompts[0].contains("MAX_MEMBERS = 3"), "{prompts:?}");
    model.project.replace("party.gd", "3", "4");
    assert_eq!(verdict(), ["agrees"]);
}

#[test]
fn a_verdict_needs_cited_evidence_and_absent_needs_a_second_search() {
    let replies = [
        reply("differs", &[99], ""),
        reply("absent", &[], ""),
        reply("unsure", &[], "party members"),
        reply("differs", &[1], ""),
    ];
    let model = Scripted::new(project(), replies);
    let verdict = |claim| model.run(&["drift", "--claim", claim]).column("results", "verdict");
    assert_eq!(
        ["A party has 5 members", "There are pets", "小分队上限五名"].map(verdict),
        [["unsure"], ["unsure"], ["differs"]]
    );
    assert!(model.prompts()[3].contains("MAX_MEMBERS"));
}

#[test]
fn private_files_are_not_sent_to_the_judge() {
    for private in ["party.gd", "Design.md"] {
        let model = Scripted::new(project(), [reply("unsure", &[], "")]);
        let schema = format!("skip = true\nselect.paths = ['{private}']\n");
        model.project.write("percept/schemas/summaries/private.toml", schema);
        assert_eq!(
            model.run(&["drift", "Design.md#Party"]).column("results", "verdict"),
            ["unsure"]
        );
        assert!(!model.prompts().concat().contains("MAX_MEMBERS"));
    }
}
