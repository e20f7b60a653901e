//! `explore`: one test for each kind of answer.

use expect_test::{Expect, expect};
use percept::Request;

use crate::support::TestProject;

fn check(files: &[(&str, &str)], question: &str, expected: Expect) {
    expected.assert_eq(&TestProject::new(files).text(Request::explore(question)));
}

const KEEP: [(&str, &str); 6] = [
    ("project.godot", ""),
    (
        "keep.tscn",
        "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://keep.gd\" id=\"1\"]\n\
         [ext_resource type=\"Script\" path=\"res://bell.gd\" id=\"2\"]\n\
         [ext_resource type=\"Script\" path=\"res://gate.gd\" id=\"3\"]\n\
         [node name=\"Keep\" type=\"Node\"]\nscript = ExtResource(\"1\")\n\
         [node name=\"RingButton\" type=\"Button\" parent=\".\"]\ntext = \"Ring\"\n\
         [node name=\"Bell\" type=\"Node\" parent=\".\"]\nscript = ExtResource(\"2\")\nloudness = 7\n\
         [node name=\"Gate\" type=\"Node\" parent=\".\"]\nscript = ExtResource(\"3\")\n\
         [connection signal=\"pressed\" from=\"RingButton\" to=\".\" method=\"_on_ring\"]\n\
         [connection signal=\"rung\" from=\"Bell\" to=\"Gate\" method=\"open\"]\n",
    ),
    ("keep.gd", "class_name Keep\nvar bell: Bell\n\nfunc _on_ring():\n\tbell.ring()\n"),
    (
        "bell.gd",
        "class_name Bell\nsignal rung\n@export var loudness := 3\nconst PAUSE = 2.5\nvar waited := 0.0\n\n\
         func ring():\n\tif waited >= PAUSE:\n\t\trung.emit(loudness)\n",
    ),
    ("gate.gd", "class_name Gate\n\nfunc open(_loudness):\n\tlift(4)\n"),
    (
        "guard.gd",
        "class_name Guard\nvar bell: Bell\n\nfunc _ready():\n\tbell.rung.connect(wake)\n\n\
         func _exit_tree():\n\tbell.rung.disconnect(wake)\n\nfunc wake(_loudness):\n\tasleep = false\n",
    ),
];

#[test]
fn a_flow_runs_from_a_button_through_calls_and_a_signal() {
    check(
        &KEEP,
        "What happens from ringing the bell until the gate opens?",
        expect![[r#"
            What runs:
            1 Keep/RingButton "Ring"  keep.tscn:7
            2 Keep._on_ring() on pressed  keep.gd:4
              5 bell.ring()
            3 Bell.ring()  bell.gd:7
              8 if waited >= PAUSE:
              9  rung.emit(loudness)
            4 Gate.open() on rung, connected at keep.tscn:15  gate.gd:3
              3 func open(_loudness):
              4  lift(4)
            Values:
            Bell.PAUSE = 2.5  bell.gd:4
            Bell.loudness by default = 3  bell.gd:3
              = 7 on Bell in keep.tscn:9
            ! searched by words alone: `percept index` adds vectors for search by meaning
        "#]],
    );
}

#[test]
fn listeners_are_found_in_code_and_in_scenes_and_one_that_leaves_is_none() {
    check(
        &KEEP,
        "Who reacts when the bell is rung?",
        expect![[r#"
            Events:
            Bell.rung has 2 known listeners  bell.gd:2
            Bell.ring() raises rung  bell.gd:7
              8  if waited >= PAUSE:
              9   rung.emit(loudness)
              run by Keep._on_ring() keep.gd:5
            Guard.wake() on rung, connected at guard.gd:5  guard.gd:10
              10 func wake(_loudness):
              11  asleep = false
            Gate.open() on rung, connected at keep.tscn:15  gate.gd:3
              3 func open(_loudness):
              4  lift(4)
            Code:
            Guard._exit_tree()  guard.gd:7
              8 bell.rung.disconnect(wake)
            Guard._ready()  guard.gd:4
              5 bell.rung.connect(wake)
            Values:
            Bell.PAUSE = 2.5  bell.gd:4
            Bell.loudness by default = 3  bell.gd:3
              = 7 on Bell in keep.tscn:9
            ! searched by words alone: `percept index` adds vectors for search by meaning
        "#]],
    );
}

#[test]
fn a_value_is_the_one_that_the_scene_saves_over_the_default() {
    check(
        &KEEP,
        "How much loudness does the bell have?",
        expect![[r#"
            Values:
            Bell.loudness by default = 3  bell.gd:3
              = 7 on Bell in keep.tscn:9
            Keep/Bell  keep.tscn:9
              loudness=7
            Bell.PAUSE = 2.5  bell.gd:4
            Code:
            Bell.ring()  bell.gd:7
              8  if waited >= PAUSE:
              9   rung.emit(loudness)
              run by Keep._on_ring() keep.gd:5
            Guard.wake()  guard.gd:10
              10 func wake(_loudness):
              11  asleep = false
              run by Bell.ring() bell.gd:9
            Gate.open()  gate.gd:3
              run by Bell.ring() bell.gd:9, Keep/Bell keep.tscn:15
            Keep._on_ring()  keep.gd:4
              5 bell.ring()
            ! searched by words alone: `percept index` adds vectors for search by meaning
        "#]],
    );
}

#[test]
fn an_event_may_be_a_string_a_constant_or_a_class() {
    let files = [
        ("hero.js", "function fall() {\n  bus.emit('died', 3);\n}"),
        (
            "hud.js",
            "function start() {\n  bus.on('died', mourn);\n  bus.on('won', cheer);\n}\nfunction mourn() { fade(); }\nfunction cheer() {}",
        ),
        ("Looted.cs", "class Looted { public static int EventId = 1; }"),
        ("Chest.cs", "class Chest {\n  void Open() {\n    Bus.Fire(this, new Looted());\n  }\n}"),
        (
            "Bag.cs",
            "class Bag {\n  void Start() {\n    Bus.Subscribe(Looted.EventId, Fill);\n  }\n  void Fill() { count += 1; }\n}",
        ),
    ];
    check(
        &files,
        "Who listens for died?",
        expect![[r#"
        Events:
        fall() raises died  hero.js:1
          2 bus.emit('died', 3);
        mourn() on died, connected at hud.js:2  hud.js:5
          5 function mourn() { fade(); }
        Code:
        start()  hud.js:1
          2 bus.on('died', mourn);
          3 bus.on('won', cheer);
        ! searched by words alone: `percept index` adds vectors for search by meaning
    "#]],
    );
    check(
        &files,
        "Who reacts to Looted?",
        expect![[r#"
            Events:
            Looted has 1 known listener  Looted.cs:1
              1 class Looted { public static int EventId = 1; }
            Chest.Open() raises Looted  Chest.cs:2
              3 Bus.Fire(this, new Looted());
            Bag.Fill() on Looted, connected at Bag.cs:3  Bag.cs:5
              5 void Fill() { count += 1; }
            ! searched by words alone: `percept index` adds vectors for search by meaning
        "#]],
    );
}

#[test]
fn a_rule_comes_with_its_conditions_its_constants_and_its_caller() {
    let player = "class Player {\n  const float SafeHeight = 3.5f;\n  float damagePerMetre = 12;\n  int hp;\n\
        \x20 void Land(float height) {\n    Debug.Log(\"landed\");\n    TakeFallDamage(height);\n  }\n\
        \x20 void TakeFallDamage(float height) {\n    if (height > SafeHeight) {\n\
        \x20     hp -= (height - SafeHeight) * damagePerMetre;\n    }\n  }\n}";
    check(
        &[("Player.cs", player)],
        "Where is fall damage decided?",
        expect![[r#"
            Code:
            Player.TakeFallDamage()  Player.cs:9
              9  void TakeFallDamage(float height) {
              10   if (height > SafeHeight) {
              11    hp -= (height - SafeHeight) * damagePerMetre;
              run by Player.Land() Player.cs:7
            Player.Land()  Player.cs:5
              7 TakeFallDamage(height);
            Values:
            Player.damagePerMetre = 12  Player.cs:3
            Player.SafeHeight = 3.5f  Player.cs:2
            ! searched by words alone: `percept index` adds vectors for search by meaning
        "#]],
    );
}

#[test]
fn a_row_is_told_with_what_its_cells_lead_to_also_in_chinese() {
    let files = [
        ("Enemy.csv", "id,name,hp,weapon_id\n101,野猪,40,7001\n102,山贼,25,7002\n"),
        ("Weapon.csv", "id,name,damage\n7001,獠牙,9\n7002,木棍,4\n"),
    ];
    check(
        &files,
        "野猪的血量是多少？",
        expect![[r#"
        Values:
        Enemy[101] 野猪  Enemy.csv:2
          id=101  name=野猪  hp=40  weapon_id=7001 → Weapon[7001] 獠牙
        Enemy[102] 山贼  Enemy.csv:3
          hp=25
        ! searched by words alone: `percept index` adds vectors for search by meaning
    "#]],
    );
}

#[test]
fn a_document_is_quoted_beside_the_code() {
    let files = [
        (
            "Design.md",
            "# Combat\nFights are short.\n## Poison\nPoison deals 2 damage a turn. It never kills.\n",
        ),
        ("poison.gd", "class_name Poison\nfunc tick(unit):\n\tunit.hp = max(1, unit.hp - 3)\n"),
    ];
    check(
        &files,
        "What does the design doc say about poison?",
        expect![[r#"
        Documents:
        Combat › Poison  Design.md:3
          “Poison deals 2 damage a turn.”
          “It never kills.”
        Code:
        Poison.tick()  poison.gd:2
          2 func tick(unit):
          3  unit.hp = max(1, unit.hp - 3)
        ! searched by words alone: `percept index` adds vectors for search by meaning
    "#]],
    );
}

#[test]
fn one_more_of_a_kind_gets_a_concrete_example_whole_and_its_places() {
    let files = [
        ("Spell.cs", "abstract class Spell { public abstract void Cast(); }"),
        (
            "Spells/Frost.cs",
            "using Magic;\nnamespace Game {\n  class Frost : Spell {\n    public override void Cast() { Slow(2); }\n  }\n}",
        ),
        ("SpellKind.cs", "enum SpellKind {\n  Frost,\n}"),
        (
            "Book.cs",
            "using Game;\nclass Book {\n  void Fill() {\n    Put(SpellKind.Frost, new Frost());\n  }\n}",
        ),
        ("shop.lua", "return {\n  {'frost', 70},\n}"),
    ];
    check(
        &files,
        "How do I add another spell?",
        expect![[r#"
            To add one like this:
            Frost is the example  Spells/Frost.cs
              1 using Magic;
              2 namespace Game {
              3  class Frost : Spell {
              4   public override void Cast() { Slow(2); }
              5  }
              6 }
            SpellKind.Frost  SpellKind.cs:2
              2 Frost,
            Book.Fill()  Book.cs:3
              4 Put(SpellKind.Frost, new Frost());
            shop.lua
              2 {'frost', 70},
            Code:
            Spell.Cast()  Spell.cs:1
              1 abstract class Spell { public abstract void Cast(); }
            SpellKind  SpellKind.cs:1
              1 enum SpellKind {
            ! searched by words alone: `percept index` adds vectors for search by meaning
        "#]],
    );
}

#[test]
fn a_blueprint_is_told_by_its_graphs() {
    let project = TestProject::new(&[("Game.uproject", "{}")]);
    project.write("Content/BP_Door.uasset", include_bytes!("../fixtures/unreal/BP_Door.uasset"));
    expect![[r#"
        Code:
        BP_Door.uasset
          Look=M_Old  Pace=2
        BP_Door.Use()  BP_Door.uasset
          event Use():
           Bolt("State.Shut")
           Linger(1.5)
           broadcast OnOpened(Trigger)
        ! searched by words alone: `percept index` adds vectors for search by meaning
    "#]]
    .assert_eq(&project.text(Request::explore("What does the door Blueprint do?")));
}

#[test]
fn it_says_when_nothing_fits_and_what_it_left_out() {
    expect![[r#"
        $ percept explore How does fishing work?
        Nothing in the project fits the question.
        $ percept explore How loud is the dragon's bell? --budget 60
        No file says `dragon`.
        Values:
        Bell.loudness by default = 3  bell.gd:3
          = 7 on Bell in keep.tscn:9
        … left out: Bell.PAUSE, keep.tscn:9, Bell.ring(), Guard.wake() and 2 more (show one, or --budget 0)
        $ percept explore ?
        2> error: there is no question
        2> hint: ask one, such as "how much damage does the sword do?"
        [exit 2]
    "#]].assert_eq(&TestProject::new(&KEEP).run_all(&[
        "explore  How does fishing work?",
        "explore  How loud is the dragon's bell?  --budget  60",
        "explore  ?",
    ]));
}

#[test]
fn its_records_are_results_with_their_lines_and_every_place_is_a_handle() {
    let project = TestProject::sample();
    let question = "What happens when a card is played?";
    let results = &project.json(&format!("explore({question:?})"))["results"];
    assert!(
        results.as_array().unwrap().iter().any(|result| result["matches"][0]["line"].is_u64()),
        "{results}"
    );
    let text = project.text(Request::explore(question));
    let places = text
        .lines()
        .filter(|line| !line.starts_with([' ', '…']))
        .filter_map(|line| line.rsplit_once("  "));
    let places: Vec<&str> = places.map(|(_, place)| place).collect();
    assert!(places.len() > 3, "{text}");
    for place in places {
        assert_eq!(project.ids(&format!("get({place:?})")).len(), 1, "{place}");
    }
}
