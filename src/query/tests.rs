use expect_test::{Expect, expect};

use super::{parse, statements};

#[track_caller]
fn check_errors(texts: &[&str], expected: Expect) {
    let explain = |text: &&str| {
        parse(text, &["brief", "outline"])
            .map(|_| ())
            .map_err(|error| format!("{error}\nhint: {}\n", error.hint))
            .unwrap_err()
    };
    expected.assert_eq(&texts.iter().map(explain).collect::<String>());
}

#[test]
fn a_slip_is_answered_with_the_statement_put_right() {
    let slips = [
        r#"by_nam("Card")"#,
        r#"refs("Card") | limit(3)"#,
        r#"by_name(name="Card")"#,
        r#"by_name("Card)"#,
        r#"by_name "Card""#,
        r#"get("Card").children"#,
        r#"get("Card") | callers"#,
        r#"get("Card") | uses(call)"#,
        r#"get("Card") | view("outlin")"#,
        r#"all() | where(kind == "row")"#,
        r#"all() | where(cost > 1 && rare)"#,
        r#"all() | where(kind = "class")"#,
        r#"all() | where(kind = row)"#,
        r#"all() | where(cost > 1 | count"#,
        r#"all() | sort(cost, desc)"#,
        r#"where(cost > 1)"#,
        r#"lower health"#,
        "通过接口名称搜索（“出牌”）",
    ];
    check_errors(
        &slips,
        expect![[r#"
            there is no source `by_nam`
              | by_nam("Card")
              | ^^^^^^
            hint: did you mean `by_name("Card")`?
            there is no source `refs`
              | refs("Card") | limit(3)
              | ^^^^^^^^^^^^
            hint: did you mean `get("Card") | used_by | limit(3)`?
            the argument is one text in quotes
              | by_name(name="Card")
              |         ^^^^^^^^^^^
            hint: did you mean `by_name("Card")`?
            this string never ends
              | by_name("Card)
              |         ^^^^^
            hint: did you mean `by_name("Card")`?
            the argument goes in brackets
              | by_name "Card"
              |        ^^^^^^^
            hint: did you mean `by_name("Card")`?
            steps are joined by `|`
              | get("Card").children
              |            ^^^^^^^^^
            hint: did you mean `get("Card")| children`?
            there is no step `callers`
              | get("Card") | callers
              |               ^^^^^^^
            hint: did you mean `get("Card") | used_by`?
            there is no kind of link `call`
              | get("Card") | uses(call)
              |                    ^^^^
            hint: did you mean `get("Card") | uses(calls)`?
            there is no view `outlin`
              | get("Card") | view("outlin")
              |                    ^^^^^^^^
            hint: did you mean `get("Card") | view("outline")`?
            equality is written `=`
              | all() | where(kind == "row")
              |                    ^^
            hint: did you mean `all() | where(kind = "row")`?
            conditions are joined by `and`
              | all() | where(cost > 1 && rare)
              |                        ^^
            hint: did you mean `all() | where(cost > 1 and rare)`?
            there is no kind `class`
              | all() | where(kind = "class")
              |                      ^^^^^^^
            hint: did you mean `all() | where(kind = "type")`?
            text goes in quotes
              | all() | where(kind = row)
              |                      ^^^
            hint: did you mean `all() | where(kind = "row")`?
            a `)` is missing
              | all() | where(cost > 1 | count
              |                        ^
            hint: did you mean `all() | where(cost > 1 ) | count`?
            the direction follows its field with no comma
              | all() | sort(cost, desc)
              |                  ^^^^^^
            hint: did you mean `all() | sort(cost desc)`?
            a statement begins with a source, not a step
              | where(cost > 1)
              | ^^^^^
            hint: did you mean `all() | where(cost > 1)`?
            a statement begins with a source
              | lower health
              | ^^^^^^^^^^^^
            hint: did you mean `search("lower health")`?
            there is no source `通过接口名称搜索`
              | 通过接口名称搜索（“出牌”）
              | ^^^^^^^^^^^^^^^^
            hint: did you mean `通过接口名称检索（“出牌”）`?
        "#]],
    );
    for slip in slips {
        let hint = parse(slip, &["outline"]).unwrap_err().hint;
        let offered =
            hint.strip_prefix("did you mean `").and_then(|rest| rest.strip_suffix("`?")).unwrap();
        assert!(parse(offered, &["outline"]).is_ok(), "{offered}");
    }
}

#[test]
fn other_errors_say_what_is_valid() {
    check_errors(
        &[
            "all() | frobnicate",
            "all() | limit(-1)",
            "all() | count | limit(1)",
            r#"all() | where(path ~ "[")"#,
            r#"search("a", 5)"#,
        ],
        expect![[r#"
            there is no step `frobnicate`
              | all() | frobnicate
              |         ^^^^^^^^^^
            hint: use one of: children, descendants, parent, uses, used_by, impact, near, where, sort, select, group, stats, limit, offset, lines, count, view
            a whole number should stand here
              | all() | limit(-1)
              |               ^^
            hint: as in `limit(5)`
            nothing can follow `count`, or 32 steps
              | all() | count | limit(1)
              |                 ^^^^^
            hint: end the statement here
            unclosed character class; missing ']'
              | all() | where(path ~ "[")
              |                      ^^^
            hint: `*` is any text, `?` one character, `{a,b}` either; put `\` before a bracket that is meant as such
            a `)` should stand here
              | search("a", 5)
              |           ^
            hint: to narrow results, go on with a step, as in `search("burn") | where(kind = "function") | limit(5)`
        "#]],
    );
}

#[test]
fn statements_are_found_in_prose_and_in_chinese() {
    let prose = "First <by_name(\"List<Card>\")>, as 1 < 2, then\n\
        <all() | where(cost > 1) | limit(2)>.\n\
        先 <通过接口名称检索 (\"出牌\")>，再＜通过父级名称检索（“卡牌”）＞和<通过接口功能检索(「抽牌」)>。\n<by_nme(\"broken\"> end";
    let found = statements(prose);
    expect![[r#"
        [
            "by_name(\"List<Card>\")",
            "all() | where(cost > 1) | limit(2)",
            "通过接口名称检索 (\"出牌\")",
            "通过父级名称检索（“卡牌”）",
            "通过接口功能检索(「抽牌」)",
            "by_nme(\"broken\"",
        ]
    "#]]
    .assert_debug_eq(&found);
    assert_eq!(
        found.iter().map(|statement| parse(statement, &[]).is_ok()).collect::<Vec<_>>(),
        [true, true, true, true, true, false]
    );
}

#[test]
fn a_slip_is_still_a_statement_and_a_comparison_is_none() {
    let prose = "If hp<max(0, armour) or 1 < min(2, 3): \
        <by-function(\"a\")> <by_name \"b\"> < search(\"c\") >";
    assert_eq!(statements(prose), [r#"by-function("a")"#, r#"by_name "b""#, r#"search("c")"#]);
}

#[test]
fn plain_statements_stand_one_a_line() {
    assert_eq!(
        statements("# cheap\nall()\n  | where(cost<max(1))\r\n\nsearch(\"a<b(c)>\")\n"),
        ["all() | where(cost<max(1))", "search(\"a<b(c)>\")"]
    );
}

#[test]
fn no_text_makes_the_parser_panic() {
    let pieces = [
        "all()",
        "get(",
        "\"",
        "“",
        "`",
        "|",
        "where(",
        "not ",
        "(",
        ")",
        "）",
        "a",
        "卡",
        "<",
        ">",
        "=",
        "-",
        "1",
        ",",
        " ",
        "\n",
        "fields.",
        "sort(",
        "\\",
        "~",
        "'",
        "refs(\"a\")",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut valid = 0;
    for _ in 0..30_000 {
        let text: String =
            (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for statement in statements(&text) {
            match parse(&statement, &[]) {
                Ok(_) => valid += 1,
                Err(error) => assert!(error.to_string().contains('^')),
            }
        }
    }
    assert!(valid > 0);
}

#[test]
fn an_argument_whose_quotes_a_shell_stripped_is_still_read() {
    let source = |text: &str| format!("{:?}", super::parse(text, &["commands"]).unwrap().source);
    assert_eq!(source("by_parent(Skill) | view(commands)"), source("by_parent('Skill')"));
    assert_eq!(source("search(take damage)"), source("search('take damage')"));
    assert_eq!(source("get(Card.play())"), source("get('Card.play()')"));
    assert_eq!(source("changed(2h)"), source("changed('2h')"));
}
