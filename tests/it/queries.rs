//! The query language's steps, and the views of their results.

use expect_test::expect;
use percept::{AskOptions, Request, TextOptions};

use crate::support::TestProject;

fn project() -> TestProject {
    let code = "class Card {\n const int Cheap = 2;\n const int Dear = 10;\n const float Odd = \
        2.5f;\n string id;\n\
        [Rpc] void Play(Unit target) { target.Hit(); }\n void Flip() {}\n}\n\
        class Curse : Card {}\nclass Unit { public void Hit() {} }";
    TestProject::new(&[("src/Card.cs", code), ("docs/a.md", "# Rules\nDraw.")])
}

#[test]
fn steps_filter_order_and_follow() {
    let project = project();
    for (query, expected) in [
        ("all() | where(value > 2) | sort(value desc)", "Dear Odd"),
        ("all() | where(kind = 'field') | sort(value, name desc)", "Cheap Odd Dear id"),
        ("all() | where(kind = 'field' and not (value <= 2.5 or type = 'string'))", "Dear"),
        ("all() | where(path ~ 'docs/**' and kind != 'file')", "Rules"),
        ("all() | where(attributes contains 'rpc' or bases = 'Card')", "Play Curse"),
        ("all() | where(params.type = 'Unit')", "Play"),
        ("all() | where(`kind` = 'function' and fields.form = 'method') | limit(2)", "Play Flip"),
        ("get('Card') | children | where(kind = 'function') | parent", "Card"),
        ("get('src') | descendants | where(kind = 'type')", "Card Curse Unit"),
        ("get('Play') | uses", "Unit Hit"),
        ("get('Play') | uses(calls)", "Hit"),
        ("get('Card') | used_by('extends')", "Curse"),
        ("get('Hit') | impact", "Play"),
        ("by_parent('Card') | where(kind != 'field')", "Play Flip Curse"),
        ("通过父级名称检索（“Unit”）", "Hit"),
    ] {
        let answer = project.ask(Request::query(query));
        assert_eq!(
            answer.results().map(|hit| hit.name.as_str()).collect::<Vec<_>>().join(" "),
            expected,
            "{query}"
        );
    }
}

#[test]
fn several_statements_are_each_answered_or_corrected() {
    let prose = "Let me see <all() | where(value) | select(name, value, line)> and <all() | \
        where(knd = \"type\")>,\n\
        then <all() | where(kind = \"function\") | count> and <get(\"Unit\") | where(mana > 1)>.";
    expect![[r#"
        $ percept query Let me see <all() | where(value) | select(name, value, line)> and <all() | where(knd = "type")>,
        then <all() | where(kind = "function") | count> and <get("Unit") | where(mana > 1)>.
        <all() | where(value) | select(name, value, line)>
        name | value | line
        Cheap | 2 | 2
        Dear | 10 | 3
        Odd | 2.5f | 4

        error: records have no field `knd`
          | all() | where(knd = "type")
          |               ^^^
        hint: did you mean `all() | where(kind = "type")`?

        <all() | where(kind = "function") | count>
        3

        <get("Unit") | where(mana > 1)>
        No results.
        ! these records have no field `mana`; they have id, kind, name, title, path, line, end_line, at, parent, summary, summary_source, form, language, signature
        [exit 2]
    "#]].assert_eq(&project().run(&["query", prose]));
}

#[test]
fn a_project_can_add_and_override_views() {
    let project = project();
    project.write(
        "percept/views/brief.jinja",
        "{% for hit in results %}* {{ hit.label }}\n{% endfor %}",
    );
    project.write("percept/views/code.jinja", "{# needs: source #}{{ results[0].source }}\n");
    project.write("percept/views/broken.jinja", "{{ results | nonsense }}");
    let runs = [
        &["query", "by_name('Flip')"][..],
        &["show", "Flip", "--view", "code"],
        &["show", "Flip", "--view", "broken"],
        &["map", "--view", "cod"],
    ];
    expect![[r#"
        $ percept query by_name('Flip')
        * Card.Flip()
        $ percept show Flip --view code
        void Flip() {}
        $ percept show Flip --view broken
        2> error: the view broken.jinja failed: unknown filter: filter nonsense is unknown (in broken.jinja:1)
        [exit 2]
        $ percept map --view cod
        2> error: there is no view `cod`
        2> hint: did you mean `code`?
        [exit 2]
    "#]]
    .assert_eq(&runs.map(|arguments| project.run(arguments)).concat());
}

#[test]
fn a_project_can_add_a_language_and_is_told_of_a_slip_in_it() {
    let project = TestProject::new(&[
        (
            "percept/extractors/angel/language.toml",
            "title = 'AngelScript'\ngrammar = 'cpp'\nextensions = ['as']\ninherits = 'cpp'",
        ),
        ("door.as", "class Door { void Open() {} };"),
    ]);
    assert_eq!(project.ids("get('Open')"), ["door.as#Door/Open()"]);
    project.write("percept/extractors/angel/rules.toml", "rules = [{ on = 'klass', is = 'type' }]");
    expect![[r#"
        $ percept index
        2> error: percept/extractors/angel/rules.toml: the grammar has no node `klass`
        [exit 2]
    "#]]
    .assert_eq(&project.run(&["index"]));
}

#[test]
fn text_never_exceeds_its_budget_and_says_what_it_left_out() {
    let project = TestProject::sample();
    let opened = project.open();
    let requests = [
        Request::refs("Unit"),
        Request::show("Unit"),
        Request::show("README.md"),
        Request::map(),
        Request::query("all()\nget('Card') | impact\nnonsense"),
    ];
    for request in requests {
        let answer = opened.ask(&request, &AskOptions::default()).unwrap();
        let render = |budget| {
            let mut options = TextOptions::default();
            options.budget = budget;
            opened.render(&answer, options).unwrap()
        };
        for budget in [1, 5, 20, 40, 75, 150, 400, 1000] {
            let text = render(budget);
            let tokens: f64 = text
                .chars()
                .map(|character| if character.is_ascii() { 1.0 / 3.5 } else { 1.0 })
                .sum();
            assert!(tokens <= budget as f64, "{request:?} took {tokens} of {budget}");
            assert!(!(20..=40).contains(&budget) || text.contains('…'), "{text}");
        }
    }
}

#[test]
fn pages_follow_each_other() {
    let opened = TestProject::sample();
    let page = |offset, limit| {
        let mut options = AskOptions::default();
        (options.offset, options.limit) = (offset, Some(limit));
        opened
            .open()
            .ask(&Request::search("damage"), &options)
            .unwrap()
            .results()
            .map(|hit| hit.id.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!([page(0, 3), page(3, 4)].concat(), page(0, 7));
    assert_eq!(page(0, 7).len(), 7);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let project = TestProject::new(&[("a.py", "def f():\n  '\u{1b}[2J\u{7}'\n")]);
    assert!(project.text(Request::show("f")).contains("␛[2J␇"));
}
