//! The check `missing-table`.

use super::{Check, Finder, problem};
use crate::link::{Linker, Node};
use crate::record::{Code, Problem};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::warning(
        "missing-table",
        "A column refers to a table that is not indexed. The table may be in a file that is \
        ignored or could not be read.",
    )
    .hint("correct the name, or see why its file is left out with `percept status FILE`"),
    finders: &[Finder::Column(find)],
};

fn find(column: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    if !column.fields.has("references") && !column.fields.has("type")
        || linker.references(column).iter().all(|reference| !reference.tables.is_empty())
    {
        return Vec::new();
    }
    let message = format!(
        "{}.{} refers to `{}`, and no table of that name is indexed",
        column.table_name(),
        column.name,
        column.fields.text("references").unwrap_or_default()
    );
    vec![problem(CHECK.code, column, column.line, message)]
}
