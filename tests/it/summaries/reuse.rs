//! Nothing is paid for twice.

use std::fs;
use std::process::Stdio;
use std::sync::{Mutex, mpsc};

use super::{Studio, UNIT, functions, model, run};

#[test]
fn a_second_index_a_rename_and_full_send_no_request() {
    let studio = Studio::new(&[
        ("src/unit.cs", UNIT),
        ("src/hud.gd", "extends Node\nfunc show():\n\tpass\n"),
        ("data/cards.csv", "id,name\n1,Strike\n2,Guard\n"),
    ]);
    assert!(studio.index(&[]).is_complete());
    let before = studio.get("Unit.Heal")["summary"].clone();
    assert_eq!(studio.index(&[]).asked(), [""; 0]);
    assert_eq!(studio.index(&["--full"]).asked(), [""; 0]);
    for (from, to) in [
        ("src/unit.cs", "src/actor.cs"),
        ("src/hud.gd", "src/ui.gd"),
        ("data/cards.csv", "data/deck.csv"),
        ("src", "code"),
    ] {
        fs::rename(studio.project.root.join(from), studio.project.root.join(to)).unwrap();
        let outcome = studio.index(&[]);
        assert!(
            outcome.requests.is_empty() && outcome.is_complete(),
            "{from}: {:?}",
            outcome.asked()
        );
    }
    assert_eq!(studio.get("code/actor.cs#Unit/Heal()")["summary"], before);
}

#[test]
fn moved_lines_and_other_line_ends_send_no_request() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    studio.project.write("unit.cs", format!("\n\n{UNIT}").replace('\n', "\r\n"));
    assert_eq!(studio.get("Unit")["summary_outdated"], serde_json::Value::Null);
    assert_eq!(studio.index(&[]).asked(), [""; 0]);
}

#[test]
fn an_edit_asks_again_for_that_function_and_what_holds_it() {
    let studio = Studio::new(&[("unit.cs", UNIT), ("other.gd", &functions("f", 3))]);
    studio.index(&[]);
    studio.project.write("unit.cs", UNIT.replace("+= amount", "+= 2 * amount"));
    assert_eq!(studio.index(&[]).asked(), ["Heal", "Unit", "."]);
}

#[test]
fn ancestors_are_not_asked_again_when_the_new_summary_is_the_old_one() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    // The scripted model does not mind the order of letters.
    studio.project.write("unit.cs", UNIT.replace("health += amount", "amount += health"));
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["Heal"]);
    assert!(outcome.is_complete() && outcome.report["outdated"] == 0);
}

#[test]
fn an_outdated_summary_is_marked_and_a_switch_back_needs_no_model() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    let outdated = || {
        ["Unit.Heal", "Unit.Hurt", "Unit", "."]
            .map(|handle| studio.get(handle)["summary_outdated"] == true)
    };
    studio.index(&[]);
    let first = studio.get("Unit.Heal")["summary"].clone();
    studio.project.write("unit.cs", UNIT.replace("+= amount", "+= 2 * amount"));
    assert_eq!(outdated(), [true, false, true, false]);
    assert!(studio.project.run(&["query", "by_name('Heal')"]).contains("(outdated)"));
    assert_eq!(studio.index(&["--no-summarize"]).requests.len(), 0);
    assert_eq!(outdated(), [true, false, true, true]);
    studio.index(&[]);
    assert_ne!(studio.get("Unit.Heal")["summary"], first);

    fs::remove_file(studio.project.root.join("unit.cs")).unwrap();
    studio.project.write("renamed.cs", UNIT);
    run(studio.project.command().arg("index"));
    assert_eq!((studio.get("Unit.Heal")["summary"].clone(), outdated()), (first, [false; 4]));
}

#[test]
fn another_model_or_prompt_asks_again_and_the_first_is_still_kept() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    assert_eq!(
        studio
            .index_by(studio.command().arg("index").env("PERCEPT_LLM_MODEL", "other"))
            .requests
            .len(),
        3
    );
    assert_eq!(studio.index(&[]).requests.len(), 0);
    studio.project.write("percept.toml", "[scan]\nexclude = ['percept*']");
    studio.project.write("percept/views/_summary-system.jinja", "Be brief.");
    let outcome = studio.index(&[]);
    assert_eq!(outcome.requests.len(), 3);
    assert_eq!(model::body(&outcome.requests[0])["messages"][0]["content"], "Be brief.");
}

#[test]
fn copies_share_one_summary() {
    let studio = Studio::new(&[("a.cs", UNIT), ("b.cs", UNIT)]);
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["Heal Hurt", "Unit", "."]);
    assert!(outcome.is_complete());
}

#[test]
fn a_killed_run_repeats_only_what_was_under_way() {
    let ((reached, on_reach), (release, on_release)) = (mpsc::channel(), mpsc::channel::<()>());
    let on_release = Mutex::new(on_release);
    let studio = Studio::scripted(&[("unit.cs", UNIT)], move |request| {
        if model::names(request) == ["."] && reached.send(()).is_ok() {
            on_release.lock().unwrap().recv().unwrap_err();
        }
        model::answer(request)
    });
    let mut child = studio.command().arg("index").stdout(Stdio::null()).spawn().unwrap();
    on_reach.recv().unwrap();
    assert_eq!(
        studio.get("Unit.Heal")["summary_source"],
        "llm",
        "a query sees what is done, without waiting"
    );
    child.kill().unwrap();
    child.wait().unwrap();
    drop(release);
    assert_eq!(studio.server.take_received().len(), 3);
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["."]);
    assert!(outcome.is_complete());
}

#[test]
fn processes_that_start_together_pay_once() {
    let studio = Studio::new(&[("unit.cs", UNIT)]);
    let reports = std::thread::scope(|scope| {
        [(); 3]
            .map(|()| scope.spawn(|| run(studio.command().arg("index")).0))
            .map(|thread| thread.join().unwrap())
    });
    assert!(reports.iter().all(|report| report["summaries"]["summarised"] == 5));
    assert_eq!(studio.server.take_received().len(), 3);
}
