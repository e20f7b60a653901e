use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{RESIDENTS, events, lines, start, village, without_model};
use crate::agent_layer::{Outcome, Scripted, prompt};
use crate::server::Received;
use crate::summaries::model::{refuse, say, schema};
use crate::support::eventually;

/// Ada meets only Bram, and Bram later meets Cora. Dov meets nobody.
const CHAIN: &str = "name,persona,home,routine\nAda,Ada bakes,Kitchen,08:00 Counter; 09:00 Kitchen\n\
    Bram,Bram forges,Smithy,08:10 Counter; 08:40 Anvil\nCora,Cora brews,Back Room,10:00 Anvil; 10:30 Back Room\nDov,Dov digs,Cottage,\n";

/// A resident who puts out fires, passes on news of a party, and goes to it.
fn answer(request: &Received) -> Value {
    let text = prompt(request);
    let after =
        |mark: &str| text.split_once(mark).map_or("", |(_, rest)| rest.split('"').next().unwrap());
    let knows = text.lines().any(|line| line.starts_with('│') && line.contains("party"));
    let step = |activity, place, state, state_after| json!({ "activity": activity, "place": place, "minutes": 5, "state": state, "state_after": state_after });
    match schema(request)["required"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| own.as_str().unwrap())
        .sorted()
        .join(" ")
        .as_str()
    {
        "plan" => json!({ "plan": ["work"] }),
        "hours" if knows => {
            json!({ "hours": [{ "start": "17:00", "activity": "celebrates", "place": "Garden", "is_asleep": false }] })
        }
        "hours" => json!({ "hours": [] }),
        "steps" => json!({ "steps": [step("works", after("minutes in \""), "", "")] }),
        "steps talk_to" if text.split("You notice").nth(1).unwrap().contains("burning") => {
            json!({ "talk_to": "", "steps": [step("puts out the fire", "Stove", "smoking", "off")] })
        }
        "steps talk_to" => json!({ "talk_to": after("no step: \""), "steps": [] }),
        "importance is_over text" if knows => {
            json!({ "text": "=Come to the party in the Garden at five.", "importance": 7, "is_over": true })
        }
        "importance is_over text" => {
            json!({ "text": "Good day.", "importance": 1, "is_over": true })
        }
        "questions" => json!({ "questions": ["Who works?"] }),
        "insights" => {
            json!({ "insights": [{ "text": "Everyone works.", "evidence": [1], "importance": 3 }] })
        }
        _ => json!({ "answer": if knows { "I go to a party." } else { "Nothing." } }),
    }
}

fn scripted(residents: &str) -> Scripted {
    Scripted::by(village(residents), |request| say(request, &answer(request).to_string()))
}

fn resume(model: &Scripted, more: &[&str]) -> Outcome {
    model.run(&[&["town", "run", "--resume"], more].concat())
}

fn party(more: &[&str]) -> (Scripted, Outcome) {
    let model = scripted(CHAIN);
    model.run(&[&start("07:00"), more].concat());
    model.run(&["town", "tell", "Ada", "you want to hold a party in the Garden at five"]);
    let ran = resume(&model, &["--until", "17:30"]);
    (model, ran)
}

fn guests(ran: &Outcome) -> Vec<&str> {
    let there = events(ran).iter().filter(|own| own["place"] == "Garden" && own["kind"] == "act");
    there.map(|own| own["resident"].as_str().unwrap()).sorted().dedup().collect()
}

#[test]
fn a_burning_stove_is_noticed_in_its_room_alone_and_is_put_out() {
    let model = scripted("name,home,routine\nAda,Kitchen,\nBram,Counter,\nCora,Square,\n");
    model.run(&start("07:10"));
    model.run(&["town", "set", "Stove", "burning"]);
    let ran = resume(&model, &["--until", "08:00"]);
    expect![[r#"
        06:00 | Ada | Kitchen | Stove in Kitchen is off.
        07:10 | Ada | Kitchen | Stove in Kitchen is burning.
        07:11 | Ada | Kitchen | puts out the fire
        07:11 | Ada | Kitchen | Stove is now smoking.
        07:16 | Ada | Kitchen | Stove is now off.
    "#]]
    .assert_eq(
        &(lines(&ran, "see", "Stove")
            + &lines(&ran, "act", "fire")
            + &lines(&ran, "act", "Stove is")),
    );
    let prompts = model.prompts();
    assert!(
        prompts
            .iter()
            .filter(|own| own.contains("burning"))
            .all(|own| own.contains("You play \"Ada\""))
    );
    assert!(
        !prompts.iter().any(|own| own.contains("You play \"Cora\"") && own.contains("Kitchen"))
    );
}

#[test]
fn a_fire_is_not_lost_to_a_step_that_was_planned_before_it() {
    let model = Scripted::by(village("name,home\nAda,Kitchen\n"), |request| {
        let cook = json!({ "activity": "cooks", "place": "Stove", "minutes": 10, "state": "hot", "state_after": "warm" });
        let reply = if prompt(request).contains("You mean to spend") {
            json!({ "steps": [cook, cook, cook] })
        } else {
            answer(request)
        };
        say(request, &reply.to_string())
    });
    // The first step ends in this very minute, or else a little later.
    for until in ["06:10", "06:07"] {
        model.run(&start(until));
        model.run(&["town", "set", "Stove", "burning"]);
        let acts = lines(&resume(&model, &["--until", "06:17"]), "act", "Stove is");
        let states =
            acts.lines().map(|line| line.rsplit(' ').next().unwrap()).take(3).collect_vec();
        assert_eq!(states, ["hot.", "smoking.", "off."]);
    }
}

#[test]
fn news_of_a_party_spreads_through_conversations_alone() {
    let (model, ran) = party(&[]);
    assert_eq!(guests(&ran), ["Ada", "Bram", "Cora"]);
    let report = model.project.run(&["town", "report", "party"]);
    expect![[r#"
        $ percept town report party
        "party" is known to 3 residents.
          07:00 Ada, from you. My inner voice says: you want to hold a party in the Garden at five
          08:12 Bram, from Ada. Ada said to me: =Come to the party in the Garden at five.
          10:06 Cora, from Bram. Bram said to me: =Come to the party in the Garden at five.
    "#]]
    .assert_eq(report.split("Run t").next().unwrap());
    assert!(
        !model
            .prompts()
            .iter()
            .any(|own| own.contains("You play \"Dov\"") && own.contains("party"))
    );

    let asked = |name| {
        model.run(&["town", "ask", name, "What do you do this evening?"]).json["answer"].clone()
    };
    assert_eq!([asked("Cora"), asked("Dov")], ["I go to a party.", "Nothing."]);
    assert_eq!(without_model(&model.project, &["town", "replay"]).json, ran.json);

    let folder = model.project.beside("unused").with_file_name("out");
    let export = || model.run(&["town", "export", folder.to_str().unwrap()]).status;
    assert_eq!([export(), export()], [0, 0]);
    let dialogue = std::fs::read_to_string(folder.join("TownDialogue.csv")).unwrap();
    expect![[r#"
        id,scene,speaker,text,action_id,listener,place
        1,Day 1 08:12 Ada and Bram,Ada,'=Come to the party in the Garden at five.,,Bram,Bakery
        2,Day 1 08:12 Ada and Bram,Bram,'=Come to the party in the Garden at five.,,Ada,Bakery
        3,Day 1 10:06 Bram and Cora,Bram,'=Come to the party in the Garden at five.,,Cora,Smithy
        4,Day 1 10:06 Bram and Cora,Cora,'=Come to the party in the Garden at five.,,Bram,Smithy"#]]
    .assert_eq(&dialogue.lines().take(5).join("\n"));
    std::fs::write(folder.join("TownDialogue.csv"), "mine").unwrap();
    assert_eq!(export(), 2);
    model.project.write("TownDialogue.csv", dialogue);
    model.project.write("Actions.csv", "id,description\n1,invites to a party\n2,says good day\n");
    let staged = without_model(&model.project, &["stage", "--lines", "TownDialogue"]);
    assert!(
        staged.status == 0 && staged.json.to_string().contains("Come to the party"),
        "{}",
        staged.json
    );
}

#[test]
fn with_recall_switched_off_the_party_fails() {
    let (_, ran) = party(&["--no-recall"]);
    assert!(guests(&ran).is_empty() && !lines(&ran, "say", "Good day").is_empty());
}

#[test]
fn a_run_that_was_killed_or_reached_its_bound_goes_on_as_it_would_have() {
    let count = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&count);
    let model = Scripted::by(village(RESIDENTS), move |request| {
        if seen.fetch_add(1, Ordering::SeqCst) == 25 {
            std::thread::sleep(std::time::Duration::from_secs(3));
        }
        say(request, &answer(request).to_string())
    });
    let mut child = model
        .command()
        .args(start("13:00"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the request is sent", || count.load(Ordering::SeqCst) > 25);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        without_model(&model.project, &["town", "run", "--resume"]).json["error"]["code"],
        "no-model"
    );
    let before = resume(&model, &["--max-tokens", "10"]);
    assert_eq!((before.status, &before.json["ending"]), (2, &json!("out-of-tokens")));
    let mut spent = before.json["requests"].as_u64().unwrap();
    for _ in 0..4 {
        let ran = resume(&model, &["--max-steps", "7"]);
        spent += 7;
        assert_eq!(
            (&ran.json["ending"], &ran.json["requests"]),
            (&json!("out-of-steps"), &json!(spent))
        );
    }
    let (resumed, whole) = (resume(&model, &[]), model.run(&start("13:00")));
    let told = |ran| events(ran).iter().map(Value::to_string).sorted().collect_vec();
    assert_eq!(told(&resumed), told(&whole));
    assert_eq!(resumed.json["requests"], whole.json["requests"]);
}

#[test]
fn a_talkative_day_reflects_and_stays_within_its_requests() {
    let rows = (1..=6).map(|number| format!("R{number},likes a party,Kitchen,\n")).join("");
    let model = scripted(&format!("name,persona,home,routine\n{rows}"));
    let ran = model.run(&start("24:00"));
    assert!(lines(&ran, "reflect", "Everyone works").lines().count() >= 6);
    let prompts = model.prompts();
    assert!((6 * 90..=6 * 150).contains(&prompts.len()), "{}", prompts.len());
}

#[test]
fn a_bad_reply_costs_one_decision_and_a_failed_server_none() {
    let model = Scripted::by(
        village("name,home,routine\nAda,Smithy,07:00 Well; 08:00 Garden\n"),
        |request| {
            let mut reply = answer(request);
            match prompt(request) {
                text if text.contains("broad strokes, each") => reply = json!("Good morning!"),
                text if text.contains("It is 07:00") => reply["steps"][0]["place"] = "Moon".into(),
                // Ada has never seen it.
                text if text.contains("It is 08:00") => reply["steps"][0]["place"] = "Stove".into(),
                text if text.contains("It is 10:00") => return refuse(401, "no credit"),
                _ => {}
            }
            say(request, &reply.to_string())
        },
    );
    assert_eq!(model.run(&start("11:00")).status, 2);
    let report = model.run(&["town", "report"]).json;
    assert_eq!(
        [&report["lost_decisions"], &report["time"], &report["ending"]],
        [&json!(3), &json!("10:00"), &Value::Null]
    );
    expect![[r#"
        06:00 | Ada | Smithy | works
        07:03 | Ada | Square | stays at Well
        08:01 | Ada | Garden | stays in Garden
        09:00 | Ada | Garden | works
        10:00 | Ada | Garden | stays in Garden
    "#]]
    .assert_eq(&lines(&resume(&model, &["--no-model"]), "act", ""));
}

#[test]
fn no_model_reads_a_private_table() {
    let model = scripted(RESIDENTS);
    model.project.write(
        "percept/schemas/summaries/private.toml",
        "skip = true\nselect.paths = ['Residents.csv']",
    );
    assert_eq!(model.run(&start("08:00")).status, 0);
    assert_eq!(model.run(&["town", "ask", "Ada", "Who are you?"]).json["answer"], Value::Null);
    assert!(model.prompts().is_empty());
}
