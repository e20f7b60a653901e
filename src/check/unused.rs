//! The check `unused`, which `--unused` runs in place of the others.

use rustc_hash::FxHashSet;

use super::Findings;
use crate::link::{Linker, Node, Resolution};
use crate::record::{Code, FileVersion, Kind, LinkKind, Naming, Target, path};
use crate::util::text::{counted, some_of};

/// The code, severity and explanation.
pub const CODE: Code =
    Code::warning("unused", "With `--unused`, nothing is known to use an asset or a level.")
        .hint("delete it, unless code loads it by a name that is put together");
const POSSIBLY_USED: Code =
    Code::note("possibly-used", "Only a file that is not fully understood may use an asset.");

/// The folders whose files the game or the editor loads by a name that it works out as it runs.
const LOADED_BY_NAME: [&str; 5] =
    ["Resources", "StreamingAssets", "Gizmos", "Editor Default Resources", "__ExternalActors__"];

/// Finds the assets and levels that nothing is known to use.
pub fn find(linker: &Linker<'_>) -> Findings {
    let listing = linker.graph.listing();
    let used: FxHashSet<String> =
        listing.iter().flat_map(|(path, version)| used_by_file(path, *version, linker)).collect();
    let is_candidate = |file: &String| {
        !used.contains(file)
            && !path::ancestors(file).any(|folder| used.contains(folder))
            && !file.split('/').any(|name| name == "ProjectSettings")
    };
    let (by_name, unused): (Vec<Node>, Vec<Node>) = listing
        .iter()
        .filter(|(file, _)| is_candidate(file))
        .filter_map(|(_, version)| linker.graph.node((*version, 0)))
        .filter(|file| matches!(file.kind, Kind::Asset | Kind::Level))
        .filter(|file| {
            !file.engine().loads_unasked(&file.path) && !linker.is_hidden_from_godot(&file.path)
        })
        .partition(|file| {
            let mut names = file.path.split('/');
            names.any(|name| LOADED_BY_NAME.iter().any(|own| own.eq_ignore_ascii_case(name)))
        });
    let hiding: Vec<String> =
        linker.unsearchable_files().into_iter().map(|file| file.path).collect();
    let (mut problems, mut possible) = (Vec::new(), Vec::new());
    for (asset, users) in unused.iter().zip(linker.named_in_unparsed(&unused)) {
        let users: Vec<&str> = users.iter().map(|user| user.node.path.as_str()).collect();
        let doubt = if !users.is_empty() {
            format!("it is named in {}", some_of(&users, 3))
        } else if !hiding.is_empty() {
            format!("it may be used by {}, which cannot be read", some_of(&hiding, 1))
        } else {
            problems.push(CODE.problem(&asset.path, None, "nothing is known to use it".into()));
            continue;
        };
        possible.push(POSSIBLY_USED.problem(&asset.path, None, doubt));
    }
    let mut notes =
        vec!["Not seen: paths that code works out from no part of their name.".to_owned()];
    for (count, why) in [
        (by_name.len(), "in folders that are loaded by name, such as Resources"),
        (
            possible.len(),
            "possibly used by files that are not fully understood; `refs` or --json names those",
        ),
    ] {
        notes.extend((count > 0).then(|| format!("Not listed: {} {why}", counted(count, "asset"))));
    }
    Findings { problems, possible, notes }
}

/// The paths of the other files and the folders that a file names, even by a guess.
fn used_by_file(file: &str, version: FileVersion, linker: &Linker<'_>) -> Vec<String> {
    let mut used = Vec::new();
    for mention in linker.graph.mentions_once(version) {
        let may_load = match &mention.target {
            _ if mention.kind == LinkKind::Mentions => false,
            Target::Name { naming, .. } => !matches!(
                naming,
                Naming::Node
                    | Naming::Tag
                    | Naming::Action
                    | Naming::Id
                    | Naming::ShaderProperty
                    | Naming::ScenePath
                    | Naming::Child
            ),
            target => matches!(target, Target::Place { .. } | Target::Module(_)),
        };
        if may_load
            && let Some(from) = linker.graph.node((version, mention.from))
            && let Resolution::Found { targets, .. } = linker.resolve(&from, &mention)
        {
            // Code may list a folder that it names, but not one that it imports or lies in.
            let is_own = |target: &String| {
                target == file
                    || path::is_inside(file, target)
                    || mention.kind == LinkKind::Imports && path::extension(target).is_empty()
            };
            let paths = targets.iter().map(|target| target.path.clone());
            used.extend(paths.filter(|target| !is_own(target)));
        }
    }
    used
}
