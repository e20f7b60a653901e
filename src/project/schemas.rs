//! Tests that `schemas/` matches the types that it describes. `UPDATE_EXPECT=1 cargo test` rewrites
//! the files.

use expect_test::expect_file;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

fn check<T: JsonSchema>(name: &str, settings: SchemaSettings) {
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let file = format!("{}/schemas/{name}.json", env!("CARGO_MANIFEST_DIR"));
    expect_file![file].assert_eq(&format!("{}\n", serde_json::to_string_pretty(&schema).unwrap()));
}

#[test]
fn committed_schemas_match_the_types() {
    let (written, read) = (|| SchemaSettings::default().for_serialize(), SchemaSettings::default);
    check::<crate::record::Record>("record", written());
    check::<crate::answer::AnswerJson<'_>>("answer", written());
    check::<super::ChangeReport>("changes", written());
    check::<crate::answer::Grid>("grid", written());
    check::<crate::answer::LevelPlan>("level", written());
    check::<crate::answer::LevelObject>("object", written());
    check::<crate::answer::LevelMap>("levels", written());
    check::<crate::config::ProjectConfig>("project-config", read());
    check::<crate::config::UserConfig>("user-config", read());
    check::<crate::extract::ReaderOutput>("reader-output", read());
    check::<crate::config::language::Manifest>("language", read());
    check::<crate::extract::code::RulesFile>("language-rules", read());
}
