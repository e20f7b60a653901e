//! Cocos Creator.

use super::{Axes, BuiltIn, Candidate, Control, EngineRules};
use crate::link::{Disk, Linker, Node};
use crate::record::geometry::{Matrix, around};
use crate::record::{Key, LinkKind, Mention, Severity, Start, path};
use crate::util::text::is_listed;

/// The methods that every component has.
const METHODS: &str = "\
    destroy schedule scheduleOnce unschedule unscheduleAllCallbacks addComponent getComponent";

/// The properties for sorts of asset that the engine has none of.
const OWN_ASSETS: &str = "clips defaultClip clip skeletonData dragonAsset tmxFile font atlas";

/// The rules of Cocos Creator 2 and 3.
pub struct Cocos;

impl EngineRules for Cocos {
    fn level_extensions(&self) -> &'static str {
        "fire scene"
    }

    fn axes(&self) -> Axes {
        Axes::YUp
    }

    /// A widget's alignment is already in the saved position and size.
    fn control(&self, object: &Candidate<'_>) -> Option<Control> {
        let [x, y] = object.drawing.and_then(|own| own.point("pivot")).unwrap_or([0.5; 2]);
        let matrix = Matrix::FLIP * object.outer * object.transform * Matrix::FLIP;
        Some(Control {
            bounds: around([x, 1.0 - y], object.fields.size()?),
            matrix,
            on_screen: true,
        })
    }

    fn overrides_by_id(&self) -> bool {
        true
    }

    fn built_in(&self, method: &str, bases: &[String]) -> BuiltIn {
        if is_listed(METHODS, method) || !bases.is_empty() { BuiltIn::Assumed } else { BuiltIn::No }
    }

    fn needs_field(&self, _: &Node, _: &str, bases: &[String]) -> bool {
        bases.is_empty()
    }

    fn is_script_base(&self, written: &str) -> bool {
        ["Component", "cc.Component"].contains(&written)
    }

    fn is_script_language(&self, language: &str) -> bool {
        ["javascript", "typescript"].contains(&language)
    }

    fn rename_remedy(&self) -> Option<&'static str> {
        Some("`formerlySerializedAs`")
    }

    /// The engine's own pictures, materials and meshes have UUIDs too. The editor's `library` has
    /// them, where it is there.
    fn unknown_id(
        &self,
        linker: &Linker<'_>,
        from: &Node,
        mention: &Mention,
        disk: &dyn Disk,
    ) -> Option<Severity> {
        let Start::Guid(uuid) = &mention.target.address()?.start else { return None };
        let root = path::ancestors(&from.path)
            .find(|folder| linker.graph.inside(folder, "assets").is_some())?;
        let [two, three] = ["library/imports", "library"].map(|folder| path::climb(root, folder));
        let is_imported = |library: &String| {
            let stem = format!("{library}/{}/{uuid}", uuid.get(..2).unwrap_or_default());
            ["json", "png", "cconb", "js"]
                .iter()
                .any(|ending| disk.has(&format!("{stem}.{ending}")))
        };
        match mention.kind {
            _ if from.form() == "copy" || is_imported(&two) || is_imported(&three) => None,
            LinkKind::Attaches | LinkKind::Instances => Some(Severity::Error),
            _ if mention
                .target
                .via()
                .and_then(|via| linker.field_at(from, via))
                .is_some_and(|(field, _)| is_prefab(&field)) =>
            {
                Some(Severity::Error)
            }
            _ if disk.has(&three) => Some(Severity::Error),
            _ if from.fields.has("unnamed")
                && from.form() != "override"
                && from.form() != "instance" =>
            {
                Some(Severity::Warning)
            }
            _ => mention
                .target
                .via()
                .is_some_and(|via| is_listed(OWN_ASSETS, via.trim_start_matches('_')))
                .then_some(Severity::Warning),
        }
    }
}

/// Whether a field holds prefabs, of which the engine brings none that scripts use.
fn is_prefab(field: &Node) -> bool {
    field.fields.text("signature").is_some_and(|signature| {
        signature.split(|c: char| !c.is_alphanumeric()).skip(1).any(|word| word == "Prefab")
    })
}

impl Linker<'_> {
    /// The files or folders at a path below any bundle, or below the one called `only`. The path has
    /// no extension, and may go on to a sub-asset.
    pub(in crate::link) fn in_bundle(&self, written: &str, only: Option<&str>) -> Vec<Node> {
        let sidecars = self.graph.answering(&Key::bundle());
        let is_bundle = |folder: &str| match only {
            Some(name) => path::file_name(folder) == name,
            None => {
                path::file_name(folder) == "resources"
                    || sidecars.iter().any(|own| path::without_extension(&own.path) == folder)
            }
        };
        let at = |tail: &str, may_be_folder: bool| {
            let mut files = self.graph.answering(&Key::file(tail));
            files.retain(|file| {
                let above = path::strip_tail(path::without_extension(&file.path), tail);
                file.is_file()
                    && (may_be_folder || !file.file().is_folder())
                    && above.is_some_and(|above| is_bundle(above.trim_end_matches('/')))
            });
            files
        };
        Some(at(written.trim_matches('/'), true))
            .filter(|files| !files.is_empty())
            .unwrap_or_else(|| at(path::folder(written), false))
    }

    /// The name of a sub-asset, such as a frame of an atlas.
    pub(in crate::link) fn sub_asset_name(&self, id: &str) -> Option<String> {
        Some(self.with_id(id).first()?.fields.map("parts")?.text(id)?.to_owned())
    }
}
