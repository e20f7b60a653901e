//! Chooses the `[[tables]]` rule for a sheet, and leaves keys that show which rules were of use.

use globset::GlobBuilder;

use super::model::Table;
use crate::config::TableRule;
use crate::extract::builder::{Builder, FILE};
use crate::record::Key;

/// The last of a file's rules that matches the sheet or table of this name.
pub fn rule_for(name: &str, rules: &[&TableRule], builder: &mut Builder) -> TableRule {
    let fits = |pattern: &String| {
        let glob = || GlobBuilder::new(pattern).case_insensitive(true).build();
        pattern.trim().to_lowercase() == name.trim().to_lowercase()
            || glob().is_ok_and(|glob| glob.compile_matcher().is_match(name))
    };
    let mut chosen = TableRule::default();
    for rule in rules.iter().filter(|rule| rule.sheet.as_ref().is_none_or(fits)) {
        builder.add_key(Key::table_rule(&rule.scope(), ""), FILE);
        chosen.clone_from(rule);
    }
    chosen
}

/// Notes which of the columns that a rule names the table has.
pub fn note_columns(table: &Table, rule: &TableRule, builder: &mut Builder) {
    for name in rule.columns().filter(|name| table.column_called(name).is_some()) {
        builder.add_key(Key::table_rule(&rule.scope(), name), FILE);
    }
}
