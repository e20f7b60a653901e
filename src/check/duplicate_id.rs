//! The check `duplicate-guid`.

use super::{Check, Finder, problem};
use crate::link::{Linker, Node};
use crate::record::{Code, Format, Problem, path};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "duplicate-guid",
        "Two files have one GUID, so the engine gives one of them a new one, and its users get the \
        other. It is a warning for folders and for Godot's uids.",
    )
    .hint("give the copy an id of its own: delete its .meta file or its uid, and open the editor"),
    finders: &[Finder::Identified(find)],
};

fn find(holder: &Node, linker: &Linker<'_>) -> Vec<Problem> {
    let (Some(id), Some(file)) = (holder.fields.text("id"), owner(holder, linker)) else {
        return Vec::new();
    };
    let is_uid = id.starts_with("uid://");
    if holder.file().format != Format::Sidecar && !is_uid {
        return Vec::new();
    }
    let root = |node: &Node| {
        let of_assets = path::ancestors(&node.path).filter(|folder| {
            ["Assets", "assets"].iter().any(|name| linker.graph.inside(folder, name).is_some())
        });
        let unity = linker.unity_root(node);
        let others = if unity.is_empty() { of_assets.last() } else { Some(unity) };
        if is_uid { linker.graph.godot_root(&node.path) } else { others }.map(String::from)
    };
    let holders = linker.with_id(id);
    let others = holders.iter().filter(|other| other.is_file() && *other != holder);
    let mut others = others.filter_map(|other| owner(other, linker));
    let Some(other) = others.find(|other| *other != file && root(other) == root(&file)) else {
        return Vec::new();
    };
    let word = if is_uid { "uid" } else { "GUID" };
    let code = CHECK.code.if_sure(!is_uid && !file.file().is_folder() && root(&file).is_some());
    let message = format!("{} has the same {word} as {}: {id}", file.label(), other.path);
    let cause = format!("several files have the {word} {id}");
    let problem = problem(code, holder, None, message);
    vec![Problem {
        id: Some(file.id.clone()),
        gist: Some(cause.clone()),
        cause: Some(cause),
        ..problem
    }]
}

/// The file that has the id of `holder`, if the engine imports it.
fn owner(holder: &Node, linker: &Linker<'_>) -> Option<Node> {
    let file = linker.graph.at_path(path::described_by(&holder.path).unwrap_or(&holder.path))?;
    // Unity passes over a folder whose name ends in `~`.
    (!file.path.contains("~/") && !linker.is_hidden_from_godot(&file.path)).then_some(file)
}
