//! Unity.

use super::{Axes, BuiltIn, Candidate, Control, EngineRules};
use crate::link::{BOUND_BY_NAME, Disk, Linker, Node, Resolution};
use crate::record::geometry::{Matrix, Rectangle};
use crate::record::{
    Address, Certainty, Fields, Key, Kind, LinkKind, MANAGED_REFERENCES, Mention, Severity, Start,
    Value, path,
};
use crate::util::text::is_listed;

/// The size that a canvas is taken to have.
const SCREEN: Rectangle = [0.0, 0.0, 1920.0, 1080.0];
/// How the names of the methods begin that every script has.
const METHODS: &str = "set_ get_ SendMessage BroadcastMessage CancelInvoke Invoke StartCoroutine \
    StopCoroutine StopAllCoroutines";
/// What an override may set on any script.
const OWN_PROPERTIES: &str = "m_Script m_ObjectHideFlags m_EditorHideFlags m_EditorClassIdentifier";
/// The types of field whose assets none of the plain packages has.
const OWN_ASSET_TYPES: &str = "GameObject Transform AudioClip AnimationClip TextAsset VideoClip \
    RuntimeAnimatorController AnimatorController";
/// The `fileID` of a class in a script. A class in a library has another.
const SCRIPT_ID: &str = "11500000";
/// The `fileID` given to a GUID in a string, which may be the id of something that is no file.
const BARE_GUID_ID: &str = "0";
/// Unity's packages whose scripts and prefabs cannot be mistaken for the project's own.
const PLAIN_PACKAGES: &str = "modules. ide. 2d. ugui textmeshpro test-framework collab-proxy \
    timeline toolchain. sysroot multiplayer.center package-manager-ui";

/// The rectangle of an object that is a canvas. One that covers the screen is saved with no size.
fn canvas(object: &Candidate<'_>, [width, height]: [f64; 2]) -> Option<Rectangle> {
    let values = object.component;
    let scaler =
        values("CanvasScaler").filter(|own| own.get("m_UiScaleMode") == Some(&Value::Int(1)));
    values("Canvas")?;
    Some(match scaler.and_then(|own| own.point("m_ReferenceResolution")) {
        _ if width > 0.0 => [0.0, 0.0, width, height],
        Some([width, height]) => [0.0, 0.0, width, height],
        None => SCREEN,
    })
}

/// Unity's rules.
pub struct Unity;

impl EngineRules for Unity {
    fn level_extensions(&self) -> &'static str {
        "unity"
    }

    fn axes(&self) -> Axes {
        Axes::YUp
    }

    fn control(&self, object: &Candidate<'_>) -> Option<Control> {
        let fields = object.fields;
        let (size, shift) = (fields.size()?, fields.point("position")?);
        let screen = |bounds| Control { bounds, matrix: Matrix::IDENTITY, on_screen: true };
        if object.parent.is_none()
            && let Some(canvas) = canvas(object, size)
        {
            return Some(screen(canvas));
        }
        let outer = object.parent.unwrap_or(screen(SCREEN));
        let [left, top, width, height] = outer.bounds;
        let [(x, across, pivot_x), (y, up, pivot_y)] =
            [(0, width), (1, height)].map(|(axis, room)| {
                let setting = |stored: &str, overridden: &str| {
                    let number = |holder: Option<&Fields>, name: &str| {
                        holder?.map(name)?.get(["x", "y"][axis])?.as_number()
                    };
                    number(fields.map("properties"), overridden)
                        .or_else(|| number(object.drawing, stored))
                        .unwrap_or(0.5)
                };
                let (min, max) =
                    (setting("anchor_min", "m_AnchorMin"), setting("anchor_max", "m_AnchorMax"));
                let (pivot, length) =
                    (setting("pivot", "m_Pivot"), room * (max - min) + size[axis]);
                let start = room * min + shift[axis] - size[axis] * pivot;
                (start, length, start + length * pivot)
            });
        let turn = Matrix::FLIP * object.transform * Matrix::FLIP;
        let matrix = outer.matrix * turn.about([left + pivot_x, top + height - pivot_y]);
        Some(Control { bounds: [left + x, top + height - y - up, across, up], matrix, ..outer })
    }

    fn overrides_by_id(&self) -> bool {
        true
    }

    fn built_in(&self, method: &str, bases: &[String]) -> BuiltIn {
        if starts_with_any(method, METHODS) || !are_plain(bases) {
            BuiltIn::Assumed
        } else {
            BuiltIn::No
        }
    }

    fn needs_field(&self, _: &Node, name: &str, bases: &[String]) -> bool {
        are_plain(bases) && name != MANAGED_REFERENCES && !is_listed(OWN_PROPERTIES, name)
    }

    fn rename_remedy(&self) -> Option<&'static str> {
        Some("[FormerlySerializedAs]")
    }

    /// A listener keeps an argument of every sort, and its mode says which one is passed.
    fn settle(&self, _: &[Node], fields: &mut Fields) {
        fn visit(fields: &mut Fields) {
            if fields.has("method")
                && let Some(mode) = fields.take("mode")
            {
                for sort in ["Object", "Int", "Float", "String", "Bool"] {
                    if let Some(value) = fields
                        .take(&format!("m_{sort}Argument"))
                        .filter(|_| mode.as_text() == Some(sort))
                    {
                        *fields.slot("argument") =
                            if sort == "Bool" { (value == Value::Int(1)).into() } else { value };
                    }
                }
                if mode.as_text() == Some("") {
                    fields.take("argument");
                }
            }
            if fields.has("method") && fields.get("off") == Some(&Value::Bool(false)) {
                fields.take("off");
            }
            for inner in fields.iter_mut().flat_map(|(_, value)| value.items_mut()) {
                if let Value::Map(inner) = inner {
                    visit(inner);
                }
            }
        }
        visit(fields);
    }

    /// A package's files are seldom at hand, so the GUID may well be in one.
    fn unknown_id(
        &self,
        linker: &Linker<'_>,
        from: &Node,
        mention: &Mention,
        disk: &dyn Disk,
    ) -> Option<Severity> {
        let Address { start: Start::Guid(guid), inner: file_id } = mention.target.address()? else {
            return None;
        };
        let kind = mention.kind;
        let root = linker.unity_root(from);
        let is_script = kind == LinkKind::Attaches;
        let is_own_script =
            file_id == SCRIPT_ID && from.fields.text("type") == Some("MonoBehaviour");
        let is_in_project = from.path.split('/').any(|name| ["Assets", "Packages"].contains(&name))
            || linker.graph.at_path(&format!("{}.meta", from.path)).is_some();
        if is_script && !is_own_script
            || file_id == BARE_GUID_ID
            || from.path.contains("ProjectSettings/")
            || !is_in_project
            || disk.has_guid(root, guid)
        {
            return None;
        }
        let manifest = linker.graph.inside(root, "Packages/manifest.json");
        let has_plain_packages = manifest
            .iter()
            .flat_map(|manifest| linker.graph.children(manifest))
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
        let field = mention.target.via().and_then(|via| linker.field_at(from, via));
        let is_own_asset = field.is_some_and(|(field, own_type)| {
            let type_ = field.fields.text("type").unwrap_or_default();
            own_type.is_some()
                || has_plain_packages
                    && type_
                        .split(['<', '>', '[', '.'])
                        .any(|name| is_listed(OWN_ASSET_TYPES, name))
        });
        match kind {
            LinkKind::Refers if is_own_asset => Some(Severity::Error),
            _ if were_packages_seen || class.starts_with("Assembly-CSharp") => {
                Some(Severity::Error)
            }
            LinkKind::Attaches if is_from_package => None,
            LinkKind::Attaches | LinkKind::Instances if has_plain_packages => Some(Severity::Error),
            _ => (has_plain_packages || kind == LinkKind::Instances).then_some(Severity::Warning),
        }
    }
}

/// Whether some bases bring nothing but what every script has. An interface brings nothing.
fn are_plain(bases: &[String]) -> bool {
    bases.iter().all(|base| {
        is_listed("MonoBehaviour ScriptableObject StateMachineBehaviour", base)
            || base.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
    })
}

fn starts_with_any(name: &str, beginnings: &str) -> bool {
    beginnings.split(' ').any(|beginning| name.starts_with(beginning))
}

/// The numbers of a list that Unity saved as one run of little-endian bytes, `width` for each.
pub fn packed_numbers(value: &Value, width: usize) -> Option<Vec<Value>> {
    let hex = value.to_string();
    let number = |at: usize| {
        let bytes = u64::from_str_radix(hex.get(at..at + 2 * width)?, 16).ok()?.swap_bytes();
        let spare_bits = 64 - 8 * width;
        Some(Value::Int(if width == 1 {
            (bytes >> spare_bits) as i64
        } else {
            bytes as i64 >> spare_bits
        }))
    };
    let is_packed = !hex.is_empty() && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
    (0..hex.len()).step_by(2 * width).map(number).collect::<Option<_>>().filter(|_| is_packed)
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
        // An `Assets` folder may hold another.
        let has = |folder: &str, name: &str| self.graph.inside(folder, name).is_some();
        let roots = || path::ancestors(&node.path).filter(|folder| has(folder, "Assets"));
        let marked =
            roots().find(|folder| has(folder, "ProjectSettings") || has(folder, "Packages"));
        marked
            .or_else(|| roots().find(|folder| !folder.split('/').any(|name| name == "Assets")))
            .or(roots().next())
            .unwrap_or_default()
    }

    /// The keys under which code asks for the axes of Unity's old input manager, if this is it.
    pub(in crate::link) fn axis_keys(&self, settings: &Node) -> Vec<Key> {
        let axes = settings.fields.map("properties").map(|own| own.list("m_Axes"));
        let names = axes.into_iter().flatten().filter_map(|axis| axis.as_map()?.text("m_Name"));
        names.map(Key::word).collect()
    }

    /// The settings of Unity's old input manager for a record, and whether they have an axis.
    pub fn input_manager(&self, from: &Node, axis: &str) -> Option<(Node, bool)> {
        let settings =
            self.graph.inside(self.unity_root(from), "ProjectSettings/InputManager.asset")?;
        let mut axes = settings.fields.map("properties")?.list("m_Axes").iter();
        let has_axis = axes.any(|own| {
            own.as_map()
                .and_then(|own| own.get("m_Name"))
                .is_some_and(|own| own.to_string() == axis)
        });
        Some((settings.clone(), has_axis))
    }

    /// The scenes that `LoadScene` finds, which ignores letter case.
    pub(in crate::link) fn unity_scenes_in_any_case(&self, text: &str) -> Vec<Node> {
        let tail = format!("{}.unity", text.to_lowercase().trim_end_matches(".unity"));
        let mut scenes = self.graph.answering(&Key::file(&tail));
        scenes.retain(|scene| {
            scene.is_file() && path::strip_tail(&scene.path.to_lowercase(), &tail).is_some()
        });
        scenes
    }

    /// The assets that a group of Addressables gives an address or a label.
    pub(in crate::link) fn addressed(&self, written: &str) -> Vec<Node> {
        // `atlas[frame]` is a part of an asset.
        let address = written.split('[').next().unwrap_or(written);
        let mut assets = Vec::new();
        for group in self.graph.answering(&Key::address(address)) {
            let entries = group
                .fields
                .map("properties")
                .map(|all| all.list("m_SerializeEntries"))
                .unwrap_or_default();
            for entry in entries.iter().filter_map(Value::as_map) {
                let mut names =
                    entry.get("m_Address").into_iter().chain(entry.list("m_SerializedLabels"));
                let guid = entry.text("m_GUID").and_then(|guid| guid.strip_prefix("guid:"));
                let guid = guid.filter(|_| names.any(|name| name.to_string() == address));
                assets.extend(
                    guid.and_then(|guid| {
                        self.start(&group, &Start::Guid(guid.into())).into_target()
                    }),
                );
            }
        }
        assets
    }

    /// The methods that a `PlayerInput` calls by name: `On` and an action, on the scripts of its
    /// object, and where it broadcasts on those of the objects below.
    pub(in crate::link) fn input_handlers(&self, input: &Node, guid: &str) -> Resolution {
        let Some((actions, object)) =
            self.start(input, &Start::Guid(guid.into())).into_target().zip(self.object_of(input))
        else {
            return Resolution::Nothing;
        };
        let actions: serde_json::Value =
            serde_json::from_str(&self.graph.source(&actions)).unwrap_or_default();
        let maps = actions["maps"].as_array().into_iter().flatten();
        let names = maps
            .filter_map(|map| map["actions"].as_array())
            .flatten()
            .filter_map(|action| action["name"].as_str());
        let names: Vec<String> = names
            .chain(["DeviceLost", "DeviceRegained", "ControlsChanged"])
            .map(|name| format!("on{}", name.replace(' ', "").to_lowercase()))
            .collect();
        let mode = input.fields.map("properties").and_then(|own| own.get("m_NotificationBehavior"));
        let (mut parts, mut handlers) = (vec![&object], Vec::new());
        while let Some(part) = parts.pop() {
            parts.extend(part.objects().filter(|_| mode == Some(&Value::Int(1))));
            let scripts =
                part.components().filter_map(|component| self.script_of(&component.layers));
            let members = scripts
                .flat_map(|script| self.with_bases(script))
                .flat_map(|class| self.members(&class));
            handlers.extend(members.filter(|own| {
                own.kind == Kind::Function && names.contains(&own.name.to_lowercase())
            }));
        }
        Resolution::found(handlers, Certainty::Declared, BOUND_BY_NAME)
    }
}
