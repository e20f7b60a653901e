//! Which records a handle names.

use expect_test::expect;
use percept::Request;

use crate::support::TestProject;

#[test]
fn every_form_of_handle_finds_its_record() {
    let project = TestProject::new(&[
        (
            "C#/Card.cs",
            "namespace Game { class Card : Item { Card() {} void Play() {} int cost; } class \
             Item { void Drop() {} } class Hand { Card Card; } }",
        ),
        ("src/unit.h", "class Unit { void hit(int a); void hit(float a); };"),
        ("src/unit.cpp", "void Unit::hit(int a) {}"),
        ("docs/rules.md", "# Combat\n## Burn/Ice 2.0\n"),
    ]);
    let card = "C#/Card.cs#Game/Card";
    let play = "C#/Card.cs#Game/Card/Play()";
    let burn = "docs/rules.md#Combat/Burn%2FIce 2.0";
    for (handle, expected) in [
        ("Card", card),
        ("Game.Card", card),
        ("C#/Card.cs#Card", card),
        (play, play),
        ("card.play", play),
        ("Card::Play()", play),
        ("Card:Play", play),
        ("Card.cs#Card.Play", play),
        ("Card.Drop", "C#/Card.cs#Game/Item/Drop()"),
        (".\\\\C#\\\\Card.cs", "C#/Card.cs"),
        ("rules.md", "docs/rules.md"),
        ("docs/", "docs"),
        (burn, burn),
        ("docs/rules.md#Burn/Ice 2.0", burn),
        ("Unit::hit", "src/unit.cpp#Unit/hit() src/unit.h#Unit/hit()~2"),
    ] {
        assert_eq!(project.ids(&format!("get(\"{handle}\")")).join(" "), expected, "{handle}");
    }
}

#[test]
fn every_id_is_a_handle_for_its_record_alone() {
    let project = TestProject::sample();
    let (opened, options) = (project.open(), percept::AskOptions::default());
    for id in project.ids("all()") {
        let answer = opened.ask(&Request::show(&id), &options).unwrap();
        assert_eq!(answer.results().map(|hit| hit.id.as_str()).collect::<Vec<_>>(), [id.as_str()]);
    }
}

#[test]
fn a_declaration_is_shown_with_its_definition() {
    let project = TestProject::new(&[
        ("a.h", "struct A {\n  // Runs.\n  UFUNCTION()\n  void run();\n};"),
        ("a.cpp", "void A::run() {}"),
    ]);
    expect![[r#"
        Declared at a.h:4
        // Runs.
        UFUNCTION()
        void run();
        A.run()  a.cpp:1
        void A::run() {}
        A  a.h:1-5
        struct A {
          // Runs.
          UFUNCTION()
          void run();
        }
    "#]]
    .assert_eq(&(project.text(Request::show("run")) + &project.text(Request::show("A"))));
}

#[test]
fn many_matches_are_listed_and_none_gives_the_nearest() {
    let classes: String = (0..6).map(|n| format!("class C{n} {{ void Tick() {{}} }}\n")).collect();
    let project =
        TestProject::new(&[("a.cs", &classes), (".gitignore", "secret.cs"), ("secret.cs", "")]);
    let runs = [
        &["refs", "Tick", "--limit", "2"][..],
        &["show", "C1.Tik"],
        &["show", "secret.cs"],
        &["--json", "show", "Zebra"],
    ];
    expect![[r#"
        $ percept refs Tick --limit 2
        C0.Tick()  a.cs:1
          void Tick()
        C1.Tick()  a.cs:2
          void Tick()
        … 4 more (--offset 2)
        ! `Tick` matches 6 records; name one as Parent.Name or path#Name
        $ percept show C1.Tik
        2> error: nothing is named `C1.Tik`
        2> hint: the nearest names are:
        2>   a.cs#C1/Tick()
        [exit 2]
        $ percept show secret.cs
        2> error: nothing is named `secret.cs`
        2> hint: secret.cs is not indexed: ignored by `secret.cs` in .gitignore
        [exit 2]
        $ percept --json show Zebra
        {"error":{"code":"no-match","message":"nothing is named `Zebra`","hint":"try `search` with the same words","candidates":[]}}
        [exit 2]
    "#]].assert_eq(&runs.map(|arguments| project.run(arguments)).concat());
    let listed = serde_json::to_value(project.ask(Request::refs("Tick"))).unwrap();
    assert_eq!(
        (listed["total"].as_u64(), listed["candidates"].as_array().unwrap().len()),
        (Some(0), 6)
    );
}
