//! The assets that nothing is known to use.

use rustc_hash::FxHashSet;

use crate::link::{Linker, Node, Resolution};
use crate::record::{FileEntry, Kind, LinkKind, Naming, Problem, Severity, Target, path};
use crate::util::text::{counted, some_of};

/// Folders whose files the game loads by a name that it may work out as it runs, or that the editor does.
const LOADED_BY_NAME: [&str; 5] =
    ["Resources", "StreamingAssets", "Gizmos", "Editor Default Resources", "__ExternalActors__"];

/// What a check found.
#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    /// The assets that would be problems, but that a file which was not understood may use.
    pub possible: Vec<Problem>,
    /// What the answer cannot vouch for.
    pub notes: Vec<String>,
}

impl Linker<'_> {
    pub fn unused(&self) -> Findings {
        let hiding: Vec<String> =
            self.unsearchable_files().into_iter().map(|file| file.path).collect();
        let files: Vec<_> = self
            .graph
            .listing()
            .iter()
            .filter_map(|(_, version)| self.graph.file(*version))
            .collect();
        let used: FxHashSet<String> =
            files.iter().flat_map(|file| self.files_used_by(file)).collect();
        let is_asset = |file: &FileEntry| {
            self.graph
                .node((file.version, 0))
                .is_some_and(|node| matches!(node.kind, Kind::Asset | Kind::Level))
        };
        let is_used = |file: &FileEntry| {
            used.contains(&file.path)
                || path::ancestors(&file.path).any(|folder| used.contains(folder))
        };
        let candidates = files.iter().filter(|file| {
            !is_used(file)
                && is_asset(file)
                && !file.path.split('/').any(|name| name == "ProjectSettings")
        });
        let (by_name, unused): (Vec<_>, Vec<_>) = candidates.partition(|file| {
            file.path
                .split('/')
                .any(|name| LOADED_BY_NAME.iter().any(|own| own.eq_ignore_ascii_case(name)))
        });
        let unused: Vec<Node> =
            unused.iter().filter_map(|file| self.graph.node((file.version, 0))).collect();
        let (mut problems, mut possible) = (Vec::new(), Vec::new());
        for (asset, users) in unused.iter().zip(self.named_in_unparsed(&unused)) {
            let problem = |severity: Severity, code: &str, message: String| Problem {
                path: asset.path.clone(),
                line: None,
                severity,
                code: code.into(),
                message,
            };
            let users: Vec<&str> = users.iter().map(|user| user.node.path.as_str()).collect();
            let doubt = match () {
                () if !users.is_empty() => format!("it is named in {}", some_of(&users, 3)),
                () if !hiding.is_empty() => {
                    format!("it may be used by {}, which cannot be read", some_of(&hiding, 1))
                }
                () => {
                    problems.push(problem(
                        Severity::Warning,
                        "unused",
                        "nothing is known to use it".into(),
                    ));
                    continue;
                }
            };
            possible.push(problem(Severity::Note, "possibly-used", doubt));
        }
        let mut notes =
            vec!["Not seen: paths that code works out from no part of their name.".to_owned()];
        notes.extend((!by_name.is_empty()).then(|| {
            format!(
                "Not listed: {} in folders that are loaded by name, such as Resources",
                counted(by_name.len(), "asset")
            )
        }));
        notes.extend((!possible.is_empty()).then(|| {
            let count = counted(possible.len(), "asset");
            format!(
                "Not listed: {count} possibly used by files that are not fully understood; `refs` or --json names those"
            )
        }));
        Findings { problems, possible, notes }
    }

    /// The paths of the other files and the folders that one names, even by a guess.
    fn files_used_by(&self, file: &FileEntry) -> Vec<String> {
        let mut used = Vec::new();
        for mention in self
            .graph
            .mentions_once(file.version)
            .iter()
            .filter(|mention| mention.kind != LinkKind::Mentions)
        {
            let may_load = match &mention.target {
                Target::Name { naming, .. } => {
                    !matches!(naming, Naming::Node | Naming::Tag | Naming::Action | Naming::Id)
                }
                target => matches!(target, Target::Place { .. } | Target::Module(_)),
            };
            let Some(from) =
                may_load.then(|| self.graph.node((file.version, mention.from))).flatten()
            else {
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
