//! The check `unmatched-rule`, which looks at the settings and not at a file.

use crate::config::{PROJECT_FILE, TableRule};
use crate::link::Linker;
use crate::record::{Code, Key, Problem};

/// The code, severity and explanation.
pub const CODE: Code = Code::warning(
    "unmatched-rule",
    "A `[[tables]]` rule matches no sheet, or names a column that none of its sheets has.",
)
.hint("correct the rule in percept.toml, or delete it");

/// Finds the rules, and the columns in rules, that had no effect.
pub fn find<'a>(
    rules: impl IntoIterator<Item = &'a TableRule>,
    linker: &Linker<'_>,
) -> Vec<Problem> {
    let mut messages = Vec::new();
    for rule in rules {
        let scope = rule.scope();
        let is_unmatched = |column: &&str| {
            linker.graph.answering_keys(&Key::table_rule(&scope, column)).is_empty()
        };
        let name = format!(
            "the [[tables]] rule {}{scope}",
            if scope.is_empty() { "for every sheet" } else { "with " }
        );
        if is_unmatched(&"") {
            messages.push(format!("{name} matches no sheet"));
        } else {
            let columns = rule.columns().filter(is_unmatched);
            messages.extend(
                columns
                    .map(|column| format!("{name} applies to no table with a column `{column}`")),
            );
        }
    }
    messages.into_iter().map(|message| CODE.problem(PROJECT_FILE, None, message)).collect()
}
