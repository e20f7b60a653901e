//! Produces the records that a statement begins with.

use globset::{GlobBuilder, GlobSetBuilder};
use indexmap::IndexSet;

use super::{Context, Item, MAX_MATCHES, RunError, Stream};
use crate::history::Since;
use crate::link::{Linker, Node};
use crate::record::{Kind, RecordId, path};
use crate::search::{FILES_AT_ONCE, Pattern, Scope, Terms};
use crate::util::text::nearest;

/// Suggests the records that may have been meant by a handle that matches nothing.
pub fn nearest_records(handle: &str, context: &Context<'_>) -> Vec<Node> {
    let named = |name: &str| {
        (context.search_index)()
            .and_then(|index| index.by_name(name, &context.linker.graph))
            .unwrap_or_default()
    };
    let bare = handle.trim_end_matches(['(', ')']);
    let (holder, name) = bare
        .rsplit_once(['.', ':', '#', '/'])
        .map_or(("", bare), |(holder, name)| (holder.trim_end_matches(':'), name));
    let members: Vec<Node> = context
        .linker
        .find(holder)
        .iter()
        .take(MAX_MATCHES)
        .flat_map(|holder| context.linker.graph.descendants(holder))
        .collect();
    let near = nearest(name, members.iter().map(|member| member.name.as_str()));
    let mut found: Vec<Node> = near
        .iter()
        .flat_map(|name| members.iter().filter(move |member| member.name == *name))
        .cloned()
        .collect();
    for name in [path::file_name(bare), name] {
        found.extend(if found.is_empty() { named(name) } else { Vec::new() });
    }
    found.truncate(MAX_MATCHES);
    found
}

/// Returns the members of each parent, and then the types that extend any parent.
pub(super) fn members<'a>(linker: &Linker<'_>, parents: Vec<Node>) -> Stream<'a> {
    let members: Vec<Item> =
        parents.iter().flat_map(|parent| linker.members(parent)).map(Item::of).collect();
    let derived: Vec<Item> =
        parents.iter().flat_map(|parent| linker.extended_by(parent)).map(Item::from).collect();
    Box::new(members.into_iter().chain(derived))
}

/// Finds records by name. A qualified name, such as `Card.play`, is first tried as a handle.
pub(super) fn by_name(name: &str, context: &Context<'_>) -> Result<Vec<Node>, RunError> {
    let is_qualified = name.contains(['.', ':', '#', '/', '[']);
    let mut found = if is_qualified { context.linker.find(name) } else { Vec::new() };
    if found.is_empty() {
        found = (context.search_index)()?.by_name(name, &context.linker.graph)?;
    }
    Ok(found)
}

/// Returns the records that have changed and still exist, newest first.
pub(super) fn changed<'a>(since: Since, context: &'a Context<'a>) -> Result<Stream<'a>, RunError> {
    let ids: IndexSet<RecordId> =
        (context.changes)(since)?.iter().map(|folded| folded.edit.id.clone()).collect();
    Ok(Box::new(ids.into_iter().filter_map(|id| context.linker.with_record_id(&id)).map(Item::of)))
}

/// Returns the records that match `words`, best first, the number of further matches, and the terms
/// that found them. If `wanted` is given, only that many records are loaded.
pub(super) fn search<'a>(
    words: &str,
    kinds: &[Kind],
    paths: &[String],
    wanted: Option<usize>,
    context: &'a Context<'a>,
) -> Result<(Stream<'a>, usize, Terms), RunError> {
    let graph = &context.linker.graph;
    let is_admitted = path_filter(paths)?;
    let admitted = || {
        graph
            .listing()
            .iter()
            .filter(|(path, _)| is_admitted(path))
            .map(|(_, version)| *version)
            .collect()
    };
    let is_narrowed = !paths.is_empty() || !graph.hidden.is_empty();
    let scope = Scope { kinds: kinds.to_vec(), files: is_narrowed.then(admitted), wanted };
    let mut ranking = (context.search_index)()?.search(&path::composed(words), &scope, graph)?;
    let unfetched =
        ranking.keys.split_off(ranking.keys.len().min(wanted.unwrap_or(usize::MAX))).len()
            + ranking.beyond;
    Ok((
        Box::new(ranking.keys.into_iter().filter_map(|key| graph.node(key)).map(Item::of)),
        unfetched,
        ranking.terms,
    ))
}

/// Returns the records that hold a text, those of the studio's own files first.
pub(super) fn by_text<'a>(
    pattern: &'a Pattern,
    paths: &[String],
    context: &'a Context<'a>,
) -> Result<Stream<'a>, RunError> {
    let (graph, is_admitted) = (&context.linker.graph, path_filter(paths)?);
    let mut files = graph.files();
    files.retain(|file| !file.is_folder() && file.unread.is_none() && is_admitted(&file.path));
    graph.read(|snapshot| {
        pattern.narrow(&mut files, context.index_dir, snapshot, context.read_text)
    });
    files.sort_by_key(|file| file.origin);
    let found = (0..files.len()).step_by(FILES_AT_ONCE).flat_map(move |first| {
        let files = &files[first..files.len().min(first + FILES_AT_ONCE)];
        graph.read(|snapshot| pattern.find_in(files, snapshot, context.read_text))
    });
    Ok(Box::new(
        found.filter_map(|(key, matches)| Some(Item { matches, ..Item::of(graph.node(key)?) })),
    ))
}

/// Compiles folders and globs to a test of paths. An empty list admits every path.
fn path_filter(paths: &[String]) -> Result<impl Fn(&str) -> bool + use<>, RunError> {
    let mut globs = GlobSetBuilder::new();
    for written in paths {
        // A folder matches everything in it, and a pattern with no folder matches at any depth.
        let pattern = path::join("", written).unwrap_or_default();
        let anywhere = if pattern.contains('/') { pattern } else { format!("**/{pattern}") };
        for pattern in [format!("{anywhere}/**"), anywhere] {
            let glob = GlobBuilder::new(&path::composed(&pattern)).case_insensitive(true).build();
            globs.add(glob.map_err(|error| {
                RunError::BadPattern(format!("`{written}` is no valid pattern: {}", error.kind()))
            })?);
        }
    }
    let globs = globs.build().map_err(|error| RunError::BadPattern(error.to_string()))?;
    Ok(move |path: &str| globs.is_empty() || globs.is_match(path::composed(path)))
}
