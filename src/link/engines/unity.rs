//! Unity.

use super::{Axes, BuiltIn, EngineRules, Rectangle};
use crate::link::{Disk, Linker, Node};
use crate::record::{Fields, Format, Key, LinkKind, Severity, path};
use crate::util::text::is_listed;

/// The size that a canvas is taken to have.
const SCREEN: Rectangle = [0.0, 0.0, 1920.0, 1080.0];
/// How the names of the methods begin that every script has.
const METHODS: &str = "set_ get_ SendMessage BroadcastMessage CancelInvoke Invoke StartCoroutine \
    StopCoroutine StopAllCoroutines";
/// The `fileID` of a class in a script. A class in a library has another.
const SCRIPT_ID: &str = "11500000";
/// The `fileID` given to a GUID in a string, which may be the id of something that is no file.
const BARE_GUID_ID: &str = "0";
/// Unity's packages whose scripts and prefabs cannot be mistaken for the project's own.
const PLAIN_PACKAGES: &str = "modules. ide. 2d. ugui textmeshpro test-framework collab-proxy \
    timeline toolchain. sysroot multiplayer.center package-manager-ui";

/// Unity's rules.
pub struct Unity;

impl EngineRules for Unity {
    fn level_extensions(&self) -> &'static str {
        "unity"
    }

    fn axes(&self) -> Axes {
        Axes::YUp
    }

    fn place_on_screen(
        &self,
        fields: &Fields,
        drawing: &Fields,
        parent: Option<Rectangle>,
    ) -> Option<Rectangle> {
        let (size, shift) = (fields.size()?, fields.point("position")?);
        // A canvas is saved with no size, and gets the screen's.
        if parent.is_none() && size == [0.0; 2] {
            return Some(SCREEN);
        }
        let [left, top, width, height] = parent.unwrap_or(SCREEN);
        let [(x, across), (y, up)] = [(0, width), (1, height)].map(|(axis, room)| {
            let setting = |stored: &str, overridden: &str| {
                let number = |holder: Option<&Fields>, name: &str| {
                    holder?.map(name)?.get(["x", "y"][axis])?.as_number()
                };
                number(fields.map("properties"), overridden)
                    .or_else(|| number(Some(drawing), stored))
                    .unwrap_or(0.5)
            };
            let min = setting("anchor_min", "m_AnchorMin");
            let max = setting("anchor_max", "m_AnchorMax");
            let start = room * min + shift[axis] - size[axis] * setting("pivot", "m_Pivot");
            (start, room * (max - min) + size[axis])
        });
        Some([left + x, top + height - y - up, across, up])
    }

    fn overrides_by_id(&self) -> bool {
        true
    }

    fn built_in(&self, method: &str, bases: &[String]) -> BuiltIn {
        // A name that begins with `I` is an interface, which brings no methods.
        let is_known = |base: &String| {
            is_listed("MonoBehaviour ScriptableObject", base) || base.starts_with('I')
        };
        if starts_with_any(method, METHODS) || !bases.iter().all(is_known) {
            BuiltIn::Assumed
        } else {
            BuiltIn::No
        }
    }

    fn rename_remedy(&self) -> Option<&'static str> {
        Some("[FormerlySerializedAs]")
    }
}

fn starts_with_any(name: &str, beginnings: &str) -> bool {
    beginnings.split(' ').any(|beginning| name.starts_with(beginning))
}

/// Splits a property's path: `drops[2].count` gives `drops`, `2]` and `count`.
pub fn property_steps(path: &str) -> Vec<&str> {
    path.split(['.', '[']).take(32).collect()
}

impl Linker<'_> {
    /// What `Resources.Load` finds: a file or a folder below any folder called `Resources`.
    pub(in crate::link) fn resources(&self, text: &str) -> Vec<Node> {
        let tail = format!("resources/{}", text.trim_matches('/').to_lowercase());
        let mut files = self.graph.answering(&Key::file(&tail));
        files.retain(|file| {
            file.is_file()
                && path::strip_tail(&path::without_extension(&file.path).to_lowercase(), &tail)
                    .is_some()
        });
        files
    }

    /// The folder of the Unity project that a record is in.
    pub fn unity_root<'n>(&self, node: &'n Node) -> &'n str {
        let has_assets = |folder: &&str| self.graph.inside(folder, "Assets").is_some();
        path::ancestors(&node.path).find(has_assets).unwrap_or_default()
    }

    /// How grave it is that no indexed file has a GUID, or `None` if it is no fault. A package's
    /// files are seldom at hand, so the GUID may well be in one.
    pub fn unknown_guid(
        &self,
        from: &Node,
        kind: LinkKind,
        (guid, file_id): (&str, &str),
        disk: &dyn Disk,
    ) -> Option<Severity> {
        let root = self.unity_root(from);
        let is_script = kind == LinkKind::Attaches;
        let is_own_script =
            file_id == SCRIPT_ID && from.fields.text("type") == Some("MonoBehaviour");
        if is_script && !is_own_script
            || file_id == BARE_GUID_ID
            || from.file().format == Format::Sidecar
            || from.path.contains("ProjectSettings/")
            || disk.has_guid(root, guid)
        {
            return None;
        }
        let manifest = self.graph.inside(root, "Packages/manifest.json");
        let has_plain_packages = manifest
            .iter()
            .flat_map(|manifest| self.graph.children(manifest))
            .filter(|entry| entry.name == "dependencies")
            .all(|list| {
                list.fields.iter().all(|(name, _)| {
                    name.strip_prefix("com.unity.")
                        .is_some_and(|rest| starts_with_any(rest, PLAIN_PACKAGES))
                })
            });
        let properties = from.fields.map("properties").into_iter().flat_map(Fields::iter);
        let (prefixed, other): (Vec<_>, Vec<_>) =
            properties.partition(|(name, _)| name.starts_with("m_"));
        let class = from.fields.text("class").filter(|_| is_script).unwrap_or_default();
        let is_from_package = prefixed.len() > other.len() || class.starts_with("Unity");
        let were_packages_seen = disk.has(&path::climb(root, "Library/PackageCache"));
        match kind {
            _ if were_packages_seen || class.starts_with("Assembly-CSharp") => {
                Some(Severity::Error)
            }
            LinkKind::Attaches if is_from_package => None,
            LinkKind::Attaches | LinkKind::Instances if has_plain_packages => Some(Severity::Error),
            _ => (has_plain_packages || kind == LinkKind::Instances).then_some(Severity::Warning),
        }
    }
}
