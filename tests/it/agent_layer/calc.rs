use expect_test::expect;

use super::{Scripted, finish, outcome, step};
use crate::support::TestProject;

fn project() -> TestProject {
    TestProject::new(&[("Cards.csv", "id,name,cost\n1,Strike,1\n2,<b>Hex</b>,3\n3,Mend,\n")])
}

fn calc(project: &TestProject, code: &str, seconds: &str) -> super::Outcome {
    std::fs::write(project.beside("program.py"), code).unwrap();
    outcome(
        project.command().args(["calc", "--timeout", seconds]).arg(project.beside("program.py")),
    )
}

#[test]
fn a_program_queries_the_project_and_repeats_its_random_numbers() {
    let code = "import random, statistics as st\nfrom random import shuffle\ncards = query('rows(Cards)')\n\
        print([card.get('cost') for card in cards], query('rows(Cards) | where(cost > 1) | count'))\n\
        rolls = [random.randint(1, 6) for _ in range(600)]\nshuffle(rolls)\n\
        print(min(rolls), max(rolls), 3 < st.mean(rolls) < 4, st.quantiles([1, 2, 4, 8, 9]), st.stdev([2, 4, 6]))\n\
        print(random.Random(1).random() == random.Random(1).random() != random.Random(2).random())\nrolls[:8]";
    let project = project();
    let [first, second] = [0, 1].map(|_| calc(&project, code, "60").json);
    assert_eq!(first, second);
    expect![[r#"
        [1, 3, None] 1
        1 6 True [1.5, 4.0, 8.5] 2.0
        True
        [4, 1, 6, 6, 6, 2, 2, 3]
        ["1 row left out, where `cost` is no number: 1 empty"]
    "#]]
    .assert_eq(&format!("{}{}\n", first["output"].as_str().unwrap(), first["notes"]));
}

#[test]
fn each_kind_of_chart_is_svg_in_which_names_stay_text() {
    let project = project();
    let code = "cards = query('rows(Cards) | where(cost > 0)')\nplot('bar', {card['name']: card['cost'] for card in cards})\n\
        plot('line', [1, 2], {'a': [3, 4], 'b': [1, 1]})\nplot('scatter', [1.5], [2])\nplot('histogram', [1, 1, 2, 9])";
    let charts = calc(&project, code, "60").json["charts"].clone();
    let read = |index: usize| {
        std::fs::read_to_string(project.root.join(charts[index].as_str().unwrap())).unwrap()
    };
    for (index, mark) in ["&lt;b&gt;Hex", "<polyline", "<circle", "<rect"].iter().enumerate() {
        assert!(read(index).starts_with("<svg") && read(index).contains(mark), "{}", read(index));
    }
}

#[test]
fn what_a_program_may_not_do_ends_it_with_a_message() {
    let project = project();
    for (code, seconds, message) in [
        (
            "print(1)\nopen('Cards.csv')",
            "60",
            "no files, network, processes, clock or environment; read the project with query()\n  line 2",
        ),
        ("import os\nos.getenv('PATH')", "60", "PermissionError"),
        ("import socket", "60", "No module named 'socket'; calc has only math"),
        ("while True: pass", "1", "TimeoutError"),
        ("def f(): f()\nf()", "60", "RecursionError"),
        ("x = [0] * 10**10", "60", "MemoryError"),
        ("x = []\nwhile True: x.append('a' * 10**7)", "60", "MemoryError"),
        ("while True: print('x' * 1000)", "60", "printed over 1 MB"),
        ("x = 1\ny = (", "60", "SyntaxError"),
        ("query('rows(Cards) | wher(1)')", "60", "did you mean"),
        ("plot('pie', [1])", "60", "expected one of `line`"),
        ("plot('line', [1, 2], [1])", "60", "as many values"),
    ] {
        let ran = calc(&project, code, seconds);
        assert!(
            ran.status == 2 && ran.json["error"].as_str().unwrap().contains(message),
            "{code}: {}",
            ran.json["error"]
        );
    }
}

#[test]
fn ask_and_run_calculate_and_a_run_sees_its_staged_rows() {
    let total = "print('total', sum(card.get('cost', 0) for card in query('rows(Cards)')))";
    let model = Scripted::new(project(), [format!("```calc\n{total}\n```"), "Four.".into()]);
    assert_eq!(model.run(&["ask", "how much?"]).column("steps", "result")[0], "total 4\n");

    let edit = step("edit_table", &[("edits", r#"{"row": "Cards[3]", "set": {"cost": 5}}"#)]);
    let model = Scripted::new(project(), [edit, step("calc", &[("code", total)]), finish()]);
    assert_eq!(model.run(&["run", "go"]).column("steps", "result")[1], "total 9\n");
}

#[test]
fn the_users_own_python_takes_the_sandboxs_place_and_needs_approval() {
    let model = Scripted::new(project(), [step("calc", &[("code", "print(1)")]), finish()]);
    std::fs::write(model.project.beside("config.toml"),"[tools.commands.calc]\ncommand = ['python3', '-c', '{code}']\ndescription = 'Python'\nparameters = { code = '' }\n").unwrap();
    assert!(
        model.run(&["run", "go"]).column("steps", "result")[0].contains("has not approved `calc`")
    );
}
