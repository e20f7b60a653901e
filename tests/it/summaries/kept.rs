//! Where summaries are kept, and what they survive.

use std::fs;
use std::path::Path;

use expect_test::expect;

use super::{Studio, UNIT, error_of, run};
use crate::support::TestProject;

#[test]
fn reading_makes_no_kept_data() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    for arguments in [&["status"][..], &["search", "heal"], &["index", "--no-summarize"]] {
        run(studio.command().args(arguments));
        run(studio
            .with_model(studio.project.bare_command())
            .arg("-C")
            .arg(&studio.project.root)
            .args(arguments));
    }
    assert!(
        !studio.project.beside("index/kept.sqlite").exists()
            && !studio.project.beside("data").exists()
    );
    assert!(studio.server.take_received().is_empty());
}

#[test]
fn by_default_summaries_outlive_the_index_folder() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    let index = || {
        studio.index_by(
            studio
                .with_model(studio.project.bare_command())
                .arg("-C")
                .arg(&studio.project.root)
                .arg("index"),
        )
    };
    assert_eq!(index().requests.len(), 3);
    fs::remove_dir_all(studio.project.root.join(".percept")).unwrap();
    let outcome = index();
    assert!(outcome.requests.is_empty() && outcome.is_complete());
}

#[test]
fn summaries_outlive_a_damaged_index() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    fs::write(studio.project.beside("index/records.sqlite"), "no database ".repeat(100)).unwrap();
    let outcome = studio.index(&[]);
    assert!(
        outcome.warnings.contains("building it again")
            && outcome.requests.is_empty()
            && outcome.is_complete()
    );
}

#[test]
fn damaged_kept_data_is_left_alone_and_stops_no_query() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    let (file, junk) = (studio.project.beside("index/kept.sqlite"), "no database ".repeat(100));
    fs::write(&file, &junk).unwrap();
    let (answer, warnings) = run(studio.command().args(["show", "Unit.Heal"]));
    assert!(
        answer["total"] == 1 && warnings.contains("is damaged") && warnings.contains("kept.sqlite"),
        "{warnings}"
    );
    assert_eq!(error_of(studio.command().args(["index", "--full"]))["code"], "damaged-kept-data");
    assert_eq!(fs::read_to_string(file).unwrap(), junk);
}

#[test]
fn a_later_format_is_refused() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    let connection =
        rusqlite::Connection::open(studio.project.beside("index/kept.sqlite")).unwrap();
    connection.pragma_update(None, "user_version", 2).unwrap();
    for command in ["index", "status"] {
        let error = error_of(studio.command().arg(command));
        assert_eq!(error["code"], "newer-kept-data");
        assert!(
            error["message"]
                .as_str()
                .unwrap()
                .ends_with("has format 2, and this version of Percept knows formats up to 1")
        );
    }
}

/// The fixture stands for what users have paid for. Never write it again to make this pass.
#[test]
fn a_store_of_format_1_opens_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-v1");
    let project = TestProject::at(&fixture.join("project"));
    fs::create_dir(project.beside("index")).unwrap();
    fs::copy(fixture.join("kept.sqlite"), project.beside("index/kept.sqlite")).unwrap();
    let summaries = || {
        let found = project.json("all() | where(summary_source = 'llm')");
        let line = |hit: &serde_json::Value| {
            format!("{} {}\n  {}\n", hit["id"], hit["summary"], hit["summary_fields"])
        };
        found["results"].as_array().unwrap().iter().map(line).collect::<String>()
    };
    let before = summaries();
    expect![[r#"
        "." "A small card game."
          {"keywords":["game"],"importance":5}
        "data" "The tables."
          {"keywords":["config"],"importance":3}
        "data/cards.csv" "Holds the table of cards."
          {"keywords":["deck"],"importance":3}
        "data/cards.csv#cards" "The cards and their costs."
          {"keywords":["deck"],"importance":4,"row_meaning":"A card"}
        "data/cards.csv#cards/1" "A basic attack card that costs one energy."
          {"keywords":["strike","打击"],"importance":3}
        "rules.md" "The rules of statuses."
          {"keywords":["status"],"importance":3}
        "rules.md#Burn" "Burning hurts each turn."
          {"keywords":["fire"],"importance":4,"rules":["3 damage each turn."]}
        "src" "The scripts."
          {"keywords":["code"],"importance":3}
        "src/unit.gd" "Defines the unit."
          {"keywords":["script"],"importance":3}
        "src/unit.gd#Unit" "A fighter with health."
          {"keywords":["fighter"],"importance":5}
        "src/unit.gd#Unit/heal()" "Restores health to the unit."
          {"keywords":["restore","治疗"],"importance":4,"parameters":[{"name":"amount","meaning":"Points of health."}]}
        "src/unit.gd#Unit/hurt()" "Takes health from the unit."
          {"keywords":["damage","伤害"],"importance":4,"parameters":[{"name":"amount","meaning":"Points of health."}]}
    "#]]
    .assert_eq(&before);
    // One function was edited after the store was written.
    let is_outdated = |name: &str| {
        project.json(&format!("get({name:?})"))["results"][0]["summary_outdated"] == true
    };
    assert_eq!(["heal", "hurt"].map(is_outdated), [false, true]);
    let spent = run(project.command().arg("status")).0["summaries"]["spent_in_all"].to_string();
    expect![[r#"{"requests":5,"input_tokens":2000,"output_tokens":500}"#]].assert_eq(&spent);
    run(project.command().args(["index", "--full"]));
    assert_eq!(summaries(), before);

    let others =
        [&["memory", "list"][..], &["memory", "tree"], &["run", "--resume"], &["show", "Burn"]];
    expect![[r#"
        $ percept memory list
        m0e35c367fbaf [8] Damage is doubled and burns.
          because of m4159d5cb69ef, mefc8ef2de614
        m26008fcce29d @scout [2] Start with the rules.
        mefc8ef2de614 [7] 灼烧每回合生效。
          about rules.md#Burn
        m4159d5cb69ef [6] Hurt takes what it is given.
          about src/unit.gd#Unit/hurt() (stale: that has changed since)
        $ percept memory tree
        m0e35c367fbaf Damage is doubled and burns.
          m4159d5cb69ef Hurt takes what it is given.
          mefc8ef2de614 灼烧每回合生效。
        $ percept run --resume
        --- a/rules.md
        +++ b/rules.md
        @@ -1,3 +1,3 @@
         # Burn

        -Burn deals 3 damage each turn.
        +Burn deals 4 damage each turn.

        Raised it in rules.md#Burn.
        Run rce83506ac2b5 finished, after 3 steps. `percept run --resume rce83506ac2b5 --apply` writes 1 file.
        $ percept show Burn
        Burn  rules.md:1-3
        Summary: Burning hurts each turn.
          rules: 3 damage each turn.
        Remembered: 灼烧每回合生效。 (mefc8ef2de614)
        # Burn

        Burn deals 3 damage each turn.
    "#]]
    .assert_eq(&others.map(|arguments| project.run(arguments)).concat().replace("\n \n", "\n\n"));
    assert_eq!(run(project.command().arg("changes")).0["results"][0]["path"], "src/unit.gd");
    let backup = project.beside("backup");
    run(project.command().args(["store", "copy", "embedded"]).arg(&backup));
    let collections = "SELECT group_concat(name, ' ') FROM (SELECT DISTINCT collection AS name \
        FROM documents ORDER BY 1)";
    let copied: String = rusqlite::Connection::open(backup.join("kept.sqlite"))
        .unwrap()
        .query_row(collections, [], |row| row.get(0))
        .unwrap();
    expect![
        "changes memories memory_subjects runs stage_tags summaries summary_attachments \
        summary_files summary_state summary_studio summary_usage"
    ]
    .assert_eq(&copied);
}
