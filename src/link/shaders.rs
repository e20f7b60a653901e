//! Follows the strings by which scripts and materials name shaders and their properties.

use itertools::Itertools;

use super::{Linker, Node, Resolution};
use crate::record::{Certainty, Key, Kind, path};
use crate::util::list::retain_best;

/// A property that more shaders have than this, as `_Color` is, may be that of any of them.
const MAX_SHADERS: usize = 3;

impl Linker<'_> {
    /// The shader that declares a name.
    pub(super) fn shader(&self, from: &Node, name: &str) -> Resolution {
        let mut shaders = self.graph.answering(&Key::name(name));
        shaders.retain(|shader| shader.name == name && shader.form() == "shader");
        retain_best(&mut shaders, |shader| path::shared_depth(&shader.path, &from.path));
        Resolution::declared(shaders)
    }

    /// The declarations of a property. A material means that of its own shader. A script does not
    /// tell which shader its material has.
    pub(super) fn shader_property(&self, from: &Node, name: &str) -> Resolution {
        // A tween names a uniform by a path such as `material:shader_parameter/glow`.
        let name = path::file_name(name);
        let is_property = |field: &Node| {
            field.kind == Kind::Field
                && field.name == name
                && self
                    .languages
                    .of(&field.file().format)
                    .is_some_and(|language| language.manifest.shader)
                && self.graph.parent(field).is_none_or(|owner| owner.form() != "struct")
        };
        if from.kind.is_placed() {
            let mut mentions = self.mentions_of(from).into_iter();
            let shader = mentions.find(|own| {
                own.target.address().is_some()
                    && own.target.via().is_some_and(|via| ["m_Shader", "shader"].contains(&via))
            });
            let Some(shader) = shader.and_then(|shader| self.target_of(from, &shader)) else {
                return Resolution::Nothing;
            };
            let fields = self.graph.answering_in(&Key::name(name), shader.version());
            return Resolution::declared(fields.into_iter().filter(is_property));
        }
        let root = self.graph.godot_root(&from.path);
        let mut fields = self.graph.answering(&Key::name(name));
        fields.retain(|field| is_property(field) && self.graph.godot_root(&field.path) == root);
        let is_rare = fields.iter().unique_by(|field| field.version()).count() <= MAX_SHADERS;
        let certainty = if is_rare { Certainty::Inferred } else { Certainty::Possible };
        Resolution::found(fields, certainty, "a shader has a property of that name")
    }
}
