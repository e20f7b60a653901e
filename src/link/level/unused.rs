//! The assets that nothing is known to use.

use rustc_hash::FxHashSet;

use crate::link::{Linker, Resolution};
use crate::phrase::counted;
use crate::record::{FileEntry, Kind, LinkKind, Naming, Problem, Severity, Target, path};

/// Folders whose files the game loads by a name that it may work out as it runs, or that the editor does.
const LOADED_BY_NAME: [&str; 5] =
    ["Resources", "StreamingAssets", "Gizmos", "Editor Default Resources", "__ExternalActors__"];

impl Linker<'_> {
    /// With what the answer cannot vouch for.
    pub fn unused(&self) -> (Vec<Problem>, Vec<String>) {
        let files: Vec<_> = self.graph.listing().iter().filter_map(|(_, version)| self.graph.file(*version)).collect();
        let used: FxHashSet<String> = files.iter().flat_map(|file| self.files_used_by(file)).collect();
        let is_asset = |file: &FileEntry| {
            self.graph.node((file.version, 0)).is_some_and(|node| matches!(node.kind, Kind::Asset | Kind::Level))
        };
        let is_used = |file: &FileEntry| {
            used.contains(&file.path) || path::ancestors(&file.path).any(|folder| used.contains(folder))
        };
        let candidates = files.iter().filter(|file| {
            !is_used(file) && is_asset(file) && !file.path.split('/').any(|name| name == "ProjectSettings")
        });
        let (by_name, unused): (Vec<_>, Vec<_>) =
            candidates.partition(|file| file.path.split('/').any(|name| LOADED_BY_NAME.contains(&name)));
        let problem = |file: &&std::rc::Rc<FileEntry>| Problem {
            path: file.path.clone(),
            line: None,
            severity: Severity::Warning,
            code: "unused".into(),
            message: "nothing is known to use it".into(),
        };
        let mut notes = vec![
            "Not seen: paths that code puts together as it runs, asset bundles, and what models name. Look before you delete.".to_owned(),
        ];
        notes.extend((!by_name.is_empty()).then(|| {
            format!(
                "Not listed: {} in folders that are loaded by name, such as Resources",
                counted(by_name.len(), "asset")
            )
        }));
        (unused.iter().map(problem).collect(), notes)
    }

    /// The paths of the other files and the folders that one names, even by a guess.
    fn files_used_by(&self, file: &FileEntry) -> Vec<String> {
        let mut used = Vec::new();
        for mention in
            self.graph.mentions_once(file.version).iter().filter(|mention| mention.kind != LinkKind::Mentions)
        {
            let may_load = match &mention.target {
                Target::Name { naming, .. } => {
                    !matches!(naming, Naming::Node | Naming::Tag | Naming::Action | Naming::Id)
                }
                target => matches!(target, Target::Place { .. } | Target::Module(_)),
            };
            let Some(from) = may_load.then(|| self.graph.node((file.version, mention.from))).flatten() else {
                continue;
            };
            if let Resolution::Found { targets, .. } = self.resolve(&from, mention) {
                // A folder that code names may be listed; one that it imports or lies in is not.
                let is_above = |target: &str| {
                    path::is_inside(&file.path, target)
                        || mention.kind == LinkKind::Imports && path::extension(target).is_empty()
                };
                used.extend(
                    targets
                        .iter()
                        .map(|target| target.path.clone())
                        .filter(|target| *target != file.path && !is_above(target)),
                );
            }
        }
        used
    }
}
