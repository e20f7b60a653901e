//! Finds the scripts, assets, levels and methods that a level names and that are not there.

use indexmap::IndexMap;

use super::engine_methods::{self, FromEngine};
use crate::link::named::OTHER_CASE;
use crate::link::{Linker, Node, Resolution};
use crate::record::naming::words_of;
use crate::record::{
    FileEntry, Hint, Key, Kind, LinkKind, Mention, Naming, Problem, Severity, Start, Step, Target,
    path,
};

/// The `fileID` of a class in a script. One in a library has another.
const SCRIPT_ID: &str = "11500000";
/// That of a GUID in a string, which may as well be the id of something that is no file.
const BARE_GUID_ID: &str = "0";
/// Unity's packages in which no script or prefab can be taken for one of the project's.
const PLAIN_PACKAGES: [&str; 12] = [
    "modules.",
    "ide.",
    "2d.",
    "ugui",
    "textmeshpro",
    "test-framework",
    "collab-proxy",
    "timeline",
    "toolchain.",
    "sysroot",
    "multiplayer.center",
    "package-manager-ui",
];

/// What lies on disk beyond the index, since a target that is merely ignored is not missing.
pub trait Disk {
    fn has(&self, path: &str) -> bool;

    /// Whether the Unity project in `root` has a GUID, and whether its packages were there to be looked through.
    fn find_guid(&self, root: &str, guid: &str) -> (bool, bool);

    /// Whether that project has an asset whose path ends so, but for its extension.
    fn has_unity_asset(&self, root: &str, tail: &str) -> bool;

    /// Shows `visit` the bytes of a file, or of each file behind a symbolic link.
    fn read(&self, path: &str, visit: &mut dyn FnMut(&[u8]));
}

struct Fault {
    severity: Severity,
    code: &'static str,
    /// What follows the name of the record that has it.
    words: String,
}

impl Linker<'_> {
    /// One problem for each thing that is wrong, however many of the file's records have it, with the name or id
    /// that was not found.
    pub(in crate::link) fn check_addresses(
        &self,
        file: &FileEntry,
        disk: &dyn Disk,
    ) -> Vec<(Problem, Option<String>)> {
        let mut problems: IndexMap<String, (Problem, Option<String>, usize)> = IndexMap::new();
        let is_checked = |mention: &&Mention| match &mention.target {
            Target::Place { address, .. } => {
                !matches!(address.start, Start::Own(_) | Start::Native { .. })
            }
            Target::Member { .. } => mention.kind == LinkKind::Calls,
            Target::Module(module) => module.contains("://"),
            Target::Name { text, naming: Naming::Literal, .. } => {
                text.starts_with("res://") && text.ends_with(".tscn")
            }
            Target::Symbol { receiver, .. } => {
                mention.kind == LinkKind::Calls
                    && *receiver == [Step::This, Step::Hint(Hint::ByName)]
            }
            Target::Name { naming, .. } => {
                matches!(naming, Naming::Scene | Naming::Resource | Naming::Property)
            }
            _ => false,
        };
        for mention in self.graph.mentions_once(file.version).iter().filter(is_checked) {
            let Some(from) = self.graph.node((file.version, mention.from)) else { continue };
            let Some(Fault { severity, code, words }) = self.fault(&from, mention, disk) else {
                continue;
            };
            let problem = || {
                let holder = self.label(&from);
                let via =
                    mention.target.via().map(|via| format!(", by {via},")).unwrap_or_default();
                let message = format!("{holder}{via} {words}");
                Problem {
                    path: file.path.clone(),
                    line: mention.lines.first().copied(),
                    severity,
                    code: code.into(),
                    message,
                }
            };
            problems
                .entry(words.clone())
                .or_insert_with(|| (problem(), self.sought(&from, mention), 0))
                .2 += 1;
        }
        let counted = |(mut problem, sought, count): (Problem, Option<String>, usize)| {
            problem.message.extend((count > 1).then(|| format!(" ({count} uses)")));
            (problem, sought)
        };
        problems.into_values().map(counted).collect()
    }

    /// What a mention asks for, where a file that was not understood could define that. A path is known to be missing.
    fn sought(&self, from: &Node, mention: &Mention) -> Option<String> {
        match &mention.target {
            Target::Member { .. } => Some(self.binding(from, mention)?.name),
            Target::Symbol { name, .. } => Some(name.clone()),
            Target::Place { address, .. } if let Start::Id(id) = &address.start => Some(id.clone()),
            Target::Module(uid) => uid.starts_with("uid://").then(|| uid.clone()),
            _ => None,
        }
    }

    /// The folder of the Unity project that a record is in.
    fn unity_root<'n>(&self, node: &'n Node) -> &'n str {
        let has_assets = |folder: &&str| {
            path::join(folder, "Assets").is_some_and(|assets| self.graph.at_path(&assets).is_some())
        };
        path::ancestors(&node.path).find(has_assets).unwrap_or_default()
    }

    fn fault(&self, from: &Node, mention: &Mention, disk: &dyn Disk) -> Option<Fault> {
        let warning = |code: &'static str, words: String| {
            Some(Fault { severity: Severity::Warning, code, words })
        };
        let has_levels = || self.graph.at_path(&format!("{}.meta", from.path)).is_some();
        let is_on_disk = |tail: &str| disk.has_unity_asset(self.unity_root(from), tail);
        let resolution = match &mention.target {
            Target::Name { text, naming: Naming::Literal, .. } => {
                self.start(from, &Start::Resource { path: text.clone(), uid: String::new() })
            }
            _ => self.resolve(from, mention),
        };
        match (resolution, &mention.target) {
            (Resolution::Found { targets, reason: Some(OTHER_CASE), .. }, _) => warning(
                "letter-case",
                format!(
                    "names {} in other letter case, and misses it where case counts",
                    targets[0].path
                ),
            ),
            (Resolution::Missing(missing), _) => self.missing_file(from, mention, &missing, disk),
            (Resolution::Nothing, Target::Member { .. }) => self.missing_method(from, mention),
            // A class that is derived from this one may have it.
            (Resolution::Nothing | Resolution::Open, Target::Symbol { name, .. })
                if has_levels() && self.graph.answering_keys(&Key::name(name)).is_empty() =>
            {
                warning(
                    "missing-method",
                    format!("calls \"{name}\" by name, and no method has that name"),
                )
            }
            (Resolution::Nothing, Target::Place { address, .. }) => match &address.start {
                Start::Guid(guid) => {
                    self.missing_guid(from, mention.kind, guid, &address.inner, disk)
                }
                Start::Id(id) => Some(Fault {
                    severity: Severity::Error,
                    code: "missing-object",
                    words: format!("refers to the entity {id}, which is in no level"),
                }),
                _ => None,
            },
            (Resolution::Nothing, Target::Name { text, naming: Naming::Scene, .. })
                if has_levels() && !is_on_disk(path::without_extension(text)) =>
            {
                warning(
                    "missing-level",
                    format!("loads the scene \"{text}\", and none has that name"),
                )
            }
            (Resolution::Nothing, Target::Name { text, naming: Naming::Resource, .. })
                if !text.is_empty() && !is_on_disk(&format!("Resources/{text}")) =>
            {
                warning(
                    "missing-file",
                    format!("loads \"{text}\", which is in no Resources folder"),
                )
            }
            (Resolution::Nothing, Target::Name { text, naming: Naming::Property, via })
                if self.leads_to_levels(from, via, text) =>
            {
                warning(
                    "missing-level",
                    format!("names the level \"{text}\", and none has that name"),
                )
            }
            _ => None,
        }
    }

    /// Whether a property is a level's name by its own name alone, in a format where levels are joined so.
    fn leads_to_levels(&self, from: &Node, via: &str, text: &str) -> bool {
        let words = words_of(via);
        let is_of_levels =
            words.last().is_some_and(|word| ["level", "map", "scene"].contains(&word.as_str()));
        let is_own = self.graph.lineage(from).any(|above| {
            above.kind == Kind::Level && above.title.as_ref().unwrap_or(&above.name) == text
        });
        is_of_levels
            && !is_own
            && text.contains(char::is_alphabetic)
            && ["tiled", "ldtk"].contains(&from.file().format.to_string().as_str())
    }

    fn missing_file(
        &self,
        from: &Node,
        mention: &Mention,
        missing: &str,
        disk: &dyn Disk,
    ) -> Option<Fault> {
        let start = mention.target.address().map(|address| &address.start);
        let is_package = matches!(start, Some(Start::Package(_)));
        // A separate LDtk level names its project only by where it lies.
        let is_guessed = mention.kind == LinkKind::Uses;
        // What the editor makes again by itself is seldom submitted.
        let is_built = missing.ends_with("_BuiltData.uasset")
            || missing.split('/').any(|name| [".godot", ".import"].contains(&name));
        if disk.has(missing)
            || is_package && disk.has(&missing.replace(".uasset", ".umap"))
            || is_guessed
            || is_built
        {
            return None;
        }
        let has_sidecar = ["meta", "import"]
            .iter()
            .any(|ending| self.graph.at_path(&format!("{missing}.{ending}")).is_some());
        let is_outside = missing.starts_with("../")
            || missing.starts_with('/')
            || missing.get(1..2) == Some(":");
        let is_needed = from.kind.is_placed()
            || from.file().format.engine() == Some(crate::record::Engine::Ldtk)
            || mention.kind != LinkKind::Refers;
        // Unreal loads an asset without what it refers to, and says so.
        let is_soft = is_package && matches!(mention.kind, LinkKind::Refers | LinkKind::Imports);
        let (is_sure, why) = match () {
            () if has_sidecar => (false, "which is not there, though its import settings are"),
            () if missing.starts_with("uid://") => (false, "which no indexed file has"),
            () if is_outside => (true, "which lies outside the project and is not there"),
            () => (is_needed && !is_soft, "which is not there"),
        };
        let code = match mention.kind {
            LinkKind::Attaches => "missing-script",
            _ if ["tscn", "unity", "tmx", "tmj", "ldtkl"].contains(&path::extension(missing)) => {
                "missing-level"
            }
            _ => "missing-file",
        };
        Some(Fault {
            severity: if is_sure { Severity::Error } else { Severity::Warning },
            code,
            words: format!("names {missing}, {why}"),
        })
    }

    /// A package's files are seldom at hand, so a GUID that nothing has may well be in one.
    fn missing_guid(
        &self,
        from: &Node,
        kind: LinkKind,
        guid: &str,
        id: &str,
        disk: &dyn Disk,
    ) -> Option<Fault> {
        let root = self.unity_root(from);
        let is_script = kind == LinkKind::Attaches;
        let is_known =
            is_script && (id != SCRIPT_ID || from.fields.text("type") != Some("MonoBehaviour"));
        if is_known
            || id == BARE_GUID_ID
            || from.file().format == crate::record::Format::Sidecar
            || from.path.contains("ProjectSettings/")
        {
            return None;
        }
        let (is_on_disk, were_packages_seen) = disk.find_guid(root, guid);
        let manifest = path::join(root, "Packages/manifest.json")
            .and_then(|manifest| self.graph.at_path(&manifest));
        let lists = manifest
            .iter()
            .flat_map(|manifest| self.graph.children(manifest))
            .filter(|entry| entry.name == "dependencies")
            .collect::<Vec<_>>();
        let is_plain = |name: &str| {
            name.strip_prefix("com.unity.")
                .is_some_and(|rest| PLAIN_PACKAGES.iter().any(|plain| rest.starts_with(plain)))
        };
        let has_plain_packages =
            lists.iter().flat_map(|list| list.fields.iter()).all(|(name, _)| is_plain(name));
        let names: Vec<&str> = from
            .fields
            .map("properties")
            .into_iter()
            .flat_map(|fields| fields.iter())
            .map(|(name, _)| name)
            .collect();
        let is_in_unity_style =
            names.iter().filter(|name| name.starts_with("m_")).count() * 2 > names.len();
        let stated = from.fields.text("class").filter(|_| is_script).unwrap_or_default();
        let severity = match kind {
            _ if is_on_disk => return None,
            _ if were_packages_seen || stated.starts_with("Assembly-CSharp") => Severity::Error,
            LinkKind::Attaches if is_in_unity_style || stated.starts_with("Unity") => return None,
            LinkKind::Attaches | LinkKind::Instances if has_plain_packages => Severity::Error,
            LinkKind::Instances => Severity::Warning,
            _ if has_plain_packages => Severity::Warning,
            _ => return None,
        };
        let what = match kind {
            LinkKind::Attaches => "has the script",
            LinkKind::Instances => "is an instance of",
            _ => "refers to",
        };
        let doubt = if severity == Severity::Error { "" } else { " (unless a package does)" };
        Some(Fault {
            severity,
            code: if is_script { "missing-script" } else { "missing-file" },
            words: format!("{what} {guid}, a GUID that no file has{doubt}"),
        })
    }

    fn missing_method(&self, from: &Node, mention: &Mention) -> Option<Fault> {
        let binding = self.binding(from, mention)?;
        let name = binding.name.as_str();
        let is_handler = name.starts_with("_on") || name.starts_with("on_");
        let (severity, lacking) = match (&binding.script, from.file().format.to_string().as_str()) {
            _ if name.is_empty() || engine_methods::in_any_engine(name) => return None,
            (Some(script), _) if !script.file().problems.is_empty() => return None,
            // Any other base may have it.
            (Some(script), "unity")
                if self.code(script)?.outside_bases(script).iter().all(|base| {
                    ["MonoBehaviour", "ScriptableObject"].contains(&base.as_str())
                        || base.starts_with('I')
                }) =>
            {
                (Severity::Error, script.name.clone())
            }
            (_, "unity" | "unreal") => return None,
            // So may a base that is not indexed.
            (Some(script), _)
                if self.code(script)?.outside_bases(script).contains(&String::new()) =>
            {
                return None;
            }
            (Some(script), _) => match engine_methods::in_godot(name) {
                FromEngine::Yes => return None,
                FromEngine::Maybe => (Severity::Warning, script.name.clone()),
                FromEngine::No => (Severity::Error, script.name.clone()),
            },
            (None, _) if is_handler && self.is_scriptless(&binding.holder) => {
                (Severity::Error, format!("{}, with no script,", binding.holder[0].name))
            }
            _ => return None,
        };
        Some(Fault {
            severity,
            code: "missing-method",
            words: format!("calls {name}(), which {lacking} does not have"),
        })
    }

    fn is_scriptless(&self, layers: &[Node]) -> bool {
        let is_whole = layers.last().is_some_and(|base| base.fields.get("type").is_some());
        is_whole
            && !layers
                .iter()
                .flat_map(|layer| self.mentions_of(layer))
                .any(|mention| mention.kind == LinkKind::Attaches)
    }
}
