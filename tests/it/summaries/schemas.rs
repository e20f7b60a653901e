//! What a studio can change.

use serde_json::json;

use super::{Studio, UNIT, error_of, model};

fn studio(files: &[(&str, &str)]) -> Studio {
    let studio = Studio::new(files);
    studio.project.write("percept.toml", "[scan]\nexclude = ['percept*']");
    studio
}

#[test]
fn an_added_field_is_asked_of_its_kind_alone_and_can_be_queried() {
    let studio = studio(&[("unit.cs", UNIT)]);
    studio.index(&[]);
    let schema = "[select]\nkinds = ['function']\n[fields.networked]\ntype = 'boolean'\n\
        description = 'Whether it replicates.'";
    studio.project.write("percept/schemas/summaries/network.toml", schema);
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["Heal Hurt"]);
    assert!(outcome.requests[0].body.contains("- networked (boolean): Whether it replicates."));
    assert_eq!(
        studio.project.ids("all() | where(networked = true)"),
        ["unit.cs#Unit/Heal()", "unit.cs#Unit/Hurt()"]
    );
}

#[test]
fn a_record_type_picks_by_base_form_and_path() {
    let schema = "record_type = 'skill'
        select = { bases = ['Skill'], forms = ['class'], paths = ['skills/**'] }
        fields.element = { type = 'string', enum = ['fire', 'ice'] }";
    let studio = studio(&[
        ("percept/schemas/summaries/skill.toml", schema),
        (
            "skills/a.cs",
            "class Burn : Game.Skill<Unit> { int a; }\nclass Helper { int b; }\n\
             struct Data : Skill { int c; }",
        ),
        ("tests/b.cs", "class Fake : Skill { int d; }"),
    ]);
    studio.index(&[]);
    assert_eq!(
        studio.project.ids("all() | where(record_type = 'skill' and element = 'fire')"),
        ["skills/a.cs#Burn"]
    );
}

#[test]
fn a_file_of_the_same_name_replaces_a_built_in_one() {
    let studio = studio(&[
        ("unit.cs", UNIT),
        ("percept/schemas/summaries/function.toml", "covered = true\nselect.kinds = ['function']"),
        ("percept/schemas/summaries/a.toml", "covered = false\nselect.kinds = ['field']"),
        ("percept/schemas/summaries/studio.toml", "language = 'Chinese'"),
    ]);
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["health", "Unit", "."]);
    assert!(outcome.requests[0].body.contains("keywords in English and also in Chinese."));
    assert_eq!(
        model::schema(&outcome.requests[0])["properties"]["o1"]["required"],
        json!(["summary", "keywords", "importance"])
    );
}

#[test]
fn skipped_files_are_never_sent_and_unknown_formats_are_asked_for_whole() {
    let studio = studio(&[
        (
            "percept/schemas/summaries/private.toml",
            "skip = true\nselect.paths = ['story/', '!intro.md']",
        ),
        ("percept/schemas/summaries/vendored.toml", "skip = true\nselect.origins = ['vendored']"),
        ("story/act3/ending.md", "# Twist\nThe hero did it."),
        ("story/intro.md", "# Night\nIt was dark."),
        ("third_party/unit.cs", UNIT),
        ("data.unknown", "one\n"),
    ]);
    let outcome = studio.index(&[]);
    assert_eq!(outcome.asked(), ["data.unknown Night", "story", "."]);
    assert!(
        outcome.is_complete()
            && !outcome.requests.iter().any(|request| request.body.contains("ending"))
    );
}

#[test]
fn a_wrong_schema_is_named_before_anything_is_sent() {
    let studio = studio(&[
        ("unit.cs", UNIT),
        ("percept/schemas/summaries/tags.toml", "fields.tags.type = 'array'"),
    ]);
    let error = error_of(studio.command().arg("index"));
    assert_eq!(
        error["message"],
        "percept/schemas/summaries/tags.toml: `tags`: an array, and only an array, has `items`"
    );
    assert!(studio.server.take_received().is_empty());
}
