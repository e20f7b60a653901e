//! What the views show, and how a reader gets what they leave out.

use expect_test::expect;

use crate::support::TestProject;

#[test]
fn a_cut_source_and_a_cut_list_say_how_to_go_on() {
    let body: String = (2..40).map(|line| format!("\tstep({line})\n")).collect();
    let project = TestProject::new(&[
        ("a.gd", &format!("func long():\n{body}")),
        ("Items.csv", "id,name\n1,Axe\n2,Bow\n3,Cap\n"),
    ]);
    expect![[r#"
        $ percept show long --budget 45
        long()  a.gd:1-39
        func long():
        	step(2)
        	step(3)
        	step(4)
        	step(5)
        	step(6)
        	step(7)
        	step(8)
        … 31 more lines: get("a.gd#long()") | lines(9, 39)
        $ percept query get('long') | lines(38, 90)
        long()  a.gd:38-39
        	step(38)
        	step(39)
        $ percept query get('long') | lines(50)
        long()  a.gd:1-39
        It has only the lines 1 to 39.
        $ percept query get('long') | lines(9, 2)
        2> error: lines are counted from 1, and the first comes before the last
        2>   | get('long') | lines(9, 2)
        2>   |                     ^^^^
        2> hint: as in `lines(40, 90)`
        [exit 2]
        $ percept query all() | where(kind = 'row') | select(name) --limit 2
        name
        1 Axe
        2 Bow
        … 1 more (| offset(2))
        $ percept query all() | where(kind = 'row') | select(name) | offset(2)
        name
        3 Cap
    "#]]
    .assert_eq(&project.run_all(&[
        "show  long  --budget  45",
        "query  get('long') | lines(38, 90)",
        "query  get('long') | lines(50)",
        "query  get('long') | lines(9, 2)",
        "query  all() | where(kind = 'row') | select(name)  --limit  2",
        "query  all() | where(kind = 'row') | select(name) | offset(2)",
    ]));
}

#[test]
fn the_budget_goes_to_the_result_that_needs_it() {
    let body: String = (2..30).map(|line| format!("\tstep({line})\n")).collect();
    let project = TestProject::new(&[
        ("a.gd", &format!("func tick():\n{body}")),
        ("b.gd", "func tick():\n\tpass\n"),
        ("c.gd", "func rest():\n\tpass\n"),
    ]);
    let several = project.run(&["query", "get('a.gd#tick')\nget('rest')", "--budget", "130"]);
    assert!(several.contains("step(29)") && several.contains("func rest"), "{several}");
    let namesakes = project.run(&["show", "tick", "--budget", "70"]);
    assert!(namesakes.contains("step(3)") && namesakes.contains("\tpass"), "{namesakes}");
}

#[test]
fn a_full_view_with_no_budget_cuts_no_value() {
    let long = format!("{}END", "word ".repeat(2000));
    let scene =
        format!("[gd_scene format=3]\n[node name=\"Sign\" type=\"Label\"]\ntext = \"{long}\"\n");
    let project = TestProject::new(&[("sign.tscn", &scene)]);
    assert!(project.run(&["show", "sign.tscn#Sign", "--budget", "0"]).contains(&long));
}

#[test]
fn the_map_has_the_game_and_each_class_once() {
    let project = TestProject::new(&[
        ("Game/Hero.cs", "partial class Hero { void Jump() { Tween.To(); } }"),
        ("Game/Hero.Input.cs", "partial class Hero { void Read() { Tween.To(); } }"),
        ("Game/Camera.cs", "class Camera { Hero target; Tween tween; }"),
        ("ThirdParty/Tween.cs", "class Tween { public static void To() {} }"),
        ("Enemies.csv", "id,hp\n1,5\n"),
        ("Design.md", "# Design\nJump."),
        ("main.tscn", "[gd_scene format=3]\n[node name=\"Main\" type=\"Node\"]\n"),
    ]);
    expect![[r#"
        $ percept map
        The main things, with about how many files use each:
        Game/
          Hero ×1 Hero.cs:1
          Camera Camera.cs:1
        ./
          Enemies Enemies.csv:1  — 1 row of id, hp
          main.tscn  — Godot scene of 1 object: Main
          Design.md
    "#]]
    .assert_eq(&project.run(&["map"]));
}

#[test]
fn like_gives_a_concrete_example_with_its_imports() {
    let project = TestProject::new(&[
        ("Spell.cs", "namespace Game { abstract class Spell { public abstract void Cast(); } }"),
        (
            "Frost.cs",
            "// Ours\nusing Magic;\nnamespace Game.Spells\n{\n  class Frost : Spell { public override void Cast() {} }\n}",
        ),
    ]);
    expect![[r#"
        $ percept show Spell --view like
        Extend Spell  Spell.cs:1
          implement public abstract void Cast()
        Begin the file with:
        using Magic;
        namespace Game.Spells
        Example:
        Frost  Frost.cs:5
        class Frost : Spell { public override void Cast() {} }
        Registered nowhere that is known.
    "#]]
    .assert_eq(&project.run(&["show", "Spell", "--view", "like"]));
}
