//! The source `rows`: the rows of a table, or the saved objects of a script.

use super::{Item, RunError, Stream, stream};
use crate::link::{Linker, Node};
use crate::util::error::Error;
use crate::util::text::some_of;

/// Returns the rows that a handle stands for, with a note if they come from several tables.
pub(super) fn rows<'a>(
    handle: &str,
    linker: &'a Linker<'a>,
) -> Result<(Stream<'a>, Option<String>), RunError> {
    let found = linker.find(handle);
    let tables = linker.tables_meant(handle, &found);
    if let Some(first) = tables.first() {
        let ids: Vec<String> = tables.iter().map(|table| table.id.to_string()).collect();
        if !tables[1..].iter().all(|other| linker.are_parts(first, other)) {
            let error =
                Error::new("bad-argument", format!("`{handle}` names {} tables", ids.len()));
            return Err(RunError::BadHandle(Error {
                candidates: ids,
                ..error.hint("give one of these:")
            }));
        }
        let note = (ids.len() > 1).then(|| format!("these are the rows of {}", some_of(&ids, 5)));
        return Ok((
            Box::new(tables.into_iter().flat_map(|table| linker.rows(&table)).map(Item::of)),
            note,
        ));
    }
    let scripts: Vec<Node> =
        found.iter().filter(|node| node.is_code() || node.is_file()).cloned().collect();
    match (linker.saved_objects(scripts), found.first()) {
        (_, None) => Err(RunError::NoMatch(handle.to_owned())),
        (objects, Some(other)) if objects.is_empty() => {
            let message = format!(
                "{} is no table, and no prefab, scene or resource has it as its script",
                other.id
            );
            Err(RunError::BadHandle(
                Error::new("bad-argument", message)
                    .hint("`by_parent` gives what is inside a record"),
            ))
        }
        (objects, _) => Ok((stream(objects), None)),
    }
}
