use expect_test::expect;
use serde_json::{Map, Value, json};

use super::{Scripted, outcome, prompt};
use crate::server::{Received, Reply};
use crate::summaries::model::say;
use crate::support::TestProject;

/// A model that reads each line as `emotion/gesture`, and tries to put in a line of its own.
pub fn echo_tags(request: &Received) -> Reply {
    let tag = |line: &str| {
        let (label, text) = line.split_once(' ').filter(|(label, _)| label.starts_with('l'))?;
        let (emotion, gesture) = text.split_once(": ")?.1.trim_matches('"').split_once('/')?;
        Some((
            label.to_owned(),
            json!({ "emotion": emotion, "gesture": gesture, "action": "", "text": "Rewritten" }),
        ))
    };
    say(
        request,
        &Value::from(prompt(request).lines().filter_map(tag).collect::<Map<_, _>>()).to_string(),
    )
}

const MOVES: &str = "key,looks,who\nfist,angry fist,\nstomp,angry stomp,\nroar,angry roar,Orc\n\
                     weep,sad tears,\ntwirl,spins around,\n";
const TALK: &str = "id,scene,speaker,says,move\n1,a,Ann,angry/roar,\n2,a,Ann,angry/fist,\n\
                    3,a,Orc,angry/roar,\n4,a,Ann,hungry/eats,\n\
                    5,b,Ann,giddy/dances,twirl\n6,b,Orc,sad/tears,fist\n7,c,Orc,giddy/dances,\n";
const SETTINGS: &str = "[stage]\nlines = 'Talk'\ntext = 'says'\naction = 'move'\n\
                        actions = 'Moves'\ndescription = 'looks'";

#[test]
fn each_open_line_gets_an_action_that_its_speaker_can_play_and_did_not_just_play() {
    let model = Scripted::by(
        TestProject::new(&[("Moves.csv", MOVES), ("Talk.csv", TALK), ("percept.toml", SETTINGS)]),
        echo_tags,
    );
    let staged = model.run(&["stage", "--performers", "who"]);
    assert_eq!(staged.column("results", "tag")[0], "angry, roar");
    assert_eq!((model.prompts().len(), model.project.read("Talk.csv")), (3, TALK.into()));
    let text =
        model.command().args(["stage", "--performers", "who", "--apply"]).output().unwrap().stdout;
    expect![[r#"
        Talk[1] Ann: angry/roar
          [angry, roar] → stomp 0.25  (else fist 0.25)
        Talk[2] Ann: angry/fist
          [angry, fist] → fist 1.00  (else stomp 0.25)
        Talk[3] Orc: angry/roar
          [angry, roar] → roar 1.00  (else fist 0.25, stomp 0.25)
        Talk[4] Ann: hungry/eats
          [hungry, eats] left empty: no good match
        Talk[7] Orc: giddy/dances
          [giddy, dances] → twirl 0.90
        ! matched by words alone: `percept index` gets the model for matching by meaning
        4 lines staged, 1 left empty. `percept edit --undo` takes that back.
        id,scene,speaker,says,move
        1,a,Ann,angry/roar,stomp
        2,a,Ann,angry/fist,fist
        3,a,Orc,angry/roar,roar
        4,a,Ann,hungry/eats,
        5,b,Ann,giddy/dances,twirl
        6,b,Orc,sad/tears,fist
        7,c,Orc,giddy/dances,twirl
    "#]]
    .assert_eq(&(String::from_utf8(text).unwrap() + &model.project.read("Talk.csv")));
    assert!(model.prompts().is_empty());
}

#[test]
fn a_reply_of_no_use_leaves_the_lines_own_words_and_says_so() {
    let project = TestProject::new(&[
        ("Moves.csv", MOVES),
        ("Talk.csv", "id,says,move\n1,so sad,\n"),
        ("percept.toml", SETTINGS),
    ]);
    let staged = Scripted::new(project, [r#"{"l1": "sad"}"#; 2]).run(&["stage"]);
    assert_eq!(staged.column("results", "action"), ["weep"]);
    assert!(
        staged.json["notes"][0]
            .as_str()
            .unwrap()
            .starts_with("for 1 line the line's own words stand in")
    );
}

#[test]
fn a_table_or_column_that_is_not_there_is_named() {
    let project = TestProject::new(&[("Moves.csv", MOVES), ("Talk.csv", TALK)]);
    let hint = |arguments: &[&str]| {
        outcome(project.command().arg("stage").args(arguments)).json["error"]["hint"].to_string()
    };
    assert!(hint(&[]).contains("--lines"));
    assert!(
        hint(&["--lines", "Talk", "--actions", "Moves", "--text", "sais"])
            .contains("its columns are id, scene")
    );
}

#[test]
fn lines_are_staged_where_the_id_and_scene_stand_once_and_zero_means_none() {
    let talk = "id,scene,says,move\n1,camp,sad tears,0\n,,angry fist,0\n,,angry fist,\n\
                2,,spins around,weep\n";
    let project =
        TestProject::new(&[("Moves.csv", MOVES), ("Talk.csv", talk), ("percept.toml", SETTINGS)]);
    outcome(project.command().args(["stage", "--apply"]));
    expect![[r#"
        id,scene,says,move
        1,camp,sad tears,weep
        ,,angry fist,fist
        ,,angry fist,stomp
        2,,spins around,weep
    "#]]
    .assert_eq(&project.read("Talk.csv"));
}

#[test]
fn the_model_is_shown_the_actions_and_its_choice_comes_first() {
    let talk = "id,speaker,says,move\n1,Ann,Whee!,\n2,Ann,Grr!,\n";
    let project =
        TestProject::new(&[("Moves.csv", MOVES), ("Talk.csv", talk), ("percept.toml", SETTINGS)]);
    let tag = |emotion, action| json!({ "emotion": emotion, "gesture": "stomp", "action": action });
    let model =
        Scripted::new(project, [json!({ "l1": tag("glad", "twirl"), "l2": tag("angry", "roar") })]);
    // Only an orc can roar.
    assert_eq!(
        model.run(&["stage", "--performers", "who"]).column("results", "action"),
        ["twirl", "stomp"]
    );
    assert!(model.prompts()[0].contains("\"roar\": \"angry roar\", only for \"orc\""));
}
