//! The default model itself. `.ci/vectors` downloads it and runs these.

use std::path::Path;

use super::Setup;
use crate::support::TestProject;

/// Model-labelled questions about the sample project, in other words than it uses, each with the
/// record it asks for.
const QUESTIONS: [(&str, &str); 16] = [
    ("decrease hit points when struck", "src/units/unit.gd#Unit/take_damage()"),
    ("mix the spent cards again", "src/cards/deck.gd#Deck/reshuffle()"),
    ("what will the monster do next", "src/units/enemy.gd#Enemy/choose_intent()"),
    ("can the player afford this card", "src/combat/battle.gd#Battle/play_card()"),
    ("remove expired effects", "src/units/unit.gd#Unit/end_turn()"),
    ("get mana back each round", "src/units/hero.gd#Hero/start_turn()"),
    ("flames hurt over time", "src/statuses/burn_status.gd"),
    ("feeble units do less harm", "src/statuses/weak_status.gd"),
    ("抽牌", "src/cards/deck.gd#Deck/draw()"),
    ("重新洗牌", "src/cards/deck.gd#Deck/reshuffle()"),
    ("敌人的意图", "src/units/enemy.gd#Enemy/choose_intent()"),
    ("吸收之后降低生命", "src/units/unit.gd#Unit/take_damage()"),
    ("虚弱", "src/statuses/weak_status.gd"),
    ("点燃", "src/skills/ignite_skill.gd"),
    ("mazo", "src/cards/deck.gd"),
    ("враг", "src/units/enemy.gd"),
];

/// The set has questions that are too hard, so that it can show a gain as well as a loss.
const MAX_MISSED: usize = 3;

fn cache() -> String {
    std::env::var("PERCEPT_TEST_CACHE")
        .expect("PERCEPT_TEST_CACHE names a cache with the model; see .ci/vectors")
}

fn indexed(project: TestProject) -> Setup {
    let setup = Setup::new(project).with("PERCEPT_CACHE_DIR", cache());
    let outcome = setup.index();
    assert!(outcome.is_fully_embedded(), "{}", outcome.stderr);
    setup
}

#[test]
#[ignore = "needs the real model; run .ci/vectors"]
fn most_questions_in_other_words_and_languages_find_their_answer_among_the_first_three() {
    let setup = indexed(TestProject::sample());
    let is_missed = |(question, expected): &(&str, &str)| {
        let answer = setup.run(&["search", question, "--in", "src", "--limit", "3"]);
        !answer.ids().iter().any(|id| id.starts_with(expected))
    };
    let missed: Vec<_> = QUESTIONS.into_iter().filter(is_missed).collect();
    assert!(missed.len() <= MAX_MISSED, "{missed:#?}");
}

#[test]
#[ignore = "needs the real model; run .ci/vectors"]
fn an_english_question_finds_chinese_text() {
    let setup = indexed(TestProject::new(&[(
        "a.md",
        "# 天气\n下雨会让道路泥泞。\n# 饮食\n面包和牛奶。\n# 婚姻\n夫妻住在一起。",
    )]));
    for (question, expected) in
        [("rainy roads", "a.md#天气"), ("milk", "a.md#饮食"), ("husband and wife", "a.md#婚姻")]
    {
        assert_eq!(setup.search(question).first(), expected, "{question}");
    }
}

#[test]
#[ignore = "needs the real model; run .ci/vectors"]
fn random_letters_find_nothing() {
    let setup = indexed(TestProject::sample());
    for question in ["xyzzy", "qwrtzplk"] {
        assert_eq!(setup.search(question).first(), "", "{question}");
    }
}

/// The expected bytes come from the `tokenizers` library and a plain BERT in NumPy, on the same
/// files.
#[test]
#[ignore = "needs the real model; run .ci/vectors"]
fn word_vectors_equal_those_of_a_reference_implementation() {
    indexed(TestProject::new(&[("a.md", "damage reshuffle 伤害")]));
    let mut files =
        Path::new(&cache()).join("vectors").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file =
        files.find(|path| path.extension().is_some_and(|ending| ending == "sqlite")).unwrap();
    let words = rusqlite::Connection::open(file).unwrap();
    for (word, expected) in [
        ("damage", [-9, -20, 21, 32, 29, -12, 4, 29]),
        ("reshuffle", [1, -29, -15, 0, -7, 5, -5, 2]),
        ("伤害", [2, -20, 16, 40, 16, 5, 19, 32]),
    ] {
        let bytes: Vec<u8> = words
            .query_row("SELECT vector FROM vectors WHERE key = ?", [word], |row| row.get(0))
            .unwrap();
        assert_eq!(bytes.len(), 384);
        assert!(
            bytes
                .iter()
                .zip(expected)
                .all(|(byte, expected)| byte.cast_signed().abs_diff(expected) <= 1),
            "{word}"
        );
    }
}
